"""The reference sweep for the median: weir's whole process beside the sweep alone in NumPy."""
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from harness import heading, kernels, race, report, scratch_folder
from reference import time_peer, time_weir, weir_column, write_values

TRIALS = 50


def check_agreement(folder: Path) -> None:
    """A peer that did other work would make the ratios meaningless."""
    own = weir_column(folder / "weir.h5", "errors", "mre", "raw").reshape(-1, TRIALS).mean(1)
    with h5py.File(folder / "numpy.h5") as file:
        np.testing.assert_allclose(file["mre"][0].mean(1), own, rtol=0.03)


def main() -> None:
    heading(f"Median sweep: 10^6 tuples, 8 rates, {TRIALS} trials (CPU time, one thread)")
    best, *slower = kernels()
    with scratch_folder() as folder:
        write_values(folder)
        weir = partial(time_weir, folder, "query=median", f"trials={TRIALS}")
        times = race({
            "weir": weir,
            "NumPy": partial(time_peer, folder, "numpy", "--query", "median", "--trials", TRIALS),
            **{f"weir, {kernel}": partial(weir, WEIR_KERNEL=kernel) for kernel in slower},
        })
        check_agreement(folder)
    report(f"NumPy over weir ({best})", times["NumPy"] / times["weir"], at_least=10)
    for kernel in slower:
        report(f"NumPy over weir ({kernel})", times["NumPy"] / times[f"weir, {kernel}"])


if __name__ == "__main__":
    main()
