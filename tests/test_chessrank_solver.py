"""The sparse first stage against the same model written out in dense matrices."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from chessrank.data.errors import ConvergenceError
from chessrank.data.pool import make_pool
from chessrank.data.simulator import simulate
from chessrank.models.dynamic.plan import make_plan
from chessrank.models.dynamic.prior import SHARED, Settings, make_prior, precision_times
from chessrank.models.dynamic.solver import find_mode, game_weights
from chessrank.models.dynamic.uncertainty import covariance_columns, hessian_noise


def small_design(seed):
    """Official ratings and families on odd seeds, so that every kind of term is covered."""
    extras = seed % 2
    pool = make_pool(simulate(150, seed=seed, official_noise=60 if extras else None).games)
    elders = dict(zip(pool.players[1:6], pool.players[:5], strict=True)) if extras else None
    return make_plan(pool, predecessors=elders).design(len(pool))


def dense_model(design, settings):
    """The games' design matrix, the prior's precision and its linear term, from the formulas."""
    timeline, prior = design.timeline, make_prior(design, settings)
    size = len(timeline)
    unit = np.eye(size + SHARED)
    games = unit[timeline.white] - unit[timeline.black] + unit[size]

    steps = unit[:size] - unit[timeline.previous]
    steps[:, size + 1 : size + 3] = -design.career.T

    residuals = unit[:size].copy()
    for white, black in zip(timeline.white, timeline.black, strict=True):
        for own, other in (white, black), (black, white):
            played = np.sum(timeline.white == own) + np.sum(timeline.black == own)
            residuals[own, other] -= settings.opponent_pull * design.pull[own] / played
    residuals[:, size + 3 :] = -design.activity.T
    same_player = timeline.player[:, None] == timeline.player
    kernel = same_player * np.exp(-np.abs(timeline.age[:, None] - timeline.age) / 2.2)

    ties = unit[design.ties[0]] - unit[design.ties[1]]
    precision = (
        np.diag(prior.anchor)
        + steps.T @ np.diag(prior.stiffness) @ steps
        + residuals.T @ (np.outer(prior.weight, prior.weight) * kernel) @ residuals
        + prior.tie_precision * ties.T @ ties
    )
    return games, precision, prior.target


def dense_hessian(posterior):
    games, precision, _ = dense_model(posterior.design, posterior.settings)
    return precision + games.T @ np.diag(posterior.hessian.curvature) @ games


@pytest.mark.parametrize("seed", range(4))
def test_the_product_is_the_dense_matrixs(seed):
    design, rng = small_design(seed), np.random.default_rng(seed)
    settings = Settings(*(np.array(list(vars(Settings()).values())) * rng.uniform(0.5, 2, 6)))
    games, precision, _ = dense_model(design, settings)
    curvature, x = rng.random(len(games)), rng.normal(size=len(precision))
    expected = (precision + games.T @ np.diag(curvature) @ games) @ x
    assert np.allclose(precision_times(make_prior(design, settings), curvature, x), expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_mode_is_the_dense_optimum(seed):
    design = small_design(seed)
    games, precision, target = dense_model(design, Settings())
    weights, score = game_weights(design.timeline), design.timeline.score

    def objective(x):
        odds = games @ x
        value = weights @ (np.logaddexp(0, odds) - score * odds) + x @ (precision @ x / 2 - target)
        return value, games.T @ (weights * (expit(odds) - score)) + precision @ x - target

    def hessian(x):
        expected = expit(games @ x)
        return precision + games.T @ np.diag(weights * expected * (1 - expected)) @ games

    start = np.zeros(len(target))
    slow = minimize(objective, start, jac=True, hess=hessian, method="trust-exact", tol=1e-9).x
    assert np.abs(find_mode(design, Settings()).x - slow).max() < 0.003
    assert np.abs(find_mode(design, Settings(), tolerance=1e-7).x - slow).max() < 1e-6


@pytest.mark.parametrize("centred", [False, True])
def test_the_covariance_is_the_dense_inverse(centred):
    posterior = find_mode(small_design(1), Settings())
    latest = posterior.timeline.latest[:-1]
    centring = np.eye(len(latest)) - centred / len(latest)
    expected = centring @ np.linalg.inv(dense_hessian(posterior))[np.ix_(latest, latest)] @ centring
    found = covariance_columns(posterior, np.arange(len(latest)), centred)
    assert np.allclose(found, expected, atol=1e-4)


def test_the_noise_has_the_hessian_as_its_covariance():
    posterior, rng = find_mode(small_design(1), Settings()), np.random.default_rng(0)
    noise = np.array([hessian_noise(posterior, rng) for _ in range(6000)])
    white = np.linalg.solve(np.linalg.cholesky(dense_hessian(posterior)), noise.T)
    assert np.abs(white @ white.T / len(noise) - np.eye(len(white))).max() < 0.08


def test_a_solver_that_stops_short_says_so():
    design = small_design(0)
    with pytest.raises(ConvergenceError, match="Newton"):
        find_mode(design, Settings(), most_steps=1)
    posterior = find_mode(design, Settings())
    with pytest.raises(ConvergenceError, match="gradient"):
        posterior.hessian.solve(posterior.x, 1e-9, most_steps=2)
