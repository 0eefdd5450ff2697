"""Reading a rubric that has `[[part]]` tables, with every file that it names."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from asm.dialects import dialect_named
from harness.model.kind import Assignment, Kind
from harness.model.late import LateRule, late_rule
from harness.model.parts import Solver
from harness.model.places import KeyPath, Mistake
from harness.model.rubric import GENERAL_KEYS, PuzzleChoice, Reader, Rubric, default_limits, general_keys, names_a_file
from harness.model.settings import Limits
from harness.model.style import read_style_items
from harness.model.tables import Allowed, Toml, checked, keys_of
from harness.parts.checked.cases import Case, saved_text
from harness.parts.checked.keys import CASE_KEYS, CHECKED_KEYS, NAME, PART_KEYS
from harness.parts.checked.kind import Checked
from harness.parts.checked.played import OwnPuzzle
from harness.parts.checked.program import check_ban
from harness.parts.checked.terms import COMPARISONS, CheckedTable
from harness.parts.played.puzzle_source import METRICS, PLAIN, PuzzleSource, find_puzzle
from harness.parts.played.score import AssemblyTable
from harness.support.errors import InputError
from harness.support.headers import apart, with_headers
from harness.support.languages import LANGUAGE_NAMES, language_of
from harness.support.text import decode, one_line

_TABLE = Allowed("a table, under its name in brackets", lambda value: type(value) is dict)
_TOP_KEYS = {
    "name": NAME,
    **{key: allowed for key, allowed in GENERAL_KEYS.items() if key != "puzzle"},
    "late": _TABLE,
    "limits": _TABLE,
    "part": Allowed(
        "one or more parts, each under the heading [[part]]",
        lambda value: type(value) is tuple and bool(value) and all(type(each) is dict for each in value),
    ),
}
_PLAYED_KEYS = {**PART_KEYS, **keys_of(AssemblyTable)}
_HOMES = (
    ("under [[part]]", CHECKED_KEYS),
    ("under [[part.case]]", CASE_KEYS),
    ("above the first table", _TOP_KEYS),
    ("under [late]", keys_of(LateRule)),
    ("under [limits]", keys_of(Limits)),
    ("to a part in assembly that has a puzzle", _PLAYED_KEYS),
)


class Distrust(NamedTuple):
    """The terms for a rubric that was merely found."""

    # Says how to trust it.
    cure: str
    # Whether this code may run as the grader all the same.
    allows: Callable[[str], bool]
    # Whether any other checker runs in the sandbox. If not, it is refused.
    confines_checker: bool


def own_rubric(
    document: Toml, read: Reader, distrust: Distrust | None = None, played: Mapping[str, type[OwnPuzzle]] = {}
) -> Rubric:
    """Runs no code. Raises Mistake.

    `played` has the kinds of those puzzles that need their own.
    """
    top = _checked(document, _TOP_KEYS, ())
    kinds: list[Kind] = []
    for place, table in enumerate(top["part"]):
        on_puzzle = played.get(str(table.get("puzzle")), OwnPuzzle)
        kind = _PartReader(table, ("part", place), read, distrust, top.get("dialect", "misasim"), on_puzzle).kind()
        for key in ("name", "file"):
            if any(getattr(other, key).lower() == getattr(kind, key).lower() for other in kinds):
                raise Mistake(("part", place, key), f'an earlier part has the {key} "{getattr(kind, key)}" too')
        kinds.append(kind)
    limits = default_limits()._replace(**_checked(top.get("limits", {}), keys_of(Limits), ("limits",)))
    late = _checked(top.get("late", {}), keys_of(LateRule), ("late",))
    for place, kind in enumerate(kinds):
        with _at("part", place, "due"):
            late_rule({"zone": late.get("zone")}, {kind.name: kind.due} if kind.due else {})
    with _at("late", "due"):
        rule = late_rule(late, {kind.name: kind.due for kind in kinds if kind.due})
    general: Toml = {**general_keys(document), "puzzle": PuzzleChoice(PLAIN), "dialect": None}
    return Rubric(Assignment(top.get("name", "Homework"), tuple(kinds)), limits, late=rule, **general)


def own_part(table: Toml, read: Reader, like: Kind) -> Kind:
    """A trusted part, from another table than the one that `like` was read from. Raises Mistake."""
    return _PartReader(
        table, (), read, None, "misasim", type(like) if isinstance(like, OwnPuzzle) else OwnPuzzle
    ).kind()


@contextmanager
def _at(*path: str | int) -> Iterator[None]:
    try:
        yield
    except Mistake:
        raise
    except (ValueError, InputError) as error:
        raise Mistake(path, error) from None


def _checked(table: Toml, keys: Mapping[str, Allowed], path: KeyPath) -> Toml:
    values: Toml = {}
    for key, value in table.items():
        with _at(*path, key):
            if key not in keys:
                raise ValueError(_unknown(key, keys))
            values |= checked(keys, {key: value})
    return values


def _unknown(key: str, keys: Mapping[str, Allowed]) -> str:
    from difflib import get_close_matches

    if keys.keys() >= _PLAYED_KEYS.keys() and key in CHECKED_KEYS:
        return f"assembly that is played on a puzzle takes no {key}; the puzzle judges it"
    if home := next((home for home, others in _HOMES if key in others), None):
        return f"unknown key {key} here; it belongs {home}"
    close = get_close_matches(key.lower(), keys, 1)
    hint = f"did you mean {close[0]}?" if close else f"the keys here are {', '.join(keys)}"
    return f"unknown key {one_line(key)[:60]}; {hint}"


class _PartReader:
    def __init__(
        self,
        table: Toml,
        path: KeyPath,
        read: Reader,
        distrust: Distrust | None,
        dialect: str,
        on_puzzle: type[OwnPuzzle],
    ) -> None:
        self.on_puzzle = on_puzzle
        # The part keeps a dialect that the rubric gives to all, so that its table is whole.
        table = (
            table
            if dialect == "misasim" or language_of(str(table.get("file"))) != "mips"
            else {"dialect": dialect, **table}
        )
        self.table, self.path, self.read, self.distrust = table, path, read, distrust
        self.language = language_of(str(table.get("file"))) or ""
        self.is_played = self.language == "mips" and "puzzle" in table
        keys = _PLAYED_KEYS | keys_of(on_puzzle.table_type) if self.is_played else CHECKED_KEYS
        self.values: Toml = {"dialect": dialect} | _checked(table, keys, path)
        self.files: dict[str, bytes] = {}

    def mistake(self, key: str, message: str) -> Mistake:
        return Mistake((*self.path, key), message)

    def file(self, name: str, *path: str | int) -> bytes:
        name = str(PurePosixPath(name))
        if name not in self.files:
            with _at(*self.path, *path):
                self.files[name] = self.read(name)
        return self.files[name]

    def named_files(self, names: tuple[str, ...], *path: str | int) -> dict[str, bytes]:
        """Files that go into one folder."""
        last_names = [PurePosixPath(name).name for name in names]
        if twice := [name for name in last_names if last_names.count(name) > 1]:
            raise Mistake((*self.path, *path), f"two of these files are called {twice[0]}")
        return {str(PurePosixPath(name)): self.file(name, *path) for name in names}

    def source(self, key: str) -> str:
        with _at(*self.path, key):
            return decode(self.file(self.values[key], key), self.values[key]) if key in self.values else ""

    def is_confined(self, key: str, what: str) -> bool:
        """Whether the code under this key must run in the sandbox. Raises Mistake if it may not run at all."""
        if not self.distrust or self.distrust.allows(self.source(key)):
            return False
        if key == "compare" and self.distrust.confines_checker:
            return True
        raise self.mistake(key, f"the {what} {self.values[key]} would run as the grader. {self.distrust.cure}")

    def code(self, key: str, what: str) -> str:
        self.is_confined(key, what)
        return self.source(key)

    def kind(self) -> Kind:
        values = self.values
        for key in ("name", "file") if self.is_played else ("name", "file", "points"):
            if key not in values:
                raise self.mistake(key, f"this part has no {key}")
        if "conventions" in values and not (self.language == "mips" and dialect_named(values["dialect"]).is_standard):
            raise Mistake(
                (*self.path, "conventions"), 'conventions is only for assembly in the dialect "mars" or "spim"'
            )
        for name in values.get("ban", ()):
            with _at(*self.path, "ban"):
                check_ban(self.language, name, values["dialect"])
        with _at(*self.path, "style"):
            items = read_style_items(values.get("style", ()), "part", values.get("style_points", 0))
        common: Toml = {
            **{key: values[key] for key in ("name", "file", "due", "ban", "dialect", "conventions") if key in values},
            "languages": (self.language,),
            "listed_style_items": items if "style" in values else None,
            "keys": self.table,
            "starter": self.source("starter"),
            "reference": self.reference(),
            "puzzle": self.puzzle(),
            "files": self.files,
        }
        return self.played(self.on_puzzle(**common)) if self.is_played else self.checked(common)

    def reference(self) -> Solver | None:
        if not (path := self.values.get("reference")):
            return None
        language = language_of(path)
        if language is None or (language != self.language and "mips" in (language, self.language)):
            raise self.mistake("reference", f"the reference must be {LANGUAGE_NAMES[self.language]}, as the part is")
        return Solver(self.values["name"], path, language, self.with_headers("reference"))

    def with_headers(self, key: str) -> str:
        """A source with the headers beside it. One that the reference has taken is secret, so the starter lacks it."""
        source, path = self.source(key), PurePosixPath(self.values.get(key, ""))
        if language_of(path.name) != "c":
            return source
        given = self.named_files(self.values.get("with", ()), "with") if self.language == "c" else {}
        staff = {PurePosixPath(name).name: data for name, data in given.items()}

        def beside(name: str) -> str | None:
            header = str(path.parent / name)
            if name in staff or header in self.files:
                return None
            try:
                self.files[header] = self.read(header)
            except InputError:
                return None
            with _at(*self.path, key):
                return decode(self.files[header], header) if self.files[header].strip() else ""

        return with_headers(source, beside, staff)

    def puzzle(self) -> PuzzleSource | None:
        if not (name := self.values.get("puzzle")):
            return None
        with _at(*self.path, "puzzle"):
            return PuzzleSource(name, self.code("puzzle", "puzzle")) if names_a_file(name) else find_puzzle(name)

    def played(self, kind: OwnPuzzle) -> Kind:
        given = {key: value for key, value in self.values.items() if key in keys_of(kind.table_type)}
        table = kind.defaults() | given
        if "points" in self.values:
            table |= self.shares(table, given)
        with _at(*self.path):
            return replace(kind, table=kind.table_type(**table))

    def shares(self, table: Toml, given: Toml) -> Toml:
        """The rows whose points are not given share what is left of `points`, in their usual proportions."""
        rows = [f"{row}_points" for row in ("correct", *METRICS)]
        usual = {row: table[row] for row in rows if row not in given}
        taken = sum(given.get(row, 0) for row in rows)
        left = round(self.values["points"] - taken, 9)
        if left < 0 or (left and not any(usual.values())):
            named = " and ".join(row for row in rows if row in given)
            raise self.mistake("points", f"points is {self.values['points']:g}, but {named} make {taken:g}")
        return {row: left * points / sum(usual.values()) for row, points in usual.items() if points}

    def checked(self, common: Toml) -> Kind:
        values = self.values
        starter_headers = apart(self.with_headers("starter"))[1]
        cases: dict[str, Case] = {}
        for place, table in enumerate(values.get("case", ())):
            case = self.case(table, place)
            if cases.setdefault(case.name, case) is not case:
                raise Mistake((*self.path, "case", place, "name"), f'an earlier case is called "{case.name}" too')
        compare = values.get("compare", "numbers" if "tolerance" in values else "lines")
        if compare not in COMPARISONS:
            self.source("compare")
        kind = Checked(
            **common,
            **{key: values[key] for key in ("tolerance", "hidden_cases") if key in values},
            table=CheckedTable(**{key: values[key] for key in keys_of(CheckedTable) if key in values}),
            cases=tuple(cases.values()),
            starter_headers=starter_headers,
            built_with=tuple(self.named_files(values.get("with", ()), "with")),
            compare=str(PurePosixPath(compare)),
            confines_checker=compare not in COMPARISONS and self.is_confined("compare", "checker"),
        )
        self.check_whole(kind)
        return kind

    def check_whole(self, kind: Checked) -> None:
        if kind.is_only_handed_in:
            for key in ("reference", "with", "ban", "compare", "sanitize", "build_points"):
                if key in self.values:
                    message = f"a part with no case is only handed in, so {key} does nothing; add a [[part.case]]"
                    raise self.mistake(key, message)
        if kind.puzzle and not kind.reference:
            raise self.mistake("puzzle", "C and Python are compared with a reference on a puzzle, and there is none")
        if kind.table.sanitize and self.language != "c":
            raise self.mistake("sanitize", "sanitize is for parts in C")
        if kind.file in kind.staff_files:
            raise self.mistake("with", f"{kind.file} is the student's file, so it cannot be one of staff's")
        if kind.cases and not (kind.puzzle or kind.hidden_cases or any(case.weight for case in kind.cases)):
            raise self.mistake("case", "every case has the weight 0, so none could earn the points")

    def case(self, table: Toml, place: int) -> Case:
        path = (*self.path, "case", place)
        values: Toml = {"name": f"case {place + 1}"} | _checked(table, CASE_KEYS, path)
        for key in ("stdin", "stdout"):
            if name := values.pop(f"{key}_file", None):
                with _at(*path, f"{key}_file"):
                    if key in values:
                        raise ValueError(f"give {key} or {key}_file, not both")
                    values[key] = saved_text(self.file(name, "case", place, f"{key}_file"))
        for key in ("expect", "writes"):
            if isinstance(values.get(key), tuple):
                if "reference" not in self.values:
                    raise Mistake((*path, key), f"{key} gives only names, and the part has no reference for the rest")
                values[key] = dict.fromkeys(values[key])
        for key in ("arguments", "returns"):
            if key in values and "call" not in values:
                raise Mistake((*path, key), f"{key} needs call, the name of the function")
        if "returns" in values:
            values["returns"] = table["returns"]
        values["args"] = tuple(map(str, values.get("args", ())))
        values["files"] = self.named_files(values.get("files", ()), "case", place, "files")
        case = Case(**values)
        if self.language == "mips":
            _check_words(case, path, self.values["dialect"])
        is_judged = (
            "reference" in self.values
            or self.values.get("compare", "numbers" if "tolerance" in values else "lines") not in COMPARISONS
        )
        if not (is_judged or case.expects_something):
            raise Mistake(
                path, "this case expects nothing: give stdout, exit, expect or returns, or the part a reference"
            )
        return case


def _check_words(case: Case, path: KeyPath, name: str) -> None:
    dialect = dialect_named(name)
    if dialect.is_standard and case.args:
        raise Mistake((*path, "args"), f"assembly for {name} has no args; use stdin, given or call")
    for key in () if dialect.is_standard else ("args", "stdin", "files", "stdout", "exit", "writes"):
        if getattr(case, key):
            or_else = '. For MARS or SPIM, give the part dialect = "mars" or "spim"' * (name == "misasim")
            raise Mistake((*path, key), f"assembly for {name} has no {key}; use given and expect, or call{or_else}")
    if len(case.arguments) > (most := len(dialect.argument_registers)):
        raise Mistake((*path, "arguments"), f"a function in assembly takes at most {most} arguments")
    for key, expected in (
        ("expect", [] if dialect.is_standard else [*case.expect.values()]),
        ("returns", [case.returns]),
    ):
        if any(isinstance(value, str) for value in expected):
            raise Mistake((*path, key), f"{key} takes numbers in assembly, not text")
    values = {"given": case.given.values(), "expect": case.expect.values(), "arguments": case.arguments}
    for key, each in {**values, "returns": [case.returns]}.items():
        for value in each:
            words = value if isinstance(value, list) else [] if value is None or isinstance(value, str) else [value]
            if wrong := [word for word in words if type(word) is not int or not -(2**31) <= word < 2**32]:
                raise Mistake((*path, key), f"{str(wrong[0])[:40]} in {key} is no whole number of 32 bits")
