"""`msweep doctor`."""

import click

from harness.support.text import one_line
from harness.support.version import VERSION


@click.command("doctor")
def command() -> None:
    """Say what this machine can do, and how to install what it lacks."""
    import platform

    from harness.bundles.machine import abilities, install_command

    click.echo(f"msweep {VERSION}, Python {platform.python_version()}, {platform.system()} {platform.machine()}\n")
    found = abilities()
    for each in found:
        click.echo(one_line(f"  {'yes' if each.works else 'no':5}{each.name:20}{each.detail}".rstrip()))
    lacking = [each for each in found if not each.works]
    if cure := install_command(lacking):
        click.echo(f"\nTo install what is missing, run: {cure}")
    click.echo("\nFor more, read: msweep docs setup" if lacking else "\nNothing is missing.")
