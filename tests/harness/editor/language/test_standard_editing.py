"""The language server on standard MIPS."""

import pytest
import pytest_asyncio

from asm.standard.assembler import assemble
from tests.harness.editor.language.editors import Editor
from tests.support import FIXTURES

pytestmark = pytest.mark.asyncio

HELLO = """\
.include "macros.s"
.data
text: .asciiz "text # a,b"
.text
main: la $a0,text # the text
 li $v0,4; syscall
 done
"""


@pytest_asyncio.fixture(scope="module")
async def editor():
    editor = await Editor().start("--dialect", "spim")
    yield editor
    await editor.stop()


@pytest.fixture
def hello(tmp_path):
    (tmp_path / "macros.s").write_text(".macro done\nli $v0, 10\nsyscall\n.end_macro\n")
    return tmp_path / "hello.s"


async def test_a_program_is_built_and_not_played(editor, hello):
    file = editor.open(HELLO, hello)
    assert (await file.score()).text == "Builds for spim"
    file.change(HELLO.replace("la $a0,text", "la $a0,txet"))
    [error] = [each for each in await file.diagnostics() if each.severity == 1]
    assert file.marked(error.range) == "txet"
    assert [each.title for each in await file.actions("tx|et")] == ["Write text"]


async def test_help_is_in_the_dialects_terms(editor, hello):
    file = editor.open(HELLO, hello)
    assert "It is built as lui, ori" in await file.hover("l|a $a0")
    assert "A call is free to change it" in await file.hover("$a|0")
    assert "11 bytes of data" in await file.hover("$a0,te|xt")
    assert {"li", "syscall", "add.s"} <= {each.label for each in await file.completions(" l|i")}
    assert {"$v0", "$f12"} <= {each.label for each in await file.completions("li $|v0")}


async def test_a_string_is_neither_renamed_nor_formatted(editor, hello):
    file = editor.open(HELLO, hello)
    assert await file.renamed("$a0,te|xt", "t.1") == HELLO.replace("text:", "t.1:").replace(",text", ",t.1")
    formatted = await file.formatted()
    assert '"text # a,b"' in formatted and "$a0, text" in formatted and "li $v0,4; syscall" in formatted


async def test_formatting_changes_no_program(editor):
    for path in sorted((FIXTURES / "standard-mips").glob("*.s")):
        before, after = assemble(path.read_text()).program, assemble(await editor.open(path.read_text()).formatted())
        assert before[:4] == after.program[:4]


async def test_a_rubrics_cases_are_scored(editor, tmp_path):
    (tmp_path / "msweep.toml").write_text(
        '[[part]]\nname = "A"\nfile = "a.s"\npoints = 4\n[[part.case]]\nstdout = "1"\n'
    )
    file = editor.open("main: addi $a0, $t0, 1\nli $v0, 1\nsyscall\njr $ra\n", tmp_path / "a.s")
    assert (await file.score()).points == 4
    assert [each.message[:14] for each in await file.diagnostics()] == ["this reads $t0"]


async def test_a_failing_case_is_offered_as_a_case(editor, tmp_path):
    (tmp_path / "msweep.toml").write_text('[[part]]\nname = "A"\nfile = "a.s"\npoints = 4\ncase = [{ stdout = "1" }]')
    file = editor.open("main: lw $a0, 1($zero)\njr $ra\n", tmp_path / "a.s")
    await file.score()
    assert (await file.lenses())[-1].command.title == "Debug this case"


async def test_a_failing_cases_diagnostic_names_the_suspect(editor, tmp_path):
    (tmp_path / "msweep.toml").write_text('[[part]]\nname = "A"\nfile = "a.s"\npoints = 4\ncase = [{ stdout = "12" }]')
    file = editor.open("main: li $v0, 1\nli $a0, 13\nsyscall\njr $ra\n", tmp_path / "a.s")
    [failure] = await file.diagnostics()
    assert "Suspect line 2: With a small change here, 1 of 1 runs pass" in failure.message
    assert 1 in [each.location.range.start.line for each in failure.related_information]
