"""A program as real MIPS32 code that meters and checks itself.

The program is written out twice. The fast copy charges the budget once a block, tests it only at loop heads, and
skips the register checks that `flow` proves needless. Whenever anything is unusual it hands over to the same
instruction of the careful copy, which checks everything one instruction at a time, and alone can stop the run. The
careful copy and `jr` get back into the fast one through gates, which test what a block assumes.

The budget register holds the instructions left minus the program's length. While it is not negative the fast copy
cannot overrun, because between two tests it only goes forward.

Branches are what Unicorn is slowest at. So a test that seldom fails is a trap, and where a branch skips a little
arithmetic, the fast copy always does that arithmetic and keeps or drops the results.

A translation with probes is stopped often, so it tests the budget at every block and needs a margin of only one block.
So does one of standard MIPS, whose blocks assume nothing and need no gates.
"""

from collections.abc import Callable, Hashable, Mapping
from functools import partial
from itertools import filterfalse
from typing import TYPE_CHECKING, NamedTuple

from asm.dialect import Control
from asm.flow.blocks import (
    LONGEST_BLOCK,
    Block,
    Flow,
    RegisterSet,
    ends_block,
    register_set,
    registers_read,
    registers_written,
)
from asm.interrupts import Interrupt
from asm.machine import layout
from asm.machine.encoder import OPPOSITE_BRANCH, TRAP_REGISTER, ZERO, Code, Landing
from asm.machine.layout import BUDGET_REGISTER, WRITTEN_REGISTER, A, B, C, Registers
from asm.machine.monitors import Watch, Watching
from asm.machine.operations import Operations
from asm.machine.probes import Probes, Readers
from asm.machine.standard_operations import StandardOperations
from asm.program import Instruction, Program

if TYPE_CHECKING:
    from asm.machine.conventions import ConventionWatch

# In a longer program a branch of the fast copy might not reach its target.
_LONGEST_WITH_SHORT_BRANCHES = 400
# In the fast copy of standard MIPS, it is sure to reach over this many instructions.
_NEAR = 100
# A branch on a flag is one on its word.
_ON_FLAGS = {"bc1t": "bne", "bc1f": "beq"}


class Translation(NamedTuple):
    code: bytes
    start: int
    resume: int
    # For each instruction, the real address at which a jump to it lands.
    entries: list[int]
    blocks: list[Block]
    operand_bits: int
    # For each swi at which the guest stops to be served, the real address at which it goes on.
    served: dict[int, int]
    # The budget register holds the instructions left minus this.
    margin: int
    # For each instruction, the real address at which a stopped run goes on. It is past the instruction's marks.
    resumes: list[int]
    # Where each trap instruction leads.
    escapes: list[Landing]
    readers: Readers | None
    conventions: "ConventionWatch | None"


