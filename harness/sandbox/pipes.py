"""The pipes of a confined process, which the launcher makes."""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache

from harness.sandbox.protocol import DESCRIPTORS

PIPES = 4


@cache
def _nothing() -> int:
    """It also takes up the numbers that a process's descriptors will get, so that no pipe is in another's way."""
    while (descriptor := os.open(os.devnull, os.O_RDONLY)) < DESCRIPTORS:
        pass
    return descriptor


class Pipes:
    """The input goes to the process's channel, or else to its stdin."""

    def __init__(self, feed_stdin: bool) -> None:
        nothing = _nothing()
        (their_input, our_input), (stdout, to_stdout), (stderr, to_stderr), (channel, to_channel) = (
            os.pipe() for _ in range(PIPES)
        )
        stdin, channel_in = (their_input, nothing) if feed_stdin else (nothing, their_input)
        self.ours = (our_input, stdout, stderr, channel)
        # In the order of their numbers in the process.
        self.theirs = (stdin, to_stdout, to_stderr, to_channel, channel_in)
        self.only_theirs = (their_input, to_stdout, to_stderr, to_channel)
        os.set_blocking(our_input, False)
        # Opening /dev/stdin or /dev/stdout opens the pipe anew, maybe as another user. Each opens only in its own way.
        with suppress(OSError):
            for pipe, mode in ((their_input, 0o444), (to_stdout, 0o222), (to_stderr, 0o222)):
                os.fchmod(pipe, mode)


def close_all(descriptors: Iterable[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
