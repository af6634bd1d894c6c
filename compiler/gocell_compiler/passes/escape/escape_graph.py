"""The escape graph: where the pointers of one function flow. It is flow-insensitive and field-insensitive.

A *source* (v, n) stands for the value v after n dereferences. The sinks are the heap and the results. Tracing
starts from the sources that flow into a sink, and follows their definitions backwards. A load adds a
dereference, and the step from a variable's address to its contents removes one. If a variable is reached with
no dereference left, its address flows into the sink.
"""

from collections.abc import Iterable, Sequence

from ...ssa.ir import OPAQUE, Block, FuncRef, Function, Instr, Op, Param, Value
from ...types.model import Array, Struct, Tuple, Type
from ...types.sizes import has_pointers
from ...types.universe import UINTPTR
from ..analysis.addresses import ADDRESS_ARITHMETIC, defined_by, get_base_address
from ..analysis.function_attributes import Attribute, get_attributes
from ..context import Context
from ..summary import NO_LEAK, TO_HEAP, Leak, Leaks
from .escape_annotations import RUNTIME_LEAKS

type Source = tuple[Value, int]

_PROPAGATING = ADDRESS_ARITHMETIC | {Op.PHI, Op.SELECT}


class EscapeGraph:
    """The flows of one function, the variables that have `escaped`, and its summary `leaks`."""

    def __init__(self, function: Function, context: Context) -> None:
        self._context = context
        self.variables: dict[Instr, Block] = {}  # each ALLOC, CLOSURE, new string and grown array
        self.contents: dict[Instr, list[Source]] = {}  # what is stored in each
        self.group_dependencies: dict[str, None] = {}  # callees in its group, whose summaries may still grow
        self._heap_edges: list[tuple[Instr, Source]] = []  # each flow into the heap, with its instruction
        self._returns: list[Instr] = []
        self._call_results: dict[Value, list[tuple[int, Source]]] = {}  # what each result may hold
        for block in function.blocks:
            for instr in block.instrs:
                if scan := _SCANNERS.get(instr.op):
                    scan(self, instr, block)

        results = [
            self.trace_sources(
                _get_pointer_sources(return_instr.args[index] for return_instr in self._returns)
            )
            for index in range(len(function.signature.results))
        ]
        returned = [
            (variable, 0) for reached in results for variable in self._get_addressed_variables(reached)
        ]
        heap = self.trace_sources([source for _, source in self._heap_edges] + returned)
        self.escaped = set(self._get_addressed_variables(heap))
        self.leaks = Leaks(
            tuple(_compute_leak(param, heap, results) for param in function.params),
            tuple(_compute_leak(capture, heap, results) for capture in function.captures),
        )

    def trace_sources(self, sources: Sequence[Source]) -> dict[Value, int]:
        """Map each value that may flow into `sources` to the minimum number of dereferences on the way."""
        reached: dict[Value, int] = {}
        worklist = list(sources)
        while worklist:
            value, derefs = worklist.pop()
            if value in reached and reached[value] <= derefs:
                continue
            reached[value] = derefs
            if type(value) is Instr:
                worklist += self._get_predecessors(value, derefs)
        return reached

    def explain_escape(self, variable: Instr) -> str:
        """Return why `variable` escapes. This traces the graph again, so it is only for remarks."""
        if self._context.options.remarks is not None:
            for instr, source in self._heap_edges:
                if self.trace_sources([source]).get(variable) == 0:
                    return _describe_escape(instr)
        return "it is returned"

    def _get_addressed_variables(self, reached: dict[Value, int]) -> list[Instr]:
        """Return the variables that `reached` holds with no dereference."""
        return [variable for variable in self.variables if reached.get(variable) == 0]

    def _get_predecessors(self, instr: Instr, derefs: int) -> list[Source]:
        """Return the sources that flow directly into the source (`instr`, `derefs`)."""
        op, args = instr.op, instr.args
        if op is Op.FIELD or op is Op.INDEX:
            return [(args[0], derefs)]
        if op in _PROPAGATING:
            return [] if instr.aux == OPAQUE else [(arg, derefs) for arg in args]
        if not has_pointers(instr.type):
            return _get_uintptr_predecessors(instr, derefs)
        if op is Op.LOAD:
            return [(args[0], derefs + 1)]
        if op is Op.ALLOC or op is Op.CLOSURE:
            return [
                (value, max(derefs - 1, 0) + extra_derefs)
                for value, extra_derefs in self.contents.get(instr, ())
            ]
        if op is Op.EXTRACT and args[0] in self._call_results and type(args[0].type) is Tuple:
            if args[0] in self.variables:
                return [(args[0], derefs)]
            flows = self._call_results[args[0]]
            return [
                (value, derefs + extra_derefs) for index, (value, extra_derefs) in flows if index == instr.aux
            ]
        if instr in self.variables and type(instr.type) is Tuple:
            # A grown array is new, and holds only what the old one held.
            return [(old, max(derefs, 1)) for _, (old, _) in self._call_results[instr]]
        if op is Op.PACK or op is Op.EXTRACT:
            return _get_pointer_sources(args, derefs)
        return [
            (value, derefs + extra_derefs) for _, (value, extra_derefs) in self._call_results.get(instr, ())
        ]

    def _record_store(self, instr: Instr, address: Value, source: Source) -> None:
        """Record that `instr` stores `source` at `address`: in a local variable, or else in the heap."""
        if variable := defined_by(get_base_address(address), Op.ALLOC):
            self.contents.setdefault(variable, []).append(source)
        else:
            self._heap_edges.append((instr, source))

    def _get_callee_leaks(self, callee: Value) -> Leaks | None:
        """Return the escape summary of `callee`, or None if it is unknown."""
        if type(callee) is not FuncRef:
            return None
        if callee.symbol in self._context.leaks:
            self.group_dependencies[callee.symbol] = None
            return self._context.leaks[callee.symbol]
        summary = self._context.get_summary(callee.symbol)
        return summary.leaks if summary else None

    def _scan_alloc(self, alloc: Instr, block: Block) -> None:
        self.variables[alloc] = block

    def _scan_store(self, store: Instr, block: Block) -> None:
        address, value = store.args
        if _may_hold_pointer(value):
            self._record_store(store, address, (value, 0))
        elif (
            type(value) is Instr
            and _contains_uintptr(value.type)
            and defined_by(get_base_address(address), Op.ALLOC)
        ):
            self._record_store(store, address, (value, 0))  # the variable may be read as a slice or a string

    def _scan_move(self, move: Instr, block: Block) -> None:
        if has_pointers(move.aux):
            self._record_store(move, move.args[0], (move.args[1], 1))

    def _scan_return(self, return_instr: Instr, block: Block) -> None:
        self._returns.append(return_instr)

    def _scan_invoke(self, invoke: Instr, block: Block) -> None:
        """Let all the arguments of `invoke` escape, since its callee is unknown."""
        self._heap_edges += [(invoke, source) for source in _get_pointer_sources(invoke.args[1:])]

    def _scan_intrinsic(self, instr: Instr, block: Block) -> None:
        """Let the operands of an impure `instr` escape if it leaks them, and otherwise what they point to."""
        if not instr.aux.pure:
            self._heap_edges += [
                (instr, source) for source in _get_pointer_sources(instr.args, 0 if instr.aux.leaks else 1)
            ]

    def _scan_closure(self, closure: Instr, block: Block) -> None:
        """Record the captures of `closure`. Its callers are unknown, so what its code leaks escapes here."""
        code, *captures = closure.args
        self.variables[closure] = block
        self.contents[closure] = _get_pointer_sources(captures)
        leaks = self._get_callee_leaks(code)
        for index, capture in enumerate(captures):
            if _may_hold_pointer(capture):
                leak = leaks.captures[index] if leaks else TO_HEAP
                deref_counts = [derefs for _, derefs in leak.results] + (
                    [] if leak.heap is None else [leak.heap]
                )
                self._heap_edges += [(closure, (capture, derefs)) for derefs in deref_counts]

    def _scan_call(self, call: Instr, block: Block) -> None:
        """Apply the callee's summary to the arguments of `call`. Those of an unknown callee escape."""
        callee, *args = call.args
        if closure := defined_by(callee, Op.CLOSURE):
            callee = closure.args[0]
        symbol = callee.symbol if type(callee) is FuncRef else ""
        attributes = get_attributes(symbol)
        if Attribute.HAS_BUFFERED_VARIANT in attributes or Attribute.GROWS_SLICE in attributes:
            self.variables[call] = block
        if Attribute.PUSHES_DEFER in attributes:
            self._record_store(call, args[0], (args[-1], 0))
            return
        params: Iterable[tuple[int, Leak]]
        if symbol in RUNTIME_LEAKS:
            params = RUNTIME_LEAKS[symbol].items()
        elif (leaks := self._get_callee_leaks(callee)) and len(leaks.params) == len(args):
            params = enumerate(leaks.params)
        else:
            params = [(index, TO_HEAP) for index, arg in enumerate(args) if _may_hold_pointer(arg)]
        flows = self._call_results[call] = []
        for index, leak in params:
            if leak.heap is not None:
                self._heap_edges.append((call, (args[index], leak.heap)))
            for result, derefs in leak.results:
                flows.append((result, (args[index], derefs)))


