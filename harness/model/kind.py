"""An assignment and its parts. General code asks a part's `Kind` what to do, and names no part."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, ClassVar, NamedTuple

from harness.model.fields import FieldType
from harness.model.parts import Diagnostic, Part, Solver
from harness.model.scores import Rerun, Score
from harness.model.settings import Limits, PartPlan, Settings
from harness.model.style import USUAL_SHARES, Finding, StyleItem, StyleShares
from harness.model.tables import Toml, parse_toml
from harness.support.errors import InputError
from harness.support.languages import language_of


class Debugger(NamedTuple):
    """A program that takes over the terminal, and runs a solver unconfined."""

    name: str
    # What to play in the sandbox, to find and explain the failure: the solver, less any breakpoints in its text.
    solver_to_play: Solver
    # Takes the solver, and a part whose one trial is the game to open. Returns the exit status.
    open: Callable[[Solver, Any, Settings], int]


class Race(NamedTuple):
    """The rule by which a class's fastest programs raise a baseline."""

    figure: str
    baseline: float
    # How many programs are averaged. With 0 the baseline stays.
    fastest: int


@dataclass(frozen=True, kw_only=True)
class Kind(ABC):
    """One part of an assignment. The subclass says how it is measured, scored and shown, and the fields which it is.

    It can be pickled. Every command makes some, so a subclass imports slow modules only inside its methods.
    """

    name: str
    # The name that students are told to give their file.
    file: str
    # The usual one first.
    languages: tuple[str, ...]
    # Whether it is asked for when nobody names the parts.
    is_usual: bool = True
    # A frozen dataclass of `table_type`, once the rubric is read.
    table: Any = None
    # Those of `languages` that the rubric allows, if it says.
    only_languages: tuple[str, ...] | None = None
    # The rubric's own style items, if it lists any.
    listed_style_items: tuple[StyleItem, ...] | None = None
    # Its own due time, if the rubric gives one. `Rubric.late_rule` has the one in force.
    due: datetime | None = None
    # For a teacher's own part: its [[part]] table as written, and the files that this names, by path from the rubric.
    keys: Toml | None = field(default=None, compare=False)
    files: Mapping[str, bytes] = field(default_factory=dict, hash=False)
    # The text of the course's own starter. A bundled part has its path too, as the one name in `files`.
    starter: str = ""
    reference: Solver | None = None
    # The name of the dialect, if it is assembly.
    dialect: str = "misasim"

    # Follows "the file is", as in "a console game".
    title: ClassVar[str]
    part_type: ClassVar[type[Part]]
    table_type: ClassVar[type]
    # False if files of other parts are often given its usual name too, so that only the text can tell.
    is_known_by_name: ClassVar[bool] = True
    # Whether it is checked by cases that a rubric gives.
    has_cases: ClassVar[bool] = False
    # The gradebook's columns, which are keys of `Score.figures`.
    columns: ClassVar[tuple[str, ...]] = ()
    # The columns that are means over the solved trials. Each is also an attribute of a Trial.
    means: ClassVar[tuple[str, ...]] = ()
    # How many trials `compare` plays at least, unless it is told. They should take well under a second.
    trials_to_compare: ClassVar[int] = 100
    reruns: ClassVar[tuple[Rerun, ...]] = ()
    # What its handout asks of style.
    style_shares: ClassVar[StyleShares] = USUAL_SHARES

    # Files

    @property
    def usual_file(self) -> str:
        return self.file

    @property
    def allowed_languages(self) -> tuple[str, ...]:
        return self.only_languages or self.languages

    def refuses(self, language: str) -> bool:
        return bool(self.only_languages) and language not in self.allowed_languages

    @abstractmethod
    def recognises(self, source: str) -> bool:
        """Whether a file in one of its languages, whose name says nothing, looks like this part."""

    def could_score(self, source: str) -> bool:
        """False only if the file surely earns nothing as this part, because it never plays the part's game."""
        return True

    @property
    def staff_files(self) -> Mapping[str, bytes]:
        """What a student's file is built with, by name."""
        return {}

    def starter_files(self) -> dict[str, str]:
        """What `init` writes, by name."""
        return {self.file: self.starter} if self.starter else {}

    def starter_in(self, language: str) -> str:
        """The course's own starter, if it is in this language."""
        name = self.file if self.keys is not None else next(iter(self.files), "")
        return self.starter if language_of(name) == language else ""

    def given_texts(self, language: str) -> list[str]:
        """All that students were given in this language, which is no evidence of copying and no fault of style."""
        texts = [text for name, text in self.starter_files().items() if language_of(name) == language]
        return list(dict.fromkeys(filter(None, [*texts, self.starter_in(language)])))

    def given_lines(self, source: str) -> list[int]:
        """The lines that are known by their place to come from a starter whose text msweep does not have."""
        return []

    def first_step(self, options: str) -> str:
        """What to do with the starter files. Commands need `options` to find the kit's puzzle."""
        return f"Write {self.usual_file}, and grade it with: msweep grade {self.usual_file}{options}"

    # The rubric

    @property
    def table_name(self) -> str:
        return self.name.lower()

    @abstractmethod
    def table_text(self) -> str:
        """Its table of the rubric as commented TOML, without the heading."""

    def defaults(self) -> Toml:
        return parse_toml(self.table_text())

    # Measuring

    @property
    def field_type(self) -> FieldType | None:
        """How its fields are drawn and read. None if it is not played on fields, and so needs no seed or rules."""
        return None

    def require_fields(self, solver: Solver) -> None:
        """Raises InputError unless this part is played on fields, as `run` and `debug` need."""
        if not self.field_type:
            raise InputError(f"{solver.file} is {self.title}, not a solver; grade it with: msweep grade {solver.file}")

    @abstractmethod
    def measure(self, solver: Solver, plan: PartPlan) -> Part:
        """Builds and runs the solver. Raises GraderError or OSError when the failure is not the student's."""

    def prepared(self, plan: PartPlan) -> "Kind":
        """The kind with the work done that is the same for every student. Only `measure` reports its failure."""
        return self

    def for_practice(self) -> "Kind":
        """The kind without what must stay secret while a student can still submit, if it has practice fields."""
        return self

    def add_profile(self, part: Any, plan: PartPlan) -> None:  # noqa: B027
        """Measures where the program's costs arise, if this kind has any."""

    def costs_by_label(self, part: Any, plan: PartPlan) -> dict[str, tuple[int, float]]:
        """The instructions under each label, and their executions in a mean solved trial, if this kind counts any."""
        return {}

    def interrupt_registers(self) -> dict[int, tuple[tuple[int, ...], tuple[int, ...]]]:
        """By the number after `swi`: the registers that it reads, and those that it writes."""
        return {}

    def depends_on(self) -> list[object]:
        """What decides a measurement besides the source and the rubric's general keys. It goes into JSON."""
        return []

    def seconds_needed(self, limits: Limits, trials: int) -> float:
        """The longest that measuring can take, which is for a program that loops for ever."""
        games = max(trials * limits.cpu_seconds, min(trials, limits.in_a_row) * limits.clock_seconds)
        return limits.compiler_seconds + games

    # Scoring

    @abstractmethod
    def score(self, part: Any) -> Score:
        """The points of a measured `part_type`. It runs nothing."""

    def points_by_case(self, part: Any) -> dict[str, float]:
        """What each case that was run is worth, by name, if the part's points are shared among cases."""
        return {}

    def points_at(self, part: Any, share_solved: float, means: Mapping[str, float]) -> float:
        """What a played part would earn if its trials had gone so, and no fault had zeroed it."""
        raise NotImplementedError

    @property
    def baselines(self) -> dict[str, float]:
        """The figures that earn more as they shrink, each with what it is compared with."""
        return {}

    @property
    def race(self) -> Race | None:
        return None

    def with_race_baseline(self, baseline: float) -> "Kind":
        return self

    # Style

    @property
    def style_items(self) -> tuple[StyleItem, ...]:
        """The rubric's, or else the handout's, which share out the style points."""
        if self.listed_style_items is not None:
            return self.listed_style_items
        most = self.table.style_points
        return tuple(StyleItem(key, title, round(most * share, 2)) for key, (title, share) in self.style_shares.items())

    def expects_header(self, source: str) -> bool:
        """Whether the file should begin with a comment. It need not if its starter has none."""
        return True

    def style_findings(self, source: str) -> Iterable[Finding]:
        """The findings particular to this part. Those of its language are added to them."""
        return ()

    # Showing

    def details(self, part: Any, score: Score, settings: Settings, steps: int) -> Any:
        """What a page or a profile shows besides the measurements. Its traces hold at most `steps` steps in all."""
        return None

    def walk(self, part: Any, settings: Settings) -> Any:
        """The `Walk` through a played part's first trial, which must have been kept whole."""
        raise NotImplementedError

    def for_building(self) -> Any:
        """Assembly as the `PuzzleAssembly` with which tools build a file that they do not grade."""
        return self

    def debugger(self, solver: Solver) -> Debugger | None:
        """The debugger of `msweep debug`, or None for the replay page. Raises GraderError if it is not installed."""
        return None

    @abstractmethod
    def view_type(self) -> Any:
        """Its subclass of reports.view.View."""

    def new_part(self, solver: Solver, **values: Any) -> Part:
        """A `part_type` for this solver, with nothing measured yet."""
        return self.part_type(*solver, **values)

    def unusable_part(self, reason: str, file: str = "", language: str = "") -> Part:
        """A part that is missing or cannot be read, which scores zero."""
        diagnostics = [Diagnostic("error", reason)]
        return self.part_type(
            self.name, file or self.usual_file, language or self.languages[0], diagnostics=diagnostics
        )


class Assignment(NamedTuple):
    # The heading of its column in a gradebook, unless staff name another.
    name: str
    # In the order of reports. A file whose name says nothing goes to the first that recognises it.
    parts: tuple[Kind, ...]
