"""`msweep debug`."""

import sys
from pathlib import Path

import click

from harness.cli import options
from harness.model.parts import Solver
from harness.model.plan import Plan, make_plan
from harness.model.result import Result
from harness.model.settings import Keep
from harness.support.errors import InputError
from harness.support.files import check_outputs, write_output
from harness.support.text import one_line, plural
from harness.trials.played import PlayedPart


@click.command("debug")
@click.argument("name", metavar="SOLVER")
@click.option("--field", metavar="F", help="The game to open, as for run.")
@click.option("--case", default="", metavar="NAME", help="The case to open, for a part that is checked by cases.")
@options.seed
@options.trials
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@click.option(
    "--html", "html_path", type=Path, metavar="FILE", help="Where assembly's page goes. Default: replay.html."
)
def command(
    name: str,
    field: str | None,
    case: str,
    seed: int | None,
    trials: int | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    html_path: Path | None,
) -> int:
    """Open the game that fails soonest in a debugger.

    That is gdb or lldb for C, pdb for Python, and the replay page for assembly. C and Python run outside the sandbox.
    """
    from harness.entry import play_file, read_fields
    from harness.intake.solvers import find_solver
    from harness.reports.as_text import run_text
    from harness.support.terminal import painter

    rubric, rubric_file = options.local_rubric(
        rubric_path, puzzle, must_load=False, dialect=dialect, confines_checker=True
    )
    solver = find_solver(name, rubric)
    if rubric.has_own_parts:
        rubric = rubric.with_kinds([rubric.kind(solver.part)])
    plan = make_plan(rubric, rules, trials, seed, read_fields(rubric, [] if field is None else [field]))
    if rubric.has_own_parts and solver.language != "mips":
        return _open_case(solver, plan, case, rubric_file, html_path)
    if case or rubric.has_own_parts:
        plan = _for_an_own_part(solver, plan, case)
    kind = plan.rubric.kind(solver.part)
    kind.require_fields(solver)
    debugger, page = kind.debugger(solver), html_path or Path("replay.html")
    if not debugger:
        check_outputs([page], [name, field, rubric_file, rubric.puzzle.name])
    elif html_path:
        raise InputError(f"{name} opens in {debugger.name}; for a page, use: {_for_a_page(name, field, page)}")
    elif not sys.stdin.isatty():
        raise InputError(f"{debugger.name} needs a terminal; without one, use: {_for_a_page(name, field, page)}")

    played = debugger.solver_to_play if debugger else solver
    result = play_file(played, _one_game(played, plan), rubric_file)
    click.echo(run_text(result, painter()))
    part = result.parts[0].part
    if not part.ran:
        return result.exit_status
    if not debugger:
        return _open_page(result, page)
    assert isinstance(part, PlayedPart)
    _say_starting(debugger.name, name)
    return debugger.open(solver, part, plan.settings)


def _say_starting(debugger: str, file: str) -> None:
    click.echo(one_line(f"Starting {debugger}. {file} now runs unconfined, with all your access to this machine."))


def _open_case(solver: Solver, plan: Plan, case: str, rubric_file: str, html_path: Path | None) -> int:
    from harness.entry import run_cases
    from harness.parts.checked.debugging import case_in_debugger
    from harness.reports.as_text import grade_text
    from harness.support.terminal import painter

    if html_path or not sys.stdin.isatty():
        raise InputError(f"{solver.file} opens in a terminal's debugger; without one, use msweep run with --case")
    chosen = case_in_debugger(plan, solver, case)
    result = run_cases(solver, chosen.plan, rubric_file, on_a_field=False)
    click.echo(grade_text(result, painter()))
    if not result.parts[0].part.ran:
        return result.exit_status
    _say_starting(chosen.debugger, solver.file)
    return chosen.open()


def _for_an_own_part(solver: Solver, plan: Plan, case: str) -> Plan:
    from harness.parts.checked.opened import has_assembly_cases, with_case_opened

    return with_case_opened(plan, solver, case) if case or has_assembly_cases(plan.rubric.kind(solver.part)) else plan


def _for_a_page(name: str, field: str | None, page: Path) -> str:
    from harness.reports.wording import as_argument

    game = "" if field is None else f" --field {as_argument(field)}"
    return f"msweep run {as_argument(name)}{game} --html {as_argument(str(page))}"


def _one_game(solver: Solver, plan: Plan) -> Plan:
    """The one of the plan's that fails soonest, or else its first."""
    from harness.grading.results import measure

    one = plan._replace(rubric=plan.rubric._replace(trials=1))
    if plan.rubric.trials == 1:
        return one
    part = measure(solver, plan._replace(jobs=None, keep=Keep.SHOWN_FAULTS, show_progress=True, explains=False))
    if not (isinstance(part, PlayedPart) and part.ran):
        return one
    games = f"{plural(len(part.trials), 'game')} of seed {plan.rubric.seed}"
    if not (failed := [trial for trial in part.trials if trial.faults]):
        click.echo(f"All {games} are solved, so this is the first. To look further, give --trials.\n")
        return one
    click.echo(f"Of {games}, {len(failed):,} failed. This one fails soonest.\n")
    return make_plan(plan.rubric, fields=(min(failed, key=lambda trial: trial.time_of_failure).field,))


def _open_page(result: Result, path: Path) -> int:
    import webbrowser

    from harness.grading.results import examined
    from harness.reports.as_html import run_page

    write_output(path, run_page(examined(result)))
    opened = sys.stdout.isatty() and webbrowser.open(path.absolute().as_uri())
    click.echo(one_line(f"The replay is in {path}{'' if opened else ': open it in a browser'}."))
    return 0
