"""Put the study into the wheel: its notebooks, settings.ini and the site's files.

Everything else about the package is in pyproject.toml.
"""

import json
import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py

STUDY = ["settings.ini", "_quarto.yml", "nbs/site/*.*", "nbs/study/*.ipynb"]


def without_outputs(content: bytes) -> bytes:
    notebook = json.loads(content)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1).encode()


class BuildWithStudy(build_py):
    """Copies the study to chessrank/_project. An editable install reads the checkout instead."""

    def files(self) -> list[Path]:
        return sorted(path for pattern in STUDY for path in Path().glob(pattern))

    def get_source_files(self) -> list[str]:
        """What a source distribution must hold."""
        return [*super().get_source_files(), *map(str, self.files())]

    def run(self) -> None:
        super().run()
        if self.editable_mode:
            return
        project = Path(self.build_lib, "chessrank", "_project")
        shutil.rmtree(project, ignore_errors=True)  # an earlier build may hold renamed chapters
        for path in self.files():
            content = path.read_bytes()
            (project / path).parent.mkdir(parents=True, exist_ok=True)
            (project / path).write_bytes(
                without_outputs(content) if path.suffix == ".ipynb" else content
            )


setup(cmdclass={"build_py": BuildWithStudy})
