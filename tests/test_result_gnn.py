"""The result network beyond the contract: its messages, its inputs, and its weights' travels."""

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit, logit

import chessrank
from chessrank.data.players.facts import with_newcomers
from chessrank.data.pool import make_pool
from chessrank.evaluation.splits import holdout
from chessrank.models.graph import result_training
from chessrank.models.graph.result_gnn import ResultGnn
from chessrank.models.graph.result_graph import BAND_ENDS, GraphMaker
from chessrank.models.graph.result_inputs import make_reader
from chessrank.models.graph.result_layers import WHITE_STRETCH, GameMessages
from chessrank.runtime.errors import InputError

pytestmark = pytest.mark.long  # as torch takes seconds to import
GAMES = chessrank.simulate(400, players=24, months=30, official_noise=40).games


def maker_of(games):
    pool = make_pool(games)
    return GraphMaker(pool, make_reader(pool), torch.device("cpu"))


def brief(**settings):
    return ResultGnn(**{"rounds": 2, "steps": 2} | settings)


def test_merged_edges_send_what_the_games_would_one_by_one():
    games = pd.concat([GAMES, GAMES[::3]])
    maker = maker_of(games)
    pool, graph = maker.pool, maker.graph(np.arange(len(games)))
    rating = np.random.default_rng(0).normal(size=len(pool.players) + 1)
    slowly = np.zeros((3, *graph.games.shape))
    for (white, black), day, score in zip(pool.sides.T, pool.days, pool.score, strict=True):
        band = ((pool.days[-1] - day) / 365.25 > BAND_ENDS).sum()
        lead = rating[white] - rating[black]
        expected = expit(lead + WHITE_STRETCH * graph.white_advantage)
        slowly[:, band, white] += expected, -lead, score
        slowly[:, band, black] += 1 - expected, lead, 1 - score
    sums = GameMessages()(torch.tensor(rating, dtype=torch.float32), graph)
    assert len(graph.edge_games) < 2 * len(GAMES) and np.allclose(graph.points, slowly[2])
    assert np.allclose(sums[1], slowly[1], atol=1e-4)
    assert (abs(sums[0].numpy() - slowly[0]) <= 0.02 * graph.games.numpy()).all()  # mean colours


def test_no_lesson_sees_what_it_asks_and_only_the_last_knows_the_validation_games():
    earlier, last = holdout(GAMES)
    changed = pd.concat([earlier, last.assign(score=(last["score"] + 0.5) % 1.5)])
    first, second = (
        result_training.make_lessons(maker_of(games), np.random.default_rng(0))
        for games in [GAMES, changed]
    )
    for one, other in zip(first, second, strict=True):
        assert one.graph.points.equal(other.graph.points)
        assert one.graph.record.equal(other.graph.record)
        assert one.score.equal(other.score) == (one is not first[-1])
    assert len(first) > 10 and len(first[-1].score) == len(last)


def test_lessons_are_bounded_and_every_player_is_still_rated(monkeypatch):
    for limit, games in {"MOST_SHOWN": 60, "MOST_ASKED": 20, "MOST_KEPT": 240}.items():
        monkeypatch.setattr(result_training, limit, games)
    lessons = result_training.make_lessons(maker_of(GAMES), np.random.default_rng(0))
    assert 1 < len(lessons) <= 5
    assert all(one.graph.games.sum() <= 120 and len(one.score) <= 20 for one in lessons)
    assert brief().fit(GAMES).ratings()["deviation"].max() < 340


def test_games_without_dates_or_rounds_still_teach():
    assert len(brief().fit(GAMES[["white", "black", "score"]].assign(time=1)).curve_) == 2


def test_training_stops_when_the_validation_games_gain_no_more(monkeypatch):
    monkeypatch.setattr(result_training, "CHECK_EVERY", 2)
    earlier, last = holdout(GAMES.drop(columns=["white_elo", "black_elo"]))
    misleading = pd.concat([earlier.assign(score=1.0), last.assign(score=0.0)])
    model = brief(steps=50, patience=4).fit(misleading)
    assert list(model.curve_.index) == [0, 2, 4] and model.kept_step_ == 0
    assert model.predict(last).equals(brief(steps=0).fit(misleading).predict(last))


def test_without_results_the_ratings_do_not_know_who_won():
    games = GAMES.assign(colours_known=False)
    blind = brief(steps=0, without=("results",))
    assert blind.fit(games).ratings().equals(blind.fit(games.assign(score=0.5)).ratings())


