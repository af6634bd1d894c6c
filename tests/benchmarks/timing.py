"""Interleaved timing, so that load drift affects each side equally, and Markdown table output."""

import time
from collections.abc import Callable
from statistics import median


def measure_seconds(action: Callable[..., object], *args: object) -> float:
    start = time.perf_counter()
    action(*args)
    return time.perf_counter() - start


def run_interleaved(rounds: int, *measurements: Callable[[], float], summary=median) -> list[float]:
    """Return the `summary` of the seconds that each of `measurements` returns, after one warm-up round."""
    samples = [[measure() for measure in measurements] for _ in range(rounds + 1)]
    return [summary(column) for column in zip(*samples[1:], strict=True)]


def print_row(*cells: object) -> None:
    """Print `cells` as a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n## {title}\n")
    print_row(*columns)
    print_row(*("---" for _ in columns))


def format_milliseconds(duration: float) -> str:
    return f"{duration * 1000:.1f}"
