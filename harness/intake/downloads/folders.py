"""A folder or an archive for each student, and telling those from the folders that wrap or group them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from harness.intake import ARCHIVE_ENDING
from harness.intake.downloads.claims import FOLDER_NAME, Claim, Context
from harness.intake.entries import A_FOLDER, Entry
from harness.intake.names import Fit, is_a_projects_folder, read_name
from harness.intake.submission import File

_SECTION = re.compile(
    r"(?:section|sec|lab|tutorial|recitation)(?:[-_ ]+\w{1,12}|[a-z]?[0-9]{1,4}[a-z]?)|section[a-z]", re.IGNORECASE
)
_PERHAPS_A_SECTION = re.compile(r"[A-Z]{1,3}[0-9]{0,2}|(?i:(?:mon|tues|wednes|thurs|fri)day.*|morning|evening)")
_VERSION = re.compile(
    r"(?:(?:v|ver|version|try|attempt|draft|rev|backup|copy|new|old|final|first|second|latest|late|fixed|work|working"
    r"|resubmission|submission|submit|debug|release)(?:[-_ .]?[0-9]{1,2})?[-_ .]?){1,3}|[0-9]{1,2}|[0-9]{4}-[-0-9_ T]+",
    re.IGNORECASE,
)


def holders_in(entries: list[Entry]) -> dict[str, list[Entry]]:
    """The folders and archives, each with its entries."""
    holders = defaultdict(list)
    for entry in entries:
        if len(entry.path) > 1 or entry.is_archive:
            holders[entry.path[0]].append(entry)
    return dict(holders)


def one_level_down(entries: list[Entry]) -> list[Entry]:
    return [entry._replace(path=entry.path[1:]) for entry in entries if entry.path[1:] not in ((), (A_FOLDER,))]


def claim_for(entry: Entry) -> Claim:
    top, *below = entry.path
    name = top if below else ARCHIVE_ENDING.sub("", top)
    file = File(entry._replace(path=tuple(below)) if below else entry, entry.path[-1], download_name=top)
    return Claim(name, name, FOLDER_NAME, file)


def is_work(name: str, context: Context) -> bool:
    return bool(ARCHIVE_ENDING.search(name) or read_name(name, context.rubric.kinds))


def _has_own_source(inside: list[Entry], context: Context) -> bool:
    return any(len(entry.path) == 1 and not entry.is_archive and is_work(entry.path[0], context) for entry in inside)


def has_usual_file(inside: list[Entry], context: Context) -> bool:
    """Whether a part's file lies right here, as it does in a student's own folder."""
    readings = (read_name(entry.path[0], context.rubric.kinds) for entry in inside if len(entry.path) == 1)
    return any(reading and reading.fit == Fit.USUAL_NAME for reading in readings)


def wraps_students(inside: list[Entry], context: Context) -> bool:
    """Whether the only folder of a download, which holds these entries, is not itself a student's."""
    holders = holders_in([entry for entry in inside if entry.path[-1] != A_FOLDER])
    return sum(not is_a_projects_folder(name) for name in holders) > _has_own_source(inside, context)


def sections_among(contents: Mapping[str, list[Entry]], context: Context) -> set[str]:
    """`contents` has the entries inside each folder. A student's drafts can look like a section, so its peers count."""
    people = {top: _people_in(top, inside, context) for top, inside in contents.items()}
    names = {top: ARCHIVE_ENDING.sub("", top) for top in contents if people[top]}
    named = {top for top, name in names.items() if _SECTION.fullmatch(name)}
    if any(not people[top] and any(is_work(entry.path[-1], context) for entry in contents[top]) for top in contents):
        return named
    # A student is in one section, while every student may have a folder called starter.
    everybody = [person for each in people.values() for person in each]
    if 2 * len(set(everybody)) <= len(everybody):
        return named
    likely = named | {top for top, name in names.items() if _PERHAPS_A_SECTION.fullmatch(name) or _repeats(people[top])}
    if 2 * len(likely) <= len(names) or len(names) == 1 < len(contents):
        return named
    return set(names) | {top for top in contents if _SECTION.fullmatch(top)}


def _people_in(top: str, inside: list[Entry], context: Context) -> dict[str, set[str]]:
    """The folders that may be students', each with the parts in it. There are none if `top` seems a student's own."""
    own_name = ARCHIVE_ENDING.sub("", top)
    if own_name in context.known and not _SECTION.fullmatch(own_name):
        return {}
    people = {}
    for name, entries in holders_in(inside).items():
        readings = [read_name(entry.path[-1], context.rubric.kinds) for entry in entries]
        parts = {reading.part or reading.language for reading in readings if reading}
        if parts := parts | {"archive" for entry in entries if entry.is_archive}:
            people[ARCHIVE_ENDING.sub("", name)] = parts
    if _SECTION.fullmatch(own_name):
        return {name: parts for name, parts in people.items() if not is_a_projects_folder(name)}
    is_own = any(
        is_a_projects_folder(name) or _VERSION.fullmatch(name) or own_name in re.split(r"[-_ .]", name)
        for name in people
    )
    return {} if is_own or _has_own_source(inside, context) else people


def _repeats(people: Mapping[str, set[str]]) -> bool:
    return max(Counter(part for parts in people.values() for part in parts).values()) > 1
