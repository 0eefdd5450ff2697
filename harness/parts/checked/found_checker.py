"""Runs a checker in the sandbox, since an msweep.toml that lies in the current folder may be anybody's."""

import pickle
from functools import lru_cache

from harness.model.parts import Solver
from harness.model.rubric import FILE_NAME, default_limits
from harness.model.settings import Settings
from harness.parts.checked.cases import Case
from harness.parts.checked.program import Input, Job, built
from harness.support.confinement import REFUSAL, OthersCode
from harness.support.errors import GraderError
from harness.support.text import decode

_DRIVER = b"""\
import pickle, types

def msweep_judge():
    from msweep_checker import check

    with open("msweep_case", "rb") as file:
        case, printed = pickle.load(file)
    verdict = check(types.SimpleNamespace(**case), case["stdout"] or "", printed)
    return [verdict if verdict is None or isinstance(verdict, (bool, str)) else []]
"""


def confined_verdict(path: str, code: bytes, case: Case, printed: str, seconds: float) -> object:
    """What its `check` returns. Raises GraderError."""
    return _verdict(path, code, pickle.dumps((case._asdict(), printed)), seconds)


@lru_cache(maxsize=64)
def _verdict(path: str, code: bytes, question: bytes, seconds: float) -> object:
    limits = default_limits()._replace(cpu_seconds=seconds, clock_seconds=seconds)
    settings = Settings("", limits, require_sandbox=OthersCode())
    solver = Solver("", path, "python", decode(code, path))
    try:
        with built(Job(solver, settings, "msweep_checker.py", staff_files={"msweep_judge.py": _DRIVER})) as program:
            if program.diagnostics:
                raise GraderError(f"the checker {path} has an error at line {program.diagnostics[0].line}")
            outcome = program.run(Input(files={"msweep_case": question}, call="msweep_judge"))
    except GraderError as error:
        cause = f"this machine cannot confine the checker {path}" if str(error).startswith(REFUSAL) else error
        raise GraderError(f"{cause}. If you trust it, give --rubric {FILE_NAME}") from None
    if outcome.fault or not (isinstance(outcome.result, list) and outcome.result):
        # What it raised may quote a hidden case.
        raise GraderError(f"the checker {path} failed in the sandbox. If you trust it, give --rubric {FILE_NAME}")
    return outcome.result[0]
