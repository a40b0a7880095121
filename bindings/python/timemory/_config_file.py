"""Writes the settings in the formats that the library reads."""

import json
import os
from html import escape

from . import _native
from ._settings import chosen, settings


def _as_json(names: list[str]) -> str:
    entries = {f"TIMEMORY_{name.upper()}": {"value": getattr(settings, name)} for name in names}
    return json.dumps({"timemory": {"settings": entries}}, indent=4, ensure_ascii=False) + "\n"


def _as_xml(names: list[str]) -> str:
    lines = (f"  <{name}>{escape(_native.setting_get(name) or '')}</{name}>\n" for name in names)
    return f"<timemory><settings>\n{''.join(lines)}</settings></timemory>\n"


def _as_text(names: list[str]) -> str:
    lines = []
    for name in names:
        text = _native.setting_get(name) or ""
        quote = "'" if '"' in text else '"'
        if quote in text or "\n" in text or "\r" in text or text.startswith("$"):
            raise ValueError(f"a text file cannot hold {name} = {text!r}; write a .json file")
        lines.append(f"TIMEMORY_{name.upper()} = {quote}{text}{quote}\n")
    return "".join(lines)


def write(filename: str | os.PathLike[str]) -> None:
    base = os.path.basename(os.fsdecode(filename)).lower()
    form = _as_json if ".json" in base else _as_xml if ".xml" in base else _as_text
    # These two have no effect inside a file, and its reader would say so.
    text = form([name for name in chosen() if name not in ("config_file", "suppress_config")])
    with open(filename, "w", encoding="utf-8", errors="surrogateescape") as file:
        file.write(text)
