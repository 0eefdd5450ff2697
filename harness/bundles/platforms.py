"""The files that each platform needs. All of them run the one script, templates/grade.sh."""

import html
import io
import json
import math
import re
import shlex
import tarfile
import uuid
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path, PurePath
from typing import NamedTuple

from harness.bundles.kit import handed_out
from harness.bundles.packed_files import PUBLIC, SCRIPT, SECRET, Packed, as_tar, as_zip
from harness.bundles.wheel import WHEEL_NAME, grading_requirements, student_wheel
from harness.grading.results import score_parts
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.practice import practice_rubric
from harness.model.result import Result
from harness.model.rubric import Rubric, general_keys, names_a_file, rubric_text
from harness.model.tables import parse_toml
from harness.parts.played.handout import handout_of
from harness.parts.played.puzzle_source import BUNDLED
from harness.reports.platforms import platform_text
from harness.reports.platforms.autolab import scoreboard_columns
from harness.reports.platforms.sections import without_style
from harness.support.errors import InputError
from harness.support.languages import LANGUAGES
from harness.support.text import one_line

_TEMPLATES = Path(__file__).with_name("templates")
# Gradescope's default, and the most that PrairieLearn allows.
_USUAL_SECONDS = 600
_MOST_SECONDS = {"gradescope": 2400, "autolab": 900, "prairielearn": 600}
_SECONDS_TO_WRAP_UP = 30
# Gradescope gives half a processor, and a slow one at that.
_SLOWDOWN = 2
_PUBLIC_IMAGE = "python:3.12-bookworm"
# All that a rubric's own parts name. One file can be locked or deleted at once, and replaces all of an older one.
RUBRIC_FILES = "rubric-files.tar"

# Where each platform's bundle has its rubric.
_HOLDERS = {"gradescope": "rubric.toml", "autolab": "autograde.tar", "prairielearn": "tests/rubric.toml"}


class Order(NamedTuple):
    platform: str
    rubric: Rubric
    kinds: tuple[Kind, ...]
    visibility: str = ""
    require_sandbox: bool = False
    image: str = ""
    unconfined: bool = False

    @property
    def has_secret(self) -> bool:
        return self.platform != "github"

    @property
    def parts(self) -> list[str]:
        return [kind.name for kind in self.kinds]

    @property
    def seconds_needed(self) -> int:
        """For a program that loops for ever in any share of its games."""
        limits, trials = self.rubric.limits, self.rubric.trials
        each = [kind.seconds_needed(limits, trials) for kind in self.kinds]
        if self.has_secret:
            each += [
                kind.seconds_needed(limits, practice_rubric(self.rubric).trials)
                for kind in self.kinds
                if kind.field_type
            ]
        if self.platform == "gradescope":
            # The file that was on time is graded beside a late one.
            each += [kind.seconds_needed(limits, trials) for kind in self.kinds if self.rubric.late_rule(kind.name).due]
        return max(_USUAL_SECONDS, 60 * math.ceil(2 + _SLOWDOWN * sum(each) / 60))

    @property
    def seconds(self) -> int:
        return min(self.seconds_needed, _MOST_SECONDS.get(self.platform, self.seconds_needed))


class Bundle(NamedTuple):
    files: list[Packed]
    # What staff do next, a sentence a line.
    steps: list[str]


