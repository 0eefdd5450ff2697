"""Solvers with known faults, and their results."""

import base64
import json
import re
import zlib
from functools import cache

from harness.assignments.registry import read_rubric
from harness.grading.results import STEPS_IN_FEEDBACK, STEPS_ON_A_PAGE, examined, measure, score_parts
from harness.intake.solvers import solver_from_text
from harness.languages.assembly.attempt import Attempt
from harness.languages.assembly.run import Run
from harness.model.plan import make_plan
from harness.model.settings import Keep, Settings
from harness.reports import as_html
from tests.support import FIXTURES, ROOT

RUBRIC = read_rubric()
FIELD = 0x210281090C860059
BASELINE = (ROOT / "solvers" / "baseline.asm").read_text(encoding="utf-8")
# Guesses after one sweep, even if that sweep made another move possible.
HASTY = re.sub(r".*bne +\$13, \$0, Sweep.*", "", BASELINE)
assert HASTY != BASELINE

LONG_WAIT = (FIXTURES / "cases/assembly/long-wait.asm").read_text(encoding="utf-8")
VERY_SLOW = (FIXTURES / "cases/assembly/very-slow.asm").read_text(encoding="utf-8")

MARKUP = "</script><img src=x onerror=alert(1)><!--"

READS_UNDEFINED_WORD = """\
.data
Table:  .alloc 2
.text
        addi $5, $0, -2
        sw   $5, Table($0)
        addi $6, $0, 7
        sb   $6, Table($0)
        addi $6, $0, 4
        lw   $7, Table($6)
        jr   $31
"""

# Flags the safe square 1 after 600,000 instructions, and then counts for ever.
LATE_FLAG_THEN_ENDLESS = """\
.data
Early:  .alloc 1
Count:  .alloc 1
.text
        swi  567
        addi $2, $0, 0
        addi $3, $0, -1
        swi  568
        sw   $1, Early($0)
        addi $5, $0, 300
        addi $6, $0, 1000
        mult $5, $6
        mflo $5
Wait:   addi $5, $5, -1
        bne  $5, $0, Wait
        addi $2, $0, 1
        addi $3, $0, 1
        swi  568
Spin:   addi $5, $5, 1
        sw   $5, Count($0)
        j    Spin
"""

# Every value and address is noise, so its trace hardly compresses.
NOISY = """\
        addi $5, $0, 12345
        lui  $6, 0x41C6
        ori  $6, $6, 0x4E6D
Again:  multu $5, $6
        mflo $5
        mfhi $7
        xor  $5, $5, $7
        addi $5, $5, 12345
        srl  $8, $5, 14
        sll  $8, $8, 2
        sw   $7, 0($8)
        j    Again
"""

# The same, with a move on another square after every 500 stores.
NOISY_WITH_MOVES = "swi 567\naddi $3, $0, 0\naddi $9, $0, 0\n" + NOISY.replace(
    "j    Again",
    "addi $9, $9, 1\nslti $2, $9, 500\nbne $2, $0, Again\naddi $9, $0, 0\nandi $2, $7, 63\nswi 568\nj Again",
)


def games_in(html):
    blocks = re.findall(r'<script type="text/plain"[^>]*>(.*?)</script>', html)
    return [game for block in blocks for game in json.loads(zlib.decompress(base64.b64decode(block)))["games"]]


# Results are shared between tests, which must not change them.
@cache
def played(source, file="P1-2.asm", field=FIELD, puzzle=""):
    rubric = read_rubric(None, puzzle)
    plan = make_plan(rubric, fields=(field,))._replace(keep=Keep.WHOLE_TRIALS)
    return score_parts([measure(solver_from_text(file, source, rubric), plan)], plan.rubric)


@cache
def graded(source, file="P1-2.asm", trials=20, seed=3, rules="handout"):
    plan = make_plan(RUBRIC._replace(rules=rules), trials=trials, seed=seed)
    return score_parts([measure(solver_from_text(file, source, RUBRIC), plan, with_profile=True)], plan.rubric)


def c_part(trials, source="int x;\n", **others):
    return RUBRIC.kind("P1-1").part_type("P1-1", "P1-1.c", "c", source, trials=list(trials), **others)


def run_of(result, **options):
    kind, part, *_ = result.parts[0]
    settings = Settings(result.rubric.rules, result.rubric.limits, Keep.WHOLE_TRIALS)
    return Run(Attempt(part.source, kind.puzzle, settings), **options)


def run_page(result):
    return as_html.run_page(examined(result))


def grade_page(result, feedback=None):
    return as_html.grade_page(examined(result, STEPS_IN_FEEDBACK if feedback else STEPS_ON_A_PAGE), feedback)
