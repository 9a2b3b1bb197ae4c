"""Whether the default model's list is one that players could accept.

    python benchmarks/fair_ratings.py

It uses simulated clubs, and KingBase from CHESSRANK_DATA. The summary goes to
benchmarks/results/fairness.csv, and nbs/guides/model.ipynb shows it with the method.
"""

import os
from pathlib import Path

import numpy as np
import pandas as pd

import chessrank
from chessrank.analysis.fairness import season_errors, steadiness, weekly_changes
from chessrank.data.simulation.clubs import simulate_club
from chessrank.runtime.atomic import atomic_output

SEEDS = range(100, 140)  # the model's constants were chosen on lower ones
WEEKLY_CLUBS = 12  # that are refitted every week
SETTLING_WEEKS = 12  # before their weekly changes count
REGULAR_GAMES = 20  # that a regular plays in a year
REGULAR_YEARS = 10  # of so many games
ELITE = 2720  # the official rating that the top of the list should have
TOP = 20


def ratings(games: pd.DataFrame) -> pd.Series:
    """The ratings alone, without the work of their deviations."""
    return chessrank.make_model().fit(games).fits_.listing().ratings


def wrong_way(games: pd.DataFrame, rng: np.random.Generator) -> list[float]:
    """How far an added win moves winner or loser the wrong way: a mismatch, and four at random."""
    before = ratings(games).sort_values()
    moves = []
    official = games.groupby("white").first().get("white_elo", pd.Series(dtype=float))
    pairs = [before.index[[-1, 0]], *(rng.choice(before.index, 2, replace=False) for _ in range(4))]
    for winner, loser in pairs:
        white, black = rng.permutation([winner, loser])
        game = {"time": games["time"].max(), "white": white, "black": black}
        game |= {"white_elo": official.get(white), "black_elo": official.get(black)}
        added = pd.DataFrame([game | {"score": float(white == winner)}])[games.columns]
        change = ratings(pd.concat([games, added])) - before
        moves.append(max(-change[winner], change[loser]))
    return moves


def in_clubs(official: bool) -> dict[str, float]:
    """The measures of fairness in simulated clubs, with or without `official` ratings."""
    clubs = [simulate_club(seed, official=official) for seed in SEEDS]
    rng = np.random.default_rng(0)
    moves = np.concatenate([wrong_way(club.games, rng) for club in clubs])
    weekly = [weekly_changes(ratings, club.games, SETTLING_WEEKS) for club in clubs[:WEEKLY_CLUBS]]
    errors = pd.DataFrame(season_errors(ratings(club.games), club) for club in clubs).mean()
    found = {"wins": len(moves), "wrong_way": np.sum(moves > 1)}
    return found | steadiness(pd.concat(weekly)) | errors.to_dict()


def on_kingbase(games: pd.DataFrame, official: bool) -> dict[str, float]:
    """How closely KingBase's `games` give the official list, with or without `official` ratings."""
    seats = pd.concat(
        games[["time", side, f"{side}_elo"]].set_axis(["time", "player", "elo"], axis=1)
        for side in ("white", "black")
    ).sort_values("time", kind="stable")
    years = seats.groupby(["player", seats["time"].dt.year])["elo"].agg(["median", "size"])
    years = years[years["size"] >= REGULAR_GAMES]
    years = years[years.groupby("player")["size"].transform("size") >= REGULAR_YEARS]
    shown = games if official else games.drop(columns=["white_elo", "black_elo"])
    model = chessrank.make_model().fit(shown)
    curves = model.history()
    table = chessrank.rate(model).dropna(subset="rank")
    differences = (
        curves.groupby(["player", curves["time"].dt.year])["rating"].mean() - years["median"]
    )
    last = table["player"].map(seats.groupby("player")["elo"].last())
    found = {
        "curve_error": differences.std(),
        "era_range": np.ptp(differences.groupby("time").mean()),
    }
    found["elite"] = np.sum(last[:TOP] >= ELITE)
    if official:
        found["gap_at_2500"] = table["official_gap"][last.between(2500, 2599)].mean()
    return found


def main() -> None:
    if "CHESSRANK_DATA" not in os.environ:
        raise SystemExit("Set CHESSRANK_DATA to the folder that holds kingbase/games.csv.gz.")
    kingbase = chessrank.load_games(
        Path(os.environ["CHESSRANK_DATA"], "kingbase", "games.csv.gz"), include_casual=True
    )
    evidence = {"results": False, "official": True}
    found = {name: in_clubs(used) | on_kingbase(kingbase, used) for name, used in evidence.items()}
    table = pd.DataFrame(found).rename_axis("measure").round(4)
    print(table.to_string())
    with atomic_output(Path(__file__).parent / "results" / "fairness.csv") as draft:
        table.to_csv(draft)


if __name__ == "__main__":
    main()
