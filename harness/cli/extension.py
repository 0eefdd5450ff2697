from pathlib import Path

import click

from harness.support.text import one_line


@click.command("extension")
@click.option("--out", type=Path, required=True, metavar="PATH", help="A folder, or a file ending in .vsix.")
def command(out: Path) -> int:
    """Write the extension for VS Code."""
    return write_extension(out)


def write_extension(out: Path) -> int:
    from harness.bundles.packing import Packed, write_files
    from harness.editor.vscode.packing import EXTENSION_NAME, extension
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
