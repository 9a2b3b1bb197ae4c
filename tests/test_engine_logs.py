"""An engine manager's console log gives each game once, however much of it is kept."""

import random
from collections import Counter
from pathlib import Path

import pytest

import chessrank
from chessrank.data.loading import read_games
from chessrank.runtime.errors import InputError

CASES = Path(__file__).parent / "fixtures" / "engines"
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


class Fastchess:
    """A manager that plays several games at once, and saves only its whole pairs."""

    def __init__(self, seed, concurrency=3):
        self.rng, self.concurrency = random.Random(seed), concurrency
        self.pairs, self.lines, self.pgn = [], [], []

    def pentanomial(self):
        return [sum(sum(pair) == halves / 2 for pair in self.pairs) for halves in range(5)]

    def results(self):
        points = Counter(point for pair in self.pairs for point in pair)
        return points[1], points[0], points[0.5]

    def report(self):
        wins, losses, draws = self.results()
        self.lines += [
            f"Results of {NAMES[0]} vs Heron (8+0.08, 1t, 16MB, book.epd):",
            f"Games: {2 * len(self.pairs)}, Wins: {wins}, Losses: {losses}, Draws: {draws}",
            f"Ptnml(0-2): {self.pentanomial()}, WL/DD Ratio: 1.00",
        ]

    def finish(self, number):
        """End a game, and give the first engine's points."""
        white, black = NAMES[:: 1 if number % 2 else -1]
        score, round = self.rng.choice(list(ENDINGS)), (number + 1) // 2
        self.lines.append(f"Finished game {number} ({white} vs {black}): {ENDINGS[score]}")
        result = ENDINGS[score].split()[0]
        tags = {"Round": round, "White": white, "Black": black, "Result": result}
        tags |= {"FEN": f"rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKB1R w KQkq - 0 {round}"}
        self.pgn += [f'[{tag} "{value}"]' for tag, value in tags.items()]
        self.pgn += ["", f"1. e4 {{+0.1/9 0.1s}} e5 {{+0.1/9 0.1s}} {result}", ""]
        return score if number % 2 else 1 - score

    def run(self, games, stop):
        """Resume, end so many games, and then be "interrupted", "killed" or "done"."""
        number, playing, halves = 2 * len(self.pairs), [], {}
        saved = len(self.pairs)
        for _ in range(games):
            while len(playing) < self.concurrency:
                playing.append(number := number + 1)
                self.lines.append(f"Started game {number} of 999 (A vs B)")
            ended = playing.pop(self.rng.randrange(len(playing)))
            pair = halves.setdefault((ended + 1) // 2, [])
            pair.append(self.finish(ended))
            if len(pair) == 2:
                self.pairs.append(pair)
                saved = len(self.pairs) if len(self.pairs) % 5 == 0 else saved
                if len(self.pairs) % 3 == 0:
                    self.report()
        if stop == "killed":
            del self.pairs[saved:]
            return
        if stop == "interrupted":
            self.lines.append("Tournament was interrupted. To resume the tournament, run: ...")
        self.lines.append("Finished match")


def match_of(path, lines, *names):
    path.write_text("\n".join(lines))
    return chessrank.match(path, *names)


@pytest.mark.parametrize("seed", range(8))
def test_a_log_counts_as_fastchess_does_however_it_is_stopped_or_cut(tmp_path, seed):
    manager = Fastchess(seed, concurrency=1 + seed % 4)
    for _ in range(3):
        manager.run(manager.rng.randint(15, 30), manager.rng.choice(["interrupted", "killed"]))
    manager.run(40, "done")
    last_report = max(at for at, line in enumerate(manager.lines) if "Results" in line)
    for top in (0, manager.rng.randrange(last_report - 30)):
        found = match_of(tmp_path / "test.log", manager.lines[top:])
        assert (found["player"], found["pentanomial"]) == (NAMES[0], manager.pentanomial())
        assert found["games"] - 2 * found["pairs"] <= manager.concurrency
    manager.lines.pop()
    manager.report()
    alone = match_of(tmp_path / "test.log", manager.lines[-3:])
    assert alone["pentanomial"] == manager.pentanomial()
    assert (alone["wins"], alone["losses"], alone["draws"]) == manager.results()


@pytest.mark.parametrize("seed", range(4))
def test_a_resumed_pgn_has_the_pairs_that_fastchess_counts(tmp_path, seed):
    manager = Fastchess(seed, concurrency=1 + seed % 2)
    for games in (21, 15, 31):
        manager.run(games, "interrupted")
    found = match_of(tmp_path / "test.pgn", manager.pgn, NAMES[0])
    assert (found["games"], found["pentanomial"]) == (67, manager.pentanomial())


def test_separate_tests_keep_their_own_pairs_in_one_log_or_in_several(tmp_path):
    managers = [Fastchess(seed) for seed in range(2)]
    for manager in managers:
        manager.run(60, "done")
        manager.lines.pop()
        manager.report()
        manager.lines.append("Finished match")
    both = [sum(counts) for counts in zip(*(it.pentanomial() for it in managers), strict=True)]
    for kept in (slice(None), slice(-4, None)):
        one, other = (manager.lines[kept] for manager in managers)
        joined = match_of(tmp_path / "both.log", one + other)
        assert joined["pentanomial"] == both and "holds 2 tests" in str(joined["notes"])
        (tmp_path / "a.log").write_text("\n".join(one))
        (tmp_path / "b.log").write_text("\n".join(other))
        assert chessrank.match([tmp_path / "a.log", tmp_path / "b.log"])["pentanomial"] == both


def test_a_summary_is_tested_by_its_own_pairs():
    found = chessrank.match(CASES / "fastchess_summary.log", sprt="0,5")
    assert (found["player"], found["wins"], found["verdict"]) == ("Pike", 3190, "H1")
    figures = [found["elo"], found["margin"], found["llr"]]
    assert figures == pytest.approx([5.79, 3.10, 4.53], abs=0.01)


def test_a_resumed_test_leaves_out_the_scrapped_game():
    found = chessrank.match(CASES / "resumed.log")
    assert [found[count] for count in ("games", "wins", "draws", "losses")] == [8, 3, 3, 2]
    assert found["elo"] == pytest.approx(43.66, abs=0.005) and "(line 12)" in str(found["notes"])
    assert chessrank.match(CASES / "resumed.pgn")["pentanomial"] == [0, 1, 1, 2, 0]


def test_a_pasted_report_without_a_title_or_at_odds_with_itself_says_so(tmp_path):
    lines = ["Games: 20, Wins: 9, Losses: 1, Draws: 10", "Ptnml(0-2): [0, 1, 5, 3, 1]"]
    found = match_of(tmp_path / "pasted.txt", lines)
    assert (found["player"], found["pentanomial"]) == ("Engine 1", [0, 1, 5, 3, 1])
    assert "does not name" in str(found["notes"]) and "not those of the" in str(found["notes"])


def test_an_engines_error_is_an_abnormal_ending():
    assert chessrank.check(CASES / "termination_error.pgn", exclude_abnormal=True)["games"] == 2


def test_a_fit_keeps_the_pairs_of_a_summary():
    fit = chessrank.fit(CASES / "fastchess_summary.log", constant=True)
    best = chessrank.rate(fit, anchors={"Heron": 0}).iloc[0]
    assert best["high"] - best["rating"] == pytest.approx(3.10, abs=0.05)
    assert chessrank.match(fit, "Pike")["pentanomial"] == [20, 1300, 3170, 1480, 30]
