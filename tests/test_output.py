"""Names stay text in every format, and nothing is overwritten by mistake."""

import csv
import json
from zipfile import ZipFile

import pandas as pd
import pytest

from chessrank.reporting.output import write_table
from chessrank.reporting.terminal import text_notes, text_table
from chessrank.runtime.errors import InputError

FORMULAS = ["=1+1", "+1+1", "-2+3", "@SUM(A1)", " =1+1", '=HYPERLINK("x")', "＝1+1"]
PLAIN = ["<b>x</b>", "{=1+1}", "#REF!", "007", "NA", 'a "b", c', "x;=1+1", "Żółć 丁", "<r>x</r>"]


@pytest.fixture
def table():
    rank = pd.array([1] + [None] * (len(FORMULAS + PLAIN) - 1), "Int64")
    day = pd.Timestamp("2024-01-31")
    table = pd.DataFrame({"player": FORMULAS + PLAIN, "rank": rank, "=gap": -1.5, "last": day})
    table.attrs["notes"] = ["=2+2 is a note"]
    return table


@pytest.mark.parametrize("name, separator", [("list.csv", ","), ("list.TSV", "\t")])
def test_delimited_text_starts_no_formula(table, tmp_path, name, separator):
    write_table(table, tmp_path / name)
    text = (tmp_path / name).read_text(encoding="utf-8")
    header, *rows = csv.reader(text.splitlines(), delimiter=separator)
    assert header == ["player", "rank", "'=gap", "last"]
    assert [row[0] for row in rows] == [f"'{name}" for name in FORMULAS] + PLAIN
    assert rows[0][1:3] == ["1", "-1.5"] and rows[1][1] == "" and '"x;=1+1"' in text


def test_a_workbook_has_text_and_no_formula(table, tmp_path):
    write_table(table, tmp_path / "list.xlsx")
    book = pd.read_excel(
        tmp_path / "list.xlsx", None, header=None, na_filter=False, engine="calamine"
    )
    _, *rows = book["Results"].to_numpy().tolist()
    assert [row[0] for row in rows] == FORMULAS + PLAIN and rows[0][1:3] == [1, -1.5]
    assert list(book["Notes"][0]) == ["=2+2 is a note"]
    with ZipFile(tmp_path / "list.xlsx") as parts:
        assert not any(b"<f>" in parts.read(name) for name in parts.namelist())


def test_json_and_parquet_keep_names_exactly(table, tmp_path):
    write_table(table, tmp_path / "list.json")
    rows = json.loads((tmp_path / "list.json").read_text(encoding="utf-8"))
    assert [row["player"] for row in rows] == FORMULAS + PLAIN and rows[1]["rank"] is None
    write_table(table, tmp_path / "list.parquet")
    pd.testing.assert_frame_equal(
        pd.read_parquet(tmp_path / "list.parquet"), table, check_dtype=False
    )


def test_inputs_and_unknown_formats_are_refused(table, tmp_path):
    (games := tmp_path / "games.csv").write_text("mine")
    (tmp_path / "link.csv").symlink_to(games)
    with pytest.raises(InputError, match="also an input"):
        write_table(table, tmp_path / "link.csv", inputs=[games])
    with pytest.raises(InputError, match=".parquet"):
        write_table(table, tmp_path / "list.doc")
    assert games.read_text() == "mine" and len(list(tmp_path.iterdir())) == 2


def test_the_terminal_gets_no_control_codes():
    names = ["\x1b]0;title\x07", "a\nb\rc", "\x9b2J", "\u202eevil", "[red]x[/red]", "{0}"]
    text = text_table(pd.DataFrame({"player": names})) + "\n" + text_notes(names)
    assert all(line.isprintable() for line in text.split("\n"))
    assert len(text.split("\n")) == 2 + 2 * len(names) and "[red]x[/red]" in text
