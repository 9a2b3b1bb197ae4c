"""The whole study, through papermill, on a small demo."""

import html
import re

import pytest

from chessrank.batch.notebooks import NAMED_CHAPTER, PROJECT, chapter_paths, read_notebook
from chessrank.batch.study import StudyError, study
from chessrank.evaluation.variants import read_settings

pytestmark = pytest.mark.long
_, VARIANTS = read_settings(PROJECT / "settings.ini", "quick")
PATHS = [f"runs/{name}/{name}.ipynb" for name in VARIANTS]
PATHS += [f"chapters/{path.name}" for path in chapter_paths()]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, in_one_kernel):
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_one_kernel(monkeypatch)
        try:
            return study("demo:1500", tmp_path_factory.mktemp("study"), site=False)
        except StudyError as error:
            return error.study


@pytest.mark.parametrize("path", PATHS)
def test_a_notebook_runs_without_warnings_says_simulated_and_captions_its_figures(finished, path):
    assert finished.failed.get(path) is None
    said = ""
    for cell in read_notebook(finished.folder / path).cells:
        shown = [output.get("data", {}) for output in cell.get("outputs", [])]
        said += "".join(data.get("text/markdown", "") for data in shown)
        assert "fig-cap:" in cell.source or not any("image/png" in data for data in shown)
        assert not re.search(r"-0\.0+\b|\b(?:for|by|is|and) none\.", html.unescape(said))
        assert [out.text for out in cell.get("outputs", []) if out.get("name") == "stderr"] == []
    is_skipped = said.startswith("*Skipped") and said.count("\n") == 1
    assert is_skipped or "simulated" in said.lower()
    assert not re.search(r"\bnan\b", said)


def test_every_variant_has_a_result_in_each_view(finished):
    table = finished.results.pivot(index="variant", columns="view", values="pm_rmse")
    assert sorted(table.index) == sorted(VARIANTS) and list(table) == ["history", "pairings"]
    assert table.gt(0).all(axis=None)


def test_the_chapter_on_named_players_says_what_other_games_lack(finished):
    cells = read_notebook(finished.folder / "chapters" / NAMED_CHAPTER).cells
    [said] = (out.data["text/markdown"] for cell in cells for out in cell.get("outputs", []))
    assert said == "*Skipped: this needs games with dates and official ratings.*\n"
