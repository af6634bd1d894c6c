"""Drives a request from its transaction to its result, and repairs the notebook after a failed run."""

from collections import ChainMap
from collections.abc import Callable, Sequence

from ..abi.mangling import get_object_symbol
from ..driver.artifacts import Artifacts
from ..driver.timings import Timings
from ..support.errors import GocellError
from ..worker.client import WorkerDiedError
from ..worker.protocol import JobKind, Outcome
from ..worker.streams import Streams
from .execution.interrupts import CancelScope, check_cancelled, handle_interrupts
from .request import CompileRequest, make_edit_request
from .results import INTERRUPTED, CellError, CellResult, convert_exception, make_cell_error
from .semantic.declarations import DeclarationEdit, DeclarationError
from .semantic.retyped_variables import RetypedVariable, restore_variables
from .state import NotebookState
from .transaction import CellTransaction, CompiledCell

_LOST_WITH_WORKER = "its value was lost when the worker died, so declare it again"
_LOST_WITH_PROGRAM = "its value was lost when its program's process died, so declare it again"


def execute_request(
    state: NotebookState,
    request: CompileRequest,
    streams: Streams,
    on_compiled: Callable[[Artifacts], None] | None,
) -> CellResult:
    """Compile, commit and run `request`. Report errors, interrupts and a dead worker in the result."""
    transaction = CellTransaction(state, request)
    result = CellResult(None, None, transaction.timings, transaction.artifacts)
    try:
        attach_streams(state, streams)
        with transaction:
            try:
                compiled = transaction.compile_cell()
            except GocellError as error:
                result.error = convert_exception(error)
                if result.artifacts:
                    result.artifacts.error = error
            if on_compiled and result.artifacts:
                on_compiled(result.artifacts)
            if result.error or not request.options.run:
                return result
            with forward_interrupts(state):
                check_cancelled()
                transaction.commit(compiled)
                result.value, result.error = _run_committed_cell(state, request, compiled, result.timings)
    except WorkerDiedError as death:
        result.error = CellError("died", replace_dead_worker(state, str(death)))
    except GocellError as error:
        result.error = convert_exception(error)
    except KeyboardInterrupt:
        result.error = INTERRUPTED
    return result


def apply_edit(state: NotebookState, edit: DeclarationEdit) -> None:
    """Commit and run `edit` as a cell without source. Interrupts are ignored once it is compiled."""
    request = make_edit_request(edit)
    with CellTransaction(state, request) as transaction:
        compiled = transaction.compile_cell()
        with handle_interrupts(lambda: None):
            transaction.commit(compiled)
            _run_committed_cell(state, request, compiled, transaction.timings)


def attach_streams(state: NotebookState, streams: Streams | None = None) -> None:
    """Direct the worker's I/O to `streams`, if given. Drop pending interrupts, and replace a dead worker."""
    worker = state.supervisor.worker
    worker.streams = streams = streams or worker.streams
    worker.take_interrupts()
    if cause := worker.get_exit_cause():
        streams.stderr(replace_dead_worker(state, cause) + "\n")


def forward_interrupts(state: NotebookState) -> CancelScope:
    """Return a context in which an interrupt goes to the worker, or cancels a pending prompt for input."""

    def forward_interrupt() -> None:
        worker = state.supervisor.worker
        if worker.is_prompting:
            raise KeyboardInterrupt
        worker.interrupt_job()

    return handle_interrupts(forward_interrupt)


def replace_dead_worker(state: NotebookState, cause: str) -> str:
    """Start a new worker, and mark every variable as lost. Return the message for the user."""
    lost = [key for key, old in state.declarations.by_key.items() if old.kind == "var" and not old.error]
    message = f"the worker died: {cause}\nA new one has the notebook's declarations."
    with handle_interrupts(lambda: None):  # an interrupt would leave the variables readable, as zero
        state.supervisor.restart_worker()
        if not lost:
            return message
        _mark_variables_lost(state, lost, _LOST_WITH_WORKER)
    return f"{message} These variables lost their values, and must be declared again: {', '.join(lost)}"


def _run_committed_cell(
    state: NotebookState, request: CompileRequest, compiled: CompiledCell, timings: Timings
) -> tuple[str | None, CellError | None]:
    """Run the entry points of `compiled`. Return the value of its final expression, and its error."""
    changes, supervisor = compiled.changes, state.supervisor
    for note in changes.notes:
        supervisor.worker.streams.stderr(note + "\n")
    symbols = compiled.entry_points.symbols + ([get_object_symbol(changes.main)] if changes.main else [])
    monitor = state.make_run_monitor()
    with timings.measure_stage("run"):
        if changes.cell.is_whole_program:
            job_result = state.programs.run_program(changes, symbols, supervisor, monitor)
        else:
            job_result = supervisor.run_job(symbols, JobKind.CELL, changes.imported, monitor)
    if not changes.is_transient:
        state.history[-1].job_result = job_result
    if changes.retyped:
        _restore_uninitialized_variables(state, changes.retyped)
    if state.retired_variables:
        supervisor.retired_variables.add_variables(state.retired_variables, state.declarations)
        state.retired_variables.clear()
    # Reused code has the positions of the cell that it was compiled from.
    sources = ChainMap({compiled.entry_points.source_name: request.source}, state.sources)
    error = make_cell_error(job_result, sources)
    if job_result.outcome is Outcome.KILLED:
        lost = [key for key, new in changes.declared.items() if new.kind == "var"]
        _mark_variables_lost(state, lost, _LOST_WITH_PROGRAM)
    return None if error else job_result.result, error


def _mark_variables_lost(state: NotebookState, keys: list[str], cause: str) -> None:
    """Make each use of the variables `keys` an error that gives `cause`."""
    apply_edit(state, DeclarationEdit(broken={key: DeclarationError(key, cause) for key in keys}))


def _restore_uninitialized_variables(state: NotebookState, retyped: Sequence[RetypedVariable]) -> None:
    """Bind each name in `retyped` to its earlier variable again, if the cell ended before initializing it."""
    flags = state.supervisor.read_words({get_object_symbol(each.flag): 1 for each in retyped})
    uninitialized = [each for each in retyped if flags[get_object_symbol(each.flag)] == [0]]
    if not uninitialized:
        return
    restored = {each.earlier.obj for each in uninitialized}
    state.retired_variables = [var for var in state.retired_variables if var not in restored]
    state.retired_variables += (each.variable for each in uninitialized)
    for each in uninitialized:
        note = f"note: {each.earlier.key} keeps its earlier type and value: the cell ended first"
        state.supervisor.worker.streams.stderr(note + "\n")
    apply_edit(state, DeclarationEdit(forced=restore_variables(uninitialized, state.declarations)))