def make_bundle(order: Order) -> Bundle:
    rubric, puzzle, on_own_parts = order.rubric, order.rubric.puzzle, list[str]()
    if rubric.has_own_parts and order.has_secret:
        _check_puzzles(rubric)
    elif rubric.has_own_parts:
        copy, on_own_parts = handed_out(rubric)
        on_own_parts.insert(0, "It holds the students' copy of the rubric, with no hidden case and no reference.")
        rubric = copy._replace(seed=rubric.seed, fields=rubric.fields)
        order = order._replace(kinds=rubric.parts_named(order.parts))
    # Only Gradescope's bundle is told when the work came in.
    timed = rubric if order.platform == "gradescope" else rubric.without_late_rule()
    # The platform has neither the teacher's folders nor an installed puzzle, so its code goes along as a file.
    shipped = puzzle._replace(name=puzzle.file_name) if puzzle.text else puzzle
    name = one_line(shipped.name)
    on_puzzle = [f"Students cannot read the bundle's {name}. Replays need the copy that msweep init --puzzle makes."]
    if puzzle.text and not order.has_secret:
        text, on_puzzle = handout_of(puzzle)
        shipped = shipped._replace(text=text)
    bundle = _MAKERS[order.platform](order._replace(rubric=timed._replace(puzzle=shipped)))
    if rubric.has_late_rule and not timed.has_late_rule:
        bundle.steps.append("The rubric's late rule is left out: this bundle is not told when work was handed in.")
    bundle.steps.extend(on_puzzle if puzzle.text else on_own_parts)
    if order.has_secret and any({"c", "python"} & set(kind.allowed_languages) for kind in order.kinds):
        bundle.steps.append(
            "Warning: with --unconfined, C and Python may be able to read what is secret and write their own result."
            if order.unconfined
            else "C and Python are not graded on a host that cannot keep them from the rubric and the result, so "
            "submit a solution first. To run them there all the same, make the bundle with --unconfined."
        )
    if order.seconds < order.seconds_needed:
        bundle.steps.append(
            f"Warning: this rubric may need {order.seconds_needed:,} s, and the platform allows {order.seconds:,}. "
            "A run that takes longer is reported as not graded."
        )
    return bundle


def _check_puzzles(rubric: Rubric) -> None:
    for kind in rubric.kinds:
        name = (kind.keys or {}).get("puzzle", "")
        if name and not names_a_file(name) and name not in BUNDLED:
            raise InputError(f"the platform will lack the installed puzzle {name}; name its file in {kind.name}")


def _template(template: str, name: str = "", mode: int = PUBLIC, **values: object) -> Packed:
    text = (_TEMPLATES / template).read_text(encoding="utf-8")
    return Packed(name or template, re.sub(r"@@(\w+)@@", lambda found: str(values[found[1]]), text).encode(), mode)


def _requirements(order: Order) -> Packed:
    # A bare image knows no time zone by name.
    zones = ["tzdata"] if order.rubric.late.zone else []
    return Packed("requirements.txt", "\n".join([*grading_requirements(), *zones, ""]).encode())


def _file_names(kind: Kind) -> list[str]:
    """Its usual name in each language that is allowed."""
    usual = PurePath(kind.usual_file)
    endings = {language: ending for ending, language in reversed(LANGUAGES.items())}
    if kind.keys is not None:
        return [kind.file]
    return [usual.stem + endings[language] for language in kind.allowed_languages]


def _unwritten(order: Order, grader_failure: str = "") -> Result:
    """The result for no program at all."""
    solvers = [(kind, Solver(kind.name, _file_names(kind)[0], kind.allowed_languages[0])) for kind in order.kinds]
    return score_parts([kind.new_part(solver, grader_failure=grader_failure) for kind, solver in solvers], order.rubric)


def _points_step(order: Order, ours: str, style: str) -> str:
    whole = _unwritten(order)
    most = without_style(whole).max_points
    has_style = whole.parts != without_style(whole).parts
    return f"Set {ours} to {most:g}." + (f" Style is not among them: give it {style}." if has_style else "")


def _grader(order: Order, folder: str = "") -> list[Packed]:
    options = [f"--format {order.platform}", *(f"--part {shlex.quote(part)}" for part in order.parts)]
    options += [f"--visibility {order.visibility}"] if order.visibility else []
    options += ["--others-code"] if order.has_secret and not order.unconfined else []
    options += ["--require-sandbox"] if order.require_sandbox else []
    puzzle = order.rubric.puzzle
    # A rubric that comes through a pipe has no folder in which to find its puzzle.
    options += [f'--puzzle "$here"/{shlex.quote(puzzle.name)}'] if puzzle.text else []
    named = [Packed(name, data, SECRET) for name, data in order.rubric.files.items()]
    options += [f"--rubric-files <(give {RUBRIC_FILES})"] if named else []
    unfinished = _unwritten(order, "msweep could not start, or did not finish in time.")
    not_graded = platform_text(order.platform, unfinished, order.visibility)
    seconds = order.seconds - _SECONDS_TO_WRAP_UP
    files = [
        _template("grade.sh", mode=SCRIPT, options=" ".join(options), seconds=seconds, wheel=WHEEL_NAME),
        Packed("not-graded.txt", not_graded.encode()),
        Packed("rubric.toml", rubric_text(order.rubric).encode(), PUBLIC if order.rubric.seed is None else SECRET),
        *([Packed(RUBRIC_FILES, as_tar(named), SECRET if order.has_secret else PUBLIC)] if named else []),
        *([Packed(puzzle.name, puzzle.text.encode())] if puzzle.text else []),
        _requirements(order),
        Packed(WHEEL_NAME, student_wheel()),
    ]
    return [file._replace(name=folder + file.name) for file in files]


