"""The ratings' prior against the formulas of chapter 10 and the model guide; and a new term."""

from collections import defaultdict
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from chessrank.data.pool import make_pool
from chessrank.models.dynamic.inference import context_settings
from chessrank.models.dynamic.inference.prior import (
    Block,
    Normal,
    StepMeans,
    Steps,
    variance_of,
)
from chessrank.models.dynamic.inference.unknowns import At
from chessrank.models.dynamic.model import ChessRank
from chessrank.models.dynamic.rating import design as design_module
from chessrank.models.dynamic.rating import prior as prior_module
from chessrank.models.dynamic.rating.design import make_rating_design
from chessrank.models.dynamic.rating.fit import before_results
from chessrank.models.dynamic.rating.learning import first_hyperparameters
from chessrank.models.dynamic.rating.volatility import RatingSettings
from chessrank.models.store import load_fit, save_fit

POINTS = 400 / np.log(10)  # in one unit of log odds
YEAR = 365.25
SETTINGS = RatingSettings(spread=240, drift=70, fast_drift=350, official_noise=45, version_step=60)
SPEED_SPREADS = {"classical": 40, "rapid": 30, "blitz": 65}
PREDECESSORS = {1: 0, 2: 1, 7: 9, 11: 4}


def small_games(names):
    """One game a day at most, with events, three speeds, and official ratings that change."""
    rng, count = np.random.default_rng(1), 90
    day = np.sort(rng.choice(330, count, replace=False))
    present = 3 + np.arange(count) * (len(names) - 2) // count
    sides = np.array([rng.choice(size, 2, replace=False) for size in present])
    speed = rng.choice(list(SPEED_SPREADS), count, p=[0.6, 0.2, 0.2])
    of_list = 60 * (speed == "blitz") + 25 * (speed == "rapid")
    official = 900.0 + 140 * sides + 17 * (day[:, None] // 50) + of_list[:, None]
    official[(rng.random(sides.shape) < 0.3) | (sides == 5)] = np.nan
    games = pd.DataFrame(np.array(names)[sides], columns=["white", "black"])
    games[["white_elo", "black_elo"]] = official
    return games.assign(
        time=pd.Timestamp("2021-01-01") + pd.to_timedelta(day, "D"),
        score=0.5,
        speed=speed,
        event=rng.choice(["open", "league"], count),
        round=1,
    )


def seats_of(games, constant):
    """A row for each side of each game, in order."""
    sides = [
        games.assign(player=games[side], elo=games[f"{side}_elo"]) for side in ("white", "black")
    ]
    seats = pd.concat(sides).sort_index(kind="stable").reset_index(drop=True)
    day = (seats.time - pd.Timestamp("1970-01-01")).dt.days
    month = 12 * seats.time.dt.year + seats.time.dt.month - 1
    return seats.assign(day=day, week=0 if constant else day // 7, month=month)


def fast_chance(week):
    """Any chance of the fast regime will do."""
    return (week * 0.37) % 1


def effective_games(rating):
    return 50 / np.sqrt(0.662 + 0.00000739 * (2569 - np.clip(rating, 1000, 2355)) ** 2)


def statements(seats, monthly_eras, predecessors, unchanging, by_cohort):
    """The prior as statements "this sum of named unknowns is normal", in Elo points.

    Yields the unknowns with their signs, the mean, and the variance.
    """

    def walk(name, months):
        for before, after in pairwise(sorted(set(months))):
            yield {(name, after): 1, (name, before): -1}, 0, 60**2 * (after - before) / 12

    def yearly(week):
        calm, fast = SETTINGS.drift**2, SETTINGS.drift**2 + SETTINGS.fast_drift**2
        return ((1 - fast_chance(week)) * calm**0.25 + fast_chance(week) * fast**0.25) ** 4

    yield {("white",): 1}, 0, 35**2
    for speed in "rapid", "blitz":
        yield {("white", speed): 1}, 0, 15**2

    seats = seats.assign(era=seats.month if monthly_eras else 0)
    debuts = seats.drop_duplicates("player")

    # A value counts when it first appears, and only the last of a quarter at each speed.
    printed = seats.dropna(subset="elo").assign(quarter=seats.month // 3)
    counted = printed.drop_duplicates(["player", "elo"])
    counted = counted.drop_duplicates(["player", "quarter", "speed"], keep="last")
    counted = counted.assign(noise=SETTINGS.official_noise**2 * 50 / effective_games(counted.elo))
    typical = np.median(effective_games(counted.elo))

    # One that is printed in a first week is half a rating's lifetime old, or as old as the career.
    first_week = debuts.set_index("player").week
    counted["at_debut"] = counted.week == counted.player.map(first_week)
    between_games = 7 * seats[seats.player.isin(counted.player)].groupby("player").week.diff()
    changes = len(counted) - counted.player.nunique()
    lifetime = (between_games / YEAR).clip(upper=0.25).sum() / (changes + 1)
    faded = pd.Series(1.0, first_week.index)
    for player, first in counted[counted.at_debut].groupby("player"):
        week = first_week[player]
        age = min(lifetime / 2, 7 * (week - first_week.min()) / YEAR) * (player not in unchanging)
        pace = (typical / effective_games(first.elo.iloc[-1])) ** 2
        faded[player] += age * yearly(week) * pace * (1 / first.noise).sum()

    yield {("era", debuts.era.min()): 1}, 0, 1e4 * POINTS**2
    yield from walk("era", debuts.era)
    between, within = (0.3, 0.7) if by_cohort else (1e-6, 0.8**2)
    unrated = set(debuts.player) - set(seats.dropna(subset="elo").player)
    yield {("unrated",): 1}, 0, SETTINGS.spread**2
    for (month, event), cohort in debuts.groupby(["month", "event"]):
        level, variance = ("cohort", month, event), SETTINGS.spread**2
        yield {level: 1, ("era", cohort.era.iloc[0]): -1}, 0, between * variance
        for debut in cohort.itertuples():
            unseen = 7 * (debut.week - debuts.week.min()) / YEAR * (debut.player not in unchanging)
            signs = {(debut.player, debut.week): 1, level: -1}
            signs[("unrated",)] = -(debut.player in unrated)
            yield signs, 0, (within * variance + unseen * yearly(debut.week)) * faded[debut.player]

    means = printed.pivot_table("elo", "player", "speed")
    above = means.sub(means.classical, axis=0)
    list_offset = above.median() * above.count() / (above.count() + 2)
    yield from walk("list", counted.era)
    for row in counted.itertuples():
        unknowns = {(row.player, row.week): 1, ("list", row.era): -1}
        if row.speed != "classical":
            unknowns[row.player, row.speed] = 1
        mean = row.elo - list_offset[row.speed] - counted.elo.median()
        yield unknowns, mean, row.noise * (faded[row.player] if row.at_debut else 1)

    for player, career in seats.groupby("player"):
        for before, after in pairwise(career.week.unique()):
            so_far = counted.elo[(counted.player == player) & (counted.week <= before)]
            pace = (typical / effective_games(so_far.iloc[-1])) ** 2 if len(so_far) else 1
            if player in unchanging:
                pace = 1e-4
            years = 7 * (after - before) / YEAR
            yield {(player, after): 1, (player, before): -1}, 0, yearly(after) * pace * years

    for version, predecessor in predecessors.items():
        debut = next(debuts[debuts.player == version].itertuples())
        career = seats[seats.player == predecessor]
        latest = career.week[career.index < debut.Index].max()
        week = career.week.min() if np.isnan(latest) else latest
        years = abs(debut.day - career.day.min()) / YEAR
        variance = SETTINGS.version_step**2 + 100**2 * years
        yield {(version, debut.week): 1, (predecessor, week): -1}, 0, variance


def positions_by_name(design, unknowns, seats):
    """Where the package keeps each unknown that `statements` names."""
    every = unknowns.split(np.arange(len(unknowns)))
    timeline, players = design.timeline, design.pool.players
    found = defaultdict(set)
    found[("white",)].add(every["white_advantage"][0])
    found[("unrated",)].add(every["unrated"][0])
    offsets = every["context_offsets"].reshape(len(players), -1)
    for column, speed in enumerate(timeline.contexts.names[1:]):
        found["white", speed].add(every["context_advantages"][column])
        for player, position in zip(players, offsets[:, column], strict=True):
            found[player, speed].add(position)
    periods = np.column_stack([timeline.white, timeline.black]).ravel()
    for seat, period in zip(seats.itertuples(), periods, strict=True):
        found[seat.player, seat.week].add(every["strengths"][period])
    for debut in seats.drop_duplicates("player").itertuples():
        cohort = design.cohorts.of[players.get_loc(debut.player)]
        found["cohort", debut.month, debut.event].add(every["cohorts"][cohort])
    assert all(len(positions) == 1 for positions in found.values())
    return {name: positions.pop() for name, positions in found.items()}, every


def our_prior(design, seats, by_cohort):
    """The package's prior, under the hyperparameters that `statements` assumes."""
    timeline = design.timeline
    spreads = np.array([SPEED_SPREADS[name] for name in timeline.contexts.names], float)
    learned = first_hyperparameters(design, SETTINGS)._replace(
        fast_chance=fast_chance(seats.week.to_numpy()[2 * timeline.first_game]),
        by_cohort=by_cohort,
        official_precision=1 / prior_module.official_variance(SETTINGS, design.official.value),
        version_precision=1 / prior_module.version_variance(SETTINGS, design.version_years),
        contexts=context_settings.ContextSettings(spreads, worth=np.ones(3)),
    )
    return prior_module.rating_prior(design, learned)


def assert_the_prior_is_that_of_the_formulas(kind, by_cohort=True):
    names = [f"Fish {n}.1" if kind == "engines" and n % 4 else "abcdefghijkl"[n] for n in range(12)]
    predecessors = {names[later]: names[earlier] for later, earlier in PREDECESSORS.items()}
    games = small_games(names)
    seats = seats_of(games, constant=kind == "constant")
    unchanging = [name for name in names if name.startswith("Fish")]
    stated = list(statements(seats, kind != "people", predecessors, unchanging, by_cohort))

    pool = make_pool(games)
    numbers = pool.players.get_indexer([predecessors.get(name, "") for name in pool.players])
    design = make_rating_design(pool, kind == "constant", numbers)
    prior = our_prior(design, seats, by_cohort)
    position, every = positions_by_name(design, prior.unknowns, seats)
    for label, block in {"era": "eras", "list": "list_levels"}.items():
        in_order = sorted({name for row in stated for name in row[0] if name[0] == label})
        position |= dict(zip(in_order, every[block], strict=True))
    size = len(prior.unknowns)
    assert sorted(position.values()) == list(range(size))

    precision, target = np.zeros((size, size)), np.zeros(size)
    for signs, mean, variance in stated:
        row = np.zeros(size)
        row[[position[name] for name in signs]] = list(signs.values())
        precision += np.outer(row, row) * POINTS**2 / variance
        target += row * mean * POINTS / variance
    own = np.diag([SPEED_SPREADS["rapid"] ** 2, SPEED_SPREADS["blitz"] ** 2])
    for player in names:
        offsets = [position[player, "rapid"], position[player, "blitz"]]
        covariance = (SPEED_SPREADS["classical"] ** 2 + own) / POINTS**2
        precision[np.ix_(offsets, offsets)] += np.linalg.inv(covariance)

    ours = np.array([prior.times(unit) for unit in np.eye(size)])
    np.testing.assert_allclose(ours, precision, rtol=2e-5, atol=1e-6)
    np.testing.assert_allclose(prior.target, target, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("kind", ["people", "constant", "engines"])
@pytest.mark.parametrize("by_cohort", [False, True], ids=["network", "errors"])
def test_the_prior_is_that_of_the_formulas(kind, by_cohort):
    assert_the_prior_is_that_of_the_formulas(kind, by_cohort)


@pytest.mark.parametrize(
    "module, constant",
    [
        (prior_module, "WHITE_SPREAD"),
        (prior_module, "ERA_DRIFT"),
        (prior_module, "COHORT_SHARE"),
        (prior_module, "MOST_EFFECTIVE_GAMES"),
        (prior_module, "VERSION_DRIFT"),
        (design_module, "FIXED_PACE"),
        (context_settings, "CONTEXT_WHITE_SPREAD"),
    ],
)
def test_the_formulas_notice_a_term_that_is_one_percent_off(module, constant, monkeypatch):
    monkeypatch.setattr(module, constant, 1.01 * getattr(module, constant))
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        assert_the_prior_is_that_of_the_formulas("engines")


def add_term(monkeypatch, term):
    monkeypatch.setattr(prior_module, "RATING_TERMS", [*prior_module.RATING_TERMS, term])


@pytest.mark.parametrize(
    "factor, complaint",
    [
        (lambda design: Block("cohorts", 1), "same name"),
        (lambda design: Block("strengths", 1), "are named"),
        (lambda design: Steps(At("cohorts"), At("eras", design.cohorts.eras.of), 1), "one parent"),
        (lambda design: Steps(At("eras"), At("strengths", np.array([0])), 1), "earlier unknown"),
    ],
)
def test_a_term_that_clashes_with_the_others_is_refused(factor, complaint, monkeypatch):
    add_term(monkeypatch, lambda design, learned: [factor(design)])
    with pytest.raises(ValueError, match=complaint):
        ChessRank().fit(small_games(list("abcdefghijkl"))).ratings()


def coached_world():
    """300 players with two dozen games each. Half of them are coached, which adds 200 points."""
    rng, players, count = np.random.default_rng(0), 300, 3600
    coached = rng.random(players) < 0.5
    names = np.array([f"{'Coached' if c else 'Alone'} {n}" for n, c in enumerate(coached)])
    names = np.char.translate(names, str.maketrans("0123456789", "abcdefghij"))
    strength = rng.normal(0, 150, players) + 200 * coached
    white = rng.integers(players, size=count)
    black = (white + rng.integers(1, players, size=count)) % players
    won = rng.random(count) < expit((strength[white] - strength[black]) / POINTS)
    games = pd.DataFrame({"white": names[white], "black": names[black], "score": 1.0 * won})
    return games.assign(time=1 + np.arange(count) // 1200), pd.Series(strength, names)


def coaching(design, learned):
    """The whole of a new term: a shift of the debut by two covariates, one of them idle."""
    names = design.pool.players
    covariates = np.array([names.str.startswith("Coached"), names.str.endswith(("a", "b"))], float)
    return [
        Block("coaching", 2),
        Normal(At("coaching"), precision=1 / variance_of(300)),
        StepMeans("coaching", At("strengths", design.debuts), covariates),
    ]


def test_a_new_term_recovers_a_simulated_effect(monkeypatch, tmp_path):
    games, truth = coached_world()
    error_without = (ChessRank().fit(games).fits_.listing().ratings - truth).std()
    add_term(monkeypatch, coaching)
    model = ChessRank().fit(games)
    fit = model.fits_.rated.fit
    effect, idle = POINTS * fit.posterior.block("coaching")
    assert abs(effect - 200) < 60 and abs(idle) < 60

    table = model.ratings().set_index("player")
    errors = table.rating - truth[table.index]
    assert errors.std() < error_without
    assert 0.92 < np.mean((errors - errors.mean()).abs() < 1.96 * table.deviation) <= 0.98

    expected = POINTS * before_results(fit).mean_of(At("strengths", fit.design.debuts))
    by_coaching = pd.Series(expected).groupby(fit.design.pool.players.str[0]).median()
    assert by_coaching["C"] - by_coaching["A"] == pytest.approx(effect)

    save_fit(model, tmp_path / "fit.chessrank")
    assert load_fit(tmp_path / "fit.chessrank").ratings().equals(model.ratings())
