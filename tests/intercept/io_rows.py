"""The rows of file_io, in a form that tests can compare."""

import re

IO = {"TIMEMORY_IO": "on"}
MEGABYTE = 1e6


def figures(document, folder, value="bytes"):
    """Each row by its path, as in "region/write/name", with `folder` cut from the names."""
    rows = {}
    for row in document["rows"]:
        if (row["component"], row.get("value")) == ("file_io", value):
            path = "/".join(label.replace(f"{folder.resolve()}/", "") for label in row["path"])
            assert path not in rows
            rows[path] = row
    return rows


def amounts(document, folder):
    """(calls, bytes) for each row."""
    rows = figures(document, folder).items()
    return {path: (row["count"], round(row["sum"] * MEGABYTE)) for path, row in rows}


def beneath(rows, above):
    """The rows below that one, without the numbers of pipes and sockets."""
    return sorted(
        (re.sub(r":\[\d+\]", "", path.removeprefix(f"{above}/")), *amount)
        for path, amount in rows.items()
        if path.startswith(f"{above}/")
    )
