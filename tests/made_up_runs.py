"""Runs whose forecasts and sweeps are made up, so that the right verdict is known."""

import numpy as np
import pandas as pd

from chessrank.evaluation.experiment import Run
from chessrank.evaluation.metrics import measure
from chessrank.evaluation.protocol import VIEWS
from chessrank.evaluation.variants import make_variant

STEADY = [0.0001, -0.0001, 0.0, 0.0002, -0.0002]  # what each of five cuts adds to a loss


def scored_games(chance, games=100, fold=0):
    """Decisive games between distinct players, in which the winner was given this chance."""
    score = np.arange(games) % 2.0
    expected = np.where(score, chance, 1 - np.asarray(chance))
    players = {"white": np.arange(games), "black": games + np.arange(games)}
    chances = {"p_white": expected, "p_draw": 0.0, "p_black": 1 - expected}
    return pd.DataFrame({"time": 9 - fold, **players, "score": score, **chances}).assign(
        expected_score=expected, seen=True, fold=fold
    )


def trials(variant, losses, games):
    """The record of a sweep of one stage. `losses` has a row a point and a column a cut."""
    (_, points), *_ = variant.sweep
    return pd.DataFrame(
        point
        | {"fold": fold, "stage": 1, "point": str(point), "view": view, "games": games}
        | {"pm_rmse": loss + lean, "chosen": point is points[0]}
        for point, by_cut in zip(points, losses, strict=True)
        for fold, loss in enumerate(by_cut)
        for view, lean in zip(VIEWS, [0.01, -0.01], strict=True)
    )


def made_up(name, history=0.6, pairings=None, games=100, sweep="", losses=None):
    """A run that gives each game's winner a chance: one, one a cut, or a row of those a seed."""
    chances = {"history": history, "pairings": history if pairings is None else pairings}
    chances = {view: np.atleast_2d(chance) for view, chance in chances.items()}
    seeds, folds = chances["history"].shape
    model = name.removesuffix("-report")
    listed = " ".join(map(str, range(seeds)))
    cuts = len(losses[0]) if sweep else folds
    variant = make_variant(name, model=model, sweep=sweep, seeds=listed, folds=cuts)
    forecasts = pd.concat(
        scored_games(chance, games, fold).assign(view=view, seed=seed)
        for view, by_seed in chances.items()
        for (seed, fold), chance in np.ndenumerate(by_seed)
    )
    windows = {"test": forecasts.query("fold == 0"), "wide": forecasts}
    metrics = pd.DataFrame(
        {"view": view, "seed": seed, "window": window}
        | {metric: measure(scored, metric) for metric in ["deviance", "pm_rmse"]}
        for window, rows in windows.items()
        for (view, seed), scored in rows.groupby(["view", "seed"])
    )
    tried = trials(variant, losses, games) if sweep else pd.DataFrame()
    settings = variant.sweep[0][1][0] if sweep else {}
    return Run(variant, settings, {}, tried, metrics, forecasts, None, 0)


def swept(sweep, means, name="gnn", swing=STEADY, games=100):
    """A run whose sweep has these mean losses. Every second point swings from cut to cut."""
    losses = np.add.outer(means, np.linspace(0, 0.05, len(swing)))
    losses[1::2] += swing
    return made_up(name, sweep=sweep, losses=losses, games=games)
