"""What chapters 1 to 4 say of a network, on networks whose truth is known."""

import re
from itertools import combinations

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import diags_array

from chessrank.analysis import network_claims
from chessrank.analysis.census import performance_margin, timeline
from chessrank.analysis.claims import FAILS, HOLDS, UNCLEAR, UNTESTED
from chessrank.analysis.leagues import SMALLEST_LEAGUE, divide, league_ratings, map_places
from chessrank.analysis.network_picture import draw_network
from chessrank.analysis.shuffles import against_shuffles, shuffles
from chessrank.network.graph import make_graph
from chessrank.network.shuffle import shuffle


def games_of(pairs, time=1):
    return pd.DataFrame(list(pairs), columns=["white", "black"]).assign(time=time, score=0.5)


def lottery(players, rounds, seed=0):
    """Pairs for some rounds in which everybody draws an opponent by lot."""
    return np.random.default_rng(seed).random((rounds, players)).argsort().reshape(-1, 2)


ONE_PLAYER = games_of([(0, other) for other in range(1, 30)] * 3)
ROUND_ROBIN = games_of(combinations(range(24), 2))
TWO_CLUBS = games_of(nx.barbell_graph(12, 0).edges)
MATCH = games_of([("A", "B"), ("B", "A")] * 10)
MONTHLY = games_of(lottery(30, 24), time=np.arange(360) // 60)
LONG_SWISS = games_of(nx.random_regular_graph(7, 282, seed=0).edges)


def games_by_player_and_month(graph):
    seats = {"player": np.r_[graph.white, graph.black], "month": np.tile(graph.month, 2)}
    return pd.DataFrame(seats).value_counts().sort_index()


@pytest.mark.parametrize("games", [ONE_PLAYER, TWO_CLUBS, MATCH, MONTHLY, LONG_SWISS])
def test_a_shuffle_keeps_every_game_of_every_player_in_every_month(games):
    graph = make_graph(games)
    for seed in range(5):
        shuffled = shuffle(graph, seed)
        assert (shuffled.white != shuffled.black).all()
        assert games_by_player_and_month(shuffled).equals(games_by_player_and_month(graph))


def test_a_shuffle_moves_most_opponents_and_keeps_matches_whole():
    graph = make_graph(pd.concat([LONG_SWISS] * 2))
    shuffled = shuffle(graph).adjacency()
    assert set(shuffled.data) == {2}
    assert graph.adjacency().multiply(shuffled).nnz < 0.05 * shuffled.nnz


@pytest.mark.parametrize(
    ("games", "verdict"),
    [
        (TWO_CLUBS, HOLDS),
        (LONG_SWISS, FAILS),
        (pd.concat([LONG_SWISS] * 4), FAILS),  # a pair's match is no league
        (MONTHLY, FAILS),
        (ONE_PLAYER, UNTESTED.verdict),
        (ROUND_ROBIN, UNTESTED.verdict),
        (MATCH, UNTESTED.verdict),
    ],
)
def test_leagues_are_found_only_where_there_are_some(games, verdict):
    assert network_claims.has_leagues(make_graph(games)).verdict == verdict


@pytest.mark.parametrize("games", [ONE_PLAYER, ROUND_ROBIN, TWO_CLUBS, MATCH, MONTHLY])
def test_no_league_is_a_handful_of_players(games):
    assert (divide(make_graph(games)).league.value_counts() >= SMALLEST_LEAGUE).all()


def test_a_league_with_few_games_against_others_gets_no_rating():
    games = games_of([("A", "B"), ("B", "A")] * 20 + [("A", "C")] * 5)
    assert sorted(league_ratings(games, pd.Series([0, 1, 2], list("ABC"))).index) == [0, 1]


def test_a_map_in_two_parts_keeps_its_leagues_apart():
    places = np.array(list(map_places(nx.Graph([(0, 1), (2, 3)])).values()))
    assert min(np.linalg.norm(one - other) for one, other in combinations(places, 2)) > 0.2


@pytest.mark.parametrize(("games", "verdict"), [(TWO_CLUBS, HOLDS), (MONTHLY, UNCLEAR)])
def test_the_sentence_on_chance_agrees_with_its_table(games, verdict):
    graph = make_graph(games)
    table = against_shuffles(graph, shuffles(graph))
    finding = network_claims.beyond_chance(table)
    said = re.findall(r"is ([\d.]+), (\w+) the range of ([\d.]+) to ([\d.]+)", finding.measured)
    assert finding.verdict == verdict
    for (real, side, low, high), row in zip(said, table.itertuples(), strict=True):
        figures = [float(real), float(low), float(high)]
        assert figures == pytest.approx([row.real, row.low, row.high], abs=5e-4)
        assert (side == "inside") == (row.low <= row.real <= row.high)


@pytest.mark.parametrize(
    ("games", "small", "not_small"),
    [
        (games_of(list(nx.watts_strogatz_graph(100, 6, 0.2, seed=0).edges) * 5), HOLDS, FAILS),
        (LONG_SWISS, FAILS, HOLDS),
        (ROUND_ROBIN, UNTESTED.verdict, UNTESTED.verdict),
        (MATCH, UNTESTED.verdict, UNTESTED.verdict),
    ],
)
def test_the_chapter_and_the_scorecard_agree_on_a_small_world(games, small, not_small):
    adjacency = make_graph(games).adjacency()
    assert network_claims.small_world(adjacency).verdict == small
    assert network_claims.not_small_world(adjacency).verdict == not_small


def test_log_normal_degrees_are_not_scale_free():
    degrees = np.random.default_rng(0).lognormal(3, 0.5, 20_000).round().clip(max=60)
    finding = network_claims.scale_free(diags_array(degrees).tocsr())
    assert network_claims.answered("Is it?", finding).startswith("**Is it? No.**")
    assert network_claims.scale_free(make_graph(MATCH).adjacency()) == UNTESTED


def shifts_of(**features):
    """A table of shifts from each feature's effect and p-value, with margins of 0.1."""
    rows = {name: (d, d - 0.1, d + 0.1, p) for name, (d, p) in features.items()}
    return pd.DataFrame.from_dict(rows, orient="index", columns=["effect", "low", "high", "p"])


@pytest.mark.parametrize(("wins", "verdict"), [(0.0, HOLDS), (0.45, UNCLEAR), (0.7, FAILS)])
def test_past_wins_are_weak_by_their_own_interval(wins, verdict):
    shifts = shifts_of(wins=(wins, 0.5), closeness=(-0.3, 0.5))
    assert network_claims.wins_are_weak(shifts).verdict == verdict


@pytest.mark.parametrize(
    ("degree", "closeness", "verdict", "words"),
    [
        ((0.4, 0.001), (0.6, 0.001), HOLDS, "2 favour the winner .* is closeness, with d = 0.60"),
        ((0.4, 0.04), (0.1, 0.5), UNCLEAR, "not one favours the winner .* is degree"),
        ((0.1, 0.5), (-0.6, 0.001), FAILS, "1 favours the loser .* is closeness, with d = -0.60"),
    ],
)
def test_the_sentence_on_centrality_agrees_with_its_table(degree, closeness, verdict, words):
    shifts = shifts_of(degree=degree, closeness=closeness, wins=(2, 0))
    finding = network_claims.central_players_win(shifts)
    assert finding.verdict == verdict and re.search(words, finding.measured)


def test_a_performance_margin_covers_95_in_100_simulated_players():
    scores = np.random.default_rng(0).binomial(2, 0.5, (4000, 200)) / 2
    margin = performance_margin(pd.DataFrame({"score": scores[:, 0]}), played=200)
    performance = 400 * np.log10(scores.mean(axis=1) / (1 - scores.mean(axis=1)))
    assert np.mean(abs(performance) < margin) == pytest.approx(0.95, abs=0.015)


def test_a_timeline_gives_white_no_score_where_colours_are_unknown():
    games = games_of([("A", "B")] * 2, time=[1, 2]).assign(score=1, colours_known=[True, False])
    assert timeline(games).score.isna().tolist() == [False, True]


def test_the_picture_says_what_it_leaves_out_and_places_players_without_their_results():
    games = pd.concat([TWO_CLUBS.astype(str), games_of([("$\\x$", "_y")])])
    games = games.assign(time=1, score=np.resize([1, 0.5, 1], len(games)))
    figures = [draw_network(games), draw_network(games.assign(score=1 - games.score))]
    dots, reversed_dots = (figure.axes[0].collections[1] for figure in figures)
    assert figures[0].get_suptitle() == "24 players, joined by 133 games"
    assert figures[0].axes[0].get_title("left").endswith("2 more players not shown")
    assert (dots.get_offsets() == reversed_dots.get_offsets()).all()
    assert np.allclose(dots.get_array(), -reversed_dots.get_array(), atol=0.01)
    plt.close("all")
