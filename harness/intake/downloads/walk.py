"""From the top of one download, through wrapping folders, sections and inner downloads, to the students."""

import re
from collections.abc import Collection
from contextlib import ExitStack
from pathlib import Path

from harness.intake import ARCHIVE_ENDING
from harness.intake.downloads import folders
from harness.intake.downloads.claims import FOLDERS, Claim, Context, Evidence, Found
from harness.intake.downloads.gradescope import EXPORT, METADATA
from harness.intake.downloads.layouts import CHOICES, names_in, systems_fitting
from harness.intake.entries import A_FOLDER, Entry, inner_entries
from harness.intake.members import Allowance
from harness.support.errors import GraderError, InputError

_OUTSIDE = ("", "..")
# What Canvas and Gradescope call a download, and what a browser makes of a second one.
_DOWNLOAD = re.compile(r"submissions( ?\(\d+\)|[-_ ]\d{1,2})?\.zip")
# More archives than this are students' own, and are not opened to see whether they are sections.
_MOST_ARCHIVES_OPENED = 30
_DEEPEST_SECTION, _DEEPEST_SEARCH, _MOST_FOLDERS_SEARCHED = 4, 2, 5


class Walk:
    def __init__(self, download: Path, context: Context, stack: ExitStack) -> None:
        self.claims: list[Claim] = []
        self.strays: list[str] = []
        self._download = download
        self._context = context
        self._stack = stack
        self._archives_left = _MOST_ARCHIVES_OPENED
        self._opened: dict[Entry, list[Entry]] = {}

    def read(self, entries: list[Entry], above: tuple[str, ...] = (), section: str = "") -> None:
        """`above` names the sections and inner downloads that hold these entries."""
        self._leave([entry for entry in entries if entry.path[0] in _OUTSIDE], above)
        entries, found = self._unwrapped([entry for entry in entries if entry.path[0] not in _OUTSIDE], above)
        for name, reason in found.ownerless:
            self.strays.append(f"{'/'.join((*above, name))} ({reason})")
        taken = {*names_in(found), *found.paperwork}
        rest = [entry for entry in entries if entry.path[0] not in taken]
        holders = folders.holders_in(rest)
        self._leave([entry for entry in rest if entry.path[0] not in holders], above)
        inner = self._inner(holders, bool(found.claims)) if len(above) < _DEEPEST_SECTION else {}
        for top, inside in inner.items():
            name = ARCHIVE_ENDING.sub("", top)
            is_section = len(inner) > 1 and not (found.claims or _DOWNLOAD.fullmatch(top) or EXPORT.fullmatch(name))
            self.read(inside, (*above, top), name if is_section else section)
        own = [entry for top, held in holders.items() if top not in inner for entry in held]
        claims = found.claims
        if self._context.layout not in ("", FOLDERS):
            self._leave(own, above)
        elif claims or inner or any(entry.path[-1] != A_FOLDER for entry in own) or above:
            claims = [*claims, *map(folders.claim_for, own)]
        source = "/".join((self._download.name, *above))
        self.claims += [claim._replace(section=section, source=source) for claim in claims]

    def _leave(self, entries: list[Entry], above: tuple[str, ...]) -> None:
        for entry in entries:
            if entry.path[-1] != A_FOLDER:
                shown = "/".join((*above, entry.shown))
                self.strays.append(f"{shown} ({entry.refusal})" if entry.refusal else shown)

    def _unwrapped(self, entries: list[Entry], above: tuple[str, ...]) -> tuple[list[Entry], Found]:
        """Goes down while one folder holds everything and is not a student's."""
        context, top = self._context, above[-1] if above else self._download.name
        while not (systems := systems_fitting(entries, context)):
            if (
                EXPORT.fullmatch(ARCHIVE_ENDING.sub("", top))
                and not context.layout
                and len(folders.holders_in(entries)) > 1
            ):
                raise InputError(
                    f"{top} is Gradescope's export, but lacks the {METADATA} that names the students. {CHOICES}"
                )
            holders = folders.holders_in([entry for entry in entries if entry.path[-1] != A_FOLDER])
            top = next(iter(holders), "")
            inside = folders.one_level_down([entry for entry in entries if entry.path[0] == top])
            # What a section holds is a student's, even if there is only one.
            if len(holders) != 1 or not inside or top in context.known or (above and not EXPORT.fullmatch(top)):
                return entries, Found([])
            if not (systems_fitting(inside, context) or folders.wraps_students(inside, context)):
                return entries, Found([])
            self._leave([entry for entry in entries if entry.path[0] != top], above)
            entries = inside
        if len(systems) > 1:
            examples = " and ".join(f"{layout} (as in {min(names_in(found))})" for layout, found in systems.items())
            place = "/".join((str(self._download), *above))
            raise InputError(f"{place} fits more than one layout: {examples}. {CHOICES}")
        return entries, systems.popitem()[1]

    def _inner(self, holders: dict[str, list[Entry]], is_in_a_download: bool) -> dict[str, list[Entry]]:
        """Those of the folders and archives that are downloads or sections, each with the entries inside it."""
        inner = {top for top in holders if _DOWNLOAD.fullmatch(top)}
        contents = self._contents(holders, must_open=inner)
        owners = {top: self._owners(inside) for top, inside in contents.items() if top not in inner}
        fitting = {top for top in owners if owners[top] and top not in self._context.known}
        several = {top for top in fitting if len(owners[top]) > 1}
        are_marked = all(max(owners[top].values()) > Evidence.PLAUSIBLE for top in fitting)
        # A student's own folder may hold files that were named by a system, so the folders beside it count too.
        are_most = 2 * len(fitting | inner) > len(holders) or (2 * len(several) == len(holders))
        if self._context.layout or is_in_a_download or (are_most and (several or inner or are_marked)):
            inner |= fitting
        else:
            inner |= {top for top in several if not ARCHIVE_ENDING.search(top) and self._owners(contents[top], 0)}
        if self._context.layout in ("", FOLDERS) and not is_in_a_download:
            inner |= folders.sections_among({top: contents[top] for top in holders if top not in inner}, self._context)
        return {top: contents[top] for top in sorted(inner)}

    def _contents(self, holders: dict[str, list[Entry]], must_open: Collection[str] = ()) -> dict[str, list[Entry]]:
        """An archive that is not opened counts as empty."""
        archives = [held[0] for held in holders.values() if len(held[0].path) == 1]
        may_open = len(archives) <= self._archives_left
        contents = {top: folders.one_level_down(held) for top, held in holders.items()}
        for archive in archives:
            top = archive.path[0]
            try:
                if may_open or top in must_open or archive in self._opened:
                    contents[top] = _without_own_folder(self._open(archive), ARCHIVE_ENDING.sub("", top))
            except (InputError, GraderError):
                # A student is told of their own archive when their files are chosen.
                if top in must_open:
                    raise
        return contents

    def _open(self, archive: Entry) -> list[Entry]:
        if archive not in self._opened:
            self._archives_left -= 1
            limits = self._context.rubric.limits
            inside = inner_entries(archive, limits, self._stack, Allowance(limits), is_class=True)
            self._opened[archive] = [entry._replace(archives_around=1) for entry in folders.one_level_down(inside)]
        return self._opened[archive]

    def _owners(self, entries: list[Entry], depth: int = _DEEPEST_SEARCH) -> dict[str, Evidence]:
        """The ids that any system's names give, here or a little further down."""
        try:
            systems = systems_fitting([entry for entry in entries if entry.path[0] not in _OUTSIDE], self._context)
        except InputError:
            # Only metadata that cannot be read raises this, and it is reported if the folder is read as a download.
            return {METADATA: Evidence.MARKED}
        if folders.has_usual_file(entries, self._context):
            return {}
        claims = [claim for found in systems.values() for claim in found.claims]
        if any(
            claim.evidence == Evidence.MARKED or folders.is_work(claim.file.name, self._context) for claim in claims
        ):
            return {claim.id: claim.evidence for claim in claims}
        holders = folders.holders_in(entries)
        owners: dict[str, Evidence] = {}
        if depth and len(holders) <= _MOST_FOLDERS_SEARCHED:
            for top, inside in self._contents(holders).items():
                owners |= self._owners(inside, depth - 1)
                if _DOWNLOAD.fullmatch(top) and folders.wraps_students(inside, self._context):
                    owners[top] = Evidence.MARKED
        return owners


def _without_own_folder(entries: list[Entry], name: str) -> list[Entry]:
    """Zipping the folder A gives A.zip with A inside it."""
    return folders.one_level_down(entries) if all(entry.path[0] == name for entry in entries) else entries
