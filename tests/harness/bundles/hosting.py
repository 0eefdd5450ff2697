"""Making a bundle, and running it as its platform would."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

from click.testing import CliRunner

from harness.cli.bundle import command as bundle_command
from tests.classes import write_tree


def bundle(*arguments):
    done = CliRunner().invoke(bundle_command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def enter(command, cwd, python=sys.executable, **variables):
    """The platform's python3 has the libraries, and pip may fetch nothing."""
    path = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"PATH": path, "PIP_NO_INDEX": "1", "PIP_CONFIG_FILE": os.devnull, **variables}
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, cwd=cwd, env=environment, text=True, check=True, timeout=170, **merged).stdout


def gradescope_root(root, files, *options):
    bundle("gradescope", "--out", root / "upload.zip", *options)
    zipfile.ZipFile(root / "upload.zip").extractall(root / "source")
    (root / "upload.zip").unlink()
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    write_tree(root / "submission", files)
