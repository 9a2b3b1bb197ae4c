"""A real Dask scheduler and two workers on loopback, each in a folder of its own."""

import json
import os
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from chessrank.batch import notebooks
from chessrank.batch import study as batch
from chessrank.batch.kernel import Job, run_job
from chessrank.data.errors import ChessrankError, InputError
from chessrank.data.simulator import simulate
from chessrank.evaluation import cluster
from chessrank.evaluation.backtest import run_backtest
from chessrank.evaluation.cluster import run_tasks
from chessrank.models.registry import make_model

distributed = pytest.importorskip("distributed")
GAMES = simulate(800).games
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """The scheduler's address and the workers' processes."""
    processes = []

    def start(command, *options):
        home = tmp_path_factory.mktemp(command)
        env = os.environ | {"TMPDIR": str(home), "CHESSRANK_DATA": str(home)}
        line = [sys.executable, "-m", f"distributed.cli.dask_{command}", *options, *LOOPBACK]
        processes.append(subprocess.Popen(line, cwd=home, env=env, stderr=subprocess.DEVNULL))
        return home

    try:
        card = start("scheduler", "--port", "0", "--scheduler-file", "card.json") / "card.json"
        address = json.loads(until(lambda: card.exists() and card.read_text()))["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=240)
        yield address, [psutil.Process(process.pid) for process in processes[1:]]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_backtest_matches_the_local_one(dask):
    models = {name: make_model(name) for name in ["constant", "bradley-terry"]}
    local, remote = (run_backtest(GAMES, models, folds=2, scheduler=at) for at in [None, dask[0]])
    pd.testing.assert_frame_equal(local.table, remote.table)


def test_a_worker_with_other_code_is_refused(dask):
    job = Job("a.ipynb", new_notebook(), {}, code={"chessrank.data.pool": "older"})
    with pytest.raises(ChessrankError, match="another version of chessrank.data.pool"):
        dict(run_tasks(run_job, {"a": (job,)}, dask[0]))


def test_abandoning_the_tasks_stops_their_kernels(dask):
    address, workers = dask
    spec = {"language_info": {"name": "python"}}
    books = {n: [new_code_cell(f"import time; time.sleep({n})")] for n in [600, 0]}
    jobs = {n: (Job("a.ipynb", new_notebook(cells=books[n], metadata=spec), {}),) for n in books}
    with closing(run_tasks(run_job, jobs, address)) as outcomes:
        assert next(outcomes)[0] == 0
        until(lambda: any(worker.children() for worker in workers))
    until(lambda: not any(worker.children() for worker in workers))


def test_a_study_matches_the_local_one_though_a_worker_is_killed(dask, tmp_path, monkeypatch):
    address, workers = dask
    monkeypatch.setattr(notebooks, "chapter_paths", list)
    (ini := tmp_path / "mine.ini").write_text("[constant]\n[elo]\nsweep = k=[10, 40]")
    with ThreadPoolExecutor() as thread:
        remote = thread.submit(
            batch.study, GAMES, tmp_path / "a", None, None, ini, 1, address, False
        )
        busy = until(lambda: remote.done() or [worker for worker in workers if worker.children()])
        assert not remote.done(), remote.result()
        busy[0].kill()
    local = batch.study(GAMES, tmp_path / "b", settings=ini, site=False)
    assert sorted(remote.result().ran) == sorted(local.ran) and len(local.ran) == 2
    tables = [study.results.drop(columns="fit_seconds") for study in [remote.result(), local]]
    pd.testing.assert_frame_equal(*tables)


def test_an_absent_scheduler_is_named(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(InputError, match=f"No Dask scheduler answers at {address}"):
            dict(run_tasks(pow, {"a": (2, 2)}, address))
