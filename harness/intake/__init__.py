"""From folders and archives to the files that are graded. Nothing is ever unpacked under its own name."""

import os
import re

ARCHIVE_ENDING = re.compile(r"\.(zip|tar|tgz|tar(-[-\w]+)?\.gz)$", re.IGNORECASE)


def holds_files(name: str) -> bool:
    return os.path.isdir(name) or bool(ARCHIVE_ENDING.search(name))
