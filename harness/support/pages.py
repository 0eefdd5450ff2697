"""Self-contained HTML pages. Each is a template that extends `base.html`."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket

from harness.support.text import printable


class _CompiledTemplates(jinja2.FileSystemBytecodeCache):
    """Kept beside Python's own compiled files, and like those only where that folder can be written."""

    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def _environment(folders: tuple[Path, ...]) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).parent / "templates"]),
        bytecode_cache=_CompiledTemplates(str(Path(__file__).with_name("__pycache__"))),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render_page(template: Path, folders: Sequence[Path] = (), **values: Any) -> str:
    """Fills in a template. What it includes is looked for beside it, in `folders`, and beside `base.html`."""
    return printable(_environment((template.parent, *folders)).get_template(template.name).render(values))
