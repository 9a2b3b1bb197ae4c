import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """Look up a file or folder under CHESSRANK_DATA, and skip the test when it is absent."""

    def find(name):
        root = os.environ.get("CHESSRANK_DATA")
        if not root or not (Path(root) / name).exists():
            pytest.skip(f"needs {name} under the folder that CHESSRANK_DATA names")
        return (Path(root) / name).resolve()

    return find
