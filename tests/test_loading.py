"""Who is who, overlapping files, filters, pairings, added games and the check."""

import hashlib
import json
import random
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from itertools import combinations

import pandas as pd
import pytest

from chessrank.data import datasets
from chessrank.data.check import check_games
from chessrank.data.check_text import alias_text, format_check
from chessrank.data.loading import load_games, read_games
from chessrank.data.pairings import load_pairings
from chessrank.data.provenance import provenance_of
from chessrank.data.update import add_games
from chessrank.runtime.errors import InputError


def table(*pairs, **columns):
    frame = pd.DataFrame(pairs, columns=["white", "black"])
    return frame.assign(**{"date": "2024-01-31", "result": "1-0"} | columns)


def players(games):
    return set(games.white) | set(games.black)


def against_one(names, **columns):
    return table(*((name, "Opponent") for name in names), **columns)


@pytest.mark.parametrize(
    "names",
    [
        ["Carlsen, Magnus", "GM Magnus Carlsen", "CARLSEN,magnus", "Magnus  Carlsen (GM)"],
        ["Hübner, Dr. Robert", "Robert Hubner", "HÜBNER Robert"],
        ["Vachier-Lagrave, Maxime", "Maxime Vachier Lagrave"],
        ["O'Kelly, Albéric", "O’Kelly Alberic", "O Kelly, Alberic"],
        ["Ju, Wenjun", "Ju Wen Jun", "Wenjun Ju"],
        ["Wojtaszek, Radosław", "Radoslaw Wojtaszek"],
        ["DrNykterstein", "drnykterstein"],
        ["Stockfish 17.1", "stockfish  17.1"],
    ],
)
def test_spellings_of_one_player(names):
    reading = read_games(against_one(names))
    assert len(players(reading.games)) == 2 and [len(v) for v in reading.merges.values()] == [
        len(names)
    ]


@pytest.mark.parametrize(
    "names",
    [
        ["Komodo 1.4", "Komodo 14", "Komodo 4.1", "Komodo 1-4", "Komodo 1 4"],
        ["john_smith", "smith_john", "john-smith", "john.smith", "johnsmith", "John Smith"],
        ["GMHikaru", "Hikaru", "GM Hikaru", "Hikaru_"],
        ["Anand,V", "Anand, Viswanathan", "Anand"],
        ["Engine C++", "Engine C#", "Engine C"],
        ["王伟", "王玮"],
        ["Im, Sung Jin", "Sung Jin", "Wim Jan Smit", "Jan Smit"],
        ["Ivanov, A L", "Ivanov, Al"],
        ["NA", "Null", "None", "nan", "007", "7"],
    ],
)
def test_names_of_different_players(names):
    assert set(load_games(against_one(names)).white) == set(names)


def test_ids_come_first():
    names = [
        "Anand,V",
        "Anand, Viswanathan",
        "viswanathan anand",
        "Li, Chao",
        "Li, Chao",
        "Li, Chao",
    ]
    games = load_games(
        against_one(names, white_fide_id=[5000017, 5000017, 0, 8604436, 8601550, None])
    )
    assert list(games.white) == ["Anand, Viswanathan"] * 3 + [
        "Li, Chao (8604436)",
        "Li, Chao (8601550)",
        "Li, Chao",
    ]
    namesakes = table(("Li, Chao", "Li, Chao"), white_fide_id="8604436", black_fide_id="8601550")
    assert len(players(load_games(namesakes))) == 2
    placeholder = against_one(["Ann Lee", "Bo Berg", "Cy Diaz", "Di Ek"], white_fide_id=9999999)
    assert len(players(load_games(placeholder))) == 5


def test_the_alias_file(tmp_path):
    aliases = tmp_path / "aliases.txt"
    aliases.write_text(
        "# club\nanand, v = Vishy\nVishy = Anand, Viswanathan\nWang Li != Li Wang\nEve = Eva\n",
        "utf-16",
    )
    reading = read_games(
        against_one(["Anand,V", "Viswanathan Anand", "Wang Li", "Li Wang"]), aliases=aliases
    )
    assert list(reading.games.white) == ["Anand, Viswanathan"] * 2 + ["Wang Li", "Li Wang"]
    assert aliases in reading.paths and "name nobody" in reading.notes[0]
    assert load_games(reading.games).equals(reading.games)
    for text, message in [
        ("a = b\nnonsense\n", "line 2"),
        ("a = b\na = c", "both 'b' and 'c'"),
        ("a = b\nb != a", "keeps them apart"),
    ]:
        aliases.write_text(text)
        with pytest.raises(InputError, match=message):
            read_games(against_one(["a"]), aliases=aliases)


