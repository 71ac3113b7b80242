"""The tables of docs/shedders.md."""
import weir
from measure import Rows, data, digits, mean, run


def traces() -> weir.Result:
    for name in ["wan-87s.tcp.gz", "BC-pAug89-head.TL.gz", "nycflights13.csv.gz"]:
        data(name)
    return run("studies/shedders-traces")


def relative_error(result: weir.Result, shedder: str, method: str, **where: object) -> float:
    return (mean(result, "mae", shedder=shedder, method=method, **where) /
            mean(result, "mae", shedder="bernoulli", method="raw", **where))


def periodic() -> Rows:
    result = run("studies/periodic")
    for shedder in ["bernoulli", "systematic", "blocks", "reservoir"]:
        errors = [relative_error(result, shedder, "raw", rate=rate)
                  for rate in [0.0416666666666667, 0.04]]
        coverages = [mean(result, "coverage", shedder=shedder, bound=bound, moments="sample",
                          rate=0.04) for bound in ["clt", "range"]]
        yield [digits(error) for error in errors] + [f"{share:.0%}" for share in coverages]


def filtered_sums() -> Rows:
    for shedder in ["bernoulli", "systematic", "blocks", "reservoir", "by_value", "plus_mean",
                    "varopt"]:
        yield [f"{relative_error(traces(), shedder, 'counted', case=case):.2f} "
               f"({relative_error(traces(), shedder, 'raw', case=case):.2f})"
               for case in ["wan, port 80", "flights, UA", "bellcore, short"]]
