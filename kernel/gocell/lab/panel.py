"""The tune command's panel: enables and reorders passes, and shows the resulting code and its speed.

Each job compiles and measures on its own thread, so the controls stay responsive. A newer job cancels it.
"""

import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace
from functools import partial

import ipywidgets as widgets
from IPython.core.interactiveshell import InteractiveShell

from gocell_compiler.passes.context import INLINE_BUDGET
from gocell_compiler.passes.registry import OPTIONAL_PASSES
from gocell_compiler.ssa.ir import Function
from gocell_compiler.ssa.printer import format_function
from gocell_compiler.workspace.execution.interrupts import CancelScope, check_cancelled
from gocell_compiler.workspace.options import CellOptions

from ..errors import format_failure
from ..views.control_flow import diff_ssa
from ..views.listing import Style, make_line, render_html, render_panes
from ..views.machine import render_assembly
from ..views.markup import Markup, render_markup
from ..views.selection import get_declared_name, select_functions
from ..views.snapshots import Snapshot
from ..views.view import View, ViewOptions
from .experiment import Experiment, ResultVerifier, Variant
from .harness import SOURCE_NAME
from .registry import get_user_passes
from .report import Row, render_comparison
from .search import SearchInterrupted, run_ablation, search_options
from .settings import format_options, get_enabled_passes, replace_passes
from .timing import ProgressCallback, run_interleaved

_TIMING_SECONDS = 0.2
_FIRST_RESULT_TIMEOUT = 2  # seconds
_PANE_LAYOUT = {"height": "430px", "overflow": "auto"}


