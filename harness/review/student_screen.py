"""All that one student's screen shows."""

from collections.abc import Iterator
from functools import lru_cache

from backend.referee import RULES
from harness.classroom.decisions.anchors import digest_of_source
from harness.classroom.decisions.attempts import Attempt
from harness.classroom.decisions.kinds import most_for_style
from harness.classroom.exports.feedback import as_shown
from harness.classroom.grades.cases import Case
from harness.classroom.grades.style import items_in_force
from harness.intake.submission import listed
from harness.model.kind import Kind
from harness.model.parts import Solver
from harness.model.style import Finding, Mark
from harness.parts.checked.cases import CasesPart
from harness.reports import wording
from harness.reports.view import View, views_of
from harness.review.app_state import AppState, Grader, Json
from harness.review.dossier import CASES_OF_STYLE, Dossier, authors_of, named_in, overall, status_of_parts
from harness.review.entries import case_json, history_json
from harness.review.names import Names, handle_of
from harness.style.findings import part_findings
from harness.support.languages import LANGUAGE_NAMES
from harness.support.syntax import Token, coloured_lines
from harness.support.text import one_line, printable

_LONGEST_FAULT, _MOST_WARNINGS = 400, 20
_SOURCES_REMEMBERED = 32


def open_cases(dossier: Dossier, desk: AppState) -> list[Case]:
    """Their own are fresh. Those that depend on the whole class are from the last look at it."""
    overview, state, key = desk.live.last.overview, dossier.state, dossier.who.id
    then = overview.by_id[key].cases if key in overview.by_id else []
    named_since = named_in(state.history.changes[len(overview.state.history.changes) :], state)

    def is_settled(case: Case) -> bool:
        return any(case.is_settled_for(state.student(each)) for each in named_since.intersection(case.students))

    shared = [case for case in overview.cases_by_student.get(key, ()) if case not in then and not is_settled(case)]
    return [case for case in (*dossier.graded.grade.cases, *shared) if case.kind not in CASES_OF_STYLE]


def student_json(dossier: Dossier, grader: Grader) -> Json:
    grade, result, work, _ = dossier.graded
    who, names = grade.who, grader.names([grade.who.id])
    shown, feedback = as_shown(grade, result)
    statuses = status_of_parts(grade, dossier.student.decisions)
    parts = [(each.part.name, _points(each.score.points)) for each in shown.parts]
    lines = [(_line_title(each.title, each.part, each.comment), each.points) for each in feedback.adjustments]
    return {
        "handle": handle_of(who.id),
        "version": dossier.version,
        "name": names.name(who.id, who.name),
        "id": names.id(who.id),
        "section": one_line(who.section),
        "total": feedback.total,
        "late": grade.late,
        "status": overall(statuses.values()),
        "summary": [*parts, *((names.text(title), f"{points:+.2f}" if points else "") for title, points in lines)],
        "parts": [
            {
                "status": statuses[view.part.name],
                **_scores_json(view, names),
                **_style_json(view, dossier, names),
            }
            for view in views_of(shown)
        ],
        "cases": [case_json(case, grader) for case in open_cases(dossier, grader.desk)],
        "attempts": [_attempt_json(*each, names) for each in enumerate(work.handed_in.attempts, 1)],
        "history": history_json(dossier.changes, dossier.state, grader),
        "last_author": dossier.last_author,
        "rules": list(RULES) if result.has_fields else [],
        "own_rules": work.rubric.rules,
        "has_late_rule": work.rubric.has_late_rule,
    }


@lru_cache(_SOURCES_REMEMBERED)
def lines_of(source: str, language: str) -> list[list[Token]]:
    return coloured_lines(printable(source.removesuffix("\n")), language) if source else []


@lru_cache(_SOURCES_REMEMBERED)
def _findings(kind: Kind, solver: Solver) -> tuple[Finding, ...]:
    return part_findings(kind, kind.new_part(solver))


def _points(value: float | None) -> str:
    return "not graded" if value is None else wording.points(value)


