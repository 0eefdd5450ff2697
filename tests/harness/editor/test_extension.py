import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.bundles.wheel import student_wheel
from harness.editor.vscode.vsix import EXTENSION_NAME
from harness.support.version import VERSION
from tests.support import msweep


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Packed by the students' copy of msweep."""
    folder = tmp_path_factory.mktemp("student")
    (folder / "wheel.zip").write_bytes(student_wheel())
    zipfile.ZipFile(folder / "wheel.zip").extractall(folder)
    subprocess.run([sys.executable, "-m", "harness", "extension", "--out", "out"], cwd=folder, check=True)
    with zipfile.ZipFile(folder / "out" / EXTENSION_NAME) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def test_the_extension_holds_all_that_its_manifests_and_scripts_name(files):
    package = json.loads(files["extension/package.json"])
    identity = ElementTree.fromstring(files["extension.vsixmanifest"]).find(".//{*}Identity")
    assert identity.get("Version") == package["version"] == VERSION
    for name in re.findall(r'"\./([\w.-]+)"', "".join(files.values())):
        assert {f"extension/{name}", f"extension/{name}.js"} & set(files), name
    scripts = "".join(text for name, text in files.items() if name.endswith(".js"))
    assert all(re.match(r"\./|node:|vscode$", name) for name in re.findall(r'require\("(.*?)"\)', scripts))
    registered = set(re.findall(r'registerCommand\("(.*?)"', scripts))
    assert registered == {each["command"] for each in package["contributes"]["commands"]}


def test_the_extension_claims_no_ending_and_takes_no_setting_from_a_workspace(files):
    contributes = json.loads(files["extension/package.json"])["contributes"]
    assert set(contributes["languages"][0]) == {"id", "aliases", "configuration"}
    assert {each["scope"] for each in contributes["configuration"]["properties"].values()} == {"machine"}
    assert {542, 567, 568} < set(json.loads(files["extension/facts.json"])["interrupts"])


def test_the_extension_does_not_name_its_packers_home(tmp_path):
    home = Path(sys.executable).parents[1]
    msweep("bundle", "vscode", "--out", tmp_path, env={"HOME": str(home)})
    with zipfile.ZipFile(tmp_path / EXTENSION_NAME) as archive:
        assert json.loads(archive.read("extension/facts.json"))["python"] == f"~/bin/{Path(sys.executable).name}"


def test_bundle_vscode_replaces_only_an_earlier_extension(tmp_path):
    out = tmp_path / "course.vsix"
    assert [msweep("bundle", "vscode", "--out", out).returncode for _ in range(2)] == [0, 0]
    out.write_text("jr $31\n")
    assert "holds source code" in msweep("bundle", "vscode", "--out", out).stderr
    assert out.read_text() == "jr $31\n"
    assert "takes no --seed" in msweep("bundle", "vscode", "--out", tmp_path, "--seed", 1).stderr
