"""What the chessrank model promises beyond the contract of every model."""

import itertools

import numpy as np
import pandas as pd
import pytest

from chessrank.analysis.coverage import interval_coverage
from chessrank.data.loading import load_games
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.backtest import forecast_folds
from chessrank.evaluation.protocol import evaluate, forecast_games
from chessrank.evaluation.splits import walk_forward
from chessrank.models.classical.elo import Elo
from chessrank.models.dynamic.forecast import forecaster
from chessrank.models.dynamic.inference import resources
from chessrank.models.dynamic.model import ChessRank
from chessrank.network.graph import giant_component
from chessrank.reporting.lists.predictions import predictions
from chessrank.runtime import parallel
from chessrank.runtime.errors import InputError


@pytest.fixture(scope="module")
def world():
    return simulate(5000, seed=11, official_noise=60)


@pytest.fixture(scope="module")
def plain(world):
    return world.games.drop(columns=["white_elo", "black_elo"])


@pytest.fixture(scope="module")
def model(plain):
    return ChessRank().fit(plain)


@pytest.fixture(scope="module")
def rated(world):
    return ChessRank().fit(world.games)


def table(rows, **columns):
    return pd.DataFrame(rows, columns=["white", "black", "score"]).assign(**({"time": 1} | columns))


def by_name(model, column="rating"):
    return model.ratings().set_index("player")[column]


def round_robin(names, cycles, rng):
    pairs = list(itertools.permutations(names, 2)) * cycles
    return [(white, black, rng.choice([0, 0.5, 1])) for white, black in pairs]


def test_it_follows_the_truth_better_than_elo(world, plain, model):
    truth = world.strengths()
    assert by_name(model).corr(truth) > by_name(Elo().fit(plain)).corr(truth) + 0.1


def test_intervals_cover_the_truth():
    worlds = [simulate(12_000, seed=seed) for seed in (21, 22, 23)]
    tables = [interval_coverage(ChessRank().fit(w.games).ratings(), w.strengths()) for w in worlds]
    found = pd.concat(tables, axis=1).mean(axis=1)
    assert found.drop("few games").between(0.92, 0.98).all() and 0.92 < found["few games"] < 0.985


def test_the_scale_is_stated_and_kept(world, model, rated):
    debuts = model.history().groupby("player").first().sort_values("time")
    founders = int(model.describe_scale().split("The ")[2].split()[0])
    assert (
        debuts.rating[:founders].mean() == pytest.approx(1500, abs=5)
        and "1500" in model.describe_scale()
    )
    regulars = by_name(rated)[by_name(rated, "games") > 20]
    assert abs((regulars - world.strengths()).mean()) < 30 and "official" in rated.describe_scale()


def test_slips_in_official_ratings_change_little(world, rated):
    games, rng = world.games.copy(), np.random.default_rng(0)
    slips = rng.choice(len(games), 100, replace=False)
    games.iloc[slips, games.columns.get_loc("white_elo")] = rng.choice(
        [0, 19, 240, 3900, 9999], 100
    )
    change = (by_name(ChessRank().fit(games)) - by_name(rated))[by_name(rated, "games") > 10].abs()
    assert change.mean() < 10 and change.max() < 60


def test_a_pairings_own_ratings_count_for_that_row_alone(world, rated):
    regular = by_name(rated, "games").idxmax()
    level = by_name(rated)[regular]
    pairings = pd.DataFrame(
        {"white": "Newcomer", "black": regular, "white_elo": [level - 300, level + 300]}
    )
    expected = rated.predict(pairings).expected_score
    assert expected[0] < 0.35 and expected[1] > 0.7
    assert rated.predict(pairings[:1]).expected_score[0] == expected[0]
    slip = pd.DataFrame({"white": regular, "black": "Newcomer", "white_elo": [level, level / 10]})
    assert np.ptp(rated.predict(slip).expected_score) < 0.05


def test_a_weak_link_shows_in_the_deviations():
    rng = np.random.default_rng(0)
    main, side = [f"M{n}" for n in "abcdefghijklmnop"], [f"S{n}" for n in "abcdef"]
    inside = round_robin(main, 5, rng) + round_robin(side, 20, rng)
    bridges = [(one, other, 0.5) for one in main for other in side]
    apart, weak, strong = (
        ChessRank().fit(table(inside + bridges[:links])) for links in (0, 1, len(bridges))
    )
    assert list(by_name(apart, "group")[["Ma", "Sa"]]) == [0, 1]
    assert by_name(weak, "group").max() == 0
    assert by_name(weak, "deviation")["Sa"] > 2 * by_name(strong, "deviation")["Sa"]
    within = weak.covariance(["Sa", "Sb"])
    assert np.sqrt([1, -1] @ within @ [1, -1]) < 35


def test_two_strangers_who_draw_are_equal():
    assert np.ptp(by_name(ChessRank().fit(table([("A", "B", 0.5)])))) < 1e-6


@pytest.mark.parametrize("constant", [False, True])
def test_a_long_match_gives_elos_difference(constant):
    results = [1, 1, 0.5, 0.5, 0.5] * 400  # 70%, which is 147 points
    rows = [("A", "B", s) if n % 2 else ("B", "A", 1 - s) for n, s in enumerate(results)]
    model = ChessRank(constant=constant).fit(table(rows, round=range(len(rows))))
    assert by_name(model)["A"] - by_name(model)["B"] == pytest.approx(147, abs=6)
    assert np.sqrt([1, -1] @ model.covariance(["A", "B"]) @ [1, -1]) == pytest.approx(5.5, abs=2)


