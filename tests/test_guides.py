"""A guide that works in a scratch folder survives a second Run All in one kernel."""

import subprocess
import sys

import pytest

from chessrank.batch.notebooks import PROJECT

# Only the cells up to the move into that folder are run: on a second pass they start in the
# first pass's folder, where no relative path leads to the project.
TWICE = """
import json, os
from pathlib import Path
from IPython import InteractiveShell

shell, home, checked = InteractiveShell.instance(), Path.cwd(), []
for guide in sorted(home.glob("[a-z]*.ipynb")):
    cells = json.loads(guide.read_bytes())["cells"]
    code = ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    moves = [place for place, source in enumerate(code) if "%run _shell" in source]
    if not moves:
        continue
    os.chdir(home)
    shell.reset()
    for _ in range(2):
        for source in code[: moves[0] + 1]:
            shell.run_cell(source).raise_error()
        assert os.listdir() == ["_shell.ipynb"], f"{guide.name} has no fresh folder"
        Path("written by this pass").touch()
        paths = [value for value in shell.user_ns.values() if isinstance(value, Path)]
        assert all(path.exists() for path in paths), f"{guide.name} has lost one of {paths}"
    checked.append(guide.stem)
print(*checked)
"""


@pytest.mark.long
def test_a_second_run_finds_the_projects_files_and_a_fresh_folder():
    command = [sys.executable, "-c", TWICE]
    ran = subprocess.run(command, cwd=PROJECT / "nbs/guides", capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert {"club", "engines", "odds"} <= set(ran.stdout.split())
