"""Times several variants in interleaved rounds, so that load drift affects each equally."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from .confidence import MIN_ROUNDS
from .experiment import RequestSender

_ROUNDS = 20
_MAX_CALLS = 10**9
_MAX_COUNTED_CALLS = 200  # counting allocations stops the world twice per call
_RESOLUTION = 0.01  # nanoseconds: the lower bound, for times below the clock's overhead

# Receives the completed fraction of the work. It may raise an exception to cancel the rest.
type ProgressCallback = Callable[[float], None]


class Measurement(NamedTuple):
    nanoseconds: list[float]  # of one call, in each round
    call_count: int  # in each round


def create_progress_reporter(task: str, report_status: Callable[[str], None]) -> ProgressCallback:
    """Return a callback that passes the progress of `task` to `report_status`, once per 10%."""
    report_tenth = cache(lambda tenth: report_status(f"{task}: {10 * tenth}%"))
    return lambda done: report_tenth(int(10 * done))


def calibrate_call_count(send_request: RequestSender, seconds: float) -> tuple[int, float]:
    """Return a call count that takes about `seconds`, and the time in seconds that it took."""
    calls = 1
    while True:
        elapsed = int(send_request("time", calls).split()[1]) / 1e9
        if elapsed >= 0.6 * seconds or calls == _MAX_CALLS:
            return calls, elapsed
        calls = min(max(int(calls * seconds / max(elapsed, 1e-9)), calls + 1), 100 * calls, _MAX_CALLS)


def run_interleaved(
    variants: Sequence[RequestSender], seconds: float, report_progress: ProgressCallback = lambda done: None
) -> list[Measurement]:
    """Time each of `variants` for about `seconds` in total, reversing their order in every round."""
    calibrations = [calibrate_call_count(send_request, seconds / _ROUNDS) for send_request in variants]
    rounds = max(MIN_ROUNDS, min(_ROUNDS, int(2 * seconds / max(elapsed for _, elapsed in calibrations))))
    measurements = [Measurement([], calls) for calls, _ in calibrations]
    for round_index in range(rounds):
        round_order = list(zip(variants, measurements, strict=True))
        for index, (send_request, (nanoseconds, calls)) in enumerate(
            round_order[:: -1 if round_index % 2 else 1]
        ):
            report_progress((round_index + index / len(round_order)) / rounds)
            nanoseconds.append(max(int(send_request("time", calls).split()[0]) / calls, _RESOLUTION))
    return measurements


def measure_allocations(send_request: RequestSender, measurement: Measurement) -> tuple[float, float]:
    """Return the number of objects and of bytes that one call allocates."""
    calls = min(measurement.call_count, _MAX_COUNTED_CALLS)
    objects, size = map(int, send_request("allocations", calls).split())
    return objects / calls, size / calls
