"""What a game's own record says of it counts, in each site's and program's way of saying it."""

import json
import random

import pandas as pd
import pyarrow as pa
import pytest

from chessrank.data.formats.clocks import clock_controls
from chessrank.data.formats.movetext import fingerprint
from chessrank.data.loading import load_games, read_games
from chessrank.data.options import ReadOptions
from chessrank.data.sources import parse_source

HANDLES = {"White": "annpawn", "Black": "bobrook"}
LICHESS = HANDLES | {"Site": "https://lichess.org/abcd0001", "Event": "Friday Club"}
ENGINES = {"White": "Wren 1.0", "Black": "Heron 3.0"}
INITIAL = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
KNIGHT_ODDS = INITIAL.replace("RNBQ", "R1BQ")
SHUFFLED = "nnrbkrbq/pppppppp/8/8/8/8/PPPPPPPP/NNRBKRBQ w FCfc - 0 1"


def pgn(moves="1. e4 e5 2. Nf3 1-0", **tags):
    tags = {"White": "Lee, Ann", "Black": "Berg, Bo", "Result": "1-0"} | tags
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + f"\n{moves}\n\n"


def lichess(**fields):
    players = {"white": {"userId": "annpawn"}, "black": {"userId": "bobrook"}}
    game = {"createdAt": 1740852000000, "status": "resign", "winner": "white", "players": players}
    return json.dumps({k: v for k, v in (game | fields).items() if v is not None}) + "\n"


@pytest.fixture
def read(tmp_path):
    def reading(*games, **options):
        (tmp_path / "games").write_text("".join(games), encoding="utf-8")
        return read_games(tmp_path / "games", **options)

    return reading


FATES = [
    ("irregular", pgn("1. e4 e5 1/2-1/2")),
    ("irregular", pgn("1. e4 e5 0-1 {says the arbiter}")),
    (None, pgn("1. e4 e5 (1... f6 0-1) {not 0-1} 1-0 ; nor 0-1")),
    (None, pgn("1. e4 e5 *")),
    (None, pgn("1. e4 e5 1-0", Result="*")),
    (None, pgn("1. e4 e5 ½-½", Result="1/2-1/2")),
    ("unfinished", pgn(Termination="unterminated")),
    ("forfeit", pgn("1. e4 1-0", Termination="Abandoned", **LICHESS)),
    ("forfeit", pgn("1-0", Termination="Abandoned", **LICHESS)),
    (None, pgn("1. e4 1-0", Termination="abandoned", **ENGINES)),
    ("forfeit", pgn(Termination="Unplayed")),
    ("forfeit", pgn("1. d4 {Black did not come, and lost by default} 1-0")),
    ("forfeit", pgn("1. d4 1-0", Termination="forfeit")),
    (None, pgn(Termination="forfeit")),
    (None, pgn("1-0")),
    (None, pgn("1-0", Termination="Normal")),
    (None, pgn("1-0", Termination="annpawn won by resignation", **HANDLES)),
    (None, pgn(White="default9", Black="bo", Termination="default9 won by checkmate")),
    ("variant", pgn(FEN=KNIGHT_ODDS)),
    ("variant", pgn(FEN=KNIGHT_ODDS, White="Ann", Black="Bo")),
    ("variant", pgn(FEN=KNIGHT_ODDS, Variant="From Position", **LICHESS)),
    ("variant", pgn(FEN=KNIGHT_ODDS, Site="Chess.com", **HANDLES)),
    ("variant", pgn(FEN=KNIGHT_ODDS, White="Wren 1")),
    ("variant", pgn(FEN=SHUFFLED, **ENGINES)),
    (None, pgn(FEN=INITIAL, Variant="From Position", **LICHESS)),
    (None, pgn(Variant="From Position")),
    ("variant", pgn(FEN=KNIGHT_ODDS, **ENGINES)),  # by its names alone, and among people
    (None, pgn(FEN=KNIGHT_ODDS, GameDuration="00:00:19", White="Deep Wren", Black="Heron")),
    (None, pgn("1. e4 {+0.31/12 0.5s} e5 1-0", FEN=KNIGHT_ODDS, White="Wren", Black="Heron")),
]


@pytest.mark.parametrize("reason, game", FATES)
def test_why_a_pgn_game_is_skipped(read, reason, game):
    other = pgn("1. c4 c5 1-0", White="Cy", Black="Di")
    for games in ([other, game, other], [other, other, game]):  # the last game is scanned apart
        assert read(*games).skipped == ({reason: 1} if reason else {})


def test_contradicted_results_are_named(read):
    [note] = read(pgn(), pgn("1. e4 e5 0-1")).notes
    assert "game 2 (line 7)" in note


