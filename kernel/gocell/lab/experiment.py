"""Compiles the measured code under any options, and runs it on the notebook's variables."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from pathlib import Path

from gocell_compiler.abi.display_names import remove_tags
from gocell_compiler.cache import compute_digest
from gocell_compiler.support.errors import GocellError
from gocell_compiler.worker.streams import Streams
from gocell_compiler.workspace.options import CellOptions
from gocell_compiler.workspace.results import CellError
from gocell_compiler.workspace.tools.benchmark_builds import BenchmarkBuild, compile_benchmark, run_benchmark
from gocell_compiler.workspace.workspace import Workspace

from ..views.text import truncate_text
from .harness import make_harness
from .settings import format_options, get_enabled_passes, replace_passes

_UNOPTIMIZED = CellOptions(level=0)
UNREPEATABLE_NOTE = (
    "gives another result each time, so results were not compared. --setup can reset its input."
)

type RequestSender = Callable[[str, int], str]  # runs a request of package gocell/lab, and returns its reply


def excerpt_difference(expected: str, actual: str) -> list[str]:
    """Return a short excerpt of each text, from a little before their first difference."""
    pairs = enumerate(zip_longest(expected, actual))
    start = max(next((index for index, (a, b) in pairs if a != b), 0) - 30, 0)
    return [truncate_text(("…" if start else "") + text[start:], 100) for text in (expected, actual)]


class MeasuredCodePanic(GocellError):
    """The measured code panicked."""

    pass


class WrongResultError(GocellError):
    """An optimization changed the result of the measured code."""

    pass


@dataclass
class Variant:
    """An experiment, compiled under one set of options."""

    experiment: Experiment
    options: CellOptions
    trial: BenchmarkBuild

    @cached_property
    def fingerprint(self) -> str:
        """A digest that is equal for variants with the same machine code."""
        texts = (remove_tags(text) for text in self.trial.artifacts.ir)
        return compute_digest(repr((self.options.level, self.options.llvm)), *texts)

    def send_request(self, mode: str, count: int) -> str:
        """Run `count` calls in `mode` (time, allocations, profile or result), and return the reply."""
        with self.experiment.write_request(mode, count) as read_reply:
            error = self.experiment.run_build(self.trial)
            while error and error.kind == "compile":  # a cell has invalidated the build
                self.trial = self.experiment.compile_variant(self.options).trial
                error = self.experiment.run_build(self.trial)
            if error and error.kind == "interrupt":
                raise KeyboardInterrupt
            if error and error.kind == "died":
                raise GocellError(f"under {format_options(self.options)}, {error.message}")
            if error:
                raise MeasuredCodePanic(error.message)
            return read_reply()

    def describe_result(self) -> str:
        """Call the code once, and return the description of its result or the first line of its panic."""
        try:
            return self.send_request("result", 1)
        except MeasuredCodePanic as panic:
            return str(panic).partition("\n")[0]


class Experiment:
    """The measured code with its harness, and the file through which requests and replies pass."""

    def __init__(self, workspace: Workspace, code: str, setup: str = "") -> None:
        self.workspace = workspace
        self.code, self.setup = code, setup
        self.harness = make_harness(workspace, code, setup)
        self._temporary_directory = tempfile.TemporaryDirectory(
            prefix="gocell-lab-"
        )  # removed with this object
        self.directory = Path(self._temporary_directory.name)
        self.request_path = self.directory / "request"
        self.has_printed = False

    def run_build(self, trial: BenchmarkBuild) -> CellError | None:
        """Run a compiled harness, discarding its output."""

        def discard_output(_text: str) -> None:
            self.has_printed = True

        return run_benchmark(self.workspace, trial, Streams(discard_output, discard_output))

    def compile_variant(self, options: CellOptions) -> Variant:
        return Variant(
            self,
            options,
            compile_benchmark(self.workspace, self.harness.format_cell(self.request_path), options),
        )

    @contextmanager
    def write_request(self, mode: str, count: int) -> Iterator[Callable[[], str]]:
        """Write a request to `request_path`, and yield a function that reads the reply from the same file."""
        request = f"{mode} {count}"
        self.request_path.write_text(request)

        def read_reply() -> str:
            text = self.request_path.read_text(errors="replace")
            if text == request:
                raise GocellError(f"{self.code} exits, so it cannot be measured")
            return text

        yield read_reply


class ResultVerifier:
    """Compares the results of variants with the result of unoptimized code."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._reference = experiment.compile_variant(_UNOPTIMIZED)
        self.is_repeatable = self._reference.describe_result() == self._reference.describe_result()

    @property
    def notes(self) -> list[str]:
        return [] if self.is_repeatable else [f"{self.experiment.code} {UNREPEATABLE_NOTE}"]

    def verify_variant(self, variant: Variant) -> None:
        """Raise WrongResultError, naming the first faulty pass, if the result of `variant` differs."""
        if not (difference := self._describe_difference(variant)):
            return
        passes = get_enabled_passes(variant.options)
        faulty_step = "LLVM"
        for count in range(len(passes) + 1):
            if self._describe_difference(
                self.experiment.compile_variant(replace_passes(variant.options, passes[:count]))
            ):
                faulty_step = (
                    f"pass {passes[count - 1]} (step {count} of {len(passes)})" if count else faulty_step
                )
                break
        raise WrongResultError(f"{faulty_step} changes the result of {self.experiment.code}\n{difference}")

    def _describe_difference(self, variant: Variant) -> str:
        """Return excerpts of the reference result and that of `variant`, or "" if equal or not repeatable."""
        if not self.is_repeatable:
            return ""
        expected, actual = (
            self._reference.describe_result(),
            variant.describe_result(),
        )  # Not cached, since a cell may have changed the variables.
        if actual == expected:
            return ""
        shown = excerpt_difference(*(text.strip().replace("\n", ", ") for text in (expected, actual)))
        return f"  unoptimized: {shown[0]}\n  optimized:   {shown[1]}"
