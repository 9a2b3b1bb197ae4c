"""Swiss odds beside those of tournaments that py4swiss pairs by FIDE's Dutch system, and the time.

    python benchmarks/swiss_pairings.py

Both play their games among the same entrants, so only the pairings differ. The summary goes to
benchmarks/results/swiss_pairings.csv, and nbs/guides/odds.ipynb shows it.
"""

import time
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from py4swiss.engines import DutchEngine
from py4swiss.trf import TrfParser

from chessrank.events.odds.entrants import Entrants
from chessrank.events.odds.simulations import with_odds
from chessrank.events.odds.swiss import swiss_odds
from chessrank.runtime.arrays import Floats
from chessrank.runtime.atomic import atomic_output

EVENTS = [(12, 5, 3000), (17, 5, 2000), (24, 7, 1000)]  # players, rounds, tournaments
OURS = 40_000  # tournaments behind our own odds
TIMED = 10_000
Card = tuple[tuple[int, str, str], ...]  # opponent, colour and result, as a TRF has them
POINTS = {"0": 0, "=": 0.5, "1": 1, "U": 1}


def open_entrants(players: int) -> Entrants:
    """Ratings that thin out toward the top, as in an open."""
    ratings = 2400 - 700 * np.sqrt(np.arange(players) / players)
    named = {str(number): rating for number, rating in enumerate(ratings)}
    return Entrants.from_ratings(named, deviation=60, white_advantage=35)


def points_of(card: Card) -> float:
    return sum(POINTS[result] for _, _, result in card)


@cache
def dutch_round(cards: tuple[Card, ...], rounds: int, lot: str) -> list[tuple[int, int]]:
    """The pairing numbers on each board of the next round, with 0 for the bye."""
    lines = [f"XXR {rounds}", f"XXC {lot}1"]
    for number, card in enumerate(cards, 1):
        head = (
            f"001 {number:4}      Player {number}".ljust(80) + f"{points_of(card):4.1f} {number:4}"
        )
        lines.append(head + "".join(f"  {o or '0000':>4} {c} {r}" for o, c, r in card))
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "round.trf").write_text("\n".join(lines))
        return [(p.white, p.black) for p in DutchEngine.generate_pairings(TrfParser.parse(path))]


def dutch_tournament(entrants: Entrants, rounds: int, rng: np.random.Generator) -> list[float]:
    """Everybody's final points."""
    cards: list[Card] = [()] * len(entrants.players)
    error, lot = entrants.sample_errors(1, rng), str(rng.choice(["white", "black"]))
    for _ in range(rounds):
        for white, black in dutch_round(tuple(cards), rounds, lot):
            if not black:
                cards[white - 1] += ((0, "-", "U"),)
                continue
            won = entrants.play(white - 1, black - 1, 1, error[white - 1] - error[black - 1], rng)
            cards[white - 1] += ((black, "w", "0=1"[int(2 * won[0])]),)
            cards[black - 1] += ((white, "b", "1=0"[int(2 * won[0])]),)
    return [points_of(card) for card in cards]


def dutch_finals(entrants: Entrants, rounds: int, tournaments: int) -> Floats:
    rng = np.random.default_rng(1)
    return np.array([dutch_tournament(entrants, rounds, rng) for _ in range(tournaments)]).T


def differences(one: pd.DataFrame, other: pd.DataFrame) -> pd.Series:
    """The root mean square of the players' differences."""
    columns = ["p_win", "p_top3", "expected_points"]
    one, other = (table.set_index("player")[columns] for table in (one, other))
    return ((one - other) ** 2).mean() ** 0.5


def compare(players: int, rounds: int, tournaments: int) -> dict[str, float]:
    """The differences to py4swiss's odds, and those that so few tournaments leave by chance."""
    entrants = open_entrants(players)
    finals = dutch_finals(entrants, rounds, tournaments)
    ours = swiss_odds(entrants, rounds, simulations=OURS)
    theirs = with_odds(pd.DataFrame({"player": entrants.players}), [finals], 3)
    samples = [swiss_odds(entrants, rounds, simulations=tournaments, seed=s) for s in range(1, 9)]
    chance = (sum(differences(ours, sample) ** 2 for sample in samples) / len(samples)) ** 0.5
    row = {"players": players, "rounds": rounds, "tournaments": tournaments}
    row |= {"favourite": ours["p_win"][0], "py4swiss_favourite": theirs["p_win"][0]}
    return row | {**differences(ours, theirs), **chance.add_suffix("_by_chance")}


def cpu_seconds(players: int = 300, rounds: int = 9) -> dict[str, float]:
    """The time for `TIMED` large opens, and py4swiss's for the first round of one."""
    entrants = open_entrants(players)
    swiss_odds(entrants, rounds, simulations=1)  # compiles
    began = time.process_time()
    swiss_odds(entrants, rounds, simulations=TIMED)
    ours, began = time.process_time() - began, time.process_time()
    dutch_round(((),) * players, rounds, "white")
    row = {"players": players, "rounds": rounds, "tournaments": TIMED, "seconds": ours}
    return row | {"py4swiss_seconds_a_round": time.process_time() - began}


def main() -> None:
    rows = [*(compare(*event) for event in EVENTS), cpu_seconds()]
    with atomic_output(Path(__file__).parent / "results" / "swiss_pairings.csv") as draft:
        pd.DataFrame(rows).round(4).to_csv(draft, index=False)


if __name__ == "__main__":
    main()
