"""Adapters from gocell's calling convention to that of Go's assembly, which keeps arguments on the stack.

An adapter fills the argument registers with zeros, so that the C convention passes the real arguments on the
stack. The assembly stores its results after them, where a C caller cannot read them, so its epilogue moves
them to registers.
"""

from ...abi.convention import compute_struct_size
from ...ssa.ir import FuncRef, Function, Instr, Origin, Param, Value
from ...ssagen.builder import IRBuilder, make_int, make_signature
from ...types.model import Array, Field, Signature, Struct, Var
from ...types.sizes import WORD
from ...types.universe import INT
from .amd64 import ARGUMENT_REGISTERS


def get_result_word_indices(signature: Signature) -> range:
    """Return the indices of the result words of `signature`, which follow its argument words on the stack."""
    start = _count_words(signature.params)
    return range(start, start + _count_words(signature.results))


def build_adapter(symbol: str, signature: Signature, entry: str) -> Function:
    """Return the function `symbol`, which calls the assembly routine `entry` with stack arguments."""
    params = [Param(param.type, param.name) for param in signature.params]
    builder = IRBuilder(Function(symbol, signature, Origin(symbol, None, is_wrapper=True), params))
    arguments, argument_fields = _allocate_word_block(builder, signature.params)
    results, result_fields = _allocate_word_block(builder, signature.results)
    for address, param in zip(argument_fields, params, strict=True):
        builder.emit_store(address, param)

    words: list[Value] = [make_int(0)] * ARGUMENT_REGISTERS
    for index in range(_count_words(signature.params)):
        words.append(builder.emit_load(builder.emit_index(arguments, INT, make_int(index)), INT))
    words += [make_int(0)] * _count_words(signature.results)
    in_words = make_signature([INT] * len(words), [INT] * _count_words(signature.results))
    for index, word in enumerate(builder.unpack_results(builder.emit_call(FuncRef(in_words, entry), words))):
        builder.emit_store(builder.emit_index(results, INT, make_int(index)), word)
    builder.emit_return(
        *map(builder.emit_load, result_fields, (result.type for result in signature.results), strict=True)
    )
    return builder.finish_function()


def _count_words(variables: list[Var]) -> int:
    return compute_struct_size([variable.type for variable in variables]) // WORD


def _allocate_word_block(builder: IRBuilder, variables: list[Var]) -> tuple[Instr, list[Instr]]:
    """Allocate whole words for `variables` on the stack. Return the block's address and each variable's."""
    address = builder.emit_alloc(Array(INT, _count_words(variables)))
    layout = Struct([Field(variable.name, variable.type) for variable in variables])
    return address, [builder.emit_field(address, layout, index) for index in range(len(variables))]
