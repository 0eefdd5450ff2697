"""The kinds of decision that staff make about a student, each with its words, its check and its option."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeVar

from backend.referee import RULES
from harness.classroom.decisions.anchors import Anchor
from harness.classroom.store.log import Change
from harness.model.kind import Kind
from harness.model.rubric import Rubric
from harness.model.scores import STYLE
from harness.support.errors import InputError
from harness.support.text import one_line

_MOST_DAYS, _LONGEST_TITLE = 1000, 200
# Beating the baselines can earn more than the maximum, but never twice as much.
_MOST_TIMES_THE_MAXIMUM = 2


class Limits(NamedTuple):
    """What a decision's values are checked against."""

    rubric: Rubric
    max_points: float


@dataclass(frozen=True, kw_only=True)
class Decision(Change):
    # Whether it acts on the total, and so has no effect while a Verdict stands.
    bears_on_total: ClassVar[bool] = False
    # Whether the student's feedback gives its comment and its words.
    is_told: ClassVar[bool] = False

    # Empty for the whole submission.
    part: str = ""
    # The keys of the student's attempts, and the digests of their regraded files, when it was made.
    # Work that is not among them is newer than the decision.
    seen: tuple[str, ...] = field(default=(), compare=False)
    # For a row of a sheet: the sheet's name, and its place there for messages.
    sheet: str = field(default="", compare=False)
    place: str = field(default="", compare=False)
    # For a row that an earlier version of the sheet had too, the number that it had first, by which it is sorted.
    origin: int = field(default=0, compare=False)

    def check(self, limits: Limits) -> None:
        """Raises InputError if its values are out of range."""

    def remark(self) -> str:
        """What the student reads."""
        return f"{self.comment} ({self.words()})".strip()


Some = TypeVar("Some", bound=Decision)


def latest(decisions: Sequence[Decision], kind: type[Some], part: str = "") -> Some | None:
    """The last decision of this kind that is about this part or the whole submission."""
    return next((each for each in reversed(decisions) if isinstance(each, kind) and each.part in ("", part)), None)


def most_for_style(kind: Kind) -> float:
    return float(kind.table.style_points)


def _days(days: float) -> str:
    return f"{days:g} day{'s' * (days != 1)}"


@dataclass(frozen=True, kw_only=True)
class Verdict(Decision):
    """A decision that replaces the total. Only the last one counts."""


@dataclass(frozen=True, kw_only=True)
class Exclude(Verdict, kind="exclude"):
    def words(self) -> str:
        return "excluded"


@dataclass(frozen=True, kw_only=True)
class Excuse(Verdict, kind="excuse"):
    is_told = True

    def words(self) -> str:
        return "excused"


@dataclass(frozen=True, kw_only=True)
class SetScore(Verdict, kind="score"):
    points: float

    def words(self) -> str:
        return f"total set to {self.points:g}"

    def check(self, limits: Limits) -> None:
        most = limits.rubric.capped(_MOST_TIMES_THE_MAXIMUM * limits.max_points)
        if not 0 <= self.points <= most:
            raise InputError(f"a score out of {limits.max_points:g} must be from 0 to {most:g}, not {self.points:g}")


@dataclass(frozen=True, kw_only=True)
class Adjust(Decision, kind="adjust"):
    """Adds points or a percent. A percent of 0 or less also settles what work of unknown lateness costs."""

    bears_on_total = True

    points: float = 0
    percent: float | None = None
    # Whether it is a penalty of which only the part that could be taken is known.
    is_cut_short: bool = False

    def words(self) -> str:
        return f"{self.percent:+g}%" if self.percent is not None else f"{self.points:+g} points"

    def check(self, limits: Limits) -> None:
        """Checks the range, but not in a sheet, where 0 means no effect and a large penalty means every point."""
        if not self.sheet and self.percent is None and not 0 < abs(self.points) <= limits.max_points:
            raise InputError(f"add or take more than 0 and at most {limits.max_points:g} points, not {self.points:g}")

    def remark(self) -> str:
        return super().remark() if self.percent else self.comment


@dataclass(frozen=True, kw_only=True)
class Comment(Decision, kind="comment"):
    def words(self) -> str:
        return "comment"

    def check(self, limits: Limits) -> None:
        if not self.comment.strip():
            raise InputError("the comment is empty")

    def remark(self) -> str:
        return self.comment


@dataclass(frozen=True, kw_only=True)
class Extend(Decision, kind="extend"):
    bears_on_total = is_told = True

    days: float

    def words(self) -> str:
        return f"extended by {_days(self.days)}"

    def check(self, limits: Limits) -> None:
        if not 0 < self.days <= _MOST_DAYS:
            raise InputError(f"an extension is more than 0 and at most {_MOST_DAYS:,} days, not {self.days:g}")


