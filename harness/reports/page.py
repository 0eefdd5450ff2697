"""Self-contained HTML pages. Each is a template that extends `base.html`."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from harness.text import printable


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment


def render_page(template: str, **values: Any) -> str:
    return printable(_environment().get_template(template).render(values))
