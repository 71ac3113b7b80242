"""The reference sweep: weir's whole process beside the sweep alone in NumPy and in Numba."""
import sys
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from harness import BUILD, PROJECT, WEIR, heading, kernels, race, report, run, scratch_folder

CONFIG = PROJECT / "configs/examples/reference.yaml"


def write_values(folder: Path, count: int = 10**6) -> None:
    values = np.random.default_rng(1).lognormal(0, 1, count)
    np.save(folder / "values.npy", values)
    with h5py.File(folder / "values.h5", "w") as file:
        file["value"] = values


def time_weir(folder: Path, *overrides: str, **environment: str) -> float:
    source = f"source={{file: {folder / 'values.h5'}, value: value}}"
    (folder / "weir.h5").unlink(missing_ok=True)
    options = ["-j", 1, "--no-plots", "-o", folder / "weir.h5"]
    return run([WEIR, "run", CONFIG, source, *overrides, *options], **environment).cpu_seconds


def time_peer(folder: Path, name: str, *options: object) -> float:
    script = Path(__file__).with_name(f"peer_{name}.py")
    command = [sys.executable, script, folder / "values.npy", "--out", folder / f"{name}.h5"]
    finished = run([*command, *options], NUMBA_CACHE_DIR=str(BUILD / "numba"))
    return float(finished.output.removeprefix("sweep="))


def weir_column(path: Path, table: str, name: str, method: str) -> np.ndarray:
    with h5py.File(path) as file:
        return file[table][name][:][file[table]["method"].asstr()[:] == method]


def check_agreement(folder: Path) -> None:
    """A peer that did other work would make the ratios meaningless."""
    own = weir_column(folder / "weir.h5", "errors", "mre", "raw").reshape(8, -1).mean(1)
    for name in ("numpy", "numba"):
        with h5py.File(folder / f"{name}.h5") as file:
            np.testing.assert_allclose(file["mre"][0].mean(1), own, rtol=0.02)


def compare_sweeps(folder: Path) -> None:
    heading("Reference sweep: 10^6 tuples, 8 rates, 200 trials (CPU time, one thread)")
    time_peer(folder, "numba", "--trials", 1)
    best, *slower = kernels()
    weir = partial(time_weir, folder)
    times = race({
        "weir": weir,
        "NumPy": partial(time_peer, folder, "numpy"),
        "Numba": partial(time_peer, folder, "numba"),
        "weir, with adaptive too": partial(weir, "methods=[raw, law_zaniolo, adaptive]"),
        **{f"weir, {kernel}": partial(weir, WEIR_KERNEL=kernel) for kernel in slower},
        "the random draws alone": lambda: float(run([BUILD / "bench/speed/draws"]).output),
    })
    check_agreement(folder)
    report(f"NumPy over weir ({best})", times["NumPy"] / times["weir"])
    report(f"Numba over weir ({best})", times["Numba"] / times["weir"], at_least=1.1)
    for kernel in slower:
        for peer in ("NumPy", "Numba"):
            report(f"{peer} over weir ({kernel})", times[peer] / times[f"weir, {kernel}"])
    added = times["weir, with adaptive too"] - times["weir"]
    report("what adaptive adds, over Numba", added / times["Numba"], at_most=2)
    report("weir over the draws alone", times["weir"] / times["the random draws alone"])


def compare_streaming(folder: Path) -> None:
    heading("Streaming SUM at rate 0.1, windows of 10^5 tuples: median time added to raw (%)")
    methods = ["law_zaniolo", "adaptive"]
    result = folder / "streaming.h5"
    run([WEIR, "run", CONFIG, "source.generate.tuples=2e6", "window.tuples=1e5", "trials=1",
         "sweep={rate: 0.1, seed: [1, 2, 3, 4, 5, 6, 7]}", f"methods=[raw, {', '.join(methods)}]",
         "-j", 1, "--no-plots", "-o", result])
    raw = weir_column(result, "costs", "ns_per_tuple", "raw")
    for method in methods:
        own = weir_column(result, "costs", "ns_per_tuple", method)
        report(method, 100 * (float(np.median(own / raw)) - 1), at_most=1)


def main() -> None:
    with scratch_folder() as folder:
        write_values(folder)
        compare_sweeps(folder)
        compare_streaming(folder)


if __name__ == "__main__":
    main()
