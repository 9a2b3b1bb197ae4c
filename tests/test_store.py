"""Saved fits: they open whole, survive a kill, and say what is wrong with a bad file."""

import json
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from chessrank.data.errors import InputError
from chessrank.data.simulator import simulate
from chessrank.models.classical.elo import Elo
from chessrank.models.dynamic.model import ChessRank
from chessrank.models.store import is_saved_fit, load_fit, save_fit

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def games():
    return simulate(800, official_noise=60).games


@pytest.fixture(scope="module")
def saved(games, tmp_path_factory):
    path = tmp_path_factory.mktemp("store") / "fit.chessrank"
    save_fit(model := ChessRank().fit(games), path)
    return model, path


def test_a_saved_fit_is_the_model_that_was_saved(games, saved):
    model, loaded = saved[0], load_fit(saved[1])
    pd.testing.assert_frame_equal(loaded.predict(games), model.predict(games))
    pd.testing.assert_frame_equal(loaded.ratings(), model.ratings())
    pd.testing.assert_frame_equal(loaded.history(), model.history())
    pd.testing.assert_frame_equal(loaded.pool_.games, model.pool_.games, check_dtype=False)
    assert loaded.pool_.games.attrs["simulated"]


@pytest.mark.parametrize(
    "settings",
    [{"constant": True, "predecessors": {"array": "=1+1"}}, {"without": ["tuning"], "seed": 3}],
)
def test_odd_names_settings_and_columns_are_kept(settings, tmp_path):
    games = pd.DataFrame({"time": 1, "white": ["=1+1", "NA"], "black": "array", "score": 1})
    model = ChessRank(**settings).fit(games.assign(note=[1, "é"]))
    save_fit(model, tmp_path / "fit.bin")
    loaded = load_fit(tmp_path / "fit.bin")
    assert is_saved_fit(tmp_path / "fit.bin") and list(loaded.pool_.games.note) == ["1", "é"]
    assert {name: loaded.get_params()[name] for name in settings} == settings
    pd.testing.assert_frame_equal(loaded.ratings(), model.ratings())


def test_a_loaded_fit_updates_to_a_refit(games, saved, tmp_path):
    late = games.time == games.time.max()
    save_fit(ChessRank().fit(games[~late]), tmp_path / "earlier.chessrank")
    updated = load_fit(tmp_path / "earlier.chessrank").update(games[late])
    assert (updated.predict(games) - saved[0].predict(games)).abs().max().max() < 0.005


def test_version_1_opens_whole():
    """The fixture is never rewritten. If the model changes, `load_fit` must migrate it."""
    model = load_fit(FIXTURES / "version1.chessrank")
    listed = pd.read_csv(FIXTURES / "version1_ratings.csv")
    assert len(model.pool_) == 60 and {"event", "white_elo"} <= set(model.pool_.games)
    pd.testing.assert_frame_equal(model.ratings()[listed.columns], listed, atol=0.1)


def test_nothing_in_the_file_is_a_pickle(saved):
    with zipfile.ZipFile(saved[1]) as archive:
        arrays = [name for name in archive.namelist() if name.endswith(".npy")]
        assert set(archive.namelist()) - set(arrays) == {"chessrank.json", "games.parquet"}
        assert {np.load(archive.open(name)).dtype.kind for name in arrays} == {"f"}


def test_damage_anywhere_is_noticed_or_harmless(games, saved, tmp_path):
    whole, rng, refused = saved[1].read_bytes(), np.random.default_rng(0), 0
    for place in rng.integers(len(whole), size=40):
        flipped = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        for content in flipped, whole[:place]:
            (tmp_path / "bad.chessrank").write_bytes(content)
            try:
                assert (
                    load_fit(tmp_path / "bad.chessrank")
                    .predict(games)
                    .equals(saved[0].predict(games))
                )
            except InputError as error:
                refused += "bad.chessrank" in str(error)
    assert refused >= 70


def test_a_newer_file_asks_for_an_upgrade(tmp_path):
    with zipfile.ZipFile(tmp_path / "next.chessrank", "w") as archive:
        archive.writestr("chessrank.json", json.dumps({"version": 2}))
    with pytest.raises(InputError, match="newer chessrank"):
        load_fit(tmp_path / "next.chessrank")


def test_only_a_history_fit_of_the_default_model_is_saved(games, tmp_path):
    for model in Elo(k=20).fit(games), ChessRank().fit(games[:30], games[30:40]):
        with pytest.raises(InputError, match="saved"):
            save_fit(model, tmp_path / "fit.chessrank")
    assert not list(tmp_path.iterdir())


def test_a_kill_during_a_write_leaves_the_old_file(saved, tmp_path):
    target = tmp_path / "fit.chessrank"
    target.write_bytes(old := (FIXTURES / "version1.chessrank").read_bytes())
    code = (
        "import os, signal, sys, numpy\n"
        "from chessrank.models.store import load_fit, save_fit\n"
        "model = load_fit(sys.argv[1])\n"
        "numpy.save = lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL)\n"
        "save_fit(model, sys.argv[2])"
    )
    killed = subprocess.run([sys.executable, "-c", code, saved[1], target])
    assert killed.returncode == -signal.SIGKILL and target.read_bytes() == old
