"""The C compiler, run inside the sandbox: an #include can quote any file that it may read."""

import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from harness.languages.c import dialect, directives
from harness.languages.c.dialect import only_gcc_builds
from harness.model.parts import Diagnostic, Topic
from harness.model.settings import Limits
from harness.sandbox.box import Files, Sandbox, require_posix
from harness.sandbox.folders import open_to_others
from harness.sandbox.process import CLOCK, CPU, OUTPUT, Ending, Process
from harness.sandbox.protocol import Task
from harness.support.confinement import Confinement, Demand
from harness.support.errors import GraderError
from harness.support.text import MIB

OUTPUT_FILE = "program"
_PROBE = "#include <stdio.h>\nint main(void) { return 0; }\n"
_SECONDS_FOR_A_PROBE = 60
_CURE = "Install gcc and the C library's headers, or name another compiler with CC"
# clang defines gcc's too.
_VERSION_MACROS = {
    "clang": ("__clang_major__", "__clang_minor__", "__clang_patchlevel__"),
    "gcc": ("__GNUC__", "__GNUC_MINOR__", "__GNUC_PATCHLEVEL__"),
}
_MOST_DIAGNOSTICS = 200
_PARTS_OF_A_TOOLCHAIN = ("bin", "include", "lib", "lib64", "libexec", "*-linux-*")
_ALSO_READ = ("/bin", "/etc/alternatives", "/etc/ld.so.conf", "/etc/ld.so.conf.d")
_DIAGNOSTIC = re.compile(r"([^\s:<][^:]*):(\d+):(?:(\d+):)? (?:fatal )?(error|warning|note): (.*)", re.IGNORECASE)
_LINKER_COMPLAINT = re.compile(r"(undefined reference to|multiple definition of|duplicate symbol|undefined symbol).*")
# Apple's linker puts the name below a heading.
_UNDEFINED_ON_MACOS = re.compile(r'^Undefined symbols.*\n[ \t]*"_(\w+)".*', re.MULTILINE)
_INCLUDED = re.compile(r"^\.+ (.*)\n", re.MULTILINE)
_GUARD_ADVICE = re.compile(r"^Multiple include guards may be useful for:\n(?:[./][^:\n]*\n)*", re.MULTILINE)
_OUT_OF_MEMORY = re.compile(r"^\S*:? ?(out of memory|virtual memory exhausted|LLVM ERROR: out of memory)", re.MULTILINE)
_OUT_OF_REACH = re.compile(r"relocation (truncated to fit|\S+ out of range)")
# Of gcc's and clang's temporary files. Left in, they would make each run's report differ.
_RANDOM_NAME = re.compile(r"\./(cc[A-Za-z0-9]{6}|[\w-]{1,40}-[0-9a-f]{6})(?=\.)")
_MISSING_HEADER = re.compile(r"(.+): No such file or directory|'(.+)' file not found.*")
_HEADERS_OF_WINDOWS = ("conio.h", "windows.h")


class Compiled(NamedTuple):
    # Empty if it does not build.
    program: bytes
    diagnostics: list[Diagnostic]
    confinement: Confinement


class _Model(NamedTuple):
    family: str
    version: tuple[int, ...]


def compiler_command() -> tuple[str, ...]:
    require_posix()
    try:
        name, *options = shlex.split(os.environ.get("CC", "")) or ["gcc"]
    except ValueError as error:
        raise GraderError(f"CC cannot be read as a command: {error}") from None
    if not (path := shutil.which(name)):
        raise GraderError(f"no C compiler: {name} was not found. Install gcc, or name another with CC")
    return os.path.abspath(path), *(each for each in options if not dialect.ABOUT_WARNINGS.fullmatch(each))


def _broken(compiler: str, complaint: str) -> GraderError:
    reason = complaint.strip().partition("\n")[0][:200] or "it gave nothing"
    return GraderError(f"the C compiler {compiler} does not work here: {reason}. {_CURE}")


