import io
from functools import cache

import numpy as np
import pytest
from PIL import Image, ImageDraw

from harness.ordinary.hints.advice import advise
from harness.ordinary.hints.position_files import parse_position
from harness.ordinary.hints.screenshot import reader
from harness.ordinary.hints.screenshot.annotate import annotated
from harness.ordinary.hints.screenshot.reader import read_screenshot
from harness.support.errors import InputError
from tests.harness.ordinary.hints.pictures import (
    CHANGES,
    SCREENSHOTS,
    another_game,
    on_desktop,
    saved,
    scaled,
    shows_board,
)

NAMES = sorted(path.stem for path in SCREENSHOTS.glob("*.png") if shows_board(path))
SMALL = "8x8-bgcolors-light-mid"


def truth(name):
    return parse_position((SCREENSHOTS / f"{name}.mine").read_text(), None)


@cache
def read(name):
    return read_screenshot((SCREENSHOTS / f"{name}.png").read_bytes(), truth(name).total_mines)


def refusal(picture):
    with pytest.raises(InputError) as refused:
        read_screenshot(picture if isinstance(picture, bytes) else saved(picture), None)
    return str(refused.value)


@pytest.mark.parametrize("name", NAMES)
def test_every_tile_of_a_screenshot_is_read(name):
    assert read(name).board.rows == truth(name).rows


@pytest.mark.parametrize("theme", ["bgcolors", "classic", "default"])
def test_the_pictures_show_every_kind_of_tile(theme):
    assert {symbol for name in NAMES if theme in name for symbol in truth(name).symbols} == set("012345678HF?*")


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", ["16x16-bgcolors-dark-lost", "16x16-classic-dark-lost", "16x16-default-light-won"])
def test_a_changed_screenshot_is_still_read(name, change):
    assert read_screenshot(CHANGES[change](read(name).picture), None).board.rows == truth(name).rows


@pytest.mark.parametrize("mode", ["RGBA", "P", "CMYK"])
def test_a_screenshot_is_read_in_other_pixel_formats(mode):
    picture = read(SMALL).picture.quantize() if mode == "P" else read(SMALL).picture.convert(mode)
    assert read_screenshot(saved(picture, "JPEG" if mode == "CMYK" else "PNG"), None).board.rows == truth(SMALL).rows


def test_a_screenshot_stored_on_its_side_is_read():
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(read(SMALL).picture.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)
    assert read_screenshot(data, None).board.rows == truth(SMALL).rows


def test_a_picture_cropped_to_the_tiles_says_that_there_may_be_more():
    boxes = read(SMALL).grid.boxes()
    board = read_screenshot(saved(read(SMALL).picture.crop((*boxes[0][:2], *boxes[-1][2:]))), 10).board
    assert board.rows == truth(SMALL).rows
    assert board.notes == ("The tiles reach the edge of the picture. The 8x8 in view are taken for all of them.",)


def test_only_a_standard_size_implies_its_mines():
    assert read_screenshot(saved(read(SMALL).picture), None).board.total_mines == 10
    assert "31x6 is not a standard size" in refusal(read("31x6-bgcolors-light-mid").picture)


def test_a_screenshot_with_the_keyboard_cursor_is_read():
    assert read("16x16-bgcolors-light-cursor-small").board.notes == (
        "The keyboard cursor covers (13, 3). Its neighbours show that it is hidden.",
    )
    picture = read(SMALL).picture.copy()
    picture.paste("#e9b96e", read(SMALL).grid.boxes()[63])
    assert "(7, 7)" in refusal(picture)
    assert "keyboard cursor" in refusal(picture)


@pytest.mark.parametrize("colour", ["black", "white", "red", "blue", "#2e3436", "#888a85", "magenta"])
@pytest.mark.parametrize("name", [SMALL, "12x10-default-light-mid-liberation", "16x16-classic-light-mid"])
def test_a_covered_tile_is_reported_with_its_place(name, colour):
    picture, grid = read(name).picture.copy(), read(name).grid
    squares = sorted(truth(name).symbols.index(symbol) for symbol in "012H")
    for square in squares:
        left, top, right, bottom = grid.boxes()[square]
        margin = (right - left) // 6
        ImageDraw.Draw(picture).ellipse((left + margin, top + margin, right - margin, bottom - margin), fill=colour)
    message = refusal(picture)
    assert message.startswith("cannot read 4 tiles")
    assert all(str(divmod(square, len(grid.columns))) in message for square in squares)
    assert "pixel x={} y={}".format(*grid.boxes()[squares[0]]) in message


