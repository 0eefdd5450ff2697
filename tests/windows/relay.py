"""Runs on Windows and stands for an editor, so that a server has Windows' pipes and not those of Linux.

It ends with the command's exit status, once every process that holds the command's stderr has ended.
"""

import os
import subprocess
import sys
import threading


def copy(source, target):
    with target:
        while data := source.read(65536):
            target.write(data)
            target.flush()


pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
server = subprocess.Popen(sys.argv[1:], bufsize=0, **pipes)
threading.Thread(target=copy, args=(sys.stdin.buffer.raw, server.stdin), daemon=True).start()
output = threading.Thread(target=copy, args=(server.stdout, sys.stdout.buffer))
output.start()
copy(server.stderr, sys.stderr.buffer)
output.join()
os._exit(server.wait())
