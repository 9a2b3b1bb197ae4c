"""FIDE's list, against the Handbook, B.02, worked by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from chessrank.models.classical.fide import (
    DIFFERENCE_FOR_SCORE,
    LARGEST_DIFFERENCES,
    expected_hundredths,
    first_rating,
    k_factor,
)
from chessrank.models.registry import make_model

COLUMNS = ["time", "white", "black", "score", "white_elo", "black_elo", "event"]


def card(scores, time=1, against=2000, player="New", event="", elo=None):
    """A player's games, each against another rated opponent."""
    return [
        (time, player, f"{event} {time} {i}", score, elo, against, event)
        for i, score in enumerate(scores)
    ]


def listed(rows, **settings):
    """Each player's rating, and why they are not listed."""
    table = make_model("fide", **settings).fit(pd.DataFrame(rows, columns=COLUMNS)).ratings()
    return {row.player: (row.rating, row.unlisted) for row in table.itertuples()}


def test_fide_table_follows_the_normal_curve():
    gaps = norm.ppf(0.505 + np.arange(50) / 100) * 2000 / 7
    np.testing.assert_allclose(LARGEST_DIFFERENCES, gaps, atol=2.5)
    rating, opponent = np.array([[2000, 2000, 2649, 2650, 2100], [1997, 1996, 2100, 2100, 2650]])
    assert list(expected_hundredths(rating, opponent)) == [50, 51, 92, 97, 8]


@pytest.mark.parametrize(
    ("rating", "peak", "earlier", "games", "junior", "k"),
    [
        (1800, 1800, 29, 1, False, 40),
        (1800, 1800, 30, 1, False, 20),
        (2350, 2400, 99, 1, False, 10),
        (2299, 2299, 99, 1, True, 40),
        (2300, 2300, 99, 1, True, 20),
        (1800, 1800, 0, 18, False, 38),
        (1800, 1800, 0, 1400, False, 0.5),
    ],
)
def test_fide_k(rating, peak, earlier, games, junior, k):
    assert k_factor(*map(np.array, (rating, peak, earlier, games, junior))) == k


def test_fide_rounds_once_a_month_and_keeps_k_10():
    games = pd.DataFrame(
        {"time": [1, 1.5, 2], "white": "A", "black": ["B", "C", "D"], "score": [0, 0.5, 1]}
    ).assign(white_elo=2400, black_elo=[2365, 2400, 2394])
    rating = make_model("fide").fit(games).ratings().set_index("player")["rating"]
    assert rating.to_dict() == {"A": 2400 - 6 + 5, "B": 2365 + 11, "C": 2400, "D": 2394 - 10}


def test_table_of_gaps_for_a_score():
    printed = {50: 0, 51: 7, 53: 21, 57: 50, 64: 102, 75: 193, 85: 296, 92: 401, 99: 677, 100: 800}
    assert {p: DIFFERENCE_FOR_SCORE[p - 50] for p in printed} == printed


@pytest.mark.parametrize(
    ("games", "points", "opposition", "rating"),
    [(5, 3, 9507, 1922), (5, 1, 7500, 1586 - 158), (9, 9, 9 * 2400, 2200)],
)
def test_first_rating(games, points, opposition, rating):
    assert first_rating(np.array(games), np.array(points), np.array(opposition)) == rating


def test_a_newcomer_costs_the_rated_nothing_and_a_loser_falls_under_the_floor():
    ratings = listed([*card([1, 1, 1, 0, 0]), (1, "Flo", "Gus", 0, 1405, 1405, "")])
    assert ratings.pop("New") == (1993, "")
    assert ratings.pop("Flo") == (1395, "under the floor") and ratings.pop("Gus") == (1415, "")
    assert list(ratings.values()) == [(2000, "")] * 5


def test_a_first_rating_needs_five_games_against_rated_players_in_26_months():
    four = card([1, 1, 1, 0])
    assert listed([*four, (1, "New", "Other", 0, None, None, "")])["New"][1] == "unrated"
    assert listed(four + card([0], time=26))["New"] == (1993, "")
    assert listed(four + card([0], time=27))["New"][1] == "unrated"


def test_a_first_rating_counts_from_the_next_month_with_k_40():
    ratings = listed([*card([1, 1, 1, 0, 0]), (2, "New", "Old", 1, None, 1993, "")])
    assert (ratings["New"], ratings["Old"]) == ((1993 + 20, ""), (1993 - 10, ""))


def test_a_zero_is_disregarded_in_the_first_event_alone():
    good = card([1, 1, 1, 0, 0], time=2, event="B")
    assert listed(card([0] * 5))["New"][1] == "unrated"
    assert listed(card([0, 0, 0]) + good)["New"] == (1993, "")
    assert listed(card([0, 0, 0], time=2.5, event="A") + good)["New"] == (1960 - 72, "")
    long_event = card([0, 0], event="League") + card([1, 1, 1], time=2, event="League")
    assert listed(long_event)["New"] == (1993, "")


def test_a_first_rating_under_1400_is_not_published():
    weak = card([0.5, 0, 0, 0, 0], against=1400)
    assert listed(weak)["New"] == (1514 - 230, "under the floor")
    assert listed(weak + card([1] * 5, time=2, against=1400))["New"] == (1467 + 29, "")


def test_a_player_under_the_floor_starts_again_whatever_the_sheet_repeats():
    fall = [(1, "Flo", "Gus", 0, 1405, 1405, "")]
    ratings = listed([*fall, (2, "Flo", "Gus", 1, 1405, 1405, "")])
    assert ratings == {"Gus": (1415, ""), "Flo": (1395, "under the floor")}
    assert listed(fall + card([1, 1, 1, 0, 0], 2, player="Flo", elo=1405))["Flo"] == (1993, "")


def test_an_unrated_player_enters_with_a_later_official_rating():
    assert listed(card([1]) + card([1], time=2, elo=2000))["New"] == (2010, "")


def test_without_fides_scale_everybody_is_rated_at_once():
    upset = [(1, "A", "B", 1, None, None, "")]
    assert listed(upset) == {"A": (1520, ""), "B": (1480, "")}
    ratings = listed([(1, "A", "B", 1, None, 1000, "")], initial_rating=1000)
    assert ratings == {"A": (1020, ""), "B": (990, "")}


def test_a_pairings_official_rating_serves_only_a_player_who_is_not_listed():
    games = pd.DataFrame(card([1], against=2000), columns=COLUMNS).assign(black="Old")
    model = make_model("fide", white_advantage=0, newcomer_offset=-300).fit(games)
    pairings = pd.DataFrame({"white": ["New", "Stranger"], "black": "Old"})
    forecast = model.predict(pairings.assign(white_elo=2000, black_elo=2700))
    np.testing.assert_allclose(forecast["expected_score"], 0.5)
