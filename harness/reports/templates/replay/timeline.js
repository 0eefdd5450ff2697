// A game as numbered steps. "At step n" means that n steps have run, and the nth is the one on show.

// Registers and words are both places. A register's place is negative, so that a word's can be its address.
// The same function turns the place back into the number.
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

const wordOf = (address) => address - (address % 4);

const toMove = ([step, number, command, square, reply, line]) => ({ step, number, command, square, reply, line });

/** Of two bytes of a word, each 0 to 3, or null for all four. */
const overlap = (first, second) => first === null || second === null || first === second;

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

  unpackInstructions({ registers, words, wordsLeftOut, indexes, values, given, depth, calls, following }, effects) {
    const initial = [...registers.map((value, number) => [registerPlace(number), value]), ...words];
    this.histories = new Map(initial.map(([place, value]) => [place, { steps: [this.start], values: [value], bytes: [null] }]));
    this.firstGiven = new Map(given.map(([step, address]) => [step, address]).reverse());
    this.addresses = words.map(([address]) => address);
    this.wordsLeftOut = wordsLeftOut;
    Object.assign(this, { indexes, following });
    this.effects = indexes.map((index) => effects[index]);
    this.lines = this.effects.map((effect) => effect.line);
    let next = 0, nextGiven = 0;
    // The open calls are a linked list, so that every step can share its outer part. `index` is that of the jal.
    let top = calls.reduceRight((outer, index) => ({ index, outer }), null);
    this.stacks = [{ step: this.start, depth, top }];
    const write = (place, step, value, byte = null) => {
      const history = this.histories.get(place);
      history.steps.push(step);
      history.values.push(value);
      history.bytes.push(byte);
    };
    this.accessed = this.effects.map(({ access, writes, isByte, callsOrReturns }, offset) => {
      const address = access ? values[next++] : null;
      const step = this.start + offset + 1;
      if (access === "store") write(wordOf(address), step, values[next++], isByte ? address % 4 : null);
      for (const number of writes) write(registerPlace(number), step, values[next++]);
      if (callsOrReturns) {
        const now = values[next++];
        if (now > depth) top = { index: indexes[offset], outer: top };
        for (; depth > now; depth--) top = top.outer;
        depth = now;
        this.stacks.push({ step, depth, top });
      }
      for (; given[nextGiven]?.[0] === step; nextGiven++) write(given[nextGiven][1], step, given[nextGiven][2]);
      return address;
    });
  }

  /**
   * The value of a place at a step, or of one byte of a word, and whether that very step wrote it.
   * The value is null if the program has not defined it, and undefined if this stretch does not keep the word.
   */
  read(place, step, byte = null) {
    if (!this.histories.has(place)) return { value: this.wordsLeftOut ? undefined : null, changed: false };
    const { steps, values, bytes } = this.histories.get(place), index = countUpTo(steps, step) - 1;
    const value = byte === null || values[index] === null ? values[index] : (values[index] >>> (8 * byte)) & 255;
    return { value, changed: index > 0 && steps[index] === step && overlap(bytes[index], byte) };
  }

  writesOf({ place, byte }) {
    const history = this.histories.get(place);
    return history?.steps.filter((_, index) => index > 0 && overlap(history.bytes[index], byte)) ?? [];
  }

  stackAt(step) {
    return this.stacks[countUpTo(this.stacks, step, (stack) => stack.step) - 1];
  }

  movesUpTo(step) {
    return this.moves.slice(0, countUpTo(this.moves, step, (move) => move.step));
  }
}

/** The steps that are left out between two stretches. The replay stands for them at `step`, just after the last. */
class Gap {
  constructor(before, after, faults) {
    Object.assign(this, { before, after });
    this.first = before.end + 1;
    this.step = after.start;
    this.lines = new Set(after.linesLeftOut);
    this.firstMove = ((before.moves.at(-1) ?? before.earlier.at(-1))?.number ?? 0) + 1;
    this.lastMove = after.earlier.at(-1)?.number ?? 0;
    this.moves = this.lastMove - this.firstMove + 1;
    this.faults = faults.filter(({ move }) => move >= this.firstMove && move <= this.lastMove).length;
  }

  /** What is known of writes to a watched place: "was written", "may have been written", or nothing. */
  writeOf({ place, byte }, effects) {
    this.effects ??= effects.filter((effect) => this.lines.has(effect.line));
    if (place < 0) return this.effects.some((effect) => effect.writes.includes(registerPlace(place))) ? "was written" : "";
    const first = this.before.read(place, this.before.end, byte).value, last = this.after.read(place, this.step, byte).value;
    if (first !== undefined && last !== undefined && first !== last) return "was written";
    return last !== null && this.effects.some((effect) => effect.access === "store") ? "may have been written" : "";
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

  /** The steps just before one of the lines runs, and those that write a watched place. */
  stepsToStopAt(lines, watches) {
    const places = watches.flatMap(placesOf);
    const before = lines.size ? this.kept.filter((step) => step <= this.game.steps && lines.has(this.nextLineAt(step))) : [];
    const writes = places.flatMap((watch) => this.stretches.flatMap((stretch) => stretch.writesOf(watch)));
    const hides = (gap) => gap.linesAmong(lines).length || places.some((watch) => gap.writeOf(watch, this.program.effects));
    return this.withGaps(before.concat(writes), hides);
  }

  /** The first step after this one with fewer than `depth` calls open, or else the end of what is kept of them. */
  returnAfter(step, depth) {
    const stretch = this.stretchAt(step);
    const found = stretch.stacks.find((stack) => stack.step > step && stack.depth < depth);
    return found?.step ?? nearest(this.kept, stretch.end, 1) ?? this.last;
  }

  depthAt(step) {
    return this.stretchAt(step).stackAt(step).depth;
  }

  /** The index of the instruction that runs next, or null if none does. */
  nextIndexAt(step) {
    const stretch = this.stretchAt(step);
    return stretch.indexes[step - stretch.start] ?? stretch.following;
  }

  /** Of the next instruction or move. Zero if there is none, or it is not known. */
  nextLineAt(step) {
    if (this.program) return this.program.effects[this.nextIndexAt(step)]?.line ?? 0;
    if (step === this.game.steps && this.last > step) return this.lineAt(this.last);
    const stretch = this.stretchAt(step);
    return stretch.lines[step - stretch.start] ?? 0;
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

  /** The places that the instruction of a step reads, and the word that it uses, with the byte if it uses only one. */
  usesAt(step) {
    const stretch = this.stretchAt(step), offset = step - stretch.start - 1, blocked = step > this.game.steps;
    const effect = blocked ? this.program.effects[this.game.blocked] : stretch.effects[offset];
    const exact = (blocked ? this.game.blockedAddress : stretch.accessed[offset]) ?? null;
    const address = exact === null ? null : wordOf(exact), byte = exact !== null && effect.isByte ? exact % 4 : null;
    const reads = effect?.reads.map(registerPlace) ?? [];
    return { reads: blocked || effect?.access === "load" ? [...reads, address] : reads, address, byte, stores: effect?.access === "store" };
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
