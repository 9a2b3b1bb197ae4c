"""A small site, rendered by Quarto and opened from disk in Chromium."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from chessrank.batch import website
from chessrank.batch.out_folder import open_folder
from chessrank.reporting.prose import escape

pytestmark = pytest.mark.skipif(not website.find_quarto(), reason="needs Quarto: `make quarto`")
NAME = "<b>x</b> {{< env HOME >}}"


def page(text, *cells):
    return new_notebook(cells=[new_markdown_cell(text), *cells])


def shows(kind, content):
    return new_code_cell("show()", outputs=[new_output("display_data", {kind: content})])


NOTEBOOKS = {
    "index.ipynb": page("# Front\n\nRead [the chapter](study/01_one.ipynb)."),
    "study/01_one.ipynb": page(
        "# One\n\n> A question?\n\n$$" + " + ".join([r"\frac{a}{b}"] * 40) + "$$",
        shows("text/markdown", escape(NAME)),
        shows("text/plain", NAME),
        shows("text/html", "<table><tr>" + "<td>wide_column</td>" * 30 + "</tr></table>"),
    ),
    "api/data/two.ipynb": page("# Two\n\nZugzwang.", new_code_cell("#| export\nk = 1")),
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with open_folder(tmp_path_factory.mktemp("site")) as out, pytest.MonkeyPatch.context() as patch:
        patch.setattr(website, "PAGES_A_COPY", 2)
        return website.render(NOTEBOOKS, out)


@pytest.fixture
def tab(browser):
    """A browser tab that fails the test on a script's error or a request to the web."""
    tab, faults = browser.new_page(), []
    tab.route("http*://**/*", lambda route: (faults.append(route.request.url), route.abort()))
    tab.on("pageerror", lambda error: faults.append(error))
    tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
    yield tab
    tab.close()
    assert faults == []


def test_a_chapter_fits_a_phone_with_maths_folded_code_and_names_as_text(site, tab):
    tab.set_viewport_size({"width": 375, "height": 700})
    tab.goto(site.as_uri())
    tab.click("main >> text=the chapter")
    tab.wait_for_url("**/01_one.html")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 375
    assert tab.locator("math mfrac").count() == 40
    text = tab.inner_text("main").replace("\u200b", "")
    assert text.count(NAME) == 2 and "A question?" in text and "show()" not in text


def test_search_finds_every_page_from_disk(site, tab):
    tab.goto(site.with_name("study").joinpath("01_one.html").as_uri())
    tab.fill("#quarto-search input", "zugzwang")
    tab.click(".search-result-link >> nth=0")
    tab.wait_for_url("**/api/data/two.html*")
    assert "k = 1" in tab.inner_text("main") and "export" not in tab.inner_text("main")


def test_only_changed_pages_are_rendered_again(site, monkeypatch):
    rendered = []

    def quarto(program, folder, config, files):
        rendered.extend(name for name in files if name.endswith(".ipynb"))
        return website.Part({"api/data/two.html": b"new"}, [{"href": "api/data/two.html#new"}])

    monkeypatch.setattr(website, "_quarto", quarto)
    chapter = (site.parent / "study/01_one.html").read_bytes()
    with open_folder(site.parent) as out:
        assert website.render(NOTEBOOKS, out) == site and rendered == []
        website.render(NOTEBOOKS | {"api/data/two.ipynb": page("# Two\n\nStalemate.")}, out)
    assert rendered == ["api/data/two.ipynb"]
    assert (site.parent / "api/data/two.html").read_bytes() == b"new"
    assert (site.parent / "study/01_one.html").read_bytes() == chapter
    index = site.with_name("search.js").read_text()
    assert "Zugzwang" not in index and "two.html#new" in index and "01_one.html" in index
