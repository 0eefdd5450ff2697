"""`msweep hint`."""

import os
from pathlib import Path

import click

from harness.support.errors import InputError
from harness.support.files import check_outputs, write_output
from harness.support.terminal import wants_colour
from harness.support.text import one_line

_OUTPUT = click.Path(dir_okay=False, path_type=Path)
_PICTURE_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


@click.command("hint")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--mines",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="The total of mines, flagged or not. Needed for minesweepr's text and for a custom game.",
)
@click.option("--format", "output_format", type=click.Choice(["text", "json"]), default="text", show_default=True)
@click.option("--html", type=_OUTPUT, help="Also write a page with the board and the reasons.")
@click.option(
    "--annotate",
    type=_OUTPUT,
    metavar="PICTURE",
    help="Also write the screenshot with the chances on it: .png or .jpg.",
)
def command(file: Path, mines: int | None, output_format: str, html: Path | None, annotate: Path | None) -> int:
    """Show the chances, sure moves and best guess in a position.

    FILE is a .mine file, minesweepr's text, what `msweep play` printed, or a PNG or JPEG screenshot of GNOME Mines.
    Flags are not trusted.
    """
    picture_format = _picture_format(annotate) if annotate else ""
    check_outputs([html, annotate], [file])

    from harness.ordinary.hints import report
    from harness.ordinary.hints.advice import advise
    from harness.ordinary.hints.position_files import read_board

    board, screenshot = read_board(file, mines)
    if annotate and not screenshot:
        raise InputError(f"--annotate draws on a screenshot, and {file} is text: --html draws its board")
    try:
        advice = advise(board)
    except InputError as error:
        raise InputError(" ".join([f"{file}: {error}.", *board.notes])) from None
    if html:
        write_output(html, report.as_html(advice, one_line(file.name)))
    if annotate and screenshot:
        from harness.ordinary.hints.screenshot.annotate import annotated

        write_output(annotate, annotated(screenshot, advice, picture_format))
    click.echo((report.as_json if output_format == "json" else report.as_text)(advice), color=wants_colour())
    return 0


def _picture_format(path: Path) -> str:
    if not path.suffix and os.path.abspath(path).startswith("/dev/"):
        return "PNG"
    if path.suffix.lower() not in _PICTURE_FORMATS:
        ending = f"ends in {path.suffix}" if path.suffix else "has no ending"
        raise InputError(f"--annotate writes .png, .jpg or .jpeg, and {path} {ending}")
    return _PICTURE_FORMATS[path.suffix.lower()]
