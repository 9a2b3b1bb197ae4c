"""A random event, written as each program writes it, reads back as its games."""

import quopri
import random
from collections import Counter

import pytest

from chessrank.data.loading import read_games
from chessrank.runtime.errors import InputError

NAMES = ["Tarn, Ivo", "Bell, Una", "Kemp, Oz", "Holt, Jan", "White, Tom", "Réti, Rae"]
ROUNDS = [[(0, 5), (1, 4), (2, 3)], [(5, 3), (4, 2), (0, 1)], [(1, 5), (2, 0), (3, 4)]]
ROUNDS += [[(5, 4), (0, 3), (1, 2)], [(2, 5), (3, 1), (4, 0)]]
POINTS = {1: "1", 0.5: "½", 0: "0"}
SIGNS, LETTERS = {1: "+", 0.5: "=", 0: "-"}, {1: "W", 0.5: "D", 0: "L"}


@pytest.fixture(params=range(3))
def event(request):
    """Round, White, Black and White's score for each game of a round robin."""
    scores = random.Random(request.param)
    return [
        (number, white, black, scores.choice([1, 0.5, 0]))
        for number, boards in enumerate(ROUNDS, 1)
        for white, black in boards
    ]


@pytest.fixture
def read(tmp_path):
    def read(text, **options):
        (path := tmp_path / "open.txt").write_text(text, "utf-8")
        return read_games(path, **options)

    return read


def seen_by(player, event):
    """The opponent's number, whether the player had White, and their score, round by round."""
    return [
        (black + 1, True, score) if white == player else (white + 1, False, 1 - score)
        for _, white, black, score in event
        if player in (white, black)
    ]


def assert_same(reading, event, colours, rounds=True):
    def key(round_, white, black, score):
        turn = not colours and white > black
        return round_ * rounds, *((black, white, 1 - score) if turn else (white, black, score))

    games = reading.games
    assert ("round" in games) == rounds and not reading.skipped
    assert set(games.get("colours_known", [True])) == {colours}
    numbers = games.get("round", [0] * len(games))
    assert Counter(map(key, numbers, games.white, games.black, games.score)) == Counter(
        key(number, NAMES[white], NAMES[black], score) for number, white, black, score in event
    )


def as_text(rows, separator=";"):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def as_aligned(rows):
    widths = [max(len(str(row[at])) for row in rows) for at in range(len(rows[0]))]
    return "Spring open 2024\n\n" + as_text(
        (map(str.ljust, map(str, it), widths) for it in rows), "  "
    )


def as_page(rows, title=""):
    cells = "".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in rows)
    menu = "<table><tr><td>Lists<td><a href=x>Ranking</a><tr><td>Print<td>Excel</table>"
    return (
        "<!-- saved from a browser -->\n<!DOCTYPE html><script>var a = '<table>'</script>"
        f"<table><tr><td><h2>Spring open</h2>{menu}"
        f"<tr><td><h4>{title}</h4><table>{cells}</table></table>"
    )


NOTATIONS = {
    "Chess-Results": lambda to, white, score: f"{to}{'bw'[white]}{POINTS[score]}",
    "in German": lambda to, white, score: f"{to}{'sw'[white]}{POINTS[score]}",
    "in Spanish": lambda to, white, score: f"{to}{'nb'[white]}{POINTS[score]}",
    "Vega": lambda to, white, score: f"{SIGNS[score]}{'BW'[white]}{to}",
    "colour last": lambda to, white, score: f"{SIGNS[score]} {to}{'NB'[white]}",
    "no colours, letters": lambda to, white, score: f"{LETTERS[score]}{to}",
    "no colours, signs": lambda to, white, score: f"{SIGNS[score]}{to}",
    "no colours, Swiss Perfect": lambda to, white, score: f"{to}:{LETTERS[score]}",
}


def swiss(event, write):
    return [["No", "Name", "Rtg", "Pts", 1, 2, 3, 4, 5, "+/-"]] + [
        [at + 1, name, 1500 + at, 2.5, *(write(*game) for game in seen_by(at, event)), "±0"]
        for at, name in enumerate(NAMES)
    ]


