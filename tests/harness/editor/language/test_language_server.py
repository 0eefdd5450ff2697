"""One server, as an editor uses it."""

import asyncio
import json
import random
from pathlib import Path
from urllib.parse import unquote

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pytest_lsp import client_capabilities

from asm.misasim.assembler import assemble
from asm.misasim.dialect import DIRECTIVES, OPERATIONS
from tests.harness.editor.language.editors import BASELINE, ENDLESS, EVERYWHERE, MEDIAN, Editor, applied, until
from tests.support import FIXTURES, msweep

pytestmark = pytest.mark.asyncio

ERROR, WARNING, NOTE = (types.DiagnosticSeverity(number) for number in (1, 2, 3))
SMALL = """\
.data
Table:  .word 1, 2, Loop
Work:   .alloc 4
.text
Start:  swi   567            # Loop is not used here
Loop:   lw    $2, Table($0)
        bne   $2, $0, Loop2
        j     Loop
Loop2:  jr    $31
"""
GUESSES_TWICE = "swi 567\naddi $3, $0, -1\naddi $2, $0, 0\nswi 568\naddi $2, $0, 64\nBad: swi 568  # off\njr $31\n"
OWN_PUZZLE = '''
from pathlib import Path
from harness import Puzzle, interrupt

Path(__file__).with_name("ran").touch()
print("loading")

class Echo(Puzzle):
    def draw(self, random):
        return [7]

    @interrupt(700, gives=[1, 2])
    def give(self):
        """Gives <b>two</b> numbers."""
        print("giving")
        return 7, 8

    @interrupt(701)
    def broken(self):
        return 1 / 0

    def verdict(self):
        return None
'''


@pytest_asyncio.fixture(scope="module")
async def editor():
    editor = await Editor().start()
    yield editor
    await editor.stop()


def graded(path, *options):
    return json.loads(msweep("grade", path, "--seed", 1, "--format", "json", *options).stdout)


async def test_errors_and_notes_are_underlined_in_a_broken_file(editor):
    file = editor.open("add $t0, $0, $0\nbgt $8, 7, L\nL: j Nowhere\nlw $2,\n")
    found = await file.diagnostics()
    assert [(file.marked(each.range), each.severity) for each in found] == [
        ("$t0", NOTE),
        ("bgt", ERROR),
        ("Nowhere", ERROR),
        ("lw", ERROR),
    ]
    assert "tip: write: slti" in found[1].message
    score = await file.score()
    assert (score.state, score.points, score.text) == ("broken", None, "Does not build: 3 errors")


async def test_closing_a_file_clears_its_diagnostics(editor):
    file = editor.open("oops")
    assert await file.diagnostics()
    file.close()
    await until(lambda: not editor.client.diagnostics[file.uri])
    assert await file.hover("|oops") is None


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
async def test_places_are_right_after_emoji_invisible_characters_and_form_feeds(editor, line_end):
    text = "\ufeffTop: jr $1 # \x0c \u2028 \U0001f4a3\n\U0001f4a3: \u200bbeq\u00a0$1, \u200b$0, Tpo\nj \u200bTop\n"
    file = editor.open(text.replace("\n", line_end))
    assert [file.marked(each.range) for each in await file.diagnostics()] == ["\U0001f4a3", "Tpo"]
    assert await file.renamed("\u200bT|op", "Up") == file.text.replace("Top", "Up")


async def test_the_live_score_is_that_of_grade_with_seed_1(editor, tmp_path):
    path = tmp_path / "P1-2.asm"
    path.write_text(BASELINE)
    file = editor.open(BASELINE.replace("\n", "\r\n"), path)
    (lens,), score, result = await file.lenses(), await file.score(), graded(path)
    part = result["parts"][0]
    assert (score.state, score.change, score.solved, score.trials) == ("scored", None, 100, 100)
    assert (score.points, score.maxPoints) == (pytest.approx(result["score"], abs=0.005), result["max_score"])
    assert [score.static, score.dynamic, score.storage] == pytest.approx([part[key] for key in score._fields[8:11]])
    assert lens.command.title.startswith(f"{score.text}, static 75, dynamic ")
    await until(lambda: editor.refreshes)


