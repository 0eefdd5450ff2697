"""The confined side of a Python program that is checked by cases. It reports one JSON object on the channel."""

import ast
import builtins
import gc
import io
import json
import os
import random
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, NoReturn

from harness.languages import channel
from harness.languages.python.child import build, solver_frames
from harness.languages.python.equality import lenient_classes
from harness.sandbox.protocol import CHANNEL_OUT

# A staff file of this name is the program, and imports the student's.
STAFF_MAIN = "main.py"
_GIVEN = "__msweep_given__"


class Order(NamedTuple):
    """The student's file and the staff's are in the working folder."""

    file: str
    staff_files: tuple[str, ...]
    args: tuple[str, ...]
    given: dict[str, Any]
    call: str
    arguments: tuple[Any, ...]
    read: tuple[str, ...]
    # Stop at the line that prints this byte.
    sought_byte: int | None = None
    # Sent back unless it is the student's code that ends the run.
    word: str = ""
    # Only import the file, and name its classes that find unlike objects equal.
    tries_equality: bool = False


class Unfit(BaseException):
    """The program lacks what the case sets, reads or calls."""


def _with_given(tree: ast.Module, given: dict[str, Any]) -> ast.Module:
    """A given value takes the place of the first that the file's top level assigns to that name."""
    waiting, body = set(given), []
    for statement in tree.body:
        body.append(statement)
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            targets = statement.targets if isinstance(statement, ast.Assign) else [statement.target]
            stored = (each for target in targets for each in ast.walk(target) if isinstance(each, ast.Name))
            for name in sorted(waiting & {each.id for each in stored if isinstance(each.ctx, ast.Store)}):
                waiting.remove(name)
                body.append(added := ast.parse(f"{name} = {_GIVEN}[{name!r}]").body[0])
                for node in ast.walk(added):
                    ast.copy_location(node, statement)
    if waiting:
        raise Unfit(f"The file gives no value to {min(waiting)} at its top level.")
    return ast.Module(body, [])


def _tree(file: str) -> ast.Module:
    with open(file, "rb") as source:
        return ast.parse(source.read(), file)


