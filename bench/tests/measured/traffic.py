"""The tables of docs/traffic.md."""
from correlated import figures
from measure import Rows, shell


def three_ports() -> Rows:
    printed = shell("make -s full-traffic")
    for port in (443, 993, 22):
        yield figures(printed, rf"port {port}: (\S+) sampled; raw (\S+) \((.*?)\); "
                               r"estimate (\S+) \((.*?)\); truth (\S+)")


def scores() -> Rows:
    printed = shell("make -s full-traffic")
    for name in ("from-packets", "from-flows", "guaranteed"):
        yield figures(printed, rf"{name}.csv: error over raw's (\S+), coverage (\S+), "
                               r"raw's coverage (\S+)")
