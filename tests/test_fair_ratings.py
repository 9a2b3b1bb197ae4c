"""What a player may expect of a published rating."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, ndtr

import chessrank
from chessrank.analysis.coverage import interval_coverage
from chessrank.analysis.fairness import season_errors, steadiness, weekly_changes
from chessrank.data.simulation.clubs import simulate_club
from chessrank.data.simulation.world import simulate
from chessrank.models.dynamic.model import ChessRank

pytestmark = pytest.mark.long

CASES = Path(__file__).parent / "fixtures" / "ratings"


def ratings(games, **settings):
    """The ratings alone, without the work of their deviations."""
    return ChessRank(**settings).fit(games).fits_.listing().ratings


def case(name, **options):
    return chessrank.rate(CASES / f"{name}.csv", **options).set_index("player")


def any_pool(rng):
    """Games of any size, spread and span, and the official ratings printed on them, if any."""
    players, count = rng.choice([2, 3, 5, 12, 30]), rng.choice([6, 15, 40, 120, 400])
    strength = rng.normal(1700, rng.choice([50, 250, 500]), players)
    white = rng.integers(players, size=count)
    black = (white + rng.integers(1, players, size=count)) % players
    expected = expit((strength[white] - strength[black] + 30) / 174)
    half_draw, luck = (
        rng.choice([0, 0.3, 0.7]) * np.minimum(expected, 1 - expected),
        rng.random(count),
    )
    score = (luck < expected - half_draw) / 2 + (luck < expected + half_draw) / 2
    day = np.sort(rng.integers(rng.choice([1, 10, 200, 3000]), size=count))
    games = pd.DataFrame(
        {"time": np.datetime64("2020-01-01") + day, "white": white, "black": black}
    )
    games = games.astype({"white": "str", "black": "str"}).assign(score=score)
    if rng.random() < 0.3:
        games["event"] = rng.choice(["open", "league", "cup"], count)
    official = np.round(strength + rng.normal(0, 60, players))
    official[rng.random(players) < rng.choice([0.15, 1])] = np.nan
    return games, pd.Series(official, np.arange(players).astype(str))


def with_official(games, official):
    return games.assign(white_elo=games.white.map(official), black_elo=games.black.map(official))


@pytest.mark.parametrize("seed", range(60))
def test_a_new_win_never_lowers_the_winner_or_raises_the_loser(seed):
    rng = np.random.default_rng(seed)
    (games, official), constant = any_pool(rng), seed % 5 == 0
    before = ratings(with_official(games, official), constant=constant).sort_values()
    names = list(before.index)
    for winner, loser in [
        names[-1:] + names[:1],
        names[1::-1],
        rng.choice(names, 2, replace=False),
    ]:
        white, black, score = (winner, loser, 1) if rng.random() < 0.5 else (loser, winner, 0)
        time = games.time.max() + pd.Timedelta(days=rng.choice([0, 1, 7, 400]))
        more = pd.concat(
            [games, games[-1:].assign(time=time, white=white, black=black, score=score)]
        )
        change = ratings(with_official(more, official), constant=constant) - before
        assert change[winner] > -1 and change[loser] < 1


def test_nobody_gains_by_choosing_their_opponents(real_data):
    games = chessrank.load_games(
        real_data("../wild/fide_example1.trf"), ignore_official_ratings=True
    )
    before = ratings(games).sort_values()
    top, bottom, middle = before.index[-3:], before.index[:3], before.index[len(before) // 2]
    more = games[-3:].assign(score=1.0)
    assert (
        ratings(pd.concat([games, more.assign(white=top[-1], black=bottom)]))[top[-1]]
        > before.max() - 1
    )
    assert (
        ratings(pd.concat([games, more.assign(white=top, black=middle)]))[middle] < before[middle]
    )


def test_one_more_game_moves_its_players_and_hardly_anyone_else():
    assert case("win_after").rating["Cy Dahl"] >= case("win_before").rating["Cy Dahl"]
    change = case("jump_after").rating - case("jump_before").rating
    assert change["Lu Moss"] > 0 > change["Hal Ito"]
    assert change.drop(["Lu Moss", "Hal Ito"]).abs().max() <= 20


def test_the_scale_stays_when_beginners_join():
    assert case("loser_gains").rating["Ivo"] < case("loser_gains", as_of="2025-03").rating["Ivo"]
    games = simulate_club(100).games
    before, night = ratings(games), games.time.max() + pd.Timedelta(days=7)
    weakest, beginners = np.repeat(before.nsmallest(4).index, 2), [*"abcd"] * 2
    lost = pd.DataFrame({"time": night, "white": beginners, "black": weakest, "score": 0})
    change = (ratings(pd.concat([games, lost])) - before).dropna()
    assert abs(change.median()) < 10 and change.min() > -10


@pytest.mark.parametrize("official", [False, True])
def test_a_clubs_list_is_steady_from_week_to_week(official):
    clubs = [simulate_club(seed, official=official).games for seed in (100, 101, 102)]
    found = steadiness(pd.concat(weekly_changes(ratings, games, first=12) for games in clubs))
    assert found["against"] <= 0.01 and found["worst_against"] <= 20 and found["absent"] <= 15


@pytest.mark.parametrize("official, shortfall, error", [(False, 105, 95), (True, 185, 112)])
def test_improving_juniors_are_followed(official, shortfall, error):
    clubs = [simulate_club(seed, official=official) for seed in range(100, 120)]
    found = pd.DataFrame(season_errors(ratings(club.games), club) for club in clubs).mean()
    assert found["shortfall"] <= shortfall and found["error"] <= error


def test_a_sudden_change_shows_in_the_curve_and_in_the_interval():
    model = chessrank.fit(CASES / "late_bloomer.csv")
    curve, table = model.history(["Eve Queen"]).rating, model.ratings().set_index("player")
    assert curve.iloc[-1] - curve.iloc[0] > 300 and curve.iloc[-1] > 1700
    assert table.deviation[table.games > 20].idxmax() == "Eve Queen"


def test_curves_fall_and_peaks_are_where_they_turn():
    rows = [(month, "Ann", rival) for month in range(1, 61) for rival in ["Bo", "Cy", "Di"] * 2]
    games = pd.DataFrame(rows, columns=["time", "white", "black"])
    games["score"] = np.where(games.time.between(25, 35) & (games.index % 2 == 0), 1, 0.5)
    model = ChessRank().fit(games)
    ann = model.ratings().set_index("player").loc["Ann"]
    assert 25 <= ann.peak_time <= 35 and ann.peak > ann.rating + 80
    assert ann.peak == model.history(["Ann"]).rating.max()


def test_ratings_at_a_date_are_of_those_who_had_played():
    games = simulate(8000, seed=100).games
    model, date = ChessRank().fit(games), games.time[5000]
    then, known = model.ratings_at(date), games[games.time <= date]
    assert set(then.player) == {*known.white, *known.black} and then.games.sum() == 2 * len(known)
    assert len({*then.player[:10]} & {*ratings(known).nlargest(20).index}) >= 8
    assert model.ratings_at("1900-01-01").empty


@pytest.mark.parametrize(
    "rules",
    [{}, {"official": True}, {"adults": 300, "juniors": 0, "weeks": 60, "pairing_noise": 100}],
    ids=["clubs", "stale official ratings", "assortative"],
)
def test_intervals_cover_the_truth_in_clubs(rules):
    clubs = [simulate_club(seed, **rules) for seed in range(100, 103 if "adults" in rules else 112)]
    found = [
        interval_coverage(ChessRank().fit(c.games).ratings(), c.strength.iloc[-1]) for c in clubs
    ]
    most = 0.985 if "adults" in rules else 0.98  # nobody there changes, which the model cannot know
    assert 0.92 <= np.mean([shares["everybody"] for shares in found]) <= most


def test_an_official_rating_counts_once_however_often_it_is_printed():
    games = simulate_club(100, official=True).games
    seats = pd.Series(games[["white", "black"]].to_numpy().ravel())
    once = games.copy()
    once[["white_elo", "black_elo"]] = games[["white_elo", "black_elo"]].mask(
        seats.duplicated().to_numpy().reshape(-1, 2)
    )
    assert np.allclose(ratings(games), ratings(once))


@pytest.mark.parametrize(
    "fault", ["a lost digit", "a wrong digit", "a placeholder", "another list"]
)
def test_results_overrule_an_official_rating_that_they_contradict(fault):
    club = simulate_club(101, official=True, juniors=0, adults=30)
    official = club.games.groupby("white").white_elo.first()
    name = (
        official.nlargest(4).index[-1]
        if fault == "a placeholder"
        else official.sort_values().index[15]
    )
    wrong = {"a lost digit": official[name] // 10, "a wrong digit": official[name] + 1000}
    wrong |= {"a placeholder": 1500, "another list": official[name] + 500}
    right = ratings(club.games)
    change = (
        ratings(with_official(club.games, official.mask(official.index == name, wrong[fault])))
        - right
    )
    assert abs(change[name]) < 150 and change.drop(name).abs().max() < 30


def test_a_sheet_of_placeholders_hides_nobodys_strength():
    games = simulate_club(102).games
    change = ratings(games.assign(white_elo=1500, black_elo=1500)) - ratings(games)
    assert change.std() < 40


def test_a_slip_is_ignored_and_named():
    table = case("official_typo")
    assert abs(table.rating["Ann Lee"] - 1750) < 200 and table.official["Ann Lee"] == 174
    assert np.allclose(table.official_gap, table.rating - table.official, atol=0.02)
    assert any("Ann Lee (174" in note for note in table.attrs["notes"])


def test_nobody_loses_a_rank_for_being_too_good():
    assert case("unbeaten")["rank"]["Ann Lee"] == 1
    games = simulate_club(100).games
    nights, members = games.time.unique(), games.white.unique()[:18]
    pair = [(t, ["Ace", "Deuce"][n % 2], members[n // 2], 1) for n, t in enumerate(nights)]
    pair += [(t, "Ace", "Deuce", 0.5) for t in nights]
    table = chessrank.rate(pd.concat([games, pd.DataFrame(pair, columns=games.columns)]))
    assert set(table.player[:2]) == {"Ace", "Deuce"}


def test_a_zero_score_is_a_bound_and_an_anchor_is_never_weakly_tied():
    table = case("anchor_weakly_tied", constant=True, anchors={"Ladder 1350": 1350})
    notes = " ".join(table.attrs["notes"])
    assert table.bound["Net 100"] == "upper" and "only a bound: Net 100, at most" in notes
    assert "eakly tied" not in notes and table["rank"].notna().all()


def test_large_pools_allow_for_shared_errors_in_their_ranks():
    club = simulate_club(100, adults=140, juniors=0, weeks=12).games
    rng, engines = np.random.default_rng(0), np.array([*"ABCDEF"])
    white = rng.integers(6, size=6000)
    black = (white + rng.integers(1, 6, size=6000)) % 6
    league = pd.DataFrame(
        {"white": engines[white], "black": engines[black], "time": club.time.max()}
    )
    league["score"] = rng.choice([0, 0.5, 1], 6000)
    bridge = club[-2:].assign(white="A", score=0.5)
    model = ChessRank(constant=True).fit(pd.concat([club, league, bridge]))
    table = chessrank.rate(model, min_games=1)
    pairs = np.flatnonzero(table.player.isin(engines) & table.player.shift(-1).isin(engines))
    assert len(pairs) >= 2 and table.deviation[pairs].min() > 50
    for row in pairs:
        spread = np.sqrt([1, -1] @ model.covariance(table.player[row : row + 2]) @ [1, -1])
        exact = ndtr((table.rating[row] - table.rating[row + 1]) / spread)
        assert table.p_above_next[row] == pytest.approx(exact, abs=0.04)


def test_a_list_fits_no_forecaster_and_a_forecast_no_list():
    games = simulate(300).games
    listed, forecast = ChessRank().fit(games), ChessRank().fit(games)
    chessrank.rate(listed), forecast.predict(games)
    assert "forecaster" not in vars(listed.fits_) and "rated" not in vars(forecast.fits_)
