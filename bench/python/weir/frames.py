"""A DataFrame as a file that the program reads without guessing."""
import warnings
import zoneinfo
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


def as_source(data: Any) -> tuple[bytes, dict[str, Any]]:
    """Its bytes as CSV, and the keys of `source` that say how they are written."""
    if isinstance(data, pd.Series) or np.ndim(data) == 1:
        data = pd.Series(data).to_frame(getattr(data, "name", None) or "value")
    frame = _with_index(pd.DataFrame(data))
    if not frame.columns.is_unique:
        raise ValueError(f"two columns are named {frame.columns[frame.columns.duplicated()][0]}")
    keys = {"format": "table", "delimiter": "comma", "header": True, "decimal": "point"}
    zones = {str(dtype.tz) for dtype in frame.dtypes if isinstance(dtype, pd.DatetimeTZDtype)}
    if len(zones) == 1 and zones <= zoneinfo.available_timezones():
        keys["zone"] = zones.pop()
    cells = pd.DataFrame({name: _as_cells(name, column) for name, column in frame.items()})
    return cells.to_csv(index=False, na_rep="NA").encode(), keys
