// The leaders' results against each other, and the chance that each is the stronger.

function matchesTable() {
  const met = report.matches.filter((m) => m.games);
  return [
    searchTable(met.filter((m) => m.one < m.other), [
      nameColumn("Player", (m) => players[m.one]),
      nameColumn("Opponent", (m) => players[m.other]),
      { title: "Score", value: shareOf, show: (m) => [`${points(m.points)}/${count(m.games)}`, faint(tally(m))] },
      met.some((m) => m.pairs) && { title: "Pairs", kind: "wide", value: (m) => m.pairs },
      { title: "Elo", kind: "mid", value: (m) => m.elo, show: (m) => gain(m.elo, 1) },
      { title: "±", kind: "mid soft", rising: true, value: (m) => m.margin, show: (m) => m.margin?.toFixed(1) },
      {
        title: "LOS", kind: "mid", hint: "Likelihood of superiority", value: (m) => m.los,
        show: (m) => m.los != null && percent(m.los, 1),
      },
    ], {
      label: "Find a player", noun: "pairing", pageRows: 50,
      keys: (m) => `${keyOf(players[m.one])} ${keyOf(players[m.other])}`,
    }),
    note("The Elo gap, its 95% margin and the likelihood of superiority (LOS) rest on those two players' games alone, " +
      "and mean little for a few games.", met.some((m) => m.pairs) && " They allow for the openings that pairs of games share."),
  ];
}

function matchesPage() {
  if (!report.matches.length) return [heading("Head to head"), el("p", {}, "Compare any two players instead.")];
  const leaders = players.slice(0, report.matches.at(-1).one + 1);
  const match = (row, column) => report.matches[row * (leaders.length - 1) + column - (column > row)];
  const square = (label, cell) => gridTable(label, leaders.map((p) => p.player),
    squareColumns(leaders, (row, column) => cell(match(row, column)), (p) => p.player));
  const result = (m) => el("td",
    { class: m.games && ["lost", "drew", "won"][1 + Math.sign(m.wins - m.losses)], title: m.games && tally(m) },
    m.games && `${points(m.points)}/${m.games}`);
  const chance = ({ superiority }) => el("td",
    { class: `shaded ${tone(superiority - 0.5)}`, "--level": percent(0.6 * Math.abs(superiority - 0.5)) },
    superiority > 0.995 ? ">99" : superiority < 0.005 ? "<1" : (100 * superiority).toFixed(0));
  return [
    heading("Head to head", players[leaders.length]?.rank ? `The top ${leaders.length} of the list` : "The ranked players"),
    switchViews({
      Results: () => [square("Results", result), note("Each player's points and games against the player of that number.")],
      Superiority: () => [square("Superiority", chance), note("The chance, in percent, that the player is truly stronger " +
        "than the player of that number, judged from all the games. It is not the chance of winning a game.")],
      Matches: matchesTable,
    }),
  ];
}
