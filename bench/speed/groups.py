"""GROUP BY over 100,000 groups and 1,000 windows: memory follows the groups that are alive."""
from pathlib import Path

import h5py
import numpy as np

from harness import WEIR, heading, peak_megabytes, report, scratch_folder

SWEEP = """
kind: shedding
trials: 1
source: {value: value}
window: {tuples: 5000}
query: sum
group_by: key
methods: [raw, {type: adaptive, counted: true}]
answers: none
costs: false
sweep: {rate: [0.2]}
"""
GROUPS, WINDOWS, TUPLES = 100_000, 1000, 5000


def write_stream(path: Path, alive: int) -> None:
    """At any time `alive` groups have tuples, and over the stream all of them do."""
    random = np.random.default_rng(1)
    count = WINDOWS * TUPLES
    oldest = np.arange(count) * (GROUPS - alive + 1) // count
    with h5py.File(path, "w") as file:
        file["key"] = oldest + random.integers(0, alive, count)
        file["value"] = random.lognormal(0, 1, count)


def main() -> None:
    heading("100,000 groups over 1,000 windows of 5,000 tuples, at rate 0.2")
    with scratch_folder() as folder:
        config, stream = folder / "sweep.yaml", folder / "stream.h5"
        config.write_text(SWEEP)
        for alive in (GROUPS, 1000):
            write_stream(stream, alive)
            peak = peak_megabytes([WEIR, "run", config, f"source.file={stream}", "-j", 1, "-o",
                                   folder / f"{alive}.h5", "--no-plots"])
            report(f"peak memory with {alive:,} alive at a time (MB)", peak, at_most=1000)


if __name__ == "__main__":
    main()
