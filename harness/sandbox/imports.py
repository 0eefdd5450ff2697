"""What confined Python can import: the standard library and numpy."""

import os
import re
import sys
from importlib import import_module

from harness.sandbox.folders import open_to_others

# Loaded once for all games if the source names them. None of these does anything when imported.
_WORTH_LOADING = (
    "bisect", "collections", "copy", "dataclasses", "decimal", "enum", "fractions", "functools", "heapq", "itertools",
    "json", "logging", "math", "operator", "pprint", "queue", "statistics", "string", "time", "typing",
)  # fmt: skip


class ImportPaths:
    FIRST_DESCRIPTOR = 100

    def __init__(self, source: str, numpy_folder: str) -> None:
        # The last entry is where msweep itself was found.
        del sys.path[-1]
        words = set(re.findall(r"\w+", source))
        for name in words.intersection(_WORTH_LOADING):
            import_module(name)
        self._folders = [path for path in sys.path if os.path.isdir(path)]
        self.readable = [*self._folders, os.path.join(sys.base_prefix, "lib")]
        if "numpy" in words and numpy_folder:
            sys.path.append(os.path.dirname(numpy_folder))
            import_module("numpy.random")
            del sys.path[-1]
            self._folders.append(numpy_folder)
            self.readable += [numpy_folder, f"{numpy_folder}.libs"]

    def restrict(self, as_another_user: bool) -> None:
        """Python may be installed in a home folder that is closed to others. An open descriptor leads past that."""
        aliases = {}
        if as_another_user and os.path.isdir("/proc/self/fd"):
            for number, folder in enumerate(self._folders, self.FIRST_DESCRIPTOR):
                if not open_to_others(folder):
                    if number >= os.sysconf("SC_OPEN_MAX"):
                        raise OSError("the host allows too few open files (ulimit -n)")
                    descriptor = os.open(folder, os.O_PATH)
                    aliases[folder] = f"/proc/self/fd/{os.dup2(descriptor, number)}"
                    os.close(descriptor)

        def reachable(path: str) -> str:
            folder = max((each for each in aliases if f"{path}/".startswith(f"{each}/")), key=len, default=None)
            return aliases[folder] + path.removeprefix(folder) if folder else path

        sys.dont_write_bytecode = True
        sys.path[:] = map(reachable, sys.path)
        for module in list(sys.modules.values()):
            if isinstance(paths := getattr(module, "__dict__", {}).get("__path__"), list):
                paths[:] = map(reachable, paths)
