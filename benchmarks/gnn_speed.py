"""Time the graph network's training step beside the same step in plain torch-geometric.

    python benchmarks/gnn_speed.py kaggle2010 [--profile]

Both sides start from the same weights on the same links, and must give the same ratings. The
plain side uses the library's own layers, with autograd through the loss of every game.
"""

import argparse
import platform
from collections.abc import Callable
from copy import deepcopy
from statistics import median
from time import perf_counter, process_time

import pandas as pd
import torch
import torch_geometric
from torch.nn.functional import binary_cross_entropy_with_logits, gelu
from torch_geometric.nn import DiffGroupNorm, GATConv, GCNConv

from chessrank.data.games import recency_weight
from chessrank.data.loading import load_games
from chessrank.data.pool import Pool, make_pool
from chessrank.models.graph.gnn import node_input
from chessrank.models.graph.gnn_layers import RatingNetwork
from chessrank.models.graph.gnn_training import Trainer
from chessrank.models.graph.links import Links, make_links
from chessrank.models.graph.rank_loss import rank_loss
from chessrank.models.graph.regularisers import make_regulariser
from chessrank.network.graph import giant_component, make_graph

NETWORKS = {
    "GAT, 2 layers": ("gat", (64, 32), 0),
    "GAT, 6 layers": ("gat", (64,) * 6, 0),
    "GAT, 6 layers, 10 groups": ("gat", (64,) * 6, 10),
    "GCN, 4 layers, 5 groups": ("gcn", (64,) * 4, 5),
}


def plain_ratings(network: RatingNetwork, x: torch.Tensor, links: Links) -> torch.Tensor:
    """The forward pass of a network without residual links, in torch-geometric's own code."""
    for block in network.blocks:
        if isinstance(block.layer, GATConv):
            x = GATConv.forward(block.layer, x, links.edge_index, links.recency)
        else:
            x = GCNConv.forward(block.layer, x, links.edge_index, links.weight)
        if isinstance(block.norm, DiffGroupNorm):
            x = DiffGroupNorm.forward(block.norm, x)
        x = gelu(x)
    return x @ network.weights


def plain_step(trainer: Trainer, pool: Pool) -> Callable[[], None]:
    """A plain training step on a copy of the trainer's network."""
    network = deepcopy(trainer.network)
    optimiser = torch.optim.AdamW(network.parameters())
    white, black = torch.tensor(pool.white), torch.tensor(pool.black)
    score, weight = torch.tensor(pool.score).float(), torch.tensor(recency_weight(pool.months))

    def step() -> None:
        optimiser.zero_grad()
        ratings = plain_ratings(network, trainer.inputs, trainer.links)
        lead = ratings[white] - ratings[black] + network.bias
        binary_cross_entropy_with_logits(lead, score, weight.float()).backward()
        optimiser.step()

    return step


def compare(trainer: Trainer, pool: Pool, steps: int, profile: bool) -> dict[str, float]:
    """The median time of a step on each side, taken in turns after one to warm up."""
    network, x, links = trainer.network, trainer.inputs, trainer.links
    with torch.no_grad():
        torch.testing.assert_close(
            network(x, links), plain_ratings(network, x, links), atol=1e-3, rtol=1e-3
        )
    sides = {
        "plain": plain_step(trainer, pool),
        "ours": lambda: trainer.full_step(network(x, links)),
    }
    clock = process_time if torch.get_num_threads() == 1 else perf_counter
    times: dict[str, list[float]] = {side: [] for side in sides}
    for _ in range(steps + 1):
        for side, step in sides.items():
            started = clock()
            step()
            times[side].append(clock() - started)
    for side, step in sides.items() if profile else []:
        with torch.profiler.profile() as profiler:
            step()
        print(side, profiler.key_averages().table("self_cpu_time_total", row_limit=6), sep="\n")
    plain, ours = (1000 * median(times[side][1:]) for side in sides)
    return {"plain (ms)": plain, "ours (ms)": ours, "times faster": plain / ours}


def race(
    games: pd.DataFrame, steps: int = 5, threads: int = 1, profile: bool = False
) -> pd.DataFrame:
    """A row for each of the `NETWORKS`."""
    torch.set_num_threads(threads)
    torch.manual_seed(0)

    pool = make_pool(games)
    graph = make_graph(pool)
    x = torch.tensor(node_input(graph, "closeness")[:, None]).float()
    links, regulariser = make_links(graph.adjacency(gamma=2)), make_regulariser("none", graph)
    loss = rank_loss(
        pool.white, pool.black, pool.score, recency_weight(pool.months), regulariser, 0
    )
    rows = {}
    for name, shape in NETWORKS.items():
        network = RatingNetwork(*shape, residual=False)
        torch.nn.init.normal_(network.weights, std=0.1)
        rows[name] = compare(Trainer(network, x, links, loss), pool, steps, profile)
    return pd.DataFrame(rows).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="?", default="kaggle2010")
    parser.add_argument("--steps", type=int, default=5, help="timed steps on each side")
    parser.add_argument("--threads", type=int, default=1, help="with 1, times are CPU times")
    parser.add_argument("--profile", action="store_true", help="show the costliest operations")
    options = parser.parse_args()
    games = giant_component(load_games(options.games))
    table = race(games, options.steps, options.threads, options.profile)
    print(
        f"{len(games):,} games, {options.threads} thread(s), {platform.machine()},",
        f"torch {torch.__version__}, torch-geometric {torch_geometric.__version__}",
    )
    print(table.round(1).to_string())


if __name__ == "__main__":
    main()
