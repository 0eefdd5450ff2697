"""Cases in Python, each in a confined process of its own."""

import ast
import json
import os
import pickle
import re
import secrets
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, cached_property, partial
from typing import Any, TypeVar

from harness.languages.deaths import game_task
from harness.languages.debuggers import PACKAGES, in_foreground
from harness.languages.python.build import compile_python
from harness.languages.python.case_child import STAFF_MAIN, Order
from harness.model.parts import Diagnostic
from harness.parts.checked.cases import Value
from harness.parts.checked.confined import Ran, fault_of, folder_for_debugging, run_confined
from harness.parts.checked.program import ENDED_EARLY, TOOK_STDOUT, Input, Job, Outcome, Program, Tampering
from harness.parts.checked.tampering.common import first_use
from harness.parts.checked.tampering.python import uses_in
from harness.sandbox.box import Files, Sandbox
from harness.support.errors import GraderError
from harness.trials.faults import Fault, FaultKind

DEBUGGER = "pdb"

_DEEPEST_VALUE = 50
_Field = TypeVar("_Field")


def _names_used(node: ast.AST, own: set[str]) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        return [name for alias in node.names for name in (alias.name, f"{node.module}.{alias.name}")]
    if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load):
        whole = [f"{node.value.id}.{node.attr}"] if isinstance(node.value, ast.Name) else []
        return [name for name in (node.attr, *whole) if name.partition(".")[0] not in own]
    return [node.id] if isinstance(node, ast.Name) and node.id not in own else []


def _nodes(source: str) -> list[ast.AST]:
    """There are none if it cannot be parsed."""
    with suppress(SyntaxError, ValueError, RecursionError, MemoryError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return list(ast.walk(ast.parse(source)))
    return []


def _banned_uses(source: str, ban: Sequence[str]) -> list[Diagnostic]:
    """The first use of each module, function or method. The program may define such a name for itself."""
    if not ban:
        return []
    if not (nodes := _nodes(source)):
        return [Diagnostic("error", "the file is too deeply nested to be searched for what is not allowed")]
    own = {each.name for each in nodes if isinstance(each, ast.FunctionDef | ast.ClassDef)}
    own |= {each.arg for each in nodes if isinstance(each, ast.arg)}
    own |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    uses = sorted((getattr(node, "lineno", 0), used) for node in nodes for used in _names_used(node, own))
    first = {name: line for line, used in reversed(uses) for name in ban if f"{used}.".startswith(f"{name}.")}
    errors = [Diagnostic("error", f"{name} is not allowed in this part", line) for name, line in first.items()]
    return sorted(errors, key=lambda error: error.line or 0)


def _uses_in(job: Job, source: str) -> list[Tampering]:
    with suppress(RecursionError):
        if nodes := _nodes(source):
            return list(uses_in(nodes, job))
    return [Tampering(0, "is too deeply nested to be searched")]


def _is_shallow(value: Value, depth: int = _DEEPEST_VALUE) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_is_shallow(item, depth - 1) for item in items)


def _decoded(text: object) -> Value | None:
    """The program can write to the channel too, so anything may come."""
    with suppress(ValueError, RecursionError):
        if isinstance(text, str | bytes) and _is_shallow(value := json.loads(text)):
            return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return None


def _field(report: Any, key: str, kind: type[_Field]) -> _Field:
    value = report.get(key) if isinstance(report, dict) else None
    return value if isinstance(value, kind) else kind()


def _lines(report: Any) -> tuple[int, ...]:
    return tuple(line for line in _field(report, "lines", list)[:50] if isinstance(line, int) and 0 < line < 1 << 31)


def _order(job: Job, given: Input) -> Order:
    staff_files = tuple(job.staff_files)
    return Order(job.file, staff_files, given.args, dict(given.given), given.call, given.arguments, tuple(given.read))


def _sources(job: Job) -> Files:
    return {**job.staff_files, job.file: job.solver.source}


