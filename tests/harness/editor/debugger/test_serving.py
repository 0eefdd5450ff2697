import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness.editor.debugger.client import Refused, as_command, in_process
from tests.harness.reports.pages.samples import BASELINE

ENDLESS = "addi $5, $0, 0\nLoop: addi $5, $5, 1\nj Loop\n"
# Python must test it millions of times.
NEVER = (2, "$5 + $5 == 1")
PUZZLE = """\
from harness import Puzzle
open(__file__ + ".ran", "w").close()
print("Content-Length: 1\\r\\n\\r\\nx")

class Noisy(Puzzle):
    def draw(self, random):
        return []

    def verdict(self):
        print("judging", flush=True)
"""
# What Windows lacks.
WITHOUT_UNIX = """
import os, signal, sys
import click, ctypes, subprocess, unicorn
sys.modules.update(dict.fromkeys(["fcntl", "resource", "pwd", "grp", "termios", "pty"]))
del os.fork, os.killpg, os.getuid, os.sched_getaffinity, signal.SIGKILL, signal.SIGALRM, signal.pthread_sigmask
from harness.cli import main
main()
"""


def test_a_long_run_answers_requests_and_can_be_paused_or_given_new_breakpoints(client, saved):
    client.start(saved(ENDLESS), [NEVER], stopOnEntry=True)
    client.ask("continue")
    assert client.ask("threads")["threads"]
    assert client.go("pause") == "pause"
    assert 0 < client.position["step"] < 5_000_000
    client.ask("continue")
    assert client.go("setBreakpoints", source={"path": str(client.path)}, breakpoints=[]) == "exception"
    assert client.ask("exceptionInfo")["exceptionId"] == "step-limit"
    client.break_at(NEVER)
    client.ask("reverseContinue")
    assert (client.go("pause"), client.position["step"]) == ("pause", 5_000_000)


def test_steps_sent_in_a_row_are_all_made(client, saved):
    client.start(saved(ENDLESS), [NEVER], stopOnEntry=True)
    for _ in range(20):
        client.post("stepIn")
    for _ in range(20):
        client.response()
    assert client.value("$5") == "10"


def test_the_adapter_needs_nothing_of_unix_and_ends_when_its_input_does(saved):
    with as_command([sys.executable, "-c", WITHOUT_UNIX]) as (client, process):
        assert client.start(saved(BASELINE), stopOnEntry=True) == "entry"
        client.ask("next")
        process.stdin.close()
        assert process.wait(60) == 0


def test_a_disconnect_ends_the_adapter_while_a_puzzle_hangs(saved):
    saved(PUZZLE + "        while True: pass\n", "noisy.py")
    with as_command() as (client, process):
        client.post("launch", program=str(saved("jr $31")), puzzle="noisy.py")
        client.ask("disconnect")
        assert process.wait(60) == 0


def test_a_puzzle_file_runs_only_when_the_launch_names_it_and_its_printing_does_no_harm(saved, tmp_path):
    saved(PUZZLE, "noisy.py")
    saved('puzzle = "noisy.py"\n', "msweep.toml")
    with as_command() as (client, _):
        with pytest.raises(Refused, match=r"names the puzzle file noisy\.py"):
            client.start(saved("jr $31"))
        assert not client.break_at(1)[0]["verified"]
        assert not (tmp_path / "noisy.py.ran").exists()
        assert client.start(client.path, rubric="msweep.toml") == "terminated"
        assert client.told("exited") == [{"exitCode": 0}]


def test_what_is_no_request_gets_an_error_and_the_adapter_lives_on(client):
    bodies = [b"{", b"\xff\xfe\0", b"[]", b"null", b"[" * 100_000, b'{"seq": "1"}', b'{"seq": 1, "command": 5}', b""]
    for body in [*bodies, b'{"seq": 1, "command": "launch", "arguments": []}', b'{"seq": 1, "command": "\\ud800"}']:
        client.send(body)
        with pytest.raises(Refused, match=r"^(?!internal)"):
            client.response()
    client.write(b"Content-Length: 99999999999\r\n\r\n")
    with pytest.raises(Refused, match="at most 16 MiB"):
        client.response()
    client.write(b"noise\r\n\r\nContent-Length: x\r\n\r\n{}")
    with pytest.raises(Refused, match="no program has been launched"):
        client.ask("next")


COMMANDS = ["setBreakpoints", "setDataBreakpoints", "dataBreakpointInfo", "stackTrace", "variables", "evaluate"]
COMMANDS += ["msweep/goTo", "exceptionInfo", "pause", "stepBack", "launch"]
NAMES = ["source", "path", "breakpoints", "line", "condition", "dataId", "name", "variablesReference", "start"]
NAMES += ["count", "startFrame", "levels", "expression", "format", "step", "square"]
VALUES = st.recursive(
    st.sampled_from([None, True, -1, 1, 2, 2**70, 1.5, "", "$1", "Board", "\0", "\ud800", "file://["]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=4),
)


def test_wrong_arguments_are_never_an_internal_error(saved):
    with in_process() as client:
        client.start(saved(BASELINE), stopOnEntry=True)
        client.scope("Memory")

        @settings(max_examples=150)
        @given(st.sampled_from(COMMANDS), st.dictionaries(st.sampled_from(NAMES), VALUES, min_size=4))
        def ask(command, arguments):
            try:
                client.ask(command, **arguments)
            except Refused as refusal:
                assert "internal" not in str(refusal)

        ask()
        assert client.frames and not client.told("terminated")
