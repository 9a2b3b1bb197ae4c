"""A workbook of any format costs what its contents do."""

import struct
import tracemalloc
import zipfile
from datetime import date, time

import openpyxl
import pytest
import xlwt
from test_sheets import told

from chessrank.data.formats.stray_cells import without_wide_gaps
from chessrank.data.loading import read_games
from chessrank.runtime.errors import InputError

ROWS = [["White", "Black", "Result"], ["Ann", "Bo", "1-0"]]


def with_peak(path):
    """The games, and the most bytes that Python held for a second reading of them."""
    read_games(path)
    tracemalloc.start()
    games = read_games(path).games
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return games, peak


@pytest.mark.parametrize("far", ["AU1048576", "XFD1048576", "XFD2"])
def test_a_stray_cell_costs_nothing(tmp_path, far):
    book = openpyxl.Workbook()
    for row in [["Event", "White", "Black", "Result"], *[["Cup", "Ann", "Bo", "1-0"]] * 20]:
        book.active.append(row)
    book.active.merge_cells("A2:A21")
    book.active[far] = "x"
    book.save(tmp_path / "club.xlsx")
    games, peak = with_peak(tmp_path / "club.xlsx")
    assert list(games.event) == ["Cup"] * 20 and peak < 2_000_000


def old_workbook(path, stray=None):
    book = xlwt.Workbook()
    sheet, hidden = book.add_sheet("Games"), book.add_sheet("Old")
    hidden.visibility = 1
    for row, cells in enumerate([*ROWS, ["Bo", "Cy", 0.5]]):
        for column, value in enumerate(cells):
            sheet.write(row, column, value)
            hidden.write(row, column, value)
    for column, heading in enumerate(["Date", "Time", "Forfeit"], 3):
        sheet.write(0, column, heading)
    sheet.write_merge(1, 2, 3, 3, date(2024, 1, 2), xlwt.easyxf(num_format_str="DD/MM/YY"))
    sheet.write(2, 4, time(18, 30), xlwt.easyxf(num_format_str="hh:mm"))
    sheet.write(2, 5, False)
    if stray:
        sheet.write(*stray, "x")
    book.save(path)
    return path


def test_an_xls_with_dates_a_hidden_sheet_and_a_stray_cell(tmp_path):
    games, peak = with_peak(old_workbook(tmp_path / "club.xls", stray=(65_535, 255)))
    assert list(games.time.astype(str)) == ["2024-01-02 00:00:00", "2024-01-02 18:30:00"]
    assert list(games.score) == [1, 0.5] and peak < 60_000_000  # a full rectangle has 134 MB


def test_a_damaged_xls_is_named(tmp_path):
    whole = old_workbook(path := tmp_path / "club.xls").read_bytes()
    for size in (8, 600, 2000, len(whole) - 700):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="club.xls is damaged"):
            read_games(path)


def test_a_stray_cell_in_a_binary_workbook(tmp_path):
    def record(kind, body=b""):
        return bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + (
            bytes([len(body)]) + body
        )

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, cells):
        texts = (record(6, struct.pack("<II", at, 0) + wide(text)) for at, text in cells)
        return record(0, struct.pack("<I13x", number)) + b"".join(texts)

    rows = b"".join(row(at, enumerate(cells)) for at, cells in enumerate(ROWS))
    rows += row(1_048_575, [(16_383, "x")])
    extent = record(148, struct.pack("<4I", 0, 1_048_575, 0, 16_383))
    listed = record(156, struct.pack("<II", 0, 1) + wide("rId1") + wide("Games"))
    link = '<Relationships><Relationship Id="rId1" Target="worksheets/sheet1.bin"/></Relationships>'
    with zipfile.ZipFile(path := tmp_path / "club.xlsb", "w") as book:
        book.writestr("[Content_Types].xml", "<Types/>")
        book.writestr("xl/workbook.bin", record(143) + listed + record(144) + record(132))
        book.writestr("xl/_rels/workbook.bin.rels", link)
        sheet = record(129) + extent + record(145) + rows + record(146) + record(130)
        book.writestr("xl/worksheets/sheet1.bin", sheet)
    with path.open("rb") as stream:  # unnarrowed, the reading below would ask for 500 GB
        assert without_wide_gaps("club.xlsb", stream) is not stream
    assert told(read_games(path)) == ["Ann 1 Bo"]


def test_a_stray_cell_in_an_open_document(tmp_path):
    def row(*cells, before=""):
        text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        return f"<table:table-row>{before}{''.join(map(text.format, cells))}</table:table-row>"

    gap = '<table:table-cell table:number-columns-repeated="16000"/>'
    rows = row("White", "Black", "Result") + row("Ann", "Bo", "1-0")
    rows += f'<table:table-row table:number-rows-repeated="1048000">{gap}</table:table-row>'
    rows += row("x", before=gap)
    with zipfile.ZipFile(tmp_path / "club.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="Games">{rows}</table:table>')
    assert told(read_games(tmp_path / "club.ods")) == ["Ann 1 Bo"]


def test_a_workbook_that_shows_its_games_several_times(tmp_path):
    book = openpyxl.Workbook()
    for title, rows in {
        "Ann": [["Opponent", "Result"], ["Bo", "win"]],
        "Grid": [["", "Ann", "Bo"], ["Ann", "", 1], ["Bo", 0, ""]],
        "Games": [["White", "Black", "Result"], ["Ann", "Bo", "1-0"]],
    }.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "club.xlsx")
    reading = read_games(path)
    assert told(reading) == ["Ann 1 Bo"] and "['Ann', 'Grid'] were not read" in reading.notes[0]
    assert told(read_games(path, sheet="Grid")) == ["(Ann 1 Bo)"]
