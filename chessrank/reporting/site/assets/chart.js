// A chart that is read by pointer or by arrow keys.
//
// A series has `points` {x, y, low, high}, a `colour` and a `shape`: "curve" with its band,
// "lists", "dots" with their whiskers, or "guide". A stop {x, text} is a place to read it at.

const CHART = { height: 320, left: 54, right: 14, top: 12, bottom: 42 };

function seriesMarks({ points: all, shape, colour }, x, y) {
  const at = (point, key = "y") => `${x(point.x).toFixed(1)},${y(point[key] ?? point.y).toFixed(1)}`;
  const path = (kind, d) => svg("path", { class: kind, d });
  const line = () => `M${all.map((point) => at(point)).join("L")}`;
  const dot = (point, r) => svg("circle", { cx: x(point.x), cy: y(point.y), r });
  const marks = {
    curve: () => [
      path("band", `M${[...all.map((p) => at(p, "low")), ...all.map((p) => at(p, "high")).reverse()].join("L")}Z`),
      path("curve", line()), dot(all.at(-1), 4),
    ],
    lists: () => [path("lists", line()), all.map((point) => dot(point, 2.5))],
    dots: () => all.map((point) => [path("whisker", `M${at(point, "low")}L${at(point, "high")}`), dot(point, 4.5)]),
    guide: () => path("guide", line()),
  };
  return svg("g", { class: colour }, marks[all.length > 1 ? shape : "dots"]());
}

function gridMarks(xAxis, yAxis, x, y, width) {
  const { height, left, right, top, bottom } = CHART;
  const text = (at, words) => svg("text", { "text-anchor": "middle", ...at }, words);
  return [
    yAxis.ticks(6).map(([value, label]) => [
      svg("path", { class: "grid", d: `M${left},${y(value)}H${width - right}` }),
      text({ x: left - 6, y: y(value) + 4, "text-anchor": "end" }, label),
    ]),
    xAxis.ticks(width / 100).map(([value, label]) => [
      svg("path", { class: "grid", d: `M${x(value)},${height - bottom}v5` }),
      text({ x: Math.min(x(value), width - 4 * label.length), y: height - bottom + 18 }, label),
    ]),
    text({ x: (left + width - right) / 2, y: height - 4 }, xAxis.title),
    text({ transform: `translate(11 ${(top + height - bottom) / 2}) rotate(-90)` }, yAxis.title),
  ];
}

const legend = (entries) => el("ul", { class: "legend" },
  present(entries).map(({ mark, label }) => el("li", {}, el("span", { class: `key ${mark}` }), label)));

function chart({ series, stops, xAxis, yAxis, label, caption }) {
  const { height, left, right, top, bottom } = CHART;
  const readout = el("p", { class: "readout", "aria-live": "polite" }, stops.at(-1).text);
  const cursor = svg("path", { class: "cursor" });
  const scale = ([low, high], from, to) => (v) => from + ((v - low) / (high - low)) * (to - from);
  let [x, current] = [(value) => value, stops.length - 1];
  const read = (index) => {
    current = Math.max(0, Math.min(stops.length - 1, index));
    cursor.setAttribute("d", `M${x(stops[current].x)},${top}V${height - bottom}`);
    refill(readout, stops[current].text);
  };
  const point = (event) => {
    const gaps = stops.map((stop) => Math.abs(x(stop.x) - event.clientX + holder.getBoundingClientRect().left));
    read(gaps.lastIndexOf(least(gaps)));
  };
  const onkeydown = (event) => {
    const to = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: Infinity }[event.key];
    if (to == null || event.altKey) return;
    event.preventDefault();
    read(to);
  };
  const holder = el("div", {
    class: "chart", "--height": `${height}px`, tabindex: 0, role: "group",
    "aria-label": `${label}. The arrow keys read it.`, onpointermove: point, onclick: point, onkeydown,
  });
  onWidth(holder, (width) => {
    x = scale(xAxis.range, left, width - right);
    const y = scale(yAxis.range, height - bottom, top);
    cursor.removeAttribute("d");
    refill(holder, svg("svg", { viewBox: `0 0 ${width} ${height}`, "aria-hidden": "true" },
      gridMarks(xAxis, yAxis, x, y, width), series.map((one) => seriesMarks(one, x, y)), cursor));
  });
  return el("figure", {}, holder, readout, el("figcaption", {}, caption));
}
