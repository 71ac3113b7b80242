"""The table of docs/tutorial.md, from the page's own data and config."""
import re

from measure import PROJECT, WORK, Rows, mean, run, shell


def bounds() -> Rows:
    make_data, config, *_ = re.findall(r"^```\w+\n(.*?)^```$",
                                       (PROJECT / "docs/tutorial.md").read_text(), re.M | re.S)
    shell(f"cd '{WORK}'\n{make_data}")
    result = run(config, "bounds=[clt, skew, {type: gaffke, min: 0, max: 500}]")
    for bound in ["clt", "skew", "gaffke"]:
        places = [dict(bound=bound, moments="sample", rate=rate) for rate in [0.02, 0.1, 0.5]]
        yield [f"{mean(result, 'coverage', **place):.0%} "
               f"({mean(result, 'half_width', **place):.2f})" for place in places]
