"""`msweep run`."""

import re
import sys
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from harness.cli import options
from harness.cli.output import deliver
from harness.model.rubric import with_limits
from harness.model.settings import Settings
from harness.support.errors import InputError
from harness.support.files import check_outputs, write_output

if TYPE_CHECKING:
    from harness.model.parts import Solver
    from harness.model.plan import Plan
    from harness.model.result import Result

_EVERY = range(sys.maxsize)
_NUMBER = r"[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,15}"
_RANGE = rf"\s*({_NUMBER})?\s*(-|\u2013|:|\.\.)?\s*({_NUMBER})?\s*"


def _as_range(context: click.Context, parameter: Any, text: str | None) -> range | None:
    if text is None:
        return None
    found = re.fullmatch(_RANGE, " ".join(text.split()))
    if not found or not (found[1] or found[3]) or (found[3] and not found[2]):
        raise click.BadParameter("write a number or a range, such as 120, 120-180, 120- or -180")
    first, last = (int(each.replace(",", "")) if each else None for each in (found[1], found[3 if found[2] else 1]))
    if last is not None and last < (first or 1):
        raise click.BadParameter("it ends before it starts" if last else "steps and lines count from 1")
    return range(first or 1, _EVERY.stop if last is None else last + 1)


@click.command("run")
@click.argument("solver")
@click.option(
    "--field", metavar="F", help="64 of . and *, or 0x and 16 hex digits, or a file: a field, or a puzzle's words."
)
@options.cases
@options.parts
@options.seed
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@click.option(
    "--limit",
    "limits",
    multiple=True,
    metavar="NAME=VALUE",
    help="Sets a key of the rubric's [limits]. Repeatable.",
)
@click.option("--moves", "lists_moves", is_flag=True, help="Lists the moves, with what was printed between them.")
@click.option("--trace", "lists_instructions", is_flag=True, help="Lists assembly's instructions with their values.")
@click.option("--steps", metavar="A-B", callback=_as_range, help="Lists only these steps, such as 120-180 or 120-.")
@click.option("--lines", metavar="A-B", callback=_as_range, help="Lists only what these source lines did.")
@options.text_or_json
@options.html
@click.option("--dump", "dump_path", type=Path, metavar="FILE", help="Also writes assembly's memory at the end.")
@options.require_sandbox
def command(
    solver: str,
    field: str | None,
    cases: tuple[str, ...],
    parts: tuple[str, ...],
    seed: int | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    limits: tuple[str, ...],
    lists_moves: bool,
    lists_instructions: bool,
    steps: range | None,
    lines: range | None,
    form: str,
    html_path: Path | None,
    dump_path: Path | None,
    require_sandbox: bool,
) -> int:
    """Play one game, or run one case, and explain it.

    SOLVER is a .c, .py, .asm or .s file, or the name of a bundled solver.
    """
    from harness.entry import narrowed_to_cases, play_with_suspects, read_fields
    from harness.intake.solvers import find_solver
    from harness.model.plan import FULL_EFFORT, make_plan

    if (steps or lines) and not (lists_moves or lists_instructions):
        raise InputError(f"{'--steps' if steps else '--lines'} needs a list to choose from: add --trace or --moves")
    rubric, rubric_file = options.local_rubric(
        rubric_path, puzzle, must_load=False, dialect=dialect, needs_a_task=True, confines_checker=True
    )
    check_outputs([html_path, dump_path], [solver, field, rubric_file, rubric.puzzle.name])
    rubric = with_limits(rubric, limits)
    plan = every_case = make_plan(rubric, rules, 1, seed)
    if cases and (field is not None or seed is not None):
        raise InputError("give a case or a field, not both")
    if cases:
        plan, parts = narrowed_to_cases(plan, cases, [solver], parts)
    if rubric.has_own_parts:
        from harness.intake.named_files import among

        rubric = among(parts, solver, plan.rubric)
    found = find_solver(solver, rubric)
    if parts and found.part not in parts:
        raise InputError(f"{solver} is {found.part}, not {' or '.join(parts)}")
    kind = rubric.kind(found.part)
    if field is not None:
        fields = read_fields(rubric.with_kinds([kind]) if rubric.has_own_parts else rubric, [field])
        plan = make_plan(plan.rubric, rules, 1, seed, fields)
    if kind.has_cases and found.language == "mips" and (lists_instructions or dump_path or html_path):
        from harness.parts.checked.opened import with_case_opened

        if cases[1:]:
            raise InputError("--trace, --dump and --html open one case; give --case once")
        plan = with_case_opened(every_case, found, *cases)
    elif kind.has_cases:
        if lists_moves or lists_instructions or dump_path:
            raise InputError(f"{kind.name} has no moves, and --trace and --dump are for assembly")
        plan = plan._replace(require_sandbox=require_sandbox, effort=FULL_EFFORT)
        return _run_cases(found, plan, rubric_file, field is not None or seed is not None, form, html_path)
    if dump_path and found.language != "mips":
        raise InputError(f"--dump writes the memory of assembly, and {solver} is not assembly")
    if lists_instructions and found.language != "mips":
        raise InputError(f"--trace lists the instructions of assembly, and {solver} is not assembly: use --moves")
    kind = plan.rubric.kind(found.part)
    if lists_moves and kind.field_type and not kind.view_type().has_moves:
        owner = kind.name if rubric.has_own_parts else f"the puzzle {rubric.puzzle.name}"
        raise InputError(f"{owner} has no moves: use --trace")
    # A field or a case that is named is the only evidence. Otherwise all of grade's trials are.
    grading = None if field is not None or cases else make_plan(rubric, rules, None, every_case.rubric.seed)
    result = play_with_suspects(found, plan._replace(require_sandbox=require_sandbox), rubric_file, grading)
    if dump_path and (part := result.parts[0].part).ran:
        from harness.parts.played.fields import dump_text

        write_output(dump_path, dump_text(part))

    def page() -> str:
        from harness.grading.results import examined
        from harness.reports.as_html import run_page

        return run_page(examined(result))

    listed = _listed(result, form, lists_moves, lists_instructions, steps or _EVERY, lines or _EVERY)
    deliver(_report(result, form, listed, lists_moves and not (steps or lines)), html_path, page)
    return result.exit_status


