"""Queries on addresses, and on the types that memory is read as.

An address is decomposed by following its chain of `field` and `index` instructions back to a base pointer.
"""

from ...abi.representation import get_component_types, is_memory_type
from ...ssa.ir import Const, Instr, Op, Param, Value
from ...types.model import Array, Basic, Kind, Pointer, Type
from ...types.predicates import is_unsigned
from ...types.sizes import get_type_size


def get_pointee_type(address: Value) -> Type:
    """Return the type of the variable at `address`, which is an ALLOC, an INDEX or a GlobalRef."""
    pointer = address.type.underlying
    assert isinstance(pointer, Pointer)
    return pointer.elem


# A pointer may pass through these as a uintptr: pattern (3) in the documentation of package unsafe.
ADDRESS_ARITHMETIC = frozenset(
    {Op.CONVERT, Op.ADD, Op.SUB, Op.MUL, Op.DIV, Op.REM, Op.NEG}
    | {Op.AND, Op.OR, Op.XOR, Op.NOT, Op.SHL, Op.SHR}
)


def get_base_address(address: Value) -> Value:
    """Return the pointer at the start of the FIELD and INDEX instructions that compute `address`."""
    while type(address) is Instr and (address.op is Op.FIELD or address.op is Op.INDEX):
        address = address.args[0]
    return address


def split_field_offset(address: Value) -> tuple[Value, int]:
    """Return the pointer at the start of the FIELD instructions that compute `address`, and their offset."""
    offset = 0
    while field := defined_by(address, Op.FIELD):
        address, offset = field.args[0], offset + field.aux.offset
    return address, offset


def defined_by(value: Value, op: Op) -> Instr | None:
    """Return `value` as an instruction if its operation is `op`, and otherwise None."""
    return value if type(value) is Instr and value.op is op else None


def is_known_non_nil(pointer: Value) -> bool:
    """Return whether the definition of `pointer` alone shows that it is not nil.

    An INDEX may start from nil in unsafe.Add, and in slicing, whose index is a SELECT or a constant.
    """
    if type(pointer) is Instr:
        if pointer.op is Op.INDEX:
            index = pointer.args[1]
            return get_type_size(get_pointee_type(pointer)) > 1 and not (
                type(index) is Const or defined_by(index, Op.SELECT)
            )
        return pointer.op is Op.FIELD or pointer.op is Op.ALLOC or pointer.op is Op.CLOSURE
    return type(pointer) is not Param and type(pointer) is not Const


def is_pointer(t: Type) -> bool:
    """Return whether a value of type `t` is a single pointer. Maps, channels and funcs are."""
    underlying = t.underlying
    return (
        underlying.kind is Kind.UNSAFE_POINTER
        if type(underlying) is Basic
        else get_component_types(underlying) is None
    )


def is_pointer_to_integer(instr: Instr) -> bool:
    """Return whether `instr` converts a pointer to a uintptr."""
    return instr.op is Op.CONVERT and is_pointer(instr.args[0].type) and not is_pointer(instr.type)


def are_interchangeable(a: Type, b: Type) -> bool:
    """Return whether the types `a` and `b` have one representation. Package unsafe can mix any two types."""
    a, b = a.underlying, b.underlying
    if a is b:
        return True
    if type(a) is Basic and type(b) is Basic:
        if a.kind is b.kind:
            return True
        are_integers = all(Kind.INT <= t.kind <= Kind.UINTPTR for t in (a, b))
        return are_integers and get_type_size(a) == get_type_size(b) and is_unsigned(a) == is_unsigned(b)
    if type(a) is Array and type(b) is Array:
        return a.length == b.length and are_interchangeable(a.elem, b.elem)
    if type(a) is not type(b):
        return not is_memory_type(a) and not is_memory_type(b) and is_pointer(a) and is_pointer(b)
    parts, other_parts = get_component_types(a) or [], get_component_types(b) or []
    return len(parts) == len(other_parts) and all(map(are_interchangeable, parts, other_parts, strict=True))
