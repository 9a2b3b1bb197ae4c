"""The peers at their quickest, for timing: one untuned fit, with no White term and no read-out.

    python benchmarks/bare_peers.py games.csv    whr as a whole process: read the file, and fit

Time is in months, which is far quicker for them than days.
Nothing of chessrank is imported here, so the process pays for nothing that whr does not need.
"""

import csv
import sys
from collections.abc import Iterable

Game = tuple[str, str, float, int]  # White, Black, White's score, month


def fit_whr(games: Iterable[Game]) -> None:
    """Fifty iterations."""
    import whr

    base, winner = whr.Base(w2=200), {1: "W", 0.5: "D", 0: "B"}
    for white, black, score, month in games:
        base.create_game(black, white, winner[score], month)
    base.iterate(50)


def fit_kickscore(games: Iterable[Game]) -> None:
    """Thirty iterations at most."""
    import kickscore

    model = kickscore.TernaryModel(margin=0.6)
    for white, black, score, month in games:
        for player in {white, black}.difference(model.item):
            model.add_item(player, kickscore.kernel.Wiener(var=0.02, t0=month / 12, var_t0=0.2))
        teams = [[white], [black]][:: -1 if score == 0 else 1]
        model.observe(*teams, t=month / 12, tie=score == 0.5)
    model.fit(max_iter=30, lr=0.9)


def fit_through_time(games: Iterable[Game]) -> None:
    """Four iterations."""
    import trueskillthroughtime as ttt

    rows = (([[white], [black]], [score, 1 - score], month) for white, black, score, month in games)
    history = ttt.History(*zip(*rows, strict=True), sigma=0.6, gamma=0.05, p_draw=0.4)
    history.convergence(iterations=4, verbose=False)


def read(path: str) -> Iterable[Game]:
    """A `date,white,black,result` file with full ISO dates and numeric results."""
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            month = 12 * int(row["date"][:4]) + int(row["date"][5:7])
            yield row["white"], row["black"], float(row["result"]), month


if __name__ == "__main__":
    fit_whr(read(sys.argv[1]))