def messy_games(seed):
    rng = random.Random(seed)
    names = [
        "Ann Lee",
        "Lee, Ann",
        "IM Ann Lee",
        "Lee Ann",
        "Bo Berg",
        "BO BERG",
        "Berg,B",
        "NA",
        "sf 1.0",
        "?",
    ]
    choices = {
        "white": names,
        "black": names,
        "white_fide_id": ["", "", "", "", "100001", "100002"],
        "date": ["2023", "2023-05", "2024-01-31", "2024-01-31 18:30:05", ""],
        "result": ["1-0", "½", "0-1", "*"],
        "event": ["", "Spring blitz", "NA", "12"],
        "round": ["", "3.1", "4"],
        "white_elo": ["", "1850.5"],
        "time_control": ["", "", "15+10", "60"],
    }
    return pd.DataFrame({name: rng.choices(values, k=25) for name, values in choices.items()})


@pytest.mark.parametrize("seed", range(8))
def test_row_order_does_not_matter_and_every_row_is_counted(seed):
    given = messy_games(seed)
    reading, backwards = read_games(given), read_games(given[::-1])
    pd.testing.assert_frame_equal(backwards.games[::-1].reset_index(drop=True), reading.games)
    assert len(reading.games) + sum(reading.skipped.values()) == len(given)


@pytest.mark.parametrize(
    "source",
    [
        *map(messy_games, range(6)),
        "demo:300",
        table(("A", "B")).drop(columns="date"),
        table(("A", "B"), ("B", "C"), date=[1.5, 99]),
    ],
)
def test_a_table_that_was_read_reads_back_as_itself(tmp_path, source):
    games = load_games(source)
    games.to_csv(tmp_path / "games.csv", index=False)
    games.to_parquet(tmp_path / "games.parquet")
    for again in (games, tmp_path / "games.csv", tmp_path / "games.parquet"):
        pd.testing.assert_frame_equal(load_games(again), games)
    assert provenance_of(load_games(tmp_path / "games.parquet")).label == provenance_of(games).label


def test_games_in_two_files_count_once_and_repeats_stay():
    first = table(("Ann Lee", "Bo"), ("Ann Lee", "Bo"), ("Bo", "Cy"), event="Club", round=[1, 1, 2])
    second = table(*[("Lee, Ann", "Bo")] * 3, ("Cy", "Bo"), event="The club", round="1.4")
    reading = read_games([first, second])
    assert len(reading.games) == 5 and reading.skipped == {"duplicate": 2}
    assert len(load_games([second, first])) == 5
    assert (
        len(load_games([first, first.assign(date="2024").drop(columns="round")], repeats="skip"))
        == 3
    )
    for other in (
        {"date": "2024-02-01"},
        {"round": 5},
        {"result": "0-1"},
        {"date": "2024", "event": "Open"},
    ):
        assert len(load_games([first, first.assign(**other)], repeats="keep")) == 6


def test_undated_files_are_copies_only_as_a_whole():
    week = table(("Ann", "Bo"), ("Bo", "Cy"), date="")
    assert len(load_games([week, week], repeats="skip")) == 2
    assert len(load_games([week, table(("Ann", "Bo"), ("Cy", "Di"), date="")])) == 4


def test_engine_runs_with_the_same_tags_are_told_apart_by_their_moves(tmp_path):
    tags = '[Date "2024.01.31"]\n[Round "1"]\n[White "A 1"]\n[Black "A 2"]\n[Result "1-0"]\n\n'
    for name, moves in {"a": "1. e4 e5", "b": "1. d4 d5", "copy": "1.e4 {book} e5"}.items():
        (tmp_path / f"{name}.pgn").write_text(f"{tags}{moves} 1-0\n")
    reading = read_games(tmp_path)
    assert len(reading.games) == 2 and reading.skipped == {"duplicate": 1}


def test_a_folder_is_taken_as_it_is(tmp_path):
    for name in ("2024/a.CSV", ".git/b.csv", "out/c.csv"):
        (tmp_path / name).parent.mkdir()
        table(("Ann", name)).to_csv(tmp_path / name)
    (tmp_path / "out/.chessrank").mkdir()
    (tmp_path / "ratings.csv").write_text("rank,player,rating\n1,Ann,1500\n")
    (tmp_path / "logo.png").write_bytes(b"\x89PNG")
    reading = read_games(tmp_path)
    assert list(reading.games.black) == ["2024/a.CSV"] and "ratings.csv" in reading.notes[0]
    assert len(load_games(str(tmp_path / "2024/*.CSV"))) == 1
    with pytest.raises(InputError, match="no file or folder .* Did you mean 'ratings.csv'"):
        load_games(tmp_path / "rating.csv")
    with pytest.raises(InputError, match="has dates, but .* period numbers"):
        load_games([table(("A", "B")), table(("A", "B"), date=3)])


