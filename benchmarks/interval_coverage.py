"""How often the default model's 95% intervals hold the true difference, on simulated worlds.

    python benchmarks/interval_coverage.py

The summary goes to benchmarks/results/coverage.csv, and nbs/guides/model.ipynb shows it.
"""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from chessrank.analysis.coverage import interval_coverage
from chessrank.data.simulation.clubs import simulate_club
from chessrank.data.simulation.world import simulate
from chessrank.models.dynamic.model import ChessRank
from chessrank.runtime.atomic import atomic_output

FIRST_SEED = 100  # the model's constants were chosen on lower ones
WORLDS = {
    "Careers and leagues": {},
    "The same, 4,000 games": {"games": 4000},
    "Random walks only": {"careers": False},
    "Noisy official ratings": {"official_noise": 60},
    "Sudden jumps": {"jumps": 0.2},
    "Heavy tails": {"heavy_tails": True},
}
CROWD = {"adults": 500, "juniors": 0, "weeks": 60}
CLUBS = {
    "Clubs": {},
    "Clubs with stale official ratings": {"official": True},
    "500 players, paired within 100 points": CROWD | {"pairing_noise": 100},
    "The same, within 50": CROWD | {"pairing_noise": 50},
}


def samples(name: str) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    """The games and the final strengths of five worlds, or of forty small clubs."""
    small = name in CLUBS and "adults" not in CLUBS[name]
    for seed in range(FIRST_SEED, FIRST_SEED + (40 if small else 5)):
        if name in WORLDS:
            world = simulate(**{"games": 20_000, "seed": seed} | WORLDS[name])
            yield world.games, world.strengths()
        else:
            club = simulate_club(seed, **CLUBS[name])
            yield club.games, club.strength.iloc[-1]


def main() -> None:
    rows = {}
    for name in WORLDS | CLUBS:
        found = [
            interval_coverage(ChessRank().fit(g).ratings(), truth) for g, truth in samples(name)
        ]
        rows[name] = pd.DataFrame(found).mean()
        print(name, rows[name].round(3).to_dict(), flush=True)
    with atomic_output(Path(__file__).parent / "results" / "coverage.csv") as draft:
        pd.DataFrame(rows).T.rename_axis("world").round(3).to_csv(draft)


if __name__ == "__main__":
    main()
