import operator
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asm.flow.blocks import registers_written
from asm.machine import rewindable
from harness.assignments.registry import read_rubric
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.places import Breakpoint, Comparison, Register, Word
from harness.languages.assembly.run import Run
from harness.languages.assembly.stepper import Reason, Stepper, Write
from harness.model.settings import Keep, Settings
from harness.parts.played.puzzle_source import PuzzleSource
from tests.harness.reports.pages.samples import FIELD, HASTY

COUNTING = PuzzleSource(
    "counting.py",
    """\
from harness.languages.assembly.puzzle import Puzzle, interrupt

class Counting(Puzzle):
    calls = 0

    def draw(self, random):
        return []

    @interrupt(600, takes=[1], gives=[2, 3])
    def count(self, value):
        self.calls += 1
        self.fill(5004, [self.calls, value])
        if self.calls == 25:
            self.refuse("Enough.")
        return self.calls, -value

    def verdict(self):
        return None if self.calls else "It never asked."
""",
)
ADDRESSES = (5000, 5004, 5008, 5012)
PLACES = [*map(Register, (1, 2, 3, 20, 31, 32, 33)), *map(Word, (*ADDRESSES, 5001, -4))]
OPERATORS = dict(zip(("==", "!=", "<", "<=", ">", ">="), ("eq", "ne", "lt", "le", "gt", "ge"), strict=True))


def attempt_at(source, puzzle=COUNTING, limit=5_000_000):
    limits = read_rubric().limits._replace(executed_instructions=limit)
    return Attempt(source, puzzle, Settings("handout", limits, Keep.WHOLE_TRIALS))


def stepper_of(attempt, field=0):
    return Stepper(Run(attempt, rewindable=True), field)


class State(NamedTuple):
    # None once the program has left its code.
    next_line: int | None
    values: dict
    callers: list
    # What the step that led here wrote.
    written: list


def naive_states(attempt):
    """Every state of the run, from a plain machine that takes one step at a time."""
    run = Run(attempt)
    run.start(0)
    machine, program, calls, written, states, halt = run.machine, run.machine.program, [], [], [], None
    while True:
        index, each = machine.index, program.instructions[machine.index]
        lines = [program.instructions[call].line for call in reversed(calls)]
        states.append(State(None if halt else each.line, {p: p.value(machine) for p in PLACES}, lines, written))
        if halt or machine.executed == attempt.settings.limits.executed_instructions:
            return states
        registers = registers_written(each, machine.interrupts)
        written = [Register(number) for number in (*registers, *[33] * (32 in registers))]
        written += [Word(5004), Word(5008)] * (each.name == "swi")
        if each.name in ("sw", "sb"):
            address = (machine.register(each.sources[1]) or 0) + each.value
            written += [Word(byte) for byte in range(address & ~3, (address & ~3) + 4)]
        halt = machine.advance(1)
        if machine.executed < len(states):
            return states
        if each.name == "jal" and program.index_at(each.value) != index + 1:
            calls.append(index)
        elif each.name == "jr" and not halt and machine.index - 1 in calls:
            while calls.pop() != machine.index - 1:
                pass


@st.composite
def programs(draw):
    count, register = draw(st.integers(3, 14)), st.sampled_from(["$1", "$2", "$3"])
    label, offset = st.integers(0, count).map("L{}".format), st.sampled_from([0, 4, 8, 12])
    line = st.one_of(
        st.builds("addi {}, {}, {}".format, register, register, st.integers(-2, 2)),
        st.builds("{} {}, {}($4)".format, st.sampled_from(["sw", "sw", "lw"]), register, offset),
        st.builds("sb {}, {}($4)".format, register, st.integers(0, 7)),
        st.builds("bne {}, {}, {}".format, register, register, label),
        st.builds("mult {}, {}".format, register, register),
        st.builds("jal {}".format, label),
        st.sampled_from(["swi 600", "jal Outer", "jal Inner", "jal Escape", "jr $31", "xori $4, $4, 4"]),
    )
    return "\n".join(
        [
            ".data\nTable: .word 1, 2, 3\n.alloc 3\n.text",
            "addi $1, $0, 0\naddi $2, $0, 1\naddi $3, $0, 5\naddi $4, $0, Table\nadd $9, $31, $0",
            *(f"L{number}: {draw(line)}" for number in range(count)),
            f"L{count}: {draw(st.sampled_from(['j L0', 'j L0', 'jr $9']))}",
            "Outer: add $8, $31, $0\njal Inner\njr $8\nInner: addi $1, $1, 1\njr $31",
            "Escape: add $8, $31, $0\njal Away\njr $0\nAway: jr $8",
        ]
    )


places = st.sampled_from(PLACES)
numbers = st.integers(-3, 8) | st.sampled_from([-(2**31), 2**31 - 1, 2**40])
conditions = st.none() | st.builds(Comparison, places, st.sampled_from(sorted(OPERATORS)), numbers)
MOVES = ["resume", "reverse", "step_in", "step_back", "step_over", "step_out"]


def expected_stop(states, move, now, breakpoints, watchpoints, fails):
    last = len(states) - 1

    def holds(condition, values):
        if condition is None:
            return True
        value = values[condition.place]
        return value is not None and getattr(operator, OPERATORS[condition.operator])(value, condition.number)

    def reason_at(step):
        state = states[step]
        if step == last and fails:
            return Reason.FAULT
        if step != now and set(state.written) & set(watchpoints):
            return Reason.WATCHPOINT
        if any(line == state.next_line and holds(condition, state.values) for line, condition in breakpoints):
            return Reason.BREAKPOINT
        return Reason.END if step == last else Reason.START if step == 0 else Reason.STEP

    depth, step = len(states[now].callers), now
    for step in reversed(range(now)) if move in ("reverse", "step_back") else range(now + 1, last + 1):
        deeper = len(states[step].callers) - depth
        arrived = {"step_in": True, "step_back": True, "step_over": deeper <= 0, "step_out": deeper < 0}.get(move)
        if arrived or reason_at(step) is not Reason.STEP:
            break
    return step, reason_at(step)


