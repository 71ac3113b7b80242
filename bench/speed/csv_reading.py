"""Reads a three-column CSV with weir and with pandas.read_csv.

weir's time is that of a whole `weir estimate` process, which reads, hashes and uses all three
columns. pandas's is that of the one call.
"""
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import WEIR, heading, peak_megabytes, race, report, run, scratch_folder

ROWS = 10**7
BLOCK_ROWS = 10**5
ROWS_PER_SECOND = 10**4


def write_table(path: Path, rows: int, newest_first: bool = False) -> None:
    """Epoch times to the microsecond, ports, and sizes with three decimals."""
    random = np.random.default_rng(1)
    ports = random.integers(1, 65536, BLOCK_ROWS)
    sizes = random.lognormal(5, 1, BLOCK_ROWS)
    step = -1 if newest_first else 1
    with path.open("w") as file:
        file.write("time,port,size\n")
        for first in range(0, rows, BLOCK_ROWS)[::step]:
            times = 1.7e9 + np.arange(first, first + BLOCK_ROWS)[::step] / ROWS_PER_SECOND
            cells = np.column_stack([times, ports, sizes]).ravel().tolist()
            file.write("%.6f,%d,%.3f\n" * BLOCK_ROWS % tuple(cells))


def time_pandas(path: Path) -> float:
    start = time.process_time()
    frame = pd.read_csv(path)
    seconds = time.process_time() - start
    assert len(frame) == ROWS
    return seconds


def compare_with_pandas(path: Path) -> None:
    heading(f"Reading {ROWS:.0e} rows of CSV")
    command = [WEIR, "estimate", path, "--query", "sum", "--value", "size", "--where", "port > 0",
               "--window", "10s", "--rate", "1"]
    seconds = race({"weir": lambda: run(command).cpu_seconds, "pandas": lambda: time_pandas(path)})
    report("pandas.read_csv over weir", seconds["pandas"] / seconds["weir"], at_least=1)


def compare_sizes(folder: Path, small: Path, large: Path, order: str) -> None:
    heading(f"A whole run on ten times the rows, {order}")
    config = folder / "sweep.yaml"
    config.write_text(
        "{kind: shedding, source: {value: size, where: port > 0}, window: {time: 1s}, query: sum,"
        " methods: [raw], bounds: [clt], trials: 2, costs: false, sweep: {rate: 0.1}}"
    )

    def command(path: Path) -> list[object]:
        return [WEIR, "run", config, f"source.file={path}", "-o", folder / "sweep.h5", "-j", 1,
                "--no-plots", "--force"]

    seconds = race({
        "small": lambda: run(command(small)).cpu_seconds,
        "large": lambda: run(command(large)).cpu_seconds,
    })
    report("time, large over small", seconds["large"] / seconds["small"], at_most=12)
    for name, path in ("small", small), ("large", large):
        report(f"peak MB, {name}", peak_megabytes(command(path)))


def main() -> None:
    with scratch_folder() as folder:
        small, large = folder / "small.csv", folder / "large.csv"
        for newest_first in False, True:
            write_table(small, ROWS // 10, newest_first)
            write_table(large, ROWS, newest_first)
            if not newest_first:
                compare_with_pandas(large)
            compare_sizes(folder, small, large, "newest first" if newest_first else "in order")


if __name__ == "__main__":
    main()
