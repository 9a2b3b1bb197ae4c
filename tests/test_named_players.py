"""The chapter on named players and its estimates, where the truth is known."""

import html
import re
import shutil

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from chessrank.analysis.age_curve import drift_change, rating_change, yearly_steps
from chessrank.analysis.age_lag import ALL_GAMES, broad_lags, lag_checks
from chessrank.analysis.age_trials import SELECTION_LEAN, age_trial, false_rise
from chessrank.analysis.elite import describe_elite, find_elite, rivalries
from chessrank.analysis.list_findings import describe_checks, drift_verdict, lag_finding
from chessrank.analysis.seats import seasons, seats
from chessrank.analysis.underrating import group_offsets
from chessrank.batch.notebooks import (
    NAMED_CHAPTER,
    STUDY,
    has_tag,
    read_notebook,
    refresh_named_chapter,
)
from chessrank.batch.study import study
from chessrank.data.players.facts import players_table
from chessrank.data.provenance import with_provenance
from chessrank.data.simulation.ageing import simulate_ageing
from chessrank.evaluation.model import ELO_PER_LOGIT

LEAGUES, SIZE = 6, 30


def world(seed, rounds, short=0):
    """Leagues of rising strength, of which the list is `short` for the first. It is noisy too."""
    rng, league = np.random.default_rng(seed), np.arange(LEAGUES).repeat(SIZE)
    listed = rng.normal(1800 + 60 * league, 120).round()
    strength = 0.8 * listed + rng.normal(short * (league == 0), 50)
    at_home = np.arange(rounds)[:, None] % 3 > 0
    white, black = (rng.random((rounds, len(league))) + at_home * league).argsort().reshape(-1, 2).T
    score = rng.binomial(2, expit((strength[white] - strength[black] + 30) / ELO_PER_LOGIT)) / 2
    names = np.array([f"L{k}n{i}, <b>Ann" for i, k in enumerate(league)])
    time = pd.date_range("2016", "2020", rounds).floor("D").repeat(len(league) // 2)
    games = pd.DataFrame({"time": time, "white": names[white], "black": names[black]})
    games = games.assign(score=score, white_elo=listed[white], black_elo=listed[black])
    return games, pd.Series(league[np.r_[white, black]])


@pytest.mark.long
def test_intervals_cover_the_truth_though_weak_groups_beat_elos_curve():
    found = pd.concat(group_offsets(*world(seed, 90, short=60)) for seed in range(50))
    truth = 60 * (found.index == 0) - 60 / LEAGUES
    assert 0.91 < ((found.low < truth) & (truth < found.high)).mean() < 0.99
    assert abs(found.offset[0].mean() - 50) < 6


def test_a_group_of_a_few_gets_no_interval_and_one_that_wins_all_a_finite_one():
    games, league = world(0, 30)
    three = pd.concat([games.white, games.black]).str.match("L0n[012],").to_numpy()
    assert list(group_offsets(games, league.mask(three, 9)).index) == [*range(LEAGUES)]
    white, black = (league == 0).to_numpy().reshape(2, -1)
    swept = games.assign(score=games.score.mask(white != black, 1.0 * white))
    assert 400 < group_offsets(swept, league).offset[0] < 2000


def test_the_elite_of_an_open_depends_on_no_name():
    games, _ = world(0, 7)
    games["time"] = pd.Timestamp("2024-05-01")
    listed = pd.concat([games.set_index(side)[f"{side}_elo"] for side in ("white", "black")])
    listed = listed.groupby(level=0).first()
    elite = find_elite(seasons(seats(games)))
    assert len(elite) >= 28 and elite.official.min() > listed.drop(elite.player).max()

    backwards = {name: name[::-1] for name in listed.index}
    renamed = games.assign(white=games.white.map(backwards), black=games.black.map(backwards))[::-1]
    other = find_elite(seasons(seats(renamed)))
    assert set(other.player) == set(elite.player.map(backwards))
    links = {frozenset(map(backwards.get, pair)) for pair in rivalries(games, elite.player).edges}
    assert links == set(map(frozenset, rivalries(renamed, other.player).edges))

    inside = games.white.isin(elite.player) & games.black.isin(elite.player)
    assert f"play {2 * inside.sum() / (7 * len(elite)):.0%} of" in describe_elite(games, elite)


def test_a_visitor_from_another_list_is_not_of_the_elite():
    yearly = pd.DataFrame({"player": np.repeat(list("ABCDEFGH"), 10), "year": [*range(10)] * 8})
    yearly["official"] = np.repeat(np.arange(2000, 2800, 100), 10)
    visitor = pd.DataFrame({"player": ["Visitor"], "year": 3, "official": 3200})
    yearly = pd.concat([yearly, visitor], ignore_index=True).assign(games=30)
    assert find_elite(yearly).player.tolist() == ["H", "G"]


def noisy_careers(seed):
    """Seasons of 150 players who gain 6 a year, each at a pace of their own, rated with noise."""
    rng, year = np.random.default_rng(seed), np.arange(12)
    age = rng.integers(15, 40, (150, 1)) + year
    official = rng.normal(6, 10, (150, 1)) * year + rng.normal(0, 30, age.shape)
    yearly = pd.DataFrame({"age": age.ravel(), "official": official.ravel()})
    return yearly.assign(player=np.arange(150).repeat(12), year=np.tile(year, 150))


def test_the_curves_intervals_cover_the_truth():
    samples = [yearly_steps(noisy_careers(seed)) for seed in range(60)]
    curve = pd.DataFrame(rating_change(steps, 40, 25) for steps in samples)
    assert ((curve.low < -90) & (curve.high > -90)).mean() > 0.88
    assert (curve.high - curve.difference).mean() < 1.3 * 1.96 * curve.difference.std()
    change = pd.DataFrame(drift_change(steps, 6) for steps in samples[:30])
    assert ((change.low < 0) & (change.high > 0)).mean() > 0.85


def test_a_missed_year_or_an_unknown_age_makes_no_step():
    yearly = pd.DataFrame({"player": list("AAABB"), "year": [1, 2, 4, 1, 2], "official": 2000.0})
    steps = yearly_steps(yearly.assign(age=[20, 21, 23, np.nan, np.nan]))
    assert steps[["age", "years_left"]].to_numpy().tolist() == [[20, 2]]


def test_being_in_the_players_table_is_no_evidence():
    games = simulate_ageing(players=300, years=4).games
    age = seats(games).age
    white, black = age.notna().to_numpy().reshape(2, -1)
    listed_win_all = games.assign(score=games.score.mask(white != black, 1.0 * white))
    assert (white != black).any() and len(broad_lags(games, age)) == 2
    pd.testing.assert_frame_equal(broad_lags(listed_win_all, age), broad_lags(games, age))


def test_no_age_group_is_measured_against_a_few_adults():
    games, league = world(0, 20)
    names = pd.concat([games.white, games.black])
    age = pd.Series(np.where(names.str.match("L0n[012],"), 30, 12 + 10 * league % 50), names.index)
    assert broad_lags(games, age.mask(age.between(31, 39), 15)).empty
    assert lag_checks(games, seats(games)).empty


@pytest.mark.parametrize(
    ("juniors", "veterans", "headline", "count"),
    [
        (40, -30, "lag behind the young and flatter the old", 2),
        (-40, 30, "wrong about some ages", 2),
        (40, -5, "wrong about some ages", 1),
        (5, -5, "no clear difference", 0),
    ],
)
def test_the_sentences_on_age_agree_with_their_table(juniors, veterans, headline, count):
    index = pd.MultiIndex.from_product(
        [[ALL_GAMES, "Same", "Opposite"], ["juniors", "veterans"]], names=["part", "group"]
    )
    offset = pd.Series(np.outer([1, 1, -1], [juniors, veterans]).ravel(), index)
    checks = pd.DataFrame({"offset": offset, "low": offset - 10, "high": offset + 10})
    plain, _ = lag_finding(checks, "these games")
    assert headline in plain and plain.count("-rated by") == count
    assert ("under 20 are under-rated by 40" in plain) == (juniors == 40)
    assert describe_checks(checks).count("in 1 of the 2 parts") == count


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(2, 5, "list inflates"), (0.5, 5, "cannot"), (-5, -0.5, "list deflates"), (-5, 0.5, "cannot")],
)
def test_a_drift_is_named_only_beyond_chance_and_selection(low, high, verdict):
    drift = pd.DataFrame({"low": [low, high - 1], "high": [low + 1, high]})
    assert verdict in drift_verdict(drift)


