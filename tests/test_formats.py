"""Random games written in each format read back the same, and broken files get clear errors."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import sys
import tarfile
import zipfile
from datetime import UTC, date, datetime

import chess.pgn
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from chessrank.data.formats import delimited, files, streams
from chessrank.data.formats.pgn import TAGS
from chessrank.data.formats.pgn_scan import scan_careful, scan_quick
from chessrank.data.loading import load_games, read_games
from chessrank.runtime.errors import InputError

NAMES = ['Ann "Rook" Lee', "O'Hara, Bo", "Réti, Richard", "NA", "Null", "SF {dev} 1;2", "a\\b"]
NAMES += ['x"] [White "y', "丁立人", "=1+1", "Šolak, Žiga"]
RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}
COMMENTS = ["", "{fine}", '{\n[White "Nobody"]\n[Result "0-1"]\n}', "{ [%clk 0:01:00]\n[%eval 0] }"]
COMMENTS += ['; {[Event "no"]\n', '{\n\n[Event "Fake"]\n\n1. d4 1-0 {}', '\n%[Black "x"] {\n']

STRAY_TAGS = '\n[White "y"]\n[Black "z"]\n[Result "0-1"]\n'
quick = settings(
    max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck)
)
one_game = st.tuples(
    st.dates(date(1990, 1, 1), date(2025, 12, 31)),
    st.lists(st.sampled_from(NAMES), min_size=2, max_size=2, unique=True),
    st.sampled_from(list(RESULTS)),
).map(lambda game: (game[0], *game[1], game[2]))
some_games = st.lists(one_game, min_size=1, max_size=12)


def rows(games):
    return list(zip(games.time.dt.date, games.white, games.black, games.score, strict=True))


def as_pgn(games, comments=("",), gap="\n\n", between="\n"):
    texts = []
    for number, (day, white, black, score) in enumerate(games):
        tags = {"Event": "Club", "Date": f"{day:%Y.%m.%d}", "White": white, "Black": black}
        tags = {k: v.replace("\\", "\\\\").replace('"', '\\"') for k, v in tags.items()}
        head = between.join(f'[{k} "{v}"]' for k, v in (tags | {"Result": RESULTS[score]}).items())
        texts.append(
            f"{head}{gap}1. e4 {comments[number % len(comments)]} e5 {RESULTS[score]}{gap}"
        )
    return "".join(texts)


def as_csv(games, separator=","):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["date", "white", "black", "result"])
    writer.writerows((*game[:3], RESULTS[game[3]]) for game in games)
    return text.getvalue()


def epoch(day):
    return int(datetime(day.year, day.month, day.day, 12, tzinfo=UTC).timestamp())


def as_lichess(games):
    records = [
        {
            "createdAt": 1000 * epoch(day),
            "status": "draw" if score == 0.5 else "outoftime",
            "players": {"white": {"user": {"name": white}}, "black": {"user": {"name": black}}},
            **({} if score == 0.5 else {"winner": "white" if score else "black"}),
        }
        for day, white, black, score in games
    ]
    return "\n".join(map(json.dumps, records))


def as_chess_com(games):
    words = {1.0: "win", 0.5: "repetition", 0.0: "timeout"}
    records = [
        {
            "end_time": epoch(day),
            "rules": "chess",
            "white": {"username": white, "result": words[score]},
            "black": {"username": black, "result": words[1 - score]},
        }
        for day, white, black, score in games
    ]
    return json.dumps({"games": records}, indent=1, ensure_ascii=False)


def as_frame(games):
    return pd.DataFrame(games, columns=["Date", "White", "Black", "Score"])


def as_xlsx(games):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Date", "White", "Black", "Score"], *games]:
        book.active.append(row)
    for row in book.active["B:C"]:
        for cell in row:
            cell.data_type = "s"
    book.save(saved)
    return saved.getvalue()


WRITERS = {
    "pgn": lambda games: as_pgn(games).encode(),
    "csv": lambda games: as_csv(games).encode(),
    "tsv": lambda games: as_csv(games, "\t").encode("utf-16"),
    "lichess": lambda games: as_lichess(games).encode(),
    "chess.com": lambda games: as_chess_com(games).encode(),
    "records": lambda games: as_frame(games).astype(str).to_json(orient="records").encode(),
    "xlsx": as_xlsx,
    "parquet": lambda games: as_frame(games).to_parquet(),
}
GAMES = [(date(2024, 1, 13 + n), NAMES[n], NAMES[n + 1], n % 3 / 2) for n in range(6)]


def saved(folder, content, name="games"):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


@pytest.mark.parametrize("kind", WRITERS)
@quick
@given(games=some_games)
def test_random_games_read_back(tmp_path, kind, games):
    assert rows(load_games(saved(tmp_path, WRITERS[kind](games)))) == games


@settings(quick, max_examples=60)
@given(
    games=some_games,
    comments=st.lists(st.sampled_from(COMMENTS), min_size=1, max_size=3),
    gap=st.sampled_from(["\n\n", "\n", "\n\n\n", " "]),
    between=st.sampled_from(["\n", "\n", " ", "\n\n", "\n  "]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    block=st.sampled_from([50, 400, 1 << 20]),
)
def test_pgn_in_any_layout(tmp_path, monkeypatch, games, comments, gap, between, line_end, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    text = as_pgn(games, comments, gap, between).replace("\n", line_end)
    assert rows(load_games(saved(tmp_path, text))) == games


@settings(quick, max_examples=100)
@given(
    edits=st.lists(
        st.tuples(st.integers(0, 400), st.sampled_from([*'{};%[]"\n\\ ', STRAY_TAGS])),
        max_size=2,
    )
)
def test_the_quick_scan_agrees_with_the_careful_one_or_declines(edits):
    text = as_pgn([(date(2024, 1, 1), "Ann", "Bo", 1.0)] * 5, ["{good}", ""])
    for at, inserted in edits:
        if not re.search(r"\[\w*$", text[:at]):  # a broken tag name has no right reading
            text = text[:at] + inserted + text[at:]
    careful = scan_careful(text.encode(), TAGS, 1, final=False)
    if (fast := scan_quick(text.encode(), TAGS, 1)) or not edits:
        for tag in (b"white", b"black", b"result"):
            assert fast.tags[tag].to_pylist() == careful.tags[tag].to_pylist()


def test_pgn_agrees_with_python_chess(tmp_path):
    text = as_pgn(
        [(date(2024, 1, 9), "Ann", "Bo", 1.0), (date(2024, 2, 9), "Bo", "Cy", 0.5)] * 4, COMMENTS
    )
    stream = io.StringIO(text)
    peer = [game.headers for game in iter(lambda: chess.pgn.read_game(stream), None)]
    games = load_games(saved(tmp_path, text))
    assert list(games.white) == [tags["White"] for tags in peer]
    assert list(games.score.map(RESULTS)) == [tags["Result"] for tags in peer]


def as_trf(names, rounds, header="012 Open\n042 2024/03/15\n052 2024/03/15\n"):
    """`rounds` holds a list of (white, black, White's mark, Black's mark) for each round."""
    lines = []
    for number, name in enumerate(names, 1):
        line = f"001 {number:4}      {name:33} {1500 + number:4}".ljust(89)
        for games in rounds:
            cells = [f"{b:4} w {mark}" for w, b, mark, _ in games if w == number]
            cells += [f"{w:4} b {mark}" for w, b, _, mark in games if b == number]
            line += "  " + (cells[0] if cells else "0000 - U")
        lines.append(line)
    return header + "\n".join(lines) + "\n"


@quick
@given(orders=st.lists(st.permutations(range(1, 6)), min_size=1, max_size=4), data=st.data())
def test_trf_reads_back(tmp_path, orders, data):
    marks = {("1", "0"): 1.0, ("=", "="): 0.5, ("0", "1"): 0.0, ("+", "-"): None, ("W", "L"): None}
    draw = lambda: data.draw(st.sampled_from(list(marks)))  # noqa: E731
    rounds = [[(*order[:2], *draw()), (*order[2:4], *draw())] for order in orders]
    reading = read_games(saved(tmp_path, as_trf(NAMES[:5], rounds)))
    played = [
        (number, NAMES[w - 1], NAMES[b - 1], marks[tuple(mark)], 1500 + w)
        for number, games in enumerate(rounds, 1)
        for w, b, *mark in games
        if marks[tuple(mark)] is not None
    ]
    columns = reading.games.reindex(columns=["round", "white", "black", "score", "white_elo"])
    assert sorted(columns.itertuples(index=False, name=None)) == sorted(played)
    assert reading.skipped["bye"] == len(rounds)
    assert reading.skipped.get("forfeit", 0) == 2 * len(rounds) - len(played)


@pytest.mark.parametrize(
    "dates", ["24/03/01  24/03/15", "24.01.03  24.15.03", "01.03.24  15.03.24"]
)
def test_trf_round_dates_fall_between_start_and_end(tmp_path, dates):
    header = f"012 Open\n042 01.03.2024\n052 15.03.2024\n{'132':91}{dates}\n"
    text = as_trf(["Ann", "Bo"], [[(1, 2, "1", "0")], [(2, 1, "=", "=")]], header)
    assert list(load_games(saved(tmp_path, text)).time.dt.strftime("%m-%d")) == ["03-01", "03-15"]


def test_trf_with_columns_counted_in_bytes_and_namesakes(tmp_path):
    text = as_trf(
        ["Müller, Jürgen", "Lee, Ann", "Lee, Ann"], [[(1, 2, "1", "0")], [(3, 1, "0", "1")]]
    )
    games = load_games(saved(tmp_path, text.replace("Jürgen  ", "Jürgen")))
    assert (
        list(games.white) == ["Müller, Jürgen", "Lee, Ann (no. 3)"] and games.white_elo[0] == 1501
    )


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def tarred(data):
    content = io.BytesIO()
    with tarfile.open(fileobj=content, mode="w:gz") as archive:
        entry = tarfile.TarInfo("./folder/games.pgn")
        entry.size = len(data)
        archive.addfile(entry, io.BytesIO(data))
    return content.getvalue()


def zstd(data):
    return pa.compress(data, "zstd", asbytes=True)


PACKERS = {
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "xz": lzma.compress,
    "zst": zstd,
    "zst in frames": lambda data: b"\x50\x2a\x4d\x18\0\0\0\0" + zstd(data[:99]) + zstd(data[99:]),
    "zip": lambda data: zipped(
        {"a/games.pgn": data, "README.txt": "Hello", "__MACOSX/._a.pgn": "x"}
    ),
    "gz in zip": lambda data: zipped({"games.pgn.gz": gzip.compress(data)}),
    "tar.gz": tarred,
}


@pytest.mark.parametrize("packing", PACKERS)
def test_packed_files_read_whole_or_not_at_all(tmp_path, packing):
    packed = PACKERS[packing](as_pgn(GAMES).encode())
    assert rows(load_games(saved(tmp_path, packed))) == GAMES
    with pytest.raises(InputError, match="games.* cut short"):
        load_games(saved(tmp_path, packed[: len(packed) * 2 // 3]))


@pytest.mark.parametrize("kind", ["pgn", "csv", "xlsx", "parquet"])
def test_standard_input_and_packing_suit_any_format(monkeypatch, kind):
    packed = io.BytesIO(gzip.compress(WRITERS[kind](GAMES)))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(packed))
    reading = read_games("-")
    assert rows(reading.games) == GAMES and reading.paths == []


@pytest.mark.parametrize("kind", ["pgn", "lichess", "chess.com", "records", "xlsx", "parquet"])
@quick
@given(share=st.floats(0.2, 0.98))
def test_a_cut_file_is_refused_unless_it_ends_between_games(tmp_path, kind, share):
    whole = WRITERS[kind](GAMES)
    cut = whole[: int(share * len(whole))]
    if cut.rstrip().endswith((b" 1-0", b" 0-1", b" 1/2-1/2")) or whole[len(cut) :].strip(
        b"\n"
    ).startswith(b'{"createdAt'):
        games = rows(load_games(saved(tmp_path, cut)))
        assert games == GAMES[: len(games)]
    else:
        with pytest.raises(InputError, match="games"):
            load_games(saved(tmp_path, cut))


TRF = as_trf(["Ann", "Bo", "Cy", "Di"], [[(1, 4, "1", "0"), (2, 3, "=", "=")]])
BROKEN = {
    "is empty": [b"", b"\xef\xbb\xbf \r\n", gzip.compress(b"")],
    "a PDF": [b"%PDF-1.7\n"],
    "a picture": [b"\x89PNG\r\n\x1a\n"],
    "neither text nor": [bytes(range(256)) * 9, b"\x7fELF\x02\x01\x01" + bytes(500)],
    "a web page": [b"<!DOCTYPE html><p>Sign in"],
    "no header that names": [
        b"Dear Ann,\nsee you on Monday.\n",
        b"2024-01-31,Ann,Bo,1-0\n",
        b'{"a": 1}',
    ],
    "holds no games": [b'{"games": []}', b"[]"],
    "Found no games": [zipped({"a.jpg": "x", "b.doc": "y"}), zipped({})],
    "not a workbook": [zipped({"[Content_Types].xml": "<a/>", "word/document.xml": "<a/>"})],
    "line 3: .*cut short": [b"date,white,black,result\n2024-01-31,Ann,Bo,1-0\n2024-01-31,Ann,B"],
    "line 2: .*quote is left open": [b'white,black,result\nAnn,"Bo,1-0\nCy,Di,0-1\nAnn,Di,0-1\n'],
    "line 4: .*who has no line": [TRF.rpartition("001")[0].encode()],
    "line [47]: .*cut short": [TRF[:-3].encode(), TRF[:-30].encode()],
    "nested too deeply": [b"[" * 100_000, b'{"a":' * 5000 + b"1" + b"}" * 5000],
    "packed more than": [gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"x"))))],
    "never closed": [(as_pgn(GAMES[:1], ["{oops"]) + as_pgn(GAMES[1:2])).encode()],
}


@pytest.mark.parametrize("message", BROKEN)
def test_broken_files_get_a_message(tmp_path, message):
    for content in BROKEN[message]:
        with pytest.raises(InputError, match=message) as error:
            load_games(path := saved(tmp_path, content))
        assert str(path) in str(error.value)


def test_bombs_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FREE_EXPANSION_BYTES", 1 << 20)
    flood = b"white,black,result\n" + b"Ann,Bo,1-0\n" * 400_000
    for bomb in (gzip.compress(flood), zipped({"a.csv": flood})):
        with pytest.raises(InputError, match="unpacks to over"):
            load_games(saved(tmp_path, bomb))
    book = openpyxl.Workbook()
    for step in range(1, 8000):
        book.active.cell(step, step, "far")
    book.save(tmp_path / "far.xlsx")
    with pytest.raises(InputError, match="a sheet of over"):
        load_games(tmp_path / "far.xlsx")


@quick
@given(
    games=some_games,
    oddity=st.sampled_from(["", "\r\n", "Round 2\r\n", ",,,\r\n", '"a\nb",,,\r\n']),
)
def test_the_quick_csv_reader_agrees_with_the_careful_one(tmp_path, monkeypatch, games, oddity):
    path = saved(tmp_path, "Title\r\n" + as_csv(games) + oddity + as_csv(games))
    careful = load_games(path, repeats="keep")
    with monkeypatch.context() as patch:
        patch.setattr(delimited, "QUICK_FROM_BYTES", 1)
        patch.setattr(streams, "BLOCK_BYTES", 150)
        pd.testing.assert_frame_equal(load_games(path, repeats="keep"), careful)
        with pytest.raises(InputError, match=f"line {len(games) + 2}: '2-7' is not a result"):
            load_games(saved(tmp_path, as_csv(games) + "2024-01-31,Ann,Bo,2-7\r\n"))
    assert rows(careful) == games * 2


def pgn_game(moves="1. e4 e5 1-0", **tags):
    tags = {"White": "Ann", "Black": "Bo", "Result": "1-0"} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n"


def test_a_withdrawal_without_moves_gets_a_question(tmp_path):
    missed = "".join(pgn_game("1-0", White=name) for name in ("Cy", "Di", "Ed"))
    path = saved(tmp_path, pgn_game() * 4 + missed)
    with pytest.raises(InputError, match="'Bo' lost 3 .* --moveless played or --moveless forfeit"):
        read_games(path)
    assert [len(load_games(path, moveless=word)) for word in ("played", "forfeit")] == [7, 4]


def test_unplayed_games_in_pgn(tmp_path):
    played = pgn_game(Termination="Time forfeit") + pgn_game("1. e4 {Black forfeits on time} 1-0")
    played += pgn_game("{A long preface.} 1. d4 1-0") + pgn_game("1-0", PlyCount="80")
    unplayed = (
        pgn_game("1-0") + pgn_game("{no show, e4 was not played} 1-0") + pgn_game(Result="+/-")
    )
    path = saved(tmp_path, played + unplayed + pgn_game("1. e4 *", Result="*"))
    reading = read_games(path)
    assert len(reading.games) == 5 and "--moveless forfeit" in reading.notes[0]
    reading = read_games(path, moveless="forfeit")
    assert len(reading.games) == 4 and reading.skipped == {"unfinished": 1, "forfeit": 3}
    results_only = (
        pgn_game("1-0") * 3 + pgn_game("{forfeit} 1-0") + pgn_game("1-0", Termination="forfeit")
    )
    assert read_games(saved(tmp_path, results_only)).skipped == {"forfeit": 2}
    assert len(load_games(saved(tmp_path, pgn_game("").replace("\n\n", "") * 3))) == 3


@pytest.mark.parametrize(
    "tags, time, precision",
    [
        ({"Date": "1972.??.??"}, "1972-07-01", "year"),
        ({"Date": "1972.09.??"}, "1972-09-15", "month"),
        ({"Date": "2023.02.30"}, "2023-02-15", "month"),
        ({"Date": "????.??.??", "EventDate": "2020.05.04"}, "2020-05-04", "none"),
        ({"UTCDate": "2020.08.15", "UTCTime": "19:20:23"}, "2020-08-15 19:20:23", "day"),
        (
            {"Date": "1972.07.11", "UTCDate": "2020.08.15", "UTCTime": "19:20:23"},
            "1972-07-11",
            "day",
        ),
        ({"Date": "2020.7.30", "Time": "9:05:04"}, "2020-07-30 09:05:04", "day"),
    ],
)
def test_pgn_dates(tmp_path, tags, time, precision):
    [game] = load_games(saved(tmp_path, pgn_game(**tags))).itertuples()
    assert (game.time, game.date_precision) == (pd.Timestamp(time), precision)


def test_chess_com_ratings_are_moved_to_before_the_game(tmp_path):
    def game(day, opponent, own, theirs):
        tags = {"Date": f"2024.01.{day}", "Termination": "Ann won by checkmate"}
        return pgn_game(Black=opponent, WhiteElo=own, BlackElo=theirs, TimeControl="600", **tags)

    games = load_games(saved(tmp_path, game(12, "Cy", 1516, 1492) + game(11, "Bo", 1508, 1400)))
    assert games.loc[0, ["white_elo", "black_elo"]].tolist() == [1508, 1500]
    assert games.loc[1, ["white_elo", "black_elo"]].isna().all()


def test_lichess_statuses(tmp_path):
    players = {"white": {"user": {"name": "ann"}}, "black": {"user": {"name": "bo"}}}
    records = [
        {"status": status, "players": players} for status in ("aborted", "started", "outoftime")
    ]
    records += [{"status": "noStart", "winner": "white", "players": players}]
    records += [{"status": "mate", "winner": "white", "players": players | {"black": {}}}]
    reading = read_games(saved(tmp_path, json.dumps(records)))
    assert list(reading.games.score) == [0.5]
    assert reading.skipped == {"unfinished": 2, "forfeit": 1, "nameless": 1}


def test_crosstables(tmp_path):
    swiss = "Open\nRk.;SNo;Name;1.Rd;2.Rd\n1;3;Cy;1b1;2w½\n2;1;Ann;3w0;-1\n;2;Bo;-1;3b½\n"
    games = load_games(saved(tmp_path, swiss)).sort_values("round")
    assert games[["white", "black", "score"]].values.tolist() == [
        ["Ann", "Cy", 0],
        ["Cy", "Bo", 0.5],
    ]
    with pytest.raises(InputError, match="do not match its rows"):
        load_games(saved(tmp_path, swiss.replace("3w0", "2w0")))


def test_the_wild_files_give_their_manifest(real_data):
    folder = real_data("../wild")
    for file in pd.read_csv(folder / "MANIFEST.tsv", sep="\t").itertuples():
        unplayed = file.moveless if file.moveless < file.finished else 0
        moveless = "forfeit" if unplayed else None
        reading = read_games(
            folder / file.file, chess_variant="all", moveless=moveless, include_casual=True
        )
        missing = [
            expected - (reading.games.score == score).sum()
            for score, expected in [(1, file.white_wins), (0.5, file.draws), (0, file.black_wins)]
        ]
        assert min(missing) >= 0 and sum(missing) == unplayed + file.nameless, file.file
        assert reading.skipped.get("unfinished", 0) == file.unfinished_or_other, file.file


def test_a_trf_game_told_in_two_ways_is_skipped_with_a_note(tmp_path):
    text = as_trf(["Ann", "Bo", "Cy", "Di"], [[(1, 2, "1", "1"), (3, 4, "=", "=")]])
    reading = read_games(saved(tmp_path, text))
    assert reading.skipped == {"irregular": 1} and "line 4" in reading.notes[0]


@pytest.mark.parametrize("quotes", ["“”", "„“", "''", ("", ""), '"”'])
@pytest.mark.parametrize("place", range(3))
def test_a_game_typed_with_other_quotes_is_not_lost(tmp_path, quotes, place):
    game = '[White "Ann O\'Lee"]\n[Black "Bo"]\n[Result "1-0"]\n\n1. e4 1-0\n\n'
    games = [game] * 2
    games.insert(place, game.replace(' "', " " + quotes[0]).replace('"]', quotes[1] + "]"))
    assert list(load_games(saved(tmp_path, "".join(games).encode())).white) == ["Ann O'Lee"] * 3
