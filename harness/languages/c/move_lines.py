"""Which line of a C solver made each move, from the line numbers in the compiler's assembly.

The source is built as it stands, so nothing that it declares, defines or includes can hide a call.
"""

import re

OPTIONS = ("-S", "-g", "-fno-lto", "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables")
# Makes glue.c look up the return addresses of each move in the table that `with_places` adds.
GLUE_OPTION = "-DMSWEEP_LINES"

_FILE = re.compile(rb'^[ \t]*\.file[ \t]+(\d+)[ \t]+(?:"[^"\n]*"[ \t]+)?"(?:\./)?([^"\n]*)"', re.MULTILINE)
# The end of a function has no line, and nor has the code of the libraries that follows the last one.
_LINE = re.compile(rb"^[ \t]*\.(?:loc[ \t]+(\d+)[ \t]+(\d+)|cfi_endproc)", re.MULTILINE)


def with_places(assembly: bytes, file: str) -> bytes:
    """Adds a label wherever the line changes, and a table of the labels with their lines: 0 outside `file`."""
    numbers_of_file = {number for number, name in _FILE.findall(assembly) if name == file.encode()}
    table: list[bytes] = []

    def labelled(found: re.Match[bytes]) -> bytes:
        label = b".Lmsweep%d" % len(table)
        table.append(b".dc.a %s, %s\n" % (label, found[2] if found[1] in numbers_of_file else b"0"))
        return b"%s:\n%s" % (label, found[0])

    code = _LINE.sub(labelled, assembly)
    return b"".join([code, b"\n.data\n.balign 8\n.globl msweep_places\nmsweep_places:\n", *table, b".dc.a 0, 0\n"])
