"""Result files, as DataFrames."""
from __future__ import annotations

import contextlib
import os
import warnings
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np
import pandas as pd

from .program import WeirError, WeirWarning, call

if TYPE_CHECKING:
    from .figures import Figures

NEWEST_FORMAT = 1


def _is_own(group: h5py.Group, name: str) -> bool:
    """Whether it lies in this file: a stranger's result must not read this machine's files."""
    if not isinstance(group.get(name, getlink=True), h5py.HardLink):
        return False
    item = group[name]
    return not (isinstance(item, h5py.Dataset) and (item.external or item.is_virtual))


def _read_table(group: h5py.Group) -> pd.DataFrame:
    for name in group:
        if not _is_own(group, name):
            raise WeirError(f"{group.file.filename}: {group.name}/{name} lies outside the file")
    columns = {name: item for name, item in group.items()
               if isinstance(item, h5py.Dataset) and item.ndim == 1}
    rows = len(next(iter(columns.values()), ()))
    return pd.DataFrame({name: item.asstr()[:] if h5py.check_string_dtype(item.dtype) else item[:]
                         for name, item in columns.items() if len(item) == rows})


def as_choices(value: Any) -> list[Any]:
    """A condition takes one value or several."""
    return list(value) if isinstance(value, (list, tuple, set, range, np.ndarray)) else [value]


def as_label(value: object) -> object:
    """A result spells truth as YAML does."""
    return str(value).lower() if isinstance(value, (bool, np.bool_)) else value


def _matches(column: pd.Series, wanted: object) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return pd.Series(np.isclose(column, float(str(wanted)), rtol=1e-12, atol=0), column.index)
    if isinstance(wanted, (int, float)) and not isinstance(wanted, bool):
        return pd.to_numeric(column, errors="coerce") == wanted
    return column == as_label(wanted)


def _does_not_apply(column: pd.Series) -> pd.Series:
    if pd.api.types.is_float_dtype(column):
        return column.isna()
    return column == (-1 if pd.api.types.is_integer_dtype(column) else "")


def select(table: Result | pd.DataFrame, where: Mapping[str, Any] | None = None, /,
           **values: Any) -> pd.DataFrame:
    """The rows that have each value, or one of a list, or to which its column does not apply.

    A result stands for its summary. `where` is for names with dots in them.
    """
    rows = table["summary"] if isinstance(table, Result) else table
    kept = pd.Series(True, rows.index)
    for name, value in {**(where or {}), **values}.items():
        if name not in rows:
            raise KeyError(f"there is no column {name}; choose from {', '.join(rows)}")
        allowed = _does_not_apply(rows[name])
        applies = not allowed.all()
        for wanted in as_choices(value):
            found = _matches(rows[name], wanted)
            if applies and not found.any():
                warnings.warn(f"no row has {name} = {wanted}", WeirWarning, stacklevel=2)
            allowed = allowed | found
        kept &= allowed
    return rows[kept].reset_index(drop=True)


class Result(Mapping[str, pd.DataFrame]):
    """A result's tables by name. Each is read when it is asked for."""

    __eq__, __hash__ = object.__eq__, object.__hash__  # a Mapping would read and compare the tables

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()
        self.scratch: object = None  # a temporary folder that holds the file, and lasts as long
        try:
            with h5py.File(self.path, "r", locking=False) as file:
                self.attributes: dict[str, Any] = dict(file.attrs)
                self._tables = [name for name in file
                                if _is_own(file, name) and isinstance(file[name], h5py.Group)]
        except OSError:
            call(["table", self.path])  # raises, and names the cause better than HDF5 does
            raise
        if "format_version" not in self.attributes:
            raise WeirError(f"{path} is not a result of weir")
        if self.attributes["format_version"] > NEWEST_FORMAT:
            raise WeirError(f"{path} was written by a later release of weir")

    @contextlib.contextmanager
    def _opened(self) -> Iterator[h5py.File]:
        """Refuses the numbers of a later run that had the same output."""
        with h5py.File(self.path, "r", locking=False) as file:
            if file.attrs.get("fingerprint") != self.attributes.get("fingerprint"):
                raise WeirError(f"a later run has replaced {self.path}; load it again, or give "
                                "each run an output of its own")
            yield file

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._tables:
            raise KeyError(f"there is no table {name}; choose from {', '.join(self._tables)}")
        with self._opened() as file:
            return _read_table(file[name])

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def __fspath__(self) -> str:
        with self._opened():
            return str(self.path)

    def __repr__(self) -> str:
        return f"<weir.Result {self.path}: {', '.join(self._tables)}>"

    def select(self, where: Mapping[str, Any] | None = None, /, **values: Any) -> pd.DataFrame:
        """`weir.select` on the summary."""
        return select(self, where, **values)

    def plot(self, *names: str, **options: Any) -> Figures:
        """`weir.plot` on this result."""
        from .figures import plot
        return plot(self, *names, **options)

    def compare(self, metric: str, baseline: Mapping[str, Any], **options: Any) -> pd.DataFrame:
        """`weir.compare` on this result."""
        from .figures import compare
        return compare(self, metric, baseline, **options)


def load(path: str | os.PathLike[str]) -> Result:
    """Opens a result. It never runs code."""
    return Result(path)