@pytest.mark.long
@pytest.mark.parametrize(("ageing", "inflation"), [(False, 0), (True, -5)])
def test_age_is_measured_despite_a_floor_dropouts_and_a_partial_table(ageing, inflation):
    trial = age_trial(seed=1, ageing=ageing, inflation=inflation)
    error = (trial.estimate - trial.truth).abs()
    lags = trial.loc[["Lag of juniors", "Lag of veterans"]]
    assert ((lags.low < lags.truth) & (lags.truth < lags.high)).all()
    assert (lags.truth.abs() > 15).all() == ageing
    assert error["Change from 18 to 30"] < 25 and error["Drift a year"] < 2.5
    assert abs(false_rise(trial) - SELECTION_LEAN) < 1


def shown_text(cells):
    shown = [output.data for cell in cells for output in cell.get("outputs", [])]
    return " ".join(" ".join(data.get("text/markdown", "") for data in shown).split())


@pytest.mark.long
def test_the_chapter_finds_the_league_that_the_list_is_short_for(tmp_path):
    games = world(0, 240, short=150)[0]
    members = pd.DataFrame({"player": games.white.unique(), "address": "Secret Street"})
    members["born"] = np.resize([1951, 1987, 2003], len(members))
    members.to_csv(tmp_path / "members.csv", index=False)
    study(games, tmp_path / "out", site=False, chapters=13, players=tmp_path / "members.csv")
    shutil.copy(STUDY / NAMED_CHAPTER, tmp_path)
    refresh_named_chapter(tmp_path / "out", tmp_path)
    executed = read_notebook(tmp_path / "out/chapters" / NAMED_CHAPTER)
    assert not any(o.get("name") == "stderr" for c in executed.cells for o in c.get("outputs", []))
    cells = read_notebook(tmp_path / NAMED_CHAPTER).cells
    text = shown_text(cells)
    assert sum("image/png" in o.data for cell in cells for o in cell.get("outputs", [])) >= 5
    assert "<" not in text and not re.search(r"(?i)\bnan\b|kingbase|Secret|1951|1987|2003", text)
    assert f"Both ages are known in {len(games):,} of" in text
    found = re.search(
        r"\| A \| <\. L0n.*are wrong about whole.*? later under-rated by \d+ points "
        r"\(95% interval (\d+) to (\d+)",
        html.unescape(text),
    )
    assert int(found[1]) < 150 * (1 - 1 / LEAGUES) < int(found[2])


@pytest.mark.long
def test_the_chapter_finds_the_ages_of_a_table_in_its_options(tmp_path, monkeypatch):
    games = simulate_ageing(players=600, years=6).games
    players_table(games).born.dropna().to_csv(tmp_path / "members.csv")
    said = []
    monkeypatch.setattr("IPython.display.display", lambda shown: said.append(shown.data))
    monkeypatch.setattr("matplotlib.pyplot.show", plt.close)
    names = {}
    with plt.rc_context():
        for cell in read_notebook(STUDY / NAMED_CHAPTER).cells:
            if has_tag(cell, "parameters"):
                names["games"] = with_provenance(games, players="")
                names |= {"options": {"players": str(tmp_path / "members.csv")}, "profile": "quick"}
            elif cell.cell_type == "code":
                exec(cell.source, names)
    text = " ".join(said)
    assert "lag behind the young and flatter the old" in text and "cannot tell inflation" in text
    assert not re.search(r"\bnan\b", text)
    assert players_table(names["results_alone"]).born.isna().all()
    from_results = rating_change(names["from_results"], 18, 30).difference
    assert 0 < from_results < -names["of_strength"].difference[18]  # the shape, but flattened
