"""How often a shortened name is merged with the right player, where FIDE ids give the truth.

    python benchmarks/name_merges.py GAMES...

The games are read with their FIDE ids, which say who is who, and the ids are then taken away.
First names are cut to one, two or three letters, as databases cut them: for a third of the
players in some events, and for another third in all. The latter have no full name left to find,
so they can only be merged with a namesake. The result is read again, and every merge of a cut name
is scored where both players have ids. It is right if most of the name's games are those of the
player that it joined. Merges with a name that has no id are listed.

Games without ids can be scored too, with `--truth names`. Only those between full names are then
used, each name is one person, and first names that are nearly the same count as one. The rule's
limits were chosen that way, on the KingBase surnames of `--half 0`.
"""

import argparse
import zlib
from difflib import SequenceMatcher

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from chessrank.data.loading import load_games, read_games
from chessrank.data.values.names import person_words

SIDES = ["white", "black"]
FULL_NAME = r"[^,()\d]+, [A-Z][a-z]{3}[^,()\d]*"
CUT_EVENTS = 0.3  # of the events, for players whose names are cut in some
LETTERS = [1, 1, 1, 2, 3]  # left of a first name, drawn with equal chance
NEVER_CUT, CUT_IN_SOME, ALWAYS_CUT = range(3)
SIMILAR_FIRST_NAMES = 0.7  # difflib's ratio; a round figure


def both(games: pd.DataFrame, suffix: str = "") -> pd.Series:
    """White's column and then Black's."""
    return pd.concat([games[side + suffix] for side in SIDES], ignore_index=True)


def cut_names(games: pd.DataFrame, seed: int) -> pd.Series:
    """The name of each side, with some first names cut short."""
    rng = np.random.default_rng(seed)
    player, names = pd.factorize(both(games), sort=True)
    parts = zip(names.str.partition(", "), rng.choice(LETTERS, len(names)), strict=True)
    short = np.array([f"{last}, {first[:letters]}" for (last, _, first), letters in parts], object)
    event = games.groupby(["event", games["time"].dt.year], dropna=False).ngroup().to_numpy()
    in_cut_event = np.tile(rng.random(event.max() + 1)[event] < CUT_EVENTS, 2)
    drawn = rng.integers(3, size=len(names))
    treatment = np.where(names.str.fullmatch(FULL_NAME), drawn, NEVER_CUT)[player]
    cut = (treatment == ALWAYS_CUT) | ((treatment == CUT_IN_SOME) & in_cut_event)
    return both(games).mask(cut, pd.Series(short[player]))


def alike(one: str, other: str) -> bool:
    """Whether two full names have nearly the same first name."""
    a, b = (person_words(name.partition(",")[2] + ",") or [name] for name in (one, other))
    return (
        a[0] in b or b[0] in a or SequenceMatcher(None, a[0], b[0]).ratio() >= SIMILAR_FIRST_NAMES
    )


def trial(games: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each cut name's owner and games, and the owners of the fuller names that it joined."""
    written = cut_names(games, seed)
    bare = games.drop(columns=games.filter(like="_id").columns)
    bare = bare.assign(**dict(zip(SIDES, written.to_numpy().reshape(2, -1), strict=True)))
    bare.attrs = {}
    spellings = read_games(bare, include_casual=True).merges.values()
    names = pd.DataFrame({"written": written, "owner": both(games)}).value_counts()
    names = names.reset_index(name="games").drop_duplicates("written")
    owner = dict(zip(names["written"], names["owner"], strict=True))

    def is_fuller(other: str, name: str) -> bool:
        return other != name and (owner[other] == other or len(other) > len(name))

    joined = {
        text: sorted({owner[other] for other in texts if is_fuller(other, text)})
        for texts in spellings
        for text in texts
    }
    cut = names[names["written"] != names["owner"]]
    return cut.assign(
        joined=[joined.get(text, []) for text in cut["written"]],
        possible=cut["owner"].isin(names["written"]),
    )


def score(games: pd.DataFrame, truth: str, half: int | None, seeds: int) -> None:
    """Print how many merges are right, and how many of the possible ones were made."""
    if truth == "names":
        games = games[both(games).str.fullmatch(FULL_NAME).to_numpy().reshape(2, -1).all(axis=0)]
    cut = pd.concat([trial(games, seed) for seed in range(seeds)], ignore_index=True)
    names = both(games)
    same = str.__eq__ if truth == "ids" else alike
    known = set(names[both(games, "_fide_id").notna()] if truth == "ids" else names)
    if half is not None:
        surnames = cut["owner"].str.partition(",")[0]
        cut = cut[surnames.map(lambda name: zlib.crc32(name.encode()) % 2 == half)]
    cut = cut[cut["owner"].isin(known)]
    cut["right"] = [any(same(row.owner, name) for name in row.joined) for row in cut.itertuples()]
    merged = cut[cut["joined"].map(bool)]
    scorable = merged["joined"].map(lambda owners: not known.isdisjoint(owners))
    for verdict, rows in [
        ("wrong", merged[scorable & ~merged["right"]]),
        ("no id", merged[~scorable]),
    ]:
        for row in rows.drop_duplicates("owner").head(20).itertuples():
            print(f"{verdict}: {row.written!r}, which is {row.owner!r}, joined {row.joined}")
    right = merged["right"][scorable]
    possible = cut[cut["possible"]]
    print(f"{right.sum():,} of {len(right):,} merges are right ({right.mean():.2%}).")
    print(f"Not scored: {(~scorable).sum():,} merges with a name that has no id.")
    always = right.groupby(merged["owner"]).all()
    low, high = binomtest(int(always.sum()), len(always)).proportion_ci(method="wilson")
    print(f"Right in all {seeds} trials: {always.sum():,} of {len(always):,} players", end=" ")
    print(f"(95% interval {low:.1%} to {high:.1%}).")
    by_games = np.average(possible["right"], weights=possible["games"])
    print(f"Made: {possible['right'].mean():.0%} of the possible merges, {by_games:.0%} by games.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("games", nargs="+", help="dated games with events and official ratings")
    parser.add_argument("--truth", choices=["ids", "names"], default="ids")
    parser.add_argument("--half", type=int, choices=[0, 1], help="score only half of the surnames")
    parser.add_argument("--seeds", type=int, default=10, help="the number of trials")
    arguments = parser.parse_args()
    score(
        load_games(arguments.games, include_casual=True),
        arguments.truth,
        arguments.half,
        arguments.seeds,
    )


if __name__ == "__main__":
    main()
