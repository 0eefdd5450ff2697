#!/usr/bin/env bash
# Autolab reads the scores from the last line printed, with stderr merged in.
set -u
job=$PWD here=$PWD/msweep
mkdir -p "$here/handin"
find . -mindepth 1 -maxdepth 1 ! -name msweep ! -name autograde.tar ! -name Makefile ! -name autograde-Makefile \
    ! -name Dockerfile ! -name requirements.txt ! -name scoreboard.json -exec cp -R {} "$here/handin" ';'

# Tango does not run this as root, so student code is the same user, and the seed must be in no file by then.
# A folder that still has autograde-Makefile is the staff's own copy, and keeps its archive.
chmod 600 "$job/autograde.tar"
if [ "$(id -u)" != 0 ] && [ ! -e autograde-Makefile ]; then rm -f "$job/autograde.tar"; fi
MSWEEP_DISPOSABLE=1 bash "$here/grade.sh" "$here/handin" "$here/result.txt" 2>&1

cat "$here/result.txt"
rm -rf "$here"
exit 0
