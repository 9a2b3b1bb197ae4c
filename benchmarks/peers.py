"""kickscore, whr, TrueSkillThroughTime and openskill behind chessrank's model interface.

Each package does all of its own rating, with a White term. The wrappers translate two common
settings, `spread` and `drift`, into the package's units, and read back each player's latest mean
and variance. `tuned` chooses those settings, and the curve from ratings to forecasts, on
validation games.
"""

import json
import os
import shutil
import subprocess
import sys
from abc import abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from curves import CurveModel
from scipy.optimize import minimize
from scipy.special import logit, ndtri

from chessrank.data.games import days
from chessrank.data.pool import Pool
from chessrank.evaluation.model import CENTRE, ELO_PER_LOGIT
from chessrank.evaluation.protocol import clone
from chessrank.evaluation.splits import Fold
from chessrank.runtime.arrays import Floats

YEAR = 365.25
WHITE = "\0white"  # an extra member of White's team, whose skill is the first-move advantage


def white_advantage(pool: Pool) -> float:
    """What White's mean score implies, in log odds."""
    return float(logit((pool.score.sum() + 1) / (len(pool) + 2)))


def draw_share(pool: Pool) -> float:
    return float(((pool.score == 0.5).sum() + 1) / (len(pool) + 2))


def probit_unit(pool: Pool) -> float:
    """Log odds of expected score for one deviation of a probit model's noise, near a level game."""
    margin = ndtri((1 + draw_share(pool)) / 2)
    return float(4 * np.exp(-(margin**2) / 2) / np.sqrt(2 * np.pi))


@dataclass(eq=False, kw_only=True)
class Peer(CurveModel):
    """Another package's ratings."""

    spread: float = 150.0  # a newcomer's deviation, in rating points
    drift: float = 50.0  # how far strength wanders in a year, in rating points
    iterations: int = 1

    package: ClassVar[str]
    trials: ClassVar[int] = 12  # validation fits that tuning spends by default
    trial_iterations: ClassVar[int | None] = None  # where fewer than `iterations` rank trials alike
    ages: ClassVar[bool] = True  # whether variance grows with idle time

    @abstractmethod
    def _rate(self, pool: Pool, spread: float, drift: float) -> Floats:
        """A row a player: mean and variance at their last game. All units are log odds."""

    def _fit(self, pool: Pool, pairings: pd.DataFrame | None) -> None:
        spread, drift = self.spread / ELO_PER_LOGIT, self.drift / ELO_PER_LOGIT
        self.mean_, self.variance_ = np.vstack([self._rate(pool, spread, drift), [0, spread**2]]).T
        if not np.isfinite(self.mean_ + self.variance_).all():
            raise ArithmeticError(f"{self.package} diverged")
        self.last_day_ = np.full(len(self.mean_), np.nan)
        for side in (pool.white, pool.black):
            np.fmax.at(self.last_day_, side, pool.days)

    def gaps(self, pairings: pd.DataFrame) -> tuple[Floats, Floats]:
        sides = np.array([self._codes(pairings["white"]), self._codes(pairings["black"])])
        idle = np.fmax(days(pairings["time"]) - self.last_day_[sides], 0) / YEAR
        variance = self.variance_[sides] + self.ages * idle * (self.drift / ELO_PER_LOGIT) ** 2
        return self.mean_[sides[0]] - self.mean_[sides[1]], variance.sum(axis=0)

    def _ratings(self) -> pd.DataFrame:
        rating, deviation = self.mean_[:-1], np.sqrt(self.variance_[:-1])
        return pd.DataFrame(
            {"rating": CENTRE + ELO_PER_LOGIT * rating, "deviation": ELO_PER_LOGIT * deviation}
        )


def rows(pool: Pool) -> zip:
    """White, Black, score and day of each game, as plain Python values."""
    day = np.floor(pool.days - pool.days[0]).astype(int)
    return zip(*(a.tolist() for a in (pool.white, pool.black, pool.score, day)), strict=True)


@dataclass(eq=False, kw_only=True)
class Whr(Peer):
    """Whole-history rating. The prior is a number of virtual draws, and White a handicap."""

    iterations: int = 50

    package = "whr"
    trial_iterations = 15

    def _rate(self, pool: Pool, spread: float, drift: float) -> Floats:
        import whr

        virtual_games = max(1, round(4 / spread**2))
        base = whr.Base(w2=(drift * ELO_PER_LOGIT) ** 2 / YEAR, virtual_games=virtual_games)
        winner, handicap = {1: "W", 0.5: "D", 0: "B"}, -white_advantage(pool) * ELO_PER_LOGIT
        for white, black, score, day in rows(pool):
            base.create_game(str(black), str(white), winner[score], day, handicap)
        base.iterate(self.iterations)
        latest = [base.ratings_for_player(str(p))[-1][1:] for p in range(len(pool.players))]
        return (np.array(latest) / ELO_PER_LOGIT) ** [1, 2]