@settings(max_examples=50)
@given(
    programs(),
    st.lists(st.builds(Breakpoint, st.integers(9, 28), conditions), max_size=3),
    st.lists(places, max_size=2),
    st.lists(st.tuples(st.none() | st.integers(0, 300), st.sampled_from(MOVES), places), min_size=12, max_size=12),
)
def test_the_stepper_agrees_with_a_model_that_keeps_every_state(source, breakpoints, watchpoints, actions):
    attempt = attempt_at(source, limit=300)
    states = naive_states(attempt)
    with pytest.MonkeyPatch.context() as patch:
        # A short run then has several copies to go back to.
        patch.setattr(rewindable, "_SHORTEST_STRETCH", 5)
        patch.setattr(rewindable, "_MOST_COPIES", 4)
        stepper = stepper_of(attempt)
        stepper.breakpoints, stepper.watchpoints = breakpoints, watchpoints
        assert stepper.last_step == len(states) - 1
        for start, move, place in actions:
            if start is not None:
                stepper.go_to(start % len(states))
            step, reason = expected_stop(states, move, stepper.step, breakpoints, watchpoints, stepper.trial.faults)
            assert (getattr(stepper, move)(), stepper.step) == (reason, step)
            writes = [Write(at, states[at - 1].next_line) for at in range(1, step + 1) if place in states[at].written]
            assert stepper.last_write(place) == (writes[-1] if writes else None)
            line = stepper.next_instruction and stepper.next_instruction.line
            values = {each: each.value(stepper.machine) for each in PLACES}
            assert (line, values, stepper.callers()) == states[step][:3]


def test_each_move_has_the_step_and_callers_that_single_steps_find():
    source = "swi 567\naddi $2, $0, 0\naddi $3, $0, 0\nL: swi 568\njal M\nj L\nM: add $5, $4, $4\nswi 568\njr $31"
    stepper, found = stepper_of(attempt_at(source, read_rubric().kind("P1-2").puzzle, limit=2500), FIELD), []
    while stepper.step < stepper.last_step:
        if stepper.line in (4, 8):
            found.append((stepper.step + 1, tuple(stepper.callers())))
        stepper.step_in()
    assert list(zip(stepper.move_steps, stepper.move_callers, strict=True)) == found
    assert found[:2] == [(4, ()), (7, (5,))]


def test_the_stepper_stops_at_each_faulty_move_in_both_directions():
    stepper = stepper_of(attempt_at(HASTY, read_rubric().kind("P1-2").puzzle), FIELD)
    faults, met = list(stepper.trial.faults), []
    while stepper.resume() is Reason.FAULT and stepper.step < stepper.last_step:
        met += stepper.faults
        assert stepper.last_write(Register(4)) == Write(stepper.step, met[-1].line)
    assert met == faults != []
    while stepper.reverse() is Reason.FAULT:
        assert stepper.faults == [met.pop()]
    assert (met, stepper.step) == ([], 0)


def test_a_fault_in_a_nested_call_has_its_callers():
    stepper = stepper_of(attempt_at("jal A\njr $31\nA: jal B\njr $31\nB: add $1, $7, $0"))
    assert stepper.resume() is Reason.FAULT
    assert (stepper.faults[0].kind, stepper.line, stepper.callers()) == ("undefined-register", 5, [3, 1])


def test_endless_recursion_keeps_a_bounded_stack():
    stepper = stepper_of(attempt_at("Again: jal Again", limit=300_000))
    stepper.resume()
    assert stepper.callers() == [1] * 2**18


def test_any_function_serves_as_a_condition():
    stepper = stepper_of(attempt_at("addi $1, $0, 1\nL: addi $1, $1, 1\nj L", limit=1000))
    stepper.breakpoints = [Breakpoint(3, lambda machine: machine.register(1) % 7 == 0)]
    assert [(stepper.resume(), stepper.machine.register(1)) for _ in "ab"] == [(Reason.BREAKPOINT, n) for n in (7, 14)]


def test_searches_of_five_million_steps_pause_the_guest_only_a_few_hundred_times(monkeypatch):
    source = "addi $1, $0, 0\nsw $1, 40($0)\nlui $2, 16\nA: addi $1, $1, 1\nbne $1, $2, A\nB: addi $2, $2, 1\nj B"
    stepper, pauses = stepper_of(attempt_at(source)), []
    run = stepper.machine._emulator.run
    monkeypatch.setattr(stepper.machine._emulator, "run", lambda *given: (pauses.append(given), run(*given)))
    stepper.breakpoints = [Breakpoint(5, Comparison(Register(1), "==", 1_000_000))]
    assert (stepper.resume(), stepper.step) == (Reason.BREAKPOINT, 2_000_002)
    assert (stepper.resume(), stepper.step, stepper.faults[0].kind) == (Reason.FAULT, 5_000_000, "step-limit")
    assert stepper.last_write(Register(1)) == Write(2 + 2**21, 4)
    assert stepper.last_write(Word(40)) == Write(2, 2)
    assert (stepper.reverse(), stepper.step) == (Reason.BREAKPOINT, 2_000_002)
    assert len(pauses) < 300
