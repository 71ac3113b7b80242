"""What the speed comparisons share: interleaved timing on one thread, and ratios.

A contender is a function that does its work once and returns the seconds it took.
"""
import os
import resource
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WEIR_BUILD", PROJECT / "build"))
WEIR = BUILD / "weir"
ROUNDS = int(os.environ.get("ROUNDS", "5"))
ONE_THREAD = {
    f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL", "NUMBA")
}

Contender = Callable[[], float]


@dataclass
class Finished:
    wall_seconds: float
    cpu_seconds: float
    output: str


def run(command: Sequence[object], **environment: str) -> Finished:
    """Runs a whole process, which must succeed."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    start = time.perf_counter()
    process = subprocess.run(
        [str(word) for word in command],
        env={**os.environ, **ONE_THREAD, **environment},
        capture_output=True,
        text=True,
    )
    wall = time.perf_counter() - start
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if process.returncode:
        raise SystemExit(f"{command[0]} exits {process.returncode}: {process.stderr}")
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return Finished(wall, cpu, process.stdout)


def peak_megabytes(command: Sequence[object]) -> float:
    """A process's peak resident memory, by GNU time: a child of Python starts with Python's."""
    with tempfile.NamedTemporaryFile("r") as report:
        run(["time", "-f", "%M", "-o", report.name, *command])
        return int(report.read()) * 1024 / 1e6


def race(contenders: Mapping[str, Contender], rounds: int = ROUNDS) -> dict[str, float]:
    """Each one's median time. They take turns, so a slow spell of the machine falls on all."""
    times: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, contender in contenders.items():
            times[name].append(contender())
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    for name, seconds in times.items():
        print(f"  {name:<48} {medians[name]:8.3f} s  ({min(seconds):.3f} to {max(seconds):.3f})")
    return medians


def heading(title: str) -> None:
    print(f"\n{title}", flush=True)


def report(
    what: str, value: float, at_least: float | None = None, at_most: float | None = None
) -> None:
    """Prints a ratio or other figure, beside its target if it has one."""
    target = ""
    if at_least is not None:
        target = f"  target at least {at_least:g}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        target = f"  target at most {at_most:g}: {'met' if value <= at_most else 'MISSED'}"
    print(f"  {what:<48} {value:8.2f}{target}", flush=True)


def kernels() -> list[str]:
    """The values of WEIR_KERNEL that this processor runs, best first."""
    return run([WEIR, "list", "kernels"]).output.split()[::-1]


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="weir-speed-") as name:
        yield Path(name)
