"""How often the default model's 95% intervals hold the true difference, on simulated worlds.

    python benchmarks/interval_coverage.py

The summary goes to benchmarks/results/coverage.csv, and nbs/guides/model.ipynb shows it.
"""

from pathlib import Path

import pandas as pd

from chessrank.data.atomic import atomic_output
from chessrank.data.simulator import simulate
from chessrank.evaluation.coverage import interval_coverage
from chessrank.models.dynamic.model import ChessRank

SEEDS = range(100, 105)  # none of these was used in choosing the model
WORLDS = {
    "Careers and leagues": {},
    "The same, 4,000 games": {"games": 4000},
    "Random walks only": {"careers": False},
    "Noisy official ratings": {"official_noise": 60},
    "Sudden jumps": {"jumps": 0.2},
    "Heavy tails": {"heavy_tails": True},
}


def main() -> None:
    rows = {}
    for name, rules in WORLDS.items():
        worlds = [simulate(**{"games": 20_000, "seed": seed} | rules) for seed in SEEDS]
        found = [
            interval_coverage(ChessRank().fit(w.games).ratings(), w.strengths()) for w in worlds
        ]
        rows[name] = pd.concat(found, axis=1).mean(axis=1)
        print(name, rows[name].round(3).to_dict(), flush=True)
    with atomic_output(Path(__file__).parent / "results" / "coverage.csv") as draft:
        pd.DataFrame(rows).T.rename_axis("world").round(3).to_csv(draft)


if __name__ == "__main__":
    main()
