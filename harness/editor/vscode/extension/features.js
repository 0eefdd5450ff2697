// What the language server serves, as VS Code's providers. Each kind and severity of the protocol is one more than VS Code's.
"use strict";

const vscode = require("vscode");

const { Uri, commands, languages, window, workspace } = vscode;
const LANGUAGE = "msweep-mips";
const CAPABILITIES = {
  textDocument: {
    hover: { contentFormat: ["markdown"] },
    documentSymbol: { hierarchicalDocumentSymbolSupport: true },
    rename: { prepareSupport: true },
  },
  workspace: { inlayHint: { refreshSupport: true }, codeLens: { refreshSupport: true } },
};

const place = ({ line, character }) => ({ line, character });
const span = ({ start, end }) => ({ start: place(start), end: place(end) });
const named = (document) => ({ uri: document.uri.toString() });

const toPosition = ({ line, character }) => new vscode.Position(line, character);
const toRange = ({ start, end }) => new vscode.Range(toPosition(start), toPosition(end));
const toLocation = ({ uri, range }) => new vscode.Location(Uri.parse(uri), toRange(range));
const toEdit = ({ range, newText }) => new vscode.TextEdit(toRange(range), newText);
const toText = (text) => (text?.value ? new vscode.MarkdownString(text.value) : text);
const toHover = ({ contents, range }) => new vscode.Hover(toText(contents), range && toRange(range));
const toHighlight = ({ range, kind = 1 }) => new vscode.DocumentHighlight(toRange(range), kind - 1);
const toLens = ({ range, command }) => new vscode.CodeLens(toRange(range), command);
const toRenamed = (found) => (found.range ? { ...found, range: toRange(found.range) } : toRange(found));
const toHint = ({ position, label, ...rest }) => Object.assign(new vscode.InlayHint(toPosition(position), label), rest);

function toEdits({ changes }) {
  const edits = new vscode.WorkspaceEdit();
  for (const [uri, list] of Object.entries(changes)) edits.set(Uri.parse(uri), list.map(toEdit));
  return edits;
}

function toDiagnostic({ range, message, severity, source, tags, code, codeDescription, relatedInformation }) {
  return Object.assign(new vscode.Diagnostic(toRange(range), message, severity - 1), {
    source,
    tags,
    code: codeDescription ? { value: code, target: Uri.parse(codeDescription.href) } : code,
    relatedInformation: relatedInformation?.map((each) => new vscode.DiagnosticRelatedInformation(toLocation(each.location), each.message)),
  });
}

function toCompletion({ label, kind, detail, documentation, sortText, textEdit }) {
  const more = { detail, sortText, documentation: toText(documentation), range: toRange(textEdit.range), insertText: textEdit.newText };
  return Object.assign(new vscode.CompletionItem(label, kind - 1), more);
}

function toSymbol({ name, detail = "", kind, range, selectionRange, children = [] }) {
  const symbol = new vscode.DocumentSymbol(name, detail, kind - 1, toRange(range), toRange(selectionRange));
  return Object.assign(symbol, { children: children.map(toSymbol) });
}

function toAction({ title, kind, diagnostics, isPreferred, edit, command }) {
  const more = { isPreferred, command, diagnostics: diagnostics?.map(toDiagnostic), edit: edit && toEdits(edit) };
  return Object.assign(new vscode.CodeAction(title, vscode.CodeActionKind.Empty.append(kind)), more);
}

