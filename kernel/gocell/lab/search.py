"""Ablation of each pass, and a randomized search for faster options."""

import random
import time
from dataclasses import replace

from gocell_compiler.passes.context import INLINE_BUDGET
from gocell_compiler.passes.registry import OPTIONAL_PASSES
from gocell_compiler.workspace.options import CellOptions

from ..views.view import View
from .confidence import estimate_ratio, is_faster
from .experiment import Experiment, ResultVerifier
from .report import Row, render_comparison
from .settings import format_options, get_enabled_passes, replace_passes
from .timing import ProgressCallback, run_interleaved

_ABLATION_SECONDS = 0.25
_COMPARISON_SECONDS = 0.1


class SearchInterrupted(KeyboardInterrupt):
    def __init__(self, best_options: CellOptions) -> None:
        self.best_options = best_options


class _TimeLimitReached(Exception):
    pass


def run_ablation(experiment: Experiment, options: CellOptions, report_progress: ProgressCallback) -> View:
    """Time `experiment` with each pass of `options` disabled in turn, and render the slowest first."""
    verifier, full = ResultVerifier(experiment), experiment.compile_variant(options)
    verifier.verify_variant(full)
    passes = get_enabled_passes(options)
    names = list(dict.fromkeys(passes))
    variants, ineffective_passes = {"all passes": full}, []
    for number, name in enumerate(names):
        report_progress(0.5 * number / len(names))
        variant = experiment.compile_variant(
            replace_passes(options, tuple(other for other in passes if other != name))
        )
        if variant.fingerprint == full.fingerprint:
            ineffective_passes.append(name)
        else:
            verifier.verify_variant(variant)
            variants[f"without {name}"] = variant
    measurements = run_interleaved(
        [variant.send_request for variant in variants.values()],
        _ABLATION_SECONDS,
        lambda done: report_progress(0.5 + done / 2),
    )
    first, *others = (
        Row(label, times.nanoseconds) for label, times in zip(variants, measurements, strict=True)
    )
    others.sort(key=lambda row: -estimate_ratio(row.nanoseconds, first.nanoseconds).value)
    notes = [f"The code is the same without: {', '.join(ineffective_passes)}"] * bool(ineffective_passes)
    return render_comparison([first, *others], notes + verifier.notes)


def search_options(
    experiment: Experiment, options: CellOptions, seconds: float, report_progress: ProgressCallback
) -> tuple[CellOptions, View]:
    """Hill-climb from `options` for `seconds`, keeping each random mutation that is significantly faster.

    Return the best options and a report. Raises SearchInterrupted.
    """
    start_time, rng = time.monotonic(), random.Random(0)
    verifier = ResultVerifier(experiment)
    start = best = experiment.compile_variant(options)
    verifier.verify_variant(start)
    tried = {start.fingerprint}

    def check_deadline(_: float = 0) -> None:
        done = (time.monotonic() - start_time) / seconds
        if done >= 1:
            raise _TimeLimitReached
        report_progress(done)

    try:
        while True:
            check_deadline()
            candidate = experiment.compile_variant(mutate_options(best.options, rng))
            if candidate.fingerprint not in tried:
                tried.add(candidate.fingerprint)
                verifier.verify_variant(candidate)
                best_times, candidate_times = run_interleaved(
                    [best.send_request, candidate.send_request], _COMPARISON_SECONDS, check_deadline
                )
                if is_faster(estimate_ratio(candidate_times.nanoseconds, best_times.nanoseconds)):
                    best = candidate
    except _TimeLimitReached:
        pass
    except KeyboardInterrupt:
        raise SearchInterrupted(best.options) from None

    # Selecting the best of many noisy comparisons is biased, so the result is measured again.
    final_variants = {"before the search": start} | ({} if best is start else {"best found": best})
    measurements = run_interleaved(
        [variant.send_request for variant in final_variants.values()], 5 * _COMPARISON_SECONDS
    )
    rows = [Row(label, times.nanoseconds) for label, times in zip(final_variants, measurements, strict=True)]
    is_improved = is_faster(estimate_ratio(rows[-1].nanoseconds, rows[0].nanoseconds))
    best_options = best.options if is_improved else options
    outcome = "The best, measured again:" if is_improved else "None was faster beyond the noise. Keep:"
    return best_options, render_comparison(
        rows, [f"Tried {len(tried) - 1} other settings. {outcome}", f"%%go {format_options(best_options)}"]
    )


def mutate_options(options: CellOptions, rng: random.Random) -> CellOptions:
    """Return `options` with one random change to the passes, the inlining budget or LLVM's settings."""
    passes, llvm = list(get_enabled_passes(options)), options.llvm
    match rng.choice(["drop", "drop", "add", "move", "budget", "vectorize", "unroll", "level"]):
        case "drop" if passes:
            dropped = rng.choice(passes)
            passes = [name for name in passes if name != dropped]
        case "move" if passes:
            moved = passes.pop(rng.randrange(len(passes)))
            passes.insert(rng.randint(0, len(passes)), moved)
        case "budget":
            options = replace(options, inline_budget=int(INLINE_BUDGET * rng.choice([0.25, 0.5, 2, 4, 8])))
        case "vectorize":
            options = replace(options, llvm=replace(llvm, vectorize=not llvm.vectorize))
        case "unroll":
            options = replace(options, llvm=replace(llvm, unroll=not llvm.unroll))
        case "level":
            options = replace(options, level=rng.choice([1, 2, 3]))
        case _:
            passes.insert(rng.randint(0, len(passes)), rng.choice(list(OPTIONAL_PASSES)))
    return replace_passes(options, tuple(passes))
