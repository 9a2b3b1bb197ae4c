"""The simulated world follows its own laws, and its seed decides it."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kurtosis

from chessrank.data.games import as_games
from chessrank.data.simulation.world import simulate
from chessrank.runtime.errors import InputError


@pytest.fixture(scope="module")
def world():
    return simulate(40_000, months=24)


def test_the_seed_alone_decides_the_games():
    assert simulate(500).games.equals(simulate(500).games)
    assert not simulate(500).games.equals(simulate(500, seed=1).games)


@pytest.mark.parametrize(
    "games, players, months", [(1, None, None), (10, 4, 1), (300, 7, 50), (2000, 20, 2)]
)
def test_any_size_gives_a_valid_table(games, players, months):
    table = simulate(games, players, months).games
    assert len(as_games(table)) == games and table.time.is_monotonic_increasing


def test_results_follow_the_true_strengths_through_elos_curve(world):
    games = world.games
    for _, month in list(games.groupby(games.time.dt.to_period("M")))[::6]:
        truth = world.strengths(month.time.iloc[0])
        lead = truth[month.white].to_numpy() - truth[month.black].to_numpy() + 35
        assert np.allclose(world.expected_score[month.index], 1 / (1 + 10 ** (-lead / 400)))
    surprise = (games.score - world.expected_score).groupby(pd.qcut(world.expected_score, 5))
    assert surprise.mean().abs().max() < 0.015
    assert 0.53 < games.score.mean() < 0.55


def test_the_top_draws_more(world):
    truth, games = world.strengths(), world.games
    level = truth[games.white].to_numpy() + truth[games.black].to_numpy()
    drawn = (games.score == 0.5).groupby(pd.qcut(level, 3, labels=False)).mean()
    assert drawn[2] > drawn[0] + 0.08


def test_players_stay_mostly_in_their_league_and_within_their_careers(world):
    white, black = world.players.loc[world.games.white], world.players.loc[world.games.black]
    assert 0.6 < (white.league.to_numpy() == black.league.to_numpy()).mean() < 0.95
    month = ((world.games.time.dt.year - 2015) * 12 + world.games.time.dt.month - 1).to_numpy()
    assert ((white.arrival <= month) & (month < white.retirement)).all()
    assert (world.players.arrival > 0).any() and (world.players.retirement < 24).any()


def test_the_young_rise_and_the_old_fall(world):
    gain = world.strengths() - world.strengths("2015-01-01")
    assert gain[world.players.age.between(12, 16)].mean() > 50
    assert gain[world.players.age > 36].mean() < 0


def test_options_shape_the_strengths():
    def steps(**options):
        return np.diff(simulate(4000, careers=False, **options).monthly_strength, axis=0).ravel()

    assert not steps(drift=0).any()
    assert abs(kurtosis(steps())) < 0.3
    assert kurtosis(steps(heavy_tails=True)) > 3 and kurtosis(steps(jumps=0.2)) > 3


def test_official_ratings_are_noisy_and_change_no_game():
    rated = simulate(4000, drift=0, careers=False, official_noise=60)
    plain = simulate(4000, drift=0, careers=False).games
    assert rated.games[plain.columns].equals(plain)
    error = rated.games.white_elo - rated.strengths()[plain.white].to_numpy()
    assert 50 < error.std() < 70


@pytest.mark.parametrize("size", [(0,), (10, 3), (10, 8, 0), (10**10,)])
def test_impossible_sizes_are_refused(size):
    with pytest.raises(InputError):
        simulate(*size)
