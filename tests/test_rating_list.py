"""The list against slow, obvious versions and made-up pools with a known right answer."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr

import chessrank
from chessrank.data.players.families import find_families
from chessrank.data.pool import make_pool
from chessrank.data.simulation.clubs import simulate_club
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.model import Constant
from chessrank.models.registry import make_model
from chessrank.reporting.lists import scale
from chessrank.reporting.lists.evidence import opponents_prior_share
from chessrank.reporting.lists.options import ListOptions
from chessrank.reporting.lists.ranks import rank_table
from chessrank.reporting.lists.rating_list import rating_list
from chessrank.reporting.lists.text import text_list
from chessrank.runtime.errors import InputError


@dataclass(eq=False, kw_only=True)
class Gaussian(Constant):
    """A model with whatever posterior a test gives it."""

    mean: np.ndarray
    matrix: np.ndarray

    def _ratings(self):
        return pd.DataFrame({"rating": self.mean, "deviation": np.sqrt(np.diag(self.matrix))})

    def covariance(self, players, others=None):
        return self.matrix[np.ix_(self._known(players), self._known(others or players))]


@pytest.fixture
def gaussian():
    rng = np.random.default_rng(1)
    root = rng.normal(0, 12, (6, 6))
    games = pd.DataFrame({"time": 1, "white": [*"ABCDEF"], "black": [*"BCDEFA"], "score": 0.5})
    return Gaussian(mean=rng.normal(1500, 80, 6), matrix=root @ root.T).fit(games)


def conditioned(model, rule, target):
    """Textbook conditioning, with a very wide prior in place of the free shift."""
    wide = model.matrix + 1e9
    gain = wide @ rule.T @ np.linalg.inv(rule @ wide @ rule.T)
    return model.mean + gain @ (target - rule @ model.mean), wide - gain @ rule @ wide


@pytest.mark.parametrize("small_pool", [500, 3])
@pytest.mark.parametrize("anchors", [{"B": 3000}, {"A": 2000, "C": 2100, "F": 1900}])
def test_anchors_condition_the_posterior(gaussian, anchors, small_pool, monkeypatch):
    monkeypatch.setattr(scale, "SMALL_POOL", small_pool)
    rule = np.eye(6)[["ABCDEF".index(name) for name in anchors]]
    mean, covariance = conditioned(gaussian, rule, np.array([*anchors.values()]))
    anchored = scale.set_scale(gaussian, anchors)
    np.testing.assert_allclose(anchored.table.rating, mean, atol=0.01)
    np.testing.assert_allclose(anchored.covariance(np.arange(6)), covariance, atol=0.5)
    np.testing.assert_allclose(anchored.table.deviation**2, np.diag(covariance), atol=0.5)


def test_the_average_takes_out_the_shared_error(gaussian):
    centring = np.eye(6) - 1 / 6
    table = scale.set_scale(gaussian, average=2300).table
    np.testing.assert_allclose(table.rating, centring @ gaussian.mean + 2300)
    np.testing.assert_allclose(table.deviation**2, np.diag(centring @ gaussian.matrix @ centring))


def test_a_scale_is_fixed_once_and_by_known_players(gaussian):
    with pytest.raises(InputError, match="one or the other"):
        scale.set_scale(gaussian, {"A": 1}, average=0)
    with pytest.raises(InputError, match="Did you mean 'A'"):
        scale.set_scale(gaussian, {"a": 1})
    with pytest.raises(InputError, match="finite"):
        scale.set_scale(gaussian, {"A": np.nan})


def test_the_chance_of_being_above_the_next_uses_the_covariance(gaussian):
    table = rating_list(gaussian)
    order = ["ABCDEF".index(name) for name in table.player]
    gaps = -np.diff(np.eye(6)[order], axis=0)
    exact = ndtr(gaps @ gaussian.mean / np.sqrt(np.diag(gaps @ gaussian.matrix @ gaps.T)))
    np.testing.assert_allclose(table.p_above_next[:-1], exact)
    anchored = rating_list(gaussian, ListOptions(anchors={"D": 0}))
    np.testing.assert_allclose(anchored.p_above_next[:-1], exact, atol=1e-6)


@pytest.mark.parametrize("players", [30, 3000])
def test_rank_intervals_cover_the_true_ranks(players):
    rng = np.random.default_rng(0)
    rating = np.sort(rng.normal(1500, 200, players))[::-1]
    deviation = rng.uniform(20, 90, players)
    table = rank_table(rating, deviation, np.empty((players, 0)))
    truth = (-rng.normal(rating, deviation, (400, players))).argsort().argsort() + 1
    covered = (truth >= table.rank_best.to_numpy()) & (truth <= table.rank_worst.to_numpy())
    for part in np.array_split(covered, 15, axis=1):
        assert 0.93 < part.mean() < (0.97 if players > 100 else 0.995)
    assert table.rank_best.min() == 1 and table.rank_worst.max() == players


def all_play_all(names, time, repeats=1):
    pairs = [(a, b) for a in names for b in names if a != b] * repeats
    scores = [[1, 0.5, 0, 0.5][game % 4] for game in range(len(pairs))]
    return pd.DataFrame(pairs, columns=["white", "black"]).assign(time=time, score=scores)


def beats(winner, losers, time):
    return pd.DataFrame({"white": winner, "black": losers, "time": time, "score": 1})


def listed(*parts, model="bradley-terry", **options):
    fitted = make_model(model).fit(pd.concat(parts, ignore_index=True))
    return rating_list(fitted, ListOptions(**options)).set_index("player")


CLUB = [f"member {number}" for number in range(12)]


def test_the_retired_the_lucky_and_the_unconnected_follow_unranked():
    table = listed(
        *(all_play_all(CLUB, f"{year}-03-01") for year in (2019, 2020, 2021, 2022, 2023)),
        beats("champion", CLUB * 3, "2019-03-01"),
        beats("junior", CLUB[:4], "2023-03-01"),
        beats("visitor", ["another visitor"] * 5, "2023-03-01"),
    )
    assert set(table.index[table["rank"].notna()]) == set(CLUB) == set(table.index[:12])
    assert table.reason["champion"] == "inactive" and table.reason["junior"] == "few games"
    assert table.rating["champion"] > table.rating.iloc[0] and table.group["visitor"] == 1
    assert any("2 groups that never meet" in note for note in table.attrs["notes"])


def test_separate_groups_are_ordered_among_themselves_and_not_ranked():
    others = [f"other {number}" for number in range(30)]
    table = listed(*(all_play_all(n, 1, k) for n, k in [(others, 1), (CLUB, 1), ("xy", 20)]))
    assert set(table.index[table.reason == "separate group"]) == {"x", "y", *CLUB}
    assert list(table["rank"].dropna()) == list(range(1, 31))
    assert list(table.group_rank) == [*range(1, 31), *range(1, 13), 1, 2]


def test_a_models_own_rules_can_withhold_a_rank():
    games = all_play_all(CLUB, 1).assign(white_elo=1800, black_elo=1800)
    table = listed(games, beats("guest", CLUB[:2], 1), model="fide", min_games=1)
    assert table.reason["guest"] == "unrated" and table["rank"].count() == 12


def test_a_weekend_swiss_gets_a_full_list():
    rng = np.random.default_rng(0)
    rounds = [rng.permutation(40).reshape(20, 2) for _ in range(5)]
    games = pd.DataFrame(np.concatenate(rounds), columns=["white", "black"])
    games = games.assign(time="2024-06-01", score=rng.choice([0, 0.5, 1], 100))
    table = listed(games, beats("late entry", [7], "2024-06-02"))
    assert list(table["rank"]) == list(range(1, 42))


def test_one_mistyped_year_retires_nobody():
    table = listed(all_play_all(CLUB, "2024-01-01"), beats(CLUB[0], [CLUB[1]], "2042-01-01"))
    assert table["rank"].notna().all()


def test_the_users_own_thresholds_replace_ours():
    parts = [all_play_all(CLUB, month) for month in range(36, 41)]
    parts += [beats("champion", CLUB * 2, 1), beats("junior", CLUB[:1], 40)]
    assert listed(*parts)["rank"].count() == 12
    assert listed(*parts, min_games=1, active_months=np.inf)["rank"].count() == 14
    with pytest.raises(InputError, match="Nobody"):
        listed(*parts, min_games=1000)


def test_records_match_a_count_by_hand():
    games = simulate(600).games
    table = rating_list(make_model("elo").fit(games)).set_index("player")
    for player, row in table.iterrows():
        white, black = games[games.white == player], games[games.black == player]
        opponents = table.rating[[*white.black, *black.white]]
        assert row.games == len(opponents) == row.wins + row.draws + row.losses
        assert row.score == white.score.sum() + (1 - black.score).sum()
        assert row.opponents == pytest.approx(opponents.mean())
        assert row.last_played == pd.concat([white.time, black.time]).max()
        if 0.01 < row.score / row.games < 0.99:
            expected = 1 / (1 + 10 ** ((row.opponents - row.performance) / 400))
            assert expected == pytest.approx(row.score / row.games)


def test_only_the_latest_version_of_a_family_is_ranked():
    games = pd.concat(
        [all_play_all(["Fish 9", "Zero 0.1"], 1, 9), all_play_all(["Fish 10", "Zero 0.1"], 2, 9)]
    )
    families = find_families(make_pool(games))
    table = rating_list(make_model("elo").fit(games), ListOptions(latest=True), families)
    assert table.set_index("player").reason.to_dict() == {
        "Fish 10": "",
        "Zero 0.1": "",
        "Fish 9": "older version",
    }
    assert set(table.family) == {"Fish", "Zero"}


@pytest.mark.parametrize(("model", "ranked"), [("chessrank", "Zero 0.2"), ("elo", "Zero 0.1")])
def test_a_family_keeps_a_rank_when_its_newest_build_has_few_games(model, ranked):
    old = all_play_all(["Fish 9.1", "Zero 0.1", "Wren 2.0", "Lark 1.0"], 1, 9)
    games = pd.concat([old, all_play_all(["Fish 9.1", "Zero 0.2"], 2)])
    table = chessrank.rate(games, model=model, latest=True, repeats="keep")
    assert list(table.player[(table.family == "Zero") & table["rank"].notna()]) == [ranked]


def test_an_exhibition_match_does_not_bring_a_retired_champion_back():
    seasons = [all_play_all(CLUB, f"{year}-03-01") for year in range(2010, 2024)]
    career = [
        beats("champion", CLUB * 3, "2010-03-01"),
        beats("champion", CLUB[:1] * 6, "2023-03-02"),
    ]
    assert listed(*seasons, *career).reason["champion"] == "few recent games"
    season_back = beats("champion", CLUB, "2022-03-01")
    assert listed(*seasons, *career, season_back)["rank"]["champion"] == 1


def test_a_rank_at_a_speed_needs_games_at_that_speed():
    slow = all_play_all(CLUB[:8], "2024-01-01", 2).assign(speed="classical")
    fast = all_play_all(CLUB[4:10], "2024-02-01", 2).assign(speed="blitz")
    model = make_model().fit(pd.concat([slow, fast]))
    for speed, players in {"classical": CLUB[:8], "blitz": CLUB[4:10]}.items():
        table = chessrank.rate(model, rank_by=speed)
        assert set(table.player[table["rank"].notna()]) == set(players)
        assert set(table.reason) == {"", f"few {speed} games"}


def test_the_priors_share_is_how_far_opponents_follow_the_priors_mean():
    pool = make_pool(simulate(300).games)
    size = len(pool.players)
    rating, placed = np.random.default_rng(0).normal(1500, 150, size), np.arange(size) % 5 == 0
    expected = 1 / (1 + 10 ** ((rating[pool.black] - rating[pool.white]) / 400))
    weights = np.zeros((size, size))
    np.add.at(weights, (pool.white, pool.black), expected * (1 - expected))
    weights += weights.T
    prior, moved = (400 / np.log(10) / 350) ** 2, np.zeros(size)
    for _ in range(2000):  # the prior's mean has moved by 1
        moved = np.where(placed, 0, (prior + weights @ moved) / (prior + weights.sum(axis=1)))
    slowly = np.where(placed, 0, weights @ moved / weights.sum(axis=1))
    np.testing.assert_allclose(opponents_prior_share(pool, rating, placed), slowly, atol=1e-3)


@pytest.fixture(scope="module")
def club_with_children():
    """Rated adults, and unrated children who meet them once. The last is far the best child."""
    children = [f"child {number}" for number in range(10)]
    adults = [*CLUB, *(f"{name}'s friend" for name in CLUB)]
    rated = all_play_all(adults, "2024-01-01")[::2].assign(white_elo=2000, black_elo=2000)
    own_event = [
        all_play_all(children[:-1], "2024-03-01")[::2],
        beats(children[-1], children[:-1], "2024-03-01"),
    ]
    link = beats(CLUB[0], children[:1], "2024-02-01").assign(white_elo=2000)
    members = pd.DataFrame({"player": adults + children, "born": [1980] * 24 + [2014] * 10})
    return chessrank.fit(pd.concat([rated, link, *own_event]), players=members)


def test_nobody_is_ranked_on_the_priors_word(club_with_children):
    table = chessrank.rate(club_with_children).set_index("player")
    assert table.reason["child 9"] == "weakly tied group" and table["rank"].count() == 24


def test_players_who_are_weakly_tied_to_the_rest_still_have_their_own_list(club_with_children):
    table = chessrank.rate(club_with_children, where="age<12")
    assert table.player[0] == "child 9" and list(table["rank"]) == list(range(1, 11))


def test_a_short_list_has_no_unranked_rows(club_with_children):
    table = chessrank.rate(club_with_children)
    assert "child" not in text_list(table, top=30) and "child 9" in text_list(table)


def test_margins_leave_out_what_neighbours_share_and_still_cover():
    club = simulate_club(seed=3, weeks=40, adults=200, juniors=0, pairing_noise=50)
    table = chessrank.rate(club.games)
    top = table.head(20)
    assert top.margin.mean() < 0.85 * (top.high - top.rating).mean()
    error = table.rating - table.player.map(club.strength.iloc[-1])
    covered = [
        (error.diff(places).abs() <= np.hypot(table.margin, table.margin.shift(places)))[places:]
        for places in range(1, 6)
    ]
    assert 0.92 < np.concatenate(covered).mean() < 0.98
    true_rank = table.player.map(club.strength.iloc[-1]).rank(ascending=False)
    assert true_rank.between(table.rank_best, table.rank_worst).mean() > 0.9


def test_engines_without_versions_are_not_ranked_across_eras(caplog):
    field = ["Otter", "Pike", "Heron", "Wren"]
    years = [all_play_all(field, f"{year}-03-01", 3) for year in range(2019, 2026)]
    games = pd.concat([*years, beats("Retired", field * 8, "2020-03-01")])
    games["round"] = range(len(games))
    for constant in (True, False):
        table = chessrank.rate(games, engines=True, constant=constant).set_index("player")
        assert table.reason["Retired"] == "earlier era" and table["rank"].count() == 4
        assert any("different years cannot be compared" in note for note in table.attrs["notes"])
    assert "Retired" not in chessrank.ordo(games, engines=True) and "years of builds" in caplog.text
    versions = games.assign(white=games.white + " 1.0", black=games.black + " 1.0")
    assert chessrank.rate(versions, constant=True).player[0] == "Retired 1.0"


MEMBERS = pd.DataFrame(
    {
        "Name": CLUB,
        "Date of birth": [2006, 2007, 2012, None, *[1970] * 8],
        "Home club": ["East", "Brighton and Hove", "West", "east", None, *["West"] * 7],
        "Title": ["FM", None, "IM", *[None] * 9],
        "Joined": ["2020-05-01", "2023-01-15", *["2010-01-01"] * 10],
    }
)


@pytest.fixture(scope="module")
def members_fit():
    games = pd.concat([all_play_all(CLUB, "2024-03-01"), beats(CLUB[2], CLUB[3:], "2024-04-01")])
    return chessrank.fit(games, players=MEMBERS)


@pytest.mark.parametrize(
    ("where", "members"),
    [
        ("age<18", [1, 2]),
        ("Age ≤ 18 and home_club == 'EAST'", [0]),
        (["born>=2007", "home club!=West"], [1]),
        ("Home club=Brighton and Hove", [1]),
        ({"title": ["fm", "IM"]}, [0, 2]),
        ("title!=", [0, 2]),
        ("home club=", [4]),
        ("joined>2020-12-31", [1]),
        ("games>=30", [2]),
    ],
)
def test_a_sub_list_has_the_same_ratings_ranked_among_themselves(members_fit, where, members):
    whole, part = chessrank.rate(members_fit), chessrank.rate(members_fit, where=where)
    expected = whole[whole.player.isin([CLUB[number] for number in members])]
    same = ["player", "rating", "deviation", "margin", "games"]
    pd.testing.assert_frame_equal(part[same], expected[same].reset_index(drop=True))
    assert list(part["rank"]) == list(range(1, len(members) + 1))
    assert list(part.overall_rank) == list(expected["rank"]) and part.rank_worst.max() <= len(part)
    assert not {"born", "age", "Home club", "Joined"} & set(part)


def test_a_junior_list_says_how_many_ages_are_unknown(members_fit):
    notes = chessrank.rate(members_fit, where="age<18").attrs["notes"]
    assert notes[0].endswith("their age is not known: 1 player.")


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("club=East", "No column 'club' .* Home club"),
        ("home club=Wset", "Nobody has Home club 'Wset'"),
        ("home club=East,North", "Nobody has Home club 'North'"),
        ("age<5", "No player has age<5"),
        ("age<young", "'young' is not a number"),
        ("home club>3", "is not a number"),
        ("juniors", "not a condition"),
        ("age=>18", "not a condition"),
        ("age<17+1", "'17\\+1' is not a number"),
        (len, "where is a condition"),
    ],
)
def test_a_wrong_condition_is_refused_with_its_cause(members_fit, where, cause):
    with pytest.raises(InputError, match=cause):
        chessrank.rate(members_fit, where=where)


def test_an_entry_file_gives_a_seeding_list(members_fit, tmp_path):
    ratings = chessrank.rate(members_fit).set_index("player").rating
    entries, between = tmp_path / "entries.csv", round(ratings[CLUB[2:4]].mean())

    def seeds(entry_of_member):
        rows = f"Zed New;\nMEMBER 3;{entry_of_member}\nAl New;{between}\nmember 2;\n"
        entries.write_text(f"Spring open\nName;Elo\n{rows}")
        return chessrank.rate(members_fit, entrants=entries)

    same_scale = seeds(round(ratings[CLUB[3]]))
    assert list(same_scale.player) == [CLUB[2], "Al New", CLUB[3], "Zed New"]
    assert list(same_scale.rating_from) == ["estimate", "entry", "estimate", ""]
    assert list(seeds(2400).player) == [CLUB[2], CLUB[3], "Al New", "Zed New"]
    assert text_list(same_scale).split()[:3] == ["seed", "player", "rating"]
    with pytest.raises(InputError, match="entries.csv"):
        chessrank.rate(members_fit, entrants=entries, out=entries)

    starting = pd.DataFrame({"player": ["Zed New", CLUB[0]], "rating": [2900, None]})
    table = chessrank.rate(all_play_all(CLUB, 1), players=starting, entrants=entries)
    assert list(table.loc[0, ["player", "rating_from"]]) == ["Zed New", "starting"]


def test_a_screen_shows_only_the_speeds_that_say_something(members_fit):
    table = chessrank.rate(members_fit)
    for speed, offsets in {"rapid": 13, "blitz": 10 * table.index, "bullet": np.nan}.items():
        table[speed] = table.rating + offsets
        table[[f"{speed}_deviation", f"{speed}_games"]] = 50, 9
    assert {"rapid", "blitz", "bullet"} & set(text_list(table).split()) == {"blitz"}
