"""Compiles statements with the lab's options and runs them, without affecting the notebook's own code."""

from dataclasses import dataclass, replace

from ...driver.artifacts import Artifacts
from ...driver.timings import Timings
from ...source.files import SourceFile
from ...worker.client import WorkerDiedError
from ...worker.streams import Streams
from ..codegen.references import SymbolReference
from ..execution.interrupts import check_cancelled, handle_interrupts
from ..executor import attach_streams, forward_interrupts, replace_dead_worker
from ..options import DEFAULT_OPTIONS, CellOptions, CompileMode
from ..request import CompileRequest
from ..results import CellError, make_cell_error
from ..state import NotebookState
from ..transaction import CellTransaction
from ..workspace import STANDARD_STREAMS, Workspace, lock_workspace


@dataclass(frozen=True, slots=True)
class BenchmarkBuild:
    """Statements and all the notebook functions that they reach, compiled with one set of options."""

    artifacts: Artifacts
    timings: Timings
    object: bytes
    references: list[SymbolReference]
    entry_symbols: list[str]
    imports: list[str]
    state: NotebookState
    history_length: int

    def is_current(self, workspace: Workspace) -> bool:
        """Return whether this build can still run: `workspace` has had no cell or reset since."""
        return self.state is workspace.state and self.history_length == len(self.state.history)


@lock_workspace
def compile_benchmark(
    workspace: Workspace, code: str, options: CellOptions = DEFAULT_OPTIONS
) -> BenchmarkBuild:
    """Compile `code` and every notebook function that it reaches with `options`, for this build alone."""
    source, state = SourceFile("lab", code), workspace.state
    attach_streams(state)
    # Descriptors and generic instances must be defined by an object that stays linked.
    with CellTransaction(state, CompileRequest(source, CompileMode.TRANSIENT)) as transaction:
        compiled = transaction.compile_cell()
        with handle_interrupts(lambda: None):
            transaction.commit(compiled)
    with CellTransaction(state, CompileRequest(source, CompileMode.BENCHMARK, options)) as transaction:
        compiled = transaction.compile_cell()
    artifacts = transaction.artifacts
    assert artifacts and compiled.code
    files = (function.origin.file for function in artifacts.functions)
    artifacts.sources = list(dict.fromkeys([source, *(file for file in files if file and file.text)]))
    return BenchmarkBuild(
        artifacts,
        transaction.timings,
        compiled.code.object.to_bytes(),
        compiled.code.references,
        compiled.entry_points.symbols,
        list(compiled.changes.imported),
        state,
        len(state.history),
    )


@lock_workspace
def run_benchmark(
    workspace: Workspace, build: BenchmarkBuild, streams: Streams = STANDARD_STREAMS
) -> CellError | None:
    """Link and run `build`. Each run has new addresses, which averages out the effects of code alignment.

    `streams` gets only the output of the build's own goroutines.
    """
    state = workspace.state
    supervisor = state.supervisor
    cell_streams = supervisor.worker.streams
    try:
        attach_streams(state)
        supervisor.worker.streams = replace(streams, background=cell_streams.get_background())
        if not build.is_current(workspace):
            return CellError("compile", "the notebook has changed since this was compiled")
        with forward_interrupts(state):
            check_cancelled()
            job_result = supervisor.run_temporary_object(
                build.object, build.references, build.entry_symbols, build.imports
            )
    except WorkerDiedError as death:
        return CellError("died", replace_dead_worker(state, str(death)))
    finally:
        supervisor.worker.streams = cell_streams
    return make_cell_error(job_result, state.sources)
