"""abi.py RELEASED.abi TODAY.abi: fails if a program linked with the release could break.

abidiff judges the functions. A struct that begins with `size` may grow, and abidiff's rule for
excusing that would also excuse a field that moved, so structs and enums are compared here.
"""
import subprocess
import sys
import tempfile
from xml.etree import ElementTree


class Types:
    def __init__(self, path):
        root = ElementTree.parse(path).getroot()
        self.by_id = {node.get("id"): node for node in root.iter() if node.get("id")}
        self.structs = {node.get("name"): node for node in root.iter("class-decl")
                        if node.get("size-in-bits")}
        self.constants = {node.get("name"): node.get("value") for node in root.iter("enumerator")}

    def spell(self, type_id):
        node = self.by_id[type_id]
        if node.tag in ("type-decl", "class-decl", "enum-decl"):
            return node.get("name")
        inner = [self.spell(part.get("type-id")) for part in node.iter() if part.get("type-id")]
        if node.tag == "typedef-decl":
            return inner[0]
        return f"{node.tag} {node.get('size-in-bits')} ({', '.join(inner)})"

    def size(self, struct):
        return int(self.structs[struct].get("size-in-bits"))

    def members(self, struct):
        return {member[0].get("name"): (int(member.get("layout-offset-in-bits")),
                                        self.spell(member[0].get("type-id")))
                for member in self.structs[struct].findall("data-member")}


def struct_faults(name, released, today):
    if name not in today.structs:
        yield f"{name} is gone"
        return
    old, new = released.members(name), today.members(name)
    for member in old:
        if new.get(member) != old[member]:
            yield f"{name}.{member} was {old[member]} and is {new.get(member, 'gone')}"
    if "size" not in old and today.size(name) != released.size(name):
        yield f"{name} has changed its size, and has no `size` that would say so"
    for member in new.keys() - old.keys():
        if new[member][0] < released.size(name) and not member.startswith(("padding", "reserved")):
            yield f"{name}.{member} lies in what was padding, which old programs leave unset"


def main(released_path, today_path):
    released, today = Types(released_path), Types(today_path)
    faults = [fault for name in released.structs for fault in struct_faults(name, released, today)]
    faults += [f"{name} was {value} and is {today.constants.get(name, 'gone')}"
               for name, value in released.constants.items() if today.constants.get(name) != value]
    with tempfile.NamedTemporaryFile("w") as rules:
        for name in released.structs:
            rules.write(f"[suppress_type]\ntype_kind = struct\nname = {name}\n")
        rules.flush()
        verdict = subprocess.run(["abidiff", "--no-added-syms", "--leaf-changes-only",
                                  "--suppressions", rules.name, released_path, today_path],
                                 stdout=subprocess.PIPE, text=True)
    if verdict.returncode:
        faults.append(verdict.stdout)
    if faults:
        sys.exit("\n".join(faults))
    print(f"abi: {len(released.structs)} structs, {len(released.constants)} constants and every "
          "function are as released")


if __name__ == "__main__":
    main(*sys.argv[1:])
