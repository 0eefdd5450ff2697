"""The extension as a student meets it. The tests share a server, and each has its own folder and window."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from tests.editor.driving import chromium, code_server, servers_under, wait_for, window
from tests.harness.reports.pages.samples import BASELINE, HASTY
from tests.support import FIXTURES, msweep

# Fails only where square 0 holds a mine, which on the first field it does not.
UNLUCKY = re.sub(r"swi   568.*", r"\g<0>\nadd   $20, $2, $4\naddi  $20, $20, 1\ndiv   $20, $20", BASELINE)
OWN_PUZZLE = """\
from pathlib import Path
from harness import Puzzle

Path(__file__).with_name("ran").touch()

class Own(Puzzle):
    def draw(self, random):
        return []

    def verdict(self):
        return None
"""


def line_of(text, source=BASELINE):
    return source[: source.index(text)].count("\n") + 1


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture
def work(home, tmp_path):
    """It holds a kit, another project, and programs that must never be run."""
    work = tmp_path / "my wörk #1"
    assert msweep("init", work / "kit").returncode == 0
    shutil.move(work / "kit" / ".vscode", work)
    (work / "kit" / "P1-1-shell.c").rename(work / "P1-1.c")
    programs = {"P1-2.asm": BASELINE, "edited.asm": BASELINE, "hasty.asm": HASTY, "unlucky.asm": UNLUCKY}
    for name, source in programs.items():
        (work / "kit" / name).write_text(source, newline="\r\n")
    (work / "course").mkdir()
    for name, text in {"own.asm": "jr $31\n", "msweep.toml": 'puzzle = "own.py"\n', "own.py": OWN_PUZZLE}.items():
        (work / "course" / name).write_text(text)
    (work / "boot.asm").write_text("section .text\n_start: mov eax, 1\n    int 0x80\n")
    shutil.copy(FIXTURES / "recordings" / "puzzles" / "icon-match.asm", work)
    for name in ("msweep", ".venv/bin/msweep", "harness/__main__.py"):
        (work / name).parent.mkdir(parents=True, exist_ok=True)
        (work / name).write_text(f"#!/usr/bin/env python3\nopen({str(home / 'ran')!r}, 'w')\n")
        (work / name).chmod(0o755)
    (work / ".vscode" / "settings.json").write_text(json.dumps({"msweep.path": str(work / "msweep")}))
    return work


@pytest.fixture(scope="module")
def address(home):
    with code_server(home) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def editor(browser, address, work, home, request):
    with window(browser, address, work) as editor:
        yield editor
        editor.page.screenshot(path=home / f"{request.node.name}.png")
    assert not (home / "ran").exists()


def test_an_error_is_underlined_and_the_score_follows_each_edit(editor):
    editor.open("edited.asm")
    expect(editor.score).to_contain_text("100 of 100 solved")
    before = editor.score.inner_text()
    expect(editor.line("Start:")).to_contain_text("1x")
    editor.go_to(line_of("addi  $9, $0, 9"))
    editor.keys.insert_text("li $20, 5\n")
    expect(editor.code.locator(".squiggly-error")).to_have_count(1)
    expect(editor.score).to_contain_text("Does not build: 1 error")
    editor.go_to(line_of("addi  $9, $0, 9"))
    editor.keys.press("Control+.")
    expect(editor.page.locator(".action-widget .focused")).to_contain_text("Write addi $20, $0, 5")
    editor.keys.press("Enter")
    expect(editor.code.locator(".squiggly-error")).to_have_count(0)
    expect(editor.score).to_contain_text("(-")
    assert editor.score.inner_text().split("/")[0] != before.split("/")[0]


def test_hover_completion_labels_and_formatting_reach_the_editor(editor):
    editor.open("edited.asm")
    # The score shows that the language server has started. A hover asked for before then stays empty.
    expect(editor.score).to_contain_text("solved")
    editor.go_to(line_of("jal   Move"), 16)
    editor.command("Show or Focus Hover")
    expect(editor.code.locator(".monaco-hover").first).to_contain_text("Move")
    editor.keys.press("Escape")
    editor.command("Go to Definition")
    editor.has_cursor_on(line_of("Move:"))
    editor.keys.press("F2")
    expect(editor.page.locator(".rename-input")).to_be_focused()
    editor.keys.insert_text("Play")
    editor.keys.press("Enter")
    expect(editor.line("jal Play")).to_be_visible()
    editor.command("Peek References")
    expect(editor.page.locator(".ref-tree .monaco-list-row")).to_have_count(3)
    editor.keys.press("Escape")
    editor.choose("@Reco", "Record")
    editor.has_cursor_on(line_of("Record:"))
    editor.keys.press("End")
    # If a second word is typed before the first one's suggestions arrive, VS Code reuses those and asks for no more.
    editor.keys.insert_text("\nj ")
    editor.keys.type("Ret")
    expect(editor.page.locator(".suggest-widget .focused")).to_contain_text("Retire")
    editor.keys.press("Tab")
    editor.command("Format Document")
    expect(editor.line("j Retire")).to_contain_text(re.compile(r"j\s\s+Retire"))


def test_enter_after_a_label_that_is_yet_to_be_written_starts_a_new_line(editor):
    editor.open("edited.asm")
    expect(editor.score).to_contain_text("solved")
    editor.go_to(line_of("Record:"))
    editor.keys.press("End")
    editor.keys.insert_text("\nj ")
    editor.keys.type("Ret")
    expect(editor.page.locator(".suggest-widget .focused")).to_contain_text("Retire")
    editor.keys.press("Enter")
    editor.has_cursor_on(line_of("Record:") + 2)


def test_a_file_of_another_assembler_is_left_alone(editor):
    editor.open("boot.asm", "Plain Text")
    expect(editor.score).to_be_hidden()
    # It was opened first, so it has been looked at once this has its score.
    editor.open("icon-match.asm")
    expect(editor.score).to_contain_text("solved")
    editor.open("boot.asm", "Plain Text")


def test_f5_stops_at_a_breakpoint_and_the_field_follows_a_step_back(editor):
    editor.trust()
    editor.open("P1-2.asm")
    after_move = line_of("addi  $13, $13, 1")
    editor.go_to(after_move)
    editor.keys.press("F9")
    expect(editor.code.locator(".codicon-debug-breakpoint")).to_be_visible()
    editor.keys.press("F5")
    editor.stands_at(after_move)
    expect(editor.frames).to_contain_text(["Move", "Start"])
    expect(editor.field.locator(".field .guessed")).to_have_count(1)
    expect(editor.variable("$3")).to_have_text("-1")

    editor.button("Step Back").click()
    editor.stands_at(after_move - 1)
    expect(editor.field.locator(".field .hidden")).to_have_count(64)
    expect(editor.variable("$4")).to_have_text("undefined")
    editor.command("msweep: Switch Between Decimal and Hex")
    expect(editor.variable("$3")).to_have_text("0xffffffff")

    editor.field.locator(".field .square").nth(9).click()
    expect(editor.field.locator(".move")).to_contain_text("square 9 ")
    editor.command("Remove All Breakpoints")
    editor.button("Continue").click()
    expect(editor.toolbar).to_be_hidden()
    expect(editor.field.locator(".field .buried")).to_have_count(0)
    expect(editor.console).to_contain_text("Solved.")


def test_a_failures_link_debugs_its_field_up_to_the_fault(editor):
    editor.trust()
    editor.open("hasty.asm")
    editor.go_to(line_of("swi   568", HASTY))
    editor.code.locator(".codelens-decoration a", has_text="Debug this field").click()
    expect(editor.page.locator(".exception-widget")).to_contain_text("unnecessary-guess")
    editor.stands_at(line_of("swi   568", HASTY))
    expect(editor.field.locator(".field .witness")).to_have_count(1)
    editor.button("Step Back").click()
    expect(editor.field.locator(".field .witness")).to_have_count(0)
    # The warning has the same link, which starts afresh.
    editor.command("Problems: Focus on Problems View")
    editor.page.locator(".markers-panel a", has_text="Debug this field").click()
    expect(editor.field.locator(".field .witness")).to_have_count(1)
    expect(editor.toolbar).to_be_visible()
    editor.keys.press("Shift+F5")
    expect(editor.toolbar).to_be_hidden()


def test_restart_and_f5_in_the_field_panel_keep_the_failing_field(editor):
    editor.trust()
    editor.open("unlucky.asm")
    editor.go_to(line_of("div   $20", UNLUCKY))
    editor.code.locator(".codelens-decoration a", has_text="Debug this field").click()
    fault = editor.page.locator(".exception-widget")
    expect(fault).to_contain_text("divide-by-zero")
    editor.button("Step Back").click()
    expect(fault).to_be_hidden()
    # Without its own launch it would stop at the first instruction, on the first field.
    editor.button("Restart").click()
    expect(fault).to_contain_text("divide-by-zero")
    editor.button("Stop").click()
    expect(editor.toolbar).to_be_hidden()

    editor.page.locator(".tab", has_text="Field").click()
    expect(editor.page.locator(".editor-group-container.active .tab.active")).to_contain_text("Field")
    editor.keys.press("F5")
    editor.stands_at(line_of("Start:", UNLUCKY))
    editor.button("Continue").click()
    expect(fault).to_contain_text("divide-by-zero")


def test_run_reports_on_another_puzzle_and_draws_its_picture(editor):
    editor.trust()
    editor.open("icon-match.asm")
    editor.button("Run (Ctrl+F5)").click()
    expect(editor.console).to_contain_text("Puzzle: icon-match")
    expect(editor.field.locator(".picture figure")).to_have_count(9)


def test_f5_saves_the_file_and_says_why_it_does_not_build(editor):
    editor.trust()
    editor.open("P1-2-shell.asm")
    editor.keys.insert_text("li $20, 5\n")
    editor.keys.press("F5")
    expect(editor.dialog).to_contain_text("P1-2-shell.asm does not build. Line 1")


def test_a_teachers_puzzle_is_played_only_once_its_rubric_is_chosen(editor, work):
    editor.trust()
    editor.open("own.asm")
    expect(editor.score).to_contain_text("No score")
    assert not (work / "course" / "ran").exists()
    editor.command("msweep: Choose a Rubric to Trust")
    editor.pick("course/msweep.toml")
    expect(editor.score).to_contain_text("100 of 100 solved")
    editor.command("msweep: Choose a Rubric to Trust")
    editor.pick("Trust none")
    expect(editor.score).to_contain_text("No score")


def test_a_missing_msweep_is_reported_with_how_to_install_it(editor, home):
    editor.open("P1-2.asm")
    expect(editor.score).to_contain_text("solved")
    settings = home / "data" / "Machine" / "settings.json"
    settings.write_text(json.dumps({"msweep.path": str(home / "nowhere")}))
    expect(editor.page.locator(".notification-toast", has_text="nowhere")).to_contain_text("pip install")
    settings.write_text("{}")
    expect(editor.score).to_contain_text("solved")


def test_the_c_file_gets_its_own_configuration_even_if_assemblys_is_chosen(editor):
    editor.trust()
    editor.open("P1-1.c", "C")
    editor.choose("debug Debug assembly", "Debug assembly")
    # It gets no further here, with no Makefile and no extension for C.
    expect(editor.dialog).to_contain_text("preLaunchTask 'make'")
    editor.dialog.get_by_role("button", name="Abort").click()


def test_closing_the_window_leaves_no_process(editor, home):
    editor.trust()
    editor.open("P1-2.asm")
    editor.command("msweep: Debug")
    editor.stands_at(line_of("Start:"))
    assert {words.split()[-1] for words in servers_under(home).values()} >= {"lsp", "dap"}
    editor.page.goto("about:blank")
    wait_for(lambda: not servers_under(home))
