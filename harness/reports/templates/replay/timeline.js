// A game as numbered steps. "At step n" means that n steps have run, and the nth is the one on show.

// Registers and words are both places. A register's place is negative, so that a word's can be its address.
const registerPlace = (number) => -1 - number;

/** How many of the rising values are at most `limit`. */
function countUpTo(items, limit, valueOf = (item) => item) {
  let low = 0, high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (valueOf(items[middle]) <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

const toMove = ([step, number, command, square, reply, line]) => ({ step, number, command, square, reply, line });

/** Steps that were kept, with every value that each place held during them. */
class Stretch {
  constructor(data, effects, previous) {
    this.start = data.start;
    this.end = data.end;
    this.earlier = data.earlier.map(toMove);
    this.moves = data.moves.map(toMove);
    this.lines = this.moves.map((move) => move.line);
    let line = 0;
    this.linesLeftOut = data.linesLeftOut?.map((distance) => (line += distance)) ?? previous.linesLeftOut;
    if (effects) this.unpackInstructions(data, effects);
  }

  unpackInstructions({ registers, words, wordsLeftOut, indexes, values, given }, effects) {
    const initial = [...registers.map((value, number) => [registerPlace(number), value]), ...words];
    this.histories = new Map(initial.map(([place, value]) => [place, { steps: [this.start], values: [value] }]));
    this.firstGiven = new Map(given.map(([step, address]) => [step, address]).reverse());
    this.addresses = words.map(([address]) => address);
    this.wordsLeftOut = wordsLeftOut;
    this.effects = indexes.map((index) => effects[index]);
    this.lines = this.effects.map((effect) => effect.line);
    let next = 0, nextGiven = 0;
    const write = (place, step, value) => {
      const history = this.histories.get(place);
      history.steps.push(step);
      history.values.push(value);
    };
    this.accessed = this.effects.map(({ access, writes }, offset) => {
      const address = access ? values[next++] : null;
      const step = this.start + offset + 1;
      for (const place of access === "store" ? [address] : writes.map(registerPlace)) write(place, step, values[next++]);
      for (; given[nextGiven]?.[0] === step; nextGiven++) write(given[nextGiven][1], step, given[nextGiven][2]);
      return address;
    });
  }

  /** The value of a place at a step, and the step that wrote it if that is in this stretch. */
  read(place, step) {
    const { steps, values } = this.histories.get(place);
    const index = countUpTo(steps, step) - 1;
    return { value: values[index], written: index > 0 ? steps[index] : null };
  }

  movesUpTo(step) {
    return this.moves.slice(0, countUpTo(this.moves, step, (move) => move.step));
  }
}

/** The steps that are left out between two stretches. The replay stands for them at `step`, just after the last. */
class Gap {
  constructor(before, after, faults) {
    this.first = before.end + 1;
    this.step = after.start;
    this.lines = new Set(after.linesLeftOut);
    this.firstMove = ((before.moves.at(-1) ?? before.earlier.at(-1))?.number ?? 0) + 1;
    this.lastMove = after.earlier.at(-1)?.number ?? 0;
    this.moves = this.lastMove - this.firstMove + 1;
    this.faults = faults.filter(({ move }) => move >= this.firstMove && move <= this.lastMove).length;
  }

  linesAmong(lines) {
    return [...lines].filter((line) => this.lines.has(line)).sort((first, second) => first - second);
  }
}

class Timeline {
  constructor(game, program) {
    this.game = game;
    this.program = program;
    this.stretches = [];
    for (const data of game.windows) this.stretches.push(new Stretch(data, program?.effects, this.stretches.at(-1)));
    this.faults = game.faults.filter((fault) => fault.step !== null);
    this.last = Math.max(game.steps, ...this.faults.map((fault) => fault.step));
    this.gaps = this.stretches.slice(1).map((stretch, index) => new Gap(this.stretches[index], stretch, game.faults));
    this.moveSteps = this.withGaps(this.stretches.flatMap((stretch) => stretch.moves.map((move) => move.step)), (gap) => gap.moves);
    this.faultSteps = this.withGaps(this.faults.map((fault) => fault.step), (gap) => gap.faults);
    // The scrubber runs over these, so it skips what was left out.
    this.kept = [];
    for (const { start, end } of this.stretches) for (let step = start; step <= end; step++) this.kept.push(step);
    if (this.last > game.steps) this.kept.push(this.last);
  }

  /** A search also stops at each gap that hides what it looks for, so that nothing is passed over in silence. */
  withGaps(steps, hides) {
    return steps.concat(this.gaps.filter(hides).map((gap) => gap.step)).sort((first, second) => first - second);
  }

  stepsOnLines(lines) {
    return this.withGaps(this.kept.filter((step) => lines.has(this.lineAt(step))), (gap) => gap.linesAmong(lines).length);
  }

  stretchAt(step) {
    return this.stretches[countUpTo(this.stretches, step, (stretch) => stretch.start) - 1];
  }

  faultsAt(step) {
    return this.faults.filter((fault) => fault.step === step);
  }

  /** Zero if there is none. */
  lineAt(step) {
    if (step > this.game.steps) return this.faultsAt(step).at(-1).line ?? 0;
    const stretch = this.stretchAt(step);
    return stretch.lines[step - stretch.start - 1] ?? 0;
  }

  /** The places that the instruction of a step reads, and the word that it uses. */
  usesAt(step) {
    const stretch = this.stretchAt(step), offset = step - stretch.start - 1, blocked = step > this.game.steps;
    const effect = blocked ? this.program.effects[this.game.blocked] : stretch.effects[offset];
    const address = (blocked ? this.game.blockedAddress : stretch.accessed[offset]) ?? null;
    const reads = effect?.reads.map(registerPlace) ?? [];
    return { reads: blocked || effect?.access === "load" ? [...reads, address] : reads, address, stores: effect?.access === "store" };
  }

  /** The moves that decide the board at a step, in order. */
  movesAt(step) {
    const stretch = this.stretchAt(step);
    return stretch.earlier.concat(stretch.movesUpTo(step));
  }
}

/** The nearest of the rising `steps` after `step`, or before it if `way` is -1. */
function nearest(steps, step, way) {
  return way > 0 ? steps[countUpTo(steps, step)] : steps[countUpTo(steps, step - 1) - 1];
}
