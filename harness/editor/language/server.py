"""The open files, and what follows each change: diagnostics at once, and the score after a pause.

The event loop only passes messages. Files are read in one thread, and programs are played in the worker's process."""

import asyncio
import json
import logging
import os
import signal
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, TypeVar

from lsprotocol import types
from pygls.exceptions import (
    JsonRpcException,
    JsonRpcInvalidParams,
    JsonRpcInvalidRequest,
    JsonRpcMethodNotFound,
    JsonRpcParseError,
)
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol

from harness.editor.language import actions, completion, hover, labels
from harness.editor.language import formatter as formatting
from harness.editor.language.checked_file import Checked, Choices
from harness.editor.language.document import Document
from harness.editor.language.live import Live
from harness.editor.language.live_run import Played, in_haste
from harness.editor.language.worker import Worker
from harness.editor.workspace import rubric_file_for
from harness.model.rubric import Rubric
from harness.support.child_process import private_streams
from harness.support.errors import GraderError
from harness.support.version import VERSION

Answer = TypeVar("Answer")

SCORE = "msweep/score"
# Our extension's, which has the command behind a failure's link.
_LANGUAGE_ID = "msweep-mips"
_SECONDS_OF_PAUSE = 0.1
_SECONDS_TO_SUSPICION = 0.2
_SECONDS_FOR_THE_FINAL_WORD = 2
_SECONDS_BETWEEN_LOOKS = 0.5

# What needs nothing but the text, with its options.
_FEATURES: dict[str, tuple[Callable[[Checked, Any], object], object]] = {
    types.TEXT_DOCUMENT_HOVER: (hover.hover, None),
    types.TEXT_DOCUMENT_COMPLETION: (completion.completions, types.CompletionOptions(completion.TRIGGERS)),
    types.TEXT_DOCUMENT_DEFINITION: (labels.definition, None),
    types.TEXT_DOCUMENT_REFERENCES: (labels.references, None),
    types.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: (labels.highlights, None),
    types.TEXT_DOCUMENT_PREPARE_RENAME: (labels.prepare_rename, None),
    types.TEXT_DOCUMENT_RENAME: (labels.rename, None),
    types.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (labels.outline, None),
    types.TEXT_DOCUMENT_FORMATTING: (formatting.formatting, None),
    types.TEXT_DOCUMENT_RANGE_FORMATTING: (formatting.range_formatting, None),
}


class AnsweringProtocol(LanguageServerProtocol):
    """Answers a request that cannot be read with an error. pygls alone would leave its client waiting for ever."""

    def structure_message(self, data: dict[str, Any]) -> Any:
        try:
            return super().structure_message(data)  # type: ignore[no-untyped-call, unused-ignore]
        except JsonRpcException:
            return data

    def handle_message(self, message: Any) -> None:
        if isinstance(message, dict):
            if "result" not in message and "error" not in message and ("id" in message or "method" not in message):
                self.refuse(message.get("id"), self._what_is_wrong(message))
        elif not hasattr(message, "jsonrpc"):
            self.refuse(None, JsonRpcInvalidRequest("a message must be a JSON object"))
        elif (
            (self._shutdown or message.jsonrpc != self.VERSION)
            and hasattr(message, "method")
            and hasattr(message, "id")
        ):
            self.refuse(message.id, JsonRpcInvalidRequest("the server has shut down, or this is not JSON-RPC 2.0"))
        else:
            super().handle_message(message)

    def _what_is_wrong(self, request: dict[str, Any]) -> JsonRpcException:
        method = request.get("method")
        if "jsonrpc" not in request or not isinstance(method, str):
            return JsonRpcInvalidRequest("a request needs the keys jsonrpc, id and method")
        if method in self.fm.features or method in self.fm.builtin_features:
            return JsonRpcInvalidParams(f"the params are not those of {method}")
        return JsonRpcMethodNotFound(f"there is no method {method[:80]}")

    def refuse(self, request_id: object, error: JsonRpcException) -> None:
        known_id = request_id if isinstance(request_id, int | str) else None
        found: types.ResponseError = error.to_response_error()
        answer = {"code": found.code, "message": found.message}
        self._send_data({"jsonrpc": self.VERSION, "id": known_id, "error": answer})

    @property
    def has_shut_down(self) -> bool:
        return self._shutdown


@dataclass
class _Version:
    document: Document
    choices: Choices
    is_saved: bool = False

    @cached_property
    def checked(self) -> Checked:
        """Only for the reading thread."""
        return Checked(self.document, self.choices)


