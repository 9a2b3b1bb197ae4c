"""A players table is read in any form, settles who is who, and stays private with the games."""

import base64
import pickle
import random
import zipfile

import pandas as pd
import pytest
from openpyxl import Workbook

import chessrank
from chessrank import InputError, load_games, players_table, read_games
from chessrank.cli import main
from chessrank.data.pairings import load_pairings
from chessrank.data.pool import make_pool
from chessrank.data.provenance import provenance_of, table_from_text


def games_of(*names, **columns):
    """A win for each name over one opponent, a week apart."""
    dates = pd.date_range("2025-01-07", periods=len(names), freq="7D")
    games = {"date": dates, "white": names, "black": "Cy Knight", "result": "1-0"}
    return pd.DataFrame(games | columns)


def born(games, table):
    """The known years of birth, by player."""
    return players_table(load_games(games, players=table))["born"].dropna().to_dict()


CLUB = games_of("Renée Rook", "Ben Pawn")
MEMBERS = pd.DataFrame(
    {
        "player": ["Rook, Renée", "BEN PAWN", "Di Absent"],
        "born": [2011, 1970, 1999],
        "rating": [1650, None, 1400],
        "club": ["Eastgate", "Westgate", "Eastgate"],
    }
)
FIDE = [(900001, "Rook, Renée", "wf", 1650, 2011), (900002, "Pawn, Ben", "", 0, 1970)]
FIDE += [(900003, "Absent, Di", "GM", 2500, 0)]
COMBINED = (
    f"{'ID Number':15}{'Name':61}Fed Sex Tit  WTit OTit           FOA SRtng SGm RRtng B-day Flag"
)
SHEET = [
    ["Members, spring"],
    [],
    ["First name", "SURNAME", "Date of birth", "Starting rating"],
    ["Renée", "Rook", "05.03.2011", "1650"],
    [],
    ["Ben ", " Pawn", "31/12/70", "unrated"],
]


def write_table(form, path):
    if form == "workbook":
        book = Workbook()
        book.active.append(["Fixtures"])
        sheet = book.create_sheet()
        for row in SHEET:
            sheet.append(row)
        book.save(path)
    elif form in ("cp1252", "utf-16"):
        separator = ";" if form == "cp1252" else "\t"
        path.write_text("\r\n".join(map(separator.join, SHEET)), encoding=form)
    elif form == "gzip":
        MEMBERS.to_csv(path, index=False, compression="gzip")
    else:
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(f"players_list.{form[:3]}", fide_list(form))
    return path


def fide_list(form):
    if form == "xml":
        player = (
            "<player>\n<fideid>{}</fideid>\n<name>{}</name>\n<title>{}</title>\n"
            "<rapid_rating>1111</rapid_rating><rating>{}</rating>\n<birthday>{}</birthday></player>"
        )
        return f"<playerslist>\n{''.join(player.format(*row) for row in FIDE)}\n</playerslist>"
    header, line = COMBINED, "{:<15}{:61}ENG F   {:29}{:<6}0   1111  {:04}  w"
    if form == "txt of 2011":
        header = f"ID number {'Name':34}TitlFed  July11 GamesBorn  Flag"
        line = "{:>8}  {:34}{:4}ENG  {:<7}   9 {:04}"
    return "\r\n".join([header, *(line.format(*row) for row in FIDE), ""])


@pytest.mark.parametrize(
    "form", ["workbook", "cp1252", "utf-16", "gzip", "txt", "txt of 2011", "xml"]
)
def test_every_form_gives_the_same_facts(tmp_path, form):
    report = read_games(CLUB, players=write_table(form, tmp_path / "members"))
    table = players_table(report.games)
    assert table["born"].dropna().to_dict() == {"Ben Pawn": 1970, "Renée Rook": 2011}
    assert table["rating"].dropna().to_dict() == {"Renée Rook": 1650}
    assert any("Matched 2 of 3 players" in note and "Cy Knight" in note for note in report.notes)
    assert tmp_path / "members" in report.paths


