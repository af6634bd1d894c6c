"""Alias analysis: whether a write may change the bytes that a load reads.

It compares base addresses and constant offsets. Two accesses are disjoint if they lie in distinct variables,
if one is behind a parameter and the other in a variable of this call, or if their offsets from one pointer
do not overlap. It is not type-based: package unsafe can view any memory as any type, and the view can reach
code that never imports unsafe.
"""

from ...ssa.ir import GlobalRef, Instr, Op, Param, Value
from ...types.sizes import get_type_size
from .addresses import defined_by, get_base_address, split_field_offset
from .constant_folding import get_value_key


def may_clobber(load: Instr, writer: Instr) -> bool:
    """Return whether the instruction `writer` may write any byte that `load` reads."""
    if writer.op is Op.ALLOC or writer.op is Op.CLOSURE:
        return False  # it writes only newly allocated memory
    if writer.op is not Op.STORE:
        return True
    source, (target, stored) = load.args[0], writer.args
    bases = get_base_address(source), get_base_address(target)
    if all(map(_is_variable, bases)) and get_value_key(bases[0]) != get_value_key(bases[1]):
        return False
    if any(map(_is_argument, bases)) and any(defined_by(base, Op.ALLOC) for base in bases):
        return False  # the argument existed before the variable was allocated
    (source_start, source_offset), (target_start, target_offset) = map(split_field_offset, (source, target))
    if get_value_key(source_start) == get_value_key(target_start):
        return -get_type_size(load.type) < source_offset - target_offset < get_type_size(stored.type)
    return True


def _is_argument(pointer: Value) -> bool:
    """Return whether `pointer` is a parameter, or a component of one."""
    while part := defined_by(pointer, Op.EXTRACT):
        pointer = part.args[0]
    return type(pointer) is Param


def _is_variable(address: Value) -> bool:
    return type(address) is GlobalRef or defined_by(address, Op.ALLOC) is not None
