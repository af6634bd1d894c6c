"""The bench command: times each expression under each set of options."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack

from gocell_compiler.workspace.options import CellOptions

from ..views.view import View
from .equivalence import compare_results, compare_with_go
from .experiment import Experiment, RequestSender, ResultVerifier
from .go_reference import start_go_program
from .report import Row, render_comparison
from .timing import create_progress_reporter, measure_allocations, run_interleaved


def run_benchmark(
    experiments: Sequence[Experiment],
    settings: Sequence[tuple[str, CellOptions]],
    seconds: float,
    with_go: bool,
    report_status: Callable[[str], None],
) -> View:
    """Time each of `experiments` under each labelled entry of `settings`, for `seconds` per row.

    If `with_go`, each experiment also gets a row for the program that Go's compiler builds.
    """
    variants: list[tuple[str, RequestSender, bool]] = []
    all_builds = []
    for experiment in experiments:
        report_status(f"Compiling {experiment.code}")
        all_builds.append([experiment.compile_variant(options) for _, options in settings])
    differing, notes = compare_results([builds[0] for builds in all_builds])
    with ExitStack() as processes:
        for experiment, builds in zip(experiments, all_builds, strict=True):
            if len(builds) > 1 or builds[0].options.custom_passes:
                verifier = ResultVerifier(experiment)
                for build in builds:
                    verifier.verify_variant(build)
                notes += verifier.notes
            for (label, _), build in zip(settings, builds, strict=True):
                variants.append((f"{experiment.code}  {label}", build.send_request, experiment in differing))
            if with_go:
                report_status(f"Building {experiment.code} with Go")
                send_request = processes.enter_context(start_go_program(builds[0]))
                go_differs, go_notes = compare_with_go(builds[0], send_request)
                notes += go_notes
                variants.append(
                    (f"{experiment.code}  go build", send_request, go_differs or experiment in differing)
                )

        measurements = run_interleaved(
            [send_request for _, send_request, _ in variants],
            seconds,
            create_progress_reporter("Timing", report_status),
        )
        rows = [
            Row(label, times.nanoseconds, measure_allocations(send_request, times), has_different_result)
            for (label, send_request, has_different_result), times in zip(variants, measurements, strict=True)
        ]
    if any(experiment.has_printed for experiment in experiments):
        notes.append("What the measured code printed is not shown.")
    return render_comparison(rows, list(dict.fromkeys(notes)))
