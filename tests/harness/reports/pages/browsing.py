"""Reading and driving a replay in the browser."""


def step(page):
    return int(page.locator(".replay").first.get_attribute("data-step"))


def current_line(page):
    return int(page.text_content(".line.current button"))


def next_line(page):
    return int(page.text_content(".line.next button"))


def set_breakpoint(page, line):
    page.get_by_label(f"Breakpoint on line {line}", exact=True).click()


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
