"""How a language runs cases: it builds once, and then runs each input. It never sees what is expected."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager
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
    # How many blocks the program still held at its end, if the sanitizer counted them.
    kept_blocks: int | None = None
    # The source line that last wrote each of `values`, where that is known.
    value_lines: Mapping[str, int] = {}


class Tampering(NamedTuple):
    """Something in a student's file that could change a driver's verdict. The line is 0 if it is not known."""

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
    # The files of `with` by their last names, without the tests that only hidden cases call.
    staff_files: Mapping[str, bytes] = {}
    ban: tuple[str, ...] = ()
    sanitize: bool = False
    dialect: str = "misasim"
    # Its headers are those that a ban of "#include" allows.
    starter: str = ""
    conventions: str = "note"
    # Its source. In C, a name of the library that it defines is the student's to define.
    reference: str = ""
    # Those of the staff's files that hold hidden tests, whole.
    whole_files: Mapping[str, bytes] = {}

    def for_case(self, case: Case) -> "Job":
        """A hidden case is built with the staff's whole files."""
        is_whole = case.hidden and self.whole_files
        return self._replace(staff_files={**self.staff_files, **self.whole_files}, whole_files={}) if is_whole else self

    def staff_text(self, *, of_headers: bool = False) -> str:
        files = (data for name, data in self.staff_files.items() if name.endswith(".h") == of_headers)
        return b"\n".join(files).decode(errors="replace")

    def shared_names(self) -> set[str]:
        """The names by which the staff's code and a student's are meant to meet."""
        names = re.findall(r"\w+", "\n".join([self.starter, self.reference, self.staff_text(of_headers=True)]))
        return {*names, *(name for each in self.inputs for name in (*each.given, *each.read))}


class Program(ABC):
    """Its methods raise GraderError or OSError when the failure is not the program's."""

    # An error among them means that it was not built, and is never run.
    diagnostics: list[Diagnostic]
    confinement: Confinement | None = None
    compiler: str = ""

    @property
    def first_error(self) -> Diagnostic | None:
        return next((each for each in self.diagnostics if each.kind == "error"), None)

    @abstractmethod
    def run(self, given: Input) -> Outcome:
        """Runs one case from a fresh start."""

    def passes_when_sanitized(self, given: Input, passes: Callable[[Outcome], bool]) -> bool:
        """For the case that ran last, if it passed with no `memory_fault`."""
        return True

    @abstractmethod
    def tampering(self, has_verdicts: bool, must_free_all: bool) -> Tampering | None:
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


@contextmanager
def built_for_cases(job: Job) -> Iterator[Callable[[Case | None], Program]]:
    """Gives the program for a case, or without one the first. Hidden tests are built in only for their own cases."""
    with ExitStack() as stack:
        programs: dict[bool, Program] = {}

        def program_for(case: Case | None) -> Program:
            own = job.for_case(case) if case else job
            if (own is job) not in programs:
                programs[own is job] = stack.enter_context(built(own))
            return programs[own is job]

        yield program_for
