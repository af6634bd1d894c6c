"""Name mangling: how every linker symbol is built and recognized. `display_names` demangles them.

    fmt.Println, main.(*T).m      a function, variable or method
    main.Max[int]                 an instance of a generic function
    main.f.func1                  a function nested in main.f: see the NESTED_ separators
    main.f·data1                  anonymous static data of main.f
    fmt..init                     a package's initializer
    fmt.init·1                    a declared init function, with the checker's version suffix
    type:T, itab:T,I, func:F      a type descriptor, an itab and a func value
    equal:T, hash:T               generated equality and hash functions
    method:T.M, word:T.M          method adapters

T and I are type keys (`types.formatting.get_type_key`). No Go identifier contains `·`, `:` or `@`.

In a notebook, a *tag* distinguishes the definitions of one compilation from those of another. `@16c7` is the
sixteenth compilation, which was that of cell 7.

    main..init@16c7               the cell's initializer
    main..init@16c7·script        its top-level statements
    main.cell·@16c7_40            the owner of the closures in its statement at position 40

The worker imports this module for its prefixes, so all imports are lazy.
"""

lazy import re
lazy from collections.abc import Iterable

lazy from ..types.formatting import get_type_key
lazy from ..types.identity import get_package_path, is_exported
lazy from ..types.info import Selection
lazy from ..types.model import Func, Pointer, Type, Var

# Declared objects

_VERSION_SEPARATOR = "·"


def get_symbol_prefix(path: str) -> str:
    """Return the text before the name in each symbol of the package `path`.

    Dots in the last element are escaped, as in Go's tracebacks. Otherwise the function F of package a/b.c
    and the method F of type c in package a/b would have the same symbol.
    """
    parent, slash, last = path.rpartition("/")
    return f"{parent}{slash}{last.replace('.', '%2e')}."


def is_in_package(symbol: str, path: str) -> bool:
    """Return whether a symbol or traceback name belongs to the package `path`, and not `path`.example/m."""
    prefix = get_symbol_prefix(path)
    if not symbol.startswith(prefix):
        return False
    name = symbol[len(prefix) :]
    return "/" not in name or not re.match(r"[\w.~+-]*/", name)


def get_object_symbol(obj: Func | Var) -> str:
    """Return the symbol of `obj`, a function, method or global variable."""
    if obj.link_name:
        return obj.link_name
    path = get_package_path(obj.package)
    prefix = get_symbol_prefix(path)
    if isinstance(obj, Func) and obj.receiver:
        t = obj.receiver.type
        base = get_type_key(t.elem if type(t) is Pointer else t).removeprefix(path + ".")
        prefix += f"(*{base})." if type(t) is Pointer else f"{base}."
    return prefix + obj.name + obj.version


def get_instance_symbol(func: Func, type_args: Iterable[Type]) -> str:
    """Return the symbol of the generic function `func`, instantiated with `type_args`."""
    return f"{get_object_symbol(func)}[{','.join(map(get_type_key, type_args))}]"


def has_type_arguments(symbol: str) -> bool:
    """Return whether `symbol` names a generic instance, or something nested in one."""
    return "[" in symbol


def format_version(tag: str, number: int) -> str:
    """Return the suffix that distinguishes a local type or init function from others with its name."""
    return f"{tag}{_VERSION_SEPARATOR}{number}"


def is_generated_name(symbol: str) -> bool:
    """Return whether the compiler has added a part to `symbol` that no declaration can spell."""
    return _VERSION_SEPARATOR in symbol


# Nested functions and data. Each separator is followed by a number, counted within the enclosing function.

NESTED_LITERAL = ".func"
NESTED_RANGE_BODY = "-range"
NESTED_METHOD_VALUE = "·bound"
NESTED_PROTECTED_BODY = "·body"  # the statements of a function whose deferred calls may recover
NESTED_GO_THUNK = ".gowrap"
NESTED_DEFER_THUNK = ".deferwrap"
NESTED_DATA = "·data"


def get_nested_symbol(parent: str, separator: str, number: int) -> str:
    return f"{parent}{separator}{number}"


def is_nested_data(symbol: str) -> bool:
    return NESTED_DATA in symbol


def remove_literal_numbers(symbol: str) -> str:
    """Return `symbol` without its function literal parts: "main.f.func1.func2" becomes "main.f"."""
    return re.sub(r"\.func\d+", "", symbol)


# Initializers and cells

_INIT_SUFFIX = "..init"
HOLDER_PREFIX = "cell·"


def get_init_symbol(path: str, tag: str = "") -> str:
    """Return the symbol of the initializer of the package `path`, or of the cell with `tag`."""
    return f"{path}{_INIT_SUFFIX}{tag}"


