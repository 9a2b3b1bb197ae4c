// Tables that sort, search and draw one page of rows, however many there are.
//
// A column has a `title` and a `value`, and may have `show`, `rising` (its first order), `hint`, `key`
// and a `kind`: "text" or "left" for its alignment, "slim" to "widest" for the screen that it needs.
// A table keeps its choices in the address, under its `name`.

const settingOf = (name, what) => (name ? `${name}.${what}` : what);
const sortKey = (column) => column.key ?? column.title.toLowerCase().replace("±", "margin").replace(/\W+/g, "_");

// Missing values go last in both directions.
function sorted(rows, value, descending) {
  const sign = descending ? -1 : 1;
  const keyed = rows.map((row) => [value(row), row]);
  keyed.sort(([a], [b]) => (a == null) - (b == null) || sign * ((a > b) - (a < b)));
  return keyed.map(([, row]) => row);
}

const scrolling = (label, table) =>
  el("div", { class: "scroll", role: "group", "aria-label": label, tabindex: 0 }, table);

function pager(page, pageRows, length, turnTo) {
  const last = Math.ceil(length / pageRows);
  const button = (label, text, to) => el("button", {
    "aria-label": `${label} page`, "aria-disabled": `${to < 1 || to > last || to === page}`,
    onclick: () => to >= 1 && to <= last && turnTo(to),
  }, text);
  return el("div", { class: "controls pager" },
    button("First", "«", 1), button("Previous", "‹", page - 1),
    button("Next", "›", page + 1), button("Last", "»", last),
    faint(`${count((page - 1) * pageRows + 1)}–${count(Math.min(length, page * pageRows))} of ${count(length)}`));
}

function dataTable(rows, allColumns, { name = "", pageRows = 100, sort = "" } = {}) {
  const [box, columns] = [el("div"), present(allColumns)];
  const [sortSetting, pageSetting] = ["sort", "page"].map((what) => settingOf(name, what));
  let ordered, order;
  const change = (changes) => {
    const pressed = [...box.querySelectorAll("button")].indexOf(document.activeElement);
    remember(changes);
    draw();
    box.querySelectorAll("button")[pressed]?.focus({ preventScroll: true });
    if (box.getBoundingClientRect().top < 0) box.scrollIntoView();
  };
  function draw() {
    const asked = setting(sortSetting) || sort;
    const descending = asked.startsWith("-");
    const active = columns.find((column) => sortKey(column) === asked.slice(+descending));
    if (order !== asked) [order, ordered] = [asked, active ? sorted(rows, active.value, descending) : rows];
    const page = Math.max(1, Math.min(parseInt(setting(pageSetting)) || 1, Math.ceil(rows.length / pageRows)));
    const head = (column) => {
      const next = ((column === active ? !descending : !column.rising) ? "-" : "") + sortKey(column);
      const direction = column === active && (descending ? "descending" : "ascending");
      return el("th", { class: column.kind, scope: "col", "aria-sort": direction }, el("button",
        { title: column.hint, onclick: () => change({ [sortSetting]: next, [pageSetting]: "" }) }, column.title));
    };
    const line = (row) =>
      el("tr", {}, columns.map((column) => el("td", { class: column.kind }, (column.show ?? column.value)(row))));
    refill(box,
      el("div", { class: "scroll" }, el("table", {},
        el("thead", {}, el("tr", {}, columns.map(head))),
        el("tbody", {}, ordered.slice((page - 1) * pageRows, page * pageRows).map(line)))),
      rows.length > pageRows &&
        pager(page, pageRows, rows.length, (to) => change({ [pageSetting]: to > 1 && to })));
  }
  draw();
  return box;
}

// A menu of `choices`, each [value, label], that is kept in the address. The first is the default.
function chooser(label, name, choices, onchange) {
  const pick = ({ target }) => {
    remember({ [name]: target.selectedIndex && target.value });
    onchange();
  };
  return el("select", { "aria-label": label, onchange: pick },
    choices.map(([value, text]) => el("option", { value, selected: value === setting(name) }, text)));
}

// A table under a search box. `keys(row)` is what is searched; `filters` are [value, label, test].
function searchTable(rows, columns, { label, noun, keys = keyOf, filters = [], ...options }) {
  const [query, show, page] = ["q", "show", "page"].map((what) => settingOf(options.name, what));
  const [results, found] = [el("div"), el("span", { class: "faint", role: "status" })];
  const update = () => {
    const matches = matcher(setting(query));
    const test = (filters.find(([value]) => value === setting(show)) ?? filters[0])?.[2] ?? (() => true);
    const kept = rows.filter((row) => test(row) && matches(() => keys(row)));
    found.textContent = counted(kept.length, noun);
    refill(results, dataTable(kept, columns, options));
  };
  const change = (changes = {}) => {
    remember({ ...changes, [page]: "" });
    update();
  };
  update();
  return [
    el("div", { class: "controls" },
      el("input", {
        type: "search", placeholder: label, "aria-label": label, value: setting(query),
        oninput: ({ target }) => change({ [query]: target.value }),
      }),
      filters.length > 1 && chooser("Show", show, filters, change), found),
    results,
  ];
}
