"""The batch: reuse, failure, interruption, and care for other people's files."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import nbformat
import pandas as pd
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import chessrank
from chessrank.batch import jobs, kernel, notebooks, website
from chessrank.batch.kernel import Job, run_job
from chessrank.batch.notebooks import NAMED_CHAPTER, STUDY, read_notebook, refresh_chapters
from chessrank.batch.out_folder import open_folder
from chessrank.batch.study import StudyError, study
from chessrank.data.players.facts import players_table
from chessrank.data.simulation.world import simulate
from chessrank.evaluation.experiment import Variant
from chessrank.evaluation.variants import SECTION_KEYS, make_variant
from chessrank.runtime.errors import InputError

pytestmark = pytest.mark.long

GAMES = simulate(600).games
PARAMETERS = 'games = "demo"\nprofile = "quick"\nruns = ""'


def notebook(*sources, prose="# A chapter"):
    cells = [new_markdown_cell(prose), new_code_cell(PARAMETERS, metadata={"tags": ["parameters"]})]
    spec = {"name": "python3", "display_name": "python3", "language": "python"}
    return new_notebook(
        cells=cells + list(map(new_code_cell, sources)), metadata={"kernelspec": spec}
    )


def printed(path):
    outputs = [output for cell in read_notebook(path).cells for output in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs)


@pytest.fixture
def chapters(tmp_path, monkeypatch):
    """A folder whose notebooks stand in for the study's chapters."""
    (folder := tmp_path / "study").mkdir()
    monkeypatch.setattr(notebooks, "chapter_paths", lambda *_: sorted(folder.glob("[0-9]*.ipynb")))
    return folder


@pytest.fixture
def one_kernel(in_one_kernel, monkeypatch):
    in_one_kernel(monkeypatch)


def ends(pid):
    with suppress(psutil.NoSuchProcess):
        process, deadline = psutil.Process(pid), time.monotonic() + 60
        while process.status() != psutil.STATUS_ZOMBIE:
            if time.monotonic() > deadline:
                return False
            time.sleep(0.1)
    return True


def settings_file(folder, text):
    (folder / "mine.ini").write_text(text)
    return folder / "mine.ini"


@pytest.mark.usefixtures("one_kernel")
def test_a_failure_spares_the_others_and_finished_work_is_reused(
    tmp_path, chapters, monkeypatch, caplog
):
    monkeypatch.setattr(website, "find_quarto", lambda: None)
    listing, out = "import os; print(os.listdir(runs))", tmp_path / "my {out}"
    nbformat.write(notebook(listing), chapters / "11_results.ipynb")
    ini = settings_file(tmp_path, "[constant]\n[broken]\nmodel = elo\nsettings = k=often")
    with pytest.raises(StudyError, match="broken.ipynb") as failure:
        study(GAMES, out, settings=ini)
    assert list(failure.value.study.failed) == ["runs/broken/broken.ipynb"]
    assert '"output_type": "error"' in (out / "runs/broken/broken.ipynb").read_text()
    results = pd.read_csv(out / "results.csv")
    assert list(results.variant + " " + results.view) == ["constant history", "constant pairings"]
    assert results.simulated.all() and "quarto-cli" in caplog.text
    assert printed(out / "chapters/11_results.ipynb") == "['constant']\n"

    nbformat.write(notebook(f"{listing}  # same", prose="# New"), chapters / "11_results.ipynb")
    again = study(GAMES[::-1], out, "Constant", settings=ini)
    assert again.ran == [] and len(again.reused) == 2
    assert read_notebook(out / "chapters/11_results.ipynb").cells[0].source == "# New"

    changed = study(GAMES[:-20], out, "constant", settings=ini)
    assert len(changed.ran) == 2 and changed.results.pm_rmse[0] != again.results.pm_rmse[0]
    assert not list((out / ".chessrank").glob("scratch*"))


@pytest.mark.parametrize(
    "text, options, message",
    [
        ("[elo]\nsweep = kk=[1, 2]", {}, "Unknown Elo setting 'kk'"),
        ("[mine]\nmodel = glicko", {}, "Unknown model 'glicko'"),
        ("[elo]", {"variants": ["eloo"]}, "Unknown variant 'eloo'. Did you mean 'elo'"),
        ("[elo]", {"profile": "slow"}, "Unknown profile"),
        ("[elo]", {"chapters": [99]}, "There is no chapter 99. The chapters are 1, 2, "),
        ("[elo]", {"jobs": 0}, "At least one job"),
        ("[elo]", {"sinse": "2020"}, "Did you mean 'since'"),
        ("[elo]\nprofiles = full", {}, "no variant in the quick profile"),
    ],
)
def test_a_slip_is_refused_before_anything_is_written(tmp_path, text, options, message):
    with pytest.raises(InputError, match=message):
        study("demo:300", tmp_path / "out", settings=settings_file(tmp_path, text), **options)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("name", ["results.csv", "runs/elo/run.json", "site/index.html", "runs"])
