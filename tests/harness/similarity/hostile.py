"""Sources that are made to be slow, by language and name. Each function takes a size in bytes."""


def _repeated(unit, before="", after=""):
    return lambda size: before + unit * (size // len(unit)) + after


def _numbered(template, before="", after=""):
    def source(size):
        count = size // len(template.format(99999, 99999))
        return before + "".join(template.format(number, number + 1) for number in range(count)) + after

    return source


_MAIN = "int a, b; int main() {"
HOSTILE = {
    "asm": {
        "one long word": _repeated("ab"),
        "branches into one another": _numbered("L{0}: addi $5, $5, 1\nbne $5, $6, L0\nswi 568\n", after="jr $31"),
        "calls that double": _numbered("L{0}: jal L{1}\njal L{1}\njr $31\n"),
        "comments": _numbered("# remark number {0} about something\n", after="jr $31"),
        "blank lines": _repeated("\n", after="jr $31"),
        "commas": _repeated(",", "add $5"),
    },
    "c": {
        "open brackets": _repeated("(", _MAIN),
        "open braces": _repeated("{", _MAIN),
        "open comments": _repeated("/* "),
        "open quotes": _repeated('"\\'),
        "soup": _repeated("a ) int * [ ; else , ( x ? "),
        "declarations or products": _repeated("a * b (c) ", _MAIN),
        "one long sum": _repeated("a + ", _MAIN + "return ", "1; }"),
        "macros that double": _numbered("#define M{1} M{0} M{0}\n", after="int a = M40;"),
        "calls that double": _numbered("int f{1}() {{ return f{0}() + f{0}(); }}\n", after="int main() { f40(); }"),
        "assignments that double": lambda size: _MAIN + "a[" * 60 + "0" + "]++" * 60 + ";}" + " " * size,
        "jumps backward": _numbered("L{1}: if (a++ > b) goto L{0}; b += f(a);\n", _MAIN, "}"),
        "many writers": _numbered("if (f(a)) a = {0};\n", _MAIN, "}"),
        "one long number": _repeated("9", "int a = ", ";"),
    },
    "python": {
        "open brackets": _repeated("("),
        "one long sum": _repeated("a + ", "b = ", "1"),
        "one long chain": _repeated("a.", "b = ", "c"),
        "open quotes": _repeated("\"\"\"'''"),
        "one long format": _repeated("{a}", 'b = f"', '"'),
        "many writers": _numbered("if f(a): a = {0}\n"),
        "comparisons that double": lambda size: "f(" + "1 < (" * 60 + "a" + ") < 2" * 60 + ")\n" + "\n" * size,
        "one long number": _repeated("f", "a = 0x"),
        "odd characters": _repeated("\0\ud800\u202e\x1b"),
    },
}
