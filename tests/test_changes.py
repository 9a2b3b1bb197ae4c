"""`changes` against `rate` itself, on sheets as clubs keep them."""

import io
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chessrank
from chessrank import InputError, changes, rate
from chessrank.cli import main
from chessrank.data.simulation.clubs import simulate_club
from chessrank.events.changes import refits
from chessrank.events.changes.own_games import split_change
from chessrank.events.changes.span import find_span
from chessrank.reporting.lists.options import ListOptions
from chessrank.reporting.lists.past_lists import past_lists

pytestmark = pytest.mark.long

NIGHT, EVE = "2025-01-14", "2025-01-13"  # the last of twenty
QUICK = {"model": "elo", "settings": {"k": 20, "white_advantage": 0, "newcomer_offset": 0}}
elo_changes, elo_rate = partial(changes, **QUICK), partial(rate, **QUICK)


@pytest.fixture(scope="module")
def club():
    return simulate_club(weeks=20, adults=8, juniors=2).games


@pytest.fixture(scope="module")
def night(club):
    """The default model's changes, with a refit for each own part."""
    return by_player(changes(club))


@pytest.fixture(scope="module")
def elo(club):
    return chessrank.fit(club, **QUICK)


@pytest.fixture
def no_refits(monkeypatch):
    """As in a pool that is too large for the budget."""
    monkeypatch.setattr(refits, "REFIT_GAMES", 0)


def by_player(table):
    return table.set_index("player").sort_index()


def require_games(games, *rows):
    return pd.concat([games, pd.DataFrame(rows, columns=list(games)[: len(rows[0])])])


def why(games, player, **options):
    return changes(games, player=player, **options).attrs["notes"][0]


def check_parts(table):
    old = table.dropna(subset="previous")
    assert np.allclose(old.previous + old.own_games + old.others, old.rating, atol=1e-9, rtol=0)
    assert np.allclose(old.change, old.rating - old.previous, atol=1e-9, rtol=0)
    assert (old.own_games[old.games == 0] == 0).all()
    assert (old.own_games[old.score == old.games] >= 0).all()
    assert (old.own_games[old.score == 0] <= 0).all()


def check_lists(table, club, **options):
    then, now = by_player(rate(club, as_of=EVE, **options)), by_player(rate(club, **options))
    assert table.previous.equals(then.rating) and table.previous_rank.equals(then["rank"])
    assert table.rating.equals(now.rating) and table["rank"].equals(now["rank"])
    assert table.games.equals(now.games - then.games) and (table.games == 0).any()
    assert table.own_games.abs().max() > 5
    check_parts(table)


def test_both_lists_are_those_of_rate(club, night):
    check_lists(night, club)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "bradley-terry", "anchors": {"adult01": 1900, "Adult02": 1800}},
        {"model": "elo", "average": 1700, "min_games": 15},
        {"model": "fide"},
    ],
    ids=str,
)
def test_so_they_are_under_other_models_and_options(club, options, monkeypatch):
    monkeypatch.setattr(refits, "REFIT_GAMES", 3 * refits.OVERHEAD_GAMES)  # two refits
    check_lists(by_player(changes(club, **options)), club, **options)


def test_the_own_part_is_what_staying_at_home_would_have_cost(club, night):
    last, home = club.iloc[-1], chessrank.fit(club.iloc[:-1]).point_ratings()
    for name in last.white, last.black:
        assert night.own_games[name] == pytest.approx(night.rating[name] - home[name], abs=0.02)


def test_a_player_who_is_in_every_game_earns_the_whole_change(club):
    log = club[(club.white == "Adult01") | (club.black == "Adult01")]
    row = by_player(changes(log, from_="2024-12")).loc["Adult01"]
    assert abs(row.change) > 3 and abs(row.others) <= 0.02


def test_the_estimate_of_a_large_pool_is_close_to_the_refits(no_refits):
    games = simulate_club(weeks=16, adults=110, juniors=10).games
    table = changes(games)
    assert "estimated" in " ".join(table.attrs["notes"])
    check_parts(table)
    table, errors, of_whole_change = by_player(table), [], []
    for row in games.index[-8:]:
        home, pair = chessrank.fit(games.drop(row)).point_ratings(), games.loc[row]
        by_refit = (table.rating - home)[[pair.white, pair.black]]
        errors += [*(by_refit - table.own_games[by_refit.index])]
        of_whole_change += [*(by_refit - table.change[by_refit.index])]
    assert np.abs(errors).mean() < np.abs(of_whole_change).mean() / 2


