"""`msweep docs`."""

import sys

import click

from harness.support.manual import TOPICS, for_a_terminal, page


@click.command("docs")
@click.argument("topic", required=False)
def command(topic: str | None) -> None:
    """Read the students' manual. Without TOPIC, list its pages."""
    if topic is None:
        click.echo("Read a page with: msweep docs TOPIC\n")
        for name, subject in TOPICS.items():
            click.echo(f"  {name:15}{subject}")
        return
    show = click.echo_via_pager if sys.stdout.isatty() else click.echo
    show(for_a_terminal(page(topic.lower().removesuffix(".md"))).rstrip())
