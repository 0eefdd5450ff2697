"""Which system wrote the names in one folder."""

from harness.intake.downloads import autolab, blackboard, brightspace, canvas, gradescope, moodle, prairielearn
from harness.intake.downloads.claims import CANVAS_ID, FOLDERS, Context, Evidence, Found
from harness.intake.entries import Entry

_READERS = {
    "canvas": canvas.read,
    "brightspace": brightspace.read,
    "moodle": moodle.read,
    "blackboard": blackboard.read,
    "gradescope": gradescope.read,
    "autolab": autolab.read,
    "prairielearn": prairielearn.read,
}
LAYOUTS = (*_READERS, FOLDERS)
CHOICES = f"The choices for --layout are {', '.join(LAYOUTS)}"


def names_in(found: Found) -> set[str]:
    """The top-level names of the submissions."""
    return {claim.file.download_name for claim in found.claims} | {name for name, _ in found.ownerless}


def systems_fitting(entries: list[Entry], context: Context) -> dict[str, Found]:
    """The readings that no other explains away. Students name their own files, so one name may fit several systems."""
    readings = {name: read(entries, context) for name, read in _READERS.items() if context.layout in ("", name)}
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
