"""The tables of docs/bounds.md."""
import csv
import re

from measure import Rows, data, digits, mean, means, run, shell


def printed_of_real_streams() -> str:
    for name in ["wan-87s.tcp.gz", "BC-pAug89-head.TL.gz", "nycflights13.csv.gz"]:
        data(name)
    return shell("make -s full-bound_widths")


def figures_after(start: str, printed: str) -> list[float]:
    """Those of the first line that starts so. A space stands for any number of them."""
    found = re.search("^" + re.escape(start).replace(r"\ ", " +") + "(.*)", printed, re.M)
    if not found:
        raise LookupError(f"no line starts with {start}")
    return [float(figure) for figure in re.findall(r"\d+(?:\.\d+)?", found[1])]


def widths() -> Rows:
    printed = printed_of_real_streams()
    for stream in ["uniform", "packets", "wan-87s", "Bellcore", "flights"]:
        few, many = (figures_after(f"{stream} {kept} kept:", printed) for kept in [100, 1000])
        yield [f"{width:.2f}" for width in [few[0], many[0], *few[1:]]]


def seconds_of_a_trace() -> Rows:
    found = [figures_after(f"wan-87s by seconds, {bound} ", printed_of_real_streams())
             for bound in ["clt", "bootstrap", "skew", "gaffke"]]
    yield [f"{coverage:.1f}%" for coverage, _ in found]
    yield [f"{width:.2f}" for _, width in found]


def fresh_laws() -> Rows:
    for law in ["beta(2, 5)", "exponential", "F(4, 8)", "Weibull(0.6)", "Weibull(0.4)",
                "2% are 30 times the rest"]:
        found = figures_after(law, shell("make -s full-bound_widths"))
        yield [("**{:.0f}, {:.0f}**" if warned > 50 else "{:.0f}, {:.0f}").format(clt, skew)
               for clt, skew, warned in zip(found[::3], found[1::3], found[2::3])]


def classical() -> Rows:
    result = run("studies/coverage")
    for case, rates in [("light", [0.002, 0.04]), ("packets", [0.002, 0.04]),
                        ("lognormal", [0.002, 0.04]), ("pareto", [0.0005, 0.04, 0.5])]:
        for rate in rates:
            found = [mean(result, "coverage", case=case, rate=rate, drift="steady", delta=0.05,
                          bound=bound, moments=moments)
                     for bound, moments in [("clt", "sample"), ("hoeffding", "sample"),
                                            ("clt", "exact"), ("range", "sample")]]
            yield [f"{100 * coverage:.0f}" for coverage in found]


def rates_needed() -> Rows:
    result = run("studies/rate-needed")
    observed = shell(f"weir table {result.path} --where metric=rate_needed --where epsilon=0.2 "
                     "--where bound=observed --rows case --columns method --format csv")
    for row in csv.DictReader(observed.splitlines()):
        demanded = [means(result, "rate_needed", case=row["case"], epsilon=0.2, bound=bound,
                          moments="exact")[0] for bound in ["clt", "hoeffding"]]
        needed = [float(row[f"{method}, mean"]) for method in ["raw", "adaptive"]]
        yield [digits(rate) for rate in demanded + needed]
