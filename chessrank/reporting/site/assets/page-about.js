// What the columns mean, and what the list rests on.

function aboutPage() {
  const terms = [
    ["Rating", "Playing strength, from results. A player who is 100 points ahead is expected to score 64%, and one " +
      "who is 200 ahead 76%."],
    report.speeds.length > 0 && [report.speeds.map(capital).join(", "), "A rating for each speed of play. Every game " +
      "counts toward all of them, and most toward its own. A faint one belongs to a player with no game at that " +
      `speed. Ranks, changes and curves are for ${report.speed}.`],
    ["±", "How sure the rating is: the true strength lies within this margin 19 times in 20. It shrinks with games. " +
      "Whoever has won or lost every game has a bound on one side only, such as >1800."],
    ["Rank", "The place among players with enough recent games. The others are listed below them, with the reason."],
    ["Likely ranks", "The places that the player might truly deserve, given everybody's margins. Where two players' " +
      "ranges overlap widely, their order means little."],
    report.changed && ["Change and arrows", `Points and places gained since the list before the games ${report.span}. ` +
      "“New” marks a newcomer, and “in” a player who had a rating then but no rank."],
    ["Games and score", "Games played, and the share of the points won in them. Forfeits and byes count in an " +
      "event's standings, but not here."],
    ["Opponents", "The average of their ratings today."],
    ["Performance", "The rating that would be expected to make this score against these opponents. It weighs old " +
      "and new games alike. A score of all or nothing has none."],
    ["Next game", `The chances on the Compare page are the model's forecasts. ${chancesError()}`],
    ["As published", "What the list said at an earlier date, worked out again from only the games up to then."],
    report.hindsight && ["With hindsight", "How strong the player was then, judged from all the games, later ones " +
      "too. It is smoother than the published list, and does not lag behind a player who improves."],
    peakKinds().length > 0 && ["Peaks", peaksInWords()],
    pages().get("events").title && ["Buchholz and S-B", "Tie-breaks in an event. Buchholz adds up the opponents' " +
      "points. Sonneborn-Berger adds those of the beaten ones, and half those of the ones drawn with."],
  ].filter(Boolean);
  return [
    heading("About this list"),
    panel("What the columns mean",
      el("dl", { class: "terms" }, terms.map(([term, meaning]) => [el("dt", {}, term), el("dd", {}, meaning)]))),
    panel("What the list rests on", el("ul", {}, report.notes.map((text) => el("li", {}, text)))),
  ];
}
