// A puzzle's grids of colours or numbers. What the teacher wrote is set as text or as one colour, never as markup.

DRAWINGS.picture = class {
  constructor(board, timeline) {
    const { grids, outlined } = timeline.game.field;
    this.timeline = timeline;
    this.outlined = Object.entries(outlined).map(([address, step]) => [Number(address), step]);
    // Grids may overlap in memory, so an address has a list of cells.
    this.cells = new Map();
    this.marked = [];
    this.box = board.querySelector(".picture");
    this.box.append(...grids.map((grid) => this.grid(grid)));
    if (!this.outlined.length) board.querySelector(".outlines").remove();
    if (!this.cells.size) board.querySelector(".picture-key").remove();
  }

  grid({ title, words, columns, address, colours }) {
    const cells = element("div", "cells"), view = element("figure", "", element("figcaption", "", title), cells);
    view.firstChild.title = title;
    view.style.setProperty("--columns", columns);
    words.forEach((word, index) => {
      const cell = element("span", "cell"), at = address === null ? null : address + 4 * index;
      cell.style.backgroundColor = colours[word] ?? "";
      // The browser drops a colour that it does not know.
      if (!cell.style.backgroundColor) {
        cell.append(word);
        view.className = "numbers";
      }
      cell.title = `Row ${Math.floor(index / columns)}, column ${index % columns}${at === null ? "" : `, address ${at}`}: ${word}`;
      if (at !== null) this.cells.set(at, [...this.cellsAt(at), cell]);
      cells.append(cell);
    });
    return view;
  }

  cellsAt(address) {
    return this.cells.get(address) ?? [];
  }

  show(step) {
    const { address, stores } = this.timeline.usesAt(step);
    for (const cell of this.marked) cell.classList.remove("read", "written");
    this.marked = this.cellsAt(address);
    for (const cell of this.marked) cell.classList.add(stores ? "written" : "read");
    for (const [at, from] of this.outlined) for (const cell of this.cellsAt(at)) cell.classList.toggle("outlined", from <= step);
    if (this.marked.length) this.reveal(this.marked[0]);
  }

  /** Scrolls the picture alone, never the page. */
  reveal(cell) {
    for (const box of [cell.parentElement, this.box]) {
      const inner = cell.getBoundingClientRect(), outer = box.getBoundingClientRect();
      if (inner.left < outer.left || inner.right > outer.right) box.scrollLeft += inner.left - outer.left - outer.width / 2;
      if (inner.top < outer.top || inner.bottom > outer.bottom) box.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  }
};
