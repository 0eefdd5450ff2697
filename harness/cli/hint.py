"""`msweep hint`."""

from pathlib import Path

import click

from harness.errors import InputError
from harness.files import write_output
from harness.terminal import wants_colour
from harness.text import one_line

_OUTPUT = click.Path(dir_okay=False, path_type=Path)


@click.command("hint")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--mines",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="The total of mines, flagged or not. Needed for minesweepr's text and a screenshot of a custom game.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--html", type=_OUTPUT, help="Also write a page with the board and the reasons.")
@click.option("--annotate", type=_OUTPUT, metavar="OUT.png", help="Also write the screenshot with the chances on it.")
def command(file: Path, mines: int | None, output_format: str, html: Path | None, annotate: Path | None) -> int:
    """Show the chances, sure moves and best guess in a position.

    FILE is a .mine file, minesweepr's text, or a PNG or JPEG screenshot of GNOME Mines. Flags are not trusted.
    """
    from harness.hints import report
    from harness.hints.advice import advise
    from harness.hints.sources import read_board

    board, screenshot = read_board(file, mines)
    _check_outputs(file, html, annotate)
    if annotate and not screenshot:
        raise InputError(f"--annotate draws on a screenshot, and {file} is text: --html draws its board")
    try:
        advice = advise(board)
    except InputError as error:
        raise InputError(" ".join([f"{file}: {error}.", *board.notes])) from None
    if html:
        write_output(html, report.as_html(advice, one_line(file.name)))
    if annotate and screenshot:
        from harness.hints.screenshot.annotate import annotated

        write_output(annotate, annotated(screenshot, advice))
    click.echo((report.as_json if output_format == "json" else report.as_text)(advice), color=wants_colour())
    return 0


def _check_outputs(file: Path, html: Path | None, annotate: Path | None) -> None:
    for output in (html, annotate):
        if output and output.is_file() and output.samefile(file):
            raise InputError(f"{output} is the file being read: choose another name to write to")
    if html and annotate and html.absolute() == annotate.absolute():
        raise InputError(f"--html and --annotate both name {html}")
