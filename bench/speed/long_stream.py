"""A shedding sweep over a long file: flat memory, and time in proportion to the tuples."""
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from harness import WEIR, heading, peak_megabytes, race, report, run, scratch_folder

SWEEP = """
kind: shedding
trials: 8
source: {value: value}
window: {tuples: 1e4}
query: sum
sweep: {rate: [0.01, 0.1, 0.5]}
"""
BLOCK = 10**6


def write_stream(path: Path, tuples: int) -> None:
    random = np.random.default_rng(1)
    with h5py.File(path, "w") as file:
        values = file.create_dataset("value", (tuples,), "f8")
        for first in range(0, tuples, BLOCK):
            values[first:first + BLOCK] = random.lognormal(0, 1, BLOCK)


def command(stream: Path) -> list[object]:
    config = stream.with_name("sweep.yaml")
    return [WEIR, "run", config, f"source.file={stream}", "-o", config.with_suffix(".h5"),
            "-j", 1, "--no-plots", "--force"]


def seconds(stream: Path) -> float:
    return run(command(stream)).cpu_seconds


def main() -> None:
    heading("A file of 10^8 tuples: windows of 10^4, 3 rates, 8 trials (CPU time)")
    with scratch_folder() as folder:
        (folder / "sweep.yaml").write_text(SWEEP)
        streams = {power: folder / f"{power}.h5" for power in (7, 8)}
        for power, path in streams.items():
            write_stream(path, 10**power)
        short, long = race(
            {f"10^{power} tuples": partial(seconds, path) for power, path in streams.items()},
            rounds=3,
        ).values()
        report("ten times the tuples, time ratio", long / short, at_most=12)
        report("peak memory (MB)", peak_megabytes(command(streams[8])), at_most=256)


if __name__ == "__main__":
    main()
