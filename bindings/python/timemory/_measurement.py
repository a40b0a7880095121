"""What the classes and enum values of timemory.component are made of."""

from __future__ import annotations

from . import _catalogue, _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, ClassVar

    from typing_extensions import Self

MERGE_RULES = ("sum", "max", "min", "mean", "replace")  # as in enum timemory_merge


class ComponentId(int):
    """A component's enumerator."""

    name: str

    def __new__(cls, value: int, name: str) -> Self:
        self = super().__new__(cls, value)
        self.name = name
        return self

    @property
    def value(self) -> int:
        return int(self)

    def __reduce__(self) -> tuple[object, ...]:
        return ComponentId, (int(self), self.name)

    def __repr__(self) -> str:
        return f"component.{self.name}"


class _Answer(int):
    """True or false, with or without a call."""

    def __call__(self) -> bool:
        return bool(self)

    def __repr__(self) -> str:
        return repr(bool(self))


class _Question:
    def __init__(self, ask: Callable[[str], object]) -> None:
        self._ask = ask

    def __get__(self, instance: object, owner: type[Measurement]) -> _Answer:
        return _Answer(hasattr(owner, "name") and bool(self._ask(owner.name)))


def _alone_or_tuple(items: list[Any], none: object) -> Any:
    return tuple(items) if len(items) > 1 else items[0] if items else none


class Measurement(_native.Instance):
    """One component, which the program starts, stops and reads.

    Its laps reach the call tree only between push() and pop(). `with` does all four.
    """

    name: ClassVar[str]
    _index: ClassVar[ComponentId]
    _label: ClassVar[str]
    _description: ClassVar[str]

    available = _Question(lambda name: _native.component_unavailable(name) is None)
    has_value = _Question(_native.component_units)

    def __new__(cls, label: str = "") -> Self:
        if not hasattr(cls, "name"):
            raise TypeError("use the class of a component, such as WallClock")
        return super().__new__(cls, cls.name, label)

    @classmethod
    def id(cls) -> str:
        """The name that selects the component."""
        return cls.name

    @classmethod
    def index(cls) -> ComponentId:
        """Its enum value."""
        return cls._index

    @classmethod
    def label(cls) -> str:
        """The stem of its files."""
        return cls._label

    @classmethod
    def description(cls) -> str:
        """The title of its table."""
        return cls._description

    @classmethod
    def unit(cls) -> Any:
        """What get_raw() is divided by to give get()."""
        sizes = [size for _, size in _native.component_units(cls.name)]
        return _alone_or_tuple([int(size) if size.is_integer() else size for size in sizes], 1)

    @classmethod
    def display_unit(cls) -> Any:
        """The name of get()'s unit."""
        return _alone_or_tuple([unit for unit, _ in _native.component_units(cls.name)], "")

    @classmethod
    def record(cls) -> Any:
        """The present reading, in raw units."""
        return _native.Instance(cls.name, "")._level()

    def hash(self) -> int:
        """64 bits that depend on key() alone."""
        from hashlib import blake2b

        return int.from_bytes(blake2b(self.key().encode(), digest_size=8).digest(), "little")

    def __enter__(self) -> Self:
        if self.key():
            self.push()
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.stop().pop()

    def _copy(self) -> Self:
        return _native.Instance.__new__(type(self), self.name, self.key())._combine(self, 1)

    def _is_like(self, other: object) -> bool:
        return isinstance(other, Measurement) and other.name == self.name

    def __add__(self, other: Self) -> Self:
        return self._copy()._combine(other, 1) if self._is_like(other) else NotImplemented

    def __sub__(self, other: Self) -> Self:
        return self._copy()._combine(other, -1) if self._is_like(other) else NotImplemented

    def __iadd__(self, other: Self) -> Self:
        return self._combine(other, 1) if self._is_like(other) else NotImplemented

    def __isub__(self, other: Self) -> Self:
        return self._combine(other, -1) if self._is_like(other) else NotImplemented

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.key()!r})"


def _merge_rule(combine: str) -> int:
    if combine not in MERGE_RULES:
        raise ValueError(f"combine must be one of {', '.join(MERGE_RULES)}, not {combine!r}")
    return MERGE_RULES.index(combine)


class Tracker(Measurement):
    """Numbers that the program supplies. `combine` joins one with those before it in the lap."""

    def store(self, value: float, combine: str = "replace") -> Self:  # type: ignore[override]
        """Outside a lap, this is a lap of its own."""
        return super().store(value, _merge_rule(combine))

    def mark_end(self, value: float, combine: str = "replace") -> Self:  # type: ignore[override]
        """Stores the distance from mark_begin()'s value."""
        return super().mark_end(value, _merge_rule(combine))


_classes: dict[str, type[Measurement]] = {}


def class_of(component: str) -> type[Measurement]:
    found = _native.component_find(component)
    if not found:
        raise ValueError(f"{component!r} is not a component")
    name, number, label, description, tracks_data = found
    if name not in _classes:
        namespace = {
            "__module__": "timemory.component",
            "__doc__": description,
            "name": name,
            "_index": ComponentId(number, name),
            "_label": label,
            "_description": description,
        }
        base = Tracker if tracks_data else Measurement
        _classes.setdefault(name, type(_catalogue.class_name(name), (base,), namespace))
    return _classes[name]
