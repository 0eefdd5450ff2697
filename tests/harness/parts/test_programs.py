"""Cases in C and Python, below the rubric: what a program is given, and what comes back."""

import os
import shutil
import subprocess
import sys

import pytest

from harness.model.parts import Solver
from harness.model.rubric import default_limits
from harness.model.settings import Settings
from harness.parts.checked import c
from harness.parts.checked.program import Input, Job, built
from harness.support.confinement import OthersCode
from harness.support.errors import GraderError
from harness.trials.faults import FaultKind

LIMITS = default_limits()._replace(cpu_seconds=0.25, clock_seconds=0.4, memory_mib=128, output_kib=64)
HEADERS = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n"


def job_for(source, inputs=(), file="hw.c", staff=None, **more):
    solver = Solver("hw", file, "c" if file.endswith(".c") else "python", source)
    staff_files = {name: text.encode() for name, text in (staff or {}).items()}
    settings = Settings("course", LIMITS, require_sandbox=OthersCode())
    return Job(solver, settings, file, tuple(inputs), staff_files, **more)


def outcomes(source, *inputs, **more):
    with built(job_for(source, inputs, **more)) as program:
        assert program.diagnostics == []
        return [program.run(each) for each in inputs]


def complaints(source, *inputs, **more):
    with built(job_for(source, inputs, **more)) as program:
        return [(each.kind, each.line, each.message) for each in program.diagnostics]


@pytest.fixture
def compiles(monkeypatch):
    made, real = [], c.compile_c
    monkeypatch.setattr(c, "compile_c", lambda *arguments: made.append(arguments) or real(*arguments))
    return made


COPIERS = {
    "hw.c": HEADERS
    + """int main(int argc, char **argv) {
    int a, b;
    if (scanf("%d", &a) != 1 || fscanf(fopen(argv[1], "r+"), "%d", &b) != 1) return 9;
    fprintf(fopen(argv[2], "w"), "%d", a * b);
    puts("sum é");
    printf("%d\\n", a + b);
    return argc;
}""",
    "hw.py": """import sys
a, b = int(input()), int(open(sys.argv[1], "r+").read())
out = open(sys.argv[2], "w")
out.write(str(a * b))
if __name__ == "__main__":


    print("sum é")
    print(a + b)
sys.exit(len(sys.argv))""",
}


@pytest.mark.parametrize("file", COPIERS)
def test_a_whole_program(file):
    given = Input(("in.txt", "out.txt"), "3\n", {"in.txt": b"4"}, collect=("out.txt", "absent"))
    with built(job_for(COPIERS[file], [given], file)) as program:
        outcome = program.run(given)
        assert (outcome.stdout, outcome.exit, outcome.fault) == ("sum é\n7\n", 3, None)
        assert outcome.written == {"out.txt": b"12"}
        assert [program.printing_line(given, offset) for offset in (0, 5, 6, 8)] == [8, 8, 9, None]


GLOBALS = """#include <stdio.h>
static int A[] = {1, 2,
                  3}, spare[8] = {5};
const int scale = 2;
int n = sizeof A / sizeof *A, grid[2][2];
long long sum; float half; char name[8] = "x"; unsigned mask;
int main(void) {
    for (int i = 0; i < n; i++) sum += scale * A[i];
    half = sum / 10.0; grid[1][0] += spare[0];
    printf("%d %s %zu", __LINE__, name, sizeof spare / sizeof *spare);
}"""


def test_globals_are_set_and_read_with_one_build(compiles):
    read = dict.fromkeys(("sum", "half", "name", "grid", "mask")) | {"spare": 3}
    first, second = outcomes(
        GLOBALS,
        Input(given={"A": [-3, 0, 4], "name": "Ada", "spare": [7, 8], "grid": [[1, 2], [3, 4]], "mask": -1}, read=read),
        Input(given={"sum": [2**62 + 1]}, read={"sum": 1}),
    )
    values = {"sum": 2, "half": 0.2, "name": "Ada", "grid": [[1, 2], [10, 4]], "mask": 2**32 - 1, "spare": [7, 8, 0]}
    assert (first.values, first.stdout) == (values, "10 Ada 8")
    assert (second.values, len(compiles)) == ({"sum": 2**62 + 13}, 1)