@dataclass(eq=False, kw_only=True)
class Kickscore(Peer):
    """kickscore's win-draw-loss model, with a Wiener process from each player's first game."""

    iterations: int = 25

    package = "kickscore"
    trials = 5

    def _rate(self, pool: Pool, spread: float, drift: float) -> Floats:
        import kickscore

        unit = probit_unit(pool)
        model = kickscore.TernaryModel(margin=1.1 * ndtri((1 + draw_share(pool)) / 2))
        model.add_item(WHITE, kickscore.kernel.Constant(var=1.0))
        for white, black, score, day in rows(pool):
            for player in {white, black}.difference(model.item):
                kernel = kickscore.kernel.Wiener(
                    var=(drift / unit) ** 2, t0=day / YEAR, var_t0=(spread / unit) ** 2
                )
                model.add_item(player, kernel)
            teams = [[white, WHITE], [black]]
            model.observe(*teams[:: -1 if score == 0 else 1], t=day / YEAR, tie=score == 0.5)
        model.fit(max_iter=self.iterations, lr=0.9)
        fitters = [model.item[p].fitter for p in range(len(pool.players))]
        return np.array([(f.ms[-1] * unit, f.vs[-1] * unit**2) for f in fitters])


@dataclass(eq=False, kw_only=True)
class ThroughTime(Peer):
    """TrueSkill Through Time, with White's advantage as a team mate who never changes."""

    iterations: int = 7

    package = "trueskillthroughtime"
    trials = 8

    def _rate(self, pool: Pool, spread: float, drift: float) -> Floats:
        import trueskillthroughtime as ttt

        unit = probit_unit(pool)
        settings = {
            "sigma": spread / unit,
            "beta": 0.5**0.5,
            "gamma": drift / unit / YEAR**0.5,
            "p_draw": min(1.08 * draw_share(pool), 0.99),
        }
        skills = subprocess.check_output(
            [shutil.which("pypy3") or sys.executable, Path(__file__).with_name("through_time.py")],
            input=json.dumps([list(rows(pool)), self.iterations, settings]).encode(),
            env=os.environ | {"PYTHONPATH": str(Path(ttt.__file__).parents[1])},
        )
        return (np.array(json.loads(skills)) * unit) ** [1, 2]


@dataclass(eq=False, kw_only=True)
class OpenSkill(Peer):
    """openskill's Plackett-Luce model, with White's mean raised for the length of each game.

    It knows no time, so `drift` is spread over fifty games. It has no smoothing, and wants more.
    """

    drift: float = 150.0

    package = "openskill"
    trials = 10
    ages = False

    def _rate(self, pool: Pool, spread: float, drift: float) -> Floats:
        from openskill.models import PlackettLuce

        model = PlackettLuce(mu=0.0, sigma=spread, beta=0.5**0.5, tau=drift / 50**0.5)
        players, advantage = [model.rating() for _ in pool.players], white_advantage(pool)
        for white, black, score, _ in rows(pool):
            players[white].mu += advantage
            teams = [[players[white]], [players[black]]]
            [players[white]], [players[black]] = model.rate(teams, ranks=[1 - score, score])
            players[white].mu -= advantage
        return np.array([(player.mu, player.sigma**2) for player in players])


PEERS = {peer.package: peer for peer in (Whr, OpenSkill, ThroughTime, Kickscore)}


def tuned(
    peer: Peer, validation: Fold, budget: int | None = None
) -> tuple[Peer, list[dict[str, float]]]:
    """The peer with the best settings and curve of `budget` validation fits, and every trial.

    The search starts at the peer's own settings. Trials must run to near convergence: the level of
    the active players settles last, so a fit cut short favours far too narrow a spread.
    """
    budget, trials, candidates = budget or peer.trials, [], []

    def loss(shift: Floats) -> float:
        spread, drift = (np.exp(shift) * [peer.spread, peer.drift]).tolist()
        iterations = peer.trial_iterations or peer.iterations
        trial = clone(peer, spread=spread, drift=drift, iterations=iterations)
        try:
            deviance, curve = trial.fit(validation.train).best_curve(validation.test)
        except ArithmeticError:  # the package diverged, which is as good as knowing nothing
            return float(np.log(2))
        trials.append({"spread": spread, "drift": drift, "deviance": deviance})
        candidates.append(clone(peer, spread=spread, drift=drift, curve=curve))
        return deviance

    options = {"maxfev": budget, "initial_tr_radius": 0.6, "final_tr_radius": 0.1}
    minimize(loss, np.zeros(2), method="COBYQA", bounds=[(-3, 3)] * 2, options=options)
    return candidates[np.argmin([trial["deviance"] for trial in trials])], trials
