from pathlib import Path

import click

from harness.cli import options


@click.command("lsp")
@options.rules
@options.rubric
@options.puzzle
# Some editors add this to every server's command.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command(rules: str | None, rubric_path: Path | None, puzzle: str | None) -> int:
    """Serve assembly to an editor, as a language server on stdin and stdout."""
    from harness.editor.language.checked_file import Choices
    from harness.editor.language.server import serve
    from harness.model.rubric import names_a_file

    puzzle = str(Path(puzzle).absolute()) if puzzle and names_a_file(puzzle) else puzzle
    return serve(Choices(rules, rubric_path.absolute() if rubric_path else None, puzzle))
