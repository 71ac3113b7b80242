"""Records what this build offers, in the folder of a new release: `make record-release`.

That folder must hold the configs of `results/` and the commands of `commands.txt` already.
"""
import inspect
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import weir

PROJECT = Path(__file__).parents[3]


def shell(command: str, folder: Path | None = None) -> str:
    path = os.environ["WEIR_BUILD"] + os.pathsep + os.environ["PATH"]
    done = subprocess.run(command, shell=True, cwd=folder, env={**os.environ, "PATH": path},
                          capture_output=True, text=True)
    assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
    return done.stdout


def python_facts(thing: object = weir, name: str = "weir") -> Iterator[str]:
    """Each public name, and each parameter with its place and default."""
    yield name
    if inspect.isfunction(thing):
        for place, parameter in enumerate(inspect.signature(thing).parameters.values()):
            bare = parameter.replace(annotation=parameter.empty)
            yield f"{name} {'keyword' if bare.kind == bare.KEYWORD_ONLY else place} {bare}"
    elif inspect.ismodule(thing):
        for member in thing.__all__:
            yield from python_facts(getattr(thing, member), f"{name}.{member}")
    elif inspect.isclass(thing):
        for ours in (base for base in thing.__mro__ if base.__module__.startswith("weir")):
            for member in sorted({*vars(ours), *inspect.get_annotations(ours)}):
                if member == "__init__" or not member.startswith("_"):
                    found = getattr(thing, member, None)
                    yield from python_facts(found if inspect.isfunction(found) else None,
                                            f"{name}.{member}")


def usages() -> Iterator[str]:
    for command in re.findall(r"^  ([a-z][-a-z]*(?: [a-z]+)?)  ", shell("weir --help"), re.M):
        yield from re.findall(r"^(?:Usage: |  -).*", shell(f"weir {command} --help"), re.M)


def write_lines(path: Path, lines: Iterator[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines))


def record_runs(release: Path, scratch: Path) -> None:
    """In a scratch folder, since a result names the folder of its config."""
    for config in (release / "results").glob("*.yaml"):
        shutil.copy(config, scratch)
        shell(f"weir run {config.name} -o {config.stem}.h5 --no-plots", scratch)
        shutil.copy(scratch / f"{config.stem}.h5", config.parent)
    commands = (release / "commands.txt").read_text().splitlines()
    (release / "commands.txt").write_text(
        "".join(f"{line}\n{shell(line.removeprefix('$ '), scratch)}" for line in commands))


def main(abi: str) -> None:
    release = Path(__file__).parent / weir.__version__.rsplit(".", 1)[0]
    if (release / "libweir.abi").exists():
        sys.exit(f"{release} is recorded already, and is never written again")
    with tempfile.TemporaryDirectory() as scratch:
        record_runs(release, Path(scratch))
    write_lines(release / "help.txt", usages())
    write_lines(release / "python.txt", python_facts())
    (release / "reference.txt").write_text(shell("weir list reference"))
    shutil.copytree(PROJECT / "configs", release / "configs", dirs_exist_ok=True,
                    ignore=shutil.ignore_patterns("*.mk", "__pycache__"))
    shutil.copy(abi, release / "libweir.abi")


if __name__ == "__main__":
    main(sys.argv[1])
