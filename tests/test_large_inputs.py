"""What only large inputs meet, on small ones: threads, batches and lack of memory."""

import gzip
import logging
import random
import re
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from chessrank.data import capacity, parallel_reading
from chessrank.data.formats import delimited, pgn, streams
from chessrank.data.formats.movetext import all_fingerprints, fingerprint
from chessrank.data.groups import component_roots
from chessrank.data.loading import read_games
from chessrank.data.values import batches, records
from chessrank.data.values.names import all_widest_keys, widest_keys
from chessrank.runtime import parallel, progress
from chessrank.runtime.errors import InputError

MOVES = ["1. e4 { [%clk 0:03:00] } 1... e5", '1. d4 d5 {see\n\n[Event "Fake"]\n} 2. c4', "1. c4 c5"]


def month(count, seed=0):
    """Games as Lichess writes them, a few with a tag in a comment."""
    rng, games = random.Random(seed), []
    for number in range(1000 * seed, 1000 * seed + count):
        white, black = rng.sample(range(30), 2)
        tags = {"Event": "Rated Blitz game", "Site": f"https://lichess.org/g{number:07}"}
        tags |= {"White": f"p{white}", "Black": f"p{black}", "Result": "1-0"}
        tags |= {"UTCDate": "2024.01.05", "UTCTime": f"10:{number % 60:02}:00"}
        header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
        games.append(f"{header}\n{rng.choices(MOVES, [20, 1, 20])[0]} 1-0\n\n")
    return games


def in_small_parts(monkeypatch, threads):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(records, "MANY_VALUES", 7)
    monkeypatch.setattr(delimited, "QUICK_FROM_BYTES", 1)
    for module in (batches, pgn):
        monkeypatch.setattr(module, "BATCH_ROWS", 10)
    for module in (parallel, parallel_reading):
        monkeypatch.setattr(module, "thread_count", lambda: threads)


def account(source):
    it = read_games(source, fingerprints=True)
    tables = [table.to_csv() for table in (it.games, it.places, it.duplicates)]
    return tables, it.skipped, it.notes, it.paths, it.passed_over


@pytest.mark.parametrize("threads", [1, 3])
def test_pgn_reads_the_same_in_parts(tmp_path, monkeypatch, threads):
    games = month(200)
    text = "".join([*games, games[17]])
    (path := tmp_path / "month.pgn.gz").write_bytes(gzip.compress(text.encode()))
    whole = account(path)
    in_small_parts(monkeypatch, threads)
    assert account(path) == whole and whole[1] == {"duplicate": 1}
    reading, lines = read_games(path), text.split("\n")
    assert list(reading.games["game_id"]) == [f"g{number:07}" for number in range(200)]
    starts = [at + 1 for at, line in enumerate(lines) if line.startswith('[Event "Rated')]
    assert list(reading.places["line"]) == starts[:200]
    path.write_text(text[:-9])
    with pytest.raises(InputError, match=f"line {starts[-1]}: the file is cut short"):
        read_games(path)


@pytest.mark.parametrize("name", ["games.csv", "games.parquet"])
def test_tables_read_the_same_in_parts(tmp_path, monkeypatch, name):
    rng, path = np.random.default_rng(0), tmp_path / name
    white, black = rng.integers(200, size=(2, 2000))
    games = pd.DataFrame({"date": "2024-01-05", "white": white, "black": black + 200, "result": 1})
    games.to_csv(path, index=False) if "csv" in name else games.to_parquet(path, row_group_size=99)
    in_small_parts(monkeypatch, 3)
    read = read_games(path).games
    assert np.array_equal(read[["white", "black"]].astype(int), games[["white", "black"]])


def test_files_read_the_same_on_processes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for seed in range(3):
        (tmp_path / f"{seed}.pgn").write_text("".join(month(40, seed) + month(3)))
    (tmp_path / "members.csv").write_text("name,phone\nAnn,1\n")
    in_turn, started, on_processes = account("."), [], parallel_reading.process_pool
    monkeypatch.setattr(parallel_reading, "PROCESSES_FROM_BYTES", 1)
    monkeypatch.setattr(parallel_reading, "thread_count", lambda: 2)
    monkeypatch.setattr(
        parallel_reading, "process_pool", lambda *args: started.append(1) or on_processes(*args)
    )
    assert account(".") == in_turn and started and in_turn[1] == {"duplicate": 9}


