"""Each component's results as objects: `WallClockStorage.get()`."""

import functools
import os
from typing import Any, ClassVar

from . import _catalogue, _deep_json, _native, _results, _rows
from ._rows import Node as Node
from ._rows import Row as Row

_Source = str | os.PathLike[str] | dict[str, Any]


class Storage:
    """The dmp_ and mpi_ forms give a list for each rank, and are collective as timemory.get is."""

    name: ClassVar[str]

    @classmethod
    def _member(cls, document: Any) -> _rows.Json | None:
        try:
            members = [each for each in document["timemory"].values() if isinstance(each, dict)]
            ids = [each["properties"]["ids"] for each in members]
        except (AttributeError, KeyError, TypeError):
            raise ValueError("this is not the JSON of timemory's results") from None
        return next((each for each, own in zip(members, ids, strict=True) if cls.name in own), None)

    @classmethod
    def _trees(cls, snapshot: bytes) -> list[list[Node]]:
        member = cls._member(_deep_json.loads(_results.as_json(snapshot, True, cls.name)))
        return _rows.roots_by_rank(member) if member else []

    @classmethod
    def _tables(cls, snapshot: bytes) -> list[list[Row]]:
        member = cls._member(_deep_json.loads(_results.as_json(snapshot, False, cls.name)))
        trees = functools.cache(lambda: cls._trees(snapshot))
        return _rows.rows_by_rank(member, trees) if member else []

    @classmethod
    def get(cls) -> list[Row]:
        """This process's rows, in the order of its table."""
        return [row for rows in cls._tables(_native.snapshot(False)) for row in rows]

    @classmethod
    def dmp_get(cls) -> list[list[Row]]:
        """As in the .json file, ranks are merged unless the setting collapse_processes is off."""
        return cls._tables(_native.snapshot(True))

    @classmethod
    def get_tree(cls) -> list[Node]:
        """This process's root, whose children are the outermost regions."""
        parts = cls._trees(_native.snapshot(False))
        return [root for roots in parts for root in roots if root.children()]

    @classmethod
    def dmp_get_tree(cls) -> list[list[Node]]:
        """Each rank's root."""
        return cls._trees(_native.snapshot(True))

    mpi_get = dmp_get
    mpi_get_tree = dmp_get_tree

    @classmethod
    def dumps(cls, hierarchy: bool = False) -> str:
        """This process's results as the text of a .json or a .tree.json file."""
        return _results.as_json(_native.snapshot(False), hierarchy, cls.name)

    @classmethod
    def _load(cls, source: _Source, hierarchy: bool | None) -> list[list[Any]]:
        if isinstance(source, str) and source.lstrip().startswith("{"):
            source = _deep_json.loads(source)
        elif not isinstance(source, dict):
            with open(os.fspath(source), "rb") as file:
                source = _deep_json.loads(file.read().decode("utf-8-sig"))
        member = cls._member(source)
        if not member:
            return []
        is_tree = "ranks" not in member
        if hierarchy not in (None, is_tree):
            raise ValueError(f"this is the {'tree' if is_tree else 'flat'} form of the results")
        return _rows.roots_by_rank(member) if is_tree else _rows.rows_by_rank(member, list)

    @classmethod
    def load_json(cls, source: _Source) -> list[list[Any]]:
        """Each rank's rows or roots, from a file's name, its text, or a result of timemory.get."""
        return cls._load(source, None)

    @classmethod
    def load_json_flat(cls, source: _Source) -> list[list[Row]]:
        """The same, if it has rows."""
        return cls._load(source, False)

    @classmethod
    def load_json_tree(cls, source: _Source) -> list[list[Node]]:
        """The same, if it has trees."""
        return cls._load(source, True)


@functools.cache
def _class_of(name: str) -> type[Storage]:
    return type(f"{_catalogue.class_name(name)}Storage", (Storage,), {"name": name})


def __getattr__(attribute: str) -> Any:
    if attribute == "__all__":
        return __dir__()
    name = attribute.endswith("Storage") and _catalogue.name_of_class(attribute[: -len("Storage")])
    if not name:
        raise AttributeError(f"module {__name__!r} has no attribute {attribute!r}")
    return _class_of(name)


def __dir__() -> list[str]:
    classes = (f"{_catalogue.class_name(name)}Storage" for name in _catalogue.names())
    return ["Node", "Row", "Storage", *classes]
