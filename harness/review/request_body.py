"""The JSON body of a request to the review app. A value that is absent is empty, false or zero."""

import json
import re
from typing import Any

from harness.support.errors import InputError
from harness.support.json_values import Value, required

LONGEST_COMMENT = 10_000
_HALF_A_CHARACTER = re.compile(r"[\ud800-\udfff]")
_NUMBER = re.compile(r"[-+]?(\d{1,9}([.,]\d{0,2}|\.\d+)?|\.\d+)")


class RequestBody:
    def __init__(self, values: object) -> None:
        if not isinstance(values, dict):
            raise InputError("the request must be a JSON object")
        self._values = values

    @classmethod
    def parse(cls, body: bytes) -> "RequestBody":
        try:
            return cls(json.loads(body))
        except (ValueError, RecursionError):
            raise InputError("the request is no JSON, or is nested too deeply") from None

    def _of_type(self, name: str, kind: type[Value]) -> Value:
        return required(self._values, name, kind) if name in self._values else kind()

    def text(self, name: str) -> str:
        text = self._of_type(name, str)
        if not text.isascii() and _HALF_A_CHARACTER.search(text):
            raise InputError(f"the request's {name} holds half a character")
        return text

    def flag(self, name: str) -> bool:
        return self._of_type(name, bool)

    def whole(self, name: str) -> int:
        return self._of_type(name, int)

    def several(self, name: str, kind: type) -> list[Any]:
        values = self._of_type(name, list)
        if any(type(each) is not kind for each in values):
            raise InputError(f"the request's {name} holds a value of the wrong type")
        return values

    def number(self, name: str) -> float:
        """As a person types it, with a point or a comma."""
        typed = self.text(name).strip().replace("\N{MINUS SIGN}", "-")
        if not _NUMBER.fullmatch(typed):
            raise InputError(f"{name} must be a number, such as 2 or 1.5" + (f", not {typed[:40]}" if typed else ""))
        return float(typed.replace(",", ".")) + 0.0

    @property
    def comment(self) -> str:
        comment = self.text("comment").replace("\r\n", "\n").strip()
        if len(comment) > LONGEST_COMMENT:
            raise InputError(f"a comment has at most {LONGEST_COMMENT:,} characters, and this has {len(comment):,}")
        return comment
