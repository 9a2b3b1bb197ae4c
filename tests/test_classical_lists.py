"""The classical systems' lists, week by week in simulated clubs."""

import numpy as np
import pandas as pd
import pytest

from chessrank.analysis.fairness import weekly_changes
from chessrank.data.pool import make_pool
from chessrank.data.simulation.clubs import simulate_club
from chessrank.models.classical import tuned
from chessrank.models.classical.validation import forecast_weights, windows
from chessrank.models.registry import make_model

ONLINE = ["elo", "fide", "glicko2", "stephenson"]
SYSTEMS = [*ONLINE, "bradley-terry", "elopp"]


def ratings(name, games, **settings):
    return make_model(name, **settings).fit(games).ratings().set_index("player")["rating"]


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.long
def test_a_list_moves_with_the_nights_results(name):
    weeks = pd.concat(
        weekly_changes(lambda games: ratings(name, games), simulate_club(seed).games)
        for seed in (20, 21)
    )
    absent = weeks["change"][weeks["score"].isna()].abs()
    assert absent.quantile(0.95) <= (18 if name == "elopp" else 15)
    if name != "elopp":  # whose pull toward the opponents may outweigh a result
        against = -(weeks["change"] * (2 * weeks["score"] - 1)).dropna()
        assert (against > 5).mean() <= 0.01 and against.max() <= 20


@pytest.mark.parametrize("name", SYSTEMS)
@pytest.mark.long
def test_one_more_game_hardly_moves_the_settings_or_a_bystander(name):
    games = simulate_club(22).games
    fits = [make_model(name).fit(games[:n]) for n in range(170, 190)]
    for before, after in zip(fits, fits[1:], strict=False):
        for setting, prior in after.priors.items():
            assert abs(prior.z(after.settings_[setting]) - prior.z(before.settings_[setting])) < 0.1
        old, new = (fit.ratings().set_index("player")["rating"] for fit in (before, after))
        assert (new - old).abs().median() < (8 if name == "elopp" else 3)


@pytest.mark.parametrize("name", SYSTEMS)
def test_settings_stay_near_their_defaults_in_a_small_pool(name):
    for seed in range(5):
        model = make_model(name).fit(simulate_club(seed, weeks=8).games)
        assert all(abs(prior.z(model.settings_[s])) < 0.5 for s, prior in model.priors.items())


@pytest.mark.parametrize("name", SYSTEMS)
def test_beginners_who_join_do_not_lift_the_list(name):
    games = simulate_club(23, weeks=20).games
    before, last = ratings(name, games), games["time"].max()
    lessons = pd.DataFrame(
        (last + pd.Timedelta(days=day + 1), teacher, f"Beginner {i}", 1.0)
        for day, teacher in enumerate(before.index[-4:])
        for i in range(4)
    ).set_axis(["time", "white", "black", "score"], axis=1)
    model = make_model(name).fit(pd.concat([games, lessons.assign(colours_known=False)]))
    moved = (model.ratings().set_index("player")["rating"] - before)[before.index[:-4]]
    assert abs(moved.mean()) < 15
    assert "1500" in model.describe_scale()


@pytest.mark.parametrize("name", ["elo", "glicko2", "stephenson"])
def test_with_settings_given_an_online_rating_rests_until_its_player_returns(name):
    games = simulate_club(24).games
    late = games["time"] > "2025"
    games = games[~(late & (games[["white", "black"]] == "Adult01").any(axis=1))]
    settings = make_model(name).fit(games).settings_
    left, now = (
        ratings(name, g, **settings)["Adult01"] for g in (games[games["time"] <= "2025"], games)
    )
    assert left == now


def test_later_games_move_no_cut_and_no_cut_parts_a_night():
    pool = make_pool(simulate_club(25).games)
    cuts = [start for start, _ in windows(pool)]
    assert len(cuts) > 4 and all(pool.step[cut - 1] < pool.step[cut] for cut in cuts)
    for games in range(1, len(pool), 17):
        earlier = make_pool(pool.games[:games])
        assert [start for start, _ in windows(earlier)] == [cut for cut in cuts if cut < games]
        assert (np.diff(forecast_weights(earlier)) >= 0).all()


def test_tuning_on_threads_gives_the_same_settings(monkeypatch):
    games, asked = simulate_club(24).games, []
    monkeypatch.setattr(tuned, "_FEWEST_THREADED_GAMES", 0)

    def settings_with(threads):
        monkeypatch.setattr(tuned, "thread_count", lambda: asked.append(threads) or threads)
        return make_model("elo").fit(games).settings_

    assert settings_with(1) == settings_with(3) and 3 in asked