def test_a_users_file_in_the_way_is_refused_at_once(tmp_path, name):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(InputError, match="did not write"):
        study("demo:300", tmp_path, "elo")
    assert (tmp_path / name).read_text() == "mine" and not list(tmp_path.rglob("*.ipynb"))


def test_the_folder_keeps_edits_and_strangers_and_stays_inside(tmp_path):
    root, elsewhere = tmp_path / "out", tmp_path / "elsewhere"
    with open_folder(root) as out:
        out.mirror("site/", {"old.html": b"old", "edited.html": b"ours"})
        with pytest.raises(InputError, match="Another batch"), open_folder(root):
            pass
    (root / "site/edited.html").write_text("edited")
    (root / "site/CNAME").write_text("mine")
    elsewhere.mkdir()
    (root / "runs").symlink_to(elsewhere)
    with open_folder(root) as out:
        out.mirror("site/", {"edited.html": b"new"})
        with pytest.raises(InputError, match="did not write"):
            out.write("runs/a.json", b"")
    left = {path.name: path.read_text() for path in (root / "site").iterdir()}
    assert left == {"CNAME": "mine", "edited.html": "new", "edited.edited-1.html": "edited"}
    with open_folder(root, [root / "site/edited.html"]) as out, pytest.raises(InputError):
        out.write("site/edited.html", b"over an input")


