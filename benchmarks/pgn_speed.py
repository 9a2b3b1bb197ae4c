"""Time reading PGN beside python-chess's `read_headers`, and check that the two agree.

    python benchmarks/pgn_speed.py              # generated files, plain and with clock comments
    python benchmarks/pgn_speed.py games.pgn    # your own
    python benchmarks/pgn_speed.py --cores      # one core against all, on a month like Lichess's

chessrank's time is all of `read_games`: tags, dates, names, who is who, and the finished table.
python-chess only collects each game's tags. Both are timed in CPU seconds, summed over threads,
the best of three runs, without their imports. The race of cores is timed by the clock.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import textwrap
from collections import Counter
from functools import partial
from pathlib import Path

import chess
import chess.pgn
from clock import best_time
from lichess_month import movetext, write_month

from chessrank.data.loading import read_games
from chessrank.data.simulation.world import simulate
from chessrank.runtime.parallel import thread_count

RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def write_pgn(path: Path, games: int, clocks: bool) -> None:
    """Simulated games with the tags of a weekly bulletin, or of a website's export."""
    rng = random.Random(0)
    moves = [movetext(rng, rng.randint(40, 120), clocks) for _ in range(50)]
    moves = moves if clocks else [textwrap.fill(text, 79) for text in moves]
    with path.open("w", encoding="utf-8") as file:
        for game in simulate(games, official_noise=60).games.fillna(0).itertuples():
            day, result = f"{game.time:%Y.%m.%d}", RESULTS[game.score]
            tags = {"Event": game.event, "Site": "?", "Date": day, "Round": f"{game.round:.0f}"}
            tags |= {"White": game.white, "Black": game.black, "Result": result}
            tags |= {"WhiteElo": f"{game.white_elo:.0f}", "BlackElo": f"{game.black_elo:.0f}"}
            tags |= {"ECO": "A00", "Opening": "Irregular", "EventDate": day}
            if clocks:
                clock = ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))
                tags |= {"UTCDate": day, "UTCTime": clock, "TimeControl": "600+0"}
                tags |= {"Termination": "Normal"}
            header = "".join(f'[{name} "{value}"]\n' for name, value in tags.items())
            file.write(f"{header}\n{rng.choice(moves)} {result}\n\n")


def peer_results(path: Path) -> Counter[str]:
    """How often each result occurs, by python-chess."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        games = iter(partial(chess.pgn.read_headers, file), None)
        return Counter(headers.get("Result", "*") for headers in games)


def compare(path: Path) -> tuple[float, float]:
    """Print both speeds for a file, and return chessrank's seconds and the peer's."""
    reading, ours = best_time(lambda: read_games(path, chess_variant="all"))
    results, theirs = best_time(lambda: peer_results(path))
    games = len(reading.table) + sum(reading.skipped.values())
    same = Counter(reading.table["score"].map(RESULTS)) <= results and games == results.total()
    print(
        f"{path.name}: {games:,} games, {path.stat().st_size / 1e6:.0f} MB; "
        f"chessrank {games / ours:,.0f} games/s, "
        f"python-chess {chess.__version__} {results.total() / theirs:,.0f} games/s; "
        f"{theirs / ours:.1f} times as fast; results {'agree' if same else 'DIFFER'}"
    )
    return ours, theirs


READ = """
import sys, time
import pandas as pd
from chessrank.data.loading import read_games
start = time.perf_counter()
table = read_games(sys.argv[1]).table
print(time.perf_counter() - start, pd.util.hash_pandas_object(table).sum())
"""


def on_cores(source: Path, cores: int) -> tuple[float, str]:
    """The seconds that a new process takes to read a source, and a digest of its games."""
    command, limit = [sys.executable, "-c", READ, source], {"NUMBA_NUM_THREADS": str(cores)}
    seconds, digest = subprocess.check_output(command, env=os.environ | limit, text=True).split()
    return float(seconds), digest


def race_cores(games: int, files: int = 1) -> tuple[float, float]:
    """Print the speeds on a month in so many files, and return the seconds on all cores and one."""
    cores = thread_count()
    with tempfile.TemporaryDirectory() as folder:
        for part in range(files):
            write_month(Path(folder, f"{part}.pgn.zst"), games // files, seed=part)
        source = Path(folder) if files > 1 else Path(folder, "0.pgn.zst")
        (one, digest), (every, same) = on_cores(source, 1), on_cores(source, cores)
    if digest != same:
        raise SystemExit("The games depend on the number of cores.")
    print(
        f"{games:,} games in {files} .pgn.zst: {games / one:,.0f} games/s on one core, "
        f"{games / every:,.0f} on {cores}; {one / every:.1f} times as fast"
    )
    return every, one


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pgn", nargs="*", type=Path, help="uncompressed PGN files")
    parser.add_argument("--games", type=int, default=100_000, help="size of the generated files")
    parser.add_argument("--cores", action="store_true", help="race one core against all")
    arguments = parser.parse_args()
    if arguments.cores:
        for files in (1, 8):
            race_cores(10 * arguments.games, files)
        return
    for path in arguments.pgn:
        compare(path)
    with tempfile.TemporaryDirectory() as folder:
        for name in [] if arguments.pgn else ["plain.pgn", "clocks.pgn"]:
            write_pgn(Path(folder, name), arguments.games, clocks=name == "clocks.pgn")
            compare(Path(folder, name))


if __name__ == "__main__":
    main()
