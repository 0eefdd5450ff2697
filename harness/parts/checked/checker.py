"""A teacher's own judge of output. Whatever goes wrong in it is the grader's failure."""

import io
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from functools import lru_cache
from types import ModuleType

from harness.parts.checked.cases import Case
from harness.support.errors import GraderError
from harness.support.text import decode, one_line

_MOST_SECONDS = 10
_LONGEST_SENTENCE = 1000
_FORM = "def check(case, expected, printed)"


class _TooSlow(BaseException):
    """It is no Exception, so that a checker's own handlers let it pass."""


def complaint(path: str, code: bytes, case: Case, printed: str, is_confined: bool) -> str:
    """What the checker has against this output, or nothing."""
    if is_confined:
        from harness.parts.checked.found_checker import confined_verdict

        verdict = confined_verdict(path, code, case, printed, _MOST_SECONDS)
    else:
        check = loaded(path, code)
        # What a checker prints or raises may quote the case, and students can be shown both.
        with _running(path, f' on the case "{case.name}"', is_secret=case.hidden or bool(case.field)):
            verdict = check(case, case.stdout or "", printed)
    if verdict is None or verdict is True:
        return ""
    if verdict is False:
        return "The output is not right."
    if isinstance(verdict, str) and verdict.strip():
        return verdict[:_LONGEST_SENTENCE]
    what = "an empty string" if isinstance(verdict, str) else f"a value of type {type(verdict).__name__}"
    raise GraderError(f"the checker {path} must return True, None, False or a sentence, and returned {what}")


@lru_cache(maxsize=16)
def loaded(path: str, code: bytes) -> Callable[[Case, str, str], object]:
    # dataclasses looks a class's module up by name.
    module = sys.modules["msweep_checker"] = ModuleType("msweep_checker")
    with _running(path, "", is_secret=False):
        exec(compile(decode(code, path), path, "exec", dont_inherit=True), vars(module))
    check: Callable[[Case, str, str], object] | None = vars(module).get("check")
    if not callable(check):
        raise GraderError(f"the checker {path} lacks the function {_FORM}")
    return check


@contextmanager
def _running(path: str, when: str, is_secret: bool) -> Iterator[None]:
    prints = io.StringIO() if is_secret else sys.stderr
    try:
        with _time_limit(), redirect_stdout(prints), redirect_stderr(prints):
            yield
    except _TooSlow:
        raise GraderError(f"the checker {path} took more than {_MOST_SECONDS} s{when}") from None
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
        place = f", line {lines[-1]}," if lines else ""
        cause = type(error).__name__ + ("" if is_secret else f": {one_line(str(error))[:200]}")
        form = f" (its form is {_FORM})" if when and not lines else ""
        raise GraderError(f"the checker {path}{place} failed{when}: {cause}{form}") from None


@contextmanager
def _time_limit() -> Iterator[None]:
    """Only the main thread gets signals, and Windows has no such timer."""
    if not hasattr(signal, "setitimer") or threading.current_thread() is not threading.main_thread():
        yield
        return

    def stop(*_: object) -> None:
        raise _TooSlow

    handler = signal.signal(signal.SIGALRM, stop)
    timer = signal.setitimer(signal.ITIMER_REAL, _MOST_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, *timer)
        signal.signal(signal.SIGALRM, handler)
