"""The table of docs/gaffke.md."""
import re

from measure import Rows, shell


def worst_misses() -> Rows:
    printed = shell("make -s full-bound_search")
    found = {name: float(share)
             for name, share in re.findall(r"^(.*?) +misses at most (\S+) delta", printed, re.M)}

    def worst(pattern: str) -> str:
        return f"{max(share for name, share in found.items() if re.fullmatch(pattern, name)):.2f}"

    for pattern in ["gaffke, sum(, unequal chances)?", "gaffke, (avg.*|sum, counted)",
                    "binomial.*", "range.*"]:
        yield [worst(pattern)]
    yield [", ".join(worst(f"{bound}, sum")
                     for bound in ["chebyshev", "kearns_saul", "hoeffding", "bernstein"])]
    yield [worst("hoeffding, avg")]
