"""The library's settings as attributes."""

from __future__ import annotations

import os

from . import _components, _native

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

TYPES = {name.lower(): kind for name, kind, _, _ in _native.setting_table()}
RESERVED = _native.reserved_settings().lower().split()
FLAG_WORDS = {
    **dict.fromkeys(("on", "true", "yes", "y", "t", "1"), True),
    **dict.fromkeys(("off", "false", "no", "n", "f", "0"), False),
}

# What assignments have set. It wins over the environment until that is read again.
_assigned: dict[str, object] = {}


def switches() -> list[str]:
    """The names <label>_enabled."""
    plain = (
        "".join(letter if letter.isascii() and letter.isalnum() else "_" for letter in label)
        for label in _native.component_labels()
    )
    return sorted({f"{label.lower()}_enabled" for label in plain})


def chosen() -> list[str]:
    """The settings that something has set. A default is left out, since setting it can differ."""
    listed = [name.lower() for name, _, _, is_set in _native.setting_table() if is_set]
    return listed + [
        name
        for name in switches()
        if name in _assigned or _is_in_environment(name) or _native.setting_get(name) != "true"
    ]


def _is_in_environment(name: str) -> bool:
    return f"TIMEMORY_{name.upper()}" in os.environ


def override(name: str, text: str) -> None:
    """Sets it as the command line does, for good."""
    _native.setting_override(name, text)
    for pair in text.split() if name == "args" else [name]:
        spelling = pair.partition("=")[0].lower().replace("-", "_")
        _assigned.pop(spelling.removeprefix("timemory_"), None)


def yield_to_environment() -> None:
    if settings.suppress_parsing:
        return
    for name in list(_assigned):
        if _is_in_environment(name):
            _assigned.pop(name, None)
            _native.setting_withdraw(name)


def _is_switch(name: str) -> bool:
    if name.startswith("tag_"):
        return name.isidentifier() and name.isascii() and name != "tag_"
    if not name.endswith("_enabled"):
        return False
    if name in switches():
        return True
    _native.component_table()  # loads the plug-ins
    return name in switches()


def type_of(name: str) -> str | None:
    if name in TYPES:
        return TYPES[name]
    if name in RESERVED:
        return "reserved"
    return "flag" if _is_switch(name) else None


def _known_type_of(name: str) -> str:
    kind = type_of(name)
    if not kind:
        raise AttributeError(f"{name!r} is not a setting", name=name, obj=settings)
    return kind


def _text_of(name: str, kind: str, value: Any) -> str:
    if kind == "flag" and isinstance(value, int):
        return "on" if value else "off"
    if kind in ("integer", "real", "percent") and hasattr(value, "__index__"):
        return str(value.__index__())
    if kind in ("real", "percent") and isinstance(value, float):
        return repr(float(value))
    if kind in ("text", "percent") and isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if kind == "text" and name.endswith("components"):
        return ",".join(_components.names(value))
    if kind == "reserved":
        return str(value)
    wanted = {"flag": "a bool", "integer": "an int", "real": "a float"}.get(kind, "a str")
    raise TypeError(f"{name} must be {wanted}, not {type(value).__name__}")


class Settings:
    """Each setting is an attribute, in lower case and without TIMEMORY_."""

    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        kind = _known_type_of(name)
        text = _native.setting_get(name) or ""
        if kind == "reserved":
            return _assigned.get(name, text)
        if kind == "flag":
            return text == "true"
        return int(text) if kind == "integer" else float(text) if kind == "real" else text

    def __setattr__(self, name: str, value: object) -> None:
        _native.setting_override(name, _text_of(name, _known_type_of(name), value))
        _assigned[name] = value

    def __dir__(self) -> list[str]:
        return [*TYPES, *switches(), "dump", "parse", "read"]

    def parse(self) -> None:
        """Reads the environment again. A variable overrides an earlier assignment."""
        yield_to_environment()
        _native.read_environment()

    def read(self, file: str | os.PathLike[str]) -> None:
        """Reads one more config file."""
        _native.read_config(file)

    def dump(self, filename: str | os.PathLike[str]) -> None:
        """Writes what has been set as a config file: JSON, XML or text, by its name."""
        from ._config_file import write

        write(filename)


settings = Settings()
