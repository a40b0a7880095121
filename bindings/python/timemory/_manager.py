"""The program's own metadata."""

from collections.abc import Mapping

from . import _native


class manager:  # a class in lower case, as in 3.3, where scripts also call it
    @staticmethod
    def add_metadata(
        key: str | Mapping[str, str | float], value: str | float | None = None
    ) -> None:
        """Adds a text or a number to `info` in metadata.json; or each item of a mapping."""
        if isinstance(key, Mapping) and value is None:
            for each, its_value in key.items():
                _native.metadata_set(each, its_value)
        elif isinstance(key, str) and value is not None:
            _native.metadata_set(key, value)
        else:
            raise TypeError("expected a key and a value, or a mapping")
