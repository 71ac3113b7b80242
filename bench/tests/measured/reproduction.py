"""The tables of docs/reproduction.md."""
import weir
from measure import Rows, data, digits, mean, run

METHODS = ["raw", "law_zaniolo", "adaptive"]


def gain(result: weir.Result, method: str, **where: object) -> float:
    return 100 * mean(result, "improvement", method=method, **where)


def gains_by_window(result: weir.Result) -> Rows:
    for window in ["30s", "10s", "1s"]:
        where = {"window.time": window}
        yield [" / ".join(f"{gain(result, method, rate=rate, **where):.1f}"
                          for method in METHODS[1:]) for rate in [0.04, 0.2, 0.4]]


def sum_stand_in() -> Rows:
    yield []  # the published row
    yield from gains_by_window(run("law-zaniolo/sum"))


def sum_trace() -> Rows:
    return gains_by_window(run("law-zaniolo/sum", f"source.file={data('wan-87s.tcp.gz')}"))


def table_1() -> Rows:
    result = run("law-zaniolo/table-1")
    for rate in [0.03, 0.3]:
        for case in ["normal", "mixture"]:
            yield [digits(gain(result, method, rate=rate, case=case)) for method in METHODS[1:]]


def table_2() -> Rows:
    result = run("law-zaniolo/kmeans")
    for output, as_sum in [("centre0", "first_as_sum"), ("centre1", "second_as_sum")]:
        errors = [mean(result, "mre", case="cluster_means", output=output, method=method)
                  for method in METHODS]
        yield [f"{error:.4f}" for error in errors] + [f"{mean(result, 'mre', case=as_sum):.3f}"]


def table_3() -> Rows:
    result = run("law-zaniolo/quantiles")
    for output in ["q0.2", "q0.4", "q0.6", "q0.8"]:
        yield [f"{mean(result, 'mre', output=output, method=method):.2f}" for method in METHODS]


def classifier() -> Rows:
    result = run("law-zaniolo/classifier")
    for method in [*METHODS, "bagged windows", "bagged resamples"]:
        yield [f"{100 * mean(result, 'accuracy', method=method, rate=rate):.1f}"
               for rate in [0.02, 0.08, 0.15, 0.3, 0.5]]
