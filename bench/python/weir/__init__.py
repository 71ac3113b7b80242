"""weir from Python: run sweeps, read and draw their results, and write plug-ins.

`weir.lib` has the estimators themselves, for NumPy arrays. Only the names in `__all__` are kept
from release to release.
"""
from . import lib
from .figures import Figure, Figures, compare, plot
from .plugin import Bound, Method, Pane, Sample, Setting, Shedder, Sketch, Window
from .program import WeirError, WeirWarning
from .results import Result, load, select
from .sweeps import run

__all__ = ["Bound", "Figure", "Figures", "Method", "Pane", "Result", "Sample", "Setting", "Shedder",
           "Sketch", "WeirError", "WeirWarning", "Window", "compare", "lib", "load", "plot", "run",
           "select"]


def __getattr__(name: str) -> str:
    if name == "__version__":
        return lib.native.version()
    raise AttributeError(f"module 'weir' has no attribute '{name}'")
