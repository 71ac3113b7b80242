"""The tables of docs/methods.md."""
import numpy as np
import weir
from measure import Rows, data, digits, mean, means, run

RELATIVE = "{type: adaptive, label: relative, loss: relative}"
SUITE_METHODS = ("methods=[raw, law_zaniolo, ratio, adaptive, {type: adaptive, label: counted,"
                 f" counted: true}}, {{type: adaptive, label: auto, period: auto}}, {RELATIVE}]")
SLOT = 10  # windows
FLIGHTS, WAN, BELLCORE = "nycflights13.csv.gz", "wan-87s.tcp.gz", "BC-pAug89-head.TL.gz"


def percent(share: float) -> str:
    return f"{100 * share:.0f}%"


def coverages(result: weir.Result, method: str, **where: object) -> np.ndarray:
    """Of a method's own interval; for `raw`, of the normal one from the sample's moments."""
    return means(result, "coverage", method=method, moments="sample", **where)


def over_cells(result: weir.Result, method: str) -> list[str]:
    ratios = means(result, "error_ratio", method=method)
    return [f"{np.exp(np.log(ratios).mean()):.2f}", f"{ratios.max():.2f}",
            percent(coverages(result, method).min())]


def suite() -> Rows:
    result = run("studies/suite", SUITE_METHODS)
    for method in ["raw", "ratio", "adaptive", "counted", "auto", "relative", "law_zaniolo"]:
        worse = np.count_nonzero(means(result, "error_ratio", method=method) > 1)
        yield over_cells(result, method) + [str(worse)]


def hostile() -> Rows:
    result = run("studies/hostile")
    for method in ["adaptive", "unguarded", "relative", "counted"]:
        worst = (means(result, "mre", method=method) / means(result, "mre", method="raw")).max()
        yield over_cells(result, method) + [digits(worst)]


def real_stream(file: str, columns: str, window: str, query: str = "sum",
                adaptive: str = "adaptive") -> weir.Result:
    return run(f"""
        kind: shedding
        trials: 200
        source: {{file: '{data(file)}', {columns}}}
        window: {{time: {window}}}
        query: {query}
        methods: [raw, law_zaniolo, {adaptive}, {RELATIVE}]
        bounds: [clt]
        costs: false
        sweep: {{rate: 0.04}}""")


def relative_loss() -> Rows:
    for stream in [(FLIGHTS, "value: distance", "1h"), (WAN, "value: bytes", "1s"),
                   (FLIGHTS, "value: distance", "1d")]:
        result = real_stream(*stream)
        errors = [mean(result, "mre", method=name) for name in ["raw", "adaptive", "relative"]]
        exact = result["answers"].exact.mean()
        yield [digits(error) for error in errors] + [
            f"{100 * mean(result, 'bias', method=name) / exact:.1f}%"
            for name in ["adaptive", "relative"]]


def seasons() -> Rows:
    result = run("studies/seasons", "rate=0.04")
    methods = ["adaptive", "period 24", "auto", "period 17", "counted", "counted auto"]
    for case in ["no season", "arrivals", "values"]:
        yield [f"{mean(result, 'error_ratio', case=case, method=name):.2f}" for name in methods]


def other_queries() -> Rows:
    for study in ["suite query=count trials=5", "suite query=avg trials=5",
                  "suite query=median trials=2", "sliding"]:
        result = run(*f"studies/{study}".split())
        yield from (over_cells(result, method) for method in ["adaptive", "law_zaniolo"])


def real_streams() -> Rows:
    for stream in [(FLIGHTS, "value: distance", "1d"),
                   (FLIGHTS, "value: distance", "1h"),
                   (FLIGHTS, "value: distance", "1h", "sum", "{type: adaptive, period: auto}"),
                   (WAN, "value: bytes", "1s"),
                   (BELLCORE, "time: 1, value: 2", "1s"),
                   (FLIGHTS, "value: dep_delay", "1d"),
                   (FLIGHTS, "value: distance", "1d", "median"),
                   (WAN, "value: bytes", "1s", "median")]:
        result = real_stream(*stream)
        yield [f"{mean(result, 'error_ratio', method=name):.2f},"
               f" {percent(*coverages(result, name))}" for name in ["adaptive", "law_zaniolo"]
               ] + [percent(*coverages(result, "raw"))]


def limits() -> Rows:
    result = run("studies/limits")
    for case, sampled in [("no pattern", 100), ("no pattern", 1), ("heavy tail", 10),
                          ("heavy and fast", 10), ("heavy and fast", 1), ("signed", 1),
                          ("tied median", 10), ("tied median", 1), ("far quantile", 10),
                          ("blurred clusters", 100)]:
        cell = {"case": case, "rate": sampled / 500}
        own, raw = (means(result, "mre", method=name, **cell) for name in ["adaptive", "raw"])
        yield [f"{means(result, 'error_ratio', method='adaptive', **cell).max():.2f}",
               f"{(own / raw).max():.2f}",
               "{} ({})".format(*(percent(coverages(result, name, **cell).min())
                                  for name in ["adaptive", "raw"])), None]


def detectors() -> Rows:
    result = run("studies/detectors")
    tests = ["ttest", "ftest", "page_hinkley", "adwin"]
    for method in tests + ["no detector", "kernel prior", "adaptive"]:
        def score(metric: str, drift: str = "large steps") -> float:
            return mean(result, metric, method=method, drift=drift)

        alarms = [f"{score('detection_delay'):.1f}", percent(score("missed_changes")),
                  f"{SLOT * score('false_alarms', 'steady'):.3f}"] if method in tests else []
        yield alarms + [f"{score('error_ratio', drift):.2f}"
                        for drift in ["steady", "large steps", "two levels"]]
