"""The report of `msweep asm`: diagnostics, a listing and the static size."""

from asm.program import Program
from harness.intake.solvers import find_solver
from harness.languages.assembly.attempt import Attempt, build
from harness.model.parts import Part, Solver
from harness.model.rubric import Rubric
from harness.model.settings import Settings
from harness.parts.played.kind import PuzzleAssembly
from harness.parts.played.view import offer_to_fix
from harness.reports.as_json import FORMAT, diagnostic_json
from harness.reports.excerpts import diagnostic_lines
from harness.reports.view import Json
from harness.support.errors import InputError
from harness.support.terminal import Paint
from harness.support.text import one_line, plural, printable, table_row


def assembly_kind(solver: Solver, rubric: Rubric) -> PuzzleAssembly:
    kind = rubric.kind(solver.part)
    if "mips" not in kind.languages:
        raise InputError(f"{solver.file} is not assembly: its name must end in .asm or .s")
    played: PuzzleAssembly = kind.for_building()
    return played


def assemble_file(name: str, rubric: Rubric) -> tuple[Part, Program | None]:
    solver = find_solver(name, rubric)
    puzzle = assembly_kind(solver, rubric).puzzle
    program, diagnostics = build(Attempt(solver.source, puzzle, Settings(rubric.rules, rubric.limits)))
    return Part(*solver, diagnostics=diagnostics), program


def _listing(program: Program) -> list[tuple[int, int, str]]:
    return [
        (program.address_of(index), each.line, program.dialect.syntax.without_comment(program.lines[each.line - 1]))
        for index, each in enumerate(program.instructions)
    ]


def assembly_json(part: Part, program: Program | None) -> Json:
    listing = _listing(program) if program else []
    return {
        "format": FORMAT,
        "file": part.file,
        "static": len(listing) if program else None,
        "diagnostics": list(map(diagnostic_json, part.diagnostics)),
        "labels": program.code_labels | program.data_labels if program else {},
        "listing": [{"address": address, "line": line, "text": text} for address, line, text in listing],
    }


def assembly_text(part: Part, program: Program | None, rubric: Rubric, paint: Paint) -> str:
    remarks = [line for each in part.diagnostics for line in diagnostic_lines(part, each, paint)]
    remarks += offer_to_fix(part, rubric)
    if program is None:
        errors = sum(each.kind == "error" for each in part.diagnostics)
        return "\n".join(
            [*remarks, "", paint(f"{one_line(part.file)} does not build: {plural(errors, 'error')}.", "bold")]
        )
    lines = [paint("address  line", "dim")]
    lines += [
        table_row((7, 5), address, line, printable(text).expandtabs()) for address, line, text in _listing(program)
    ]
    lines += [table_row((7, 5), address, "data", f"{label}:") for label, address in program.data_labels.items()]
    words = f"{plural(len(program.data), 'word')} {'of data' if program.dialect.is_standard else 'defined by .word'}"
    size = f"static size {len(program.instructions):,}, and {words}"
    return "\n".join(
        [*lines, "", *remarks, *([""] if remarks else []), paint(f"{one_line(part.file)}: {size}.", "bold")]
    )
