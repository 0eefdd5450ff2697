// The live score of the file being edited, in the status bar.
"use strict";

const { MarkdownString, StatusBarAlignment, ThemeColor, window } = require("vscode");
const { LANGUAGE, editedDocument } = require("./features");

const LINKS = { "msweep.run": "Run", "msweep.debug": "Debug", "msweep.chooseRubric": "Choose a rubric to trust" };

function tooltip(score) {
  const figures = ["static", "dynamic", "storage"].filter((name) => score[name] != null);
  const text = new MarkdownString().appendText(score.text);
  text.appendMarkdown(figures.map((name) => `\n\n${name} ${score[name].toLocaleString("en-US", { maximumFractionDigits: 1 })}`).join(""));
  text.appendMarkdown(`\n\n${Object.entries(LINKS).map(([command, title]) => `[${title}](command:${command})`).join(" | ")}`);
  return Object.assign(text, { isTrusted: { enabledCommands: Object.keys(LINKS) } });
}

exports.showScores = (client) => {
  const scores = new Map(), item = window.createStatusBarItem("score", StatusBarAlignment.Left);
  Object.assign(item, { name: "msweep's score", command: "workbench.actions.view.problems" });

  function show() {
    const document = editedDocument();
    const score = document?.languageId === LANGUAGE && scores.get(document.uri.toString());
    if (!score) return item.hide();
    const isSolved = score.state !== "broken" && score.solved === score.trials;
    item.text = `$(${isSolved ? "pass" : "warning"}) ${score.text.length > 60 ? `${score.text.slice(0, 60)}…` : score.text}`;
    item.backgroundColor = score.state !== "broken" ? undefined : new ThemeColor("statusBarItem.warningBackground");
    item.tooltip = tooltip(score);
    item.show();
  }

  client.handlers["msweep/score"] = (score) => {
    scores.set(score.uri, score);
    show();
  };
  return [item, window.onDidChangeActiveTextEditor(show)];
};
