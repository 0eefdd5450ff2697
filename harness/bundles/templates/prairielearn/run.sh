#!/usr/bin/env bash
# PrairieLearn runs this as /grade/tests/run.sh.
set -u
here=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$here")

mkdir -p "$root/results" "$root/student"
# Git keeps no permissions.
chmod 600 "$here"/rubric*
exec bash "$here/grade.sh" "$root/student" "$root/results/results.json"
