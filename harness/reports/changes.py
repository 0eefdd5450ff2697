"""The change since the last save, as text and as JSON."""

from harness.model.changes import Change, Mark, PartChange
from harness.reports import wording
from harness.reports.excerpts import indented, wrapped
from harness.reports.view import Json
from harness.support.terminal import Paint, plain
from harness.support.text import one_line


def _less(new: float | None, old: float | None) -> float | None:
    return None if new is None or old is None else round(new - old, 9) + 0.0


def _figures(old: Mark, new: Mark) -> dict[str, tuple[float | None, float | None]]:
    return {name: (old.figures.get(name), value) for name, value in new.figures.items()}


def _faults(old: Mark, new: Mark) -> dict[str, tuple[int, int]]:
    counts = {kind: (old.faults.get(kind, 0), new.faults.get(kind, 0)) for kind in {**old.faults, **new.faults}}
    return {kind: (before, now) for kind, (before, now) in counts.items() if before != now}


def change_json(change: Change) -> Json:
    return {
        "score": _less(change.total, change.total_before),
        "terms_changed": change.has_new_terms,
        "parts": list(map(_part_json, change.parts)),
    }


def _part_json(change: PartChange) -> Json:
    name, before, after, last_run = change
    found: Json = {"part": name, "score": _less(after.points if after else 0, before.points if before else 0)}
    if not (after and last_run):
        return found | dict.fromkeys(("metrics", "faults", "newly_failed", "newly_passed"))
    return found | {
        "metrics": {name: _less(new, old) for name, (old, new) in _figures(last_run, after).items()},
        "faults": {kind: now - before for kind, (before, now) in _faults(last_run, after).items()},
        "newly_failed": sorted(after.failed - last_run.failed),
        "newly_passed": sorted(last_run.failed - after.failed),
    }


def change_text(change: Change, paint: Paint = plain) -> str:
    lines = ["The rubric or the fields changed too."] if change.has_new_terms else []
    lines += [line for each in change.parts for line in _part_lines(each, paint)]
    if change.total is not None and change.total_before is not None and change.parts[1:]:
        lines.append(f"Total: {_points(change.total_before, change.total, paint)}")
    return "\n".join([paint("Since the last save:", "bold"), *indented(lines or ["Nothing was graded."])]) + "\n"


def _points(old: float, new: float, paint: Paint) -> str:
    gain = wording.signed(new - old, 2)
    if not round(new - old, 6):
        return f"still {wording.points(new)} points"
    return f"{wording.points(old)} -> {wording.points(new)} points ({paint(gain, 'green' if new > old else 'red')})"


def _part_lines(change: PartChange, paint: Paint) -> list[str]:
    name, before, after, last_run = change
    if not after:
        return [f"{name}: its file is gone"]
    lines = [f"{name}: {_points(before.points, after.points, paint)}" if before else f"{name}: new"]
    details = [f"The file is now {one_line(after.file)}."] if before and before.file != after.file else []
    if not after.ran:
        details.append("It no longer runs." if before and before.ran else "It does not run.")
    elif last_run and not (before and before.ran):
        details.append(
            f"It runs again. Against the last save that ran: {_points(last_run.points, after.points, paint)}"
        )
    elif before and not before.ran:
        details.append("It runs now.")
    return lines + indented(details + (_measured_lines(last_run, after) if last_run else []))


def _measured_lines(old: Mark, new: Mark) -> list[str]:
    lines = []
    for name, (before, now) in _figures(old, new).items():
        if before != now:
            step = _less(now, before)
            suffix = "" if step is None else f" ({wording.signed(step, 1)})"
            values = " -> ".join("none" if each is None else wording.figure(each) for each in (before, now))
            lines.append(f"{name} {values}{suffix}")
    came, went = len(new.failed - old.failed), len(old.failed - new.failed)
    counts = ", ".join(f"{kind} {before:,} -> {now:,}" for kind, (before, now) in _faults(old, new).items())
    if came or went or counts:
        lines += wrapped(f"failures: {came:,} came, {went:,} went" + (counts and f" ({counts})"))
    return lines
