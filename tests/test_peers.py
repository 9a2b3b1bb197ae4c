"""The benchmark's wrappers hand each package the right colours, results and units."""

import sys
from pathlib import Path

import numpy as np
import pytest

from chessrank.data.simulator import simulate

sys.path.insert(0, str(Path(__file__).parents[1] / "benchmarks"))
from peers import PEERS  # noqa: E402


@pytest.mark.parametrize("package", PEERS)
def test_a_peer_finds_the_true_strengths_despite_a_large_white_advantage(package):
    pytest.importorskip(package, reason="needs the benchmarks extra, which `make test` installs")
    world = simulate(1200, players=16, months=4, drift=0, careers=False, white_advantage=150)
    strength, games = world.strengths(), world.games
    favoured = strength.index[::2]  # these mostly have White, which must not count as strength
    unwanted = games["black"].isin(favoured) & ~games["white"].isin(favoured)
    peer = PEERS[package](spread=250, drift=10, iterations=6).fit(games[~unwanted])
    rating = peer.ratings().set_index("player")["rating"][strength.index]
    slope, bonus, _ = np.linalg.lstsq(
        np.column_stack([strength, strength.index.isin(favoured), np.ones(len(strength))]), rating
    )[0]
    assert rating.corr(strength) > 0.9 and 0.7 < slope < 1.5
    assert abs(bonus) / slope < 150 / 2