class TuningPanel:
    """Compares the controls' options with `initial_options`, on the notebook's current declarations."""

    def __init__(self, experiment: Experiment, options: CellOptions) -> None:
        self.experiment = experiment
        self.initial_options = options
        self.job: Future[None] | None = None
        self._scope = CancelScope()  # the latest job's
        self._is_loading = False
        self._build_baseline()
        self._compared_options: CellOptions | None = None  # None forces the next job to compare again
        self._pending_panes: list[widgets.HTML] = []  # those that do not yet show `_compared_options`

        self.switches: list[widgets.Checkbox] = []  # one for each step, in order
        self.steps = widgets.VBox(layout={**_PANE_LAYOUT, "min_width": "230px"})
        self.level = widgets.Dropdown(options=range(4), description="LLVM level", layout={"width": "150px"})
        self.budget = widgets.BoundedIntText(
            max=10**6, step=10, description="inlining", layout={"width": "170px"}
        )
        self.llvm, self.vectorize, self.unroll = map(
            _create_checkbox, ("LLVM's passes", "vectorize", "unroll")
        )
        self.seconds = widgets.BoundedFloatText(
            10, min=1, max=3600, description="seconds", layout={"width": "160px"}
        )
        self.progress = widgets.FloatProgress(max=1)
        self.command_line, self.notice, self.summary, self.results = (widgets.HTML() for _ in range(4))
        self.diff, self.assembly = widgets.HTML(), widgets.HTML()
        self.snapshot = Snapshot(self._render_snapshot())
        self.tabs = widgets.Tab(
            [widgets.Box([pane], layout=_PANE_LAYOUT) for pane in (self.diff, self.assembly)],
            titles=["SSA diff", "Assembly"],
            layout={"flex": "1", "min_width": "0"},
        )
        self._load_options(options)
        for control in (self.level, self.budget, self.llvm, self.vectorize, self.unroll):
            control.observe(self._on_change, "value")
        self.refresh_comparison()

    def display_widgets(self) -> None:
        buttons = [
            _create_button("Measure again", self.measure_again),
            _create_button("Worth of each pass", self.measure_ablation),
            _create_button("Search", self.start_search),
            self.seconds,
            _create_button("Cancel", self.cancel_job),
            self.progress,
        ]
        rows = [
            widgets.HBox([self.level, self.budget, self.llvm, self.vectorize, self.unroll]),
            widgets.HBox([self.steps, self.tabs]),
            widgets.HBox(buttons),  # above all that changes its height, so that Cancel does not move
            self.command_line,
            self.notice,
            self.summary,
            self.results,
        ]
        self.snapshot.display_with(widgets.VBox(rows))
        InteractiveShell.instance().events.register("post_run_cell", self._report_redeclarations)
        # A client that runs a notebook in batch, such as nbconvert, ignores updates after the cell has ended.
        wait([self.job] if self.job else [], _FIRST_RESULT_TIMEOUT)

    def _render_snapshot(self) -> View:
        panes = render_panes({"SSA diff": Markup(self.diff.value), "Assembly": Markup(self.assembly.value)})
        labels = (self.command_line, self.notice, self.summary, self.results)
        rows = [t"<div>{Markup(label.value)}</div>" for label in labels]
        text = f"The panel that tunes {self.experiment.code}. Run this cell to use it."
        return View(text, render_markup(t"{panes}{rows}"))

    def _report_redeclarations(self, _cell_result: object) -> None:
        """Show a notice if a measured declaration changed. Measuring again here would disturb later cells."""
        lookup = self.experiment.workspace.lookup_object
        if names := [name for name, declared in self._declarations.items() if lookup(name) is not declared]:
            text = (
                f"{', '.join(names)} changed after this was measured. Measure again to see the current code."
            )
            self.notice.value = _render_message(text, "bad")
            self.snapshot.update(self._render_snapshot())

    # Controls

    @property
    def options(self) -> CellOptions:
        start = self.initial_options
        llvm_passes = (start.llvm.passes or None) if self.llvm.value else ()
        llvm = replace(
            start.llvm, vectorize=self.vectorize.value, unroll=self.unroll.value, passes=llvm_passes
        )
        budget = None if self.budget.value == INLINE_BUDGET else self.budget.value
        custom = tuple(get_user_passes().values())
        options = replace(
            start, level=self.level.value, llvm=llvm, inline_budget=budget, custom_passes=custom
        )
        return replace_passes(options, tuple(switch.description for switch in self.switches if switch.value))

    def _load_options(self, options: CellOptions) -> None:
        """Set the controls to `options`, without starting a job."""
        self._is_loading = True
        self.level.value = options.level
        self.budget.value = INLINE_BUDGET if options.inline_budget is None else options.inline_budget
        self.llvm.value = options.llvm.passes != ()
        self.vectorize.value, self.unroll.value = options.llvm.vectorize, options.llvm.unroll
        self._is_loading = False

        known, passes = OPTIONAL_PASSES | get_user_passes(), get_enabled_passes(options)
        names = [*passes, *(name for name in known if name not in passes)]
        self.switches = [_create_checkbox(name, name in passes, known[name].description) for name in names]
        rows = []
        for switch in self.switches:
            switch.observe(self._on_change, "value")
            arrows = [
                _create_button(arrow, partial(self.move_pass, switch, step), "38px")
                for arrow, step in (("↑", -1), ("↓", 1))
            ]
            rows.append(widgets.HBox([*arrows, switch], layout={"flex": "none"}))
        self.steps.children = rows

    def move_pass(self, switch: widgets.Checkbox, step: int) -> None:
        """Move the row of `switch` by `step` positions in the pass order."""
        index, rows = self.switches.index(switch), list(self.steps.children)
        if 0 <= index + step < len(rows):
            for items in (self.switches, rows):
                items.insert(index + step, items.pop(index))
            self.steps.children = rows
            self.refresh_comparison()

    def _on_change(self, _change: object) -> None:
        if not self._is_loading:
            self.refresh_comparison()

    # Jobs

    def refresh_comparison(self) -> None:
        self._start_job(None)

    def measure_again(self) -> None:
        self._start_job(None, is_forced=True)

    def measure_ablation(self) -> None:
        """Start a job that measures the effect of disabling each pass."""

        def show_ablation(options: CellOptions, report_progress: ProgressCallback) -> None:
            view = run_ablation(self.experiment, options, report_progress)
            self.results.value = _render_message(f"Each pass of {format_options(options)}", "heading") + str(
                view.html
            )

        self._start_job(show_ablation)

    def start_search(self) -> None:
        def run_search(options: CellOptions, report_progress: ProgressCallback) -> None:
            heading = _render_message(f"Search from {format_options(options)}", "heading")
            try:
                winner, view = search_options(self.experiment, options, self.seconds.value, report_progress)
            except SearchInterrupted as interrupt:
                text = f"Cancelled. The best so far:\n%%go {format_options(interrupt.best_options)}"
                self.results.value = heading + _render_message(text, "faint")
                raise
            self.results.value = heading + str(view.html)
            if not self._is_superseded(report_progress):
                self._load_options(winner)
                self._compare_options(winner, report_progress)

        self._start_job(run_search)

    def cancel_job(self) -> None:
        self._scope.request_cancellation()

    def _is_superseded(self, report_progress: ProgressCallback) -> bool:
        """Return whether a newer job has replaced the one that owns `report_progress`."""
        return report_progress is not self._latest_progress

    def _start_job(
        self, work: Callable[[CellOptions, ProgressCallback], None] | None, is_forced: bool = False
    ) -> None:
        """Start a job that updates the comparison if it is outdated or `is_forced`, and then calls `work`."""
        previous_scope, options = self._scope, self.options
        scope = self._scope = CancelScope()
        earlier_jobs = [self.job] if self.job else []
        job = self.job = Future()

        def report_progress(done: float) -> None:
            check_cancelled()
            self.progress.value = done

        def run_job() -> None:
            try:
                with scope:
                    wait(earlier_jobs)
                    if is_forced or not self._shows_comparison(options):
                        self._compare_options(options, report_progress)
                    if work:
                        work(options, report_progress)
            except KeyboardInterrupt:
                if not self._is_superseded(report_progress):
                    self._fill_pending_panes(_render_message("Cancelled before this was measured.", "faint"))
            except Exception as error:
                message = _render_message(format_failure(error, excerpts=True), "bad")
                if not self._pending_panes:
                    self.results.value = message
                self._fill_pending_panes(message)
            self.progress.value = 0
            self.snapshot.update(self._render_snapshot())
            job.set_result(None)

        self._latest_progress: ProgressCallback = report_progress
        previous_scope.request_cancellation()
        threading.Thread(target=run_job, daemon=True).start()  # an executor would delay the kernel's exit

    def _fill_pending_panes(self, html: str) -> None:
        """Set each pane that still shows other options or older code to `html`."""
        for pane in self._pending_panes:
            pane.value = html

    def _shows_comparison(self, options: CellOptions) -> bool:
        """Return whether all panes show the comparison for `options` and the current declarations."""
        is_current = self._baseline.trial.is_current(self.experiment.workspace)
        return is_current and options == self._compared_options and not self._pending_panes

    def _build_baseline(self) -> None:
        """Compile the notebook's current code with `initial_options`."""
        baseline = self._build_for_ssa(self.initial_options)
        functions = select_functions(baseline.trial.artifacts, ViewOptions())
        names = [*re.findall(r"\w+", self.experiment.code), *map(get_declared_name, functions)]
        lookup = self.experiment.workspace.lookup_object
        self._declarations = {name: declared for name in names if (declared := lookup(name))}
        self._baseline, self._baseline_text = baseline, _format_ssa(baseline)

    def _build_for_ssa(self, options: CellOptions) -> Variant:
        """Compile with the SSA passes of `options` and no LLVM optimization, since only the SSA is needed."""
        llvm = replace(options.llvm, passes=())
        return self.experiment.compile_variant(
            replace(options, level=0, passes=get_enabled_passes(options), llvm=llvm)
        )

    def _compare_options(self, options: CellOptions, report_progress: ProgressCallback) -> None:
        """Compare `options` with the initial ones, filling each pane as soon as its content is known."""
        self._compared_options, self._pending_panes = options, [self.diff, self.assembly, self.summary]
        self.command_line.value = _render_message(f"%%go {format_options(options)}", "heading")
        self.summary.value = _render_message("measuring…", "faint")
        if self.notice.value:
            self.notice.value = self.results.value = ""
        report_progress(0)
        if not self._baseline.trial.is_current(self.experiment.workspace):
            old = self.experiment  # its harness has the previous types of the parameters and results
            self.experiment = Experiment(old.workspace, old.code, old.setup)
            self._build_baseline()
        text = _format_ssa(self._build_for_ssa(options))
        unchanged = [make_line("The same as at the start:", "faint"), *map(make_line, text)]
        self._complete_pane(self.diff, render_html(list(diff_ssa(self._baseline_text, text)) or unchanged))

        report_progress(0)
        variant = self.experiment.compile_variant(options)
        self._complete_pane(self.assembly, _render_assembly(variant).html)
        self.snapshot.update(self._render_snapshot())

        report_progress(0)
        variants = {"at the start": variant}
        if options != self.initial_options:
            variants = {"at the start": self.experiment.compile_variant(self.initial_options), "now": variant}
        verifier = ResultVerifier(self.experiment)
        verifier.verify_variant(variant)
        measurements = run_interleaved(
            [each.send_request for each in variants.values()], _TIMING_SECONDS, report_progress
        )
        rows = [Row(label, times.nanoseconds) for label, times in zip(variants, measurements, strict=True)]
        notes = [f"{label}: {_describe_compile_cost(each)}" for label, each in variants.items()]
        notes.insert(0, f"The options at the start are the command's: {format_options(self.initial_options)}")
        self._complete_pane(self.summary, render_comparison(rows, notes + verifier.notes).html)

    def _complete_pane(self, pane: widgets.HTML, html: str | None) -> None:
        pane.value = html
        self._pending_panes.remove(pane)


