"""Chapter 10: its formulas against the code, and its sentences against their tables."""

import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from chessrank.analysis import added_value, ideas, like_for_like, list_forecasts, model_tables
from chessrank.batch.notebooks import STUDY, has_tag, read_notebook
from chessrank.data.loading import load_games
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.intervals import Interval
from chessrank.evaluation.splits import Fold
from chessrank.models.dynamic.forecast import (
    ageing,
    design,
    folds,
    official,
    opponents,
    pairing,
    prior,
    regression,
    relevance,
    second_stage,
    tuning,
)
from chessrank.models.dynamic.inference import context_settings, likelihood
from chessrank.models.dynamic.rating import fit, learning, levels, volatility
from chessrank.models.dynamic.rating import official as rating_official
from chessrank.models.dynamic.rating import prior as rating_prior

CELLS = read_notebook(STUDY / "10_chessrank.ipynb").cells
PROSE = "\n".join(cell.source for cell in CELLS if cell.cell_type == "markdown")

STATED = [
    f"within {like_for_like.SOUND_POINTS} points",
    f"at most {folds.MOST_PERIODS} periods",
    f"{likelihood.PRIOR_DRAWS} draws in {likelihood.PRIOR_GAMES} imagined games",
    f"at most {likelihood.HIGHEST_DRAW_RATE}",
    rf"N(0,\ {context_settings.CONTEXT_WHITE_SPREAD:g}^2)",
    f"between {context_settings.LEAST_WORTH} and {context_settings.MOST_WORTH}",
    f"their games plus {design.DRAW_HABIT_GAMES:g}",
    rf"N(0,\ {prior.WHITE_DEVIATION}^2)",
    rf"N(0,\ {prior.DEBUT_SPREAD:g}^2)$, or has a deviation of {prior.STARTING_DEVIATION:g}",
    rf"\ln ({design.EARLIER_GAMES:g} + ",
    rf"t_\text{{debut}}}}{{{design.YOUTH_YEARS:g}}}",
    f"record}}) / {design.TRUE_DEBUT_YEARS:g})",
    rf"N(1,\ {ageing.GAIN_DEVIATION}^2)",
    f"about {ageing.OFFICIAL_LAG:g} years of usual gain",
    f"| / {opponents.OPPONENT_YEARS})",
    f"{{q + {opponents.HALF_SHARE_OPPONENTS}}}",
    f"{{q_n + {opponents.HALF_PRECISION_OPPONENTS:g}}}",
    f"fading over {official.NEARBY_YEARS} years",
    f"({official.EVEN_ODDS_DIFFERENCE}^2 + ",
    f"into up to {tuning.TUNING_FOLDS} folds",
    f"up to {folds.MOST_FOLDS} recent cuts, each about 1/{folds.FOLDS_A_POOL}",
    f"were {regression.DRAWS_COUNTED} of the share",
    f"P / (P + {regression.HALF_SCALE_PLAYERS})",
    f"v / (v + {pairing.HALF_SHRUNK})",
    f"toward {second_stage.USUAL_DEVIATION}",
    f"also by {second_stage.SETTLED_SCALE}",
    f"prior chance of {1 - relevance.CHANCE_OF_EFFECT:.0%}",
    rf"N(0,\ {rating_prior.WHITE_SPREAD:g}^2)",
    f"(f^2)^{{1/{1 / rating_prior.REGIME_BLEND:g}}}",
    f"over about {volatility.REGIME_YEARS:g} years that state",
    f"sees {volatility.VISIBLE_SHARE} of each scale",
    f"about {rating_official.HUBER} errors",
    f"a {rating_official.SLIP_SHARE:.0%} share of slips",
    f"random walks of {rating_prior.ERA_DRIFT:g} points",
    f"W = P / {rating_prior.PLAYERS_PER_WIDTH}$",
    f"between {rating_prior.CLUB_WIDTH} and {rating_prior.WIDEST_NETWORK:g}.",
    f"from {rating_prior.CLUB_WIDTH} to {rating_prior.CAREER_WIDTH}",
    f"reaches with {rating_prior.LARGE_POOL} players",
    f"$W$ is at most {learning.WIDEST_WHILE_LEARNING}",
    f"at most {fit.MOST_SURPLUS} points",
    f"share {rating_prior.COHORT_SHARE:.0%} of",
    f"is made {learning.ROUNDS} times",
    f"is at least {learning.LEAST_SPREAD:g}",
    f"there were {levels.FOUNDING_GAMES_EACH} games a player",
    f"with {levels.ENOUGH_RATED} of them",
]


