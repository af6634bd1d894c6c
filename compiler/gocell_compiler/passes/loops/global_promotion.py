"""Register promotion of globals (`globals`), for the loops at a cell's top level.

Notebook variables are global, so any store through a pointer might change one, and each use would reload it.
But no pointer refers to those in `Function.unaliased`. Each of them that a loop accesses gets a local copy,
which `mem2reg` then promotes. Loads read the copy. Stores write both, so that a panic or an interrupt loses
nothing. The copy is reloaded on entry to the loop, and after each call that may write globals.

Example of `globals`, after `mem2reg,cfg`:

    var total int
    func f() { for total < 100 { total += 3 } }

    Before:                            After:
    b0: entry                          b0: entry
        jump -> b1                         t0 = alloc {stack} : *int
    b1: for.head <- b0, b2                 t1 = load &main.total : int
        t0 = load &main.total : int        store t0, t1
        t1 = lt t0, 100 : bool             jump -> b1
        branch t1 -> b2, b3            b1: for.head <- b0, b2
    b2: for.body <- b1                     t2 = load t0 : int
        t2 = load &main.total : int        t3 = lt t2, 100 : bool
        t3 = add t2, 3 : int               branch t3 -> b2, b3
        store &main.total, t3          b2: for.body <- b1
        jump -> b1                         t4 = load t0 : int
    b3: for.done <- b1                     t5 = add t4, 3 : int
        return                             store t0, t5
                                           store &main.total, t5
                                           jump -> b1
                                       b3: for.done <- b1
                                           return
"""

from collections.abc import Iterable

from ...abi.representation import is_memory_type
from ...ssa.edit import Builder, is_pure
from ...ssa.ir import Function, GlobalRef, Instr, Op, Storage, Value
from ...ssa.loops import find_blocks_in_cycles
from ..analysis.addresses import get_base_address, get_pointee_type
from ..analysis.function_attributes import Attribute, calls_function_with
from ..context import Context

_UNSYNCHRONIZED_INTRINSICS = frozenset(
    {"memmove", "memclr", "memcmp", "thread_load", "thread_load_volatile", "compiler_barrier"}
)

type _Copies = dict[str, tuple[GlobalRef, Instr]]  # each global and its copy, by symbol


def promote_globals(function: Function, context: Context) -> None:
    if not function.unaliased:
        return
    loop_blocks = find_blocks_in_cycles(function.blocks)
    loop_instrs = (instr for block in function.blocks if block in loop_blocks for instr in block.instrs)
    copies = allocate_copies(function, map(get_accessed_global, loop_instrs))
    if not copies:
        return
    for block in function.blocks:
        instrs, builder = block.instrs, Builder([], block.instrs[0])
        for instr in instrs:
            builder.at = instr
            if block not in loop_blocks:
                if instr is instrs[-1] and not loop_blocks.isdisjoint(block.succs):
                    reload_copies(copies, builder)
            elif address := emit_copy_address(instr, copies, builder):
                if instr.op is Op.LOAD:
                    instr.args[0] = address
                else:
                    builder.emit_effect(Op.STORE, address, instr.args[1])
            builder.instrs.append(instr)
            if block in loop_blocks and may_write_globals(instr):
                reload_copies(copies, builder)
        block.instrs = builder.instrs


def get_accessed_global(access: Instr) -> GlobalRef | None:
    """Return the global that `access` loads from or stores into, if any."""
    if access.op is Op.LOAD or access.op is Op.STORE:
        base = get_base_address(access.args[0])
        return base if type(base) is GlobalRef else None
    return None


def allocate_copies(function: Function, variables: Iterable[GlobalRef | None]) -> _Copies:
    """Allocate in the entry block of `function` a copy of each of `variables` that is small and unaliased."""
    entry = function.blocks[0]
    builder = Builder([], entry.instrs[0])
    copies: _Copies = {}
    for variable in variables:
        if (
            variable
            and variable.symbol in function.unaliased
            and variable.symbol not in copies
            and not is_memory_type(get_pointee_type(variable))
        ):
            copies[variable.symbol] = variable, builder.emit(Op.ALLOC, variable.type, aux=Storage.STACK)
    entry.instrs[:0] = builder.instrs
    return copies


def emit_copy_address(access: Instr, copies: _Copies, builder: Builder) -> Value | None:
    """Emit the address in one of `copies` that corresponds to that of `access`, or return None."""

    def rebase_address(address: Value, copy: Instr) -> Value:
        if type(address) is not Instr:
            return copy
        base, *index = address.args
        return builder.emit(address.op, address.type, rebase_address(base, copy), *index, aux=address.aux)

    variable = get_accessed_global(access)
    if variable and variable.symbol in copies:
        return rebase_address(access.args[0], copies[variable.symbol][1])
    return None


def reload_copies(copies: _Copies, builder: Builder) -> None:
    """Emit code that loads each global into its copy."""
    for variable, copy in copies.values():
        builder.emit_effect(Op.STORE, copy, builder.emit(Op.LOAD, get_pointee_type(copy), variable))


def may_write_globals(instr: Instr) -> bool:
    """Return whether `instr` may run notebook code, or synchronize with a goroutine that has."""
    if instr.op is Op.CALL:
        return not calls_function_with(instr, Attribute.UNSYNCHRONIZED)
    if instr.op is Op.INTRINSIC:
        return not is_pure(instr) and instr.aux.name not in _UNSYNCHRONIZED_INTRINSICS
    return instr.op is Op.INVOKE
