"""Simulated Swiss pairings against py4swiss and networkx, and the odds against enumeration."""

from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from py4swiss.engines import DutchEngine
from py4swiss.trf import TrfParser

from chessrank.events.odds.entrants import Entrants
from chessrank.events.odds.pairing import ABSOLUTE, colour_preference, has_white, pair_round
from chessrank.events.odds.swiss import rounds_paired, swiss_odds, withdrawals
from chessrank.events.results.scorecards import scorecards
from chessrank.runtime.errors import InputError

NAMES = list("ABCDEFGH")


def entrants_of(n, step=50, **settings):
    return Entrants.from_ratings({name: -step * i for i, name in enumerate(NAMES[:n])}, **settings)


def cards_of(*rounds, unplayed=()):
    """Rounds such as "AB1 CD=": White, Black and White's result, with * for none yet."""
    scores = {"1": 1, "=": 0.5, "0": 0, "*": np.nan}
    rows = [(r, g[0], g[1], scores[g[2]]) for r, text in enumerate(rounds, 1) for g in text.split()]
    columns = ["round", "white", "black", "score"]
    given = pd.DataFrame(unplayed, columns=[*columns, "black_score"])
    return scorecards(pd.DataFrame(rows, columns=columns), given)


def odds_of(*arguments, **options):
    return swiss_odds(*arguments, **options).set_index("player").sort_index()


def test_nobody_meets_again_or_against_the_colours_unless_every_pairing_does():
    rng = np.random.default_rng(0)
    for _ in range(400):
        n = int(rng.integers(3, 13))
        met = np.triu(rng.random((n + 1, n + 1)) < rng.uniform(0.2, 0.75), 1)
        met, score = met | met.T, np.sort(rng.integers(0, 5, n))[::-1].copy()
        preference, seats = np.append(rng.integers(-3, 4, n), 0), range(n + n % 2)
        opponent = pair_round(np.arange(n), score, met, preference)
        assert all(opponent[opponent[a]] == a != opponent[a] for a in seats)
        for allowed in (~met, ~met & (np.outer(preference, preference) < ABSOLUTE**2)):
            graph = nx.Graph([pair for pair in combinations(seats, 2) if allowed[pair]])
            if 2 * len(nx.max_weight_matching(graph)) == len(seats):
                assert all(allowed[a, opponent[a]] for a in seats)


def test_boards_are_mostly_those_of_fides_dutch_system(tmp_path):
    """py4swiss pairs three events, and each of their rounds is paired here too."""
    rng, n, rounds, same, differences = np.random.default_rng(0), 21, 5, [], np.zeros(2)
    for _ in range(3):
        cells, colours, score = [""] * n, [[] for _ in range(n)], np.zeros(n, np.int64)
        met = np.zeros((n + 1, n + 1), bool)
        for number in range(rounds):
            lines = [f"XXR {rounds + 1}", "XXC white1"]
            for a in range(n):
                head = f"001 {a + 1:4}      Player {a}".ljust(80)
                lines.append(f"{head}{score[a] / 2:4.1f} {a + 1:4}{cells[a]}")
            (path := tmp_path / "round.trf").write_text("\n".join(lines))
            had = [np.array(own, np.int64) for own in colours]
            preference, order = (
                np.array([*map(colour_preference, had), 0]),
                np.argsort(-score, kind="stable"),
            )
            opponent, before = pair_round(order, score, met, preference), score.copy()
            differences[0] += sum(
                abs(score[a] - score[opponent[a]]) for a in range(n) if a < opponent[a] < n
            )
            for board in DutchEngine.generate_pairings(TrfParser.parse(path)):
                white, black = board.white - 1, (board.black - 1) % (n + 1)
                same.append((number, opponent[white] == black))
                met[white, black] = met[black, white] = True
                if black == n:
                    cells[white], score[white] = cells[white] + "  0000 - U", score[white] + 2
                    continue
                high, low = sorted([white, black], key=lambda a, score=before: (-score[a], a))
                if had[white].size or had[black].size:
                    assert has_white(had[high], had[low], True) == (high == white)
                differences[1] += abs(before[white] - before[black])
                won = int(rng.choice(3, p=[0.2, 0.3, 0.5] if white < black else [0.5, 0.3, 0.2]))
                for a, b, halves, sign in [(white, black, won, 1), (black, white, 2 - won, -1)]:
                    cells[a] += f"  {b + 1:4} {'w' if sign > 0 else 'b'} {'0=1'[halves]}"
                    colours[a].append(sign)
                    score[a] += halves
    agreement = pd.DataFrame(same).groupby(0)[1].mean()
    assert agreement[0] == 1 and agreement.mean() > 0.7
    assert differences[0] <= 1.15 * differences[1]


