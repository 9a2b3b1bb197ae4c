// The report's pages. The address after "#" chooses one, so links and the back button work.
"use strict";

let report, players, byName;
const shards = new Map();
const visits = new Map(); // each list's search, order and page

const DAY = 86400000;
const link = (page, key, text) => el("a", { href: `#${page}/${encodeURIComponent(key)}` }, text);
const playerLink = (player) => link("player", player.player, el("bdi", {}, player.player));
const leagueLink = (league) => link("league", league + 1, `League ${league + 1}`);
const when = (time) => (report.dated ? new Date(time * DAY).toISOString().slice(0, 10) : `${time}`);
const timeTitle = () => (report.dated ? "Date" : "Period");
const span = (low, high) => (low === high ? `${low}` : `${low} to ${high}`);
const gamesOf = (record) => record.wins + record.draws + record.losses;
const shareOf = (record) => (record.wins + record.draws / 2) / gamesOf(record);
const margin = (player) => Math.round((player.high - player.low) / 2);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

const nameColumn = (title, of) => ({
  title, kind: "text", rising: true, value: (row) => of(row).key, show: (row) => playerLink(of(row)),
});
const scoreColumn = { title: "Score", value: shareOf, show: (row) => percent(shareOf(row)) };
const gamesColumn = { title: "Games", value: gamesOf, show: (row) => count(gamesOf(row)) };

const LIST_COLUMNS = [
  { title: "Rank", rising: true, value: (p) => p.rank },
  { ...nameColumn("Player", (p) => p), show: (p) => [playerLink(p), p.reason && faint(p.reason)] },
  { title: "Rating", value: (p) => p.rating },
  { title: "±", rising: true, value: margin },
  {
    title: "Likely ranks", kind: "wide", rising: true, value: (p) => p.rank_best,
    show: (p) => p.rank && span(p.rank_best, p.rank_worst),
  },
  gamesColumn,
  { ...scoreColumn, kind: "wide" },
  { title: "Opponents", kind: "wide", value: (p) => p.opponents },
  { title: "Performance", kind: "wide", value: (p) => p.performance },
  { title: "Last game", kind: "wide", value: (p) => p.last_played, show: (p) => when(p.last_played) },
];

function searchableList(members) {
  if (!visits.has(location.hash)) visits.set(location.hash, { query: "" });
  const state = visits.get(location.hash);
  const results = el("div");
  const found = el("span", { class: "faint", role: "status" });
  const update = () => {
    const words = folded(state.query).split(/[\s,]+/).filter(Boolean);
    const rows = members.filter((p) =>
      (p.rank || !state.rankedOnly) && words.every((word) => p.key.includes(word)));
    found.textContent = `${count(rows.length)} ${rows.length === 1 ? "player" : "players"}`;
    results.replaceChildren(dataTable(rows, LIST_COLUMNS, state));
  };
  const change = (read) => ({ target }) => {
    Object.assign(state, read(target), { page: 0 });
    update();
  };
  update();
  return [
    el("div", { class: "controls" },
      el("input", {
        type: "search", placeholder: "Find a player", "aria-label": "Find a player",
        value: state.query, oninput: change((box) => ({ query: box.value })),
      }),
      el("select", { "aria-label": "Show", onchange: change((s) => ({ rankedOnly: !!s.selectedIndex })) },
        el("option", {}, "Everybody"), el("option", { selected: state.rankedOnly }, "Ranked only")),
      found),
    results,
    el("p", { class: "faint" }, "± and likely ranks are 95% intervals. ",
      el("a", { href: "#about" }, "What the list rests on"), "."),
  ];
}

function details(player) {
  const number = player.id % report.shards.length;
  if (!shards.has(number)) {
    const shard = {};
    shard.loaded = new Promise((resolve, reject) => {
      shard.resolve = resolve;
      const onerror = () => {
        shards.delete(number);
        reject(new Error(`${report.shards[number]} could not be loaded. Try reloading the page.`));
      };
      document.head.append(el("script", { src: report.shards[number], onerror }));
    });
    shards.set(number, shard);
  }
  return shards.get(number).loaded.then((sections) => Object.fromEntries(
    Object.entries(sections).map(([name, columns]) =>
      [name, rowsOf(columns).filter((row) => row.id === player.id)])));
}

