"""Shedding a stream pane by pane, and answering its windows."""
from __future__ import annotations

import ctypes as c
import dataclasses
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..program import WeirError
from .native import Component, Handle, Sized, call, doubles, fields, library, name_and_parameters

_TOTALS = ("rate", "dropped", "dropped_sizes", "dropped_squares", "threshold", "paced",
           "count_variance")


class _Kept(Sized):
    _fields_ = fields(size_t="size count columns", void_p="tuples numbers chances sizes",
                      double="rate dropped dropped_sizes dropped_squares threshold", uint64="paced",
                      double__2="count_variance", void_p__2="passes units")


class _WindowOptions(Sized):
    _fields_ = fields(size_t="size", void_p="allocator", int64="panes slide")


class _Answer(Sized):
    _fields_ = fields(size_t="size", double="estimate sd low high", int64="alarm")


class _BoundValues(Sized):
    _fields_ = fields(size_t="size", double="count sum sum_squares min max", uint64="has_shape",
                      double__2="least greatest sd skewness arrived", void_p="values chances",
                      uint64__2="seed paced")


class _Interval(c.Structure):
    _fields_ = fields(double="low high", bool="guaranteed")


@dataclasses.dataclass
class Kept:
    """A pane's sample. For one that was taken elsewhere, `values` and `rate` are enough."""

    values: NDArray[np.float64]  # a value, or a row of them, for each kept tuple
    rate: float
    chances: NDArray[np.float64] | None = None  # None: each is `rate`
    positions: NDArray[np.int64] | None = None  # in the pane
    sizes: NDArray[np.float64] | None = None
    dropped: float = math.nan  # the rest are as in weir_kept, of <weir/shedder.h>
    dropped_sizes: float | None = None  # None: each dropped tuple has the size 1
    dropped_squares: float | None = None
    threshold: float = 0
    paced: int = 0
    count_variance: float = 0

    def __post_init__(self) -> None:
        self.values = doubles(self.values)
        for name in ("chances", "sizes"):
            if getattr(self, name) is not None:
                setattr(self, name, doubles(getattr(self, name)))
                if getattr(self, name).shape != self.values.shape[:1]:
                    raise ValueError(f"there must be as many {name} as values")


def _columns(values: NDArray[np.float64]) -> int:
    if values.ndim > 2:
        raise ValueError("values must have one or two dimensions")
    return values.shape[1] if values.ndim == 2 else 1


def _address(array: NDArray[Any] | None) -> int | None:
    return None if array is None else array.ctypes.data


def _copied(address: int | None, count: int, kind: Any = np.float64) -> Any:
    return np.frombuffer(c.string_at(address or 0, 8 * count) if count else b"", kind).copy()


def _as_kept(sample: Kept | ArrayLike, rate: float | None) -> Kept:
    if isinstance(sample, Kept) != (rate is None):
        raise ValueError("give a Kept alone, or the kept values with their rate")
    if isinstance(sample, Kept):
        return dataclasses.replace(sample)  # which checks again any array that was replaced
    return Kept(doubles(sample), rate or 0)


class Shedder:
    """Shedder("blocks", seed=7). Each also takes `seed`, `stream` and `trial`."""

    def __init__(self, type: str = "bernoulli", **parameters: Any) -> None:
        self._handle = Handle.named("shedder", {"type": type, **parameters})
        self._offered = 0

    def shed(self, values: ArrayLike, rate: float) -> Kept:
        """Samples the stream's next pane."""
        pane, parts = doubles(values), []
        for step in ("offer", "close"):
            kept = _Kept()
            offer = (float(rate), pane, _columns(pane), len(pane)) if step == "offer" else ()
            call(f"shedder_{step}", self._handle, *offer, kept)
            positions = _copied(kept.numbers, kept.count, np.int64) - self._offered
            chances, sizes = (_copied(address, kept.count) if address else None
                              for address in (kept.chances, kept.sizes))
            parts.append(Kept(pane[positions], chances=chances, positions=positions, sizes=sizes,
                              **{name: getattr(kept, name) for name in _TOTALS}))
        self._offered += len(pane)
        # A shedder decides on the whole pane at one of the two steps.
        return max(parts, key=lambda part: len(part.values) + part.dropped)


