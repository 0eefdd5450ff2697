"""The Makefile of a kit for a teacher's own parts."""

import re
import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from harness.assignments.minesweeper.starter_kit import msweep_command
from harness.languages.c import dialect
from harness.model.kind import Kind
from harness.parts.checked.kind import Checked

_TEMPLATE = Path(__file__).with_name("Makefile.in")
_INCLUDED = re.compile(rb'(?m)^\s*#\s*include\s*("[^"]*")')


def makefile(kinds: Sequence[Kind], options: str) -> str:
    """`options` are those that `grade` needs in the kit."""
    in_c = [kind for kind in kinds if isinstance(kind, Checked) and kind.languages == ("c",) and kind.cases]
    taken = {PurePosixPath(path).parts[0] for kind in kinds for path in kind.files}
    products = [_product(kind, taken) for kind in in_c]
    values = {
        "msweep": msweep_command(),
        "language": " ".join(dialect.LANGUAGE),
        "builds": "".join(map(_recipe, in_c, products)),
        "options": options,
        "built": "".join(f" {_words([each])}" for each in products),
    }
    return re.sub(r"@@(\w+)@@", lambda found: values[found[1]], _TEMPLATE.read_text(encoding="utf-8"))


def _is_a_program(kind: Checked) -> bool:
    """If every case calls a function, there need be no main."""
    return not all(case.call for case in kind.cases)


def _product(kind: Checked, taken: set[str]) -> str:
    stem = PurePosixPath(kind.file).stem
    return f"{stem}.o" if not _is_a_program(kind) else f"{stem}.out" if stem in taken else stem


def _recipe(kind: Checked, product: str) -> str:
    folders = sorted({".", *(str(PurePosixPath(path).parent) for path in kind.built_with)})
    file, staff = _words([kind.file]), [path for path in kind.built_with if path.endswith(".c")]
    is_included = any(f'"{kind.file}"'.encode() in _INCLUDED.findall(kind.files[path]) for path in staff)
    inputs = f"{_words(staff if is_included else [kind.file, *staff])} -lm" if _is_a_program(kind) else f"-c {file}"
    headers = " ".join(f"-I{_words([each])}" for each in folders)
    return f"\ttest ! -e {file} || $(CC) $(LANGUAGE) $(CFLAGS) {headers} {inputs} -o {_words([product])}\n"


def _words(paths: Iterable[str]) -> str:
    return " ".join(shlex.quote(f"./{path}" if path[0] in "-@" else path).replace("$", "$$") for path in paths)
