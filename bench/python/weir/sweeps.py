"""Runs a sweep whose config, data and estimators are Python objects, by writing them as files."""
from __future__ import annotations

import base64
import hashlib
import json
import os
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from .frames import as_source
from .plugin import Component
from .program import WeirError, call, flags, is_watched
from .results import Result


def _plain(value: object) -> object:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a config cannot hold {value!r}")


def spell(value: object) -> str:
    """As YAML, of which JSON is a part."""
    return json.dumps(value, default=_plain, ensure_ascii=False)


def _pickled(component: type[Component]) -> bytes:
    """A plug-in file that holds the class itself, so that an edit changes the file's hash."""
    import cloudpickle
    if not isinstance(getattr(component, "name", None), str):
        raise WeirError(f'the class {component.__name__} needs a line such as name = "mine"')
    homes = {sys.modules[each.__module__] for each in component.__mro__[:-1]
             if each.__module__ not in (Component.__module__, "__main__")
             and each.__module__ in sys.modules}
    for home in homes:
        cloudpickle.register_pickle_by_value(home)
    try:
        packed = base64.b64encode(cloudpickle.dumps(component))
    finally:
        for home in homes:
            cloudpickle.unregister_pickle_by_value(home)
    folders = [os.path.abspath(folder) for folder in sys.path]
    return (f"import base64, pickle, sys\nsys.path += {folders!r}\n"
            f"component = pickle.loads(base64.b64decode({packed!r}))\n"
            f"component.name = {component.name!r}\n").encode()


class _Inputs:
    """The folder beside a result that holds what it was made from, for `weir verify`."""

    def __init__(self, output: Path) -> None:
        self.folder = output.with_name(f"{output.name}.inputs")
        self.plugins: dict[type, str] = {}

    def keep(self, stem: str, suffix: str, content: bytes) -> str:
        """Names the file by its content, so that it never replaces an earlier run's."""
        path = self.folder / f"{stem}-{hashlib.sha256(content).hexdigest()[:16]}{suffix}"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = path.with_suffix(f".{os.getpid()}")
            draft.write_bytes(content)
            draft.replace(path)
        return str(path)

    def source_keys(self, data: Any, stated: Mapping[str, Any]) -> dict[str, Any]:
        content, keys = as_source(data, stated)
        return {**keys, "file": self.keep("data", ".csv", content)}

    def settle(self, value: Any, key: str = "", folder: Path = Path()) -> Any:
        """With each class as its name, and each path made absolute from the folder."""
        if isinstance(value, type) and issubclass(value, Component):
            if value not in self.plugins:
                self.plugins[value] = self.keep(value.__name__, ".py", _pickled(value))
            return value.name
        if isinstance(value, Mapping):
            return {name: self.settle(each, name, folder) for name, each in value.items()}
        if isinstance(value, (list, tuple)):
            return [self.settle(each, key, folder) for each in value]
        is_path = str(key).split(".")[-1] in ("file", "plugins", "depends")
        return os.path.abspath(folder / str(value)) if is_path and value is not None else value


def _read_config(name: str, inputs: _Inputs) -> Mapping[str, Any]:
    """With its paths made absolute. The program reports any fault in it."""
    import yaml  # type: ignore[import]
    try:
        stated = yaml.safe_load(Path(name).read_bytes())
        return dict(inputs.settle(stated, folder=Path(name).parent))
    except (OSError, yaml.YAMLError, TypeError, ValueError):
        return {}


def _additions(stated: Mapping[str, Any], data: Any, inputs: _Inputs) -> dict[str, Any]:
    """The overrides that bring the data and the classes into a config."""
    frames = {}
    if data is not None and stated.get("sources"):
        by_name = data if isinstance(data, Mapping) else dict.fromkeys(stated["sources"], data)
        frames = {f"sources.{name}": (frame, stated["sources"].get(name) or {})
                  for name, frame in by_name.items()}
    elif data is not None:
        frames = {"source": (data, stated.get("source") or {})}
    added: dict[str, Any] = {}
    for place, (frame, own) in frames.items():
        overridden = {key.removeprefix(f"{place}."): value for key, value in stated.items()
                      if key.startswith(f"{place}.")}
        for key, value in inputs.source_keys(frame, {**own, **overridden}).items():
            added[f"{place}.{key}"] = value
    if inputs.plugins:
        listed = stated.get("plugins") or []
        added["plugins"] = [*(listed if isinstance(listed, list) else [listed]),
                            *inputs.plugins.values()]
    return added


def run(config: Mapping[str, Any] | str | os.PathLike[str], data: Any = None,
        output: str | os.PathLike[str] | None = None, *,
        overrides: Mapping[str, Any] | None = None, plots: str | os.PathLike[str] | None = None,
        quick: bool = False, force: bool = False, jobs: int | None = None,
        progress: bool | None = None) -> Result:
    """Runs a config: a mapping, a file, or the name of a shipped one.

    `data` is a DataFrame that stands in for `source.file`. Classes may stand wherever a component's
    name does. `overrides` sets dotted keys. With no `output` the result lasts as long as the object
    that is returned. The progress bar shows by default in a terminal or a notebook.
    """
    scratch = None if output else tempfile.TemporaryDirectory(prefix="weir-")
    path = Path(scratch.name, "result.h5") if scratch else Path(output or "").absolute()
    inputs = _Inputs(path)
    changes = inputs.settle(overrides or {})
    if isinstance(config, Mapping):
        stated = inputs.settle(config)
        inputs.folder.mkdir(parents=True, exist_ok=True)
        config = inputs.folder / f"{path.stem}.yaml"
        config.write_text("".join(f"{spell(key)}: {spell(value)}\n"
                                  for key, value in stated.items()), "utf-8")
    else:
        stated = _read_config(os.fspath(config), inputs)
    for key, value in _additions({**stated, **changes}, data, inputs).items():
        if key == "plugins" or key not in changes:
            changes[key] = value
    call(["run", os.fspath(config), *(f"{key}={spell(value)}" for key, value in changes.items()),
          *flags({"output": path, "plots": plots, "no_plots": plots is None, "quick": quick,
                  "force": force, "jobs": jobs})], is_watched() if progress is None else progress)
    result = Result(path)
    result.scratch = scratch
    return result
