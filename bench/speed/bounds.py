"""What an interval costs by each bound: in a call of libweir, and in a whole sweep."""
from functools import partial
from pathlib import Path

from harness import BUILD, WEIR, heading, race, report, run, scratch_folder

# The values of enum weir_bound.
BOUNDS = {"clt": 0, "range": 5, "gaffke": 6, "binomial": 7, "skew": 8, "bootstrap": 9}
CALLS = [("clt", "sum"), ("range", "sum"), ("gaffke", "sum"), ("gaffke", "avg"), ("skew", "sum"),
         ("binomial", "count"), ("bootstrap", "sum")]
SWEEP = """
kind: shedding
trials: 64
source: {generate: {tuples: 1e6, values: {type: uniform, min: 0, max: 1}}}
window: {tuples: 2500}
query: sum
methods: [raw]
costs: false
answers: none
sweep: {rate: [0.01, 0.04], delta: [0.01, 0.05, 0.1]}
"""


def time_calls(bound: str, query: str) -> float:
    return float(run([BUILD / "bench/speed/bounds", BOUNDS[bound], query]).output)


def time_sweep(bound: str) -> float:
    with scratch_folder() as folder:
        config = Path(folder, "sweep.yaml")
        config.write_text(SWEEP)
        return run([WEIR, "run", config, f"bounds={bound}", "-j1", "--no-plots",
                    "-o", folder / "sweep.h5"]).cpu_seconds


def main() -> None:
    heading("Bounds: 10^6 intervals of about 100 kept tuples (CPU time)")
    times = race({f"{bound} {query}": partial(time_calls, bound, query) for bound, query in CALLS})
    report("gaffke over range, for a sum", times["gaffke sum"] / times["range sum"], at_most=1)
    heading("Bounds in a sweep: 10^6 tuples, 2 rates, 3 deltas, 64 trials (CPU time, one thread)")
    times = race({bound: partial(time_sweep, bound) for bound in ("clt", "range", "gaffke")})
    report("gaffke over range, with the sampling", times["gaffke"] / times["range"])


if __name__ == "__main__":
    main()
