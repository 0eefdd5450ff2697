import click

from harness.cli import options


@click.command("dap")
@options.rules
def command(rules: str | None) -> None:
    """Serve an editor's debugger for assembly.

    It speaks the Debug Adapter Protocol on stdin and stdout.
    """
    from harness.editor.debugger.serving import serve

    serve(rules)