def test_another_length_or_a_constant_is_built_anew(compiles):
    givens = [{"A": [1] * 5}, {"A": [2] * 5}, {"A": [9]}, {"A": []}, {"scale": -1}, {"name": "Ada Nobody"}]
    found = outcomes(GLOBALS, *(Input(given=given, read={"sum": 1}) for given in givens))
    assert [each.values["sum"] for each in found] == [10, 20, 18, 0, -6, 12]
    assert [each.stdout for each in found] == ["10 x 8"] * 5 + ["10 Ada Nobody 8"]
    assert len(compiles) == 6


def test_functions_are_called_by_their_own_types(compiles):
    source = """#include <stdio.h>
    int count;
    static double mean(const double values[], int n) { return (values[0] + values[n - 1]) / 2; }
    const char *from(const char *text, char letter) { while (*text != letter) text++; return text; }
    void note(unsigned short *items) { count = items[1]; printf("noted"); }
    long long twice(long long x) { return 2 * x; }"""
    calls = {"mean": ([1, 2.5], 2), "from": ("hello", "l"), "note": ([1, 2],), "twice": (-(2**61) - 1,)}
    found = outcomes(source, *(Input(call=name, arguments=each, read={"count": 1}) for name, each in calls.items()))
    assert [each.result for each in found] == [1.75, "llo", None, -(2**62) - 2]
    assert (found[2].stdout, found[2].values, len(compiles)) == ("noted", {"count": 2}, 1)


@pytest.mark.parametrize(
    ("file", "source"), [("hw.c", "int x = 1;\nint f(void) { return x; }"), ("hw.py", "x = 1\ndef f(): return x")]
)
def test_what_is_missing_fails_only_its_case(file, source):
    inputs = Input(call="f", given={"x": 5}), Input(call="secret"), Input(call="f", given={"unknown": 1})
    good, no_function, no_global = outcomes(source, *inputs, file=file)
    assert (good.result, good.fault) == (5, None)
    assert "secret" in no_function.fault.message
    assert "unknown" in no_global.fault.message


def test_no_build_holds_a_cases_values(compiles):
    outcomes(GLOBALS, Input(given={"A": [987654] * 3}), Input(given={"A": [987654] * 4}))
    assert len(compiles) == 2
    assert not any("987654" in str(files) for files, *_ in compiles)


def test_errors_and_warnings_are_only_the_students():
    secret = Input(call="secret", given={"hush": 1})
    assert [each[:2] for each in complaints("int main(void) {\nint unused;\n}", secret)] == [("warning", 2)]
    errors = complaints("int f(void) {\n  return 1;\n", secret)
    assert [each[:2] for each in errors] == [("error", 2)]
    assert not any(word in str(errors) for word in ("secret", "hush", "msweep"))
    assert complaints("int x;", Input()) == [("error", None, "the file does not define main")]


def test_staff_files_in_c():
    main = '#include <stdio.h>\n#include "hw.h"\nint main(void) { int unused; printf("%d", f(2)); }'
    staff = {"hw.h": "int f(int);", "main.c": main}
    assert outcomes('#include "hw.h"\nint f(int x) { return x + 1; }', Input(), staff=staff)[0].stdout == "3"
    assert complaints("int g;", Input(), staff=staff) == [("error", None, "the file does not define f")]
    with pytest.raises(GraderError, match=r"staff's file main\.c has an error at line 1"):
        complaints("int g;", Input(), staff={"main.c": "int main(void) { return }"})
    including = {"test.c": '#include "hw.c"\nint check(void) { return hidden; }'}
    assert outcomes("static int hidden = 4;", Input(call="check"), staff=including)[0].result == 4
    assert complaints("int other;", Input(call="check"), staff=including)[0][0] == "error"


