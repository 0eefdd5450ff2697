"""msweep as installed outside the checkout. Its dependencies are borrowed from this environment, to need no network."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support import FIXTURES, ROOT


def call(*command, cwd):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True, capture_output=True)


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_grades_all_three_languages(route, tmp_path):
    source, target, work = tmp_path / "source", tmp_path / "installed", tmp_path / "work"
    for package in ("asm", "backend", "harness", "solvers", "docs"):
        shutil.copytree(ROOT / package, source / package, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / file, source)
    if route == "wheel":
        call(sys.executable, "-m", "hatchling", "build", "-t", "wheel", cwd=source)
        [what] = (source / "dist").iterdir()
    else:
        call("git", "init", cwd=source)
        call("git", "add", ".", cwd=source)
        call("git", "-c", "user.name=Made Up", "-c", "user.email=made@up.invalid", "commit", "-m", "All", cwd=source)
        what = f"git+{source.as_uri()}"
    offline = ("--no-deps", "--no-index", "--no-build-isolation", "--no-compile")
    call(sys.executable, "-m", "pip", "install", *offline, "--target", target, what, cwd=tmp_path)
    shutil.rmtree(source)
    work.mkdir()

    def installed(*arguments):
        environment = os.environ | {"PYTHONPATH": str(target)}
        return subprocess.run(arguments, cwd=work, env=environment, check=True, capture_output=True, text=True).stdout

    assert installed(sys.executable, "-c", "import harness; print(harness.__file__)").startswith(str(target))
    command = target / "bin" / "msweep"
    assert "100 of 100" in installed(command, "grade", "baseline.asm")
    assert installed(command, "docs", "setup").startswith("# Setting up")
    if route == "wheel":
        assert "wrote Makefile" in installed(command, "init")
        assert "solved" in installed(command, "run", "one-square.c", "--html", "game.html")
        assert "solved" in installed(command, "run", FIXTURES / "solvers" / "one_square.py")
