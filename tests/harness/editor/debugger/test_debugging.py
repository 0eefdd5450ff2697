import json
import re

import pytest

from tests.harness.editor.debugger.client import Refused
from tests.harness.reports.pages.samples import BASELINE, FIELD, HASTY, READS_UNDEFINED_WORD
from tests.support import FIXTURES, msweep

CALLS = """\
.data
Sum:    .word 0
Table:  .word 3, -1, 0x0403
Spare:  .alloc 300
.text
Main:   add  $20, $31, $0
        addi $5, $0, 0
        # Three rounds.
Round:  jal  Outer
        addi $5, $5, 1
        slti $6, $5, 3
        bne  $6, $0, Round
        sb   $5, Table($0)
        jr   $20
Outer:  addi $29, $29, -4
        sw   $31, 0($29)
        jal  Inner
        lw   $31, 0($29)
        addi $29, $29, 4
        jr   $31
Inner:  lw   $7, Sum($0)
        addi $7, $7, 10
        sw   $7, Sum($0)
        jr   $31
"""
# Flags one square twice.
OVERWRITES = "swi 567\naddi $2, $0, 0\naddi $3, $0, 1\nswi 568\nswi 568\naddi $5, $0, 1\nlw $6, 0($9)\njr $31\n"


def test_steps_go_into_over_and_out_of_calls_and_back(client, saved):
    assert (client.start(saved(CALLS), stopOnEntry=True, puzzle="none"), client.frames) == ("entry", [("Main", 6)])
    walk = [("next", 7), ("next", 9), ("next", 10), ("stepBack", 20), ("stepBack", 19), ("stepOut", 10)]
    walk += [("stepIn", 11), ("stepIn", 12), ("stepIn", 9), ("stepIn", 15)]
    assert [(command, client.go(command), client.line) for command, _ in walk] == [(c, "step", n) for c, n in walk]
    assert (client.go("reverseContinue"), client.line) == ("entry", 6)


def test_a_breakpoint_stops_in_both_directions_with_its_call_stack(client, saved):
    assert client.start(saved(CALLS), [22], puzzle="none") == "breakpoint"
    assert client.frames == [("Inner", 22), ("Outer", 17), ("Main", 9)]
    page = client.ask("stackTrace", startFrame=1, levels=1)
    assert ([each["name"] for each in page["stackFrames"]], page["totalFrames"]) == (["Outer"], 3)
    seen = [(client.go(each), client.value("$7")) for each in ("continue", "continue", "reverseContinue")]
    assert seen == [("breakpoint", "10"), ("breakpoint", "20"), ("breakpoint", "10")]


@pytest.mark.parametrize("condition", ["$5 == 2", "1 < $a1", "Sum[0] >= 20 && $5", "$9 > 0 || $5 * 2 == 4"])
def test_a_condition_picks_its_round(client, saved, condition):
    assert client.start(saved(CALLS), [(9, condition)], puzzle="none") == "breakpoint"
    assert (client.value("$5"), client.go("continue")) == ("2", "terminated")


def test_breakpoints_move_to_an_instruction_or_say_why_they_cannot(client, saved):
    assert client.start(saved(CALLS), [1], puzzle="none") == "breakpoint"
    assert client.line == 6
    answers = client.break_at(8, 99, (9, "$5 = 2"), (9, "Sum == 20"))
    assert [each.get("line") or each["message"] for each in answers] == [
        9,
        "There is no instruction on this line or after it.",
        "To compare, write ==. A value cannot be changed.",
        "Sum is an address, which never changes. For the word there, write Sum[0].",
    ]
    other = client.ask("setBreakpoints", source={"path": str(saved(CALLS, "old.asm"))}, breakpoints=[{"line": 7}])
    assert not other["breakpoints"][0]["verified"]
    assert (client.go("continue"), client.line) == ("breakpoint", 9)
    assert client.told("stopped")[-1]["hitBreakpointIds"] == [answers[0]["id"]]


