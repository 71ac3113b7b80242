"""The runner: two threads against one, and a grid ten times as large."""
from functools import partial
from pathlib import Path

from harness import WEIR, heading, peak_megabytes, race, report, run, scratch_folder

SWEEP = """
kind: shedding
trials: 640
source: {generate: {tuples: 2e6, values: lognormal}}
window: {tuples: 1000}
query: sum
methods: [raw, law_zaniolo, adaptive]
sweep: {rate: {from: 0.01, to: 0.5, steps: 8}}
"""

GRID = """
kind: shedding
trials: 2
source: {generate: {tuples: 2000, values: lognormal}}
window: {tuples: 100}
query: sum
answers: none
"""

# Two ways to have many cells: all on one stream, and a stream for every hundred.
SHAPES = {
    "rates": "{{rate: {{from: 0.001, to: 1, steps: {cells}}}}}",
    "seeds x rates": "{{seed: {{from: 1, to: {hundreds}, steps: {hundreds}}},"
    " rate: {{from: 0.01, to: 1, steps: 100}}}}",
}


def command(config: Path, *arguments: object) -> list[object]:
    output = config.with_suffix(".h5")
    return [WEIR, "run", config, "-o", output, "--no-plots", "--force", *arguments]


def seconds(config: Path, *arguments: object) -> float:
    return run(command(config, *arguments)).wall_seconds


def compare_threads(config: Path) -> None:
    heading("Threads")
    config.write_text(SWEEP)
    times = race({f"-j {jobs}": partial(seconds, config, "-j", jobs) for jobs in (1, 2)})
    report("two threads over one", times["-j 1"] / times["-j 2"], at_least=1.8)


def compare_grids(config: Path, name: str) -> None:
    heading(f"A large grid of {name}, on every core")
    config.write_text(GRID)
    sweeps = {
        f"{cells} cells": "sweep=" + SHAPES[name].format(cells=cells, hundreds=cells // 100)
        for cells in (10**4, 10**5)
    }
    small, large = race(
        {size: partial(seconds, config, sweep) for size, sweep in sweeps.items()}, rounds=3
    ).values()
    report("ten times the cells, time ratio", large / small, at_most=12)
    report("seconds", large, at_most=60)
    report("peak MB", peak_megabytes(command(config, sweeps["100000 cells"])), at_most=400)


def main() -> None:
    with scratch_folder() as folder:
        compare_threads(folder / "threads.yaml")
        for name in SHAPES:
            compare_grids(folder / "grid.yaml", name)


if __name__ == "__main__":
    main()
