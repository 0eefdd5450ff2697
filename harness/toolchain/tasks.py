"""The sandbox's task for one run of a student's program."""

from harness.model.rubric import Limits
from harness.sandbox.protocol import Task

LOADER_FAILED = 127


def game_task(limits: Limits) -> Task:
    return Task(limits.cpu_seconds, limits.clock_seconds, limits.memory_mib << 20, limits.output_kib << 10)
