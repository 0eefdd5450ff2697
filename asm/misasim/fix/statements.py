"""Statements that MiSaSiM lacks, replaced by real code where the program's flow shows that to be safe."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

from asm.diagnostics import Fix, Token
from asm.dialect import HI_LO, Statement
from asm.flow.blocks import register_set
from asm.flow.graph import Graph, Surroundings, computed_jump, members
from asm.misasim import syntax
from asm.misasim.assembler import Assembly
from asm.misasim.dialect import LINK, OPERATIONS, STACK_POINTER, STACK_TOP, held_immediate
from asm.misasim.fix.draft import Change, Draft, Left, is_code, opcode_of
from asm.misasim.fix.start_and_exit import asks_for_exit, early_reads, is_reached_from_the_top, level_exits, main_below
from asm.misasim.fix.targets import aim_branches, branch_targets
from asm.misasim.tips.as_code import meant_by, written
from asm.misasim.tips.meanings import MAY_SET_HI_LO, NoCode
from asm.misasim.tips.shortest import Code, Register, load, spares_in, step
from asm.misasim.tips.source import Source

_NOTHING = step("beq", 0, 0, 0)
# Stands for the return until its register is chosen. The graph takes it for the end of the program.
_EXIT = step("jr", 0)


class Terms(NamedTuple):
    surroundings: Surroundings
    strict: bool
    keep_places: bool
    # Whether the source does not build here, so that it means what it does in MARS; and whether MiSaSiM refuses it.
    is_foreign: bool
    misasim_refuses: bool


class _Replacement(NamedTuple):
    at: Token
    name: str
    code: Code
    caution: str = ""


class _Unsafe(Exception):
    """Its argument says why."""


def replace_statements(draft: Draft, build: Callable[[str], Assembly], terms: Terms) -> Draft | None:
    """If the flow cannot be had, this returns the trial that did not build."""
    targets = branch_targets(draft)
    replacements = _replacements(draft, build, set(targets.values()), terms)
    if not replacements and not terms.misasim_refuses:
        return None

    def tried(start: list[str]) -> tuple[Draft, Graph | None]:
        trial = Draft(draft.rows)
        trial.apply(Fix(each.at, _stand_in(each.code)) for each in replacements)
        if start:
            trial.begin_with(start)
        aim_branches(trial, targets)
        program = build(trial.text).program
        return trial, Graph(program, terms.surroundings) if program else None

    trial, graph = tried([])
    if start := _jump_to_main(draft, trial, graph, terms) if graph else []:
        trial, graph = tried(start)
    if graph is None:
        return trial
    chooser = _Chooser(draft, trial, graph, terms)
    draft.apply([fix for each in replacements if (fix := chooser.fix_for(each))])
    chooser.clear_registers()
    if opening := chooser.opening + start:
        draft.begin_with(opening)
    if start and chooser.computed_jump:
        reason = "a jump to main would move what it may aim at: move main to the top, and aim the jr again"
        draft.obstacles.append(Left(chooser.computed_jump, "this jr goes to a computed address", reason))
    aim_branches(draft, targets)
    return None


def _jump_to_main(draft: Draft, trial: Draft, graph: Graph, terms: Terms) -> list[str]:
    """A `main` that nothing leads to is where the program starts. Where the top leads to it, the tools disagree."""
    main = main_below(graph.program)
    if main is None or not terms.misasim_refuses:
        return []
    if not is_reached_from_the_top(graph, main):
        draft.changes.append(Change(0, "the program starts with a jump to main", 1))
        return ["j main"]
    if terms.is_foreign:
        line = trial.rows[graph.program.instructions[main].line - 1].origin
        message = "the program starts at its first instruction, as in MARS, where SPIM starts at main"
        draft.doubts.append(Left(line, message, "to start here, put j main at the top"))
    return []


def _text(code: Code, spares: list[int]) -> str:
    chosen = dict(zip(spares_in(code), map(Register, spares), strict=False))
    return "\n".join(written(each, chosen) for each in code)


def _stand_in(code: Code) -> str:
    """Code with the same flow. It keeps a place, and $0 stands for the registers that are still to be chosen."""
    if spares_in(code):
        # As `beq $0, $0` it would seem never to go on to the next line.
        code = [("bne" if name == "beq" else name, operands) for name, operands in code]
    return _text(code or _NOTHING, [0, 0])


def _replacements(
    draft: Draft, build: Callable[[str], Assembly], branched_to: set[int], terms: Terms
) -> list[_Replacement]:
    source = Source(draft.text)
    wrong = {remark.at.line for remark in build(draft.text).remarks if remark.kind == "error"}
    found: list[_Replacement] = []
    previous = None
    for each in draft.statements():
        before, previous = previous, each
        if not each.opcode or not is_code(each):
            continue
        name, at, texts = opcode_of(each), draft.whole(each), [token.text for token in each.operands]
        if _is_cut(name, texts):
            draft.leave(at, "MARS takes it whole: if that is meant, load it with li, use the register, and fix again")
        if terms.is_foreign and (difference := _unlike_mars(name, len(texts), terms.strict)):
            draft.doubts.append(Left(draft.origin(at), difference, "it is the same if no operand is negative"))
        if name == "syscall" and not texts:
            if before and asks_for_exit(before) and not each.labels and draft.origin(at) not in branched_to:
                request = draft.whole(before)
                if found and found[-1].at == request:
                    found.pop()
                found += [_Replacement(request, "the exit's number", []), _Replacement(at, "the exit call", _EXIT)]
            else:
                draft.leave(at, "only the exit, li $v0, 10 directly before syscall, has a counterpart here")
        elif _is_nop(name, texts):
            found.append(_Replacement(at, "nop", []))
        elif at.line in wrong or _is_extension(each, source):
            try:
                code, causes = meant_by(each.opcode, each.operands, source, terms.strict)
            except NoCode as reason:
                draft.leave(at, str(reason))
                continue
            if name.startswith("b") and texts[1:] and all(syntax.register_meant(text) is None for text in texts):
                draft.leave(at, "it compares no register: a register starts with $")
            else:
                found.append(_Replacement(at, name, code, "; ".join(dict.fromkeys(causes))))
    return found


def _unlike_mars(name: str, operands: int, strict: bool) -> str:
    """Of a real instruction, which stays as it is."""
    if (name, operands) == ("div", 2):
        return "div rounds down here, and toward zero in MARS"
    if strict and (name, operands) in (("divu", 2), ("sltu", 3)):
        return f"{name} is signed in MiSaSiM, and unsigned in MARS"
    return ""


def _is_nop(name: str, texts: list[str]) -> bool:
    """Also as in `sll $0, $0, 0` and `add $0, $0, $0`, which would fault here."""
    if name not in OPERATIONS or OPERATIONS[name].operands not in ("dss", "dsi"):
        return name == "nop" and not texts
    return len(texts) == 3 and all(0 in (syntax.register_meant(each), syntax.number(each)) for each in texts)


def _is_cut(name: str, texts: list[str]) -> bool:
    operation = OPERATIONS.get(name)
    if not operation or operation.operands != "dsi" or operation.group == "shift" or len(texts) != 3:
        return False
    value = syntax.number(texts[2]) or 0
    return abs(value) > 0xFFFF if syntax.is_hex(texts[2]) else held_immediate(operation, value)[0] != value


def _is_extension(statement: Statement, source: Source) -> bool:
    """A constant that is cut may have been meant whole, so its statement is left to the author."""
    name, texts = opcode_of(statement), [each.text for each in statement.operands]
    if name == "sltiu":
        return not _is_cut(name, texts)
    return name == "lui" and any(each in source.label_lines for each in texts[-1:])


class _Chooser:
    """Decides each replacement from the flow of the trial."""

    def __init__(self, draft: Draft, trial: Draft, graph: Graph, terms: Terms) -> None:
        self._draft, self._trial, self._graph, self._terms = draft, trial, graph, terms
        self._places: dict[int, list[int]] = {}
        for index, each in enumerate(graph.program.instructions):
            self._places.setdefault(trial.rows[each.line - 1].origin, []).append(index)
        line = computed_jump(graph)
        self.computed_jump = line and trial.rows[line - 1].origin
        self._unused = list(graph.unused_registers)
        self._taken: list[int] = []
        self._return_register: int | None = None
        self.opening: list[str] = []

    def fix_for(self, replacement: _Replacement) -> Fix | None:
        at, name, code, caution = replacement
        origin = self._draft.origin(at)
        places, taken = self._places[origin], len(self._taken)
        try:
            is_for_hi_lo = bool(code) and OPERATIONS[code[-1][0]].also_writes == HI_LO
            hi_lo_is_live = self._graph.live_after[places[-1]] & register_set([HI_LO])
            if hi_lo_is_live and name.startswith(MAY_SET_HI_LO) and not is_for_hi_lo:
                raise _Unsafe("a later mfhi or mflo may read what it leaves: write the mult or div yourself")
            if code is _EXIT:
                code = self._return(places[0])
            elif not code and (self.computed_jump or self._terms.keep_places):
                code = _NOTHING
            if len(code) > 1:
                self._check_room()
            spares = self._scratch(code, places)
        except _Unsafe as reason:
            self._draft.leave(at, str(reason))
            return None
        text = _text(code, spares)
        what = f"{name} becomes {', '.join(each for each, _ in code)}" if code else f"{name} is deleted"
        if [each for each, _ in code] == [name]:
            what = f"the operands of {name} are rewritten"
        what += f" with {' and '.join(f'${each}' for each in spares)}" if spares else ""
        doubts = [
            f"${each} adds a word of storage in a trial that writes it nowhere else"
            for each in spares
            if each not in self._taken and not self._graph.surely_written[places[0]] >> each & 1
        ]
        caution = "; ".join(filter(None, [caution, *doubts]))
        self._draft.changes.append(Change(origin, what, len(code) - 1, tuple(self._taken[taken:]), caution=caution))
        return Fix(at, text)

    def clear_registers(self) -> None:
        """Gives the zero that it has in MARS to each register that may be read first.

        A program that builds here was written for this machine, so it gets that only for a register that it saves.
        """
        graph, first_lines = self._graph, dict[int, int]()
        for index, register in early_reads(graph, self._terms.surroundings.interrupts):
            each = graph.program.instructions[index]
            if self._terms.is_foreign or (each.name, each.sources) == ("sw", (register, STACK_POINTER)):
                first_lines.setdefault(register, self._trial.rows[each.line - 1].origin)
        for register, line in first_lines.items():
            name = "Hi or Lo" if register == HI_LO else f"${register}"
            if self.computed_jump:
                reason = "registers do not start at zero here: if the line needs that, set it first"
                self._draft.doubts.append(Left(line, f"{name} may be read before it is written", reason))
                continue
            self.opening.append(_text(step("mult", 0, 0) if register == HI_LO else load(Register(register), 0), []))
            is_new = not graph.written & register_set([register]) and register != HI_LO
            what = f"{name} starts at zero as in MARS, since line {line} may read it first"
            self._draft.changes.append(Change(0, what, 1, (register,) * is_new))

    def _check_room(self) -> None:
        if self.computed_jump:
            raise _Unsafe(f"more instructions would move what the jr on line {self.computed_jump} may aim at")

    def _scratch(self, code: Code, places: list[int]) -> list[int]:
        """A register that is already written costs no storage, so it comes first."""
        if not (needed := len(spares_in(code))):
            return []
        graph = self._graph
        busy = register_set([STACK_POINTER, LINK])
        for index in places:
            busy |= graph.live_after[index] | graph.reads[index] | graph.writes[index]
        dead = [*members(graph.written & graph.surely_written[places[0]] & ~busy), *self._taken]
        dead += members(graph.written & ~busy)
        free = list(dict.fromkeys([*dead, *self._unused]))[:needed]
        if len(free) < needed:
            raise _Unsafe("it needs a scratch register, and every register may hold something here")
        for each in free:
            if each in self._unused:
                self._unused.remove(each)
                self._taken.append(each)
        return free

    @cached_property
    def _level_exits(self) -> set[int]:
        return level_exits(self._graph)

    def _return(self, index: int) -> Code:
        changed = self._graph.maybe_written[index]
        is_level = not changed >> STACK_POINTER & 1 or index in self._level_exits
        reset = [] if is_level else load(Register(STACK_POINTER), STACK_TOP)
        if not changed >> LINK & 1 and not self.computed_jump:
            return reset + step("jr", Register(LINK))
        self._check_room()
        if self._return_register is None:
            if not self._unused:
                raise _Unsafe("a call overwrites $31, and no register is free to keep it: save it on the stack")
            kept = self._return_register = self._unused.pop(0)
            self.opening.append(_text(load(Register(kept), Register(LINK)), []))
            self._draft.changes.append(Change(0, f"${kept} keeps the return address for the exit", 1, (kept,)))
        return reset + step("jr", Register(self._return_register))
