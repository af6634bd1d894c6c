"""Computes what a whole program's process needs from the notebook: earlier variables, and packages."""

from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

from ...abi.mangling import get_object_symbol, is_in_package
from ...passes.analysis.addresses import get_base_address
from ...source.files import SourceFile
from ...ssa.edit import instructions
from ...ssa.ir import Function, GlobalRef, Op
from ...support.graphs import find_reachable
from ...types.formatting import get_type_key
from ...types.model import Array, Basic, Interface, Kind, Named, Pointer, Signature, Slice, Struct, Type, Var
from ...types.predicates import get_child_types
from ...types.sizes import get_type_size, has_pointers
from ...worker.protocol import TransferredVariable, VariableFlag
from ..codegen.nested_symbols import iter_operands
from ..codegen.registry import FunctionRegistry
from ..semantic.changes import ChangeSet
from ..semantic.declarations import DeclarationTable, get_object_key, is_notebook_object
from .deferred_imports import get_package_paths


class ProgramInputs(NamedTuple):
    """The variables to transfer to a program's process, and the packages to initialize there."""

    variables: list[TransferredVariable]  # the program's own, and the earlier ones that it may access
    imports: list[str]
    keys: list[str]  # of the declarations that it reaches
    is_dynamic: bool  # an earlier variable may hold any code, in a func value or an interface


def find_program_inputs(
    changes: ChangeSet,
    declarations: DeclarationTable,
    registry: FunctionRegistry,
    program_sources: Container[SourceFile],
) -> ProgramInputs:
    """Return the inputs of a committed cell. `program_sources` are the cells that ran as programs."""
    own = {get_object_symbol(var): var.type for var in changes.checked.variables if var.name != "_"}
    keys = _find_reached_keys(changes, declarations)
    reached = [declarations.by_key[key] for key in keys]
    earlier = {
        get_object_symbol(old.obj): old.obj.type
        for old in reached
        if isinstance(old.obj, Var) and get_object_symbol(old.obj) not in own
    }
    imports = [*changes.imported, *_get_named_packages(keys, declarations)]
    variables = [(symbol, get_type_size(t), VariableFlag.IS_DECLARED.value) for symbol, t in own.items()]
    if not earlier:
        return ProgramInputs(variables, imports, keys, is_dynamic=False)

    types = _add_indirect_variables(earlier, declarations, registry)
    imports += get_package_paths(t.obj for t in types if isinstance(t, Named))
    concurrent = _find_accessed_variables(_find_indirect_callees(registry, program_sources))
    written = _find_written_variables(registry)
    for symbol, t in earlier.items():
        flags = VariableFlag.HOLDS_REFERENCES if _holds_references(t) else VariableFlag(0)
        if symbol in registry.address_taken or (symbol in concurrent and (flags or symbol in written)):
            flags |= VariableFlag.IS_CONTENDED
        if symbol not in own:
            variables.append((symbol, get_type_size(t), flags.value))
    return ProgramInputs(variables, imports, keys, any(map(_is_dynamic, types)))


def find_used_packages(changes: ChangeSet, declarations: DeclarationTable) -> list[str]:
    """Return the paths of the packages that the cell names, itself or through earlier declarations."""
    reached = _get_named_packages(_find_reached_keys(changes, declarations), declarations)
    return [*get_package_paths(changes.list_used_objects()), *reached]


def _get_named_packages(keys: Iterable[str], declarations: DeclarationTable) -> list[str]:
    """Return the paths of the packages that the declarations `keys` refer to."""
    return get_package_paths(obj for key in keys for obj in declarations.by_key[key].pinned.values())


def _find_reached_keys(changes: ChangeSet, declarations: DeclarationTable) -> list[str]:
    """Return the keys of the declarations that are reachable from the cell.

    Besides its references, a variable reaches the notebook types in its value, and a type its methods.
    """

    def get_successors(key: str) -> Iterator[str]:
        if old := declarations.by_key.get(key):
            yield from old.uses
            yield from (user for user in declarations.get_users(key) if user.startswith(key + "."))
            if old.kind == "var" and key not in changes.cell.keys:
                named = (t.obj for t in _find_stored_types([old.obj.type]) if isinstance(t, Named))
                yield from map(get_object_key, filter(is_notebook_object, named))

    roots = [
        *sorted(changes.cell.keys),
        *map(get_object_key, filter(is_notebook_object, changes.list_run_once_uses())),
    ]
    return [key for key in find_reachable(roots, get_successors) if key in declarations.by_key]