@pytest.mark.parametrize("layout", [as_text, as_aligned, as_page])
@pytest.mark.parametrize("notation", NOTATIONS)
def test_swiss_crosstables(read, event, notation, layout):
    reading = read(layout(swiss(event, NOTATIONS[notation])))
    assert_same(reading, event, colours=not notation.startswith("no colours"))
    assert reading.games.white_elo.between(1500, 1505).all()


def us_chess(event):
    lines = [" Pair | Player Name |Total|" + "Round|" * 5]
    lines += [" Num | USCF ID / Rtg (Pre->Post) | Pts |" + "".join(f" {n} |" for n in range(1, 6))]
    for at, name in enumerate(NAMES):
        games = seen_by(at, event)
        lines += ["-" * 60, f" {at + 1} | {name} |2.5 |"]
        lines[-1] += "".join(f"{LETTERS[score]} {to:3}|" for to, _, score in games)
        lines += [f" XX | 9000000{at} / R: {990 + at:4}P12->1600P17 |N:4 |"]
        lines[-1] += "".join(f"{'BW'[white]}    |" for _, white, _ in games)
        lines += ["    |            Q: 1200   ->1210 |    |" + "     |" * 5]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("wrapper", ["{}", "<html><body><pre>{}</pre>"])
def test_us_chess_crosstables(read, event, wrapper):
    reading = read(wrapper.format(us_chess(event)))
    assert_same(reading, event, colours=True)
    assert reading.games.white_elo.between(990, 995).all()


def test_a_us_chess_colour_line_is_no_header(read):
    text = "No | Name | Pts | R1 | R2 |\n"
    text += "1 | ANN | 1.5 |W  2|D  2|\nXX | 90000001 / R: 1500 ->1500 | |W|B|\n"
    text += "2 | BO | 0.5 |L  1|D  1|\nXX | 90000002 / R: Unrated->1400 | |B|W|\n"
    games = read(text).games
    assert games[["white", "black", "score"]].values.tolist() == [
        ["ANN", "BO", 1],
        ["BO", "ANN", 0.5],
    ]


def test_names_under_an_unknown_heading(read, event):
    rows = swiss(event, NOTATIONS["Vega"])
    rows[0] = ["Sija", "Pelaaja", "Selo", "P", *(f"K{n}" for n in range(1, 6)), "Muutos"]
    assert_same(read(as_text(rows)), event, colours=True)
    with_clubs = as_text([row[0], "Rooks", *row[1:]] for row in rows)
    reading = read(with_clubs, columns="player=Pelaaja,player_elo=Selo")
    assert_same(reading, event, colours=True)
    assert reading.games.white_elo.min() == 1500


def test_grids_one_below_another(read):
    text = "Group A\n;Ann;Bo\nAnn;;1\nBo;0;\n\nGroup B\n;Cy;Di;Ed\nCy;x;1;½\nDi;0;x;1\nEd;½;0;x\n"
    assert len(read(text).games) == 4


def test_sections_are_numbered_apart(read, event):
    reserves = us_chess(event).replace(", ", ", Old ").replace("9000000", "8000000")
    games = read(f"Section 1\n{us_chess(event)}\nSection 2\n{reserves}", repeats="keep").games
    assert (
        len(games) == 30
        and (games.white.str.contains("Old") == games.black.str.contains("Old")).all()
    )


@pytest.mark.parametrize(
    "cells",
    [["W2", "X3", "L1", "H", "B", "F1"], ["+W2", "+F3", "-B1", "=HPB", "+BYE", "-F1"]]
    + [["2w1", "3b+", "1b0", "-½", "-1", "1w-"]],
)
def test_forfeits_and_byes(read, cells):
    rows = [[at + 1, name, *cells[2 * at : 2 * at + 2]] for at, name in enumerate(NAMES[:3])]
    reading = read(as_text([["No", "Name", "R1", "R2"], *rows]))
    assert len(reading.games) == 1 and reading.skipped == {"bye": 2, "forfeit": 1}


