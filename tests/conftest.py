import os
import shutil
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


@pytest.fixture(scope="module")
def browser():
    """The Chromium on the path, driven by Playwright. The test is skipped without one."""
    from playwright.sync_api import sync_playwright

    found = filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"]))
    if not (program := next(found, None)):
        pytest.skip("needs Chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)
