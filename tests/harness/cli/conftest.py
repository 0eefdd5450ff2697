import sys
from typing import NamedTuple

import pytest

from harness.cli import main


class Done(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def call(in_tmp_path, monkeypatch, capsys):
    """Runs a command line in this process and in an empty folder, which is much quicker than starting Python."""

    def run(line, *more):
        monkeypatch.setattr(sys, "argv", ["msweep", *line.split(), *more])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Done(stopped.value.code, *capsys.readouterr())

    return run
