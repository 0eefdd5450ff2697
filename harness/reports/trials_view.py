"""The view of a part that is played on fields."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from harness.model.fields import FieldType
from harness.model.rubric import Rubric, default_limits, default_puzzle
from harness.reports import wording
from harness.reports.excerpts import WIDTH, indented, quoted_line, wrapped
from harness.reports.view import Headline, Json, View
from harness.support.terminal import Paint, plain
from harness.support.text import one_line, plural, printable
from harness.trials.failures import Failure, reliability, worth_showing
from harness.trials.faults import Fault
from harness.trials.played import PlayedPart, Replay, Trial

if TYPE_CHECKING:
    from harness.trials.traces import Move, Trace

_MOST_FAULTS_OF_A_RUN = 5
_MOST_PRINTED_LINES = 20
_LAST_STEPS_IN_A_GRADE = 3
# These limits decide nothing in a single trial.
_LIMITS_OF_MANY_TRIALS = ("in_a_row", "archive_entries", "archive_mib")


def puzzle_option(rubric: Rubric) -> list[str]:
    """The --puzzle and --dialect options of a printed command, if it needs them."""
    is_other = rubric.puzzle.name != default_puzzle() or rubric.puzzle.overrides_the_file
    is_needed = is_other and not rubric.has_own_parts
    options = [f"--puzzle {wording.as_argument(rubric.puzzle.name)}"] if is_needed else []
    return options + [f"--dialect {rubric.dialect}"] * bool(rubric.dialect)


class TrialsView(View):
    template = "trials.html"
    part: PlayedPart
    has_moves = False
    field_option = "--field"

    # What a subclass knows of its fields.

    def facts(self, trial: Trial) -> list[str]:
        """Sentences on a trial that was kept whole."""
        return self.field_facts(trial)

    def field_facts(self, trial: Trial) -> list[str]:
        return [f"Field {one_line(self.field_type.argument(trial.field))}."]

    def fault_picture(self, trial: Trial, fault: Fault, paint: Paint = plain) -> list[str]:
        return []

    def ending_lines(self, trial: Trial, paint: Paint) -> list[str]:
        """The state in which a whole trial ended."""
        return []

    def trial_json(self, trial: Trial) -> Json:
        return {}

    def replay_json(self, replay: Replay) -> Json:
        return {}

    def move_in_words(self, move: "Move") -> str:
        """A move as a phrase. Only a view that `has_moves` supplies it."""
        raise NotImplementedError

    def drawing(self, trace: "Trace") -> str:
        """The name of the .js, .css and .html templates that draw the field in a replay, or empty for none."""
        return ""

    def field_json(self, trace: "Trace") -> Any:
        """What the replay's script draws the field from."""
        return None

    @property
    def replayed_source(self) -> str:
        """The lines through which a replay steps."""
        return self.part.source

    def warnings_on_the_file(self) -> list[str]:
        """Sentences that both `grade` and `run` show."""
        return []

    # The same for all.

    @cached_property
    def field_type(self) -> FieldType:
        field_type: FieldType = self.kind.field_type  # type: ignore[assignment]
        return field_type

    @cached_property
    def failures(self) -> list[Failure]:
        return worth_showing(self.part, self.score)

    def replay_command(self, trial: Trial) -> str:
        field = wording.as_word(self.field_type.argument(trial.field))
        return f"msweep run {wording.as_argument(self.part.file)} {self.field_option} {field} {self._replay_options}"

    @cached_property
    def _replay_options(self) -> str:
        """A rubric that the reader does not have, such as a class's or one from a pipe, is replaced by its limits."""
        rubric, file = self.result.rubric, self.result.rubric_file
        options = [f"--rules {rubric.rules}", *puzzle_option(rubric)]
        if file and not file.startswith(("/dev/fd/", "/dev/stdin", "/proc/")):
            return " ".join([*options, f"--rubric {wording.as_argument(file)}"])
        for name, value in rubric.limits._asdict().items():
            if value != getattr(default_limits(), name) and name not in _LIMITS_OF_MANY_TRIALS:
                options.append(f"--limit {name}={value}")
        return " ".join(options)

    def tally(self) -> str:
        return f"{self.part.solved:,} of {self.part.trial_count:,} solved"

    def remarks(self) -> list[str]:
        rates = reliability(self.part)
        return [
            *super().remarks(),
            *self.warnings_on_the_file(),
            *(wording.reliability_sentences(rates) if rates else ()),
        ]

    def failure_lines(self, paint: Paint, one_field: bool) -> list[str]:
        if not self.failures:
            return []
        lines = ["", *wrapped(f"Failed trials: {wording.failure_counts(self.part)}")]
        first, *others = self.failures
        lines += indented(self._failure_lines(first, paint))
        if not one_field and (soonest := next((each for each in others if each.soonest), None)):
            trial = self.part.trials[soonest.number]
            lines.append(f"Trial {soonest.number} fails soonest, after {self.time_to_failure(trial)}:")
            lines.append(f"  {one_line(self.replay_command(trial))}")
        return lines

    def time_to_failure(self, trial: Trial) -> str:
        return plural(trial.dynamic, "instruction")

    def _failure_lines(self, failure: Failure, paint: Paint) -> list[str]:
        trial = self.part.trials[failure.number]
        first, *later = failure.faults
        # To fit one screen, a wrong move has its board in place of its last steps, which `run` shows.
        shown = _in_brief(first, 0 if first.move else _LAST_STEPS_IN_A_GRADE)
        lines = self._fault_lines(shown, f"Trial {failure.number}, ", paint, self.fault_picture(trial, first, paint))
        for fault in later:
            if fault.stopped_the_program or fault.kind is self.score.zeroed_by:
                lines += self._fault_lines(_in_brief(fault), "Then ", paint)
        return [*lines, f"Replay: {one_line(self.replay_command(trial))}"]

    def _fault_lines(self, fault: Fault, prefix: str, paint: Paint, picture: Sequence[str] = ()) -> list[str]:
        title = paint(f"{prefix}{fault.kind}{f' at line {fault.line}' if fault.line else ''}:", "red")
        return [title, *self.fault_place(fault), *wrapped(fault.text), *picture, *self.fault_clues(fault, paint)]

    def fault_place(self, fault: Fault) -> list[str]:
        from harness.reports.clue_lines import caller_lines

        return [*quoted_line(self.part, fault.line), *caller_lines(self.part, fault.callers)]

    def fault_clues(self, fault: Fault, paint: Paint = plain) -> list[str]:
        from harness.reports.clue_lines import clue_lines

        return clue_lines(self.part, fault.clues, paint) if fault.clues else []

    def trial_sections(self, trial: Trial, paint: Paint) -> list[list[str]]:
        """All that `run` says of how a trial went."""
        assert trial.replay is not None
        reruns = self.part.reruns
        solving = [each for each in self.kind.reruns if each.name in reruns and reruns[each.name].passed]
        return [
            _printed_lines(trial.replay),
            self._every_fault(trial, paint) if trial.faults else [],
            self.ending_lines(trial, paint),
            [each.sentence_if_solved for each in solving],
        ]

    def _every_fault(self, trial: Trial, paint: Paint) -> list[str]:
        first, *later = trial.faults
        lines = self._fault_lines(first, "", paint, self.fault_picture(trial, first, paint))
        # The last is always shown, since it may be what stopped the run.
        shown = [*later[:-1][: _MOST_FAULTS_OF_A_RUN - 2], *later[-1:]]
        for fault in shown:
            lines += ["", *self._fault_lines(fault if fault.stopped_the_program else _in_brief(fault), "Then ", paint)]
        if more := len(later) - len(shown):
            lines += ["", f"... and {plural(more, 'more fault')}, which --format json lists."]
        return lines

    def headlines(self) -> list[Headline]:
        if not self.failures:
            return super().headlines()
        number, (first, *later), _ = self.failures[0]
        zeroing = [fault for fault in later if fault.kind is self.score.zeroed_by]
        return [
            Headline(f"trial {number}, {first.kind}", first.line, first.text, "failures"),
            *(Headline(f"then {fault.kind}", fault.line, fault.text, "failures") for fault in zeroing),
        ]

    def json(self) -> Json:
        if not (rates := reliability(self.part)):
            return {}
        return {
            "reliability": {
                "failure_rate": rates.failure_rate,
                "failure_interval": list(rates.failure_interval),
                "chance_of_passing_100": rates.chance_of_passing,
                "soonest_trial": rates.soonest,
            }
        }

    def trials_json(self, in_full: bool) -> Iterator[Json]:
        for trial in self.part.every_trial(self.field_type):
            faults = list(map(_fault_json, trial.faults))
            found = {"field": self.field_type.text(trial.field), "solved": not faults, "faults": faults}
            found.update(self.trial_json(trial))
            if faults:
                found["replay"] = self.replay_command(trial)
            if in_full and trial.replay:
                found.update(self.replay_json(trial.replay))
            yield found


def _in_brief(fault: Fault, steps: int = 0) -> Fault:
    """The fault with no more than this many of its last steps."""
    clues = fault.clues
    return fault._replace(clues=clues and clues._replace(last_steps=clues.last_steps[-steps:] if steps else ()))


def _printed_lines(replay: Replay) -> list[str]:
    text = "".join(printed.text for printed in replay.printed)
    lines = printable(text).removesuffix("\n").split("\n") if text else []
    if not lines:
        return []
    title = f"The last {_MOST_PRINTED_LINES} of {len(lines):,} lines that" if lines[_MOST_PRINTED_LINES:] else "What"
    return [f"{title} the solver printed:", *(f"| {line[: 2 * WIDTH]}" for line in lines[-_MOST_PRINTED_LINES:])]


def _fault_json(fault: Fault) -> Json:
    found: Json = {
        "kind": str(fault.kind),
        "move": fault.move,
        "square": fault.square,
        "line": fault.line,
        "message": fault.text,
        "callers": list(fault.callers),
    }
    if fault.witness is not None:
        found.update(witness=fault.witness, settled=list(fault.settled))
    if fault.clues:
        from harness.reports.clue_lines import clues_json

        found.update(clues_json(fault.clues))
    return found
