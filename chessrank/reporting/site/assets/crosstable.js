// An event's crosstable, from its standings and its score cards.

const MOST_COLUMNS = 40;

const cardText = (card) => (card.played || card.opponent < 0 ? points(card.points) : card.points ? "+" : "−");
const cardTone = (card) => (card.played ? ["lost", "drew", "won"][2 * card.points] : "unplayed");

// A square table, whose `cell(row, column)` gives what stands between two players.
const squareColumns = (rows, cell, nameOf) => rows.map((other, column) => ({
  title: el("abbr", { title: nameOf(other) }, column + 1),
  cell: (row) => (row === column ? el("td", { class: "self" }) : cell(row, column)),
}));

// Rows of names against `columns` of {title, cell(row)}; the names stay in view as it scrolls.
function gridTable(label, names, columns) {
  const head = (title, kind) => el("th", { class: kind, scope: "col" }, title);
  return scrolling(label, el("table", { class: "grid" },
    el("thead", {}, el("tr", {}, head("No."), head("Player", "text"), columns.map((column) => head(column.title)))),
    el("tbody", {}, names.map((name, row) => el("tr", {},
      el("td", {}, row + 1), el("th", { class: "text", scope: "row" }, nameLink(name)),
      columns.map((column) => column.cell(row)))))));
}

function allPlayAll(standings, cardsOf) {
  const cell = (row, column) => {
    const met = cardsOf[row].filter((card) => card.opponent === column);
    const score = total(met, (card) => card.points);
    const lead = met.length > 0 && ["lost", "drew", "won"][1 + Math.sign(2 * score - met.length)];
    return el("td", { class: lead }, met.length > 4 ? `${points(score)}/${met.length}` : met.map(cardText).join(" "));
  };
  return squareColumns(standings, cell, (row) => row.player);
}

// Without round numbers, the columns are each player's games in order.
function byRound(event, standings, cards, cardsOf) {
  const rounds = event.rounds
    ? [...new Set(cards.map((card) => card.round))]
    : Array.from({ length: greatest(cardsOf.map((own) => own.length)) }, (_, index) => index + 1);
  const text = (card) => (card.opponent < 0 ? "bye " : `${card.opponent + 1}${"b:w"[card.colour + 1]}`) + cardText(card);
  return rounds.map((round) => ({
    title: event.rounds ? `R${round}` : round,
    cell(row) {
      const own = event.rounds ? cardsOf[row].filter((card) => card.round === round) : present([cardsOf[row][round - 1]]);
      return el("td", { class: own.length === 1 && cardTone(own[0]), title: standings[own[0]?.opponent]?.player },
        own.map(text).join(" "));
    },
  }));
}

function crosstable(event, standings, cards) {
  const cardsOf = standings.map(() => []);
  for (const card of cards) cardsOf[card.own].push(card);
  const columnsByRound = byRound(event, standings, cards, cardsOf);
  const square = standings.length <= MOST_COLUMNS && (event.round_robin || columnsByRound.length >= standings.length);
  const columns = square ? allPlayAll(standings, cardsOf) : columnsByRound;
  if (columns.length > MOST_COLUMNS) return note("This event has too many players and rounds for a crosstable.");
  const sum = { title: "Points", cell: (row) => el("td", { class: "strong" }, points(standings[row].points)) };
  return [
    gridTable("Crosstable", standings.map((row) => row.player), [...columns, sum]),
    note(square ? "Each player's results against the player of that number."
      : "The opponent's number, the colour and the result: 12w1 is a win with White against number 12.",
    cards.some((card) => !card.played) && " + and − are forfeits."),
  ];
}
