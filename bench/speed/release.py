"""Today's weir beside release 1.0, which is built from the repository's history."""
import os
import shutil
from functools import partial
from pathlib import Path

from harness import BUILD, PROJECT, WEIR, heading, race, report, run, scratch_folder

RELEASE = "0b3748d"
TREE = BUILD / "release-1.0"
PROGRAMS = {"1.0": TREE / "build/weir", "today": WEIR}


def build_release() -> None:
    TREE.mkdir(exist_ok=True)
    run(["git", "-C", PROJECT, "archive", "-o", TREE / "source.tar", RELEASE])
    run(["tar", "-C", TREE, "-xf", TREE / "source.tar"])
    run(["make", "-C", TREE, f"-j{os.cpu_count()}", "build/weir"], MAKEFLAGS="")


def time_command(program: Path, folder: Path, *arguments: object) -> float:
    """In a folder with nothing to reuse."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    return run(["env", "-C", folder, program, *arguments]).cpu_seconds


def compare_drawing(folder: Path) -> None:
    heading("Drawing the default figures of examples/first (CPU time, gnuplot's included)")
    result = folder / "first.h5"
    run([PROGRAMS["1.0"], "run", TREE / "configs/examples/first.yaml", "--no-plots", "-o", result])
    times = race({name: partial(time_command, program, folder / "drawn", "plot", result)
                  for name, program in PROGRAMS.items()})
    report("today over 1.0", times["today"] / times["1.0"], at_most=0.7)


def compare_configs(folder: Path) -> None:
    heading("The configs of 1.0 at full size, with their figures (CPU seconds: 1.0, today)")
    totals = dict.fromkeys(PROGRAMS, 0.0)
    for config in sorted(TREE.glob("configs/*/*.yaml")):
        if "\n# needs " in "\n" + config.read_text():
            continue
        seconds = {name: time_command(program, folder / "run", "run", config)
                   for name, program in PROGRAMS.items()}
        print(f"  {config.parent.name + '/' + config.stem:<48}"
              f" {seconds['1.0']:8.2f} {seconds['today']:8.2f}", flush=True)
        totals = {name: totals[name] + seconds[name] for name in totals}
    report("today over 1.0, in all", totals["today"] / totals["1.0"], at_most=0.6)


def main() -> None:
    if not (PROJECT / ".git").exists():
        heading("Release 1.0 is left out: it is built from the git history")
        return
    build_release()
    with scratch_folder() as folder:
        compare_drawing(folder)
        compare_configs(folder)


if __name__ == "__main__":
    main()
