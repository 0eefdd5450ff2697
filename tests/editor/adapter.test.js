// msweep dap, through the client that VS Code's makers wrote. `make test-editor` runs it.
"use strict";

const assert = require("node:assert/strict");
const fs = require("node:fs");
const Module = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { after, afterEach, beforeEach, test } = require("node:test");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const ROOT = path.join(__dirname, "..", "..");
const program = path.join(ROOT, "solvers", "baseline.asm");
const source = fs.readFileSync(program, "utf8");
const lineOf = (text) => source.slice(0, source.indexOf(text)).split("\n").length;
const MOVE = lineOf("swi   568"), thread = { threadId: 1 };
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "msweep-"));
let client;

function saved(text) {
  fs.writeFileSync(path.join(folder, "P1-2.asm"), text);
  return path.join(folder, "P1-2.asm");
}

const value = async (expression) => (await client.evaluateRequest({ expression })).body.result;
const stops = (asking, reason, line) => Promise.all([client.assertStoppedLocation(reason, { line }), asking()]);
const launch = (given) => () => Promise.all([client.configurationSequence(), client.launch(given)]);

beforeEach(() => {
  client = new DebugClient(path.join(ROOT, ".venv", "bin", "msweep"), "dap", "msweep");
  client.defaultTimeout = 60000;
  return client.start();
});
afterEach(() => client.stop());
after(() => fs.rmSync(folder, { recursive: true }));

test("a program runs to its end and is reported on", async () => {
  let printed = "";
  client.on("output", ({ body }) => (printed += body.output));
  await Promise.all([client.waitForEvent("terminated"), launch({ program, seed: 5 })()]);
  assert.match(printed, /solved[^]*Seed: 5/);
});

test("a breakpoint is hit, with its call stack, and steps go both ways", async () => {
  await client.hitBreakpoint({ program }, { path: program, line: MOVE });
  const { stackFrames } = (await client.stackTraceRequest(thread)).body;
  assert.deepEqual(stackFrames.map(({ name, line }) => [name, line]), [["Move", MOVE], ["Start", lineOf("jal   Move")]]);
  await stops(() => client.nextRequest(thread), "step", MOVE + 1);
  assert.notEqual(await value("$4"), "undefined");
  await stops(() => client.stepBackRequest(thread), "breakpoint", MOVE);
  assert.equal(await value("$4"), "undefined");
  await stops(() => client.stepOutRequest(thread), "step", lineOf("Sweep:"));
  await stops(() => client.reverseContinueRequest(thread), "breakpoint", MOVE);
});

test("conditions, variables and data breakpoints work together", async () => {
  await stops(launch({ program, stopOnEntry: true }), "entry", lineOf("Start:"));
  const breakpoints = [{ line: lineOf("Blank:"), condition: "$5 == 8" }];
  await client.setBreakpointsRequest({ source: { path: program }, breakpoints });
  await stops(() => client.continueRequest(thread), "breakpoint", lineOf("Blank:"));
  const children = async ({ variablesReference }) => (await client.variablesRequest({ variablesReference, format: { hex: true } })).body.variables;
  const [board] = await children((await client.scopesRequest({ frameId: 1 })).body.scopes[1]);
  assert.deepEqual((await children(board)).slice(1, 3).map((word) => word.value), ["undefined", "0x0b0b0b0b"]);
  const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference: board.variablesReference, name: "[0]" })).body;
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  await stops(() => client.continueRequest(thread), "data breakpoint", lineOf("Blank:") + 2);
  assert.equal(await value("$5"), "0");
});

test("a fault stops with its explanation", async () => {
  await stops(launch({ program: saved("addi $1, $0, 1\r\ndiv $1, $0\r\n") }), "exception", 2);
  assert.equal((await client.exceptionInfoRequest(thread)).body.exceptionId, "divide-by-zero");
});

/** What the extension asks the adapter for when the pointer is on a line's last operand. VS Code is a stand-in here. */
function hoveredIn(text) {
  let provider;
  const idle = new Proxy({}, { get: () => () => {} });
  const languages = { registerEvaluatableExpressionProvider: (_, given) => (provider = given) };
  const EvaluatableExpression = function (_, expression) { this.expression = expression; };
  const vscode = { commands: idle, debug: idle, window: idle, workspace: idle, languages, EvaluatableExpression };
  const load = Module._load, file = path.join(ROOT, "harness", "editor", "vscode", "extension", "debugging.js");
  Module._load = (name, ...rest) => ({ vscode, "./facts.json": {} })[name] ?? load(name, ...rest);
  delete require.cache[file];
  require(file).serveDebugging();
  Module._load = load;
  const getWordRangeAtPosition = (_, word) => text.match(new RegExp(word, "g")).at(-1);
  return provider.provideEvaluatableExpression({ getWordRangeAtPosition, getText: String, lineAt: () => ({ text }) }).expression;
}

test("a hover on a load's operand shows what it loads", async () => {
  const loads = ["lb $2, LB($0)", "L: LB $2, 1($5)", "lbu $2, LB($0)", "lw $2, LB($0)", "sb: lw $2, ($5)", "lb $2, LB ( $0 )"];
  const text = `.data\nLB: .word 0xFEFF\n.text\naddi $5, $0, LB\n${loads.join("\n")}\njr $31\n`;
  await stops(launch({ program: saved(text), puzzle: "none", stopOnEntry: true }), "entry", 4);
  await stops(() => client.nextRequest(thread), "step", 5);
  for (const [index, line] of loads.entries()) {
    const shown = await value(hoveredIn(line));
    await stops(() => client.nextRequest(thread), "step", 6 + index);
    assert.equal(shown, await value("$2"), line);
  }
});

test("an endless loop can be paused", async () => {
  const endless = saved("addi $5, $0, 0\nLoop: j Loop\n");
  await stops(launch({ program: endless, stopOnEntry: true }), "entry", 1);
  await client.setBreakpointsRequest({ source: { path: endless }, breakpoints: [{ line: 2, condition: "$5 + $5" }] });
  await client.continueRequest(thread);
  await stops(() => client.pauseRequest(thread), "pause", 2);
});

test("an unknown request and a broken program are refused, and the adapter lives on", async () => {
  await assert.rejects(client.customRequest("dance"), /does not serve/);
  await assert.rejects(client.launch({ program: saved("li $1, 5\n") }), /does not build. Line 1/);
  assert.equal((await client.threadsRequest()).body.threads.length, 1);
});
