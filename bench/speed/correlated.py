"""Correlated F2 and F0 beside the published method, bins, exact methods and one read of the stream.

Each time is the CPU time to take 40 million tuples from memory and answer 20 thresholds. Keys are
uniform or Zipf(1) on 500,000, and values uniform on a million integers. TUPLES changes the length.

DuckDB is optional. To include it:

    micromamba create -p ~/duck -c conda-forge python-duckdb
    DUCKDB_PYTHON=~/duck/bin/python make speed-correlated
"""
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from harness import BUILD, ROUNDS, Contender, heading, kernels, race, report, run

TUPLES = int(float(os.environ.get("TUPLES", "4e7")))
DUCKDB_PYTHON = os.environ.get("DUCKDB_PYTHON")
DUCKDB, TUNED_DUCKDB = "DuckDB", "DuckDB, grouping in an array"
# The published method and DuckDB take many seconds a round.
FEW_ROUNDS = min(ROUNDS, 3)


@dataclass
class Sketch:
    """A contender that remembers the space and the answers of its last run."""

    method: str
    query: str
    keys: str = "uniform"
    order: str = "random"
    values: str = "int"
    kernel: str = ""
    call: int = 65536
    kilobytes: float = 0
    peak_kilobytes: float = 0
    saved_kilobytes: float = 0
    answers: list[float] = field(default_factory=list)

    @property
    def promise(self) -> tuple[float, float]:
        return (0.05, 0.05) if self.query == "f0" else (0.2, 0.1)

    def __call__(self) -> float:
        stream = [self.keys, self.order, self.values, TUPLES]
        command = [BUILD / "bench/speed/correlated", self.method, self.query, *stream]
        output = run([*command, *self.promise, self.call], WEIR_KERNEL=self.kernel).output
        seconds, held, peak, saved, *self.answers = map(float, output.split())
        self.kilobytes, self.peak_kilobytes = held / 1e3, peak / 1e3
        self.saved_kilobytes = saved / 1e3
        return seconds


@dataclass
class DuckDB:
    """One process times both settings. It checks the sketch's answers on the way."""

    sketch: Sketch
    tuned_seconds: float = 0

    def __call__(self) -> float:
        script = Path(__file__).with_name("peer_duckdb.py")
        output = run([DUCKDB_PYTHON, script, self.sketch.query, TUPLES]).output
        seconds, self.tuned_seconds, *answers = map(float, output.split())
        for estimate, exact in zip(self.sketch.answers, answers, strict=True):
            if abs(estimate - exact) > 2 * self.sketch.promise[0] * exact:
                raise SystemExit(f"DuckDB answers {exact:g} where the sketch has {estimate:g}")
        return seconds


def race_sketches(
    title: str, sketches: Mapping[str, Sketch], peers: Mapping[str, Contender] = {}
) -> dict[str, float]:
    heading(title)
    times = race({**sketches, **peers}, FEW_ROUNDS)
    for name, sketch in sketches.items():
        print(
            f"  {name:<28} {times[name] / TUPLES * 1e9:8.2f} ns a tuple"
            f" {sketch.kilobytes:10.0f} KB, at the peak {sketch.peak_kilobytes:.0f},"
            f" saved {sketch.saved_kilobytes:.0f}"
        )
    return times


def report_speedup(what: str, ratio: float, floor: float | None, aim: float) -> None:
    report(what, ratio, at_least=floor)
    report("  the same, against the aim", ratio, at_least=aim)


def race_with_duckdb(best: Sketch, floor: float, aim: float) -> None:
    """A method on each kernel, beside DuckDB and one read of the stream."""
    name, query = best.method, best.query
    slower = {f"{name}, {kernel}": Sketch(name, query, kernel=kernel) for kernel in kernels()[1:]}
    variants = {**slower, f"{name}, real values": Sketch(name, query, values="real")}
    peers: dict[str, Contender] = {"one read of the stream": Sketch("read", query)}
    if DUCKDB_PYTHON:
        duckdb = DuckDB(best)
        peers |= {DUCKDB: duckdb, TUNED_DUCKDB: lambda: duckdb.tuned_seconds}
    title = f"{query.upper()}, uniform keys, beside DuckDB"
    times = race_sketches(title, {name: best, **variants}, peers)
    report(f"{name} over one read, time", times[name] / times["one read of the stream"])
    if not DUCKDB_PYTHON:
        print(f"  DuckDB is left out; {Path(__file__).name} says how to include it")
        return
    report_speedup(f"DuckDB over {name}, time", times[DUCKDB] / times[name], floor, aim)
    for variant in variants:
        report(f"DuckDB over {variant}, time", times[DUCKDB] / times[variant])
    report(f"{TUNED_DUCKDB}, over {name}", times[TUNED_DUCKDB] / times[name])


