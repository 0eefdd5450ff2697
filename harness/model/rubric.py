"""Every number that decides a grade. Each kind of part brings its own table."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Annotated, NamedTuple

from asm.dialects import NAMES
from backend.referee import RULES
from harness.model.fields import FieldType
from harness.model.kind import Assignment, Kind
from harness.model.late import LateRule, late_rule
from harness.model.settings import MAX_TRIALS, Limits
from harness.model.style import STYLE_TABLES, read_style_items, style_items_text
from harness.model.tables import (
    PATH,
    Allowed,
    Toml,
    as_toml,
    checked,
    filled_in,
    keys_of,
    number,
    one_of,
    parse_toml,
    some_of,
    unknown_key,
    whole,
)
from harness.support.errors import InputError
from harness.support.languages import LANGUAGE_NAMES, language_of
from harness.support.text import MIB, decode, one_line, read_bytes

FILE_NAME = "msweep.toml"
MAX_SEED = 2**64 - 1
_LARGEST_FILE = 16 * MIB
# Where the template goes on for a teacher's own parts, each of which names its own puzzle.
# The lines of the default file that a rubric with its own parts has in each part, and all that comes before them.
_OF_THE_PUZZLE = re.compile(r"\A(?:.*\n)*(?:# )?(?:puzzle|dialect) =.*\n")

_NAME = Allowed("a name or a file in quotes", lambda value: type(value) is str and value.isprintable() and bool(value))


_FIELDS = Allowed(
    "a list of fields or files in quotes",
    lambda value: type(value) is tuple and all(type(each) is str and each.strip() for each in value),
)


class _GeneralKeys:
    puzzle: Annotated[str, _NAME]
    dialect: Annotated[str, one_of(*NAMES)]
    rules: Annotated[str, one_of(*RULES)]
    trials: Annotated[int, whole(1, MAX_TRIALS)]
    seed: Annotated[int, whole(0, MAX_SEED)]
    fields: Annotated[tuple[str, ...], _FIELDS]
    cap: Annotated[float, number(0.01, 1_000_000)]


GENERAL_KEYS = keys_of(_GeneralKeys)


class PuzzleChoice(NamedTuple):
    # As --puzzle would name it from the current folder.
    name: str
    # The code of one that is not bundled.
    text: str = ""
    # Whether the rubric's file names another, or none.
    overrides_the_file: bool = False

    @property
    def is_a_file(self) -> bool:
        return names_a_file(self.name)

    @property
    def file_name(self) -> str:
        """The name under which a copy of the puzzle's code is saved."""
        return f"{Path(self.name).name.removesuffix('.py')}.py"


def names_a_file(puzzle: str) -> bool:
    return puzzle.lower().endswith(".py") or "/" in puzzle or os.sep in puzzle


