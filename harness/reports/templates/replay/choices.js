// What the reader has chosen for a part: breakpoints, watchpoints and how memory is laid out. All the part's replays
// share them, and the browser keeps them for the next time that this page is opened.

const lineText = (tokens) => tokens.map(([, text]) => text).join("").trim().replace(/\s+/g, " ");

class Choices {
  constructor({ file, source, program }) {
    this.source = source;
    this.names = program && new PlaceNames(program);
    this.key = `msweep replay ${location.pathname} ${file}`;
    this.listeners = [];
    try {
      this.take(JSON.parse(localStorage.getItem(this.key)) ?? {});
    } catch {
      // The browser may forbid storage, or hold what another version wrote.
      this.take({});
    }
  }

  /** The page may have been made again from an edited file, so lines are found by their text, and places by name. */
  take({ breakpoints = [], watches = [], label = "", shapes = [] }) {
    const texts = breakpoints.length ? this.source.map(lineText) : [];
    const nearestWith = ([line, text]) => texts
      .flatMap((each, index) => (each === text ? [index + 1] : []))
      .sort((first, second) => Math.abs(first - line) - Math.abs(second - line))
      .slice(0, 1);
    this.breakpoints = new Set(breakpoints.flatMap(nearestWith));
    this.watches = watches.flatMap(([name, isByte]) => this.names?.parse(name, () => isByte) ?? []);
    // The label whose memory is on show, and the unit and width of each that has been.
    this.label = label;
    this.shapes = new Map(shapes);
  }

  onChange(listener) {
    this.listeners.push(listener);
  }

  changed() {
    const breakpoints = [...this.breakpoints].map((line) => [line, lineText(this.source[line - 1])]);
    const watches = this.watches.map((watch) => [this.names.ofWatch(watch), watch.byte !== null]);
    try {
      localStorage.setItem(this.key, JSON.stringify({ breakpoints, watches, label: this.label, shapes: [...this.shapes] }));
    } catch {
      // Without storage the choices last until the page is closed.
    }
    for (const listener of this.listeners) listener();
  }

  toggleBreakpoint(line) {
    if (!this.breakpoints.delete(line)) this.breakpoints.add(line);
    this.changed();
  }

  isWatched(watch) {
    return this.watches.some((each) => isSamePlace(each, watch));
  }

  /** Whether a place is watched, by itself or with its label. */
  covers(watch) {
    return this.isWatched(watch) || this.watches.some(({ place, words }) => words && watch.place >= place && watch.place < place + 4 * words);
  }

  toggleWatch(watch) {
    this.watches = this.isWatched(watch) ? this.watches.filter((each) => !isSamePlace(each, watch)) : [...this.watches, watch];
    this.changed();
  }

  showLabel(label, shape) {
    this.label = label;
    if (label) this.shapes.set(label, shape);
    this.changed();
  }
}