def test_a_file_of_openings_between_unknown_players_is_standard_chess(read):
    book = [
        pgn(White="Wren", Black="Heron", FEN=fen) for fen in (KNIGHT_ODDS, KNIGHT_ODDS, INITIAL)
    ]
    assert not read(*book).skipped


def test_set_up_games_can_be_asked_for_and_read_back(read):
    games = read(pgn(), pgn(FEN=KNIGHT_ODDS), chess_variant="From Position").games
    assert list(load_games(games).variant) == ["fromposition"]


@pytest.mark.parametrize(
    "reason, fields",
    [
        ("unfinished", {"status": 20, "statusName": "started", "winner": None}),
        ("unfinished", {"status": 25, "winner": None}),
        ("unfinished", {"status": "resign", "winner": None}),
        (None, {"status": 31, "statusName": "resign"}),
        (None, {"status": 34, "winner": None}),
        (None, {"status": "insufficientMaterialClaim", "winner": None}),
        (None, {"moves": ""}),
        ("forfeit", {"status": 37}),
        ("forfeit", {"status": "noStart", "moves": "e4"}),
        ("forfeit", {"status": "outoftime", "moves": ""}),
        ("variant", {"variant": "fromPosition", "initialFen": KNIGHT_ODDS}),
        ("variant", {"variant": "fromPosition"}),
    ],
)
def test_why_a_lichess_game_is_skipped(read, reason, fields):
    reading = read(lichess(moves="d4 d5"), lichess(**fields))
    assert reading.skipped == ({reason: 1} if reason else {})


def test_fingerprints_survive_annotation_and_cover_the_whole_game():
    line = " ".join(random.Random(0).choices(["e4", "Nf3", "Bxc6", "O-O", "h5"], k=120)).encode()
    assert fingerprint(line) == fingerprint(line.replace(b" ", b" {a bad idea} (1. d4 (1. c4)) "))
    one, other = fingerprint(line + b" a4"), fingerprint(line + b" b4")
    assert one != other and one.partition(".")[0] == other.partition(".")[0]
    assert fingerprint(b"1. e4 e5 2. Nf3 1-0").startswith("d068b56-")  # as saved fits hold it


def clocked(base, increment, seed=0, added_first=1):
    """Moves with the clocks of a game in which the opening is played quickly."""
    rng, left, moves = random.Random(seed), [base + added_first * increment] * 2, ""
    for ply in range(20):
        left[ply % 2] += increment - rng.choice([0, 1, 1, 2, 4])
        clock = pd.Timestamp(left[ply % 2], unit="s")
        moves += f"{ply // 2 + 1}. e4 {{ [%eval 0.1] [%clk {clock.hour}:{clock:%M:%S}] }} "
    return moves + "1-0"


@pytest.mark.parametrize("base, increment", [(180, 2), (300, 3), (900, 10), (2700, 30), (5400, 30)])
def test_clocks_give_the_time_control(base, increment):
    texts = [clocked(base, increment, n, n % 2).replace("k ", "k\r\n", n % 3) for n in range(20)]
    found = clock_controls(pa.array(texts, pa.large_binary())).to_pylist()
    assert found.count(f"{base}+{increment}".encode()) >= 18


@pytest.mark.parametrize(
    "speed, game",
    [
        ("blitz", pgn(TimeControl="120+5", **LICHESS)),
        ("bullet", pgn(TimeControl="120+1", **LICHESS)),
        ("bullet", pgn(TimeControl="15+0", **LICHESS)),
        ("rapid", pgn(TimeControl="480+0", **LICHESS)),
        ("classical", pgn(TimeControl="900+15", **LICHESS)),
        ("classical", pgn(TimeControl="600+0", **LICHESS | {"Event": "Rated Classical game"})),
        ("correspondence", pgn(TimeControl="-", **LICHESS)),
        ("rapid", pgn(TimeControl="3600", Site="Chess.com", **HANDLES)),
        ("correspondence", pgn(TimeControl="1/86400", Site="Chess.com", **HANDLES)),
        ("blitz", pgn(TimeControl="60+0")),
        ("bullet", pgn(TimeControl="60+0", Event="Bullet Cup")),
        ("unknown", pgn(Event="Daily Herald Open")),
        ("blitz", pgn(TimeControl="60+5", **ENGINES)),
        ("blitz", pgn(WhiteTimeControl="60+5", BlackTimeControl="30+5", **ENGINES)),
        ("blitz", pgn(TimeControl="120+5", Site="Chess.com", **HANDLES)),
        ("blitz", pgn("1. e4 {book} e5 1-0", TimeControl="60+5", White="Wren", Black="Heron")),
        ("classical", pgn(TimeControl="60+5")),
        ("classical", pgn(TimeControl="90+30", Event="Chess Arena")),
        ("classical", pgn(TimeControl="90+30", Site="https://lichess.org/broadcast/a/b/abcd0001")),
        ("blitz", pgn(clocked(60, 5), TimeControl="60+5")),
        ("rapid", pgn(clocked(900, 3), TimeControl="15+3")),
        ("rapid", pgn(clocked(180, 2), TimeControl="900+10")),
        ("blitz", pgn(clocked(180, 2), Event="City Rapid")),
        ("blitz", pgn(clocked(600, 0), TimeControl="-")),
        ("rapid", pgn(clocked(480, 3))),
        ("classical", pgn(clocked(2700, 30), TimeControl="?")),
        ("classical", pgn(clocked(3600, 0, seed=5))),
        ("unknown", pgn("1. e4 {[%clk 0:00:00]} e5 1-0")),
    ],
)
def test_the_speed_of_a_game(read, speed, game):
    assert list(read(game, game.replace("abcd0001", "abcd0002")).games.speed) == [speed] * 2