def _line_title(title: str, part: str, comment: str) -> str:
    title = title or f"Adjustment{' to ' + part if part else ''}"
    return f"{title}: {printable(comment)}" if comment else title


def _scores_json(view: View, names: Names) -> Json:
    part, score = view.part, view.score
    rows = [
        (
            f"{row.title} ({value})" if (value := wording.measured(row)[0]) not in ("", "-", "0 of 0") else row.title,
            f"{wording.points(row.points)} / {row.max_points:g}" if row.max_points else wording.points(row.points),
        )
        for row in score.categories
        if wording.is_scored(row)
    ]
    source = names.source(part.source, part.language)
    return {
        "name": part.name,
        "file": names.text(one_line(part.file)) if source else "No file that can be read",
        "language": LANGUAGE_NAMES[part.language] if source else "",
        # Of the text as it is shown, and as it was handed in.
        "digest": digest_of_source(source),
        "source": digest_of_source(part.source),
        "lines": lines_of(source, part.language),
        "score": wording.out_of(score.points, score.max_points),
        "rows": rows,
        "remarks": view.remarks(),
        "faults": [
            {"title": title, "line": line, "message": names.text(printable(message[:_LONGEST_FAULT])), "target": target}
            for title, line, message, target in _faults(view)
        ],
    }


def _faults(view: View) -> Iterator[tuple[str, int | None, str, str]]:
    if view.part.grader_failure:
        yield "not graded", None, view.part.grader_failure, "part"
        return
    if isinstance(view.part, CasesPart) and view.part.ran:
        # Staff are told why a hidden case failed.
        failed = [check for check in view.part.checks_for_staff if not check.passed][:_MOST_WARNINGS]
        for check in failed:
            sides = f" Expected {check.expected!r}, and got {check.printed!r}." * bool(check.expected or check.printed)
            title = f"{'hidden ' * check.hidden}case '{check.name}', {check.kind}"
            yield title, check.line, check.text + sides, "diagnostics"
    else:
        yield from view.headlines()
    warnings = [each for each in view.part.diagnostics if each.kind == "warning"]
    yield from ((each.kind, each.line, each.message, "diagnostics") for each in warnings[:_MOST_WARNINGS])


def _style_json(view: View, dossier: Dossier, names: Names) -> Json:
    part, review, history = view.part, dossier.graded.reviews[view.part.name], dossier.state.history
    items, ruling = items_in_force(view.kind, dossier.state.items), review.ruling
    return {
        "most": most_for_style(view.kind),
        "points": review.points,
        "counted": review.counted,
        "typed": {"from_sheet": bool(ruling.sheet), "comment": ruling.comment} if ruling and review.is_typed else None,
        "reviewer": ruling.author if ruling else "",
        "doubt": review.doubt,
        "items": [item._asdict() for item in items.values()],
        "marks": [_mark_json(mark, authors_of(history.change(mark.number), history), names) for mark in review.marks],
        "suggestions": [
            {
                # If the rubric lists no such item, taking the finding makes a plain comment.
                "item": each.item if each.item in items else "",
                "first": each.first_line,
                "last": each.last_line,
                "message": printable(each.message),
            }
            for each in _findings(view.kind, part.solver)
            if not any(mark.answers(each) for mark in review.marks)
        ],
    }


def _mark_json(mark: Mark, authors: list[str], names: Names) -> Json:
    return {
        **{"number": mark.number, "item": mark.item, "title": mark.title, "points": mark.points},
        **{"author": authors[0], "editors": authors[1:]},
        **{"first": mark.first_line, "last": mark.last_line, "comment": mark.comment},
        "lost_line": names.text(printable(mark.lost_line)),
    }


def _attempt_json(number: int, attempt: Attempt, names: Names) -> Json:
    files, last = [file.name for file in attempt.files], attempt.files[-1] if attempt.files else None
    return {
        "number": number,
        "files": names.text(one_line(listed(files))),
        "time": last and last.time,
        "late": last and last.late,
    }