@cache
def _model(command: tuple[str, ...]) -> _Model:
    """Asks the preprocessor, since the `gcc` of macOS is clang."""
    try:
        done = subprocess.run(
            [*command, "-dM", "-E", "-xc", os.devnull],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_SECONDS_FOR_A_PROBE,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise _broken(command[0], getattr(error, "strerror", "it does not answer")) from None
    macros = dict(re.findall(r"^#define (\w+) (\d+)$", done.stdout, re.MULTILINE))
    for family, names in _VERSION_MACROS.items():
        if all(name in macros for name in names):
            return _Model(family, tuple(int(macros[name]) for name in names))
    raise _broken(command[0], done.stderr or "it is neither gcc nor clang")


def compiler_name() -> str:
    """Such as "gcc 12.2.0", with any options from CC."""
    command = compiler_command()
    family, version = _model(command)
    return " ".join([family, ".".join(map(str, version)), *command[1:]])


def compiler_identity() -> str:
    """Changes when the compiler does. Empty if there is none."""
    try:
        return compiler_name()
    except GraderError:
        return ""


def warning_options() -> tuple[str, ...]:
    """For the build whose warnings are shown. Any other takes dialect.NO_WARNINGS. -H lists the included files."""
    family, version = _model(compiler_command())
    if family == "clang":
        return "-H", "-fno-caret-diagnostics", *dialect.CLANG_WARNINGS
    later = [f"-Wno-{name}" for name, since in dialect.LATER_WARNINGS.items() if version[0] >= since]
    lenient = [dialect.GCC_LENIENT] if version[0] >= dialect.FIRST_STRICT_GCC else []
    return "-H", *dialect.GCC_WARNINGS, *later, *lenient


def _toolchain(compiler: str) -> list[str]:
    """The compiler, and the usual folders of the system and of its own installation."""
    real = Path(compiler).resolve()
    prefixes = {
        Path("/usr"),
        Path("/usr/local"),
        *(each.parent.parent for each in (Path(compiler), real) if each.parent.name == "bin"),
    }
    folders = [str(path) for prefix in prefixes for part in _PARTS_OF_A_TOOLCHAIN for path in prefix.glob(part)]
    return [str(real), *folders, *_ALSO_READ]


def bare_environment(compiler: str) -> dict[str, str]:
    return {"PATH": f"{os.path.dirname(compiler)}:/usr/local/bin:/usr/bin:/bin", "TMPDIR": ".", "CCACHE_DISABLE": "1"}


def compile_c(
    files: Files,
    arguments: Sequence[str],
    limits: Limits,
    require_sandbox: Demand,
    staff_files: Sequence[str] = (),
    drivers: Sequence[str] = (),
) -> Compiled:
    """The first of `files` is the student's. `arguments` names the files to compile, with the options.

    `drivers` are the staff's files that include a student's header, so that an error in one is the student's.
    """
    compiler, *options = compiler_command()
    options += [*dialect.LANGUAGE, *directives.OPTIONS, "-ftabstop=1"]
    command = (compiler, *options, *arguments, "-o", OUTPUT_FILE)
    student_file, *our_files = files
    if isinstance(source := files[student_file], str):
        files = {**files, student_file: directives.disarmed(source)}
    seconds = limits.compiler_seconds
    task = Task(
        seconds, seconds, limits.compiler_mib << 20, 4 * MIB, command, tuple(bare_environment(compiler).items())
    )
    with Sandbox(
        require_sandbox, compiler_paths=_toolchain(compiler), same_user=not open_to_others(compiler)
    ) as sandbox:
        program, messages, ending = sandbox.run(task, _outcome, {**files, **directives.FILES})
        if not program:
            # A compiler that cannot build anything must not become a student's zero.
            probe = task._replace(
                command=(compiler, *options, "probe.c", "-o", OUTPUT_FILE),
                cpu_seconds=_SECONDS_FOR_A_PROBE,
                clock_seconds=_SECONDS_FOR_A_PROBE,
            )
            works, complaint, _ = sandbox.run(probe, _outcome, {"probe.c": _PROBE, **directives.FILES})
            if not works:
                raise _broken(compiler, complaint)
    included = _INCLUDED.findall(messages)
    messages = _UNDEFINED_ON_MACOS.sub(r"undefined symbol: _\1", _GUARD_ADVICE.sub("", _INCLUDED.sub("", messages)))
    about_theirs, about_ours = _split_messages(messages, [name for name in our_files if name not in drivers])
    if error := re.search(r"([^/\n:]*):(\d+):(?:\d+:)? (?:fatal )?error: (.*)", about_ours):
        if error[1] in staff_files:
            raise GraderError(f"the staff's file {error[1]} has an error at line {error[2]}: {error[3][:200]}")
        raise GraderError(f"the C compiler {compiler} cannot build msweep's own code: {error[3][:200]}. {_CURE}")
    diagnostics = [_with_header_advice(each, files) for each in _diagnostics(about_theirs, student_file)]
    if any(Path(path).name == student_file and path not in (student_file, f"./{student_file}") for path in included):
        diagnostics.append(Diagnostic("warning", "the file includes itself by another path, which can hide warnings"))
    if not program and isinstance(source, str) and (doubt := only_gcc_builds(source, diagnostics)):
        raise GraderError(f"{doubt}, which gcc builds and {compiler_name()} does not. Change it, or name gcc with CC")
    if not program and (reason := _reason_for_failing(messages, ending, limits, diagnostics)):
        diagnostics.insert(0, Diagnostic("error", reason))
    return Compiled(program, diagnostics, sandbox.confinement)


def _outcome(process: Process) -> tuple[bytes, str, Ending]:
    ending = process.wait()
    built = Path(process.folder, OUTPUT_FILE)
    succeeded = not ending.status and not ending.limit and built.is_file()
    messages = _RANDOM_NAME.sub("temporary", process.output(of_stderr=True).decode(errors="replace"))
    return built.read_bytes() if succeeded else b"", messages, ending


def _with_header_advice(diagnostic: Diagnostic, files: Files) -> Diagnostic:
    if diagnostic.kind != "error" or not (missing := _MISSING_HEADER.fullmatch(diagnostic.message)):
        return diagnostic
    header, source = missing[1] or missing[2], next(iter(files.values()))
    name = PureWindowsPath(header).name.lower()
    if name in files and name.endswith(".h"):
        return diagnostic._replace(tip=f'write: #include "{name}"')
    if name in _HEADERS_OF_WINDOWS or not isinstance(source, str) or f'"{header}"' not in source:
        return diagnostic
    return diagnostic._replace(
        message=f"{header} cannot be included: only this one file is built, as the handout says",
        tip=f"paste the text of {header} in place of this #include",
        topic=Topic.OWN_HEADER,
    )


def _split_messages(messages: str, our_files: list[str]) -> tuple[str, str]:
    """A warning or an error in one of our C files, even a prebuilt one, is never held against the student."""
    ours = {f"{name[:-2]}.c" for name in our_files if name.endswith((".c", ".o"))}
    # A header that is named after one of them belongs to it.
    ours |= {name for name in our_files if f"{name.partition('_')[0]}.c" in ours}
    lines = messages.splitlines()
    about_ours = [line for line in lines if (found := _DIAGNOSTIC.fullmatch(line)) and Path(found[1]).name in ours]
    return "\n".join(line for line in lines if line not in about_ours), "\n".join(about_ours)


def _reason_for_failing(messages: str, ending: Ending, limits: Limits, diagnostics: list[Diagnostic]) -> str:
    if ending.limit in (CPU, CLOCK):
        return f"the compiler ran past its limit of {limits.compiler_seconds:g} s"
    if _OUT_OF_MEMORY.search(messages):
        return f"the compiler ran past its limit of {limits.compiler_mib} MiB of memory"
    if ending.limit == OUTPUT:
        return "the compiler was stopped after 4 MiB of messages"
    if any(each.kind == "error" for each in diagnostics):
        return ""
    if _OUT_OF_REACH.search(messages):
        return "the global arrays are too large to link: together they pass 2 GiB"
    reason = f"the compiler failed: {' '.join(messages.split())[:300] or f'status {ending.status}'}"
    if not ending.evidence.watched:
        # With no error in the file and no watch, nothing shows that the host did not kill one of its stages.
        raise GraderError(reason)
    return reason


def _diagnostics(messages: str, student_file: str) -> list[Diagnostic]:
    diagnostics: list[Diagnostic] = []
    # A message about a header comes after one that says which of the student's lines led there.
    leads_from = re.compile(rf"(?:from|at) {re.escape(student_file)}:(\d+)")
    context = None
    for text in messages.splitlines():
        if found := _DIAGNOSTIC.fullmatch(text):
            file, line, column, kind, message = found.groups()
            kind = "note" if kind == "warning" and dialect.ONLY_OF_CLANG.match(message) else kind
            if file.removeprefix("./") == student_file:
                diagnostics.append(Diagnostic(kind.lower(), message[:500], int(line) or None, int(column or 0) or None))
            elif kind != "note":
                diagnostics.append(Diagnostic(kind.lower(), f"{message[:500]} (in {os.path.basename(file)})", context))
        elif re.match(r"\s*\d*\s+\|", text):
            continue
        elif found := leads_from.search(text):
            context = int(found[1])
        elif found := _LINKER_COMPLAINT.search(text):
            diagnostics.append(Diagnostic("error", found[0].partition(";")[0][:500]))
    unique = list(dict.fromkeys(diagnostics))
    # Errors and warnings decide the score, so only notes are left out.
    return (
        unique
        if len(unique) <= _MOST_DIAGNOSTICS
        else sorted(unique, key=lambda each: ("error", "warning", "note").index(each.kind))[:_MOST_DIAGNOSTICS]
    )
