"""A label belongs to its file, unless `.globl` shares it."""

from asm.diagnostics import Mistake, NearMisses, Token, quoted
from asm.standard import syntax, tips
from asm.standard.forms import FORMS
from asm.standard.report import MARS_ONLY, NEITHER, SPIM_ONLY, Report


class Label:
    def __init__(self, at: Token, is_code: bool) -> None:
        self.at, self.is_code = at, is_code
        self.address = 0

    def bind(self, address: int) -> None:
        self.address = address


class Labels:
    def __init__(self, report: Report, files: int) -> None:
        self._report = report
        self._own: list[dict[str, Label]] = [{} for _ in range(files)]
        self._shared: dict[str, Label] = {}
        self._near: NearMisses | None = None

    def define(self, file: int, at: Token, is_code: bool) -> Label:
        label = Label(at, is_code)
        if not syntax.is_name(at.text):
            tip = "a label is letters, digits and _, and does not start with a digit"
            self._report.error(at, f"{quoted(at)} cannot be a label", tips.stray(at) or tip)
        else:
            self._enter(self._own[file], label)
        if at.text in FORMS:
            self._report.taken_by(MARS_ONLY, at, "a label that is named like an instruction", "rename it")
        return label

    def _enter(self, table: dict[str, Label], label: Label) -> None:
        first = table.setdefault(label.at.text, label)
        if first is not label:
            place = self._report.sources.place(first.at.line, label.at.line)
            self._report.error(
                label.at, f"label {quoted(label.at)} is already defined on {place}", "rename one of them"
            )

    def share(self, file: int, at: Token) -> None:
        if label := self._own[file].get(at.text):
            self._enter(self._shared, label)
        else:
            self._report.taken_by(SPIM_ONLY, at, ".globl of a label that the file does not define")

    def extern(self, at: Token) -> Label | None:
        """A new shared label in the data, unless some file has it."""
        if at.text in self._shared or any(at.text in own for own in self._own):
            return None
        return self._shared.setdefault(at.text, Label(at, is_code=False))

    def find(self, file: int, at: Token) -> Label:
        if label := self._own[file].get(at.text) or self._shared.get(at.text):
            return label
        for own in self._own:
            if at.text in own:
                self._report.taken_by(NEITHER, at, "another file's label that is not shared", "name it in a .globl")
                return own[at.text]
        register = tips.register(at)
        if at.text[0] == "$":
            raise Mistake(at, f"{quoted(at)} is not a register", register)
        self._near = self._near or NearMisses(name for table in (*self._own, self._shared) for name in table)
        tip = register if register.endswith("?") else self._near.tip(at.text)
        raise Mistake(at, f"label {quoted(at)} is not defined", tip)

    def named(self, name: str) -> Label:
        return next(table[name] for table in (self._shared, *self._own) if name in table)

    def addresses(self, is_code: bool) -> dict[str, int]:
        """A name means the shared label, or else the first file's. The others of that name are `file:name`."""
        return {
            name
            if self.named(name) is label
            else f"{self._report.sources.name_at(label.at.line)}:{name}": label.address
            for table in (*self._own, self._shared)
            for name, label in table.items()
            if label.is_code == is_code
        }
