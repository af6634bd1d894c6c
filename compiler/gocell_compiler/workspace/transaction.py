"""Checks and compiles one cell, and then either commits it to the notebook or rolls it back."""

from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from typing import NamedTuple, Self

from ..check.cell import CheckedCell
from ..check.context import Dialect
from ..check.rules import GO
from ..driver.artifacts import Artifacts
from ..driver.compile.stages import configure_for_compilation
from ..driver.timings import Timings
from ..source.diagnostics import CompileError, Diagnostic
from ..syntax.nodes import File
from ..syntax.parser import parse_cell
from ..types.model import Func
from .codegen.code_cache import EntryPoints, compute_cache_key
from .codegen.incremental import CellCode, generate_cell_code
from .execution.history import record_history_entry
from .execution.interrupts import check_cancelled
from .options import CompileMode
from .request import CompileRequest
from .semantic.cell_errors import collect_cell_errors
from .semantic.cells import Cell
from .semantic.changes import ChangeSet, apply_changes, build_change_set
from .semantic.environment import CheckEnvironment
from .semantic.plus_sources import TranslatedSource, make_translated_source
from .semantic.redeclaration import RedeclarationAnalysis
from .state import NotebookState
lazy from ..load.plus_hint import suggest_plus
lazy from ..plus.translation import translate_cell


class CompiledCell(NamedTuple):
    """All that `CellTransaction.commit` applies to the notebook."""

    changes: ChangeSet
    entry_points: EntryPoints
    cache_key: Hashable
    code: CellCode | None  # None if the code of an identical cell is reused


class CellTransaction:
    """Owns the check, the commit and the rollback of one request.

        with CellTransaction(state, request) as transaction:
            transaction.commit(transaction.compile_cell())

    Type checking modifies earlier types in place: it adds and removes their methods, and marks those that
    are replaced. The tables wait for `commit`. Leaving the block without a commit rolls back.
    """

    def __init__(self, state: NotebookState, request: CompileRequest) -> None:
        self._state, self._request = state, request
        self.timings = Timings()
        self.artifacts = Artifacts(sources=[request.source]) if request.mode.keeps_artifacts else None
        self._is_committed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._is_committed:
            self.rollback()

    def compile_cell(self) -> CompiledCell:
        """Check the request's source, and generate its code or find it in the cache. Raise GocellError."""
        state, request, timings, artifacts = self._state, self._request, self.timings, self.artifacts
        check_cancelled()
        with configure_for_compilation():
            changes = self._check_source()
            key = compute_cache_key(request, changes)
            if not artifacts and (entry_points := state.code_cache.find_entry_points(key, changes)):
                timings.reused_cell = entry_points.source_name
                return CompiledCell(changes, entry_points, key, None)
            if artifacts:
                artifacts.checked = changes.make_package_for_views()
            with timings.measure_stage("ssa"):
                code = generate_cell_code(
                    request, changes, state.registry, state.baseline, state.library, timings, artifacts
                )
        if artifacts:
            self._record_link_inputs(artifacts, code)
        return CompiledCell(changes, code.entry_points, key, code)

    def check_incomplete_file(self, file: File) -> CheckedCell:
        """Type-check `file` once, whatever its errors, and without checking earlier declarations again."""
        with configure_for_compilation():
            environment = self._make_environment(file)
            return environment.check_file(environment.cell.file, (), lambda obj: environment.tag)

    def commit(self, compiled: CompiledCell) -> None:
        """Link `compiled` into the worker, and record it in the state.

        Linking comes first, because it fails if the worker dies. The caller must handle interrupts meanwhile.
        """
        state, request, (changes, entry_points, cache_key, code) = self._state, self._request, compiled
        assert request.mode.can_commit
        with self.timings.measure_stage("link") if code else nullcontext():
            if code:
                state.supervisor.link_object(code.object.to_bytes(), code.references, code.method_patches)
                state.registry.apply_update(code.update)
                state.baseline.replace_functions(code.update.functions, code.baseline_functions)
            state.code_cache.store_entry_points(cache_key, entry_points)
            state.sources[request.source.name] = request.source
            record_history_entry(state.history, changes, code, request.mode is CompileMode.HIDDEN)
            state.retired_variables += changes.retired_variables
            state.programs.record_cell(changes, state.supervisor)
            if not changes.is_transient:
                apply_changes(changes, state.declarations, code.escaping_closures if code else ())
        self._is_committed = True

    def rollback(self) -> None:
        """Undo what type checking did to earlier types, however far it got."""
        self._state.declarations.restore_types()

    def _check_source(self) -> ChangeSet:
        """Parse and type-check the source, with the earlier declarations that it affects."""
        request, timings, artifacts = self._request, self.timings, self.artifacts
        source = self._translate_plus() if request.options.plus else request.source
        with timings.measure_stage("parse"):
            file, errors = parse_cell(source)
        if artifacts:
            artifacts.sources, artifacts.files = [source], [file]
            artifacts.llvm = self._state.library.session.llvm
        if not errors:
            with timings.measure_stage("check"):
                environment = self._make_environment(file, request.edit.removed, request.mode.is_transient)
                analysis = RedeclarationAnalysis(environment, self._can_keep_code)
                result = analysis.recheck_to_fixpoint(request.edit)
                if not (errors := collect_cell_errors(environment, result)):
                    return build_change_set(environment, result, request.edit)
        if isinstance(source, TranslatedSource):
            raise CompileError([source.translation.relocate_error(error) for error in errors])
        raise CompileError(suggest_plus(source, errors, is_cell=True))

    def _can_keep_code(self, func: Func) -> bool:
        """Return whether the earlier code of `func` will do, if the cell repeats its declaration."""
        request = self._request
        if request.mode.keeps_artifacts:
            return False
        return self._state.registry.has_codegen_options(func, request.options.codegen_options)

    def _translate_plus(self) -> TranslatedSource:
        """Translate the source from Go+ to Go. That needs its types, and so a check that is rolled back."""
        state, timings = self._state, self.timings

        def check_file(file: File, dialect: Dialect) -> list[Diagnostic]:
            environment = self._make_environment(file, dialect=dialect)
            result = RedeclarationAnalysis(environment, lambda _: False).recheck_to_fixpoint()
            errors = collect_cell_errors(environment, result)
            self.rollback()
            return errors

        with timings.measure_stage("translate"):
            file, translation = translate_cell(
                self._request.source,
                lambda path: state.library.import_package(path, timings),
                state.declarations.lookup_object,
                check_file,
            )
        return make_translated_source(translation, Cell(file))

    def _make_environment(
        self, file: File, removed_keys: Sequence[str] = (), is_transient: bool = False, dialect: Dialect = GO
    ) -> CheckEnvironment:
        """Return an environment for `file` with a new tag, and compile the packages that `file` imports."""
        state = self._state
        tag = state.registry.allocate_tag(file.source.name)
        environment = CheckEnvironment(
            Cell(file),
            state.declarations,
            state.library,
            self.timings,
            tag,
            removed_keys,
            is_transient,
            dialect,
        )
        environment.build_imports()
        return environment

    def _record_link_inputs(self, artifacts: Artifacts, code: CellCode) -> None:
        """Store in `artifacts` the object of `code`, and all that it would be linked with."""
        library = self._state.library
        artifacts.object, artifacts.timings = code.object, self.timings
        artifacts.packages = library.list_transitive_imports(library.imports.packages, set())
        artifacts.read_object = library.session.read_object
        artifacts.linked = self._state.supervisor.get_linked_image()
