"""The commands, end to end, in this process."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import chessrank
from chessrank.cli import main

CHANCES = ["p_white", "p_draw", "p_black"]
PEOPLE = {"Sim01": "Müller, Anna", "Sim02": "Okafor, Ben", "Sim03": "=1+1", "Sim04": "<b>x</b>"}
ANNA, BEN = PEOPLE["Sim01"], PEOPLE["Sim02"]


@pytest.fixture(scope="module")
def games():
    games = chessrank.simulate(600).games.replace(PEOPLE)
    result = games.score.map({1: "1-0", 0.5: "1/2-1/2", 0: "0-1"})
    return games.assign(date=games.time.dt.strftime("%Y-%m-%d"), result=result)[
        ["date", "white", "black", "result", "event", "round"]
    ]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, games):
    monkeypatch.chdir(tmp_path)
    games.to_csv("games.csv", index=False)
    return tmp_path


@pytest.fixture
def run(capsys):
    """Run a command that must work, and return what it printed."""

    def run(*words):
        status, printed = main(list(words)), capsys.readouterr()
        assert status == 0, printed.err
        return printed.out

    return run


@pytest.fixture
def table(run):
    return lambda *words: pd.read_csv(io.StringIO(run(*words, "--out", "-")))


def write(name, *rows):
    pd.DataFrame(rows[1:], columns=rows[0]).to_csv(name, index=False)
    return name


def test_rate_lists_everybody_and_says_what_the_list_rests_on(run, games):
    text, names = run("rate", "games.csv"), {*games.white, *games.black}
    assert all(name in text for name in names)
    assert f"600 games among {len(names)} players, {games.date.min()} to {games.date.max()}" in text
    run("rate", "games.csv", "--out", "list.csv")
    written, returned = pd.read_csv("list.csv"), chessrank.rate("games.csv")
    assert list(written.columns[:5]) == ["rank", "player", "rating", "deviation", "games"]
    assert set(written.player) == names - {"=1+1"} | {"'=1+1"}
    np.testing.assert_allclose(written.rating, returned.rating, atol=0.01)


def test_simulated_games_are_labelled(run):
    assert "simulated" in run("rate", "demo:200", "--model", "elo")
    assert "simulated" in run("forecast", "demo:200", "--model", "elo", "--match", "Sim01", "Sim02")


def test_as_of_sees_no_later_result_name_or_rating(table, games):
    cut = games.date[400]
    early, late = games[games.date <= cut], games[games.date > cut]
    early.to_csv("early.csv", index=False)
    respelled = late.replace({ANNA: "GM Anna Muller"}).assign(white_elo=2700, black_elo=1100)
    vague = late.head(1).assign(date=cut[:4])  # may have been played after the cut
    pd.concat([early, *[respelled] * 5, vague]).to_csv("all.csv", index=False)
    pd.testing.assert_frame_equal(
        table("rate", "all.csv", "--as-of", cut), table("rate", "early.csv")
    )


def test_engine_options(table):
    rng, rows = np.random.default_rng(0), [("date", "white", "black", "result")]
    for day, name, edge, count in [
        (1, "Fish 1", 0.7, 300),
        (2, "Fish 2", 0.8, 300),
        (3, "Fish 3", 0.5, 2),
    ]:
        for game in range(count):
            won = rng.random() < edge if count > 2 else game == 0
            pair = (name, "Base") if game % 2 else ("Base", name)
            rows.append((f"2024-01-0{day}", *pair, "1-0" if won == game % 2 else "0-1"))
    command = "rate", write("engines.csv", *rows), "--constant", "--anchor", "base=3000"
    alone, related = (table(*command, *more).set_index("player") for more in ([], ["--latest"]))
    assert alone.rating["Base"] == pytest.approx(3000) and alone.deviation["Base"] == 0
    assert alone.low["Fish 2"] < 3000 + 400 * np.log10(4) < alone.high["Fish 2"]
    assert related.rating["Fish 3"] > alone.rating["Fish 3"] + 30
    assert list(related.reason[["Fish 1", "Fish 2"]]) == ["older version"] * 2
    assert table(*command[:3], "--average", "0").rating.mean() == pytest.approx(0, abs=0.01)


def test_predict_keeps_the_rows_and_marks_newcomers(table, run):
    rows = [(BEN, "anna muller"), ("Okafor, Benn", ANNA), ("New", "BYE"), (BEN, ANNA)]
    command = "predict", "games.csv", "--pairings", write("next.csv", ("White", "Black"), *rows)
    forecast = table(*command)
    assert list(forecast.white) == [row[0] for row in rows]
    assert list(forecast.newcomer.fillna("")) == ["", "white", "both", ""]
    np.testing.assert_allclose(forecast[CHANCES].sum(axis=1), 1)
    pair = table("predict", "games.csv", "--white", "Ben Okafor", "--black", ANNA)
    np.testing.assert_allclose(forecast.expected_score[[0, 3]], pair.expected_score[0])
    text = run(*command)
    assert "Did you mean 'Okafor, Ben'" in text and "bye, or one player twice: 1" in text


def test_a_kaggle_submission_is_the_test_file_with_scores(table):
    header = "Month #", "White Player #", "Black Player #", "Score"
    write("training_data.csv", header, (1, 7, 12, 1), (2, 12, 7, 0), (2, 3, 7, 0.5))
    write("test_data.csv", header, (4, 12, 7, None), (3, 7, 99, None))
    command = "predict", "training_data.csv", "--pairings", "test_data.csv", "--use-pairings"
    submission = table(*command, "--kaggle")
    pd.testing.assert_frame_equal(submission.iloc[:, :3], pd.read_csv("test_data.csv").iloc[:, :3])
    assert list(submission.Score) == list(table(*command).expected_score)


def test_a_one_game_match_is_the_forecast_of_that_game(table):
    game = table("predict", "games.csv", "--white", ANNA, "--black", BEN).iloc[0]
    odds = table("forecast", "games.csv", "--match", ANNA, BEN, "--games", "1").set_index("player")
    simulated = [odds.p_outright[ANNA], odds.p_tied[ANNA], odds.p_outright[BEN]]
    np.testing.assert_allclose(simulated, list(game[CHANCES]), atol=0.006)


def test_games_played_count_once_wherever_they_are_given(table, games):
    rows = [
        ("2020-01-01", ANNA, BEN, "1-0", "Cup", 1),
        ("2020-01-02", "Debut", ANNA, "0-1", "Cup", 2),
    ]
    write("cup.csv", games.columns, *rows)
    apart = table("forecast", "games.csv", "--round-robin", "--played", "cup.csv")
    assert apart.set_index("player").points.to_dict() == {ANNA: 2, BEN: 0, "Debut": 0}
    assert list(apart.p_win) == [1, 0, 0]
    for how in (["--played", "cup.csv"], ["--played-event", "cup"]):
        together = table("forecast", "games.csv", "cup.csv", "--round-robin", *how)
        pd.testing.assert_frame_equal(together, apart)


def test_a_knockout_takes_byes_and_declared_newcomers(table):
    odds = table("forecast", "games.csv", "--knockout", ANNA, BEN, "New", "--newcomer", "New")
    assert odds.set_index("player").p_final[ANNA] == 1 and odds.p_win.sum() == pytest.approx(1)
    assert odds.p_win.min() > 0.01


def test_a_saved_fit_answers_as_its_games_do(table, run, folder):
    fresh = table("rate", "games.csv", "--save", "club.chessrank")
    pd.testing.assert_frame_equal(table("rate", "club.chessrank"), fresh)
    for command, *options in [
        ("predict", "--white", "anna muller", "--black", BEN),
        ("forecast", "--match", ANNA, BEN),
    ]:
        saved, direct = (table(command, name, *options) for name in ("club.chessrank", "games.csv"))
        pd.testing.assert_frame_equal(saved, direct, atol=1e-3)
    assert run("report", "club.chessrank", "--out", "site").strip() == str(
        Path("site", "index.html")
    )
    assert json.loads(run("check", "club.chessrank", "--json"))["games"] == 600


def test_update_counts_each_game_once(table, run, games, folder):
    games[:570].to_csv("old.csv", index=False)
    games[500:].replace({BEN: "Ben Okafor"}).to_csv("new.csv", index=False)
    run("rate", "old.csv", "--save", "fit")
    old = (folder / "fit").read_bytes()
    assert "600" in run("update", "fit", "new.csv", "--save", "copy")
    assert (folder / "fit").read_bytes() == old
    assert "600" in run("update", "fit", "new.csv")
    once = (folder / "fit").read_bytes()
    assert (
        "600" in run("update", "fit", "new.csv", "old.csv", "--keep-missing")
        and (folder / "fit").read_bytes() == once
    )
    updated, refitted = (table("rate", name).set_index("player") for name in ("fit", "games.csv"))
    assert updated.games.to_dict() == refitted.games.to_dict()
    assert (updated.rating - refitted.rating).std() < 10


def test_python_calls_leave_the_callers_model_and_frame_alone(games):
    frame = games[:570].copy()
    model = chessrank.fit(frame)
    before = model.ratings()
    assert len(chessrank.update(model, games).pool_) == 600
    assert model.ratings().equals(before) and frame.equals(games[:570])


def test_check_and_backtest(run, table, games):
    found = json.loads(run("check", "games.csv", "--json"))
    assert (found["games"], found["draws"]) == (600, (games.result == "1/2-1/2").sum())
    assert "600" in run("check", "games.csv")
    command = "backtest", "games.csv", "--model", "constant", "--model", "elo", "--folds", "2"
    assert list(table(*command).model) == ["elo", "constant"]
    assert "deviance less elo's" in run(*command)


@pytest.mark.parametrize(
    "words, message",
    [
        ("rate missing.pgn", "missing.pgn"),
        ("rate bad.csv", "bad.csv, line 3"),
        ("rate games.csv --model glicko", "Did you mean 'glicko2'"),
        ("rate games.csv --model elo --set kk=20", "Did you mean 'k'"),
        ("rate games.csv --model elo --set k=high", "k cannot be 'high'"),
        ("rate games.csv --model elo --constant", "chessrank or bradley-terry"),
        ("rate games.csv --anchor Okafor=2000", "Did you mean 'Okafor, Ben'"),
        ("rate games.csv --as-of 1900", "no games"),
        ("rate games.csv --out list.doc", ".xlsx"),
        ("rate games.csv --out ./games.csv", "also an input"),
        ("rate games.csv --save games.csv", "also an input"),
        ("rate games.csv --save a.csv --out a.csv", "both"),
        ("rate games.csv --model elo --out games.csv/list.csv", "games.csv"),
        ("rate fit.chessrank --model elo", "already made"),
        ("rate fit.chessrank --as-of 2015", "later games"),
        ("rate fit.chessrank games.csv", "chessrank update"),
        ("rate cut.chessrank", "cut.chessrank"),
        ("predict games.csv --white Okafor --black Sim05", "Did you mean 'Okafor, Ben'"),
        ("predict games.csv --white Sim05", "both white and black"),
        ("predict games.csv --pairings next.csv --out next.csv", "also an input"),
        ("forecast games.csv --match Sim05 sim05", "twice"),
        ("forecast games.csv --round-robin Sim05", "2 to 512"),
        ("forecast games.csv --round-robin --played-event nowhere", "Unknown event"),
        ("report games.csv --out games.csv", "needs a folder"),
        ("update games.csv games.csv", "not a saved fit"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(words, message, capsys, folder):
    write(
        "bad.csv",
        ("date", "white", "black", "result"),
        ("2024-01-01", *"AB1"),
        ("2024-01-01", *"AB7"),
    )
    write("next.csv", ("white", "black"), (ANNA, BEN))
    if ".chessrank" in words:
        chessrank.fit("demo:100", save="fit.chessrank")
        (folder / "cut.chessrank").write_bytes((folder / "fit.chessrank").read_bytes()[:900])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert main([*words.split(), "--quiet"]) == 1
    printed = capsys.readouterr()
    assert message in printed.err and not printed.out
    assert before == {path: path.read_bytes() for path in folder.iterdir()}


def test_save_replaces_only_a_saved_fit(run, capsys):
    Path("members.csv").write_text("name\nAnn\n")
    assert main(["rate", "games.csv", "--save", "members.csv"]) == 1
    assert "not a saved fit" in capsys.readouterr().err
    assert Path("members.csv").read_text() == "name\nAnn\n"


def test_a_list_can_be_written_again_into_the_folder_of_games(run):
    for _ in range(2):
        run("rate", ".", "--model", "elo", "--out", "list.csv")
    assert main(["rate", ".", "--model", "elo", "--out", "games.csv"]) == 1


def test_predict_takes_two_names_after_the_games(table):
    asked = table("predict", "games.csv", "anna muller", BEN, "--model", "elo")
    assert asked[["white", "black"]].to_numpy().tolist() == [[ANNA, BEN]]


def test_an_update_reads_games_as_the_fit_did(run):
    sheet = """date,white,black,result,event,WhiteElo
        2025-01-07,Cy Knight,Li Wang,1-0,Club,1800
        2025-01-14,C. Knight,Wang Li,0-1,Club,1800
        2025-01-21,Cy Knight,Wang Li,0-1,Simul,1800
        """
    Path("club.csv").write_text(sheet)
    Path("names.txt").write_text("C. Knight = Cy Knight\nLi Wang != Wang Li\n")
    options = ["--aliases", "names.txt", "--exclude-events", "simul", "--ignore-official-ratings"]
    run("rate", "club.csv", *options, "--save", "club.chessrank")
    for week in (1, 2):
        sheet += f"2025-02-0{week},Li Wang,C. Knight,1-0,Club,1700\n"
        Path("club.csv").write_text(sheet)
        assert f"fit: {2 + week}. Players: 3." in run("update", "club.chessrank", "club.csv")
    assert "white_elo" not in chessrank.load_fit("club.chessrank").pool_.games


def test_an_update_tells_two_runs_of_one_day_apart_by_their_moves(run):
    tags = '[Date "2025.01.01"]\n[Round "1"]\n[White "A 1"]\n[Black "B 2"]\n[Result "1-0"]\n'
    for move in ("e4", "d4"):
        Path(f"{move}.pgn").write_text(f"{tags}\n1. {move} Nf6 1-0\n")
    run("rate", "e4.pgn", "--save", "runs.chessrank")
    for name in ("d4.pgn", "e4.pgn", "d4.pgn"):
        assert "Games in the fit: 2." in run("update", "runs.chessrank", name)


def test_a_weekend_swiss_with_unrated_players_gets_a_full_list(real_data):
    table = chessrank.rate(real_data("../wild") / "fide_example1.trf")
    assert table["rank"].notna().all()


def standings(games="games.csv", **options):
    odds = chessrank.forecast(games, round_robin=[], model="elo", simulations=50, **options)
    return odds.set_index("player").sort_index()


@pytest.mark.parametrize(
    ("result", "points"),
    [("+/-", [2, 0]), ("0F-1F", [1, 1]), ("-:+", [1, 1]), ("0-0", [1, 0]), ("-/-", [1, 0])],
)
def test_a_forfeit_gives_its_point_and_is_not_rated(result, points):
    played = [("white", "black", "result", "event"), ("Sim05", "Sim06", "1-0", "Cup")]
    played += [("Sim06", "Sim05", "1/2", "Cup"), ("Sim05", "Sim06", "1/2", "Cup")]
    without = standings(played=write("one.csv", *played), length=4)
    write("two.csv", *played, ("SIM05", "Sim06", result, "Cup"))
    from_file = standings(played="two.csv", length=4)
    assert from_file.rating.equals(without.rating)
    twice = ["two.csv", write("copy.csv", *played, ("Sim05", "Sim06", result, "Cup"))]
    for odds in (from_file, standings(twice, played_event="Cup", length=4)):
        assert list(odds.points - 1) == list(odds.expected_points - 1) == points
        assert "The points include 1 forfeit" in odds.attrs["notes"][-1]


def test_forfeits_stand_in_trf_crosstables_and_a_players_log():
    rounds = {"Ann": ["2 w 1", "3 b +"], "Bob": ["1 b 0"], "Cyd": ["0 - Z", "1 w -"]}
    Path("cup.trf").write_text(
        "012 Cup\n"
        + "".join(
            f"001 {number:4}      {name}".ljust(89) + "".join(f"{c:>10}" for c in cells) + "\n"
            for number, (name, cells) in enumerate(rounds.items(), 1)
        )
    )
    Path("chart.csv").write_text("No,Name,1.Rd,2.Rd\n1,Ann,2w1,3b+\n2,Bob,1b0,\n3,Cyd,,1w-\n")
    Path("log.csv").write_text("player,opponent,colour,result\nAnn,Bob,w,1\nAnn,Cyd,b,+\n")
    for name in ("cup.trf", "chart.csv", "log.csv"):
        assert standings(name, played=name).points.to_dict() == {"Ann": 2, "Bob": 0, "Cyd": 0}


def test_a_finished_round_robin_with_forfeits_is_certain(real_data):
    path = real_data("../wild") / "wijk2022_forfeits.pgn"
    for played in ({"played": path}, {"played_event": "Tata"}):
        odds = standings(path, moveless="forfeit", **played)
        assert odds.played.eq(13).all() and odds.points.equals(odds.expected_points)
        assert list(odds.loc["Carlsen, Magnus", ["points", "p_outright"]]) == [9.5, 1]


def test_a_forecast_says_when_it_cannot_know_who_won_a_forfeit(run):
    Path("cup.csv").write_text("white,black,result,event\nAnn,Bob,1-0,Cup\nBob,Ann,forfeit,Cup\n")
    odds = standings("cup.csv", played_event="Cup", length=2)
    assert list(odds.played) == [1, 1] and "1 forfeit with no winner" in odds.attrs["notes"][-1]
    run("rate", "cup.csv", "--save", "cup.chessrank")
    odds = chessrank.forecast("cup.chessrank", match=[], played_event="Cup", simulations=50)
    assert "1 forfeit with no winner" in odds.attrs["notes"][-1]


def test_an_event_may_open_with_a_forfeit_by_a_newcomer():
    write("first.csv", ("white", "black", "result"), ("New, Ned", "sim05", "-/+"))
    assert standings(played="first.csv").points.to_dict() == {"New, Ned": 0, "Sim05": 1}


def test_a_name_guarded_in_csv_reads_back_as_the_same_player():
    write("pairs.csv", ("white", "black"), ("=1+1", "'t Hart"))
    chessrank.predict("games.csv", "pairs.csv", model="elo", out="out.csv")
    assert "'=1+1" in Path("out.csv").read_text()
    again = chessrank.predict("games.csv", "out.csv", model="elo")
    assert (again.white[0], again.black[0]) == ("=1+1", "'t Hart")
    write("both.csv", ("white", "black", "result"), ("'=1+1", "'t Hart", 1), ("=1+1", "Bo", 1))
    games = chessrank.load_games("both.csv")
    assert {*games.white, *games.black} == {"=1+1", "'t Hart", "Bo"}


def test_every_column_is_listed_and_a_suspicious_one_is_named_by_every_command(run, games):
    games[:200].assign(board=1, logged=games.date).to_csv("club.csv", index=False)
    games[:200].rename(columns={"date": "xx"}).assign(yy=games.date).to_csv("odd.csv", index=False)
    columns = json.loads(run("check", "club.csv", "--json"))["files"][0]["columns"]
    roles = {column["heading"]: column["role"] for column in columns}
    assert list(roles) == [*games, "board", "logged"]
    assert (roles["white"], roles["logged"]) == ("white", "unused")
    assert "  logged: unused" in run("check", "club.csv")
    for command in (["rate"], ["predict", ANNA, BEN], ["forecast", "--match", ANNA, BEN]):
        printed = run(command[0], "odd.csv", *command[1:], "--model", "constant")
        assert "--columns date=" in " ".join(printed.split())


def test_a_log_takes_its_owners_name():
    write("log.csv", ("opponent", "colour", "result"), ("Bo", "w", "win"), ("Cy", "b", "loss"))
    assert chessrank.load_games("log.csv", owner="Ann").white.tolist() == ["Ann", "Cy"]
