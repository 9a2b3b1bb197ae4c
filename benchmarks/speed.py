"""Time chessrank beside its peers, on the clock, on a machine that is doing nothing else.

    python benchmarks/speed.py               all but `month`: about 40 minutes on two cores
    python benchmarks/speed.py rate update   some of it
    python benchmarks/speed.py month         100 million games: half an hour, and 7 GB of disk

Each race replaces its own part of benchmarks/results/speed.json, which
nbs/guides/performance.ipynb shows with the method.
"""

import argparse
import copy
import gc
import json
import os
import platform
import tempfile
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import bare_peers
import contests
import feature_speed
import pandas as pd
import pgn_speed
from clock import best_time, timed
from lichess_month import write_month
from processes import PROJECT, Cost, check_out, command, process, write_csv

from chessrank.data.games import months
from chessrank.data.loading import load_games
from chessrank.data.pool import make_pool
from chessrank.data.simulation.clubs import simulate_club
from chessrank.data.simulation.world import simulate
from chessrank.models.dynamic.forecast.folds import checkpoint
from chessrank.models.dynamic.model import ChessRank
from chessrank.network.graph import giant_component
from chessrank.runtime.atomic import atomic_output

RESULTS = Path(__file__).parent / "results" / "speed.json"
RELEASE, RELEASE_VERSION = "a936adc", "0.1.0"
SETS = {"Kaggle": contests.kaggle, "KingBase": contests.kingbase}


def row(work: str, ours: float, peer: str, theirs: float, **more: float) -> dict:
    peer += f" {version(peer)}" if " " not in peer else ""
    return {"work": work, "seconds": ours, "peer": peer, "peer_seconds": theirs} | more


def kingbase_file(folder: Path) -> Path:
    return write_csv(contests.kingbase().sort_values("time"), folder / "kingbase.csv")


