"""`msweep init`."""

from pathlib import Path

import click

from harness.cli import options


@click.command("init")
@click.argument("folder", type=Path, default=".", metavar="[DIR]")
@options.parts
@options.rubric
@options.puzzle
@options.dialect
def command(
    folder: Path, parts: tuple[str, ...], rubric_path: Path | None, puzzle: str | None, dialect: str | None
) -> None:
    """Write a starter kit. Nothing is overwritten."""
    from harness.assignments.registry import read_rubric
    from harness.bundles.kit import handed_out, kit_files, options_in_kit, write_kit
    from harness.bundles.secrets import refuse_bundles_in, refuse_secrets_in
    from harness.model.rubric import FILE_NAME
    from harness.parts.played.handout import handout_of
    from harness.reports.wording import as_argument
    from harness.support.text import one_line

    rubric = whole = read_rubric(rubric_path, puzzle, dialect=dialect)
    sentences: list[str] = []
    if rubric.has_own_parts:
        rubric, sentences = handed_out(rubric)
    elif rubric.puzzle.is_a_file:
        text, sentences = handout_of(rubric.puzzle)
        rubric = rubric._replace(puzzle=rubric.puzzle._replace(text=text))
    elif rubric.puzzle.text:
        sentences = [
            "The kit needs the puzzle's package, which students can read whole. Name its file to give them less."
        ]
    kinds = rubric.parts_named(parts)
    files = kit_files(rubric, kinds)
    refuse_bundles_in(folder)
    if rubric_path and whole.has_own_parts:
        refuse_secrets_in(folder, whole, rubric_path, files)
    for name, written in write_kit(folder, files).items():
        path = one_line(str(folder / name))
        click.echo(f"wrote {path}" if written else f"kept {path}, which was there already")
    copy = folder / rubric.puzzle.file_name
    if rubric.puzzle.is_a_file and not (copy.is_file() and copy.read_bytes() == rubric.puzzle.text.encode()):
        sentences = [
            f"Warning: {one_line(str(copy))} is not the students' copy of this puzzle. It is an older one, or your "
            "own file with the answer. Make the kit in a new folder."
        ]
    for name in (FILE_NAME, *rubric.files) if rubric.has_own_parts else ():
        if not ((folder / name).is_file() and (folder / name).read_bytes() == files[name]):
            sentences.append(
                f"Warning: {one_line(str(folder / name))} is not the students' copy. It is an older one, or your own "
                "with the hidden cases. Make the kit in a new folder."
            )
    for sentence in sentences:
        click.echo(sentence)
    needed = options_in_kit(rubric)
    step, file = kinds[0].first_step(needed), kinds[0].usual_file
    # To rename the shell would replace that work.
    if (folder / file).exists() and file not in files:
        step = f"{file} is there already. Grade it with: msweep grade {file}{needed}"
    click.echo()
    if not folder.samefile("."):
        click.echo(one_line(f"Go to the kit: cd {as_argument(str(folder))}"))
    click.echo(one_line(step))
