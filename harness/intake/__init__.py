"""From folders and archives to the files that are graded. Nothing is ever unpacked under its own name."""

import os
import re

# Some of these cannot be read, and are known so that a message can say so. Canvas calls a second a.tar.gz a.tar-1.gz.
ARCHIVE_ENDING = re.compile(r"\.(zip|rar|7z|tar|tgz|txz|tbz2?|tzst|tar(-[-\w]+)?\.(gz|xz|bz2|zst))$", re.IGNORECASE)


def holds_files(name: str) -> bool:
    return os.path.isdir(name) or bool(ARCHIVE_ENDING.search(name))