def test_a_last_round_agrees_with_enumeration():
    entrants = entrants_of(6, white_advantage=80)
    odds = odds_of(entrants, 2, cards_of("AD1 EB0 CF="), simulations=20_000)
    exact, boards = np.zeros((2, 6)), [(1, 0), (5, 4), (3, 2)]  # B and A lead; C and F have met
    for results in product(range(3), repeat=3):
        points, chance = np.array([1, 1, 0.5, 0, 0, 0.5]), 1.0
        for (white, black), result in zip(boards, results, strict=True):
            points[[white, black]] += 1 - result / 2, result / 2
            chance *= entrants.chances[white, black, result]
        first = points == points.max()
        exact += chance * np.array([points, first / first.sum()])
    np.testing.assert_allclose(odds[["expected_points", "p_win"]].T, exact, atol=0.012)


def test_pairings_that_are_known_are_kept():
    sure = entrants_of(4, step=3000, draw_rate=0)
    assert list(odds_of(sure, 1, simulations=20).expected_points) == [1, 1, 0, 0]
    known = odds_of(sure, 1, cards_of("AB* CD*"), simulations=20)
    assert list(known.expected_points) == [1, 0, 1, 0] and not known.played.any()


def test_everybody_has_the_bye_once_in_as_many_rounds_as_players():
    odds = odds_of(entrants_of(3, step=3000, draw_rate=0), 3, simulations=20)
    assert list(odds.expected_points) == [3, 2, 1]


def test_forfeits_byes_and_withdrawals_keep_their_points():
    unplayed = [(1, "E", "F", 1, 0), (1, "G", None, np.nan, np.nan), (3, "A", None, 0.5, np.nan)]
    cards = cards_of("AB1 CD=", "AE1 GC0 DB1", unplayed=unplayed)
    assert rounds_paired(cards, 7) == 2 and withdrawals(cards, NAMES[:7]) == ["F"]
    odds = odds_of(entrants_of(7), 3, cards, simulations=200, withdrawn=["F"])
    assert list(odds.points) == [2.5, 0, 1.5, 1.5, 1, 0, 1]
    assert list(odds.expected_points[["A", "F", "B"]]) == [2.5, 0, 1]  # B is last, and has the bye
    assert odds.expected_points.sum() == pytest.approx(odds.points.sum() + 3)


def test_a_round_that_is_under_way_is_finished():
    cards = cards_of("AE1 FB0 CG1 HD0", "DA0")
    odds = odds_of(entrants_of(8), 2, cards, simulations=100)
    assert odds.expected_points["A"] == 2 and odds.expected_points.sum() == pytest.approx(8)


def test_uncertain_ratings_open_the_event_and_the_seed_fixes_the_odds():
    sure, uncertain = (entrants_of(8, step=100, deviation=d) for d in (0, 200))
    odds = swiss_odds(uncertain, 4, simulations=3000)
    assert odds.p_win[0] < swiss_odds(sure, 4, simulations=3000).p_win[0] - 0.04
    pd.testing.assert_frame_equal(odds, swiss_odds(uncertain, 4, simulations=3000))
    assert odds.p_win.sum() == pytest.approx(1) and odds.p_top3.sum() == pytest.approx(3)


@pytest.mark.parametrize(
    "rounds, played, message",
    [
        (4, [], "1 to 3 rounds"),
        (1, ["AB1 CD1", "AC1"], "a round 2, but"),
        (3, ["AB1 AC1"], "'A' is in round 1 twice"),
        (3, ["AH1"], "'H'"),
    ],
)
def test_impossible_swisses_are_refused(rounds, played, message):
    with pytest.raises(InputError, match=message):
        swiss_odds(entrants_of(4), rounds, cards_of(*played))