def test_an_accent_late_in_a_file_still_decides_its_encoding(tmp_path):
    text = "".join(month(600)) + month(1, 1)[0].replace('[White "p', '[White "Réti, Richard')
    (path := tmp_path / "old.pgn").write_bytes(text.encode("cp1252"))
    reading = read_games(path)
    assert reading.games["white"].iloc[-1].startswith("Réti") and "cp1252" in reading.notes[0]


@pytest.fixture
def room_for_150(tmp_path, monkeypatch):
    """A file of 300 games, and memory in which they can be read but only 150 can be rated."""
    in_small_parts(monkeypatch, 1)
    monkeypatch.setattr(capacity, "FEW_GAMES", 50)
    monkeypatch.setattr(capacity, "BYTES_PER_GAME", 1e7)
    monkeypatch.setenv("CHESSRANK_MEMORY_GB", "1.5")
    (path := tmp_path / "month.pgn").write_text("".join(month(300)))
    return path


def test_too_many_games_are_refused_before_the_end_is_read(room_for_150):
    room_for_150.write_text(room_for_150.read_text()[:-9])  # which would be the next complaint
    with pytest.raises(InputError, match="may use 1.5 GB") as refusal:
        read_games(room_for_150, to_rate=True)
    assert 2.3 < float(re.search(r"at least (\S+) GB", str(refusal.value))[1]) < 3.3


def test_games_that_a_filter_drops_need_no_room_to_be_rated(room_for_150):
    assert 0 < len(read_games(room_for_150, to_rate=True, only_players="p7").table) < 150
    with pytest.raises(InputError, match="at least 3.0 GB"):
        read_games(room_for_150, to_rate=True, speed="blitz")


def test_a_small_table_says_nothing_of_the_pgn_beside_it(room_for_150):
    with zipfile.ZipFile(path := room_for_150.with_name("both.zip"), "w") as archive:
        archive.writestr("a.csv", "date,white,black,result\n" + "2023-12-01,Ann,Bo,1-0\n" * 60)
        archive.writestr("b.pgn", "".join(month(60)))
    assert len(read_games(path, to_rate=True).table) == 120


@pytest.mark.parametrize("level", [logging.INFO, logging.WARNING])
def test_long_reading_tells_the_time_left_unless_quiet(tmp_path, monkeypatch, caplog, level):
    in_small_parts(monkeypatch, 1)
    for name in ("SHORT_SECONDS", "LINE_SECONDS"):
        monkeypatch.setattr(progress, name, 1e-9)
    (path := tmp_path / "month.pgn").write_text("".join(month(200)))
    with caplog.at_level(level, "chessrank"):
        read_games(path)
    shares = list(map(int, re.findall(r"Reading: (\d+)% after .*, about \S+ left", caplog.text)))
    assert shares == sorted(shares) and (len(set(shares)) > 3) == (level == logging.INFO)


def test_fingerprints_at_once_are_those_made_singly():
    rng = random.Random(0)
    words = [b"1.", b"e4", b"Nxf7+", b"O-O", b"{ [%clk 0:01] }", b"{a bad move}", b"\n"] * 9
    for odd in [[], [b"(", b")", b";", b"%", b"\n%"], [b"{", b"}"]] * 30:
        texts = [b" ".join(rng.choices(words + odd, k=rng.randrange(80))) for _ in range(4)]
        found = all_fingerprints(pa.array(texts, pa.large_binary())[1:]).to_pylist()
        assert found == [fingerprint(text).encode() for text in texts[1:]]


def test_keys_at_once_are_those_made_singly():
    rng = random.Random(0)
    parts = ["Ann", "lee", "O", "d", "GM", "Im", "é", "Ü", "丁", "7", *" " * 5, *",,.-_'(#"]
    names = ["".join(rng.choices(parts, k=rng.randrange(7))) for _ in range(5000)]
    found = [set() for _ in names]
    owners, keys = all_widest_keys(pa.array(names))
    for owner, key in zip(owners, keys.to_pylist(), strict=True):
        found[owner].add(key)
    assert found == list(map(widest_keys, names))


def test_linked_items_agree_with_scipy():
    from scipy import sparse

    links = np.random.default_rng(0).integers(400, size=(300, 2))
    graph = sparse.coo_array((np.ones(300), links.T), shape=(400, 400))
    group = sparse.csgraph.connected_components(graph, directed=False)[1]
    expected = np.unique(group, return_index=True)[1][group]
    assert np.array_equal(component_roots(400, *links.T), expected)
