"""How an assembly program is shown: its metrics, its profile, and the state in which it ends."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from asm.dialects import dialect_named
from harness.languages.assembly.part import AssemblyPart
from harness.model.parts import Part, Topic
from harness.model.rubric import Rubric
from harness.reports import wording
from harness.reports.excerpts import clipped
from harness.reports.trials_view import TrialsView, puzzle_option
from harness.reports.view import Json
from harness.support.terminal import Paint
from harness.support.text import one_line, plural
from harness.trials.played import Replay, Trial

if TYPE_CHECKING:
    from harness.languages.assembly.details import AssemblyDetails
    from harness.reports.charts import Chart
    from harness.trials.traces import Trace

_WORDS_IN_A_ROW, _MOST_WORDS = 6, 120
_MOST_LISTED_CHARACTERS, _MOST_LISTED_LINES = 150_000, 2000


def offer_to_fix(part: Part, rubric: Rubric) -> list[str]:
    if not any(each.topic in (Topic.HAS_A_FIX, Topic.MISASIM_REFUSES) for each in part.diagnostics):
        return []
    command = " ".join(["msweep asm --fix", wording.as_argument(part.file), *puzzle_option(rubric)])
    return [f"To have such lines rewritten, run: {one_line(command)}"]


class AssemblyView(TrialsView):
    template = "assembly.html"
    template_folders: tuple[Path, ...] = (Path(__file__).with_name("templates"),)
    # A PuzzleAssembly, which imports this module.
    kind: Any
    part: AssemblyPart
    details: "AssemblyDetails"

    def facts(self, trial: Trial) -> list[str]:
        return [
            *super().facts(trial),
            f"Static size {self.part.static:,}, dynamic length {trial.dynamic:,}.",
            f"Storage {trial.storage:,}: {plural(trial.registers, 'register')}, "
            f"{trial.memory:,} memory, {trial.stack:,} stack.",
        ]

    def diagnostics_lister(self) -> str:
        # msweep asm runs nothing, so it lacks the notes that come from a run.
        return super().diagnostics_lister() if self.part.ran else "msweep asm"

    def help_to_build(self) -> list[str]:
        return offer_to_fix(self.part, self.result.rubric)

    def warnings_on_the_file(self) -> list[str]:
        notes = (each for each in self.part.diagnostics if each.topic is Topic.MISASIM_REFUSES and each.kind == "note")
        return [
            f"MiSaSiM would refuse this file (first at line {note.line}), and so would --rules original."
            for note in islice(notes, 1)
        ]

    def json(self) -> Json:
        profile = self.part.profile
        return super().json() | (
            {"profile": {"trials": profile.trials, "executions": profile.executions}} if profile else {}
        )

    def trial_json(self, trial: Trial) -> Json:
        return {"dynamic": trial.dynamic, "registers": trial.registers, "memory": trial.memory, "stack": trial.stack}

    def replay_json(self, replay: Replay) -> Json:
        registers = {str(number): value for number, value in (replay.final_registers or {}).items()}
        return {**super().replay_json(replay), "final_registers": registers}

    def advice(self) -> list[str]:
        from harness.parts.played import advice
        from harness.parts.played.surroundings import surroundings_of

        if not self.kind.baselines:
            return []
        prices = advice.prices_of(self.part, self.score, self.kind.table)
        measured = advice.measured_sentences(self.part, self.details, surroundings_of(self.kind.puzzle), prices)
        return advice.price_sentences(self.part, prices) + measured

    def basis(self) -> str:
        """Which trials the profile is over."""
        assert self.part.profile
        return plural(self.part.profile.trials, "solved trial" if self.part.solved else "failed trial")

    def profile_sections(self, paint: Paint) -> list[list[str]]:
        from harness.parts.played import profile_text

        if not self.part.ran:
            return []
        file, costs = one_line(self.part.file), self.details.costs
        if costs:
            sections = profile_text.cost_sections(f"Profile of {file}, over {self.basis()}", costs, paint)
        else:
            sections = [[f"No profile of {file}: no instruction ran."]]
        return profile_text.advice_sections(self.advice(), paint) + sections

    def spread(self) -> "Chart | None":
        """How the dynamic lengths of the trials are spread."""
        from harness.reports import charts

        if (mean := self.score.figures.get("dynamic")) is None:
            return None
        values = {"baseline": self.kind.baselines.get("dynamic"), "your mean": mean}
        marks = [charts.Mark(value, f"{name} {wording.figure(value)}") for name, value in values.items() if value]
        return charts.histogram([trial.dynamic for trial in self.part.trials if trial.solved], marks)

    def listed_lines(self) -> list[Any]:
        """All the profile's lines, or the busiest if they are too many for a page."""
        assert self.details.costs
        busiest = sorted(self.details.costs.lines, key=lambda line: 1 if line.executions is None else -line.executions)
        kept, room = [], _MOST_LISTED_CHARACTERS
        for line in busiest[:_MOST_LISTED_LINES]:
            text = clipped(line.text)
            if (room := room - len(text)) < 0:
                break
            kept.append(line._replace(text=text))
        return sorted(kept)


class PuzzleView(AssemblyView):
    def drawing(self, trace: "Trace") -> str:
        return "picture" if trace.picture else ""

    def field_json(self, trace: "Trace") -> Json | None:
        if not trace.picture:
            return None
        grids = [grid._replace(title=one_line(grid.title))._asdict() for grid in trace.picture.grids]
        return {"grids": grids, "outlined": trace.picture.outlined}

    def ending_lines(self, trial: Trial, paint: Paint) -> list[str]:
        assert trial.replay is not None
        registers, words = trial.replay.final_registers or {}, trial.replay.final_words or {}
        names = dialect_named(self.kind.dialect).syntax.register_names(self.part.source.split("\n"))
        cells = [f"{names[number]:>6}: {value:<11}" for number, value in registers.items() if number]
        lines = [
            paint("Registers at the end:", "bold"),
            *("".join(cells[at : at + 4]).rstrip() for at in range(0, len(cells), 4)),
        ]
        if words:
            lines += [paint("Memory at the end:", "bold"), *_memory_lines(words)]
        return lines

    def replay_json(self, replay: Replay) -> Json:
        words = {str(address): value for address, value in (replay.final_words or {}).items()}
        return {**super().replay_json(replay), "final_memory": words}


def _memory_lines(words: Mapping[int, int]) -> list[str]:
    """Rows of neighbouring words, each after the address of its first."""
    rows: list[list[int]] = []
    for address in islice(words, _MOST_WORDS):
        if rows and rows[-1][-1] + 4 == address and len(rows[-1]) < _WORDS_IN_A_ROW:
            rows[-1].append(address)
        else:
            rows.append([address])
    width = max(len(str(words[address])) for row in rows for address in row)
    lines = [f"{row[0]:>6}: {' '.join(f'{words[address]:>{width}}' for address in row)}" for row in rows]
    more = len(words) - _MOST_WORDS
    return [*lines, f"... and {plural(more, 'more word')}, which --dump FILE writes."] if more > 0 else lines
