// One replay: its controls, and the views that follow them.

const KEYS = {
  ArrowRight: ["step", 1], ArrowLeft: ["step", -1], Home: ["start"], End: ["end"], " ": ["play"],
  m: ["move"], f: ["fault"], b: ["breakpoint"],
};

// Each assignment adds the class that draws its field, under the name of its templates. The class takes the box, the
// timeline and a function that goes to the move on a square. It has `show(step, moves)`, and in a game of moves
// `moveInWords(move)`.
const DRAWINGS = {};

class Player {
  constructor(box, { source, program }, game) {
    box.replaceChildren(document.getElementById("player").content.cloneNode(true));
    this.box = box;
    this.timeline = new Timeline(game, program);
    this.buildViews(source);
    this.buildControls();
    this.goTo(this.timeline.faults.find((fault) => fault.kind === game.opensAt)?.step ?? 0);
  }

  find(selector) {
    return this.box.querySelector(selector);
  }

  drop(selector) {
    for (const unused of this.box.querySelectorAll(selector)) unused.remove();
  }

  buildViews(source) {
    const { timeline } = this, { game, program, stretches } = timeline;
    if (game.drawing) {
      this.find(".board").append(document.getElementById(`drawing-${game.drawing}`).content.cloneNode(true));
      this.field = new DRAWINGS[game.drawing](this.find(".board"), timeline, (square) => this.goToMoveOn(square));
    } else this.drop(".board");
    this.hasMoves = Boolean(this.field?.moveInWords);
    if (!this.hasMoves) this.drop(".moves, .pace [value^=move]");
    const breakable = new Set(program ? program.effects.map((effect) => effect.line) : stretches.flatMap((each) => each.lines.concat(each.linesLeftOut)));
    if (source.length) this.source = new SourceView(this.find(".source"), source, breakable);
    else this.drop(".code, .breakpoints");
    if (program) this.state = new StateView(this.find(".state"), timeline, (place, name) => this.goToWrite(place, name));
    else this.drop(".state, .group.moves, .pace [value^=step]");
    if (game.printed.length) this.output = new OutputView(this.find(".printed"), game.printed);
    else this.drop(".output");
  }

  buildControls() {
    const { kept, faults, gaps } = this.timeline;
    for (const control of this.box.querySelectorAll("[data-do]")) {
      control.addEventListener("click", () => this.perform(control.dataset.do, Number(control.dataset.way)));
    }
    const scrub = this.find(".scrub");
    scrub.max = kept.length - 1;
    scrub.addEventListener("input", () => this.jumpTo(kept[scrub.value]));
    const pin = (step, className, text, title) => {
      const made = Object.assign(element("span", className, text), { title, onclick: () => this.jumpTo(step) });
      made.style.left = `${(100 * (countUpTo(kept, step) - 1)) / Math.max(1, kept.length - 1)}%`;
      this.find(".pins").append(made);
    };
    for (const { step } of gaps) pin(step, "gap", gaps.length > 8 ? "'" : "//", "Steps are left out here");
    for (const { step, kind } of faults) pin(step, "", "▲", kind);
  }

  /** Whether the key was one of ours. */
  press({ key, shiftKey }) {
    const [action, way] = KEYS[key] ?? KEYS[key.toLowerCase()] ?? [];
    if (!action || (action === "move" && !this.hasMoves)) return false;
    this.perform(action, way ?? (shiftKey ? -1 : 1));
    return true;
  }

  perform(action, way) {
    if (action === "play") return this.timer ? this.pause() : this.play();
    if (action === "start" || action === "end") return this.jumpTo(action === "end" ? this.timeline.last : 0);
    const found = nearest(this.stepsOf(action), this.step, way);
    if (found !== undefined) this.jumpTo(found);
    else if (action === "breakpoint" && !this.source?.breakpoints.size) this.jumpTo(this.step, "No line has a breakpoint.");
    else this.jumpTo(this.step, `There is no ${way > 0 ? "later" : "earlier"} ${action}.`);
  }

  stepsOf(kind) {
    const { timeline } = this, breakpoints = this.source?.breakpoints;
    if (kind === "breakpoint") return breakpoints?.size ? timeline.stepsOnLines(breakpoints) : [];
    return { step: timeline.kept, move: timeline.moveSteps, fault: timeline.faultSteps }[kind];
  }

  /** Plays until a fault, a breakpoint or the end. */
  play() {
    const { last } = this.timeline;
    if (this.step === last) this.goTo(0);
    this.find(".play").textContent = "Pause";
    const tick = () => {
      const [unit, perSecond] = this.find(".pace").value.split(":");
      const next = (kind) => nearest(this.stepsOf(kind), this.step, 1) ?? last;
      const stop = Math.min(next("fault"), next("breakpoint"));
      this.goTo(Math.min(stop, next(unit)));
      if (this.step === stop) this.pause();
      else this.timer = setTimeout(tick, 1000 / perSecond);
    };
    tick();
  }

