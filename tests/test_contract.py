"""Every model in the registry meets the contract of `check_model`, and faulty models do not."""

import pickle
import subprocess
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
import sklearn.base
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit, cross_val_score

from chessrank.evaluation.hard_cases import crowded_days
from chessrank.evaluation.model import Constant
from chessrank.evaluation.protocol import evaluate
from chessrank.evaluation.splits import holdout
from chessrank.evaluation.subject import Subject, mean_score, require_same_forecasts
from chessrank.models.contract import CHECKS, ContractError, check_model, run_checks, usual_games
from chessrank.models.graph.pyg import to_pyg
from chessrank.models.registry import MODELS, make_model
from chessrank.runtime.errors import InputError

GAMES = usual_games()
SLOW = ["an_endless_match", "node2vec", "eigenmaps", "gnn", "result-gnn"]
LONG = dict.fromkeys(SLOW, pytest.mark.long)
BRIEFLY = {"gnn": {"epochs": 8}, "result-gnn": {"steps": 2}}  # no promise needs long training
WITHOUT_RESULTS = {"handcrafted", "node2vec", "eigenmaps", "gnn", "constant"}


@pytest.fixture(scope="module", params=[pytest.param(m, marks=LONG.get(m, ())) for m in MODELS])
def name(request):
    return request.param


@pytest.fixture(scope="module")
def subject(name):
    return Subject(make_model(name, **BRIEFLY.get(name, {})), GAMES)


@pytest.mark.parametrize("check", [pytest.param(c, marks=LONG.get(c, ())) for c in CHECKS])
def test_the_contract(subject, check):
    CHECKS[check](subject)


def test_our_models_do_better_than_the_contract_asks(name, subject):
    model = subject.model
    assert model.rates_by_results == (name not in WITHOUT_RESULTS)
    assert model.constant is False and model.predecessors is None
    assert model.opening_pair_count() == 0 and model.ratings()["rating"].mean() < 3000
    assert pickle.loads(pickle.dumps(subject.unfitted)).get_params() == model.get_params()
    assert sklearn.base.clone(model).get_params() == model.get_params()
    if model.rates_by_results and name != "fide":  # whose own bound lets a match swing to and fro
        score = mean_score(subject.fitted_to(crowded_days), "A", "B")
        assert score == pytest.approx(0.75, abs=0.05)


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("model", ["elo", "chessrank"])
def test_scikit_learn_searches_and_cross_validates(model):
    games, cv = GAMES[:200], TimeSeriesSplit(2)
    cuts = [test[0] for _, test in cv.split(games)]
    assert any(games["time"][cut - 1] == games["time"][cut] for cut in cuts), "no time is parted"
    scores = cross_val_score(make_model(model, seed=3), games, cv=cv)
    search = GridSearchCV(make_model(model), {"seed": [3]}, cv=cv).fit(games)
    assert search.best_score_ == pytest.approx(scores.mean()) and -1 < scores.mean() < 0
    assert search.best_estimator_.seed == 3 and len(search.best_estimator_.pool_) == len(games)
    assert len(search.predict(games[:5])) == 5


@pytest.mark.parametrize("model", ["chessrank", "handcrafted"])
def test_the_protocol_shows_no_result_after_the_cut(model):
    games = GAMES[:300]
    train, test = holdout(games)
    changed = test.assign(score=(test["score"] + 0.5) % 1.5)
    first, second = (
        evaluate(make_model(model), table, view="pairings").scored
        for table in [games, pd.concat([train, changed])]
    )
    assert not first["score"].equals(second["score"])
    require_same_forecasts(first, second)

    repaired = changed[1::2].assign(black="a newcomer", white_elo=1200.0)
    first, second = (
        evaluate(make_model(model), table).scored
        for table in [games, pd.concat([train, changed[::2], repaired])]
    )
    keys = ["time", "round", "white", "black"]
    kept = second[second["black"] != "a newcomer"]
    require_same_forecasts(kept.sort_values(keys), first[::2].sort_values(keys))


PLAIN_INSTALL = """
import sys
sys.modules.update(dict.fromkeys(["torch", "torch_geometric", "papermill", "IPython"]))
import chessrank
from chessrank.models.registry import MODELS
chessrank.check("demo:200"), chessrank.rate("demo:200"), chessrank.backtest("demo:200", folds=1)
assert "sklearn" not in sys.modules
for name in MODELS:
    try:
        chessrank.make_model(name)
    except chessrank.ChessrankError as error:
        print(error)
"""


