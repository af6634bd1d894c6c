"""The checker's state: `PackageState` for a package, `Checker` for a declaration, and the dispatch tables."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from ..abi.mangling import format_version
from ..source.diagnostics import Diagnostic
from ..source.files import NO_POS, SourceFile
from ..support.records import record
from ..syntax import nodes
from ..types.formatting import format_type
from ..types.info import Info
from ..types.model import Func, Named, Object, Package, Scope, Signature, Type, TypeParam, Var
from .messages import Message, Subject, format_subject, is_cascading_error
from .operands import Operand, create_invalid_operand

LATEST_VERSION = 26  # of the language: go1.26

type ExpressionRule = Callable[[Checker, Any], Operand]
type StatementRule = Callable[[Checker, Any], None]


@record
class BuiltinRule:
    """The signature of a built-in function, and the rule for a call that conforms to it."""

    check: Callable[[Checker, nodes.Call, str, list[Operand]], Operand]  # also takes its name and arguments
    min_arguments: int
    max_arguments: int | None
    min_version: int = 0  # the N of go1.N
    first_argument: Literal["value", "type", "any"] = "value"
    accepts_spread: bool = False  # f(xs...)
    is_statement: bool = False  # a call may stand alone


@dataclass(frozen=True, slots=True)
class Dialect:
    """The rule for each kind of node. A dialect extends Go's tables, which are in rules.py."""

    expressions: dict[type[nodes.Expr], ExpressionRule]
    statements: dict[type[nodes.Stmt], StatementRule]
    builtins: dict[str, BuiltinRule]
    universe: Scope
    create_info: Callable[[], Info] = Info  # for each declaration


@record
class Declaration:
    """The syntax and the checker with which to resolve some objects, when they are first needed."""

    checker: Checker
    node: nodes.Decl
    objects: list[Object]  # several only in `var a, b = f()`
    type: nodes.Expr | None = None  # of a constant or variable
    value: nodes.Expr | None = None


@record
class Instantiation:
    """A type argument passed to a type parameter: an edge for `cycles.check_instantiations`."""

    checker: Checker
    pos: int
    param: TypeParam
    argument: Type


@record
class PackageState:
    """The state that the checkers of all the package's declarations share."""

    package: Package
    importer: Callable[[str], Package]
    dialect: Dialect
    allow_bodiless: bool = False
    language_version: int = LATEST_VERSION
    labels_aliases: bool = False  # see aliases.py
    # The hooks of a notebook.
    get_version: Callable[[Object], str] = lambda _: ""
    local_suffix: str = ""
    resolve_undefined: Callable[[str], Object | None] = lambda _: None
    earlier_names: Scope | None = None

    errors: list[Diagnostic] = field(default_factory=list)
    imports: dict[str, Package] = field(default_factory=dict)
    declarations: dict[Object, Declaration] = field(default_factory=dict)  # top-level ones, in source order
    unresolved: dict[Object, Declaration] = field(default_factory=dict)  # those whose type is still unknown
    resolving: dict[Object, None] = field(default_factory=dict)  # a stack: each needs the next
    checking_finiteness: list[Named] = field(default_factory=list)  # a stack, see `cycles.check_finite`
    unresolved_methods: dict[str, list[Func]] = field(default_factory=dict)
    used: set[Object] = field(default_factory=set)  # local variables and imports
    linknamed: set[Object] = field(default_factory=set)
    declared_as: dict[Named, Type] = field(default_factory=dict)  # B in `type A B`
    instance_exprs: dict[Type, nodes.Expr] = field(default_factory=dict)  # where each was first written
    # Of each defined type of finite size, which of its type parameters it holds by value.
    finite_types: dict[Named, list[int]] = field(default_factory=dict)
    instantiations: list[Instantiation] = field(default_factory=list)
    receiver_params: dict[TypeParam, TypeParam] = field(default_factory=dict)  # to the type's original
    replaced_methods: dict[Named, list[Func]] = field(default_factory=dict)  # of earlier cells' types
    sized_types: list[tuple[Checker, nodes.Expr, Type]] = field(default_factory=list)  # for limits.py
    part_counts: dict[Type, int] = field(default_factory=dict)  # a cache for limits.py
    resolution_depth: int = 0  # of nested calls of `resolve_object`
    version_counter: int = 0
    uses_aliases: bool = False

    def allocate_version(self) -> str:
        """Return a suffix that distinguishes a local type or an init function from others of its name."""
        self.version_counter += 1
        return format_version(self.local_suffix, self.version_counter)

    def format_type(self, t: Type) -> str:
        return format_type(t, self.package, self._get_qualifier)

    def _get_qualifier(self, package: Package) -> str:
        """Return the name of `package`, or its path if that is ambiguous (math/rand, crypto/rand)."""
        namesakes = (other for other in self.imports.values() if other.name == package.name)
        return f'"{package.path}"' if any(other.path != package.path for other in namesakes) else package.name


