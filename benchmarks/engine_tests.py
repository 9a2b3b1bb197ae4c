"""The list's margins where engines play pairs, and the games that `suggest` saves.

    python benchmarks/engine_tests.py [margins] [coverage] [schedule] [tcec]

The last needs tcec/games.csv.gz under CHESSRANK_DATA. The results go to
benchmarks/results/engine_*.csv, and nbs/guides/engines.ipynb shows them.
"""

import os
import sys
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

import chessrank
from chessrank.data.simulation.engines import BALANCED, UNBALANCED, Book, gauntlet, simulate_pairs
from chessrank.models.dynamic.model import ChessRank
from chessrank.reporting.engines.next_games import next_games
from chessrank.reporting.lists.ranks import Z95
from chessrank.reporting.lists.superiority import difference_variances, joint_ratings
from chessrank.runtime.atomic import atomic_output

FIRST_SEED = 1000  # the tests use lower ones
BOOKS = {"balanced": BALANCED, "unbalanced": UNBALANCED, "one-sided": Book(bias=700, spread=400)}


def random_strengths(size: int, spread: float, rng: np.random.Generator) -> dict[str, float]:
    return {f"Engine{chr(65 + n)} 1.0": elo for n, elo in enumerate(rng.normal(0, spread, size))}


def differences(games: pd.DataFrame, names: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The list's difference from the first engine to each other one, and its margin."""
    rating, covariance = joint_ratings(ChessRank(constant=True).fit(games), names)
    return rating[0] - rating[1:], Z95 * np.sqrt(difference_variances(covariance)[0, 1:])


def margins() -> pd.DataFrame:
    """Two engines: the list's margin over the pentanomial's, in 20 matches of each kind."""
    rows = []
    for name, book in BOOKS.items():
        for pairs in (50, 500, 5000):
            for seed in range(FIRST_SEED, FIRST_SEED + 20):
                names = list(strengths := random_strengths(2, 40, np.random.default_rng(seed)))
                games = simulate_pairs(strengths, gauntlet(names), pairs, book, seed=seed)
                (difference,), (margin,) = differences(games, names)
                match = chessrank.match(games, *names)
                moved = abs(difference - match["elo"]) / match["margin"]
                rows.append((name, pairs, margin / match["margin"], moved))
    table = pd.DataFrame(rows, columns=["book", "pairs", "ratio", "moved"])
    return table.groupby(["book", "pairs"], sort=False).agg(
        least=("ratio", "min"), most=("ratio", "max"), elo_apart=("moved", "max")
    )


TESTS = {  # the book, the pairs in an encounter, and whether all encounters share their openings
    "gauntlet, 100 pairs": ("unbalanced", 100, False),
    "gauntlet, 10 pairs": ("unbalanced", 10, False),
    "gauntlet, shared openings": ("unbalanced", 100, True),
    "gauntlet, one-sided book": ("one-sided", 100, False),
    "gauntlet, balanced book": ("balanced", 100, False),
    "round robin, 20 pairs": ("unbalanced", 20, False),
}


def coverage(repeats: int = 80) -> pd.DataFrame:
    """Sixteen engines: how often the 95% interval of a difference from the first is right."""
    rows = []
    for name, (book, rounds, shared) in TESTS.items():
        for seed in range(FIRST_SEED, FIRST_SEED + repeats):
            names = list(strengths := random_strengths(16, 100, rng := np.random.default_rng(seed)))
            plan = gauntlet(names) if "gauntlet" in name else list(combinations(names, 2))
            games = simulate_pairs(strengths, plan, rounds, BOOKS[book], shared, rng)
            first, *others = strengths.values()
            difference, margin = differences(games, names)
            covered = np.abs(difference - BOOKS[book].elo(first - np.array(others))) <= margin
            rows.append((name, covered.mean(), margin.mean()))
    table = pd.DataFrame(rows, columns=["test", "covered", "margin"])
    return table.groupby("test", sort=False).mean()


def wrong_pairs(model, strengths: dict[str, float]) -> int:
    truth = model.ratings()["player"].map(strengths).to_numpy()
    return int(np.triu(truth[:, None] < truth).sum())


def played_out(seed: int, suggested: bool, steps: int, batch: int) -> list[int]:
    """The pairs in the wrong order after one batch as a round robin, and after each further one."""
    names = list(strengths := random_strengths(12, 150, rng := np.random.default_rng(seed)))
    everyone = list(combinations(names, 2))
    plan, parts, wrong = everyone * (batch // 2 // len(everyone)), [], []
    for step in range(steps):
        games = simulate_pairs(strengths, plan, 1, seed=rng)
        parts.append(
            games.assign(round=step, opening=f"{step}" + games["opening"].str[5:].str.zfill(4))
        )
        model = ChessRank(constant=True).fit(pd.concat(parts, ignore_index=True))
        wrong.append(wrong_pairs(model, strengths))
        if suggested:
            rows = next_games(model, names, batch).itertuples()
            plan = [(row.player, row.opponent) for row in rows for _ in range(row.games // 2)]
    return wrong


def schedule(repeats: int = 40, steps: int = 8, batch: int = 660) -> pd.DataFrame:
    """Twelve engines: the mean number of their 66 pairs that the list has in the wrong order."""
    table = pd.DataFrame(index=pd.Index(batch * np.arange(1, steps + 1), name="games"))
    for name, suggested in {"round_robin": False, "suggested": True}.items():
        seeds = range(FIRST_SEED, FIRST_SEED + repeats)
        runs = pd.DataFrame([played_out(seed, suggested, steps, batch) for seed in seeds])
        table[name], table[f"{name}_error"] = runs.mean().array, runs.sem().array
    return table


def tcec() -> pd.DataFrame:
    """Two orders that are known: Stockfish's versions by date, and one version by its nodes."""
    games = chessrank.load_games(
        Path(os.environ["CHESSRANK_DATA"]) / "tcec/games.csv.gz", include_casual=True
    )
    debut = games.melt("time", ["white", "black"]).groupby("value")["time"].min().rank()
    rungs = [f"{n}{unit}" for unit in "kM" for n in (1, 3, 10, 30, 100, 300)] + ["1G"]
    rows = {}
    for official, families in product([True, False], [False, True]):
        options = {"ignore_official_ratings": not official, "families": families}
        table = chessrank.rate(games, constant=True, **options).set_index("player")
        names = table.index.str.match(r"Stockfish (dev|\d)(?!.*Sufi)")  # a Sufi is an old winner
        rating = table.loc[names & (table["games"] >= 20), "rating"]
        ladder = table.loc[[f"Stockfish_15_{rung}" for rung in rungs], "rating"].to_numpy()
        falls = np.flatnonzero(np.diff(ladder) < 0)
        rows[official, families] = {
            "versions": len(rating),
            "by_date": rating.corr(debut[rating.index], method="spearman"),
            "misplaced": ", ".join(
                f"{rungs[rung]} {ladder[rung] - ladder[rung + 1]:.0f} above {rungs[rung + 1]}"
                for rung in falls
            ),
        }
    return pd.DataFrame(
        rows.values(), pd.MultiIndex.from_tuples(rows, names=["official", "families"])
    )


def main() -> None:
    for part in (margins, coverage, schedule, tcec):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            print(table := part().round(3), flush=True)
            target = Path(__file__).parent / "results" / f"engine_{part.__name__}.csv"
            with atomic_output(target) as draft:
                table.to_csv(draft)


if __name__ == "__main__":
    main()
