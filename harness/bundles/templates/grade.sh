#!/usr/bin/env bash
# Usage: grade.sh SUBMISSION RESULT [OPTION...]
# Grades a folder. Whatever happens, RESULT ends up holding a result, which may say "not graded".
set -u
here=$(cd "$(dirname "$0")" && pwd)
submission=$(realpath -m "$1") result=$(realpath -m "$2")
cat "$here/not-graded.txt" > "$result"

work=$(mktemp -d) || exit 0
trap 'rm -rf "$work" "$result.new"' EXIT
chmod 755 "$work"
cd "$work" || exit 0
umask 022
unset MSWEEP_RULES

in_time() { timeout --kill-after=5 "$(( SECONDS < @@seconds@@ ? @@seconds@@ - SECONDS : 1 ))" "$@"; }
# Isolated mode: no module is ever taken from the student's folder or from the environment.
with_libraries() { in_time "$python" -I -X utf8 -c "import sys; sys.path.insert(0, sys.argv.pop(1)); $1" "$work/lib" "${@:2}"; }
is_ready() { with_libraries 'import chardet, numpy, unicorn, harness.cli.grade' 2> /dev/null; }

python=${MSWEEP_VENV:-/opt/msweep}/bin/python
if [ ! -x "$python" ]; then
    # An old image may have a newer Python beside its own.
    for python in python3 python3.{14..10} ""; do
        "$python" -I -S -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2> /dev/null && break
    done
    if [ -z "$python" ]; then echo "msweep needs Python 3.10 or later, which this image lacks." >&2; exit 0; fi
fi
"$python" -I -m zipfile -e "$here/@@wheel@@" "$work/lib" || exit 0
if ! is_ready; then
    in_time "$python" -I -m pip install --quiet --disable-pip-version-check --target "$work/lib" \
        -r "$here/requirements.txt" >&2 || exit 0
fi

# Secrets travel through pipes, so that they are in no argument, variable or open file while student code runs.
give() {
    cat "$here/$1"
    if [ -n "${MSWEEP_DISPOSABLE:-}" ]; then rm -f "$here/$1"; fi
}
give rubric.toml | with_libraries 'from harness.cli import main; main()' \
    grade @@options@@ "${@:3}" --rubric /dev/stdin --jobs 1 -- "$submission" > "$result.new" \
    && mv -f "$result.new" "$result"
exit 0
