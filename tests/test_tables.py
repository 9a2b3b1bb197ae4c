"""A table saved in any ordinary way gives the games of the clean one."""

import csv
import io
from datetime import date, datetime, time

import openpyxl
import pandas as pd
import pytest

from chessrank.data.loading import load_games, read_games
from chessrank.runtime.errors import InputError

HEADER = ["date", "white", "black", "result"]
ROWS = [
    ["2024-01-31", "Müller, Jörg", "Ann Lee", "1-0"],
    ["2024-02-01", "Ann Lee", "NA", "1/2-1/2"],
    ["2024-03-05", "NA", "Müller, Jörg", "0-1"],
]
DAYS = [date.fromisoformat(row[0]) for row in ROWS]
EXPECTED = [
    (pd.Timestamp(day), *row[1:3], score)
    for day, row, score in zip(DAYS, ROWS, [1, 0.5, 0], strict=True)
]


def text_of(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def core(games):
    return list(games[["time", "white", "black", "score"]].itertuples(index=False, name=None))


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "club.csv"
        path.write_text(
            content if isinstance(content, str) else text_of(content), "utf-8", newline=""
        )
        return read_games(path, **options)

    return read


def with_column(position, values, *headings):
    cells = [headings or HEADER[position : position + 1]]
    cells += [value if isinstance(value, tuple) else (value,) for value in values]
    return [
        [*row[:position], *new, *row[position + 1 :]]
        for row, new in zip([HEADER, *ROWS], cells, strict=True)
    ]


CLEAN = text_of([HEADER, *ROWS])
SAVED = {
    "semicolons": text_of([HEADER, *ROWS], delimiter=";"),
    "tabs": text_of([HEADER, *ROWS], delimiter="\t"),
    "spaces": text_of([HEADER, *ROWS], delimiter=" "),
    "all quoted": text_of([HEADER, *ROWS], quoting=csv.QUOTE_ALL),
    "space after separator": text_of([HEADER, *ROWS], quoting=csv.QUOTE_ALL).replace('","', '", "'),
    "old Mac": CLEAN.replace("\r\n", "\r"),
    "no last line end": CLEAN.strip(),
    "sep line": "sep=;\n" + text_of([HEADER, *ROWS], delimiter=";"),
    "title": "Club games, White against Black\nExported:,2024-12-31\n,,,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
    "Markdown": "".join(f"| {' | '.join(row)} |\n" for row in [HEADER, ["---"] * 4, *ROWS]),
    "empty rows": [HEADER, [], ROWS[0], [""] * 4, ["  "], *ROWS[1:], [""] * 6],
    "header again": [HEADER, ROWS[0], HEADER, *ROWS[1:]],
    "footer": [HEADER, *ROWS, ["Total", "", "", "1.5"], ["Entered by Ann"], ["Saved", "today"]],
    "columns reversed": [row[::-1] for row in [HEADER, *ROWS]],
    "other columns": [["", *HEADER, "notes"], *([7, *row, "two\nlines, and 1-0"] for row in ROWS)],
    "capitals": [[" DATE ", "White Player", "Player (Black)", "RESULT:"], *ROWS],
    "German": [["Datum", "Weiß", "Schwarz", "Ergebnis"], *ROWS],
    "French": [["Date", "Blancs", "Noirs", "Résultat"], *ROWS],
    "Russian": [["Дата", "Белые", "Чёрные", "Результат"], *ROWS],
    "decomposed accents": CLEAN.replace("ü", "u\u0308").replace("Ann Lee", " Ann\u00a0Lee"),
    "decimal comma": text_of(with_column(3, ["1,0", "0,5", "0,0"]), delimiter=";"),
    "halves": with_column(3, ["1 – 0", "½ - ½", "0:1"]),
    "words": with_column(3, ["White wins", "DRAW", "black"]),
    "signed": with_column(3, [1, 0, -1]),
    "coupon": with_column(3, [1, "X", 2]),
    "results turned into dates": with_column(3, ["Jan-00", "02-Jan", "0-1"]),
    "results turned into times": with_column(3, ["01:00", "½:½", "00:01"]),
    "two scores": with_column(3, [(1, 0), ("½", "½"), (0, 1)], "White score", "Black score"),
    "winner's name": with_column(3, ["Jörg Müller", "draw", "müller, jörg"], "Winner"),
    "winner's name as result": with_column(3, ["Müller, Jörg", "draw", "Müller, Jörg"]),
    "winner and status": with_column(
        3, [("white", "mate"), ("", "stalemate"), ("black", "resign")], "winner", "status"
    ),
    "result from one player's side": with_column(
        3, [("win", "white"), ("draw", "draw"), ("win", "black")], "result", "winner"
    ),
    "running points": with_column(
        3, [(0, "1-0", 1), (1, "½-½", 0), (2.5, "0-1", 1)], "White pts", "Result", "Black pts"
    ),
    "date in parts": with_column(
        0, [(d.year, d.month, d.day) for d in DAYS], "Year", "Month", "Day"
    ),
    "serial dates": with_column(0, [(day - date(1899, 12, 30)).days for day in DAYS]),
    "Unix time": with_column(0, [(day - date(1970, 1, 1)).days * 86_400 for day in DAYS]),
    "German months": with_column(0, ["31. Januar 2024", "1. Feb. 2024", "Di, 5. März 2024"]),
    "Spanish months": with_column(
        0, ["31 de enero de 2024", "1-feb-24", "martes, 5 de marzo de 2024"]
    ),
    "offsets": with_column(
        0, ["2024-01-31T02:00+02:00", "2024-01-31 18:30:00 -0530", "2024-03-05T00:00Z"]
    ),
} | {
    form: with_column(0, [day.strftime(form) for day in DAYS])
    for form in [
        "%d/%m/%Y",
        "%m/%d/%y",
        "%d.%m.%y",
        "%Y%m%d",
        "%b %d, %Y",
        "%m/%d/%Y 12:00 AM",
        "%y-%m-%d",
    ]
}


@pytest.mark.parametrize("way", SAVED)
def test_same_games_as_the_clean_table(read, way):
    reading = read(SAVED[way], **{"date_order": "ymd"} if way == "%y-%m-%d" else {})
    assert core(reading.games) == EXPECTED and not reading.skipped
    assert list(reading.games) == list(read(CLEAN).games)


def test_an_ambiguous_date_needs_the_option(read):
    table = with_column(0, ["01/01/2024", "01/02/2024", "05/03/2024"])
    with pytest.raises(
        InputError, match="line 3: the date '01/02/2024' is ambiguous.*--date-order"
    ):
        read(table)
    assert list(read(table, date_order="dmy").games.time.dt.month) == [1, 2, 3]
    assert list(read(table, date_order="mdy").games.time.dt.month) == [1, 1, 5]
    with pytest.raises(InputError, match="ambiguous.*ymd"):
        read(SAVED["%y-%m-%d"])


@pytest.mark.parametrize(
    "table, message",
    [
        (
            with_column(0, ["31/01/2024", "02/28/2024", "30/01/2024"]),
            "line 3: '02/28/2024' is not a date",
        ),
        (with_column(0, ["2024-01-31", "2024-13-30", ""]), "line 3: '2024-13-30' is not a date"),
        (with_column(0, ["2024-01-31", "3 May", ""]), "line 3: '3 May' is not a date"),
        (with_column(0, ["2024-01-31", "0224-01-31", ""]), "line 3: '0224-01-31' is not a date"),
        (with_column(3, ["1-0", "1-1", "0-1"]), "line 3: '1-1' is not a result"),
        (with_column(3, [1, 0, 2]), "line 4: '2' is not a result"),
        (with_column(3, [(1, 0), (1, 1), (0, 1)], "Score W", "Score B"), "line 3: '1' with '1'"),
        (with_column(3, ["white", "", "black"], "winner"), "line 3: there is no winner"),
        (with_column(3, ["white", "Cy", "draw"], "winner"), "line 3: 'Cy' is not a result"),
        (CLEAN.replace('"', ""), "line 2: the row has 5 cells"),
        ([row[:3] for row in [HEADER, *ROWS]], "line 1: found no result column"),
        (ROWS, "--columns white=2,black=3,result=4,date=1"),
    ],
)
def test_what_cannot_be_read_names_its_line(read, table, message):
    with pytest.raises(InputError, match=f"club.csv.*{message}"):
        read(table)


def test_columns_by_option(read):
    odd = [["Tag", "Erster", "Zweiter", "Ausgang"], *ROWS]
    assert core(read(odd, columns="white=erster,black=Zweiter,result=4").games) == EXPECTED
    numbers = {"date": 1, "white": 2, "black": 3, "result": 4}
    assert (
        core(read(odd, columns=numbers).games)
        == core(read(ROWS, columns=numbers).games)
        == EXPECTED
    )
    with pytest.raises(InputError, match="no column 'Dritter'"):
        read(odd, columns=["white=Erster", "black=Dritter", "result=Ausgang"])
    with pytest.raises(InputError, match="Did you mean 'white'"):
        read(odd, columns="wite=1")


def test_every_row_is_rated_or_has_a_reason(read):
    pairs = [
        ("Bo", "1-0"),
        ("Bo", "1-0 (time)"),
        ("Bo", ""),
        ("Bo", "*"),
        ("BYE", "1"),
        ("", "bye"),
    ]
    pairs += [
        ("Bo", "+/-"),
        ("Bo", "0-0"),
        ("Bo", "½-0"),
        ("", "1-0"),
        ("NN", "0-1"),
        ("ANN", "1-0"),
    ]
    reading = read([HEADER[1:], *(["Ann", *pair] for pair in pairs)])
    assert len(reading.games) == 2
    assert reading.skipped == {
        "unfinished": 2,
        "bye": 2,
        "forfeit": 2,
        "irregular": 1,
        "nameless": 2,
        "self": 1,
    }


def test_a_pairing_list_with_a_section_for_each_round(read):
    header = ["Bo.", "No.", "Name", "Rtg", "Pts.", "Result", "Pts.", "Name", "Rtg", "No."]
    table = [
        ["Round 1 on 2024/01/31 at 18:00"],
        header,
        [1, 1, "Ann", 1500, 0, "1 - 0", 0, "Bo", 0, 2],
    ]
    table += [
        ["Round 2 on 2024/02/07 at 18:00"],
        header,
        [1, 2, "Bo", 0, 0, "½ - ½", 1, "Ann", 1500, 1],
    ]
    games = read(table).games
    assert core(games) == [
        (pd.Timestamp("2024-01-31"), "Ann", "Bo", 1),
        (pd.Timestamp("2024-02-07"), "Bo", "Ann", 0.5),
    ]
    assert list(games["round"]) == [1, 2] and games.black_elo.isna().tolist() == [True, False]


def test_tables_from_one_players_side(read):
    log = [["Player", "Opponent", "Colour", "Result", "Opponent rating"]]
    log += [
        ["Ann", "Bo", "black", "won", 1400],
        ["Ann", "Cy", "B", "1-0", 1600],
        ["Ann", "Di", "w", "0", 1700],
    ]
    games = read(log).games
    assert [game[1:] for game in core(games)] == [
        ("Bo", "Ann", 0),
        ("Cy", "Ann", 1),
        ("Ann", "Di", 0),
    ]
    assert list(games.white_elo[:2]) == [1400, 1600]
    ladder = read([["Winner", "Loser"], ["Ann", "Bo"], ["Cy", "Bo"]])
    assert [game[1:] for game in core(ladder.games)] == [("Ann", "Bo", 1), ("Bo", "Cy", 0)]
    assert not ladder.games.colours_known.any()


def test_the_kaggle_layout_and_a_time_column(read):
    games = read(
        '"Month #","White Player #","Black Player #","Score"\n1,73,1246.0,0.5\n100,1246,7,1\n'
    ).games
    assert core(games) == [(1, "73", "1246", 0.5), (100, "1246", "7", 1)]
    for value, clock, speed in [("18:30", 18, "unknown"), ("15+10", 0, "rapid")]:
        [game] = read([[*HEADER, "Time"], [*ROWS[0], value]]).games.itertuples()
        assert (game.time.hour, game.speed) == (clock, speed)


def test_a_workbook_as_people_keep_it(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Member", "Phone"])
    for title, rows in {
        "Round 1": [
            [datetime(2024, 1, 31), "Ann", "Bo", datetime(2000, 1, 1)],
            [None, "Cy", 7, datetime(2024, 1, 2)],
        ],
        "Round 2": [[date(2024, 2, 7), "Bo", "Cy", time(0, 1)]],
        "Old": [[date(2020, 2, 7), "Bo", "Cy", 1]],
    }.items():
        sheet = book.create_sheet(title)
        for row in [["Club ladder"], [], HEADER, *rows]:
            sheet.append(row)
    book["Round 1"].merge_cells("A4:A5")
    book["Old"].sheet_state = "hidden"
    book.save(path := tmp_path / "club.xlsx")
    games = load_games(path)
    assert [game[1:] for game in core(games)] == [
        ("Ann", "Bo", 1),
        ("Cy", "7", 0.5),
        ("Bo", "Cy", 0),
    ]
    assert list(games["round"]) == [1, 1, 2] and list(games.date_precision) == ["day"] * 3
    assert list(load_games(path, sheet="old").time.dt.year) == [2020]
    with pytest.raises(InputError, match="has no sheet 'Round 3'"):
        load_games(path, sheet="Round 3")


def test_a_frame_keeps_its_other_columns_and_is_not_changed():
    frame = pd.DataFrame(
        {
            "White": [1, 2, "x"],
            "Black": [2.0, 1.0, 1.0],
            "Score": [1, None, 0.5],
            "moves": [30, 40, 50],
        },
        index=pd.date_range("2024-01-31 01:00", periods=3, tz="Europe/Oslo"),
    )
    before = frame.copy()
    games = load_games(frame)
    assert core(games) == [
        (pd.Timestamp("2024-01-31"), "1", "2", 1),
        (pd.Timestamp("2024-02-02"), "x", "1", 0.5),
    ]
    assert list(games.moves) == [30, 50] and frame.equals(before)


def test_won_and_lost_in_one_players_log(read):
    log = [["White", "Black", "Result", "Color"]]
    log += [["Ann", "Bo", "win", "white"], ["Cy", "Ann", "win", "black"]] * 2
    assert [game[1:] for game in core(read(log).games)[:2]] == [("Ann", "Bo", 1), ("Cy", "Ann", 0)]
    with pytest.raises(InputError, match="line 3: 'win' may be White's result or that of 'Ann'"):
        read([row[:3] for row in log])


def test_numbers_as_spreadsheets_write_them(read):
    table = [[*HEADER[1:], "WhiteElo", "BlackElo", "WhiteFideId"]]
    table += [["1,246", "7.3E+01", 1, "1.850E+03", "2 100", "1.503.014"]]
    [game] = read(table).games.itertuples()
    assert (game.white, game.black, game.white_fide_id) == ("1246", "73", "1503014")
    assert (game.white_elo, game.black_elo) == (1850, 2100)


def test_frames_of_categories_and_periods():
    names = pd.Categorical(["Ann", "Bo", None], categories=["Bo", "Unused", "Ann"])
    months = pd.period_range("2024-01", periods=3, freq="M")
    frame = pd.DataFrame({"date": months, "white": names, "black": "Cy", "result": 1})
    reading = read_games(frame)
    assert list(reading.games.white) == ["Ann", "Bo"] and reading.skipped == {"nameless": 1}
    assert list(reading.games.date_precision) == ["month"] * 2


@pytest.mark.parametrize("gap", ["", '"', "ditto"])
def test_a_date_written_once_holds_for_the_rows_below(read, gap):
    rows = [[day, *row[1:]] for row in ROWS for day in (row[0], gap)]
    assert core(read([HEADER, *rows]).games) == [game for game in EXPECTED for _ in range(2)]


def test_a_missing_date_among_repeated_ones_stays_unknown(read):
    games = read([HEADER, ROWS[0], ROWS[0], ROWS[1], *[["", *ROWS[2][1:]]] * 2]).games
    assert list(games.date_precision) == ["day"] * 3 + ["none"] * 2


def test_ratings_after_names_are_ratings(read):
    rows = [["Ann Lee (1850)", "Berg, Bo (unr.)", "1-0"], ["Berg, Bo [990]", "Ann Lee (1862)", "="]]
    games = read([HEADER[1:], *rows]).games
    assert list(games.white) == list(games.black)[::-1] == ["Ann Lee", "Berg, Bo"]
    assert list(games.white_elo) == [1850, 990]
    engines = read([HEADER[1:], ["Maia (1500)", "Maia (1900)", "0-1"]]).games
    assert list(engines.black) == ["Maia (1900)"]


def test_parquet_with_lists_and_records_in_other_columns(tmp_path):
    games = pd.DataFrame({"White": ["Ann"], "Moves": [["e4"]], "Black": "Bo", "Result": "0-1"})
    games.assign(Opening_info=[{"eco": "C20"}]).to_parquet(tmp_path / "games.parquet")
    assert list(read_games(tmp_path / "games.parquet").games.score) == [0]