def test_breakpoints_may_come_before_the_launch(client, saved):
    client.path = saved(CALLS)
    client.ask("initialize")
    assert client.break_at(8)[0]["line"] == 9
    client.ask("configurationDone")
    assert (client.go("launch", program=str(client.path), puzzle="none"), client.line) == ("breakpoint", 9)


@pytest.mark.parametrize(("scope", "name", "lines"), [("Memory", "Sum", [24, 24]), ("Registers", "$6", [12, 12])])
def test_a_data_breakpoint_stops_after_each_write(client, saved, scope, name, lines):
    client.start(saved(CALLS), stopOnEntry=True, puzzle="none")
    parent = client.scope(scope)
    client.variables(parent)
    info = client.ask("dataBreakpointInfo", variablesReference=parent["variablesReference"], name=name)
    assert client.ask("setDataBreakpoints", breakpoints=[{"dataId": info["dataId"]}])["breakpoints"][0]["verified"]
    assert [(client.go("continue"), client.line) for _ in lines] == [("data breakpoint", line) for line in lines]
    assert client.go("reverseContinue") == "data breakpoint"
    assert client.position == client.told("msweep/position")[1]


def test_a_data_breakpoint_takes_a_whole_label_and_refuses_a_sum(client, saved):
    client.start(saved(CALLS), stopOnEntry=True, puzzle="none")
    assert client.ask("dataBreakpointInfo", name="$5 + 1")["dataId"] is None
    client.ask("setDataBreakpoints", breakpoints=[client.ask("dataBreakpointInfo", name="Table")])
    assert (client.go("continue"), client.line) == ("data breakpoint", 14)


def test_registers_memory_and_the_stack_are_shown_in_either_base(client, saved):
    client.start(saved(CALLS), [22], puzzle="none")
    registers, memory = (client.variables(client.scope(name)) for name in ("Registers", "Memory"))
    assert [registers[name]["value"] for name in ("$0", "$5", "$9", "Hi")] == ["0", "0", "undefined", "undefined"]
    assert (list(memory), memory["Table"]["value"]) == (["Sum", "Table", "Spare"], "[3, -1, 1027]")
    words = client.variables(memory["Table"], format={"hex": True})
    assert (words["[1]"]["value"], client.value(words["[1]"]["evaluateName"])) == ("0xffffffff", "-1")
    assert [each["value"] for each in client.variables(words["[2]"]).values()] == ["3", "4", "0", "0"]
    assert list(client.variables(memory["Spare"], filter="indexed", start=298, count=100)) == ["[298]", "[299]"]
    assert client.variables(memory["Spare"], filter="named") == {}
    assert client.variables(client.scope("Stack"))["0($29)"]["value"] == "1012"
    client.ask("msweep/toggleHex")
    assert (client.value("$20"), client.value("$20, d")) == ("0x00000bb8", "3000")
    client.go("stepOut")
    client.go("stepOut")
    assert list(client.variables(client.variables(client.scope("Memory"))["other words"])) == ["99996"]


def test_a_fault_stops_on_its_line_with_the_explanation_of_run(client, saved):
    path = saved(READS_UNDEFINED_WORD)
    assert (client.start(path), client.line) == ("exception", 9)
    (fault,) = json.loads(msweep("run", path, "--format", "json").stdout)["parts"][0]["trials"][0]["faults"]
    info = client.ask("exceptionInfo")
    assert (info["exceptionId"], info["description"].split("\n")[0]) == (fault["kind"], fault["message"])
    assert (client.go("stepBack"), client.line, client.go("next")) == ("step", 8, "exception")
    assert (client.go("continue"), client.told("exited")) == ("terminated", [{"exitCode": 1}])


def test_a_move_at_fault_is_shown_on_its_swi_and_no_line_is_skipped(client, saved):
    client.start(saved(OVERWRITES), [6], field=f"{FIELD:#018x}")
    assert client.line == 5
    assert client.ask("exceptionInfo")["exceptionId"] == "overwrite"
    walk = [("continue", "breakpoint", 6), ("continue", "exception", 7), ("reverseContinue", "exception", 5)]
    assert [(command, client.go(command), client.line) for command, _, _ in walk] == walk
    client.break_at()
    assert (client.go("next"), client.line) == ("step", 6)


