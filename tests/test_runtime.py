"""The parallel map, the hash of the source, the kernels' cache and the advice on extras."""

import ast
import os
import shutil
import subprocess
import sys
import threading
import time
from contextlib import nullcontext
from importlib import metadata
from importlib.util import resolve_name

import pytest

from chessrank.runtime import code_hash, parallel
from chessrank.runtime.extras import install_command
from chessrank.runtime.parallel import cancelled, parallel_map, process_pool


@pytest.fixture(scope="module", params=["one thread", "three threads", "processes"])
def workers(request):
    kinds = {
        "one thread": nullcontext(1),
        "three threads": nullcontext(3),
        "processes": process_pool(2),
    }
    with kinds[request.param] as chosen:
        yield chosen


def test_results_are_those_of_map(workers):
    texts = [str(number) for number in range(50)]
    assert list(parallel_map(int, texts, workers)) == list(range(50))
    assert sorted(parallel_map(int, texts, workers, ordered=False)) == list(range(50))
    assert list(parallel_map(int, [], workers)) == []


def test_no_more_pieces_are_drawn_than_may_be_pending(workers):
    drawn = []
    pieces = (drawn.append(number) or number for number in range(40))
    for taken, _ in enumerate(parallel_map(abs, pieces, workers, ahead=4)):
        assert len(drawn) <= taken + 4


def test_an_error_comes_in_its_turn_whether_from_a_task_or_from_the_pieces(workers):
    def cut_short():
        yield from ["1", "2"]
        raise EOFError

    for pieces, error in [(["1", "2", "first", "second"], "first"), (cut_short(), None)]:
        results = parallel_map(int, pieces, workers)
        assert [next(results), next(results)] == [1, 2]
        with pytest.raises(ValueError if error else EOFError, match=error):
            next(results)


def test_leaving_early_cancels_running_tasks_and_those_inside_them():
    started, gave_up = threading.Event(), []

    def inner(_):
        started.set()
        deadline = time.monotonic() + 60
        while not cancelled() and time.monotonic() < deadline:
            time.sleep(0.001)
        gave_up.append(cancelled())

    def outer(slow):
        return list(parallel_map(inner, [0], 2)) if slow else started.wait(60)

    results = parallel_map(outer, [False, True], 2)
    assert next(results)
    results.close()
    assert gave_up == [True] and not cancelled()


def test_the_variable_limits_the_threads_and_a_task_has_none_to_spare(monkeypatch):
    monkeypatch.setenv("NUMBA_NUM_THREADS", "5")
    assert parallel.spare_threads() == 5
    assert set(parallel_map(lambda _: parallel.spare_threads(), range(3))) == {1}


def is_docstring(node):
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def test_the_patterns_agree_with_pythons_parser_on_every_module():
    for name in code_hash.all_modules():
        file = code_hash._module_file(code_hash.PACKAGE, name)
        package = ".".join(["chessrank", *file.relative_to(code_hash.PACKAGE).parts[:-1]])
        source = file.read_text(encoding="utf-8")
        kept = code_hash._without_prose(source)
        nodes = list(ast.walk(ast.parse(source)))
        imports = {
            resolve_name("." * node.level + (node.module or ""), package)
            for node in nodes
            if isinstance(node, ast.ImportFrom)
        }
        assert imports <= set(code_hash.imported(kept, package)), name
        docstrings = [range(n.lineno, n.end_lineno + 1) for n in nodes if is_docstring(n)]
        prose = {number for lines in docstrings for number in lines}
        lines = enumerate(source.split("\n"), start=1)
        code = [line for n, line in lines if n not in prose and line.strip()[:1] not in ("", "#")]
        assert kept.strip("\n").split("\n") == code, name


CALLER = """from chessrank.callee import one
from chessrank.runtime.kernels import kernel

@kernel()
def two():
    return one() + 1
"""
CALLEE = """from chessrank.runtime.kernels import kernel

@kernel()
def one():
    return {}
"""


@pytest.fixture
def small_package(tmp_path):
    """A package in which one kernel calls another, and a function that runs the caller afresh."""
    package = tmp_path / "chessrank"
    no_caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(code_hash.PACKAGE / "runtime", package / "runtime", ignore=no_caches)
    (package / "__init__.py").touch()
    (package / "caller.py").write_text(CALLER)
    (package / "callee.py").write_text(CALLEE.format(1))

    def result_and_cache_hits(**variables):
        script = "from chessrank.caller import two; print(two(), len(two.stats.cache_hits))"
        env = {name: value for name, value in os.environ.items() if "NUMBA" not in name}
        line = [sys.executable, "-B", "-c", script]
        said = subprocess.check_output(line, cwd=tmp_path, env=env | variables, text=True)
        return tuple(map(int, said.split()))

    return package, result_and_cache_hits


def test_a_kernel_is_cached_until_a_callees_file_changes(small_package):
    package, run = small_package
    assert [run(), run()] == [(2, 0), (2, 1)]
    (package / "callee.py").write_text(CALLEE.format(5))
    assert run() == (6, 0)


def test_a_kernel_runs_where_no_folder_is_writable(small_package):
    package, run = small_package
    (blocker := package / "__pycache__").touch()  # a file, so that even root cannot write under it
    assert run(HOME=str(blocker), XDG_CACHE_HOME=str(blocker)) == (2, 0)


@pytest.mark.parametrize(
    ("installer", "marker", "command"),
    [
        ("pip", "pyvenv.cfg", '"/my tools/python" -m pip install'),
        ("uv", "uv-receipt.toml", 'uv pip install --python "/my tools/python"'),
        ("pip", "pipx_metadata.json", "pipx inject chessrank"),
    ],
)
def test_the_advice_suits_the_installer_and_names_no_stranger(
    tmp_path, monkeypatch, installer, marker, command
):
    (info := tmp_path / "chessrank/chessrank.dist-info").mkdir(parents=True)
    (info.parent / marker).touch()
    (info / "INSTALLER").write_text(installer + "\n")
    needs = ["numpy", 'matplotlib>=3.10; extra == "plot"', 'torch; extra == "study"']
    (info / "METADATA").write_text("".join(f"Requires-Dist: {line}\n" for line in needs))
    monkeypatch.setattr(metadata, "distributions", lambda name: [metadata.PathDistribution(info)])
    monkeypatch.setattr(sys, "prefix", str(info.parent))
    monkeypatch.setattr(sys, "executable", "/my tools/python")
    assert install_command("plot") == f'{command} "matplotlib>=3.10"'
