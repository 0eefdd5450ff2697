"""Small screens, the keyboard and contrast."""

import io

import pytest
from PIL import Image, ImageColor

from tests.harness.reports.pages.browsing import current_line, next_line, press, step
from tests.harness.reports.pages.samples import HASTY, grade_page, graded, played, run_page

SCREENS = [(1366, 657), (360, 560)]


@pytest.fixture(scope="module")
def pages():
    results = {"run": played(HASTY), "grade": graded(HASTY, trials=3)}
    return {name: (result, (run_page if name == "run" else grade_page)(result)) for name, result in results.items()}


def assert_on_first_screen(page, text, height):
    box = page.get_by_text(text).first.bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= height


@pytest.mark.parametrize(("width", "height"), SCREENS)
@pytest.mark.parametrize("name", ["run", "grade"])
def test_the_message_and_the_faulty_line_are_on_the_first_screen(show, pages, name, width, height):
    result, html = pages[name]
    fault = result.parts[0].part.trials[0].faults[0]
    page = show(html, width, height)
    for text in (fault.message, f"at line {fault.line}", "swi 568"):
        assert_on_first_screen(page, text, height)


def test_a_build_error_is_on_the_first_screen_of_a_phone(show):
    result = graded("jr $31\n" * 50 + "frob $1, $2\n")
    page = show(grade_page(result), *SCREENS[1])
    assert page.text_content(".headline .quoted") == "frob $1, $2"
    assert_on_first_screen(page, result.parts[0].part.diagnostics[0].message, SCREENS[1][1])


def test_space_presses_the_focused_button(show, pages):
    page = show(pages["run"][1])
    start = step(page)
    page.get_by_label("Previous step").focus()
    press(page, " ")
    assert (step(page), page.text_content(".play")) == (start - 1, "Play")


def test_a_list_is_one_tab_stop_and_its_arrows_reach_breakpoints_and_writes(show, pages):
    page = show(pages["run"][1])
    line = current_line(page)
    page.focus(".status button >> nth=-1")
    stops = []
    for _ in range(8):
        press(page, "Tab")
        stops.append(page.evaluate("document.activeElement.classList[0]"))
    assert stops == ["source", "calls", "watch", "watches", "base", "registers", "label", "memory"]

    page.focus(".source")
    press(page, "ArrowDown", "ArrowUp", " ", "Home", "b")
    assert next_line(page) == line - 1
    press(page, "Enter", "Tab")
    assert page.locator("[aria-pressed=true]").count() == 0
    press(page, "ArrowRight", *["Tab"] * 4, "ArrowDown", "w", "Enter")
    assert "$2" in page.text_content(".status .faint")
    assert page.text_content(".watches .name") == "✕ $2"


def test_the_arrows_go_past_the_lines_that_are_built(show):
    page = show(run_page(played("add $1, $2, $3\n" + "#\n" * 700 + "jr $31\n")))
    page.focus(".source")
    press(page, "ArrowDown", "ArrowDown", "Enter", "Enter")
    assert page.text_content("[aria-pressed=true]") == "702"


def luminance(colour):
    """As WCAG 2 defines it."""
    shares = [each / 255 for each in colour[:3]]
    red, green, blue = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in shares)
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_highlighted_text_has_a_contrast_of_at_least_4_5(show, pages, theme):
    page = show(pages["run"][1], theme=theme)
    press(page, "ArrowLeft")
    screen = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    selectors = [".registers .changed .name", ".registers .changed .value", ".key .changed", ".key .next"]
    for line in (".line.current", ".line.next"):
        selectors += [f"{line} button", f"{line} .code-keyword", f"{line} .code-number, {line} .code-register"]
    for selector in selectors:
        view = page.locator(selector).first
        x, y, width, height = (view.bounding_box()[each] for each in ("x", "y", "width", "height"))
        _, behind = max(screen.crop((x, y, x + width, y + height)).getcolors(10_000))
        ink = ImageColor.getrgb(view.evaluate("view => getComputedStyle(view).color"))
        darker, lighter = sorted(map(luminance, (behind, ink)))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, selector