def test_an_events_other_games_give_the_speed(read, tmp_path):
    def speeds(event, controls, days):
        games = (
            pgn(Event=event, TimeControl=control, Date=f"2025.03.0{day}")
            for control, day in zip(controls, days, strict=True)
        )
        return list(read(*games).games.speed)

    assert speeds("Cup", ["900+10", "?"], [1, 2]) == ["rapid"] * 2
    assert speeds("?", ["900+10", "?"], [1, 1]) == ["rapid", "unknown"]
    assert speeds("Rapid & Blitz", ["900+10", "?", "?"], [1, 1, 2])[1:] == ["rapid", "unknown"]
    mixed = speeds("Match", ["5400+30", "180+2", "?", "?"], [1, 2, 2, 3])
    assert mixed[2:] == ["blitz", "unknown"]
    assert speeds("Match", ["?"] * 12 + ["180+2"], [1] * 12 + [2])[0] == "unknown"
    (tmp_path / "1.pgn").write_text(pgn(Event="Cup", Round="1", TimeControl="900+10"))
    (tmp_path / "2.pgn").write_text(pgn("1. d4 d5 1-0", Event="Cup", Round="2"))
    assert len(load_games(tmp_path / "?.pgn", speed="rapid")) == 2


def trf(header="", marks="=="):
    lines = [f"001    1      {'Lee, Ann':33}".ljust(91) + f"   2 w 1     2 b {marks[0]}"]
    lines += [f"001    2      {'Berg, Bo':33}".ljust(91) + f"   1 b 0     1 w {marks[1]}"]
    return f"012 Open\n042 2026/03/01\n{header}\n" + "\n".join(lines)


@pytest.mark.parametrize(
    "header, speed",
    [
        ("222 180+2", "blitz"),
        ("222 120+5", "blitz"),
        ("222 W300-B240", "blitz"),
        ("122 as last year\n222 40/6000+30:900+30", "classical"),
        ("122 15+10", "rapid"),
    ],
)
def test_trf_time_controls(read, header, speed):
    assert list(read(trf(header)).games.speed) == [speed] * 2


def test_a_trf_result_that_is_not_known_yet(read):
    reading = read(trf(marks="??"))
    assert len(reading.games) == 1 and reading.skipped == {"unfinished": 1} and not reading.notes


CHESS_COM_CLASSES = {"60": "bullet", "120+1": "bullet", "180": "blitz", "300+5": "blitz"}
CHESS_COM_CLASSES |= {"600": "rapid", "900+10": "rapid", "1/86400": "daily"}


def chess_com_history(seed):
    """One member's games as the site records them, each with the ratings at its start."""
    rng, games = random.Random(seed), []
    for number in range(80):
        control = rng.choice(list(CHESS_COM_CLASSES))
        start = pd.Timestamp("2025-01-01") + pd.Timedelta(hours=30 * number)
        minutes = rng.randrange(2000, 30_000) if control == "1/86400" else 5
        game = {"number": number, "control": control, "class": CHESS_COM_CLASSES[control]}
        games.append(game | {"start": start, "end": start + pd.Timedelta(minutes=minutes)})
    ratings = {"bullet": 1000, "blitz": 1400, "rapid": 1800, "daily": 2200}
    for _, moment, number in sorted(
        (g[at], at, g["number"]) for g in games for at in ("start", "end")
    ):
        game = games[number]
        if moment == "start":
            game |= {"own": ratings[game["class"]], "other": rng.randrange(1000, 2000)}
        else:
            ratings[game["class"]] += (gain := rng.choice([-9, -8, 7, 8]))
            game["after"] = ratings[game["class"]], game["other"] - gain
    return games


