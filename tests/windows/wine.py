"""Python for Windows under Wine, with a prefix of its own."""

import os
import subprocess
from contextlib import contextmanager
from pathlib import PureWindowsPath

from tests.support import ROOT

HOME = ROOT / ".venv" / "windows"
PYTHON_HOME = HOME / "python"
FULL_WHEEL, STAFF_LIBRARIES = HOME / "full-wheel", HOME / "staff-libraries"
PREFIX = HOME / "prefix"
DRIVE_C = PREFIX / "drive_c"
PATIENCE = 600

ENVIRONMENT = {
    "PATH": os.environ["PATH"],
    "HOME": str(HOME),
    # Wine reads Linux's file names in this locale's encoding.
    "LC_ALL": "C.UTF-8",
    "WINEPREFIX": str(PREFIX),
    "WINEDEBUG": "-all",
    # numpy needs Microsoft's C library, which comes with this Python. The rest would ask questions or make menus.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    # conda's Python brings time zones, and that of python.org has none.
    "PYTHONTZPATH": "",
}


def windows_path(path):
    if path.is_relative_to(DRIVE_C):
        return str(PureWindowsPath("C:/", path.relative_to(DRIVE_C)))
    return str(PureWindowsPath("Z:/", path))


PYTHON = ["wine", windows_path(PYTHON_HOME / "python.exe")]
MSWEEP_EXE = windows_path(PYTHON_HOME / "Scripts" / "msweep.exe")
# Puts the full wheel before that of the students.
AS_STAFF = {"PYTHONPATH": f"{windows_path(FULL_WHEEL)};{windows_path(STAFF_LIBRARIES)}"}


def run(*command, cwd=HOME, env=None, check=False):
    """What goes down a pipe is in the code page of Windows."""
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=ENVIRONMENT | (env or {}),
        input="",
        capture_output=True,
        encoding="cp1252",
        timeout=PATIENCE,
    )
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


@contextmanager
def running():
    """Wine's own services start here, since they keep open the pipes of the command that starts them."""

    def call(*command, check=True):
        nowhere = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.DEVNULL)
        subprocess.run(command, cwd=HOME, env=ENVIRONMENT, timeout=PATIENCE, check=check, **nowhere)

    PREFIX.mkdir(exist_ok=True)
    # A run that was killed leaves its server behind.
    call("wineserver", "-k", check=False)
    try:
        call("wineserver", "-p")
        call("wine", "winecfg", "-v", "win10")
        yield
    finally:
        call("wineserver", "-k", check=False)