def _gradescope(order: Order) -> Bundle:
    scripts = [_template(f"gradescope/{name}", name, SCRIPT) for name in ("setup.sh", "run_autograder")]
    visibility = order.visibility or "after_due_date"
    scripts.append(_template("gradescope/keep_earlier.py.in", "keep_earlier.py", visibility=visibility))
    steps = [
        "Upload the zip under Configure Autograder.",
        f"Set the autograder's timeout to at least {order.seconds // 60} minutes, and its memory to at least 768 MB.",
        _points_step(order, "the autograder's points", "a question that is graded by hand"),
    ]
    if not order.rubric.has_only_cases:
        steps.append("For a leaderboard, switch it on in the assignment's settings.")
    if not order.visibility and any(kind.field_type for kind in order.kinds):
        steps.append("Students see a report on practice fields at once, and their score after the due date.")
    if not order.visibility and any(case.hidden for kind in order.kinds for case in getattr(kind, "cases", ())):
        steps.append("Students see the visible cases at once, and the verdicts of hidden ones after the due date.")
    rules = {name: order.rubric.late_rule(name) for name in order.parts}
    if due := {name: rule.local(rule.due) for name, rule in rules.items() if rule.due}:
        last = max(due.values()) if due.keys() == rules.keys() else None
        if last:
            steps.append(
                f"Set the due date to {last:%Y-%m-%d %H:%M %Z}, and allow late submissions. "
                "The late rule counts from Gradescope's due date if that is later."
            )
        steps += [
            f"{name} is late after {time:%Y-%m-%d %H:%M %Z}. Gradescope does not show that date, so tell the students."
            for name, time in due.items()
            if time != last
        ]
    return Bundle([*scripts, *_grader(order)], steps)


def _autolab(order: Order) -> Bundle:
    entry = _template("autolab/run.sh", "msweep/run.sh", SCRIPT)
    files = [
        _template("autolab/Makefile.in", "autograde-Makefile"),
        Packed("autograde.tar", as_tar([entry, *_grader(order, "msweep/")]), SECRET),
        _template("Dockerfile.in", "Dockerfile", base="autograding_image"),
        _requirements(order),
        Packed("scoreboard.json", scoreboard_columns(order.kinds).encode()),
    ]
    names = [name for kind in order.kinds for name in _file_names(kind)]
    # Autolab renames the hand-in, so only an archive keeps a choice of language.
    handin = "handin.zip" if names[1:] else one_line(names[0])
    steps = [
        "Tango's stock image may have a Python older than 3.10. If so, build it again from Ubuntu 22.04 or later.",
        "Build the Dockerfile on top of your Tango image, and name the new image in the autograder's settings.",
        f"Upload autograde-Makefile and autograde.tar, and set the timeout to at least {order.seconds} s.",
        f"Name the hand-in {handin}, and add a problem for each part, named {' and '.join(order.parts)}.",
        "A blank score means that the part was not graded. Autolab adds it up as 0, so regrade those submissions.",
        "For a scoreboard, paste scoreboard.json as its column specification.",
    ]
    return Bundle(files, steps)


