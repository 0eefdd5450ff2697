"""The small syntax tree to steps. Calls are inlined, and every kind of loop and condition becomes branches."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from harness.similarity.readers.steps import END, MOST_STEPS, START, Operand, Step, TooLarge, first_steps, is_member
from harness.similarity.readers.tree import Function, Module, Node

# Past this many steps, a function that has been inlined once is only called.
_ROOM_FOR_INLINING = 1_500
_MOST_VISITS = 20 * MOST_STEPS
_WITHOUT_EFFECT = {"len", "abs", "min", "max", "sum", "any", "all", "sorted", "int", "bool", "str", "range", "strlen"}

# Ways out of steps that lead nowhere yet: a step, and which of its successors.
_Exits = list[tuple[int, int]]


@dataclass
class _Call:
    function: Function | None
    result: str
    # Where the call is a condition, its returns branch straight to the two outcomes.
    outcomes: tuple[_Exits, _Exits] | None = None
    returns: _Exits = field(default_factory=list)
    breaks: list[_Exits] = field(default_factory=list)
    continues: list[_Exits] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)
    gotos: defaultdict[str, _Exits] = field(default_factory=lambda: defaultdict(list))


def tree_steps(module: Module, entry_names: Collection[str]) -> list[Step]:
    """`entry_names` are the functions that are called from outside. Without one, any that nothing calls is."""
    names = [name for name in module.functions if name in entry_names or name == "main"]
    if not names:
        called = {each for name, functions in module.functions.items() for each in _called_by_others(name, functions)}
        names = [name for name in module.functions if name not in called] or list(module.functions)
    # Python itself calls methods such as __eq__.
    names += [name for name in module.functions if name.startswith(".__") and name not in names]
    return _Lowering(module).run([function for name in names for function in module.functions[name]])


def _called_by_others(name: str, functions: list[Function]) -> Iterator[str]:
    waiting, seen = [function.body for function in functions], set()
    while waiting:
        node = waiting.pop()
        if id(node) not in seen:
            seen.add(id(node))
            waiting += node.children
            if node.kind in ("call", "insert") and node.text != name:
                yield node.text


class _Lowering:
    def __init__(self, module: Module) -> None:
        self._module = module
        self._steps = first_steps()
        self._steps[START].successors = [END]
        self._exits: _Exits = [(START, 0)]
        self._calls = [_Call(None, "")]
        self._inlined: set[int] = set()
        self._entries: list[Function] = []
        self._mentioned: set[str] = set()
        self._visits = 0

    def run(self, entries: list[Function]) -> list[Step]:
        self._entries += entries
        self._mentioned |= {function.name for function in entries}
        self._value(self._module.body)
        choice = self._emit("entries", 0)
        for function in self._entries:
            self._steps[choice].successors.append(END)
            self._exits = [(choice, len(self._steps[choice].successors) - 1)]
            result = self._inline(function, [])
            self._emit("return", 0, None, (result,), has_effect=True)
            if len(self._entries) > 1:
                # What one entry leaves in a variable, the next may read.
                self._link(self._take(), choice)
        return self._steps

    def _take(self) -> _Exits:
        exits, self._exits = self._exits, []
        return exits

    def _link(self, exits: _Exits, to: int) -> None:
        for step, slot in exits:
            self._steps[step].successors[slot] = to

    def _emit(
        self,
        operation: str,
        line: int,
        target: str | None = None,
        operands: tuple[Operand, ...] = (),
        has_effect: bool = False,
    ) -> int:
        index = len(self._steps)
        if index > MOST_STEPS:
            raise TooLarge
        self._steps.append(Step(operation, line, target, operands, [END], has_effect))
        self._link(self._exits, index)
        self._exits = [(index, 0)]
        return index

    def _temporary(self) -> str:
        self._visits += 1
        return f"%{self._visits}"

    def _computed(self, operation: str, line: int, *operands: Operand, has_effect: bool = False) -> str:
        target = self._temporary()
        self._emit(operation, line, target, operands, has_effect)
        return target

    def _value(self, node: Node) -> Operand:
        self._visits += 1
        if self._visits > _MOST_VISITS:
            raise TooLarge
        line, children = node.line, node.children
        match node.kind:
            case "number":
                return node.number
            case "name":
                self._mention(node.text)
                return node.text
            case "block":
                value: Operand = 0
                for child in children:
                    value = self._value(child)
                return value
            case "compute" if node.text == "address" and children[0].kind == "name":
                # Whoever gets the address may both read and change the variable.
                self._emit("address", line, children[0].text, (children[0].text,))
                return children[0].text
            case "compute":
                return self._computed(node.text, line, *map(self._value, children))
            case "index":
                return self._computed("load", line, self._computed("+", line, *map(self._value, children)))
            case "assign":
                return self._assign(children[0], self._value(children[1]), line)
            case "insert" if node.text not in self._module.functions:
                container, *values = map(self._value, children)
                self._emit("store", line, None, (container, container, *values))
            case "call" | "insert":
                return self._call(node)
            case "not":
                return self._computed("==", line, self._value(children[0]), 0)
            case "and" | "or":
                return self._choose(node, Node("number", line, number=1), Node("number", line))
            case "if":
                return self._choose(*children)
            case "loop":
                self._loop(node)
            case _:
                self._jump(node)
        return 0

    def _mention(self, name: str) -> None:
        """A function that is named without a call, as a sort key is, gets called from somewhere unseen."""
        if name in self._module.functions and name not in self._mentioned:
            self._mentioned.add(name)
            self._entries += self._module.functions[name]

    def _assign(self, target: Node, value: Operand, line: int) -> Operand:
        if target.kind == "name":
            # Other objects keep their values of a member.
            self._steps[self._emit("copy", line, target.text, (value,))].may_keep = is_member(target.text)
            return target.text
        if target.kind == "index":
            address = self._computed("+", line, *map(self._value, target.children))
            while target.kind == "index":
                target = target.children[0]
            self._emit("store", line, None, (target.text if target.kind == "name" else 0, address, value))
        return value

    def _choose(self, test: Node, *outcomes: Node) -> str:
        result, ends = self._temporary(), []
        for exits, outcome in zip(self._test(test), outcomes, strict=True):
            self._exits = exits
            value = self._value(outcome)
            if outcome.kind != "block":
                self._emit("copy", test.line, result, (value,))
            ends += self._take()
        self._exits = ends
        return result

    def _test(self, node: Node) -> tuple[_Exits, _Exits]:
        """The exits taken if it holds, and those taken if it does not."""
        if node.kind == "not":
            holds, fails = self._test(node.children[0])
            return fails, holds
        if node.kind in ("and", "or"):
            settled: _Exits = []
            for child in node.children:
                holds, fails = self._test(child)
                self._exits, decided = (holds, fails) if node.kind == "and" else (fails, holds)
                settled += decided
            return (self._take(), settled) if node.kind == "and" else (settled, self._take())
        if node.kind == "call" and self._callee(node):
            outcomes: tuple[_Exits, _Exits] = [], []
            self._call(node, outcomes)
            return outcomes[0], outcomes[1] + self._take()
        value = self._value(node)
        if isinstance(value, int):
            return (self._take(), []) if value else ([], self._take())
        branch = self._emit("branch", node.line, None, (value,))
        self._steps[branch].successors = [END, END]
        self._exits = []
        return [(branch, 0)], [(branch, 1)]

    def _loop(self, node: Node) -> None:
        test, body, advance = node.children
        call = self._calls[-1]
        skips_first_test = self._take() if node.text == "do" else []
        top = self._emit("jump", 0)
        holds, fails = self._test(test)
        self._exits = holds + skips_first_test
        call.breaks.append(fails)
        call.continues.append([])
        self._value(body)
        self._exits += call.continues.pop()
        self._value(advance)
        self._link(self._exits, top)
        self._exits = call.breaks.pop()

    def _jump(self, node: Node) -> None:
        call = self._calls[-1]
        match node.kind:
            case "switch":
                call.breaks.append([])
                self._value(node.children[0])
                self._exits += call.breaks.pop()
            case "break" if call.breaks:
                call.breaks[-1] += self._take()
            case "continue" if call.continues:
                call.continues[-1] += self._take()
            case "goto":
                call.gotos[node.text] += self._take()
            case "label":
                call.labels[node.text] = self._emit("jump", 0)
            case "return" if call.outcomes and node.children:
                for exits, more in zip(call.outcomes, self._test(node.children[0]), strict=True):
                    exits += more
            case "return":
                for child in node.children:
                    self._emit("copy", node.line, call.result, (self._value(child),))
                call.returns += self._take()

    def _callee(self, node: Node) -> Function | None:
        """The function to inline for this call, if there is one."""
        for function in self._module.functions.get(node.text, [])[:8]:
            has_room = len(self._steps) < _ROOM_FOR_INLINING or id(function) not in self._inlined
            if has_room and all(call.function is not function for call in self._calls):
                return function
        return None

    def _call(self, node: Node, outcomes: tuple[_Exits, _Exits] | None = None) -> Operand:
        is_own = node.text in self._module.functions
        function = self._callee(node)
        if len(self._module.functions.get(node.text, ())) > 1:
            # Which class's method is meant is not known, so each of them is also an entry.
            self._mention(node.text)
        given = node.children[1:] if is_own and node.text.startswith(".") else node.children
        arguments = [self._computed("copy", node.line, self._value(each)) for each in given]
        if function:
            self._emit("jump", node.line)
            return self._inline(function, arguments, outcomes)
        operation = "call" if is_own else f"call {node.text}"
        return self._computed(operation, node.line, *arguments, has_effect=node.text not in _WITHOUT_EFFECT)

    def _inline(self, function: Function, arguments: list[str], outcomes: tuple[_Exits, _Exits] | None = None) -> str:
        self._inlined.add(id(function))
        call, line = _Call(function, self._temporary(), outcomes), function.lines[0]
        self._emit("jump", line)
        for position, parameter in enumerate(function.parameters):
            given = tuple(arguments[position : position + 1])
            self._emit("copy" if given else "parameter", line, parameter, given)
        self._calls.append(call)
        self._value(function.body)
        self._calls.pop()
        for label, exits in call.gotos.items():
            self._link(exits, call.labels.get(label, END))
        self._exits += call.returns
        return call.result
