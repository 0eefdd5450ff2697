"""One case in pdb, unconfined. Its arguments are the case's folder, and the file there that holds the order."""

import io
import os
import pdb
import pickle
import sys
import traceback
from types import FrameType

from harness.languages.python.case_child import Order, Sources, Unfit, module_for, perform


class _InTheFile(pdb.Pdb):
    """Steps only through the student's file."""

    file = ""

    def stop_here(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename == self.file and super().stop_here(frame)

    def user_call(self, frame: FrameType, argument_list: object) -> None:
        """The first line is a better place to stop than the call before it."""

    def break_anywhere(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename == self.file


def main(folder: str, name: str) -> None:
    os.chdir(folder)
    with open(name, "rb") as file:
        fields, stdin, crashes = pickle.load(file)
    order = Order(*fields)
    # The program reads the case's input, and pdb the terminal.
    debugger = _InTheFile(stdin=sys.stdin, stdout=sys.stdout)
    debugger.file = order.file
    sys.stdin = io.TextIOWrapper(io.BytesIO(stdin.encode()), "utf-8")
    loaded = (order, module_for(order), Sources(order))
    try:
        if crashes:
            perform(*loaded)
        elif order.call:
            perform(*loaded, debugger.runcall)
        else:
            debugger.runcall(perform, *loaded)
    except Unfit as unfit:
        print(unfit)
    except Exception as error:
        print(*traceback.format_exception_only(error), sep="", end="")
        debugger.reset()
        debugger.interaction(None, error.__traceback__)


if __name__ == "__main__":
    main(*sys.argv[1:])
