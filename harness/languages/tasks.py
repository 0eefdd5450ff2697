"""The sandbox's task for one run of a student's program."""

from harness.model.rubric import Limits
from harness.sandbox.protocol import Task

LOADER_FAILED = 127
_FOLDER_BYTES = 64 << 20


def game_task(limits: Limits) -> Task:
    task = Task(limits.cpu_seconds, limits.clock_seconds, limits.memory_mib << 20, limits.output_kib << 10)
    return task._replace(folder_bytes=_FOLDER_BYTES)


def cut_short(task: Task, share: float) -> Task:
    """For a replay of a game that did not end, which need not be waited out again."""
    seconds = share * task.cpu_seconds
    return task._replace(cpu_seconds=seconds, clock_seconds=min(task.clock_seconds, seconds + 0.3), provable=False)