function timeTicks(low, high, wanted) {
  if (!report.dated) return ticks(low, high, wanted, 1).map((time) => [time, `${time}`]);
  if (high - low < 100) return ticks(low, high, wanted, 1).map((day) => [day, when(day)]);
  const monthOf = (day) => 12 * new Date(day * DAY).getUTCFullYear() + new Date(day * DAY).getUTCMonth();
  const [first, last] = [monthOf(low) + 1, monthOf(high)];
  const step = [1, 2, 3, 6, 12, 24, 60, 120, 240].find((n) => n * wanted >= last - first) ?? 600;
  const marks = [];
  for (let month = Math.ceil(first / step) * step; month <= last; month += step) {
    const day = Date.UTC(Math.floor(month / 12), month % 12) / DAY;
    marks.push([day, when(day).slice(0, step < 12 ? 7 : 4)]);
  }
  return marks;
}

function ratingCurve(curve) {
  if (!curve.length) return el("p", { class: "faint" }, "This model keeps no earlier ratings.");
  const points = curve.map(({ time, rating, deviation }) => {
    const half = Math.round(1.96 * deviation);
    const label = `${when(time)}: ${rating} ± ${half}`;
    return { x: time, y: rating, low: rating - half, high: rating + half, label };
  });
  const joined = points.at(-1).x > points[0].x;
  const times = [points[0].x - !joined, points.at(-1).x + !joined];
  const levels = [Math.min(...points.map((p) => p.low)) - 10, Math.max(...points.map((p) => p.high)) + 10];
  return chart(points,
    { title: timeTitle(), range: times, ticks: (n) => timeTicks(...times, n) },
    { title: "Rating", range: levels, ticks: (n) => ticks(...levels, n).map((v) => [v, `${v}`]) },
    "Strength over time as all the games show it, with its 95% band.", { joined });
}

function recentForm(player, games) {
  const result = (game) => ["0", "½", "1"][2 * game.score];
  const sum = (term) => games.reduce((total, game) => total + term(game), 0);
  const expected = sum((g) => 1 / (1 + 10 ** ((players[g.opponent].rating - player.rating) / 400)));
  return [
    el("div", { class: "results" }, games.map((game) => el("span", {
      class: ["lost", "drew", "won"][2 * game.score], title: players[game.opponent].player,
    }, result(game)))),
    el("p", { class: "faint" }, `${sum((game) => game.score)} out of ${games.length}, the latest ` +
      `game last. The ratings in the list would expect ${expected.toFixed(1)}.`),
    dataTable([...games].reverse(), [
      { title: timeTitle(), kind: "left", value: (g) => g.time, show: (g) => when(g.time) },
      nameColumn("Opponent", (g) => players[g.opponent]),
      { title: "Rating", kind: "wide", value: (g) => players[g.opponent].rating },
      games.some((g) => g.colour) && { title: "Colour", value: (g) => ["Black", "", "White"][g.colour + 1] },
      { title: "Result", value: (g) => g.score, show: result },
    ].filter(Boolean), {}, 10),
  ];
}

function headToHead(rivals) {
  const columns = [
    nameColumn("Opponent", (r) => players[r.opponent]),
    { title: "Rating", kind: "wide", value: (r) => players[r.opponent].rating },
    gamesColumn,
    { title: "Won", value: (r) => r.wins },
    { title: "Drawn", value: (r) => r.draws },
    { title: "Lost", value: (r) => r.losses },
    { ...scoreColumn, kind: "wide" },
  ];
  const results = el("div");
  const update = (query) => results.replaceChildren(dataTable(
    rivals.filter((r) => players[r.opponent].key.includes(folded(query).trim())),
    columns, { by: columns.indexOf(gamesColumn), descending: true }, 20));
  update("");
  const label = "Find an opponent";
  return [
    el("div", { class: "controls" }, el("input", {
      type: "search", placeholder: label, "aria-label": label, oninput: (e) => update(e.target.value),
    })),
    results,
  ];
}

async function playerPage(name) {
  const p = byName.get(name);
  if (!p) return [el("p", {}, `There is no player called ${name} in this report.`)];
  const { curve, form, rivals } = await details(p);
  const fact = (title, value, more) =>
    el("div", {}, el("dt", {}, title), el("dd", {}, el("strong", {}, value), faint(more)));
  return [
    el("h2", {}, el("bdi", {}, p.player)),
    el("p", { class: "faint" }, leagueLink(p.league), ` · last game ${when(p.last_played)}`,
      p.group > 0 && " · in a group that never meets the largest one"),
    el("dl", { class: "facts" },
      fact("Rating", p.rating, { lower: `at least ${p.low}`, upper: `at most ${p.high}` }[p.bound] ??
        `likely ${span(p.low, p.high)}`),
      fact("Rank", p.rank ?? "None", p.reason || `likely ${span(p.rank_best, p.rank_worst)}`),
      fact("Score", percent(shareOf(p)), `+${p.wins} =${p.draws} −${p.losses}`),
      fact("Performance", p.performance, `opponents ${p.opponents}`)),
    el("h3", {}, "Rating"), ratingCurve(curve),
    el("h3", {}, "Form"), ...recentForm(p, form),
    el("h3", {}, "Head to head"), ...headToHead(rivals),
  ];
}

