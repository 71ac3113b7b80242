"""The table of docs/networks.md."""
from bounds import figures_after
from measure import Rows, data, run, shell


def planning_gains() -> Rows:
    trace = run("studies/network-trace", f"sources.trace.file={data('wan-87s.tcp.gz')}",
                "methods=[raw, adaptive, {type: adaptive, label: counted, counted: true}]")
    for planner in ["hoeffding", "clt", "posterior"]:
        trees = figures_after(planner, shell("make -s full-random_trees"))[:2]
        found = [trace.select(metric="worst_ratio", capacity=0.1, planner=planner,
                              method=method).iloc[0] for method in ["raw", "adaptive", "counted"]]
        yield ([f"{ratio:.2f}" for ratio in trees] +
               [f"{row['mean']:.2f} ± {row['ci_high'] - row['mean']:.2f}" for row in found])
