import pytest

from harness.support.errors import GraderError
from tests.harness.reports.pages.browsing import press, step
from tests.harness.reports.pages.samples import BASELINE, MARKUP, games_in, played, run_page

PUZZLE = """\
from harness.languages.assembly.puzzle import Grid, Puzzle, interrupt

class Pair(Puzzle):
    def draw(self, random):
        return [1, 2, 3]

    def verdict(self):
        return None

    @interrupt(600, takes=[1], gives=[2, 3])
    def give(self, base):
        self.fill(base, self.field * {copies})
        return 7, -8

    def picture(self):
        return {picture}
"""
ASKS = ".data\nA: .alloc 3000\n.text\naddi $1, $0, A\nswi 600\nsb $2, 5005($0)\njr $31"


def own_page(folder, picture, source=ASKS, copies=1):
    (folder / "pair.py").write_text(PUZZLE.format(picture=picture, copies=copies))
    return run_page(played(source, field=1, puzzle=str(folder / "pair.py")))


def cells(page, look):
    script = "(views, look) => views.flatMap((view, cell) => view.matches(look) ? [cell] : [])"
    return page.eval_on_selector_all(".picture .cell", script, look)


def value(page, place):
    return page.text_content(f"[data-place='{place}'] .value")


def test_the_icons_are_drawn_with_the_pixel_read_and_those_outlined(show):
    source = ".data\nA: .alloc 1296\n.text\naddi $1, $0, A\nswi 584\nlw $5, 580($1)\naddi $2, $1, 8\nswi 585\njr $31"
    html = run_page(played(source, field=3, puzzle="icon-match"))
    page = show(html, width=360)
    assert page.locator(".picture figcaption").all_text_contents() == [*(f"Icon {n}" for n in range(8)), "Pattern"]
    assert len(cells(page, ":not([style*='rgb(0, 0, 0)'])")) == 9 * 16
    seen = []
    for key in ("Home", *["ArrowRight"] * 6):
        press(page, key)
        seen.append((cells(page, ".read"), cells(page, ".outlined")))
    assert seen == [([], [])] * 3 + [([145], []), ([], []), ([], [2]), ([], [2])]
    assert page.locator(".moves, .legend").count() == 0


def test_an_interrupts_words_and_results_appear_at_its_step_and_a_title_stays_text(show, tmp_path):
    page = show(own_page(tmp_path, f"[Grid({MARKUP!r}, self.field, 2, 5000, {{1: 'red', 2: 'nocolour'}})]"))
    assert (page.text_content("figcaption"), page.locator("img").count()) == (MARKUP, 0)
    assert page.locator(".picture .cell").all_text_contents() == ["", "2", "3"]
    for expected in (["undefined"] * 4, ["7", "-8", "2", "3"], ["7", "-8", "1794", "3"]):
        press(page, "ArrowRight")
        assert [value(page, place) for place in ("$2", "$3", 5004, 5008)] == expected
    assert cells(page, ".written") == [1]
    page.click("[data-place='5008']")
    assert step(page) == 2


def test_a_plain_program_has_no_board_and_no_moves(show):
    html = run_page(played("addi $2, $0, 4\njr $31", field=1, puzzle="none"))
    page = show(html)
    press(page, "m", "End")
    assert page.locator(".board, .moves, .pace [value^=move]").count() == 0
    assert page.text_content(".where") == "instruction 2 of 2"
    assert "guess" not in html
    assert "guess" in run_page(played(BASELINE))


def test_an_interrupt_that_fills_memory_for_ever_leaves_the_page_small(tmp_path):
    source = ASKS.replace("swi 600", "addi $5, $0, 300\nL: swi 600\naddi $5, $5, -1\nbne $5, $0, L")
    [game] = games_in(own_page(tmp_path, "[]", source, copies=1000))
    assert 0 < sum(len(window["given"]) for window in game["windows"]) <= 100_000
    assert game["windows"][-1]["end"] == game["steps"]


@pytest.mark.parametrize(
    ("picture", "words"),
    [
        ("None", "line 15: picture must return a list of Grids, not None"),
        ("[Grid('a', [1], 0)]", "line 15: .* 1 to 128 columns, not 0"),
        ("[Grid(5, [1], 1)]", "line 15: .* title is text"),
        ("[Grid('a', ['x'], 1)]", "line 15: .* 32-bit numbers"),
        ("[Grid('a', [1], 1, 5001)]", "line 15: .* address is None or that of a word"),
        ("[Grid('a', [1], 1, None, {1: 'url(x)'})]", "line 15: .* colours such as"),
        ("[Grid('a', [1], 1, None, {1: 'red;top:0'})]", "line 15: .* colours such as"),
        ("[Grid('a', range(10**9), 1)]", "line 15: .* at most 16,384 words"),
        ("[Grid('a', [1], 1)] * 65", "line 15: .* at most 64 Grids"),
        ("1 / 0", "line 16: ZeroDivisionError"),
    ],
)
def test_a_bad_picture_is_the_puzzles_error_with_its_line(tmp_path, picture, words):
    with pytest.raises(GraderError, match=f"pair.py, {words}"):
        own_page(tmp_path, picture)
