"""Each verdict on the report's claims can go either way, and follows the figures."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import diags_array

from chessrank.analysis import claims, network_claims
from chessrank.analysis.claims import FAILS, HOLDS, UNCLEAR, UNTESTED
from chessrank.analysis.sweeps import best_by, stages
from chessrank.evaluation.experiment import Run
from chessrank.evaluation.variants import make_variant


def run_with(sweep="", losses=(), learned=None, forecasts=None, folds=1):
    """A run whose one stage scored `losses`, on average over the views."""
    variant = make_variant("gnn", sweep=sweep, folds=folds)
    trials = [
        point
        | {"fold": fold, "stage": 1, "point": str(point), "view": view}
        | {"pm_rmse": 1 - loss if fold else loss + lean, "chosen": loss == min(losses)}
        for point, loss in zip(variant.sweep[0][1] if sweep else [], losses, strict=True)
        for view, lean in [("history", 0.01), ("pairings", -0.01)]
        for fold in (1, 0)
    ]
    return Run(variant, {}, learned or {}, pd.DataFrame(trials), None, forecasts, None, 0)


def forecaster(history, pairings):
    """A run whose forecasts of 400 decisive games give the winner these chances."""
    score = np.random.default_rng(0).integers(2, size=400) * 1.0
    games = pd.DataFrame({"time": 1, "white": range(400), "black": range(400, 800), "score": score})
    views = [
        games.assign(view=view, expected_score=np.where(score, right, 1 - right), seed=0, fold=0)
        for view, right in {"history": history, "pairings": pairings}.items()
    ]
    return run_with(forecasts=pd.concat(views))


def test_a_stage_is_the_mean_of_both_views_at_the_last_cut():
    run = run_with("regulariser: regulariser=[a, b], penalty=[1, 2]", [0.7, 0.68, 0.66, 0.69])
    assert stages(run)["regulariser"]["loss"].tolist() == pytest.approx([0.7, 0.68, 0.66, 0.69])
    assert best_by(run, "regulariser").to_dict() == pytest.approx({"b": 0.66, "a": 0.68})
    assert best_by(run, "gamma").empty


@pytest.mark.parametrize(
    ("losses", "best", "unhelpful"),
    [
        ([0.68, 0.69, 0.70], HOLDS, HOLDS),
        ([0.681, 0.69, 0.68], UNCLEAR, HOLDS),
        ([0.69, 0.70, 0.68], FAILS, FAILS),
    ],
)
def test_a_claim_about_a_setting_follows_the_sweep(losses, best, unhelpful):
    runs = {"gnn": run_with("groups=[0, 2, 5]", losses)}
    assert claims.best_setting(runs, ["gnn"], "groups", 0).verdict == best
    assert claims.no_help(runs, ["gnn"], "groups", 0).verdict == unhelpful
    assert claims.best_setting(runs, ["gnn"], "groups", 7) == UNTESTED


def test_a_claim_about_every_model_needs_every_model():
    agrees, differs = (run_with("gamma=[1, 2]", losses) for losses in ([0.7, 0.6], [0.6, 0.7]))
    assert claims.best_setting({"a": agrees, "b": agrees}, ["a", "b"], "gamma", 2).verdict == HOLDS
    assert claims.best_setting({"a": agrees, "b": differs}, ["a", "b"], "gamma", 2).verdict == FAILS


@pytest.mark.parametrize(("gcn", "verdict"), [(0.715, HOLDS), (0.69, FAILS)])
def test_gcn_is_judged_without_residual_links(gcn, verdict):
    run = run_with("layer: layer=[gat, gcn], residual=[False, True]", [0.68, 0.6, gcn, 0.6])
    assert claims.gcn_fails({"gnn": run}, constant=0.72).verdict == verdict


def test_weights_are_read_at_the_reports_settings_where_they_were_run():
    tuned = run_with(learned={"bias": 0.4, "weights": {"closeness": 1, "betweenness": 2}})
    reported = run_with(learned={"bias": 0.19, "weights": {"closeness": 3, "betweenness": -1}})
    shifts = pd.DataFrame({"effect": {"betweenness": 0.5}})
    for runs, verdict in [
        ({"handcrafted": tuned}, FAILS),
        ({"handcrafted": tuned, "handcrafted-report": reported}, HOLDS),
        ({}, UNTESTED.verdict),
    ]:
        assert claims.closeness_leads(runs).verdict == verdict
        assert claims.bias_is_a_fifth(runs).verdict == verdict
        assert claims.betweenness_reverses(runs, shifts).verdict == verdict


def test_beating_a_rival_is_judged_in_each_view():
    rival = forecaster(0.6, 0.6)
    assert claims.beats(forecaster(0.7, 0.7), rival).verdict == HOLDS
    assert claims.beats(forecaster(0.5, 0.7), rival).verdict == "holds in the pairings view only"
    assert claims.beats(forecaster(0.5, 0.6), rival).verdict == FAILS
    assert claims.beats(rival, rival).verdict == UNCLEAR
    assert claims.beats(rival, rival, wide=True) == claims.beats(rival, None) == UNTESTED


def test_both_embeddings_must_call_more_draws():
    timid, bold = forecaster(0.6, 0.6), forecaster(0.9, 0.9)
    runs = {"node2vec": timid, "eigenmaps": timid, "handcrafted": bold}
    assert claims.embeddings_call_draws(runs).verdict == HOLDS
    assert claims.embeddings_call_draws(runs | {"node2vec": bold}).verdict == FAILS


@pytest.mark.parametrize(("wins", "verdict"), [(0.2, HOLDS), (0.55, UNCLEAR), (0.8, FAILS)])
def test_wins_are_weak_only_when_clearly_behind_closeness(wins, verdict):
    shifts = pd.DataFrame({"effect": {"wins": wins, "closeness": 0.6}})
    shifts = shifts.assign(low=shifts["effect"] - 0.1, high=shifts["effect"] + 0.1)
    assert network_claims.wins_are_weak(shifts).verdict == verdict


def test_evenly_spread_degrees_are_not_scale_free_and_a_tiny_pool_is_not_tested():
    degrees = np.random.default_rng(0).integers(1, 6, 5000).astype(float)
    assert network_claims.scale_free(diags_array(degrees).tocsr()).verdict == FAILS
    tiny = nx.to_scipy_sparse_array(nx.path_graph(3))
    assert network_claims.scale_free(tiny) == network_claims.not_small_world(tiny) == UNTESTED
