"""How the library's components are spelt as attributes."""

from . import _native


def names() -> list[str]:
    return [name for name, *_ in _native.component_table()]


def class_name(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.replace("-", "_").split("_"))


def name_of_id(attribute: str) -> str | None:
    """The component that has this name or alias."""
    is_plain = attribute.isidentifier() and not attribute.startswith("__")
    found = _native.component_find(attribute) if is_plain else None
    return found[0] if found else None


def name_of_class(attribute: str) -> str | None:
    """The component that has this class. An alias counts, as in 3.3's SysClock."""
    if not attribute[:1].isupper():
        return None
    for name in names():
        if class_name(name) == attribute:
            return name
    return name_of_id("".join(f"_{each}" if each.isupper() else each for each in attribute)[1:])