def _run_cases(
    solver: "Solver", plan: "Plan", rubric_file: str, on_a_field: bool, form: str, html_path: Path | None
) -> int:
    from harness.cli.grade_request import page_of
    from harness.entry import run_cases
    from harness.reports.as_json import json_chunks
    from harness.reports.as_text import grade_text
    from harness.support.terminal import painter

    result = run_cases(solver, plan, rubric_file, on_a_field)
    deliver(
        json_chunks(result) if form == "json" else [grade_text(result, painter())], html_path, lambda: page_of(result)
    )
    return result.exit_status


def _listed(result: "Result", form: str, moves: bool, instructions: bool, steps: range, lines: range) -> Iterable[str]:
    scored = result.parts[0]
    if not (moves or instructions) or not scored.part.ran:
        return ()
    from harness.reports.listings import Listings, listings_json, listings_text
    from harness.reports.view import views_of
    from harness.support.terminal import painter

    walk, view = scored.kind.walk(scored.part, Settings(result.rubric.rules, result.rubric.limits)), views_of(result)[0]
    listings = Listings(
        walk.moves(steps, lines) if moves else None, walk.instructions(steps, lines) if instructions else None
    )
    return listings_json(view, listings) if form == "json" else listings_text(view, listings, painter())


def _report(result: "Result", form: str, listed: Iterable[str], lists_all_printed: bool) -> Iterable[str]:
    from harness.reports.as_json import json_chunks
    from harness.reports.as_text import run_text
    from harness.support.terminal import painter

    if form == "json":
        return json_chunks(result, in_full=True, more_keys=listed)
    # The verdict comes last, where it stays on the screen.
    return chain(listed, [run_text(result, painter(), with_printed=not lists_all_printed)])
