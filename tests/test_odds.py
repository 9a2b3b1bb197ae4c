"""Simulated odds against exact enumeration, with rating errors integrated by quadrature."""

from collections import defaultdict
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

from chessrank.evaluation.model import ELO_PER_LOGIT
from chessrank.events.odds.entrants import Entrants
from chessrank.events.odds.knockouts import knockout_odds
from chessrank.events.odds.teams import team_match_odds
from chessrank.events.odds.tournaments import (
    berger_whites,
    match_odds,
    round_robin_odds,
)
from chessrank.runtime.errors import InputError

RATINGS = {"A": 1900, "B": 1850, "C": 1800, "D": 1650}
NOISE = 0.006  # about four standard errors


def entrants_of(n, **settings):
    return Entrants.from_ratings(dict(list(RATINGS.items())[:n]), white_advantage=60, **settings)


def games_of(*rows):
    return pd.DataFrame(rows, columns=["white", "black", "score"])


def final_tables(chances, schedule, start):
    """Every possible table of points, with its chance."""
    tables = {tuple(start): 1.0}
    for white, black in schedule:
        following = defaultdict(float)
        for (table, chance), result in product(tables.items(), range(3)):
            points = list(table)
            points[white] += 1 - result / 2
            points[black] += result / 2
            following[tuple(points)] += chance * chances[white, black, result]
        tables = following
    return tables


def exact_odds(chances, schedule, start):
    odds = pd.DataFrame(0.0, range(len(start)), ["p_win", "p_outright", "p_tied", "points"])
    for table, chance in final_tables(chances, schedule, start).items():
        first = np.array(table) == max(table)
        alone = first.sum() == 1
        odds += chance * np.array([first / first.sum(), first * alone, first * ~alone, table]).T
    return odds


def assert_agree(simulated, exact):
    simulated = simulated.sort_values("player")
    for column in ["p_win", "p_outright", "p_tied"]:
        np.testing.assert_allclose(simulated[column], exact[column], atol=NOISE)
    np.testing.assert_allclose(simulated.expected_points, exact.points, atol=4 * NOISE)


@pytest.mark.parametrize("length", [1, 2, 3, 12])
def test_match_agrees_with_enumeration(length):
    entrants, schedule = entrants_of(2), [(game % 2, 1 - game % 2) for game in range(length)]
    assert_agree(match_odds(entrants, length), exact_odds(entrants.chances, schedule, [0, 0]))


def test_round_robin_agrees_with_enumeration():
    entrants, berger = entrants_of(4), [(0, 3), (1, 2), (3, 2), (0, 1), (1, 3), (2, 0)]
    odds = round_robin_odds(entrants)
    assert_agree(odds, exact_odds(entrants.chances, berger, [0] * 4))
    assert odds.p_top3.sum() == pytest.approx(3) and odds.expected_place.sum() == pytest.approx(10)


def test_games_played_keep_their_points_and_use_up_their_colours():
    entrants, played = entrants_of(3), games_of(("C", "A", 1), ("A", "B", 0.5), ("B", "A", 0))
    exact = exact_odds(entrants.chances, [(0, 2), (1, 2), (2, 1)], [1.5, 0.5, 1])
    assert_agree(round_robin_odds(entrants, 2, played), exact)


def test_uncertain_ratings_agree_with_quadrature_and_help_the_underdog():
    entrants, schedule = entrants_of(2, deviation=[120, 90]), [(0, 1), (1, 0)] * 4
    nodes, weights = np.polynomial.hermite_e.hermegauss(21)
    exact = 0
    for difference, weight in zip(150 * nodes, weights / weights.sum(), strict=True):
        chances = np.zeros((2, 2, 3))
        for white, sign in enumerate([1, -1]):
            win, loss = entrants.win_and_loss(white, 1 - white, sign * difference)
            chances[white, 1 - white] = win, 1 - win - loss, loss
        exact += weight * exact_odds(chances, schedule, [0, 0])
    sure = exact_odds(entrants.chances, schedule, [0, 0])
    assert_agree(match_odds(entrants, 8), exact)
    np.testing.assert_allclose(exact.points, sure.points, atol=1e-4)
    assert exact.p_win[1] > sure.p_win[1] + 0.03


@pytest.mark.parametrize("draw_rate", [0.0, 0.3, 0.8])
def test_an_error_moves_the_score_as_on_elos_curve(draw_rate):
    entrants = Entrants.from_ratings({"A": 0, "B": 0}, draw_rate=draw_rate)
    win, loss = entrants.win_and_loss(0, 1, np.array([30.0]))
    assert (1 + win - loss) / 2 == pytest.approx(expit(30 / ELO_PER_LOGIT), abs=0.001)


def test_an_endless_match_goes_to_whoever_is_really_stronger():
    entrants = Entrants.from_ratings({"A": 1550, "B": 1500}, deviation=[50, 0], draw_rate=0)
    assert match_odds(entrants, 10**7).p_win[0] == pytest.approx(ndtr(1), abs=0.01)


def test_an_error_that_everyone_shares_changes_nothing():
    sure = entrants_of(2)
    shared = Entrants(sure.players, sure.rating, sure.chances, np.full((2, 2), 300.0**2))
    assert match_odds(shared, 20).p_win[0] == pytest.approx(match_odds(sure, 20).p_win[0], abs=0.01)