def test_staff_files_and_globals_in_python():
    source = "x, y = 1, 2\nz = x + y\ndef f(items): return (z, *items)\nif __name__ == '__main__': print('own')"
    staff = {"main.py": "import hw\nprint(hw.z)", "driver.py": "import hw\ndef check(): return len(hw.f([1]))"}
    inputs = Input(given={"x": 10}, read={"z": 1}), Input(call="f", arguments=([4],)), Input(call="check")
    whole, called, driven = outcomes(source, *inputs, file="hw.py", staff=staff)
    assert (whole.stdout, whole.values) == ("12\n", {"z": 12})
    assert (called.stdout, called.result, driven.result) == ("", [3, 4], 2)


@pytest.mark.parametrize(
    ("file", "source", "lines"),
    [
        ("hw.c", "// qsort\n\n#include <string.h>\nvoid *f(void) {\n return qs\\\nort; }", [3, 5]),
        ("hw.c", "#define H <math.h>\n#include H", [2]),
        (
            "hw.c",
            'int index; char *s = "qsort";\nint abs(int x) { return x; } int main(void) { return abs(index); }',
            [],
        ),
        ("hw.py", "# sorted\nfrom statistics import median\nx = [1].sort()\nprint(sorted)", [2, 3, 4]),
        ("hw.py", "def sorted(sort): return sort\nsorted('statistics')", []),
    ],
)
def test_bans(file, source, lines):
    ban = ("qsort", "string.h", "index", "abs") if file == "hw.c" else ("sorted", "statistics", "sort")
    assert [line for kind, line, _ in complaints(source, Input(), file=file, ban=ban) if kind == "error"] == lines


MISBEHAVING = {
    "hw.c": HEADERS
    + """#include <unistd.h>
int deep(int n) { return n < 0 ? 0 : deep(n + 1) + 1; }
int main(int argc, char **argv) {
    printf("begun"); int n, *nowhere = 0;
    switch (argv[1][0]) {
    case 'c': return *nowhere;
    case 'r': return deep(0);
    case 'w': while (scanf("%d", &n) != 1) {}
    case 's': sleep(100);
    case 'f': for (;;) puts("more");
    case 'm': for (;;) memset(malloc(1 << 24), 1, 1);
    }
}""",
    "hw.py": """import sys, time
how = sys.argv[1]
print("begun", end="")

def deep(): deep()



if how == "c": 1 / 0
if how == "r": deep()
while how == "w" and not sys.stdin.readline(): pass
if how == "s": time.sleep(100)
while how == "f": print("more" * 99)
if how == "m": bytes(1 << 30)
""",
}


@pytest.mark.parametrize("file", MISBEHAVING)
def test_a_case_fails_alone(file):
    found = outcomes(MISBEHAVING[file], *(Input((how,)) for how in "crwsfm-"), file=file)
    crash, limit = FaultKind.CRASH, FaultKind.TIMEOUT
    kinds = [crash, crash, limit, limit, FaultKind.OUTPUT_LIMIT, FaultKind.MEMORY_LIMIT, None]
    assert [each.fault and each.fault.kind for each in found] == kinds
    assert [(each.fault.line, each.stdout) for each in found[:2]] == [(9, "begun"), (5, "begun")]
    assert not any(word in each.fault.text for each in found[:-1] for word in ("solver", "move", "field"))


def test_sanitizer_finds_errors_and_lost_blocks(compiles):
    source = """#include <stdio.h>
    #include <stdlib.h>
    char **kept;
    char *made(void) { return calloc(2, 1); }
    int main(int argc, char **argv) {
        char *block = malloc(24);
        printf("%p", (void *)fopen("out", "w"));
        switch (argv[1][0]) {
        case 'o': block[24] = 1; break;
        case 'l': return 0;
        case 'k': kept = malloc(8); *kept = block + 3; return 0;
        case 'e': exit(1);
        }
        free(block);
    }"""
    found = outcomes(source, *(Input((how,)) for how in "olke-"), Input(call="made"), sanitize=True)
    assert [each.memory_fault and each.memory_fault.line for each in found] == [9, 6, None, None, None, None]
    assert "outside a block" in found[0].memory_fault.message
    assert "24 bytes" in found[1].memory_fault.message
    assert not any(each.fault for each in found)
    assert ["-E" in arguments for _, arguments, *_ in compiles] == [False, True, False]


