"""The classical systems, against published examples and slow, obvious versions."""

from collections import defaultdict

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from sklearn.linear_model import LogisticRegression

from chessrank.data.loading import load_games
from chessrank.data.pool import make_pool
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.model import ELO_PER_LOGIT
from chessrank.evaluation.protocol import evaluate
from chessrank.models.classical.glicko import DRIFT, VARIANCE, new_variances
from chessrank.models.classical.glicko2 import new_squared_volatility, run_glicko2
from chessrank.models.classical.online import RATING, make_periods, new_state
from chessrank.models.classical.tuned import REPORT_PROTOCOL
from chessrank.models.registry import make_model
from chessrank.network.graph import giant_component
from chessrank.runtime.errors import InputError

Q = np.log(10) / 400


@pytest.fixture(scope="module")
def games():
    """Ten players over twenty months, a few games each month and some months idle."""
    rng = np.random.default_rng(0)
    white = rng.integers(10, size=200)
    black = (white + rng.integers(1, 10, size=200)) % 10
    columns = {"white": white.astype(str), "black": black.astype(str)}
    score = rng.binomial(2, 0.5 + 0.05 * (white - black)) / 2
    return pd.DataFrame({"time": rng.integers(20, size=200), **columns, "score": score})


def months_of(games, advantage):
    """Each month, and for each of its players their (opponent, score, advantage) in each game."""
    for month, played in games.groupby("time"):
        cards = defaultdict(list)
        for game in played.itertuples():
            cards[game.white].append((game.black, game.score, advantage))
            cards[game.black].append((game.white, 1 - game.score, -advantage))
        yield month, cards


def assert_ratings(model, rating, deviation=None):
    ours, rating = model.ratings().set_index("player").sort_index(), pd.Series(rating).sort_index()
    np.testing.assert_allclose(ours["rating"], rating + 1500, atol=0.01, rtol=0)
    if deviation is not None:
        np.testing.assert_allclose(ours["deviation"], pd.Series(deviation).sort_index(), atol=0.01)


def glicko_sums(player, card, rating, variance):
    """Glickman's sums over a player's games, on the Elo scale."""
    opponents, score, advantage = zip(*card, strict=True)
    g = np.array([(1 + 3 * Q**2 * variance[o] / np.pi**2) ** -0.5 for o in opponents])
    lead = np.array([rating[o] - rating[player] for o in opponents])
    e = 1 / (1 + 10 ** (g * (lead - advantage) / 400))
    return Q * g @ (score - e), Q**2 * g**2 @ (e * (1 - e)), Q * g.sum(), lead.mean()


def volatility_root(sigma2, phi2, delta, v, tau):
    """Step 5 of Glickman's Glicko-2, as printed."""

    def f(x):
        fit = np.exp(x) * (delta**2 - phi2 - v - np.exp(x)) / (2 * (phi2 + v + np.exp(x)) ** 2)
        return fit - (x - np.log(sigma2)) / tau**2

    return np.exp(brentq(f, np.log(sigma2) - 10, np.log(sigma2) + 10))


def test_elo_is_the_textbook_rule(games):
    rating = defaultdict(float)
    for _, cards in months_of(games, 30):
        rating |= {
            p: rating[p]
            + sum(
                24 * (s - 1 / (1 + 10 ** ((rating[o] - rating[p] - a) / 400))) for o, s, a in card
            )
            for p, card in cards.items()
        }
    assert_ratings(make_model("elo", k=24, white_advantage=30).fit(games), rating)


def test_stephenson_is_the_published_rule(games):
    rating, variance, last = defaultdict(float), defaultdict(lambda: 300.0**2), {}
    for month, cards in months_of(games, 30):
        for p in cards:
            variance[p] = min(variance[p] + (month - last.get(p, 0)) * 10**2, 300**2)
        sums = {p: glicko_sums(p, card, rating, variance) for p, card in cards.items()}
        for p, (surprise, information, weight, lead) in sums.items():
            variance[p] = 1 / (1 / (variance[p] + len(cards[p]) * 8**2) + information)
            rating[p] += variance[p] * (surprise + 0.01 * weight) + 0.02 * lead
            last[p] = month
    settings = {"deviation": 300, "drift": 10, "game_deviation": 8, "bonus": 0.01, "pull": 0.02}
    model = make_model("stephenson", white_advantage=30, **settings).fit(games)
    deviation = {p: (variance[p] + (19 - last[p]) * 10**2) ** 0.5 for p in last}
    assert_ratings(model, rating, deviation)


def test_glicko2_is_the_published_rule(games):
    rating, variance, sigma2 = defaultdict(float), defaultdict(lambda: 350.0**2), {}
    for _, cards in months_of(games, 30):
        sums = {p: glicko_sums(p, card, rating, variance) for p, card in cards.items()}
        for p in sigma2.keys() - cards.keys():
            variance[p] += sigma2[p] / Q**2
        for p, (surprise, information, *_) in sums.items():
            delta, v = Q * surprise / information, Q**2 / information
            sigma2[p] = volatility_root(sigma2.get(p, 0.2**2), variance[p] * Q**2, delta, v, 1.2)
            variance[p] = 1 / (1 / (variance[p] + sigma2[p] / Q**2) + information)
            rating[p] += variance[p] * surprise
    model = make_model("glicko2", deviation=350, volatility=0.2, tau=1.2, white_advantage=30)
    assert_ratings(model.fit(games), rating, {p: v**0.5 for p, v in variance.items()})


