"""Gives existing values the methods that a later cell declares.

A type's descriptor gets a new array of methods. Interface values hold code addresses of their own,
which `method_dispatch` keeps up to date.
"""

from dataclasses import dataclass

from ...datagen.builder import DataBuilder
from ...datagen.descriptors import get_descriptor_methods
from ...link.format import MethodPatch
from ...ssagen.generator import Generator
from ...types.formatting import get_type_key
from ...types.model import Named, Pointer, Struct, Type


@dataclass(slots=True)
class MethodTable:
    type: Type
    symbols: list[str]  # of the code that an interface calls


def may_gain_methods(t: Type) -> bool:
    """Return whether a later cell can change the method set of `t`: it is or embeds a notebook type."""
    base = t.elem if type(t) is Pointer else t
    if type(base) is Named:
        return base.obj.package is not None and base.obj.package.path == "main"
    return type(base) is Struct and any(
        field.embedded and may_gain_methods(field.type) for field in base.fields
    )


def build_method_table(generator: Generator, t: Type) -> MethodTable:
    """Return the present method table of `t`, and request its functions from `generator`."""
    selections = get_descriptor_methods(t)
    return MethodTable(
        t, [generator.request_interface_method(t, selection).symbol for selection in selections]
    )


def refresh_method_tables(
    tables: dict[str, MethodTable], data: DataBuilder, tag: str
) -> tuple[dict[str, MethodTable], list[MethodPatch]]:
    """Return the tables that have changed, and the patches for their descriptors."""
    changed: dict[str, MethodTable] = {}
    patches: list[MethodPatch] = []
    for descriptor, old in tables.items():
        new = build_method_table(data.generator, old.type)
        if new.symbols == old.symbols:
            continue
        changed[descriptor] = new
        array = data.build_method_table(old.type, f"methods:{get_type_key(old.type)}{tag}")
        patches.append(
            MethodPatch(
                descriptor, array.uncommon_offset, array.symbol, array.method_count, array.exported_count
            )
        )
    return changed, patches