def test_the_chapters_constants_are_the_codes():
    text = " ".join(PROSE.split())
    assert [phrase for phrase in STATED if phrase not in text] == []


def symbols_in(maths):
    """The letters of some LaTeX, without its words and operators."""
    operators = "ln|exp|min|frac|sqrt|sum|qquad|times|approx|sim|[Bb]ig"
    return set(
        re.findall(
            r"\\[A-Za-z]+|[A-Za-z]", re.sub(rf"\\text{{.*?}}|\\({operators})(?![a-z])", " ", maths)
        )
    )


def test_every_symbol_is_defined_once_and_used():
    row = r"(?m)^\| \$([^$]+)\$ \|.*$"
    defined = re.findall(row, PROSE)
    assert len(defined) == len(set(defined))
    formulas = re.findall(r"\$\$?([^$]+)\$\$?", re.sub(row, "", PROSE))
    assert symbols_in(" ".join(formulas)) == symbols_in(" ".join(defined)) | {"N"}


def test_every_feature_of_a_term_and_every_setting_is_explained():
    terms = model_tables.terms_table()
    read = set(re.findall(r"[a-z][a-z_.]+", " ".join(terms["Formula"])))
    features = {re.sub(r"^(white|black)\.", "", name) for name in read}
    functions = {"abs", "hypot", "len", "maximum", "ones", "tanh"}
    explained = set(re.findall(r"`([\w.]+)`", PROSE))
    assert features - functions - explained <= {"both_shrinkage", "clear_favourite"}  # are terms
    assert {*vars(prior.Settings()), *vars(volatility.RatingSettings())} <= explained


def test_a_sentence_names_only_what_its_interval_shows():
    rows = ideas.difference_rows(
        {
            "A": Interval(-9, -20, 1),
            "B": Interval(-2, -3, -1),
            "C": Interval(2, 1, 3),
            "D": Interval(-5, np.nan, np.nan),
        }
    )
    assert ideas.describe_changes(rows) == (
        "the forecasts get clearly better with *b*, and clearly worse with *c*"
    )
    assert ideas.describe_changes(rows.loc[["A", "D"]]).startswith("no idea changes")
    assert added_value.describe_added({"Elo": rows, "chessrank": rows.drop("B")}) == (
        "Elo is clearly improved by B. None of the report's models clearly improves chessrank."
    )


@pytest.mark.parametrize(
    ("wins", "losses", "said"),
    [(-39, 160, "earn a player 160 "), (-39, -5, "cost a player 39 "), (4, 0.3, "neither player")],
)
def test_the_wrong_move_is_the_worst_in_its_table(wins, losses, said):
    stories = [list_forecasts.THREE_WINS, list_forecasts.THREE_LOSSES]
    changes = pd.DataFrame({"In the forecasts": [wins, losses]}, stories)
    assert said in list_forecasts.describe_wrong_move(changes)


def test_results_alone_hide_all_that_elo_cannot_read():
    games = simulate(200, official_noise=30).games.assign(white_title="GM", black_title="")
    players = pd.DataFrame({"player": games["white"].unique(), "born": 1990, "rating": 1800})
    games = load_games(games, players=players)
    assert {"official ratings", "starting ratings", "ages"} <= {
        *like_for_like.further_evidence(games)
    }
    assert like_for_like.further_evidence(like_for_like.results_alone(games)) == []


def test_soundness_looks_at_no_result():
    games = simulate(400, official_noise=30).games
    earlier, later = games[:300], games[300:].copy()
    known = later.index[later["white"].isin(earlier["white"])][0]
    sound = like_for_like.both_sound(Fold(earlier, later))
    later["score"] = 1 - later["score"]
    later.loc[known, "white_elo"] += 1000
    changed = sound != like_for_like.both_sound(Fold(earlier, later))
    assert list(later.index[changed]) == [known]


def test_a_single_match_skips_every_test_and_says_so(tmp_path, monkeypatch):
    lines = [f"2024-03-{day:02},Ann,Bo,{'1-0' if day > 4 else '0-1'}" for day in range(1, 9)]
    (match := tmp_path / "match.csv").write_text("\n".join(["date,white,black,result", *lines]))
    said, names = [], {"games": match, "options": {}, "profile": "quick"}
    monkeypatch.setattr("IPython.display.display", lambda markdown: said.append(markdown.data))
    with plt.rc_context():
        for cell in CELLS:
            if cell.cell_type == "code" and not has_tag(cell, "parameters"):
                exec(cell.source, names)
    opening, *sections, answer = (text for text in said if not text.startswith("|"))
    assert "too few" in opening and "too few" in answer
    assert len(sections) == 9 and all(text.startswith("*Skipped") for text in sections)
