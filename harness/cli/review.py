import signal
import threading
from pathlib import Path

import click


@click.command()
@click.argument("folder", type=Path, metavar="DIR")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: 8642, or a free one if it is taken.")
@click.option("--no-browser", is_flag=True, help="Only prints the address.")
def command(folder: Path, port: int | None, no_browser: bool) -> int:
    """Review a class in the browser: style, comments and cases.

    DIR is the results folder of `msweep class`. Whoever has the printed address can change its grades.
    """
    import webbrowser

    from harness.review.server import Server

    server = Server(folder, port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    click.echo(server.address)
    tunnel = f"ssh -N -L {server.port}:127.0.0.1:{server.port} THIS-MACHINE"
    click.echo(f"Open that address. From another machine, first run: {tunnel}\nCtrl-C stops the server.", err=True)
    if not no_browser:
        # A browser in the terminal would hold this call until it ends.
        threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
    server.run()
    click.echo("Every decision is saved. Bringing the gradebook and the feedback up to date...", err=True)
    server.finish()
    return 0
