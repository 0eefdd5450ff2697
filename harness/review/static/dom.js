// Elements are built from nodes and never from markup, so that users' text stays text.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

// el("p.faint", {title: "x"}, "text"). The attributes may be left out, and so are children that are null or false.
export function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  return fill(node, children);
}

export function fill(node, ...children) {
  const fragment = document.createDocumentFragment();
  for (const child of present(children)) fragment.append(child);
  node.replaceChildren(fragment);
  return node;
}

export const section = (title, ...children) =>
  present(children).length ? el("section", el("h2", title), children) : null;
export const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
export const figure = (value) => String(Math.round(value * 100) / 100);
export const cost = (points) => (points ? `−${figure(points)}` : "0");
export const lineRange = (first, last) => (first === last ? `line ${first}` : `lines ${first}–${last}`);
export const badge = (status) => el("span.badge", { "data-status": status }, status);
export const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

export function moment(time) {
  return new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
}
