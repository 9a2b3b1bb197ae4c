"""Each verdict on the report's claims can go either way, and follows the figures."""

import re
from copy import copy

import numpy as np
import pandas as pd
import pytest
from made_up_runs import STEADY, made_up, scored_games, swept
from scipy import stats
from scipy.special import expit

from chessrank.analysis import learned_claims, setting_claims
from chessrank.analysis.claims import (
    FAILS,
    HOLDS,
    MIXED,
    UNCLEAR,
    UNTESTED,
    beats,
    beats_as_claimed,
)
from chessrank.analysis.differences import difference, run_difference
from chessrank.analysis.leaders import lead_in_figures, ranking, who_leads
from chessrank.analysis.scorecard import (
    MAIN_IDEA,
    Claim,
    claims_tally,
    further_tests,
    report_answer,
    report_claims,
)
from chessrank.analysis.seeded_fits import report_model
from chessrank.analysis.setting_claims import best_setting
from chessrank.analysis.setting_costs import value_costs
from chessrank.analysis.sweeps import stages
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.metrics import measure

SWINGING = [0.02, -0.02, 0.0, 0.01, -0.01]


def test_where_only_the_seeds_vary_the_interval_is_students():
    seeds, rival = [scored_games(chance) for chance in (0.6, 0.62, 0.67)], scored_games(0.55)
    scores = [measure(scored, "deviance") - measure(rival, "deviance") for scored in seeds]
    expected = (np.mean(scores), *stats.ttest_1samp(scores, 0).confidence_interval())
    assert difference(seeds, rival) == pytest.approx(expected)
    assert difference(rival, seeds).low == pytest.approx(-expected[2])


def test_a_lucky_first_seed_wins_nothing():
    rival = made_up("elo", 0.6)
    assert beats(made_up("gnn", [[0.7], [0.55], [0.62]]), rival).verdict == UNCLEAR
    assert beats(made_up("gnn", [[0.7], [0.69], [0.71]]), rival).verdict == HOLDS
    assert beats(made_up("gnn", 0.9), rival) == UNTESTED


def test_beating_a_rival_needs_both_views_whichever_way_it_goes():
    rival = made_up("elo", 0.6)
    verdicts = {(0.5, 0.5): FAILS, (0.5, 0.7): MIXED, (0.7, 0.6): MIXED, (0.5, 0.6): MIXED}
    for views, verdict in verdicts.items():
        assert beats(made_up("handcrafted", *views), rival).verdict == verdict
    assert beats(rival, None) == UNTESTED


def test_the_wider_test_decides_where_both_have_it_and_the_last_window_stands_beside_it():
    late_slump = made_up("fide", [0.55, 0.8, 0.8])
    measured, verdict = beats_as_claimed(late_slump, made_up("elo", [0.6] * 3))
    assert verdict == HOLDS and "last window alone, the two figures are +0.0500" in measured
    assert beats(late_slump, made_up("elo", [0.6] * 2)).verdict == FAILS


def test_a_handful_of_test_games_gets_no_verdict_and_no_interval():
    runs = {
        "handcrafted": made_up("handcrafted", 0.9, games=29),
        "elo": made_up("elo", 0.5, games=29),
    }
    assert beats(*runs.values()) == UNTESTED and not further_tests(runs)
    assert ranking(runs)["deviance_low"].isna().all() and "too few" in who_leads(ranking(runs))
    two_cuts = made_up("gnn", [0.9] * 2, games=15), made_up("elo", [0.5] * 2, games=15)
    assert run_difference(*two_cuts).high < 0


def test_the_leader_is_the_best_on_average_and_its_equals_are_named():
    runs = {
        "gnn": made_up("gnn", [[0.8], [0.55], [0.6]]),
        "chessrank": made_up("chessrank", 0.7),
        "elo": made_up("elo", 0.6),
    }
    ranked = ranking(runs)
    assert who_leads(ranked).endswith("cannot tell it from the report's network")
    assert who_leads(ranked.drop("gnn")) == "chessrank forecasts best, by more than luck"
    assert f"That of Elo is higher by {np.log(7 / 6):.4f}" in lead_in_figures(ranked)
    assert "would put Elo first" in lead_in_figures(ranked.assign(pm_rmse=[3, 2, 1]))