def test_the_kernel_is_this_interpreter_and_its_progress_is_heard(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(kernel, "PROGRESS_SECONDS", 0.1)
    caplog.set_level("INFO", "chessrank")
    (tmp_path / "kernels/python3").mkdir(parents=True)
    decoy = {"argv": ["false"], "display_name": "another", "language": "python"}
    (tmp_path / "kernels/python3/kernel.json").write_text(json.dumps(decoy))
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    code = "import os, sys; print(sys.executable, os.environ['NUMBA_NUM_THREADS'])"
    work = "import logging, time; logging.getLogger('chessrank').info('halfway'); time.sleep(2)"
    outcome = run_job(Job("a.ipynb", notebook(work, code), {}), tmp_path, threads=3)
    assert "min: halfway" in caplog.text
    assert outcome.notebook.cells[-1].outputs[0].text == f"{sys.executable} 3\n"


def test_a_kernel_that_dies_is_a_failure_not_a_hang(tmp_path):
    outcome = run_job(Job("a.ipynb", notebook("import os; os._exit(1)"), {}), tmp_path)
    assert "Kernel died" in outcome.error


@pytest.mark.usefixtures("one_kernel")
def test_a_notebook_refuses_a_parameter_that_it_does_not_declare(tmp_path):
    job = Job("a.ipynb", read_notebook(STUDY / "run_variant.ipynb"), {"modle": "elo"})
    assert "Unknown parameter 'modle'. Did you mean 'model'" in run_job(job, tmp_path).error


@pytest.mark.usefixtures("one_kernel")  # for the resumption
def test_ctrl_c_stops_the_kernels_and_the_batch_resumes(tmp_path, chapters):
    started, out = tmp_path / "started", tmp_path / "out"
    once = f"""
import os, pathlib, time
if not (mark := pathlib.Path({str(started)!r})).exists():
    mark.write_text(str(os.getpid()))
    time.sleep(600)"""
    nbformat.write(notebook(once), chapters / "01_slow.ipynb")
    ini = settings_file(tmp_path, "[constant]")
    script = (
        "import pathlib, signal, sys; from chessrank import cli;"
        "from chessrank.batch import notebooks;"
        "signal.signal(signal.SIGINT, signal.default_int_handler);"
        f"notebooks.chapter_paths = lambda: [pathlib.Path({str(chapters / '01_slow.ipynb')!r})];"
        "sys.exit(cli.main())"
    )
    options = ["--out", out, "--settings", ini, "--jobs", "2", "--no-site"]
    command = [sys.executable, "-c", script, "study", "demo:600", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0) as process:
        try:
            while not (started.exists() and (out / "runs/constant/constant.ipynb").exists()):
                assert process.poll() is None, process.stderr.read()
                time.sleep(0.1)
            os.killpg(process.pid, signal.SIGINT)
            messages = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode != 0 and "Traceback" not in messages
    assert ends(int(started.read_text()))
    resumed = study("demo:600", out, settings=ini, site=False)
    assert resumed.reused == ["runs/constant/constant.ipynb"]
    assert resumed.ran == ["chapters/01_slow.ipynb"]


def test_a_batch_that_is_killed_leaves_no_kernel_running(tmp_path):
    work = f"import os, time; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))"
    nbformat.write(notebook(f"{work}; time.sleep(600)"), tmp_path / "a.ipynb")
    script = (
        "import nbformat; from chessrank.batch.kernel import Job, run_job;"
        "run_job(Job('a.ipynb', nbformat.read('a.ipynb', 4), {}), '.')"
    )
    with subprocess.Popen([sys.executable, "-c", script], cwd=tmp_path) as process:
        while not ((tmp_path / "pid").exists() and (pid := (tmp_path / "pid").read_text())):
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    assert ends(int(pid))


def test_a_job_overrides_every_default_that_a_reader_may_have_edited():
    given = [jobs.variant_job("elo", {}, {})]
    given += [jobs.chapter_job(path, "quick", {}) for path in notebooks.chapter_paths()]
    for job in given:
        (cell,) = [cell for cell in job.notebook.cells if notebooks.has_tag(cell, "parameters")]
        exec(cell.source, {}, declared := {})
        used = {name for name in declared if notebooks.reads_name(job.notebook, name)}
        assert "games" in used and job.parameters.keys() == used, job.path
    keys = {key: given[0].parameters[key] for key in SECTION_KEYS}
    assert make_variant("elo", **keys) == Variant("elo", "elo")


@pytest.mark.usefixtures("one_kernel")
def test_a_refresh_stores_outputs_and_nothing_of_the_run(tmp_path, chapters, monkeypatch):
    code = "import sys; print(games); print(sys.prefix, file=sys.stderr)"
    nbformat.write(notebook(code), chapters / "01_a.ipynb")
    variant = (STUDY / "run_variant.ipynb").read_text()
    edited = variant.replace(r'"settings = \"\"', r'"settings = \"k=200\"')  # not a constant's
    (chapters / "run_variant.ipynb").write_text(edited)
    monkeypatch.setattr(jobs, "STUDY", chapters)
    assert edited != variant
    ini = settings_file(tmp_path, "[elo]\nmodel = constant")
    study("demo:600", tmp_path / "out", settings=ini, site=False)
    nbformat.write(notebook("print('of other games')"), chapters / NAMED_CHAPTER)
    named = (chapters / NAMED_CHAPTER).read_bytes()
    refresh_chapters(tmp_path / "out", chapters)
    assert (chapters / NAMED_CHAPTER).read_bytes() == named
    assert printed(chapters / "01_a.ipynb") == "../games.parquet\n"
    stored = (chapters / "01_a.ipynb").read_text()
    (note,) = read_notebook(chapters / "01_a.ipynb").cells[1].outputs
    assert "(simulated games) in its quick profile" in note.data["text/markdown"]
    assert "papermill" not in stored and "injected" not in stored
    assert "image/png" in (chapters / "run_variant.ipynb").read_text()
    nbformat.write(notebook("print('other code')"), chapters / "01_a.ipynb")
    with pytest.raises(InputError, match="has changed"):
        refresh_chapters(tmp_path / "out", chapters)


@pytest.mark.usefixtures("one_kernel")
def test_chapters_run_alone_and_bring_the_variants_only_if_they_read_them(tmp_path, chapters):
    nbformat.write(notebook("print(games)"), chapters / "01_a.ipynb")
    nbformat.write(notebook("print(runs)"), chapters / "02_b.ipynb")
    ini, out = settings_file(tmp_path, "[constant]"), tmp_path / "out"
    second = study(GAMES, out, settings=ini, site=False, chapters=2)
    assert second.ran == ["runs/constant/constant.ipynb", "chapters/02_b.ipynb"]
    results = (out / "results.csv").read_text()
    first = study(GAMES, out, settings=ini, site=False, chapters=[1])
    assert first.ran == ["chapters/01_a.ipynb"] and not first.reused
    assert first.summary() == f"Notebooks: {out}" and (out / "results.csv").read_text() == results


@pytest.mark.parametrize("standard", [{}, {"born": 1990}])
def test_the_folder_has_no_column_of_the_players_table_that_nothing_reads(
    tmp_path, chapters, standard, monkeypatch
):
    nbformat.write(notebook(), chapters / "01_a.ipynb")
    monkeypatch.setattr(jobs.Batch, "run", lambda batch, wanted: None)
    games = simulate(200).games
    players = pd.DataFrame({"player": games["white"].unique(), "address": "1 Mill Lane"} | standard)
    study(games, tmp_path / "out", site=False, chapters=1, players=players)
    kept = chessrank.load_games(tmp_path / "out" / "games.parquet")
    assert len(kept) == 200 and "address" not in players_table(kept)
    assert players_table(kept)["born"].notna().any() == bool(standard)
