"""The changes that `class` makes to the class as a whole. Of most kinds, the last one in force counts."""

from dataclasses import dataclass, field

from harness.classroom.store.log import Change
from harness.support.text import plural


@dataclass(frozen=True, kw_only=True)
class ClassChange(Change):
    is_for_all = True


@dataclass(frozen=True, kw_only=True)
class Download(ClassChange, kind="download"):
    """A download of submissions. Its attempts follow it in the same entry."""

    name: str
    # A digest of all that it holds.
    key: str
    students: int = 0
    layouts: tuple[str, ...] = ()
    # The files that belong to nobody. They replace those of an earlier download with this name.
    strays: tuple[str, ...] = ()
    # Whether no file in it is named for a part.
    has_strange_names: bool = False
    # The names that the rubric asked for when it arrived. The line above and its attempts' `parts` depend on them.
    usual_files: tuple[str, ...] = ()

    def words(self) -> str:
        return f"the download {self.name}, with {plural(self.students, 'student')}"


@dataclass(frozen=True, kw_only=True)
class Setting(ClassChange, kind="setting"):
    """One key of the rubric, so that each entry's keys can be undone without those of later entries."""

    key: str
    # These two are TOML, or empty for a key that is absent.
    value: str = ""
    before: str = ""
    # False for a default that is only written down, so that a later version's defaults move no grade.
    is_chosen: bool = True

    @property
    def whole_table(self) -> str:
        """The path of the part or case that comes or goes with this key, if it is the name of one."""
        return self.key.removesuffix(".name") if self.key.startswith("part.") and self.key.endswith(".name") else ""

    def words(self) -> str:
        if self.is_chosen and self.whole_table:
            return f"{self.whole_table} is {'added' if self.value else 'removed'}"
        was = f" (was {self.before[:60]})" if self.before else ""
        return f"{self.key} = {self.value[:60] or 'none'}{was}" if self.is_chosen else ""


@dataclass(frozen=True, kw_only=True)
class PuzzleCode(ClassChange, kind="puzzle"):
    text: str = ""

    def words(self) -> str:
        return "the code of the puzzle" if self.text else ""


@dataclass(frozen=True, kw_only=True)
class RubricFile(ClassChange, kind="rubric file"):
    """A file that a `[[part]]` names, by its path from the rubric."""

    name: str
    # Each byte as one character.
    content: str = ""
    replaces: bool = False

    def words(self) -> str:
        return f"a new version of {self.name}" if self.replaces else ""


@dataclass(frozen=True, kw_only=True)
class Roster(ClassChange, kind="roster"):
    name: str
    digest: str

    def words(self) -> str:
        return f"the roster {self.name}"


@dataclass(frozen=True, kw_only=True)
class Column(ClassChange, kind="column"):
    """The gradebook's column for these grades."""

    title: str = ""

    def words(self) -> str:
        return f"the assignment {self.title}" if self.title else "no assignment"


@dataclass(frozen=True, kw_only=True)
class Parts(ClassChange, kind="parts"):
    names: tuple[str, ...]

    def words(self) -> str:
        return f"the parts {' and '.join(self.names)}"


@dataclass(frozen=True, kw_only=True)
class Sandbox(ClassChange, kind="sandbox"):
    unconfined: bool = False
    every_layer: bool = False

    def words(self) -> str:
        return "--unconfined" if self.unconfined else "--require-sandbox" if self.every_layer else "--confined"


@dataclass(frozen=True, kw_only=True)
class KnownSolutions(ClassChange, kind="known solutions"):
    # Their name among the kept files. Empty if there are none.
    digest: str = ""
    origins: tuple[str, ...] = ()

    def words(self) -> str:
        return f"solutions to compare with: {', '.join(self.origins) or 'none'}"


@dataclass(frozen=True, kw_only=True)
class Sheet(ClassChange, kind="sheet"):
    """A sheet of adjustments. Its rows follow it as decisions, and count until another Sheet has this name."""

    name: str
    rows: int = 0
    # Sentences on the columns that were not read.
    remarks: tuple[str, ...] = ()
    replaces: bool = field(default=False, compare=False)
    # Whether it stands for sheets whose names are not known, so that any other sheet may be a new version of one.
    is_unnamed: bool = False

    def words(self) -> str:
        instead = ", in place of the earlier one of that name" * self.replaces
        return (
            f"the sheet {self.name}, with {plural(self.rows, 'row')}{instead}" if self.rows else f"no sheet {self.name}"
        )


@dataclass(frozen=True, kw_only=True)
class Baseline(ClassChange, kind="baseline"):
    """Fixes the dynamic baseline. It is added to the entry that made a new baseline necessary."""

    # Empty for the first part that has a baseline.
    part: str = ""
    # The mean of the fastest programs, and their students. With None, too few solved every trial.
    mean: float | None = None
    fastest: tuple[str, ...] = ()
    # How many programs there were that were not known to be late, and a digest of the terms that they played under.
    programs: int = 0
    terms: str = ""
    # False if the grader had failed for some program.
    is_whole: bool = True

    def words(self) -> str:
        words = f"the fastest programs' mean is fixed at {self.mean:,.1f}" if self.mean else "the rubric's baseline"
        return f"{words} for {self.part}" if self.part else words


@dataclass(frozen=True, kw_only=True)
class PlayedAgain(Change, kind="played again"):
    """Names the cause of totals that moved with nothing decided. It has no effect, and cannot be undone."""

    tools: tuple[str, ...] = ()

    def words(self) -> str:
        return f"files were played again{' by ' * bool(self.tools)}{'; '.join(self.tools)}"


@dataclass(frozen=True, kw_only=True)
class Converted(PlayedAgain, kind="converted"):
    is_for_all = True

    text: str

    def words(self) -> str:
        return self.text