class Sources:
    """Loads the staff's files as they were before the student's code ran, whatever that writes to the folder."""

    def __init__(self, order: Order) -> None:
        self.staff = {name: _tree(name) for name in order.staff_files if name.endswith(".py")}
        self._files = {*self.staff, order.file}
        # A driver comes first, so that no function of the student's can stand in for it.
        drivers = (
            name
            for name, tree in self.staff.items()
            if any(isinstance(each, ast.FunctionDef) and each.name == order.call for each in tree.body)
        )
        self.driver = next(drivers, "") if order.call else STAFF_MAIN * (STAFF_MAIN in self.staff)

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if f"{name}.py" in self._files else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes it."""

    def exec_module(self, module: ModuleType) -> None:
        self.load(f"{module.__name__}.py", module, {})

    def load(self, file: str, module: ModuleType, given: dict[str, Any]) -> None:
        tree = _with_given(self.staff.get(file) or _tree(file), given)
        sys.modules[module.__name__] = module
        vars(module).update({"__file__": os.path.abspath(file) if file in self.staff else file, _GIVEN: given})
        exec(compile(tree, file, "exec", dont_inherit=True), vars(module))


def module_for(order: Order) -> ModuleType:
    is_imported = order.call or order.tries_equality or STAFF_MAIN in order.staff_files
    return ModuleType(order.file.removesuffix(".py") if is_imported else "__main__")


def perform(
    order: Order,
    module: ModuleType,
    sources: Sources,
    invoke: Callable[..., Any] = lambda call, *values: call(*values),
) -> Any:
    """Runs the program, or loads it and returns what the function does."""
    sys.argv = [order.file, *order.args]
    sys.meta_path.insert(0, sources)
    sys.path.append(os.getcwd())
    random.seed(0)
    if order.tries_equality:
        with suppress(BaseException):
            sources.load(order.file, module, {})
        return lenient_classes(module)
    sources.load(order.file, module, order.given)
    if not order.call:
        if sources.driver:
            sources.load(STAFF_MAIN, ModuleType("__main__"), {})
        return None
    if sources.driver:
        module = import_module(sources.driver.removesuffix(".py"))
    if not callable(function := vars(module).get(order.call)):
        raise Unfit(f"The file has no function {order.call}.")
    return invoke(function, *order.arguments)


def _plain(value: Any) -> Any:
    if isinstance(value, set | frozenset):
        return sorted(value)
    return value.tolist() if hasattr(value, "tolist") else f"<{type(value).__name__}>"


def _as_json(value: Any) -> str:
    try:
        return json.dumps(value, default=_plain)
    except (TypeError, ValueError, RecursionError):
        return json.dumps(f"<{type(value).__name__}>")


def _end(report: dict[str, Any], status: int) -> NoReturn:
    with open(CHANNEL_OUT, "w", closefd=False) as out:
        out.write(json.dumps(report))
    os._exit(status)


class _Seeker(io.RawIOBase):
    """In place of stdout, it finds the line that prints a byte."""

    def __init__(self, order: Order, left: int) -> None:
        self._file, self._left = order.file, left

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self._left -= len(data)
        if self._left < 0:
            _end({"lines": [frame.f_lineno for frame in solver_frames(sys._getframe(), self._file)[:1]]}, 0)
        return len(data)


def _about(error: BaseException, order: Order) -> dict[str, Any]:
    lines, entry, place = [], error.__traceback__, ""
    while entry:
        file = entry.tb_frame.f_code.co_filename
        lines += [entry.tb_lineno] * (file == order.file)
        place = f" (in {file}, line {entry.tb_lineno})" if file in order.staff_files else place
        entry = entry.tb_next
    detail = ""
    with suppress(Exception):
        detail = " ".join(str(error)[:300].split())
    signs = channel.OUT_OF_MEMORY * isinstance(error, MemoryError)
    signs |= channel.STACK_OVERFLOW * isinstance(error, RecursionError)
    exception = f"{type(error).__name__}{detail and ': '}{detail}{'' if lines else place}"
    return {"exception": exception, "signs": signs, "lines": lines[::-1][: channel.MOST_CALLERS]}


def _replaced_names(order: Order, built_in: dict[str, Any], trees: dict[str, ast.Module]) -> Iterator[str]:
    """The names that the staff's code relies on, and that the student's has given another meaning."""

    def is_students(value: Any) -> bool:
        return isinstance(value, FunctionType) and value.__code__.co_filename.rpartition("/")[2] == order.file

    # A driver may itself replace a built-in, such as input.
    mentioned = (
        getattr(each, "attr", getattr(each, "value", "")) for tree in trees.values() for each in ast.walk(tree)
    )
    drivers_own = {each for each in mentioned if isinstance(each, str)}
    for name, value in built_in.items():
        now = vars(builtins).get(name)
        is_drivers = not drivers_own.isdisjoint((name, f"builtins.{name}")) and not is_students(now)
        if name[0] != "_" and now is not value and not is_drivers:
            yield name
    if unittest := sys.modules.get("unittest"):
        for owner in (unittest, unittest.TestCase, unittest.TestResult):
            yield from (f"unittest's {name}" for name, value in vars(owner).items() if is_students(value))
    for file, tree in trees.items():
        if module := sys.modules.get("__main__" if file == STAFF_MAIN else file.removesuffix(".py")):
            nodes = list(ast.walk(tree))
            imported = {each.asname or each.name for each in nodes if isinstance(each, ast.alias)}
            imported |= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
            own = {each.name for each in tree.body if isinstance(each, ast.FunctionDef) and not each.decorator_list}
            names = set() if "*" in imported else {*own, *built_in} - imported
            yield from (name for name in sorted(names) if is_students(vars(module).get(name)))


def main(payload: str | tuple[Any, ...]) -> None:
    """Builds a source, or runs one case."""
    if isinstance(payload, str):
        build(payload)
    order = Order(*payload)
    sys.stdin, stdout, stderr = (
        open(number, mode, encoding="utf-8", errors="replace", closefd=False)  # noqa: SIM115
        for number, mode in enumerate("rww")
    )
    if order.sought_byte is not None:
        stdout = io.TextIOWrapper(_Seeker(order, order.sought_byte), "utf-8", "replace", write_through=True)  # type: ignore[type-var]
    sys.stdout, sys.stderr = stdout, stderr
    module, status = module_for(order), 0
    report: dict[str, Any] = {"word": order.word}
    built_in, output = dict(vars(builtins)), os.fstat(1)
    sources = Sources(order)
    if sources.driver:
        # It may hold the answers.
        os.unlink(sources.driver)
    # Freed to make room for the report, if the program has taken all the memory.
    reserve = bytes(1 << 20)
    try:
        report["result"] = _as_json(perform(order, module, sources))
    except Unfit as unfit:
        report["unfit"] = str(unfit)
    except SystemExit as leaving:
        if _about(leaving, order)["lines"]:
            del report["word"]
        if not isinstance(leaving.code, int | None):
            print(leaving.code, file=stderr)
        status = leaving.code & 0xFF if isinstance(leaving.code, int) else int(leaving.code is not None)
    except BaseException as error:
        del reserve
        report, status = _about(error, order), 1
    if sources.staff and report.get("word"):
        report["replaced"] = "sys.stdout"
        with suppress(OSError):
            if sys.stdout is stdout and not stdout.closed and os.path.samestat(os.fstat(1), output):
                report["replaced"] = next(_replaced_names(order, built_in, sources.staff), "")
    report["values"] = {name: _as_json(vars(module)[name]) for name in order.read if name in vars(module)}
    # Python's own exit would flush every file that was left open.
    for stream in (sys.stdout, stdout, stderr, *_open_files()):
        with suppress(Exception):
            stream.flush()
    _end(report, status)


def _open_files() -> list[io.IOBase]:
    """Only the program's, since the launcher has frozen all that came before."""
    return [each for each in gc.get_objects() if isinstance(each, io.IOBase)]
