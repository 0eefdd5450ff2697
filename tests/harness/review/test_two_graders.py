"""Two graders press random keys on the same students at once, with double clicks and lost answers."""

import random
from collections import Counter

from harness.classroom.decisions.kinds import Mark
from harness.classroom.grades.state import ClassState
from harness.classroom.record import ClassRecord
from harness.classroom.store.log import History, all_of
from harness.review.names import handle_of
from tests.rosters import grades_in

STUDENTS, ROUNDS = ("1001", "1002"), 24
# The server acts, and the page never hears of it.
LOSSY_LINE = """() => {
  const { fetch } = window;
  Object.assign(window, { toLose: 0, lost: 0 });
  window.fetch = async (address, options) => {
    const answer = await fetch(address, options);
    if (!options.body?.includes('"request"') || !window.toLose) return answer;
    (window.toLose -= 1), (window.lost += 1);
    throw new TypeError("lost");
  };
}"""
# The middle of one of the buttons that match, chosen by a fraction.
PLACE_OF_A_BUTTON = """([selector, fraction]) => {
  const all = document.querySelectorAll(selector), button = all[Math.floor(fraction * all.length)];
  button?.scrollIntoView({ block: "center" });
  const box = button?.getBoundingClientRect();
  return box && [box.x + box.width / 2, box.y + box.height / 2];
}"""
BUTTONS = [".items button", ".mark button", ".history button", ".history button", ".suggestion button"]
KEYS = ["1", "2", "3", "u", "x", "x", "a", "s x", "s x", "s e", "s e", "c", "c", "j c", "Shift+Digit2", "=", "Shift+I"]


def show(grader, student, part="P1-2"):
    grader.page.evaluate(f"location.hash = 'student/{handle_of(student)}/{part}'")
    grader.page.wait_for_selector(f".about:has-text('{student}')")
    grader.press()


def comments_in(state):
    reviews = [state.graded(each).reviews["P1-2"] for each in STUDENTS]
    return {each.comment for review in reviews for each in (*review.marks, review.ruling) if each}


def test_no_comment_is_lost_unasked_and_the_gradebook_has_what_the_screens_show(sit_down, served):
    chance, graders = random.Random(24), {name: sit_down(name) for name in ("Pat", "Kim")}
    typed, saved, confirmed = {}, set(), {name: set() for name in graders}

    def begin(grader):
        """Without waiting for the server."""
        grader.page.evaluate(f"window.toLose = {chance.choice([0, 0, 0, 1, 2])}")
        if chance.random() < 0.7:
            for key in chance.choice(KEYS).split():
                grader.page.keyboard.press(key)
        elif place := grader.page.evaluate(PLACE_OF_A_BUTTON, [chance.choice(BUTTONS), chance.random()]):
            grader.page.mouse.dblclick(*place)

    def finish(name, grader, comment, says_yes):
        grader.press()
        if is_writing := bool(grader.text("dialog.form")):
            typed[comment] = name
            grader.page.evaluate("document.querySelector('textarea').select()")
            grader.page.keyboard.insert_text(comment)
        for _ in range(4):
            if grader.text(".question"):
                shown = grader.page.locator(".question blockquote").all_inner_texts()
                confirmed[name].update(shown if says_yes else [])
                grader.press("y" if says_yes else "Escape")
            elif grader.text("dialog"):
                grader.press("Enter")
            else:
                return saved.add(comment) if is_writing else None
        while grader.text("dialog"):
            grader.press("Escape")

    for grader in graders.values():
        grader.page.evaluate(LOSSY_LINE)
        show(grader, STUDENTS[0])
    # Whatever the timing of the rest, one grader removes a comment of the other's.
    for name, keys in (("Pat", "g 5 Enter c"), ("Kim", "2 g 5 Enter x")):
        graders[name].press(*keys.split())
        finish(name, graders[name], "At the start", says_yes=True)
    for turn in range(ROUNDS):
        for grader in graders.values():
            if turn == ROUNDS // 2:
                show(grader, STUDENTS[1])
            begin(grader)
        for name, grader in graders.items():
            finish(name, grader, f"{name} in turn {turn}", chance.random() < 0.7)

    state = ClassRecord(served.folder).state()
    changes, last, lost_to_others = state.history.changes, set(), 0
    for entry in (each for each in state.history.entries.values() if each[0].author in graders):
        now = comments_in(ClassState(state.folder, History(changes[: entry[-1].number]), state)) & typed.keys()
        others = {each for each in last - now if typed[each] != entry[0].author}
        assert others <= confirmed[entry[0].author]
        last, lost_to_others = now, lost_to_others + len(others)
    assert saved <= {each.comment for each in changes}
    assert {
        count for text, count in Counter(each.comment for each in all_of(changes, Mark)).items() if text in typed
    } == {1}
    assert lost_to_others and all(each.page.evaluate("window.lost") for each in graders.values())

    pat, totals = graders["Pat"], {}
    pat.page.evaluate("window.toLose = 0")
    pat.press("l")
    for student in STUDENTS:
        show(pat, student, "P1-1")
        pat.press("Enter")
        if "done" not in pat.text("[aria-current=true]") and student in pat.text(".about"):
            pat.press("Enter")
        for grader in graders.values():
            grader.press("l")
            show(grader, student)
            assert set(grader.page.locator(".mark p").all_inner_texts()) >= {
                each.comment for each in state.graded(student).reviews["P1-2"].marks if each.comment in typed
            }
        [totals[student]] = {each.text("#total").removesuffix(" / 70") for each in graders.values()}
        pat.press("l")
    gradebook = grades_in("canvas", pat.page.request.get(f"{served.address}download/gradebook").body())
    assert {each: gradebook[each] for each in STUDENTS} == totals
