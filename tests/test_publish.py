"""Published lists keep Elo's promises, whatever happens to the games afterwards."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chessrank
from chessrank import InputError, changes, predict, publish, rate, update
from chessrank.data.simulation.clubs import simulate_club
from chessrank.events.changes import refits
from chessrank.events.changes.steps import step
from chessrank.models.published import published_lists
from chessrank.reporting.lists.publishing import change_from
from chessrank.reporting.lists.stakes import STAKES
from chessrank.runtime.atomic import locked

FIXTURES = Path(__file__).parent / "fixtures"
ELO = {"model": "elo", "settings": {"k": 30, "white_advantage": 0, "newcomer_offset": 0}}


def by_player(table):
    return table.set_index("player").sort_index()


def random_club(seed, official=False, speeds=("classical",), months=4):
    """A sheet on which members join, stay away and improve, with 14 games a month."""
    rng = np.random.default_rng(seed)
    strength, rows = rng.normal(1600, 200, 12), []
    for month in range(1, months + 1):
        strength += rng.normal(0, 40, 12)
        present = rng.choice(min(8 + month, 12), 7, replace=False)
        for day in sorted(rng.choice(np.arange(1, 29), 14, replace=False)):
            pair = rng.choice(present, 2, replace=False)
            lead = strength[pair[0]] - strength[pair[1]] + rng.logistic(0, 170)
            row = {"date": f"2024-{month:02}-{day:02}", "speed": rng.choice(speeds)}
            row |= {"white": f"Member{pair[0]:02}", "black": f"Member{pair[1]:02}"}
            row["score"] = 0.5 if abs(lead) < 60 else float(lead > 0)
            if official:
                row["white_elo"], row["black_elo"] = np.round(strength[pair] + rng.normal(0, 70, 2))
            rows.append(row)
    return pd.DataFrame(rows)


def check_promises(model, speed=None):
    """Hold each list against the games and the list before it, with no help from the ledger."""
    lists, games = publish(model, show="all", rank_by=speed), model.pool_.games
    games = games if speed is None else games[games.speed == speed]
    tables = [(date, by_player(table)) for date, table in lists.groupby("published")]
    stayed = moved = 0
    for (start, before), (end, after) in zip(tables, tables[1:], strict=False):
        played = games[(games.time > start) & (games.time <= end)]
        rating = before.rating.reindex(after.index).fillna(after.rating)
        lead = rating[played.white].to_numpy() - rating[played.black].to_numpy()
        white = played.score.to_numpy() - 1 / (1 + 10 ** (-lead / 400))
        surplus = pd.Series([*white, *-white], [*played.white, *played.black], float)
        surplus = surplus.groupby(level=0).sum().reindex(before.index)
        change = after.rating[before.index] - before.rating
        assert (change[surplus.isna()] == 0).all()
        assert (change * surplus >= 0)[surplus.notna()].all()
        assert (change != 0)[surplus.abs() > 0.01].all()
        glicko = np.log(10) / 400 * after.deviation[before.index] ** 2 * surplus.abs()
        assert (change.abs() <= 3 * glicko + 0.011)[surplus.notna()].all()
        assert ((after.why[before.index] != "") == surplus.notna()).all()
        assert np.allclose(after.change[before.index], change)
        stayed, moved = stayed + surplus.isna().sum(), moved + (change != 0).sum()
    assert stayed and moved


@pytest.fixture(scope="module")
def sheet():
    return random_club(0)


@pytest.fixture(scope="module")
def club(sheet):
    """Never published to again: `update` gives a copy."""
    model = chessrank.fit(sheet, **ELO)
    publish(model, every="month")
    return model


@pytest.fixture
def path(tmp_path):
    """A saved fit with two lists. The fixture was published once, and is never rewritten."""
    return shutil.copy(FIXTURES / "version3_published.chessrank", tmp_path / "club.chessrank")


def game(date, white, black, score):
    row = {"date": date, "speed": "classical", "white": white, "black": black, "score": score}
    return pd.DataFrame([row])


def test_a_step_is_the_nearest_to_the_estimate_that_the_bounds_allow():
    rng = np.random.default_rng(0)
    gap, surplus = rng.normal(0, 80, 300), rng.normal(0, 1, 300).round(1)
    deviation = rng.uniform(0, 200, 300)
    glicko = deviation**2 * np.log(10) / 400
    every_k = np.linspace(np.minimum(10, glicko / 2), np.minimum(400, 3 * glicko), 5001)
    nearest = np.abs(every_k * surplus - gap).argmin(axis=0)
    assert np.allclose(
        step(gap, surplus, deviation), every_k[nearest, range(300)] * surplus, atol=0.2
    )


@pytest.mark.parametrize(
    "seed, official", [(1, False), pytest.param(2, True, marks=pytest.mark.long)]
)
def test_the_promises_hold_at_every_speed(seed, official):
    speeds = ["classical", "blitz", "rapid"][: seed + 1]
    model = chessrank.fit(random_club(seed, official, speeds, months=2))
    publish(model, every="month")
    for speed in speeds:
        check_promises(model, speed)


@pytest.mark.long
@pytest.mark.parametrize("results_only", [False, True])
def test_the_promises_hold_on_the_real_league(real_data, results_only):
    file = real_data("league/games.csv.gz")
    model = chessrank.fit(file, ignore_official_ratings=results_only, until="2023-07")
    publish(model, every="month")
    assert len(published_lists(model).dates) >= 6
    check_promises(model)


def test_each_list_has_the_estimate_of_its_day_and_is_what_publishing_then_gave(club, sheet):
    check_promises(club)
    model = chessrank.fit(sheet[:14], **ELO)
    first = publish(model, as_of="2024-01")
    assert by_player(first).rating.equals(by_player(rate(model)).rating)
    model = update(model, sheet[:28])
    second = publish(model, as_of="2024-02")
    assert by_player(second).estimate.equals(by_player(rate(model)).rating)
    pd.testing.assert_frame_equal(second, publish(club, show="2024-02"))


@pytest.mark.parametrize("seed", range(2))
def test_no_stored_list_changes_and_each_amendment_counts_once(club, sheet, seed):
    rng, stored = np.random.default_rng(seed), publish(club, show="all")
    corrected, removed, moved = rng.choice(len(sheet), 3, replace=False)
    late = game("2024-02-29", *rng.choice(club.pool_.players, 2, replace=False), 1.0)
    edited = sheet.copy()
    edited.loc[corrected, "score"] = float(sheet.score[corrected] < 1)
    edited.loc[moved, "date"] = "2024-01-30"
    model = update(club, pd.concat([edited.drop(removed), late]), corrected=True)
    pd.testing.assert_frame_equal(publish(model, show="all"), stored)

    table = by_player(publish(model))
    assert table.published.iloc[0] == pd.Timestamp("2024-05-01")
    affected = {
        "was corrected to": sheet.loc[corrected],
        "was taken out": sheet.loc[removed],
        "a late": late.iloc[0],
    }
    for words, row in affected.items():
        assert set(table.index[table.why.str.contains(words)]) == {row.white, row.black}
    assert ((table.change != 0) == (table.why != "")).all()
    assert (table.change[table.why.isin(["a late win was added"])] > 0).all()
    assert (table.change[table.why.str.fullmatch("a \\w+ was corrected to a (loss)")] < 0).all()
    assert (table.change[table.why.str.fullmatch("a \\w+ was corrected to a (win)")] > 0).all()
    moves = by_player(changes(model))
    assert moves.others.equals(table.change) and (moves.own_games == 0).all()
    assert "No list is due" in publish(model).attrs["notes"][0]
    pd.testing.assert_frame_equal(publish(model, show="all")[: len(stored)], stored)


def test_lists_outlast_the_release_that_made_them(path):
    as_then = (FIXTURES / "version3_published.csv").read_text()
    assert publish(path, show="all").to_csv(index=False) == as_then


@pytest.mark.parametrize("name", ["version1_club", "version2"])
def test_an_old_format_can_start_publishing(name):
    model = chessrank.load_fit(FIXTURES / f"{name}.chessrank")
    assert by_player(publish(model)).rating.equals(by_player(rate(model)).rating)


def test_what_cannot_be_done_is_refused(club):
    for request, message in [
        ({"withdraw": "2024-03"}, "only the last"),
        ({"as_of": "2024-04-30"}, "never changes"),
        ({"as_of": "2200"}, "over a month ahead"),
        ({"show": "2023"}, "No list is as early"),
        ({"show": "all", "every": "month"}, "cannot take effect"),
        ({"every": "fortnight"}, "week or month"),
    ]:
        with pytest.raises(InputError, match=message):
            publish(club, **request)


def test_a_saved_fit_is_locked_and_its_lists_can_be_withdrawn_but_not_lost(path, sheet):
    before = path.read_bytes()
    with pytest.raises(InputError, match="2 published lists that would be lost"):
        rate(sheet, save=path)
    with pytest.raises(InputError, match="published speed"):
        publish(path, show="all", rank_by="bullet")
    with locked(path):
        waiting = threading.Thread(target=publish, args=[path], kwargs={"withdraw": "2024-02"})
        waiting.start()
        waiting.join(0.5)
        assert waiting.is_alive() and path.read_bytes() == before
    waiting.join()
    assert set(publish(path, show="all").published) == {pd.Timestamp("2024-01-31")}


def test_weeks_periods_vague_dates_and_none(sheet):
    weekly = chessrank.fit(sheet[:14], **ELO)
    publish(weekly, every="week", as_of="2024-01-24")
    assert [date.day for date in published_lists(weekly).dates] == [7, 14, 21]
    periods = chessrank.fit(sheet[:28].drop(columns="date").assign(period=[1, 3] * 14), **ELO)
    publish(periods, every="month")
    lists = publish(periods, show="all")
    assert lists.groupby("published").games.sum().to_dict() == {1: 28, 2: 0, 3: 28}
    by_month = chessrank.fit(sheet[:14].assign(date="2024-01"), **ELO)
    assert publish(by_month).published[0] == pd.Timestamp("2024-01-31")
    with pytest.raises(InputError, match="no dates"):
        publish(chessrank.fit(sheet[:14].drop(columns="date"), **ELO))


def test_later_lists_keep_the_scale(sheet):
    model = chessrank.fit(sheet, **ELO)
    anchor = sheet.white[0]
    publish(model, as_of="2024-01", anchors={anchor.lower(): 2000})
    last = by_player(publish(update(model, rename={anchor: "Ada Rook"})))
    assert last.rating["Ada Rook"] == last.estimate["Ada Rook"] == 2000


def test_when_the_estimates_scale_jumps_the_list_stays_on_one_scale(sheet):
    model = chessrank.fit(sheet[:42])
    before = by_player(publish(model))
    officially = before.rating.round() + 600
    rated = sheet.assign(**{f"{it}_elo": sheet[it].map(officially) for it in ("white", "black")})
    night = game("2024-04-29", "Eve Queen", before.index[0], 0.5)
    table = publish(update(model, pd.concat([rated, night]), corrected=True))
    after = by_player(table)
    assert (after.estimate - before.estimate).median() > 500
    assert abs(after.rating["Eve Queen"] - after.rating[before.index[0]]) < 200
    assert "whole scale has moved" in table.attrs["notes"][-1]


def test_a_first_blitz_night_moves_nobody_in_the_main_list(sheet):
    model = chessrank.fit(sheet[:28].drop(columns="speed"))
    before = by_player(publish(model))
    night = [game("2024-03-05", before.index[0], name, 1.0) for name in before.index[1:4]]
    model = update(model, pd.concat(night).assign(speed="blitz"))
    said = changes(model, player=before.index[0]).attrs["notes"][0]
    assert "blitz rating starts at" in said and "only classical games move it" in said
    after = by_player(publish(model))
    assert after.rating.equals(before.rating) and after.blitz.count() == 4


def test_changes_are_those_of_the_lists_and_need_no_refit(club, monkeypatch):
    april, march = (by_player(publish(club, show=month)) for month in ("2024-04", "2024-03"))
    model = update(club, game("2024-05-07", *april.index[:2], 1.0))
    model.ratings()
    monkeypatch.setattr(type(club), "_fit", None)
    assert by_player(changes(club)).change.equals(april.change)
    assert by_player(changes(club, as_of="2024-03")).change.equals(march.change)
    two_months = by_player(changes(club, from_="2024-03"))
    assert np.allclose(
        two_months.change[march.index], (april.change + march.change)[march.index], equal_nan=True
    )
    busiest = april.games[march.index].idxmax()
    mine = changes(club, player=busiest)
    assert mine.expected_score.sum() == pytest.approx(april.expected[busiest], abs=0.01)

    so_far = changes(model)
    assert "not published yet" in so_far.attrs["notes"][0] and so_far.games.sum() == 2
    points = change_from(model, (model.pool_.games.time > "2024-05").to_numpy())
    may = by_player(publish(model))
    assert by_player(so_far).rating.equals(may.rating) and points.equals(may.change[:2])
    with pytest.raises(InputError, match="cannot take effect"):
        changes(club, average=1500)


@pytest.mark.parametrize("exact", [True, pytest.param(False, marks=pytest.mark.long)])
def test_stakes_are_what_publishing_gives(exact, monkeypatch):
    games = simulate_club(weeks=24, adults=12, juniors=2).games
    model = chessrank.fit(games[:-3])
    publish(model)
    model = update(model, games[-3:].assign(time=games.time.max() + pd.Timedelta(days=1)))
    white, black = games.white.iloc[-1], games.white.iloc[-5]
    monkeypatch.setattr(refits, "REFIT_GAMES", refits.REFIT_GAMES * exact)
    row = predict(model, white=white, black=black, stakes=True).iloc[0]
    assert row[STAKES[:3]].is_monotonic_decreasing and row.white_if_win > 0 > row.black_if_loss
    tonight = game(str(games.time.max() + pd.Timedelta(days=2)), white, black, 0.0)
    with_game = by_player(publish(update(model, tonight.drop(columns="speed")))).rating
    gained = (with_game - by_player(publish(model)).rating)[[white, black]]
    assert list(gained) == pytest.approx(
        [row.white_if_loss, row.black_if_win], abs=0.1 if exact else 5
    )
