"""Debugging standard MIPS, with its console."""

import pytest

from tests.harness.editor.debugger.client import Refused

DOUBLER = """\
        .data
ask:    .asciiz "n? # "
half:   .float 0.5
        .text
main:   la $a0, ask
        li $v0, 4
        syscall
        li $v0, 5
        syscall
        add $a0, $v0, $v0
        l.s $f2, half
        li $v0, 1
        syscall
        li $v0, 17
        syscall
"""


def stdout(client):
    return "".join(each["output"] for each in client.told("output") if each["category"] == "stdout")


def test_a_line_typed_in_the_console_is_the_input(client, saved):
    assert client.start(saved(DOUBLER, "a.s"), [12], dialect="mars", stopOnEntry=True) == "entry"
    client.ask("continue")
    client.ask("threads")
    assert stdout(client) == "n? # " and "Waiting for input" in client.printed
    assert client.go("evaluate", expression="21", context="repl") == "breakpoint"
    assert (client.line, client.value("$a0"), client.value("$f2")) == (12, "42", "0.5")
    assert client.go("reverseContinue") == "entry"
    assert [client.go("continue"), client.go("continue")] == ["breakpoint", "terminated"]
    assert stdout(client) == "n? # 42" and client.told("exited") == [{"exitCode": 42}]


def test_a_pseudo_instruction_is_one_step_and_one_stop(client, saved):
    assert client.start(saved(DOUBLER, "a.s"), [5, 11], dialect="spim", stdin="1\n") == "breakpoint"
    assert (client.go("next"), client.line) == ("step", 6)
    client.go("stepBack")
    assert client.line == 5
    assert (client.go("continue"), client.line) == ("breakpoint", 11)
    assert client.variables(client.scope("Registers"))["$a0"]["value"] == "2"
    assert "$f2" in client.variables(client.scope("Floating point"))
    assert client.go("continue") == "terminated"


def test_the_end_of_input_is_a_fault_on_its_line(client, saved):
    client.start(saved(DOUBLER, "a.s"), dialect="mars", stopOnEntry=True)
    client.ask("continue")
    assert (client.go("evaluate", expression="^D", context="repl"), client.line) == ("exception", 9)
    assert client.go("continue") == "terminated" and client.told("exited") == [{"exitCode": 107}]


def test_an_included_file_a_string_and_a_note(client, saved):
    saved(".macro done\nli $v0, 10\nsyscall\n.end_macro\n", "macros.s")
    source = '.include "macros.s"\n.data\nword: .asciiz "hi"\n.text\nmain: addi $t0, $t0, 1\ndone\n'
    assert client.start(saved(source, "a.s"), [6], dialect="mars") == "breakpoint"
    assert client.value("word") == r"'hi\x00'"
    assert client.go("continue") == "terminated"
    assert "a.s:5: note: this reads $t0" in client.printed


def test_a_case_prints_to_the_console(client, saved):
    case = '[[part.case]]\nname = "one"\nstdin = "3\\n"\nstdout = "n? # 6"\nexit = 6\n'
    saved(f'dialect = "mars"\n[[part]]\nname = "A"\nfile = "a.s"\npoints = 1\n{case}', "msweep.toml")
    assert client.start(saved(DOUBLER, "a.s"), [14]) == "breakpoint"
    assert stdout(client) == "n? # 6"
    assert client.go("continue") == "terminated" and "Solved." in client.printed


def test_an_unknown_dialect_is_refused(client, saved):
    with pytest.raises(Refused, match="misasim, mars, spim"):
        client.start(saved(DOUBLER, "a.s"), dialect="arm")
