"""Entry points of the commands bench, tune and profile."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace

from gocell_compiler.source.suffixes import SOURCE_SUFFIXES
lazy from gocell_compiler.workspace.options import CellOptions

from ..errors import UsageError
from .frontend import Frontend
from .options import COMPILER_OPTIONS, Arguments, CommandParser, build_cell_options
from .words import split_go_arguments
lazy from ..lab.bench import run_benchmark
lazy from ..lab.experiment import Experiment
lazy from ..lab.files import open_file_workspace
lazy from ..lab.panel import TuningPanel
lazy from ..lab.profile import run_profile
lazy from ..lab.search import run_ablation, search_options
lazy from ..lab.settings import DEFAULT_LEVEL, format_options
lazy from ..lab.timing import create_progress_reporter


def run_bench_command(frontend: Frontend, arguments: Arguments) -> None:
    """Time each expression under the given options, and under each set of options that --vs adds."""
    base = _parse_options(arguments)
    settings = [(format_options(base), base)]
    for text in arguments.vs or ():
        words = shlex.split(format_options(base)) + split_go_arguments(text)
        parser = CommandParser("--vs", "", "Options to add.", (*COMPILER_OPTIONS, "--engine"))
        settings.append((text, _parse_options(parser.parse_words(words))))
    with _open_experiments(frontend, arguments) as experiments:
        frontend.display_view(
            run_benchmark(experiments, settings, arguments.seconds, arguments.go, frontend.show_status)
        )


def run_profile_command(frontend: Frontend, arguments: Arguments) -> None:
    options = _parse_options(arguments)
    with _open_experiments(frontend, arguments, at_most_one=True) as (experiment,):
        view = run_profile(experiment.compile_variant(options), arguments.seconds)
    if arguments.output:
        view.save(arguments.output)
    else:
        frontend.display_view(view)


def run_tune_command(frontend: Frontend, arguments: Arguments) -> None:
    """Open the tuning panel, or print a report for --search, --worth, a file or a terminal."""
    if arguments.search and arguments.worth:
        raise UsageError("--worth and --search cannot be combined")
    progress = create_progress_reporter("Tuning", frontend.show_status)
    options = _parse_options(arguments)
    with _open_experiments(frontend, arguments, at_most_one=True) as (experiment,):
        if arguments.search:
            frontend.display_view(search_options(experiment, options, arguments.search, progress)[1])
        elif arguments.worth or not frontend.notebook or len(arguments.operands) > 1:
            frontend.display_view(run_ablation(experiment, options, progress))
        else:
            TuningPanel(experiment, options).display_widgets()


def _parse_options(arguments: Arguments) -> CellOptions:
    """Return the codegen options in `arguments`, with DEFAULT_LEVEL if they have no level."""
    options = build_cell_options(arguments).codegen_options
    return replace(options, level=DEFAULT_LEVEL) if options.level is None else options


@contextmanager
def _open_experiments(
    frontend: Frontend, arguments: Arguments, at_most_one: bool = False
) -> Iterator[list[Experiment]]:
    """Yield an experiment for each operand, in the notebook or in the file that the first operand names."""
    codes: list[str] = arguments.operands
    notebook = None if codes[0].endswith(SOURCE_SUFFIXES) else frontend.notebook
    codes = codes if notebook else codes[1:]
    if not codes:
        raise UsageError("missing EXPR after the file")
    if at_most_one and len(codes) > 1:
        raise UsageError(f"unexpected argument {codes[1]}: quote an expression that has spaces")
    path = arguments.operands[0]
    with nullcontext(notebook.workspace) if notebook else open_file_workspace(frontend, path) as workspace:
        try:
            yield [Experiment(workspace, code, arguments.setup) for code in codes]
        finally:
            frontend.show_status("")
