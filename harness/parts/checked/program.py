"""How a language runs cases: it builds once, and then runs each input. It never sees what is expected."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import PurePosixPath
from types import ModuleType
from typing import NamedTuple

from harness.model.parts import Diagnostic, Solver
from harness.model.settings import Settings
from harness.parts.checked.cases import Case, Value
from harness.support.confinement import Confinement
from harness.trials.faults import Fault

_MODULES = {"c": "c", "python": "python", "mips": "assembly"}
ENDED_EARLY = "ended the run, instead of returning to the code that called it"
TOOK_STDOUT = "closed or replaced stdout, which the staff's code prints to"


class Input(NamedTuple):
    """All that a program is given in one case, and what to read afterwards."""

    args: tuple[str, ...] = ()
    stdin: str = ""
    # By name in the program's folder.
    files: Mapping[str, bytes] = {}
    given: Mapping[str, Value] = {}
    call: str = ""
    arguments: tuple[Value, ...] = ()
    # The labels or globals to read after the run, each with how many items. None reads all that it has.
    read: Mapping[str, int | None] = {}
    # The files to read after the run.
    collect: tuple[str, ...] = ()
    # Those of `read` that hold text, for a language with no types.
    texts: tuple[str, ...] = ()


def input_of(case: Case) -> Input:
    files = {PurePosixPath(path).name: data for path, data in case.files.items()}
    read = {
        name: None if value is None else len(value) if isinstance(value, list) else 1
        for name, value in case.expect.items()
    }
    texts = tuple(name for name, value in case.expect.items() if isinstance(value, str))
    return Input(case.args, case.stdin, files, case.given, case.call, case.arguments, read, tuple(case.writes), texts)


class Outcome(NamedTuple):
    stdout: str = ""
    stderr: str = ""
    exit: int = 0
    # By the names of `Input.read`. An item that was never given a value is None.
    # If that names none, assembly gives every data label whose words the run changed.
    values: Mapping[str, Value] = {}
    # What the called function returned.
    result: Value | None = None
    # Those of `Input.collect` that exist.
    written: Mapping[str, bytes] = {}
    # Why the case fails whatever it gave: a crash, a limit, a missing label, a register that was not restored.
    fault: Fault | None = None
    # What the sanitizers found, if the job asked for them.
    memory_fault: Fault | None = None
    # How the student's code cut short or changed the staff's part of a run that the staff's code began.
    interference: str = ""
    # The source line that last wrote each of `values`, where that is known.
    value_lines: Mapping[str, int] = {}


class Use(NamedTuple):
    """A means of tampering. The line is 0 if it is not known."""

    line: int
    # Such as "uses dup2".
    words: str


class Job(NamedTuple):
    """What to build."""

    solver: Solver
    settings: Settings
    # The name that the rubric gives the file, by which staff's files import or include it.
    file: str
    # The inputs that will be run, for a language that must know of them when it builds.
    inputs: tuple[Input, ...] = ()
    # The files of `with`, by their last names.
    staff_files: Mapping[str, bytes] = {}
    ban: tuple[str, ...] = ()
    sanitize: bool = False
    dialect: str = "misasim"
    # Its headers are those that a ban of "#include" allows.
    starter: str = ""
    conventions: str = "note"
    # Its source. In C, a name of the library that it defines is the student's to define.
    reference: str = ""


class Program(ABC):
    """Its methods raise GraderError or OSError when the failure is not the program's."""

    # An error among them means that it was not built, and is never run.
    diagnostics: list[Diagnostic]
    confinement: Confinement | None = None
    compiler: str = ""

    @abstractmethod
    def run(self, given: Input) -> Outcome:
        """Runs one case from a fresh start."""

    def passes_when_sanitized(self, given: Input, passes: Callable[[Outcome], bool]) -> bool:
        """For the case that ran last, if it passed with no `memory_fault`."""
        return True

    @abstractmethod
    def tampering(self, has_verdicts: bool) -> Use | None:
        """How it could have changed the verdict of the sanitizer, or of a driver, on the case that ran last."""

    def printing_line(self, given: Input, offset: int) -> int | None:
        """The source line that printed the character `Outcome.stdout[offset]`. It may run the case again."""
        return None


def check_ban(language: str, name: str, dialect: str) -> None:
    """Raises ValueError if the language's module has a function of this name, and knows no such thing to ban."""
    if check := getattr(_module(language), "check_ban", None):
        check(name, dialect)


def _module(language: str) -> ModuleType:
    return import_module(f"harness.parts.checked.{_MODULES[language]}")


def built(job: Job) -> AbstractContextManager[Program]:
    """Each language's module has a function `build` with this signature."""
    program: AbstractContextManager[Program] = _module(job.solver.language).build(job)
    return program
