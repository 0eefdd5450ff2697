"""The files that each platform needs. All of them run the one script, templates/grade.sh."""

import json
import math
import re
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from harness.bundles.packing import PUBLIC, SCRIPT, SECRET, Packed, as_tar, as_zip
from harness.bundles.wheel import WHEEL_NAME, grading_requirements, student_wheel
from harness.grading.scoring import score_parts
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.rubric import Rubric, rubric_text
from harness.reports.platforms import platform_text

_TEMPLATES = Path(__file__).with_name("templates")
# Gradescope's default, and the most that PrairieLearn allows.
_USUAL_SECONDS = 600
_MOST_SECONDS = {"gradescope": 2400, "prairielearn": 600}
_SECONDS_TO_WRAP_UP = 30
# Gradescope gives half a processor, and a slow one at that.
_SLOWDOWN = 2
_PUBLIC_IMAGE = "python:3.12-bookworm"


class Order(NamedTuple):
    platform: str
    rubric: Rubric
    kinds: tuple[Kind, ...]
    visibility: str = "visible"
    require_sandbox: bool = False
    image: str = ""

    @property
    def parts(self) -> list[str]:
        return [kind.name for kind in self.kinds]

    @property
    def seconds_needed(self) -> int:
        """For a program that loops for ever in any share of its games."""
        each = (kind.seconds_needed(self.rubric) for kind in self.kinds)
        return max(_USUAL_SECONDS, 60 * math.ceil(2 + _SLOWDOWN * sum(each) / 60))

    @property
    def seconds(self) -> int:
        return min(self.seconds_needed, _MOST_SECONDS.get(self.platform, self.seconds_needed))


class Bundle(NamedTuple):
    files: list[Packed]
    # What staff do next, a sentence a line.
    steps: list[str]


def make_bundle(order: Order) -> Bundle:
    bundle = _MAKERS[order.platform](order)
    if order.seconds < order.seconds_needed:
        bundle.steps.append(
            f"Warning: this rubric may need {order.seconds_needed:,} s, and the platform allows {order.seconds:,}. "
            "A run that takes longer is reported as not graded."
        )
    return bundle


def _template(template: str, name: str = "", mode: int = PUBLIC, **values: object) -> Packed:
    text = (_TEMPLATES / template).read_text(encoding="utf-8")
    return Packed(name or template, re.sub(r"@@(\w+)@@", lambda found: str(values[found[1]]), text).encode(), mode)


def _requirements() -> Packed:
    return Packed("requirements.txt", "\n".join([*grading_requirements(), ""]).encode())


def _grader(order: Order, folder: str = "") -> list[Packed]:
    options = [f"--format {order.platform}", *(f"--part {part}" for part in order.parts)]
    options += [f"--visibility {order.visibility}"] if order.platform == "gradescope" else []
    options += ["--require-sandbox"] if order.require_sandbox else []
    failure = "msweep could not start, or did not finish in time."
    unfinished = [
        kind.new_part(Solver(kind.name, kind.usual_file, kind.languages[0]), grader_failure=failure)
        for kind in order.kinds
    ]
    not_graded = platform_text(order.platform, score_parts(unfinished, order.rubric), order.visibility)
    seconds = order.seconds - _SECONDS_TO_WRAP_UP
    files = [
        _template("grade.sh", mode=SCRIPT, options=" ".join(options), seconds=seconds, wheel=WHEEL_NAME),
        Packed("not-graded.txt", not_graded.encode()),
        Packed("rubric.toml", rubric_text(order.rubric).encode(), PUBLIC if order.rubric.seed is None else SECRET),
        _requirements(),
        Packed(WHEEL_NAME, student_wheel()),
    ]
    return [file._replace(name=folder + file.name) for file in files]


def _gradescope(order: Order) -> Bundle:
    scripts = [_template(f"gradescope/{name}", name, SCRIPT) for name in ("setup.sh", "run_autograder")]
    steps = [
        "Upload the zip under Configure Autograder.",
        f"Set the autograder's timeout to at least {order.seconds // 60} minutes, and its memory to at least 768 MB.",
        "For a leaderboard, switch it on in the assignment's settings.",
    ]
    return Bundle([*scripts, *_grader(order)], steps)


def _autolab(order: Order) -> Bundle:
    entry = _template("autolab/run.sh", "msweep/run.sh", SCRIPT)
    files = [
        _template("autolab/Makefile.in", "autograde-Makefile"),
        Packed("autograde.tar", as_tar([entry, *_grader(order, "msweep/")]), SECRET),
        _template("Dockerfile.in", "Dockerfile", base="autograding_image"),
        _requirements(),
    ]
    handin = "handin.zip" if order.parts[1:] else order.kinds[0].usual_file
    steps = [
        "Build the Dockerfile on top of your Tango image, and name the new image in the autograder's settings.",
        f"Upload autograde-Makefile and autograde.tar, and set the timeout to at least {order.seconds} s.",
        f"Name the hand-in {handin}, and add a problem for each part, named {' and '.join(order.parts)}.",
    ]
    return Bundle(files, steps)


def _prairielearn(order: Order) -> Bundle:
    info = {
        "uuid": str(uuid.uuid4()),
        "title": "Minesweeper",
        "topic": "Minesweeper",
        "type": "v3",
        "singleVariant": True,
        "gradingMethod": "External",
        "externalGradingOptions": {
            "enabled": True,
            "image": order.image or _PUBLIC_IMAGE,
            "entrypoint": "/grade/tests/run.sh",
            "timeout": order.seconds,
            "enableNetworking": not order.image,
        },
    }
    names = ",".join(kind.usual_file for kind in order.kinds)
    files = [
        Packed("info.json", f"{json.dumps(info, indent=2)}\n".encode()),
        _template("prairielearn/question.html", "question.html", files=names),
        _template("prairielearn/run.sh", "tests/run.sh", SCRIPT),
        *_grader(order, "tests/"),
        _template("Dockerfile.in", "Dockerfile", base=_PUBLIC_IMAGE),
        _requirements(),
    ]
    steps = [f"Put these files in a folder of your course's questions/. info.json sets a timeout of {order.seconds} s."]
    if not order.image:
        steps.append("Each grading downloads its libraries. To avoid that, publish the Dockerfile and give --image.")
    return Bundle(files, steps)


def _github(order: Order) -> Bundle:
    workflow = _template("github/classroom.yml", ".github/workflows/classroom.yml", minutes=order.seconds // 60 + 2)
    fields = "Each run draws new fields" if order.rubric.seed is None else "They can read the seed too"
    steps = [
        f"Commit .github/ to the assignment's template repository. A run may take {order.seconds // 60} minutes.",
        f"Students can read and change all of it, so it holds no secret. {fields}.",
        "Take the final grades from msweep class.",
    ]
    return Bundle([workflow, *_grader(order, ".github/msweep/")], steps)


_MAKERS: dict[str, Callable[[Order], Bundle]] = {
    "gradescope": _gradescope,
    "autolab": _autolab,
    "prairielearn": _prairielearn,
    "github": _github,
}


def placed(platform: str, files: list[Packed], out: Path) -> tuple[Path, list[Packed]]:
    """The folder to write to, and what goes in it. Gradescope takes only a zip."""
    if out.suffix.lower() == ".zip":
        out, name = out.parent, out.name
    elif platform == "gradescope":
        name = "autograder.zip"
    else:
        return out, files
    return out, [Packed(name, as_zip(files), SECRET if any(file.mode == SECRET for file in files) else PUBLIC)]
