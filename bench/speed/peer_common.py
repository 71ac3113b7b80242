"""What the NumPy and Numba versions of the reference sweep share: its grid, input and output.

Both take VALUES.npy, and print the CPU time of the sweep alone as `sweep=SECONDS`: sampling,
scoring and saving, but not starting Python, loading the values or compiling. Their posterior
refreshes its prior only once per slot, which is cheaper than weir's law_zaniolo.
"""
import argparse
from collections.abc import Mapping
from statistics import NormalDist

import h5py
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

RATES = np.array([0.01, 0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5])
DELTAS = np.array([0.01, 0.05, 0.1])
LIMITS = np.round(RATES * 2.0**32).astype(np.uint32)
LOW_RATES = np.array([0.0001, 0.00025, 0.0005, 0.001, 0.002])  # those of routers
NORMAL_FACTORS = np.array([NormalDist().inv_cdf(1 - delta / 2) for delta in DELTAS])
HOEFFDING_FACTORS = np.sqrt(np.log(2 / DELTAS) / 2)
SLOT = 10
CRITICAL_T = 2.576


def argument_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser()
    parser.add_argument("values")
    parser.add_argument("--window", type=int, default=1000)
    parser.add_argument("--trials", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", required=True)
    return parser


def load_windows(path: str, window: int) -> Array:
    values = np.load(path)
    return np.ascontiguousarray(values[: len(values) // window * window], float).reshape(-1, window)


def save(path: str, metrics: Mapping[str, Array], rates: Array = RATES) -> None:
    """`mre` is by method (raw, posterior), rate and trial. `coverage` and the full `width` are by
    bound (clt, hoeffding, posterior), delta, rate and trial."""
    with h5py.File(path, "w") as file:
        file.update(metrics, rate=rates, delta=DELTAS)
