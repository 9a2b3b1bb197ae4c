"""The sparse solver, under each of its two priors, against the same models in dense matrices."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from scipy.stats import multivariate_normal

from chessrank.data.pool import make_pool
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.model import ELO_PER_LOGIT
from chessrank.models.dynamic.forecast.folds import make_plan
from chessrank.models.dynamic.forecast.prior import OPPONENT_YEARS, SHARED, Settings, make_prior
from chessrank.models.dynamic.inference.solver import find_mode, variance_of
from chessrank.models.dynamic.inference.uncertainty import covariance_columns, hessian_noise
from chessrank.models.dynamic.rating import volatility
from chessrank.models.dynamic.rating.fit import fit_ratings
from chessrank.models.dynamic.rating.prior import make_layout
from chessrank.runtime.errors import ConvergenceError


def small_pool(seed):
    """Official ratings, families, unknown colours and speeds on odd seeds: every kind of term."""
    extras = seed % 2
    games = simulate(150, seed=seed, official_noise=60 if extras else None).games
    if extras:
        games["speed"] = np.random.default_rng(seed).choice(["classical", "rapid", "blitz"], 150)
    pool = make_pool(games.assign(colours_known=np.arange(150) % 5 >= extras))
    predecessor = np.full(len(pool.players), -1)
    predecessor[1 : 1 + 5 * extras] = range(5 * extras)
    return pool, predecessor


def dense_springs(prior):
    size, timeline, (one, other, trust, gap) = len(prior.own), prior.timeline, prior.links
    unit = np.eye(size + 1, size)  # whose last row, which -1 picks, is zero
    links = unit[one] + unit[gap] - unit[other]
    precision = np.diag(prior.own) + links.T * trust @ links
    gaps = slice(
        size - len(timeline) - len(timeline.pool.players) * timeline.others, -len(timeline)
    )
    precision[gaps, gaps] += np.kron(np.eye(len(timeline.pool.players)), prior.gaps)
    holder, parents = {}, []
    for unknown, (slot, parent) in enumerate(zip(prior.tree.slot, prior.tree.parent, strict=True)):
        parents.append(holder.get(parent, unknown))
        holder[slot] = unknown
    assert (np.array(parents)[-len(timeline) :] - (size - len(timeline)) == timeline.previous)[
        ~timeline.debut
    ].all()
    return unit[:-1] - unit[parents], precision


def forecast_model(seed):
    """A timeline, a prior, and that prior's precision matrix from the formulas."""
    pool, predecessor = small_pool(seed)
    design = make_plan(pool, predecessor=predecessor).design(len(pool))
    factors = np.random.default_rng(seed).uniform(0.5, 2, 6)
    settings = Settings(*(np.array(list(vars(Settings()).values())) * factors))
    timeline, prior = design.timeline, make_prior(design, settings)
    steps, precision = dense_springs(prior)
    steps[design.shared :, 1] = -design.practice

    residuals = np.eye(len(prior.own))[design.shared :]
    for white, black in zip(timeline.white, timeline.black, strict=True):
        for own, other in (white, black), (black, white):
            pull = settings.opponent_pull * float(design.pull[own])
            residuals[own, design.shared + other] -= pull
    residuals[:, 2:SHARED] = -design.activity.T
    same_player = timeline.player[:, None] == timeline.player
    kernel = same_player * np.exp(-np.abs(timeline.age[:, None] - timeline.age) / OPPONENT_YEARS)
    precision += steps.T * prior.tree.precision @ steps
    weight = design.weight.astype(float) * ELO_PER_LOGIT / settings.opponent_spread
    precision += residuals.T @ (np.outer(weight, weight) * kernel) @ residuals
    return timeline, prior, precision


def rating_model(seed):
    pool, predecessor = small_pool(seed)
    posterior = fit_ratings(make_layout(pool, seed > 1, predecessor)).posterior
    steps, precision = dense_springs(posterior.prior)
    return (
        posterior.timeline,
        posterior.prior,
        precision + steps.T * posterior.prior.tree.precision @ steps,
    )


def dense_speeds(timeline, size):
    """What each speed adds: to White's advantage, and then to each player."""
    rows, end = 1 + len(timeline.pool.players), size - len(timeline)
    others = np.eye(size)[end - rows * timeline.others : end].reshape(rows, timeline.others, size)
    return np.pad(others, [(0, 0), (1, 0), (0, 0)])


def dense_games(timeline, size):
    unit, added, speed = np.eye(size), dense_speeds(timeline, size), timeline.speeds.of
    white, black = (
        unit[size - len(timeline) + side] + added[1 + timeline.player[side], speed]
        for side in (timeline.white, timeline.black)
    )
    return white - black + timeline.pool.colours_known[:, None] * (unit[0] + added[0, speed])


def mode_and_hessian(seed):
    timeline, prior, precision = rating_model(seed)
    posterior, games = (
        find_mode(prior, np.ones(150)),
        dense_games(timeline, len(precision)),
    )
    return posterior, precision + games.T * posterior.curvature @ games


both_priors = pytest.mark.parametrize("model", [forecast_model, rating_model])