@pytest.mark.parametrize(
    "text, cause",
    [
        ("player,born\nBen Pawn,soon\n", "line 2: the year of birth"),
        ("player,rating\n\nBen Pawn,12\n", "line 3: the rating"),
        ("player,born\nPawn, Ben,1970\n", "line 2: the row has 3 cells"),
        ('player,born\n"Pawn, Ben,1970\nAl,1971\n', "line 2: a quote is left open"),
        ("white,black,result,id\nA,B,1-0,1\n", "not a players table"),
        ("player,born\n", "lists no players"),
        ("player,born\nBen,1970\n", "none of the players, such as 'Ben Pawn'"),
        ("<playerslist><player><name>Al</name></player><play", "cut short"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, text, cause):
    (tmp_path / "members.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_games(CLUB, players=tmp_path / "members.csv")


def test_a_members_list_has_cells_that_say_nothing():
    table = pd.DataFrame(
        {
            "Title": ["Mrs", "M", "fm"],
            "Name": ["Renée Rook", "Ben Pawn", "Cy Knight"],
            "Member no": ["waiting", "waiting", "17"],
            "Date of birth (dd/mm/yyyy)": ["05/03/2011", "", ""],
        }
    )
    assert load_games(CLUB, players=table[:2].assign(id="rooks@example.org")).white.nunique() == 2
    facts = players_table(load_games(CLUB, players=table))
    assert len(facts) == 3 and facts["title"].dropna().to_dict() == {"Cy Knight": "FM"}
    assert facts["born"].dropna().to_dict() == {"Renée Rook": 2011}


def test_pairings_carry_the_rows_of_their_newcomers():
    asked = pd.DataFrame({"white": ["Absent, Di"], "black": "Ben Pawn"})
    pairings = load_pairings(asked, load_games(CLUB), players=MEMBERS)
    assert table_from_text(provenance_of(pairings).players)["born"].to_dict() == {
        "Absent, Di": 1999
    }


def test_an_id_outweighs_the_name():
    table = pd.DataFrame(
        {"name": ["Li, Chao"] * 2, "FIDE ID": [81.0e4, 82e4], "born": [1989, 2005]}
    )
    games = games_of("Li, Chao", "C. Li", "Li, Chao", white_fide_id=[810000, 820000, 830000])
    assert born(games, table) == {"Li, Chao (810000)": 1989, "C. Li": 2005}
    report = read_games(games_of("Chao Li"), players=table)
    assert players_table(report.games)["born"].isna().all()
    assert any("Ambiguous" in note and "Chao Li" in note for note in report.notes)


def test_a_row_that_fits_two_players_goes_to_neither():
    table = pd.DataFrame({"player": ["James, Thomas"], "born": 2011})
    assert born(games_of("Thomas James", "James Thomas"), table) == {}
    twice = pd.DataFrame({"player": "Ben Pawn", "born": [1970, 2011]})
    assert born(CLUB, twice) == {} and born(CLUB, twice.assign(born=1970)) == {"Ben Pawn": 1970}


def test_the_table_joins_and_parts_players():
    one_id = pd.DataFrame({"player": ["Ann Lee", "Ann Berg"], "id": 7})
    assert load_games(games_of("Lee, Ann", "Berg, Ann"), players=one_id).white.nunique() == 1
    for names in (["Renée Rook", "Renee Rook"], ["Rook, Al", "Rook, Alan"]):
        games = games_of(*names, white_elo=1873)
        assert load_games(games).white.nunique() == 1
        parted = load_games(games, players=pd.DataFrame({"player": names}))
        assert list(parted.white) == list(load_games(parted).white) == names


def test_games_that_have_only_ids_take_the_tables_names():
    table = pd.DataFrame({"id": [1, 2, 3], "name": ["Al", "Bo", "Bo"], "born": [2001, 2002, 2003]})
    games = games_of(1, 2, black=3)
    assert born(games, table) == {"Al": 2001, "Bo (2)": 2002, "Bo (3)": 2003}
    assert born(games, table.drop(columns="name")) == {"1": 2001, "2": 2002, "3": 2003}


def test_a_player_is_found_under_the_name_that_an_alias_gives(tmp_path):
    (tmp_path / "aliases").write_text("benny99 = Ben Pawn")
    games = load_games(games_of("benny99"), players=MEMBERS, aliases=tmp_path / "aliases")
    assert players_table(games).loc["Ben Pawn", "born"] == 1970


@pytest.mark.parametrize("seed", range(4))
def test_matching_agrees_with_the_truth_in_any_order(seed):
    rng = random.Random(seed)
    people = [(first, last) for first in ("Ada", "Ben", "Zoë") for last in ("Rook", "de Pawn")]
    forms = ["{} {}", "{1}, {0}", "FM {} {}", "{1},{0}"]
    truth = [rng.randrange(len(people)) for _ in range(20)]
    names = [rng.choice([str, str.upper])(rng.choice(forms).format(*people[p])) for p in truth]
    table = pd.DataFrame([(f"{last}, {first}", 2000 + n) for n, (first, last) in enumerate(people)])
    table = table.set_axis(["Name", "Born"], axis=1).sample(frac=1, random_state=seed)
    games = load_games(games_of(*names), players=table)
    assert list(players_table(games)["born"][games.white]) == [2000 + person for person in truth]
    assert games.white.nunique() == len(set(truth))


def test_a_trf_and_a_pgn_fill_what_the_table_leaves_blank(tmp_path):
    line = "001    {} m{:>3} {:33} 1500 ENG {:11} {:10}  1.0    1     {}"
    lines = [
        line.format(1, "wf", "Rook, Renée", "", "2010/03/05", "2 w 1"),
        line.format(2, "", "Knight, Cy", "", "1988", "1 b 0"),
    ]
    (tmp_path / "open.trf").write_text("\n".join(["012 Open", "042 2025/03/01", *lines]))
    tags = {"Date": "2025.04.01", "White": "Ben Pawn", "Black": "Cy Knight", "WhiteTitle": "IM"}
    pgn = "".join(f'[{tag} "{value}"]\n' for tag, value in tags.items())
    (tmp_path / "a.pgn").write_text(f'{pgn}[Result "1-0"]\n\n1. e4 e5 2. d4 1-0\n')
    table = players_table(load_games(tmp_path, players=MEMBERS))
    assert list(table["born"]) == [1970, 1988, 2011]
    assert list(table["title"].fillna("")) == ["IM", "", "WFM"]


def test_the_table_travels_with_the_games(tmp_path):
    games = load_games(CLUB, players=MEMBERS)
    table = players_table(games)
    assert list(table["club"].fillna("")) == ["Westgate", "", "Eastgate"]
    games.to_parquet(tmp_path / "games.parquet")
    model = chessrank.make_model("elo").fit(games)
    copies = [make_pool(games), pickle.loads(pickle.dumps(model)), load_games(games[::-1])]
    for copy in [*copies, load_games(tmp_path / "games.parquet")]:
        pd.testing.assert_frame_equal(players_table(copy), table)
    assert players_table(games[1:]).equals(table[:2])
    filtered = load_games(CLUB, players=MEMBERS, exclude_players="Renée")
    assert b"Eastgate" not in base64.b64decode(provenance_of(filtered).players)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("fit") / "club.chessrank"
    chessrank.fit(CLUB, players=MEMBERS.assign(id=["A1", "B2", "D4"]), save=path)
    return path


def test_a_saved_fit_keeps_the_table_and_update_revises_it(saved, tmp_path):
    assert players_table(chessrank.load_fit(saved)).loc["Ben Pawn", "club"] == "Westgate"
    path = tmp_path / "new.chessrank"
    later = games_of("benny", "Di Absent", date="2025-03-01", white_id=["B2", ""])
    model = chessrank.update(saved, later, save=path)
    assert list(model.pool_.as_given().white[2:]) == ["Ben Pawn", "Di Absent"]
    chessrank.update(
        path, players=pd.DataFrame({"name": ["Di Absent", "Ben Pawn"], "born": [1999, None]})
    )
    table = players_table(chessrank.load_fit(path))
    assert table["born"].dropna().to_dict() == {"Di Absent": 1999, "Renée Rook": 2011}
    assert table.loc["Ben Pawn", "club"] == "Westgate"


@pytest.mark.parametrize(
    "option",
    [{"aliases": "a.txt"}, {"players": MEMBERS}, {"encoding": "cp1252"}, {"engines": True}],
)
def test_a_fit_refuses_a_reading_option_that_cannot_take_effect(saved, option):
    with pytest.raises(InputError, match=f"option {next(iter(option))} cannot apply"):
        chessrank.rate(saved, **option)


def test_a_fit_takes_aliases_for_names_that_are_typed(saved, tmp_path):
    (tmp_path / "aliases").write_text("benny = Ben Pawn")
    odds = chessrank.predict(saved, white="benny", black="Cy Knight", aliases=tmp_path / "aliases")
    assert list(odds.white) == ["Ben Pawn"]


def test_nothing_private_is_published(saved, tmp_path, capsys):
    commands = {"report": "site", "rate": "list.parquet", "changes": "changes.parquet"}
    for command, out in (commands | {"event": "event.parquet"}).items():
        assert main([command, str(saved), "--out", str(tmp_path / out)]) == 0
    assert main(["check", str(saved), "--json"]) == 0
    written = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    encoded = provenance_of(chessrank.load_fit(saved).pool_.table).players[:40].encode()
    for content in [*written, "".join(capsys.readouterr()).encode()]:
        assert b"Eastgate" not in content and b"Westgate" not in content and encoded not in content


@pytest.mark.long
def test_a_real_table_matches_and_namesakes_part(real_data):
    players = real_data("lichess-broadcast/players.csv.gz")
    report = read_games(real_data("lichess-broadcast/games.csv.gz"), players=players)
    table = players_table(report.games)
    assert table.loc["Xiao, Yiyi", "born"] == 1996
    assert pd.isna(table.loc["Xiao, Yiyi (namesake)", "born"])
    for name in ("Karjakin", "Abdusattorov", "Firouzja", "Erigaisi"):
        assert table.index.str.contains(name).sum() == 1


def test_an_id_with_two_years_of_birth_joins_nobody():
    table = pd.DataFrame({"name": ["Ben Pawn", "Renée Rook"], "id": 7, "born": [1970, 2011]})
    assert born(CLUB, table) == {"Ben Pawn": 1970, "Renée Rook": 2011}
    assert "share an id" in " ".join(read_games(CLUB, players=table).notes)


@pytest.mark.long
def test_kingbases_own_table_is_read_despite_ids_that_were_used_twice(real_data):
    folder = real_data("kingbase")
    games = load_games(folder / "games.csv.gz", players=folder / "players.csv.gz")
    years = players_table(games)["born"]
    assert years[["Harasta, Vladimir", "Mraz, Ondrej"]].tolist() == [1939, 1998]


def test_a_players_table_among_the_games_is_passed_over_only_if_it_was_not_given(tmp_path):
    (tmp_path / "games.csv").write_text("white,black,result\nAnn,Bo,1-0\n")
    (tmp_path / "members.csv").write_text("player,born\nAnn,1990\nBo,1980\n")

    def passed_over(**options):
        return [note for note in read_games(tmp_path, **options).notes if "Passed over" in note]

    assert len(passed_over()) == 1 and not passed_over(players=tmp_path / "members.csv")
