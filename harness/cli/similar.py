"""`msweep similar`."""

import os
from pathlib import Path

import click

from harness.cli import options
from harness.cli.output import deliver
from harness.support.errors import InputError
from harness.support.files import check_output_folder, check_outputs, is_inside, is_results_folder, write_output
from harness.support.text import one_line, plural


@click.command("similar")
@click.argument("paths", nargs=-1, required=True, type=Path, metavar="DOWNLOAD...|DIR")
@options.against
@click.option(
    "--starter",
    "starters",
    multiple=True,
    type=Path,
    metavar="FILE",
    help="The course's own starter, which is no evidence. Repeatable.",
)
@click.option("--all", "every_pair", is_flag=True, help="Every pair measured. Default: the flagged and the next five.")
@options.html
@click.option("--export", type=Path, metavar="DIR", help="Also writes the sources as MOSS and JPlag take them.")
@options.text_or_json
@options.parts
@click.option("--layout", default="", metavar="NAME", help="Whose download it is, if its names do not tell.")
@options.rubric
@options.puzzle
@options.jobs
def command(
    paths: tuple[Path, ...],
    against: tuple[Path, ...],
    starters: tuple[Path, ...],
    every_pair: bool,
    html_path: Path | None,
    export: Path | None,
    form: str,
    parts: tuple[str, ...],
    layout: str,
    rubric_path: Path | None,
    puzzle: str | None,
    jobs: int | None,
) -> int:
    """Rank the pairs of a class's programs by how alike they are.

    Give a download, a folder of source files, or the results folder of `class`. The bundled solvers are always
    compared too. Similarity is not proof, and changes no grade.
    """
    import json

    from harness.classroom import similar_request
    from harness.similarity.page import evidence_page
    from harness.similarity.report import comparison_json, comparison_text
    from harness.support.workers import available_cores

    check_outputs([html_path], [*paths, *against, *starters, rubric_path])
    if export:
        _check_export(export, [each for each in (*paths, *against) if not is_results_folder(each)])
    if not (folders := list(filter(is_results_folder, paths))):
        rubric, _ = options.local_rubric(rubric_path, puzzle, must_load=False)
        candidates = similar_request.of_downloads(paths, against, parts, rubric, layout.lower())
    elif paths[1:]:
        raise InputError(f"{folders[0]} is a results folder, so give it alone, or with --against")
    elif rubric_path or puzzle or layout:
        raise InputError(f"{folders[0]} is a results folder, and knows its own rubric, puzzle and layout")
    else:
        candidates = click.get_current_context().with_resource(
            similar_request.of_results_folder(paths[0], against, parts)
        )
    candidates = candidates.with_starters(starters)
    comparison = candidates.comparison(jobs or available_cores())
    if export:
        candidates.remarks.append(_write_layout(export, candidates.layout()))
    for remark in candidates.remarks:
        click.echo(one_line(remark), err=True)
    if form == "json":
        text = json.dumps(comparison_json(comparison, every_pair=every_pair)) + "\n"
    else:
        count = plural(sum(bool(each.students) for each in candidates.programs), "program")
        text = f"Read {count}. {comparison_text(comparison, every_pair=every_pair)}"
    deliver([text], html_path, lambda: evidence_page(comparison, every_pair=every_pair))
    return 0


def _check_export(folder: Path, downloads: list[Path]) -> None:
    if folder.is_file():
        raise InputError(f"{folder} is a file, and --export must name a folder")
    check_output_folder(folder)
    if folder.is_dir() and os.listdir(folder):
        raise InputError(f"cannot write to {folder}: it is not empty, and --export needs a folder of its own")
    if inside := next((each for each in downloads if is_inside(folder, each)), None):
        raise InputError(f"cannot write to {folder}: it is in {inside}, where its files would be taken for students'")


def _write_layout(folder: Path, files: dict[str, str]) -> str:
    for name, text in files.items():
        try:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot write to {folder}: {error.strerror}") from None
        write_output(folder / name, text)
    return f"Wrote {plural(len(files), 'file')} to {folder}."
