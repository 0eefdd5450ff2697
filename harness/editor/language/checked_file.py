"""All that is known of a file without running it."""

from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types

from asm.dialects import dialect_named
from asm.misasim.assembler import assemble
from asm.program import Assembly, place_of
from harness.editor.language.document import Document
from harness.editor.workspace import is_plain, rubric_for
from harness.languages.assembly.attempt import Attempt, build, diagnostic_of
from harness.model.parts import Diagnostic
from harness.model.rubric import Rubric, default_limits
from harness.model.settings import Settings
from harness.support.errors import GraderError, InputError
from harness.support.text import printable, size_in_words, tidy

SOURCE = "msweep"
_SEVERITIES = {
    "error": types.DiagnosticSeverity.Error,
    "warning": types.DiagnosticSeverity.Warning,
    "note": types.DiagnosticSeverity.Information,
}
# As much of a file as is searched for its puzzle, before the rubric's limit is known.
_OPENING = 100_000


class Choices(NamedTuple):
    """From the command line, with whole paths."""

    rules: str | None = None
    rubric_path: Path | None = None
    puzzle: str | None = None
    dialect: str | None = None


class Checked:
    """An open file with its rubric, its assembled program and its diagnostics."""

    def __init__(self, document: Document, choices: Choices) -> None:
        self.document = document
        self.choices = choices
        # None if it cannot be read. The file is then still assembled, and not played.
        self.rubric: Rubric | None = None
        # Empty if the file is blank, or is refused as a whole.
        self.source = ""
        self.assembly = Assembly(None, [])
        self.diagnostics: list[Diagnostic] = []
        # Why there can be no score, other than errors in the program.
        self.obstacle = ""
        # Whether it is standard MIPS that nothing grades. It then has no rubric, and is only assembled.
        self.is_plain = False
        try:
            opening = document.text[:_OPENING]
            rubric = rubric_for(document.path, opening, choices.puzzle, choices.rubric_path, choices.dialect)
            dialect, self.is_plain = rubric.kind_in("mips").dialect, is_plain(rubric, document.text)
            self.rubric = None if self.is_plain else rubric._replace(rules=choices.rules or rubric.rules)
        except (InputError, GraderError) as error:
            dialect = choices.dialect or document.dialect.name
            self._refuse(error)
        self.document = document.in_dialect(dialect_named(dialect))
        try:
            self.source = self._source()
            if self.source:
                self._build()
        except (InputError, GraderError) as error:
            self._refuse(error)

    def _refuse(self, error: Exception) -> None:
        self.obstacle = str(error)
        self.diagnostics.append(Diagnostic("error", self.obstacle))

    def _source(self) -> str:
        text, limit = self.document.text, (self.rubric.limits if self.rubric else default_limits()).source_kib << 10
        if len(text) > limit or len(text.encode(errors="replace")) > limit:
            raise InputError(f"this file is larger than the limit of {size_in_words(limit)}")
        return tidy("\n".join(self.document.lines), "this file") if any(map(str.strip, self.document.lines)) else ""

    def _build(self) -> None:
        if self.attempt:
            self.assembly = self.attempt.assembly()
            self.diagnostics += build(self.attempt)[1]
        elif self.document.dialect.is_standard:
            self._build_with_includes()
        else:
            self.assembly = assemble(self.source)
            self.diagnostics += map(diagnostic_of, self.assembly.remarks)

    def _build_with_includes(self) -> None:
        """An error in an included file is shown at the top of this one."""
        from asm.standard import assembler

        path = self.document.path
        built = assembler.assemble(self.source, self.document.dialect, folder=path.parent if path else None)
        last_line = self.source.count("\n") + 1
        self.assembly = Assembly(built.program, [each for each in built.remarks if each.at.line <= last_line])
        self.diagnostics += map(diagnostic_of, self.assembly.remarks)
        for each in built.remarks:
            if each.at.line > last_line and each.kind == "error":
                name, line = place_of(each.at.line, built.files)
                self.diagnostics.append(Diagnostic("error", f"{name}, line {line}: {each.message}", tip=each.tip))

    @cached_property
    def attempt(self) -> Attempt | None:
        if not self.rubric:
            return None
        kind = self.rubric.kind_in("mips").for_building()
        return Attempt(self.source, kind.puzzle, Settings(self.rubric.rules, self.rubric.limits))

    @property
    def is_refused(self) -> bool:
        """Whether the file is huge or binary, and so gets no help and no edit."""
        return bool(self.obstacle and not self.source)

    def shown(self, diagnostic: Diagnostic) -> types.Diagnostic:
        line, column = diagnostic.line, diagnostic.column
        if line is None:
            place = types.Range(types.Position(0, 0), types.Position(0, 0))
        else:
            place = self.document.range(line, column, diagnostic.width) if column else self.code_on(line)
        message = f"{diagnostic.message}\ntip: {diagnostic.tip}" if diagnostic.tip else diagnostic.message
        return types.Diagnostic(place, printable(message), _SEVERITIES[diagnostic.kind], source=SOURCE)

    def code_on(self, line: int) -> types.Range:
        """The statement, without its label and comment."""
        statement = self.document.statements.get(line)
        column = statement.opcode.column if statement and statement.opcode else 1
        code = self.document.dialect.syntax.without_comment(self.document.lines[line - 1])
        return self.document.range(line, column, len(code) + 1 - column)
