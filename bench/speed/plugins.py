"""What it costs to be a plug-in: Holt-Winters on the reference sweep, in C and in Python."""
import shutil
import sys
from functools import partial
from pathlib import Path

from harness import BUILD, PROJECT, WEIR, heading, race, report, run, scratch_folder

# The same class, which also adds up the CPU time of its own calls.
STOPWATCH = """
import atexit, time, holt_winters
spent = [0.0, 0]
atexit.register(lambda: open(__file__ + ".spent", "w").write(f"{spent[0]} {spent[1]}"))

class Timed(holt_winters.HoltWinters):
    name = "timed"
    def update(self, window):
        start = time.thread_time()
        answer = super().update(window)
        spent[0] += time.thread_time() - start
        spent[1] += 1
        return answer
"""


def time_sweep(folder: Path, program: Path, method: str, plugin: Path | None = None) -> float:
    overrides = [f"methods=[raw, {method}]" if method else "methods=raw", "costs=false",
                 *([f"plugins={plugin}"] if plugin else [])]
    return run([program, "run", PROJECT / "configs/examples/reference.yaml", *overrides, "-j", 1,
                "--force", "--no-plots", "-o", folder / f"{method}.h5"],
               WEIR_PYTHON=sys.executable).cpu_seconds


def time_own_calls(folder: Path) -> float:
    time_sweep(folder, WEIR, "timed", folder / "timed.py")
    return float((folder / "timed.py.spent").read_text().split()[0])


def main() -> None:
    heading("Holt-Winters as a plug-in, on the reference sweep (CPU time, the child's included)")
    with scratch_folder() as folder:
        in_python = Path(shutil.copy(PROJECT / "configs/plugins/holt_winters.py", folder))
        (folder / "timed.py").write_text(STOPWATCH)
        sweep = partial(time_sweep, folder)
        with_built_in = BUILD / "bench/speed/built_in"
        times = race({
            "raw alone": partial(sweep, WEIR, ""),
            "built in": partial(sweep, with_built_in, "built_in"),
            "C plug-in": partial(sweep, with_built_in, "holt_winters", BUILD / "libholt.so"),
            "Python plug-in": partial(sweep, WEIR, "holt_winters_py", in_python),
            "its own calls": partial(time_own_calls, folder),
            "starting Python": lambda: run([WEIR, "list", "methods", "--plugin", in_python],
                                           WEIR_PYTHON=sys.executable).cpu_seconds,
        })
        calls = int((folder / "timed.py.spent").read_text().split()[1])
    added = times["Python plug-in"] - times["raw alone"]
    report("sweep with the C plug-in, over built in", times["C plug-in"] / times["built in"],
           at_most=1.1)
    report("what Python adds, over its own calls", added / times["its own calls"], at_most=2)
    report("the same, less starting Python",
           (added - times["starting Python"]) / times["its own calls"])
    report("microseconds of the pipe, for each call",
           1e6 * (added - times["its own calls"] - times["starting Python"]) / calls)


if __name__ == "__main__":
    main()
