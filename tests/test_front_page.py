"""What the front page quotes from the chapters, and in which order."""

from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from chessrank.batch.front_page import findings, glossary, opening, stored_chapters
from chessrank.batch.notebooks import PROJECT, has_tag, read_notebook


def chapter(*texts):
    """A chapter with a finding for each of these texts."""
    outputs = (new_output("display_data", {"text/markdown": text}) for text in texts)
    cells = [new_code_cell(outputs=[one], metadata={"tags": ["finding"]}) for one in outputs]
    return new_notebook(cells=[new_markdown_cell("# Title\n\n## Section"), *cells])


def shown(cells, kind="text/markdown"):
    outputs = (output for cell in cells for output in cell.get("outputs", []))
    return [output.data[kind].strip() for output in outputs if kind in output.get("data", {})]


def test_findings_come_in_the_order_of_the_story_and_a_users_chapter_last():
    names = ["10_a", "11_b", "12_c", "13_d", "14_e", "20_mine"]
    found = findings({f"study/{name}.ipynb": chapter(name) for name in names})
    assert [text[:2] for text in shown(found)] == ["12", "10", "11", "14", "13", "20"]


def test_only_the_first_paragraph_and_the_link_stay_in_sight():
    (text,) = shown(findings({"study/10_a.ipynb": chapter("Plain.\n\nFirst.\n\nSecond.\n")}))
    in_sight, folded = text.split("<details")
    assert in_sight.strip() == "Plain. See [chapter 10](study/10_a.ipynb)."
    assert folded.endswith("First.\n\nSecond.\n\n</details>")


def test_a_skipped_section_has_no_finding():
    assert findings({"study/13_a.ipynb": chapter("*Skipped: this needs names.*\n")}) == []


def test_the_glossary_has_the_terms_that_are_used_and_no_others():
    (terms,) = glossary(findings({"study/13_a.ipynb": chapter("A review of two leagues.")}))
    assert "**League.**" in terms.source and "View" not in terms.source
    assert glossary(findings({"study/13_a.ipynb": chapter("White wins.")})) == []


def test_the_stored_front_page_has_the_stored_chapters_picture_and_findings():
    front, chapters = read_notebook(PROJECT / "nbs/index.ipynb").cells, stored_chapters()
    picture = shown((cell for cell in front if has_tag(cell, "opening")), "image/png")
    assert picture and picture == shown(opening(chapters), "image/png"), "run `make refresh`"
    quoted = shown(findings(chapters))
    assert [text for text in shown(front) if text in quoted] == quoted, "run `make refresh`"
    assert all(f"[chapter {number}]" in "".join(quoted) for number in (10, 11, 12))
