"""The tables of docs/correlated.md."""
import re

from measure import Rows, data, mean, run, shell

VARIANTS = ["lean tree", "strict tree", "multilevel"]
SIZES = [step * 10**power for power in range(1, 8) for step in (1, 2, 5)]


def figures(printed: str, pattern: str) -> tuple[str, ...]:
    """The groups of the pattern, in the one line that has it."""
    (found,) = re.findall(pattern, printed)
    return tuple(found)


def pooled_failures() -> Rows:
    printed = shell("make -s full-moments_promise")
    for k in (2, 3, 4):
        for shards in (1, 16):
            lines = [re.search(rf"F{k} by {variant}, {shards} shards: (\S+) fail; at worst (\S+)",
                               printed) for variant in VARIANTS]
            yield [f"{float(line[1]):.2%}, {float(line[2]):.1%}" if line else "" for line in lines]


def worst_threshold() -> Rows:
    printed = shell("make -s full-threshold_promise")
    rates = r"shards: failed \S+ worst stream (\S+), worst threshold (\S+), not doubtful (\S+);"
    for name in ["coded_grid-f0", "grid-f0", "ads-f0", "multilevel-f0", "block_tree-f2", "tree-f2",
                 "multilevel-f2", "ads-rarity", "sampler-heavy_hitters"]:
        start = rf"(?m)^{name} +epsilon (\S+) +delta (\S+) +"
        epsilon, delta, stream, threshold, _ = figures(printed, f"{start}1 {rates}")
        merged = figures(printed, f"{start}16 {rates}")[3:]
        yield [f"{epsilon}, {delta}", stream, threshold, *merged]


def merged_bursts() -> Rows:
    printed = shell("make -s full-threshold_promise")
    for name in ["block_tree", "tree"]:
        yield figures(printed, rf"(?m)^{name}-f2 +long bursts.* worst threshold (\S+), "
                               r"not doubtful (\S+); doubtful (\S+)")


def real_streams() -> Rows:
    data("wan-87s.pcap.gz")
    printed = shell("make -s full-correlated_traces")
    for stream in ["wan-87s", "wan-87s pairs", "flights"]:
        yield [", ".join(figures(printed, rf"(?m)^{stream} +{name} .* failed (\S+), "
                                          r"worst threshold (\S+),"))
               for name in ["coded_grid", "block_tree"]]


def crossing(query: str, method: str, least: float, most: float) -> str:
    """The longest of SIZES at which exact storage is the smaller. It must be between the two."""
    sizes = [size for size in SIZES if least <= size <= most]
    result = run(f"""
        kind: correlated
        trials: 1
        source:
          generate:
            keys: {{type: uniform, n: 500000}}
            values: {{type: uniform, min: 0, max: 1e6, integer: true}}
        query: {query}
        methods: [exact, {{label: sketch, type: {method}}}]
        thresholds: [1e6]
        sweep: {{epsilon: 0.2, delta: 0.1, source.generate.tuples: {sizes}}}
        """)
    smaller = [size for size in sizes
               if mean(result, "bytes", method="exact", **{"source.generate.tuples": size})
               < mean(result, "bytes", method="sketch", **{"source.generate.tuples": size})]
    if not smaller or smaller[-1] == sizes[-1]:
        raise ValueError(f"for {query}, {method} does not cross exact storage in {sizes}")
    return f"{smaller[-1]:,}"


def crossings() -> Rows:
    for query, method, least, most in [
        ("count", "tree", 100, 1e4),
        ("count", "multilevel", 1e4, 2e5),
        ("f2", "block_tree", 100, 2e4),
        ("f2", "tree", 100, 2e4),
        ("f2", "tree, profile: strict", 1e3, 2e5),
        ("f2", "multilevel", 1e5, 1e6),
        ("{type: fk, k: 3}", "tree, max_keys: 500000", 1e4, 1e6),
        ("{type: fk, k: 4}", "tree, max_keys: 500000", 2e6, 2e7),
        ("f0", "coded_grid", 10, 2e3),
        ("f0", "ads", 10, 2e3),
        ("f0", "grid", 10, 2e3),
        ("f0", "multilevel", 100, 1e4),
    ]:
        yield [crossing(query, method, least, most)]