def test_a_program_reads_nothing_outside_its_folder(tmp_path):
    (secret := tmp_path / "answers.txt").write_text("42")
    source = HEADERS + 'int main(int argc, char **argv) { return !fopen(argv[1], "r"); }'
    assert outcomes(source, Input((str(secret),)))[0].exit == 1
    assert "PermissionError" in outcomes(f"open({str(secret)!r})", Input(), file="hw.py")[0].fault.message


@pytest.mark.parametrize("text", ["[", "[]", '{"values": {"x": 3}, "lines": ["a"], "result": "["}'])
def test_a_spoiled_report_is_the_programs_fault(text):
    source = f"import os\nos.write(3, {text.encode()!r})\nos._exit(0)"
    assert outcomes(source, Input(read={"x": 1}), file="hw.py")[0].values.get("x") is None


@pytest.mark.parametrize(
    ("file", "source", "call"),
    [
        ("hw.c", HEADERS + 'int x; int main(void) { int y; scanf("%d", &y); x += y;\nreturn *(int *)0; }', ""),
        ("hw.c", "int x;\nint f(int y) { x += y;\nreturn x; }", "f"),
        ("hw.py", "x = 0\nx += int(input())\n1 / 0", ""),
        ("hw.py", "x = 0\nx += int(input())\nx = x\nx = x", ""),
        ("hw.py", "x = 0\ndef f(y):\n    global x; x += y\n    x = x\n    return x", "f"),
    ],
)
def test_a_case_opens_in_a_debugger(file, source, call):
    if file == "hw.c" and not shutil.which("gdb"):
        pytest.skip("needs gdb")
    given = Input(stdin="34\n", given={"x": 1200}, call=call, arguments=(34,) * bool(call))
    script = f"""from tests.harness.parts.test_programs import *
from harness.parts.checked import c, python
given = {given!r}
{"c" if file == "hw.c" else "python"}.debug(job_for({source!r}, [given], {file!r}), given)"""
    steps = "" if "/ 0" in source or "*)0" in source else "next\n" * (1 if call else 2)
    commands = f"{steps}p x\nquit\n"
    done = subprocess.run([sys.executable, "-c", script], input=commands, capture_output=True, text=True, timeout=60)
    assert "1234" in done.stdout, done


def test_only_the_starters_headers():
    terms = {"ban": ("#include",), "starter": "#include <stdio.h> // printf\n"}
    assert complaints("#include <stdio.h>\n// #include <math.h>\nint main(void) {}", Input(), **terms) == []
    assert [each[:2] for each in complaints(HEADERS, Input(), **terms)] == [("error", 2)]


@pytest.mark.parametrize(("options", "shown"), [((), "1234"), (("--case", "first"), "5678")])
def test_debug_opens_the_named_or_the_failing_case(tmp_path, options, shown):
    case = '[[part.case]]\nname = "{}"\ncall = "f"\narguments = [{}]\nreturns = 5678\n'.format
    rubric = 'name = "H"\n[[part]]\nname = "A"\nfile = "A.py"\npoints = 1\n' + case("first", 5678) + case("next", 1234)
    (tmp_path / "r.toml").write_text(rubric)
    (tmp_path / "A.py").write_text("def f(x):\n    return x\n")
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"p -x\nquit\n")
    command = [sys.executable, "-m", "harness", "debug", "A.py", "--rubric", "r.toml", *options]
    try:
        done = subprocess.run(command, cwd=tmp_path, stdin=terminal, capture_output=True, text=True, timeout=60)
    finally:
        os.close(keyboard)
        os.close(terminal)
    assert f"-{shown}" in done.stdout, done
