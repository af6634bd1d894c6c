"""Devirtualization (`devirt`): calls a method directly where an interface's dynamic type is known.

An `invoke` whose itab is a constant becomes a `call` of the concrete type's method, which can be inlined.
A load of the dynamic type from a constant itab becomes that type's descriptor, so type assertions can fold.

Example of `devirt`, after `mem2reg,simplify,dce`:

    type T struct{}
    func (*T) M() {}
    func f(p *T) { interface{ M() }(p).M() }

    Before:                                        After:
    b0: entry                                      b0: entry
        invoke itab(*T, interface{M()}), %p {0}        call main.(*T).M, %p
        return                                         return
"""

from ...abi.representation import is_pointer_shaped
from ...abi.runtime_layout import ITAB_TYPE
from ...ssa.edit import Builder, rewrite_instructions
from ...ssa.ir import FuncRef, Function, Instr, ItabRef, Op, TypeRef, Value
from ...types.identity import get_type_set
from ...types.members import lookup_member
from ...types.sizes import WORD
from ..analysis.addresses import defined_by
from ..analysis.constant_folding import integer
from ..context import Context

_TYPE_WORD = ITAB_TYPE // WORD  # the index in an itab of the dynamic type's descriptor


def devirtualize_calls(function: Function, context: Context) -> None:
    def rewrite_instruction(instr: Instr, builder: Builder) -> Value | None:
        if instr.op is Op.INVOKE:
            devirtualize_invoke(instr, builder, context)
            return None
        word = defined_by(instr.args[0], Op.INDEX)
        if word and type(itab := word.args[0]) is ItabRef and integer(word.args[1]) == _TYPE_WORD:
            return TypeRef(instr.type, itab.concrete)
        return None

    rewrite_instructions(function, rewrite_instruction, (Op.INVOKE, Op.LOAD))


def devirtualize_invoke(invoke: Instr, builder: Builder, context: Context) -> None:
    """Turn `invoke` into a CALL, in place, if its itab is a constant."""
    itab, receiver, *args = invoke.args
    if type(itab) is not ItabRef:
        return
    callee = resolve_method(itab, invoke.aux, context)
    if not is_pointer_shaped(itab.concrete):
        receiver = builder.emit(Op.LOAD, itab.concrete, receiver)
    invoke.op, invoke.args, invoke.aux = Op.CALL, [callee, receiver, *args], None
    context.remark(invoke, f"calls {callee.symbol} directly")


def resolve_method(itab: ItabRef, index: int, context: Context) -> FuncRef:
    """Return the concrete method for entry `index` of `itab`.

    Its receiver is the interface's data word if the type is pointer-shaped, and else the value at that word.
    """
    concrete = itab.concrete
    method = get_type_set(itab.interface).methods[index]
    selection = lookup_member(concrete, method.name, method.package, addressable=False)
    assert not isinstance(selection, str)
    if is_pointer_shaped(concrete):
        return context.generator.request_interface_method(concrete, selection)
    return context.generator.request_method(concrete, selection)