def test_a_version_starts_from_its_predecessor():
    rows = [("Alpha 1", "Beta", 1), ("Beta", "Alpha 1", 0), ("Beta", "Alpha 1", 0.5)] * 40
    games = pd.concat([table(rows), table([("Alpha 2", "Beta", 0.5)], time=2)])
    elders = {"Alpha 2": "Alpha 1", "Alpha 3": "Alpha 2"}
    alone, tied = (ChessRank(constant=True, predecessors=p).fit(games) for p in (None, elders))
    gaps = [by_name(model)["Alpha 1"] - by_name(model)["Alpha 2"] for model in (alone, tied)]
    assert gaps[0] > 100 and abs(gaps[1]) < 30
    unseen = tied.predict(pd.DataFrame({"white": ["Alpha 3", "Alpha 2"], "black": "Beta"}))
    assert unseen.expected_score[0] == unseen.expected_score[1]


def test_meaningless_families_leave_the_ratings_alone(plain, model):
    def ratings_in(families):
        players = by_name(model).index
        names = {name: f"Engine{chr(97 + n % families)} {n}" for n, name in enumerate(players)}
        engines = plain.assign(white=plain.white.map(names), black=plain.black.map(names))
        return by_name(ChessRank().fit(engines)).rename({new: old for old, new in names.items()})

    assert (ratings_in(3) - ratings_in(26)).abs().max() < 25


def test_ratings_at_a_date_agree_with_the_list_and_the_curves(plain, model):
    now, regular = plain.time.max(), by_name(model, "games").idxmax()
    today, later = (model.ratings_at(time).set_index("player") for time in (now, "2100-01-01"))
    assert np.allclose(today.rating, by_name(model)[today.index])
    assert np.allclose(today.deviation, by_name(model, "deviation")[today.index])
    assert (later.deviation - today.deviation).min() > 0
    week = model.history([regular]).iloc[3]
    then = model.ratings_at(week.time).set_index("player").loc[regular]
    assert np.allclose([then.rating, then.deviation], [week.rating, week.deviation])


@pytest.mark.parametrize("added", ["last month", "last half", "scattered", "month by month"])
def test_an_update_is_a_refit(world, rated, added):
    games, month = world.games, world.games.time.dt.to_period("M")
    batches = {
        "last month": [month == month.max()],
        "last half": [games.time > games.time.median()],
        "scattered": [np.arange(len(games)) % 50 == 0],
        "month by month": [month == month.max() - back for back in (2, 1, 0)],
    }[added]
    model = ChessRank().fit(games[~np.any(batches, axis=0)])
    for batch in batches:
        model.predict(games[:1])  # so that there is work to reuse
        model.update(games[batch])
    pairings = games.tail(500).assign(time=games.time.max())
    assert (model.predict(pairings) - rated.predict(pairings)).abs().max().max() < 0.005
    assert (by_name(model) - by_name(rated)).abs().max() < 0.5


def test_threads_do_not_change_the_answer(monkeypatch):
    games, lists = simulate(21_000, months=12).games, []
    for threads in (1, 3):
        for module in (parallel, resources):
            monkeypatch.setattr(module, "thread_count", lambda threads=threads: threads)
        model = ChessRank().fit(games)
        lists.append(model.ratings().join(model.predict(games[:1000])))
        monkeypatch.undo()
    pd.testing.assert_frame_equal(*lists)


@pytest.mark.parametrize(
    "settings", [{"without": ["tunning"]}, {"settings": {"drfit": 9}}, {"settings": {"drift": 0}}]
)
def test_a_bad_setting_is_an_error(settings):
    with pytest.raises(InputError, match="Did you mean|positive"):
        ChessRank(**settings).fit(table([("A", "B", 1)]))


@pytest.mark.parametrize("view, most", [("history", 0.656), ("pairings", 0.644)])
@pytest.mark.long
def test_the_kaggle_figures(real_data, view, most):
    games = giant_component(load_games(real_data("kaggle2010/training_data.csv")))
    metrics = evaluate(ChessRank(), games, view).metrics
    assert metrics["games"] == 4329 and metrics["pm_rmse"] <= most and metrics["log_loss"] <= 0.984


def test_predict_fits_no_ratings():
    model = ChessRank().fit(games := simulate(300).games)
    assert not predictions(model, games.head())["separate_groups"].any()
    assert "rated" not in vars(model.fits_)


def test_a_backtest_by_updates_ends_where_refits_would():
    folds = walk_forward(simulate(2000).games, 3, months=1)
    chained = forecast_folds({"model": ChessRank()}, folds)["model"]
    refitted = pd.concat([forecast_games(ChessRank(), *fold) for fold in folds])
    assert np.abs(chained["p_white"] - refitted["p_white"].to_numpy()).max() < 0.005
    assert list(chained["seen"]) == list(refitted["seen"])


def test_forecasts_do_not_depend_on_the_size_of_a_batch(monkeypatch):
    model = ChessRank().fit(games := simulate(300).games)
    whole = model.predict(games)
    monkeypatch.setattr(forecaster, "BATCH", 70)
    pd.testing.assert_frame_equal(model.predict(games), whole)