def grid(event, headings, diagonal="*", write=POINTS.get, gap=" "):
    def cell(player, other):
        return gap.join(write(score) for to, _, score in seen_by(player, event) if to == other + 1)

    return [["", "Name", *headings, "Pts"]] + [
        [at + 1, name, *(diagonal if to == at else cell(at, to) for to in range(6)), "2,5"]
        for at, name in enumerate(NAMES)
    ]


@pytest.mark.parametrize("layout", [as_text, as_page])
@pytest.mark.parametrize("headings", [range(1, 7), NAMES, [name[:2] for name in NAMES]])
def test_round_robin_grids(read, event, headings, layout):
    assert_same(read(layout(grid(event, headings))), event, colours=False, rounds=False)


def test_other_kinds_of_grid(read, event):
    twice = event + [(number + 5, black, white, 1.0) for number, white, black, _ in event]
    upper = grid(event, NAMES, "")
    upper[1:] = [[*row[:2], *[""] * at, *row[2 + at :]] for at, row in enumerate(upper[1:])]
    for text, games in [
        (
            as_text(row[1:] for row in grid(event, NAMES, "X", "{:g}".format)).replace("Name", ""),
            event,
        ),
        (
            as_text(grid(event, range(1, 7), "-", lambda it: f"{POINTS[it]}-{POINTS[1 - it]}")),
            event,
        ),
        (as_aligned(grid(event, range(1, 7))), event),
        (as_text(upper), event),
        (as_text([upper[0], ["---"] * 9, *upper[1:]], " | "), event),
        (as_text(grid(twice, range(1, 7), "**", gap="")), twice),
        (as_text(grid(twice, range(1, 7), "* *")), twice),
    ]:
        assert_same(read(text), games, colours=False, rounds=False)


def test_a_grid_whose_rows_had_white(read):
    games = read(";Ann;Bo;Cy\nAnn;;1-0;½-½\nBo;1-0;;0-1\nCy;0-1;;\n").games
    assert "colours_known" not in games
    assert sorted(zip(games.white, games.black, games.score, strict=True)) == [
        *[("Ann", "Bo", 1), ("Ann", "Cy", 0.5), ("Bo", "Ann", 1), ("Bo", "Cy", 0), ("Cy", "Ann", 0)]
    ]


def test_one_slip_is_irregular_and_many_are_refused(read, event):
    rows = grid(event, range(1, 7))
    rows[1][3] = rows[2][2] = "1"
    reading = read(as_text(rows))
    assert reading.skipped == {"irregular": 1} and "line 2" in reading.notes[0]
    with pytest.raises(InputError, match="do not match its rows"):
        read(as_text(grid(event, range(1, 7), write=lambda score: "1")))


def test_standings_are_not_games(read):
    for text in [
        "Name;W;D;L\nAnn;1;0;0\nBo;0;1;1\nCy;0;1;0\n",
        "Name;Change\nAnn;+12\nBo;-7\nCy;+3\n",
    ]:
        with pytest.raises(InputError):
            read(text)


@pytest.mark.parametrize("order", [1, -1])
def test_vegas_crosstable_page(read, event, order):
    def boxes(to, white, score):
        both = [
            f'<div class="res">{POINTS[score]}</div>',
            f'<div class="c{"bw"[white]}">{to} </div>',
        ]
        return "".join(both[::order])

    assert_same(read(as_page(swiss(event, boxes), "Cross Table at round 5")), event, colours=True)


def board(white, black, score):
    result = f"{POINTS[score]} - {POINTS[1 - score]}".replace("½", "&frac12;")
    return [
        1,
        white + 1,
        1500,
        "",
        f"<a href=x>{NAMES[white]}</a>",
        result,
        "FM",
        NAMES[black],
        0,
        9,
    ]


HEADER = ["Bo.", "No.", "Rtg", "", "White", "Result", "", "Black", "Rtg", "No."]


