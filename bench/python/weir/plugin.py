"""The classes that a plug-in derives from, and the Python side of the pipe (docs/protocol.md).

The program carries this file, and runs it with the path of a plug-in as its argument. It then
stands in for the package `weir`, so it may import nothing else of that package.
"""
from __future__ import annotations

import dataclasses
import faulthandler
import gc
import inspect
import io
import json
import math
import os
import struct
import sys
import traceback
import types
from typing import TYPE_CHECKING, Any, Callable, NamedTuple, Sequence

if TYPE_CHECKING:
    from numpy.typing import NDArray

PROTOCOL_VERSION = 1
HEAD = struct.Struct("<4sIQ")


@dataclasses.dataclass(frozen=True)
class Setting:
    """What a component is made for. A number that does not apply is NaN."""

    query: str
    predicate: str
    series: int
    seed: int
    epsilon: float
    delta: float
    min: float
    max: float
    k: float
    q: float


class Sample(NamedTuple):
    """One series' kept values, and the chance that each had of being kept."""

    values: NDArray[Any]
    chances: NDArray[Any]


@dataclasses.dataclass(frozen=True)
class Pane:
    """The tuples by which a window slides, and the share of them to keep."""

    values: NDArray[Any]
    rate: float


def _array_of_window(row: int) -> Any:
    def read(window: Window) -> NDArray[Any]:
        first = 2 + row * window._series
        return window._numbers[first:first + window._series]
    return property(read)


class Window:
    """One window's samples. Its arrays have an element for each series, and are yours to keep."""

    __slots__ = ("_numbers", "_series", "_samples")
    raw = _array_of_window(0)
    variance = _array_of_window(1)
    sampled = _array_of_window(2)
    arrived = _array_of_window(3)
    rate = _array_of_window(4)

    def __init__(self, numbers: NDArray[Any], series: int) -> None:
        self._numbers, self._series = numbers, series
        self._samples: list[Sample] | None = None

    @property
    def index(self) -> int:
        return int(self._numbers[0])

    @property
    def start(self) -> float:
        return float(self._numbers[1])

    @property
    def samples(self) -> list[Sample]:
        if self._samples is None:
            rest = self._numbers[2 + 5 * self._series:]
            if not len(rest):
                raise ValueError("a window has samples only if the class sets needs_samples = True")
            ends = rest[:self._series].cumsum().astype(int).tolist()
            values, chances = rest[self._series:].reshape(2, ends[-1])
            self._samples = [Sample(values[first:end], chances[first:end])
                             for first, end in zip([0] + ends, ends)]
        return self._samples


class Component:
    """The arguments of `__init__` are its parameters: each a float, int, bool or str."""

    name: str
    queries: Sequence[str] = ()  # those that it serves; none means all

    def start(self, setting: Setting) -> None:
        """Is called once, before anything else."""

    def bytes(self) -> float:
        """The memory that it holds."""
        return math.nan


class Method(Component):
    """Improves each window's answer, in all series at once."""

    needs_samples = False
    has_alarms = False

    def update(self, window: Window) -> Any:
        """Returns the estimates, their variances or None and, with `has_alarms`, the alarms."""
        raise NotImplementedError("a Method needs update(self, window)")


class Bound(Component):
    """Puts an interval round one window's raw answer, in all series at once."""

    needs_samples = False
    guaranteed = False

    def interval(self, window: Window) -> Any:
        """Returns the low and the high ends, at level 1 - setting.delta."""
        raise NotImplementedError("a Bound needs interval(self, window)")


class Shedder(Component):
    """Samples the stream. Each trial has an instance, and its own setting.seed."""

    independent = False

    def shed(self, pane: Pane) -> Any:
        """Returns the kept tuples, as a mask or as positions, and the chance that each had."""
        raise NotImplementedError("a Shedder needs shed(self, pane)")


class Sketch(Component):
    """Estimates an aggregate over the tuples on one side of a threshold that comes later."""

    guaranteed = False

    def update(self, keys: NDArray[Any], values: NDArray[Any], weights: NDArray[Any]) -> None:
        raise NotImplementedError("a Sketch needs update(self, keys, values, weights)")

    def query(self, threshold: float) -> Any:
        """Returns the estimate, or (estimate, low, high)."""
        raise NotImplementedError("a Sketch needs query(self, threshold)")


_FAMILIES = {"method": Method, "shedder": Shedder, "bound": Bound, "sketch": Sketch}
_FLAGS = ("needs_samples", "has_alarms", "guaranteed", "independent")
_TYPES = {"bool": "bool", "int": "int", "float": "real", "str": "text"}


