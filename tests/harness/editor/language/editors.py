"""An editor for the tests: pytest-lsp's client, with files that it keeps in step with the server."""

import asyncio
import re
from itertools import count
from typing import Union

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities, make_test_lsp_client

from tests.support import FIXTURES, MSWEEP, ROOT

BASELINE = (ROOT / "solvers" / "baseline.asm").read_text()
MEDIAN = (FIXTURES / "recordings" / "puzzles" / "median.asm").read_text()
ENDLESS = "swi 567\nLoop: j Loop\n"
EVERYWHERE = types.Range(types.Position(0, 0), types.Position(100_000, 0))
PATIENCE = 60


def applied(text, edits):
    """As the protocol says: in UTF-16 units, with only CR and LF ending a line."""
    data = text.encode("utf-16-le", "surrogatepass")
    starts = [
        0,
        *(len(text[: end.end()].encode("utf-16-le", "surrogatepass")) for end in re.finditer("\r\n|\r|\n", text)),
    ]
    for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
        start, end = (starts[each.line] + 2 * each.character for each in (edit.range.start, edit.range.end))
        data = data[:start] + edit.new_text.encode("utf-16-le", "surrogatepass") + data[end:]
    return data.decode("utf-16-le", "surrogatepass")


class Editor:
    def __init__(self):
        self.client = make_test_lsp_client()
        self.scores = []
        self.refreshes = 0
        self._names = count()
        # lsprotocol would take an action that has a command for that command.
        converter = self.client.protocol._converter
        converter.register_structure_hook(
            Union[types.Command, types.CodeAction],  # noqa: UP007
            lambda action, _: converter.structure(action, types.CodeAction),
        )
        self.client.feature("msweep/score")(lambda score: self.scores.append(score))
        self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)(lambda _: self._refreshed())
        self.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda _: None)

    def _refreshed(self):
        self.refreshes += 1

    async def start(self, *options, capabilities=None, command=MSWEEP):
        await ClientServerConfig([*command, "lsp", *map(str, options)], lambda: self.client).start()
        await self.client.initialize_session(types.InitializeParams(capabilities or like_vs_code()))
        return self

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def open(self, text, where=None, language="msweep-mips"):
        """`where` is a path or a URI."""
        uri = where.as_uri() if hasattr(where, "as_uri") else where or f"untitled:Untitled-{next(self._names)}"
        self.client.text_document_did_open(
            types.DidOpenTextDocumentParams(types.TextDocumentItem(uri, language, 1, text))
        )
        return File(self, uri, text)


def like_vs_code():
    capabilities = client_capabilities("visual-studio-code")
    capabilities.workspace.inlay_hint = types.InlayHintWorkspaceClientCapabilities(refresh_support=True)
    capabilities.text_document.inlay_hint = types.InlayHintClientCapabilities()
    return capabilities


async def until(condition):
    for _ in range(PATIENCE * 200):
        if found := condition():
            return found
        await asyncio.sleep(0.005)
    raise TimeoutError


class File:
    def __init__(self, editor, uri, text):
        self.editor, self.client, self.uri, self.text, self.version = editor, editor.client, uri, text, 1
        self.id = types.TextDocumentIdentifier(uri)

    def change(self, text):
        self.text, self.version = text, self.version + 1
        self.client.text_document_did_change(
            types.DidChangeTextDocumentParams(
                types.VersionedTextDocumentIdentifier(self.version, self.uri),
                [types.TextDocumentContentChangeWholeDocument(text)],
            )
        )
        return self

    def save(self):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.id))
        return self

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.id))

    @property
    def scores(self):
        return [each for each in self.editor.scores if each.uri == self.uri]

    async def score(self):
        def is_final(score):
            return score.version == self.version and not score.text.startswith("Still running")

        return (await until(lambda: list(filter(is_final, self.scores))))[-1]

    async def diagnostics(self):
        await self.score()
        return list(self.client.diagnostics[self.uri])

    def at(self, words):
        """The place of the | in these words of the text."""
        before = self.text[: self.text.index(words.replace("|", "")) + words.index("|")]
        lines = re.split("\r\n|\r|\n", before)
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def marked(self, place):
        """The text in a range."""
        ends = [types.TextEdit(types.Range(each, each), "\1") for each in (place.start, place.end)]
        return applied(self.text, ends).split("\1")[1]

    async def hover(self, words):
        found = await self.client.text_document_hover_async(types.HoverParams(self.id, self.at(words)))
        return found and found.contents.value.replace("\\", "")

    async def completions(self, words):
        return await self.client.text_document_completion_async(types.CompletionParams(self.id, self.at(words)))

    async def actions(self, words, only=None):
        place, context = types.Range(self.at(words), self.at(words)), types.CodeActionContext([], only)
        return await self.client.text_document_code_action_async(types.CodeActionParams(self.id, place, context))

    async def renamed(self, words, name):
        edit = await self.client.text_document_rename_async(types.RenameParams(self.id, self.at(words), name))
        return self.after(edit)

    async def formatted(self):
        params = types.DocumentFormattingParams(self.id, types.FormattingOptions(4, True))
        return applied(self.text, await self.client.text_document_formatting_async(params) or [])

    async def hints(self):
        return await self.client.text_document_inlay_hint_async(types.InlayHintParams(self.id, EVERYWHERE))

    async def lenses(self):
        return await self.client.text_document_code_lens_async(types.CodeLensParams(self.id))

    def after(self, edit):
        return applied(self.text, edit.changes[self.uri])
