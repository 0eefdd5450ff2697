"""The means in C of reaching a driver's output and variables, or memory that is not the program's."""

import re
from collections.abc import Iterator

from harness.parts.checked.c_source import banned_uses, code_of, declaration_of, outer_names, spliced
from harness.parts.checked.program import Job, Use
from harness.parts.checked.tampering.task import shared_names, staff_text

_AT_MEMORY = ("syscall", "mmap", "mremap", "munmap", "mprotect", "madvise", "dlsym", "dlvsym", "getauxval")
_AT_A_DRIVER = (
    *("dup", "dup2", "dup3", "fcntl", "close", "freopen", "fdopen", "write", "writev", "dprintf", "on_exit"),
    *("signal", "sigaction", "longjmp", "_longjmp", "siglongjmp", "setcontext", "swapcontext"),
)
_PAST_THE_LANGUAGE = (
    r"\b(?:asm|__asm(?:__)?|__builtin_(?:frame|return|eh|longjmp|dwarf)\w*|_IO_\w+|__fpurge)\b|##|%:%:"
    r"|\b(?:__executable_start|__data_start|__bss_start|_edata)\b"
)
_ADDRESS = r"\*\s*\)[\s(]*(?:0[xX]0*[1-9a-fA-F]|[1-9]\d\d)"
# To print to stdout, flush it, or give it a buffer of the library's.
_PLAIN_STDOUT = re.compile(
    r"\b(?:v?fprintf|fflush|ferror|fileno)\s*\(\s*stdout\s*[,)]|\bsetv?buf\s*\(\s*stdout\s*,\s*(?:NULL|0)\s*[,)]"
    r"|\b(?:f?putc|fputs|fwrite)\s*\([^;]{0,500},\s*stdout\s*\)"
)


def uses_in(source: str, job: Job, has_verdicts: bool) -> Iterator[Use]:
    code = code_of(spliced(source))
    functions, patterns = [*_AT_MEMORY], [_PAST_THE_LANGUAGE, _ADDRESS]
    mentioned = set(re.findall(r"[A-Za-z_]\w*", code))
    if has_verdicts:
        functions += _AT_A_DRIVER
        patterns += [rf"\b{name}\b" for name in ("stdout", *_drivers_variables(code, mentioned, job))]
        code = _PLAIN_STDOUT.sub(lambda found: found[0].replace("stdout", "stderr"), code)
    for name in mentioned.intersection(functions):
        # What is assigned to and never called is a variable.
        if re.search(rf"\b{name}\s*\(", code) or not re.search(rf"\b{name}\s*(?:=[^=]|->)", code):
            yield from (Use(each.line or 0, f"uses {name}") for each in banned_uses(code, [name]))
    first = {found[0]: found.start() for found in reversed([*re.finditer("|".join(patterns), code)])}
    for text, place in first.items():
        name = "a number as an address" if text.startswith("*") else text[:60]
        yield Use(code.count("\n", 0, place) + 1, f"uses {name}")


def _drivers_variables(code: str, mentioned: set[str], job: Job) -> list[str]:
    """Those that the file can reach: by `extern`, or because the driver includes it."""
    staff = staff_text(job)
    reached = set(re.findall(r"\w+", " ".join(re.findall(r"\bextern\b[^;]*", code))))
    private = outer_names(code_of(staff)) & mentioned - shared_names(job)
    if f'"{job.file}"' in staff:
        reached |= outer_names(code) | {name for name in private if banned_uses(code, [name])}
    return [name for name in private & reached if declaration_of(staff, name)]
