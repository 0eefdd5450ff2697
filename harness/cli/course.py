import os
import sys
from typing import Any

import click

from backend.transcript import USAGE_STATUS
from harness.assignments.registry import MINESWEEPER_PUZZLE
from harness.cli import options
from harness.support.errors import InputError
from solvers.catalog import DEFAULT, player_names


class _CourseCommand(click.Command):
    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        try:
            context = super().make_context(*arguments, **settings)
            self._check(context)
            return context
        except click.UsageError as error:
            error.exit_code = USAGE_STATUS  # type: ignore[misc]
            raise

    def _check(self, context: click.Context) -> None:
        given = context.params
        if given["kit"] and (given["name"] or given["require_sandbox"]):
            raise click.UsageError("./msweep plays the solver that make built into it, without a sandbox", context)
        if given["field"] is None or given["density"] is not None:
            for argument, name in (("density", "P"), ("seed", "S"), ("verbose", "V")):
                if given[argument] is None:
                    raise click.UsageError(f"Missing argument '{name}'.", context)


def _density(context: click.Context, parameter: click.Parameter, text: str | None) -> float | None:
    if text is None:
        return None
    try:
        value = float(text)
    except ValueError:
        raise click.BadParameter(f"{text!r} is neither a command nor the chance of a mine, as in 0.25") from None
    if not 0 < value < 1:
        raise click.BadParameter(f"the chance of a mine must lie between 0 and 1, as in 0.25, not {value:g}")
    return value


@click.command(
    cls=_CourseCommand, context_settings={"ignore_unknown_options": True, "help_option_names": ["-h", "--help"]}
)
@click.argument("density", metavar="P", callback=_density, required=False)
@click.argument("seed", metavar="S", type=click.IntRange(-(2**31), 2**32 - 1), required=False)
@click.argument("verbose", metavar="V", type=int, required=False)
@click.option("--field", metavar="F", help="In place of P and S: the field of a report's Replay line.")
@click.option("--solver", "name", metavar="X", help=f"A .c or .py file, or a bundled solver. Default: {DEFAULT}.")
@click.option("--rand", type=click.Choice(["glibc", "macos"]), default="glibc", help="Whose rand() lays the mines.")
# The path of the kit's program, which is asking for a referee.
@click.option("--kit", hidden=True)
@options.rules
@options.require_sandbox
def command(
    density: float | None,
    seed: int | None,
    verbose: int | None,
    field: str | None,
    name: str | None,
    rand: str,
    kit: str | None,
    rules: str | None,
    require_sandbox: bool,
) -> int:
    """Play the course's game, with the output of minefield.o.

    P is the chance of a mine on each square, S the seed (-1 for a new one), and V is 1 to print every move.
    """
    from harness.assignments.minesweeper.course import deal_of_field, deal_of_seed, play_course_game
    from harness.assignments.minesweeper.fields import MineFields
    from harness.intake.solvers import find_solver
    from harness.model.settings import Settings

    if field is None:
        assert density is not None
        deal = deal_of_seed(density, None if seed == -1 else seed, rand)
    else:
        deal = deal_of_field(MineFields().read(field))
    if kit:
        # The kit's rubric lies beside its program.
        os.chdir(os.path.dirname(kit) or ".")
    rubric, _ = options.local_rubric(None, MINESWEEPER_PUZZLE.name)
    if kit:
        from harness.assignments.minesweeper.kit_referee import serve

        serve(deal, rules or rubric.rules, verbose != 0)
        return 0
    if name is None and DEFAULT not in player_names():
        raise InputError("this copy of msweep has no bundled solvers; name yours, as in: --solver P1-1.c")
    solver = find_solver(name or DEFAULT, rubric)
    rubric.kind(solver.part).require_fields(solver)
    if name is None and sys.stderr.isatty():
        click.echo(f"msweep: the bundled solver {DEFAULT} is playing; name yours with --solver", err=True)
    settings = Settings(rules or rubric.rules, rubric.limits, require_sandbox=require_sandbox)
    return play_course_game(solver, settings, deal, verbose != 0)
