"""Components written in Python."""

from __future__ import annotations

import sys

from . import _components, _native
from ._measurement import MERGE_RULES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, ClassVar

    Reading = float | Sequence[float]

# The enumerators of <timemory/component.h>. A quantity comes with its raw amounts per unit.
_QUANTITIES = {"sec": (1, 1e9), "bytes": (2, 1.0)}
_MERGE_RULES = MERGE_RULES[: MERGE_RULES.index("replace")]


class Component:
    """A subclass that defines `record`, or `stop` and perhaps `start`, is a component from then on.

    Each lap has a new instance. Pass `register=False` in the class statement of a mere base.
    """

    name: ClassVar[str]  # by default the class's own, in snake_case
    description: ClassVar[str | None] = None
    unit: ClassVar[str | None] = None  # "sec" and "bytes" follow the settings for units
    values: ClassVar[Sequence[str] | None] = None  # the names of several; () if it has none
    merge: ClassVar[str] = "sum"  # how laps make a total: sum, max, min or mean

    label: str  # of the region; set before `start`

    def record(self) -> Reading:
        """The present reading. Unless `stop` is defined, a lap is its change."""
        raise NotImplementedError

    def start(self) -> None:
        """A lap begins."""
        if type(self).stop is Component.stop:
            self.__first = _numbers(self.record())

    def stop(self) -> Reading | None:
        """The lap ends; returns its value."""
        last = _numbers(self.record())
        return [now - before for before, now in zip(self.__first, last, strict=True)]

    def __init_subclass__(cls, register: bool = True, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if "name" not in vars(cls):
            cls.name = _snake_case(cls.__name__)
        if register:
            _register(cls)


def _snake_case(name: str) -> str:
    import re

    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", "_", name).lower()


def _numbers(reading: Any) -> list[Any]:
    if isinstance(reading, str | bytes):
        raise TypeError(f"expected numbers, not {reading!r}")
    return list(reading) if hasattr(reading, "__iter__") else [reading]


class _Driver:
    """What the extension's hooks call. None stands for a failure, and leaves the lap out."""

    def __init__(self, kind: type[Component], shape: tuple[Any, ...]) -> None:
        self.kind = kind
        self.shape = shape
        self.count = len(shape[0])
        self.scale = _QUANTITIES.get(kind.unit or "", (0, 1.0))[1]
        self.has_failed = False

    def begin(self, label: str) -> Component | None:
        try:
            lap = self.kind()
            lap.label = label
            lap.start()
            return lap
        except Exception:
            self._report()
            return None

    def end(self, lap: Component | None) -> tuple[float, ...] | None:
        return None if lap is None else self._raw(lap.stop)

    def record(self) -> tuple[float, ...] | None:
        return self._raw(lambda: self.kind().record())

    def _raw(self, measure: Any) -> tuple[float, ...] | None:
        try:
            reading = measure()
            numbers = _numbers(reading) if self.count else []
            if len(numbers) != self.count:
                raise ValueError(f"expected {self.count} values, not {len(numbers)}")
            return tuple(float(number) * self.scale for number in numbers)
        except Exception:
            self._report()
            return None

    def _report(self) -> None:
        if not self.has_failed and sys.stderr:
            import traceback

            self.has_failed = True
            print(f"timemory: the component '{self.kind.name}' failed:", file=sys.stderr)
            traceback.print_exc(chain=False)


drivers: dict[str, _Driver] = {}
# Each forgets what was prepared while a name may have been unknown.
after_definition: list[Callable[[], None]] = [
    _components._bundle_types.clear,
    _native.marker_types.clear,
]


def _register(kind: type[Component]) -> None:
    records = kind.record is not Component.record
    if not records and kind.stop is Component.stop:
        raise TypeError(f"{kind.__name__} needs a method `record` or `stop`")
    if kind.merge not in _MERGE_RULES:
        raise ValueError(f"merge is one of {', '.join(_MERGE_RULES)}, not {kind.merge!r}")
    if isinstance(kind.values, str):
        raise TypeError("`values` is a sequence of names")
    values = (kind.name,) if kind.values is None else tuple(kind.values)
    quantity = _QUANTITIES.get(kind.unit or "", (0, 1.0))[0]
    unit = None if quantity else kind.unit
    shape = (values, unit, quantity, _MERGE_RULES.index(kind.merge), records)
    # A notebook's cell may run again, and so may the main module in a child process.
    if kind.name in drivers and drivers[kind.name].shape == shape:
        drivers[kind.name].kind = kind
        return
    driver = _Driver(kind, shape)
    _native.register_component(driver, kind.name, kind.description, *shape)
    drivers[kind.name] = driver
    for forget in after_definition:
        forget()
