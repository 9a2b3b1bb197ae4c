"""A small site, rendered by Quarto and opened from disk in Chromium."""

from base64 import b64encode
from io import BytesIO

import pandas as pd
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from chessrank.analysis.scorecard import Claim, claims_table
from chessrank.batch import website
from chessrank.batch.front_page import with_findings
from chessrank.batch.layout import FOLDERS
from chessrank.batch.out_folder import open_folder
from chessrank.reporting.prose import escape, markdown_table

pytestmark = [
    pytest.mark.long,
    pytest.mark.skipif(not website.find_quarto(), reason="needs Quarto: `make quarto`"),
]
PICTURE = BytesIO()
Image.new("L", (750, 400)).save(PICTURE, "PNG")
NAME = "<b>x</b> {{< env HOME >}}"


def page(text, *cells):
    return new_notebook(cells=[new_markdown_cell(text), *cells])


def shows(kind, content):
    return new_code_cell("show()", outputs=[new_output("display_data", {kind: content})])


def figure(caption, drawn=True):
    outputs = [
        new_output("display_data", {"image/png": b64encode(PICTURE.getvalue()).decode()})
    ] * drawn
    return new_code_cell(f'#| fig-cap: "{caption}"\nplot()', outputs=outputs)


def tagged(cell, tag):
    cell.metadata["tags"] = [tag]
    return cell


CLAIMS = [
    Claim("a is b", "Long ago. " * 7 + "By 0.1000 to 0.2000.", "holds"),
    Claim("c", "", "does not hold"),
]
INTERVAL = "-0.0047 (-0.0060 to -0.0031)"
LONG_SUM = " + ".join([r"\frac{a}{b}"] * 40)
FINDING = "**It holds.** So say [the scores](#scores).\n\nBy 0.5 (0.4 to 0.6) in deviance."
SCORES = pd.DataFrame({"Claim": ["Many words. " * 30], "Gap": INTERVAL, "Why": "More words. " * 30})
NOTEBOOKS = {
    "index.ipynb": page(
        "# Front\n\nRead [the chapter](study/01_one.ipynb).",
        tagged(new_code_cell(), "opening"),
        tagged(new_code_cell(), "findings"),
    ),
    "study/01_one.ipynb": page(
        f"# One\n\n> A question?\n\n$${LONG_SUM}$$\n\n$$\\frac{{1}}{{{'x y ' * 40}}}$$",
        new_code_cell('games = "a default"', metadata={"tags": ["parameters"]}),
        new_code_cell("from chessrank.data.formats.two import pair\n\npair(pair=x.pair)"),
        shows("text/markdown", escape(NAME)),
        shows("text/plain", NAME),
        shows("text/html", "<table><tr>" + "<td>wide_column</td>" * 30 + "</tr></table>"),
        new_markdown_cell("## Figures"),
        figure("Skipped.", drawn=False),
        tagged(figure("The first."), "opening"),
        tagged(figure("The second."), "finding"),
        new_markdown_cell("## Scores"),
        shows("text/markdown", markdown_table(SCORES)),
        new_markdown_cell("## Claims"),
        shows("text/markdown", claims_table(CLAIMS)),
        tagged(shows("text/markdown", FINDING), "finding"),
    ),
    "guides/how.ipynb": page("# How\n\n## Late\n\nNo move helps in `<zugzwang>`, they say."),
    "api/data/formats/two.ipynb": page(
        "# Zugzwang\n\n> It costs $5\n\nZugzwang, or *a pass*.\n\n## The sum\n\n$$\\frac{a}{b}$$",
        new_code_cell("#| default_exp data.formats.two"),
        new_code_cell("#| export\nimport fractions"),
        new_code_cell("#| export\ndef pair():\n    return zugzwang_in_code"),
        figure("A $k$ in [one](../../../study/01_one.ipynb)."),
        shows("text/markdown", "*Skipped: this needs a chapter, and an example cuts no page.*"),
        shows("text/plain", f"```\n:::\n{NAME}"),
        shows("text/html", pd.DataFrame({"player": [NAME], "games": [3]})._repr_html_()),
    ),
}
NOTEBOOKS["index.ipynb"] = with_findings(NOTEBOOKS["index.ipynb"], NOTEBOOKS)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with open_folder(tmp_path_factory.mktemp("site") / "club [2024]") as out:
        return website.render_site(NOTEBOOKS, out)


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


