// Making elements. Text only ever enters a page as a text node.

const present = (children) => children.flat(Infinity).filter((child) => child != null && child !== false);

// An attribute "on…" is a listener, and "--…" a custom property of the style.
function fill(node, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of present(children)) node.append(child);
  return node;
}

const el = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const refill = (node, ...children) => node.replaceChildren(...present(children));

const faint = (...text) => el("span", { class: "faint" }, text);
const note = (...text) => el("p", { class: "faint" }, text);
const named = (name) => el("bdi", {}, name);
const heading = (title, ...below) => el("hgroup", {}, el("h2", {}, title), present(below).length > 0 && note(below));
const panel = (title, ...content) => el("section", { class: "panel" }, title && el("h3", {}, title), content);
const fact = (title, value, more) =>
  el("div", {}, el("dt", {}, title), el("dd", {}, el("strong", {}, value), faint(more)));
const facts = (...items) => el("dl", { class: "facts" }, items);
const between = (items, mark) => items.filter(Boolean).map((item, index) => [index > 0 && mark, item]);

// Call `draw(width)` once the node has a width, and again whenever that changes.
function onWidth(node, draw) {
  let drawn;
  new ResizeObserver(([{ contentRect }]) => {
    const width = Math.floor(contentRect.width);
    if (width && width !== drawn) requestAnimationFrame(() => draw(width));
    drawn = width;
  }).observe(node);
  return node;
}
