"""Collects what the assembler says, with a note wherever the tool that the dialect is named for would refuse."""

from collections.abc import Iterator
from contextlib import contextmanager

from asm.diagnostics import GiveUp, Mistake, Remark, Remarks, Token
from asm.standard.sources import Sources

MARS_ONLY, SPIM_ONLY, NEITHER = "mars", "spim", "neither"


class Report:
    def __init__(self, tool: str, sources: Sources, most_errors: int | None) -> None:
        self.tool, self.sources = tool, sources
        self.remarks = Remarks(most_errors)
        self.may_use_at = False
        # A macro's body is read once for each call.
        self._said: set[tuple[Token, str]] = set()

    def add(self, remark: Remark, subject: str = "") -> None:
        if (remark.at, remark.message) not in self._said:
            self._said.add((remark.at, remark.message))
            self.remarks.add(remark, subject)

    def error(self, at: Token, message: str, tip: str = "") -> None:
        self.add(Remark("error", at, message, tip))

    def give_up(self, at: Token, message: str, tip: str = "") -> GiveUp:
        self.error(at, message, tip)
        return GiveUp()

    def note(self, at: Token, message: str, tip: str = "") -> None:
        self.add(Remark("note", at, message, tip), message)

    def taken_by(self, tool: str, at: Token, what: str, tip: str = "") -> None:
        if tool and tool != self.tool:
            self.note(at, f"{self.tool.upper()} itself refuses {what}", tip)

    @contextmanager
    def statement(self, line: int) -> Iterator[None]:
        """A mistake ends only the statement. One in a macro's body names the call, which is on `line`."""
        try:
            yield
        except Mistake as mistake:
            remark = mistake.remark
            if (remark.at, remark.message) not in self._said and remark.at.line != line:
                self._said.add((remark.at, remark.message))
                call = self.sources.place(line, remark.at.line)
                self.add(remark._replace(message=f"in the macro called on {call}: {remark.message}"))
            self.add(remark)
