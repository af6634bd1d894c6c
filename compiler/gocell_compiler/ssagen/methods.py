"""Method calls and method values: from the operand x of `x.m` to the receiver that m declares.

The selection's embedded fields are followed, and the implicit & or * is applied.

    v.m(a)       call main.(*T).m, &v, a                    m has a pointer receiver
    i.m(a)       nil_check itab; invoke itab, data, a {index of m}
    v.m          closure(func(a A) { main.(*T).m(&v, a) })
"""

from collections.abc import Sequence

from ..abi.mangling import NESTED_METHOD_VALUE
from ..abi.representation import get_result_type
from ..ssa.ir import FuncRef, Op, Storage, Value
from ..syntax import nodes
from ..types.identity import get_type_set, has_name
from ..types.info import Selection
from ..types.members import has_pointer_receiver, lookup_member
from ..types.model import Func, Pointer, Signature, Struct, Type
from ..types.predicates import is_interface
from . import calls, functions, lvalues, wrappers
from .builder import IRBuilder
from .function_builder import FunctionBuilder
lazy from .generator import Generator


def is_method(builder: FunctionBuilder, expr: nodes.Selector) -> bool:
    """Return whether `expr` selects a method of a value, as opposed to a field or a method expression."""
    selection = builder.info.selections.get(expr)
    return selection is not None and selection.kind == "method"


def resolve_selection(builder: FunctionBuilder, expr: nodes.Selector) -> Selection:
    """Return the method that `expr` selects in this instance.

    In generic code the checker recorded a constraint's method or an uninstantiated one.
    """
    selection = builder.info.selections[expr]
    if not builder.type_args:
        return selection
    found = lookup_member(builder.get_type(expr.x), selection.obj.name, selection.obj.package)
    assert isinstance(found, Selection)
    return found


def _get_itab_index(interface: Type, method: Func) -> int:
    table = get_type_set(interface.underlying).methods
    return next(i for i, entry in enumerate(table) if has_name(entry, method.name, method.package))


class BoundMethod:
    """A method with its evaluated `receiver` operands: for an interface, the itab and the data word.

    `target` is the function to call, or the method's index in the itab.
    """

    def __init__(
        self, builder: IRBuilder, generator: Generator, x: lvalues.LValue, selection: Selection
    ) -> None:
        method = selection.obj
        assert isinstance(method, Func) and isinstance(method.type, Signature)
        self.signature = method.type
        self.target: FuncRef | int
        operand = x.select_field(builder, selection.path)
        if is_interface(operand.type):
            table, data = builder.emit_unpack(operand.load_value(builder))
            self.receiver = [builder.emit_nil_check(table), data]
            self.target = _get_itab_index(operand.type, method)
            return
        self.target = generator.request_function(method)
        if not has_pointer_receiver(method):
            self.receiver = [operand.dereference_pointer(builder).load_value(builder)]
        elif isinstance(operand.type.underlying, Pointer):
            self.receiver = [operand.load_value(builder)]
        else:
            assert operand.in_memory, "the receiver is not marked as addressed"
            self.receiver = [operand.value]

    def emit_call(self, builder: IRBuilder, operands: Sequence[Value]) -> Value:
        """Emit the call with `operands`, which are the receiver operands and then the arguments."""
        if isinstance(self.target, FuncRef):
            return builder.emit_call(self.target, operands)
        return builder.emit(Op.INVOKE, get_result_type(self.signature), list(operands), self.target)


def prepare_method_call(builder: FunctionBuilder, expr: nodes.Selector) -> calls.PreparedCall:
    """Evaluate the receiver of `expr`, and return the call still to emit, without its arguments."""
    x = lvalues.lower_lvalue(builder, expr.x)
    builder.pos = expr.name.pos
    bound = BoundMethod(builder, builder.generator, x, resolve_selection(builder, expr))
    return calls.PreparedCall(bound.receiver, bound.emit_call)


def _get_receiver_type(builder: FunctionBuilder, expr: nodes.Selector) -> Type:
    """Return the selected method's declared receiver type, or the interface that has the method."""
    selection, t = resolve_selection(builder, expr), builder.get_type(expr.x)
    assert isinstance(selection.obj, Func)
    if selection.obj.receiver:
        return selection.obj.receiver.type
    for index in selection.path:
        struct = (t.underlying.elem if isinstance(t.underlying, Pointer) else t).underlying
        assert isinstance(struct, Struct)
        t = struct.fields[index].type
    return t


def lower_method_value(builder: FunctionBuilder, expr: nodes.Selector) -> Value:
    signature = builder.get_type(expr).underlying
    assert isinstance(signature, Signature)
    name = functions.get_method_traceback_name(_get_receiver_type(builder, expr), expr.name.name) + "-fm"
    call = prepare_method_call(builder, expr)
    return wrappers.build_thunk(builder, NESTED_METHOD_VALUE, signature, call, Storage.HEAP, name)