class Rubric(NamedTuple):
    # Each of its parts has its table.
    assignment: Assignment
    limits: Limits
    puzzle: PuzzleChoice
    rules: str
    trials: int
    seed: int | None = None
    cap: float | None = None
    late: LateRule = LateRule()
    # Played before those of the seed. Each is as `FieldType.written` gives it.
    fields: tuple[str, ...] = ()
    # The one that --dialect or the file asks for. Each part has its own as `Kind.dialect`.
    dialect: str | None = None

    @property
    def kinds(self) -> tuple[Kind, ...]:
        return self.assignment.parts

    @property
    def has_only_cases(self) -> bool:
        """Whether it has a teacher's own parts and no puzzle, so that its seed, trials and rules do nothing."""
        return self.has_own_parts and not any(kind.field_type for kind in self.kinds)

    @property
    def has_own_parts(self) -> bool:
        """Whether its parts are a teacher's, from [[part]] tables."""
        return any(kind.keys is not None for kind in self.kinds)

    @property
    def files(self) -> dict[str, bytes]:
        """The files that its parts name, by path from its folder."""
        return {path: data for kind in self.kinds for path, data in kind.files.items()}

    @property
    def field_type(self) -> FieldType:
        """How a field that is given for all its parts is read. Raises InputError if no one way will do."""
        kinds = [kind for kind in self.kinds if kind.field_type]
        if not kinds:
            raise InputError(f"no part of {self.assignment.name} is played on fields; name a case with --case")
        puzzles = {(type(kind.field_type), (kind.keys or {}).get("puzzle")) for kind in kinds}
        if self.has_own_parts and len(puzzles) > 1:
            names = " and ".join(kind.name for kind in kinds)
            raise InputError(f"{names} take different kinds of field, so no field can be given for them all")
        assert kinds[0].field_type
        return kinds[0].field_type

    def with_fields_of(self, path: Path | None) -> "Rubric":
        """The rubric that plays just the fields of a --fields file, if there is one. Raises InputError."""
        if path is None:
            return self
        fields = tuple(map(self.field_type.written, self.field_type.read_list(path)))
        return self._replace(fields=fields, trials=len(fields))

    @property
    def names_code(self) -> bool:
        """Whether it names a puzzle's file or a checker, which a rubric that is only found may not."""
        names = ((kind.keys or {}).get(key, "") for kind in self.kinds for key in ("puzzle", "compare"))
        return self.puzzle.is_a_file or any(map(names_a_file, names))

    def with_kinds(self, kinds: Iterable[Kind]) -> "Rubric":
        return self._replace(assignment=self.assignment._replace(parts=tuple(kinds)))

    def capped(self, points: float) -> float:
        """A total or a maximum, cut down to the cap if there is one."""
        return points if self.cap is None else min(points, self.cap)

    def kind(self, name: str) -> Kind:
        for kind in self.kinds:
            if kind.name == name:
                return kind
        parts = " and ".join(kind.name for kind in self.kinds)
        owner = self.assignment.name if self.has_own_parts else f"the puzzle {self.puzzle.name}"
        raise InputError(f"{owner} has no part {one_line(name)[:40]}, only {parts}")

    def kind_in(self, language: str) -> Kind:
        """The first part that may be written in this language, of which there must be one."""
        return next(kind for kind in self.kinds if language in kind.languages)

    def late_rule(self, part_name: str) -> LateRule:
        """The late rule with that part's due time, which is None if the part cannot be late."""
        return self.late._replace(due=self.kind(part_name).due or self.late.due)

    @property
    def has_late_rule(self) -> bool:
        return any(self.late_rule(kind.name).due for kind in self.kinds)

    def without_late_rule(self) -> "Rubric":
        return self.with_kinds(replace(kind, due=None) for kind in self.kinds)._replace(late=LateRule())

    def parts_named(self, names: Collection[str]) -> tuple[Kind, ...]:
        """The parts with these names, in the order of reports, or the usual parts if there are no names."""
        wanted = [self.kind(name) for name in names]
        return tuple(kind for kind in self.kinds if (kind in wanted if names else kind.is_usual))

    def require_whole(self, name: str) -> None:
        """Refuses the students' copy of a rubric, which would grade without the hidden cases."""
        if any(getattr(kind, "hidden_cases", 0) for kind in self.kinds):
            raise InputError(f"{name} is the students' copy, without the hidden cases. Give your own with --rubric")

    def with_puzzle_beside(self) -> "Rubric":
        """The rubric as it is written next to a copy of its puzzle's file, which it then names without a folder."""
        return self._replace(puzzle=self.puzzle._replace(name=self.puzzle.file_name)) if self.puzzle.is_a_file else self

    def with_kind(self, changed: Kind) -> "Rubric":
        return self.with_kinds(changed if kind.name == changed.name else kind for kind in self.kinds)


@cache
def _template(name: str) -> str:
    return Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8")


@cache
def default_limits() -> Limits:
    return Limits(**parse_toml(_template("limits")))


@cache
def default_puzzle() -> str:
    return str(parse_toml(_template("rubric"))["puzzle"])


def general_keys(document: Toml) -> Toml:
    """The keys above the first table, with their defaults. Raises ValueError."""
    given = {key: value for key, value in document.items() if key in keys_of(_GeneralKeys)}
    return checked(_GeneralKeys, parse_toml(_template("rubric")) | given)


# Gives the bytes at a path from the rubric's folder. Raises InputError.
Reader = Callable[[str], bytes]


def reader_of(folder: Path | None, files: Mapping[str, bytes] | None) -> Reader:
    def read(path: str) -> bytes:
        if files is not None and path in files:
            return files[path]
        if folder is None:
            raise InputError(f"there is no file {path} with this rubric")
        return read_bytes(folder / path, _LARGEST_FILE)

    return read


_NO_FILES = reader_of(None, None)


def make_rubric(document: Toml, assignment: Assignment, read: Reader = _NO_FILES) -> Rubric:
    """Reads a rubric's TOML, and gives each part its table. Raises ValueError."""
    kinds = assignment.parts
    tables = {kind.table_name: _keys_for(kind) for kind in kinds}
    tables |= {"late": keys_of(LateRule), "limits": keys_of(Limits)}
    # A stray key that several tables have is likeliest meant for [late].
    known = [*keys_of(_GeneralKeys), *tables, *(f"{name}.{key}" for name in ("late", *tables) for key in tables[name])]
    for key, value in document.items():
        if key in tables:
            if not isinstance(value, dict):
                raise ValueError(f"{key} must be a table, written [{key}]")
            if unknown := [each for each in value if each not in tables[key]]:
                raise unknown_key(unknown[0], f"{key}.", known)
        elif key not in keys_of(_GeneralKeys):
            raise unknown_key(key, "", known)

    def table(name: str, defaults: Toml) -> Toml:
        return checked(tables[name], defaults | document.get(name, {}), f"{name}.")

    def filled(kind: Kind) -> Kind:
        values = table(kind.table_name, kind.defaults())
        languages, due = values.pop("languages", None), values.pop("due", None)
        if starter := values.pop("starter", None):
            kind = _with_starter(kind, str(PurePosixPath(starter)), read)
        items = values.pop("style", None)
        if items is not None:
            items = read_style_items(items, kind.table_name, values["style_points"])
        dialect = general.get("dialect", kind.dialect) if "mips" in kind.languages else kind.dialect
        kind = replace(kind, table=kind.table_type(**values), dialect=dialect)
        return replace(kind, only_languages=languages, listed_style_items=items, due=due)

    general = general_keys(document)
    puzzle = PuzzleChoice(general.pop("puzzle"))
    limits = Limits(**table("limits", default_limits()._asdict()))
    kinds = tuple(map(filled, kinds))
    late = late_rule(table("late", {}), {kind.table_name: kind.due for kind in kinds if kind.due})
    return Rubric(assignment._replace(parts=kinds), limits, puzzle, late=late, **general)