def in_turn(*sides: Callable[[], Cost], runs: int = 3) -> list[Cost]:
    """Each side's middle cost. They take turns, so that a slow spell of the machine hits all."""
    costs = [[side() for side in sides] for _ in range(runs)]
    return [sorted(own)[runs // 2] for own in zip(*costs, strict=True)]


def warm(*arguments: object, out: Path, code: Path = PROJECT) -> Callable[[], Cost]:
    """A command to time. It has been run once, to compile whatever it needs."""
    run = partial(command, *arguments, out=out, code=code)
    run()
    return run


def cold(*arguments: object, out: Path, code: Path) -> Cost:
    """The cost of a command that finds nothing compiled."""
    with tempfile.TemporaryDirectory() as kernels:
        return command(*arguments, out=out, code=code, NUMBA_CACHE_DIR=kernels)


def race_rate(folder: Path) -> list[dict]:
    file = kingbase_file(folder)
    peer = partial(process, bare_peers.__file__, file)
    ours, theirs = in_turn(warm("rate", file, out=folder / "out.csv"), peer)
    return [row("KingBase, tuning included", ours.seconds, "whr", theirs.seconds)]


def race_release(folder: Path) -> list[dict]:
    """Commands that have no peer, against the last release."""
    codes, out = (PROJECT, check_out(RELEASE, folder / "release")), folder / "out.csv"
    club, games = write_csv(simulate_club().games, folder / "club.csv"), kingbase_file(folder)
    pairings = folder / "next.csv"
    pd.read_csv(games, usecols=["white", "black"]).tail(300).to_csv(pairings, index=False)
    times = {
        "rate, a club's season": in_turn(
            *(warm("rate", club, out=out, code=code) for code in codes), runs=5
        ),
        "The same, the first time": in_turn(
            *(partial(cold, "rate", club, out=out, code=code) for code in codes), runs=5
        ),
        "predict, KingBase": in_turn(
            *(warm("predict", games, "--pairings", pairings, out=out, code=code) for code in codes)
        ),
    }
    peer = f"chessrank {RELEASE_VERSION}"
    return [row(work, new.seconds, peer, old.seconds) for work, (new, old) in times.items()]


def settled(model: ChessRank) -> ChessRank:
    """The model with its ratings and its forecaster fitted, which `fit` leaves until needed."""
    model.cache()
    return model


def race_fixed(folder: Path) -> list[dict]:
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
        _, ours = best_time(lambda g: model.fit(g).describe_scale(), games)
        for peer in peers if name == "Kaggle" else ["whr"]:
            peers[peer](plain[:200])  # imports and compiles
            rows.append(
                row(f"One fit at fixed settings, {name}", ours, peer, timed(peers[peer], plain)[1])
            )
    return rows


def race_update(folder: Path) -> list[dict]:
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


def race_features(folder: Path) -> list[dict]:
    games = contests.kaggle()
    feature_speed.race(giant_component(games[:300]))  # compiles
    total = feature_speed.race(games).loc["all"]
    if total["disagreement"] > 1e-4:
        raise SystemExit("The features disagree with networkx's.")
    work = "The report's five features, Kaggle"
    return [row(work, total["chessrank_s"], "networkx", total["networkx_s"])]


def race_pgn(folder: Path) -> list[dict]:
    rows = []
    for clocks, kind in enumerate(["plain", "with clock comments"]):
        pgn_speed.write_pgn(file := folder / "games.pgn", 100_000, bool(clocks))
        ours, theirs = pgn_speed.compare(file)
        rows.append(row(f"Reading 100,000 PGN games, {kind}", ours, "chess", theirs))
    return rows


def race_gnn(folder: Path) -> list[dict]:
    import gnn_speed  # loads torch, which no other race should have in memory

    return [
        row(f"A training step, {name}", ours / 1000, "torch-geometric", plain / 1000)
        for name, plain, ours, _ in gnn_speed.race(contests.kaggle()).itertuples()
    ]


def race_cores(folder: Path) -> list[dict]:
    rows = []
    for files, kind in (1, "one .pgn.zst"), (8, "eight"):
        every, one = pgn_speed.race_cores(1_000_000, files)
        rows.append(row(f"Reading a million online games from {kind}", every, "one core", one))
    return rows


def _scale_row(games: int, cost: Cost, out: Path) -> dict:
    players = len(pd.read_csv(out, usecols=["player"]))
    return {"games": games, "players": players} | cost._asdict()


def race_scale(folder: Path) -> list[dict]:
    rows, out = [], folder / "out.csv"
    for size in 100_000, 1_000_000, 10_000_000:
        file = write_csv(simulate(size).games, folder / "games.csv")
        if size < 10_000_000:
            (cost,) = in_turn(warm("rate", file, out=out))
        else:
            cost = command("rate", file, out=out)
        rows.append(_scale_row(size, cost, out))
    return rows


def race_month(folder: Path) -> list[dict]:
    """$CHESSRANK_MONTH may name the file, written earlier by lichess_month.py with `--plies 4`."""
    file, out = (
        Path(os.environ.get("CHESSRANK_MONTH", folder / "month.pgn.zst")),
        folder / "out.csv",
    )
    write_month(folder / "day.pgn.zst", 300_000, plies=4)
    command("rate", folder / "day.pgn.zst", out=out)  # compiles
    if not file.exists():
        write_month(file, 100_000_000, plies=4)
    cost = command("rate", file, out=out)
    return [_scale_row(int(pd.read_csv(out, usecols=["games"])["games"].sum()) // 2, cost, out)]


RACES = {
    "rate": race_rate,
    "release": race_release,
    "fixed": race_fixed,
    "update": race_update,
    "features": race_features,
    "pgn": race_pgn,
    "cores": race_cores,
    "scale": race_scale,
    "month": race_month,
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
    for name in chosen or [name for name in RACES if name != "month"]:
        with tempfile.TemporaryDirectory() as folder:
            table = pd.DataFrame(RACES[name](Path(folder)))
        print(table.round(4).to_string(index=False), flush=True)
        results = json.loads(RESULTS.read_text()) if RESULTS.exists() else {}
        results[name] = {"hardware": hardware(), "rows": table.round(5).to_dict("records")}
        with atomic_output(RESULTS) as draft:
            draft.write_text(json.dumps(results, indent=1) + "\n")


if __name__ == "__main__":
    main()
