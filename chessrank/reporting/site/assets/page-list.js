// The rating list.

function ratingTable(members) {
  // The listed speed is the rating itself. Other speeds take the room of two columns.
  const leftOut = [report.speed, ...(otherSpeeds().length ? ["opponents", "performance"] : [])];
  const change = report.changed && { ...changeColumn, hint: `Since the list before the games ${report.span}` };
  const columns = listColumnNames()
    .filter((name) => !leftOut.includes(name))
    .map((name) => [listColumn(name), name === "margin" && change]);
  return searchTable(members, columns, {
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