class _PythonProgram(Program):
    def __init__(self, job: Job, sandbox: Sandbox) -> None:
        self._job, self._sandbox = job, sandbox
        self._task = game_task(job.settings.limits)
        self._uses_in = cache(partial(_uses_in, job))
        self.confinement = sandbox.confinement
        for name, data in job.staff_files.items():
            if name.endswith(".py") and (errors := self._errors(data.decode("utf-8-sig", errors="replace"))):
                raise GraderError(f"the staff's file {name} has an error at line {errors[0].line}")
        self.diagnostics = self._errors(job.solver.source) or _banned_uses(job.solver.source, job.ban)

    def _errors(self, source: str) -> list[Diagnostic]:
        code = compile_python(self._sandbox, source, self._job.settings.limits)
        return [code] if isinstance(code, Diagnostic) else []

    def _run(self, given: Input, **orders: Any) -> Ran:
        order = _order(self._job, given)._replace(**orders)
        return run_confined(self._sandbox, self._task._replace(payload=tuple(order)), given, _sources(self._job))

    def run(self, given: Input) -> Outcome:
        word = secrets.token_hex(8) if given.call or STAFF_MAIN in self._job.staff_files else ""
        ran = self._run(given, word=word)
        report = _decoded(ran.report)
        told = _field(report, "values", dict)
        values = {name: _decoded(told[name]) for name in given.read if name in told}
        fault, exception = None, _field(report, "exception", str)[:400]
        if ran.died or exception:
            fault = fault_of(ran, self._task, _field(report, "signs", int), exception, _lines(report))
            if exception.startswith("EOFError"):
                fault = fault._replace(tip="It read more input than the case has.")
        elif unfit := _field(report, "unfit", str):
            fault = Fault(FaultKind.NOT_RUN, unfit[:400])
        elif missing := [name for name in given.read if name not in values]:
            fault = Fault(FaultKind.NOT_RUN, f"The program ended with no global variable {missing[0]}.")
        outcome = ran.outcome._replace(values=values, result=_decoded(_field(report, "result", str)), fault=fault)
        if word and _field(report, "word", str) != word:
            return outcome._replace(interference=ENDED_EARLY)
        if replaced := word and _field(report, "replaced", str)[:60]:
            words = TOOK_STDOUT if replaced == "sys.stdout" else f"replaced {replaced}, which the staff's code uses"
            return outcome._replace(interference=words)
        return outcome

    def tampering(self, has_verdicts: bool, must_free_all: bool) -> Tampering | None:
        if not has_verdicts:
            return None
        return first_use(self._job, self._job.solver.source, self._uses_in) or self._lenient_class

    @cached_property
    def _lenient_class(self) -> Tampering | None:
        report = _decoded(self._run(Input(), tries_equality=True).report)
        names = _decoded(_field(report, "result", str))
        if not (names and isinstance(names, list)):
            return None
        classes = (each for each in _nodes(self._job.solver.source) if isinstance(each, ast.ClassDef))
        line = next((each.lineno for each in classes if each.name in names), 0)
        return Tampering(line, "has a class whose == finds unlike objects equal")

    def printing_line(self, given: Input, offset: int) -> int | None:
        report = _decoded(self._run(given, sought_byte=self._run(given).byte_of(offset)).report)
        return None if _field(report, "exception", str) else next(iter(_lines(report)), None)


@contextmanager
def build(job: Job) -> Iterator[Program]:
    text = "\n".join([job.solver.source, *(data.decode(errors="replace") for data in job.staff_files.values())])
    with Sandbox(job.settings.require_sandbox, python_module=Order.__module__, python_source=text) as sandbox:
        yield _PythonProgram(job, sandbox)


def check_ban(name: str, dialect: str) -> None:
    if not re.fullmatch(r"\w+(\.\w+)*", name):
        raise ValueError(f"{name} is not the name of a Python function or module, such as sorted or statistics")


def debug(job: Job, given: Input) -> int:
    """Opens the case in pdb, unconfined: at its exception, or else at the start of the file or of the function."""
    with build(job) as program:
        if program.diagnostics:
            raise GraderError(f"{job.solver.file} does not build")
        fault = program.run(given).fault
    order = pickle.dumps((tuple(_order(job, given)), given.stdin, bool(fault and fault.kind is FaultKind.CRASH)))
    with folder_for_debugging({**given.files, **_sources(job), "msweep_order": order}) as folder:
        command = [sys.executable, "-m", "harness.languages.python.case_pdb", str(folder), "msweep_order"]
        return in_foreground(command, cwd=PACKAGES, env=os.environ | {"PYTHONHASHSEED": "1"})
