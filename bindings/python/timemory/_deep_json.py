"""JSON of any depth. The module json recurses, twice for each level of a call tree."""

import json
import re
from typing import Any

_BLANKS = re.compile(r"[ \t\r\n]*")


def loads(text: str) -> Any:
    try:
        return json.loads(text)
    except RecursionError:
        return _Reader(text).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0
        self.decode = json.JSONDecoder().raw_decode

    def peek(self) -> str:
        self.at = _BLANKS.match(self.text, self.at).end()  # type: ignore[union-attr]
        return self.text[self.at : self.at + 1]

    def skip(self, mark: str) -> None:
        if self.peek() != mark:
            raise json.JSONDecodeError(f"Expecting {mark or 'the end'}", self.text, self.at)
        self.at += 1

    def begin_value(self) -> Any:
        """An array or an object is still empty."""
        if (mark := self.peek()) in ("[", "{"):
            self.at += 1
            return [] if mark == "[" else {}
        value, self.at = self.decode(self.text, self.at)
        return value

    def read(self) -> Any:
        unfinished = [root := self.begin_value()]
        while unfinished:
            parent = unfinished[-1]
            is_array = isinstance(parent, list)
            if self.peek() == ("]" if is_array else "}"):
                self.at += 1
                unfinished.pop()
                continue
            if parent:
                self.skip(",")
            if is_array:
                parent.append(value := self.begin_value())
            else:
                self.skip('"')
                key, self.at = self.decode(self.text, self.at - 1)
                self.skip(":")
                parent[key] = value = self.begin_value()
            if isinstance(value, list | dict):
                unfinished.append(value)
        self.skip("")
        return root
