"""Correlated sketches."""
from __future__ import annotations

import ctypes as c
import dataclasses
import hashlib
import operator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .native import Component, Handle, Sized, call, doubles, fields, library, name_and_parameters

# In the order of weir_value_type.
_VALUE_TYPES: list[tuple[str, Any]] = [("real", np.float64), ("int", np.int64), ("uint", np.uint64)]


class _Options(Sized):
    _fields_ = fields(size_t="size", void_p="allocator", uint64="seed", double="epsilon delta",
                      int="aggregate predicate value_type", double__2="k")


class _Answer(Sized):
    _fields_ = fields(size_t="size", double="estimate low high", int64="sample_size",
                      bool="doubtful")


class _Hitter(c.Structure):
    _fields_ = fields(uint64="key", double="share low high")


@dataclasses.dataclass(frozen=True)
class SketchAnswer:
    estimate: float
    low: float
    high: float
    sample_size: int
    doubtful: bool


class HeavyHitter(NamedTuple):
    key: int
    share: float
    low: float
    high: float


def key_code(key: object) -> int:
    """The number that a sketch holds for a key, as in a HeavyHitter. It never changes."""
    if isinstance(key, float) and key.is_integer() and abs(key) <= 2**53:
        key = int(key)
    if isinstance(key, (int, np.integer)):
        return int(key) % 2**64
    if not isinstance(key, (str, bytes)):
        raise ValueError(f"a key is a whole number or a text, and not {key!r}")
    content = key.encode() if isinstance(key, str) else key
    return int.from_bytes(hashlib.blake2b(content, digest_size=8).digest(), "little")


def _key_codes(keys: ArrayLike) -> NDArray[np.uint64]:
    """Whole numbers as they are, and texts hashed."""
    array = np.asarray(keys, None if hasattr(keys, "dtype") else object)
    if array.dtype.kind in "iub":
        return np.ascontiguousarray(array, np.uint64)
    return np.array([key_code(key) for key in array.tolist()], np.uint64)


class Sketch:
    """Sketch("f0", "grid", epsilon=0.05). It can be merged and pickled.

    Each also takes `epsilon`, `delta`, `seed`, `predicate`, `value_type`, `k` and `share`.
    """

    def __init__(self, query: Component, method: Component, **parameters: Any) -> None:
        (aggregate, of_query), (name, of_method) = map(name_and_parameters, (query, method))
        asked = {"type": name, "aggregate": aggregate, **of_query, **of_method, **parameters}
        self._handle = Handle.named("correlated", asked)

    def _value_type(self) -> tuple[str, Any]:
        options = _Options()
        library().weir_correlated_describe(self._handle, c.byref(options), None)
        index: int = options.value_type
        return _VALUE_TYPES[index]

    def _values(self, values: ArrayLike) -> NDArray[Any]:
        name, kind = self._value_type()
        given = np.atleast_1d(values)
        converted: NDArray[Any] = np.ascontiguousarray(given, kind)
        lost = converted.astype(given.dtype) != given
        if given.dtype.kind not in "fiub" or (lost & (given == given)).any() or (
                name != "real" and ((converted < 0) != (given < 0)).any() | lost.any()):
            raise ValueError(f"the values do not fit the sketch's value_type, {name}")
        return converted

    def _threshold(self, threshold: float) -> Any:
        return np.ctypeslib.as_ctypes_type(self._value_type()[1])(self._values(threshold)[0])

    def update(self, keys: ArrayLike | None, values: ArrayLike,
               weights: ArrayLike | None = None) -> None:
        """Adds tuples. `keys` are whole numbers or texts, and may be None for a count or sum."""
        columns = [None if keys is None else _key_codes(keys), self._values(values),
                   None if weights is None else doubles(weights)]
        shapes = {column.shape for column in columns if column is not None}
        if len(shapes) != 1 or len(shape := shapes.pop()) != 1:
            raise ValueError("keys, values and weights must be flat, and of one length")
        call(f"correlated_update_{self._value_type()[0]}", self._handle, *columns, shape[0])

    def _answer(self, verb: str, *thresholds: float) -> SketchAnswer:
        answer = _Answer()
        call(f"correlated_{verb}_{self._value_type()[0]}", self._handle,
             *map(self._threshold, thresholds), answer)
        return SketchAnswer(*operator.attrgetter(*SketchAnswer.__annotations__)(answer))

    def query(self, threshold: float) -> SketchAnswer:
        return self._answer("query", threshold)

    def between(self, low: float, high: float) -> SketchAnswer:
        """For the tuples with low <= value <= high. Rely on its interval."""
        return self._answer("between", low, high)

    def heavy_hitters(self, threshold: float) -> list[HeavyHitter]:
        """The keys that hold at least `share` of the selected weight, heaviest first."""
        name, count = f"correlated_hitters_{self._value_type()[0]}", c.c_size_t()
        call(name, self._handle, self._threshold(threshold), None, 0, c.byref(count))
        hitters = (_Hitter * count.value)()
        call(name, self._handle, self._threshold(threshold), hitters, len(hitters), c.byref(count))
        return [HeavyHitter(*operator.attrgetter(*HeavyHitter._fields)(each)) for each in hitters]

    def merge(self, other: Sketch) -> None:
        """Takes in a sketch of the same options, made from other tuples."""
        call("correlated_merge", self._handle, other._handle)

    @property
    def nbytes(self) -> int:
        held: int = library().weir_correlated_bytes(self._handle)
        return held

    def save(self) -> bytes:
        """The form that weir_correlated_load reads, in any later release."""
        return self._handle.save()

    @classmethod
    def load(cls, saved: bytes) -> Sketch:
        sketch = cls.__new__(cls)
        sketch._handle = Handle("correlated", "load", bytes(saved), len(saved), None)
        return sketch
