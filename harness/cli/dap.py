import click


@click.command("dap")
def command() -> None:
    """Serve an editor's debugger for assembly.

    It speaks the Debug Adapter Protocol on stdin and stdout.
    """
    from harness.editor.debugger.serving import serve

    serve()
