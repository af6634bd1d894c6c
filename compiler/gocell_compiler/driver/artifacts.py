"""The intermediate results of compiling one package or cell, which the views display."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..link.format import LinkObject
from ..llvm.request import DEFAULT_SETTINGS, LlvmSettings
from ..llvm.server import LlvmServer
from ..passes.context import Remark
from ..source.files import SourceFile
from ..ssa.clone import clone_function
from ..ssa.ir import Function
from ..support.errors import GocellError
from ..syntax.nodes import File
from ..types.info import CheckedPackage
from ..types.model import Var
from .cache_entries import BuiltPackage
from .timings import Timings


class Snapshot(NamedTuple):
    """A copy of a function's SSA after one pass, and the time that the pass took."""

    after: str  # the name of a pass, or "ssagen"
    function: Function
    seconds: float


class LinkedImage(NamedTuple):
    """The code and data that a notebook's worker has already linked."""

    objects: list[bytes]  # of the earlier cells, in link order
    variables: list[Var]  # those being inspected, if they have values
    get_addresses: Callable[[], dict[str, int]]  # returns the address of every symbol
    read_memory: Callable[[int, int], bytes | None]  # (address, size); None if the range is unmapped


@dataclass(slots=True, eq=False)
class Artifacts:
    """The output of each stage. After an error, it still holds that of the earlier stages."""

    sources: list[SourceFile] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    checked: CheckedPackage | None = None
    history: dict[str, list[Snapshot]] = field(default_factory=dict)  # by symbol
    remarks: list[Remark] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)  # after the last pass
    ir: list[str] = field(default_factory=list)
    level: int = 2
    ir_levels: list[int] = field(default_factory=list)  # of each module in `ir`, if not all `level`
    llvm_settings: LlvmSettings = DEFAULT_SETTINGS
    llvm: LlvmServer | None = None  # an already running process that the views can reuse
    object: LinkObject | None = None
    packages: list[BuiltPackage] = field(default_factory=list)  # imports, in initialization order
    read_object: Callable[[BuiltPackage], bytes] = BuiltPackage.read_object  # reads one of `packages`
    timings: Timings | None = None
    linked: LinkedImage | None = None
    error: GocellError | None = None

    def record_pass(self, name: str, function: Function, seconds: float) -> None:
        """Append a copy of `function` to its history, as the result of the pass `name`."""
        self.history.setdefault(function.symbol, []).append(Snapshot(name, clone_function(function), seconds))