def test_a_fault_at_the_first_instruction_is_stopped_at(client, saved):
    assert (client.start(saved("add $1, $2, $3\n"), stopOnEntry=True), client.go("next")) == ("entry", "exception")


def test_stepping_over_the_return_waits_so_that_one_can_still_go_back(client, saved):
    client.start(saved(CALLS), [14], puzzle="none")
    assert [client.go(each) for each in ("next", "stepBack", "next", "next")][::2] == ["step", "step"]
    assert client.told("exited") == [{"exitCode": 0}]


def test_stepping_out_of_no_call_says_so_and_stays(client, saved):
    client.start(saved(CALLS), [10], puzzle="none")
    client.break_at()
    assert (client.go("stepOut"), client.line) == ("step", 10)
    assert "No call is open" in client.printed


def test_stepping_out_of_a_call_that_ends_the_program_waits_at_the_end(client, saved):
    client.start(saved("add $20, $31, $0\njal Last\njr $20\nLast: jr $20\n"), [4], puzzle="none")
    assert (client.go("stepOut"), client.go("reverseContinue")) == ("step", "breakpoint")


def set_breakpoints(client, *breakpoints):
    return client.ask("setBreakpoints", source={"path": str(client.path)}, breakpoints=breakpoints)["breakpoints"]


def test_a_logpoint_prints_on_the_way_forward_and_never_stops(client, saved):
    client.path = saved(CALLS)
    assert client.ask("initialize").get("supportsLogPoints")
    client.ask("launch", program=str(client.path), puzzle="none")
    set_breakpoints(
        client,
        {"line": 6, "logMessage": "> start {Table} {$5}"},
        {"line": 10, "logMessage": "> round {$5}: {Sum} {Sum[0], x}", "condition": "$5 != 1"},
        {"line": 13},
        {"line": 14, "logMessage": "> {"},
    )
    walk = [client.go(each) for each in ("configurationDone", "next", "stepBack", "continue")]
    assert walk == ["breakpoint", "step", "breakpoint", "terminated"]
    assert re.findall("^> (.*)", client.printed, re.MULTILINE) == [
        "start [3, -1, 1027] undefined",
        "round 0: 10 0x0000000a",
        "round 2: 30 0x0000001e",
        "{",
        "{",
    ]


def test_a_logpoint_in_an_endless_loop_prints_only_so_much(client, saved):
    client.start(saved("Loop: j Loop\n"), stopOnEntry=True, puzzle="none")
    set_breakpoints(client, {"line": 1, "logMessage": "again"})
    assert client.go("continue") == "exception"
    assert client.printed.count("again\n") == 1000 and "are left out" in client.printed


def test_a_breakpoint_that_cannot_do_as_asked_says_so_and_does_not_stop(client, saved):
    client.start(saved(CALLS), stopOnEntry=True, puzzle="none")
    counted, logging = set_breakpoints(client, {"line": 9, "hitCondition": "3"}, {"line": 10, "logMessage": "{Sun}"})
    assert client.go("continue") == "terminated"
    assert "no hit count" in counted["message"] and "no label Sun" in logging["message"]


def test_a_fault_comes_with_the_store_that_overran(client):
    assert client.start(FIXTURES / "cases/assembly/overrun.asm", field="0x228c840413b08100") == "exception"
    for said in (client.ask("exceptionInfo")["description"], client.told("stopped")[-1]["text"]):
        assert "line 12 stored past the end of Board" in said and "was last written by line" in said


def test_running_without_debugging_prints_the_report_of_run(client, saved):
    path = saved(HASTY)
    client.ask("initialize")
    assert client.go("launch", program=str(path), noDebug=True, seed="7") == "terminated"
    assert client.printed == msweep("run", path, "--seed", 7).stdout + "Failed: unnecessary-guess.\n"