def test_a_values_cost_is_paired_by_cut_and_widened_for_the_number_of_rivals():
    run = swept("regulariser=[a, b, c], penalty=[1, 2]", [0.7, 0.68, 0.66, 0.69, 0.8, 0.9])
    assert stages(run)["regulariser, penalty"]["loss"].iloc[2] == pytest.approx(0.66)
    costs = value_costs(run, "regulariser")
    assert costs["cost"].to_dict() == pytest.approx({"b": 0, "a": 0.02, "c": 0.14})
    expected = stats.ttest_1samp(np.add(STEADY, 0.02), 0).confidence_interval(1 - 0.05 / 2)
    assert list(costs.loc["a"]) == pytest.approx([0.02, *expected, 0])
    assert value_costs(run, "gamma").empty


@pytest.mark.parametrize(
    ("lead", "swing", "ahead", "behind"),
    [
        (0.0005, STEADY, HOLDS, FAILS),
        (0.01, SWINGING, UNCLEAR, UNCLEAR),
        (0.01, [0], UNTESTED.verdict, UNTESTED.verdict),
    ],
)
def test_a_settings_margin_comes_from_the_repeats(lead, swing, ahead, behind):
    runs = {"gnn": swept("groups=[0, 2, 5]", [0.68, 0.68 + lead, 0.7], swing=swing)}
    assert best_setting(runs, ["gnn"], "groups", 0).verdict == ahead
    assert best_setting(runs, ["gnn"], "groups", 2).verdict == behind
    assert best_setting(runs, ["gnn"], "groups", 7) == UNTESTED


def test_a_claim_about_every_model_needs_every_model():
    agrees, differs = (swept("gamma=[1, 2]", means) for means in ([0.7, 0.6], [0.6, 0.7]))
    assert best_setting({"a": agrees, "b": agrees}, ["a", "b"], "gamma", 2).verdict == HOLDS
    assert best_setting({"a": agrees, "b": differs}, ["a", "b"], "gamma", 2).verdict == FAILS
    for other in [None, made_up("gnn"), swept("gamma=[1, 2]", [0.7, 0.6], games=5)]:
        assert best_setting({"a": agrees, "b": other}, ["a", "b"], "gamma", 2) == UNTESTED


@pytest.mark.parametrize(("gcn", "verdict"), [(0.715, HOLDS), (0.7, UNCLEAR), (0.69, FAILS)])
def test_gcn_is_judged_without_residual_links(gcn, verdict, monkeypatch):
    constant = pd.Series(0.72 + np.linspace(0, 0.05, 5))
    monkeypatch.setattr(setting_claims, "constant_losses", lambda *_: constant)
    run = swept("layer: residual=[False, True], layer=[gat, gcn]", [0.68, gcn, 0.6, 0.6])
    assert setting_claims.gcn_fails({"gnn": run}, None).verdict == verdict


def weights_with(margin, **estimates):
    """Independent weights, each with about this 95% margin."""
    games = np.arange(100 * len(estimates))
    influence = np.kron(np.eye(len(estimates)), np.full((100, 1), margin / 19.6))
    influence = pd.DataFrame(influence, columns=list(estimates))
    return learned_claims.LearnedWeights(pd.Series(estimates), influence, games, games + len(games))


