"""What a student is not told about the machine that grades them."""

from dataclasses import replace

from harness.model.parts import Part
from harness.model.scores import Result
from harness.support.confinement import REFUSAL

_NOT_SET_UP = "the grading machine is not set up to run this program, which the course staff can mend"


def without_layers(result: Result) -> Result:
    """A list of the sandbox's layers would tell a cheat what to try."""

    def shown(part: Part) -> Part:
        failure = _NOT_SET_UP if part.grader_failure.startswith(REFUSAL) else part.grader_failure
        return replace(part, confinement=None, grader_failure=failure)

    return replace(result, parts=[each._replace(part=shown(each.part)) for each in result.parts])
