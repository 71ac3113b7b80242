"""Calls of libweir.so through ctypes: errors, handles, creation by name and saved forms."""
from __future__ import annotations

import ctypes as c
import dataclasses
import functools
import itertools
import math
import weakref
from collections.abc import Iterator, Mapping
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from ..program import WeirError, built_file

Component = Union[str, Mapping[str, Any]]  # a name, or {"type": NAME, PARAMETER: VALUE, ...}
FAMILIES = ["query", "method", "shedder", "bound", "sketch"]  # weir_family
ERROR_LIMIT = 5


def fields(**names_by_type: str) -> list[tuple[str, Any]]:
    """fields(size_t="size", double="low high"), in that order. double__2 is double again."""
    return [(name, getattr(c, "c_" + kind.rsplit("__", 1)[0]))
            for kind, names in names_by_type.items() for name in names.split()]


class Sized(c.Structure):
    """A struct that begins with its size."""

    def __init__(self, **values: Any) -> None:
        super().__init__(size=c.sizeof(self), **values)


class _Error(c.Structure):
    _fields_ = [("status", c.c_int), ("message", c.c_char * 252)]


class _NamedValue(c.Structure):
    _fields_ = fields(char_p="name text", void_p="numbers", size_t="count")


class _Description(Sized):
    _fields_ = [*fields(size_t="size", char_p="name help type"), ("choices", c.POINTER(c.c_char_p)),
                *fields(double="min max fallback", uint64="required")]


@functools.cache
def library() -> c.CDLL:
    """Its calls hold the interpreter's lock, since a handle is for one thread at a time."""
    loaded = c.PyDLL(str(built_file("lib", "libweir.so.1")))
    for name in ("weir_query_columns", "weir_query_outputs", "weir_correlated_bytes"):
        getattr(loaded, name).restype = c.c_size_t
    return loaded


def version() -> str:
    asked = library().weir_version
    asked.restype = c.c_char_p
    return str(asked().decode())


def _argument(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return c.c_void_p(value.ctypes.data)
    if isinstance(value, float):
        return c.c_double(value)
    if isinstance(value, int):
        return c.c_size_t(value)
    return c.byref(value) if isinstance(value, c.Structure) else value


def attempt(name: str, *arguments: Any) -> _Error:
    """Calls weir_NAME. A float is a double, an int a size_t, and a struct or array its address."""
    error = _Error()
    getattr(library(), f"weir_{name}")(*map(_argument, arguments), c.byref(error))
    return error


def call(name: str, *arguments: Any) -> None:
    if (error := attempt(name, *arguments)).status:
        raise WeirError(error.message.decode(errors="replace"))


def doubles(values: Any) -> NDArray[np.float64]:
    return np.ascontiguousarray(values, np.float64)


def name_and_parameters(component: Component) -> tuple[str, dict[str, Any]]:
    parameters = {"type": component} if isinstance(component, str) else dict(component)
    return parameters.pop("type"), parameters


class Handle:
    """Owns a weir_KIND. Those that libweir can save can be pickled and copied."""

    def __init__(self, kind: str, making: str, *arguments: Any) -> None:
        self.kind, self._as_parameter_ = kind, c.c_void_p()
        call(f"{kind}_{making}", *arguments, c.byref(self._as_parameter_))
        weakref.finalize(self, getattr(library(), f"weir_{kind}_destroy"), self._as_parameter_)

    @classmethod
    def named(cls, kind: str, component: Component) -> Handle:
        name, parameters = name_and_parameters(component)
        given = {key: value for key, value in parameters.items() if value is not None}
        settings, arrays = (_NamedValue * len(given))(), []
        for setting, (key, value) in zip(settings, given.items()):
            setting.name = key.encode()
            # A double cannot hold every seed.
            if isinstance(value, str) or (isinstance(value, (int, np.integer)) and value > 2**53):
                setting.text = str(value).encode()
            else:
                arrays.append(doubles(value))
                setting.numbers, setting.count = arrays[-1].ctypes.data, arrays[-1].size
        return cls(kind, "create_named", name.encode(), settings, len(given), None)

    def save(self) -> bytes:
        length = c.c_size_t()
        call(f"{self.kind}_save", self, None, 0, c.byref(length))
        saved = c.create_string_buffer(length.value)
        call(f"{self.kind}_save", self, saved, length.value, c.byref(length))
        return saved.raw

    def __reduce__(self) -> tuple[Any, ...]:
        if not hasattr(library(), f"weir_{self.kind}_save"):
            raise TypeError(f"a {self.kind} cannot be pickled")
        saved = self.save()
        return Handle, (self.kind, "load", saved, len(saved), None)


@dataclasses.dataclass(frozen=True)
class Parameter:
    help: str
    type: str
    default: Any  # None if it has none
    required: bool
    min: float
    max: float
    choices: list[str]


def _descriptions(family: str, component: bytes | None) -> Iterator[_Description]:
    if family not in FAMILIES:
        raise ValueError(f"the family must be one of {', '.join(FAMILIES)}")
    for index in itertools.count():
        found = _Description()
        error = attempt("describe", FAMILIES.index(family), component, index, found)
        if error.status == ERROR_LIMIT:
            return
        if error.status:
            raise WeirError(error.message.decode(errors="replace"))
        yield found


def components(family: str) -> dict[str, str]:
    """What each query, method, shedder, bound or sketch is, by its name."""
    return {each.name.decode(): each.help.decode() for each in _descriptions(family, None)}


def describe(family: str, name: str) -> dict[str, Parameter]:
    """A component's parameters, by their names."""
    found = {}
    for each in _descriptions(family, name.encode()):
        kind = each.type.decode()
        choices = [word.decode() for word in itertools.takewhile(bool, each.choices or ())]
        default: Any = None if math.isnan(each.fallback) else each.fallback
        if choices:
            default = choices[int(default)]
        elif default is not None and kind != "real":
            default = bool(default) if kind == "bool" else int(default)
        found[each.name.decode()] = Parameter(each.help.decode(), kind, default,
                                              bool(each.required), each.min, each.max, choices)
    return found
