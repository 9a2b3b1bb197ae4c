// The parts that pages are made of. Text only ever enters a page as a text node.
"use strict";

const PAGE_ROWS = 100;

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const count = (number) => number.toLocaleString("en");
const percent = (share) => `${Math.round(100 * share)}%`;
const faint = (text) => el("span", { class: "faint" }, text);

// Columns of equal length, as an array of row objects.
function rowsOf(columns) {
  const names = Object.keys(columns);
  return columns[names[0]].map((_, index) => {
    const row = {};
    for (const name of names) row[name] = columns[name][index];
    return row;
  });
}

// Missing values go last in both directions.
function sorted(rows, column, descending) {
  const sign = descending ? -1 : 1;
  const keyed = rows.map((row) => [(column.order ?? column.value)(row), row]);
  keyed.sort(([a], [b]) => (a == null) - (b == null) || sign * ((a > b) - (a < b)));
  return keyed.map(([, row]) => row);
}

// A table that sorts by any heading and draws one page of rows, however many there are.
// A column has a `title` and a `value`, and may have `show`, `order`, `kind` and `rising`.
// `state` holds the order and the page; a caller that keeps it gets them back on a later visit.
function dataTable(rows, columns, state = {}, pageRows = PAGE_ROWS) {
  const box = el("div");
  const change = (update, focus) => () => {
    Object.assign(state, update);
    draw();
    box.querySelectorAll("button")[focus]?.focus({ preventScroll: true });
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
  };
  const heading = (column, index) => {
    const active = state.by === index;
    const descending = active ? !state.descending : !column.rising;
    const direction = active && (state.descending ? "descending" : "ascending");
    const onclick = change({ by: index, descending, page: 0 }, index);
    return el("th", { class: column.kind, scope: "col", "aria-sort": direction },
      el("button", { onclick }, column.title));
  };
  const cell = (row) => (column) =>
    el("td", { class: column.kind }, (column.show ?? column.value)(row));
  const pager = (page, last) => el("div", { class: "controls" },
    el("button", { disabled: page === 0, onclick: change({ page: page - 1 }, columns.length) },
      "Previous"),
    el("button", {
      disabled: last === rows.length, onclick: change({ page: page + 1 }, columns.length + 1),
    }, "Next"),
    faint(`${count(page * pageRows + 1)}–${count(last)} of ${count(rows.length)}`));
  function draw() {
    const page = state.page ?? 0;
    const last = Math.min(rows.length, (page + 1) * pageRows);
    const ordered = state.by == null ? rows : sorted(rows, columns[state.by], state.descending);
    const body = ordered.slice(page * pageRows, last)
      .map((row) => el("tr", {}, columns.map(cell(row))));
    const table = el("table", {},
      el("thead", {}, el("tr", {}, columns.map(heading))), el("tbody", {}, body));
    box.replaceChildren(el("div", { class: "scroll" }, table));
    if (rows.length > pageRows) box.append(pager(page, last));
  }
  draw();
  return box;
}

// Round values between `low` and `high`, about `wanted` of them.
function ticks(low, high, wanted, least = 0) {
  const rough = Math.max((high - low) / wanted, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  return Array.from({ length }, (_, index) => +((first + index) * step).toPrecision(12));
}

// A figure of points {x, y, low, high, label}, drawn again whenever its width changes.
// An axis is {title, range, ticks(wanted) -> [[value, label]]}. Pointing at it reads a point out.
function chart(points, xAxis, yAxis, caption, { joined = false, diagonal = false } = {}) {
  const holder = el("div");
  const readout = el("div", {}, "Point at the chart, or tap it, to read a value.");
  const [height, left, right, top, bottom] = [300, 58, 16, 10, 42];
  function draw(width) {
    const scale = ([low, high], from, to) => (v) => from + ((v - low) / (high - low)) * (to - from);
    const x = scale(xAxis.range, left, width - right);
    const y = scale(yAxis.range, height - bottom, top);
    const path = (list, key) => list.map((point) => `${x(point.x)},${y(point[key])}`).join(" ");
    const line = (kind, x1, y1, x2, y2) => svg("line", { class: kind, x1, y1, x2, y2 });
    const text = (at, words) => svg("text", { "text-anchor": "middle", ...at }, words);
    const cursor = svg("circle", { r: 0 });
    const point = (event) => {
      const at = event.clientX - holder.getBoundingClientRect().left;
      const near = points.reduce((a, b) => (Math.abs(x(b.x) - at) < Math.abs(x(a.x) - at) ? b : a));
      fill(cursor, { cx: x(near.x), cy: y(near.y), r: 5 }, []);
      readout.textContent = near.label;
    };
    const marks = joined
      ? [
        svg("polygon", {
          class: "band", points: `${path(points, "low")} ${path([...points].reverse(), "high")}`,
        }),
        svg("polyline", { class: "curve", points: path(points, "y") }),
      ]
      : points.flatMap((p) => [
        line("whisker", x(p.x), y(p.low), x(p.x), y(p.high)),
        svg("circle", { cx: x(p.x), cy: y(p.y), r: 3.5 }),
      ]);
    holder.replaceChildren(svg("svg",
      { width, height, role: "img", "aria-label": caption, onpointermove: point, onclick: point },
      yAxis.ticks(6).flatMap(([value, label]) => [
        line("grid", left, y(value), width - right, y(value)),
        text({ x: left - 6, y: y(value) + 4, "text-anchor": "end" }, label),
      ]),
      xAxis.ticks(width / 100).flatMap(([value, label]) => [
        line("grid", x(value), top, x(value), height - bottom),
        text({ x: Math.min(x(value), width - 3.5 * label.length), y: height - bottom + 16 }, label),
      ]),
      text({ x: (left + width - right) / 2, y: height - 6 }, xAxis.title),
      text({ transform: `translate(12 ${(top + height - bottom) / 2}) rotate(-90)` }, yAxis.title),
      diagonal && line("guide", x(0), y(0), x(1), y(1)),
      marks, cursor));
  }
  new ResizeObserver(([{ contentRect }]) => {
    if (contentRect.width) requestAnimationFrame(() => draw(Math.floor(contentRect.width)));
  }).observe(holder);
  return el("figure", {}, holder, el("figcaption", {}, caption, readout));
}