async def test_the_change_of_score_outlasts_a_typo_and_equals_the_cost_of_the_new_line(editor):
    file = editor.open(BASELINE)
    before = await file.score()
    await file.change(BASELINE + "oops").score()
    assert not await file.hints()
    after = await file.change(BASELINE.replace("Blank:", "addi $5, $5, 0\nBlank:", 1)).score()
    assert after.change == pytest.approx(after.points - before.points) == pytest.approx(-15 / 110 - 25 / 20195)
    assert "(-0.14)" in after.text
    hints = {str(hint.position): hint.label for hint in await file.hints()}
    assert len(hints) == 76
    assert hints[str(file.at("addi $5, $5, 0|"))] == "1x, 0.14 pt"
    assert hints[str(file.at("$5, $0, Blank|"))] == "23x, 0.16 pt"


async def test_the_change_of_score_is_counted_from_the_last_saved_or_solving_version(editor):
    file = editor.open(BASELINE)
    solving = await file.score()
    half_typed = await file.change(GUESSES_TWICE).score()
    assert half_typed.change == pytest.approx(-solving.points)
    longer = await file.change(BASELINE.replace("Blank:", "addi $5, $5, 0\nBlank:", 1)).score()
    assert longer.change == pytest.approx(longer.points - solving.points)
    assert (await file.change(BASELINE).score()).change == pytest.approx(-longer.change)
    await file.change(GUESSES_TWICE).save().score()
    assert (await file.change(BASELINE).score()).change == pytest.approx(solving.points)


async def test_a_failure_has_its_clues_and_leads_to_the_store_that_overran(editor):
    file = editor.open((FIXTURES / "cases/assembly/overrun.asm").read_text(encoding="utf-8"))
    (failure,) = [each for each in await file.diagnostics() if each.severity == WARNING]
    assert "line 12 stored past the end of Board" in failure.message
    assert 11 in [each.location.range.start.line for each in failure.related_information]


async def test_the_first_failure_is_on_its_line_with_a_link_to_a_field_that_shows_it(editor, tmp_path):
    path = tmp_path / "100% é #1.asm"
    path.write_text(GUESSES_TWICE)
    file = editor.open(GUESSES_TWICE, path)
    (failure,) = [each for each in await file.diagnostics() if each.severity == WARNING]
    assert (file.marked(failure.range), failure.range.start.line) == ("swi 568", 5)
    assert failure.message.startswith("out-of-bounds: ")
    (action,), (_, lens) = await file.actions("|Bad"), await file.lenses()
    assert action.command == lens.command and lens.command.command == "msweep.debug"
    (launch,) = lens.command.arguments
    assert (launch["program"], launch["puzzle"]) == (str(path), "minesweeper")
    command, _, query = failure.code_description.href.partition("?")
    assert command == "command:msweep.debug"
    assert json.loads(unquote(query)) == json.loads(unquote(unquote(query))) == [launch]
    assert "out-of-bounds" in msweep("run", path, "--field", launch["field"]).stdout
    assert not await file.actions("|swi 567")


async def test_a_slow_program_is_scored_under_the_rubrics_own_limits(editor, tmp_path):
    (tmp_path / "msweep.toml").write_text("trials = 3\n[limits]\nexecuted_instructions = 400000\n")
    slow = "ori $20, $0, 150000\nWait: addi $20, $20, -1\nbne $20, $0, Wait\n" + BASELINE
    file = editor.open(slow, tmp_path / "P1-2.asm")
    assert ((await file.score()).solved, await file.diagnostics()) == (3, [])
    (failure,) = await file.change(ENDLESS).diagnostics()
    assert failure.message.startswith("step-limit") and "400,000" in failure.message
    assert "3 of 3 trials" in failure.message and file.marked(failure.range) == "j Loop"


async def test_a_run_of_hours_is_pointed_out_blocks_no_request_and_ends_at_a_change(editor, tmp_path):
    (tmp_path / "msweep.toml").write_text("[limits]\nexecuted_instructions = 2000000000\nin_a_row = 100\n")
    file = editor.open(ENDLESS, tmp_path / "P1-2.asm")
    (early,) = await until(lambda: file.scores)
    (suspicion,) = editor.client.diagnostics[file.uri]
    assert early.points is None and "still running here" in suspicion.message
    assert (await file.actions("|j Loop"))[0].command.command == "msweep.debug"
    for padding in range(20):
        file.change(ENDLESS + "#" * padding)
    assert (await file.change(BASELINE).score()).solved == 100
    assert [each.version for each in file.scores if each.state == "scored"] == [file.version]


