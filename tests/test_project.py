"""The project's own shape: the export, the layers, the dependencies, the stored notebooks."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
import zipfile
from functools import cache
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest

from chessrank.batch.layout import FOLDERS, subfolders
from chessrank.batch.notebooks import (
    NAMED_CHAPTER,
    chapter_paths,
    has_tag,
    notebook_code,
    read_notebook,
)
from chessrank.runtime.code_hash import imported

ROOT = Path(__file__).parent.parent
NOTEBOOKS = [path for path in ROOT.glob("nbs/**/*.ipynb") if ".ipynb_checkpoints" not in path.parts]


def modules(root):
    paths = root.glob("chessrank/**/*.py")
    return {path.relative_to(root): path.read_text(encoding="utf-8") for path in paths}


@cache
def imports():
    return [
        (path, name)
        for path, source in modules(ROOT).items()
        if path.name != "_modidx.py"
        for name in imported(source, ".".join(path.parent.parts))
    ]


def copy_project(target, *names):
    for name in names:
        if (ROOT / name).is_dir():
            unwanted = shutil.ignore_patterns("__pycache__", ".ipynb_checkpoints", "_quarto.yml")
            shutil.copytree(ROOT / name, target / name, ignore=unwanted)
        else:
            shutil.copy(ROOT / name, target)


def test_the_package_is_exactly_what_the_notebooks_export(tmp_path):
    copy_project(tmp_path, "nbs", "pyproject.toml")
    (tmp_path / "chessrank").mkdir()
    shutil.copy(ROOT / "chessrank/__init__.py", tmp_path / "chessrank")  # nbdev reads the version
    subprocess.run([Path(sys.executable).with_name("nbdev-export")], cwd=tmp_path, check=True)
    stale = {str(path) for path, _ in modules(ROOT).items() ^ modules(tmp_path).items()}
    assert not stale, "run `make export`, and delete any module that has no notebook"


def places_imported(folder):
    """Pairs of an importer and what it imports, each a module or subfolder directly in `folder`."""
    prefix = ("chessrank", *Path(folder).parts)
    depth = len(prefix)
    known = {path.with_suffix("").parts for path in modules(ROOT)}
    pairs = {(path.with_suffix("").parts, tuple(name.split("."))) for path, name in imports()}
    return {
        (importer[depth], imported[depth])
        for importer, imported in pairs
        if imported in known and importer[:depth] == imported[:depth] == prefix
        if importer[depth] != imported[depth]
    }


@pytest.mark.parametrize("folder", [folder for folder in ["", *FOLDERS] if subfolders(folder)])
def test_a_folder_imports_only_from_those_before_it(folder):
    order, pairs = subfolders(folder), places_imported(folder)
    between = [(one, other) for one, other in pairs if one in order and other in order]
    assert [pair for pair in between if order.index(pair[0]) < order.index(pair[1])] == []

    beneath = {other for one, other in pairs if one in order and other not in order}
    while more := {other for one, other in pairs if one in beneath} - beneath - set(order):
        beneath |= more
    assert (
        pairs and [(one, other) for one, other in pairs if one in beneath and other in order] == []
    )


def test_every_folder_is_in_the_layout_and_cli_is_the_one_loose_module():
    folders = {path.parent.relative_to("chessrank").as_posix() for path in modules(ROOT)}
    assert folders == {".", *FOLDERS}
    assert [path.name for path in (ROOT / "chessrank").glob("[!_]*.py")] == ["cli.py"]


def test_only_the_graph_models_import_torch():
    users = {path.parent for path, name in imports() if name.startswith("torch")}
    assert users == {Path("chessrank/models/graph")}


def test_what_is_declared_is_what_the_package_and_the_study_import():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    required = project["dependencies"] + extras["study"] + extras["cluster"]
    declared = {re.match(r"[\w-]+", requirement)[0] for requirement in required}
    study = ["\n".join(notebook_code(read_notebook(p))) for p in ROOT.glob("nbs/study/*.ipynb")]
    names = [name for _, name in imports()] + [name for code in study for name in imported(code)]
    outside = {name.split(".")[0] for name in names} - {*sys.stdlib_module_names, "chessrank"}
    providers = packages_distributions()
    spelt = {top: {name.lower().replace("_", "-") for name in providers[top]} for top in outside}
    assert [top for top in outside if not spelt[top] & declared] == []
    launched = {"papermill", "ipykernel", "ipywidgets", "psutil"}  # in what batch.kernel starts
    assert declared - set().union(*spelt.values()) - launched == set()


def test_stored_notebooks_hold_no_error_and_no_trace_of_a_machine():
    trace = re.compile(r"site-packages|/(?:home|Users|root|work)/\w|/tmp/\w")
    for path in NOTEBOOKS:
        notebook = json.loads(path.read_text(encoding="utf-8"))
        outputs = [output for cell in notebook["cells"] for output in cell.get("outputs", [])]
        for output in outputs:
            output.get("data", {}).pop("image/png", None)
            assert output["output_type"] != "error" and not trace.search(str(output)), path
        assert not any("papermill" in part["metadata"] for part in [notebook, *notebook["cells"]])


def test_links_between_notebooks_lead_somewhere():
    broken = []
    for path in NOTEBOOKS:
        prose = [cell.source for cell in read_notebook(path).cells if cell.cell_type == "markdown"]
        targets = re.findall(r"\]\(([\w./-]+\.ipynb)", "\n".join(prose))
        broken += [(path.name, to) for to in targets if not (path.parent / to).exists()]
    assert broken == []


@pytest.mark.parametrize("path", chapter_paths(), ids=lambda path: path.stem)
def test_a_chapter_declares_the_batchs_parameters(path):
    (cell,) = [cell for cell in read_notebook(path).cells if has_tag(cell, "parameters")]
    defaults = dict(re.findall(r'^(\w+) = "(.*?)"', cell.source, flags=re.M))
    assert defaults.items() >= {"games": "demo", "profile": "quick", "runs": ""}.items()
    stored = any(other.get("outputs") for other in read_notebook(path).cells)
    games = "kingbase" if path.name == NAMED_CHAPTER else "kaggle2010"
    assert not stored or f"the study of {games}" in str(cell.outputs), "run `make refresh`"


@pytest.mark.long
def test_the_wheel_runs_the_study_away_from_the_checkout(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    names = ["pyproject.toml", "setup.py", "settings.ini", "_quarto.yml", "README.md", "LICENSE"]
    copy_project(source, "chessrank", "nbs", *names)
    build = [sys.executable, "-m", "build", "--no-isolation", "--skip-dependency-check"]
    subprocess.run(build, cwd=source, check=True, capture_output=True)  # by way of the sdist
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(installed)
    shutil.rmtree(source)
    assert (installed / "chessrank/reporting/site/assets/index.html").exists()
    assert (installed / "chessrank/_project/nbs/site/style.css").exists()
    script = (
        "import chessrank, chessrank.batch.notebooks as n; print(n.PROJECT);"
        "chessrank.study('demo:600', 'out', 'constant', site=False)"
    )
    env = os.environ | {"PYTHONPATH": str(installed), "NUMBA_DISABLE_JIT": "1"}  # nothing is cached
    ran = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=env, text=True)
    assert Path(ran.strip()) == installed / "chessrank/_project"
    assert "constant,history" in (tmp_path / "out/results.csv").read_text()
