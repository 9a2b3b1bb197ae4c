"""Time reading PGN beside python-chess's `read_headers`, and check that the two agree.

    python benchmarks/pgn_speed.py              # generated files, plain and with clock comments
    python benchmarks/pgn_speed.py games.pgn    # your own

chessrank's time is all of `read_games`: tags, dates, names, who is who, and the finished table.
python-chess only collects each game's tags. Both run on one thread and are timed in CPU seconds,
the best of three runs, without their imports.
"""

import argparse
import random
import tempfile
import textwrap
import time
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import chess
import chess.pgn

from chessrank.data.loading import read_games
from chessrank.data.simulator import simulate

RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def movetext(rng: random.Random, clocks: bool) -> str:
    """About forty legal moves: wrapped as databases write them, or with a website's comments."""
    board, words = chess.Board(), []
    for ply in range(rng.randint(40, 120)):
        if board.is_game_over():
            break
        number = f"{ply // 2 + 1}. " if ply % 2 == 0 else f"{ply // 2 + 1}... " * clocks
        clock = f" {{ [%clk 0:{rng.randrange(10):02}:{rng.randrange(60):02}] }}" * clocks
        words.append(number + board.san_and_push(rng.choice(list(board.legal_moves))) + clock)
    return " ".join(words) if clocks else textwrap.fill(" ".join(words), 79)


def write_pgn(path: Path, games: int, clocks: bool) -> None:
    """Simulated games with the tags of a weekly bulletin, or of a website's export."""
    rng = random.Random(0)
    moves = [movetext(rng, clocks) for _ in range(50)]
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


def best_time(work: Callable[[], Any]) -> tuple[Any, float]:
    """The result, and the least CPU time of three runs."""
    times = []
    for _ in range(3):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return result, min(times)


def compare(path: Path) -> tuple[float, float]:
    """Print both speeds for a file, and return chessrank's seconds and the peer's."""
    reading, ours = best_time(lambda: read_games(path, chess_variant="all"))
    results, theirs = best_time(lambda: peer_results(path))
    games = len(reading.games) + sum(reading.skipped.values())
    same = Counter(reading.games["score"].map(RESULTS)) <= results and games == results.total()
    print(
        f"{path.name}: {games:,} games, {path.stat().st_size / 1e6:.0f} MB; "
        f"chessrank {games / ours:,.0f} games/s, "
        f"python-chess {chess.__version__} {results.total() / theirs:,.0f} games/s; "
        f"{theirs / ours:.1f} times as fast; results {'agree' if same else 'DIFFER'}"
    )
    return ours, theirs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("pgn", nargs="*", type=Path, help="uncompressed PGN files")
    parser.add_argument("--games", type=int, default=100_000, help="size of the generated files")
    arguments = parser.parse_args()
    for path in arguments.pgn:
        compare(path)
    with tempfile.TemporaryDirectory() as folder:
        for name in [] if arguments.pgn else ["plain.pgn", "clocks.pgn"]:
            write_pgn(Path(folder, name), arguments.games, clocks=name == "clocks.pgn")
            compare(Path(folder, name))


if __name__ == "__main__":
    main()
