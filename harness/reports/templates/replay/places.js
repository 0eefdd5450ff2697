// The names of registers and memory. What can be watched is a place, with `byte` from 0 to 3, or null for all of it.

const isSamePlace = (first, second) => first.place === second.place && first.byte === second.byte;
const wholePlace = (place) => ({ place, byte: null });
const bytePlace = (address) => ({ place: wordOf(address), byte: address % 4 });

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

  /** With the address before a label. */
  inFull(watch) {
    return this.labelOver(watch.place) ? `${watch.place + (watch.byte ?? 0)} ${this.of(watch)}` : this.of(watch);
  }

  /** The place that a text names, if any. An address is a byte's if it is no word's, or if `isInBytes` its label. */
  parse(text, isInBytes) {
    const typed = text.replace(/\s+/g, ""), [, base, offset = "+0"] = /^(.+?)([+-](?:\d+|0x[\da-f]+))?$/i.exec(typed) ?? [];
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