def _with_starter(kind: Kind, path: str, read: Reader) -> Kind:
    if language_of(path) not in kind.languages:
        languages = " or ".join(LANGUAGE_NAMES[each] for each in kind.languages)
        raise ValueError(f"{kind.table_name}.starter must be a file in {languages}, not {path}")
    try:
        data = read(path)
        return replace(kind, starter=decode(data, path), files={path: data})
    except InputError as error:
        raise ValueError(f"{kind.table_name}.starter: {error}") from None


def _keys_for(kind: Kind) -> dict[str, Allowed]:
    languages = {"languages": some_of(*kind.languages)} if kind.languages[1:] else {}
    common = {"style": STYLE_TABLES, "due": keys_of(LateRule)["due"], "starter": PATH}
    return keys_of(kind.table_type) | languages | common


def with_limits(rubric: Rubric, settings: Iterable[str]) -> Rubric:
    """The rubric with some of its limits replaced. Each setting is NAME=VALUE, as --limit takes it."""
    for setting in settings:
        name, has_value, text = map(str.strip, setting.partition("="))
        try:
            if not has_value:
                raise ValueError("write NAME=VALUE, as in moves=5000")
            if name not in Limits._fields:
                raise ValueError(f"there is no such limit; the limits are {', '.join(Limits._fields)}")
            rubric = rubric._replace(limits=rubric.limits._replace(**checked(Limits, {name: _from_toml(text)})))
        except ValueError as error:
            raise InputError(f"--limit {one_line(setting)[:60]}: {error}") from None
    return rubric


def _from_toml(text: str) -> object:
    """What is no TOML value stays text, for the check of its key to refuse."""
    try:
        return parse_toml(f"value = {one_line(text)}")["value"]
    except ValueError:
        return one_line(text)


def rubric_text(rubric: Rubric, is_brief: bool = False) -> str:
    """The commented default file, holding this rubric's values. A brief one lacks the general comments and defaults."""

    def filled(name: str, values: Toml) -> str:
        left_out = _template(name).splitlines(keepends=True) if is_brief else []
        lines = filled_in(_template(name), values).splitlines(keepends=True)
        return "".join(line for line in lines if line not in left_out)

    tables = [
        *(
            (kind.table_name, _table_text(kind)) if kind.keys is None else ("[part]", _own_text(kind))
            for kind in rubric.kinds
        ),
        ("late", filled("late", rubric.late._asdict())),
        ("limits", filled("limits", rubric.limits._asdict())),
    ]
    fields = {"fields": rubric.fields or None}
    general = filled("rubric", {**rubric._asdict(), "puzzle": rubric.puzzle.name} | fields)
    if rubric.has_own_parts:
        general = f"name = {as_toml(rubric.assignment.name)}\n{_OF_THE_PUZZLE.sub('', general)}"
    return "\n".join([general, *(f"[{name}]\n{text}" for name, text in tables if text)])


def _own_text(kind: Kind) -> str:
    def lines(table: Toml) -> str:
        return "".join(f"{key} = {as_toml(value)}\n" for key, value in table.items() if value is not None)

    keys: Toml = {**(kind.keys or {}), "due": kind.due}
    cases = keys.pop("case", ())
    return lines(keys) + "".join(f"\n[[part.case]]\n{lines(case)}" for case in cases)


def _table_text(kind: Kind) -> str:
    text = kind.table_text()
    if "languages" in _keys_for(kind):
        text += f"# A file in a language that is left out here scores zero.\n# languages = {as_toml(kind.languages)}\n"
    text += "# This part's own due time, in place of the one under [late].\n# due =\n"
    text += "# The course's own starter file, which is no evidence of copying and no fault of style.\n# starter =\n"
    starter = next(iter(kind.files), None)
    values = {**asdict(kind.table), "languages": kind.only_languages, "due": kind.due, "starter": starter}
    return filled_in(text, values) + style_items_text(kind.listed_style_items, kind.table_name)
