"""The report's files, and its pages in Chromium."""

from urllib.parse import quote

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import chessrank
from chessrank.reporting import report_site
from chessrank.reporting.rating_list import rating_list

HOSTILE = {
    "Sim01": "<b>x</b>",
    "Sim02": '</script><img src=x onerror="window.hacked=1">',
    "Sim03": "Żółć, 100%/#?",
    "Sim04": "__proto__",
    "Sim05": "a" * 200,
}
DESKTOP, PHONE = {"width": 1200, "height": 800}, {"width": 360, "height": 640}


@pytest.fixture(scope="module")
def model():
    games = chessrank.load_games("demo:1500").replace(HOSTILE).assign(event="<i>open</i>")
    return chessrank.make_model().fit(games)


@pytest.fixture(scope="module")
def table(model):
    return chessrank.rate(model, anchors={"Sim10": 2500})


@pytest.fixture(scope="module")
def site(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("a report")
    return chessrank.report(model, out=folder, title="<u>$title</u>", anchors={"Sim10": 2500})


@pytest.fixture
def page(browser):
    """A page without a network, which must raise no error and ask only for local files."""
    page, faults = browser.new_page(offline=True, viewport=DESKTOP), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda sent: sent.url.startswith("file:") or faults.append(sent.url))
    yield page
    page.close()
    assert not faults


def column(page, number, table=0):
    cells = page.locator("table").nth(table).locator(f"tbody td:nth-child({number})")
    return cells.all_text_contents()


def test_the_list_sorts_and_searches_and_remembers(page, site, table):
    page.goto(site.as_uri())
    assert page.locator("tbody bdi").all_text_contents() == list(table.player)
    assert column(page, 3) == [f"{rating:.0f}" for rating in table.rating]
    page.get_by_role("button", name="Games").click()
    assert [int(n) for n in column(page, 6)] == sorted(table.games, reverse=True)
    page.get_by_role("combobox").select_option("Ranked only")
    assert len(column(page, 1)) == table["rank"].count() < len(table)
    page.get_by_role("combobox").select_option("Everybody")
    page.get_by_role("searchbox").fill("100% ZO")
    page.locator("tbody a").click()
    expect(page.locator("h2")).to_have_text(HOSTILE["Sim03"])
    page.go_back()
    expect(page.get_by_role("status")).to_have_text("1 player")


def test_a_players_page_agrees_with_the_games(page, site, model, table):
    games, row = model.pool_.games, table.iloc[0]
    own = games[(games.white == row.player) | (games.black == row.player)]
    score = own.score.where(own.white == row.player, 1 - own.score)
    rivals = own.black.where(own.white == row.player, own.white)
    page.goto(f"{site.as_uri()}#player/{quote(row.player, safe='')}")
    expect(page.locator("svg .band")).to_be_visible()
    form = [["0", "½", "1"][int(2 * points)] for points in score.tail(20)]
    assert page.locator(".results span").all_text_contents() == form
    for name, wins in zip(column(page, 1, 1), column(page, 4, 1), strict=True):
        assert int(wins) == (score[rivals == name] == 1).sum()
    assert int(column(page, 3, 1)[0]) == rivals.value_counts().max()
    chart = page.locator("svg")
    chart.click(position={"x": chart.bounding_box()["width"] - 5, "y": 100})
    shown = page.locator("figcaption div").text_content().split()[1]
    assert int(shown) == pytest.approx(row.rating, abs=25)  # on the anchored scale


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_every_page_fits_the_screen_and_keeps_names_as_text(page, site, screen):
    page.set_viewport_size(screen)
    pages = {f"player/{quote(name, safe='')}": name for name in HOSTILE.values()}
    pages |= {"list": "<b>x</b>", "leagues": "<i>open</i>", "league/1": "League 1"}
    pages |= {"accuracy": "elo", "about": "Sim10 at 2500", "player/<b>": "no player called <b>"}
    for address, text in pages.items():
        page.goto(f"{site.as_uri()}#{address}")
        expect(page.locator("main")).to_contain_text(text)
        assert page.locator("b, i, u, img").count() == 0
        assert page.locator("html").evaluate("node => node.scrollWidth") <= screen["width"]
    expect(page.locator("h1")).to_have_text("<u>$title</u> (simulated)")


def test_fifty_thousand_players_load_one_page_and_one_shard_at_a_time(page, tmp_path):
    players, rng = np.arange(50_000), np.random.default_rng(0)
    rivals = (players + rng.integers(1, 50, len(players))) % len(players)
    games = pd.DataFrame({"time": 1, "white": players, "black": rivals, "score": players % 3 / 2})
    model, requests = chessrank.make_model("constant").fit(games), []
    site = report_site.write_report(model, rating_list(model), {"verdict": ""}, "Big", tmp_path)
    page.on("request", lambda sent: requests.append(sent.url))
    page.goto(site.as_uri())
    page.get_by_role("button", name="Next").click()
    assert column(page, 1) == [str(rank) for rank in range(101, 201)]
    page.get_by_role("searchbox").fill("49999")
    page.locator("tbody a").click()
    expect(page.locator("h2")).to_have_text("49999")
    assert sum(url.endswith("players.js") for url in requests) == 1
    assert max(path.stat().st_size for path in tmp_path.rglob("*players.js")) < 50_000


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_new_report_replaces_only_the_old_one(tmp_path):
    chessrank.report("demo:300", out=tmp_path, model="constant")
    first = contents(tmp_path)
    mine = [tmp_path / "notes.txt", tmp_path / "chessrank-data" / "0123456789ab-players.js"]
    for path in mine:
        path.write_text("mine")
    chessrank.report("demo:200", out=tmp_path, model="constant")
    assert all(path.read_text() == "mine" for path in mine)
    assert len(contents(tmp_path)) == len(first) + 2 and not set(first) <= set(contents(tmp_path))


def test_somebody_elses_front_page_is_refused(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(chessrank.InputError, match="not written by chessrank"):
        chessrank.report("demo:200", out=tmp_path)
    assert contents(tmp_path) == {tmp_path / "index.html": b"mine"}


def test_an_interrupted_report_leaves_the_old_one_whole(tmp_path, monkeypatch):
    def interrupt(name):
        raise KeyboardInterrupt

    chessrank.report("demo:300", out=tmp_path, model="constant")
    before = contents(tmp_path)
    monkeypatch.setattr(report_site, "_asset", interrupt)
    with pytest.raises(KeyboardInterrupt):
        chessrank.report("demo:200", out=tmp_path, model="constant")
    assert before.items() <= contents(tmp_path).items()
