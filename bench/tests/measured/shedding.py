"""The table of docs/shedding.md."""
from measure import Rows
from shedders import relative_error, traces


def count_and_history() -> Rows:
    for shedder, method in [("bernoulli", "ratio"), ("blocks", "raw"), ("bernoulli", "adaptive"),
                            ("bernoulli", "counted"), ("blocks", "counted")]:
        yield [f"{relative_error(traces(), shedder, method, case=case):.2f}"
               for case in ["flights", "hourly flights", "wan", "bellcore"]]
