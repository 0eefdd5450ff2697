"""`grade --watch`. Each grading has its own process, so that a save can end it and nothing builds up here."""

import hashlib
import json
import os
import time
from functools import partial
from typing import NamedTuple, NoReturn

import click

from harness.cli.grade_request import Request, page_of
from harness.intake import holds_files
from harness.intake.saves import Saves
from harness.intake.solvers import find_solver
from harness.model.fields import fresh_seed
from harness.model.plan import Plan
from harness.model.rubric import FILE_NAME, rubric_text
from harness.reports.changes import Change, History, Marks, change_json, change_text, marks_of
from harness.support.errors import OUT_OF_MEMORY, GraderError, InputError
from harness.support.files import write_output
from harness.support.terminal import painter
from harness.support.text import printable
from harness.support.workers import Background


class _Graded(NamedTuple):
    report: str
    page: str
    marks: Marks
    # The rubric may have come to name another.
    named_files: list[str]


def watch(request: Request) -> NoReturn:
    """Grades at each save, until Ctrl-C. Only a wrong call ends it: later errors are shown, and it goes on."""
    settings = [request.rubric_path or FILE_NAME, request.fields_path, request.submission_metadata]
    inputs = [*request.names, *map(str, filter(None, settings))]
    for name in inputs:
        if os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name)):
            raise InputError(f"--watch reads {name} again at each save, so it must be an ordinary file")
    seed, history = fresh_seed(), History()
    plan, _ = request.plan(seed)
    for name in request.names:
        if not os.path.exists(name):
            if holds_files(name):
                raise InputError(f"there is no file {name}")
            find_solver(name, plan.rubric)
    saves = Saves([*inputs, *_named_files(request, plan)], plan.rubric)
    while True:
        try:
            if graded := _unless_saved_again(request, seed, saves):
                saves.include(graded.named_files)
                _show(request, graded, history.add(graded.marks))
                _say("Watching for the next save. Ctrl-C ends.")
        except (InputError, GraderError, MemoryError) as error:
            _say(f"msweep: {OUT_OF_MEMORY if isinstance(error, MemoryError) else error}\nStill watching. Ctrl-C ends.")
        saves.wait()


def _say(message: str) -> None:
    click.echo(printable(message), err=True)


def _named_files(request: Request, plan: Plan) -> list[str]:
    folder = os.path.dirname(request.rubric_path or "")
    own = [os.path.join(folder, path) for path in plan.rubric.files]
    return [plan.rubric.puzzle.name] if plan.rubric.puzzle.is_a_file else own


def _unless_saved_again(request: Request, seed: int, saves: Saves) -> _Graded | None:
    try:
        with Background(partial(_grade, request, seed)) as grading:
            while not grading.is_done_within(saves.pause):
                if saves.happened():
                    return None
            return grading.outcome()
    except OSError as error:
        raise GraderError(str(error)) from None


def _grade(request: Request, seed: int) -> _Graded:
    plan, rubric_file = request.plan(seed)
    result = request.graded(plan, rubric_file)
    terms = hashlib.sha256(
        ascii((rubric_text(plan.rubric), plan.rubric.puzzle, plan.rubric.files, plan.given_fields)).encode()
    )
    page = page_of(result) if request.html_path else ""
    return _Graded(
        "".join(request.report(result)), page, marks_of(result, terms.hexdigest()), _named_files(request, plan)
    )


def _show(request: Request, graded: _Graded, change: Change | None) -> None:
    """The page comes first, so that it is ready when the report is seen."""
    try:
        if request.html_path:
            write_output(request.html_path, graded.page)
    finally:
        if request.form == "json":
            click.echo(json.dumps({**json.loads(graded.report), "change": change and change_json(change)}))
        else:
            paint = painter()
            heading = paint(f" {time.strftime('%H:%M:%S')} ".center(78, "-"), "dim")
            click.echo(f"{heading}\n{graded.report}\n{change_text(change, paint) if change else ''}", nl=bool(change))
