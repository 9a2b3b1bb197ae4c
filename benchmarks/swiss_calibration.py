"""How often Swiss odds came true, in the real Swisses of the Lichess broadcasts.

    python benchmarks/swiss_calibration.py

Needs lichess-broadcast/games.csv.gz under CHESSRANK_DATA. Each event is forecast by
`chessrank.forecast` from the games before it, at the start and with a third and two thirds of its
rounds played. The summary goes to benchmarks/results/swiss_calibration.csv, and
nbs/guides/odds.ipynb shows it.
"""

import os
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

import chessrank
from chessrank.events.odds.simulations import with_odds
from chessrank.events.results.editions import with_editions
from chessrank.events.results.scorecards import scorecards
from chessrank.runtime.atomic import atomic_output

FEWEST_PLAYERS = 20
ROUNDS = range(5, 14)
FEWEST_BOARDS = 0.85  # of a full event's; many broadcasts have only the top boards
MOST_SCORE_DIFFERENCE = 0.5  # between opponents, on average; other formats have more
STAGES = {"start": 0, "a third": 1 / 3, "two thirds": 2 / 3}
PLACES = 3
BANDS = [0, 0.02, 0.1, 0.25, 0.5, 1]


def is_whole_swiss(cards: pd.DataFrame) -> bool:
    """Whether an event was one section, paired by score, and broadcast on nearly every board."""
    rounds, players = cards["round"].nunique(), cards["player"].nunique()
    if (
        rounds not in ROUNDS
        or players < FEWEST_PLAYERS
        or not cards["round"].between(1, rounds).all()
    ):
        return False
    if cards.duplicated(["player", "round"]).any() or len(cards) < FEWEST_BOARDS * rounds * players:
        return False
    sections = connected_components(pd.crosstab(cards["player"], cards["opponent"]).to_numpy())[0]
    before = cards.groupby("player")["points"].cumsum() - cards["points"]
    before.index = pd.MultiIndex.from_frame(cards[["round", "player"]])
    theirs = before[pd.MultiIndex.from_frame(cards[["round", "opponent"]])]
    return (
        sections == 1
        and np.abs(before.to_numpy() - theirs.to_numpy()).mean() <= MOST_SCORE_DIFFERENCE
    )


def swisses(games: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each such event's name and scorecards."""
    cards = scorecards(games)
    for name, own in cards[cards["event"] != ""].groupby("event"):
        if len(own) >= FEWEST_PLAYERS * 4 and is_whole_swiss(own):
            yield str(name), own


def forecasts(games: pd.DataFrame, name: str, cards: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The odds at each stage, beside what happened. Those who tied share their places."""
    own, rounds = games[games["event"] == name], int(cards["round"].max())
    model = chessrank.fit(games[games["time"] < own["time"].min()])
    players = cards.groupby("player").agg(rating=("official", "first"), final=("points", "sum"))
    final = players["final"].to_numpy()[:, None]
    happened = with_odds(players.index.to_frame(index=False), [final], PLACES).set_index("player")
    with TemporaryDirectory() as folder:
        players[["rating"]].to_csv(entrants := Path(folder) / "entrants.csv")
        for stage, share in STAGES.items():
            played = own[own["round"] <= round(share * rounds)]
            odds = chessrank.forecast(
                model, swiss=entrants, rounds=rounds, played=played if len(played) else None
            )
            yield odds.join(happened, "player", rsuffix="_true").assign(event=name, stage=stage)


def summary(rows: pd.DataFrame) -> pd.DataFrame:
    """For each band of chances: how many were forecast to come true, and how many did."""
    tables = []
    for chance in ("p_win", f"p_top{PLACES}"):
        band = pd.cut(rows[chance], BANDS, include_lowest=True, labels=BANDS[1:]).rename("up_to")
        parts = rows.assign(variance=rows[chance] * (1 - rows[chance])).groupby(["stage", band])
        table = parts.agg(
            players=(chance, "size"),
            forecast=(chance, "sum"),
            happened=(f"{chance}_true", "sum"),
            variance=("variance", "sum"),
        )
        tables.append(table.reset_index().assign(chance=chance, events=rows["event"].nunique()))
    return pd.concat(tables)


def main() -> None:
    path = Path(os.environ["CHESSRANK_DATA"]) / "lichess-broadcast" / "games.csv.gz"
    games, rows = with_editions(chessrank.load_games(path, include_casual=True))[0], []
    for name, cards in swisses(games):
        if (games["time"] < cards["time"].min()).any():
            rows += forecasts(games, name, cards)
            print(name, flush=True)
    with atomic_output(Path(__file__).parent / "results" / "swiss_calibration.csv") as draft:
        summary(pd.concat(rows, ignore_index=True)).round(3).to_csv(draft, index=False)


if __name__ == "__main__":
    main()