def test_date_filters_keep_only_what_is_certain():
    dates = ["2022-12-31 23:59", "2023", "2023-06", "2023-06-30 20:00", "2023-07-01", ""]
    given = against_one("abcdef", date=dates)

    def kept(**limits):
        return "".join(load_games(given, **limits).white)

    assert (
        kept(until="2023-06") == kept(until="30.06.2023") == "acd"
        and kept(until="2023-06-29") == "a"
    )
    assert kept(since=2023, until=2023) == "bcde" and kept(since="2023-06-02") == "de"
    assert "2 games whose dates are too vague" in read_games(given, until="2023-08").notes[0]
    assert len(load_games(against_one("abc", date=[1, 2, 3]), since=2, until="2")) == 1
    for limit in ("soon", 7, "01/02/2023"):
        with pytest.raises(InputError, match="date filter"):
            kept(until=limit)


def test_nothing_after_the_cut_bears_on_who_is_who():
    given = against_one(
        ["Anand,V", "Anand, Viswanathan"], date=["2020", "2024"], white_fide_id=5000017
    )
    assert list(load_games(given, until=2020).white) == ["Anand,V"]


def test_other_filters():
    given = against_one(
        ["Li, Chao", "Lim, Bo", "Stockfish 17", "Réti"],
        event=["Zürich Open", "Open blitz", "Test", "Rapid"],
        time_control=["5400+30", "", "", "180+2"],
        white_elo=2000,
    )

    def kept(**options):
        return list(load_games(given, **options).white)

    assert kept(only_events="open", exclude_events=["zurich*"]) == ["Lim, Bo"]
    assert kept(only_players=["chao li", "reti"]) == ["Li, Chao", "Réti"]
    assert kept(exclude_players=["li", "stock*"]) == kept(speed="blitz") == ["Lim, Bo", "Réti"]
    assert read_games(given, speed=["classical", "unknown"]).skipped == {"filter": 2}
    assert "white_elo" not in load_games(given, ignore_official_ratings=True)
    with pytest.raises(InputError, match="no games to rate.*4 filter"):
        kept(only_players="nobody")


def test_variants():
    mixed = against_one("abc", variant=["", "Chess 960", "fischerandom"])
    assert read_games(mixed).skipped == {"variant": 2} and len(load_games(mixed[1:])) == 2
    assert len(load_games(mixed, chess_variant="FRC")) == 2
    assert len(load_games(load_games(mixed, chess_variant="all"))) == 3
    with pytest.raises(InputError, match="one of: atomic, chess960, all"):
        load_games(mixed.assign(variant=["Atomic", "960", "960"]))


def test_pairings_keep_every_row_in_order():
    names = ["Anand, Viswanathan", "Anand,V", "Li, Chao", "Li, Chao"]
    known = read_games(against_one(names, white_fide_id=[5000017, 5000017, 8604436, 8601550]))
    wanted = pd.DataFrame(
        {
            "White": ["V. Anand", "Li Chao", "Li Chao", "Anand, Viswanathan", "Viswanathan ANAND"],
            "Black": ["opponent", "", "bye", "New", "Anand, Viswanathan"],
            "White FIDE ID": [None, 8601550, None, 1234567, None],
            "Result": "not looked at",
        }
    )
    pairings = load_pairings(wanted, known)
    assert list(pairings.white) == [
        names[0],
        "Li, Chao (8601550)",
        "Li Chao",
        f"{names[0]} (1234567)",
        names[0],
    ]
    assert list(pairings.black[:3]) == ["Opponent", "?", "bye"] and not {"time", "score"} & set(
        pairings
    )
    dated = load_pairings(wanted.assign(date=["2024-02-01"] + [""] * 4), known.games)
    assert dated.time.isna().tolist() == [False] + [True] * 4
    with pytest.raises(InputError, match="has period numbers, but the games have dates"):
        load_pairings(wanted.assign(month=101), known)


def test_adding_games_keeps_names_and_counts_each_game_once():
    games = load_games(table(("Lee, Ann", "Bo"), white_fide_id=100001))
    new = table(("A. Lee", "BO"), ("A. Lee", "BO"), ("Lee, Ann", "Cy"), ("Cy", "Bo"), ("Cy", "Bo"))
    new = new.assign(white_fide_id=[100001, 100001, 100002, 0, 0], variant=["", "", "", "960", ""])
    new.loc[4, "date"] = ""
    added, reading = add_games(games, new, "corrected")
    assert list(added.games.white) == ["Lee, Ann", "Lee, Ann", "Lee, Ann (100002)", "Cy"]
    assert reading.skipped == {"variant": 1} and (added.added, added.known) == (3, 1)
    assert set(added.games.black) == {"Bo", "Cy"}
    pd.testing.assert_frame_equal(add_games(added.games, new)[0].games, added.games)


