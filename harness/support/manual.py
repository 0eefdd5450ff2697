"""The students' manual: some of the pages of docs/, which a wheel holds in a folder of another name."""

import re
from pathlib import Path

from harness.support.errors import GraderError, InputError
from harness.support.text import one_line

INSTALLED_FOLDER = "msweep_manual"
# Only what is named is handed out, since other pages tell how to solve the homework.
TOPICS = {
    "setup": "installing, on Linux, a Mac, Windows or a Chromebook",
    "project": "Minesweeper, from init to a score",
    "rules": "the game, faults, points and limits",
    "debugging": "gdb, lldb, valgrind, pdb and traces",
    "assembly": "instructions, the machine and its metrics",
    "standard-mips": "the dialects of MARS and SPIM",
    "c": "the dialect of C, and which warnings count",
    "editor": "VS Code, Neovim, the live score and the debugger",
    "pages": "replays, the profile and its advice",
    "style": "what msweep counts as style",
    "commands": "every command and option",
}

_ROOT = Path(__file__).parent.parent.parent
_PICTURE = re.compile(r"^!\[.*\n+", re.MULTILINE)
_LINK = re.compile(r"\[((?:[^][]|\[[^][]*])+)]\((?!http)([\w./-]*)(?:#[\w-]*)?\)")


def page(topic: str) -> str:
    if topic not in TOPICS:
        raise InputError(one_line(f"the manual has no topic {topic}; choose from {', '.join(TOPICS)}"))
    for folder in (INSTALLED_FOLDER, "docs"):
        if (path := _ROOT / folder / f"{topic}.md").is_file():
            return path.read_text(encoding="utf-8")
    raise GraderError(f"this copy of msweep lacks the page {topic}.md; install it again")


def for_a_terminal(text: str) -> str:
    """A link to another topic becomes the command that shows it."""

    def unlinked(link: re.Match[str]) -> str:
        topic = link[2].removesuffix(".md")
        return f"{link[1]} (msweep docs {topic})" if topic in TOPICS else link[1]

    return _LINK.sub(unlinked, _PICTURE.sub("", text))
