"""What a table's function measures with. tables.py says how such a function is found."""
import functools
import hashlib
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import weir

PROJECT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ["WEIR_BUILD"])
WORK = BUILD / "measured"

# A row is its last cells, as text. The page keeps those before them, and any that are None.
Rows = Iterable[Iterable[Any]]


class Skipped(Exception):
    """This machine lacks what the table needs."""


class Timed(str):
    """A cell that depends on the machine: it is printed, but the page is not held to it."""


def timed(table: Callable[[], Rows]) -> Callable[[], Rows]:
    """Marks a table all of whose figures depend on the machine. The test does not run it."""
    setattr(table, "is_timed", True)
    return table


@functools.cache
def _work_folder() -> Path:
    """A copy of configs/, beside which all the real data looks as if it had been downloaded."""
    downloads = WORK / "datasets/downloads"
    for folder in (WORK / "configs", downloads):
        shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(PROJECT / "configs", WORK / "configs")
    downloads.mkdir(parents=True)
    for source in (str(PROJECT / "datasets/downloads"), os.environ.get("WEIR_TEST_DATA")):
        for file in Path(source).resolve().rglob("*") if source else ():
            if file.is_file() and not (downloads / file.name).exists():
                (downloads / file.name).symlink_to(file)
    return WORK


def data(name: str) -> Path:
    """The real data of that file name, such as wan-87s.tcp.gz. Without it the table is skipped."""
    path = _work_folder() / "datasets/downloads" / name
    if not path.exists():
        raise Skipped(f"WEIR_TEST_DATA has no {name}")
    return path


def _printed_by(command: list[str], folder: Path) -> str:
    path = f"{BUILD}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(command, cwd=folder, env={**os.environ, "PATH": path}, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode == 77:
        raise Skipped(f"{command[-1]} was skipped")
    if done.returncode:
        raise RuntimeError(f"{' '.join(command)}\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    return done.stdout


def _kept(suffix: str, *recipe: str) -> tuple[Path, bool]:
    """Where this recipe's outcome is kept, and whether KEEP=1 lets that stand for a new one."""
    path = _work_folder() / (hashlib.sha256(repr(recipe).encode()).hexdigest()[:16] + suffix)
    return path, bool(os.environ.get("KEEP")) and path.exists()


@functools.cache
def run(config: str, *arguments: str) -> weir.Result:
    """`weir run`, of a shipped config such as studies/suite, or of a config's text."""
    shipped = None if ":" in config else _work_folder() / f"configs/{config}.yaml"
    text = shipped.read_text() if shipped else config
    output, stands = _kept(".h5", text, *arguments)
    if not stands:
        file = shipped or output.with_suffix(".yaml")
        file.write_text(text)
        _printed_by(["weir", "run", str(file), "--no-plots", "-o", str(output), *arguments], WORK)
    return weir.load(output)


@functools.cache
def shell(script: str) -> str:
    """What bash prints, in the project's top folder and with `weir` on its PATH."""
    output, stands = _kept(".txt", script)
    if not stands:
        output.write_text(_printed_by(["bash", "-eo", "pipefail", "-c", script], PROJECT))
    return output.read_text()


def means(result: weir.Result, metric: str, **where: Any) -> np.ndarray:
    """The metric's mean over trials, in each cell of the summary that has those values."""
    found = result.select(metric=metric, **where)["mean"].to_numpy()
    if not len(found):
        raise LookupError(f"no row has {metric} with {where}")
    return found


def mean(result: weir.Result, metric: str, **where: Any) -> float:
    """That of the one such cell."""
    found = means(result, metric, **where)
    if len(found) > 1:
        raise LookupError(f"{len(found)} rows have {metric} with {where}")
    return float(found[0])


def digits(number: float, count: int = 2) -> str:
    """Rounded to so many significant digits, with no exponent."""
    exponent = int(f"{number:.{count - 1}e}".split("e")[1])
    return f"{round(number, count - 1 - exponent):.{max(0, count - 1 - exponent)}f}"
