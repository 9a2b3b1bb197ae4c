"""The games on which accuracy is compared, and how each set is cut."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from chessrank.data.loading import load_games
from chessrank.network.graph import giant_component


def _file(name: str) -> pd.DataFrame:
    if "CHESSRANK_DATA" not in os.environ:
        raise SystemExit(f"Set CHESSRANK_DATA to the folder that holds {name}/games.csv.gz.")
    return load_games(Path(os.environ["CHESSRANK_DATA"], name, "games.csv.gz"))


def kaggle() -> pd.DataFrame:
    return giant_component(load_games("kaggle2010"))


def kingbase() -> pd.DataFrame:
    games = _file("kingbase")
    return games[(games["time"] >= "2000") & games["date_precision"].isin(["day", "month"])]


def kingbase_top() -> pd.DataFrame:
    games = kingbase()
    strong = (games[["white_elo", "black_elo"]] >= 2500).all(axis=1)
    return games[(games["time"] >= "2009") & strong]


@dataclass(frozen=True)
class Contest:
    """Some games, whose last `folds` windows of so many `months` are scored."""

    about: str
    load: Callable[[], pd.DataFrame]
    folds: int
    months: int
    slow_peers: bool = True  # whether kickscore and TrueSkill Through Time can afford it
    retune_peers: bool = False  # at every cut, and not only before the first


CONTESTS = {
    "kaggle2010": Contest("Kaggle 2010, giant component", kaggle, 1, 2),
    "kaggle2010-wide": Contest(
        "The same, wider test", kaggle, 5, 2, slow_peers=False, retune_peers=True
    ),
    "kingbase": Contest("KingBase from 2000, games with a month", kingbase, 3, 2, slow_peers=False),
    "kingbase-top": Contest("The same from 2009, both players 2500 or more", kingbase_top, 1, 6),
    "lichess-broadcast": Contest("Lichess broadcasts", lambda: _file("lichess-broadcast"), 1, 2),
    "tcec": Contest("TCEC, standard chess", lambda: _file("tcec"), 3, 6),
}
