"""The interface between a pass and the pass manager: options, cached analyses, summaries and remarks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ..abi.display_names import format_symbols
from ..ssa.dominators import DominatorTree
from ..ssa.ir import Function, Instr, Origin
from ..ssa.loops import Loop, find_loops
from .analysis.call_targets import CallTargets
from .summary import Leaks, SummaryLookup
lazy from ..ssagen.generator import Generator

INLINE_BUDGET = 40  # in cost units, which are roughly instructions


@dataclass(frozen=True, slots=True)
class Remark:
    """An optimization remark: a decision of the pass `pass_name`, at `pos` in `origin.file`."""

    pass_name: str
    origin: Origin
    pos: int
    message: str


class Pass(NamedTuple):
    """A registered pass. `name` is what `--passes` takes, and `run` changes a function in place."""

    name: str
    run: Callable[[Function, Context], None]
    description: str


@dataclass(slots=True)
class PassOptions:
    """The configuration of one run of the pass manager."""

    passes: tuple[str, ...] = ()  # the optional passes in order: see `registry.get_default_passes`
    custom_passes: tuple[Pass, ...] = ()  # user-defined passes, which `passes` may name
    inline_budget: int = INLINE_BUDGET
    polls: bool = False  # insert safepoint polls, so that the code can be interrupted
    external_functions: Sequence[Function] = ()  # compiled elsewhere, but also searched for call targets
    verify: bool = False
    # called after each pass with its name, the function and the elapsed seconds
    observer: Callable[[str, Function, float], None] | None = None
    before_lowering: Callable[[Function], None] | None = None  # after the last optional pass
    remarks: list[Remark] | None = None  # receives the remarks, if given


@dataclass(slots=True)
class Context:
    """The state that the passes share while they optimize one group of mutually recursive functions."""

    options: PassOptions
    generator: Generator
    group: list[Function]
    get_summary: SummaryLookup  # None for the group's own functions
    call_targets: CallTargets
    pass_name: str = ""
    leaks: dict[str, Leaks] = field(default_factory=dict)  # of the group, once `escape` has run
    inlined: dict[Function, dict[str, None]] = field(default_factory=dict)  # ordered sets of symbols
    _dominators: dict[Function, DominatorTree] = field(default_factory=dict)
    _loops: dict[DominatorTree, list[Loop]] = field(default_factory=dict)

    def get_dominator_tree(self, function: Function) -> DominatorTree:
        """Return the dominator tree of `function`. It is cached until the control-flow graph changes."""
        tree = self._dominators.get(function)
        if tree is None or not tree.is_valid_for(function):
            tree = self._dominators[function] = DominatorTree(function)
        return tree

    def get_loops(self, function: Function) -> list[Loop]:
        """Return the natural loops of `function`, innermost first, cached with its dominator tree."""
        tree = self.get_dominator_tree(function)
        if tree not in self._loops:
            self._loops[tree] = find_loops(tree)
        return self._loops[tree]

    def record_inlined(self, function: Function, symbols: Iterable[str]) -> None:
        """Record that `function` contains code of `symbols`, and is stale if one of those is redeclared."""
        self.inlined.setdefault(function, {}).update(dict.fromkeys(symbols))

    def remark(self, instr: Instr, message: str) -> None:
        """Report `message` as the current pass's decision about `instr`, if remarks are being collected."""
        if self.options.remarks is not None:
            self.options.remarks.append(
                Remark(self.pass_name, instr.origin, instr.pos, format_symbols(message))
            )
