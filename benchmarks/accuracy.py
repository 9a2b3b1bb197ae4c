"""Forecast accuracy of chessrank beside the baselines and the peers.

    python benchmarks/accuracy.py                      whatever is not yet cached
    python benchmarks/accuracy.py --rerun chessrank    one contestant again
    python benchmarks/accuracy.py tcec --only elo whr  part of it

Games and forecasts are kept in benchmarks/.cache; delete a set's folder there to start it afresh.
The summary goes to benchmarks/results, and nbs/guides/accuracy.ipynb shows it with the method.
"""

import argparse
import gc
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from contests import CONTESTS, with_evidence
from curves import CurveModel, PublishedRatings
from peers import PEERS, Peer, tuned

from chessrank.analysis.like_for_like import both_sound
from chessrank.evaluation.backtest import describe_folds
from chessrank.evaluation.intervals import compare
from chessrank.evaluation.model import CHANCES
from chessrank.evaluation.official import OFFICIAL, rated_share
from chessrank.evaluation.protocol import clone, forecast_games
from chessrank.evaluation.splits import Fold, describe_span, holdout, walk_forward
from chessrank.models.registry import make_model
from chessrank.runtime.atomic import atomic_output

CACHE = Path(__file__).parent / ".cache"
RESULTS = Path(__file__).parent / "results"
BASELINES = ["elo", "fide", "bradley-terry", "elopp", "glicko2", "stephenson"]
RATINGS = "chessrank-ratings"
CONTESTANTS = ["chessrank", RATINGS, "constant", *BASELINES, *OFFICIAL, *PEERS]
SLOW_PEERS = ["kickscore", "trueskillthroughtime"]
READ_RATINGS = ["chessrank", RATINGS, "fide", *OFFICIAL]  # the others forecast the same without
READ_NAMES = ["chessrank"]  # the others forecast the same under any names

# Where a search starts, as spread and drift: the settings of release a936adc, chosen on the same
# validation games without a newcomer's offset. kaggle2010-wide has none, because it scores the
# games that kaggle2010 validates on; each of its cuts starts from the best of the cut before.
STARTS = {
    "kaggle2010": {"whr": (144, 54), "openskill": (144, 297)},
    "kingbase": {"whr": (110, 46), "openskill": (147, 85)},
    "kingbase-top": {"whr": (125, 32), "openskill": (199, 36)},
    "lichess-broadcast": {"whr": (240, 46), "openskill": (186, 436)},
    "tcec": {"whr": (423, 350), "openskill": (423, 1914), **dict.fromkeys(SLOW_PEERS, (317, 263))},
}
# Otherwise a slow peer starts from another's best, times a factor. Both are probit models, which
# count a game as more evidence than whr does, and so match it with a narrower prior.
FOLLOWS = {"trueskillthroughtime": ("whr", 0.75), "kickscore": ("trueskillthroughtime", 1.0)}


def cached_games(contest: str) -> pd.DataFrame:
    """A contest's games, which are read from their source only once."""
    path = CACHE / contest / "games.parquet"
    if not path.exists():
        with atomic_output(path) as draft:
            CONTESTS[contest].load().to_parquet(draft)
        (CACHE / ".gitignore").write_text("*\n")
    return pd.read_parquet(path)


def entries(contest: str, folds: list[Fold]) -> list[tuple[str, str]]:
    """Each contestant, with its evidence: results alone, or official ratings too."""
    absent = [*OFFICIAL, *([] if CONTESTS[contest].slow_peers else SLOW_PEERS)]
    from_results = [(name, "results") for name in CONTESTANTS if name not in absent]
    has_ratings = rated_share(folds[-1].test) > 0
    return from_results + [(name, "official") for name in READ_RATINGS if has_ratings]


def entry_path(contest: str, name: str, evidence: str) -> Path:
    """Where one contestant's forecasts are cached."""
    if name not in READ_NAMES:
        contest = CONTESTS[contest].renames or contest
    return CACHE / contest / f"{name}.{evidence}.parquet"


def peer_to_tune(contest: str, name: str) -> Peer:
    """A peer with the settings that its search starts from."""
    if start := STARTS.get(CONTESTS[contest].renames or contest, {}).get(name):
        return PEERS[name](spread=start[0], drift=start[1])
    if name in FOLLOWS:
        leader, factor = FOLLOWS[name]
        path = entry_path(contest, leader, "results")
        if not path.exists():
            raise SystemExit(f"{name} starts from {leader}'s settings: run it on {contest} first.")
        best = pd.read_parquet(path).attrs["settings"][0]
        return PEERS[name](spread=factor * best["spread"], drift=factor * best["drift"])
    return PEERS[name]()


def cpu_seconds() -> float:
    """The CPU time of this process and of those that it has run."""
    return sum(os.times()[:4])


