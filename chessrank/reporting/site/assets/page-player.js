// One player's page.

function playerFacts(p) {
  return facts(
    fact(ratingTitle(), [p.rating, " ", !!changeOf(p) && el("small", {}, gain(changeOf(p)))], likelyRating(p)),
    otherSpeeds().map((speed) => p[speed] != null && fact(capital(speed), p[speed],
      `± ${p[`${speed}_margin`]}, ${counted(p[`${speed}_games`], "game")}`)),
    fact(titleOf("rank"), [p.rank ?? "Unranked", " ", el("small", {}, arrow(p))],
      p.reason || `likely ${span(p.rank_best, p.rank_worst)}`),
    peakKinds().map(({ title, key }) => p[key] != null && fact(title, p[key], whenInWords(p[`${key}_time`]))),
    fact(titleOf("score_share"), percent(shareOf(p)), tally(p)),
    fact(titleOf("performance"), p.performance ?? "–", `opponents ${p.opponents}`));
}

function placesTable(places) {
  const event = (place) => report.events[place.event];
  return dataTable(places, [
    dateColumn(timeTitle(), (place) => event(place).last, "left mid"),
    { title: "Event", kind: "text", rising: true, value: (p) => keyOf(event(p)), show: (p) => eventLink(event(p)) },
    { title: "Place", rising: true, value: (p) => p.rank, show: (p) => p.rank && `${p.rank} of ${count(event(p).players)}` },
    { title: "Points", value: (p) => p.points, show: (p) => points(p.points) },
    { title: "Games", kind: "mid", value: (p) => p.games },
    places.some((p) => p.performance) && { title: "Performance", kind: "mid", value: (p) => p.performance },
  ], { name: "events", pageRows: 10 });
}

async function playerPage(name) {
  const player = playerCalled(name);
  const own = await details("players", player.id);
  const last = whenInWords(player.last_played);
  return [
    heading(named(name), between([
      last && `Last game: ${last}`,
      player.official && `official rating ${player.official}`,
      player.league >= 0 && leagueLink(report.leagues[player.league]),
      player.group > 0 && "in a group that never meets the largest one",
    ], " · ")),
    el("p", { class: "actions" },
      link(address("compare", name), "Compare with…"), link(address("network", name), "Their circle")),
    playerFacts(player),
    report.changed && panel("The latest change", el("p", { class: "change" }, changeInWords(player))),
    careerChart([{ player, ...own }]),
    panel("Form", form(player, own.games)),
    panel("Games", gamesTable(own.games)),
    panel("Opponents", rivalsTable(player, own.games)),
    own.places.length > 0 && panel("Events", placesTable(own.places)),
  ];
}