def test_glicko2_after_a_newcomers_upset():
    games = pd.DataFrame({"time": [1], "white": "A", "black": "B", "score": 1})
    state, variances = new_state(2), new_variances(2, (350 / ELO_PER_LOGIT) ** 2, 0.06**2)
    state[1, RATING], variances[1, VARIANCE] = 500 / ELO_PER_LOGIT, (70 / ELO_PER_LOGIT) ** 2
    run_glicko2(make_periods(make_pool(games)), state, variances, 0.5, 0.0)
    assert 1500 + state[0, RATING] * ELO_PER_LOGIT == pytest.approx(2038.21769, abs=1e-3)
    assert variances[0, VARIANCE] ** 0.5 * ELO_PER_LOGIT == pytest.approx(318.66179, abs=1e-3)
    assert variances[0, DRIFT] ** 0.5 == pytest.approx(0.06000728, abs=1e-8)


def test_volatility_stays_finite_whatever_the_results():
    rng = np.random.default_rng(0)
    for drift, variance, surprise, information in 10 ** rng.uniform(-8, [0, 1, 5, 5], (2000, 4)):
        assert 0 < new_squared_volatility(drift, variance, surprise, information, 1.0, 2.0) <= 1


def test_bradley_terry_is_a_ridge_logistic_regression(games):
    design = pd.get_dummies(games["white"], dtype=float) - pd.get_dummies(
        games["black"], dtype=float
    )
    regression = LogisticRegression(C=(150 * Q) ** 2, fit_intercept=False, tol=1e-10)
    weight = np.concatenate([games["score"], 1 - games["score"]])
    regression.fit(pd.concat([design, design]), np.repeat([1, 0], len(games)), weight)
    model = make_model("bradley-terry", spread=150, white_advantage=0).fit(games)
    rating = pd.Series(regression.coef_[0] / Q, design.columns)
    assert_ratings(model, rating - rating.mean())  # all ten are founders


def test_elopp_follows_the_mean_of_its_shuffled_passes():
    games = simulate(3000, players=150, months=12).games
    games = games.assign(time=games["time"].rank(method="dense") // 5)
    settings = {"regularisation": 0.77, "gamma": 2, "white_advantage": 35, "newcomer_offset": 0}
    ours, *shuffled = (
        make_model("elopp", steady=seed == 0, seed=seed, **settings).fit(games).rated_.rating[:-1]
        for seed in range(9)
    )
    mean = np.mean(shuffled, axis=0)
    assert np.std(ours - mean) < 0.1 * np.std(mean)


def test_elo_tunes_itself_to_the_pool():
    steady, shifting = (
        make_model("elo").fit(
            simulate(20_000, 60, 40, drift=d, careers=False, white_advantage=w).games
        )
        for d, w in [(0, 0), (400, 100)]
    )
    assert shifting.settings_["k"] > 2 * steady.settings_["k"]
    assert steady.settings_["white_advantage"] == pytest.approx(0, abs=15)
    assert shifting.settings_["white_advantage"] == pytest.approx(100, abs=25)


def months_of_form(months=40):
    """Four players' games, a hundred a month.

    Form lasts only for the month, so a large K pays within it, and no rating says anything later.
    """
    rng = np.random.default_rng(0)
    rows = []
    for month in range(months):
        form = rng.normal(0, 1.5, 4)
        for game in range(100):
            white, black = rng.choice(4, 2, replace=False)
            won = rng.random() < 1 / (1 + np.exp(form[black] - form[white]))
            rows.append((month, game, f"Player {white}", f"Player {black}", float(won)))
    return pd.DataFrame(rows, columns=["time", "round", "white", "black", "score"])


@pytest.mark.parametrize("name", ["elo", "fide", "glicko2", "stephenson"])
def test_ratings_that_go_stale_forecast_hardly_worse_than_a_coin(name):
    games = months_of_form()
    earlier, later = games[games["time"] < 30], games[games["time"] >= 30]
    tuned, textbook = (make_model(name, slope=slope).fit(earlier) for slope in (None, 1))
    assert -tuned.score(later) < np.log(2) + 0.01 < -textbook.score(later)
    pd.testing.assert_frame_equal(tuned.ratings(), textbook.ratings())


def test_the_slope_follows_each_fit_and_stays_near_one_where_strengths_last():
    model = make_model("elo").fit(months_of_form())
    assert model.slope_ < 0.3
    assert make_model("elo", k=200).fit(months_of_form()).slope_ == 1
    model.fit(simulate(4000, 60, 20, drift=0, careers=False).games)
    assert model.slope_ == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize(
    "settings", [{"k": -1}, {"k": "32"}, {"k": np.nan}, {"metric": "mse"}, {"slope": -1}]
)
def test_a_bad_setting_is_named(games, settings):
    with pytest.raises(InputError, match=rf"\b{next(iter(settings))} is"):
        make_model("elo", **settings).fit(games)


@pytest.mark.parametrize(
    ("name", "settings", "at_most"),
    [
        ("elo", {}, 0.678),
        ("elopp", {"regularisation": 0.77, "gamma": 2, "white_advantage": 0.2 / Q}, 0.695),
        ("elopp", {}, 0.695),
        ("glicko2", {}, 0.678),
        ("stephenson", {}, 0.678),
    ],
)
@pytest.mark.long
def test_kaggle_targets(real_data, name, settings, at_most):
    real_data("kaggle2010")
    result = evaluate(make_model(name, **settings), giant_component(load_games("kaggle2010")))
    assert result.metrics["pm_rmse"] <= at_most


@pytest.mark.parametrize(("name", "pm_rmse"), [("elo", 0.6744), ("elopp", 0.6788)])
@pytest.mark.long
def test_the_reports_protocol_is_kept(real_data, name, pm_rmse):
    real_data("kaggle2010")
    model = make_model(name, **REPORT_PROTOCOL)
    result = evaluate(model, giant_component(load_games("kaggle2010")))
    assert result.metrics["pm_rmse"] == pytest.approx(pm_rmse, abs=2e-4)
