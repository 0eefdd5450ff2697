"""The course systems whose downloads can be read, and which of them wrote the names in one folder."""

from collections.abc import Callable
from typing import NamedTuple

from harness.intake.downloads import autolab, blackboard, brightspace, canvas, gradescope, moodle, prairielearn
from harness.intake.downloads.claims import CANVAS_ID, FOLDERS, Context, Evidence, Found
from harness.intake.entries import Entry


class Layout(NamedTuple):
    """How one course system names the files of a download, and what its ids are."""

    read: Callable[[list[Entry], Context], Found]
    # The fields of a roster that come nearest to its ids, the likeliest first.
    roster_fields: tuple[str, ...] = ()
    # Its ids are numbers of its own, which may equal somebody's student number by chance.
    has_own_ids: bool = False
    # Its ids are given out afresh for each assignment, so the same id in another term is somebody else's.
    reuses_ids: bool = False


SYSTEMS = {
    "canvas": Layout(canvas.read, has_own_ids=True),
    "brightspace": Layout(brightspace.read, ("number", "login"), has_own_ids=True),
    "moodle": Layout(moodle.read, has_own_ids=True, reuses_ids=True),
    "blackboard": Layout(blackboard.read, ("login", "number")),
    "gradescope": Layout(gradescope.read, ("number", "email")),
    "autolab": Layout(autolab.read, ("email", "login")),
    "prairielearn": Layout(prairielearn.read, ("email", "login")),
}
LAYOUTS = (*SYSTEMS, FOLDERS)
WITH_OWN_IDS = frozenset(name for name, layout in SYSTEMS.items() if layout.has_own_ids)
CHOICES = f"The choices for --layout are {', '.join(LAYOUTS)}"


def names_in(found: Found) -> set[str]:
    """The top-level names of the submissions."""
    return {claim.file.download_name for claim in found.claims} | {name for name, _ in found.ownerless}


def systems_fitting(entries: list[Entry], context: Context) -> dict[str, Found]:
    """The readings that no other explains away. Students name their own files, so one name may fit several systems."""
    readings = {name: each.read(entries, context) for name, each in SYSTEMS.items() if context.layout in ("", name)}
    holders = {entry.path[0] for entry in entries if len(entry.path) > 1 or entry.is_archive}
    names = {layout: names_in(found) for layout, found in readings.items()}
    evidence = {
        layout: max((claim.evidence for claim in found.claims), default=Evidence.MARKED)
        for layout, found in readings.items()
    }

    def is_chance(layout: str) -> bool:
        """Whether a few students' folders merely have names like this system's."""
        is_weak = not context.layout and layout != CANVAS_ID and evidence[layout] < Evidence.MARKED
        return is_weak and names[layout] <= holders and 2 * len(names[layout]) < len(holders)

    def explains_away(layout: str, other: str) -> bool:
        if names[layout] == names[other] or evidence[other] == Evidence.STRAINED:
            return evidence[layout] > evidence[other] and len(names[layout]) >= len(names[other])
        return names[layout] > names[other] and evidence[layout] > Evidence.STRAINED

    fitting = [layout for layout in readings if names[layout] and not is_chance(layout)]
    return {layout: readings[layout] for layout in fitting if not any(explains_away(by, layout) for by in fitting)}
