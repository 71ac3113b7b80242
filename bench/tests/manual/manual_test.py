"""Runs every command and config of the manual: each page's blocks in order, in an empty folder.

- A block whose first line is a comment such as `# mine.yaml` is saved under that name.
- `sh` is run, and so is `python` that has no name, after the page's earlier ones.
- `yaml` with a `kind` is planned. Other `yaml` that has no name is laid over the page's last whole
  config, key by key, and that is planned.
- A block that opens with `# needs FILE` is passed over unless $WEIR_TEST_DATA has that file.
- `bash` needs root, a network or minutes. A script in bench/tests/full/ runs its like, or a table
  in bench/tests/measured/ does.
"""
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[3]
# These need more than the program, and a script in bench/tests/full/ runs each.
RUN_ELSEWHERE = {"traffic": "traffic.sh", "architecture": "extension.sh"}
PAGES = [page for page in [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
         if page.stem not in RUN_ELSEWHERE]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|/\*) ([\w-]+\.\w+)(?: \*/)?\n")
ENVIRONMENT = {**os.environ, "PATH": os.environ["WEIR_BUILD"] + os.pathsep + os.environ["PATH"]}


def run(command, folder, block):
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, stdin=subprocess.DEVNULL,
                          capture_output=True, text=True)
    if done.returncode:
        pytest.fail(f"{block}\n{done.stdout[-1000:]}{done.stderr[-2000:]}", pytrace=False)


def by_top_key(config):
    entries = re.findall(r"^\w.*\n(?:[ -].*\n)*", config, re.M)
    return {entry.split(":")[0]: entry for entry in entries}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page, tmp_path):
    for name in ("configs", "core"):
        (tmp_path / name).symlink_to(PROJECT / name)
    (tmp_path / "build").symlink_to(os.environ["WEIR_BUILD"])
    data = Path(os.environ.get("WEIR_TEST_DATA") or tmp_path / "absent").absolute()
    whole, session = (PROJECT / "configs/examples/first.yaml").read_text(), ""
    for language, block in FENCE.findall(page.read_text()):
        assert language or not re.search(r"^(\$ )?(build/)?(weir [a-z]|make )", block, re.M), \
            f"a command needs the language sh or bash:\n{block}"
        needed = re.match(r"# needs (\S+)\n", block)
        if needed:
            found = next(data.rglob(needed[1]), None)
            if not found:
                continue
            shutil.copy(found, tmp_path)
        named = FILE_NAME.match(block)
        if named:
            (tmp_path / named[1]).write_text(block)
        if language == "sh":
            run(["bash", "-ec", block], tmp_path, block)
        elif language == "python" and not named:
            session += block
        elif language == "yaml":
            if re.search(r"^\{?kind:", block, re.M):
                whole = config = block
            elif named:
                continue
            else:
                config = "".join({**by_top_key(whole), **by_top_key(block)}.values())
            (tmp_path / "checked.yaml").write_text(config)
            run(["weir", "plan", "checked.yaml"], tmp_path, block)
    if session:
        run([sys.executable, "-c", session], tmp_path, session)


def test_the_readme_lists_every_page():
    listed = (PROJECT / "README.md").read_text().split("## Manual")[1]
    assert [page.name for page in PROJECT.glob("docs/*.md")
            if f"(docs/{page.name})" not in listed] == []
