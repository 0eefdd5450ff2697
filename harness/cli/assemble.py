from pathlib import Path

import click

from harness.cli import options


@click.command("asm")
@click.argument("file")
@options.rules
@options.rubric
@options.puzzle
@options.text_or_json
def command(file: str, rules: str | None, rubric_path: Path | None, puzzle: str | None, form: str) -> int:
    """Assemble a file without running it."""
    import json

    from harness.assignments.puzzles.assembling import assemble_file, assembly_json, assembly_text
    from harness.support.terminal import painter

    rubric, _ = options.local_rubric(rubric_path, puzzle)
    part, program = assemble_file(file, rubric._replace(rules=rules or rubric.rules))
    click.echo(json.dumps(assembly_json(part, program)) if form == "json" else assembly_text(part, program, painter()))
    return 0 if program else 1
