"""The latency of completion and documentation, and the time to pass arrays between Python and Go."""

from collections.abc import Callable
from functools import partial

from tests.benchmarks.programs import PROGRAMS
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)
from tests.support.jupyter import Kernel


def benchmark_editor_requests(rounds: int) -> None:
    print_heading("Help while typing", "Request", "Time (ms)")
    program = PROGRAMS[-1].read_text()
    with Kernel() as kernel:

        def send_request(request: Callable[[str], str], code: str) -> None:
            reply = kernel.wait_for_reply(request(code))
            assert reply.get("matches") or reply.get("found")

        complete, inspect = kernel.client.complete, kernel.client.inspect
        for name, request, code in [
            ("a name", complete, "strc"),
            ("a package's member", complete, "strings.To"),
            ("a method, below a 100-line program", complete, f"{program}func f(b *strings.Builder) {{ b.W"),
            ("documentation", inspect, "strings.Repeat("),
        ]:
            print_row(
                name,
                *map(
                    format_milliseconds,
                    run_interleaved(rounds, partial(measure_seconds, send_request, request, code)),
                ),
            )


def benchmark_array_transfer(rounds: int) -> None:
    """Time whole cells, minus the time of an empty cell.

    The minimum of the rounds is used, since page faults in a virtual machine vary widely in cost.
    """
    print_heading("An array of 100 MB", "Way", "Time (ms)", "A NumPy copy (ms)", "Ratio")
    with Kernel("python3") as kernel:
        kernel.run_checked("import numpy\na = numpy.random.random(12_500_000)")
        for option in ("-i", "-o"):
            cells = ["pass", "b = a.copy()", f"%%go {option} a\n// only that"]
            measurements = (partial(measure_seconds, kernel.run_checked, cell) for cell in cells)
            empty, copy, transfer = run_interleaved(rounds, *measurements, summary=min)
            copy, transfer = copy - empty, transfer - empty
            print_row(
                option, format_milliseconds(transfer), format_milliseconds(copy), f"{transfer / copy:.2f}"
            )
