"""The files that a student of P1-1 starts from."""

import os
import re
import textwrap
from functools import cache
from pathlib import Path

from harness.languages.c import dialect

_HERE = Path(__file__).parent
# Not .c, or it could be taken for the solver in a folder that is handed in whole.
MINEFIELD_SOURCE = "minefield.inc"


@cache
def _text_of(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def msweep_command() -> str:
    """Plain `msweep` if the PATH leads to it, so that the kit can be copied to another machine."""
    import shutil
    import sysconfig

    installed = os.path.join(sysconfig.get_path("scripts"), "msweep")
    needs_path = not shutil.which("msweep") and os.path.exists(installed) and not re.search(r'[$#"`\\\n]', installed)
    return installed if needs_path else "msweep"


def game_files() -> dict[str, str]:
    """What a C solver is built with."""
    source = _text_of("c_files/kit.c").replace('#include "glue_rand.h"\n', _text_of("c_files/glue_rand.h"))
    return {"minefield.h": _text_of("c_files/minefield.h"), MINEFIELD_SOURCE: source}


@cache
def _makefile() -> str:
    text = _text_of("starter/Makefile.in")
    for name in ("LANGUAGE", "NO_WARNINGS", "GCC_WARNINGS", "LATER_WARNINGS", "CLANG_WARNINGS"):
        lines = textwrap.wrap(" ".join(getattr(dialect, name)).replace("#", "\\#"), 100, break_on_hyphens=False)
        text = text.replace(f"@{name}@", " \\\n  ".join(lines))
    return text


def starter_files() -> dict[str, str]:
    return {
        "Makefile": _makefile().replace("@MSWEEP@", msweep_command()),
        **{name: _text_of(f"starter/{name}.in") for name in ("P1-1-shell.c", "P1-1-shell.py")},
        **game_files(),
        **{f".vscode/{name}.json": _text_of(f"starter/{name}.json.in") for name in ("launch", "tasks", "extensions")},
    }