def test_like_is_compared_with_like_when_another_speed_becomes_the_most_played(club, no_refits):
    games = club.assign(speed=np.where(club.time < "2024-11", "rapid", "classical"))
    table = by_player(changes(model := chessrank.fit(games), from_="2024-12"))
    then = by_player(chessrank.fit(games[games.time < "2024-12"]).ratings())
    then = then[["rating", "classical"]].round(2)
    assert table.previous.equals(then.classical) and not then.rating.equals(then.classical)
    first = changes(model, from_="2024-11", rank_by="classical")
    assert "has none of those games, and is for rapid" in " ".join(first.attrs["notes"])


def test_like_is_compared_with_like_in_another_context(club, no_refits):
    games = club.assign(room=np.where(np.arange(len(club)) % 3, "hall", "garden"))
    options = {"context": "room", "rank_by": "garden"}
    table = by_player(changes(chessrank.fit(games, **options)))
    then = chessrank.fit(games[games.time < NIGHT], **options).point_ratings()
    assert np.allclose(table.previous, then, atol=0.01)


def test_a_blitz_night_is_judged_and_explained_at_blitz(club, no_refits):
    blitz = [("Adult01", f"Adult0{n}", 1.0) for n in range(2, 8)]
    nights = [(pd.Timestamp(day), *game) for day in ("2025-01-16", "2025-01-23") for game in blitz]
    games = require_games(club, *nights)
    games["speed"] = np.where(games.time > NIGHT, "blitz", "correspondence")
    mine = changes(games, player="Adult01")
    then = by_player(chessrank.fit(games[games.time < "2025-01-23"]).ratings())
    assert np.allclose(mine.opponent_rating, then.blitz[mine.opponent], atol=0.01)
    assert not np.allclose(mine.opponent_rating, then.rating[mine.opponent], atol=1)
    said = mine.attrs["notes"][0]
    assert "6/6 at blitz on 2025-01-23" in said
    assert f"their blitz rating went from {then.blitz['Adult01']:.0f} to" in said


def test_the_day_that_is_named_is_inside_the_span(club, elo, no_refits):
    assert changes(elo, from_="14.01.2025").equals(changes(elo))
    quiet = changes(elo, from_="2025-01-15")
    assert (quiet.games == 0).all() and (quiet.change == 0).all()
    year = changes(elo, from_=2025)
    assert by_player(year).previous.equals(by_player(elo_rate(club, as_of=2024)).rating)
    assert year.player[0] == year.player[year.change.idxmax()]
    assert f"Biggest rise: {year.player[0]}" in year.attrs["notes"][1]
    assert elo_changes(club, as_of="2024-12").attrs["span"] == "on 2024-12-31"
    assert changes(elo, from_=2020).previous.isna().all()


def test_a_newcomer_has_no_change_and_cannot_be_the_anchor(club, no_refits):
    games = require_games(club, (pd.Timestamp(NIGHT), "Eve Queen", "Adult01", 1.0))
    row = by_player(changes(model := chessrank.fit(games, **QUICK))).loc["Eve Queen"]
    assert row[["previous", "previous_rank", "change", "own_games", "others"]].isna().all()
    assert f"enters the list at {row.rating:.0f}" in why(model, "queen, eve")
    with pytest.raises(InputError, match="anchor Eve Queen first played on 2025-01-14"):
        changes(model, anchors={"Eve Queen": 1500})


def test_a_fit_and_a_pipe_give_what_the_file_gives(
    club, elo, tmp_path, monkeypatch, capsys, no_refits
):
    sheet, out = (str(tmp_path / name) for name in ("club.csv", "out.csv"))
    club.to_csv(sheet, index=False)
    quick = ["--model", "elo", *(f"--set={key}={it}" for key, it in QUICK["settings"].items())]
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(club.to_csv().encode())))
    assert main(["changes", "-", "--from", "2025", "--out", "-", *quick]) == 0
    piped = capsys.readouterr().out
    assert "player,previous,rating,change,own_games,others" in piped
    changes(elo, from_=2025, out=out)
    assert Path(out).read_text() == piped
    for one in ["--player", "Adult02"], []:  # each replaces the one before
        assert main(["changes", sheet, "--from", "2025", "--out", out, *one, *quick]) == 0
    assert Path(out).read_text() == piped
    assert main(["changes", sheet, "--out", sheet]) == 1


def test_a_new_spelling_is_not_a_new_player(club, no_refits):
    games = club.replace({"Adult01": "Ada Rook"})
    later = games.time >= "2024-10-15"
    games[later] = games[later].replace({"Ada Rook": "Rook, Ada"})
    table = by_player(elo_changes(games, from_="2024-10-15"))
    assert table.previous["Rook, Ada"] == by_player(elo_rate(games[~later])).rating["Ada Rook"]


