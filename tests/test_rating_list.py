"""The list against slow, obvious versions and made-up pools with a known right answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

from chessrank.data.players.families import find_families
from chessrank.data.pool import make_pool
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.model import Constant
from chessrank.models.registry import make_model
from chessrank.reporting.lists import scale
from chessrank.reporting.lists.options import ListOptions
from chessrank.reporting.lists.ranks import rank_table
from chessrank.reporting.lists.rating_list import rating_list
from chessrank.runtime.errors import InputError


@dataclass(eq=False, kw_only=True)
class Gaussian(Constant):
    """A model with whatever posterior a test gives it."""

    mean: np.ndarray
    matrix: np.ndarray

    def _ratings(self):
        return pd.DataFrame({"rating": self.mean, "deviation": np.sqrt(np.diag(self.matrix))})

    def covariance(self, players, others=None):
        return self.matrix[np.ix_(self._known(players), self._known(others or players))]


@pytest.fixture
def gaussian():
    rng = np.random.default_rng(1)
    root = rng.normal(0, 12, (6, 6))
    games = pd.DataFrame({"time": 1, "white": [*"ABCDEF"], "black": [*"BCDEFA"], "score": 0.5})
    return Gaussian(mean=rng.normal(1500, 80, 6), matrix=root @ root.T).fit(games)


def conditioned(model, rule, target):
    """Textbook conditioning, with a very wide prior in place of the free shift."""
    wide = model.matrix + 1e9
    gain = wide @ rule.T @ np.linalg.inv(rule @ wide @ rule.T)
    return model.mean + gain @ (target - rule @ model.mean), wide - gain @ rule @ wide


@pytest.mark.parametrize("small_pool", [500, 3])
@pytest.mark.parametrize("anchors", [{"B": 3000}, {"A": 2000, "C": 2100, "F": 1900}])
def test_anchors_condition_the_posterior(gaussian, anchors, small_pool, monkeypatch):
    monkeypatch.setattr(scale, "SMALL_POOL", small_pool)
    rule = np.eye(6)[["ABCDEF".index(name) for name in anchors]]
    mean, covariance = conditioned(gaussian, rule, np.array([*anchors.values()]))
    anchored = scale.set_scale(gaussian, anchors)
    np.testing.assert_allclose(anchored.table.rating, mean, atol=0.01)
    np.testing.assert_allclose(anchored.covariance(np.arange(6)), covariance, atol=0.5)
    np.testing.assert_allclose(anchored.table.deviation**2, np.diag(covariance), atol=0.5)


def test_the_average_takes_out_the_shared_error(gaussian):
    centring = np.eye(6) - 1 / 6
    table = scale.set_scale(gaussian, average=2300).table
    np.testing.assert_allclose(table.rating, centring @ gaussian.mean + 2300)
    np.testing.assert_allclose(table.deviation**2, np.diag(centring @ gaussian.matrix @ centring))


def test_a_scale_is_fixed_once_and_by_known_players(gaussian):
    with pytest.raises(InputError, match="one or the other"):
        scale.set_scale(gaussian, {"A": 1}, average=0)
    with pytest.raises(InputError, match="Did you mean 'A'"):
        scale.set_scale(gaussian, {"a": 1})
    with pytest.raises(InputError, match="finite"):
        scale.set_scale(gaussian, {"A": np.nan})


def test_the_chance_of_being_above_the_next_uses_the_covariance(gaussian):
    table = rating_list(gaussian)
    order = ["ABCDEF".index(name) for name in table.player]
    gaps = -np.diff(np.eye(6)[order], axis=0)
    exact = ndtr(gaps @ gaussian.mean / np.sqrt(np.diag(gaps @ gaussian.matrix @ gaps.T)))
    np.testing.assert_allclose(table.p_above_next[:-1], exact)
    anchored = rating_list(gaussian, ListOptions(anchors={"D": 0}))
    np.testing.assert_allclose(anchored.p_above_next[:-1], exact, atol=1e-6)


@pytest.mark.parametrize("players", [30, 3000])
def test_rank_intervals_cover_the_true_ranks(players):
    rng = np.random.default_rng(0)
    rating = np.sort(rng.normal(1500, 200, players))[::-1]
    deviation = rng.uniform(20, 90, players)
    table = rank_table(rating, deviation, np.empty((players, 0)))
    truth = (-rng.normal(rating, deviation, (400, players))).argsort().argsort() + 1
    covered = (truth >= table.rank_best.to_numpy()) & (truth <= table.rank_worst.to_numpy())
    for part in np.array_split(covered, 15, axis=1):
        assert 0.93 < part.mean() < (0.97 if players > 100 else 0.995)
    assert table.rank_best.min() == 1 and table.rank_worst.max() == players


def all_play_all(names, time, repeats=1):
    pairs = [(a, b) for a in names for b in names if a != b] * repeats
    scores = [[1, 0.5, 0, 0.5][game % 4] for game in range(len(pairs))]
    return pd.DataFrame(pairs, columns=["white", "black"]).assign(time=time, score=scores)


def beats(winner, losers, time):
    return pd.DataFrame({"white": winner, "black": losers, "time": time, "score": 1})


def listed(*parts, model="bradley-terry", **options):
    fitted = make_model(model).fit(pd.concat(parts, ignore_index=True))
    return rating_list(fitted, ListOptions(**options)).set_index("player")


CLUB = [f"member {number}" for number in range(12)]


def test_the_retired_the_lucky_and_the_unconnected_follow_unranked():
    table = listed(
        *(all_play_all(CLUB, f"{year}-03-01") for year in (2019, 2020, 2021, 2022, 2023)),
        beats("champion", CLUB * 3, "2019-03-01"),
        beats("junior", CLUB[:4], "2023-03-01"),
        beats("visitor", ["another visitor"] * 5, "2023-03-01"),
    )
    assert set(table.index[table["rank"].notna()]) == set(CLUB) == set(table.index[:12])
    assert table.reason["champion"] == "inactive" and table.reason["junior"] == "few games"
    assert table.rating["champion"] > table.rating.iloc[0] and table.group["visitor"] == 1
    assert any("2 groups that never meet" in note for note in table.attrs["notes"])


def test_separate_groups_are_ordered_among_themselves_and_not_ranked():
    others = [f"other {number}" for number in range(30)]
    table = listed(*(all_play_all(n, 1, k) for n, k in [(others, 1), (CLUB, 1), ("xy", 20)]))
    assert set(table.index[table.reason == "separate group"]) == {"x", "y", *CLUB}
    assert list(table["rank"].dropna()) == list(range(1, 31))
    assert list(table.group_rank) == [*range(1, 31), *range(1, 13), 1, 2]


def test_a_models_own_rules_can_withhold_a_rank():
    games = all_play_all(CLUB, 1).assign(white_elo=1800, black_elo=1800)
    table = listed(games, beats("guest", CLUB[:2], 1), model="fide", min_games=1)
    assert table.reason["guest"] == "unrated" and table["rank"].count() == 12


def test_a_weekend_swiss_gets_a_full_list():
    rng = np.random.default_rng(0)
    rounds = [rng.permutation(40).reshape(20, 2) for _ in range(5)]
    games = pd.DataFrame(np.concatenate(rounds), columns=["white", "black"])
    games = games.assign(time="2024-06-01", score=rng.choice([0, 0.5, 1], 100))
    table = listed(games, beats("late entry", [7], "2024-06-02"))
    assert list(table["rank"]) == list(range(1, 42))


def test_one_mistyped_year_retires_nobody():
    table = listed(all_play_all(CLUB, "2024-01-01"), beats(CLUB[0], [CLUB[1]], "2042-01-01"))
    assert table["rank"].notna().all()


def test_the_users_own_thresholds_replace_ours():
    parts = [all_play_all(CLUB, month) for month in range(36, 41)]
    parts += [beats("champion", CLUB * 2, 1), beats("junior", CLUB[:1], 40)]
    assert listed(*parts)["rank"].count() == 12
    assert listed(*parts, min_games=1, active_months=np.inf)["rank"].count() == 14
    with pytest.raises(InputError, match="Nobody"):
        listed(*parts, min_games=1000)


def test_records_match_a_count_by_hand():
    games = simulate(600).games
    table = rating_list(make_model("elo").fit(games)).set_index("player")
    for player, row in table.iterrows():
        white, black = games[games.white == player], games[games.black == player]
        opponents = table.rating[[*white.black, *black.white]]
        assert row.games == len(opponents) == row.wins + row.draws + row.losses
        assert row.score == white.score.sum() + (1 - black.score).sum()
        assert row.opponents == pytest.approx(opponents.mean())
        assert row.last_played == pd.concat([white.time, black.time]).max()
        if 0.01 < row.score / row.games < 0.99:
            expected = 1 / (1 + 10 ** ((row.opponents - row.performance) / 400))
            assert expected == pytest.approx(row.score / row.games)


def test_only_the_latest_version_of_a_family_is_ranked():
    games = pd.concat(
        [all_play_all(["Fish 9", "Zero 0.1"], 1, 9), all_play_all(["Fish 10", "Zero 0.1"], 2, 9)]
    )
    families = find_families(make_pool(games))
    table = rating_list(make_model("elo").fit(games), ListOptions(latest=True), families)
    assert table.set_index("player").reason.to_dict() == {
        "Fish 10": "",
        "Zero 0.1": "",
        "Fish 9": "older version",
    }
    assert set(table.family) == {"Fish", "Zero"}
