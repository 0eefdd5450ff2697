"""The starter kit that `msweep init` writes."""

import os
import re
import shutil
import sysconfig
from pathlib import Path

from harness.errors import InputError
from harness.rubric import FILE_NAME, Rubric, rubric_text

_HERE = Path(__file__).parent
_TEMPLATES = ("Makefile", "P1-1-shell.c", "P1-1-shell.py", "P1-2-shell.asm")


def _command() -> str:
    """Plain `msweep` if the PATH leads to it, so that the kit can be copied to another machine."""
    installed = os.path.join(sysconfig.get_path("scripts"), "msweep")
    needs_path = not shutil.which("msweep") and os.path.exists(installed) and not re.search(r'[$#"`\\\n]', installed)
    return installed if needs_path else "msweep"


def _template(name: str) -> str:
    return (_HERE / f"{name}.in").read_text(encoding="utf-8")


def _words_of_code(source: str, name: str) -> list[str]:
    return (re.sub("#.*", "", source) if name.endswith(".asm") else source).split()


def is_untouched_shell(source: str) -> bool:
    """The comments of assembly are ignored, since they differ between one version's kit and the next."""
    return any(_words_of_code(source, name) == _words_of_code(_template(name), name) for name in _TEMPLATES)


def kit_files(rubric: Rubric) -> dict[str, str]:
    files = {name: _template(name) for name in _TEMPLATES}
    files["Makefile"] = files["Makefile"].replace("@MSWEEP@", _command())
    files["minefield.h"] = (_HERE.parent / "runners" / "c_files" / "minefield.h").read_text(encoding="utf-8")
    files[FILE_NAME] = rubric_text(rubric._replace(seed=None))
    return files


def write_kit(folder: Path, rubric: Rubric) -> dict[str, bool]:
    """Each file's name, and whether it was written: one that exists is left alone."""
    written = {}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in kit_files(rubric).items():
            written[name] = not os.path.lexists(folder / name)
            if written[name]:
                with open(folder / name, "x", encoding="utf-8", newline="\n") as file:
                    file.write(text)
    except OSError as error:
        reason = "it is a file, not a folder" if folder.is_file() else error.strerror
        raise InputError(f"cannot write the kit in {folder}: {reason}") from None
    return written
