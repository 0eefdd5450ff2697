"""What tests in several folders share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
MSWEEP = [sys.executable, "-m", "harness"]


def needs(program):
    """Marks a test that is skipped without this program, unless CI is set."""
    return pytest.mark.skipif(not shutil.which(program) and not os.environ.get("CI"), reason=f"needs {program}")


def msweep(*arguments, cwd=None, env=None, stdin=""):
    """Runs the command as a user would."""
    return subprocess.run(
        [*MSWEEP, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=170,
    )
