// One replay: its controls, and the views that follow them.

const KEYS = {
  ArrowRight: ["step", 1], ArrowLeft: ["step", -1], Home: ["start"], End: ["end"], " ": ["play"],
  m: ["move"], f: ["fault"], b: ["breakpoint"], o: ["over"], u: ["out"], g: ["go"], w: ["watch"],
};

// Each assignment adds the class that draws its field, under the name of its templates. The class takes the box, the
// timeline and a function that goes to the move on a square. It has `show(step, moves)`, and in a game of moves
// `moveInWords(move)`.
const DRAWINGS = {};

class Player {
  constructor(box, { source, program, choices }, game) {
    box.replaceChildren(document.getElementById("player").content.cloneNode(true));
    Object.assign(this, { box, choices });
    this.timeline = new Timeline(game, program);
    this.buildViews(source);
    this.buildControls();
    choices.onChange(() => {
      this.stops = null;
      this.state?.show(this.step);
    });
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
    if (source.length) this.source = new SourceView(this.find(".source"), source, breakable, this.choices);
    else this.drop(".middle, .breakpoints");
    if (program) {
      this.names = new PlaceNames(program);
      this.state = new StateView(this.box, timeline, this.names, this.choices, (watch) => this.goToWrite(watch));
      this.calls = new CallsView(this.find(".calls"), timeline, this.source);
    } else this.drop(".state, .below, .calling, .watching, .group.moves, .pace [value^=step]");
    if (game.printed.length) this.output = new OutputView(this.find(".printed"), game.printed);
    else this.drop(".output");
  }

