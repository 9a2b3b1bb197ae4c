"""The result network on a large pool, on small ones, and with weights from another pool.

    python benchmarks/result_network.py                   every comparison
    python benchmarks/result_network.py small transfer    some of them

The games come from CHESSRANK_DATA. The comparisons go to benchmarks/results/result_network.csv, and
nbs/guides/accuracy.ipynb shows them. No game that is scored here had a part in choosing the
network's design. The study scores it on Kaggle's games.
"""

import argparse
import os
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time

import pandas as pd
from contests import CONTESTS, with_evidence

import chessrank
from chessrank.analysis.learned_forecasts import trained
from chessrank.evaluation.backtest import forecast_folds
from chessrank.evaluation.official import OFFICIAL
from chessrank.evaluation.splits import Fold, describe_span
from chessrank.models.graph.result_gnn import ResultGnn
from chessrank.runtime.atomic import atomic_output

RESULTS = Path(__file__).parent / "results" / "result_network.csv"
SMALL_POOL = 4000  # games
BROADCAST_SLICES = [20_000, 40_000, 60_000]  # first games; the design saw the first 12,000


@cache
def games_of(contest: str) -> pd.DataFrame:
    return CONTESTS[contest].load()


def folds_of(contest: str, evidence: str = "results") -> list[Fold]:
    """The windows of the accuracy benchmark."""
    rules = CONTESTS[contest]
    games = with_evidence(games_of(contest), evidence)
    return chessrank.walk_forward(games, rules.folds, rules.months)


def compared(pool: str, models: Mapping[str, chessrank.Model], folds: list[Fold]) -> pd.DataFrame:
    """A row for each model, with its difference from the first, and its CPU seconds a window."""
    forecasts, seconds = {}, {}
    for name, model in models.items():
        start = process_time()
        forecasts |= forecast_folds({name: model}, folds)
        seconds[name] = round((process_time() - start) / len(folds), 1)
    table = chessrank.compare(forecasts, next(iter(models)))
    scores = table[["model", "games", "log_loss", *table.filter(like="deviance")]]
    return scores.assign(
        pool=pool,
        learned_from=len(folds[0].train),
        scored=describe_span(pd.concat(fold.test for fold in folds)),
        seconds=table["model"].map(seconds),
    )


def named(*names: str) -> dict[str, chessrank.Model]:
    return {name: chessrank.make_model(name) for name in names}


def large() -> Iterator[pd.DataFrame]:
    """KingBase from results alone, beside the best of the rival systems."""
    yield compared("kingbase", named("stephenson", "result-gnn"), folds_of("kingbase"))


def official() -> Iterator[pd.DataFrame]:
    """KingBase with its official ratings, beside the best curve through those."""
    models = {"official-fitted": OFFICIAL["official-fitted"], **named("result-gnn")}
    yield compared("kingbase", models, folds_of("kingbase", "official"))


def small() -> Iterator[pd.DataFrame]:
    """Pools of a few thousand games, from results alone, beside Elo. Each has three windows."""
    broadcasts = games_of("lichess-broadcast").sort_values("time", kind="stable")
    pools = {
        "league": chessrank.load_games(Path(os.environ["CHESSRANK_DATA"], "league/games.csv.gz")),
        **{
            f"broadcasts from game {start:,}": broadcasts[start : start + SMALL_POOL]
            for start in BROADCAST_SLICES
        },
        f"demo:{SMALL_POOL}": chessrank.load_games(f"demo:{SMALL_POOL}"),
    }
    for pool, games in pools.items():
        folds = last_quarter(with_evidence(games, "results"))
        yield compared(pool, named("elo", "result-gnn"), folds)


def last_quarter(games: pd.DataFrame) -> list[Fold]:
    """The last quarter of some games, in three windows of whole days."""
    time = games["time"]
    ends = time.quantile([9 / 12, 10 / 12, 11 / 12, 1], interpolation="lower")
    return [
        Fold(games[time <= cut], games[(time > cut) & (time <= end)])
        for cut, end in pairwise(ends)
        if cut < end
    ]


def transfer() -> Iterator[pd.DataFrame]:
    """Weights from before each pool's first window, unchanged, on both pools' windows."""
    folds = {"kaggle2010": folds_of("kaggle2010-wide"), "kingbase": folds_of("kingbase")}
    teachers = {pool: windows[0].train for pool, windows in folds.items()}
    teachers["simulated games"] = chessrank.simulate(50_000).games
    with TemporaryDirectory() as folder:
        networks = {
            f"trained on {pool}": trained(ResultGnn(), games, folder)
            for pool, games in teachers.items()
        }
        for pool, windows in folds.items():
            own = f"trained on {pool}"
            models = {own: networks[own], **networks, "not trained": ResultGnn(steps=0)}
            yield compared(pool, models, windows)


COMPARISONS = {run.__name__: run for run in [large, official, small, transfer]}


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(COMPARISONS))
    names = parser.parse_args().names or list(COMPARISONS)
    if unknown := set(names) - set(COMPARISONS):
        parser.error(f"unknown comparison {unknown.pop()}; choose from {', '.join(COMPARISONS)}")
    for name in names:
        table = pd.concat(COMPARISONS[name]()).assign(comparison=name)
        table = table.set_index(["comparison", "pool"]).reset_index().round(5)
        print(table.to_string(index=False), flush=True)
        kept = pd.read_csv(RESULTS).query("comparison != @name") if RESULTS.exists() else None
        with atomic_output(RESULTS) as draft:
            pd.concat([kept, table]).to_csv(draft, index=False)


if __name__ == "__main__":
    main()
