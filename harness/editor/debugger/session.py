"""One debugging session: a method for each request."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, NamedTuple, NoReturn

from asm.diagnostics import Remark, Token
from asm.program import Assembly, place_of
from harness.editor.debugger.breakpoints import Breakpoints, logged
from harness.editor.debugger.console import END_OF_INPUT, Keyboard, Screen
from harness.editor.debugger.debuggee import MOTIONS, Debuggee, Motion
from harness.editor.debugger.launch import ConsoleLaunch, Launch, launched
from harness.editor.debugger.panel import Panel
from harness.editor.debugger.protocol import Client, Connection, Request, path_of
from harness.editor.debugger.variables import Variables, places_named
from harness.languages.assembly.stepper import Stepper
from harness.reports.as_text import run_text
from harness.reports.view import Json
from harness.support.child_process import private_streams
from harness.support.errors import GraderError, InputError
from harness.support.json_values import optional, required
from harness.support.text import printable

_THREAD = 1
_MOST_FRAMES = 1000
_PAST_ANY_END = 1 << 62
# As `msweep sim` has it.
_FAULTED = 107
# A motion that is quicker than this is never interrupted, so requests that are sent in a row are served in order.
_PATIENCE = 0.2
_CAPABILITIES = (
    "supportsConfigurationDoneRequest",
    "supportsConditionalBreakpoints",
    "supportsDataBreakpoints",
    "supportsDelayedStackTraceLoading",
    "supportsEvaluateForHovers",
    "supportsExceptionInfoRequest",
    "supportsLogPoints",
    "supportsStepBack",
    "supportsValueFormattingOptions",
)

# How long the requests before a disconnect may still take.
_SECONDS_TO_FINISH = 1


class _Interrupted(Exception):
    """A request has come during a long motion."""


class _Debugged(NamedTuple):
    launch: Launch | ConsoleLaunch
    stepper: Stepper
    walk: Debuggee
    variables: Variables
    panel: Panel | None
    screen: Screen

    @property
    def waiting_keyboard(self) -> Keyboard | None:
        """The keyboard, if the run as it is played so far ends with a read from it."""
        keyboard = self.launch.keyboard if isinstance(self.launch, ConsoleLaunch) else None
        return keyboard if keyboard and keyboard.is_wanted else None


class Session:
    def __init__(
        self,
        connection: Connection,
        requests: SimpleQueue[Request | None],
        rules: str | None = None,
        dialect: str | None = None,
    ) -> None:
        self._connection, self._requests, self._rules = connection, requests, rules
        self._client, self._dialect = Client(), dialect
        self._breakpoints = Breakpoints(self._client, dialect)
        self._launched: _Debugged | None = None
        self._is_configured = False
        # What starts the program, once it is both launched and configured.
        self._beginning: Callable[[], Json | None] | None = None
        # The motion that has been asked for and has not ended. It returns why it stopped, or None at the end.
        self._motion: Callable[[], Json | None] | None = None
        # The motion that goes on once a line has been typed.
        self._after_input: Callable[[], Json | None] | None = None
        # Where a pause leaves it.
        self._reached = 0
        # The first step whose logpoints the motion prints. None if it is a jump, which prints none.
        self._logs_from: int | None = None
        self._events: list[tuple[str, Json]] = []
        self._handlers: dict[str, Callable[[Any], Json | None]] = {
            "initialize": self._initialize,
            "launch": self._launch,
            "configurationDone": self._configuration_done,
            "setBreakpoints": self._set_breakpoints,
            "setExceptionBreakpoints": lambda _: None,
            "dataBreakpointInfo": self._data_breakpoint_info,
            "setDataBreakpoints": self._set_data_breakpoints,
            "threads": lambda _: {"threads": [{"id": _THREAD, "name": "program"}]},
            "stackTrace": self._stack_trace,
            "scopes": lambda _: {"scopes": self._debugged.variables.scopes()},
            "variables": self._variables,
            "evaluate": self._evaluate,
            "exceptionInfo": self._exception_info,
            "pause": self._pause,
            "terminate": self._terminate,
            "msweep/goTo": self._go_to,
            "msweep/toggleHex": self._toggle_hex,
            **{command: partial(self._move, motion) for command, motion in MOTIONS.items()},
        }

    def serve(self) -> None:
        """Until None comes in place of a request."""
        while request := self._requests.get():
            self._serve(request)

    def _serve(self, request: Request) -> None:
        try:
            if request.command not in self._handlers:
                raise InputError(f"msweep does not serve the request {request.command[:60]!r}")
            self._connection.answer(request, self._handlers[request.command](request.arguments))
        except Exception as error:
            self._connection.refuse(request, _reason(error))
        self._tell_all()
        try:
            self._go_on()
        except Exception as error:
            self._print(f"msweep: {_reason(error)}\n", "stderr")
            self._terminate({})
        self._tell_all()

    @property
    def _debugged(self) -> _Debugged:
        if not self._launched:
            raise InputError("no program has been launched")
        return self._launched

    # Events wait until their request has its answer.

    def _tell(self, event: str, **body: Any) -> None:
        self._events.append((event, body))

    def _tell_all(self) -> None:
        for event, body in self._events:
            self._connection.tell(event, **body)
        self._events.clear()

    def _print(self, text: str, category: str = "stdout") -> None:
        self._tell("output", category=category, output=printable(text))

    # Starting.

    def _initialize(self, arguments: Any) -> Json:
        starts = (int(optional(arguments, name, True)) for name in ("linesStartAt1", "columnsStartAt1"))
        self._client = Client(next(starts), next(starts), optional(arguments, "pathFormat", "") == "uri")
        if not self._launched:
            self._breakpoints = Breakpoints(self._client, self._dialect)
        self._tell("initialized")
        return dict.fromkeys(_CAPABILITIES, True)

    def _launch(self, arguments: Any) -> None:
        if self._launched:
            raise InputError("a program has been launched already")
        only_runs, stops_on_entry = optional(arguments, "noDebug", False), optional(arguments, "stopOnEntry", False)
        launch = launched(arguments, self._rules, self._dialect)
        debugged = self._in_console(launch) if isinstance(launch, ConsoleLaunch) else self._on_a_field(launch)
        self._launched, stepper = debugged, debugged.stepper
        for each in self._breakpoints.attach(launch.path, stepper):
            self._tell("breakpoint", reason="changed", breakpoint=each)
        if only_runs:
            self._motion = partial(stepper.go_to, _PAST_ANY_END)
            return
        if isinstance(launch, Launch):
            self._print(f"{launch.view.facts(stepper.trial)[0]}\n", "console")
        self._beginning = partial(debugged.walk.begin, stops_on_entry)

    def _in_console(self, launch: ConsoleLaunch) -> _Debugged:
        assembly = launch.attempt.assembly()
        self._print_remarks(launch.path.name, assembly, assembly.remarks)
        if not assembly.program:
            first = next(each for each in assembly.remarks if each.kind == "error")
            raise InputError(f"{launch.path.name} does not build. Line {first.at.line}: {first.message}")
        stepper = launch.stepper()
        walk = Debuggee(stepper, self._breakpoints, ())
        debugged = _Debugged(launch, stepper, walk, Variables(stepper), None, Screen(stepper))
        if debugged.waiting_keyboard:
            stepper.forget_faults()
        self._tell("msweep/console")
        return debugged

    def _print_remarks(self, file: str, assembly: Assembly, remarks: list[Remark]) -> None:
        for each in remarks:
            name, line = place_of(each.at.line, assembly.program.files if assembly.program else ())
            tip = f"    tip: {each.tip}\n" if each.tip else ""
            self._print(f"{name or file}:{line}: {each.kind}: {each.message}\n{tip}", "stderr")

    def _on_a_field(self, launch: Launch) -> _Debugged:
        view = launch.view
        if view.part.grader_failure:
            raise GraderError(view.part.grader_failure)
        if not view.part.ran:
            self._print(run_text(launch.result), "stderr")
            first = next(each for each in view.part.diagnostics if each.kind == "error")
            place = f"Line {first.line}: " if first.line else ""
            raise InputError(f"{launch.path.name} does not build. {place}{first.message}")
        stepper = launch.stepper()
        walk, panel = Debuggee(stepper, self._breakpoints, view.part.trials[0].faults), Panel(view, stepper)
        self._tell("msweep/page", **panel.page())
        return _Debugged(launch, stepper, walk, Variables(stepper), panel, Screen(stepper))

    def _configuration_done(self, _: Any) -> None:
        self._is_configured = True

    def _set_breakpoints(self, arguments: Any) -> Json:
        path = path_of(required(required(arguments, "source", dict), "path", str))
        lines = [{"line": line} for line in optional(arguments, "lines", list[Any]())]
        return {"breakpoints": self._breakpoints.set_lines(path, optional(arguments, "breakpoints", lines))}

    def _data_breakpoint_info(self, arguments: Any) -> Json:
        name = required(arguments, "name", str)
        expression = self._debugged.variables.expression_of(optional(arguments, "variablesReference", 0), name)
        try:
            places_named(expression, self._debugged.stepper.machine.program)
        except InputError as error:
            return {"dataId": None, "description": str(error)}
        return {"dataId": expression, "description": expression, "accessTypes": ["write"]}

    def _set_data_breakpoints(self, arguments: Any) -> Json:
        asked = required(arguments, "breakpoints", list)
        if not (asked or self._launched):
            return {"breakpoints": []}
        return {"breakpoints": self._breakpoints.set_data(self._debugged.stepper, asked)}

    # Moving.

    def _move(self, motion: Motion, _: Any) -> None:
        stepper, walk, self._after_input = self._debugged.stepper, self._debugged.walk, None
        self._motion, self._beginning, self._logs_from = partial(walk.move, motion), None, stepper.step + 1
        if motion is MOTIONS["stepOut"] and not stepper.machine.depth:
            self._print("No call is open, so there is none to step out of.\n", "important")
            self._motion = walk.stay

    def _go_to(self, arguments: Any) -> None:
        """A step, or the next move on a square."""
        square = optional(arguments, "square", -1)
        panel = self._debugged.panel
        step = panel.step_of_move_on(square) if panel and square >= 0 else required(arguments, "step", int)
        if step is not None:
            self._motion, self._logs_from = partial(self._debugged.walk.jump, step), None

    def _pause(self, _: Any) -> None:
        if self._after_input:
            self._after_input = None
            self._stopped(self._debugged.walk.stop("pause"))
        elif self._motion:
            self._motion = None
            self._debugged.stepper.go_to(self._reached)
            self._debugged.stepper.while_searching = lambda: None
            self._log()
            self._stopped(self._debugged.walk.stop("pause"))

    def _terminate(self, _: Any) -> None:
        self._motion = self._beginning = self._after_input = None
        self._tell("terminated")

    def _go_on(self) -> None:
        """An interrupted motion starts again after the request, which may have changed the breakpoints."""
        if self._beginning and self._is_configured:
            self._motion, self._beginning, self._reached = self._beginning, None, 0
            self._logs_from = 0
        if not self._motion:
            return
        stepper, deadline = self._debugged.stepper, time.monotonic() + _PATIENCE
        origin, shown_faults = stepper.step, self._debugged.walk.shown_faults

        def give_way() -> None:
            if not self._requests.empty() and time.monotonic() > deadline:
                raise _Interrupted

        stepper.while_searching = give_way
        try:
            stop = self._motion()
            self._log()
        except _Interrupted:
            # A search backward jumps about, so only one forward has got anywhere.
            self._reached = max(origin, stepper.step)
            stepper.go_to(origin)
            self._debugged.walk.shown_faults = shown_faults
            return
        motion, self._motion = self._motion, None
        if stop:
            self._stopped(stop)
        elif self._debugged.waiting_keyboard:
            # A beginning would stop again at a breakpoint on this line.
            is_beginning = isinstance(motion, partial) and motion.func == self._debugged.walk.begin
            self._after_input = partial(self._debugged.walk.move, MOTIONS["continue"]) if is_beginning else motion
            self._show_output()
            self._print(f"\nWaiting for input. Type a line here, or {END_OF_INPUT} to end the input.\n", "console")
        else:
            self._finish()

    def _type(self, keyboard: Keyboard, line: str) -> None:
        stepper, step = self._debugged.stepper, self._debugged.stepper.step
        keyboard.type(line)
        stepper.play()
        if keyboard.is_wanted:
            stepper.forget_faults()
        stepper.go_to(step)
        self._motion, self._after_input = self._after_input, None
        self._logs_from = None if self._logs_from is None else step + 1

    def _show_output(self) -> None:
        if text := self._debugged.screen.new_text():
            self._print(text)

    def _show_position(self) -> None:
        self._show_output()
        if panel := self._debugged.panel:
            self._tell("msweep/position", **panel.position())

    def _log(self) -> None:
        if self._logs_from is None:
            return
        if messages := logged(self._debugged.stepper, self._breakpoints.logpoints, self._logs_from):
            self._print("".join(f"{each}\n" for each in messages))

    def _stopped(self, stop: Json) -> None:
        self._show_position()
        self._tell("stopped", **stop, threadId=_THREAD, allThreadsStopped=True)

    def _finish(self) -> None:
        launch, stepper = self._debugged.launch, self._debugged.stepper
        stepper.go_to(stepper.last_step)
        self._show_position()
        if isinstance(launch, ConsoleLaunch):
            self._finish_in_console(launch, stepper)
            return
        self._print(run_text(launch.result))
        # A console shows the end of a long report, and the verdict is at its start.
        faults = stepper.trial.faults
        self._print(f"Failed: {faults[0].kind}.\n" if faults else "Solved.\n", "console")
        self._tell("msweep/reported")
        self._tell("exited", exitCode=launch.result.exit_status)
        self._terminate({})

    def _finish_in_console(self, launch: ConsoleLaunch, stepper: Stepper) -> None:
        faults, system = stepper.trial.faults, stepper.run.system
        assert system is not None
        self._print(f"{system.console.errors.decode(errors='replace')}\n", "stderr")
        stops = [Remark("fault", Token("", each.line or 1, 1), each.message, each.tip) for each in faults]
        self._print_remarks(launch.path.name, launch.attempt.assembly(), stepper.run.notes + stops)
        status = _FAULTED if faults else system.exit_status
        self._print(f"The program ended with status {status}.\n", "console")
        self._tell("exited", exitCode=status)
        self._terminate({})

    # Looking.

    def _stack_trace(self, arguments: Any) -> Json:
        start = max(0, optional(arguments, "startFrame", 0))
        count = min(max(0, optional(arguments, "levels", 0)) or _MOST_FRAMES, _MOST_FRAMES)
        frames, total = self._debugged.walk.frames(start, count)
        client, source = self._client, self._client.source(self._debugged.launch.path)
        # The lines of staff's files follow the student's, and are in no file that the editor has.
        last_line = self._debugged.launch.attempt.source.count("\n") + 1
        elsewhere = "another file" if isinstance(self._debugged.launch, ConsoleLaunch) else "a staff file"
        return {
            "stackFrames": [
                {"id": depth, "name": name, "source": source, "line": client.line(line), "column": client.first_column}
                if line <= last_line
                else {"id": depth, "name": f"{name}, in {elsewhere}", "line": 0, "column": 0}
                for depth, (name, line) in enumerate(frames, start + 1)
            ],
            "totalFrames": total,
        }

    def _is_hex(self, arguments: Any) -> bool:
        return optional(optional(arguments, "format", dict[str, Any]()), "hex", self._debugged.variables.is_hex)

    def _variables(self, arguments: Any) -> Json:
        reference = required(arguments, "variablesReference", int)
        start, count = optional(arguments, "start", 0), optional(arguments, "count", 0)
        if optional(arguments, "filter", "") == "named" and self._debugged.variables.is_indexed(reference):
            return {"variables": []}
        return {"variables": self._debugged.variables.children(reference, start, count, self._is_hex(arguments))}

    def _evaluate(self, arguments: Any) -> Json:
        keyboard = self._debugged.waiting_keyboard
        if keyboard and self._after_input and optional(arguments, "context", "") == "repl":
            self._type(keyboard, required(arguments, "expression", str))
            return {"result": "", "variablesReference": 0}
        return self._debugged.variables.evaluate(required(arguments, "expression", str), self._is_hex(arguments))

    def _toggle_hex(self, _: Any) -> None:
        self._debugged.variables.is_hex ^= True
        self._tell("invalidated", areas=["variables"])

    def _exception_info(self, _: Any) -> Json:
        if not (faults := self._debugged.walk.shown_faults):
            raise InputError("the program has not stopped at a fault")
        description = self._debugged.walk.explanation(faults)
        return {"exceptionId": str(faults[0].kind), "description": description, "breakMode": "always"}


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, InputError | GraderError | OSError) else f"internal error: {error!r}"


def serve(rules: str | None, dialect: str | None = None) -> NoReturn:
    """On stdin and stdout, until the client disconnects or closes them."""
    connection, requests = Connection(*private_streams()), SimpleQueue[Request | None]()
    worker = threading.Thread(target=_work, args=(Session(connection, requests, rules, dialect),), daemon=True)
    worker.start()
    with suppress(OSError, KeyboardInterrupt):
        farewell = None
        for request in connection.requests():
            if request.command == "disconnect":
                farewell = request
                break
            requests.put(request)
        requests.put(None)
        worker.join(_SECONDS_TO_FINISH)
        if farewell:
            connection.answer(farewell)
        sys.stdout.flush()
    # The worker may be inside the emulator, whose memory an orderly exit would free under it.
    os._exit(0)


def _work(session: Session) -> None:
    # The client has closed its end, which the reader finds out too.
    with suppress(OSError):
        session.serve()
