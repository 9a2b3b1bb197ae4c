"""Lists from the real data sets, held against what is known about the players."""

from itertools import combinations

import pandas as pd
import pytest
from scipy.stats import spearmanr

import chessrank

both_ways = pytest.mark.parametrize("results_only", [False, True], ids=["default", "results-only"])


def test_results_alone_find_the_elite_of_2012_in_kingbase(real_data):
    games = chessrank.load_games(real_data("kingbase/games.csv.gz"))
    shown = games.drop(columns=["white_elo", "black_elo"])
    table = chessrank.rate(chessrank.make_model().fit(shown)).set_index("player")
    sides = pd.concat(
        games[["time", side, f"{side}_elo"]].set_axis(["time", "player", "elo"], axis=1)
        for side in ("white", "black")
    )
    official = sides.dropna().sort_values("time", kind="stable").groupby("player").elo.last()
    assert (official[table.index[:20]] >= 2720).sum() >= 17
    kasparov = table[table.index.str.startswith("Kasparov, Gar")]
    assert len(kasparov) and kasparov["rank"].isna().all()


@both_ways
def test_carlsen_is_one_player_near_the_top_of_the_broadcasts(real_data, results_only):
    path = real_data("lichess-broadcast/games.csv.gz")
    table = chessrank.rate(path, ignore_official_ratings=results_only)
    named = table.player.str.lower()
    carlsen = table[named.str.contains("carlsen") & named.str.contains("magnus")]
    assert len(carlsen) == 1 and carlsen["rank"].iloc[0] <= 5


@both_ways
def test_more_nodes_make_a_stronger_engine(real_data, results_only):
    table = chessrank.rate(real_data("tcec/games.csv.gz"), ignore_official_ratings=results_only)
    rungs = [f"{count}{unit}" for unit in "kM" for count in (1, 3, 10, 30, 100, 300)] + ["1G"]
    ladder = table.set_index("player").loc[[f"Stockfish_15_{nodes}" for nodes in rungs]]
    for weaker, stronger in combinations(ladder.itertuples(), 2):
        assert weaker.low < stronger.high, (weaker.Index, stronger.Index)
    # The upper rungs hardly meet, and each plays its own equals, so results alone barely part them.
    assert spearmanr(ladder.rating, range(len(rungs))).statistic > (0.8 if results_only else 0.95)
