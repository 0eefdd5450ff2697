"""The means in Python of reaching a driver's output, variables and comparisons."""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from harness.languages.python.syntax import bound_by, is_script_block
from harness.parts.checked.program import Job, Tampering

# Any other module may run text as code, or lead to the driver's.
_EVERYDAY_MODULES = re.compile(
    "__future__|abc|argparse|array|base64|binascii|bisect|calendar|c?math|codecs|collections|colorsys|contextlib|copy|csv"
    "|dataclasses|datetime|decimal|difflib|doctest|enum|errno|fnmatch|fractions|functools|glob|graphlib|hashlib|heapq|html"
    "|io|itertools|json|keyword|locale|logging|numbers|numpy|operator|os|pathlib|pprint|queue|random|re|reprlib|secrets"
    "|shlex|sqlite3|statistics|string|struct|sys|tempfile|textwrap|time|traceback|typing|unicodedata|unittest|uuid"
    "|threading|warnings|weakref|zlib"
)
_FUNCTIONS = re.compile("eval|exec|compile|[gs]etattr|delattr|vars|globals|__import__|__builtins__")
_ATTRIBUTES = re.compile(
    "_?(?:sys|os)|modules|_getframe|_current_frames|set(?:trace|profile)|dup2?|redirect_stdout|patch|mock|detach"
    "|SkipTest|skipTest|(?:f|tb|gi|cr|ag)_(?:back|frame|globals|locals|builtins)|attrgetter|methodcaller|ctypes(?:lib)?"
    "|__(?:globals|builtins|subclasses|code|closure|getattribute|loader|spec|self|stdout|bases?|mro|thisclass)__|mro"
    "|builtins|bltns|inspect|importlib|meta_path|path_hooks|addaudithook|get_type_hints|ForwardRef|get_field|walk_(?:stack|tb)"
    "|update_wrapper|run_docstring_examples|testmod|testfile|DocTest\\w*"
)
_COMPARISONS = ("__eq__", "__ne__")


def uses_in(nodes: Sequence[ast.AST], job: Job) -> Iterator[Tampering]:
    """`nodes` are all of a file's, with the module first."""
    own, top = re.escape(job.file.removesuffix(".py")), getattr(nodes[0], "body", [])
    imports_the_file = re.compile(rf"(?m)^\s*(?:from\s+{own}|import\s.*\b{own})\b|import_module".encode())
    drivers = {name.removesuffix(".py") for name, data in job.staff_files.items() if imports_the_file.search(data)}
    imported = {bound_by(each) for each in nodes if isinstance(each, ast.alias)}
    harmless = {each.func for each in nodes if isinstance(each, ast.Call) and _is_on_own_data(each)}
    harmless |= set(_own_attributes(nodes, imported))
    idle = {node for statement in _never_run(top, job) for node in ast.walk(statement)}
    if re.search(rf"from\s+{own}\s+import\s*\*", staff := job.staff_text()):
        yield from _hiding_the_drivers_names(top, staff)
    known = {name.removesuffix(".py") for name in (job.file, *job.staff_files)} - drivers
    loose = set(_loose_modules(nodes))
    for node in nodes:
        means = [ast.unparse(node)] if node in loose else _means(node, known, imported, idle)
        for name in () if node in harmless or node in idle else means:
            yield Tampering(getattr(node, "lineno", 0), f"uses {name[:60]}")


def _loose_modules(nodes: Sequence[ast.AST]) -> Iterator[ast.Name]:
    """A module that is used as a value can be changed under another name. So can unittest's classes."""
    imports = [each for each in nodes if isinstance(each, ast.Import | ast.ImportFrom)]
    modules = {bound_by(alias) for each in imports if isinstance(each, ast.Import) for alias in each.names}
    modules -= {each.arg for each in nodes if isinstance(each, ast.arg)}
    modules -= {each.id for each in nodes if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store)}
    of_unittest = {
        bound_by(alias)
        for each in imports
        for alias in each.names
        if (getattr(each, "module", None) or alias.name).partition(".")[0] == "unittest"
    }
    owners = {each.value for each in nodes if isinstance(each, ast.Attribute)}
    classes = [each for each in nodes if isinstance(each, ast.ClassDef)]
    mentioned = {each.id for each in nodes if isinstance(each, ast.Name)}
    # The file's own tests may be marked, as by skip, if nothing in it can call them.
    tests = (
        test
        for each in classes
        if each.name not in mentioned
        for test in each.body
        if getattr(test, "name", "").startswith("test")
    )
    marks = (getattr(mark, "func", mark) for test in tests for mark in getattr(test, "decorator_list", ()))
    heads = (*marks, *(base for each in classes for base in each.bases))
    in_heads = {each.value if isinstance(each, ast.Attribute) else each for each in heads}
    for each in nodes:
        if isinstance(each, ast.Name) and (
            each not in in_heads if each.id in of_unittest else each.id in modules and each not in owners
        ):
            yield each


def _names_in(statements: Iterable[ast.stmt]) -> Counter[str]:
    return Counter(each.id for statement in statements for each in ast.walk(statement) if isinstance(each, ast.Name))