@dataclasses.dataclass(frozen=True)
class Answer:
    """Numbers, or arrays if the query has several outputs. The interval is approximate."""

    estimate: Any
    sd: Any
    low: Any
    high: Any
    alarm: Any


class Estimator:
    """Estimator("sum", {"type": "adaptive", "counted": True}), for windows of `panes` panes.

    It can be pickled, with its history.
    """

    def __init__(self, query: Component = "sum", method: Component = "adaptive",
                 panes: int = 1) -> None:
        asked = Handle.named("query", query)
        self._columns: int = library().weir_query_columns(asked)
        self._outputs: int = library().weir_query_outputs(asked)
        self._window = Handle("window", "create", asked, _WindowOptions(panes=panes, slide=1))
        self._method = Handle.named("method", method)

    def add(self, sample: Kept | ArrayLike, rate: float | None = None) -> None:
        """Adds to the open pane a shedder's sample, or values that were kept at that rate."""
        kept = _as_kept(sample, rate)
        if self._columns and _columns(kept.values) != self._columns:
            raise ValueError(f"the query takes {self._columns} values for each tuple")
        totals = {name: kept.dropped if getattr(kept, name) is None else getattr(kept, name)
                  for name in _TOTALS}
        call("window_add_kept", self._window,
             _Kept(count=len(kept.values), columns=_columns(kept.values),
                   tuples=_address(kept.values), chances=_address(kept.chances),
                   sizes=_address(kept.sizes), **totals))

    def close(self, delta: float = 0.05) -> Answer | None:
        """Closes the pane, and answers the window that ends; None until there are enough panes."""
        summary = c.c_void_p()
        call("window_close", self._window, c.byref(summary))
        if not summary:
            return None
        call("method_update", self._method, summary)
        answers = [_Answer() for _ in range(self._outputs)]
        for output, answer in enumerate(answers):
            call("method_answer", self._method, output, float(delta), answer)
        rows = [(each.estimate, each.sd, each.low, each.high, bool(each.alarm)) for each in answers]
        return Answer(*(rows[0] if len(rows) == 1 else map(np.array, zip(*rows))))

    def update(self, sample: Kept | ArrayLike, rate: float | None = None,
               delta: float = 0.05) -> Answer | None:
        """`add`, then `close`."""
        self.add(sample, rate)
        return self.close(delta)


class Interval(NamedTuple):
    low: float
    high: float
    guaranteed: bool


def bound(sample: Kept | ArrayLike, rate: float | None = None, *, query: Component = "sum",
          type: str = "clt", delta: float = 0.05, min: float = -math.inf, max: float = math.inf,
          counted: bool = False, seed: int = 0) -> Interval:
    """An interval for one window's exact answer, whose values all lie from `min` to `max`.

    It is called guaranteed only if the bound's proof holds for that sample. `seed` is for the
    bootstrap.
    """
    kept, chosen, found = _as_kept(sample, rate), c.c_int(), _Interval()
    call("bound_named", type.encode(), c.byref(chosen))
    name, parameters = name_and_parameters(query)
    values = kept.values
    if name == "count":
        name, values, min, max = "sum", np.ones(len(values)), 1, 1
    if values.ndim != 1 or name not in ("sum", "avg", "median", "quantile"):
        raise WeirError("a bound is for a sum, count, avg or quantile of one column")
    is_quantile = name not in ("sum", "avg")
    values = np.sort(values) if is_quantile else values
    described = _BoundValues(count=len(values), min=min, max=max, seed=seed, paced=kept.paced,
                             arrived=len(values) + kept.dropped if counted else 0,
                             values=_address(values), chances=_address(kept.chances))
    least = float(kept.rate if kept.chances is None else kept.chances.min(initial=kept.rate))
    if is_quantile:
        level = float(parameters["q"]) if name == "quantile" else 0.5
        call("bound_quantile_by", chosen, described, level, least, float(delta), found)
    else:
        call(f"bound_{name}", chosen, described, None, least, float(delta), found)
    return Interval(found.low, found.high, found.guaranteed)
