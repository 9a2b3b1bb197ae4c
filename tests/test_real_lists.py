"""Lists from the real data sets, held against what is known about the players."""

from functools import cache
from itertools import combinations

import pandas as pd
import pytest
from scipy.stats import spearmanr

import chessrank

both_ways = pytest.mark.parametrize("results_only", [False, True], ids=["default", "results-only"])

pytestmark = pytest.mark.long


@pytest.fixture(scope="module")
def rated(real_data):
    """A data set's list, made once for all the tests that ask for it."""

    @cache
    def rate(name, results_only):
        path = real_data(f"{name}/games.csv.gz")
        return chessrank.rate(path, ignore_official_ratings=results_only)

    return rate


def test_results_alone_find_kingbases_elite_and_keep_one_scale_over_the_years(real_data):
    games = chessrank.load_games(real_data("kingbase/games.csv.gz"))
    shown = games.drop(columns=["white_elo", "black_elo"])
    model = chessrank.make_model().fit(shown)
    table = chessrank.rate(model).set_index("player")
    sides = pd.concat(
        games[["time", side, f"{side}_elo"]].set_axis(["time", "player", "elo"], axis=1)
        for side in ("white", "black")
    )
    official = sides.dropna().sort_values("time", kind="stable").groupby("player").elo.last()
    assert (official[table.index[:20]] >= 2720).sum() >= 17
    kasparov = table[table.index.str.startswith("Kasparov, Gar")]
    assert len(kasparov) and kasparov["rank"].isna().all()
    peaks = {name.split(",")[0] for name in table.peak.nlargest(6).index}
    assert {"Kasparov", "Carlsen", "Anand", "Kramnik"} <= peaks
    then = {name.split(",")[0] for name in model.ratings_at("1995-12-31").player[:10]}
    assert {"Kasparov", "Karpov", "Anand", "Kramnik", "Ivanchuk", "Kamsky"} <= then

    years = sides.groupby(["player", sides.time.dt.year]).elo.agg(["median", "size"])
    years = years[years["size"] >= 20]
    regulars = years[years.groupby("player")["size"].transform("size") >= 10]
    curves = model.history(regulars.index.unique("player"))
    differences = curves.groupby(["player", curves.time.dt.year]).rating.mean() - regulars["median"]
    by_year = differences.groupby("time").mean()
    assert differences.std() <= 38 and by_year.max() - by_year.min() <= 35


@both_ways
def test_carlsen_is_one_player_near_the_top_of_the_broadcasts(rated, results_only):
    table = rated("lichess-broadcast", results_only)
    named = table.player.str.lower()
    carlsen = table[named.str.contains("carlsen") & named.str.contains("magnus")]
    assert len(carlsen) == 1 and carlsen["rank"].iloc[0] <= 5


@both_ways
def test_more_nodes_make_a_stronger_engine(rated, results_only):
    table = rated("tcec", results_only)
    rungs = [f"{count}{unit}" for unit in "kM" for count in (1, 3, 10, 30, 100, 300)] + ["1G"]
    ladder = table.set_index("player").loc[[f"Stockfish_15_{nodes}" for nodes in rungs]]
    for weaker, stronger in combinations(ladder.itertuples(), 2):
        assert weaker.low < stronger.high, (weaker.Index, stronger.Index)
    # The upper rungs hardly meet, and each plays its own equals, so results alone barely part them.
    assert spearmanr(ladder.rating, range(len(rungs))).statistic > (0.8 if results_only else 0.95)


def test_later_stockfishes_are_stronger_although_the_official_scale_shifts(real_data):
    table = chessrank.rate(real_data("tcec/games.csv.gz"), constant=True)
    stockfish = table[table.player.str.match("Stockfish [^D]") & (table.games >= 20)]
    by_year = stockfish.groupby(stockfish.last_played.dt.year).rating.median()
    assert by_year[2026] > by_year[2019] + 100 and spearmanr(by_year, by_year.index).statistic > 0.9


def test_placeholders_do_not_sink_a_grandmasters_handle(rated):
    table = rated("lichess-broadcast", False).set_index("player")
    assert abs(table.rating["GMHikaru"] - table.performance["GMHikaru"]) < 150
    assert table.rating["GMHikaru"] > 2500


def test_a_backtest_carries_on_when_later_games_change_the_forecasters_plan(real_data):
    games = real_data("tcec/games.csv.gz")
    table = chessrank.backtest(games, model=["chessrank", "elo"], ignore_official_ratings=True)
    deviance = table.set_index("model")["deviance"]
    assert deviance["chessrank"] < deviance["elo"]
