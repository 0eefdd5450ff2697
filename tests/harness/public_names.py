"""Lists what another program can depend on: commands, options, API parameters and the keys of JSON documents.

Run as a script with a release first on PYTHONPATH, it prints that release's list for fixtures/releases/.
"""

import inspect
import json
import os
import sys
from contextlib import redirect_stdout, suppress
from importlib import import_module
from io import BytesIO, TextIOWrapper
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import click

import harness
import harness.cli
from harness.assignments.registry import read_rubric

FIXTURES = Path(__file__).resolve().parents[2] / "fixtures"
FEW = "--trials 2 --seed 1"
REPEATS = "{fixtures}/recordings/mips/sweep-flags-twice.asm"
FAILS = "{fixtures}/recordings/mips/sweep-guesses-early.asm"
PRINTING_JSON = {
    "asm": ["asm baseline.asm --format json", "asm {fixtures}/cases/assembly/tips.asm --format json"],
    "run": [
        f"run {FAILS} --seed 1 --format json",
        "run {fixtures}/misbehaving/raises.py --seed 1 --format json",
    ],
    "grade": [
        f"grade baseline.asm one-square {FEW} --format json --profile",
        f"grade {REPEATS} {{fixtures}}/misbehaving/syntax-error.c {FEW} --format json",
        f"grade {FAILS} {FEW} --format json",
        "grade {fixtures}/cases/console/wrong-zero.c --format json",
    ],
    **{name: [f"grade {FAILS} {FEW} --format {name}"] for name in ("gradescope", "prairielearn", "autolab")},
    "arena": ["arena one-square knowledge --games 2 --seed 1 --jobs 1 --format json"],
    "hint": ["hint position.txt --mines 3 --format json"],
}


def output_of(line):
    arguments = [word.format(fixtures=FIXTURES) for word in line.split()]
    stdout = TextIOWrapper(BytesIO(), encoding="utf-8")
    with patch.object(sys, "argv", ["msweep", *arguments]), redirect_stdout(stdout), suppress(SystemExit):
        harness.cli.main()
    stdout.flush()
    return stdout.buffer.getvalue().decode()


def key_paths(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            # Numbers, as of registers, are data.
            inner_path = f"{path}.{'N' if key.isdigit() else key}"
            yield inner_path
            yield from key_paths(inner, inner_path)
    elif isinstance(value, list):
        for inner in value:
            yield from key_paths(inner, f"{path}[]")


def option_names():
    group = harness.cli._group
    context = click.Context(group)
    commands = {name: group.get_command(context, name) for name in group.list_commands(context)}
    for name, command in {**commands, "msweep": group, "P-S-V": import_module("harness.cli.course").command}.items():
        yield f"option {name}"
        for parameter in (each for each in command.get_params(context) if "--help" not in each.opts):
            for spelling in parameter.opts if isinstance(parameter, click.Option) else ["ARGUMENT"]:
                yield f"option {name} {spelling}"
                # The rubric checks the names of parts.
                parts = [kind.name for kind in read_rubric().kinds] if parameter.name == "parts" else ()
                choices = getattr(parameter.type, "choices", parts)
                yield from (f"option {name} {spelling} {choice}" for choice in choices)


def api_names():
    for name in harness.__all__:
        yield f"api {name}"
        if inspect.isfunction(function := getattr(harness, name)):
            for each in inspect.signature(function).parameters.values():
                yield f"api {name} {each.replace(annotation=each.empty)!s} ({each.kind.description})"


def json_names():
    """Writes into the current folder."""
    Path("position.txt").write_text("1*2*xx\n")
    for name, lines in PRINTING_JSON.items():
        for line in lines:
            text = output_of(line)
            # Autolab reads only the last line.
            yield from key_paths(json.loads(text.splitlines()[-1] if name == "autolab" else text), f"json {name} ")


def class_names():
    """Writes into the current folder."""
    for student, file in (("ada", FAILS), ("bo", REPEATS)):
        Path("download", student).mkdir(parents=True)
        Path("download", student, "P1-2.asm").write_bytes(Path(file.format(fixtures=FIXTURES)).read_bytes())
    output_of(f"class download --out out {FEW} --jobs 1")
    for column in Path("out/grades.csv").read_text(encoding="utf-8-sig").splitlines()[0].split(","):
        yield f"class grades.csv {column}"
    for path in Path("out/results").glob("*.json"):
        yield from key_paths(json.loads(path.read_text(encoding="utf-8")), "class results ")


LISTS = {"option": option_names, "api": api_names, "json": json_names, "class": class_names}

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        print("\n".join(sorted({name for names in LISTS.values() for name in names()})))