def _add_indirect_variables(
    variables: dict[str, Type], declarations: DeclarationTable, registry: FunctionRegistry
) -> list[Type]:
    """Add to `variables` those that their values may point to. Return the types stored in all of them."""
    addressed = {
        symbol: old.obj.type
        for old in declarations.by_key.values()
        if isinstance(old.obj, Var) and (symbol := get_object_symbol(old.obj)) in registry.address_taken
        if is_notebook_object(old.obj)
    }
    while True:
        count, types = len(variables), _find_stored_types(variables.values())
        if any(map(_is_dynamic, types)):
            variables |= addressed | _find_accessed_variables(_find_indirect_callees(registry))
        targets = {get_type_key(t.elem.underlying) for t in types if isinstance(t, Pointer | Slice)}
        for symbol, t in addressed.items():
            if any(get_type_key(part.underlying) in targets for part in _find_inline_types(t)):
                variables[symbol] = t
        if len(variables) == count:
            return types


def _find_indirect_callees(
    registry: FunctionRegistry, ended_sources: Container[SourceFile] = ()
) -> list[Function]:
    """Return the functions reachable from func values and itabs, less the closures of `ended_sources`."""

    def is_ended(symbol: str) -> bool:
        record = registry.by_symbol.get(symbol)
        function = record.saved_ssa if record and record.is_nested else None
        return function is not None and function.origin.file in ended_sources

    roots = [*registry.method_tables, *(symbol for symbol in registry.escaping if not is_ended(symbol))]
    found = map(registry.by_symbol.get, find_reachable(roots, registry.get_references))
    return [record.saved_ssa for record in found if record and record.saved_ssa]


def _find_accessed_variables(functions: Iterable[Function]) -> dict[str, Type]:
    """Return the type of each notebook global that `functions` refer to, by symbol."""
    return {
        value.symbol: value.type.elem
        for function in functions
        for value in iter_operands(function)
        if type(value) is GlobalRef
        and is_in_package(value.symbol, "main")
        and isinstance(value.type, Pointer)
    }


def _find_written_variables(registry: FunctionRegistry) -> set[str]:
    """Return the symbols of the globals that any notebook function stores to directly."""
    return {
        base.symbol
        for record in registry.by_symbol.values()
        if record.saved_ssa
        for instr in instructions(record.saved_ssa)
        if instr.op is Op.STORE and type(base := get_base_address(instr.args[0])) is GlobalRef
    }


def _find_stored_types(roots: Iterable[Type]) -> list[Type]:
    """Return the static types of all that values of `roots` contain or point to."""

    def get_parts(t: Type) -> Iterable[Type]:
        if isinstance(t, Named):
            return [t.underlying]
        return () if isinstance(t, Signature | Interface) else get_child_types(t)

    return find_reachable(roots, get_parts)


def _find_inline_types(t: Type) -> list[Type]:
    """Return `t`, and the types of its fields and array elements."""
    return find_reachable(
        [t],
        lambda part: get_child_types(part.underlying) if isinstance(part.underlying, Struct | Array) else (),
    )


def _is_dynamic(t: Type) -> bool:
    """Return whether a value of `t` may refer to code or data that its static type does not reveal."""
    if isinstance(t, Named):
        return bool(t.obj.message_suffix)  # a replaced type, whose methods are no longer declarations
    return isinstance(t, Signature | Interface) or (isinstance(t, Basic) and t.kind is Kind.UNSAFE_POINTER)


def _holds_references(t: Type) -> bool:
    """Return whether a value of `t` points to mutable memory. A string's bytes are immutable."""
    leaves = (part.underlying for part in _find_inline_types(t))
    return any(
        has_pointers(leaf) and not (isinstance(leaf, Basic) and leaf.kind is Kind.STRING)
        for leaf in leaves
        if not isinstance(leaf, Struct | Array)
    )
