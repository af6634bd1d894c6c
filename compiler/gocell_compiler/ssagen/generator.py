"""The worklist of a module's functions: those that the package declares, and those that they require.

Generics are monomorphized: `Max(1, 2)` requests the instance `main.Max[int]`, whose body is lowered from the
generic function's syntax with the type arguments substituted. Instances and synthesized functions are
*shared*: any module may define them, and the first one linked wins.
"""

from collections import Counter, deque
from collections.abc import Callable
from functools import partial
from itertools import count

from ..abi.mangling import get_instance_symbol, get_object_symbol
from ..source.diagnostics import CompileError, Diagnostic
from ..ssa.intrinsics import get_intrinsic
from ..ssa.ir import FuncRef, Function, FunctionKind, Module, Origin
from ..types.info import CheckedPackage, Selection
from ..types.model import Func, Named, Pointer, Signature, Type, TypeParam
from ..types.substitution import instantiate_generic
from . import equality, functions, hashing, initializers, wrappers
from .builder import IRBuilder

# An instance's symbol spells out its type arguments, so endless instantiation makes it grow without bound.
MAX_INSTANCE_SYMBOL_LENGTH = 100_000
MAX_INSTANCES = 5000  # of one function


class Generator:
    """Queues functions as they are requested, and builds them into `module`."""

    def __init__(
        self,
        is_provided: Callable[[str], bool],
        explain_unusable: Callable[[Func, dict[TypeParam, Type]], str | None] = lambda *_: None,
    ) -> None:
        """`is_provided` tells whether another module defines a symbol.

        If `explain_unusable` returns a message for a generic instance, the instance's body panics with it.
        """
        self.is_provided, self.explain_unusable = is_provided, explain_unusable
        self.module = Module()
        self.current_symbol = ""  # the function being built, for internal compiler errors
        # by symbol, the arguments of `request_function`
        self.instances: dict[str, tuple[Func, tuple[Type, ...]]] = {}
        self.adapters: dict[str, wrappers.MethodAdapter] = {}  # by symbol
        # For exporting a notebook: these determine which methods can be called without naming their type.
        self.asserted_interfaces: set[Type] = set()  # the targets of type assertions
        self.converted_interfaces: set[Type] = set()  # the targets of conversions from concrete types
        self._queue: deque[tuple[str, Callable[[], None]]] = deque()
        self._requested: set[str] = set()
        self._instance_counts: Counter[Func] = Counter()
        self._references: dict[Func, FuncRef] = {}

    def add_package(
        self, checked: CheckedPackage, init_symbol: str, init_kind: FunctionKind = FunctionKind.PACKAGE_INIT
    ) -> None:
        """Queue the non-generic functions of `checked`, and its initializer as `init_symbol`."""
        build = partial(initializers.build_package_init, self, checked, init_symbol, init_kind)
        self._queue.append((init_symbol, build))
        init_indices = count()
        for body in checked.bodies:
            func = body.func
            assert isinstance(func.type, Signature)
            is_generic = func.type.type_params or func.receiver_type_params
            if is_generic or get_intrinsic(get_object_symbol(func)):
                continue
            ref = self.request_function(func)
            suffix = f".{next(init_indices)}" if func.name == "init" and not func.receiver else ""
            is_init_function = suffix and init_kind is FunctionKind.PACKAGE_INIT
            kind = FunctionKind.INIT_FUNCTION if is_init_function else FunctionKind.PLAIN
            build = partial(functions.build_declared_function, self, ref, body, {}, suffix, kind)
            self._queue.append((ref.symbol, build))

    def build_pending(self) -> Module:
        """Build the queued functions and those that they request. Return the module, and start a new one."""
        while self._queue:
            self.current_symbol, build = self._queue.popleft()
            build()
        module, self.module = self.module, Module()
        return module

    def queue_shared_function(self, symbol: str, build: Callable[[], None]) -> None:
        """Queue `build` for the shared function `symbol`, unless it was requested before or is provided."""
        if symbol not in self._requested:
            self._requested.add(symbol)
            if not self.is_provided(symbol):
                self._queue.append((symbol, build))

    def synthesize_function(self, ref: FuncRef, body: Callable[..., None], name: str = "") -> FuncRef:
        """Request `ref`, a function without source. `body` takes an IRBuilder and then the parameters."""

        def build_function() -> None:
            assert isinstance(ref.type, Signature)
            params = functions.make_params(ref.type)
            origin = Origin(name or ref.symbol, None, is_wrapper=True)
            builder = IRBuilder(Function(ref.symbol, ref.type, origin, params, shared=True))
            body(builder, *params)
            self.module.functions.append(builder.finish_function())

        self.queue_shared_function(ref.symbol, build_function)
        return ref

    def request_function(self, func: Func, type_args: tuple[Type, ...] = ()) -> FuncRef:
        """Return a reference to `func`, or to its instance for `type_args`. Queue an instance's body."""
        signature = func.type
        assert isinstance(signature, Signature)
        if type_args:
            instance = instantiate_generic(signature, type_args)
            ref = FuncRef(instance, get_instance_symbol(func, type_args))
            self.instances[ref.symbol] = func, type_args
            self._request_instance(ref, func, dict(zip(signature.type_params, type_args, strict=True)))
            return ref
        if known := self._references.get(func):
            return known
        if func.receiver:
            signature = Signature([func.receiver, *signature.params], signature.results, signature.variadic)
        ref = self._references[func] = FuncRef(signature, get_object_symbol(func))
        if func.origin and func.receiver:
            receiver = func.receiver.type
            named = receiver.elem if isinstance(receiver, Pointer) else receiver
            assert isinstance(named, Named)
            mapping = dict(zip(func.origin.receiver_type_params, named.type_args, strict=True))
            self.instances[ref.symbol] = func, ()
            self._request_instance(ref, func.origin, mapping)
        return ref

    def _request_instance(self, ref: FuncRef, generic: Func, mapping: dict[TypeParam, Type]) -> None:
        """Queue `ref`, the instance of `generic` for `mapping`, subject to the limits on instantiation."""

        def build_instance() -> None:
            if message := self.explain_unusable(generic, mapping):
                name = functions.get_traceback_name(generic)
                self.module.functions.append(wrappers.build_panic_stub(ref, name, message))
                return
            assert generic.load_body
            body = generic.load_body()
            if len(ref.symbol) > MAX_INSTANCE_SYMBOL_LENGTH:
                limit = f"{MAX_INSTANCE_SYMBOL_LENGTH:,} characters"
                message = f"type arguments of {generic.name} are too large: spelled out, they exceed {limit}"
                raise CompileError([Diagnostic(body.file, generic.pos, message)])
            self._instance_counts[generic] += 1
            if self._instance_counts[generic] > MAX_INSTANCES:
                message = f"{generic.name} has more than {MAX_INSTANCES:,} instances"
                raise CompileError([Diagnostic(body.file, generic.pos, message)])
            functions.build_declared_function(self, ref, body, mapping)

        self.queue_shared_function(ref.symbol, build_instance)

    def request_method(self, t: Type, selection: Selection) -> FuncRef:
        """Return the method `selection` as a function whose first parameter is a `t`."""
        return wrappers.request_method(self, t, selection)

    def request_interface_method(self, t: Type, selection: Selection) -> FuncRef:
        """Return the method `selection` of `t` as a function of an interface's data word."""
        return wrappers.request_interface_method(self, t, selection)

    def request_equal_function(self, t: Type) -> FuncRef:
        return equality.request_equal_function(self, t)

    def request_hash_function(self, t: Type) -> FuncRef:
        return hashing.request_hash_function(self, t)
