"""Chapters 9, 11 and 12 agree with their own tables and figures, and with the accuracy guide."""

import html
import re

import matplotlib.pyplot as plt
import pandas as pd
import pytest
from made_up_runs import made_up, swept

from chessrank.analysis.variant_names import variant_label
from chessrank.batch.notebooks import PROJECT, STUDY, has_tag, read_notebook
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.variants import make_variant, read_settings

ACCURACY = pd.read_csv(PROJECT / "benchmarks/results/accuracy.csv").query("evidence == 'results'")
VARIANTS, _ = read_settings(PROJECT / "settings.ini", "full")


def tables(text):
    """The Markdown tables of a text, with every cell as text."""
    for lines in re.findall(r"(?m)(?:^\|.*\|\n)+", text):
        header, _, *rows = (line[2:-2].split(" | ") for line in lines.splitlines())
        yield pd.DataFrame(rows, columns=header).set_index(header[0])


@pytest.mark.parametrize(("place", "games"), [(1, "kaggle2010-wide"), (2, "kaggle2010")])
def test_the_stored_results_and_the_accuracy_guide_have_the_same_scores(place, games):
    cells = read_notebook(STUDY / "11_results.ipynb").cells
    outputs = (output.get("data", {}) for cell in cells for output in cell.get("outputs", []))
    text = html.unescape("\n".join(data.get("text/markdown", "") for data in outputs))
    shown = list(tables(text))[place][["Deviance", "PM-RMSE"]].astype(float)
    compared = 0
    for row in ACCURACY[(ACCURACY["set"] == games) & ACCURACY["model"].isin(VARIANTS)].itertuples():
        variant = make_variant(row.model, **VARIANTS[row.model])
        if not variant.settings and not variant.sweep and len(variant.seeds) == 1:
            scores = list(shown.loc[variant_label(row.model)])
            assert scores == pytest.approx([row.deviance, row.pm_rmse], abs=6e-5)
            compared += 1
    assert compared >= 7


@pytest.fixture
def run_chapter(monkeypatch):
    """Runs a chapter on some runs, and gives its text and the first axes of each figure."""
    said, drawn, games = [], [], simulate(200, players=12).games

    def keep_figure():
        drawn.append(plt.gcf().axes[0])
        plt.close()

    monkeypatch.setattr("IPython.display.display", lambda markdown: said.append(markdown.data))
    monkeypatch.setattr("chessrank.batch.chapter.start_chapter", lambda *_: games)
    monkeypatch.setattr(plt, "show", keep_figure)

    def run(name, *runs):
        finished = {run.variant.name: run for run in runs}
        monkeypatch.setattr("chessrank.batch.chapter.chapter_runs", lambda *_: finished)
        names = {"games": "", "options": {}, "profile": "quick", "runs": ""}
        for cell in read_notebook(STUDY / f"{name}.ipynb").cells:
            if cell.cell_type == "code" and not has_tag(cell, "parameters"):
                exec(cell.source, names)
        return html.unescape("\n".join(said)), drawn

    return run


def test_the_sweeps_worst_costs_are_the_last_dots_of_their_figure(run_chapter):
    pairs = "regulariser: regulariser=[louvain, spectral], penalty=[0.1, 2]"
    text, (dots, lines) = run_chapter(
        "09_sweeps",
        swept(pairs, [0.7, 0.71, 0.703, 0.75], "handcrafted"),
        swept("groups=[0, 5]", [0.7, 0.705], swing=[0.02, -0.02, 0, 0.01, -0.01]),
    )
    shown = next(tables(text))
    labels = [f"{name}: {setting}" for name, setting in shown["Setting"].items()]
    assert labels == [label.get_text() for label in dots.get_yticklabels()]
    last_dots = pd.DataFrame(dots.collections[0].get_offsets()).groupby(1)[0].max()
    worst = [float(cost.split()[0]) for cost in shown["Its cost"]]
    assert worst == pytest.approx(list(last_dots)) and worst == [0.01, 0.005, 0.003]
    assert list(shown["Not clearly worse"]) == ["–", "5", "–"]
    assert "In 2 of 3 settings, some value" in text and "The largest cost is 0.0100" in text
    assert max(max(line.get_ydata()) for line in lines.lines[:2]) == pytest.approx(0.05)
    assert "The worst is *spectral* with λ = 2, which costs 0.0500" in text


@pytest.mark.parametrize(
    ("seeds", "headline"),
    [
        ([0.8, 0.801], "**The result network forecasts best, by more than luck.**"),
        ([0.66, 0.72], "**chessrank comes first, but these games cannot tell it from the result"),
    ],
)
def test_the_result_network_is_placed_by_its_score_and_is_never_the_reports(
    run_chapter, seeds, headline
):
    chances = {"chessrank": 0.7, "elo": 0.65, "gnn": 0.6, "gnn-report": 0.55}
    runs = [made_up(name, [chance] * 2) for name, chance in chances.items()]
    text, (figure,) = run_chapter(
        "11_results", *runs, made_up("result-gnn", [[s, s] for s in seeds])
    )
    assert headline in text and "14_learned_ratings.ipynb" in text
    assert "The best-placed of the report's models is the report's network. It loses to" in text
    order = list(tables(text))[1].index.drop("Report's six-layer network")
    assert [label.get_text() for label in figure.get_yticklabels()] == list(order)


def test_the_front_pages_figure_has_a_score_for_a_variant_that_lacks_the_wider_test(run_chapter):
    runs = made_up("elo", [0.6] * 2), made_up("constant", [0.5] * 2), made_up("mine", 0.7)
    text, (figure,) = run_chapter("11_results", *runs)
    assert "**`mine` forecasts best" in text and "The wider test lacks `mine`" in text
    assert len(figure.collections[1].get_offsets().compressed()) == 2 * len(runs)
