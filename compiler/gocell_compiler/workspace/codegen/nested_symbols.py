"""Names what is nested in a notebook's function: closures, loop bodies, thunks and static data.

ssagen numbers them within their function. A redeclared function keeps its symbol, but closures that the old
one made must keep their body, so each nested symbol gets the cell's tag.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, MutableMapping

from ...abi import mangling
from ...abi.display_names import format_traceback_name
from ...abi.mangling import is_in_package
from ...ssa.ir import FuncRef, Function, FunctionKind, Global, GlobalRef, Module, Op, Value
from ...types.formatting import get_type_key
from ..semantic.plus_sources import TranslatedSource

_NESTED_KINDS = (
    FunctionKind.LITERAL,
    FunctionKind.RANGE_BODY,
    FunctionKind.PROTECTED_BODY,
    FunctionKind.THUNK,
)


def tag_nested_symbols(module: Module, tag: str, literals: MutableMapping[Hashable, str]) -> list[str]:
    """Append `tag` to the nested symbols in `module`. Return the new function symbols.

    `literals` remembers the symbol of each function literal, and is extended.
    """
    occurrences = Counter[Hashable]()
    functions = {
        function.symbol: _select_nested_symbol(function, tag, literals, occurrences)
        for function in module.functions
        if function.kind in _NESTED_KINDS and is_in_package(function.symbol, "main")
    }
    tables = {
        datum.symbol: datum.symbol + tag for datum in module.globals if mangling.is_nested_data(datum.symbol)
    }
    if renamed := functions | tables:
        values = [value for function in module.functions for value in iter_operands(function)]
        for item in (*module.functions, *module.globals, *values, *_iter_initial_values(module.globals)):
            if isinstance(item, Function | Global | FuncRef | GlobalRef):
                item.symbol = renamed.get(item.symbol, item.symbol)
    return list(functions.values())


def find_escaping_functions(optimized: Iterable[Function], data: Iterable[Global]) -> list[str]:
    """Return the functions whose address `optimized` or `data` holds beyond a direct call.

    A closure that is still a CLOSURE instruction lies on the stack, and so does not escape.
    """
    values = [
        arg
        for function in optimized
        for block in function.blocks
        for instr in block.instrs
        for arg in (instr.args[1:] if instr.op in (Op.CALL, Op.CLOSURE) else instr.args)
    ]
    return collect_function_symbols([*values, *_iter_initial_values(data)])


def iter_operands(function: Function) -> Iterator[Value]:
    return (arg for block in function.blocks for instr in block.instrs for arg in instr.args)


def collect_function_symbols(values: Iterable[Value]) -> list[str]:
    """Return the distinct symbols of the function references among `values`."""
    return list({value.symbol: None for value in values if type(value) is FuncRef})


def _iter_initial_values(data: Iterable[Global]) -> Iterator[Value]:
    return (value for datum in data for _, value in datum.contents)


def _select_nested_symbol(
    nested: Function, tag: str, literals: MutableMapping[Hashable, str], occurrences: Counter[Hashable]
) -> str:
    """Return the tagged symbol for `nested`.

    A function literal that is checked again with the same signature and captures gets its earlier symbol from
    `literals`, and so replaces its earlier code. Its kind becomes REPLACEABLE_LITERAL.
    """
    nested.origin.name = format_traceback_name(nested.origin.name)
    if nested.kind is not FunctionKind.LITERAL:
        return nested.symbol + tag
    nested.kind = FunctionKind.REPLACEABLE_LITERAL
    owner = "" if mangling.is_in_cell_statement(nested.symbol) else nested.symbol
    layout = tuple(map(get_type_key, [nested.signature, *(capture.type for capture in nested.captures)]))
    source, pos = nested.origin.file, nested.origin.pos
    key: Hashable = owner, source, pos, layout
    if isinstance(source, TranslatedSource):
        # Another translation may renumber the literals and reorder captures. Several may share one origin.
        origin = source.original, source.translation.get_origin(pos)
        key = (
            mangling.remove_literal_numbers(owner),
            origin,
            layout,
            *(capture.name for capture in nested.captures),
        )
        occurrences[key] += 1
        key = key, occurrences[key]
    return literals.setdefault(key, nested.symbol + tag)