def run_entry(
    contest: str, folds: list[Fold], name: str, evidence: str, budget: int | None
) -> pd.DataFrame:
    """One contestant's forecasts for every fold, with its settings and time in `attrs`."""
    rules = CONTESTS[contest]
    start = cpu_seconds()
    parts, settings, trials = [], [], []
    for fold in folds:
        train, test = (with_evidence(games, evidence) for games in fold)
        if name in OFFICIAL:
            model = clone(OFFICIAL[name])
        elif name not in (RATINGS, *PEERS):
            model = make_model(name)
        elif rules.retune_curves or not parts:
            validation = holdout(train, rules.months)
            if name == RATINGS:
                listed = PublishedRatings().fit(validation.train)
                model = PublishedRatings(curve=listed.best_curve(validation.test)[1])
            else:
                first = model if parts else peer_to_tune(contest, name)
                model, trials = tuned(first, validation, budget or rules.trials.get(name))
        parts.append(forecast_games(model, train, test)[[*CHANCES, "expected_score", "seen"]])
        if isinstance(model, CurveModel):
            own = {"spread": model.spread, "drift": model.drift} if isinstance(model, Peer) else {}
            settings.append(own | model.curve._asdict())
        elif name in BASELINES:
            settings.append(model.settings_ | {"slope": model.slope_})
    forecasts = pd.concat(parts, ignore_index=True)
    forecasts.attrs = {
        "settings": settings,
        "trials": trials,
        "seconds": cpu_seconds() - start,
        "version": version(name if name in PEERS else "chessrank"),
    }
    return forecasts


def where_sound(scored: dict[str, pd.DataFrame], folds: list[Fold]) -> dict:
    """The official ratings against chessrank, in the games where both ratings are sound."""
    sound = np.concatenate([both_sound(fold) for fold in folds])
    pair = {name: scored[name][sound] for name in ("chessrank", "official-fitted")}
    row = compare(pair, "chessrank", ["deviance"]).set_index("model").loc["official-fitted"]
    return {"games": int(sound.sum())} | row.filter(like="deviance").astype(float).round(
        7
    ).to_dict()


def summarise(contest: str, folds: list[Fold]) -> tuple[pd.DataFrame, dict]:
    """The comparison of a contest's cached entries, and what it rests on."""
    games = pd.concat([fold.test for fold in folds], ignore_index=True)
    paths = {entry: entry_path(contest, *entry) for entry in entries(contest, folds)}
    cached = {entry: pd.read_parquet(path) for entry, path in paths.items() if path.exists()}
    tables, sound = [], None
    for evidence in dict.fromkeys(evidence for _, evidence in cached):
        scored = {
            name: games.join(forecasts)  # an "official" entry comes later, and replaces the other
            for (name, used), forecasts in cached.items()
            if used in ("results", evidence)
        }
        table = compare(scored, "chessrank" if "chessrank" in scored else None)
        tables.append(table.assign(set=contest, evidence=evidence))
        if {"chessrank", "official-fitted"} <= set(scored):
            sound = where_sound(scored, folds)
    validation = holdout(folds[0].train, CONTESTS[contest].months).test
    return pd.concat(tables).set_index(["set", "evidence"]).reset_index(), {
        "about": CONTESTS[contest].about,
        "validation": describe_span(validation),
        "test": describe_span(games),
        "folds": describe_folds(folds).to_dict("records"),
        "where_sound": sound,
        "entries": {
            f"{name}.{evidence}": {
                "version": forecasts.attrs["version"],
                "cpu_seconds": round(forecasts.attrs["seconds"], 1),
                "trials": len(forecasts.attrs["trials"]),
                "settings_at_last_cut": {
                    key: float(f"{value:.4g}")
                    for settings in forecasts.attrs["settings"][-1:]
                    for key, value in settings.items()
                },
            }
            for (name, evidence), forecasts in cached.items()
        },
    }


def save_summary(contest: str, table: pd.DataFrame, facts: dict) -> None:
    """Replace one contest's part of the committed results."""
    csv, notes = RESULTS / "accuracy.csv", RESULTS / "accuracy.json"
    tables = dict(iter(pd.read_csv(csv).groupby("set"))) if csv.exists() else {}
    known = json.loads(notes.read_text()) if notes.exists() else {}
    tables[contest], known[contest] = table, facts
    names = [name for name in CONTESTS if name in known]
    with atomic_output(csv) as draft:
        pd.concat([tables[name] for name in names]).round(7).to_csv(draft, index=False)
    with atomic_output(notes) as draft:
        draft.write_text(json.dumps({name: known[name] for name in names}, indent=1) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(CONTESTS))
    names = {"nargs": "*", "choices": CONTESTANTS, "metavar": "NAME"}
    parser.add_argument("--only", default=CONTESTANTS, help="run no other contestant", **names)
    parser.add_argument("--rerun", default=[], help="run these even if cached", **names)
    parser.add_argument("--trials", type=int, help="validation fits for each peer that is run")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(CONTESTS):
        parser.error(f"unknown set {unknown.pop()}; choose from {', '.join(CONTESTS)}")
    gc.set_threshold(1_000_000)  # the pure-Python peers make millions of small objects
    for contest in options.sets or CONTESTS:
        rules = CONTESTS[contest]
        folds = walk_forward(cached_games(contest), rules.folds, rules.months)
        for name, evidence in entries(contest, folds):
            path = entry_path(contest, name, evidence)
            if name in options.rerun or (name in options.only and not path.exists()):
                print(f"{contest}: {name} from {evidence}", file=sys.stderr, flush=True)
                with atomic_output(path) as draft:
                    run_entry(contest, folds, name, evidence, options.trials).to_parquet(draft)
        if any((CACHE / contest).glob("*.*.parquet")):
            table, facts = summarise(contest, folds)
            save_summary(contest, table, facts)
            shown = ["evidence", "model", "pm_rmse", "log_loss", *table.filter(like="deviance")]
            print(f"\n{contest}\n{table[shown].round(4).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    main()
