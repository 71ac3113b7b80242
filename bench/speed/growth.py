"""A sweep that grows costs what is new in it, and a large one runs in little memory."""
import shutil
from functools import partial
from pathlib import Path

from harness import WEIR, heading, peak_megabytes, race, report, run, scratch_folder

SWEEP = """
kind: shedding
trials: 400
source: {generate: {tuples: 1e6, values: lognormal}}
window: {tuples: 1000}
query: sum
methods: [raw, law_zaniolo, adaptive]
sweep: {rate: [0.01, 0.02, 0.04, 0.1, 0.2, 0.3, 0.4, 0.5]}
"""
MORE_METHODS = "methods=[raw, law_zaniolo, adaptive, running_mean]"
MORE_RATES = "rate=[0.01, 0.02, 0.04, 0.07, 0.1, 0.2, 0.3, 0.4, 0.5]"

MILLION_WINDOWS = """
kind: shedding
trials: 2
source: {generate: {tuples: 1e7, values: lognormal}}
window: {tuples: 10}
query: sum
methods: [raw, adaptive]
sweep: {rate: [0.1, 0.5]}
"""
# 20,000 windows, 2 methods, 2 rates and 125 trials.
MANY_ANSWERS = ["source.generate.tuples=2e5", "trials=125", "answers=all"]


def command(config: Path, output: Path, *overrides: str) -> list[object]:
    return [WEIR, "run", config, "-o", output, "--no-plots", *overrides]


def seconds(config: Path, earlier: Path | None, *overrides: str) -> float:
    output = config.with_name("timed.h5")
    output.unlink(missing_ok=True)
    if earlier:
        shutil.copy(earlier, output)
    return run([*command(config, output, *overrides), "-j", 1]).cpu_seconds


def compare_growth(folder: Path) -> None:
    heading("Growing a sweep of 8 rates, 3 methods and 400 trials (CPU time)")
    config, first = folder / "sweep.yaml", folder / "first.h5"
    config.write_text(SWEEP)
    run(command(config, first))
    fresh, grown = partial(seconds, config, None), partial(seconds, config, first)
    whole, trials, method, method_alone, rate, rate_alone = race({
        "the first run": fresh,
        "4% more trials, and a new label": partial(grown, "trials=416", "methods.2.label=mine"),
        "one more method": partial(grown, MORE_METHODS),
        "that method alone": partial(fresh, "methods=running_mean"),
        "one more rate": partial(grown, MORE_RATES),
        "that rate alone": partial(fresh, "rate=0.07"),
    }, rounds=3).values()
    report("more trials and a label, over the first run", trials / whole, at_most=0.25)
    report("one more method, over it alone", method / method_alone, at_most=1.5)
    report("one more rate, over it alone", rate / rate_alone, at_most=1.5)


def measure_memory(folder: Path) -> None:
    heading("Peak memory (MB), on every core")
    config, output = folder / "windows.yaml", folder / "windows.h5"
    config.write_text(MILLION_WINDOWS)
    cases: list[tuple[str, list[str], int]] = [
        ("a million windows", [], 300), ("ten million rows of answers", MANY_ANSWERS, 500)]
    for name, overrides, most in cases:
        output.unlink(missing_ok=True)
        report(f"{name}: run", peak_megabytes(command(config, output, *overrides)), at_most=most)
        drawing = [WEIR, "plot", output, "-o", folder / "figures"]
        report(f"{name}: plot", peak_megabytes(drawing), at_most=most)


def main() -> None:
    with scratch_folder() as folder:
        compare_growth(folder)
        measure_memory(folder)


if __name__ == "__main__":
    main()
