"""Synthesized functions that forward a call: method adapters, thunks, and the bodies of intrinsics.

method:*main.T.M        func(p *T) { (*p).M() }          a value method in the itab of *T
method:main.Outer.M     func(o Outer) { o.Inner.M() }    a promoted method
main.f.deferwrap1       func() { g(x) }                  a thunk for `defer g(x)`, which captures x
"""

from typing import NamedTuple

from ..abi.mangling import get_adapter_symbol, get_intrinsic_wrapper_symbol
from ..abi.representation import get_component_types, is_memory_type, is_pointer_shaped
from ..ssa.ir import Const, FuncRef, Function, FunctionKind, Instr, Op, Origin, Param, Storage, Value
from ..types.info import Selection
from ..types.members import has_pointer_receiver
from ..types.model import Func, Named, Pointer, Signature, Type, Var
from ..types.universe import STRING, UNSAFE_POINTER
from . import calls, functions, interfaces, lvalues, methods
from .builder import NIL, IRBuilder
from .function_builder import FunctionBuilder
lazy from .generator import Generator


class MethodAdapter(NamedTuple):
    """A function `ref` that calls the method `selection` on its first parameter. It may be the method."""

    ref: FuncRef
    receiver_type: Type
    selection: Selection
    from_data_word: bool  # the parameter is an interface's data word that holds the receiver


def request_method(generator: Generator, t: Type, selection: Selection) -> FuncRef:
    """Return the method `selection` as a function of a `t`: the method itself, or else an adapter."""
    func = selection.obj
    assert isinstance(func, Func)
    same_receiver = func.receiver and has_pointer_receiver(func) == isinstance(t, Pointer)
    if same_receiver and not selection.path:
        ref = generator.request_function(func)
        generator.adapters[ref.symbol] = MethodAdapter(ref, t, selection, from_data_word=False)
        return ref
    return _request_new_adapter(generator, t, selection, from_data_word=False)


def request_interface_method(generator: Generator, t: Type, selection: Selection) -> FuncRef:
    """Return the method `selection` of `t` as a function of an interface data word, for an itab."""
    if not is_pointer_shaped(t):
        return request_method(generator, Pointer(t), selection)
    if get_component_types(t) is None:
        return request_method(generator, t, selection)
    return _request_new_adapter(generator, t, selection, from_data_word=True)


def _request_new_adapter(
    generator: Generator, t: Type, selection: Selection, from_data_word: bool
) -> FuncRef:
    """Derive the signature and symbol of the adapter for `selection` on `t`, and request it."""
    func = selection.obj
    assert isinstance(func.type, Signature)

    receiver = Var("receiver", UNSAFE_POINTER if from_data_word else t)
    signature = Signature([receiver, *func.type.params], func.type.results, func.type.variadic)
    symbol = get_adapter_symbol(t, selection, from_data_word)
    return request_adapter(generator, MethodAdapter(FuncRef(signature, symbol), t, selection, from_data_word))


def request_adapter(generator: Generator, adapter: MethodAdapter) -> FuncRef:
    """Record `adapter`, queue its body, and return a reference to it."""
    ref, t, selection, from_data_word = adapter
    func = selection.obj

    def build_body(builder: IRBuilder, receiver: Value, *args: Value) -> None:
        if from_data_word:
            receiver = interfaces.unbox_value(builder, receiver, t)
        elif isinstance(t, Pointer) and isinstance(t.elem, Named) and not selection.path:
            _check_receiver_not_nil(builder, receiver, t.elem, func.name)
        bound = methods.BoundMethod(builder, generator, lvalues.LValue(receiver, t, False), selection)
        builder.emit_return(*builder.unpack_results(bound.emit_call(builder, [*bound.receiver, *args])))

    generator.adapters[ref.symbol] = adapter
    return generator.synthesize_function(ref, build_body, functions.get_method_traceback_name(t, func.name))


def _check_receiver_not_nil(builder: IRBuilder, pointer: Value, named: Named, method: str) -> None:
    """Panic with Go's message if the value method `method` of `named` is called through a nil `pointer`."""
    package = named.obj.package.path if named.obj.package else ""
    with builder.emit_if(builder.emit_compare(Op.EQ, pointer, NIL), "nil"):
        names = (Const(STRING, name.encode()) for name in (package, named.obj.name, method))
        builder.emit_panic("panicNilReceiver", *names)


def build_panic_stub(ref: FuncRef, name: str, message: str) -> Function:
    """Return a body for `ref` that panics with `message`."""
    assert isinstance(ref.type, Signature)
    origin = Origin(name, None, is_wrapper=True)
    builder = IRBuilder(Function(ref.symbol, ref.type, origin, functions.make_params(ref.type)))
    builder.emit_panic("panicPlain", Const(STRING, message.encode()))
    return builder.finish_function()


def request_intrinsic_wrapper(generator: Generator, ref: FuncRef) -> FuncRef:
    """Return a function that applies the intrinsic `ref`, for its use as a func value."""

    def build_body(builder: IRBuilder, *args: Value) -> None:
        builder.emit_return(*builder.unpack_results(builder.emit_call(ref, args)))

    wrapper = FuncRef(ref.type, get_intrinsic_wrapper_symbol(ref.symbol))
    return generator.synthesize_function(wrapper, build_body, ref.symbol)


def build_thunk(
    builder: FunctionBuilder,
    suffix: str,
    signature: Signature,
    call: calls.PreparedCall,
    storage: Storage,
    name: str = "",
) -> Value:
    """Return a closure that captures the operands of `call`, and makes it with its own parameters appended.

    `name` is the traceback name of a method value.
    """
    inner = functions.begin_nested_function(builder, FunctionKind.THUNK, suffix, signature)
    inner.origin.is_wrapper = True
    if name:  # a method value, which Go gives no position
        inner.origin.name, inner.origin.file = name, None
    captures, operands = [], []
    for operand in call.operands:
        if not isinstance(operand, Instr | Param):
            operands.append(operand)
            continue
        in_memory = is_memory_type(operand.type)
        captures.append(builder.spill_value(operand, storage) if in_memory else operand)
        capture = Param(captures[-1].type, f"operand{len(operands)}")
        inner.function.captures.append(capture)
        operands.append(inner.emit_load(capture, operand.type) if in_memory else capture)
    result = call.emit_call(inner, [*operands, *inner.function.params])
    inner.emit_return(*(inner.unpack_results(result) if signature.results else ()))
    return functions.finish_closure(builder, inner, storage, captures)
