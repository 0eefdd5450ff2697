"""The options with which `play` and `arena` choose a board."""

import re
from collections.abc import Callable
from typing import TypeVar

import click

from backend.classic import PRESETS, FirstClick, Setup
from backend.field import MAX_SIDE, FieldError
from harness.support.errors import InputError

Command = TypeVar("Command", bound=Callable[..., int])


def board_options(first_click: FirstClick) -> Callable[[Command], Command]:
    options = [
        click.option(
            "--preset", type=click.Choice(list(PRESETS)), help="9x9 with 10 mines, 16x16 with 40, or 30x16 with 99."
        ),
        click.option("--size", metavar="WxH", help=f"Columns by rows, up to {MAX_SIDE}x{MAX_SIDE}."),
        click.option("--mines", type=int, metavar="N", help="The number of mines."),
        click.option(
            "--first-click",
            type=click.Choice([rule.value for rule in FirstClick]),
            default=first_click.value,
            show_default=True,
            help="The first square is never a mine, always a zero, or unprotected.",
        ),
    ]

    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def chosen_setup(default: Setup, preset: str | None, size: str | None, mines: int | None, first_click: str) -> Setup:
    """--size and --mines each replace their part of the preset. A size alone keeps the preset's density."""
    base = PRESETS[preset] if preset else default
    width, height = (base.width, base.height) if size is None else _parse_size(size)
    if mines is None:
        mines = round(base.mines * width * height / (base.width * base.height))
    try:
        return Setup(width, height, mines, FirstClick(first_click))
    except FieldError as error:
        raise InputError(str(error)) from None


def _parse_size(size: str) -> tuple[int, int]:
    found = re.fullmatch(r"\s*(\d{1,9})\s*(?:[xX\u00d7]\s*(\d{1,9})\s*)?", size)
    if not found:
        raise InputError(f"--size is columns by rows, as in 30x16, not {size[:40]!r}")
    return int(found[1]), int(found[2] or found[1])
