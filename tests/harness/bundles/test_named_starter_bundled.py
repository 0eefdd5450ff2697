import json

from tests.classes import BASELINE, write_tree
from tests.harness.bundles.hosting import enter, gradescope_root


def test_a_bundle_carries_the_starter_of_a_bundled_part(tmp_path):
    rubric = 'trials = 2\nseed = 8675309123\n[p1-2]\nstarter = "given/shell.asm"\n'
    write_tree(tmp_path, {"staff/r.toml": rubric, "staff/given/shell.asm": "main: jr $31\n"})
    gradescope_root(tmp_path, {"P1-2.asm": BASELINE}, "--rubric", tmp_path / "staff/r.toml", "--part", "P1-2")
    (tmp_path / "staff/given/shell.asm").unlink()
    enter(["./run_autograder"], tmp_path)
    assert json.loads((tmp_path / "results/results.json").read_text())["score"] >= 25