def test_losing_to_the_champion_earns_no_place_in_the_list():
    games = GAMES.drop(columns=["white_elo", "black_elo"])
    champion = ResultGnn(steps=0).fit(games).ratings()["player"][0]
    loss = games[-1:].assign(white=champion, black="Beginner", score=1.0)
    rating = ResultGnn(steps=0).fit(pd.concat([games, loss])).point_ratings()
    assert rating["Beginner"] < rating.mean() < rating[champion] - 100


def test_a_pairings_official_ratings_count_and_set_the_lists_level():
    pairings = pd.DataFrame({"white": "New", "black": "Newer", "white_elo": [1800, 2200]})
    pairings = pairings.assign(black_elo=2000, colours_known=False)
    model = brief().fit(GAMES)
    weaker, stronger = model.predict(pairings)["expected_score"]
    assert weaker < 0.4 and stronger > 0.6
    assert abs(model.point_ratings().mean() - GAMES["white_elo"][-200:].mean()) < 100
    blind = brief(without="official").fit(GAMES).predict(pairings)
    assert np.allclose(blind["expected_score"], 0.5)


def test_a_covariate_and_an_age_are_learned(caplog):
    rng = np.random.default_rng(0)
    born = np.array([2012, 1990] * 150)
    white, black = rng.permuted(np.tile(np.arange(300), (6, 1)), axis=1).reshape(-1, 2).T
    tired = rng.integers(2, size=(2, len(white)))
    is_child = born > 2000
    lead = 1.5 * (tired[1] - tired[0]) + 1.5 * (1.0 * is_child[black] - is_child[white])
    table = pd.DataFrame(
        {
            "date": pd.date_range("2022-01-01", periods=6, freq="MS").repeat(150),
            "white": [f"P{number}" for number in white],
            "black": [f"P{number}" for number in black],
            "score": 1.0 * (rng.random(len(white)) < expit(lead)),
            "white_tired": tired[0],
            "black_tired": tired[1],
        }
    )
    names = [*(f"P{number}" for number in range(300)), "Child", "Adult", "Other adult"]
    players = pd.DataFrame({"player": names, "born": [*born, 2012, 1990, 1990]})
    games = chessrank.load_games(table, players=players)
    model = brief(steps=20, covariates=["tired", "age"]).fit(games)
    pairings = pd.DataFrame({"white": ["Other adult", "Child"], "black": "Adult"})
    pairings = pairings.assign(white_tired=[1, 0], black_tired=0, colours_known=False)
    pairings = with_newcomers(pairings, players, known=model.pool_.players)
    when_tired, as_a_child = logit(model.predict(pairings)["expected_score"])
    assert when_tired < -0.5 and as_a_child < -0.15  # all three are newcomers, and else alike
    model.predict(pairings.drop(columns="black_tired"))
    assert "have no black_tired" in caplog.text


def test_weights_travel_without_their_players_or_covariates(tmp_path):
    path = tmp_path / "weights.pt"
    games = GAMES.assign(hall=np.arange(len(GAMES)) % 2)
    teacher = brief(steps=10, covariates="hall").fit(games)
    teacher.save_weights(path)
    other = chessrank.simulate(200, players=16, seed=1).games
    borrowed = brief(weights=str(path), steps=0, seed=5).fit(other)
    assert borrowed.network_.rounds.read_record.weight.equal(
        teacher.network_.rounds.read_record.weight
    )
    assert b"Sim" not in path.read_bytes()
    with pytest.raises(InputError, match="need the setting rounds=2"):
        ResultGnn(weights=path).fit(other)
    for content in [b"", b"white,black\n", path.read_bytes()[:500]]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="does not hold the weights"):
            brief(weights=path).fit(other)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"rounds": 0}, "rounds must be"),
        ({"steps": 2.5}, "steps must be a whole number"),
        ({"without": ["result"]}, "Did you mean 'results'"),
        ({"device": "abacus"}, "cannot be used here"),
        ({"weights": "absent.pt"}, "must name a file"),
        ({"covariates": ["score"]}, "gives the result away"),
        ({"covariates": ["round"], "steps": 0}, "cannot take effect"),
    ],
)
def test_a_wrong_setting_is_refused(settings, words):
    with pytest.raises(InputError, match=words):
        ResultGnn(**settings).fit(GAMES[:50])