async def test_the_nearest_rubric_chooses_the_puzzle_and_a_change_to_it_is_followed(editor, tmp_path):
    (tmp_path / "week 2").mkdir()
    rubric = tmp_path / "msweep.toml"
    rubric.write_text('puzzle = "median"\ntrials = 3\n')
    file = editor.open(MEDIAN, tmp_path / "week 2" / "any.txt", language="plaintext")
    assert (await file.score()).solved == 3
    assert "Fills the 100 words" in await file.hover("swi  5|42")
    assert (await file.hints())[0].label == "1x, 0.0%"
    rubric.write_text('puzzle = "icon-match"\n')
    await until(lambda: file.scores[-1].trials == 100)
    assert (file.scores[-1].solved, file.scores[-1].change) == (0, None)


async def test_without_a_rubric_the_interrupts_choose_the_puzzle(editor):
    file = editor.open((FIXTURES / "recordings" / "puzzles" / "icon-match.asm").read_text())
    await file.score()
    assert [each.label for each in await file.change(file.text + "\nswi  ").completions("\nswi  |")] == [
        "544",
        "584",
        "585",
    ]
    assert (
        "wrong-answer"
        in (await file.change(".data\nL: .alloc 100\n.text\naddi $1, $0, L\nswi 542\njr $31").diagnostics())[0].message
    )


async def test_a_found_rubric_runs_no_puzzle_file_and_the_file_is_still_checked(editor, tmp_path):
    (tmp_path / "echo.py").write_text(OWN_PUZZLE)
    (tmp_path / "msweep.toml").write_text('puzzle = "echo.py"\n')
    file = editor.open("swi 700\nmove $2, $1\njr $31\n", tmp_path / "P1-2.asm")
    refusal, error = await file.diagnostics()
    assert "would run as the grader" in refusal.message and file.marked(error.range) == "move"
    assert (await file.change("swi 700\njr $31\n").score()).text.startswith("No score: ")
    assert "library routine" in await file.hover("|swi")
    assert not (tmp_path / "ran").exists()


async def test_a_named_puzzle_may_print_and_its_failure_is_no_zero_in_neovim(tmp_path):
    (tmp_path / "echo.py").write_text(OWN_PUZZLE)
    neovim = await Editor().start("--puzzle", tmp_path / "echo.py", capabilities=client_capabilities("neovim"))
    try:
        file = neovim.open("swi 700 # é\njr $31\n", language="asm")
        score = await file.score()
        assert score.solved == 100
        first = (await file.hints())[0]
        assert first.label.startswith(score.text) and first.position.character == len("swi 700 # é".encode())
        found = await neovim.client.text_document_hover_async(types.HoverParams(file.id, file.at("7|00")))
        assert r"Gives \<b>two" in found.contents.value and "Gives $1, $2." in found.contents.value
        score = await file.change("swi 701\njr $31\n").score()
        assert (score.state, score.points) == ("broken", None) and "ZeroDivisionError" in score.text
    finally:
        await neovim.stop()


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("l|w", "lw $d, N($s)"),
        ("l|w", "at address 1004"),
        (".al|loc", "Reserves N words"),
        ("|swi", "Gives $1."),
        ("Tab|le($0)", "3 words of data at address 5000"),
        ("|Work", "4 words of data at address 5012"),
        ("$0, Loop2|", "Code at address 1016"),
        ("$3|1", "jal overwrites it"),
        ("Table($|0)", "Always 0"),
        ("1, |2", "binary 10"),
    ],
)
async def test_hover_explains(editor, words, said):
    assert said in await editor.open(SMALL + "oops" * ("address" not in said)).hover(words)


async def test_hover_has_help_for_every_opcode_and_none_in_a_comment(editor):
    file = editor.open("".join(f" {name.upper()} \n" for name in [*OPERATIONS, *DIRECTIVES]) + "swi 568 # or add")
    for name in [*OPERATIONS, *DIRECTIVES]:
        form, meaning, *_ = (await file.hover(f" |{name.upper()} ")).split("\n\n")
        assert form.startswith(f"`{name}") and len(meaning) > 15
    assert "$3 (-1 to guess, 0 to open or 1 to flag)" in await file.hover("5|68")
    assert await file.hover("or a|dd") is None