def as_download(game):
    tags = {"Site": "Chess.com", "White": "annpawn", "Black": f"opp_{game['number']}"}
    tags |= {"Date": f"{game['start']:%Y.%m.%d}", "EndTime": f"{game['end']:%H:%M:%S} GMT+0000"}
    tags |= {"EndDate": f"{game['end']:%Y.%m.%d}"} if game["class"] == "daily" else {}
    tags |= dict(zip(["WhiteElo", "BlackElo"], game["after"], strict=True))
    return pgn(TimeControl=game["control"], Termination="annpawn a gagné par abandon", **tags)


def as_archive(game):
    white = {"username": "annpawn", "result": "win", "rating": game["after"][0]}
    black = {"username": f"opp_{game['number']}", "result": "timeout", "rating": game["after"][1]}
    record = {"white": white, "black": black, "rules": "chess", "time_class": game["class"]}
    record |= {"end_time": int(game["end"].timestamp()), "time_control": game["control"]}
    tags = {"UTCDate": f"{game['start']:%Y.%m.%d}", "UTCTime": f"{game['start']:%H:%M:%S}"}
    return json.dumps(record | {"pgn": pgn(**tags)}) + "\n"


@pytest.mark.parametrize("writer", [as_download, as_archive])
@pytest.mark.parametrize("seed", range(3))
def test_chess_com_ratings_are_those_at_the_start_or_missing(read, writer, seed):
    history = chess_com_history(seed)
    games = read(*map(writer, history[::-1])).games[::-1].reset_index()
    truth = pd.DataFrame(history)
    vague = (truth["class"] == "daily") & (writer is as_download)  # their start has no time of day
    for column, true in [("white_elo", truth.own), ("black_elo", truth.other)]:
        known = games[column].notna()
        assert (games[column] == true)[known & ~vague].all() and known.mean() > 0.7
    for game in truth[vague & games.white_elo.notna()].itertuples():
        earlier = truth[vague & (truth.end < game.start)]
        assert games.white_elo[game.Index] in [after[0] for after in earlier.after]


def test_fide_ratings_in_games_held_on_chess_com_stay(read):
    assert list(read(pgn(Site="Chess.com", WhiteElo=2700)).games.white_elo) == [2700]


def test_casual_games_and_abnormal_endings_are_marked(read):
    def marked(*games):
        return {mark: count for mark, count in read(*games).marked.items() if count}

    assert marked(lichess(rated=False), lichess(rated=True), lichess()) == {"casual": 1}
    events = ["Casual Blitz game", "Rated Blitz game", "FICS unrated blitz game", "Casual Friday"]
    assert marked(*(pgn(Event=event) for event in events)) == {"casual": 2}
    endings = ["stalled connection", "abandoned", "illegal move", "Rules infraction"]
    endings += ["time forfeit", "adjudication", "normal"]
    assert marked(*(pgn(Termination=text, **ENGINES) for text in endings)) == {"abnormal": 4}
    endings = ["crash9 won on time", "crash9 a gagné par abandon", "crash9 won - game abandoned"]
    sides = {"White": "crash9", "Black": "bo", "Site": "Chess.com"}
    assert marked(*(pgn(Termination=text, **sides) for text in endings)) == {"abnormal": 1}
    assert marked(lichess(status="cheat"), lichess(status="outoftime")) == {"abnormal": 1}


def test_a_game_has_one_id_in_pgn_and_in_json(tmp_path):
    address = "https://www.chess.com/game/live/17"
    archived = {"url": address, "rules": "chess", "white": {"username": "a", "result": "win"}}
    files = [pgn(**LICHESS), pgn(GameId="abcd0001"), lichess(id="abcd0001")]
    files += [pgn(Link=address), json.dumps(archived)]
    files += [pgn(Site="https://lichess.org/broadcast/cup/round-1/abcd0001", GameId="?")]
    for number, text in enumerate(files):
        (tmp_path / f"{number}.txt").write_text(text)
    ids = parse_source(tmp_path, ReadOptions()).joined().text["game_id"]
    assert [ids[row] for row in range(6)] == ["abcd0001"] * 3 + [address] * 2 + [""]


@pytest.mark.parametrize("line_end", ["\n", "\r"])
def test_an_escaped_line_says_nothing_of_the_game(tmp_path, line_end):
    text = pgn("1. e4 e5\n% 0-1 {\n1-0").replace("\n", line_end)
    (tmp_path / "games.pgn").write_bytes(text.encode())
    assert list(load_games(tmp_path / "games.pgn").score) == [1]
