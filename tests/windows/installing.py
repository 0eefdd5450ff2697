"""Installs the students' wheel in a Python for Windows, and the full wheel beside it. Libraries are installed once."""

import shutil
import subprocess
import sys
import tempfile
from importlib.metadata import PathDistribution
from pathlib import Path
from zipfile import Path as InZip

from packaging.requirements import Requirement

from tests.support import MSWEEP, ROOT
from tests.windows import wine

VERSION = "3.11"
LINUX = {
    "python_version": VERSION,
    "python_full_version": f"{VERSION}.0",
    "os_name": "posix",
    "sys_platform": "linux",
    "platform_system": "Linux",
}
WINDOWS = LINUX | {"os_name": "nt", "sys_platform": "win32", "platform_system": "Windows"}
LIBRARIES = wine.PYTHON_HOME / "Lib" / "site-packages"


def install_python():
    if (wine.PYTHON_HOME / "python.exe").exists():
        return
    channel = ["--override-channels", "-c", "conda-forge"]
    subprocess.run(
        ["micromamba", "create", "-yq", "-p", wine.PYTHON_HOME, "--platform", "win-64", *channel, f"python={VERSION}"],
        check=True,
    )
    # micromamba puts pure packages where Linux has them, and Wine cannot tell that folder from Lib.
    shutil.rmtree(wine.PYTHON_HOME / "lib", ignore_errors=True)


def holding_on(system, lines):
    """The requirements whose markers hold there, without the markers: pip would test them against this machine."""
    found = [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(system)]
    return {f"{each.name}{each.specifier}" for each in found}


def required_by(wheel):
    info = next(each for each in InZip(wheel).iterdir() if each.name.endswith(".dist-info"))
    return holding_on(WINDOWS, PathDistribution(info).requires)


def install_into(folder, *arguments):
    shutil.rmtree(folder, ignore_errors=True)
    platform = ["--platform", "win_amd64", "--python-version", VERSION, "--only-binary", ":all:"]
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    subprocess.run([*pip, *platform, "--target", folder, *arguments], check=True)


def install_libraries(folder, wanted):
    locked = (ROOT / "constraints.txt").read_text().splitlines()
    pins = holding_on(WINDOWS, locked)
    # pip would leave out what the libraries need only on Windows.
    wanted = sorted(wanted | (pins - holding_on(LINUX, locked)))
    stamp, order = folder / "installed.txt", f"{wanted}\n{sorted(pins)}"
    if stamp.exists() and stamp.read_text() == order:
        return
    constraints = wine.HOME / "constraints.txt"
    constraints.write_text("\n".join(pins))
    install_into(folder, "-c", constraints, *wanted)
    stamp.write_text(order)


def install_as_a_student(wheel):
    """By Windows' own pip, which checks the requirements as Windows sees them and makes msweep.exe."""
    for old in [*LIBRARIES.glob("msweep-*.dist-info"), *(LIBRARIES / each.name for each in InZip(wheel).iterdir())]:
        shutil.rmtree(old, ignore_errors=True)
    with wine.running():
        wine.run(
            *wine.PYTHON, "-m", "pip", "install", "--no-index", "--no-compile", wine.windows_path(wheel), check=True
        )


def built(folder, *command):
    subprocess.run([*command, folder], cwd=ROOT, check=True)
    (wheel,) = folder.glob("*.whl")
    return wheel


def main():
    if missing := [program for program in ("wine", "micromamba") if not shutil.which(program)]:
        sys.exit(f"make test-windows needs {' and '.join(missing)} on the PATH; see docs/development.md")
    install_python()
    with tempfile.TemporaryDirectory() as folder:
        students = built(Path(folder, "students"), *MSWEEP, "bundle", "student", "--out")
        full = built(Path(folder, "full"), sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d")
        install_libraries(LIBRARIES, required_by(students) | {"pip"})
        install_as_a_student(students)
        install_libraries(wine.STAFF_LIBRARIES, required_by(full) - required_by(students))
        install_into(wine.FULL_WHEEL, "--no-deps", full)


if __name__ == "__main__":
    main()
