"""Time chessrank beside its peers, on the clock, on a machine that is doing nothing else.

    python benchmarks/speed.py               everything: about half an hour on two cores
    python benchmarks/speed.py rate update   some of it

Each race replaces its own part of benchmarks/results/speed.json, which
nbs/guides/performance.ipynb shows with the method.
"""

import argparse
import copy
import gc
import json
import os
import platform
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

import bare_peers
import contests
import feature_speed
import pandas as pd
import pgn_speed
from feature_speed import timed

from chessrank.data.atomic import atomic_output
from chessrank.data.games import months
from chessrank.data.loading import load_games
from chessrank.data.pool import make_pool
from chessrank.data.simulator import simulate
from chessrank.models.dynamic.forecast.plan import checkpoint
from chessrank.models.dynamic.model import ChessRank
from chessrank.network.graph import giant_component

RESULTS = Path(__file__).parent / "results" / "speed.json"
SETS = {"Kaggle": contests.kaggle, "KingBase": contests.kingbase}


def row(work: str, ours: float, peer: str, theirs: float, **more: float) -> dict:
    peer += f" {version(peer)}" if " " not in peer else ""
    return {"work": work, "seconds": ours, "peer": peer, "peer_seconds": theirs} | more


LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def process(*arguments: object) -> tuple[float, float]:
    """The seconds and the peak gigabytes of a whole Python process.

    A process inherits its parent's peak, so a small launcher stands in between.
    """
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command).split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9


def write_csv(games: pd.DataFrame, path: Path) -> None:
    columns = ["time", "white", "black", "score", "white_elo", "black_elo", "event", "round"]
    table = games.filter(columns).rename(columns={"time": "date", "score": "result"})
    table.to_csv(path, index=False, date_format="%Y-%m-%d")


def rate_process(source: object, folder: str) -> tuple[float, float]:
    return process(
        "-m", "chessrank", "rate", source, "--quiet", "--out", Path(folder, "ratings.csv")
    )


def race_rate() -> list[dict]:
    with tempfile.TemporaryDirectory() as folder:
        write_csv(contests.kingbase().sort_values("time"), file := Path(folder, "games.csv"))
        rate_process("demo:500", folder)  # compiles, if nothing has yet
        ours, theirs = rate_process(file, folder)[0], process(bare_peers.__file__, file)[0]
    return [row("KingBase, tuning included", ours, "whr", theirs)]


def settled(model: ChessRank) -> ChessRank:
    """The model with its ratings and its forecaster fitted, which `fit` leaves until needed."""
    model.cache()
    return model


def race_fixed() -> list[dict]:
    model, rows = ChessRank(without=["tuning"]), []
    peers = {
        "whr": bare_peers.fit_whr,
        "kickscore": bare_peers.fit_kickscore,
        "trueskillthroughtime": bare_peers.fit_through_time,
    }
    for name, load in SETS.items():
        pool = make_pool(games := load())
        columns = pool.games["white"], pool.games["black"], pool.score, pool.months
        plain = list(zip(*(column.tolist() for column in columns), strict=True))
        ours = min(timed(lambda g: model.fit(g).scale_, games)[1] for _ in range(3))
        for peer in peers if name == "Kaggle" else ["whr"]:
            peers[peer](plain[:200])  # imports and compiles
            rows.append(
                row(f"One fit at fixed settings, {name}", ours, peer, timed(peers[peer], plain)[1])
            )
    return rows


def race_update() -> list[dict]:
    """The latest month whose games do not move the checkpoint. One that does costs a full fit."""
    settled(ChessRank().fit(load_games("demo:500")))
    rows = []
    for name, load in SETS.items():
        games = load()
        while True:
            last = months(games["time"]) == months(games["time"]).max()
            if checkpoint(make_pool(games)) == checkpoint(make_pool(games[~last])):
                break
            games = games[~last]
        before = settled(ChessRank().fit(games[~last]))
        updates = (timed(settled, copy.copy(before).update(games[last])) for _ in range(3))
        updated, ours = min(updates, key=lambda run: run[1])
        refit, theirs = timed(settled, ChessRank().fit(games))
        pairings = games[last].drop(columns="time")
        gap = (updated.predict(pairings) - refit.predict(pairings)).abs().max().max()
        rows.append(row(f"Adding a month, {name}", ours, "a full fit", theirs, forecast_gap=gap))
    return rows


def race_features() -> list[dict]:
    games = contests.kaggle()
    feature_speed.race(giant_component(games[:300]))  # compiles
    total = feature_speed.race(games).loc["all"]
    if total["disagreement"] > 1e-4:
        raise SystemExit("The features disagree with networkx's.")
    work = "The report's five features, Kaggle"
    return [row(work, total["chessrank_s"], "networkx", total["networkx_s"])]


def race_pgn() -> list[dict]:
    rows = []
    for clocks, kind in enumerate(["plain", "with clock comments"]):
        with tempfile.TemporaryDirectory() as folder:
            pgn_speed.write_pgn(file := Path(folder, "games.pgn"), 100_000, bool(clocks))
            ours, theirs = pgn_speed.compare(file)
        rows.append(row(f"Reading 100,000 PGN games, {kind}", ours, "chess", theirs))
    return rows


def race_gnn() -> list[dict]:
    import gnn_speed  # loads torch, which no other race should have in memory

    return [
        row(f"A training step, {name}", ours / 1000, "torch-geometric", plain / 1000)
        for name, plain, ours, _ in gnn_speed.race(contests.kaggle()).itertuples()
    ]


def race_scale() -> list[dict]:
    rows = []
    for size in 10_000_000, 1_000_000, 100_000:
        with tempfile.TemporaryDirectory() as folder:
            write_csv(simulate(size).games, file := Path(folder, "games.csv"))
            seconds, gigabytes = rate_process(file, folder)
            players = len(pd.read_csv(Path(folder, "ratings.csv"), usecols=["player"]))
        rows.append({"games": size, "players": players, "seconds": seconds, "gigabytes": gigabytes})
        print(rows[-1], flush=True)
    return rows[::-1]


RACES = {
    "rate": race_rate,
    "fixed": race_fixed,
    "update": race_update,
    "features": race_features,
    "pgn": race_pgn,
    "scale": race_scale,
    "gnn": race_gnn,
}


def hardware() -> str:
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.processor()
    return f"{os.cpu_count()} cores ({processor}), Python {platform.python_version()}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("races", nargs="*", metavar="RACE", help=", ".join(RACES))
    chosen = parser.parse_args().races
    if unknown := set(chosen) - set(RACES):
        parser.error(f"unknown race {unknown.pop()}; choose from {', '.join(RACES)}")
    gc.set_threshold(1_000_000)  # the pure-Python peers make millions of small objects
    for name in chosen or RACES:
        table = pd.DataFrame(RACES[name]())
        print(table.round(4).to_string(index=False), flush=True)
        results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        results[name] = {"hardware": hardware(), "rows": table.round(5).to_dict("records")}
        with atomic_output(RESULTS) as draft:
            draft.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
