"""Runs a cell that is a whole program in its own process, and copies its variables to the worker."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from ...abi.mangling import get_object_symbol
from ...source.files import SourceFile
from ...support.errors import GocellError
from ...types.model import Func
from ...worker.client import JobResult
from ...worker.protocol import JobKind, Outcome, ProgramRequest, VariableFlag, get_environment
from ..semantic.changes import ChangeSet
from ..semantic.declarations import DeclarationTable
from .deferred_imports import DeferredImports
from .program_inputs import ProgramInputs, find_program_inputs, find_used_packages
from .supervisor import WorkerSupervisor, get_initialization_symbols


class WholeProgramRunner:
    """Runs the whole programs of one notebook."""

    def __init__(self, declarations: DeclarationTable) -> None:
        self.args: Sequence[str] = ()  # after the program's name
        self._declarations = declarations
        self._deferred = DeferredImports()
        self._sources: set[SourceFile] = set()
        self._initializations: dict[frozenset[str], list[str]] = {}  # by set of imports

    def record_cell(self, changes: ChangeSet, supervisor: WorkerSupervisor) -> None:
        """Schedule the initialization of the deferred imports that the cell of `changes` needs."""
        if not changes.cell.is_whole_program:
            supervisor.add_imports(self._deferred.add_cell(changes))
            if supervisor.has_unfinished_imports:
                supervisor.add_imports(find_used_packages(changes, self._declarations))

    def run_program(
        self,
        changes: ChangeSet,
        symbols: list[str],
        supervisor: WorkerSupervisor,
        job_context: AbstractContextManager[None] | None,
    ) -> JobResult:
        """Run a committed cell's program inside `job_context`.

        It runs in the worker instead if the earlier variables that it uses cannot be copied.
        """
        self._sources.add(changes.cell.source)
        inputs = find_program_inputs(changes, self._declarations, supervisor.registry, self._sources)
        imports = [*inputs.imports, *self._deferred.find_imports(set(inputs.keys) - changes.cell.keys)]
        worker_imports = self._deferred.add_program(changes, is_exposed=inputs.is_dynamic)
        if inputs.is_dynamic:  # the values may lead to any of the worker's code
            imports += supervisor.imported
        # Running goroutines can enter replaced code at once, so its imports are initialized now.
        supervisor.prepare_worker(worker_imports if _replaces_func_value(changes, supervisor) else ())
        if not self._export_variables(inputs, supervisor):
            supervisor.worker.streams.stderr(_format_sharing_note(changes, inputs, self._declarations))
            return supervisor.run_job(symbols, JobKind.WHOLE_PROGRAM, imports, job_context)
        if (paths := frozenset(imports)) not in self._initializations:
            self._initializations[paths] = get_initialization_symbols(
                supervisor.library.list_transitive_imports(paths, set())
            )
        request = ProgramRequest(
            ["runtime.importFromNotebook", *self._initializations[paths], *symbols],
            inputs.variables,
            [b"gocell", *map(os.fsencode, self.args)],
            get_environment(),
            _get_working_directory(),
            supervisor.registry.uses_interpreter,
        )
        with job_context or nullcontext():
            result = supervisor.worker.run_program(request)
        supervisor.add_imports(worker_imports)
        return _import_variables(result, supervisor)

    def _export_variables(self, inputs: ProgramInputs, supervisor: WorkerSupervisor) -> bool:
        """Copy the earlier variables in `inputs` for the program. Return False if one cannot be copied."""
        if all(flags & VariableFlag.IS_DECLARED for *_, flags in inputs.variables):
            return True
        supervisor.worker.set_transferred_variables(inputs.variables)
        result = supervisor.worker.run_job(["runtime.exportToProgram"], JobKind.LIBRARY)
        return result.outcome is Outcome.RETURNED


def _import_variables(result: JobResult, supervisor: WorkerSupervisor) -> JobResult:
    """Copy the program's variables into the worker. Return `result`, or a failure if memory ran out."""
    has_values = result.outcome not in (Outcome.KILLED, Outcome.NOT_STARTED)
    symbol = "runtime.importFromProgram" if has_values else "runtime.discardTransfer"
    outcome = supervisor.worker.run_job([symbol], JobKind.LIBRARY).outcome
    supervisor.worker.prepare_program()
    if outcome is not Outcome.RETURNED:
        report = f"{result.report}\nout of memory: cannot copy the program's variables"
        return JobResult(Outcome.KILLED, 2, report.strip(), None)
    if result.outcome is Outcome.NOT_STARTED:
        raise GocellError("the process that starts whole programs has died: %go reset starts another")
    return result


def _replaces_func_value(changes: ChangeSet, supervisor: WorkerSupervisor) -> bool:
    """Return whether the cell changes the code of a function that may be held in a func value."""
    functions = (get_object_symbol(new.obj) for new in changes.declared.values() if isinstance(new.obj, Func))
    return not supervisor.registry.escaping.keys().isdisjoint(
        supervisor.registry.find_transitive_dependents(functions)
    )


def _format_sharing_note(changes: ChangeSet, inputs: ProgramInputs, declarations: DeclarationTable) -> str:
    """Return the note for a program that runs in the worker, naming the variables that may be the cause."""
    names = [
        key for key in inputs.keys if declarations.by_key[key].kind == "var" and key not in changes.cell.keys
    ]
    return (
        f"note: this program shares the notebook's library state, because {', '.join(names)} "
        "may be in use by a goroutine, a timer or an open file\n"
    )


def _get_working_directory() -> bytes | None:
    """Return the current directory, or None if it has been removed."""
    try:
        return os.getcwdb()
    except FileNotFoundError:
        return None