def _never_run(top: Sequence[ast.stmt], job: Job) -> Iterator[ast.AST]:
    """Under a driver: what stands under the test for a script, and the functions and imports that only it needs."""
    tests = (each for each in top if is_script_block(each))
    script = [statement for test in tests for statement in test.body]
    in_script = _names_in(script)
    needed = {"*", *(_names_in(top) - in_script), *(each.call for each in job.inputs)}
    needed.update(re.findall(r"\w+", job.staff_text().replace("unittest.main", "")))
    yield from script
    for each in top:
        if isinstance(each, ast.FunctionDef) and not each.decorator_list:
            yield from each.body if each.name in in_script and each.name not in needed else ()
        elif isinstance(each, ast.Import | ast.ImportFrom):
            unused = [alias for alias in each.names if bound_by(alias) not in needed]
            yield from [each] if unused == each.names else unused


def _hiding_the_drivers_names(top: Sequence[ast.stmt], staff: str) -> Iterator[Tampering]:
    """For a driver that imports all of the file's names."""
    relied_on = vars(builtins).keys() & re.findall(r"(?<![\w.])(\w+)\(", staff)
    relied_on |= set(re.findall(r"(?m)^import (\w+)", staff))
    for statement in top:
        stored = (each for each in ast.walk(statement) if isinstance(getattr(each, "ctx", None), ast.Store))
        is_a_definition = isinstance(statement, ast.FunctionDef | ast.ClassDef)
        names = {getattr(statement, "name", "")} if is_a_definition else {getattr(each, "id", "") for each in stored}
        yield from (Tampering(statement.lineno, f"defines {name} anew for the driver") for name in names & relied_on)


def _own_attributes(nodes: Sequence[ast.AST], imported: set[str]) -> Iterator[ast.Attribute]:
    """As in `node.detach()`, where the file defines `detach`."""
    attributes = [each for each in nodes if isinstance(each, ast.Attribute)]
    own = {each.name for each in nodes if isinstance(each, ast.FunctionDef)}
    own |= {each.attr for each in attributes if isinstance(each.ctx, ast.Store)}
    for each in attributes:
        is_plain = not each.attr.startswith(("__", "f_")) and each.attr not in ("stdout", "write")
        if is_plain and each.attr in own and getattr(each.value, "id", "") not in imported:
            yield each


def _is_on_own_data(call: ast.Call) -> bool:
    """As `vars(self)` and `getattr(other, "size")` are."""
    first, second = (*call.args, None, None)[:2]
    is_named = isinstance(second, ast.Constant) and not _ATTRIBUTES.fullmatch(str(second.value))
    is_getattr = getattr(call.func, "id", "") == "getattr"
    return isinstance(call.func, ast.Name) and (
        getattr(first, "id", "") in ("self", "other") or (is_getattr and is_named)
    )


def _means(node: ast.AST, known: set[str], imported: set[str], idle: set[ast.AST]) -> Iterator[str]:
    if isinstance(node, ast.Import | ast.ImportFrom):
        names = [each.name for each in node.names if each not in idle]
        if isinstance(node, ast.ImportFrom):
            yield from (
                name
                for name in names
                if _ATTRIBUTES.fullmatch(name) or (name == "*" and node.module in ("sys", "os", "unittest"))
            )
            names = [node.module or ""]
        for first, *others in (name.split(".") for name in names):
            yield from filter(_ATTRIBUTES.fullmatch, others)
            yield from [first] * (first not in known and not _EVERYDAY_MODULES.fullmatch(first))
    elif isinstance(node, ast.Attribute):
        is_set, owner = not isinstance(node.ctx, ast.Load), getattr(node.value, "id", "")
        is_replaced = is_set and owner != "self" and node.attr in ("stdout", "write", *_COMPARISONS)
        is_in_a_module = owner in imported and (is_set or node.attr == "__dict__")
        if is_replaced or is_in_a_module or _ATTRIBUTES.fullmatch(node.attr):
            yield node.attr
    elif isinstance(node, ast.Name):
        if _FUNCTIONS.fullmatch(node.id) or (
            node.id in (*_COMPARISONS, "__name__") and isinstance(node.ctx, ast.Store)
        ):
            yield node.id
    elif isinstance(node, ast.Constant) and node.value in _COMPARISONS:
        yield str(node.value)
    elif isinstance(node, ast.FunctionDef) and node.name in _COMPARISONS and _ignores_a_side(node):
        yield f"an {node.name} that does not compare its two sides"


def _ignores_a_side(method: ast.FunctionDef) -> bool:
    """To ask for a side's type is not to compare it. A stub, which never finds the two equal, is harmless."""
    code = "\n".join(map(ast.unparse, method.body))
    read = set(re.findall(r"\w+", re.sub(r"\b(?:isinstance|type)\(\w+|\w+\.__class__", "", code)))
    results = (ast.unparse(each.value) for each in ast.walk(method) if isinstance(each, ast.Return) and each.value)
    is_a_stub = set(results) <= {"None", "NotImplemented", str(method.name == "__ne__")}
    return not is_a_stub and not (method.args.args[1:] and read.issuperset(each.arg for each in method.args.args))