_SCANNERS = {
    Op.ALLOC: EscapeGraph._scan_alloc,
    Op.STORE: EscapeGraph._scan_store,
    Op.MOVE: EscapeGraph._scan_move,
    Op.RETURN: EscapeGraph._scan_return,
    Op.INVOKE: EscapeGraph._scan_invoke,
    Op.INTRINSIC: EscapeGraph._scan_intrinsic,
    Op.CLOSURE: EscapeGraph._scan_closure,
    Op.CALL: EscapeGraph._scan_call,
}


def _may_hold_pointer(value: Value) -> bool:
    return (type(value) is Instr or type(value) is Param) and has_pointers(value.type)


def _contains_uintptr(t: Type) -> bool:
    match t.underlying:
        case Array(elem):
            return _contains_uintptr(elem)
        case Struct(fields):
            return any(_contains_uintptr(field.type) for field in fields)
    return t.underlying is UINTPTR


def _get_uintptr_predecessors(instr: Instr, derefs: int) -> list[Source]:
    """Return the predecessors of `instr`, which has no pointers but may hold one loaded as a uintptr."""
    if not _contains_uintptr(instr.type):
        return []
    if instr.op is Op.LOAD:
        return [(instr.args[0], derefs + 1)]
    return [(arg, derefs) for arg in instr.args] if instr.op in (Op.PACK, Op.EXTRACT) else []


