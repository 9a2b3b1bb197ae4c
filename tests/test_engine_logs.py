"""An engine manager's console log gives each game once, however much of it is kept."""

import random
from collections import Counter

import pytest

from chessrank.data.loading import read_games
from chessrank.runtime.errors import InputError

NAMES = ["Wren 2 (dev)", "Heron"]
ENDINGS = {1: "1-0 {White mates}", 0.5: "1/2-1/2 {Draw by 3-fold repetition}"}
ENDINGS[0] = "0-1 {White loses on time}"


def run(size, seed, style):
    """The lines of a match whose games end out of order, and its games."""
    rng, lines, tally = random.Random(seed), [], Counter()
    games = [(*NAMES[:: 1 if n % 2 else -1], rng.choice([1, 0.5, 0])) for n in range(1, size + 1)]
    lines.append(f"Started game 1 of {size} ({NAMES[0]} vs Heron)")
    for done, at in enumerate(sorted(range(size), key=lambda at: at + 3 * rng.random()), 1):
        white, black, score = games[at]
        lines.append(f"Finished game {at + 1} ({white} vs {black}): {ENDINGS[score]}")
        tally[score if white == NAMES[0] else 1 - score] += 1
        won, lost, drawn = tally[1], tally[0], tally[0.5]
        if style == "cutechess":
            lines.append(f"Score of {NAMES[0]} vs Heron: {won} - {lost} - {drawn}  [0.500] {done}")
        elif done % 10 == 0:
            lines.append(f"\x1b[1mResults of {NAMES[0]} vs Heron (8+0.08, 1t, 16MB, a.epd):\x1b[0m")
            lines.append(f"Games: {done}, Wins: {won}, Losses: {lost}, Draws: {drawn}, Points: 1.0")
    return [*lines, lines[-1] * (style == "cutechess"), "Finished match"], games


def scores(games):
    return Counter(score if white == NAMES[0] else 1 - score for white, _, score in games)


@pytest.fixture
def read(tmp_path):
    def read(lines, **options):
        (path := tmp_path / "match.log").write_text("\r\n".join(lines))
        games = read_games(path, **options).games
        return list(zip(games.white, games.black, games.score, strict=True))

    return read


@pytest.mark.parametrize("style", ["cutechess", "fastchess"])
def test_a_log_whole_cut_or_twice_over(read, style):
    (lines, games), (more, others) = run(40, 0, style), run(20, 1, style)
    assert read(lines) == games and read(lines + more) == games + others
    assert scores(read(lines[-9:])) == scores(games)
    totals = [line for line in lines + more if "inished" not in line and "Started" not in line]
    assert scores(read(totals)) == scores(games + others)


def test_crashes_and_unfinished_games(read):
    endings = [
        "1-0 {Black disconnects}",
        "0-1 {White makes an illegal move}",
        "* {No result}",
    ]
    lines = [f"Finished game 1 (Wren vs Heron): {it}" for it in [*endings, ENDINGS[0]]]
    assert len(read(lines)) == 3 and read(lines, exclude_abnormal=True) == [("Wren", "Heron", 0)]
    with pytest.raises(InputError, match="no game has finished"):
        read(["Started game 1 of 2 (Wren vs Heron)"])
    with pytest.raises(InputError, match="line 1: the scores are over"):
        read(["Score of Wren vs Heron: 999999999 - 0 - 0"])
