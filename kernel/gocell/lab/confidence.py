"""Distribution-free statistics for timings: medians, with confidence intervals from order statistics."""

from collections.abc import Sequence
from math import comb
from statistics import median
from typing import NamedTuple

MIN_ROUNDS = 8  # fewer samples cannot give a 99% interval
_MIN_SIGNIFICANT_RATIO = 1.02  # code alignment alone can change the speed by this ratio


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def estimate_median(samples: Sequence[float], confidence: float = 0.95) -> Estimate:
    """Return the median of `samples` and its `confidence` interval.

    The number of samples below the true median is binomial with p = 1/2, which gives the bounds' ranks.
    """
    ordered, sample_count = sorted(samples), len(samples)
    rank, tail_probability = 0, 1 / 2**sample_count
    while (
        2 * (tail_probability := tail_probability + comb(sample_count, rank + 1) / 2**sample_count)
        <= 1 - confidence
    ):
        rank += 1
    return Estimate(median(ordered), ordered[rank], ordered[sample_count - 1 - rank])


def estimate_ratio(times: Sequence[float], baseline: Sequence[float]) -> Estimate:
    """Estimate `times` / `baseline` from per-round ratios, so that drift in machine load cancels out."""
    return estimate_median([time / base for time, base in zip(times, baseline, strict=True)], 0.99)


def is_faster(relative: Estimate) -> bool:
    return relative.high < 1 / _MIN_SIGNIFICANT_RATIO


def is_slower(relative: Estimate) -> bool:
    return relative.low > _MIN_SIGNIFICANT_RATIO


def describe_ratio(relative: Estimate) -> str:
    if is_faster(relative):
        return f"{1 / relative.value:.2f}x faster"
    return f"{relative.value:.2f}x slower" if is_slower(relative) else "no difference (within the noise)"


def format_duration(nanoseconds: float) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("µs", 1e3)):
        if nanoseconds >= 0.9995 * size:
            return f"{nanoseconds / size:.3g} {unit}"
    return f"{nanoseconds:.3g} ns"