def _describe_param(owner: type, param: inspect.Parameter) -> dict[str, Any]:
    given = param.annotation is not param.empty
    written = param.annotation if given else type(param.default)
    words = str(written).replace("[", " ").replace("]", " ").replace("'", " ").split()
    kind = next((_TYPES[word] for word in words if word in _TYPES), None)
    if kind is None and not given and (param.default is None or param.default is param.empty):
        kind = "real"
    if kind is None:
        raise TypeError(f"{owner.__name__}: the parameter {param.name} must be a float, int, bool "
                        f"or str, and not {written}")
    described: dict[str, Any] = {"name": param.name, "type": kind}
    if param.default is param.empty:
        described["required"] = True
    elif param.default is None and kind != "text":
        described["type"] = "real"  # the only number that can say "not given"
    elif param.default is not None and (kind != "real" or math.isfinite(param.default)):
        described["default"] = param.default
    return described


def describe(component: type[Component]) -> dict[str, Any]:
    """The class as the protocol describes it."""
    params = [param for param in inspect.signature(component).parameters.values()
              if param.kind in (param.POSITIONAL_OR_KEYWORD, param.KEYWORD_ONLY)]
    queries = component.queries
    return {"family": next(name for name, base in _FAMILIES.items() if issubclass(component, base)),
            "name": component.name,
            "help": (component.__doc__ or component.__name__).strip().splitlines()[0],
            "params": [_describe_param(component, param) for param in params],
            "queries": queries.split() if isinstance(queries, str) else list(queries),
            **{flag: bool(getattr(component, flag, False)) for flag in _FLAGS}}


class _NoOutput(io.TextIOBase):
    def write(self, words: str) -> int:
        raise RuntimeError("it printed to standard output; print with file=sys.stderr")


def _load(path: str) -> dict[str, type[Component]]:
    """Runs the file as it is now: a cached compilation could be of an earlier edit."""
    sys.path[0] = os.path.dirname(path)
    stem = os.path.splitext(os.path.basename(path))[0]
    module = types.ModuleType(f"{stem}_plugin" if stem in sys.modules else stem)
    module.__file__ = path
    sys.modules[module.__name__] = module
    with open(path, "rb") as source:
        exec(compile(source.read(), path, "exec", dont_inherit=True), vars(module))
    classes: list[Any] = [each for each in vars(module).values()
                          if isinstance(each, type) and issubclass(each, tuple(_FAMILIES.values()))]
    found: dict[str, type[Component]] = {}
    for each in classes:
        if "name" in vars(each):
            if found.setdefault(each.name, each) is not each:
                raise ValueError(f"two classes have the name {each.name}")
        elif each.__module__ == module.__name__ and not each.__subclasses__():
            raise ValueError(f'the class {each.__name__} needs a line such as name = "mine"')
    return found


