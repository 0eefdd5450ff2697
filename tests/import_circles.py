"""Fails if modules import each other in a circle. Imports inside functions and for type checking count too."""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

PACKAGES = ("asm", "backend", "harness", "solvers")


def circles(imports):
    """`imports` has the set that each module imports. Each circle is broken once it is found, to find the next."""
    while True:
        try:
            return TopologicalSorter(imports).prepare()
        except CycleError as error:
            circle = error.args[1][::-1]
            imports[circle[0]].remove(circle[1])
            yield " -> ".join(circle)


if __name__ == "__main__":
    graph = grimp.build_graph(*PACKAGES, cache_dir=None)
    found = list(circles({each: graph.find_modules_directly_imported_by(each) - {each} for each in graph.modules}))
    sys.exit("\n".join(["These modules import each other:", *found]) if found else 0)
