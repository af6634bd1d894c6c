"""The state of one function while it is being lowered: its variables, captures and branch targets.

A variable that is never reassigned or addressed is bound directly to its value. Any other lives in memory.

    x := a + 1; use(x)         t0 = add a, 1; call use, t0
    y := 0; y++                t1 = alloc {stack}; store t1, 0; t2 = load t1; t3 = add t2, 1; store t1, t3
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from ..abi.mangling import NESTED_DATA, get_nested_symbol, get_object_symbol
from ..abi.representation import is_memory_type
from ..ssa.edit import make_zero
from ..ssa.ir import Block, Function, Global, GlobalRef, Instr, Op, Param, Storage, Value
from ..syntax import nodes
from ..types.info import Info
from ..types.model import Basic, Kind, Pointer, Type, TypeParam, Var
from ..types.predicates import get_default_type
from ..types.sizes import get_type_size
from ..types.substitution import substitute_type
from .builder import IRBuilder
lazy from .generator import Generator

ZERO_BASE_SYMBOL = "runtime.zerobase"  # the address of every global and heap variable of size zero


class Operand(NamedTuple):
    """A value with its exact source type. `value.type` may be any type with the same representation."""

    value: Value
    type: Type


class BranchTarget(NamedTuple):
    """An enclosing statement that break, and for a loop also continue, can refer to."""

    label: str | None
    break_block: Block
    continue_block: Block | None


@dataclass(slots=True)
class Activation:
    """The state that a Go function shares with the closures synthesized from its own statements."""

    results: list[Var]
    results_declared: bool = False  # if not, a return passes its values directly
    defer_frame: Var | None = None
    defers_on_heap: bool = False
    pending_defers: list[tuple[Value, Value]] | None = None  # the record and thunk of each open-coded defer
    protected_body: FunctionBuilder | None = None  # see `defers`


@dataclass(slots=True)
class RangeFuncBody:
    """The state of a function that is the body of a range-over-func loop: see `range_functions`."""

    body: nodes.Block
    exit_code: Var
    exits: list[Callable[[FunctionBuilder], None]] = field(default_factory=list)


class FunctionBuilder(IRBuilder):
    """An IRBuilder for a function with source. `parent` builds the enclosing function of a closure."""

    def __init__(
        self,
        generator: Generator,
        function: Function,
        info: Info,
        type_args: dict[TypeParam, Type],
        parent: FunctionBuilder | None = None,
    ) -> None:
        super().__init__(function)
        self.generator = generator
        self.info = info
        self.type_args = type_args
        self.parent = parent
        self.substituted: dict[Type, Type] = parent.substituted if parent else {}
        self.activation = Activation([])
        self.range_func_body: RangeFuncBody | None = None
        self.bindings: dict[Var, Value] = {}  # a variable's address, or its value if that never changes
        self.captured: dict[Var, Value] = {}  # the parent's bindings
        self.evaluated: dict[nodes.Expr, Value] = {}  # see `order`
        self.branch_targets: list[BranchTarget] = []
        self.labels: dict[str, Block] = {}
        self.fallthrough_block: Block | None = None
        self.runs_once = False  # true for package initializers, whose allocations can be static data
        self._counts: dict[str, int] = {}

    def allocate_number(self, kind: str) -> int:
        """Return the next number, from 1, for a nested function or datum of this `kind`."""
        self._counts[kind] = self._counts.get(kind, 0) + 1
        return self._counts[kind]

    def create_global(self, t: Type) -> Global:
        """Add an anonymous global of type `t` to the module, named after this function."""
        symbol = get_nested_symbol(self.function.symbol, NESTED_DATA, self.allocate_number(NESTED_DATA))
        datum = Global(symbol, t, shared=self.function.shared)
        self.generator.module.globals.append(datum)
        return datum

    # Types

    def substitute_type(self, t: Type) -> Type:
        """Return `t` with the type arguments of this instance substituted."""
        if not self.type_args:
            return t
        if t not in self.substituted:
            self.substituted[t] = substitute_type(t, self.type_args)
        return self.substituted[t]

    def get_type(self, expr: nodes.Expr) -> Type:
        """Return the type of `expr` in this instance. An untyped constant gets its default type."""
        t = self.info.types[expr]
        if isinstance(t, Basic):
            return get_default_type(t) if Kind.UNTYPED_BOOL <= t.kind < Kind.UNTYPED_NIL else t
        return self.substitute_type(t)

    # Variables

    def is_in_memory(self, var: Var) -> bool:
        """Return whether `var` is bound to an address and not directly to a value."""
        return (
            var.reassigned or var.addressed or var.is_global or is_memory_type(self.substitute_type(var.type))
        )

    def declare_variable(self, var: Var, initial: Value | None = None) -> None:
        """Bind `var`, and initialize it to `initial` or else to zero."""
        t = self.substitute_type(var.type)
        if var.is_global:
            self.emit_store(self.get_binding(var), initial or make_zero(t))
        elif self.is_in_memory(var):
            address = self.emit_alloc(t, Storage.HEAP if var.addressed or var.captured else Storage.STACK)
            address.name = var.name
            self.bindings[var] = address
            if initial:
                self.emit_store(address, initial)
        else:
            if isinstance(initial, Instr) and not initial.name:
                initial.name = var.name
            self.bindings[var] = initial or make_zero(t)

    def declare_temporary(self, name: str, initial: Value) -> Var:
        """Declare and return a compiler-generated variable, which closures can capture like any other."""
        var = Var(name, initial.type, reassigned=True)
        self.declare_variable(var, initial)
        return var

    def get_binding(self, var: Var) -> Value:
        """Return the address or value that `var` is bound to. A variable of an outer function is captured."""
        if bound := self.bindings.get(var):
            return bound
        if var.is_global:
            symbol = get_object_symbol(var) if get_type_size(var.type) else ZERO_BASE_SYMBOL
            return GlobalRef(Pointer(var.type), symbol)
        assert self.parent, f"{var.name} is not declared"
        self.captured[var] = self.parent.get_binding(var)
        capture = self.bindings[var] = Param(self.captured[var].type, var.name)
        self.function.captures.append(capture)
        return capture

    def is_declared(self, var: Var) -> bool:
        """Return whether `var` is bound in this function or an enclosing one."""
        return var in self.bindings or bool(self.parent and self.parent.is_declared(var))

    def read_variable(self, var: Var) -> Value:
        bound = self.get_binding(var)
        return self.emit_load(bound, self.substitute_type(var.type)) if self.is_in_memory(var) else bound

    def write_variable(self, var: Var, x: Value) -> None:
        assert self.is_in_memory(var), f"{var.name} is not marked as reassigned"
        self.emit_store(self.get_binding(var), x)

    def mark_escaping(self, var: Var) -> None:
        """Give `var` heap storage, because a closure that may outlive the call has captured it."""
        owner = self
        while var in owner.captured and owner.parent:
            owner = owner.parent
        address = owner.bindings[var]
        if owner.is_in_memory(var) and isinstance(address, Instr) and address.op is Op.ALLOC:
            address.aux = Storage.HEAP
