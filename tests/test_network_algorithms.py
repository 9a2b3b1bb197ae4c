"""The compiled graph algorithms against networkx and slow, obvious versions."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

from chessrank.analysis.structure import clustering
from chessrank.data.groups import components
from chessrank.data.provenance import provenance_of, with_provenance
from chessrank.data.simulation.world import simulate
from chessrank.network.betweenness import betweenness, estimate_betweenness
from chessrank.network.distances import closeness, distances
from chessrank.network.features import FEATURES, centrality, eigenvector, five_features, pagerank
from chessrank.network.graph import giant_component, make_graph
from chessrank.network.louvain import louvain, modularity
from chessrank.network.node2vec import node2vec, walk_rounds
from chessrank.network.spectral import eigenmaps, spectral_clusters, spectrum
from chessrank.runtime import parallel
from chessrank.runtime.errors import InputError


def matrix(graph):
    return nx.to_scipy_sparse_array(graph, dtype=float)


def in_order(values):
    return [values[node] for node in sorted(values)]


def ragged(seed):
    """A weighted graph with hubs, trees, crumbs and lone nodes, in random order."""
    rng = np.random.default_rng(seed)
    parts = [
        nx.powerlaw_cluster_graph(70, 2, 0.5, seed),
        nx.gnm_random_graph(60, 65, seed),
        nx.random_labeled_tree(9, seed=seed),
        nx.star_graph(3),
        nx.path_graph(2),
        nx.empty_graph(2),
    ]
    whole = nx.disjoint_union_all(parts)
    name, graph = rng.permutation(len(whole)).tolist(), nx.empty_graph(len(whole))
    graph.add_weighted_edges_from((name[u], name[v], rng.uniform(0.1, 3)) for u, v in whole.edges)
    return graph


def planted(groups=8, size=60):
    graph = nx.planted_partition_graph(groups, size, 0.25, 0.004, seed=1)
    return matrix(graph), np.arange(groups * size) // size


@pytest.mark.parametrize("seed", range(5))
def test_centralities_match_networkx(seed):
    graph = ragged(seed)
    adjacency = matrix(graph)
    precise = {"weight": "weight", "tol": 1e-13, "max_iter": 20_000}
    expected = {
        "degree": dict(graph.degree(weight="weight")),
        "pagerank": nx.pagerank(graph, **precise),
        "closeness": nx.closeness_centrality(graph),
        "eigenvector": nx.eigenvector_centrality(graph, **precise),
        "betweenness": nx.betweenness_centrality(graph),
    }
    for name in FEATURES:
        assert centrality(adjacency, name) == pytest.approx(in_order(expected[name]), abs=1e-8)
    local, overall = clustering(adjacency)
    assert local == pytest.approx(in_order(nx.clustering(graph)))
    assert overall == pytest.approx(nx.transitivity(graph))
    lengths = [d for _, row in nx.shortest_path_length(graph) for d in row.values() if d]
    assert list(distances(adjacency).lengths) == list(np.bincount(lengths))
    assert distances(adjacency).mean_path == pytest.approx(np.mean(lengths))


def test_eigenvector_centrality_by_the_sparse_solver_and_with_ties():
    graph = nx.barabasi_albert_graph(500, 3, seed=0)
    expected = in_order(nx.eigenvector_centrality_numpy(graph))
    assert eigenvector(matrix(graph)) == pytest.approx(expected, abs=1e-8)
    twins = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(5))
    assert eigenvector(matrix(twins)) == pytest.approx(np.full(8, 8**-0.5))


def test_sampled_centralities_are_as_wrong_as_they_say():
    adjacency = matrix(nx.powerlaw_cluster_graph(1200, 2, 0.4, seed=0))
    paths, between = distances(adjacency), estimate_betweenness(adjacency)
    assert paths.exact and between.exact and not paths.error.any() and not between.error.any()
    central = between.value > np.quantile(between.value, 0.95)
    errors = {"mean path": [], "closeness": [], "betweenness": []}
    for seed in range(30):
        sample = distances(adjacency, 200, seed)
        errors["mean path"].append((sample.mean_path - paths.mean_path) / sample.mean_path_error)
        errors["closeness"].append((sample.mean - paths.mean) / sample.error)
        guess = estimate_betweenness(adjacency, 300, seed)
        errors["betweenness"].append((guess.value - between.value)[central] / guess.error[central])
        assert not sample.exact and not guess.exact
    for name, standardised in errors.items():
        assert 0.5 < np.median(np.abs(standardised)) / 0.6745 < 1.6, name


def test_sampling_leaves_small_components_exact():
    adjacency = matrix(ragged(0))
    small = np.bincount(components(adjacency))[components(adjacency)] <= 10
    assert closeness(adjacency, sources=10)[small] == pytest.approx(closeness(adjacency)[small])


@pytest.mark.parametrize("laplacian", ["normalised", "combinatorial"])
def test_spectrum_of_a_disconnected_graph_matches_a_dense_solver(laplacian):
    parts = [nx.barabasi_albert_graph(400, 2, seed=0), nx.barbell_graph(6, 3), ragged(1)]
    graph = nx.disjoint_union_all(parts + [nx.path_graph(2)] * 30)
    build = nx.normalized_laplacian_matrix if laplacian == "normalised" else nx.laplacian_matrix
    dense = build(graph).toarray()
    expected = np.linalg.eigvalsh(dense)[nx.number_connected_components(graph) :][:32]
    values, vectors = spectrum(matrix(graph), 32, laplacian)
    assert values == pytest.approx(expected, abs=1e-8)
    assert dense @ vectors == pytest.approx(vectors * values, abs=1e-7)
    assert vectors.T @ vectors == pytest.approx(np.eye(32), abs=1e-7)


@pytest.mark.parametrize("laplacian", ["normalised", "combinatorial"])
@pytest.mark.parametrize(
    "graph",
    [nx.star_graph(600), nx.complete_graph(320), nx.balanced_tree(8, 3), nx.windmill_graph(90, 5)],
    ids=["one player's games", "round robin", "knockout", "windmill"],
)
def test_spectrum_with_repeated_eigenvalues(graph, laplacian):
    build = nx.normalized_laplacian_matrix if laplacian == "normalised" else nx.laplacian_matrix
    values, vectors = spectrum(matrix(graph), 16, laplacian)
    assert values == pytest.approx(np.linalg.eigvalsh(build(graph).toarray())[1:17], abs=1e-8)
    assert vectors.T @ vectors == pytest.approx(np.eye(16), abs=1e-7)
    assert np.array_equal(vectors, spectrum(matrix(graph), 16, laplacian)[1])


def test_spectrum_of_a_long_chain():
    n = 8000
    values, _ = spectrum(matrix(nx.path_graph(n)), 2)
    assert values == pytest.approx(1 - np.cos(np.pi * np.arange(1, 3) / (n - 1)), rel=1e-5)


@pytest.mark.parametrize("resolution", [1, 2.5])
def test_louvain_is_as_good_as_networkx(resolution):
    graph = nx.disjoint_union(nx.powerlaw_cluster_graph(400, 3, 0.6, seed=2), ragged(2))
    labels = louvain(matrix(graph), resolution)
    ours = [set(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]
    theirs = nx.community.louvain_communities(graph, resolution=resolution, seed=0)
    score, rival = (
        nx.community.modularity(graph, c, resolution=resolution) for c in (ours, theirs)
    )
    assert modularity(matrix(graph), labels, resolution) == pytest.approx(score)
    assert score > rival - 0.01


def test_planted_leagues_are_found():
    adjacency, truth = planted()
    assert adjusted_rand_score(truth, louvain(adjacency, 1)) > 0.98
    for unit_rows in (False, True):
        found = spectral_clusters(adjacency, 8, unit_rows=unit_rows)
        assert adjusted_rand_score(truth, found) > 0.98
    for vectors in (node2vec(adjacency), eigenmaps(adjacency, 7)):
        apart = np.linalg.norm(vectors[:, None] - vectors, axis=2)
        assert np.mean(truth[np.argsort(apart, axis=1)[:, 1]] == truth) > 0.95


@pytest.mark.parametrize(("p", "q"), [(1, 0.1), (0.25, 4), (1, 1)])
def test_walks_follow_the_second_order_transition_probabilities(p, q):
    graph = nx.krackhardt_kite_graph()
    ends = np.array(graph.edges)
    month = np.random.default_rng(0).integers(3, 11, len(ends))
    month[:2] = 1, 10
    games = pd.DataFrame({"white": ends[:, 0], "black": ends[:, 1], "time": month, "score": 0.5})
    weight = np.zeros((10, 10))
    weight[ends[:, 0], ends[:, 1]] = weight[ends[:, 1], ends[:, 0]] = (month / 10) ** 2

    walks = next(walk_rounds(make_graph(games).adjacency(gamma=2), 60_000, p, q))
    seen = np.zeros((10, 10, 10))
    np.add.at(seen, (walks[:, :-2], walks[:, 1:-1], walks[:, 2:]), 1)
    for previous, current in zip(*weight.nonzero(), strict=True):
        bias = np.where(weight[previous] > 0, 1, 1 / q)
        bias[previous] = 1 / p
        chance = weight[current] * bias / (weight[current] @ bias)
        counts, steps = seen[previous, current], seen[previous, current].sum()
        assert steps > 20 and not counts[chance == 0].any()
        allowed = 4.5 * np.sqrt(steps * chance * (1 - chance)) + 1
        assert (np.abs(counts - steps * chance) <= allowed).all()


def everything(adjacency, seed=0):
    methods = [closeness, betweenness, louvain, spectral_clusters, eigenmaps, node2vec]
    found = [method(adjacency, seed=seed) for method in methods]
    return np.column_stack([*found, pagerank(adjacency), eigenvector(adjacency)])


@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.empty_graph(1), nx.empty_graph(7), nx.complete_graph(12), ragged(3)],
    ids=["one game", "one player", "no games", "round robin", "ragged"],
)
def test_odd_graphs_get_finite_answers(graph):
    found = everything(csr_array(nx.to_numpy_array(graph)))
    assert found.shape == (len(graph), 38) and np.isfinite(found).all()


def test_results_depend_on_the_seed_and_not_on_rows_or_threads(monkeypatch):
    games = simulate(3000, players=400).games
    monkeypatch.setattr(parallel, "thread_count", lambda: 1)
    first = everything(make_graph(games).adjacency(2))
    assert not np.array_equal(first, everything(make_graph(games).adjacency(2), seed=1))
    monkeypatch.setattr(parallel, "thread_count", lambda: 3)
    shuffled = games.sample(frac=1, random_state=0)
    assert np.array_equal(first, everything(make_graph(shuffled).adjacency(2)))


def test_pairings_add_links_and_newcomers_but_results_change_nothing():
    games = pd.DataFrame({"time": [1, 2], "white": ["A", "B"], "black": ["B", "C"], "score": 1})
    pairings = pd.DataFrame({"white": ["C", "D"], "black": ["D", "D"], "time": [None, 3]})
    features = five_features(make_graph(games, pairings))
    assert list(features.degree) == [0.25, 1.25, 2, 1]
    assert features.equals(five_features(make_graph(games.assign(score=0), pairings)))
    with pytest.raises(InputError, match="both have dates"):
        make_graph(games, pairings.assign(time="2020-01-01"))


def test_giant_component_keeps_rows_and_label_and_breaks_ties_by_name():
    games = pd.DataFrame({"time": 1, "white": ["X", "A"], "black": ["Y", "B"], "score": 1})
    games = with_provenance(games, label="club")
    for rows in (games, games[::-1]):
        assert list(giant_component(rows).index) == [1]
        assert provenance_of(giant_component(rows)).label == "club"


@pytest.mark.parametrize(
    "call",
    [
        lambda a: centrality(a, "closenes"),
        lambda a: closeness(a, sources=0),
        lambda a: louvain(a, resolution=0),
        lambda a: eigenmaps(a, 0),
        lambda a: spectral_clusters(a, laplacian="signless"),
        lambda a: node2vec(a, q=0),
        lambda a: node2vec(a, length=1),
    ],
)
def test_bad_settings_are_refused(call):
    with pytest.raises(InputError):
        call(matrix(nx.path_graph(9)))
