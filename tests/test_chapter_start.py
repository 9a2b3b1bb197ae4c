"""A chapter's parameters: where its games are found, what it says of them, and what it refuses."""

import pytest

from chessrank.batch import chapter
from chessrank.batch.chapter import chapter_runs, start_chapter
from chessrank.batch.jobs import SNAPSHOT, Batch
from chessrank.batch.runs import run_variant
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.experiment import Variant
from chessrank.models.registry import make_model
from chessrank.network.graph import giant_component
from chessrank.runtime.errors import InputError

CLUB = "date,white,black,result\n2023-05-01,Ann,Bo,1-0\n2024-05-01,Bo,Cy,0-1\n2024-06-01,Cy,Ann,*\n"


@pytest.fixture
def root(tmp_path, monkeypatch):
    """A project's root, with a chapter's folder as the working directory."""
    (tmp_path / "nbs/study").mkdir(parents=True)
    (tmp_path / "club.csv").write_text(CLUB)
    monkeypatch.setattr(chapter, "PACKAGE", tmp_path / "chessrank")
    monkeypatch.chdir(tmp_path / "nbs/study")
    return tmp_path


@pytest.mark.parametrize("games", ["club.csv", "*.csv", ["club.csv"], "../../club.csv"])
def test_a_file_in_the_root_is_read_with_options_and_an_account(root, games, monkeypatch, caplog):
    monkeypatch.setattr(chapter, "say", (said := []).append)
    (root / "names.txt").write_text("Bo = Bodil\n")
    played = start_chapter(games, {"since": "2024", "aliases": "names.txt"})
    assert list(played["white"]) == ["Bodil"]
    assert "skipped" in said[0] and "unfinished" in said[0] and not caplog.records


def test_a_file_beside_the_chapter_comes_first(root):
    (root / "nbs/study/club.csv").write_text(CLUB.replace("Ann", "Di"))
    assert "Di" in set(start_chapter("club.csv", {})["white"])


def test_an_absent_file_is_refused_with_the_places_that_were_tried(root):
    with pytest.raises(InputError) as refusal:
        start_chapter("clubs.csv", {})
    assert f"{root / 'nbs/study/clubs.csv'} or {root / 'clubs.csv'}" in str(refusal.value)


@pytest.mark.parametrize(
    "options, profile, message",
    [({}, "ful", "Unknown profile 'ful'. Did you mean 'full'"), ({"sinse": 1}, "full", "'since'")],
)
def test_a_slip_is_refused(options, profile, message):
    with pytest.raises(InputError, match=message):
        start_chapter("demo:300", options, profile)


@pytest.mark.parametrize("games", ["demo:600", "games.csv"])
def test_runs_are_for_the_games_that_they_were_made_on(root, games):
    simulate(600, seed=1).games.to_csv(root / "games.csv", index=False)
    played = start_chapter(games, {})
    (root / SNAPSHOT).write_bytes(Batch(played, "quick", None).games[SNAPSHOT])
    shipped = giant_component(start_chapter(SNAPSHOT, {}))
    run_variant(make_model("constant"), Variant("a", "constant"), shipped, root / "runs/a")
    assert list(chapter_runs("runs", played[::-1])) == ["a"]
    one_result = played.assign(score=[(played["score"][0] + 0.5) % 1.5, *played["score"][1:]])
    for others in [start_chapter("demo:700", {}), played[1:], one_result]:
        with pytest.raises(InputError, match="is on other games"):
            chapter_runs("runs", others)
