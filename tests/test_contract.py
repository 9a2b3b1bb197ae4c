"""What every model in the registry promises."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import sklearn.base
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score

from chessrank.data.options import SPEEDS
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.metrics import measure
from chessrank.evaluation.model import CHANCES
from chessrank.evaluation.protocol import evaluate, score_games
from chessrank.evaluation.splits import holdout
from chessrank.models.registry import MODELS, make_model
from chessrank.runtime.errors import ChessrankError, InputError

# These rate a player by their place in the graph, so results alone cannot tell two players apart.
NETWORK_MODELS = {"handcrafted", "node2vec", "eigenmaps", "gnn"}
RESULT_MODELS = [name for name in MODELS if name not in {*NETWORK_MODELS, "constant"}]


def table(*rows):
    return pd.DataFrame(rows, columns=["time", "white", "black", "score"])


def match(scores, time=1):
    """A's scores against B, with colours alternating."""
    as_white = np.arange(len(scores)) % 2 == 0
    return pd.DataFrame(
        {
            "time": time,
            "white": np.where(as_white, "A", "B"),
            "black": np.where(as_white, "B", "A"),
            "score": np.where(as_white, scores, 1 - np.asarray(scores)),
        }
    )


def league(players, scores):
    """A double round robin each month, with White's score taken from `scores` in turn."""
    pairs = [(t, w, b) for t in (1, 2, 3) for w in players for b in players if w != b]
    return table(*((*pair, scores[i % len(scores)]) for i, pair in enumerate(pairs)))


def assert_chances(forecast):
    chances = forecast[CHANCES].to_numpy()
    assert (chances > 0).all() and (chances < 1).all()
    np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-9)
    np.testing.assert_allclose(forecast["expected_score"], chances @ [1, 0.5, 0], atol=1e-9)


def assert_same(first, second):
    np.testing.assert_allclose(first[CHANCES], second[CHANCES], atol=1e-6, rtol=0)


def sound_fit(name, games):
    """Fit, check that everything is finite, and return the model and its ratings by player."""
    model = make_model(name).fit(games)
    ratings = model.ratings().set_index("player")
    assert np.isfinite(ratings[["rating", "deviation"]]).all().all()
    assert (ratings["deviation"] > 0).all() and np.ptp(ratings["rating"]) < 5000
    players = [*ratings.index[:4], ratings.index[-1], "a newcomer"]
    pairings = [(w, b) for w in players for b in players if w != b]
    assert_chances(model.predict(pd.DataFrame(pairings, columns=["white", "black"])))
    return model, ratings


def mean_score(model, player, opponent):
    """A player's expected score over both colours."""
    pairings = pd.DataFrame({"white": [player, opponent], "black": [opponent, player]})
    as_white, opponents = model.predict(pairings)["expected_score"]
    return (as_white + 1 - opponents) / 2


@pytest.fixture(scope="module", params=MODELS)
def name(request):
    return request.param


@pytest.fixture(scope="module")
def games():
    return simulate(900, players=48, months=12, official_noise=60).games


@pytest.fixture(scope="module")
def fold(games):
    return holdout(games)


@pytest.fixture(scope="module")
def result(name, games):
    return evaluate(make_model(name), games)


@pytest.fixture(scope="module")
def model(result):
    return result.model


def test_settings_follow_scikit_learn(name, model, fold):
    assert model.get_params() == make_model(name).get_params(), "fit changed a setting"
    copy = sklearn.base.clone(make_model(name, seed=7))
    assert type(copy) is type(model) and copy.get_params() == model.get_params() | {"seed": 7}
    assert not [attribute for attribute in vars(copy) if attribute.endswith("_")]
    with pytest.raises(ChessrankError, match="not fitted"):
        copy.predict(fold.test)
    with pytest.raises(InputError, match="Did you mean .*'seed'"):
        copy.set_params(sead=1)


@pytest.mark.filterwarnings("error::UserWarning")
def test_score_is_minus_the_deviance(model, result, fold):
    assert model.score(fold.test) == pytest.approx(-result.metrics["deviance"])
    assert -1 < model.score(fold.train) < 0


@pytest.mark.filterwarnings("error::UserWarning")
def test_scikit_learn_searches_and_cross_validates(name, games):
    games, cv = games[:200], TimeSeriesSplit(2)
    cuts = [test[0] for _, test in cv.split(games)]
    assert any(games["time"][cut - 1] == games["time"][cut] for cut in cuts), "no time is parted"
    scores = cross_val_score(make_model(name, seed=3), games, cv=cv)
    search = GridSearchCV(make_model(name), {"seed": [3]}, cv=cv).fit(games)
    assert search.best_score_ == pytest.approx(scores.mean()) and -1 < scores.mean() < 0
    assert search.best_estimator_.seed == 3 and len(search.best_estimator_.pool_) == len(games)
    assert_chances(search.predict(games[:5]))


