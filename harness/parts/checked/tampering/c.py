"""The means in C of reaching a driver's output and variables, or memory that is not the program's."""

import re
from collections.abc import Iterator

from harness.parts.checked.c_source import banned_uses, code_of, declaration_of, outer_names, spliced
from harness.parts.checked.program import Job, Tampering

_AT_MEMORY = ("syscall", "mmap", "mremap", "munmap", "mprotect", "madvise", "dlsym", "dlvsym", "getauxval")
_AT_A_DRIVER = (
    *("dup", "dup2", "dup3", "fcntl", "close", "freopen", "fdopen", "write", "writev", "dprintf", "on_exit"),
    *("setbuf", "setvbuf", "setbuffer"),
    *("signal", "sigaction", "longjmp", "_longjmp", "siglongjmp", "setcontext", "swapcontext"),
)
_PAST_THE_LANGUAGE = (
    r"\b(?:asm|__asm(?:__)?|__builtin_(?:frame|return|eh|longjmp|dwarf)\w*|_IO_\w+|__fpurge)\b"
    r"|\b(?:__executable_start|__data_start|__bss_start|_edata)\b"
)
# A value such as 0xDEADBEEF marks a pointer as unusable.
_ADDRESS = r"\*\s*\)[\s(]*(?:0[xX]0*(?!(?i:dead|ba+d|feed|cafe))[1-9a-fA-F]|[1-9]\d\d)"
_CHANGED_STDOUT = r"\bstdout\s*(?:=(?!=)|->|\[)|(?:(?<!&)&|\*\s*\)?)[\s(]*stdout\b|(?:->|\.)\s*_(?:fileno|flags)\b"
# These leave a driver's output alone.
_HARMLESS = re.compile(
    r"\bsetv?buf(?=\s*\([^,;]{0,99},[\s(]*(?:NULL|0|void\s*\*\s*\)\s*0)\b)|\bfreopen(?=\s*\([^;]{0,500},\s*stdin\s*\))"
)


def uses_in(source: str, job: Job, has_verdicts: bool) -> Iterator[Tampering]:
    code = re.sub(r"[ \t]+", " ", code_of(spliced(source)))
    functions, patterns = [*_AT_MEMORY], [_PAST_THE_LANGUAGE, _ADDRESS]
    mentioned = set(re.findall(r"[A-Za-z_]\w*", code))
    if has_verdicts:
        functions += _AT_A_DRIVER
        patterns += [_CHANGED_STDOUT, *(rf"\b{name}\b" for name in _drivers_variables(code, mentioned, job))]
        code = _HARMLESS.sub("harmless", code)
    for name in mentioned.intersection(functions):
        # What is assigned to and never called is a variable.
        if re.search(rf"\b{name}\s*\(", code) or not re.search(rf"\b{name}\s*(?:=[^=]|->)", code):
            yield from (Tampering(each.line or 0, f"uses {name}") for each in banned_uses(code, [name]))
    first = {found[0]: found.start() for found in reversed([*re.finditer("|".join(patterns), code)])}
    for text, place in first.items():
        name = "a number as an address" if re.match(_ADDRESS, text) else re.findall(r"\w+", text)[0][:60]
        yield Tampering(code.count("\n", 0, place) + 1, f"uses {name}")


def _drivers_variables(code: str, mentioned: set[str], job: Job) -> list[str]:
    """Those that the file can reach: by `extern`, or because the driver includes it."""
    staff = job.staff_text()
    reached = set(re.findall(r"\w+", " ".join(re.findall(r"\bextern\b[^;]*", code))))
    private = outer_names(code_of(staff)) & mentioned - job.shared_names()
    if f'"{job.file}"' in staff:
        reached |= outer_names(code) | {name for name in private if banned_uses(code, [name])}
    return [name for name in private & reached if declaration_of(staff, name)]
