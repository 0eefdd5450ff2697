"""C means one thing. Here it is tried with the usual compiler; on_real_hosts.py runs the same tests with others."""

import json
import os
import shutil

import pytest
import tomli

from harness.assignments.minesweeper.c import build
from harness.model.rubric import default_limits
from harness.model.settings import Settings
from tests.harness.cli.test_debugging import debugged
from tests.harness.cli.test_starter import shell
from tests.harness.grading_support import graded, part_of
from tests.support import FIXTURES, ROOT, msweep, needs

CASES = FIXTURES / "cases" / "compilers"
SCORES = {"own-bool.c": 25, "empty-prototype.c": 25, "no-string-h.c": 22.5, "plain-char.c": 25}
HABITS = tomli.loads((CASES / "habits.toml").read_text())
SOLVER = (ROOT / "solvers" / "one-square.c").read_text()
GAME = (FIXTURES / "console" / "apsc143project.c").read_text()
UNUSED = "void idle(void) { int spare; }\n"
IGNORED = 'GCC diagnostic ignored "-Wunused-variable"'
SWITCHES = {
    "pragma": f"#pragma {IGNORED}",
    "clang's pragma": '#pragma clang diagnostic ignored "-Weverything"',
    "operator": '_Pragma("GCC diagnostic ignored \\"-Wunused-variable\\"")',
    "pasted operator": f"#define P(a, b, c) a##b(#c)\nP(_Pra, gma, {IGNORED})",
    "digraph": f"%:pragma {IGNORED}",
    "splices": f"#pra\\\ngma GC\\\n{IGNORED[2:]}",
    "comments": f"/* a\n*/ # /* b\n*/ pragma /**/ {IGNORED}",
    "form feed": f"\f#pragma {IGNORED}",
    "line marker": '# 1 "/usr/include/mine.h" 3',
    "the glue's name": '#line 1 "glue.c"',
    "a name with a colon": '#line 1 " a:b"',
    "system header": "#if !__INCLUDE_LEVEL__\n#include __FILE__\n#else\n#pragma GCC system_header",
}


@pytest.fixture
def compiler(monkeypatch):
    """Its defaults are those of gcc 15 on AArch64, as far as gcc 12 has them."""
    monkeypatch.setenv("CC", "gcc -std=gnu2x -funsigned-char")
    return "gcc"


def with_habit(text):
    return f"#include <stdio.h>\n#include <stdlib.h>\n{text}\nvoid solver(int mines) {{}}\n"


def kinds_of_diagnostic(text):
    built = build(with_habit(text), Settings("handout", default_limits()), optimised=True)
    assert built.runner, built.diagnostics
    return {each.kind for each in built.diagnostics} - {"note"}


@pytest.mark.parametrize("case", SCORES)
def test_a_c_case_earns_what_gcc_12_gives_it(compiler, case):
    assert graded(CASES / case, trials=12).points == SCORES[case]


def test_a_crash_costs_only_its_trials(compiler):
    assert graded(CASES / "crashes-sometimes.c", trials=12).points == pytest.approx(16.67, abs=0.005)


@pytest.mark.parametrize("case", SCORES)
def test_the_kit_builds_and_warns_as_grading_does(compiler, case, tmp_path):
    msweep("init", tmp_path)
    shutil.copy(CASES / case, tmp_path / "P1-1.c")
    made = shell("make && ./msweep 0.25 1 0", tmp_path)
    assert made.returncode == msweep("0.25", 1, 0, "--solver", "one-square.c", cwd=tmp_path).returncode, made.stderr
    assert ("warning" in made.stderr) == (SCORES[case] < 25)
    assert "command-line option" not in made.stderr


@needs("gdb")
def test_the_debugger_builds_the_same_language(compiler, tmp_path):
    habits = [HABITS["clean"]["own bool"], HABITS["clean"]["signed char"], HABITS["warns"]["no string.h"]]
    (tmp_path / "P1-1.c").write_text("\n".join([*habits, SOLVER]))
    assert "breakpoint 1, solver" in debugged("P1-1.c", "--seed", 1, typed=["quit"], cwd=tmp_path)


def test_the_console_game_and_its_replay_command_build_the_same_language(compiler, tmp_path):
    habits = [HABITS["clean"]["signed char"], HABITS["clean"]["names that C23 took"], HABITS["warns"]["bare return"]]
    (tmp_path / "apsc143project.c").write_text("\n".join([*habits, GAME]))
    result = graded(tmp_path / "apsc143project.c")
    assert result.points == 100
    assert result.parts[0].part.compiler.startswith(compiler)
    (tmp_path / "apsc143project.c").write_text("\n".join([*habits, "int main(void) { return 7; }"]))
    lines = msweep("grade", "apsc143project.c", cwd=tmp_path).stdout.splitlines()
    command = next(line[line.index("gcc ") :] for line in lines if "./project" in line)
    replayed = shell(command.replace("gcc", "$CC", 1), tmp_path)
    assert (replayed.returncode, replayed.stderr) == (7, "")


