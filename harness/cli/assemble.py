"""`msweep asm`."""

from pathlib import Path

import click

from harness.cli import options


@click.command("asm")
@click.argument("file")
@click.option("--fix", is_flag=True, help="Rewrite it in MiSaSiM's own language, and keep the old one as FILE.orig.")
@options.rules
@options.rubric
@options.puzzle
@options.dialect
@options.text_or_json
def command(
    file: str,
    fix: bool,
    rules: str | None,
    rubric_path: Path | None,
    puzzle: str | None,
    dialect: str | None,
    form: str,
) -> int:
    """Assemble a file without running it, or with --fix rewrite it."""
    import json

    from harness.parts.played.asm_report import assemble_file, assembly_json, assembly_text
    from harness.support.terminal import painter

    rubric, _ = options.local_rubric(rubric_path, puzzle, dialect=dialect)
    rubric = rubric._replace(rules=rules or rubric.rules)
    if fix and any(kind.dialect != "misasim" for kind in rubric.kinds):
        raise click.UsageError("--fix rewrites a file in MiSaSiM's language, so it goes only with the dialect misasim")
    if fix:
        from harness.parts.played.fix_report import fix_file, fix_json, fix_text

        report = fix_file(file, rubric)
        click.echo(json.dumps(fix_json(report)) if form == "json" else fix_text(report, painter()))
        return 0 if report.outcome.fixed.builds else 1
    part, program = assemble_file(file, rubric)
    click.echo(
        json.dumps(assembly_json(part, program)) if form == "json" else assembly_text(part, program, rubric, painter())
    )
    return 0 if program else 1