def test_the_panel_is_told_the_moves_so_far_and_can_ask_for_a_squares_move(client, saved):
    client.start(saved(BASELINE), stopOnEntry=True, field=f"{FIELD:#018x}")
    assert "DRAWINGS.field" in client.told("msweep/page")[0]["html"]
    assert (client.position["moves"], client.go("msweep/goTo", square=9)) == ([], "goto")
    moves = client.position["moves"]
    assert (moves[-1]["square"], client.value("$2")) == (9, "9")
    client.go("stepBack")
    assert client.position["moves"] == moves[:-1]


@pytest.mark.parametrize("puzzle", ["median", "icon-match"])
def test_another_puzzle_is_known_by_its_interrupts_and_has_its_picture(client, puzzle):
    path = FIXTURES / "recordings" / "puzzles" / f"{puzzle}.asm"
    load = next(n for n, line in enumerate(path.read_text().split("\n"), 1) if re.match(r"[^#]*\blw\b", line))
    assert client.start(path, [load]) == "breakpoint"
    assert "DRAWINGS.picture" in client.told("msweep/page")[0]["html"]
    assert client.position["address"] >= 5000
    client.break_at()
    assert (client.go("continue"), client.told("exited")) == ("terminated", [{"exitCode": 0}])


def test_a_file_of_words_is_looked_for_beside_the_program(client, saved):
    saved("\n".join(map(str, range(100, 200))), "numbers.txt")
    client.start(saved(".data\nA: .alloc 100\n.text\naddi $1, $0, A\nswi 542\njr $31\n"), [6], field="numbers.txt")
    assert client.value("A[99]") == "199"


@pytest.mark.parametrize(
    ("encoding", "line_end", "line"), [("utf-8-sig", "\r\n", 9), ("utf-16", "\r", 9), ("utf-8", "\r\r\n", 17)]
)
def test_lines_are_counted_as_an_editor_counts_them(client, saved, encoding, line_end, line):
    path = saved(CALLS.replace("Three", "\U0001f4a3").replace("\n", line_end).encode(encoding), "a b#ö.ASM")
    assert (client.start(path, [line], puzzle="none"), client.line, client.value("pc")) == ("breakpoint", line, "1008")


def test_a_client_may_use_uris_and_count_from_zero(client, saved):
    path = saved(CALLS, "a b#ö.asm")
    client.ask("initialize", pathFormat="uri", linesStartAt1=False, columnsStartAt1=False)
    client.ask("launch", program=path.as_uri(), puzzle="none")
    client.ask("setBreakpoints", source={"path": path.as_uri()}, breakpoints=[{"line": 8}])
    client.go("configurationDone")
    (frame,) = client.ask("stackTrace")["stackFrames"]
    assert (frame["source"]["path"], frame["line"], frame["column"], client.value("pc")) == (
        path.as_uri(),
        8,
        0,
        "1008",
    )


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        ("li $1, 5\n", {}, "P1-2.asm does not build. Line 1: 'li'"),
        (b"\x7fELF\0\0", {}, "a compiled program"),
        ("", {}, "is empty"),
        ("#" * (2 << 20), {}, "larger than the limit of 1 MiB"),
        ("jr $31", {"program": "missing.asm"}, "cannot read .*missing.asm"),
        ("jr $31", {"program": "P1-1.c"}, "P1-1.c is not assembly"),
        ("jr $31", {"program": None}, "launch needs program"),
        ("jr $31", {"program": 5}, "program must be text"),
        ("jr $31", {"seed": -1}, "seed must be a whole number"),
        ("jr $31", {"seed": 1, "field": "0x0000000000000001"}, "not both"),
        ("jr $31", {"field": "0x12"}, "bad field"),
        ("jr $31", {"puzzle": "chess"}, "there is no puzzle chess"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_launch_that_fails_names_the_cause_and_another_may_follow(client, saved, source, arguments, message):
    with pytest.raises(Refused, match=message):
        client.ask("launch", **{"program": str(saved(source)), **arguments})
    assert client.start(saved("jr $31"), puzzle="none") == "terminated"