PLAIN_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["torch", "torch_geometric", "papermill", "IPython"]))
import chessrank
from chessrank.models.registry import MODELS
chessrank.check("demo:200"), chessrank.rate("demo:200"), chessrank.backtest("demo:200", folds=1)
assert "sklearn" not in sys.modules
for name in MODELS:
    try:
        chessrank.make_model(name)
    except chessrank.ChessrankError as error:
        print(error)
"""


def test_only_the_gnn_needs_the_study_extra_and_no_command_loads_scikit_learn():
    done = subprocess.run([sys.executable, "-c", PLAIN_INSTALL], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    (refusal,) = done.stdout.splitlines()
    assert refusal.startswith("The model gnn needs torch, which is not installed. To add the study")


def test_forecasts_keep_the_rows_and_their_index(model, fold):
    pairings = fold.test[::-1].set_axis(["the same label"] * len(fold.test))
    forecast = model.predict(pairings)
    assert list(forecast.columns) == [*CHANCES, "expected_score"]
    assert forecast.index.equals(pairings.index)
    assert_chances(forecast)
    assert_same(forecast[::-1], model.predict(fold.test))
    assert model.predict(pairings[:0]).shape == (0, 4)


def test_ratings_list_every_player_strongest_first(model, fold):
    ratings = model.ratings()
    counts = pd.concat([fold.train["white"], fold.train["black"]]).value_counts()
    assert dict(zip(ratings["player"], ratings["games"], strict=True)) == counts.to_dict()
    assert ratings["rating"].is_monotonic_decreasing and 1000 < ratings["rating"].mean() < 3000
    top = ratings[:5]
    covariance = model.covariance(list(top["player"]))
    np.testing.assert_allclose(covariance, covariance.T, atol=1e-3 * covariance.max())
    assert np.linalg.eigvalsh(covariance).min() > 0


def test_an_update_ends_where_a_fit_to_all_the_games_does(name, model, fold):
    earlier, later = holdout(fold.train)
    updated = make_model(name).fit(earlier)
    assert updated.update(later[:0]) is updated and len(updated.pool_) == len(earlier)
    assert updated.update(later) is updated
    pd.testing.assert_frame_equal(updated.ratings(), model.ratings(), atol=0.01, rtol=0)
    np.testing.assert_allclose(updated.predict(fold.test), model.predict(fold.test), atol=1e-4)


def test_history_is_given_exactly_where_it_is_declared(model):
    if not model.has_history:
        with pytest.raises(ChessrankError, match="keeps no history"):
            model.history()
        return
    history = model.history()
    assert {"player", "time", "rating", "deviation"} <= set(history)
    assert set(history["player"]) == set(model.pool_.players)
    assert np.isfinite(history[["rating", "deviation"]]).all().all()
    player = model.pool_.players[0]
    assert set(model.history([player])["player"]) == {player}


def test_errors_are_independent_unless_shared_ones_are_declared(model):
    players = list(model.pool_.players[:4])
    covariance = model.covariance(players)
    np.testing.assert_allclose(
        model.covariance(players[:1], players[1:]), covariance[:1, 1:], atol=1e-3 * covariance.max()
    )
    factors = model.shared_errors()
    if factors is None:
        deviations = model.ratings_by_number()["deviation"][:4]
        np.testing.assert_allclose(covariance, np.diag(deviations**2))
    else:
        assert len(factors) == len(model.pool_.players) and np.isfinite(factors).all()


def test_ratings_rest_on_the_games_unless_the_model_is_online(model):
    ratings, weights = model.in_games()
    assert ratings.shape == weights.shape == (2, len(model.pool_))
    assert np.isfinite(ratings).all() and (weights >= 0).all()
    assert weights.any() != model.online
    assert model.pool_.total(*weights).max() < 1.01, "a rating would outrun all its opponents"


def test_every_model_answers_for_what_it_may_lack(name, model):
    assert model.is_fitted and not make_model(name).is_fitted
    assert model.constant is False and model.predecessors is None
    assert model.describe_scale().endswith(".")
    assert {"player", "time", "official", "from_results"} <= set(model.contradicted())
    assert model.opening_pair_count() == 0
    speeds = model.rated_speeds()
    assert set(speeds) <= set(SPEEDS) and model.listed_speed() in (speeds or [None])
    assert set(model.speed_offset_spreads()) == set(speeds[1:])


def test_ratings_are_on_the_elo_scale(model):
    ratings = model.ratings().set_index("player")["rating"]
    strong, weak = ratings.index[[len(ratings) // 4, -len(ratings) // 4]]
    score = mean_score(model, strong, weak)
    implied = 400 * np.log10(score / (1 - score))
    assert implied == pytest.approx(ratings[strong] - ratings[weak], rel=0.35, abs=1)


def test_only_the_seed_and_the_games_matter(name, model, fold):
    shuffled = fold.train.sample(frac=1, random_state=1)
    untouched = shuffled.copy()
    used = make_model(name).fit(match([1, 0, 0.5]))
    assert used.fit(shuffled) is used
    pd.testing.assert_frame_equal(shuffled, untouched)
    pd.testing.assert_frame_equal(used.ratings(), model.ratings(), atol=1e-3, rtol=0)
    assert_same(used.predict(fold.test), model.predict(fold.test))


def test_a_model_can_be_sent_to_a_worker(name, model):
    assert pickle.loads(pickle.dumps(make_model(name))).get_params() == model.get_params()


def test_unseen_players_get_an_answer_that_ignores_their_name(model):
    known = model.ratings()["player"][0]
    pairings = pd.DataFrame({"white": ["X", known, "X"], "black": [known, "Y", "Y"]})
    forecast = model.predict(pairings)
    assert_chances(forecast)
    assert_same(forecast, model.predict(pairings.replace({"X": "zz", "Y": "0"})))
    assert 0.4 < forecast["expected_score"][2] < 0.7
    with pytest.raises(InputError, match="Unknown player 'X'"):
        model.covariance(["X"])


def test_a_forecast_ignores_the_other_pairings(model, fold):
    asked = fold.test[::15]
    others = fold.test.assign(
        white=np.roll(fold.test["white"], 1), black="a newcomer", white_elo=2900.0
    )
    together = model.predict(pd.concat([asked, others]))[: len(asked)]
    assert_same(together, pd.concat(model.predict(asked[i : i + 1]) for i in range(len(asked))))


def test_history_view_sees_nothing_after_the_cut(name, result, fold):
    later = fold.test.assign(score=(fold.test["score"] + 0.5) % 1.5)
    kept = later[::2].assign(kept=True)
    repaired = later[1::2].assign(black="a newcomer", white_elo=1200.0, kept=False)
    scored = evaluate(make_model(name), pd.concat([fold.train, kept, repaired])).scored
    scored = scored[scored["kept"].astype(bool)]
    assert len(scored) == len(kept)
    keys = ["time", "round", "white", "black"]
    assert_same(scored.sort_values(keys), result.scored[::2].sort_values(keys))


def test_pairings_view_sees_no_results(name, result, games, fold):
    scored = evaluate(make_model(name), games, view="pairings").scored
    assert_chances(scored)
    if not result.model.uses_pairings:
        assert_same(scored, result.scored)
        return
    changed = fold.test.assign(score=(fold.test["score"] + 0.5) % 1.5)
    again = evaluate(make_model(name), pd.concat([fold.train, changed]), view="pairings").scored
    assert not again["score"].equals(scored["score"])
    assert_same(again, scored)


@pytest.mark.parametrize("name", RESULT_MODELS, scope="module")
def test_results_alone_beat_a_constant_forecast(name):
    world = simulate(3000, players=60, months=12)
    train, test = holdout(world.games)
    model = make_model(name).fit(train)
    floor = measure(score_games(make_model("constant").fit(train), test), "deviance")
    assert measure(score_games(model, test), "deviance") < floor - 0.03
    assert model.ratings().set_index("player")["rating"].corr(world.strengths()) > 0.8


def without_colours(games):
    return games.assign(colours_known=False)


def from_the_other_side(games):
    sides = {"white": "black", "black": "white", "white_elo": "black_elo", "black_elo": "white_elo"}
    return games.rename(columns=sides).assign(score=1 - games["score"])


def test_unknown_colours_get_no_advantage(model, fold):
    asked = without_colours(fold.test)
    turned = model.predict(from_the_other_side(asked))
    assert_same(
        model.predict(asked), turned.rename(columns={"p_white": "p_black", "p_black": "p_white"})
    )
    mixed = model.predict(pd.concat([fold.test, asked]))
    assert_same(mixed, pd.concat([model.predict(fold.test), model.predict(asked)]))


def test_unknown_colours_teach_no_advantage(name):
    games = without_colours(league("ABCDEF", [1, 1, 0.5]))
    games = games[games["white"] < games["black"]]  # the first name is always the stronger
    model = make_model(name).fit(games)
    both_ways = model.predict(pd.DataFrame({"white": ["A", "F"], "black": ["F", "A"]}))
    assert both_ways["expected_score"].sum() == pytest.approx(1, abs=1e-6)


def test_sides_and_names_do_not_matter_where_colours_are_unknown(name, games):
    games = games[:300].assign(colours_known=np.arange(300) % 3 == 0)
    known, unknown = games[games["colours_known"]], games[~games["colours_known"]]
    other = pd.concat([known, from_the_other_side(unknown)])
    players = sorted({*games["white"], *games["black"]})
    # The network models draw lots in the order of the names, whatever the colours.
    names = dict(zip(players, players[:: 1 if name in NETWORK_MODELS else -1], strict=True))

    def renamed(table):
        return table.assign(white=table["white"].map(names), black=table["black"].map(names))

    first, second = make_model(name).fit(games), make_model(name).fit(renamed(other))
    np.testing.assert_allclose(first.predict(games), second.predict(renamed(games)), atol=1e-4)


@pytest.mark.parametrize("name", RESULT_MODELS, scope="module")
def test_newcomers_are_forecast_as_earlier_ones_played(name):
    regulars = league("ABCDEF", [1, 0.5, 0, 0.5])
    guests = [(2 + i // 10, f"Guest {i}", "ABCDEF"[i % 6], 1.0 * (i % 8 == 0)) for i in range(80)]
    as_white, as_black = table(*guests[::2]), from_the_other_side(table(*guests[1::2]))
    model = make_model(name).fit(pd.concat([regulars, as_white, as_black]))
    assert np.mean([mean_score(model, "a newcomer", p) for p in "ABCDEF"]) < 0.3


def test_a_player_who_wins_or_loses_every_game(name):
    regulars = list("ABCDEF")
    perfect = table(*((3, "Winner", p, 1) for p in "ABC"), *((3, "Loser", p, 0) for p in "DEF"))
    _, ratings = sound_fit(name, pd.concat([league(regulars, [1, 0.5, 0, 0.5]), perfect]))
    deviation, rating = ratings["deviation"], ratings["rating"]
    assert deviation[["Winner", "Loser"]].min() > deviation[regulars].max()
    if name in RESULT_MODELS:
        assert rating["Winner"] > rating[regulars].mean() > rating["Loser"]


def test_two_groups_that_never_meet(name):
    scores = [1, 0.5, 0, 1, 0]
    model, _ = sound_fit(name, pd.concat([league("ABCD", scores), league("WXYZ", scores)]))
    assert mean_score(model, "A", "W") == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(
    "drawn", [table((1, "A", "B", 0.5)), league("ABCDE", [0.5])], ids=["one game", "a league"]
)
def test_draws_leave_players_equal(name, drawn):
    model, ratings = sound_fit(name, drawn)
    assert np.ptp(ratings["rating"]) < 20
    if len(drawn) > 1:
        assert (model.predict(drawn)["p_draw"] > 0.75).all()


def test_no_game_is_drawn(name):
    decisive = league("ABCDE", [1])
    model, _ = sound_fit(name, decisive)
    assert (model.predict(decisive)["p_draw"] < 0.15).all()


def test_a_huge_upset(name):
    ladder = [(t, w, b, 1.0 * (w < b)) for t in range(30) for w, b in ["AB", "CB", "CD", "ED"]]
    model, _ = sound_fit(name, table(*ladder, (30, "E", "A", 1)))
    if name in RESULT_MODELS:
        assert mean_score(model, "A", "E") > 0.6


@pytest.mark.long
def test_200_000_games_between_two_equals(name):
    scores = np.random.default_rng(0).choice([1, 0.5, 0], 200_000)
    model, _ = sound_fit(name, match(scores, time="2024-01-01"))
    assert mean_score(model, "A", "B") == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("name", RESULT_MODELS, scope="module")
def test_ten_thousand_games_a_day(name):
    scores = np.random.default_rng(0).choice([1, 0.5, 0], 30_000, p=[0.6, 0.3, 0.1])
    time = pd.date_range("2024-01-01", periods=3, freq="MS").repeat(10_000)
    model, _ = sound_fit(name, match(scores, time))
    slack = 0.15 if name == "fide" else 0.05  # FIDE's own bound lets a match swing back and forth
    assert mean_score(model, "A", "B") == pytest.approx(0.75, abs=slack)
