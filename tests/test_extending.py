"""The model in the guide to extending meets the contract that the guide cites."""

import os
import re
import subprocess
import sys
from pathlib import Path

from chessrank.batch.notebooks import PROJECT, notebook_code, read_notebook

REGISTER = """
from chessrank.models.registry import MODELS
MODELS["performance"] = "guide_model:Performance"
"""


def test_the_guides_model_passes_the_contract(tmp_path):
    code = notebook_code(read_notebook(PROJECT / "nbs/guides/extend.ipynb"))
    last = next(n for n, cell in enumerate(code) if "class Performance" in cell)
    (tmp_path / "guide_model.py").write_text("\n".join([*code[: last + 1], REGISTER]))
    line = [sys.executable, "-m", "pytest", "-q", "--tb=short", "-p", "guide_model"]
    line += [
        "-p",
        "no:cacheprovider",
        "-k",
        "performance",
        Path(__file__).with_name("test_contract.py"),
    ]
    env = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), str(PROJECT)])}
    ran = subprocess.run(line, env=env, capture_output=True, text=True)
    assert ran.returncode == 0 and int(re.search(r"(\d+) passed", ran.stdout)[1]) > 20, ran.stdout