class _Server:
    """Answers each request. A state is a list of instances: one, or a shedder's one per series."""

    def __init__(self, classes: dict[str, type[Component]]) -> None:
        import numpy
        self.np, self.real, self.classes = numpy, numpy.dtype("<f8"), classes
        self.states: dict[int, tuple[list[Any], int]] = {}

    def make(self, number: int, request: NDArray[Any]) -> bytes:
        asked = json.loads(request.tobytes())
        component = self.classes[asked["component"]]
        params = {name: value for name, value in asked["params"].items() if value is not None}
        for name, param in inspect.signature(component).parameters.items():
            if name in params and param.default is None and "int" in str(param.annotation):
                params[name] = int(params[name])
        absent = {"min": -math.inf, "max": math.inf}
        fields = {name: absent.get(name, math.nan) if asked[name] is None else asked[name]
                  for name in Setting.__annotations__ if name != "seed"}
        instances = []
        for seed in asked["seeds"] or [0]:
            instances.append(component(**params))
            instances[-1].start(Setting(seed=seed, **fields))
        self.states[number] = instances, asked["series"]
        return b""

    def column(self, given: Any, length: int, maker: Callable[..., Any], what: str) -> bytes:
        """An array of that length, or one number for all, as the bytes of doubles."""
        if type(given) is self.np.ndarray and given.shape == (length,) and given.dtype == self.real:
            return bytes(given.tobytes())
        array = self.np.asarray(math.inf if given is None and what == "variances" else given)
        if array.shape not in ((length,), ()) or array.dtype.kind not in "fiub":
            found = f"the shape {array.shape}" if array.dtype.kind in "fiub" else repr(given)[:40]
            raise self.misshapen(maker, f"{found} for its {what}, and not {length} numbers")
        packed: bytes = array.astype("<f8", copy=False).tobytes()
        return packed if array.shape else packed * length

    @staticmethod
    def misshapen(maker: Callable[..., Any], what: str) -> ValueError:
        code = maker.__code__
        return ValueError(f"{code.co_name}() at {os.path.basename(code.co_filename)}:"
                          f"{code.co_firstlineno} returned {what}")

    def parts(self, answer: Any, maker: Callable[..., Any], names: Sequence[str]) -> Any:
        if not isinstance(answer, (tuple, list)) or len(answer) != len(names):
            raise self.misshapen(maker, f"{type(answer).__name__}, and not ({', '.join(names)})")
        return answer

    def wind(self, number: int, request: NDArray[Any]) -> bytes:
        (instance,), series = self.states[number]
        names: tuple[str, ...]
        if isinstance(instance, Method):
            maker = instance.update
            names = ("estimates", "variances", "alarms")[:3 if instance.has_alarms else 2]
        else:
            maker, names = instance.interval, ("low ends", "high ends")
        answer = self.parts(maker(Window(request.view(self.real), series)), maker, names)
        return b"".join([self.column(part, series, maker, name)
                         for part, name in zip(answer, names)])

    def pane(self, number: int, request: NDArray[Any]) -> bytes:
        numbers = request.view("<f8")
        numbers.flags.writeable = False  # every trial sees the same array
        pane = Pane(numbers[1:], float(numbers[0]))
        columns: list[list[bytes]] = [[], [], []]
        for series, instance in enumerate(self.states[number][0]):
            maker = instance.shed
            answer = self.parts(maker(pane), maker, ("kept", "chances"))
            kept, chances = map(self.np.asarray, answer)
            if kept.dtype == bool:
                if kept.shape != pane.values.shape:
                    raise self.misshapen(maker, f"a mask of shape {kept.shape} for a pane of "
                                                f"{len(pane.values)} tuples")
                chances = chances[kept] if chances.shape == kept.shape else chances
                kept = self.np.asarray(kept.nonzero()[0])
            elif kept.ndim == 1:
                order = kept.argsort()
                chances = chances[order] if chances.shape == kept.shape else chances
                kept = kept[order]
            for column, part, name in zip(columns, (series, kept, chances),
                                          ("series", "positions", "chances")):
                column.append(self.column(part, kept.size, maker, name))
        return b"".join(b"".join(column) for column in columns)

    def take(self, number: int, request: NDArray[Any]) -> bytes:
        keys, values, weights = request.view("<f8").reshape(3, -1)
        self.states[number][0][0].update(keys.view("<u8"), values, weights)
        return b""

    def tell(self, number: int, request: NDArray[Any]) -> bytes:
        maker = self.states[number][0][0].query
        answer = maker(float(request.view("<f8")[0]))
        if isinstance(answer, (tuple, list)):
            return self.column(answer, 3, maker, "estimate, low and high")
        return self.column(answer, 1, maker, "estimate")

    def size(self, number: int, request: NDArray[Any]) -> bytes:
        return struct.pack("<d", self.states[number][0][0].bytes())

    def free(self, number: int, request: NDArray[Any]) -> None:
        del self.states[number]


def _failure(error: BaseException) -> bytes:
    """A line for weir's message, then the traceback of the plug-in's own frames."""
    trace = traceback.TracebackException.from_exception(error)
    trace.stack[:] = [frame for frame in trace.stack if frame.filename != "<string>"]
    line = " ".join(f"{type(error).__name__}: {error}".split())
    return f"{line}\n{''.join(trace.format())}".encode(errors="replace")


def _serve(path: str) -> None:
    requests, replies = os.fdopen(os.dup(0), "rb", 1 << 16), os.fdopen(os.dup(1), "wb")
    # Nothing that the plug-in or its libraries do can then reach the pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = _NoOutput()  # type: ignore[assignment]
    faulthandler.enable()
    # weir's threads already fill the cores.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")

    def send(verb: bytes, number: int, body: bytes) -> None:
        replies.write(HEAD.pack(verb, number, len(body)) + body)
        replies.flush()

    try:
        gc.disable()  # it would search NumPy's modules again and again, and once more at the end
        import numpy
        gc.freeze()
        gc.enable()
    except ImportError:
        send(b"fail", 0, f"{sys.executable} has no NumPy; set WEIR_PYTHON to a Python that has it"
             .encode())
        return
    try:
        server = _Server(_load(path))
        described = [describe(each) for each in server.classes.values()]
        send(b"weir", PROTOCOL_VERSION, json.dumps(described, ensure_ascii=False).encode())
    except (Exception, SystemExit) as error:
        send(b"fail", 0, _failure(error))
        return

    handlers = {verb.encode(): getattr(server, verb)
                for verb in ("make", "wind", "pane", "take", "tell", "size", "free")}
    byte = numpy.dtype("u1")
    while head := requests.read(HEAD.size):
        verb, number, length = HEAD.unpack(head)
        request = numpy.empty(length, byte)
        requests.readinto(request)  # type: ignore[attr-defined]
        try:
            if (reply := handlers[verb](number, request)) is not None:
                send(b"okay", number, reply)
        except (Exception, SystemExit) as error:
            send(b"fail", number, _failure(error))


if __name__ == "__main__":
    sys.modules["weir"] = sys.modules["weir.plugin"] = sys.modules["__main__"]
    sys.modules["weir"].plugin = sys.modules["weir"]  # type: ignore[attr-defined]
    _serve(sys.argv[1])