def _get_pointer_sources(values: Iterable[Value], derefs: int = 0) -> list[Source]:
    """Return a source with `derefs` dereferences for each of `values` that may hold a pointer."""
    return [(value, derefs) for value in values if _may_hold_pointer(value)]


def _compute_leak(param: Param, heap: dict[Value, int], results: list[dict[Value, int]]) -> Leak:
    """Return the leak of `param`, given the values that flow into the `heap` and the `results`."""
    if not has_pointers(param.type):
        return NO_LEAK
    to_heap = heap.get(param)
    # A flow to a result is redundant if the same value already flows to the heap.
    to_results = tuple(
        (index, reached[param])
        for index, reached in enumerate(results)
        if param in reached and (to_heap is None or reached[param] < to_heap)
    )
    return Leak(to_heap, to_results)


def _describe_escape(instr: Instr) -> str:
    """Return, for a remark, how `instr` makes a pointer escape."""
    callee = instr.args[0] if instr.args else None
    if instr.op is Op.CALL:
        return f"it is passed to {callee.symbol if type(callee) is FuncRef else 'a func value'}"
    if instr.op is Op.INVOKE:
        return "it is passed to an interface's method"
    if instr.op is Op.INTRINSIC:
        return f"it is passed to {instr.aux.name}"
    if instr.op is Op.CLOSURE:
        return "a closure that captures it lets it out"
    return "it is stored through a pointer"
