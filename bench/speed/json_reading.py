"""Reads flow records in JSON lines with weir and with pandas.read_json.

weir's time is that of a whole `weir estimate` process, which parses and hashes every line and uses
three of its keys. pandas's is that of the one call.
"""
import time
from pathlib import Path

import numpy as np
import pandas as pd
from harness import WEIR, heading, peak_megabytes, race, report, run, scratch_folder

ROWS = 10**6
BLOCK_ROWS = 10**5
LINE = ('{"type":"SFLOW_5","time_received_ns":%d,"sampling_rate":100,"src_addr":"192.0.2.%d",'
        '"dst_port":%d,"bytes":%d}\n')


def write_lines(path: Path, rows: int) -> None:
    random = np.random.default_rng(1)
    others = random.integers(1, [255, 65536, 1500], (BLOCK_ROWS, 3))
    with path.open("w") as file:
        for first in range(0, rows, BLOCK_ROWS):
            times = 17 * 10**17 + np.arange(first, first + BLOCK_ROWS) * 100_003
            file.write(LINE * BLOCK_ROWS % tuple(np.column_stack([times, others]).ravel().tolist()))


def time_pandas(path: Path) -> float:
    start = time.process_time()
    frame = pd.read_json(path, lines=True)
    seconds = time.process_time() - start
    assert len(frame) == ROWS
    return seconds


def command(path: Path) -> list[object]:
    return [WEIR, "estimate", path, "--time", "time_received_ns", "--time-unit", "ns", "--value",
            "bytes", "--where", "dst_port > 0", "--query", "sum", "--window", "10s", "--rate", "1"]


def main() -> None:
    with scratch_folder() as folder:
        small, large = folder / "small.jsonl", folder / "large.jsonl"
        write_lines(small, ROWS // 10)
        write_lines(large, ROWS)
        heading(f"Reading {ROWS:.0e} JSON lines")
        seconds = race({"weir": lambda: run(command(large)).cpu_seconds,
                        "pandas": lambda: time_pandas(large)})
        report("pandas.read_json over weir", seconds["pandas"] / seconds["weir"], at_least=1)
        report("peak memory, ten times the lines",
               peak_megabytes(command(large)) / peak_megabytes(command(small)), at_most=1.1)


if __name__ == "__main__":
    main()