@dataclass
class _OpenFile:
    version: _Version
    has_links: bool
    # Differs when the rubric's file has changed.
    stamp: object = None
    following: "asyncio.Task[None] | None" = None
    # None from a change until there is news of the new text.
    live: Live | None = None
    # The points that a change is counted from, and the rubric under which they were earned.
    earned: tuple[float, Rubric | None] | None = None

    def count_from(self, live: Live) -> None:
        if live.played:
            self.earned = live.played.score.points or 0, live.checked.rubric


class _Server(LanguageServer):
    protocol: AnsweringProtocol

    def __init__(self, choices: Choices) -> None:
        # Whole texts, since pygls would apply a partial change to the wrong line after a form feed.
        super().__init__("msweep", VERSION, types.TextDocumentSyncKind.Full, protocol_cls=AnsweringProtocol)
        self._choices = choices
        self._files: dict[str, _OpenFile] = {}
        self._reading = ThreadPoolExecutor(1)
        self._worker = Worker()
        self._watching: asyncio.Task[None] | None = None
        for method, (answer, options) in _FEATURES.items():
            self._handle(method, self._answering(answer), options)
        self._handle(types.INITIALIZED, self._start_watching)
        self._handle(types.TEXT_DOCUMENT_DID_OPEN, self._opened)
        self._handle(types.TEXT_DOCUMENT_DID_CHANGE, self._changed)
        self._handle(types.TEXT_DOCUMENT_DID_SAVE, self._saved)
        self._handle(types.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._handle(types.TEXT_DOCUMENT_INLAY_HINT, self._hints)
        self._handle(types.TEXT_DOCUMENT_CODE_LENS, self._lenses)
        kinds = types.CodeActionOptions([actions.QUICK_FIX, actions.FIX_ALL])
        self._handle(types.TEXT_DOCUMENT_CODE_ACTION, self._actions, kinds)

        @self.command(actions.TELL)
        def tell(message: str) -> None:
            self.window_show_message(types.ShowMessageParams(types.MessageType.Warning, message))

    def _handle(self, method: str, handler: Callable[[Any], Any], options: object = None) -> None:
        # pygls sets attributes on a handler, which a bound method does not allow.
        self.feature(method, options)(partial(handler))

    def report_server_error(self, error: Exception, source: Any) -> None:
        if isinstance(error, json.JSONDecodeError | UnicodeDecodeError | RecursionError):
            self.protocol.refuse(None, JsonRpcParseError(f"the message is not JSON: {error}"))
        else:
            logging.getLogger(__name__).debug("%s", error)

    def _client_refreshes(self, feature: str) -> bool:
        support = getattr(self.client_capabilities.workspace, feature, None)
        return bool(support and support.refresh_support)

    async def _read(self, version: _Version, answer: Callable[[Checked], Answer]) -> Answer:
        return await asyncio.get_running_loop().run_in_executor(self._reading, lambda: answer(version.checked))

    def _answering(self, answer: Callable[[Checked, Any], Answer]) -> Callable[[Any], Awaitable[Answer | None]]:
        async def answered(params: Any) -> Answer | None:
            file = self._files.get(params.text_document.uri)
            if not file:
                return None
            return await self._read(file.version, lambda each: None if each.is_refused else answer(each, params))

        return answered

    # Changes.

    def _version(self, uri: str, number: int, text: str) -> _Version:
        return _Version(Document(uri, number, text, self.workspace.position_codec), self._choices)

    def _opened(self, params: types.DidOpenTextDocumentParams) -> None:
        item = params.text_document
        self._forget(item.uri)
        file = _OpenFile(self._version(item.uri, item.version, item.text), item.language_id == _LANGUAGE_ID)
        self._files[item.uri] = file
        self._follow(file, pause=0)

    def _changed(self, params: types.DidChangeTextDocumentParams) -> None:
        uri = params.text_document.uri
        if file := self._files.get(uri):
            file.version = self._version(
                uri, params.text_document.version, self.workspace.get_text_document(uri).source
            )
            self._follow(file, _SECONDS_OF_PAUSE)

    def _saved(self, params: types.DidSaveTextDocumentParams) -> None:
        if file := self._files.get(params.text_document.uri):
            file.version.is_saved = True
            if file.live:
                file.count_from(file.live)

    def _closed(self, params: types.DidCloseTextDocumentParams) -> None:
        self._forget(params.text_document.uri)
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))

    def _forget(self, uri: str) -> None:
        if (file := self._files.pop(uri, None)) and file.following:
            file.following.cancel()

    def _follow(self, file: _OpenFile, pause: float) -> None:
        if file.following:
            file.following.cancel()
        file.stamp, file.live = self._stamp(file), None
        file.following = asyncio.create_task(self._check_and_play(file, pause))

    async def _check_and_play(self, file: _OpenFile, pause: float) -> None:
        checked = await self._read(file.version, lambda checked: checked)
        await self._publish(file, Live(checked))
        await asyncio.sleep(pause)
        if checked.obstacle or not (checked.rubric and checked.assembly.program):
            return self._report(file, Live(checked))
        try:
            played = await self._play(file, checked, checked.rubric)
        except GraderError as error:
            return await self._show(file, Live(checked, grader_failure=str(error)))
        points, before = played.score.points or 0, file.earned
        change = round(points - before[0], 9) + 0.0 if before and before[1] == checked.rubric else None
        await self._show(file, live := Live(checked, played, change))
        # Half-typed text often builds and fails, and a change counted from it would say nothing.
        if change is None or file.version.is_saved or played.solved == played.trials:
            file.count_from(live)

    async def _play(self, file: _OpenFile, checked: Checked, rubric: Rubric) -> Played:
        """An endless loop can take many seconds to reach the rubric's limits, so it is pointed out before that."""
        hasty = await self._worker.play(checked.source, in_haste(rubric))
        if not hasty.runaway:
            return hasty
        warning = asyncio.create_task(self._show(file, Live(checked, runaway=hasty.runaway), _SECONDS_TO_SUSPICION))
        try:
            return await self._worker.play(checked.source, rubric)
        finally:
            warning.cancel()

    async def _show(self, file: _OpenFile, live: Live, delay: float = 0) -> None:
        await asyncio.sleep(delay)
        await self._publish(file, live)
        self._report(file, live)

    def _report(self, file: _OpenFile, live: Live) -> None:
        file.live = live
        self.protocol.notify(SCORE, live.notification())
        if self._client_refreshes("inlay_hint"):
            self.workspace_inlay_hint_refresh(None)
        if self._client_refreshes("code_lens"):
            self.workspace_code_lens_refresh(None)

    async def _publish(self, file: _OpenFile, live: Live) -> None:
        document = live.checked.document
        found = await self._read(file.version, lambda _: live.diagnostics(file.has_links))
        self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(document.uri, found, document.version))

    # What needs the live run.

    async def _final(self, uri: str) -> Live | None:
        """An editor shows its old lenses and hints while it waits, and not every one asks again when it is told to."""
        while (file := self._files.get(uri)) and file.following and not file.following.done():
            await asyncio.wait([file.following], timeout=_SECONDS_FOR_THE_FINAL_WORD)
            if file.live:
                break
        return file.live if file else None

    async def _hints(self, params: types.InlayHintParams) -> list[types.InlayHint]:
        live = await self._final(params.text_document.uri)
        # An editor that does not refresh lenses seldom shows them.
        return live.hints(params.range, with_score=not self._client_refreshes("code_lens")) if live else []

    async def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        live = await self._final(params.text_document.uri)
        return live.lenses() if live else []

    async def _actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        file = self._files.get(params.text_document.uri)
        live = file.live if file else None
        found = await self._answering(actions.fixes)(params) or []
        return [*found, *(actions.debugging(live, params) if live else [])]

    # What the editor does not tell.

    def _stamp(self, file: _OpenFile) -> object:
        rubric = self._choices.rubric_path or rubric_file_for(file.version.document.path)
        with suppress(OSError):
            return rubric and (rubric, rubric.stat().st_mtime_ns)
        return None

    def _start_watching(self, _: types.InitializedParams) -> None:
        self._watching = self._watching or asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        parent = os.getppid()
        try:
            with suppress(OSError):
                await self._worker.warm_up()
            # An editor that is killed usually closes our stdin, but another of its children may hold that open.
            while parent != self.process_id or os.getppid() == parent:
                await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                for file in self._files.values():
                    if self._stamp(file) != file.stamp:
                        file.version = _Version(file.version.document, self._choices)
                        self._follow(file, pause=0)
        finally:
            await self._worker.close()
        os._exit(1)


def serve(choices: Choices) -> int:
    """Until the editor says `exit`, or is gone. Returns the exit status."""
    # Python's own handler would wait for the thread that reads stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # pygls logs a traceback for each request that it refuses.
    logging.getLogger("pygls").setLevel(logging.DEBUG if os.environ.get("MSWEEP_DEBUG") else logging.CRITICAL)
    server = _Server(choices)
    server.start_io(*private_streams())
    return 0 if server.protocol.has_shut_down else 1
