"""Why a pair has its score, in sentences that an instructor can read out."""

from harness.similarity.cohort import Cohort, Measure, SharedOddity
from harness.similarity.oddities import Kind

_MOST_EXAMPLES = 3
_OPENINGS = {
    Kind.MISSPELLING: "Both spell a word in the same unusual way",
    Kind.COMMENT: "Both have the same comment",
    Kind.NEEDLESS: "Both have the same needless code in the same place",
    Kind.FAILURES: "Both fail the same trials or checks in the same way",
    Kind.EXECUTIONS: "On the same fields, instructions of both run exactly as often",
    Kind.TEXT: "Both hold the same text",
    Kind.NAME: "Both use the same name",
}


def reasons_for(cohort: Cohort, measure: Measure) -> list[str]:
    analyses = cohort.analyses[measure.first], cohort.analyses[measure.second]
    first, second = (each.program.label for each in analyses)
    aside = "the starter and what is common in the class"
    if measure.as_text:
        compared = "They were compared word by word, whatever their names, comments and layout"
    else:
        compared = "They were compared by what they compute, whatever their names, layout, order and needless code"
    reasons = [
        f"Leaving aside {aside}, {measure.shares[0]:.0%} of the program of {first} is also in that of {second}, "
        f"and {measure.shares[1]:.0%} the other way round.",
        f"With the next closest programs, these two share about {measure.usual:.0%}."
        if cohort.shows_what_is_usual
        else "The class has too few different programs to show what honest work shares, so read this pair with care.",
        f"{compared}.",
        *(
            f"The file of {each.program.label} {each.why_as_text}, so its text was compared."
            for each in analyses
            if each.why_as_text
        ),
    ]
    if measure.second >= cohort.students:
        reasons.append(f"The second program, {second}, is a known solution that was not handed in for this class.")
    shared = cohort.shared_oddities(measure.first, measure.second)
    for kind, opening in _OPENINGS.items():
        if found := [each for each in shared if each.first.kind is kind]:
            more = f", and {len(found) - _MOST_EXAMPLES} more" if len(found) > _MOST_EXAMPLES else ""
            examples = "; ".join(map(_example, found[:_MOST_EXAMPLES]))
            reasons.append(f"{opening}: {examples}{more}. Few others or none do.")
    return reasons


def _example(shared: SharedOddity) -> str:
    first, second, usual = shared
    text = {Kind.FAILURES: first.text, Kind.EXECUTIONS: f"{first.text} times"}.get(first.kind, f'"{first.text}"')
    return (
        text
        + (f' for "{usual}"' if usual else "")
        + (f" (lines {first.line} and {second.line})" if first.line and second.line else "")
    )
