"""Opening pairs, from files laid out as the engine managers write them."""

import random

import chess
import numpy as np
import pandas as pd
import pytest

import chessrank
from chessrank.data.players.opening_pairs import find_pairs
from chessrank.data.simulation.engines import gauntlet, simulate_pairs

RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
ENGINES = {"Wren 2.1": 20, "Lark 9": 0, "Tern_v3": -30}
TCEC_OPTIONS = "{WhiteEngineOptions: Protocol=uci; Hash=8192; Threads=16; Ponder=false;}\n"


def played(board, plies, rng):
    moves = []
    while len(moves) < plies and not board.is_game_over():
        moves.append(board.san_and_push(rng.choice(list(board.legal_moves))).rstrip("#"))
    return moves


@pytest.fixture(scope="module")
def test_games():
    """A gauntlet in order of play, with each game's book line, its position and later moves."""
    games = simulate_pairs(ENGINES, gauntlet(list(ENGINES)), rounds=12, seed=1)
    rows = []
    for at, game in enumerate(games.itertuples()):
        board = chess.Board()
        book = played(board, 6, random.Random(game.opening))
        rows.append((at, book, board.fen(), played(board, 12, random.Random(at))))
    return games.join(pd.DataFrame(rows, columns=["at", "book", "fen", "moves"]))


def numbered(moves, first=0):
    return " ".join(f"{at // 2 + 1}. " * (at % 2 == 0) + it for at, it in enumerate(moves, first))


def commented(moves, comment):
    return [f"{move} {{{comment}}}" for move in moves]


def cutechess(game):
    moves = commented(game.book, "book") + commented(game.moves, "+0.31/12 0.50s")
    return {"Date": "2024.08.05", "Round": int(game.round)}, numbered(moves)


def cutechess_one_game_a_round(game):
    tags, moves = cutechess(game)
    return tags | {"Round": 2 * int(game.round) + game.at % 2}, moves


def cutechess_min(game):
    return {"Round": int(game.round)}, numbered(game.book + game.moves)


def cutechess_min_one_game_a_round(game):
    return {"Round": 2 * int(game.round) + game.at % 2}, numbered(game.book + game.moves)


def cutechess_min_one_round(game):
    return {"Round": 1}, numbered(game.book + game.moves)


def fastchess(game):
    tags = {"Round": game.at // 2 + 1, "SetUp": 1, "FEN": game.fen, "GameDuration": "00:00:19"}
    return tags, numbered(commented(game.moves, "+0.31/12 0.500s"), 6)


def openbench(game):
    return {"FEN": game.fen}, " ".join(commented(game.moves, "+0.31 12/17 50 81234"))


def tcec(game):
    moves = commented(game.book, "book, mb=+0+0+0+0+0,") + commented(game.moves, "d=32, sd=50,")
    tags = {"Event": "League", "Round": f"{int(game.round) + 12 * (game.at % 2)}.{game.at % 4 + 1}"}
    return tags, TCEC_OPTIONS + numbered(moves)


WRITERS = [cutechess, cutechess_one_game_a_round, cutechess_min, cutechess_min_one_game_a_round]
WRITERS += [cutechess_min_one_round, fastchess, openbench, tcec]


def write_pgn(path, games, writer):
    with path.open("w") as file:
        for game in games.itertuples():
            tags, moves = writer(game)
            tags |= {"White": game.white, "Black": game.black, "Result": RESULTS[game.score]}
            file.writelines(f'[{name} "{value}"]\n' for name, value in tags.items())
            file.write(f"\n{moves} {RESULTS[game.score]}\n\n")
    return path


def partition(labels):
    groups = pd.Series(range(len(labels))).groupby(np.asarray(labels)).agg(frozenset)
    return {rows for label, rows in groups.items() if label != -1 and len(rows) == 2}


@pytest.mark.parametrize("writer", WRITERS)
def test_pairs_are_found_out_of_order_and_with_games_missing(tmp_path, test_games, writer):
    games = test_games.drop([9, 12, 30]).sample(frac=1, random_state=0)
    read = chessrank.load_games(write_pgn(tmp_path / "test.pgn", games, writer))
    assert partition(find_pairs(read)) == partition(games["opening"])
    assert partition(find_pairs(chessrank.load_games(read))) == partition(games["opening"])


@pytest.mark.parametrize("writer", WRITERS)
def test_games_from_different_openings_are_no_pairs(tmp_path, test_games, writer):
    unrepeated = test_games.assign(
        **{name: np.roll(test_games[name], 1) for name in ("book", "fen")}
    )
    assert chessrank.check(write_pgn(tmp_path / "test.pgn", unrepeated, writer))["pairs"] == 0


@pytest.mark.parametrize("column", ["round", "opening", "fen"])
def test_a_table_is_paired_by_any_one_column(tmp_path, test_games, column):
    table = test_games[["white", "black", "score", column]]
    table.to_csv(tmp_path / "test.csv", index=False)
    for source in (table, tmp_path / "test.csv"):
        found = find_pairs(chessrank.load_games(source))
        assert partition(found) == partition(test_games["opening"])


@pytest.mark.parametrize("name", ["Lee, {}", "Ann {}", "{}", "Player {1}"])
def test_people_who_swap_colours_in_a_round_are_not_paired(tmp_path, test_games, name):
    name = name.replace("{}", "{0}")
    people = {it: name.format("ABC"[at] + "nna", at) for at, it in enumerate(ENGINES)}
    games = test_games.replace({"white": people, "black": people})
    table = games[["white", "black", "score", "round"]].assign(opening="Sicilian", time=1)
    assert chessrank.check(write_pgn(tmp_path / "club.pgn", games, cutechess_min))["pairs"] == 0
    assert chessrank.check(table)["pairs"] == 0 and (find_pairs(table) == -1).all()
    assert (chessrank.load_games(table)["opening"] == "Sicilian").all()
    assert chessrank.check(table.assign(FEN=chess.STARTING_FEN))["pairs"] == 0


def test_games_that_cannot_be_told_apart_are_paired_without_regard_to_order_or_result():
    games = simulate_pairs(ENGINES, [("Wren 2.1", "Lark 9")], 4000).assign(opening="1", round=1)
    totals = []
    for table in (games, games.sort_values("score")):
        totals.append(table.groupby(find_pairs(table))["score"].agg(["sum", "size"]))
    pd.testing.assert_frame_equal(*totals)
    assert (totals[0]["size"] == 2).all()
    assert totals[0]["sum"].var() == pytest.approx(2 * games["score"].var(), rel=0.07)


def test_pairs_survive_a_saved_fit_and_an_update(tmp_path, test_games):
    parts = {"a.pgn": test_games[:21], "b.pgn": test_games[21:]}
    first, rest = (write_pgn(tmp_path / name, games, fastchess) for name, games in parts.items())
    chessrank.fit(first, constant=True, save=(saved := tmp_path / "test.chessrank"))
    assert chessrank.check(saved)["pairs"] == 10
    chessrank.update(saved, rest)
    assert chessrank.check(saved)["pairs"] == 24


def test_tcec_games_are_paired_by_their_schedule_and_broadcasts_are_not(real_data):
    games = chessrank.load_games(real_data("tcec/games.csv.gz"), since=2021)
    pair = find_pairs(games)
    assert (pair >= 0).mean() > 0.9
    ordered = games[pair >= 0].iloc[np.argsort(pair[pair >= 0], kind="stable")]
    assert (ordered["white"].to_numpy()[::2] == ordered["black"].to_numpy()[1::2]).all()
    assert "opening" not in chessrank.load_games(real_data("lichess-broadcast/games.csv.gz"))
