"""Casual games, people or engines, the notes on what was skipped, and idle options."""

import random
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

import chessrank
from chessrank.cli import main
from chessrank.data.loading import load_games, read_games
from chessrank.data.pool import make_pool
from chessrank.data.provenance import Provenance, provenance_of, with_provenance
from chessrank.data.skipped import REASONS
from chessrank.data.update import add_games
from chessrank.data.values.engines import among_engines
from chessrank.models.dynamic.rating.levels import fixed_versions
from chessrank.models.store import open_fit
from chessrank.runtime.errors import InputError

FIXTURES = Path(__file__).parent / "fixtures"
CASES = FIXTURES / "rated"


def round_robin(names=("Ann", "Bo", "Cy", "Di"), start="2024-01-01", **columns):
    games = pd.DataFrame(permutations(names, 2), columns=["white", "black"])
    days = pd.date_range(start, periods=len(games)).strftime("%Y-%m-%d")
    return games.assign(**{"date": days, "result": "1-0"} | columns)


def with_last(count, value, otherwise):
    return [otherwise] * (12 - count) + [value] * count


# Casual games


@pytest.mark.parametrize("name", ["odds_night.csv", "marked_unrated.csv"])
def test_four_casual_games_are_left_out_and_can_be_counted(name):
    report = read_games(CASES / name)
    assert len(report.games) == 102 and report.skipped == {"casual": 4}
    assert "line 104" in report.skip_notes["casual"]
    assert "--include-casual" in report.skip_notes["casual"]
    everything = load_games(CASES / name, include_casual=True)
    assert len(everything) == len(load_games(everything)) == 106


@pytest.mark.parametrize(
    "event, casual",
    [
        *[(event, True) for event in ["SIMUL", "GM simul 2024", "Clock-Simul", "Simultanschach"]],
        *[(event, True) for event in ["Simultánea", "Сеанс одновременной игры", "Odds night"]],
        *[(event, True) for event in ["Queen's odds", "knight_odds", "Casual Rapid game"]],
        *[(event, False) for event in ["Simulation 2", "Sim Memorial", "Against All Odds Open"]],
        *[(event, False) for event in ["Odds and Ends", "U1200/Unrated", "Friendly Match"]],
    ],
)
def test_only_whole_words_with_one_meaning_make_an_event_casual(event, casual):
    report = read_games(round_robin(event=with_last(2, event, "Club")))
    assert report.skipped == ({"casual": 2} if casual else {})


@pytest.mark.parametrize(
    "heading, no, yes",
    [
        ("Rated", "NO", "Yes"),
        ("rated", False, True),
        ("Rated", "not rated", ""),
        ("Casual", "x", ""),
    ],
)
def test_a_column_says_that_a_game_is_not_rated(heading, no, yes):
    assert read_games(round_robin(**{heading: with_last(3, no, yes)})).skipped == {"casual": 3}


def test_casual_games_are_rated_where_there_are_no_others():
    games = round_robin(event=with_last(4, "Simul", "Club"))
    assert len(load_games(games, only_events="simul")) == 4
    assert len(load_games(round_robin(rated="no"))) == 12
    with pytest.raises(InputError, match="no games to rate.*--include-casual"):
        load_games(round_robin(rated="no"), exclude_casual=True)


def test_a_sheet_of_mostly_unrated_games_gets_a_question(tmp_path):
    path = tmp_path / "club.csv"
    round_robin(Rated=with_last(8, "no", "yes")).to_csv(path, index=False)
    with pytest.raises(InputError, match="8 of the 12.*line 6.*--include-casual.*--exclude-casual"):
        load_games(path)
    assert len(load_games(path, include_casual=True)) == 12
    assert len(load_games(path, exclude_casual=True)) == 4
    with pytest.raises(InputError, match="not both"):
        load_games(path, include_casual=True, exclude_casual=True)


@pytest.mark.parametrize("casual", [{"event": "Simul"}, {"rated": "no"}])
def test_further_casual_games_are_treated_as_the_fit_treats_them(casual):
    later = round_robin(["Ann", "Eve"], "2024-06-01", **casual)
    changes, report = add_games(load_games(round_robin()), later)
    assert changes.added == 0 and report.skipped == {"casual": 2}
    assert add_games(load_games(round_robin(), include_casual=True), later)[0].added == 2
    assert add_games(load_games(round_robin(**casual)), later)[0].added == 2


@pytest.mark.parametrize("name", ["odds_night.csv", "marked_unrated.csv"])
def test_a_fit_without_a_recorded_choice_keeps_its_casual_games(name):
    games = read_games(CASES / name, include_casual=True, fingerprints=True).games
    changes, _ = add_games(with_provenance(games, Provenance()), CASES / name)
    assert len(changes.games) == 106 and not changes.removed


def test_each_reason_for_skipping_has_an_example_and_a_remedy():
    games = round_robin(variant=with_last(1, "Atomic", "Standard"), event="Club")
    games.loc[0, "result"], games.loc[1, "result"], games.loc[2, "black"] = "*", "+/-", "bye"
    games.loc[3, "black"], games.loc[4, "event"], games.loc[5, "event"] = "Bo", "Simul", "Cup"
    report = read_games(games, exclude_events="cup")
    players = {"unfinished": "Ann - Bo", "forfeit": "Ann - Cy", "bye": "Ann - bye"}
    players |= {"self": "Bo - Bo", "casual": "Bo - Cy", "filter": "Bo - Di", "variant": "Di - Cy"}
    assert report.skipped == dict.fromkeys(players, 1) and set(players) < set(REASONS)
    assert all(f"({players[reason]})" in note for reason, note in report.skip_notes.items())
    assert "--exclude-events" in report.skip_notes["filter"]
    assert "--chess-variant" in report.skip_notes["variant"]