def test_adding_the_rest_gives_all_the_games():
    games = load_games("demo:600")
    pd.testing.assert_frame_equal(
        add_games(games[:400], games[300:])[0].games.drop(columns="source_file"), games
    )


def test_the_check(tmp_path):
    clubs = [[f"{club} {n}" for n in range(size)] for club, size in [("A", 8), ("B", 6), ("C", 3)]]
    pairs = [pair for club in clubs for pair in combinations(club, 2)] + [("A 0", "B 0")]
    given = pd.concat(
        [
            table(*pairs, white_elo=[1500, 15, 1500] + [1500] * 44, event="League"),
            table(
                ("Anand,V", "A 1"),
                ("Anand, Viswanathan", "A\x1b[2J\x07 2"),
                ("Cy", "?"),
                date="2024-05",
                event="Clock simul",
            ),
        ]
    )
    found = json.loads(json.dumps(check_games(given, include_casual=True), allow_nan=False))
    assert [found[key] for key in ("games", "players", "white_wins", "draws", "black_wins")] == [
        49,
        19,
        49,
        0,
        0,
    ]
    assert found["skipped"] == {"nameless": 1} and found["gaps"] == [
        {"from": "2024-02", "to": "2024-04", "months": 3}
    ]
    assert found["official_ratings"]["examples"] == [{"player": "A 0", "rating": 15, "usual": 1500}]
    assert found["odd_events"] == [{"event": "Clock simul", "kind": "simul", "games": 2}]
    assert [
        (group["players"], group["outside_games"])
        for group in found["separate_groups"] + found["barely_linked_groups"]
    ] == [(3, 0), (6, 1)]
    assert all(line.isprintable() for line in format_check(found).splitlines())
    (aliases := tmp_path / "aliases.txt").write_text(alias_text(found))
    assert check_games(given, aliases=aliases, include_casual=True)["merges"] == {
        "Anand, Viswanathan": ["Anand, Viswanathan", "Anand,V"]
    }


def test_the_check_of_no_games():
    found = check_games(table(("Ann", "Bo"), result="*"))
    assert found["games"] == 0 and "1 game without a result" in format_check(found)


KAGGLE = b'"Month #","White Player #","Black Player #","Score"\n1,73,1246,0.5\n'


@pytest.fixture
def mirrors(tmp_path, monkeypatch):
    """Two mirrors on a loopback server, as folders, and an empty cache."""
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        addresses = [f"http://127.0.0.1:{server.server_port}/{name}/" for name in "ab"]
        monkeypatch.setattr(datasets, "KAGGLE_MIRRORS", addresses)
        monkeypatch.setitem(
            datasets.KAGGLE_CHECKSUMS, "training_data.csv", hashlib.sha256(KAGGLE).hexdigest()
        )
        monkeypatch.setenv("CHESSRANK_DATA", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name in "ab":
            (tmp_path / name).mkdir()
        yield [tmp_path / name / "training_data.csv" for name in "ab"]
        server.shutdown()


def test_kaggle_is_downloaded_once_and_checked(mirrors, tmp_path):
    cached = tmp_path / "cache/kaggle2010/training_data.csv"
    mirrors[0].write_bytes(KAGGLE + b"2,1,2,1\n")
    with pytest.raises(InputError, match="wrong checksum") as error:
        load_games("kaggle2010")
    assert f"put it at {cached}" in str(error.value) and not list(cached.parent.iterdir())
    mirrors[1].write_bytes(KAGGLE)
    assert len(load_games("kaggle2010")) == 1
    mirrors[1].unlink()
    assert provenance_of(load_games("kaggle2010")).label == "kaggle2010"
    cached.write_text("mine")
    with pytest.raises(InputError, match="checksum differs"):
        load_games("kaggle2010")
    assert cached.read_text() == "mine"


def test_real_kaggle_games(real_data):
    test_file = real_data("kaggle2010/test_data.csv")
    games = load_games("kaggle2010")
    assert (len(games), games.time.min(), games.time.max()) == (65_053, 1, 100)
    assert (
        load_pairings(test_file, games).white.tolist()
        == pd.read_csv(test_file, dtype=str).iloc[:, 1].tolist()
    )


def test_real_broadcasts_have_one_carlsen(real_data):
    games = load_games(real_data("lichess-broadcast/games.csv.gz"))
    assert len(games) == 67_811
    assert [name for name in players(games) if "Carlsen" in name and "Magnus" in name] == [
        "Carlsen, Magnus"
    ]


def test_real_engine_versions_stay_apart(real_data):
    path = real_data("tcec/games.csv.gz")
    assert read_games(path).skipped == {"variant": 5228, "casual": 103}
    games = load_games(path, chess_variant="all", include_casual=True)
    assert players(games) == players(pd.read_csv(path))