class Translator:
    def __init__(
        self,
        program: Program,
        interrupts: Mapping[int, Interrupt],
        memory_bytes: int,
        counting: bool,
        watching: Watching,
        probing: bool = False,
    ) -> None:
        if probing:
            # Python hears of each swi as it runs, so that its step is known.
            interrupts = {number: each._replace(foreseen=False) for number, each in interrupts.items()}
        self._program = program
        self._length = len(program.instructions)
        self._interrupts = interrupts
        self._counting = counting
        self._is_standard = is_standard = program.dialect.is_standard
        is_short = self._length <= _LONGEST_WITH_SHORT_BRANCHES and not is_standard
        self._short_branches = is_short and not watching and not probing
        self._flow = Flow(program, interrupts)
        sees_each_instruction = counting or probing or Watching.VALUES in watching
        self._skips = {} if is_standard or sees_each_instruction else self._flow.take_out_skips()
        self._code = Code(layout.CODE)
        mentions = [program.dialect.stack_pointer, program.dialect.link, *dict(program.first_registers)]
        for instruction in program.instructions:
            mentions += (*registers_read(instruction, interrupts), *registers_written(instruction, interrupts))
        if is_standard:
            mentions += layout.system_registers(program.dialect)
        self._registers = Registers(self._code, mentions)
        self._watch = Watch(self._code, self._registers, program, watching)
        self._conventions = None
        if is_standard and Watching.CONVENTIONS in watching:
            from asm.machine.conventions import ConventionWatch

            self._conventions = ConventionWatch(self._code, self._registers, program, interrupts)
        self._probes = Probes(self._code, self._registers, program) if probing else None
        self._margin = LONGEST_BLOCK if probing or is_standard else self._length
        self._operations = (
            StandardOperations(self._code, self._registers, interrupts, program, self._watch, self._conventions)
            if is_standard
            else Operations(self._code, self._registers, interrupts, memory_bytes, program.data, self._watch)
        )

    def translate(self) -> Translation:
        code, blocks = self._code, list(self._flow.blocks.values())
        gated = [] if self._is_standard else blocks
        for block in blocks:
            if gated and self._follows_a_call(block):
                self._gate(block)
            self._fast_block(block)
        for block in filterfalse(self._follows_a_call, gated):
            self._gate(block)
        for index in range(self._length):
            self._careful_instruction(index)
        self._start_and_stop()
        escapes = code.write_rare_escapes()
        landings = self._conventions.write_landings(self._entry) if self._conventions else {}
        readers = self._probes.write_tests() if self._probes else None
        entries = [code.address(self._entry(index)) for index in range(self._length)]
        start, resume = code.address("start"), code.address("resume")
        stopping = {number for number, interrupt in self._interrupts.items() if not interrupt.is_trapped}
        served = {
            index: code.address(("served", index))
            for index, instruction in enumerate(self._program.instructions)
            if instruction.interrupt in stopping
        }
        resumes = [code.address(("tested", index)) for index in range(self._length)] if self._probes else entries
        bits = self._operations.operand_bits
        entries = [landings.get(index, entry) for index, entry in enumerate(entries)]
        return Translation(
            code.to_bytes(),
            start,
            resume,
            entries,
            blocks,
            bits,
            served,
            self._margin,
            resumes,
            escapes,
            readers,
            self._conventions,
        )

    def _entry(self, index: int) -> Hashable:
        if index not in self._flow.blocks:
            return "careful", index
        return "fast" if self._is_standard else "gate", index

    def _fast_block(self, block: Block) -> None:
        code, instructions = self._code, self._program.instructions
        go_carefully = partial(code.jump, ("careful", block.start))
        if self._conventions:
            self._conventions.before_block(block.start)
        code.label(("loop", block.start))
        if block.is_loop_head and not self._probes and not self._is_standard:
            code.rarely("tlt", BUDGET_REGISTER, ZERO, go_carefully)
        code.label(("fast", block.start))
        if self._probes:
            self._escape_unless("bgez", BUDGET_REGISTER, go_carefully)
            self._probes.before_block(block.start, go_carefully)
        elif self._is_standard:
            code.rarely("tlt", BUDGET_REGISTER, ZERO, go_carefully)
        self._operations.begin_block(instructions[block.start : block.end])
        self._require(block.needs & ~block.assumes, go_carefully)
        self._charge(block.end - block.start)
        self._count(block.start, layout.ENTERED)
        written = 0
        for index in range(block.start, block.end):
            hand_over = partial(self._hand_over, index, block.end - index, written & ~block.assumes)
            if self._may_leave_the_code(index):
                hand_over()
                return
            if self._conventions:
                self._conventions.before(index)
            if self._probes and instructions[index].control is Control.INTERRUPT:
                self._probes.before_interrupt(refund=block.end - index)
            if not ends_block(instructions[index]):
                self._operations.write(index, instructions[index], hand_over, careful=False)
            written |= self._flow.writes[index]
        self._mark_written(written & ~block.assumes)

        last, following = block.end - 1, block.end
        if instructions[last].control is Control.INDIRECT:
            self._jump_through_table(last, hand_over)
        elif skipped := self._skips.get(last):
            self._run_unless_skipped(instructions[last], skipped)
            following = skipped.end
        elif (target := self._flow.target(last)) is not None:
            is_near = self._short_branches or (self._is_standard and abs(target - last) <= _NEAR)
            self._branch(last, self._way_in(block, target), is_near)
        if instructions[last].operation.falls_through and (way_in := self._way_in(block, following))[0] == "gate":
            code.jump(way_in)

    def _escape_unless(self, name: str, register: int, escape: Callable[[], None]) -> None:
        with self._code.unless(name, register):
            escape()

    def _run_unless_skipped(self, branch: Instruction, skipped: Block) -> None:
        """Writes the branch and the block that it skips as straight code, which drops the results if it does skip."""
        code, runs = self._code, TRAP_REGISTER
        code.compute("xor", runs, *map(self._registers.read, branch.sources, (A, B)))
        code.compute("sltu", runs, ZERO, runs)
        if branch.operation.native == "bne":
            code.immediate("xori", runs, runs, 1)
        for instruction in self._program.instructions[skipped.start : skipped.end]:
            self._operations.compute_if(instruction, runs)
            code.compute("subu", BUDGET_REGISTER, BUDGET_REGISTER, runs)

    def _may_leave_the_code(self, index: int) -> bool:
        instruction = self._program.instructions[index]
        if "l" in instruction.operation.operands and self._flow.target(index) is None:
            return True
        return index == self._length - 1 and instruction.operation.falls_through

    def _way_in(self, source: Block, target: int) -> tuple[str, int]:
        if self._flow.blocks[target].assumes & ~source.known_at_end:
            return "gate", target
        return "loop" if target < source.end else "fast", target

    def _hand_over(self, index: int, refund: int, written: RegisterSet) -> None:
        self._charge(-refund)
        self._mark_written(written)
        self._count(index, layout.LEFT)
        self._code.jump(("careful", index))

    def _follows_a_call(self, block: Block) -> bool:
        """Nothing falls through to such a block, so its gate lies just before it and needs no branch."""
        return block.start > 0 and self._program.instructions[block.start - 1].control is Control.CALL

    def _gate(self, block: Block) -> None:
        code = self._code
        code.label(("gate", block.start))
        code.compute("nor", A, WRITTEN_REGISTER)
        code.compute_with("and", A, A, block.assumes, B)
        code.shift("srl", B, BUDGET_REGISTER, 31)
        code.compute("or", A, A, B)
        go_carefully = partial(code.jump, ("careful", block.start))
        if self._follows_a_call(block):
            code.shortcut("tne", A, ZERO, partial(self._escape_unless, "beq", A, go_carefully))
        else:
            self._branch_if("beq", A, ZERO, ("fast", block.start), self._short_branches)
            go_carefully()

    def _careful_instruction(self, index: int) -> None:
        code, instruction = self._code, self._program.instructions[index]
        stop = partial(self._stop_before, index)
        code.label(("careful", index))
        code.compute_with("addu", A, BUDGET_REGISTER, self._margin, B)
        with code.unless("bgtz", A):
            stop()
        if self._probes:
            self._probes.before_instruction(index)
            if instruction.control is Control.INTERRUPT:
                self._probes.before_interrupt(refund=0)
        self._require(self._flow.needs[index], stop)
        if self._conventions:
            self._conventions.before(index)
        if not ends_block(instruction):
            self._operations.write(index, instruction, stop, careful=True)
        self._charge(1)
        self._mark_written(self._flow.writes[index])
        self._count(index, layout.SINGLY)

        if instruction.control is Control.INDIRECT:
            self._jump_through_table(index, partial(self._stop_after, index, None))
            return
        target = self._flow.target(index)
        if ends_block(instruction):
            self._branch(index, ("astray", index) if target is None else self._entry(target))
        if index + 1 == self._length:
            self._stop_after(index, self._program.address_of(self._length))
        elif index + 1 in self._flow.blocks:
            code.jump(self._entry(index + 1))
        if ends_block(instruction) and target is None:
            code.label(("astray", index))
            self._stop_after(index, instruction.value)

    def _branch(self, index: int, label: Hashable, is_near: bool = False) -> None:
        instruction = self._program.instructions[index]
        if not instruction.sources:
            self._jump(index, label)
            return
        name = _ON_FLAGS.get(instruction.operation.native, instruction.operation.native)
        first, second = map(self._registers.read, (*instruction.sources, 0), (A, B))
        if instruction.operation.also_writes:
            with self._code.unless(OPPOSITE_BRANCH[name], first, second):
                self._jump(index, label)
        else:
            self._branch_if(name, first, second, label, is_near)

    def _jump(self, index: int, label: Hashable) -> None:
        instruction = self._program.instructions[index]
        if link := instruction.operation.also_writes:
            self._at_call(index, instruction.value)
            self._set(link, self._program.address_of(index + 1))
        self._code.jump(label)

    def _at_call(self, index: int, target: int | None) -> None:
        self._watch.at_call(index, target)
        if self._conventions:
            self._conventions.at_call(index)
        if self._probes:
            self._probes.at_call(index, target)

    def _branch_if(self, name: str, first: int, second: int, label: Hashable, is_near: bool) -> None:
        if is_near:
            self._code.branch(name, first, second, label)
            return
        with self._code.unless(OPPOSITE_BRANCH[name], first, second):
            self._code.jump(label)

    def _jump_through_table(self, index: int, escape: Callable[[], None]) -> None:
        code, instruction = self._code, self._program.instructions[index]
        self._offset_of_target(index)
        code.shift("rotr", B, A, 2)
        code.compute_with("sltu", B, B, self._length, C)
        if self._is_standard:
            code.rarely("teq", B, ZERO, escape)
        else:
            # The jr that ends the program fails this test in every run.
            code.shortcut("teq", B, ZERO, partial(self._escape_unless, "bne", B, escape))
        if instruction.destination:
            self._at_call(index, None)
            self._offset_of_target(index)
            code.constant(B, self._program.address_of(index + 1))
            self._registers.put(instruction.destination, B)
        else:
            self._watch.at_return(index)
            if self._conventions:
                self._conventions.at_return(index)
            if self._probes:
                self._probes.at_return()
        code.access("lw", A, layout.JUMP_TABLE, A, B)
        code.jump_to_register(A)

    def _offset_of_target(self, index: int) -> None:
        target = self._registers.read(self._program.instructions[index].sources[0], A)
        self._code.compute_with("addu", A, target, -self._program.dialect.text_start, B)

    def _require(self, registers: RegisterSet, escape: Callable[[], None]) -> None:
        if registers:
            self._code.compute("nor", A, WRITTEN_REGISTER)
            self._code.compute_with("and", A, A, registers, B)
            self._escape_unless("beq", A, escape)

    def _mark_written(self, registers: RegisterSet) -> None:
        if registers:
            self._code.compute_with("or", WRITTEN_REGISTER, WRITTEN_REGISTER, registers, C)

    def _charge(self, instructions: int) -> None:
        self._code.immediate("addiu", BUDGET_REGISTER, BUDGET_REGISTER, -instructions)

    def _count(self, index: int, counter: int) -> None:
        if self._counting:
            address = layout.COUNTERS + 4 * (3 * index + counter)
            self._code.access("lw", A, address, ZERO, B)
            self._code.immediate("addiu", A, A, 1)
            self._code.immediate("sw", A, B, address)

    def _set(self, register: int, value: int) -> None:
        self._code.constant(self._registers.result(register), value)
        self._registers.keep(register)

    def _stop_before(self, index: int) -> None:
        self._code.constant(A, index)
        self._code.jump("stop")

    def _stop_after(self, index: int, target: int | None) -> None:
        """Instruction `index` ran, and went outside the code: to `target`, or else to where its register points."""
        if target is None:
            self._code.compute("addu", B, self._registers.read(self._program.instructions[index].sources[0], B))
        else:
            self._code.constant(B, target)
        self._stop_before(~index)

    def _load_the_report(self) -> None:
        """Python may have put an earlier state there. C holds its address."""
        code = self._code
        code.immediate("lw", WRITTEN_REGISTER, C, 4 * layout.WRITTEN)
        for register in self._registers.used:
            code.immediate("lw", self._registers.result(register), C, 4 * register)
            self._registers.keep(register)
        for word, name in ((layout.HI, "mthi"), (layout.LO, "mtlo")):
            code.immediate("lw", A, C, 4 * word)
            code.compute(name, first=A)
        code.immediate("lw", A, C, 4 * layout.LOG_SIZE)
        code.to_float(layout.LOG_SIZE_FLOAT, A)
        if self._is_standard:
            code.immediate("lw", A, C, 4 * layout.DATA_LIMIT)
            code.to_float(self._registers.data_limit_float, A)

    def _start_and_stop(self) -> None:
        code = self._code
        code.label("start")
        if self._conventions:
            self._conventions.at_start()
        for register, _ in self._program.first_registers:
            # `reset` has put the value in the report, where a caller may have changed it.
            code.constant(C, layout.REPORT)
            code.immediate("lw", self._registers.result(register), C, 4 * register)
            self._registers.keep(register)
        code.constant(WRITTEN_REGISTER, register_set(dict(self._program.first_registers)))
        code.to_float(layout.LOG_SIZE_FLOAT, ZERO)
        self._set(self._program.dialect.stack_pointer, self._program.dialect.stack_top)
        self._set(self._program.dialect.link, self._program.return_address)
        code.label("resume")
        code.constant(C, layout.REPORT)
        if self._probes or self._is_standard:
            self._load_the_report()
        code.immediate("lw", BUDGET_REGISTER, C, 4 * layout.BUDGET)
        code.immediate("lw", A, C, 4 * layout.RESUME)
        code.jump_to_register(A)

        def report(word: int, real: int) -> None:
            code.immediate("sw", real, C, 4 * word)

        code.label("stop")
        code.constant(C, layout.REPORT)
        report(layout.WHERE, A)
        report(layout.TARGET, B)
        report(layout.BUDGET, BUDGET_REGISTER)
        report(layout.WRITTEN, WRITTEN_REGISTER)
        for register in self._registers.used:
            report(register, self._registers.read(register, A))
        for word, name in ((layout.HI, "mfhi"), (layout.LO, "mflo")):
            code.compute(name, A)
            report(word, A)
        code.from_float(A, layout.LOG_SIZE_FLOAT)
        report(layout.LOG_SIZE, A)
        code.halt()