@dataclass(frozen=True, kw_only=True)
class Late(Decision, kind="late"):
    """Says how late attempts are that have no time: by days, which the late rule prices, or by a percent."""

    bears_on_total = True

    days: float = 0
    percent: float = 0
    # The keys of the attempts that it is about.
    attempts: tuple[str, ...] = ()

    def words(self) -> str:
        if self.percent:
            return f"lateness costs {self.percent:g}%"
        return f"{_days(self.days)} late" if self.days else "on time"

    def check(self, limits: Limits) -> None:
        if not (0 <= self.days <= _MOST_DAYS and 0 <= self.percent <= 100):
            raise InputError(f"lateness is from 0 to {_MOST_DAYS:,} days, or from 0% to 100%")
        if self.days and not limits.rubric.has_late_rule:
            raise InputError("the rubric has no late rule to say what a day costs. Give a percent, such as 10%")


@dataclass(frozen=True, kw_only=True)
class SetRules(Decision, kind="rules"):
    bears_on_total = is_told = True

    rules: str

    def words(self) -> str:
        return f"graded under the {self.rules} rules"

    def check(self, limits: Limits) -> None:
        if self.rules not in RULES:
            raise InputError(f"the rules are {' or '.join(RULES)}")


@dataclass(frozen=True, kw_only=True)
class FileChoice(Decision):
    """Says which file counts for a part. Only the last one counts."""

    bears_on_total = is_told = True


@dataclass(frozen=True, kw_only=True)
class Regrade(FileChoice, kind="regrade"):
    """Grades a file that staff supplied."""

    file: str
    language: str
    digest: str

    def words(self) -> str:
        return f"{self.file} was graded"


@dataclass(frozen=True, kw_only=True)
class Pick(FileChoice, kind="pick"):
    """Names a file that was handed in, an attempt, or both."""

    file: str = ""
    # The attempt's number as staff gave it, and its key.
    attempt_number: int = 0
    attempt: str = field(default="", compare=False)

    def words(self) -> str:
        return f"{self.file or f'attempt {self.attempt_number}'} was graded"


@dataclass(frozen=True, kw_only=True)
class Keep(Decision, kind="keep"):
    """Says that the earlier decisions stand for the work that has arrived since."""

    # Whether it says instead that a file which could have tampered with its checks has been read.
    is_read: bool = False

    def words(self) -> str:
        return "the file was read, and its score stands" if self.is_read else "the decisions stand for the new work too"


@dataclass(frozen=True, kw_only=True)
class Match(Decision, kind="match"):
    """Says which row of the roster a student of the download is."""

    is_for_all = True

    key: str

    def words(self) -> str:
        return f"matched to {self.key} of the roster"


@dataclass(frozen=True, kw_only=True)
class Dismiss(Decision, kind="dismiss"):
    """Closes cases that hold nobody. For a file without an owner it has no student."""

    # The keys of the cases, and the other students whom they are about.
    cases: tuple[str, ...]
    others: tuple[str, ...] = ()

    def words(self) -> str:
        return f"no action on {', '.join(self.cases)}"


class Evidence(NamedTuple):
    """A page on similar programs, as it was at one moment."""

    # Its path in the folder, and the names among the kept files of the page and of its pairs.
    page: str
    page_digest: str
    pairs_digest: str = ""


@dataclass(frozen=True, kw_only=True)
class Refer(Dismiss, kind="refer"):
    """Closes cases because somebody else is to deal with them."""

    evidence: tuple[Evidence, ...] = ()

    def words(self) -> str:
        return f"referred {', '.join(self.cases)}"


@dataclass(frozen=True, kw_only=True)
class StyleRuling(Decision):
    """Awards a part's style points."""

    # The digest of the source that was read. A sheet does not say.
    source: str = ""

    def remark(self) -> str:
        return self.comment


@dataclass(frozen=True, kw_only=True)
class StylePoints(StyleRuling, kind=STYLE):
    bears_on_total = True

    points: float

    def words(self) -> str:
        return f"{self.points:g} for style"

    def check(self, limits: Limits) -> None:
        part = limits.rubric.kind(self.part)
        if not (most := most_for_style(part)):
            raise InputError(f"the rubric has no style points for {part.name}: set style_points in [{part.table_name}]")
        if not 0 <= self.points <= most:
            raise InputError(f"style for {part.name} must be from 0 to {most:g}, not {self.points:g}")