@record
class FunctionContext:
    """The state for the function whose body is being checked."""

    signature: Signature
    literal_pos: int = NO_POS  # a variable declared before this is captured
    variables: list[Var] = field(default_factory=list)  # those that must be used
    loop_depth: int = 0  # around the current statement
    breakable_depth: int = 0
    recovers: bool = False
    final_fallthroughs: set[nodes.Stmt] = field(default_factory=set)


@record
class Checker:
    """The state for one top-level declaration, which can be suspended while another is resolved."""

    state: PackageState
    file: SourceFile
    scope: Scope
    language_version: int
    info: Info = field(default_factory=Info)
    function: FunctionContext | None = None
    type_params: tuple[TypeParam, ...] = ()  # of the enclosing generic function
    # For a dialect: the expression about to be checked, and the type of its destination.
    expectation: tuple[nodes.Expr, Type | None] | None = None
    deferred_checks: list[Callable[[], None]] = field(default_factory=list)

    def fork_checker(self) -> Checker:
        """Return a checker for another declaration in the current scope."""
        return Checker(
            self.state, self.file, self.scope, self.language_version, self.state.dialect.create_info()
        )

    def open_scope(self) -> Scope:
        """Enter a new block, and return the outer scope for the caller to restore."""
        outer = self.scope
        self.scope = Scope(outer, {})
        return outer

    def defer_check(self, check: Callable[[], None]) -> None:
        """Postpone `check`, which needs types that may still be in the middle of their definition."""
        self.deferred_checks.append(check)

    def run_deferred_checks(self) -> None:
        """Run this declaration's deferred checks, and those that they defer. No type may be incomplete."""
        while batch := self.deferred_checks:
            self.deferred_checks = []
            for check in batch:
                check()

    def is_own_object(self, obj: Object) -> bool:
        """Return whether `obj` is declared in this package, which in a notebook includes every cell."""
        return obj.package is not None and obj.package.path == self.state.package.path

    def to_text(self, subject: Subject) -> str:
        """Return `subject` as an error message shows it."""
        return format_subject(subject, self.state.format_type)

    def format_position(self, pos: int, file: SourceFile | None = None) -> str:
        return str((file or self.file).get_position(pos))

    def report_error(self, at: nodes.Node | int, message: Message) -> None:
        """Report `message` at a node or position of this file, unless it follows from an earlier error."""
        if not (self.state.errors and is_cascading_error(message)):
            pos = at if isinstance(at, int) else at.pos
            self.state.errors.append(Diagnostic(self.file, pos, self.to_text(message)))

    def report_at_declaration(self, obj: Object, message: Message) -> None:
        """Report `message` at the declaration of `obj`, which may be in another file."""
        self.state.errors.append(Diagnostic(obj.file or self.file, obj.pos, self.to_text(message)))

    def reject_expression(self, expr: nodes.Expr, message: Message) -> Operand:
        """Report `message` at `expr`, and return an invalid operand for it."""
        self.report_error(expr, message)
        return create_invalid_operand(expr)

    def require_version(self, version: int, at: nodes.Node | int, feature: Message) -> None:
        """Report the use of `feature` if this file predates go1.`version`. Spec: "Language versions"."""
        if self.language_version < version:
            self.report_error(at, t"{feature} requires go1.{version} or later")