  pause() {
    clearTimeout(this.timer);
    this.timer = null;
    this.find(".play").textContent = "Play";
  }

  goToMoveOn(square) {
    const moves = this.timeline.stretches.flatMap((stretch) => stretch.moves).filter((move) => move.square === square);
    const next = moves.find((move) => move.step > this.step) ?? moves[0];
    if (next) return this.jumpTo(next.step);
    const unseen = this.timeline.movesAt(this.timeline.last).find((move) => move.square === square);
    if (unseen) this.jumpTo(this.step, `${this.field.moveInWords(unseen)} It is in a stretch that is left out.`);
  }

  /** Asked again at a write, it goes to the write before that. */
  goToWrite(place, name) {
    const stretch = this.timeline.stretchAt(this.step);
    const { value, written } = stretch.read(place, Math.max(stretch.start, this.step - 1));
    if (written !== null) this.jumpTo(written, `This is the last write of ${name} before where you were.`);
    else if (value === null) this.jumpTo(this.step, `Nothing wrote ${name} before this.`);
    else if (stretch.start) this.jumpTo(this.step, `${name} was last set before instruction ${figure(stretch.start + 1)}, where the steps that this page keeps resume.`);
    else this.jumpTo(this.step, `Nothing wrote ${name} before this: it began as ${value}.`);
  }

  jumpTo(step, note) {
    this.pause();
    this.goTo(step, note);
  }

  goTo(step, note) {
    const { timeline } = this, { game, program } = timeline;
    this.step = step;
    this.box.dataset.step = step;
    const moves = timeline.movesAt(step), faults = timeline.faultsAt(step);
    const counts = this.hasMoves ? [`move ${figure(moves.at(-1)?.number ?? 0)} of ${figure(game.moves)}`] : [];
    if (program) counts.push(`instruction ${figure(Math.min(step, game.steps))} of ${figure(game.steps)}`);
    this.find(".where").textContent = counts.join(", ");
    this.find(".scrub").value = countUpTo(timeline.kept, step) - 1;
    this.find(".scrub").setAttribute("aria-valuetext", counts.join(", "));

    const paragraphs = faults.flatMap(({ kind, line, message }) => {
      const quoted = this.source?.quote(line);
      const heading = element("p", "", element("b", "", `${kind}${line ? ` at line ${line}` : ""}: `), quoted ? element("code", "quoted", quoted) : "");
      return [heading, element("p", "", message)];
    });
    if (!faults.length) paragraphs.push(element("p", "", this.inWords(moves.at(-1))));
    if (note) paragraphs.push(element("p", "faint", note));
    this.find(".status").replaceChildren(...paragraphs);
    this.find(".status").classList.toggle("faulty", faults.length > 0);

    this.field?.show(step, moves);
    this.source?.show(timeline.lineAt(step), faults.length > 0);
    this.state?.show(step);
    this.output?.show(step, step === timeline.last);
  }

  inWords(move) {
    const { timeline, step } = this, { game, program, last, gaps } = timeline;
    const line = timeline.lineAt(step), gap = gaps.find((each) => each.step === step), sentences = [];
    const subject = this.hasMoves ? "game" : "run", success = this.hasMoves ? "The field is solved." : "The program has returned, and passed.";
    if (step === 0) sentences.push(`The ${subject} is about to start.`);
    else if (gap) sentences.push(...this.gapInWords(gap));
    else if (program) sentences.push(`Line ${line} has just run.`);
    if (move?.step === step) sentences.push(this.field.moveInWords(move), ...(line && !program ? [`Line ${line} made it.`] : []));
    if (step === last) sentences.push(game.faults.length ? `The ${subject} is over, and failed.` : success);
    return sentences.join(" ");
  }

  gapInWords(gap) {
    const sentences = [`Steps ${figure(gap.first)} to ${figure(gap.step)} are left out.`];
    for (const line of gap.linesAmong(this.source?.breakpoints ?? [])) sentences.push(`Line ${line} ran in that stretch.`);
    if (gap.moves > 1) sentences.push(`Moves ${figure(gap.firstMove)} to ${figure(gap.lastMove)} were made in it.`);
    else if (gap.moves) sentences.push(`Move ${figure(gap.lastMove)} was made in it.`);
    if (gap.faults) sentences.push(`It holds ${figure(gap.faults)} more ${gap.faults > 1 ? "faults" : "fault"}.`);
    return sentences;
  }
}
