"""Connects the JIT to a notebook: its function registry, its code generator and its worker."""

from collections.abc import Callable
from dataclasses import dataclass

from ...abi.data import Datum
from ...driver.exportdata.reader import ExportReader
from ...driver.timings import Timings
from ...link.format import LinkObject
from ...llvm.request import Request
from ..codegen.invalidation import Invalidation
from ..codegen.module_generator import ModuleGenerator
from ..codegen.object_builder import ObjectBuilder
from ..codegen.registry import FunctionRegistry
from ..codegen.work_list import WorkList
from ..jit.interfaces import TierUpJob
from ..options import DEFAULT_OPTIONS
from .supervisor import WorkerSupervisor


@dataclass(frozen=True, slots=True)
class NotebookJitHost:
    """Implements `JitHost`."""

    registry: FunctionRegistry
    imports: ExportReader
    supervisor: WorkerSupervisor

    def read_words(self, word_counts: dict[str, int]) -> dict[str, list[int]]:
        return self.supervisor.read_words(word_counts)

    def optimize_job(
        self, job: TierUpJob, timings: Timings, check_cancelled: Callable[[], None]
    ) -> _PendingObject:
        registry = self.registry
        work = WorkList(registry)
        work.overridden_options = registry.overridden_options  # only a cell ends an override
        for symbol in job.symbols:
            work.add_earlier_function(symbol, DEFAULT_OPTIONS)
        for entry in job.osr_entries.values():
            work.add_new_function(entry, DEFAULT_OPTIONS, is_single_use=True)
        invalidation = Invalidation(registry.broken_generics)
        generator = ModuleGenerator(registry, self.imports, registry.allocate_tag(), invalidation)
        builder = ObjectBuilder(work, generator, registry, self.imports, timings, check_cancelled)
        batches = builder.optimize_functions(is_hot=True, external_functions=job.external_functions)
        return _PendingObject(self, job, builder, [batch.request for batch in batches])

    def report_failure(self, message: str) -> None:
        self.supervisor.worker.streams.stderr(message + "\n")


@dataclass(frozen=True, slots=True)
class _PendingObject:
    """Implements `PendingCode`."""

    host: NotebookJitHost
    job: TierUpJob
    builder: ObjectBuilder
    requests: list[Request]

    @property
    def data(self) -> list[Datum]:
        return self.builder.data

    def install_object(self, obj: LinkObject) -> None:
        references, update = self.builder.references, self.builder.make_registry_update(obj)
        self.host.supervisor.link_object(obj.to_bytes(), references, pointers=self.job.osr_pointers)
        # An OSR entry counts as part of its baseline function, and is invalidated with it.
        for owner, entry in self.job.osr_entries.items():
            record = update.functions.pop(entry.symbol)
            assert record
            self.host.registry.add_code_dependencies(owner, record.code_dependencies)
        self.host.registry.apply_update(update)
