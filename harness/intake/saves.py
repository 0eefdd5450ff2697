"""Noticing saves. Looking by name, again and again, works for every editor, and on shared and mounted folders too."""

import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

from harness.intake.entries import folder_entries
from harness.intake.names import Fit, read_name
from harness.model.rubric import Rubric
from harness.support.errors import InputError
from harness.support.languages import language_of

_SHORTEST_PAUSE = 0.1
# In a large folder, looking takes no more than about a tenth of the time.
_PAUSE_TO_LOOKING = 10


class Saves:
    """Of the named files, and of the sources and archives in the named folders."""

    def __init__(self, names: Iterable[str], rubric: Rubric) -> None:
        self._names, self._rubric = list(names), rubric
        self.pause = _SHORTEST_PAUSE
        self._seen, self._has_happened = self._stamps(), False

    def include(self, names: Iterable[str]) -> None:
        """Watches these files too from now on."""
        for name in set(names) - set(self._names):
            self._names.append(name)
            self._seen[name] = _stamp(name)

    def happened(self) -> bool:
        """Whether anything was saved since the last wait, even if that has been undone."""
        self._has_happened = self._has_happened or self._stamps() != self._seen
        return self._has_happened

    def wait(self) -> None:
        """Returns once a save has been left alone for a moment, since an editor may take several steps."""
        while not self.happened():
            time.sleep(self.pause)
        latest = self._stamps()
        while self._has_happened:
            time.sleep(self.pause)
            self._seen, latest = latest, self._stamps()
            self._has_happened = latest != self._seen

    def _stamps(self) -> dict[str, object]:
        start = time.process_time()
        stamps: dict[str, object] = {}
        for name in self._names:
            try:
                stamps[name] = list(self._sources_in(name)) if os.path.isdir(name) else _stamp(name)
            except InputError as error:
                stamps[name] = str(error)
            if self._rubric.has_own_parts and language_of(name) == "c":
                stamps |= {str(header): _stamp(str(header)) for header in Path(name).parent.glob("*.h")}
        self.pause = max(_SHORTEST_PAUSE, _PAUSE_TO_LOOKING * (time.process_time() - start))
        return stamps

    def _sources_in(self, folder: str) -> Iterator[object]:
        for entry in folder_entries(Path(folder), self._rubric.limits.archive_entries):
            name = entry.path[-1]
            reading = read_name(name, self._rubric.kinds)
            # A page, a log or an editor's backup is no source, even if it is named after a part.
            is_source = language_of(name) or (reading and (reading.fit != Fit.NAME_ONLY or "." not in name))
            if is_source or entry.is_archive or (self._rubric.has_own_parts and name.endswith(".h")):
                yield entry.path, entry.size, entry.modified, _stamp(os.path.join(folder, *entry.path))


def _stamp(name: str) -> object:
    try:
        status = os.stat(name)
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