def test_periods_rounds_and_vague_dates(club, no_refits):
    week = pd.factorize(club.time)[0] + 1
    periods = club.assign(time=week)
    table = elo_changes(periods, from_=19)
    assert by_player(table).previous.equals(by_player(elo_rate(periods, as_of=18)).rating)
    assert table.attrs["span"] == "in periods 19 to 20"
    rounds = club.drop(columns="time").assign(round=week)
    table = elo_changes(rounds)
    assert by_player(table).previous.equals(by_player(elo_rate(rounds[week < 20])).rating)
    assert (
        table.attrs["span"] == elo_changes(rounds.assign(date=NIGHT)).attrs["span"] == "in round 20"
    )
    with pytest.raises(InputError, match="no dates or rounds"):
        elo_changes(club.drop(columns="time"))
    with pytest.raises(InputError, match="number of a round"):
        elo_changes(rounds, from_=NIGHT)
    vague = require_games(club.astype({"time": str}), *[("2025", "Adult03", "Junior01", 0.0)] * 2)
    table = elo_changes(vague)
    assert by_player(table).previous.equals(by_player(elo_rate(vague, as_of=EVE)).rating)
    assert table.games.sum() == 2 * (club.time == NIGHT).sum()
    check_parts(table)


def test_one_players_games_add_up_to_their_row(club, elo, no_refits):
    table, games = by_player(changes(elo, from_="2024-12")), club[club.time >= "2024-12"]
    mine = changes(elo, from_="2024-12", player="Adult02")
    games = games[(games.white == "Adult02") | (games.black == "Adult02")]
    assert list(mine.made) == list(games.score.where(games.white == "Adult02", 1 - games.score))
    gap = table.previous[mine.opponent].to_numpy() - table.previous["Adult02"]
    assert np.allclose(mine.expected_score, 1 / (1 + 10 ** (gap / 400)), atol=0.001)
    assert mine.expected_score.sum() == pytest.approx(table.expected["Adult02"], abs=0.01)


def test_the_sentence_names_the_cause_that_was_planted(club, no_refits):
    day = pd.Timestamp("2025-01-21")
    met = require_games(club, *[(pd.Timestamp(NIGHT), "Eve Queen", "Adult05", 0.5)] * 4)
    streak = [(day, "Adult05", f"Adult0{n}", 1.0) for n in (1, 2, 3, 4, 6, 7)]
    said = why(require_games(met, *streak), "Eve Queen")
    assert "did not play on 2025-01-21" in said
    assert "mainly because past opponents now look stronger than they did: Adult05 (+" in said
    assert "met 4 times; has since scored 6/6" in said
    games = require_games(club, *streak)
    assert "mainly because the whole list moved to hold Adult05" in why(
        games, "Junior01", anchors={"Adult05": 2000}, **QUICK
    )
    assert "tuned again" in why(games, "Junior01", model="elo")


def test_a_new_official_rating_is_not_an_own_game(no_refits):
    games = simulate_club(weeks=20, adults=8, juniors=2, official=True).games
    name = games.white.iloc[-1]
    games.loc[games.index[-1], "score"] = 1.0
    lower = games.copy()
    lower.loc[games.index[-1], "white_elo"] -= 120
    models = [chessrank.fit(sheet) for sheet in (games, lower)]
    span = find_span(models[0].pool_.games)
    earlier = refits.refit(models[0], span.earlier)
    usual, row = (split_change(earlier, model, span).parts.loc[name] for model in models)
    assert row.own_games == pytest.approx(usual.own_games) and row.own_games > 0
    assert row.moved < usual.moved - 10
    new, old = lower.white_elo.iloc[-1], games.white_elo.iloc[-1]
    said = why(models[1], name)
    assert f"mainly because of a new official rating, {new:.0f} (it was {old:.0f})" in said


@pytest.mark.parametrize("options", [{}, {"anchors": {"Junior01": 1000}}])
def test_each_past_list_is_the_list_as_of_its_date(club, elo, options):
    lists = past_lists(elo, ListOptions(**options), most=3)
    assert lists.time.nunique() == 3 and lists.time.max() == pd.Timestamp(NIGHT)
    for time, table in lists.groupby("time"):
        then = by_player(elo_rate(club, as_of=time.date(), **options))
        assert np.allclose(by_player(table).rating, then.rating, atol=0.01)


def test_a_large_pool_gets_few_lists(elo, no_refits):
    assert past_lists(elo).time.nunique() == 4
