"""The tables of docs/distinct.md."""
import re

from correlated import figures
from measure import PROJECT, Rows, digits, mean, run, shell


def pooled_failures() -> Rows:
    printed = shell("make -s full-distinct_promise")
    for epsilon in (0.2, 0.05):
        yield [", ".join(figures(printed, rf"f0 by {name} +epsilon {epsilon} .* 1 shards: "
                                          r"(\S+) failed, (\S+) at worst"))
               for name in ["multilevel", "ads", "grid"]]


def other_moments() -> Rows:
    page = (PROJECT / "docs/distinct.md").read_text()
    (config,) = (block for block in re.findall(r"```yaml\n(.*?)```", page, re.S)
                 if "methods: sampler" in block)
    result = run(config)
    for k in (0.5, 1.5, 2.5):
        yield [f"{mean(result, 'mre', **{'query.k': k, 'source.generate.keys': keys}):.3f}"
               for keys in ["uniform", "zipf 1", "zipf 2", "correlated"]]


def passes() -> Rows:
    result = run("tirthapura-woodruff/passes", "source.generate.values.max=65535")

    def row(metric: str, method: str) -> list[float]:
        return [mean(result, metric, method=method, passes=count) for count in (1, 2, 4, 8, 16)]

    for method in ("multipass", "exact"):
        yield [digits(size / 1e6) for size in row("bytes_peak", method)]
    yield [f"{error:.2f}" for error in row("max_error", "multipass")]
    yield [digits(error) for error in row("max_error", "one_pass")]
    yield [f"{share:.1%}" for share in row("exceed", "one_pass")]
