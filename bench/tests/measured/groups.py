"""The table of docs/groups.md."""
import weir
from measure import Rows, data, mean, run
from shedders import relative_error

COLUMNS = [("bernoulli", "raw"), ("bernoulli", "ratio"), ("bernoulli", "adaptive"),
           ("bernoulli", "counted"), ("blocks", "counted"), ("by_value", "raw"),
           ("by_value", "counted"), ("varopt", "counted")]


def row_of(result: weir.Result, **where: object) -> list[str]:
    return [f"{relative_error(result, shedder, method, **where):.2f} / "
            f"{100 * mean(result, 'coverage', shedder=shedder, method=method, **where):.0f}"
            for shedder, method in COLUMNS]


def sums_by_group() -> Rows:
    for name in ["wan-87s.tcp.gz", "nycflights13.csv.gz"]:
        data(name)
    for drift in ["steady", "come and go"]:
        yield row_of(run("studies/groups"), drift=drift)
    for case in ["flights by dest", "wan by source", "wan by source port"]:
        yield row_of(run("studies/groups-traces"), case=case)