@pytest.fixture
def chapter(site, tab):
    tab.goto(site.as_uri())
    tab.click("main >> text=the chapter")
    tab.wait_for_url("**/01_one.html")
    return tab


def test_a_chapter_fits_a_phone_with_maths_a_contents_menu_and_names_as_text(chapter):
    assert chapter.is_visible("#TOC") and not chapter.is_visible("#contents-menu")
    chapter.set_viewport_size({"width": 375, "height": 700})
    assert chapter.evaluate("document.documentElement.scrollWidth") <= 375
    assert chapter.locator("math mfrac").count() == 41
    text = chapter.inner_text("main").replace("\u200b", "")
    assert text.count(NAME) == 2 and "A question?" in text
    chapter.click("#contents-menu summary")
    chapter.click("#contents-menu >> text=Scores")
    chapter.wait_for_url("**/01_one.html#scores")


def test_on_a_phone_a_formula_wraps_or_says_that_it_scrolls(chapter):
    chapter.set_viewport_size({"width": 375, "height": 700})
    chapter.wait_for_selector(".scroll-hint + math")
    state = "m => [m.scrollWidth > m.clientWidth + 1, !!m.previousElementSibling]"
    long_sum, long_fraction = (one.evaluate(state) for one in chapter.locator("math").all())
    assert long_sum == [False, False] and long_fraction == [True, True]


def test_on_a_phone_a_figure_can_be_enlarged_and_closed_again(chapter):
    chapter.set_viewport_size({"width": 375, "height": 700})
    chapter.click('img[alt="The first."]')
    assert chapter.locator("#enlarged img").bounding_box()["width"] == 750
    chapter.click("#enlarged >> text=Close")
    assert not chapter.is_visible("#enlarged")


def test_figures_have_numbers_and_alt_text_and_an_interval_keeps_to_a_line(chapter):
    captions = [
        text.replace("\xa0", " ") for text in chapter.locator("figcaption").all_inner_texts()
    ]
    assert captions == ["Figure 1: The first.", "Figure 2: The second."]
    assert chapter.locator('img[alt="The second."]').count() == 1
    tops = "cell => new Set([...cell.getClientRects()].map(box => box.top)).size"
    assert chapter.locator(f"td >> text={INTERVAL}").evaluate(tops) == 1
    assert chapter.locator("#scores table").evaluate("t => t.scrollWidth <= t.clientWidth")


def test_verdicts_stand_out_in_colours_of_their_own(chapter):
    verdicts = chapter.locator("#claims .verdict")
    assert verdicts.all_inner_texts() == ["✓ Holds", "✗ Does not hold"]
    assert (
        len(set(verdicts.evaluate_all("all => all.map(v => getComputedStyle(v).background)"))) == 2
    )
    assert "0.1000\xa0to\xa00.2000" in chapter.inner_text("#claims")


def test_the_front_page_opens_with_a_picture_and_folds_the_figures_of_its_findings(site, tab):
    tab.goto(site.as_uri())
    text = tab.inner_text("main").replace("\xa0", " ")
    assert 0 < text.find("Figure 1: The first.") < text.find("So say the scores. See chapter 1.")
    assert not any(hidden in text for hidden in ["By 0.5", "The second", "Lower is", "show()"])
    for fold in tab.locator("main details.finding summary").all():
        fold.click()
    text = tab.inner_text("main").replace("\xa0", " ")
    assert 0 < text.find("Lower is better") < text.find("By 0.5") and "2: The second." in text
    assert tab.locator('img[alt="The second."]').evaluate("image => image.naturalWidth") == 750
    tab.click("main >> text=the scores")
    tab.wait_for_url("**/study/01_one.html#scores")


