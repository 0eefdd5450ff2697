#!/usr/bin/env bash
# Gradescope runs this once, when it builds the image.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
root=/autograder
if [ -f "$here/grade.sh" ]; then root=$(dirname "$here"); elif [ -f "$here/source/grade.sh" ]; then root=$here; fi

if ! { python3 -c 'import ensurepip' && echo '#include <stdio.h>' | gcc -E -; } > /dev/null 2>&1; then
    export DEBIAN_FRONTEND=noninteractive
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends gcc libc6-dev python3 python3-venv
fi
python3 -c 'import sys; sys.version_info >= (3, 10) or sys.exit("msweep needs Python 3.10: choose Ubuntu 22.04 or later")'

# Gradescope's own harness runs on the system's Python, which is left as it is.
umask 022
python3 -m venv "$root/venv"
"$root/venv/bin/python" -m pip install --quiet --disable-pip-version-check -r "$root/source/requirements.txt"
chmod -R go-rwx "$root/source"
