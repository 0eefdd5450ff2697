"""A download in any system's layout, from made-up students."""

import json
import zlib
from calendar import timegm
from datetime import datetime, timezone
from pathlib import Path
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from tests.classes import write_tree, zipped

NOON = datetime(2026, 10, 12, 12, 0)


class Attempt(NamedTuple):
    # Contents by name.
    files: dict
    # To the minute, and in 2026 or later. Gradescope's export gives a naive time as UTC.
    time: datetime = NOON
    # Only Canvas says so.
    late: bool = False


class Person(NamedTuple):
    name: str
    # The id in Canvas, Brightspace and Moodle, and Gradescope's sid.
    number: int
    login: str
    # Oldest first. Moodle, Gradescope and a folder show only the last.
    attempts: tuple = ()

    @property
    def email(self):
        return f"{self.login}@example.edu"


def id_in(layout, person):
    if layout in ("blackboard", "folders"):
        return person.login
    return person.email if layout in ("autolab", "prairielearn") else str(person.number)


def write_download(layout, path, people):
    """Writes a zip if `path` ends in .zip, and otherwise a folder. Those without attempts are left out."""
    path, files = Path(path), download_files(layout, people)
    if path.suffix != ".zip":
        write_tree(path, files)
        return path
    path.parent.mkdir(parents=True, exist_ok=True)
    newest = max(attempt.time.timetuple()[:6] for person in people for attempt in person.attempts)
    with ZipFile(path, "w") as archive:
        for name, content in files.items():
            archive.writestr(ZipInfo(name, newest), content, ZIP_DEFLATED)
    return path


def download_files(layout, people):
    people = [person for person in people if person.attempts]
    files = {"index.html": "<html></html>"} if layout == "brightspace" else {}
    for person in people:
        attempts = list(enumerate(person.attempts, 1))
        for version, attempt in attempts[-1:] if layout in ("moodle", "gradescope", "folders") else attempts:
            files |= _entries(layout, person, attempt, version)
    if layout == "gradescope":
        files["assignment_77_export/submission_metadata.yml"] = "---\n" + "...\n".join(map(_metadata, people))
    return files


def _serial(person, attempt):
    """Grows with time, as a system's ids do, and is the same in every download."""
    minutes = (timegm(attempt.time.utctimetuple()) - timegm((2025, 1, 1, 0, 0, 0))) // 60
    return minutes * 100_000 + person.number % 100_000


def _entries(layout, person, attempt, version):
    time, serial, files = attempt.time, _serial(person, attempt), attempt.files
    if layout == "canvas":
        *given, family = person.name.lower().split()
        start = "".join(filter(str.isalnum, family + "".join(given))) + "_LATE" * attempt.late
        return {
            f"{start}_{person.number}_{serial}{zlib.crc32(name.encode()) % 1000:03}_{name}": content
            for name, content in files.items()
        }
    if layout == "autolab":
        return {f"{person.email}_{version}_handin.zip": zipped(files)}
    clock = f"{time.hour % 12 or 12}{time:%M} {'AM' if time.hour < 12 else 'PM'}"
    start = {
        "brightspace": f"{person.number}-2557369 - {person.name} - {time:%b} {time.day}, {time.year} {clock}/",
        "moodle": f"{person.name}_{person.number}_assignsubmission_file/",
        "blackboard": f"Project_1_{person.login}_attempt_{time:%Y-%m-%d-%H-%M-%S}_",
        "gradescope": f"assignment_77_export/submission_{serial}/",
        "prairielearn": f"{person.email}_1_minesweeper_1_{version}_{serial}_",
        "folders": f"{person.login}/",
    }[layout]
    entries = {start + name: content for name, content in files.items()}
    if layout == "blackboard":
        entries[f"{start[:-1]}.txt"] = f"Name: {person.name} ({person.login})\nAssignment: Project 1\n"
    return entries


def _metadata(person):
    attempt = person.attempts[-1]
    time = attempt.time.astimezone(timezone.utc) if attempt.time.tzinfo else attempt.time
    return f"""submission_{_serial(person, attempt)}:
  :submitters:
  - :name: {json.dumps(person.name, ensure_ascii=False)}
    :sid: '{person.number}'
    :email: {person.email}
  :created_at: {time:%Y-%m-%d %H:%M:%S}.000000000 Z
  :results:
    score: 0.0
"""
