// How the forecasts fared on games that they had not seen.

const bandName = ({ band }) => `${Math.round(100 * band)}–${percent(band + 0.1)}`;

function favouritesInWords(all) {
  const gap = all.made - all.forecast;
  return `Favourites were forecast to score ${percent(all.forecast)}, and scored ${percent(all.made)}. ` +
    (Math.abs(gap) <= all.margin ? `That is as close as chance allows in ${counted(all.games, "game")}.`
      : `That is ${gap > 0 ? "more" : "less"} than forecast, and not just by chance.`);
}

function calibrationChart(bands) {
  const dots = bands.map((b) =>
    ({ x: b.forecast, y: b.made, low: Math.max(0, b.made - b.margin), high: Math.min(1, b.made + b.margin) }));
  const text = (b) => `Forecast ${percent(b.forecast)}, scored ${percent(b.made)} in ${counted(b.games, "game")}`;
  return chart({
    series: [
      { shape: "guide", colour: "neutral", points: [{ x: 0.5, y: 0.5 }, { x: 1, y: 1 }] },
      { shape: "dots", colour: "first", points: dots },
    ],
    stops: bands.map((b) => ({ x: b.forecast, text: text(b) })),
    xAxis: shareAxis("The favourite's forecast score", 0.5, 1),
    yAxis: shareAxis("Score made", Math.min(0.4, ...dots.map((dot) => dot.low)), 1),
    label: "Scores made against scores forecast",
    caption: "Sound forecasts lie on the dashed line. The bars show what chance allows.",
  });
}

function modelsTable(models) {
  const figure = (title, key) => ({ title, rising: true, value: (m) => m[key], show: (m) => m[key].toFixed(4) });
  const gap = (m) => m.model !== m.reference &&
    [signed(m.deviance_diff, 4), faint(span(signed(m.deviance_low, 4), signed(m.deviance_high, 4)))];
  return el("details", {}, el("summary", {}, "The statistician's figures"),
    dataTable(models, [
      { title: "Model", kind: "text", rising: true, value: (m) => m.model },
      figure("Deviance", "deviance"),
      { title: `Less ${models[0].reference}'s`, rising: true, value: (m) => m.deviance_diff, show: gap },
      { ...figure("Log loss", "log_loss"), kind: "mid" },
      { ...figure("PM-RMSE", "pm_rmse"), kind: "mid" },
    ], { name: "models" }),
    note("Lower is better, and intervals are 95%. Deviance judges White's expected score, log loss the chances of a " +
      "win, a draw and a loss, and PM-RMSE each player's points in a month. The constant model gives every game the " +
      "same forecast.", models.some((m) => m.model === "official") && " The official ones use the ratings in the record."));
}

function accuracyPage() {
  const { verdict, method, models, favourites } = report.accuracy;
  if (!models) return [heading("Accuracy"), el("p", {}, verdict)];
  const bands = rowsOf(favourites);
  const all = bands.pop();
  const outcome = (title, key) => fact(title, percent(all[key] / all.games), counted(all[key], "game"));
  return [
    heading("How good are the forecasts?", method),
    el("p", { class: "lead" }, favouritesInWords(all)),
    facts(outcome("The favourite won", "wins"), outcome("Drawn", "draws"), outcome("Upsets", "losses")),
    panel("Slight and clear favourites", el("div", { class: "halves" },
      dataTable(bands, [
        { title: "Favourite", kind: "left", rising: true, value: (b) => b.band, show: bandName },
        gamesColumn,
        { title: "Forecast", value: (b) => b.forecast, show: (b) => percent(b.forecast) },
        { title: "Scored", kind: "strong", value: (b) => b.made, show: (b) => percent(b.made) },
      ]), calibrationChart(bands))),
    panel("Beside other ways to forecast", el("p", {}, verdict), modelsTable(rowsOf(models))),
  ];
}