function leaguesPage() {
  const leagues = rowsOf(report.leagues).map((league, id) => ({ ...league, id }));
  return [
    el("p", {}, "A league is a set of players who meet each other more often than chance would " +
      "have it. The fewer games it plays outside, the less sure its level is."),
    dataTable(leagues, [
      { title: "League", kind: "left", rising: true, value: (l) => l.id, show: (l) => leagueLink(l.id) },
      nameColumn("Leader", (l) => players[l.leader]),
      report.leagues.event && { title: "Main event", kind: "text wide", rising: true, value: (l) => l.event },
      { title: "Players", value: (l) => l.players, show: (l) => count(l.players) },
      { title: "Average", value: (l) => l.rating },
      { title: "Games outside", kind: "wide", value: (l) => l.outside, show: (l) => percent(l.outside) },
    ].filter(Boolean)),
  ];
}

function accuracyPage() {
  const { verdict, method, models, calibration } = report.accuracy;
  if (!models) return [el("p", {}, verdict)];
  const figure = (title, key) =>
    ({ title, rising: true, value: (m) => m[key], show: (m) => m[key].toFixed(4) });
  const axis = (title) =>
    ({ title, range: [0, 1], ticks: () => [0, 0.25, 0.5, 0.75, 1].map((v) => [v, percent(v)]) });
  const points = calibration.map((bin) => ({
    x: bin.forecast,
    y: bin.observed,
    low: Math.max(0, bin.observed - 1.96 * bin.standard_error),
    high: Math.min(1, bin.observed + 1.96 * bin.standard_error),
    label: `Forecast ${percent(bin.forecast)}, scored ${percent(bin.observed)} in ${count(bin.games)} games`,
  }));
  return [
    el("p", {}, el("strong", {}, verdict)),
    el("p", {}, method),
    dataTable(models, [
      { title: "Model", kind: "text", rising: true, value: (m) => m.model },
      figure("Deviance", "deviance"),
      figure("Log loss", "log_loss"),
      figure("PM-RMSE", "pm_rmse"),
    ]),
    el("p", { class: "faint" }, "Lower is better. Deviance judges White's expected score, log loss " +
      "the chances of a win, a draw and a loss, and PM-RMSE each player's points in a month. " +
      "The constant model gives every game the same forecast.",
    models.some((m) => m.model === "official") && " The official ones use the ratings in the file."),
    el("h3", {}, "Calibration"),
    chart(points, axis("White's forecast score"), axis("White's actual score"),
      "Games grouped by their forecast, with 95% intervals. Sound forecasts lie on the dashed line.",
      { diagonal: true }),
  ];
}

const PAGES = new Map(Object.entries({
  list: () => [el("p", { class: "faint" }, report.notes[0]), ...searchableList(players)],
  player: playerPage,
  leagues: leaguesPage,
  league: (number) => [
    el("h2", {}, `League ${number}`), ...searchableList(players.filter((p) => p.league === number - 1)),
  ],
  accuracy: accuracyPage,
  about: () => [
    el("h2", {}, "What the list rests on"), el("ul", {}, report.notes.map((note) => el("li", {}, note))),
  ],
}));

async function route() {
  const address = location.hash;
  const [asked, key = ""] = address.slice(1).split("/");
  const name = PAGES.has(asked) ? asked : "list";
  let content;
  try {
    content = await PAGES.get(name)(decodeURIComponent(key));
  } catch (error) {
    content = [el("p", { role: "alert" }, error.message)];
  }
  if (address !== location.hash) return; // the reader has moved on while a shard loaded
  for (const tab of document.querySelectorAll("nav a")) {
    if (tab.hash === `#${name}`) tab.setAttribute("aria-current", "page");
    else tab.removeAttribute("aria-current");
  }
  document.querySelector("main").replaceChildren(...content);
  scrollTo(0, 0);
}

// Data files call this as they load.
window.chessrank = {
  receive(key, data) {
    if (key !== "list") return shards.get(key).resolve(data);
    report = data;
    players = rowsOf(data.players);
    players.forEach((player, id) => Object.assign(player, { id, key: folded(player.player) }));
    byName = new Map(players.map((player) => [player.player, player]));
    addEventListener("hashchange", route);
    return route();
  },
};