@pytest.mark.parametrize(
    ("typed", "offered", "replaced"),
    [
        ("New: ad|", [*OPERATIONS, *DIRECTIVES], "ad"),
        ("  .w|", [*OPERATIONS, *DIRECTIVES], ".w"),
        ("add $|", [f"${number}" for number in range(1, 32)], "$"),
        ("sw $2, Table(|)", [f"${number}" for number in range(32)], ""),
        ("beq $1 $2 Lo|", ["Start", "Loop", "Loop2"], "Lo"),
        ("addi $1, $0, |", ["Table", "Work", "Start", "Loop", "Loop2"], ""),
        ("swi 5|", ["567", "568"], "5"),
        ("addi $1, $0, 1|", [], None),
        ("jr $31, |", [], None),
        ("add # $|", [], None),
    ],
)
async def test_completion_offers_what_the_operand_takes(editor, typed, offered, replaced):
    file = editor.open(f"{SMALL}#\n{typed.replace('|', '')}")
    items = await file.completions(f"#\n{typed}")
    assert [each.label for each in items] == offered
    assert all(file.marked(each.text_edit.range) == replaced for each in items)


async def test_a_label_is_found_and_renamed_in_a_broken_file(editor):
    file = editor.open(SMALL + "lw $2, Loop+4($3\n")
    place = file.at("j     Lo|op")
    found = await editor.client.text_document_definition_async(types.DefinitionParams(file.id, place))
    assert found.range.start == file.at("|Loop:")
    params = types.ReferenceParams(types.ReferenceContext(False), file.id, place)
    assert [each.range.start.line for each in await editor.client.text_document_references_async(params)] == [1, 7, 9]
    expected = file.text.replace("Loop", "Again").replace("Again2", "Loop2").replace("# Again", "# Loop")
    assert await file.renamed("|Loop:", "Again") == expected


@pytest.mark.parametrize(
    ("name", "cause"), [("Work", "already defined on line 3"), ("0x10", "cannot be"), ("a b", "cannot be")]
)
async def test_a_rename_that_would_break_the_program_is_refused(editor, name, cause):
    with pytest.raises(JsonRpcException, match=cause):
        await editor.open(SMALL).renamed("|Loop:", name)


async def test_renaming_a_second_definition_leaves_the_first_alone(editor):
    assert await editor.open("A: j A\nA: jr $31").renamed("|A: jr", "B") == "A: j A\nB: jr $31"


async def test_the_outline_has_each_label_with_its_kind_and_lines(editor):
    file = editor.open(SMALL)
    symbols = await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id))
    assert [(each.name, each.kind.name, each.range.start.line, each.range.end.line) for each in symbols] == [
        ("Table", "Variable", 1, 1),
        ("Work", "Variable", 2, 2),
        ("Start", "Function", 4, 4),
        ("Loop", "Function", 5, 7),
        ("Loop2", "Function", 8, 8),
    ]


async def test_formatting_aligns_columns_and_keeps_line_ends_tables_and_half_typed_text(editor):
    untidy = """\
# Top
  .data
T: .word  1,   2
.asciiz "a,  b"
.text
Beginning:addi $1,$0 4 # one\u00a0
                       # two
\t# three
\tlw\t$2,T($1)\t
 add $1,  ; half
End:
jr $31#done"""
    tidy = """\
# Top
.data
T:          .word 1,   2
            .asciiz "a,  b"
.text
Beginning:  addi  $1, $0, 4     # one\u00a0
                                # two
            # three
            lw    $2, T($1)
            add   $1,  ; half
End:
            jr    $31           #done"""
    assert await editor.open(untidy.replace("\n", "\r\n")).formatted() == tidy.replace("\n", "\r\n")
    file = editor.open(untidy)
    last = types.Range(file.at("|jr"), file.at("done|"))
    params = types.DocumentRangeFormattingParams(file.id, last, types.FormattingOptions(4, True))
    edits = await editor.client.text_document_range_formatting_async(params)
    assert applied(untidy, edits).split("\n") == [*untidy.split("\n")[:-1], tidy.split("\n")[-1]]


