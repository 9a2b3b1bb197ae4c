"""From ratings to forecasts: the one curve that the peers and chessrank's own list all get."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit

from chessrank.data.pool import Pool
from chessrank.evaluation.draws import fit_drawishness, split_score
from chessrank.evaluation.metrics import deviances
from chessrank.evaluation.model import ELO_PER_LOGIT, Model
from chessrank.evaluation.newcomers import with_newcomer_offset
from chessrank.models.dynamic.model import ChessRank
from chessrank.runtime.arrays import Floats


class Curve(NamedTuple):
    """From a rating gap and its variance, in log odds, to a forecast."""

    scale: float = 1.0
    advantage: float = 0.2
    damping: float = 0.3
    newcomer_offset: float = 0.0
    drawishness: float = 1.0

    def expected(self, gap: Floats, variance: Floats, newcomer_sign: Floats) -> Floats:
        lead = (self.scale * gap + self.advantage) / np.sqrt(1 + self.damping * variance)
        return with_newcomer_offset(expit(lead), newcomer_sign, self.newcomer_offset)


def fit_curve(gap: Floats, variance: Floats, newcomer_sign: Floats, score: Floats) -> Curve:
    """The curve of lowest deviance. The newcomer's offset has a standard normal prior."""
    # The search is in units that suit these ratings, or it stalls where they are widely spread.
    unit = 1 / np.array([max(1, gap.std()), 1, max(1, variance.mean()), 1])

    def loss(values: Floats) -> float:
        curve = Curve(*values * unit)
        expected = curve.expected(gap, variance, newcomer_sign)
        return deviances(expected, score).sum() + curve.newcomer_offset**2 / 2

    bounds = np.array([(0, 30), (-10, 10), (0, 100 * variance.any()), (-5, 5)]) / unit[:, None]
    starts = [Curve(), Curve(scale=0.3, damping=0)]  # there can be a minimum of each kind
    fits = (minimize(loss, start[:4], bounds=bounds, tol=1e-12) for start in starts)
    curve = Curve(*(min(fits, key=lambda fit: fit.fun).x * unit).tolist())
    expected = curve.expected(gap, variance, newcomer_sign)
    return curve._replace(drawishness=fit_drawishness(expected, score))


@dataclass(eq=False, kw_only=True)
class CurveModel(Model):
    """Ratings that forecast through a `curve`."""

    curve: Curve = Curve()

    @abstractmethod
    def gaps(self, pairings: pd.DataFrame) -> tuple[Floats, Floats]:
        """Each pairing's rating gap and its variance, in log odds."""

    def best_curve(self, games: pd.DataFrame) -> tuple[float, Curve]:
        """The deviance of the curve that suits these ratings best on `games`, and that curve."""
        facts, score = (*self.gaps(games), self._newcomer_signs(games)), games["score"].to_numpy()
        curve = fit_curve(*facts, score)
        return float(deviances(curve.expected(*facts), score).mean()), curve

    def _chances(self, pairings: pd.DataFrame) -> Floats:
        expected = self.curve.expected(*self.gaps(pairings), self._newcomer_signs(pairings))
        return split_score(expected, self.curve.drawishness)


@dataclass(eq=False, kw_only=True)
class PublishedRatings(CurveModel):
    """The `rating` column of chessrank's list, and nothing else. A newcomer gets its mean."""

    def _fit(self, pool: Pool, pairings: pd.DataFrame | None) -> None:
        self.rating_ = ChessRank().fit(pool.games).fits_.listing().ratings.to_numpy()

    def gaps(self, pairings: pd.DataFrame) -> tuple[Floats, Floats]:
        rating = np.append(self.rating_, self.rating_.mean()) / ELO_PER_LOGIT
        gap = rating[self._codes(pairings["white"])] - rating[self._codes(pairings["black"])]
        return gap, np.zeros(len(gap))

    def _ratings(self) -> pd.DataFrame:
        return pd.DataFrame({"rating": self.rating_, "deviation": np.nan})
