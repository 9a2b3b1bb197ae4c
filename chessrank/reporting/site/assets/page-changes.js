// What the last day or period of play changed, and why.

// One player's change, in a sentence or two. A small pool's report comes with fuller ones.
function changeInWords(p) {
  if (p.why) return p.why;
  const expected = p.recent_expected == null ? "" : `, where ${p.recent_expected.toFixed(2)} was expected`;
  const did = p.recent_games
    ? `Scored ${points(p.recent_score)} out of ${count(p.recent_games)} ${report.span}${expected}`
    : `Did not play ${report.span}`;
  if (p.previous == null) return `${did}, and enters the list at ${p.rating}.`;
  if (!changeOf(p)) return `${did}, and stays at ${p.rating}.`;
  const why = p.recent_games ? "" : " Other players' games tell more about past opponents, and so about old results.";
  return `${did}, and went from ${p.previous} to ${p.rating} (${signed(changeOf(p))}).${why}`;
}

function changesPage() {
  if (!report.changed) return [heading("Changes"), el("p", {}, "There is no earlier list to compare this one with.")];
  const moved = players.filter((p) => p.recent_games || changeOf(p));
  const order = sorted(sorted(moved, changeOf, true), (p) => !(p.rank && p.previous_rank));
  const played = moved.filter((p) => p.recent_games);
  const newcomers = played.filter((p) => p.previous == null).length;
  return [
    heading(`Changes ${report.span}`,
      `${counted(total(played, (p) => p.recent_games) / 2, "game")} among ${counted(played.length, "player")}`,
      newcomers > 0 && `, ${count(newcomers)} of them new to the list`),
    panel(null, searchTable(order, [
      { ...listColumn("rank"), kind: "rank mid" },
      nameColumn("Player"),
      { title: "Before", kind: "wide", value: (p) => p.previous, show: (p) => p.previous ?? faint("new") },
      { title: "Now", kind: "strong", value: (p) => p.rating },
      changeColumn,
      "own_games" in players[0] && [["Own games", "own_games"], ["Others", "others"]].map(([title, key]) =>
        ({ title, kind: "mid", value: (p) => p[key], show: (p) => gain(p[key]) })),
      {
        title: "Scored", value: (p) => (p.recent_games ? p.recent_score : null),
        show: (p) => p.recent_games > 0 && `${points(p.recent_score)}/${count(p.recent_games)}`,
      },
      {
        title: "Expected", kind: "wide", value: (p) => (p.recent_games ? p.recent_expected : null),
        show: (p) => p.recent_games > 0 && p.recent_expected?.toFixed(2),
      },
    ], {
      label: "Find a player", noun: "player",
      filters: [["played", "Those who played", (p) => p.recent_games], ["all", "All who played or moved"]],
    }),
    note("Ranked players come first, the biggest rise at the top. A rating can move without a game, " +
      "when past opponents turn out stronger or weaker than they seemed.", "own_games" in players[0] &&
      " “Own games” is the rating less what it would be had the player stayed at home, and “others” is the rest.")),
  ];
}