@dataclass(frozen=True, kw_only=True)
class Reviewed(StyleRuling, kind="reviewed"):
    """Says that staff have read a source. It earns the part's style points, less those of the items marked on it."""

    # If it confirms typed points instead: the number of that StylePoints. It lapses when they do.
    keeps: int = 0
    # The keys of the part's items that were no longer listed.
    without: tuple[str, ...] = ()

    def words(self) -> str:
        return "reviewed"


@dataclass(frozen=True, kw_only=True)
class Mark(Decision, kind="mark"):
    """Puts an item, a comment or both on a source."""

    anchor: Anchor = field(default_factory=Anchor)
    # The key and the words of its item.
    item: str = ""
    title: str = ""
    is_suggested: bool = False

    def words(self) -> str:
        first, last = self.anchor[:2]
        place = "" if not first else f" at line {first}" if first == last else f" at lines {first}-{last}"
        return f"{self.title or 'comment'}{place}"

    def check(self, limits: Limits) -> None:
        if not (self.item or self.comment.strip()):
            raise InputError("the comment is empty")


@dataclass(frozen=True, kw_only=True)
class Item(Decision, kind="item"):
    """Adds a style item for the whole class, or changes one. What it leaves as None still follows the rubric."""

    is_for_all = True

    key: str
    title: str | None = None
    points: float | None = None
    is_new: bool = False
    # Its title before this change.
    was: str = ""

    def words(self) -> str:
        takes = "" if self.points is None else f" takes {self.points:g}"
        if self.is_new:
            return f'new item "{self.title}"{takes}'
        renamed = f' is now "{self.title}"{" and" * bool(takes)}' if self.title else ""
        return f'item "{self.was or self.key}"{renamed}{takes}'

    def check(self, limits: Limits) -> None:
        if self.title is None and self.points is None:
            raise InputError("nothing was changed")
        if self.title is not None and not (0 < len(self.title) <= _LONGEST_TITLE and self.title.isprintable()):
            raise InputError(f"an item needs words: one line of at most {_LONGEST_TITLE} characters")
        if (self.points or 0) < 0:
            raise InputError("the points are what the item takes away, so type them without the minus sign")
        if (self.points or 0) > (most := most_for_style(limits.rubric.kind(self.part))):
            raise InputError(f"an item of {self.part} takes from 0 to {most:g} points, not {self.points:g}")


def late_as_typed(text: str) -> Late:
    """Reads lateness as staff type it: days, or a percent with or without its minus sign."""
    number = text.strip().removesuffix("%").replace(",", ".").replace("\u2212", "-")
    try:
        value = float(number)
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"lateness is a number of days or a percent, such as 2 or 10%, not {one_line(text)[:40]}")
    return Late(percent=abs(value)) if "%" in text else Late(days=value)


class Option(NamedTuple):
    """An option of `msweep decide`."""

    # Makes the decision from the option's value, or None if the value asks for nothing.
    decision: Callable[[Any], Decision | None]
    help: str
    # bool for a flag, int for a number from 1 up, float, str, or the choices.
    type: Any = bool
    metavar: str | None = None
    takes_part: bool = False


# By name. An exclusion is first, since --comment goes with the first decision and may name another student.
OPTIONS = {
    "exclude": Option(lambda _: Exclude(), "Leaves them out of the exports and of the fastest."),
    "excuse": Option(lambda _: Excuse(), "Marks them as excused in the exports."),
    "score": Option(lambda points: SetScore(points=points), "Sets their total.", float, "N"),
    "extend": Option(lambda days: Extend(days=days), "Moves their due time.", float, "DAYS", takes_part=True),
    "late": Option(
        late_as_typed,
        "How late their work is, where the download does not say. 0 is on time.",
        str,
        "DAYS|N%",
        takes_part=True,
    ),
    "attempt": Option(
        lambda n: Pick(attempt_number=n), "Grades that attempt. 1 is the oldest.", int, "N", takes_part=True
    ),
    "style": Option(lambda points: StylePoints(points=points), "Gives points for style.", float, "N", takes_part=True),
    "rules": Option(lambda rules: SetRules(rules=rules), "Grades them under these rules.", RULES),
    "same-as": Option(
        lambda key: Match(key=key) if key else None, "The id, login or email of their row in the roster.", str, "KEY"
    ),
    "keep": Option(
        lambda _: Keep(), "Says that the decisions stand for new work, or a held file's score.", takes_part=True
    ),
    "dismiss": Option(lambda _: Dismiss(cases=()), "Closes their cases that hold nobody, and changes no grade."),
}