def tie_chance(chances, a, b, length):
    """The chance that `a` knocks `b` out."""
    wins = chances[a, b, 0] + chances[b, a, 2]
    sudden_death = wins / (wins + chances[a, b, 2] + chances[b, a, 0])
    total = 0
    for order in ([(a, b), (b, a)], [(b, a), (a, b)]):
        for table, chance in final_tables(chances, (order * length)[:length], [0] * 4).items():
            total += chance / 2 * (sudden_death if table[a] == table[b] else table[a] > table[b])
    return total


def exact_winners(chances, draw, length):
    if isinstance(draw, int):
        return {draw: 1.0}
    upper, lower = (exact_winners(chances, half, length) for half in draw)
    return {
        a: p * sum(q * tie_chance(chances, a, b, length) for b, q in others.items())
        for own, others in [(upper, lower), (lower, upper)]
        for a, p in own.items()
    }


@pytest.mark.parametrize(
    "n, length, seeded, draw",
    [(4, 2, False, ((0, 1), (2, 3))), (4, 3, True, ((0, 3), (1, 2))), (3, 1, False, (0, (1, 2)))],
)
def test_knockout_agrees_with_enumeration(n, length, seeded, draw):
    entrants = entrants_of(n)
    exact = exact_winners(entrants.chances, draw, length)
    odds = knockout_odds(entrants, length, seeded=seeded).sort_values("player")
    np.testing.assert_allclose(odds.p_win, [exact[i] for i in range(n)], atol=NOISE)
    assert odds.p_final.sum() == pytest.approx(2)


def test_a_finalist_has_won_the_semi_final_however_it_was_settled():
    played = games_of(("A", "B", 0.5), ("B", "A", 0.5), ("B", "D", 1))
    odds = knockout_odds(entrants := entrants_of(4), 2, played).set_index("player")
    assert list(odds.p_final[["A", "B", "C", "D"]]) == [0, 1, 0, 1]
    wins, losses = entrants.chances[1, 3, [0, 2]] + entrants.chances[3, 1, [2, 0]]
    comeback = entrants.chances[3, 1, 0] * losses / (wins + losses)
    assert odds.p_win["D"] == pytest.approx(comeback, abs=NOISE)


@pytest.mark.parametrize("n", range(2, 12))
def test_berger_tables_share_the_colours(n):
    whites = berger_whites(n)
    assert (whites + whites.T + np.eye(n) == 1).all()
    assert np.ptp(whites.sum(axis=1)) == 1 - n % 2


def test_impossible_events_are_refused():
    with pytest.raises(InputError, match="played 2 games"):
        match_odds(entrants_of(2), 1, games_of(("A", "B", 1), ("B", "A", 1)))
    with pytest.raises(InputError, match="'C'"):
        match_odds(entrants_of(2), 4, games_of(("A", "C", 1)))
    with pytest.raises(InputError, match="do not fit the bracket"):
        knockout_odds(entrants_of(4), 2, games_of(("A", "C", 1), ("B", "D", 1)))
    with pytest.raises(InputError, match="1 to"):
        match_odds(entrants_of(2), 0)


def test_a_playoff_is_two_games_at_each_speed_and_then_sudden_death():
    slow, rapid = entrants_of(2), Entrants.from_ratings({"A": 1700, "B": 1900}, white_advantage=40)
    blitz = Entrants.from_ratings({"A": 2000, "B": 1900}, draw_rate=0.1)
    level = exact_odds(slow.chances, [(0, 1), (1, 0)], [0, 0]).loc[0]
    fast = exact_odds(rapid.chances, [(0, 1), (1, 0)], [0, 0]).loc[0]
    last = blitz.chances[0, 1, 0] / (1 - blitz.chances[0, 1, 1])
    exact = level.p_outright + level.p_tied * (fast.p_outright + fast.p_tied * last)
    for odds_of in (match_odds, knockout_odds):
        odds = odds_of(slow, 2, playoff=[rapid, blitz]).set_index("player")
        assert odds.p_win["A"] == pytest.approx(exact, abs=NOISE)
    assert abs(exact - level.p_win) > 5 * NOISE


@pytest.mark.parametrize(
    "length, played, schedule, start",
    [
        (1, [], [(0, 2), (3, 1)], [0, 0, 0, 0]),
        (2, [("C", "A", 0.5), ("D", "B", 0)], [(0, 2), (1, 3)], [0.5, 1, 0.5, 0]),
    ],
)
def test_team_match_agrees_with_enumeration(length, played, schedule, start):
    entrants, exact = entrants_of(4), defaultdict(float)
    for table, chance in final_tables(entrants.chances, schedule, start).items():
        exact[sum(table[:2]), sum(table[2:])] += chance
    odds = team_match_odds(entrants, length, games_of(*played), simulations=1)
    assert odds.set_index(["first", "second"]).p_score.to_dict() == pytest.approx(exact)


def test_an_error_that_a_team_shares_makes_a_rout_likelier():
    apart = entrants_of(4, deviation=150)
    shared = replace(apart, covariance=150.0**2 * np.kron(np.eye(2), np.ones((2, 2))))
    independent, together = (team_match_odds(f, simulations=20_000) for f in (apart, shared))
    assert together.p_score.iloc[-1] > independent.p_score.iloc[-1] + 0.02
    means = [odds.p_score @ odds["first"] for odds in (independent, together)]
    assert means[0] == pytest.approx(means[1], abs=0.02)
