"""The rates of routers: weir's whole process with `skips`, beside the sweep alone in Numba."""
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from harness import heading, kernels, race, report, scratch_folder
from peer_common import LOW_RATES
from reference import time_peer, time_weir, weir_column, write_values

TUPLES, WINDOW, TRIALS = 2 * 10**7, 10**5, 1000


def check_agreement(folder: Path) -> None:
    """A peer that did other work would make the ratios meaningless."""
    own = weir_column(folder / "weir.h5", "errors", "mre", "raw").reshape(-1, TRIALS).mean(1)
    with h5py.File(folder / "numba.h5") as file:
        np.testing.assert_allclose(file["mre"][0].mean(1), own, rtol=0.02)


def main() -> None:
    heading(f"Low rates: 2 x 10^7 tuples, 5 rates, {TRIALS} trials (CPU time, one thread)")
    best, *slower = kernels()
    with scratch_folder() as folder:
        write_values(folder, TUPLES)
        weir = partial(time_weir, folder, "shedder=skips", f"window.tuples={WINDOW}",
                       f"trials={TRIALS}", f"sweep.rate={LOW_RATES.tolist()}")
        times = race({
            "weir": weir,
            "Numba": partial(time_peer, folder, "numba", "--mode", "skip", "--window", WINDOW,
                             "--trials", TRIALS),
            **{f"weir, {kernel}": partial(weir, WEIR_KERNEL=kernel) for kernel in slower},
        })
        check_agreement(folder)
    report(f"Numba over weir ({best})", times["Numba"] / times["weir"], at_least=1)
    for kernel in slower:
        report(f"Numba over weir ({kernel})", times["Numba"] / times[f"weir, {kernel}"])


if __name__ == "__main__":
    main()
