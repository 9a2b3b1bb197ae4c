"""Names read the same in any encoding, and a guessed one is named."""

import gzip

import pytest

from chessrank.data.formats import streams
from chessrank.data.loading import read_games
from chessrank.runtime.errors import InputError


def as_pgn(white, black):
    return f'[White "{white}"]\n[Black "{black}"]\n[Result "1-0"]\n\n1. e4 e5 1-0\n\n'


def as_csv(white, black):
    return f"White;Black;Result\r\n{white};{black};1-0\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "games").write_bytes(content)
        return read_games(path, **options)

    return read


@pytest.mark.parametrize("write", [as_pgn, as_csv])
@pytest.mark.parametrize(
    "encoding, white, black",
    [
        ("ascii", "Ann", "Bo"),
        ("utf-8", "Šolak, Žiga", "丁立人"),
        ("utf-8-sig", "Šolak, Žiga", "丁立人"),
        ("utf-16", "Šolak, Žiga", "丁立人"),
        ("cp1252", "Bonadè Massimo", "Bo"),
        ("cp1252", "O’Kelly, Zoë", "Bo"),
        ("cp1252", "José Peña", "Tomáš Oral"),
        ("cp1252", "Jóhann Þórðarson", "Bjørn Sæther"),
        ("cp1252", "Ève Lebœuf", "Niccolò Corrà"),
        ("cp1252", "Gonçalves, João", "Muñoz, Iñaki"),
        ("cp1252", "Lefèvre, Hélène", "Søren Ødegård"),
        ("cp1250", "Jiří Dvořák", "Tomáš Černý"),
        ("cp1250", "Wojtaszek, Radosław", "Paweł Żak"),
        ("cp1251", "Карпов, Анатолий", "Bo"),
        ("cp1254", "Barış Işık", "Oğuz Şahin"),
    ],
)
def test_names_need_no_option(read, write, encoding, white, black):
    reading = read(write(white, black).encode(encoding))
    assert (reading.games.white[0], reading.games.black[0]) == (white, black)
    named = [f"read as {encoding}" in note for note in reading.notes]
    assert named == [True] * encoding.startswith("cp")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_a_late_accent_in_a_packed_file_counts(read, monkeypatch, encoding):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 4097)
    text = as_pgn("Ann", "Bo") * 5000 + as_pgn("Jörg Müller", "Bo")
    assert read(gzip.compress(text.encode(encoding))).games.white.iloc[-1] == "Jörg Müller"


def test_letters_cut_between_blocks_stay_whole(read, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 3)
    for encoding in ("utf-8", "utf-16"):
        assert read(as_pgn("丁立人", "Bo").encode(encoding)).games.white[0] == "丁立人"


def test_files_joined_together(read):
    marked = as_pgn("Hübner", "Bo").encode("utf-8-sig")
    assert list(read(marked * 2).games.white) == ["Hübner"] * 2
    mixed = as_pgn("Réti", "Bo").encode("cp1252") + as_pgn("Hübner", "Bo").encode()
    assert list(read(mixed).games.white) == ["Réti", "Hübner"]


def test_a_western_half_is_a_draw_under_a_central_european_guess(read):
    sheet = as_csv("Morán, Jaime", "Bo").replace("1-0", "½-½").encode("cp1252")
    assert list(read(sheet, encoding="cp1250").games.score) == [0.5]


@pytest.mark.parametrize("encoding", ["cp850", "mac_roman", "utf-16-be", "utf-32"])
def test_the_option_has_the_last_word(read, encoding):
    assert (
        read(as_csv("Müller", "Bo").encode(encoding), encoding=encoding).games.white[0] == "Müller"
    )


def test_a_wrong_option_is_refused(read):
    with pytest.raises(InputError, match="is not in utf-16"):
        read(as_csv("Müller", "Bo").encode("utf-16-le"), encoding="utf-16")


def test_utf_16_without_a_mark_is_told_what_to_give(read):
    with pytest.raises(InputError, match="--encoding, such as utf-16-le"):
        read(as_csv("Müller", "Bo").encode("utf-16-le"))


def test_another_encoding_in_a_marked_file_is_named(read):
    mixed = as_pgn("Hübner", "Bo").encode("utf-8-sig") * 50 + as_pgn("Réti", "Bo").encode("cp1252")
    assert not read(as_pgn("R\ufffdti", "Bo").encode()).notes
    assert "Try --encoding cp1252" in read(mixed).notes[0]
    assert set(read(mixed, encoding="cp1252").games.white) == {"Hübner", "Réti"}