function providers(client, served) {
  /** `paramsOf` gets the provider's arguments after the document, of which the last is its token. */
  const ask = (method, convert, paramsOf = () => ({})) => async (document, ...rest) => {
    const token = rest.findLast((each) => each?.onCancellationRequested);
    const found = await client.request(`textDocument/${method}`, { textDocument: named(document), ...paramsOf(...rest) }, token);
    return Array.isArray(found) ? found.map(convert) : found && convert(found);
  };
  const at = (position) => ({ position: place(position) }), over = (range) => ({ range: span(range) });
  const hints = new vscode.EventEmitter(), lenses = new vscode.EventEmitter();
  client.handlers["workspace/inlayHint/refresh"] = () => hints.fire();
  client.handlers["workspace/codeLens/refresh"] = () => lenses.fire();
  const wanted = (range, { only }) => ({ ...over(range), context: { diagnostics: [], only: only && [only.value] } });
  const all = {
    Hover: { provideHover: ask("hover", toHover, at) },
    Definition: { provideDefinition: ask("definition", toLocation, at) },
    Reference: { provideReferences: ask("references", toLocation, (position, context) => ({ ...at(position), context })) },
    DocumentHighlight: { provideDocumentHighlights: ask("documentHighlight", toHighlight, at) },
    DocumentSymbol: { provideDocumentSymbols: ask("documentSymbol", toSymbol) },
    Rename: {
      prepareRename: ask("prepareRename", toRenamed, at),
      provideRenameEdits: ask("rename", toEdits, (position, newName) => ({ ...at(position), newName })),
    },
    DocumentFormattingEdit: { provideDocumentFormattingEdits: ask("formatting", toEdit, (options) => ({ options })) },
    DocumentRangeFormattingEdit: {
      provideDocumentRangeFormattingEdits: ask("rangeFormatting", toEdit, (range, options) => ({ ...over(range), options })),
    },
    CodeActions: { provideCodeActions: ask("codeAction", toAction, wanted) },
    CodeLens: { provideCodeLenses: ask("codeLens", toLens), onDidChangeCodeLenses: lenses.event },
    InlayHints: { provideInlayHints: ask("inlayHint", toHint, over), onDidChangeInlayHints: hints.event },
  };
  const completion = { provideCompletionItems: ask("completion", toCompletion, at) };
  const relay = (command) => (...given) => client.request("workspace/executeCommand", { command, arguments: given });
  return [
    ...Object.entries(all).map(([name, provider]) => languages[`register${name}Provider`](LANGUAGE, provider)),
    languages.registerCompletionItemProvider(LANGUAGE, completion, ...served.completionProvider.triggerCharacters),
    ...served.executeCommandProvider.commands.map((command) => commands.registerCommand(command, relay(command))),
  ];
}

/** With the focus in the Field panel no text editor is active, and the assembly beside it is meant. */
function editedDocument() {
  const visible = window.visibleTextEditors;
  return (window.activeTextEditor ?? visible.find(({ document }) => document.languageId === LANGUAGE) ?? visible[0])?.document;
}

function followDocuments(client) {
  const tell = (method, paramsOf) => (document) => {
    if (document.languageId === LANGUAGE) client.notify(`textDocument/${method}`, paramsOf(document, { ...named(document), version: document.version }));
  };
  const opened = tell("didOpen", (document, id) => ({ textDocument: { ...id, languageId: LANGUAGE, text: document.getText() } }));
  const changed = tell("didChange", (document, id) => ({ textDocument: id, contentChanges: [{ text: document.getText() }] }));
  const saved = tell("didSave", (document) => ({ textDocument: named(document) }));
  // Auto Save also saves half-typed text, which the score's change should not be counted from.
  const reasons = new WeakMap();
  workspace.textDocuments.forEach(opened);
  return [
    workspace.onWillSaveTextDocument(({ document, reason }) => reasons.set(document, reason)),
    workspace.onDidSaveTextDocument((document) => reasons.get(document) === vscode.TextDocumentSaveReason.Manual && saved(document)),
    workspace.onDidOpenTextDocument(opened),
    workspace.onDidChangeTextDocument(({ document, contentChanges }) => contentChanges.length && changed(document)),
    workspace.onDidCloseTextDocument(tell("didClose", (document) => ({ textDocument: named(document) }))),
  ];
}

async function serveFeatures(client) {
  const hello = await client.request("initialize", { processId: process.pid, rootUri: null, capabilities: CAPABILITIES });
  if (!hello) return [];
  const marks = languages.createDiagnosticCollection("msweep");
  client.handlers["textDocument/publishDiagnostics"] = ({ uri, diagnostics }) => marks.set(Uri.parse(uri), diagnostics.map(toDiagnostic));
  client.handlers["window/showMessage"] = ({ message }) => window.showWarningMessage(message);
  client.notify("initialized", {});
  return [marks, ...followDocuments(client), ...providers(client, hello.capabilities)];
}

/** Undefined leaves it to the rubric. */
const chosenDialect = () => ["misasim", "mars", "spim"].find((name) => name === vscode.workspace.getConfiguration("msweep").get("dialect"));

module.exports = { LANGUAGE, chosenDialect, editedDocument, serveFeatures };
