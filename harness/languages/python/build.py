"""Compiling a student's Python."""

import marshal

from harness.model.parts import Diagnostic
from harness.model.settings import Limits
from harness.sandbox.box import Sandbox
from harness.sandbox.protocol import Task

_LARGEST_CODE = 256 << 20


def compile_python(sandbox: Sandbox, source: str, limits: Limits) -> bytes | Diagnostic:
    """Compiles inside the sandbox, because a strange enough file can crash or stall Python's compiler."""
    seconds = limits.compiler_seconds
    task = Task(seconds, 3 * seconds, limits.compiler_mib << 20, _LARGEST_CODE, payload=source)
    ending, output = sandbox.run(task, lambda process: (process.wait(), process.output()))
    if ending.status or ending.limit:
        return Diagnostic("error", f"Python could not compile the file in {seconds:g} s and {limits.compiler_mib} MiB")
    outcome = marshal.loads(output)
    if isinstance(outcome, bytes):
        return outcome
    line, column, message = outcome
    return Diagnostic("error", message, line or None, max(column or 0, 0) or None)
