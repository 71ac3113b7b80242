"""The tables of docs/performance.md, from the scripts of bench/speed."""
import os
import re

from measure import Rows, Skipped, Timed, digits, shell, timed

KERNELS = ["avx512", "avx2", "portable"]


def figure(script: str, label: str) -> str:
    """The first that the script reports under that label; a dash if this machine has none."""
    found = re.search(rf"^  {re.escape(label)} +(-?\d+\.\d+)(?:$|  target)",
                      shell(f"make -s speed-{script}"), re.M)
    if not found and not any(kernel in label for kernel in KERNELS):
        raise LookupError(f"speed-{script} does not report '{label}'")
    return digits(float(found[1])) if found else "-"


@timed
def sweeps() -> Rows:
    for script, peer in [("reference", "NumPy"), ("reference", "Numba"), ("median", "NumPy"),
                         ("skips", "Numba")]:
        yield [figure(script, f"{peer} over weir ({kernel})") for kernel in KERNELS]


@timed
def methods() -> Rows:
    for label in ("what adaptive adds, over Numba", "law_zaniolo", "adaptive"):
        yield [figure("reference", label)]


@timed
def plugins() -> Rows:
    for label in ("sweep with the C plug-in, over built in", "what Python adds, over its own calls",
                  "the same, less starting Python", "microseconds of the pipe, for each call"):
        yield [figure("plugins", label)]


def sketch(query: str, method: str, stream: str = "uniform random") -> list[str]:
    promise = "0.05 0.05" if query == "f0" else "0.2 0.1"
    printed = shell(f'make -s speed-programs >&2 && "$WEIR_BUILD/bench/speed/correlated" {method} '
                    f"{query} {stream} int 4e7 {promise} 65536")
    seconds, *sizes = map(float, printed.split()[:4])
    return [*(f"{size / 1e3:,.0f}" for size in sizes), Timed(digits(seconds / 4e7 * 1e9))]


def sketches() -> Rows:
    for method in ("block_tree", "tree"):
        for stream in ("uniform random", "zipf random", "uniform descending"):
            yield sketch("f2", method, stream)
    yield from (sketch("f2", method) for method in ("strict", "bins", "multilevel"))
    yield from (sketch(query, "tree") for query in ("count", "f3"))
    for method in ("coded_grid", "grid", "ads"):
        for stream in ("uniform random", "uniform descending"):
            yield sketch("f0", method, stream)
    yield from (sketch("f0", method) for method in ("bins", "multilevel", "exact"))


@timed
def duckdb() -> Rows:
    if "DUCKDB_PYTHON" not in os.environ:
        raise Skipped("DUCKDB_PYTHON is not set; bench/speed/correlated.py says how")
    for method in ("block_tree", "tree", "ads"):
        labels = [f"DuckDB over {method}{kernel}, time" for kernel in ("", ", avx2", ", portable")]
        yield [figure("correlated", label)
               for label in (*labels, f"DuckDB, grouping in an array, over {method}")]


@timed
def files() -> Rows:
    for script, *labels in [
        ("csv_reading", "pandas.read_csv over weir"),
        ("json_reading", "pandas.read_json over weir"),
        ("long_stream", "ten times the tuples, time ratio"),
        ("long_stream", "peak memory (MB)"),
        ("scaling", "two threads over one"),
        ("scaling", "seconds"),
        ("scaling", "peak MB"),
        ("growth", "a million windows: run", "a million windows: plot"),
        ("growth", "ten million rows of answers: run", "ten million rows of answers: plot"),
        ("growth", "more trials and a label, over the first run"),
        ("growth", "one more method, over it alone", "one more rate, over it alone"),
    ]:
        yield [" and ".join(figure(script, label) for label in labels)]


@timed
def release() -> Rows:
    for label in ("today over 1.0", "today over 1.0, in all"):
        yield [figure("release", label)]
