"""libweir for NumPy arrays: shed a stream, estimate and bound its windows, and sketch it.

Components and their parameters have the names that configs use, and `describe` lists them.
"""
from .native import Parameter, components, describe
from .sketches import HeavyHitter, Sketch, SketchAnswer, key_code
from .streams import Answer, Estimator, Interval, Kept, Shedder, bound

__all__ = ["Answer", "Estimator", "HeavyHitter", "Interval", "Kept", "Parameter", "Shedder",
           "Sketch", "SketchAnswer", "bound", "components", "describe", "key_code"]
