// The names of registers and memory. What can be watched is a place, with `byte` from 0 to 3, or null for all of it.
// A watch on a whole label also has `words`, their number.

const MOST_WATCHED_WORDS = 1024;
const isSamePlace = (first, second) => first.place === second.place && first.byte === second.byte && first.words === second.words;
const wholePlace = (place) => ({ place, byte: null });
const bytePlace = (address) => ({ place: wordOf(address), byte: address % 4 });
const placesOf = (watch) => (watch.words ? Array.from({ length: watch.words }, (_, index) => wholePlace(watch.place + 4 * index)) : [watch]);

class PlaceNames {
  constructor({ ownNames, registerNames, labels, dataEnd }) {
    this.registers = [...ownNames, "Hi", "Lo"];
    this.spellings = this.registers.map((name, number) => (registerNames[number] ? [`$${number}`, `$${registerNames[number]}`] : [name]));
    this.labels = labels.map(([start, name], index) => ({ name, start, end: labels[index + 1]?.[0] ?? dataEnd }));
  }

  labelOver(address) {
    const label = this.labels[countUpTo(this.labels, address, (each) => each.start) - 1];
    return label && address < label.end ? label : undefined;
  }

  /** Such as $t5, Board+8 or 99996. */
  of({ place, byte }) {
    if (place < 0) return this.registers[registerPlace(place)];
    const address = place + (byte ?? 0), label = this.labelOver(address);
    return label ? `${label.name}${address > label.start ? `+${address - label.start}` : ""}` : String(address);
  }

  /** As `of`, but the first word or byte of a label is told apart from the whole. */
  ofWatch(watch) {
    const label = this.labelOver(watch.place), name = this.of(watch);
    return name === label?.name && !watch.words && (watch.byte !== null || label.end - label.start > 4) ? `${name}+0` : name;
  }

  /** With the address before a label. */
  inFull(watch) {
    return this.labelOver(watch.place) ? `${watch.place + (watch.byte ?? 0)} ${this.of(watch)}` : this.of(watch);
  }

  /** The watch that a text names, if any. Label, Label[3], *5008 and byte(5009) mean what they do in the debugger. */
  parse(text, isInBytes) {
    const typed = text.replace(/\s+/g, ""), label = this.labels.find(({ name }) => name === typed);
    if (label) {
      const first = wordOf(label.start), words = Math.ceil(((this.labelOver(label.start) ?? label).end - first) / 4);
      return words > 1 ? { ...wholePlace(first), words } : wholePlace(first);
    }
    const [, array, sign, index] = /^(\w+)\[(-?)(\d+|0x[\da-f]+)\]$/i.exec(typed) ?? [];
    const word = array ? `${array}${sign || "+"}${4 * Number(index)}` : /^\*\(?([^()]+)\)?$/.exec(typed)?.[1];
    const byte = /^s?byte\((.+)\)$/.exec(typed)?.[1];
    if (!word && !byte) return this.placeNamed(typed, isInBytes);
    const found = this.placeNamed(word ?? byte, () => true);
    return found?.place >= 0 ? (word ? wholePlace(found.place) : found) : undefined;
  }

  /** A register or an address. An address is a byte's if it is no word's, or if `isInBytes` its label. */
  placeNamed(typed, isInBytes) {
    const [, base, offset = "+0"] = /^(.+?)([+-](?:\d+|0x[\da-f]+))?$/i.exec(typed) ?? [];
    const start = this.labels.find((label) => label.name === base)?.start ?? (/^(\d+|0x[\da-f]+)$/i.test(base) ? Number(base) : null);
    if (start === null) {
      const lower = typed.toLowerCase(), isMeant = (name) => [lower, `$${lower}`].includes(name.toLowerCase());
      const number = this.spellings.findIndex((names, each) => [...names, this.registers[each]].some(isMeant));
      return number < 0 ? undefined : wholePlace(registerPlace(number));
    }
    const address = start + Number(offset.slice(1)) * (offset[0] === "-" ? -1 : 1);
    if (address < 0 || address >= 2 ** 32) return undefined;
    return address % 4 || isInBytes(this.labelOver(address)?.name) ? bytePlace(address) : wholePlace(address);
  }
}
