// The rating list.

function ratingTable(members) {
  const speeds = otherSpeeds();
  const extra = speeds.length ? "widest" : "wide";
  return searchTable(members, [
    rankColumn,
    { ...nameColumn("Player"), show: (p) => [playerLink(p), p.reason !== "" && faint(p.reason)] },
    { title: ratingTitle(), kind: "strong", value: (p) => p.rating },
    {
      title: "±", kind: report.changed ? "soft slim" : "soft", hint: "The 95% margin", rising: true,
      value: (p) => p.margin, show: marginText,
    },
    report.changed && { ...changeColumn, hint: `Since the list before the games ${report.span}` },
    speeds.map(speedColumn),
    {
      title: "Likely ranks", kind: extra, rising: true, value: (p) => p.rank_best,
      show: (p) => p.rank && span(p.rank_best, p.rank_worst),
    },
    { ...gamesColumn, kind: report.changed ? "mid" : null },
    { ...scoreColumn, kind: "mid" },
    !speeds.length && { title: "Opponents", kind: "widest", value: (p) => p.opponents },
    !speeds.length && { title: "Performance", kind: "widest", value: (p) => p.performance },
    dateColumn("Last game", (p) => p.last_played, "wide"),
  ], {
    label: "Find a player", noun: "player",
    filters: [
      ["all", "Everybody"],
      members.some((p) => !p.rank) && ["ranked", "Ranked only", (p) => p.rank],
      report.changed && ["played", "Just played", (p) => p.recent_games],
    ].filter(Boolean),
  });
}

function headlines() {
  const [leader, second] = players;
  const risen = players.filter((p) => p.rank && p.previous_rank && p.recent_games && changeOf(p) > 0);
  const [riser] = sorted(risen, changeOf, true);
  const event = report.events.find((each) => each.players);
  const lead = second?.rank ? `, ${counted(leader.rating - second.rating, "point")} ahead` : "";
  return el("dl", { class: "facts headlines" },
    fact("Number one", playerLink(leader), `${leader.rating}${lead}`),
    riser && fact("Biggest rise", playerLink(riser), [gain(changeOf(riser)), " ", link("#changes", report.span)]),
    event && fact("Latest event", eventLink(event),
      event.leader != null ? ["Top score: ", eventLeader(event)] : counted(event.games, "game")));
}

function listPage() {
  const size = `${counted(total(players, gamesOf) / 2, "game")} among ${counted(players.length, "player")}`;
  const labelled = report.dates.filter((date) => date.label);
  return [
    heading("Rating list", between([size, report.timed && whenInWords(labelled[0].id, labelled.at(-1).id)], ", ")),
    headlines(),
    panel(null, ratingTable(players),
      note(report.changed && `Arrows and changes are from the list before the games ${report.span}. `,
        "± is a 95% margin. ", link("#about", "What the columns mean"), ".")),
  ];
}
