"""The time that a call takes."""

import time
from collections.abc import Callable
from typing import Any


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The result, and the seconds on the clock."""
    start = time.perf_counter()
    return work(*arguments), time.perf_counter() - start


def best_time(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    """The same for the quickest of three runs."""
    return min((timed(work, *arguments) for _ in range(3)), key=lambda run: run[1])
