"""What chapters 6 to 8 say of the report's models, against independent answers."""

import numpy as np
import pandas as pd
import pytest

from chessrank.analysis.claims import FAILS, HOLDS, UNCLEAR, UNTESTED
from chessrank.analysis.comparisons import chapter_split
from chessrank.analysis.draw_calls import embeddings_lean_toward_draws, lean_toward_draws
from chessrank.analysis.feature_ratings import own_effects, weights_are_readable
from chessrank.analysis.seeded_fits import (
    REPORT_SETTINGS,
    SEEDS,
    fit_each_seed,
    report_model,
    seeded_scores,
    standing,
)
from chessrank.batch.notebooks import PROJECT
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.experiment import Variant, run_experiment
from chessrank.evaluation.model import ELO_PER_LOGIT
from chessrank.evaluation.variants import make_variant, read_settings
from chessrank.models.registry import make_model
from chessrank.network.graph import giant_component

GAMES = pd.DataFrame({"time": 1, "white": range(300), "black": range(300, 600)})
GAMES["score"] = np.tile([1, 1, 0.5, 0, 1, 0.5], 50)  # a third are drawn


def calling(*draws):
    """A model that, with each seed, calls a draw in the first so many games."""
    return [GAMES.assign(expected_score=np.where(GAMES.index < n, 0.55, 0.7)) for n in draws]


@pytest.mark.parametrize("name", REPORT_SETTINGS)
def test_the_chapters_fit_what_the_study_runs_at_the_reports_settings(name):
    sections, _ = read_settings(PROJECT / "settings.ini", "full")
    variant = make_variant(f"{name}-report", **sections[f"{name}-report"])
    in_study = make_model(variant.model, **variant.settings).get_params()
    in_chapter = report_model(name).get_params()
    assert variant.seeds == SEEDS
    assert in_chapter | {"pairings_factor": 1} == in_study  # which the history view does not use


@pytest.mark.parametrize(
    ("handcrafted", "node2vec", "verdict", "words"),
    [
        (180, (240, 240, 240), HOLDS, "80.0%, which is more than"),
        (180, (120, 120, 120), FAILS, "40.0%, which is less than"),
        (180, (300, 240, 180), UNCLEAR, "80.0%, which cannot be told from"),  # the seeds disagree
        (0, (45, 45, 45), FAILS, "15.0%, which is more than"),  # but fewer than there were
    ],
)
def test_the_lean_toward_draws_needs_both_embeddings(handcrafted, node2vec, verdict, words):
    found = lean_toward_draws(
        {
            "handcrafted": calling(handcrafted),
            "node2vec": calling(*node2vec),
            "eigenmaps": calling(300, 300),
        }
    )
    assert found.verdict == verdict
    assert "33.3% were drawn" in found.measured
    assert f"node2vec calls one in {words}" in found.measured


def test_the_lean_toward_draws_is_not_judged_on_one_seed_or_a_few_games():
    models = {"handcrafted": calling(0), "node2vec": calling(300), "eigenmaps": calling(300, 300)}
    assert lean_toward_draws(models) == UNTESTED
    assert (
        lean_toward_draws({name: [seeds[0][:29]] * 3 for name, seeds in models.items()}) == UNTESTED
    )


@pytest.mark.long
def test_chapters_7_and_12_say_the_same_of_draws():
    games = giant_component(simulate(500).games)
    split = chapter_split(games)
    runs, forecasts = {}, {}
    for name in REPORT_SETTINGS:
        variant = Variant(f"{name}-report", name, seeds=SEEDS)
        runs[variant.name] = run_experiment(report_model(name), variant, games)
        forecasts[name] = fit_each_seed(report_model(name), split).forecasts
    assert embeddings_lean_toward_draws(runs) == lean_toward_draws(forecasts) != UNTESTED


@pytest.mark.parametrize(
    ("boldness", "words"),
    [((0.1, 0.1), "beats"), ((-0.1, -0.1), "loses to"), ((0.3, -0.1), "cannot be told from")],
)
def test_an_answer_agrees_with_the_table_beside_it(boldness, words):
    by_seed = [GAMES.assign(expected_score=0.5 + b * (GAMES["score"] - 0.5)) for b in boldness]
    rival = GAMES.assign(expected_score=0.5)
    row = seeded_scores({"Model": by_seed, "Elo": rival}).loc["Model"]
    low, high = map(float, row.filter(like="Less").item().rstrip(")").split("(")[1].split(" to "))
    assert (high < 0, low > 0) == (words == "beats", words == "loses to")
    joined = "or" if low < 0 < high else "and"
    said = standing("it", by_seed, {"Elo": rival, "a coin": rival})
    assert f"**it {words} Elo {joined} a coin.**" in said
    assert f"by {abs(row['Deviance'] - np.log(2)):.4f}" in said


def test_no_feature_moves_a_rating_by_more_than_the_ratings_spread():
    """In one tournament, degree and PageRank nearly repeat each other, and their weights cancel."""
    rng = np.random.default_rng(0)
    white, black = np.hstack([rng.permutation(60).reshape(2, -1) for _ in range(6)])
    games = pd.DataFrame({"time": 1, "white": white, "black": black})[:-3]
    model = report_model("handcrafted").fit(games.assign(score=rng.integers(3, size=177) / 2))
    spread = ELO_PER_LOGIT * model.logits_.std()
    weighted = ELO_PER_LOGIT * model.weights_ * model.features_.std()
    assert weighted.abs().max() > 10 * spread
    assert own_effects(model.features_, model.weights_).abs().max() <= spread
    assert not weights_are_readable(model.features_, model.weights_)


def test_the_reports_network_rates_a_winner_and_a_loser_alike_if_they_met_the_same_opponents():
    games = simulate(3000).games[["time", "white", "black", "score"]]
    met = games.iloc[::300]
    twins = [met.assign(white="Winner", score=1.0), met.assign(white="Loser", score=0.0)]
    model = make_model("gnn", widths=(8, 8), input="closeness", epochs=10)
    ratings = model.fit(pd.concat([games, *twins])).ratings().set_index("player")["rating"]
    assert ratings.std() > 1
    assert ratings["Winner"] == pytest.approx(ratings["Loser"], abs=0.01)