@pytest.mark.parametrize(
    ("alone", "weight", "verdict"),
    [
        (0.5, -0.3, HOLDS),
        (0.08, -0.3, UNCLEAR),  # p = 0.4
        (0.5, -0.08, UNCLEAR),
        (0.5, 0.3, FAILS),
        (-0.5, -0.3, FAILS),
    ],
)
def test_a_change_of_sign_needs_both_signs_to_be_clear(alone, weight, verdict):
    shift = {"effect": alone, "low": alone - 0.2, "high": alone + 0.2}
    shifts, weights = pd.DataFrame(shift, ["betweenness"]), weights_with(0.2, betweenness=weight)
    assert learned_claims.betweenness_reverses(weights, shifts).verdict == verdict


@pytest.mark.parametrize(
    ("degree", "bias", "verdict"), [(-0.5, 0.21, HOLDS), (-0.99, 0.24, UNCLEAR), (-2, 0.3, FAILS)]
)
def test_closeness_and_whites_advantage_are_judged_on_their_intervals(degree, bias, verdict):
    weights = weights_with(0.02, closeness=1, pagerank=0.1, degree=degree, bias=bias)
    assert learned_claims.closeness_leads(weights).verdict == verdict
    assert learned_claims.bias_as_reported(weights).verdict == verdict


@pytest.mark.long
def test_the_weights_margins_are_their_spread_when_the_games_are_replayed(monkeypatch):
    monkeypatch.setattr(learned_claims, "weights_are_readable", lambda *_: True)
    games = simulate(800, players=60).games
    truth = report_model("handcrafted").fit(games)
    white, black = (truth.logits_[games[side]].to_numpy() for side in ("white", "black"))
    expected, rng = expit(white - black + truth.bias_), np.random.default_rng(0)
    replays = (games.assign(score=rng.binomial(2, expected) / 2) for _ in range(30))
    fits = [learned_claims.learned_weights(copy(truth).fit(replay)) for replay in replays]
    for name in fits[0].estimates.index:
        middle, low, _ = np.transpose([fit.interval(**{name: 1}) for fit in fits])
        assert np.mean(middle - low) == pytest.approx(1.96 * middle.std(ddof=1), rel=0.4)
    assert len(fits[0].estimates) == 6


QUICK = ["constant", "elo", "elopp", "handcrafted", "node2vec", "eigenmaps", "gnn"]
FULL = [*QUICK, *(f"{name}-report" for name in QUICK[1:]), "stephenson", "result-gnn"]


@pytest.mark.long
@pytest.mark.parametrize(("names", "harder"), [(QUICK, 1), (FULL, 8)])
def test_the_tally_counts_only_the_reports_claims_and_each_comparison_once(
    names, harder, monkeypatch
):
    monkeypatch.setattr("chessrank.analysis.differences.RANDOM_STARTS", ())
    runs = {name: made_up(name, games=30) for name in names}
    card = report_claims(runs, simulate(200, players=12).games)
    theirs, ours = [claim for topic in card.values() for claim in topic], further_tests(runs)
    assert len(ours) == harder and claims_tally(theirs).startswith("Of the report's 25 claims")
    assert not re.search("result network|Stephenson", str(theirs))
    compared = [
        re.match("From history alone, (.*) cannot be told from (.*?) in ", claim.measured).groups()
        for claim in card["Which model wins"] + ours
        if claim.verdict != UNTESTED.verdict
    ]
    assert len(set(compared)) == len(compared) == 7 + harder


def test_the_result_network_earns_the_report_no_credit():
    chances = {"handcrafted": 0.5, "elo": 0.6, "result-gnn": 0.9}
    runs = {name: made_up(name, chance) for name, chance in chances.items()}
    answer = report_answer(runs, [Claim(MAIN_IDEA, "", UNCLEAR)])
    assert "do not settle" in answer and answer.endswith("its main model loses to Elo.")


def test_a_harder_test_never_repeats_the_words_of_a_claim():
    seeds = [[0.6], [0.601]]
    runs = {name: made_up(name, seeds) for name in ["handcrafted", "handcrafted-report", "gnn"]}
    assert not further_tests(runs)
    assert len(further_tests(runs | {"gnn-report": made_up("gnn-report", seeds)})) == 1
