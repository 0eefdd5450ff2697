// The field, and a move in words.

const SIDE = 8;
const GUESS = -1, FLAG = 1, MINE = -1;
const VERBS = { [GUESS]: "guessed", 0: "opened", [FLAG]: "flagged" };

function squareName(square, numbered) {
  const row = Math.floor(square / SIDE), column = square % SIDE;
  return numbered ? `square ${square} (row ${row}, column ${column})` : `(${row}, ${column})`;
}

function outcome({ command, reply }) {
  return command === FLAG ? "" : reply === MINE ? ", a mine" : `, which shows ${reply}`;
}

function moveInWords(move, numbered) {
  return `Move ${figure(move.number)} ${VERBS[move.command]} ${squareName(move.square, numbered)}${outcome(move)}.`;
}

DRAWINGS.field = class {
  constructor(board, timeline, goToMoveOn) {
    const box = board.querySelector(".field");
    this.timeline = timeline;
    this.squares = [...timeline.game.field].map((_, square) => button("", () => goToMoveOn(square)));
    const edge = (text) => element("span", "edge", text);
    box.append(edge(""));
    for (let column = 0; column < SIDE; column++) box.append(edge(column));
    for (let row = 0; row < SIDE; row++) box.append(edge(row), ...this.squares.slice(row * SIDE, (row + 1) * SIDE));
  }

  moveInWords(move) {
    return moveInWords(move, this.timeline.program);
  }

  show(step, moves) {
    const { game, program } = this.timeline;
    const latest = new Map(moves.map((move) => [move.square, move]));
    const missed = this.timeline.faultsAt(step).find((fault) => fault.witness !== null);
    this.squares.forEach((view, square) => {
      const move = latest.get(square), mined = game.field[square] === "*";
      const broke = (kind) => game.faults.some((fault) => fault.kind === kind && fault.square === square && fault.move <= move?.number);
      const looks = {
        [move ? VERBS[move.command] : "hidden"]: true,
        buried: !move && mined,
        mine: move?.reply === MINE,
        wrong: move?.command === FLAG && !mined,
        unnecessary: move?.command === GUESS && broke("unnecessary-guess"),
        overwritten: broke("overwrite"),
        witness: missed?.witness === square,
        settled: missed?.settled.includes(square),
        latest: move && move === moves.at(-1),
      };
      const names = Object.keys(looks).filter((name) => looks[name]);
      view.className = `square ${names.join(" ")}`;
      view.textContent = move && move.command !== FLAG && move.reply > 0 ? move.reply : "";
      view.title = `${move ? moveInWords(move, program) : squareName(square, program)} [${names.join(", ")}]`;
    });
  }
};
