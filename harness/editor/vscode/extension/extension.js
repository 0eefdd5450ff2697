// Starts the parts of the extension, and decides which files are ours.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const vscode = require("vscode");
const { Client } = require("./client");
const { serveDebugging } = require("./debugging");
const facts = require("./facts.json");
const { LANGUAGE, chosenDialect, serveFeatures } = require("./features");
const { findMsweep, locateMsweep } = require("./finding");
const { showScores } = require("./score");

const { commands, languages, window, workspace } = vscode;
const OUR_CALL = new RegExp(`^[^#\\n]{0,200}\\bswi[ \\t]+(${facts.interrupts.join("|")})\\b`, "im");
const MOST_LINES_SEARCHED = 30000;

const STANDARD = /^\s*dialect\s*=\s*["'](mars|spim)["']/m;

function nearestRubric(folder) {
  const parent = path.dirname(folder), file = path.join(folder, facts.rubricFile);
  return fs.existsSync(file) ? file : parent === folder ? undefined : nearestRubric(parent);
}

function isForStandardMips(rubric) {
  try {
    return fs.statSync(rubric).isFile() && STANDARD.test(fs.readFileSync(rubric, "utf8"));
  } catch {
    return false;
  }
}

/** Many assemblers share these endings, so a file must show that it is meant for msweep. */
function isOurs(document) {
  const ending = path.extname(document.fileName).toLowerCase();
  if (document.uri.scheme !== "file" || ![".asm", ".s"].includes(ending)) return false;
  if (["mars", "spim"].includes(chosenDialect())) return true;
  const rubric = nearestRubric(path.dirname(document.fileName));
  if (rubric && (ending === ".asm" || isForStandardMips(rubric))) return true;
  return OUR_CALL.test(document.getText(new vscode.Range(0, 0, MOST_LINES_SEARCHED, 0)));
}

function claimFiles() {
  // A change of language opens the file again, and a choice that the user makes then must stand.
  const claimed = new Set();
  const claim = (document) => {
    const key = document.uri.toString();
    if (claimed.has(key) || !isOurs(document)) return;
    claimed.add(key);
    if (document.languageId !== LANGUAGE) languages.setTextDocumentLanguage(document, LANGUAGE);
  };
  workspace.textDocuments.forEach(claim);
  return [
    workspace.onDidOpenTextDocument(claim),
    workspace.onDidSaveTextDocument(claim),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("msweep.dialect") && workspace.textDocuments.forEach(claim)),
    workspace.onDidCloseTextDocument((document) => document.isClosed && claimed.delete(document.uri.toString())),
  ];
}

exports.activate = (context) => {
  const log = window.createOutputChannel("msweep");
  // A rubric may name code, so it is never taken from the workspace's own settings.
  const trustedRubric = () => (workspace.isTrusted ? context.workspaceState.get("rubric") : undefined);
  let server;

  async function serve() {
    const msweep = await findMsweep();
    if (!msweep) return undefined;
    const rubric = trustedRubric(), dialect = chosenDialect();
    const client = new Client(msweep, ["lsp", ...(rubric ? ["--rubric", rubric] : []), ...(dialect ? ["--dialect", dialect] : [])], log);
    client.onDeath = async () => {
      const choice = await window.showErrorMessage("msweep's language server has stopped.", "Restart", "Show Why");
      if (choice === "Restart") restart();
      else if (choice) log.show();
    };
    return vscode.Disposable.from(client, ...showScores(client), ...(await serveFeatures(client)));
  }

  function startIfNeeded() {
    if (workspace.textDocuments.some((document) => document.languageId === LANGUAGE)) server ??= serve();
  }

  async function stop() {
    const stopping = server;
    server = undefined;
    (await stopping)?.dispose();
  }

  async function restart() {
    await stop();
    startIfNeeded();
  }

  async function chooseRubric() {
    const found = await workspace.findFiles(`**/${facts.rubricFile}`, undefined, 50);
    const choices = found.map((uri) => ({ label: workspace.asRelativePath(uri), file: uri.fsPath }));
    const title = "A puzzle file that this rubric names will run on your computer";
    const choice = await window.showQuickPick([...choices, { label: "Trust none" }], { title });
    if (!choice) return;
    await context.workspaceState.update("rubric", choice.file);
    await restart();
  }

  context.subscriptions.push(
    log,
    { dispose: stop },
    ...claimFiles(),
    ...serveDebugging(trustedRubric),
    workspace.onDidOpenTextDocument(startIfNeeded),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("msweep") && restart()),
    commands.registerCommand("msweep.restart", restart),
    commands.registerCommand("msweep.locate", locateMsweep),
    commands.registerCommand("msweep.chooseRubric", chooseRubric),
  );
  startIfNeeded();
};
