"""Schedules the jobs of an import graph's missing packages on a process pool.

A package's front end waits only for the front ends of its imports. Front ends on the critical path run first,
and back ends fill the processes that are left.
"""

from contextlib import closing

from ...llvm.targets import TARGETS
from ...source.diagnostics import CompileError
from ...support.errors import GocellError
from ..cache_entries import BuiltPackage, DamagedEntryError
from ..exportdata.reader import ExportDataCache, ExportReader
from ..timings import Timings
from .graph import PackageGraph, PackageNode
from .jobs import BackEndJob, BuildJob, FrontEndJob
from .pool import JobOutcome, ProcessPool
from .progress import Progress, ProgressCallback


class BuildScheduler:
    """The state of one build. A package moves from `waiting` to `ready` to the pool, once for each job."""

    def __init__(
        self,
        graph: PackageGraph,
        nodes: list[PackageNode],
        timings: Timings,
        progress: ProgressCallback | None,
    ) -> None:
        """`nodes` must be in dependency order."""
        self.graph, self.timings, self.progress = graph, timings, progress
        self.target = TARGETS[graph.loader.architecture]
        self.unfinished = [node for node in nodes if not node.is_finished]
        self.waiting = list(self.unfinished)
        self.ready: list[BuildJob] = []
        self.errors: dict[str, GocellError | OSError] = {}
        self.has_reported = False
        self.export_cache = ExportDataCache()
        # For each package, the source size of its longest chain of importers, itself included.
        self.critical_path_sizes = dict.fromkeys((node.path for node in nodes), 0)
        for node in reversed(self.unfinished):
            self.critical_path_sizes[node.path] += _get_source_size(node)
            for path in node.imports:
                self.critical_path_sizes[path] = max(
                    self.critical_path_sizes[path], self.critical_path_sizes[node.path]
                )

    def run_jobs(self) -> None:
        """Build all packages. After an error, continue with those that do not depend on it, then raise."""
        total = len(self.unfinished)
        try:
            with closing(ProcessPool()) as pool:
                self.enqueue_ready_packages()
                while self.ready or pool.running:
                    self.ready.sort(key=self.get_priority)
                    while self.ready and pool.has_capacity():
                        pool.submit_job(self.ready.pop())
                    done = sum(node.is_finished for node in self.unfinished)
                    self.report_progress(
                        Progress(done, total, tuple(map(_get_job_path, pool.running.values())))
                    )
                    for job, outcome in pool.wait_for_jobs():
                        self.record_job_outcome(job, outcome)
                    self.enqueue_ready_packages()
        finally:
            if self.has_reported:
                self.report_progress(Progress(total, total, ()))
        if self.errors:
            raise _combine_errors(self.errors)

    def report_progress(self, progress: Progress) -> None:
        self.has_reported = True
        if self.progress:
            self.progress(progress)

    def get_priority(self, job: BuildJob) -> tuple[bool, int]:
        """Return a sort key that is highest for the job to run first: front ends precede back ends."""
        path = _get_job_path(job)
        if isinstance(job, FrontEndJob):
            return True, self.critical_path_sizes[path]
        return False, _get_source_size(self.graph.nodes[path])

    def enqueue_ready_packages(self) -> None:
        """Queue the front end of each package whose imports have export data, unless its result is cached."""
        nodes, graph = self.graph.nodes, self.graph
        for node in list(self.waiting):
            if not all(nodes[path].built for path in node.imports):
                continue
            assert node.source
            self.waiting.remove(node)
            dependencies = [built for each in self.list_dependencies(node) if (built := each.built)]
            store = graph.loader.store
            job = FrontEndJob(
                store, node.source, node.resolved, dependencies, graph.declarations_only, self.target
            )
            if key := job.find_cached_key(ExportReader(dependencies, self.export_cache)):
                self.record_front_end(node, key)
            else:
                self.ready.append(job)

    def list_dependencies(self, node: PackageNode) -> list[PackageNode]:
        """Return the transitive imports of `node` in postorder, which is the same in every build."""
        order: dict[PackageNode, None] = {}

        def visit_imports(importer: PackageNode) -> None:
            for imported in map(self.graph.nodes.__getitem__, importer.imports):
                if imported not in order:
                    visit_imports(imported)
                    order[imported] = None

        visit_imports(node)
        return list(order)

    def record_front_end(self, node: PackageNode, key: str) -> None:
        """Record that `node` has export data under `key`, and queue its back end unless that is cached."""
        assert node.source
        node.built = BuiltPackage(node.path, node.imports, key, self.graph.loader.store)
        if self.graph.is_cached(key):
            self.graph.mark_finished(node)
        else:
            self.ready.append(BackEndJob(node.built, self.target, node.source.assembly))

    def record_job_outcome(self, job: BuildJob, outcome: JobOutcome) -> None:
        """Record the timings of `job`, and its error or result. Re-raise a DamagedEntryError at once."""
        if isinstance(outcome.result, DamagedEntryError):
            raise outcome.result
        node = self.graph.nodes[_get_job_path(job)]
        seconds = self.timings.package_seconds.setdefault(node.path, {})
        if not seconds:
            self.timings.compiled.append(node.path)
        for stage, duration in outcome.seconds.items():
            seconds[stage] = seconds.get(stage, 0.0) + duration
        if not isinstance(outcome.result, str):
            self.errors[node.path] = outcome.result
        elif isinstance(job, FrontEndJob):
            self.record_front_end(node, outcome.result)
        else:
            self.graph.mark_finished(node)


def _get_job_path(job: BuildJob) -> str:
    return job.source.path if isinstance(job, FrontEndJob) else job.package.path


def _get_source_size(node: PackageNode) -> int:
    return sum(len(file.text) for file in node.source.files) if node.source else 0


def _combine_errors(errors: dict[str, GocellError | OSError]) -> Exception:
    """Merge `errors`, which are by import path, into one. It is a CompileError if all of them are."""
    paths = sorted(errors)
    compile_errors = [error for path in paths if isinstance(error := errors[path], CompileError)]
    if len(compile_errors) == len(paths):
        return CompileError([diagnostic for error in compile_errors for diagnostic in error.diagnostics])
    return GocellError("\n".join(f"# {path}\n{errors[path]}" for path in paths))