def get_script_symbol(init_symbol: str) -> str:
    """Return the symbol of the top-level statements that the cell initializer `init_symbol` calls."""
    return f"{init_symbol}·script"


def get_zeroing_symbol(init_symbol: str) -> str:
    """Return the symbol of the function that zeroes variables for the cell initializer `init_symbol`."""
    return f"{init_symbol}·zero"


def is_in_initializer(symbol: str) -> bool:
    """Return whether `symbol` is the initializer of a package or cell, or is nested in one."""
    return _INIT_SUFFIX in symbol


def format_tag(serial: int, source_name: str = "") -> str:
    """Return the tag of compilation number `serial`. Only a `source_name` such as "cell 7" shows in names."""
    cell = re.fullmatch(r"cell (\d+)", source_name)
    return f"@{serial}c{cell[1]}" if cell else f"@{serial}"


def get_declared_flag_name(variable: str) -> str:
    """Return the name of the hidden flag that accompanies `variable` when a cell changes its type."""
    return f"{variable}·declared"


def get_holder_name(tag: str, pos: int) -> str:
    """Return the name of the function that owns the closures of the statement at `pos` in the cell `tag`."""
    return f"{HOLDER_PREFIX}{tag}_{pos}"


def is_in_holder(symbol: str) -> bool:
    """Return whether `symbol` is a function named by `get_holder_name`, or is nested in one."""
    return symbol.startswith(f"main.{HOLDER_PREFIX}")


def is_in_cell_statement(symbol: str) -> bool:
    """Return whether `symbol` comes from a cell's statements, variable initializers or init functions."""
    return symbol.startswith((get_init_symbol("main"), "main.init@")) or is_in_holder(symbol)


# Tiering

CALL_COUNTERS_SYMBOL = "main..calls"


def get_loop_table_symbol(function: str) -> str:
    """Return the symbol of the table of loop counters in the baseline code of `function`."""
    return f"{function}·loops"


def get_osr_entry_symbol(loop_table: str, loop_index: int) -> str:
    """Return the symbol of the on-stack replacement entry for a loop of `loop_table`."""
    return f"{loop_table}·resume{loop_index}"


# Static data

DESCRIPTOR_PREFIX = "type:"
_ITAB_PREFIX = "itab:"
_FUNC_VALUE_PREFIX = "func:"
_MAP_GROUP_PREFIX = "group:"
SHARED_DATA_PREFIXES = (DESCRIPTOR_PREFIX, _ITAB_PREFIX, _FUNC_VALUE_PREFIX, _MAP_GROUP_PREFIX)

# Before a function's symbol, asks the linker for the address of its current version and not of its entry.
PINNED_PREFIX = "pinned:"


def get_descriptor_symbol(t: Type) -> str:
    return DESCRIPTOR_PREFIX + get_type_key(t)


def get_itab_symbol(concrete: Type, interface: Type) -> str:
    return f"{_ITAB_PREFIX}{get_type_key(concrete)},{get_type_key(interface)}"


def get_func_value_symbol(function: str) -> str:
    return _FUNC_VALUE_PREFIX + function


def get_map_group_symbol(map_descriptor: str) -> str:
    """Return the symbol of the descriptor of a slot of the map type with the symbol `map_descriptor`."""
    return _MAP_GROUP_PREFIX + map_descriptor


def get_strings_symbol(variable: str) -> str:
    """Return the symbol of the bytes of the strings in the initial value of `variable`."""
    return f"{variable}..strings"


# Generated functions


def get_equal_symbol(key: str | int) -> str:
    """Return the symbol of an equality function. `key` is a type key, or a size for plain memory."""
    return f"equal:{key}"


def get_hash_symbol(key: str | int) -> str:
    """Return the symbol of a hash function. `key` is a type key, or a size for plain memory."""
    return f"hash:{key}"


def get_adapter_symbol(t: Type, selection: Selection, from_data_word: bool) -> str:
    """Return the symbol of the adapter that calls the method `selection` on a `t`, or on its data word."""
    method = selection.obj
    kind = "word" if from_data_word else "method"
    qualifier = "" if is_exported(method.name) or not method.package else f"{method.package.path}."
    # In a notebook one selector can come to mean another method, which may have the same version.
    path = "".join(f"@{index}" for index in selection.path) if method.version else ""
    return f"{kind}:{get_type_key(t)}.{qualifier}{method.name}{method.version}{path}"


def get_intrinsic_wrapper_symbol(intrinsic: str) -> str:
    """Return the symbol of the function that stands for `intrinsic` where it is used as a value."""
    return f"value:{intrinsic}"
