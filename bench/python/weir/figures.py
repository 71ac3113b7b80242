"""Figures and comparisons of results, made by the program."""
from __future__ import annotations

import base64
import html
import io
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Union

import pandas as pd

from .program import call, flags
from .results import as_choices, as_label
from .sweeps import spell

Results = Union[str, "os.PathLike[str]", Iterable[Union[str, "os.PathLike[str]"]]]


class Figure:
    """One figure, in each format that weir drew. A notebook shows it."""

    def __init__(self, png: Path) -> None:
        self.name = png.stem
        paths = {suffix: png.with_suffix(f".{suffix}") for suffix in ("png", "svg", "pdf")}
        self.formats = {suffix: path.read_bytes()
                        for suffix, path in paths.items() if path.exists()}

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the format that the path's ending names."""
        suffix = Path(path).suffix.lstrip(".").lower()
        if suffix not in self.formats:
            raise ValueError(f"{path} must end in one of {', '.join(self.formats)}")
        Path(path).write_bytes(self.formats[suffix])

    def _repr_png_(self) -> bytes:
        return self.formats["png"]

    def __repr__(self) -> str:
        return f"<weir.Figure {self.name}>"


class Figures(dict[str, Figure]):
    """Figures by name. A notebook shows them all."""

    def _repr_html_(self) -> str:
        return "".join(f'<img alt="{html.escape(name)}" width="640" src="data:image/png;base64,'
                       f'{base64.b64encode(figure.formats["png"]).decode()}">'
                       for name, figure in self.items())


def _paths(results: Results) -> list[str]:
    listed = [results] if isinstance(results, (str, os.PathLike)) else results
    return [os.path.abspath(result) for result in listed]


def _pictures(folder: Path) -> set[tuple[Path, tuple[int, int]]]:
    """weir draws into a new file and renames it, so each drawing has its own inode and time."""
    found = {png: png.stat() for png in folder.glob("*.png") if png.with_suffix(".gp").exists()}
    return {(png, (status.st_ino, status.st_mtime_ns)) for png, status in found.items()}


def plot(results: Results, *names: str,
         figures: Mapping[str, Any] | str | os.PathLike[str] | None = None,
         output: str | os.PathLike[str] | None = None, **options: Any) -> Figures:
    """Draws those figures, or all, of one result or of a list of them.

    `figures` stands in for the config's: a mapping of figures by name, or a YAML file. They stay in
    the folder `output` if there is one. Other keywords are options of `weir plot`, as `bare=True`.
    """
    with tempfile.TemporaryDirectory(prefix="weir-") as scratch:
        if isinstance(figures, Mapping):
            Path(scratch, "figures.yaml").write_text(spell({"figures": figures}), "utf-8")
            figures = Path(scratch, "figures.yaml")
        folder = Path(output or Path(scratch, "plots"))
        before = _pictures(folder)
        call(["plot", *_paths(results), *names,
              *flags({"output": folder, "figures": figures, **options})])
        return Figures({png.stem: Figure(png) for png, _ in sorted(_pictures(folder) - before)})


def _conditions(option: str, values: Mapping[str, Any]) -> list[str]:
    return [f"--{option}={name}={as_label(each)}" for name, value in values.items()
            for each in as_choices(value)]


def compare(results: Results, metric: str, baseline: Mapping[str, Any],
            where: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """Each row's difference from the baseline, such as {"method": "raw"}, with its test."""
    printed = call(["compare", *_paths(results), f"--metric={metric}", "--format=csv",
                    *_conditions("baseline", baseline), *_conditions("where", where or {})])
    return pd.read_csv(io.StringIO(printed), keep_default_na=False, na_values=["", "nan"],
                       float_precision="round_trip",
                       dtype=dict.fromkeys(["run", "method", "bound", "output"], str))