# People or engines


@pytest.mark.parametrize(
    "names, engines",
    [
        (["Stockfish 16", "Komodo 14", "Dragon 3"], True),
        (["Wren 6.03", "Lark 2", "Heron v4"], True),
        (["Wren 1.1", "Wren 1.2", "Wren 1.3"], True),
        (["dev", "base"], True),
        (["Wren 2", "Wren 1"], True),
        (["Anna 5.1", "Ben 5.1"], False),
        (["Anna 5.1", "Ben 6.2", "Cy 7.3"], False),
        (["Anna 7a", "Ben 7b", "Anna 8a"], False),
        (["Ann 1503014", "Bo 24116068", "Cy 8603677"], False),
        (["Stockfish 16", "Ann Lee", "Bo Berg"], False),
        (["Player 1", "Player 2", "Player 3"], False),
    ],
)
def test_loading_and_a_plain_frame_decide_alike_and_the_user_overrules(names, engines):
    games = load_games(round_robin(names))
    assert provenance_of(games).player_kind == ("engines" if engines else "people")
    assert among_engines(with_provenance(games, Provenance())) == engines
    overruled = load_games(round_robin(names), engines=not engines)
    assert among_engines(overruled) == among_engines(load_games(overruled)) == (not engines)


@pytest.mark.parametrize("seed", range(20))
def test_no_pupil_of_a_school_holds_still(seed):
    rng = random.Random(seed)
    first_names = ["Anna", "Ben", "Cy", "Di", "Eve", "Fritz", "Gus", "Hal"]
    label = rng.choice(["{} {}.{}", "{} (Yr {}.{})", "{}_{}.{}", "{} {}-{}"])
    pupils = [label.format(name, rng.randint(5, 10), rng.randint(1, 3)) for name in first_names]
    assert not fixed_versions(make_pool(load_games(round_robin(pupils)))).any()


def test_pupils_with_classes_get_the_ratings_of_plain_names():
    dotted = chessrank.rate(CASES / "dotted_names.csv")
    plain = chessrank.rate(CASES / "dotted_names_plain.csv")
    assert list(dotted["rating"]) == list(plain["rating"])
    assert any("people; --engines" in note for note in dotted.attrs["notes"])


def test_an_engine_managers_tags_decide_whatever_the_names(tmp_path):
    path = tmp_path / "match.pgn"
    tags = '[White "Wren 2"]\n[Black "Lark"]\n[Result "1-0"]\n[GameDuration "00:00:31"]\n'
    path.write_text(f"{tags}\n1. e4 e5 1-0\n")
    assert list(fixed_versions(make_pool(load_games(path)))) == [False, True]
    assert not fixed_versions(make_pool(load_games(path, engines=False))).any()


def test_a_saved_fit_keeps_the_decision_through_an_update(tmp_path):
    fit, names = tmp_path / "test.chessrank", ["Wren 2", "Lark 3", "Heron 1"]
    chessrank.rate(round_robin(names), engines=True, save=fit)
    chessrank.update(fit, round_robin(["Wren 2", "Ann", "Bo", "Cy", "Di"], "2024-06-01"))
    assert any("to be engines" in note for note in chessrank.rate(fit).attrs["notes"])


def test_older_fits_get_the_decision_by_the_same_rule():
    assert among_engines(open_fit(FIXTURES / "version1_engines.chessrank")[1])
    assert not among_engines(open_fit(FIXTURES / "version2.chessrank")[1])


def test_tcec_is_engines_and_its_odds_games_are_casual(real_data):
    games = load_games(real_data("tcec/games.csv.gz"), chess_variant="all")
    assert among_engines(games) and not games["event"].str.contains("Knight Odds|Simul").any()


# Options that cannot take effect


@pytest.mark.parametrize("flags", [["--engines", "--people"], ["--json", "--duplicates"]])
def test_flags_of_which_only_one_could_hold_are_refused(flags, capsys):
    with pytest.raises(SystemExit):
        main(["check", "demo", *flags])
    assert "not allowed with" in capsys.readouterr().err


@pytest.mark.parametrize(
    "option", [{"sheet": "2024"}, {"owner": "Ann"}, {"moveless": "forfeit"}], ids=str
)
@pytest.mark.parametrize("command", [load_games, chessrank.check, chessrank.rate])
def test_an_option_for_another_kind_of_file_is_refused(command, option):
    with pytest.raises(InputError, match="cannot take effect.*odds_night.csv is not one"):
        command(CASES / "odds_night.csv", **option)


def test_an_option_needs_only_one_file_that_it_suits(tmp_path):
    pgn = tmp_path / "game.pgn"
    pgn.write_text(
        '[White "Ann"]\n[Black "Eve"]\n[Date "2024.06.01"]\n[Result "1-0"]\n\n1. e4 e5 1-0'
    )
    with pytest.raises(InputError, match="columns cannot take effect"):
        load_games(pgn, columns="white=1")
    assert len(load_games([pgn, round_robin()], columns="white=1", encoding="cp1252")) == 13
    round_robin().to_excel(tmp_path / "club.xlsx", sheet_name="2024", index=False)
    assert len(load_games(tmp_path / "club.xlsx", sheet="2024")) == 12


def test_an_option_and_a_setting_must_agree():
    with pytest.raises(InputError, match="disagree"):
        chessrank.rate(round_robin(), constant=True, settings={"constant": False})