  buildControls() {
    const { kept, faults, gaps } = this.timeline;
    for (const control of this.box.querySelectorAll("[data-do]")) {
      control.addEventListener("click", () => this.perform(control.dataset.do, Number(control.dataset.way)));
    }
    onEnter(this.find(".go"), (text) => this.goToTyped(text));
    if (this.state) onEnter(this.find(".watch"), (text) => this.watchTyped(text));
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
  press({ key, shiftKey, target }) {
    const [action, way] = KEYS[key] ?? KEYS[key.toLowerCase()] ?? [];
    if (!action || (action === "move" && !this.hasMoves) || (["over", "out", "watch"].includes(action) && !this.state)) return false;
    if (action === "watch" && target.watch) this.choices.toggleWatch(target.watch);
    else if (action === "go" || action === "watch") this.find(`input.${action}`).focus();
    else this.perform(action, way ?? (shiftKey ? -1 : 1));
    return true;
  }

  perform(action, way) {
    if (action === "play") return this.timer ? this.pause() : this.play();
    if (action === "start" || action === "end") return this.jumpTo(action === "end" ? this.timeline.last : 0);
    if (action === "over" || action === "out") return this.leaveCall(action);
    const found = nearest(this.stepsOf(action), this.step, way);
    if (found !== undefined) this.jumpTo(found);
    else if (action === "breakpoint" && !this.choices.breakpoints.size && !this.choices.watches.length) this.jumpTo(this.step, "No line has a breakpoint.");
    else this.jumpTo(this.step, `There is no ${way > 0 ? "later" : "earlier"} ${action}.`);
  }

  stepsOf(kind) {
    const { timeline, choices } = this;
    if (kind === "breakpoint") return (this.stops ??= timeline.stepsToStopAt(choices.breakpoints, choices.watches));
    return { step: timeline.kept, move: timeline.moveSteps, fault: timeline.faultSteps }[kind];
  }

  /** The next fault, breakpoint or watched write, or else the end. */
  nextStop() {
    return Math.min(...["fault", "breakpoint"].map((kind) => nearest(this.stepsOf(kind), this.step, 1) ?? this.timeline.last));
  }

  /** "over" runs one instruction and any call that it opens. "out" runs until the innermost call has returned. */
  leaveCall(action) {
    const { timeline, step } = this, depth = timeline.depthAt(step), next = nearest(timeline.kept, step, 1);
    if (action === "out" && !depth) return this.jumpTo(step, "No call is open.");
    if (next === undefined) return this.jumpTo(step, "There is no later step.");
    if (action === "over" && (next > step + 1 || timeline.depthAt(next) <= depth)) return this.jumpTo(next);
    this.jumpTo(Math.min(this.nextStop(), timeline.returnAfter(step, action === "over" ? depth + 1 : depth)));
  }

  /** Whether the text was a step. */
  goToTyped(text) {
    const digits = text.replace(/[\s,]/g, ""), isStep = /^\d+$/.test(digits);
    if (isStep) this.goNear(Number(digits));
    else this.jumpTo(this.step, `A step is a number from 0 to ${figure(this.timeline.game.steps)}.`);
    if (isStep) leave(this.find(".go"));
    return isStep;
  }

  /** To a step, or if that is not kept, to the next that is. */
  goNear(step) {
    const { kept, game } = this.timeline;
    if (step > game.steps) this.jumpTo(this.timeline.last, `The last step is ${figure(game.steps)}.`);
    else this.jumpTo(nearest(kept, step - 1, 1));
  }

  /** Whether the text named a place. */
  watchTyped(text) {
    const watch = this.names.parse(text, (label) => this.choices.shapes.get(label)?.unit === "bytes");
    if (!watch) this.find(".watch").setCustomValidity("Name a register, a label of the data or an address, as in $5, Label, Label[2], Label+8 or 5000.");
    else if (watch.words > MOST_WATCHED_WORDS) this.find(".watch").setCustomValidity(`That label has more than ${figure(MOST_WATCHED_WORDS)} words. Choose one of them.`);
    else if (!this.choices.isWatched(watch)) this.choices.toggleWatch(watch);
    return this.find(".watch").reportValidity();
  }

  /** Plays until the next stop. */
  play() {
    const { last } = this.timeline;
    if (this.step === last) this.goTo(0);
    this.find(".play").textContent = "Pause";
    const tick = () => {
      const [unit, perSecond] = this.find(".pace").value.split(":");
      const stop = this.nextStop();
      this.goTo(Math.min(stop, nearest(this.stepsOf(unit), this.step, 1) ?? last));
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
  goToWrite(watch) {
    const stretch = this.timeline.stretchAt(this.step), name = this.names.inFull(watch);
    const { value } = stretch.read(watch.place, stretch.start, watch.byte), written = nearest(stretch.writesOf(watch), this.step, -1);
    if (written !== undefined) this.jumpTo(written, `This is the last write of ${name} before where you were.`);
    else if (value === null) this.jumpTo(this.step, `Nothing wrote ${name} before this.`);
    else if (value === undefined) this.jumpTo(this.step, `This page does not keep ${name}, which the steps near here do not use.`);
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

    const paragraphs = faults.flatMap((fault) => this.faultInWords(fault));
    if (!faults.length) paragraphs.push(element("p", "", this.inWords(moves.at(-1))));
    if (note) paragraphs.push(element("p", "faint", note));
    this.find(".status").replaceChildren(...paragraphs);
    this.find(".status").classList.toggle("faulty", faults.length > 0);

    this.field?.show(step, moves);
    const line = timeline.lineAt(step), next = timeline.nextLineAt(step), faulty = faults.length > 0;
    const looksAhead = !faulty && (program || this.choices.breakpoints.has(next));
    this.source?.show({ line, faulty, next, inView: (looksAhead && next) || line });
    this.calls?.show(step);
    this.state?.show(step);
    this.output?.show(step, step === timeline.last);
  }

  faultInWords({ kind, line, message, callers, clues }) {
    const quoted = this.source?.quote(line), lines = callers.filter((each, index) => each !== callers[index - 1]);
    const from = lines.length ? ` called from line ${lines.slice(0, 5).join(", from line ")}${lines.length > 5 ? ", ..." : ""}` : "";
    const title = element("b", "", `${kind}${line ? ` at line ${line}` : ""}: `);
    const clue = ([sentence, step]) => {
      const link = Object.assign(element("button", "", `Go to step ${figure(step)}`), { onclick: () => this.goToTyped(String(step)) });
      return element("p", "clue", `${sentence} `, link);
    };
    return [element("p", "", title, quoted ? element("code", "quoted", quoted) : "", from), element("p", "", message), ...clues.map(clue)];
  }

  inWords(move) {
    const { timeline, step } = this, { game, program, last, gaps } = timeline;
    const line = timeline.lineAt(step), gap = gaps.find((each) => each.step === step), sentences = [];
    const subject = this.hasMoves ? "game" : "run", success = this.hasMoves ? "The field is solved." : "The program has returned, and passed.";
    if (step === 0) sentences.push(`The ${subject} is about to start.`);
    else if (gap) sentences.push(...this.gapInWords(gap));
    else if (program) sentences.push(`Line ${line} has just run.`);
    if (move?.step === step) sentences.push(this.field.moveInWords(move), ...(line && !program ? [`Line ${line} made it.`] : []));
    sentences.push(...this.stopInWords());
    if (step === last) sentences.push(game.faults.length ? `The ${subject} is over, and failed.` : success);
    return sentences.join(" ");
  }

  /** The watched writes of this step, and what comes next. */
  stopInWords() {
    const { timeline, step, choices } = this, stretch = timeline.stretchAt(step), next = timeline.nextLineAt(step);
    // Of a whole label, one written word is named.
    const written = choices.watches.flatMap((watch) => placesOf(watch).find(({ place, byte }) => stretch.read(place, step, byte).changed) ?? []);
    const sentences = written.map((watch) => {
      const [before, after] = [step - 1, step].map((at) => stretch.read(watch.place, at, watch.byte).value);
      return `Watchpoint: ${this.names.of(watch)} went from ${before ?? "undefined"} to ${after}.`;
    });
    if (choices.breakpoints.has(next)) sentences.push(`Breakpoint: line ${next} ${timeline.program ? "runs next" : "makes the next move"}.`);
    else if (next && timeline.program) sentences.push(`Line ${next} runs next.`);
    return sentences;
  }

  gapInWords(gap) {
    const sentences = [`Steps ${figure(gap.first)} to ${figure(gap.step)} are left out.`];
    for (const line of gap.linesAmong(this.choices.breakpoints)) sentences.push(`Line ${line} ran in that stretch.`);
    for (const watch of this.choices.watches) {
      const writes = placesOf(watch).map((place) => gap.writeOf(place, this.timeline.program.effects));
      const write = writes.find((each) => each === "was written") ?? writes.find(Boolean);
      if (write) sentences.push(`${this.names.of(watch)} ${write} in that stretch.`);
    }
    if (gap.moves > 1) sentences.push(`Moves ${figure(gap.firstMove)} to ${figure(gap.lastMove)} were made in it.`);
    else if (gap.moves) sentences.push(`Move ${figure(gap.lastMove)} was made in it.`);
    if (gap.faults) sentences.push(`It holds ${figure(gap.faults)} more ${gap.faults > 1 ? "faults" : "fault"}.`);
    return sentences;
  }
}
