"""The JSON of `run` and `grade`. Outside scripts read it: keys may be added, never changed."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from backend.field import Field
from harness.reliability import reliability
from harness.reports.wording import replay_command, script_command
from harness.result import CONSOLE, Check, Diagnostic, Fault, Part, Replay, Result, Score, Trial

FORMAT = 1
_TRIALS_A_CHUNK = 1000

Json = dict[str, Any]


def json_chunks(result: Result, with_moves: bool = False) -> Iterator[str]:
    """The text of `result_json`, with only a few trials in memory at a time."""
    yield f'{json.dumps(_heading(result))[:-1]}, "parts": ['
    for number, (part, score) in enumerate(result.parts):
        yield f'{", " if number else ""}{json.dumps(_part(part, score))[:-1]}, "trials": ['
        trials, separator = _trials(part, result, with_moves), ""
        while batch := list(islice(trials, _TRIALS_A_CHUNK)):
            yield separator + json.dumps(batch, check_circular=False)[1:-1]
            separator = ", "
        yield "]}"
    yield "]}\n"


def result_json(result: Result, with_moves: bool = False) -> Json:
    parts = [{**_part(part, score), "trials": list(_trials(part, result, with_moves))} for part, score in result.parts]
    return {**_heading(result), "parts": parts}


def _heading(result: Result) -> Json:
    return {
        "format": FORMAT,
        "rules": result.rubric.rules,
        "seed": result.rubric.seed,
        "rubric": result.rubric_file or None,
        "score": result.points,
        "max_score": result.max_points,
    }


def diagnostic_json(diagnostic: Diagnostic) -> Json:
    kind, message, line, column, _, tip, _ = diagnostic
    return {"kind": kind, "line": line, "column": column, "message": f"{message}; {tip}" if tip else message}


def _part(part: Part, score: Score) -> Json:
    found: Json = {
        "part": part.name,
        "file": part.file,
        "language": part.language,
        "status": part.status,
        "score": score.points,
        "max_score": score.max_points,
        "solved": part.solved,
        "static": part.static,
        "dynamic": score.dynamic,
        "storage": score.storage,
        "categories": [
            {
                "name": row.key,
                "score": row.points,
                "max_score": row.max_points,
                "value": row.value,
                "baseline": row.baseline,
            }
            for row in score.categories
        ],
        "diagnostics": list(map(diagnostic_json, part.diagnostics)),
    }
    if part.grader_failure:
        found["message"] = part.grader_failure
    if score.if_fixed is not None:
        found["score_if_fixed"] = score.if_fixed
    if score.reruns:
        found["other_scores"] = dict(score.reruns)
    if part.confinement:
        found["sandbox"] = {"active": list(part.confinement.active), "missing": list(part.confinement.missing)}
    if rates := reliability(part):
        found["reliability"] = {
            "failure_rate": rates.failure_rate,
            "failure_interval": list(rates.failure_interval),
            "chance_of_passing_100": rates.chance_of_passing,
            "soonest_trial": rates.soonest,
        }
    if part.profile:
        found["profile"] = {"trials": part.profile.trials, "executions": part.profile.executions}
    if part.name == CONSOLE:
        found["checks"] = [_check(part, check) for check in part.checks]
    return found


def _check(part: Part, check: Check) -> Json:
    found: Json = {"category": check.group, "name": check.name, "passed": check.passed}
    if check.moves:
        found["input"] = list(check.moves)
    if not check.passed:
        found.update(kind=check.kind, message=check.message)
        if check.moves:
            found.update(expected=check.expected, printed=check.printed, replay=script_command(part, check))
    return found


def _trials(part: Part, result: Result, with_moves: bool) -> Iterator[Json]:
    return (_trial(part, trial, result, with_moves) for trial in part.every_trial())


def _trial(part: Part, trial: Trial, result: Result, with_moves: bool) -> Json:
    mines, faults, dynamic, registers, memory, stack, replay = trial
    found: Json = {"field": Field(mines).text(), "solved": not faults, "faults": list(map(_fault, faults))}
    if part.language == "mips":
        found.update(dynamic=dynamic, registers=registers, memory=memory, stack=stack)
    if faults:
        found["replay"] = replay_command(part, trial, result)
    if with_moves and replay:
        found.update(_replay(replay))
    return found


def _replay(replay: Replay) -> Json:
    moves = {"moves": list(map(list, replay.moves))}
    if replay.final_registers is None:
        return {**moves, "output": "".join(printed.text for printed in replay.printed)}
    return {**moves, "final_registers": {str(number): value for number, value in replay.final_registers.items()}}


def _fault(fault: Fault) -> Json:
    found: Json = {
        "kind": fault.kind,
        "move": fault.move,
        "square": fault.square,
        "line": fault.line,
        "message": fault.message,
    }
    if fault.witness is not None:
        found.update(witness=fault.witness, settled=list(fault.settled))
    return found
