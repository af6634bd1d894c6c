"""Configures ssagen for an object that is linked on top of the notebook's earlier objects."""

from collections import ChainMap
from collections.abc import Hashable

from ...datagen.builder import DataBuilder
from ...driver.exportdata.reader import ExportReader
from ...ssa.ir import Module
from ...ssagen.generator import Generator
from ...types.model import Func, Signature, Type, TypeParam
from ..semantic.declarations import get_object_key, is_notebook_object
from .global_aliasing import find_address_taken_globals
from .invalidation import Invalidation
from .method_dispatch import explain_unsatisfied_instance
from .nested_symbols import tag_nested_symbols
from .registry import FunctionRegistry, compute_generic_key


class ModuleGenerator:
    """Generates on demand the SSA and data that no linked object provides, or that are invalidated.

    Optimized code needs descriptors, whose method tables need more functions. So one object takes several
    calls of `generate_module`, over which the public fields accumulate.
    """

    def __init__(
        self,
        registry: FunctionRegistry,
        imports: ExportReader,
        tag: str,
        invalidation: Invalidation,
    ) -> None:
        """`tag` is appended to the symbols of nested functions."""
        self._registry, self._imports, self._tag = registry, imports, tag
        self.invalidation = invalidation
        self.ssa = Generator(self._is_provided, self._explain_unusable_instance)
        self.data = DataBuilder(self.ssa, self._is_provided)
        self.nested_symbols: set[str] = set()
        self.address_taken: set[str] = set()
        self.literal_symbols: dict[Hashable, str] = {}  # those that the registry lacks

    def generate_module(self) -> Module:
        """Build all that has been requested from `ssa`, and tag its nested symbols."""
        module = self.ssa.build_pending()
        if module.functions or module.globals:
            literal_symbols = ChainMap(self.literal_symbols, self._registry.literal_symbols)
            nested = tag_nested_symbols(module, self._tag, literal_symbols)
            self.nested_symbols.update(nested)
            self.address_taken |= find_address_taken_globals(module)
        return module

    def list_converted_interfaces(self) -> list[Type]:
        """Return the interfaces that the code converts values to.

        Type parameters count, since an instance calls the methods of their constraints.
        """
        interfaces = list(self.ssa.converted_interfaces)
        for func, _ in self.ssa.instances.values():
            assert isinstance(func.type, Signature)
            interfaces += func.origin.receiver_type_params if func.origin else func.type.type_params
        return interfaces

    def _is_provided(self, symbol: str) -> bool:
        """Return whether a linked object has a valid definition of `symbol`."""
        if symbol in self.invalidation.instances or symbol in self.invalidation.adapters:
            return False
        return symbol in self._registry.defined or self._imports.defines_symbol(symbol)

    def _explain_unusable_instance(self, generic: Func, type_args: dict[TypeParam, Type]) -> str | None:
        """Return the panic message for the instance of `generic` with `type_args`, or None if it is valid."""
        broken_generics = self.invalidation.broken_generics
        if is_notebook_object(generic) and (message := broken_generics.get(compute_generic_key(generic))):
            return message
        cause = explain_unsatisfied_instance(type_args)
        return cause and f"cannot use {get_object_key(generic)}: {cause}"
