"""What tests in several folders share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests import warm_commands

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
MSWEEP = [sys.executable, "-m", "harness"]
_MOST_SECONDS = 170


def needs(program):
    """Marks a test that is skipped without this program, unless CI is set."""
    return pytest.mark.skipif(not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}")


def msweep(*arguments, cwd=None, env=None, stdin=""):
    """Runs the command as a user would. With `env` it gets a fresh interpreter, which reads that as it starts."""
    if env is None and sys.platform == "linux":
        return warm_commands.run(list(map(str, arguments)), cwd, stdin, _MOST_SECONDS)
    return subprocess.run(
        [*MSWEEP, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=_MOST_SECONDS,
    )