@both_priors
@pytest.mark.parametrize("seed", range(4))
def test_the_mode_and_the_products_are_the_dense_ones(model, seed):
    timeline, prior, precision = model(seed)
    games, score, rng = (
        dense_games(timeline, len(precision)),
        timeline.pool.score,
        np.random.default_rng(seed),
    )
    weights = rng.uniform(1, 2, len(score))

    def objective(x):
        odds, pull = games @ x, precision @ x - prior.target
        value = weights @ (np.logaddexp(0, odds) - score * odds) + x @ (pull - prior.target) / 2
        return value, games.T @ (weights * (expit(odds) - score)) + pull

    def hessian(x):
        expected = expit(games @ x)
        return precision + games.T * (weights * expected * (1 - expected)) @ games

    start = np.zeros(len(precision))
    slow = minimize(objective, start, jac=True, hess=hessian, method="trust-exact", tol=1e-8).x
    assert np.ptp((find_mode(prior, weights).x - slow)[-len(timeline) :]) < 0.005
    exact = find_mode(prior, weights, tolerance=1e-7)
    assert np.abs(exact.x - slow).max() < 1e-5
    vector = rng.normal(size=len(slow))
    assert np.allclose(exact.times(vector), hessian(exact.x) @ vector)


@pytest.mark.parametrize("seed", range(2))
def test_the_covariance_is_the_dense_inverse(seed):
    posterior, hessian = mode_and_hessian(seed)
    latest = posterior.shared + posterior.timeline.latest[:-1]
    reference = np.random.default_rng(0).dirichlet(np.ones(len(hessian)))
    added = dense_speeds(posterior.timeline, len(hessian))[1:]
    for speed in range(1 + posterior.timeline.others):
        contrasts = np.eye(len(hessian))[latest] + added[:, speed] - reference
        found = covariance_columns(posterior, np.arange(len(latest)), reference, speed)
        assert np.allclose(found, contrasts @ np.linalg.inv(hessian) @ contrasts.T, atol=1e-4)


def test_a_lone_career_with_its_gaps_is_the_inverse_of_its_block():
    posterior, hessian = mode_and_hessian(1)
    timeline, careers, unit = posterior.timeline, posterior.lone_careers, np.eye(len(hessian))
    added, vector = dense_speeds(timeline, len(hessian)), np.sin(np.arange(len(hessian)))
    for player in range(6, len(timeline.pool.players)):  # the first have links to each other
        periods = posterior.shared + np.flatnonzero(timeline.player == player)
        own = np.append(periods, added[1 + player, 1:].argmax(axis=1))
        inverse = np.linalg.inv(hessian[np.ix_(own, own)])
        assert np.allclose(careers.solve(vector)[own], inverse @ vector[own])
        seats = (unit[periods[-1]] + added[1 + player])[:, own]
        assert np.allclose(careers.variances()[:, periods[-1]], np.diag(seats @ inverse @ seats.T))


def test_the_noise_has_the_hessian_as_its_covariance():
    (posterior, hessian), rng = mode_and_hessian(1), np.random.default_rng(0)
    noise = np.array([hessian_noise(posterior, rng) for _ in range(6000)])
    white = np.linalg.solve(np.linalg.cholesky(hessian), noise.T)
    assert np.abs(white @ white.T / len(noise) - np.eye(len(white))).max() < 0.08


def test_the_regime_filter_against_every_path_of_regimes():
    size, settings = 8, volatility.RatingSettings()
    gap, seen = np.append(0, np.full(size - 1, 0.2)), np.array([0, 40, -30, 20, 300, 350, 520, 500])
    information, memory = np.full(size, 1 / variance_of(80)), np.exp(-gap / volatility.REGIME_YEARS)
    previous = np.maximum(np.arange(size) - 1, 0).astype(np.uint32)
    readings = np.zeros(1), information, information * seen / ELO_PER_LOGIT
    careers = volatility.Careers(previous, np.zeros(size, np.uint32), gap, memory, *readings)

    paths, chances = (np.arange(2**size)[:, None] >> np.arange(size)) % 2, []
    for path in paths:
        fast = settings.fast_share + memory * (
            np.append(settings.fast_share, path[:-1]) - settings.fast_share
        )
        walked = variance_of(settings.spread) + np.cumsum(gap * np.take(settings.rates(), path))
        covariance = volatility.VISIBLE_SHARE**2 * np.minimum.outer(walked, walked) + np.diag(
            1 / information
        )
        likelihood = multivariate_normal(cov=covariance).pdf(seen / ELO_PER_LOGIT)
        chances.append(np.prod(np.where(path, fast, 1 - fast)) * likelihood)
    exact = np.average(paths, axis=0, weights=chances)
    assert np.abs(volatility.fast_chances(careers, settings) - exact).max() < 0.07
    calm = replace(settings, fast_drift=1e-6)
    assert np.allclose(volatility.fast_chances(careers, calm), settings.fast_share)


def test_a_solver_that_stops_short_says_so():
    timeline, prior, _ = forecast_model(0)
    with pytest.raises(ConvergenceError, match="Newton"):
        find_mode(prior, np.ones(150), most_steps=1)
    posterior = find_mode(prior, np.ones(150))
    with pytest.raises(ConvergenceError, match="gradient"):
        posterior.solve(posterior.x, 1e-9, most_steps=2)