def _render_message(text: str, style: Style) -> str:
    return render_html([make_line(each, style) for each in text.splitlines()])


def _is_harness(function: Function) -> bool:
    return not function.origin.file or function.origin.file.name == SOURCE_NAME


def _sort_functions(variant: Variant) -> list[Function]:
    """Return first the functions that the expression names, then the notebook's others, then the harness."""
    words = set(re.findall(r"\w+", variant.experiment.code))
    return sorted(
        select_functions(variant.trial.artifacts, ViewOptions()),
        key=lambda function: (_is_harness(function), get_declared_name(function).split(".")[-1] not in words),
    )


def _render_assembly(variant: Variant) -> View:
    """Return the assembly of `variant`, without the generated source of the harness."""
    artifacts = variant.trial.artifacts
    sources = [source for source in artifacts.sources if source.name != SOURCE_NAME]
    return render_assembly(replace(artifacts, sources=sources), _sort_functions(variant), ViewOptions())


def _format_ssa(variant: Variant) -> list[str]:
    """Return the SSA lines of the notebook's functions, or of the harness if there are none."""
    functions = _sort_functions(variant)
    own = [function for function in functions if not _is_harness(function)]
    return [text for function in own or functions for text in format_function(function).split("\n")]


def _describe_compile_cost(variant: Variant) -> str:
    artifacts, seconds = variant.trial.artifacts, variant.trial.timings.seconds
    assert artifacts.object
    ours, llvm = (f"{1000 * seconds.get(stage, 0):.0f} ms" for stage in ("passes", "llvm"))
    code_size = artifacts.object.get_segment_sizes()["text"]
    return f"{code_size:,} bytes of code, {ours} in our passes, {llvm} in LLVM"


def _create_checkbox(name: str, value: bool = False, tooltip: str = "") -> widgets.Checkbox:
    return widgets.Checkbox(value, description=name, tooltip=tooltip, indent=False, layout={"width": "125px"})


def _create_button(label: str, action: Callable[[], None], width: str = "auto") -> widgets.Button:
    button = widgets.Button(description=label, layout={"width": width, "flex": "none"})
    button.on_click(lambda _: action())
    return button