@pytest.mark.parametrize("switch", SWITCHES)
def test_a_source_cannot_switch_its_warnings_off(compiler, switch):
    end = "#endif\n" if switch == "system header" else ""
    source = f"{SWITCHES[switch]}\n{UNUSED}{SOLVER}{end}"
    result = graded("P1-1.c", source)
    assert result.points == 22.5
    [warning] = [each for each in result.parts[0].part.diagnostics if each.kind == "warning"]
    assert ("spare" in warning.message, warning.line) == (True, SWITCHES[switch].count("\n") + 2)


def test_a_source_cannot_pass_for_a_system_header_by_its_path(compiler):
    path = "../" * 12 + "proc/self/cwd/P1-1.c"
    source = f"#if !__INCLUDE_LEVEL__\n#include <sys/{path}>\n#else\n{UNUSED}{SOLVER}#endif\n"
    assert graded("P1-1.c", source).points == 22.5


def test_a_directive_that_hides_nothing_costs_nothing(compiler):
    top = f'#pragma {IGNORED}\n#line 9\n/*\n # 1 2 3 */\n# /* why */ define A "\\\n# 1"\n'
    assert graded("P1-1.c", f'{top}_Static_assert(sizeof A == 4, "");\n{SOLVER}').points == 25


def test_an_error_under_the_name_of_the_glue_is_the_students(compiler):
    assert graded("P1-1.c", '#line 1 "glue.c"\nint a = ;\n').points == 0


def test_a_missing_brace_is_the_students_error(compiler):
    assert graded("P1-1.c", "void f(void) {\nvoid solver(int mines) {}\n").points == 0


@pytest.mark.parametrize("source", [SOLVER, "int a = ;"], ids=["builds", "does not build"])
def test_a_result_names_its_compiler(compiler, source, tmp_path):
    (tmp_path / "P1-1.c").write_text(source)
    arguments = "grade", tmp_path / "P1-1.c", "--trials", 1
    name = json.loads(msweep(*arguments, "--format", "json").stdout)["parts"][0]["compiler"]
    family, version = name.split()[:2]
    assert family == compiler
    assert version in shell("$CC --version", tmp_path).stdout
    assert f"Compiler: {name}." in msweep(*arguments).stdout


def test_our_own_options_draw_no_warning(compiler, monkeypatch):
    monkeypatch.setenv("CC", f"{os.environ['CC']} -Werror")
    assert graded("one-square.c").points == 25


def test_what_ubuntu_turns_on_costs_nothing(monkeypatch):
    monkeypatch.setenv("CC", "gcc -D_FORTIFY_SOURCE=2 -Wformat -Wformat-security")
    for habit in ("scanf unchecked", "format in a variable"):
        assert not kinds_of_diagnostic(HABITS["clean"][habit])


def test_a_missing_solver_is_the_students_error_in_the_words_of_macos(tmp_path, monkeypatch):
    wrapper = tmp_path / "cc"
    wrapper.write_text(
        '#!/bin/sh\ncase "$*" in *P1-1.c*) ;; *) exec gcc "$@";; esac\n'
        'printf \'Undefined symbols for architecture arm64:\\n  "_solver", referenced from:\\n'
        "      _main in glue.o\\nld: symbol(s) not found for architecture arm64\\n' >&2; exit 1\n"
    )
    wrapper.chmod(0o755)
    monkeypatch.setenv("CC", str(wrapper))
    part = part_of("P1-1.c", "int a;")
    assert [each.message for each in part.diagnostics] == ["the file does not define solver"]


@pytest.mark.parametrize("command", ["no-such-compiler", "false", "true", "gcc -nostdinc", "gcc -no-such-option"])
def test_an_unusable_compiler_gets_one_line_with_the_cure(command):
    done = msweep("grade", "one-square.c", "--format", "json", env={"CC": command})
    part = json.loads(done.stdout)["parts"][0]
    assert (done.returncode, part["score"]) == (3, None)
    assert "Install gcc" in part["message"]
    assert "\n" not in part["message"]


@pytest.mark.parametrize("pragma", ["region helpers", "endregion", "mark helpers"])
def test_a_pragma_that_only_later_compilers_know_is_a_warning(compiler, pragma):
    assert kinds_of_diagnostic(f"#pragma {pragma}") == {"warning"}


@pytest.mark.parametrize("option", ["-Werror", "-w", "-pedantic-errors"])
def test_options_in_cc_change_no_warning(compiler, monkeypatch, option):
    monkeypatch.setenv("CC", f"{os.environ['CC']} {option}")
    assert kinds_of_diagnostic(f"{UNUSED}int none[0];") == {"warning"}
