"""The ratings with ages and starting ratings, and in pools that are unlike a plain club."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import chessrank
from chessrank.analysis.coverage import group_coverage
from chessrank.analysis.fairness import season_errors
from chessrank.data.players.facts import players_table, with_players
from chessrank.data.simulation.clubs import simulate_club
from chessrank.data.simulation.uneven_clubs import UNEVEN_CLUBS
from chessrank.models.dynamic.model import ChessRank
from chessrank.models.store import load_fit, save_fit

pytestmark = pytest.mark.long

CASES = Path(__file__).parent / "fixtures" / "ratings"
WEEK = pd.Timedelta(days=7)
club = cache(simulate_club)


def ratings(games):
    """The ratings alone, without the work of their deviations."""
    return ChessRank().fit(games).fits_.listing().ratings


@cache
def case(name):
    return chessrank.load_games(CASES / f"{name}.csv")


def plus(games, **game):
    """The games and one more, which by default is a win for White on the last day."""
    return pd.concat([games, pd.DataFrame([{"time": games.time.max(), "score": 1.0} | game])])


def knowing(games, **facts):
    """The games with a players table, from a mapping by name for each of its columns."""
    return with_players(games, pd.DataFrame(facts).rename_axis("player").reset_index())


# What a player can choose


@pytest.mark.parametrize("official", [True, False])
@pytest.mark.parametrize("time", ["2024-06-08", "2024-06-01", "2024-05-21"])
def test_an_extra_first_game_moves_its_player_only_the_way_of_its_result(time, official):
    games = case("entry_base").drop(columns=[] if official else ["white_elo", "black_elo"])
    first = {"time": pd.Timestamp(time), "white": "Zed New"}
    lost = plus(games, **first, black="Ada Rook", event="Masters", score=0.0)
    won = plus(games, **first, black="Jo Gambit", event="Novices")
    assert ratings(lost)["Zed New"] < ratings(games)["Zed New"] < ratings(won)["Zed New"]


def test_no_rating_depends_on_the_events_names():
    games = case("entry_extra_loss")
    assert ratings(games)["Zed New"] < ratings(case("entry_base"))["Zed New"]
    assert np.allclose(ratings(games), ratings(games.drop(columns="event")), atol=0.1)


@pytest.mark.parametrize("seed", range(6))
def test_a_win_lowers_nobody_wherever_in_the_season_it_falls(seed):
    rng, season = np.random.default_rng(seed), club(100, ages=True).games
    late = rng.choice(["Adult01", "Adult02", "Junior01", "Junior02"], 2, replace=False)
    absent = (season.white.isin(late) | season.black.isin(late)) & (season.time < "2025-03")
    games, born = season[~absent], players_table(season).born * (np.nan if seed % 2 else 1)
    before = ratings(knowing(games, born=born))
    for winner, loser in (late[0], before.idxmin()), (before.idxmax(), late[1]):
        if winner != loser:
            time = games.time.min() + WEEK * rng.integers(8, 36)
            more = plus(games, time=time, white=winner, black=loser)
            change = ratings(knowing(more, born=born)) - before
            assert change[winner] > -1 and change[loser] < 1


@pytest.mark.parametrize("seed, late", [(115, "Junior01"), (104, "Adult03"), (133, "Junior02")])
def test_an_earlier_loss_does_not_make_an_official_rating_look_stale(seed, late):
    season = club(seed, official=True).games
    games = season[(season.time > "2025-02-15") | ~season.isin([late]).any(axis=1)]
    before, official = ratings(games), season.groupby("white").white_elo.first()
    best, time = before.drop(late).idxmax(), games.time.min() + 10 * WEEK
    printed = {"white_elo": official[best], "black_elo": official[late]}
    more = plus(games, time=time, white=best, black=late, **printed)
    assert ratings(more)[late] < before[late] + 1


def test_a_second_loss_in_a_night_does_not_water_down_the_first():
    games = club(117, official=True).games
    more = plus(games, white="Junior05", black="Adult25")
    assert ratings(more)["Adult25"] < ratings(games)["Adult25"]


# One bad day


def test_four_losses_in_a_night_are_not_a_new_career():
    games = case("bad_night")
    assert 100 < (ratings(games[:-4]) - ratings(games))["Lou Zugzwang"] <= 220


def test_a_long_record_outweighs_one_day():
    rng, names = np.random.default_rng(0), np.array(["Ace", "Bo", "Cy", "Di"])
    black = rng.integers(1, 4, 800)
    games = pd.DataFrame({"time": pd.date_range("2020", periods=800), "white": "Ace"})
    games = games.assign(black=names[black], score=rng.choice([0.5, 1], 800, p=[0.6, 0.4]))
    day = games[-6:].assign(time=games.time.max() + WEEK, score=0.0)
    assert 10 < (ratings(games) - ratings(pd.concat([games, day])))["Ace"] < 100


# The scale


def test_the_scale_passes_smoothly_to_the_official_one():
    games = club(100, official=True).games
    means = []
    for count in [0, 1, 3, 6, 10, 30]:
        rated = sorted(set(games.white))[:count]
        sheet = {
            f"{s}_elo": games[f"{s}_elo"].where(games[s].isin(rated)) for s in ("white", "black")
        }
        means.append(ratings(games.assign(**{k: v + 400 for k, v in sheet.items()})).mean())
    assert np.all(np.diff(means[:5]) > 0) and means[1] - means[0] < 25
    assert abs(means[4] - means[5]) < 50 and means[5] > means[0] + 400


def test_one_newcomers_rating_hardly_moves_the_league(real_data):
    games = chessrank.load_games(real_data("league/games.csv.gz"), ignore_official_ratings=True)
    more = plus(games, white="New", black="member040", score=0.5, white_elo=1900.0)
    assert (ratings(more) - ratings(games)).abs().max() <= 25


def test_a_starting_rating_moves_only_what_results_tie_to_it():
    games = plus(club(100).games, white="New", black="Adult01", score=0.5)
    games = plus(games, white="Guest", black="Other guest", score=0.5)
    before, after = ratings(games), ratings(knowing(games, rating={"New": 1900, "Guest": 900}))
    change = after - before
    assert abs(after["New"] - 1900) < 60 and abs(after["Guest"] - 900) < 60
    assert change["Adult01"] > 5 and change["Other guest"] < -50
    assert change.drop(["New", "Adult01", "Guest", "Other guest"]).abs().max() < 10


@pytest.mark.parametrize("missing", [0, 3])
def test_the_founders_starting_ratings_are_the_scale_and_a_slip_is_not(missing):
    season = club(101, juniors=0)
    truth = season.strength.iloc[0].round() - 700
    start = truth[missing:].copy()
    start.iloc[-1] += 2000
    model = ChessRank().fit(knowing(season.games, rating=start))
    error = model.fits_.listing().ratings - truth
    assert abs(error.median()) < 25 and error.abs().max() < 250
    assert "starting ratings" in model.describe_scale()


def test_a_starting_rating_that_repeats_an_official_one_counts_once():
    games = club(100, official=True).games
    assert ratings(knowing(games, rating=games.groupby("white").white_elo.first())).equals(
        ratings(games)
    )


def test_classical_ratings_on_blitz_games_hide_no_speed_offset():
    def contrast(games):
        table = ChessRank().fit(games).ratings().set_index("player").sort_index()
        better_at_blitz = (table.blitz - table.classical).to_numpy()
        return better_at_blitz[:4].mean() - better_at_blitz[4:8].mean()

    games = case("classical_on_blitz")
    assert contrast(games) >= contrast(games.drop(columns=["white_elo", "black_elo"])) > 100


def test_no_speeds_ratings_jump_when_another_becomes_the_most_played():
    games = club(0).games
    games = games[: len(games) // 2 * 2]
    speeds = np.random.default_rng(0).permutation(["classical", "blitz"] * (len(games) // 2))
    guests = {"white": "Guest", "black": "Other guest", "score": 0.5}
    one, other = (
        ChessRank().fit(plus(games.assign(speed=speeds), **guests, speed=most)).ratings()
        for most in ("classical", "blitz")
    )
    one, other = (table.set_index("player")[["classical", "blitz"]] for table in (one, other))
    assert (one - other).abs().max(axis=None) < 8


# Players who are unlike the rest


def test_a_mass_arrival_is_not_held_up_by_its_numbers():
    clubs = map(UNEVEN_CLUBS["A mass arrival"], range(100, 104))
    assert np.mean([(ratings(games) - truth).std() for games, truth, _ in clubs]) < 220


def test_unrated_juniors_are_not_rated_like_the_adults():
    table = ChessRank().fit(case("unrated_juniors")).ratings().set_index("player")
    truth = pd.read_csv(CASES / "unrated_juniors_truth.csv", index_col="player")["true"]
    juniors = table.assign(error=table.rating - truth).loc[truth.index[truth < 1100]]
    assert (juniors.error.abs() < 1.96 * juniors.deviation).sum() >= 10
    assert abs(juniors.error.mean()) < 200


@pytest.mark.parametrize("name", UNEVEN_CLUBS)
def test_intervals_hold_the_members_who_are_far_from_the_rest(name):
    clubs = map(UNEVEN_CLUBS[name], range(100, 104))
    found = [group_coverage(ChessRank().fit(g).ratings(), truth, few) for g, truth, few in clubs]
    assert np.mean(found) >= 0.85


# Age


def test_a_table_without_ages_changes_nothing():
    games = club(100).games
    assert ratings(knowing(games, club={"Adult01": "East"})).equals(ratings(games))
    without_ages = ChessRank(without=["ages"]).fit(club(100, ages=True).games)
    assert without_ages.point_ratings().equals(ratings(games))


@pytest.mark.parametrize("official", [False, True])
def test_juniors_are_followed_better_when_their_ages_are_known(official):
    def shortfall(ages):
        clubs = [club(seed, official=official, ages=ages) for seed in range(100, 108)]
        return np.mean([season_errors(ratings(c.games), c)["shortfall"] for c in clubs])

    assert shortfall(ages=True) < shortfall(ages=False) - 20


def test_coming_back_to_lose_earns_a_junior_nothing(tmp_path):
    season = club(100, ages=True).games
    games = season[(season.time < "2024-12") | ~season.isin(["Junior01"]).any(axis=1)]
    model = ChessRank().fit(games)
    before = model.ratings().set_index("player").rating
    assert before["Junior01"] > model.history(["Junior01"]).rating.iloc[-1] + 20
    assert model.ratings_at(games.time.max()).set_index("player").rating.equals(before)
    more = plus(games, white=before.idxmax(), black="Junior01")
    after = ratings(knowing(more, born=players_table(season).born))
    assert after["Junior01"] < before["Junior01"]
    save_fit(model, tmp_path / "fit.chessrank")
    assert load_fit(tmp_path / "fit.chessrank").ratings().equals(model.ratings())


def federation(strength, count=6000):
    """Games at random over two years, between players whose `strength` is a function of time."""
    rng, players = np.random.default_rng(0), len(strength(0))
    years = np.sort(rng.uniform(0, 2, count))
    white = rng.integers(players, size=count)
    black = (white + rng.integers(1, players, size=count)) % players
    start, gain = strength(0), strength(1) - strength(0)
    lead = start[white] - start[black] + years * (gain[white] - gain[black])
    names = pd.Index(
        [f"{a}{b}{c}" for a in "ABC" for b in "abcdefghijklmnopqrst" for c in "aeiouyrstl"]
    )
    games = pd.DataFrame({"white": names[white], "black": names[black]})
    games["time"] = pd.Timestamp("2020-01-01") + pd.to_timedelta((365 * years).round(), "D")
    return games.assign(score=1.0 * (rng.random(count) < expit(lead / 174))), names[:players]


def test_a_large_pool_learns_its_own_curves():
    young = np.arange(600) < 300
    talent = np.random.default_rng(1).normal(0, 100, 600)
    games, names = federation(lambda years: talent + young * (250 * years - 100))
    aged = knowing(games, born=pd.Series(np.where(young, 2010, 1985), names))
    curves = ChessRank().fit(aged).history().groupby("player").rating.agg(["first", "last"])
    ahead = curves.loc[names[young]].mean() - curves.loc[names[~young]].mean()
    assert abs(ahead["first"] + 75) < 60 and abs(ahead["last"] - 375) < 60


def test_having_a_year_of_birth_is_no_evidence():
    listed = np.arange(600) < 300
    talent = np.random.default_rng(1).normal(0, 100, 600)
    games, names = federation(lambda years: talent + 200 * listed, count=1500)
    change = ratings(knowing(games, born=pd.Series(1985, names[listed]))) - ratings(games)
    assert abs(change[change.index.isin(names[listed])].mean() - change.mean()) < 5