async def test_formatting_changes_no_program_and_settles_at_once(editor):
    paths = sorted((FIXTURES / "similarity" / "development" / "asm").glob("*.asm"))
    assert paths
    for path in paths[::3]:
        file = editor.open(path.read_text())
        once = await file.formatted()
        assert assemble(once).program._replace(lines=()) == assemble(file.text).program._replace(lines=())
        assert await file.change(once).formatted() == once
        file.close()


@pytest.mark.parametrize(
    ("line", "mended"),
    [
        ("L:  |bgt $8, 7, L # why", "L:  slti $24, $8, 8\r\n    beq $24, $0, L # why"),
        ("add $t0, $0, $0\r\n|add $t1, $t0, $0", "add $8, $0, $0\r\nadd $9, $8, $0"),
        ("Loop: j |Lopo", "Loop: j Loop"),
        ("|adid $1, $0, 1", "addi $1, $0, 1"),
        ("|adi $1, $0, 1", "addi $1, $0, 1"),
        ("|ad $1, $0, $0", "add $1, $0, $0"),
        ("|Loop addi $1, $0, 1", "Loop: addi $1, $0, 1"),
    ],
)
async def test_a_tip_is_a_quick_fix(editor, line, mended):
    file = editor.open(line.replace("|", "") + "\r\njr $31\r\n")
    assert file.after((await file.actions(line))[0].edit) == mended + "\r\njr $31\r\n"


async def test_names_that_are_equally_near_are_all_offered(editor):
    actions = await editor.open("adi $1, $0, 1\njr $31\n").actions("|adi")
    assert [(each.title, each.is_preferred) for each in actions] == [("Write addi", True), ("Write andi", False)]


def reached(source):
    """For each branch or jump, the immediate of the instruction that it goes to."""
    program = assemble(source).program
    targets = map(program.target_of, range(len(program.instructions)))
    return [program.instructions[each].value for each in targets if each is not None]


@pytest.mark.parametrize("statement", ["lw $8, $9+$10", "move $8, $8", "blt $8, $9, 0"])
async def test_a_quick_fix_keeps_each_numeric_branch_and_jump_on_its_instruction(editor, statement):
    for place in range(5):
        for first in range(5):
            lines = [f"addi $1, $0, {100 + number}" for number in range(6)]
            lines.insert(place, "HERE")
            target = (first + 3) % 7
            if target == place or ("blt" in statement and place == first - 1):
                continue
            value = int(lines[target][-3:])
            # Both go in before `first`, and push down what follows.
            target += 2 * (target >= first)
            lines[first:first] = [f"beq $1, $0, {target - first - 1}", f"j {1000 + 4 * target}"]
            file = editor.open("\r\n".join([*lines, "jr $31", ""]).replace("HERE", statement))
            expected = [value, value]
            if "blt" in statement:
                expected.insert(0 if place < first else 2, 100 + place)
            assert reached(file.after((await file.actions(f"|{statement}"))[0].edit).replace("\r", "")) == expected
            file.close()


async def test_a_branch_back_that_grows_still_reaches_its_instruction(editor):
    file = editor.open("addi $8, $0, 100\naddi $8, $8, 101\nblt $8, 500, -2\njr $31\n")
    assert reached(file.after((await file.actions("|blt"))[0].edit)) == [101]


@pytest.mark.parametrize("typo", ["", "oops\n"])
@pytest.mark.parametrize(
    "text",
    [
        "addi $8, $0, 1016\njr $8\n|blt $8, 7, End\naddi $9, $0, 1\nEnd: jr $31\n",
        "addi $8, $0, 1016\njr $8\n|move $8, $8\naddi $9, $0, 1\njr $31\n",
        "addi $8, $0, 3\nmult $8, $8\n|mul $9, $8, 4\nmflo $10\njr $31\n",
    ],
)
async def test_no_quick_fix_moves_a_computed_target_or_changes_what_lo_holds(editor, text, typo):
    file = editor.open(text.replace("|", "") + typo)
    assert [each.title for each in await file.actions(text) if not each.title.startswith("Rewrite")] == []