def test_a_count_that_has_faded_is_not_taken_for_a_zero():
    picture = read(SMALL).picture.copy()
    picture.paste("#dededc", read(SMALL).grid.boxes()[2 * 8 + 5])
    assert "cannot read 1 tile, at (row, column) (2, 5)" in refusal(picture)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("menu", "no board"),
        ("31x6-bgcolors-light-paused", "not paused"),
        ("30x16-bgcolors-light-scrolled", "cut off or covered on its right"),
        ("16x16-default-light-dialog", "a window may be in the way"),
    ],
)
def test_a_screenshot_without_a_whole_board_is_refused(name, cause):
    assert cause in refusal((SCREENSHOTS / f"{name}.png").read_bytes())


def test_a_picture_of_something_else_is_refused():
    noise = Image.fromarray(np.random.default_rng(1).integers(0, 256, (300, 400, 3), dtype=np.uint8))
    for picture in (noise, Image.new("RGB", (1, 1)), on_desktop(Image.new("RGB", (9, 400), "#babdb6"))):
        assert refusal(picture).startswith("no board")


@pytest.mark.parametrize("change", ["as taken", "JPEG 60", "scaled 1.5"])
@pytest.mark.parametrize(
    "look",
    [
        ("#c0c0c0", "white", "#808080"),
        ("#bdbdbd", "white", "#7b7b7b", 4, 32, "#bdbdbd"),
        ("#c0c0c0", "#808080", "#808080", 1),
        ("#bbbbbb", "black", "black", 1, 30, "white"),
    ],
)
def test_another_games_board_is_not_called_cut_off(look, change):
    message = refusal(CHANGES[change](another_game(*look)))
    assert "cut off" not in message
    assert change != "as taken" or message.startswith("this is not GNOME Mines")


@pytest.mark.parametrize("change", ["as taken", "JPEG 60"])
@pytest.mark.parametrize("sides", [(0,), (3,), (1, 2), (0, 1, 2, 3)])
@pytest.mark.parametrize("name", ["8x8-bgcolors-light-fresh", "16x16-classic-dark-lost"])
def test_a_cropped_board_of_gnome_mines_is_called_cut_off(name, sides, change):
    picture, grid = read(name).picture, read(name).grid
    middles = [sum(span) // 2 for span in (grid.columns[0], grid.rows[0], grid.columns[-1], grid.rows[-1])]
    box = [middles[side] if side in sides else edge for side, edge in enumerate((0, 0, *picture.size))]
    assert "cut off or covered" in refusal(CHANGES[change](picture.crop(box)))


def test_another_game_beside_gnome_mines_is_passed_over():
    picture = Image.new("RGB", (1200, 700))
    picture.paste(read(SMALL).picture)
    picture.paste(another_game("#c0c0c0", "white", "#808080"), (850, 0))
    assert read_screenshot(saved(picture), None).board.rows == truth(SMALL).rows


def test_a_screenshot_of_two_boards_is_refused():
    picture = Image.new("RGB", (1600, 700))
    picture.paste(read(SMALL).picture)
    picture.paste(read("8x8-classic-dark-lost").picture, (850, 0))
    assert "shows 2 boards" in refusal(picture)


def test_a_huge_or_damaged_picture_is_refused(monkeypatch):
    picture = read(SMALL).picture
    assert "at least 12" in refusal(scaled(read("16x16-bgcolors-dark-lost").picture, 0.36))
    assert refusal(saved(picture)[:3000]) == "the picture is damaged or incomplete"
    monkeypatch.setattr(reader, "MOST_PIXELS", picture.width * picture.height - 1)
    assert "larger than the limit" in refusal(picture)


def test_annotation_changes_the_hidden_tiles_and_nothing_else():
    screenshot = read(SMALL)
    advice = advise(screenshot.board)
    drawn, boxes = Image.open(io.BytesIO(annotated(screenshot, advice))), screenshot.grid.boxes()
    assert drawn.size == screenshot.picture.size
    for symbol, (left, top, right, bottom) in zip(screenshot.board.symbols, boxes, strict=True):
        inner = (left + 9, top + 9, right - 9, bottom - 9)
        assert (drawn.crop(inner) != screenshot.picture.crop(inner)) == (symbol in "H?")
    safe, mine = (drawn.getpixel(boxes[square][:2]) for square in (1 * 8 + 2, 7 * 8 + 7))
    assert (np.argmax(safe), np.argmax(mine), np.argmax(drawn.getpixel(boxes[advice.best][:2]))) == (1, 0, 2)
