"""Everybody's feedback as the one zip that Canvas or Moodle takes."""

import io
import re
import tokenize
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from harness.classroom.gradebooks.archives import compressed, tar_of, zip_of, zip_of_compressed
from harness.classroom.gradebooks.filling import Upload
from harness.classroom.gradebooks.systems import ANONYMOUS, CANVAS, MOODLE
from harness.intake import ARCHIVE_ENDING
from harness.intake.submission import listed
from harness.support.errors import InputError
from harness.support.languages import language_of
from harness.support.text import one_line, printable, text_and_encoding, tidy

_REPORT, _PAGE = "feedback.txt", "feedback.html"
_TAR_ENDING = re.compile(r"\.(tar|tgz|tar(-[-\w]+)?\.gz)$", re.IGNORECASE)
_USER_BEFORE_A_FILE = re.compile("(?<!_question)_(?=([^_]+)_[0-9]+_)")
# A folder, or else the start of a file's name in a download without folders.
_MOODLE_NAME = re.compile(r"(?P<owner>.*?_[0-9]+_assignsubmission_)(?P<plugin>[a-z0-9]+)(?P<rest>_.*)?", re.DOTALL)
_TITLE = "==== Feedback from msweep ===="
# In C these would join the next line to the comment, and gcc warns of that.
_CONTINUED = re.compile(r"(\\|\?\?/)$")


class HandedIn(NamedTuple):
    # Its path in the download, joined by "/" and going on through any archive: doe_1_2_work.zip/src/P1-2.asm
    downloaded: str
    # The student's own name for it, whose ending tells the language.
    name: str
    # Empty for a file that was not graded, such as a PDF.
    data: bytes = b""


class ToReturn(NamedTuple):
    id: str
    layout: str
    # The graded files of the latest download. With none graded, whatever was handed in. A file given to `regrade` has
    # the `downloaded` of the one that it replaces.
    files: Sequence[HandedIn]
    # Plain text, used for Canvas only, and HTML, used for Moodle only. Neither may hold the seed.
    report: str = ""
    page: str = ""


class Returned(NamedTuple):
    """One student's share of the zip."""

    id: str
    system: str
    # By name, each compressed. There are none if the system cannot take their feedback.
    members: dict[str, bytes]


def returned(feedback: ToReturn) -> Returned | None:
    """One student's share of the feedback zip. None unless their download is from Canvas or Moodle."""
    system = CANVAS if feedback.layout == ANONYMOUS else feedback.layout
    if system not in (CANVAS, MOODLE):
        return None
    files = _for_canvas(feedback) if system == CANVAS else _for_moodle(feedback)
    return Returned(feedback.id, system if feedback.files else "", {name: compressed(files[name]) for name in files})


def feedback_zip(shares: Iterable[Returned]) -> Upload:
    members: dict[str, bytes] = {}
    owners: dict[str, list[str]] = defaultdict(list)
    left_out: dict[str, list[str]] = defaultdict(list)
    disputed = set()
    for each in sorted(shares, key=lambda each: each.id):
        if not each.members:
            left_out[each.system].append(each.id)
        for name, data in each.members.items():
            owners[name].append(each.id)
            if members.setdefault(name, data) != data:
                disputed.add(name)
    cases = {
        "Canvas takes no feedback for a text entry, a quiz or a file that is neither source, text, zip nor tar. "
        "Send these theirs by hand": left_out[CANVAS],
        "These have no folder of Moodle's to take their feedback. Send it by hand": left_out[MOODLE],
        "The work of these came only by regrade, so the zip cannot return their feedback. Send it by hand": left_out[
            ""
        ],
        "These share one file, but not their feedback. Send it by hand": sorted(
            {owner for name in disputed for owner in owners[name]}
        ),
    }
    members = {name: members[name] for name in sorted(members.keys() - disputed)}
    warnings = [f"{case}: {one_line(listed(ids))}." for case, ids in cases.items() if ids]
    return Upload(zip_of_compressed(members) if members else b"", warnings)


def _for_canvas(feedback: ToReturn) -> dict[str, bytes]:
    """The feedback as Canvas takes it: each file has the name, and so the type, of one that the student handed in."""
    by_attachment: dict[str, dict[str, HandedIn]] = defaultdict(dict)
    for file in feedback.files:
        steps = _steps(file)
        if attachment := next((step for step in steps if _is_attachment(step, feedback.id)), None):
            inside = [step for step in steps[steps.index(attachment) + 1 :] if step not in ("", ".", "..")]
            by_attachment[attachment].setdefault("/".join(inside) or file.name.rpartition("/")[2], file)
    found = {}
    report = printable(feedback.report).encode()
    for attachment, files in by_attachment.items():
        if not ARCHIVE_ENDING.search(attachment):
            if language := language_of(attachment):
                # A file given for a regrade may be in another language than the one whose name it goes under.
                source = next((file.data for file in files.values() if language_of(file.name) == language), b"")
                found[attachment] = with_report(source, language, feedback.report)
            elif attachment.lower().endswith((".txt", ".md")) or "." not in attachment:
                found[attachment] = report
            continue
        members = {_REPORT: report}
        for path, file in sorted(files.items()):
            if file.data and (language := language_of(file.name)):
                members[path] = with_report(file.data, language, feedback.report)
        if attachment.lower().endswith(".zip"):
            found[attachment] = zip_of(members)
        elif _TAR_ENDING.search(attachment):
            found[attachment] = tar_of(members, attachment.lower().endswith("gz"))
    return found


def _steps(file: HandedIn) -> list[str]:
    return file.downloaded.replace("\\", "/").split("/")


def _is_attachment(name: str, student_id: str) -> bool:
    """Whether Canvas will find this student and one of their files in the name, and nobody else."""
    return student_id in _USER_BEFORE_A_FILE.findall(name)


def _for_moodle(feedback: ToReturn) -> dict[str, bytes]:
    folders = []
    for file in feedback.files:
        for step in _steps(file):
            if found := _MOODLE_NAME.fullmatch(step):
                is_folder = found["rest"] in (None, "_")
                # Every version of Moodle reads the folder's older name, which ends in an underscore.
                folders.append(
                    (found["plugin"] != "file", step if is_folder else f"{found['owner']}{found['plugin']}_")
                )
                break
    return {f"{min(folders)[1]}/{_PAGE}": feedback.page.encode(errors="backslashreplace")} if folders else {}


def with_report(source: bytes, language: str, report: str) -> bytes:
    """The source with the report as comments at its end, in its encoding. A source that is not text is left out."""
    try:
        text, encoding = text_and_encoding(source, "")
        tidy(text, "")
    except InputError:
        source, text, encoding = b"", "", "utf_8"
    # Old editors pad the end of a file with these, which are allowed nowhere else.
    padding = text[len(text.rstrip("\x00\x1a")) :].encode(encoding)
    source = source.removesuffix(padding)
    if language == "python" and encoding == "utf_8":
        with suppress(SyntaxError):
            encoding = tokenize.detect_encoding(io.BytesIO(source).readline)[0].removesuffix("-sig")
    mark = "//" if language == "c" else "#"
    lines = [f"{mark} {line}".rstrip() for line in [_TITLE, "", *printable(report).rstrip().split("\n")]]
    if language == "c":
        lines = [_CONTINUED.sub(r"\1 //", line) for line in lines]
    line_end = found[0] if (found := re.search(r"\r\n|\r|\n", text)) else "\n"
    gap = ["", ""] if source else []
    return source + line_end.join([*gap, *lines, ""]).encode(encoding, "backslashreplace")