@pytest.mark.long
def test_only_the_gnns_need_the_study_extra_and_no_command_loads_scikit_learn():
    done = subprocess.run([sys.executable, "-c", PLAIN_INSTALL], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for name, refusal in zip(["gnn", "result-gnn"], done.stdout.splitlines(), strict=True):
        assert refusal.startswith(f"The model {name} needs torch, which is not installed. To add")


def test_the_network_reaches_torch_geometric():  # here, where the gnn has imported torch
    games = GAMES[:50].assign(white_rest=np.arange(50), black_rest=-1.0)
    players = pd.DataFrame({"player": games["white"][:2], "club": ["East", "West"]})
    one_way = to_pyg(games)
    data = to_pyg(games, both_ways=True, players=players, covariates=["rest", "club"])
    assert data.validate() and one_way.edge_index.equal(data.edge_index[:, :50])
    names = np.array(data.players)[data.edge_index]
    assert list(names[0]) == [*games["white"], *games["black"]] == [*names[1, 50:], *names[1, :50]]
    edges = pd.DataFrame(data.edge_attr.numpy(), columns=data.edge_attr_names)
    assert list(edges["score"]) == [*games["score"], *(1 - games["score"])]
    assert list(edges["white_rest"]) == [*range(50), *[-1] * 50]
    assert list(pd.to_datetime(one_way.time.numpy(), unit="D")) == list(games["time"])
    assert data.x_names == ["club=East", "club=West"] and data.x.sum() == 2


class Undeclared(Constant):
    k: float = 20


@dataclass(eq=False, kw_only=True)
class SelfAdjusting(Constant):
    k: float | None = None

    def _fit_scores(self, pool, pairings):
        self.k = 20
        return super()._fit_scores(pool, pairings)


class Unseeded(Constant):
    def _fit_scores(self, pool, pairings):
        expected = super()._fit_scores(pool, pairings)
        self.expected_ += np.random.default_rng().uniform(0, 0.1)
        return expected


class ByRowOrder(Constant):
    def _fit_scores(self, pool, pairings):
        return super()._fit_scores(pool.keep(pool.rows < 100), pairings)[0] + 0 * pool.score


class Peeking(Constant):
    def _expected(self, pairings):
        return np.full(len(pairings), 0.5 + pairings["white"].nunique() / 1000)


class SecretlyPaired(Constant):
    def _fit_scores(self, pool, pairings):
        expected = super()._fit_scores(pool, pairings)
        self.expected_ += 0.01 * (pairings is not None)
        return expected


class ByName(Constant):
    def _expected(self, pairings):
        return 0.5 + 0.01 * pairings["white"].str.len().to_numpy() % 0.1


class InLogOdds(Constant):
    def _ratings(self):
        return super()._ratings().assign(rating=0.0)


class Overstated(Constant):
    def _ratings(self):
        return super()._ratings().assign(rating=1500 + 10 * self.pool_.total())


class Improper(Constant):
    def _chances(self, pairings):
        return np.full((len(pairings), 3), 0.3)


class AlwaysDrawish(Constant):
    def _chances(self, pairings):
        return np.tile([0.4, 0.3, 0.3], (len(pairings), 1))


class Pretender(Constant):
    rates_by_results = has_history = True


FAULTS = [
    (Undeclared, "settings_survive_a_copy", "add @dataclass"),
    (SelfAdjusting, "settings_survive_a_copy", "changed k"),
    (Unseeded, "only_the_games_and_the_seed_matter", "differ"),
    (Unseeded, "an_update_is_a_refit", "differ"),
    (ByRowOrder, "only_the_games_and_the_seed_matter", "differ"),
    (Peeking, "forecasts_stand_alone", "differ"),
    (SecretlyPaired, "use_of_pairings_is_declared", "differ"),
    (ByName, "unseen_players_get_an_answer", "differ"),
    (InLogOdds, "ratings_are_on_the_elo_scale", "mean rating is 0"),
    (Overstated, "ratings_are_on_the_elo_scale", "forecast as one of"),
    (Improper, "forecasts_keep_their_rows", "sums"),
    (AlwaysDrawish, "no_draws", "0.30"),
    (AlwaysDrawish, "only_draws", "0.30"),
    (AlwaysDrawish, "unknown_colours_get_no_advantage", "differ"),
    (AlwaysDrawish, "unknown_colours_teach_no_advantage", "0.550"),
    (Pretender, "results_reveal_strength", "only 0.000"),
    (Pretender, "a_perfect_score", "either side"),
    (Pretender, "history_is_declared", "keeps no history"),
]


@pytest.mark.parametrize(("kind", "check", "words"), FAULTS)
def test_a_fault_is_found(kind, check, words):
    (row,) = run_checks(Subject(kind(), GAMES), [check]).itertuples()
    assert not row.passed and words in row.fault


def test_check_model_says_what_failed_and_where():
    class Forgetful(Constant):
        def _expected(self, pairings):
            return 0.5 + 0 * self.ratings().set_index("player").rating[pairings["white"]].to_numpy()

    wanted = ["unseen_players_get_an_answer", "ratings_list_every_player"]
    skip = [check for check in CHECKS if check not in wanted]
    with pytest.raises(
        ContractError, match=r"(?s)1 of 2.*never seen.*KeyError in _expected"
    ) as bad:
        check_model(Forgetful, skip=skip)
    assert list(bad.value.checks["passed"]) == [False, True]
    assert check_model(Forgetful(), skip=skip, strict=False).equals(bad.value.checks)
    assert check_model("constant", GAMES[:400], skip=skip)["passed"].all()
    with pytest.raises(InputError, match="Did you mean 'no_draws'"):
        check_model("elo", skip="no_draw")
