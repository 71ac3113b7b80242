"""A DataFrame as a file that the program reads without guessing."""
from __future__ import annotations

import datetime
import warnings
import zoneinfo
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from .program import WeirWarning

MISSING_MARKERS = ["", "NA", "NaN", "N/A", "#N/A"]  # of docs/files.md, in a column of text


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """An index is a column if it has a name, or holds the only times."""
    index = frame.index
    is_time = isinstance(index, (pd.DatetimeIndex, pd.TimedeltaIndex, pd.PeriodIndex))
    if is_time and index.name is None and "time" not in frame:
        frame = frame.rename_axis("time")
    named = [name for name in frame.index.names if name is not None and name not in frame]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def _as_cells(name: object, column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object).infer_objects()
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if pd.api.types.is_datetime64_any_dtype(column):
        is_aware = column.dt.tz is not None
        instants = column.dt.tz_convert(None) if is_aware else column
        words = np.datetime_as_string(instants.to_numpy(), timezone="UTC" if is_aware else "naive")
        return pd.Series(words).mask(column.isna())
    if pd.api.types.is_timedelta64_dtype(column):
        return column / pd.Timedelta(1, "s")
    if pd.api.types.is_float_dtype(column):
        return column.astype("float64")  # the digits of a float32 would read as another double
    if not pd.api.types.is_numeric_dtype(column) and column.isin(MISSING_MARKERS[1:]).any():
        warnings.warn(f"the column {name} holds text such as NA, which weir reads as a missing "
                      "cell; replace it if it is a value", WeirWarning, stacklevel=2)
    return column


def _numbered_as_named(frame: pd.DataFrame) -> pd.DataFrame:
    """To the program `value: 1` is the first column, so a column named 1 is put there."""
    places = {str(place + 1): place for place in range(frame.shape[1])}
    fixed = {places[str(name)]: at for at, name in enumerate(frame) if str(name) in places}
    rest = iter(sorted(set(places.values()) - set(fixed.values())))
    return frame.iloc[:, [fixed[at] if at in fixed else next(rest) for at in places.values()]]


def _zone_name(zone: datetime.tzinfo) -> str | None:
    """As the system's zone data has it. UTC needs none, and a network would refuse its days."""
    if (offset := zone.utcoffset(None)) == datetime.timedelta(0):
        return None
    # dateutil's zones tell only the path of their file.
    name = (f"Etc/GMT{-offset / datetime.timedelta(hours=1):+g}" if offset
            else str(zone).removesuffix("')").rpartition("zoneinfo/")[2])
    if name in zoneinfo.available_timezones():
        return name
    warnings.warn(f"the time zone {zone} has no name, so days start at midnight in UTC; set the "
                  "source's zone to one such as Asia/Kolkata", WeirWarning, stacklevel=2)
    return None


def _zone_of(frame: pd.DataFrame, time: object) -> str | None:
    """That of the column of times; without one, that which all zoned dates share."""
    names = ([name for name in frame if str(name) == str(time)]
             or [name for name in frame if str(name).lower() == str(time).lower()] or list(frame))
    types = [getattr(frame[name].dtype, "categories", frame[name]).dtype for name in names]
    zones = {str(dtype.tz): dtype.tz for dtype in types if isinstance(dtype, pd.DatetimeTZDtype)}
    return _zone_name(*zones.values()) if len(zones) == 1 else None


def as_source(data: Any, stated: Mapping[str, Any]) -> tuple[bytes, dict[str, Any]]:
    """Its bytes as CSV, and the keys to add to the stated `source` to say how they are written."""
    frame = pd.DataFrame(data)
    if list(frame) == [0] and np.ndim(data) == 1:
        frame = frame.rename(columns={0: "value"})
    frame = _numbered_as_named(_with_index(frame))
    if not frame.columns.is_unique:
        raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]}")
    keys = {"format": "table", "delimiter": "comma", "header": True, "decimal": "point"}
    if not stated.get("zone") and (zone := _zone_of(frame, stated.get("time", "time"))):
        keys["zone"] = zone
    cells = pd.DataFrame({name: _as_cells(name, column) for name, column in frame.items()})
    # Only the characters of the line end make pandas quote a cell.
    return cells.to_csv(index=False, na_rep="NA", lineterminator="\r\n").encode(), keys
