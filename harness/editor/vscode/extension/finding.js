// Where msweep is. The workspace has no say in it, so opening a folder runs none of its programs.
"use strict";

const { execFile } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");
const { promisify } = require("node:util");
const { ConfigurationTarget, commands, window, workspace } = require("vscode");
const facts = require("./facts.json");

// Python imports from its current folder first, so that is ours.
const OPTIONS = { cwd: __dirname, windowsHide: true };
const PATIENCE_MS = 30000;
const withHome = (file) => file.replace(/^~(?=[\\/])/, () => os.homedir());
const chosenPath = () => withHome(workspace.getConfiguration("msweep").get("path"));

/** It does not follow links, since that fails for the Python of the Microsoft Store. */
function statusOf(file) {
  try {
    return fs.lstatSync(file);
  } catch {
    return undefined;
  }
}

function onPath(name) {
  const folders = [...(process.env.PATH ?? "").split(path.delimiter), path.join(os.homedir(), ".local", "bin")];
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return folders.filter((folder) => path.isAbsolute(folder)).map((folder) => path.join(folder, file));
}

/** The extension may have been packed on another machine, and here that path may be another user's. */
function packersPython() {
  const python = withHome(facts.python);
  return [0, process.getuid?.() ?? 0].includes(statusOf(python)?.uid) ? [python] : [];
}

function candidates() {
  const direct = (program) => ({ program, first: [] }), module = (program) => ({ program, first: ["-m", "harness"] });
  if (chosenPath()) return [direct(chosenPath())];
  // pip often puts commands in a folder that is not on the PATH.
  return [...onPath("msweep").map(direct), ...[...packersPython(), ...["python3", "python", "py"].flatMap(onPath)].map(module)];
}

/** One that is too old to have the servers is passed over. */
async function works({ program, first }) {
  const asked = promisify(execFile)(program, [...first, "dap", "--help"], { ...OPTIONS, timeout: PATIENCE_MS });
  return asked.then(({ stdout }) => stdout.includes("msweep dap"), () => false);
}

async function sayHowToInstall() {
  const cause = chosenPath() ? `The setting msweep.path names ${chosenPath()}, which is no working msweep.` : "msweep was not found.";
  const message = `${cause} Install the wheel from your course with "pip install" and its file name, or locate the msweep command.`;
  const choice = await window.showErrorMessage(message, "Locate msweep", "Try Again");
  if (choice) commands.executeCommand(choice === "Try Again" ? "msweep.restart" : "msweep.locate");
}

let last;

/** Its program, the arguments that come first, and the options to start it with. Undefined once the user has been told. */
exports.findMsweep = async () => {
  if (last?.setting === chosenPath() && statusOf(last.program)) return last;
  for (const candidate of candidates()) {
    if (statusOf(candidate.program) && (await works(candidate))) return (last = { ...candidate, options: OPTIONS, setting: chosenPath() });
  }
  sayHowToInstall();
  return undefined;
};

exports.locateMsweep = async () => {
  const [file] = (await window.showOpenDialog({ title: "The msweep command, in a folder named bin or Scripts" })) ?? [];
  if (file) await workspace.getConfiguration("msweep").update("path", file.fsPath, ConfigurationTarget.Global);
};
