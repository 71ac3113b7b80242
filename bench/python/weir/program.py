"""The program `weir` as a child process: its messages, its progress and its errors."""
import os
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

BUNDLE = Path(__file__).with_name("bundle")
BAR_WIDTH = 40


class WeirError(Exception):
    """weir's own message, then a plug-in's traceback if there is one."""


class WeirWarning(UserWarning):
    """What the program would have printed as a warning."""


def built_file(folder: str, name: str) -> Path:
    """The wheel's own, or in a checkout that of the build folder."""
    if BUNDLE.exists():
        return BUNDLE / folder / name
    return Path(os.environ.get("WEIR_BUILD", Path(__file__).parents[3] / "build")) / name


def _environment() -> dict[str, str]:
    return {"WEIR_PYTHON": sys.executable, **os.environ}


def main() -> None:
    """The command `weir` that pip installs."""
    os.execve(built_file("bin", "weir"), ["weir", *sys.argv[1:]], _environment())


def flags(options: Mapping[str, object]) -> list[str]:
    """{"font_size": 8, "bare": True, "jobs": None} is --font-size=8 --bare."""
    return [f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in options.items() if value is not None and value is not False]


def is_watched() -> bool:
    return "ipykernel" in sys.modules or sys.stderr.isatty()


def _draw_bar(share: float) -> None:
    bar = "#" * int(share * BAR_WIDTH)
    print(f"\r[{bar:<{BAR_WIDTH}}] {share:4.0%}", end="\n" if share == 1 else "", file=sys.stderr,
          flush=True)


def call(arguments: Sequence[object], progress: bool = False) -> str:
    """Returns what it printed on standard output."""
    said, warned = [], []
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output, subprocess.Popen(
            [built_file("bin", "weir"), *map(str, arguments)], stdin=subprocess.DEVNULL,
            stdout=output, stderr=subprocess.PIPE, encoding="utf-8", errors="replace",
            env={**_environment(), "WEIR_PROGRESS": "lines"}) as child:
        try:
            for line in child.stderr or ():
                if line.startswith("weir: warning: "):
                    warned.append(line.removeprefix("weir: warning: ").rstrip())
                elif not line.startswith("weir: progress "):
                    said.append(line)
                elif progress:
                    _draw_bar(float(line.split()[-1]))
        except BaseException:
            child.terminate()  # it keeps the work that it has finished
            raise
        status = child.wait()
        output.seek(0)
        printed = output.read()
    for words in warned:
        warnings.warn(words, WeirWarning, stacklevel=3)
    if status:
        last = said.pop().removeprefix("weir: ") if said and status > 0 else f"status {status}\n"
        raise WeirError((last + "".join(said)).rstrip())
    sys.stderr.writelines(said)
    return printed