def test_a_page_of_all_rounds(read, event):
    rows = []
    for number in range(1, 6):
        rows += [[f"Round {number} on 2024/03/0{number} at 08:30"], HEADER]
        rows += [board(*game[1:]) for game in event if game[0] == number]
    reading = read(as_page(rows).replace("<td>Round", "<td colspan=9>Round"))
    assert_same(reading, event, colours=True)
    games = reading.games
    assert (games.time.dt.day == games["round"]).all() and set(games.event) == {"Spring open"}
    assert not reading.notes


@pytest.mark.parametrize("event", [0], indirect=True)
def test_a_folder_with_a_page_for_each_round(tmp_path, event):
    for number in range(1, 6):
        rows = [HEADER, *(board(*game[1:]) for game in event if game[0] == number)]
        page = as_page(rows, f"Pairing of round {number}")
        (tmp_path / f"pairs{number}.html").write_text(page, "utf-8")
    cards = as_page([["Opponent", "Result"], [NAMES[0], "1"]]) * 2
    (tmp_path / "playercard.html").write_text(cards, "utf-8")
    assert_same(read_games(tmp_path), event, colours=True)
    for rows in (swiss(event, NOTATIONS["Vega"]), grid(event, range(1, 7))):
        (tmp_path / "crosstable.html").write_text(as_page(rows), "utf-8")
        assert read_games(tmp_path).skipped == {"duplicate": len(event)}


def test_a_team_match_shows_colours_by_squares(read):
    def seat(name, style):
        return f'<table><tr><td><div class="Farbe{style}T"></div><td>{name}</table>'

    rows = [["Bo.", "1", "Rooks", "Rtg", "-", "2", "Knights", "Rtg", "2 : 0"]]
    rows += [["1.1", "", seat("Ann", "w"), 1500, "-", "FM", seat("Bo", "s"), 1400, "1 - 0"]]
    rows += [["1.2", "", seat("Cy", "s"), 1300, "-", "", seat("Di", "w"), 1200, "1 - 0"]]
    games = read(as_page(rows)).games
    assert games[["white", "black", "score", "white_elo"]].values.tolist() == [
        ["Ann", "Bo", 1, 1500],
        ["Di", "Cy", 0, 1200],
    ]


def test_a_page_saved_as_a_single_file(read, event):
    page = quopri.encodestring(as_page(swiss(event, NOTATIONS["Chess-Results"])).encode()).decode()
    saved = 'From: <Saved by Blink>\nContent-Type: multipart/related;\n\tboundary="b"\n\n--b\n'
    saved += (
        f"Content-Type: text/html\nContent-Transfer-Encoding: quoted-printable\n\n{page}\n--b--\n"
    )
    assert_same(read(saved), event, colours=True)


def test_a_page_of_endless_spans_is_refused(read):
    with pytest.raises(InputError, match="too large"):
        read("<table>" + "<tr><td colspan=1000 rowspan=60000>a" * 30 + "<tr>" * 300)


def test_pages_whose_headings_say_what_they_show_are_one_event(tmp_path, event):
    pages = {"Cross table": swiss(event, NOTATIONS["Vega"])}
    for number in (1, 2):
        pages[f"Round {number}"] = [HEADER, *(board(*it[1:]) for it in event if it[0] == number)]
    for name, rows in pages.items():
        page = as_page(rows).replace("Spring open", f"Spring open - {name}")
        (tmp_path / f"{name}.html").write_text(page, "utf-8")
    games = read_games(tmp_path).games
    assert len(games) == len(event) and set(games.event) == {"Spring open"}


@pytest.mark.parametrize(
    "page",
    [
        "<table><form><tr><td>White<td>Black<td>Result</tr><font><tr><td>007<td>NA<td>1</table>",
        "<html><body></body></html><table><tr><th>White<th>Black<th>Result<tr><td>007<td>NA<td>1",
        "<table><tr><td>White<td>Black<td>Result<tr><td colspan=50%>007<td><b>NA<br><td>1,0",
    ],
)
def test_untidy_pages_are_read_as_a_browser_shows_them(read, page):
    assert read(page).games[["white", "black", "score"]].values.tolist() == [["007", "NA", 1]]


def test_a_page_that_is_all_comment_has_no_table(read):
    with pytest.raises(InputError, match="no table"):
        read("<!-- cut short")
