"""The commands for editors: `lsp`, `dap` and `extension`."""

from pathlib import Path

import click

from harness.cli import options
from harness.support.text import one_line


@click.command("lsp")
@options.rules
@options.rubric
@options.puzzle
@options.dialect
# Some editors add this to every server's command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def lsp_command(rules: str | None, rubric_path: Path | None, puzzle: str | None, dialect: str | None) -> int:
    """Serve assembly to an editor, as a language server on stdin and stdout."""
    from harness.editor.language.checked_file import Choices
    from harness.editor.language.server import serve
    from harness.model.rubric import names_a_file

    puzzle = str(Path(puzzle).absolute()) if puzzle and names_a_file(puzzle) else puzzle
    return serve(Choices(rules, rubric_path.absolute() if rubric_path else None, puzzle, dialect))


@click.command("dap")
@options.rules
@options.dialect
def dap_command(rules: str | None, dialect: str | None) -> None:
    """Serve an editor's debugger for assembly.

    It speaks the Debug Adapter Protocol on stdin and stdout.
    """
    from harness.editor.debugger.session import serve

    serve(rules, dialect)


@click.command("extension")
@click.option("--out", type=Path, required=True, metavar="PATH", help="A folder, or a file ending in .vsix.")
def extension_command(out: Path) -> int:
    """Write the extension for VS Code."""
    return write_extension(out)


def write_extension(out: Path) -> int:
    from harness.bundles.packed_files import Packed, write_files
    from harness.editor.vscode.vsix import EXTENSION_NAME, extension
    from harness.reports.wording import as_argument

    if out.suffix.lower() == ".zip":
        raise click.UsageError("VS Code installs only a file whose name ends in .vsix")
    path = out if out.suffix.lower() == ".vsix" else out / EXTENSION_NAME
    write_files(path.parent, [Packed(path.name, extension())])
    click.echo(
        f"Wrote {one_line(str(path))}. Install it with: code --install-extension {one_line(as_argument(str(path)))}"
    )
    click.echo('Or in VS Code, run the command "Extensions: Install from VSIX".')
    return 0