def _prairielearn(order: Order) -> Bundle:
    rubric, is_played = order.rubric, any(kind.field_type for kind in order.kinds)
    topic = PurePath(rubric.puzzle.file_name).stem.capitalize() if is_played else order.parts[0]
    topic = rubric.assignment.name if rubric.has_own_parts else topic
    info = {
        "uuid": str(uuid.uuid4()),
        "title": f"{topic}: {' and '.join(order.parts)}"
        if is_played or rubric.has_own_parts
        else " and ".join(order.parts),
        "topic": topic,
        "type": "v3",
        "singleVariant": True,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "image": order.image or _PUBLIC_IMAGE,
            "entrypoint": "/grade/tests/run.sh",
            "timeout": order.seconds,
            "enableNetworking": not order.image,
        },
    }
    files = [
        Packed("info.json", f"{json.dumps(info, indent=2)}\n".encode()),
        _question(order),
        _template("prairielearn/run.sh", "tests/run.sh", SCRIPT),
        *_grader(order, "tests/"),
        _template("Dockerfile.in", "Dockerfile", base=_PUBLIC_IMAGE),
        _requirements(order),
    ]
    steps = [f"Put these files in a folder of your course's questions/. info.json sets a timeout of {order.seconds} s."]
    steps.append(_points_step(order, "the question's autoPoints", "manualPoints"))
    if not order.image:
        steps.append("Each grading downloads its libraries. To avoid that, publish the Dockerfile and give --image.")
    return Bundle(files, steps)


def _question(order: Order) -> Packed:
    names = [name for kind in order.kinds for name in _file_names(kind)]
    parts = (
        f"{' or '.join(_file_names(kind))}: {kind.title if kind.keys is None else kind.name}" for kind in order.kinds
    )
    return _template(
        "prairielearn/question.html",
        "question.html",
        parts="\n".join(f"    <li>{html.escape(part)}</li>" for part in parts),
        # PrairieLearn takes no submission that lacks one of file-names, and parts may be due apart.
        attribute="optional-file-names" if names[1:] else "file-names",
        files=html.escape(",".join(names)),
    )


def _github(order: Order) -> Bundle:
    workflow = _template("github/classroom.yml", ".github/workflows/classroom.yml", minutes=order.seconds // 60 + 2)
    fields = " Each run draws new fields." if order.rubric.seed is None else " They can read the seed too."
    steps = [
        "Commit .github/ to the repository that students copy. Each push is graded, on its run's summary page.",
        f"A run may take {order.seconds // 60} minutes.",
        "Students can read and change all of it, so it holds no secret." + fields * (not order.rubric.has_only_cases),
        "Take the final grades from msweep class.",
    ]
    return Bundle([workflow, *_grader(order, ".github/msweep/")], steps)


_MAKERS: dict[str, Callable[[Order], Bundle]] = {
    "gradescope": _gradescope,
    "autolab": _autolab,
    "prairielearn": _prairielearn,
    "github": _github,
}


def target_of(platform: str, out: Path) -> Path:
    """The bundle's zip or folder. Gradescope takes only a zip."""
    return out / "autograder.zip" if platform == "gradescope" and out.suffix.lower() != ".zip" else out


def placed(platform: str, files: list[Packed], out: Path) -> tuple[Path, list[Packed]]:
    """The folder to write to, and what goes in it."""
    target = target_of(platform, out)
    if target.suffix.lower() != ".zip":
        return target, files
    mode = SECRET if any(file.mode == SECRET for file in files) else PUBLIC
    return target.parent, [Packed(target.name, as_zip(files), mode)]


def earlier_seed(platform: str, out: Path) -> int | None:
    """The seed of the bundle at `out`, if there is one. Keeping it keeps the grades of those who have submitted."""
    with suppress(FileNotFoundError, NotADirectoryError, KeyError, ValueError, zipfile.BadZipFile, tarfile.TarError):
        try:
            seed: int | None = general_keys(parse_toml(_rubric_in(out, _HOLDERS[platform]).decode())).get("seed")
        except PermissionError:
            raise InputError(
                f"cannot read the seed of the earlier bundle {out}; give --seed or another --out"
            ) from None
        return seed
    return None


def _rubric_in(out: Path, holder: str) -> bytes:
    if out.is_file():
        with zipfile.ZipFile(out) as archive:
            data = archive.read(holder)
    else:
        data = (out / holder).read_bytes()
    if not holder.endswith(".tar"):
        return data
    with tarfile.open(fileobj=io.BytesIO(data)) as tar:
        member = tar.extractfile("msweep/rubric.toml")
        return member.read() if member else b""
