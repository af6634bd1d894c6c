"""What the JIT needs from its host: a function index, a compiler back end, and a running process."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple, Protocol

from ...abi.data import Datum
from ...driver.timings import Timings
from ...link.format import LinkObject
from ...llvm.request import Request
from ...passes.context import PassOptions
from ...ssa.ir import Function, Global, Module
from ...worker.protocol import PointerStore


class FunctionIndex(Protocol):
    """A read-only view of the functions that have been compiled and linked."""

    @property
    def version(self) -> int:
        """A number that changes whenever code is linked."""

    def get_references(self, symbol: str) -> list[str]:
        """Return the symbols through which `symbol` leads to functions, or none if it is not indexed."""

    def get_saved_ssa(self, symbol: str) -> Function | None:
        """Return the unoptimized SSA of `symbol`, if it was saved. The caller must not modify it."""

    def is_inlinable(self, symbol: str) -> bool:
        """Return whether the summary of `symbol` has a body that callers may inline."""

    def can_recompile(self, function: Function) -> bool:
        """Return whether the saved SSA `function` is still valid input for the optimizer."""


class CompilationUnit(NamedTuple):
    """The functions that are about to be compiled into one object."""

    name: str  # of the object
    tag: str  # a suffix that makes new symbols unique
    module: Module
    references: Mapping[str, list[str]]  # for each symbol that the object replaces or defines
    run_once: frozenset[str]  # the symbols of initializers and entry points, which never need a new version
    is_straight_line: bool  # every function runs once, and none has a loop
    requires_optimization: bool  # the host rules the baseline tier out


class BaselineBackend(Protocol):
    """Collects the code and data of one object."""

    data: list[Datum]  # grows with each call below

    def lower_module(self, module: Module, pass_options: PassOptions) -> list[Function]:
        """Run the passes on `module`. Return its functions, and the helper functions that they need."""

    def emit_ir(self, functions: list[Function]) -> str:
        """Return the LLVM IR of the lowered `functions`."""

    def add_globals(self, variables: Iterable[Global]) -> None:
        """Define `variables` in the object."""


class TierUpJob(NamedTuple):
    """The input of one optimizing compilation in the background."""

    symbols: list[str]  # the functions to compile from their saved SSA
    osr_entries: dict[str, Function]  # by the symbol of the baseline function that transfers to each
    osr_pointers: list[PointerStore]  # the loop table slot in which to store each entry's address
    external_functions: list[Function]  # not compiled, but likely to supply func values and interfaces


class PendingCode(Protocol):
    """A `TierUpJob` that has been optimized, and waits for its machine code."""

    @property
    def requests(self) -> Sequence[Request]:
        """The LLVM IR to compile."""

    @property
    def data(self) -> list[Datum]:
        """The descriptors and other data that it needs."""

    def install_object(self, obj: LinkObject) -> None:
        """Link `obj`, built from those two, into the running process, and store the job's OSR pointers."""


class JitHost(Protocol):
    """The owner of the running code. The JIT calls it only while it holds the `CompilerLock`."""

    def read_words(self, word_counts: dict[str, int]) -> dict[str, list[int]]:
        """Read `word_counts[symbol]` machine words at each symbol in the running process."""

    def optimize_job(
        self, job: TierUpJob, timings: Timings, check_cancelled: Callable[[], None]
    ) -> PendingCode:
        """Take `job` as far as LLVM IR without changing any state, calling `check_cancelled` often."""

    def report_failure(self, message: str) -> None:
        """Show `message` to the user."""
