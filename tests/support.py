"""What tests in several folders share."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
MSWEEP = [sys.executable, "-m", "harness"]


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
