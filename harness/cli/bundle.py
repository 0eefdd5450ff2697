"""`msweep bundle`."""

from pathlib import Path

import click
from click.core import ParameterSource

from harness.cli import options
from harness.cli.editors import write_extension
from harness.model.rubric import default_puzzle
from harness.support.errors import InputError
from harness.support.text import one_line


@click.command("bundle")
@click.argument("platform", type=click.Choice([*options.PLATFORMS, "student", "vscode"]))
@click.option("--out", type=Path, required=True, metavar="PATH", help="A folder, or a file ending in .zip or .vsix.")
@options.parts
@options.trials
@options.seed
@options.fields
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@options.visibility
@click.option("--image", default="", metavar="NAME", help="PrairieLearn's image, built from the bundle's Dockerfile.")
@options.require_sandbox
@options.unconfined
def command(
    platform: str,
    out: Path,
    parts: tuple[str, ...],
    trials: int | None,
    seed: int | None,
    fields_path: Path | None,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    visibility: str | None,
    image: str,
    require_sandbox: bool,
    unconfined: bool,
) -> int:
    """Write a ready autograder for a platform.

    It expects the assignment's usual parts unless --part says otherwise. `student` writes the wheel to hand to
    students, which holds no solver and no command for staff. `vscode` writes the extension for VS Code.
    """
    if platform == "student":
        return _write_wheel(out)
    if platform == "vscode":
        _refuse_options("the extension")
        return write_extension(out)

    from harness.bundles.packed_files import write_files
    from harness.bundles.platforms import Order, earlier_seed, make_bundle, placed, target_of
    from harness.bundles.secrets import kit_around
    from harness.model.plan import make_plan

    visibility = options.check_visibility(visibility, platform)
    if image and platform != "prairielearn":
        raise click.UsageError("--image is for prairielearn alone")
    if unconfined and require_sandbox:
        raise click.UsageError("give --unconfined or --require-sandbox, not both")
    given, rubric_file = options.local_rubric(rubric_path, puzzle, dialect=dialect)
    if platform != "github":
        given.require_whole(rubric_file)
    is_open = seed is None and given.seed is None and platform in options.WITH_A_SECRET
    kept = earlier_seed(platform, target_of(platform, out)) if is_open else None
    rubric = make_plan(given.with_fields_of(fields_path), rules, trials, seed if kept is None else kept).rubric
    if platform == "github":
        # The rubric may be the one that grades the class.
        rubric = rubric._replace(seed=seed, fields=rubric.fields if fields_path else ())
    order = Order(platform, rubric, rubric.parts_named(parts), visibility, require_sandbox, image, unconfined)
    files, steps = make_bundle(order)
    folder, files = placed(platform, files, out)
    if order.has_secret and (kit := kit_around(folder, rubric_file)):
        raise InputError(f"{kit} is a kit for students, who must not get this bundle; give an --out outside it")
    write_files(folder, files, [rubric_file, str(fields_path or ""), rubric.puzzle.name])

    written = one_line(str(folder if files[1:] else folder / files[0].name))
    is_named = rubric.puzzle.name != default_puzzle() and not rubric.has_own_parts
    task = f" on the puzzle {one_line(rubric.puzzle.name)}" if is_named else ""
    task += "" if rubric.has_only_cases else f" under the {rubric.rules} rules"
    click.echo(f"Wrote {written}, which grades {' and '.join(order.parts)}{task}.")
    if rubric_file:
        click.echo(f"Rubric: {one_line(rubric_file)}.")
    if platform != "github" and rubric.has_only_cases:
        steps.append("Keep it from students: it has every case and reference.")
    elif platform != "github":
        which = "the earlier bundle's" if kept is not None else "a newly drawn" if is_open else "the"
        more = ", and the bundle has every case and reference" * rubric.has_own_parts
        steps.append(f"Keep it from students: its rubric.toml holds {which} seed{more}.")
    click.echo("\n".join(f"- {step}" for step in steps))
    return 0


def _refuse_options(bundle: str) -> None:
    context = click.get_current_context()
    for option in context.command.params[2:]:
        if context.get_parameter_source(option.name or "") is ParameterSource.COMMANDLINE:
            raise click.UsageError(f"{bundle} takes no {option.opts[0]}")


def _write_wheel(out: Path) -> int:
    from harness.bundles.kit import code_in_kit
    from harness.bundles.packed_files import Packed, write_files
    from harness.bundles.secrets import kit_around, refuse_bundles_in
    from harness.bundles.wheel import WHEEL_NAME, student_wheel

    _refuse_options("the student wheel")
    path = out if out.suffix.lower() in (".whl", ".zip") else out / WHEEL_NAME
    if kit := kit_around(path.parent):
        refuse_bundles_in(kit)
    code = code_in_kit(path.parent)
    write_files(path.parent, [Packed(path.name, student_wheel(code.values()))])
    click.echo(f"Wrote {one_line(str(path))}, which holds no solver. Students run: pip install {WHEEL_NAME}")
    if code:
        click.echo(f"With this wheel, the kit's {one_line(', '.join(code))} will run without --rubric.")
    if path.name != WHEEL_NAME:
        click.echo("pip reads the version from a wheel's name, so give the file that name before you hand it out.")
    return 0
