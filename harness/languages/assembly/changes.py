"""Small changes to a program, each with the odds that it undoes a mistake.

The odds of one kind of change at one place add up to about 1. They are raised where the change removes an oddity, and
lowered where it makes one.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from asm.dialect import HI, Control, signed
from asm.program import Instruction
from harness.languages.assembly.oddities import Oddities

_NEAR, _MENDS_AN_ODDITY, _MAKES_AN_ODDITY, _MOST_NUMBERS, _MOST_LABELS, _MOST_COPIES = 3, 10, 0.15, 8, 24, 80
# An operation is most often mistaken for another of its family.
_FAMILIES = (
    {"add", "addu", "sub", "subu", "slt", "sltu", "and", "or", "xor"},
    {"addi", "addiu", "slti", "sltiu", "andi", "ori", "xori"},
    {"sll", "srl", "sra"},
    {"sllv", "srlv", "srav"},
)
_STEPS = {1: 0.2, 2: 0.06, 3: 0.05, 4: 0.08, 5: 0.02, 6: 0.02, 7: 0.02, 8: 0.03}
_OTHER_WAY = {"lw": "sw", "sw": "lw", "lb": "sb", "lbu": "sb", "sb": "lb"}
_OPPOSITE = {"beq": "bne", "bne": "beq"}


class Change(NamedTuple):
    """What runs instead of the instruction at `place`, or of two."""

    odds: float
    place: int
    instructions: tuple[Instruction, ...]
    replaces: int = 1
    # If it only adds an instruction: the index of the one that then follows.
    gap: int | None = None


_Options = Iterator[tuple[float, Instruction]]


class Changes:
    def __init__(self, oddities: Oddities, ran_dry: set[int]) -> None:
        """`ran_dry` has the registers that a failed run read before it had written them."""
        self._odd, self._program, self._dry = oddities, oddities.program, ran_dry
        self._code, self._operations = self._program.instructions, self._program.dialect.operations
        self._registers = sorted(named_registers(self._code))
        self._used = Counter(each.name for each in self._code)
        numbers = Counter(each.value for each in self._code if "i" in each.operation.operands)
        self._numbers = [value for value, _ in numbers.most_common(_MOST_NUMBERS)]
        accesses = Counter((each.operation.width, each.value) for each in self._code if each.operation.width)
        self._accesses = [each for each, _ in accesses.most_common(_NEAR)]
        self._ways_in = Counter(each.value for each in self._code if "l" in each.operation.operands)
        self._routines = {each.value for each in self._code if each.control is Control.CALL}
        self._copies = list({each._replace(line=0): each for each in self._code}.values())[:_MOST_COPIES]

    def in_place(self, index: int) -> Iterator[Change]:
        """Another operation, number, label, register or order, or no instruction."""
        this = self._code[index]
        for options in (self._other_operations, self._other_numbers, self._other_labels, self._other_registers):
            yield from (Change(odds, index, (each,)) for odds, each in options(index))
        yield Change(0.1, index, ())
        for after in self._code[index + 1 : index + 2]:
            if self._order_matters(index):
                yield Change(1, index, (after, this), replaces=2)
            if this.name in ("slt", "sltu") and after.name in _OPPOSITE:
                opposite = after._replace(operation=self._operations[_OPPOSITE[after.name]])
                yield Change(0.2, index, (this._replace(sources=this.sources[::-1]), opposite), replaces=2)

    def _order_matters(self, index: int) -> bool:
        reads, writes, pair = self._odd.reads, self._odd.writes, self._code[index : index + 2]
        return bool(
            writes[index] & (reads[index + 1] | writes[index + 1])
            or reads[index] & writes[index + 1]
            or index + 1 in self._odd.targets
            or any(each.control is not Control.NEXT or not each.destination for each in pair)
        )

    def _other_operations(self, index: int) -> _Options:
        this = self._code[index]
        family = next((each for each in _FAMILIES if this.name in each), None)
        alike = [each for each in self._operations.values() if each.operands == this.operation.operands]
        # Of those that do the same, the one that the program uses most stands for all.
        distinct = {each.native or each.name: each for each in sorted(alike, key=lambda each: self._used[each.name])}
        odds = {
            each: (0.3 + self._used[each.name] ** 0.5) * (1 if not family or each.name in family else 0.5)
            for each in distinct.values()
            if each.name != this.name and not (each.group == "shift" and "i" in each.operands and this.value >> 5)
        }
        total = sum(odds.values()) * self._used[this.name] ** 0.5 / 3
        yield from ((share / total, this._replace(operation=each)) for each, share in odds.items())
        if len(set(this.sources)) == 2 and (this.name in ("sub", "subu", "slt", "sltu", "div") or this.operation.width):
            yield 0.1, this._replace(sources=this.sources[::-1])
        if name := _OTHER_WAY.get(this.name):
            moved = this._replace(operation=self._operations[name])
            if this.destination is None:
                yield 0.2, moved._replace(destination=this.sources[0], sources=this.sources[1:])
            else:
                yield 0.2, moved._replace(destination=None, sources=(this.destination, *this.sources))

    def _other_numbers(self, index: int) -> _Options:
        this = self._code[index]
        if this.control is not Control.NEXT or not {"i", "m"} & set(this.operation.operands):
            return
        value = this.value
        odds: defaultdict[int, float] = defaultdict(float)
        for step, share in _STEPS.items():
            odds[value + step] = odds[value - step] = share
        for share, others in ((0.1, (-value, 0, 2 * value, value // 2)), (0.03, self._numbers)):
            for each in others:
                odds[each] += share
        is_a_label = value in self._program.data_labels.values()
        for each, share in odds.items():
            if (
                each != value
                and not each % (this.operation.width or 1)
                and not (this.operation.group == "shift" and each >> 5)
            ):
                yield share * (0.2 if is_a_label else 1), this._replace(value=signed(each))
        for each in list(self._program.data_labels.values())[:_MOST_NUMBERS] if is_a_label else ():
            if each != value:
                yield 0.1, this._replace(value=each)

    def _labels(self, index: int) -> Iterator[tuple[float, int]]:
        nearest = sorted(self._odd.labelled, key=lambda each: (each not in self._odd.unused_labels, abs(each - index)))
        for rank, target in enumerate(nearest[:_MOST_LABELS]):
            odds = 0.3 / (2 + rank) if target not in self._odd.unused_labels else 3 / (1 + abs(target - index)) ** 0.5
            yield odds, self._program.address_of(target)

    def _other_labels(self, index: int) -> _Options:
        this = self._code[index]
        if "l" not in this.operation.operands:
            return
        is_only_way = self._ways_in[this.value] == 1
        for odds, label in self._labels(index):
            if label != this.value:
                odds = (odds + 0.04) * (_MAKES_AN_ODDITY if is_only_way else 1)
                is_like = this.control is Control.CALL and label in self._routines
                yield odds * (_MENDS_AN_ODDITY if is_like else 1), this._replace(value=label)

    def _nearby(self, index: int) -> set[int]:
        places = range(max(0, index - _NEAR), min(index + _NEAR + 1, len(self._code)))
        return {each for place in places for each in self._odd.reads[place] | self._odd.writes[place] if each < HI}

    def _other_registers(self, index: int) -> _Options:
        this, odd, near = self._code[index], self._odd, self._nearby(index)
        if not set(this.operation.operands) <= set("dsiml"):
            return
        unread = odd.unread_at(index)
        if this.destination is not None:
            is_odd = (
                index in odd.unread
                or not this.destination
                or any(each in odd.unread for each in odd.writers(index, this.destination))
            )
            is_needed = any(odd.writers(each, this.destination) == [index] for each in odd.readers[index])
            for register in self._registers:
                if register != this.destination and odd.live_after[index] >> register & 1:
                    odds = 0.12 if register in near else 0.03
                    odds *= _MENDS_AN_ODDITY if is_odd else _MAKES_AN_ODDITY if is_needed else 1
                    odds *= _MENDS_AN_ODDITY if self._is_dry(index, register) else 1
                    yield odds, this._replace(destination=register)
        for place, source in enumerate(this.sources):
            is_only_reader = source and any(odd.readers[each] == {index} for each in odd.writers(index, source))
            kept = _MENDS_AN_ODDITY if self._is_dry(index, source) else _MAKES_AN_ODDITY if is_only_reader else 1
            for register in self._registers:
                has_value = not register or odd.writers(index, register) or not odd.may_lack(index, register)
                if register != source and has_value:
                    odds = 0.1 if register in (0, this.destination) else 0.05 if register in near else 0.015
                    odds *= kept * (_MENDS_AN_ODDITY if register in unread else 1)
                    odds *= _MAKES_AN_ODDITY if register and odd.may_lack(index, register) else 1
                    yield odds, this._replace(sources=(*this.sources[:place], register, *this.sources[place + 1 :]))

    def _is_dry(self, index: int, register: int) -> bool:
        return register in self._dry and self._odd.may_lack(index, register)

    def additions(self, index: int, least: float) -> Iterator[Change]:
        """One more instruction before this one, or between it and a label. Those with lower odds are left out."""
        this = self._code[index]
        yield from (Change(odds, index, (each, this), gap=index) for odds, each in self._missing(index, least))
        if index + 1 in self._odd.targets and (this.operation.falls_through or this.control is Control.CALL):
            for odds, each in self._missing(index + 1, least, ends_a_block=True):
                yield Change(odds, index, (this, each), gap=index + 1)

    def _missing(self, gap: int, least: float, ends_a_block: bool = False) -> _Options:
        odd, near = self._odd, self._nearby(gap)
        boost = _MENDS_AN_ODDITY if gap - 1 in odd.idle_branches else 1
        fresh = set().union(*odd.writes[max(0, gap - _NEAR) : gap])
        unread = odd.unread_at(gap) & fresh
        known = [each for each in sorted(near) if odd.writers(gap, each) or each == self._program.dialect.stack_pointer]
        found: dict[tuple[str, int | None, tuple[int, ...], int], float] = {}

        def offer(odds: float, name: str, into: int | None, sources: tuple[int, ...], value: int = 0) -> None:
            if unread and not unread.isdisjoint(sources):
                odds *= _MENDS_AN_ODDITY
            if (odds := odds * boost) >= least:
                key = name, into, sources, value
                found[key] = found.get(key, 0) + odds

        for register in self._registers:
            if not odd.live_before[gap] >> register & 1:
                continue
            is_dry = self._is_dry(gap, register)
            odds = (1 if register in odd.reads[gap] else 0.5 if register in near else 0.15) * (5 if is_dry else 1)
            is_fixed = all(register not in odd.reads[each] for each in odd.writers(gap, register))
            counts = _MENDS_AN_ODDITY if register in odd.only_zeroed else 1.5 if is_fixed else 0.7
            for value in self._numbers:
                offer(odds * 0.01, "addi", register, (0,), value)
            for value, share in ((0, 0.08), (1, 0.02), (-1, 0.02)):
                offer(odds * share, "addi", register, (0,), value)
            for value, share in () if is_dry else ((1, 0.05), (-1, 0.03), (4, 0.02), (-4, 0.02)):
                offer(odds * share * counts, "addi", register, (register,), value)
            for name in ("mflo", "mfhi") if HI in fresh else ():
                offer(odds * (1 if HI in unread else 0.2), name, register, ())
            for source in known if odds * 0.02 >= least else unread - {HI}:
                offer(odds * 0.01 * (source != register), "add", register, (source, 0))
                offer(odds * (0.02 if source == register else 0.004), "sll", register, (source,), 2)
                for other in known if source in unread else () if is_dry else [register]:
                    offer(odds * 0.01, "add", register, (other, source))
                    offer(odds * 0.003, "sub", register, (other, source))
                for width, offset in self._accesses:
                    offer(odds * 0.004, "lw" if width == 4 else "lb", register, (source,), offset)
        for value in known if least < 0.02 else unread - {HI}:
            for base in known:
                for width, offset in self._accesses:
                    offer(
                        (0.02 if base in fresh else 0.008) * (value != base),
                        "sw" if width == 4 else "sb",
                        None,
                        (value, base),
                        offset,
                    )
        for odds, label in self._labels(gap):
            offer(odds * (0.3 if ends_a_block else 0.01), "j", None, (), label)
            offer(0.3 * (self._program.index_at(label) in odd.out_of_reach), "jal", None, (), label)
            for register in known:
                is_recent = gap and register in odd.writes[gap - 1]
                for name in _OPPOSITE:
                    offer(odds * (0.06 if is_recent else 0.015), name, None, (register, 0), label)
        offer(0.2 if ends_a_block else 0.005, "jr", None, (self._program.dialect.link,))
        for (name, into, sources, value), odds in found.items():
            # No instruction of the program has this part, so the value stays as it is in each assembly.
            yield odds, Instruction(self._operations[name], self._code[gap].line, into, sources, value, part=-1)
        for each in self._copies:
            if not each.destination or odd.live_before[gap] >> each.destination & 1:
                odds = (
                    0.03
                    if each.control in (Control.CALL, Control.INTERRUPT)
                    else 0.008
                    if near >= {*each.sources} - {0}
                    else 0.002
                )
                odds *= _MENDS_AN_ODDITY if unread.intersection(each.sources) or (unread and each.interrupt) else 1
                if (odds := odds * (5 if each.destination and self._is_dry(gap, each.destination) else 1)) >= least:
                    yield odds, each


def named_registers(instructions: Iterable[Instruction]) -> set[int]:
    return {number for each in instructions for number in (*each.reads, *each.writes) if number < HI}
