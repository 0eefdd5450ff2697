// Run and Debug with no configuration, and the panel that shows the adapter's page.
"use strict";

const path = require("node:path");
const vscode = require("vscode");
const { LANGUAGE, chosenDialect, editedDocument } = require("./features");
const { findMsweep } = require("./finding");

const { Uri, commands, debug, languages, window, workspace } = vscode;
const TYPE = "msweep";
const USUAL = { type: TYPE, request: "launch", name: "Debug assembly" };
// An address such as Table($1) or -4($29), or else one register or label.
const OPERAND = /(?:-?\w+ *)?\( *\$\w+ *\)|\$?\w+/;
const OPCODE = /^(?:[^#]*:)?[\s,]*(\w*)/;
// How the adapter's expressions read what an opcode moves, where that is not a word.
const READERS = new Map([["lb", "sbyte"], ["lbu", "byte"], ["sb", "byte"]]);

const configured = (folder) => workspace.getConfiguration("launch", folder).get("configurations", []);

/** `given` is a failure's link, the URI of an editor whose button was pressed, or nothing. */
async function start(given, noDebug, fieldPanel) {
  const again = given ? undefined : fieldPanel.launchInFocus(), program = (given ?? again)?.program;
  const uri = given instanceof Uri ? given : program ? Uri.file(program) : editedDocument()?.uri;
  // An untitled file gets its name here.
  const saved = uri?.scheme === "untitled" ? await workspace.save(uri) : uri;
  if (!saved) return;
  const folder = workspace.getWorkspaceFolder(saved), { field, seed, puzzle } = given ?? again ?? {};
  const usual = configured(folder).find(({ type }) => type === TYPE);
  const wanted = again ? { ...usual, field, seed, puzzle } : program ? { field, seed, puzzle, stopOnEntry: false } : usual;
  // Restart replaces a session's configuration with the one of the same name in launch.json, so this has its own name.
  const name = `msweep: ${path.basename(saved.fsPath)}${wanted?.field ? ` on ${wanted.field}` : ""}`;
  if (debug.activeDebugSession?.type === TYPE) await debug.stopDebugging(debug.activeDebugSession);
  await debug.startDebugging(folder, { ...USUAL, ...wanted, name, program: saved.fsPath }, { noDebug });
}

function configurations(trustedRubric) {
  return {
    resolveDebugConfiguration(folder, given) {
      if (given.program) return given;
      const document = editedDocument();
      if (document?.languageId === LANGUAGE) return { ...USUAL, ...given, program: document.fileName };
      // F5 on the C file of a kit, while the configuration for assembly is the chosen one.
      const other = configured(folder).find(({ type }) => type !== TYPE);
      if (other) debug.startDebugging(folder, other.name, { noDebug: given.noDebug });
      else window.showErrorMessage('Open an assembly file first. If this is one, set its language to "MIPS (msweep)".');
      return undefined;
    },

    async resolveDebugConfigurationWithSubstitutedVariables(folder, given) {
      if (!(await findMsweep())) return undefined;
      const file = Uri.file(given.program).toString();
      // The adapter reads the file, and the breakpoints count the lines on the screen.
      await workspace.textDocuments.find((each) => each.isDirty && each.uri.toString() === file)?.save();
      const hasBreakpoint = debug.breakpoints.some((each) => each.enabled && each.location?.uri.toString() === file);
      // The console would cut the field short, so it waits for the report.
      const usual = { cwd: folder?.uri.fsPath, rubric: trustedRubric(), dialect: chosenDialect(), stopOnEntry: !hasBreakpoint, internalConsoleOptions: "neverOpen" };
      return { ...usual, ...given };
    },
  };
}

class FieldPanel {
  follow({ session, event, body }) {
    if (session.type !== TYPE) return;
    if (event === "msweep/page") {
      Object.assign(this, { session, html: body.html, position: undefined });
      if (body.hasPicture || this.panel) this.show();
    } else if (event === "msweep/position" && session === this.session) {
      this.position = body;
      this.panel?.webview.postMessage(body);
    } else if (event === "msweep/reported" || event === "msweep/console") {
      commands.executeCommand("workbench.panel.repl.view.focus", { preserveFocus: true });
    }
  }

  /** The configuration whose field is on show, while the panel is the active editor. */
  launchInFocus() {
    return this.panel?.active ? this.session.configuration : undefined;
  }

  show() {
    if (!this.html) return;
    if (!this.panel) {
      const where = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.panel = window.createWebviewPanel("msweep.field", "Field", where, { enableScripts: true, localResourceRoots: [] });
      this.panel.onDidDispose(() => (this.panel = undefined));
      this.panel.webview.onDidReceiveMessage((message) => this.receive(message));
    }
    this.panel.webview.html = this.html;
    this.panel.reveal(undefined, true);
  }

  receive({ isReady, step, square }) {
    if (!isReady && debug.activeDebugSession === this.session) this.session.customRequest("msweep/goTo", { step, square });
    else if (this.position) this.panel.webview.postMessage(this.position);
  }
}

async function createDebugAdapterDescriptor() {
  const { program, first, options } = await findMsweep();
  return new vscode.DebugAdapterExecutable(program, [...first, "dap"], { cwd: options.cwd });
}

function provideEvaluatableExpression(document, position) {
  const range = document.getWordRangeAtPosition(position, OPERAND);
  if (!range) return undefined;
  const operand = document.getText(range), [offset, base] = operand.split(/[()]/);
  if (!base) return new vscode.EvaluatableExpression(range, operand);
  const reader = READERS.get(OPCODE.exec(document.lineAt(position).text)[1].toLowerCase());
  return new vscode.EvaluatableExpression(range, reader ? `${reader}(${offset || 0}+${base})` : `${offset || 0}(${base})`);
}

/** The debugger goes on with the text that it was started on, whose lines may no longer be those on the screen. */
function warnOfEdits() {
  let isWarned = false;
  return [
    debug.onDidStartDebugSession(() => (isWarned = false)),
    workspace.onDidChangeTextDocument(async ({ document, contentChanges }) => {
      const session = debug.activeDebugSession;
      if (isWarned || !contentChanges.length || session?.type !== TYPE || document.languageId !== LANGUAGE) return;
      isWarned = true;
      const restarts = await window.showWarningMessage("The debugger still runs the program as it was before this edit.", "Restart");
      if (restarts) commands.executeCommand("workbench.action.debug.restart");
    }),
  ];
}

exports.serveDebugging = (trustedRubric) => {
  const field = new FieldPanel();
  return [
    ...warnOfEdits(),
    debug.registerDebugConfigurationProvider(TYPE, configurations(trustedRubric)),
    debug.registerDebugAdapterDescriptorFactory(TYPE, { createDebugAdapterDescriptor }),
    debug.onDidReceiveDebugSessionCustomEvent((event) => field.follow(event)),
    languages.registerEvaluatableExpressionProvider(LANGUAGE, { provideEvaluatableExpression }),
    commands.registerCommand("msweep.run", (given) => start(given, true, field)),
    commands.registerCommand("msweep.debug", (given) => start(given, false, field)),
    commands.registerCommand("msweep.showField", () => field.show()),
    commands.registerCommand("msweep.toggleHex", () => debug.activeDebugSession?.customRequest("msweep/toggleHex")),
  ];
};
