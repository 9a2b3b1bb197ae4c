"""Time the report's five features beside networkx, and check that the two agree.

    python benchmarks/feature_speed.py kaggle2010

networkx needs several minutes for the Kaggle games; `demo` takes seconds. Both sides start from
the games table, so building the graph is timed too. Compilation is not: it happens once and is
cached. NUMBA_NUM_THREADS limits chessrank's threads; networkx uses one.
"""

import argparse
from collections.abc import Callable
from functools import partial

import networkx as nx
import numba
import numpy as np
import pandas as pd
from clock import timed

from chessrank.data.games import months, recency_weight
from chessrank.data.loading import load_games
from chessrank.network.features import FEATURES, centrality, five_features
from chessrank.network.graph import giant_component, make_graph

PEER: dict[str, Callable[[nx.Graph], dict[str, float]]] = {
    "degree": lambda graph: dict(graph.degree(weight="weight")),
    "pagerank": partial(nx.pagerank, tol=1e-10, max_iter=1000),
    "closeness": nx.closeness_centrality,
    "eigenvector": partial(nx.eigenvector_centrality_numpy, weight="weight"),
    "betweenness": nx.betweenness_centrality,
}


def peer_graph(games: pd.DataFrame) -> nx.Graph:
    """The recency-weighted graph, built without chessrank's graph code."""
    graph = nx.Graph()
    weights = recency_weight(months(games["time"]))
    for white, black, weight in zip(games["white"], games["black"], weights, strict=True):
        earlier = graph.get_edge_data(white, black, {"weight": 0.0})["weight"]
        graph.add_edge(white, black, weight=earlier + weight)
    return graph


def race(games: pd.DataFrame) -> pd.DataFrame:
    """Seconds for each side, and their largest disagreement as a share of the largest value."""
    graph, numbering = timed(make_graph, games)
    adjacency, summing = timed(graph.adjacency, 2.0)
    peer, building = timed(peer_graph, games)
    rows = {"graph": (numbering + summing, building, 0.0)}
    for name in FEATURES:
        ours, our_time = timed(centrality, adjacency, name)
        theirs, their_time = timed(PEER[name], peer)
        expected = pd.Series(theirs)[graph.players].to_numpy()
        rows[name] = our_time, their_time, np.abs(ours - expected).max() / (expected.max() or 1)
    table = pd.DataFrame(rows, index=["chessrank_s", "networkx_s", "disagreement"]).T
    table.loc["all"] = table.agg({"chessrank_s": "sum", "networkx_s": "sum", "disagreement": "max"})
    return table.assign(times_faster=table["networkx_s"] / table["chessrank_s"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="?", default="kaggle2010", help="a name or a path")
    games = giant_component(load_games(parser.parse_args().games))
    five_features(make_graph(games[:100]))
    table = race(games)
    threads = numba.config.NUMBA_NUM_THREADS
    print(f"{len(games):,} games; networkx {nx.__version__}; chessrank threads: {threads}")
    print(table.to_string(float_format="{:.3g}".format))
    if table.loc["all", "disagreement"] > 1e-4:
        raise SystemExit("The two disagree. (On a very large graph, chessrank samples.)")


if __name__ == "__main__":
    main()
