"""Files that msweep writes: whole or not at all, and never over an input, source code or a class's record."""

import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path

from harness.support.errors import InputError

_STDOUT = 1
# A folder that holds both names of a pair is the results folder of a class, of this release or an earlier one.
_SIGNS_OF_A_CLASS = (("record.db", "files"), ("class.json", "files"), ("class.json", "measurements"))


def check_outputs(outputs: Iterable[Path | None], inputs: Iterable[str | Path | None]) -> None:
    """Call before any work. Raises InputError unless each output can be written, and with nothing lost.

    An input may be a folder. One that names no file, such as a bundled solver, is passed over.
    """
    read = [Path(name) for name in inputs if name and os.path.exists(name)]
    checked: list[Path] = []
    for output in filter(None, outputs):
        try:
            objection = _objection(output, read)
        except OSError as error:
            objection = error.strerror or str(error)
        if any(is_same(output, other) for other in checked):
            objection = "two outputs would share that file; give each its own"
        if objection:
            raise InputError(f"cannot write {output}: {objection}")
        checked.append(output)


def check_output_folder(folder: Path, own: Iterable[str] = (), inputs: Iterable[str | Path | None] = ()) -> None:
    """For a folder that is made if need be. `own` names the files and folders in it that will be written."""
    from harness.support.source_signs import has_source_name

    # A class writes its own folder, and nothing else writes in one.
    if results := _results_folder_around(folder if own else folder / "file"):
        raise InputError(f"cannot write to {folder}: {results} is the record of a class; choose a folder outside it")
    if not os.path.isdir(folder):
        if os.path.lexists(folder):
            raise InputError(f"{folder} is a file, and --out must name a folder")
        if has_source_name(folder):
            raise InputError(f"cannot write {folder}: that is a name for source code; choose another")
    written = [folder / name for name in own]
    for name in filter(None, inputs):
        if os.path.exists(name) and any(is_same(path, Path(name)) or is_inside(Path(name), path) for path in written):
            raise InputError(
                f"cannot write to {folder}: {name} is being read, and lies where results go; move it elsewhere"
            )


def _objection(output: Path, inputs: list[Path]) -> str:
    from harness.support.source_signs import has_source_name, holds_source, is_page_or_picture

    target = Path(os.path.realpath(output))
    try:
        found = output.stat()
    except FileNotFoundError:
        found = None
    if found and stat.S_ISDIR(found.st_mode):
        return "it is a folder, not a file"
    if found and not stat.S_ISREG(found.st_mode):
        return ""
    is_own_page = target.suffix.lower() in (".html", ".png") and target.name.lower() != "index.html"
    if (results := _results_folder_around(target)) and not (is_own_page and target.parent == results):
        return f"{results} is the record of a class; choose a name outside it"
    if any(is_same(output, each) for each in inputs):
        return "it is the file being read; choose another name"
    if has_source_name(output) or has_source_name(target):
        return f"{'it is' if found else 'that is a name for'} source code; choose another name"
    if found and found.st_size:
        if holds_source(output):
            return "it holds source code; choose another name"
        if any(is_inside(output, each) for each in inputs) and not is_page_or_picture(output):
            return "it is in the folder being read; choose another name"
    if found and output.is_symlink():
        return "" if os.access(output, os.W_OK) else "Permission denied"
    if not target.parent.is_dir():
        return f"there is no folder {target.parent if output.is_symlink() else output.parent}"
    return "" if os.access(target.parent, os.W_OK) else "Permission denied"


def is_results_folder(path: Path) -> bool:
    return any(os.path.isfile(path / file) and os.path.isdir(path / folder) for file, folder in _SIGNS_OF_A_CLASS)


def _results_folder_around(path: Path) -> Path | None:
    return next(filter(is_results_folder, Path(os.path.realpath(path)).parents), None)


def is_same(first: Path, second: Path) -> bool:
    try:
        return first.samefile(second)
    except OSError:
        return os.path.realpath(first) == os.path.realpath(second)


def is_inside(path: Path, folder: Path) -> bool:
    return any(is_same(parent, folder) for parent in Path(os.path.realpath(path)).parents)


def _is_stdout(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(_STDOUT))
    except OSError:
        return False


def encoded(content: str | bytes) -> bytes:
    return content.encode(errors="backslashreplace") if isinstance(content, str) else content


def write_atomically(path: Path, content: str | bytes) -> None:
    """Raises OSError, and then leaves what was at `path` as it was."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(encoded(content))
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_output(path: Path, content: str | bytes) -> None:
    """Writes to a path that the user named, which may be a device such as /dev/stdout."""
    try:
        if not path.is_symlink() and (path.is_file() or not path.exists()):
            write_atomically(path, content)
        elif _is_stdout(path):
            # Opening it anew would empty a file that stdout is appended to.
            sys.stdout.flush()
            with open(_STDOUT, "wb", closefd=False) as stdout:
                stdout.write(encoded(content))
        else:
            path.write_bytes(encoded(content))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
