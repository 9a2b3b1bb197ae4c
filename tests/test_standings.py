"""Standings against FIDE's tie-break checker, and against the points that real files print."""

import subprocess
import sys
from io import StringIO

import numpy as np
import pandas as pd
import pytest

from chessrank.data.loading import read_games
from chessrank.data.unplayed import unplayed_games
from chessrank.events.results.crosstable import crosstable
from chessrank.events.results.scorecards import scorecards
from chessrank.events.results.standings import standings
from chessrank.reporting.output import write_table

POINTS = {"1": 1, "=": 0.5, "+": 1, "U": 1, "F": 1, "H": 0.5}
RESULTS = ["10", "==", "01", "+-", "-+", "--"]


def messy_report(players, rounds, seed, round_robin=False):
    """A TRF with forfeits, every kind of bye, late entries and withdrawals."""
    rng, cells = np.random.default_rng(seed), [[] for _ in range(players)]
    leaves = rng.integers(1, 4 * rounds, players)
    for number in range(rounds):
        if round_robin:
            ring = np.roll(np.arange(players - 1), number)
            present = np.column_stack([ring, [players - 1, *ring[:0:-1]]]).ravel()[:players]
        else:
            present = rng.permutation(
                np.flatnonzero((leaves > number) & (rng.random(players) < 0.9))
            )
        for card, left in zip(cells, leaves, strict=True):
            card.append(f"0000 - {'Z' if left <= number else rng.choice(list('HZF'))}")
        if len(present) % 2:
            cells[present[-1]][-1] = "0000 - U"
        for white, black in zip(present[::2], present[1::2], strict=False):
            result = rng.choice(RESULTS, p=[0.3, 0.25, 0.25, 0.08, 0.08, 0.04])
            cells[white][-1] = f"{black + 1:4} w {result[0]}"
            cells[black][-1] = f"{white + 1:4} b {result[1]}"
    lines = [f"012 Open {seed}", "042 2026/04/01", "052 2026/04/01", f"XXR {rounds}"]
    for number, card in enumerate(cells, 1):
        head = f"001 {number:4}      {f'Player {number:03}':33} {2500 - 9 * number}".ljust(80)
        points = sum(POINTS.get(cell[-1], 0) for cell in card)
        lines.append(f"{head}{points:4.1f} {number:4}  {'  '.join(card)}")
    return "\n".join(lines) + "\n"


def cards_of(path):
    reading = read_games(path)
    return scorecards(reading.games, unplayed_games(reading))


def checked_by_fide(path, system):
    command = [sys.executable, "-m", "gacrux.tiebreakchecker", "-i", path, "-f", "TRF", system]
    command += ["-d", "T", "-t", "PTS", "BH/C1", "BH", "SB", "WON", "TPR"]
    table = pd.read_csv(StringIO(subprocess.check_output(command, text=True)), sep="\t")
    return table.set_index(table["StartNo"].map("Player {:03}".format))


@pytest.mark.parametrize("players, rounds, system", [(121, 7, "-s"), (60, 4, "-s"), (10, 9, "-p")])
def test_tie_breaks_agree_with_fides_checker(tmp_path, players, rounds, system):
    (path := tmp_path / "open.trf").write_text(messy_report(players, rounds, 1, system == "-p"))
    ours = standings(cards_of(path)).set_index("player")
    theirs = checked_by_fide(path, system).loc[ours.index]
    columns = {"points": "PTS", "sonneborn_berger": "SB", "wins": "WON"}
    if system == "-s":
        columns |= {"buchholz": "BH", "buchholz_cut1": "BH/C1"}
    for name, acronym in columns.items():
        assert ours[name].to_dict() == theirs[acronym].to_dict(), name
    played = ours["games"] > 0
    assert list(ours["performance"][played]) == list(theirs["TPR"][played].astype(float))


def test_events_taken_together_have_the_tables_that_they_have_alone(tmp_path):
    events = []
    for seed, shape in enumerate([(21, 5), (6, 5), (14, 3)]):
        (path := tmp_path / f"{seed}.trf").write_text(messy_report(*shape, seed, seed == 1))
        events.append(cards_of(path))
    together = standings(pd.concat(events).sample(frac=1, random_state=0).reset_index(drop=True))
    pd.testing.assert_frame_equal(together, pd.concat(map(standings, events), ignore_index=True))


@pytest.mark.parametrize("coloured", [True, False])
def test_a_crosstable_reads_back_as_the_same_event(tmp_path, coloured):
    (path := tmp_path / "open.trf").write_text(messy_report(25, 5, 3))
    cards = cards_of(path)
    cards = cards if coloured else cards.assign(colour="")
    write_table(crosstable(cards, table := standings(cards)), tmp_path / "chart.csv")
    columns = ["rank", "player", "points", "games", "buchholz", "sonneborn_berger"]
    again = standings(cards_of(tmp_path / "chart.csv"))
    pd.testing.assert_frame_equal(again[columns], table[columns])


@pytest.mark.parametrize("opponent, changes", [(1600, [26, 6, -14]), (2900, [37, 17, -3])])
def test_rating_changes_are_fides(opponent, changes):
    games = pd.DataFrame({"event": list("abc"), "white": "A", "black": "B", "score": [1, 0.5, 0]})
    table = standings(scorecards(games.assign(white_elo=1500, black_elo=opponent)), k={"A": 40})
    assert list(table["rating_change"][table["player"] == "A"]) == changes


def test_games_against_the_unrated_count_for_points_alone():
    games = pd.DataFrame({"white": "A", "black": ["B", "C"], "score": [0.5, 1]})
    table = standings(scorecards(games), pd.Series({"A": 1600, "B": 2000})).set_index("player")
    assert list(table.loc["A", ["points", "rated_games", "performance"]]) == [1.5, 1, 2000]
    assert table["expected"]["A"] == pytest.approx(1 / 11) and np.isnan(table["expected"]["C"])
    assert table["performance"]["C"] == 800 and table["rating_change"].isna().all()