def compare_f2(keys: str, order: str, aim: float, floor: float | None = None) -> None:
    tree, baseline = Sketch("tree", "f2", keys, order), Sketch("multilevel", "f2", keys, order)
    times = race_sketches(f"F2, {keys} keys, {order} order", {"tree": tree, "multilevel": baseline})
    report_speedup("multilevel over tree, time", times["multilevel"] / times["tree"], floor, aim)
    report("multilevel over tree, bytes", baseline.kilobytes / tree.kilobytes, at_least=25)
    report("tree, KB", tree.kilobytes, at_most=400)


def compare_f0(keys: str) -> None:
    methods = ("ads", "multilevel", "exact", "grid")
    sketches = {method: Sketch(method, "f0", keys) for method in methods}
    for method in ("ads", "grid"):
        sketches[f"{method}, descending"] = Sketch(method, "f0", keys, "descending")
    times = race_sketches(f"F0, {keys} keys", sketches)
    report("multilevel over ads, time", times["multilevel"] / times["ads"], at_least=2)
    report("exact hash map over ads, time", times["exact"] / times["ads"], at_least=10)
    report("grid, descending over random", times["grid, descending"] / times["grid"], at_most=3)
    report("ads, KB", sketches["ads"].kilobytes, at_most=350)


def race_pair(small: str, plain: str, query: str) -> tuple[dict[str, Sketch], dict[str, float]]:
    """A small sketch beside the one that it comes from, and beside bins."""
    sketches = {"bins": Sketch("bins", query)}
    for method in (small, plain):
        sketches[method] = Sketch(method, query)
        sketches[f"{method}, zipf"] = Sketch(method, query, keys="zipf")
        sketches[f"{method}, descending"] = Sketch(method, query, order="descending")
        sketches[f"{method}, a tuple a call"] = Sketch(method, query, call=1)
    times = race_sketches(f"{query.upper()}, {small} beside {plain}", sketches)
    single = times[f"{small}, a tuple a call"] / times[f"{plain}, a tuple a call"]
    report(f"{small} over {plain}, a tuple a call", single, at_most=1.5)
    return sketches, times


def compare_coded_grid() -> None:
    sketches, times = race_pair("coded_grid", "grid", "f0")
    report("coded_grid over grid, time", times["coded_grid"] / times["grid"], at_most=1.5)
    report("coded_grid, KB", sketches["coded_grid"].kilobytes, at_most=40)
    report("coded_grid, KB saved", sketches["coded_grid"].saved_kilobytes, at_most=20)
    report("coded_grid, descending, KB", sketches["coded_grid, descending"].kilobytes, at_most=50)


def compare_block_tree() -> None:
    sketches, times = race_pair("block_tree", "tree", "f2")
    descending = times["tree, descending"] / times["block_tree, descending"]
    report("tree over block_tree, time", times["tree"] / times["block_tree"], at_least=1.6)
    report("tree over block_tree, descending", descending, at_least=2)
    report("block_tree, KB", sketches["block_tree"].kilobytes, at_most=130)
    report("block_tree, KB saved", sketches["block_tree"].saved_kilobytes, at_most=65)
    report("block_tree, zipf, KB", sketches["block_tree, zipf"].kilobytes, at_most=175)


def compare_other_trees() -> None:
    sketches = {
        "F2, strict": Sketch("strict", "f2"),
        "F2, descending": Sketch("tree", "f2", order="descending"),
        "COUNT": Sketch("tree", "count"),
        "F3": Sketch("tree", "f3"),
    }
    race_sketches("Other trees, uniform keys", sketches)
    report("F3, MB", sketches["F3"].kilobytes / 1e3, at_most=15)


def main() -> None:
    compare_f2("uniform", "random", floor=15, aim=25)
    compare_f2("zipf", "random", floor=15, aim=25)
    compare_f2("uniform", "ascending", aim=4)
    race_with_duckdb(Sketch("tree", "f2"), floor=4, aim=8)
    compare_block_tree()
    race_with_duckdb(Sketch("block_tree", "f2"), floor=10, aim=10)
    compare_other_trees()
    compare_coded_grid()
    compare_f0("uniform")
    compare_f0("zipf")
    race_with_duckdb(Sketch("ads", "f0"), floor=20, aim=50)


if __name__ == "__main__":
    main()