def test_one_switch_shows_the_code_whose_names_lead_to_their_definitions(chapter):
    text = chapter.inner_text("main")
    assert "Code" not in text and "show()" not in text
    chapter.click("text=Show the code")
    text = chapter.inner_text("main")
    assert "show()" in text and "pair(pair=x.pair)" in text and "a default" not in text
    assert chapter.locator("pre a.name").all_inner_texts() == ["pair", "pair"]
    chapter.click("pre a.name >> nth=1")
    chapter.wait_for_url("**/api/data/formats/two.html#api-pair")
    text = chapter.inner_text("main")
    assert chapter.locator("#api-pair").count() == 1
    assert "from chessrank.data.formats.two import pair" in text and "def pair" in text
    assert "export" not in text and "fractions" not in text


def test_a_quick_page_has_all_that_one_of_quartos_has(site, tab):
    tab.goto((site.parent / "api/data/formats/two.html").as_uri())
    assert tab.title() == "Zugzwang – chessrank" and "It costs $5" in tab.inner_text("main")
    assert tab.inner_text("#TOC a") == "The sum" and tab.locator("#the-sum mfrac").count() == 1
    assert tab.inner_text("#quarto-sidebar .active:visible").strip() == "formats"
    assert tab.inner_text("main").replace("\u200b", "").count(NAME) == 2
    assert tab.inner_text("table.table td .text-nowrap") == "3"
    assert tab.locator("figure img").evaluate("image => image.naturalWidth") == 750
    assert tab.inner_text("figcaption").startswith("Figure\xa01: A")
    assert tab.locator("figcaption math").count() == 1
    colours = "all => all.map(part => getComputedStyle(part).color)"
    assert len(set(tab.locator("pre:visible .kw, pre:visible .cf, h2").evaluate_all(colours))) > 1
    assert "FRAME" not in tab.content() and not (site.parent / "frame").exists()
    tab.click(".sidebar-title a")
    tab.wait_for_url(site.as_uri())


def test_the_sidebar_leads_down_the_folders_and_the_breadcrumbs_back_up(site, tab):
    tab.goto(site.as_uri())
    for place in [
        "#quarto-sidebar >> text=data",
        "#quarto-sidebar >> text=formats",
        "main >> text=two",
    ]:
        tab.click(place)
    tab.wait_for_url("**/api/data/formats/two.html")
    assert tab.inner_text("main .breadcrumbs") == "chessrank / data / formats / two"
    tab.click("main .breadcrumbs >> text=data")
    tab.wait_for_url("**/api/data/index.html")
    assert FOLDERS["data/formats"] in tab.inner_text("main")


def test_search_puts_an_exact_title_first(chapter):
    chapter.fill("#quarto-search input", "zugzwang")
    chapter.wait_for_selector(".search-result-title")
    assert chapter.locator(".search-result-title").all_inner_texts()[:2] == ["Zugzwang", "How"]


def test_search_works_from_disk_with_guides_first_and_prose_for_excerpts(chapter):
    chapter.fill("#quarto-search input", "zugzwan")
    chapter.wait_for_selector(".search-result-title")
    assert chapter.locator(".search-result-title").all_inner_texts()[:2] == ["How", "Zugzwang"]
    excerpts = chapter.locator(".search-result-text").all_inner_texts()
    assert excerpts[0] == "No move helps in <zugzwang>, they say." and "in_code" not in str(
        excerpts
    )
    chapter.click(".search-result-link >> nth=0")
    chapter.wait_for_url("**/guides/how.html*#late")


def test_only_changed_pages_are_rendered_again(site, caplog):
    caplog.set_level("INFO", "chessrank")
    others = [site, site.parent / "study/01_one.html", *site.parent.glob("site_libs/*/*.css")]
    before = [path.read_bytes() for path in others]
    with open_folder(site.parent) as out:
        assert website.render_site(NOTEBOOKS, out) == site and not caplog.text
        website.render_site(NOTEBOOKS | {"guides/how.ipynb": page("# How\n\nStalemate.")}, out)
    assert caplog.messages == ["Rendering 2 pages with Quarto"]
    assert before == [path.read_bytes() for path in others]
    assert "Stalemate" in (site.parent / "guides/how.html").read_text()
    index = site.with_name("search.js").read_text()
    assert "No move" not in index and "Stalemate" in index and "Many words." in index