async def test_the_quick_fix_of_the_whole_file_is_what_asm_fix_writes(editor, tmp_path):
    text = "# caf\u00e9\u00a0\r\n.globl main\r\nmain:\r\n  li $t0, 5 # five\r\n  blt $t0, 9, main\r\n  jr $ra\r\n"
    path = tmp_path / "P1-2.asm"
    path.write_bytes(text.encode())
    file = editor.open(text, path)
    whole, (on_save,) = (await file.actions("|li"))[-1], await file.actions("|# caf", ["source.fixAll"])
    assert msweep("asm", path, "--fix").returncode == 0
    assert file.after(whole.edit) == file.after(on_save.edit) == path.read_bytes().decode() != text


async def test_a_rewriting_says_what_to_check(editor):
    (action,) = await editor.open("addi $8, $0, 1\naddi $8, 2\njr $31\n").actions("|jr", ["source"])
    command = action.command
    await editor.client.workspace_execute_command_async(types.ExecuteCommandParams(command.command, command.arguments))
    assert "Line 2: the first operand is taken to be both" in editor.client.messages[-1].message


async def test_space_is_zeroed_as_in_mars(editor):
    file = editor.open(".data\nA: .space 8\n.text\nlw $2, A($0)\njr $31\n")
    (zeroed,) = (file.after(each.edit) for each in await file.actions("|.space"))
    assert ".word 0, 0" in zeroed


@pytest.mark.parametrize(
    ("text", "cause"),
    [("#" * 2**20 + "\njr $31", "larger than the limit of 1 MiB"), ("\x7fELF\0\1 add\n", "a binary file")],
    ids=["huge", "binary"],
)
async def test_a_file_that_is_no_program_gets_one_error_and_no_edit(editor, text, cause):
    file = editor.open(text)
    (error,) = await file.diagnostics()
    assert cause in error.message and await file.formatted() == text


async def test_a_blank_file_has_no_error(editor):
    file = editor.open("")
    assert (await file.diagnostics(), (await file.score()).text) == ([], "No program yet")
    assert len(await file.completions("|")) > len(OPERATIONS)


async def test_every_request_is_answered_anywhere_in_half_typed_text(editor):
    chance, client = random.Random(1), editor.client
    pieces = [
        *SMALL.split(),
        *"(),:#'\"$.;\t\x0c\r\n\n\n\ud83d\U0001f4a3\u200b",
        "li",
        "'#'",
        ".space",
        "-0x4",
        "9" * 5000,
    ]
    file = editor.open("")
    for _ in range(40):
        file.change("".join(chance.choice(pieces) + " " * chance.randrange(2) for _ in range(chance.randrange(25))))
        place = types.Position(chance.randrange(3), chance.choice([0, 1, 3, 6, 12, 2**31 - 1]))
        await asyncio.gather(
            client.text_document_hover_async(types.HoverParams(file.id, place)),
            client.text_document_completion_async(types.CompletionParams(file.id, place)),
            client.text_document_document_highlight_async(types.DocumentHighlightParams(file.id, place)),
            client.text_document_prepare_rename_async(types.PrepareRenameParams(file.id, place)),
            client.text_document_document_symbol_async(types.DocumentSymbolParams(file.id)),
            client.text_document_code_action_async(
                types.CodeActionParams(file.id, EVERYWHERE, types.CodeActionContext([]))
            ),
        )
        ignored = dict.fromkeys(map(ord, " \t\x0c,\u200b"))
        assert (await file.formatted()).translate(ignored) == file.text.translate(ignored)
    assert (await file.change(BASELINE).score()).solved == 100


@pytest.mark.parametrize(
    ("uri", "program"),
    [
        ("file:///c%3A/Users/Zo%C3%AB%20X/P1-2.asm", "c:/Users/Zoë X/P1-2.asm"),
        ("file:///C:/hw/P1-2.asm", "c:/hw/P1-2.asm"),
        ("file://server/share/P1-2.asm", "//server/share/P1-2.asm"),
    ],
)
async def test_a_windows_uri_comes_back_as_it_was_sent_and_gives_its_path(editor, uri, program):
    file = editor.open(GUESSES_TWICE, uri)
    assert await file.diagnostics()
    assert Path((await file.lenses())[1].command.arguments[0]["program"]) == Path(program)
