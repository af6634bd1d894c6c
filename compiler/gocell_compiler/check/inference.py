"""Inferring the type arguments that a use of a generic function omits. Spec: "Type inference".

A client describes the use as unknowns and equations, and then calls `Inference.solve_equations`:

    func first[S ~[]E, E any](S) E      first([]int{})
    unknowns S, E;  equations S = []int (argument) and S = ~[]E (constraint);  solution {S: []int, E: int}
"""

from collections.abc import Iterator, Sequence

from ..support.records import record
from ..syntax import nodes
from ..types.formatting import format_declaration_position
from ..types.identity import get_type_set
from ..types.model import Basic, Package, Signature, Term, Type, TypeParam
from ..types.predicates import contains_type_param, get_default_type, is_numeric, is_untyped
from ..types.relations import find_unmatched_method
from ..types.substitution import Bindings, copy_type_params, substitute_type
from ..types.typesets import get_core_type
from ..types.universe import UNTYPED_NIL
from .context import LATEST_VERSION
from .messages import Message
from .satisfaction import explain_method_mismatch
from .unification import Unifier


@record
class Equation:
    """The requirement that a value of type `argument` can be assigned to type `parameter`."""

    parameter: Type
    argument: Type
    source: nodes.Expr | str  # how errors name the value


@record
class InferenceFailure:
    message: Message  # follows "in call to f, "
    equation: Equation | None = None  # the one at fault, unless it is a constraint
    inferred: Type | None = None  # the equation's parameter type, if any unknown in it had been solved


class Inference:
    """The system of equations for one call or assignment. Errors are worded for `package`."""

    def __init__(self, package: Package | None = None, language_version: int = LATEST_VERSION) -> None:
        self._package = package
        self._unifier = Unifier(language_version)
        self._unknowns: list[TypeParam] = []
        self._explicit: set[TypeParam] = set()
        self._equations: list[Equation] = []
        self._constants: dict[Type, list[tuple[Basic, Equation]]] = {}  # untyped arguments, by parameter type
        self._solution: dict[TypeParam, Type] = {}

    def add_type_params(self, params: Sequence[TypeParam], explicit_args: Sequence[Type | None]) -> Bindings:
        """Add an unknown for each of `params`, and return the substitution to apply to their signature.

        The unknowns are fresh copies, which keeps them apart from the caller's own type parameters in a
        recursive call. A parameter that has an entry in `explicit_args` maps to that type instead.
        """
        unknowns = copy_type_params(params)
        self._unknowns += unknowns
        self._unifier.add_unknowns(unknowns)
        renaming: dict[TypeParam, Type] = dict(zip(params, unknowns, strict=True))
        for param, unknown, explicit in zip(params, unknowns, explicit_args, strict=False):
            if explicit:
                renaming[param] = explicit
                self._explicit.add(unknown)
                self._unifier.unify_types(unknown, explicit, "exact")
        return renaming

    def add_equation(self, parameter: Type, argument: Type, source: nodes.Expr | str = "") -> None:
        """Require that `argument` is assignable to `parameter`, if that can determine an unknown."""
        equation = Equation(parameter, argument, source)
        if type(argument) is Basic and is_untyped(argument):
            if argument is not UNTYPED_NIL:
                self._constants.setdefault(parameter, []).append((argument, equation))
        elif self._has_unknowns(parameter) or self._has_unknowns(argument):
            self._equations.append(equation)

    def solve_equations(self) -> InferenceFailure | None:
        """Solve the system, and return the first failure."""
        return next(self._iterate_failures(), None)

    def get_type_arguments(self, renaming: Bindings) -> list[Type]:
        """Return the solution for the type parameters for which `add_type_params` returned `renaming`."""
        return [self._solution.get(t, t) if type(t) is TypeParam else t for t in renaming.values()]

    def _iterate_failures(self) -> Iterator[InferenceFailure]:
        """Run the phases of inference in the spec's order. The caller stops at the first failure."""
        for equation in self._equations:
            if not self._unifier.unify_types(equation.parameter, equation.argument, "assignable"):
                yield self._explain_equation(equation)
        waiting = self._unknowns.copy()
        while unknown := next(filter(self._is_constraint_ready, waiting), None):
            waiting.remove(unknown)
            yield from self._solve_constraint(unknown)
        for unknown in self._unknowns:
            if unknown in self._constants and not self._unifier.get_type_argument(unknown):
                yield from self._solve_from_constants(unknown)
        yield from self._simplify_solution()

    def _has_unknowns(self, t: Type) -> bool:
        return contains_type_param(t, self._unknowns.__contains__)

    def _get_bindings(self) -> dict[TypeParam, Type]:
        """Return the type arguments found so far."""
        return {unknown: t for unknown in self._unknowns if (t := self._unifier.get_type_argument(unknown))}

    def _explain_equation(self, equation: Equation) -> InferenceFailure:
        """Describe the contradiction in `equation`, with as much of the solution as is known."""
        bindings, parameter = self._get_bindings(), equation.parameter
        mismatch = t"type {equation.argument} of {equation.source} does not match"
        if contains_type_param(parameter, bindings.__contains__):
            inferred = substitute_type(parameter, bindings)
            return InferenceFailure(
                t"{mismatch} inferred type {inferred} for {parameter}", equation, inferred
            )
        names = _join_names([unknown.obj.name for unknown in self._unknowns])
        return InferenceFailure(
            t"{mismatch} {parameter}{'' if bindings else f' (cannot infer {names})'}", equation
        )

    def _is_constraint_ready(self, unknown: TypeParam) -> bool:
        """Return whether one side of the equation between `unknown` and its constraint is a definite type."""
        return bool(self._unifier.get_type_argument(unknown) or _get_only_type(unknown))

    def _solve_constraint(self, unknown: TypeParam) -> Iterator[InferenceFailure]:
        """Solve the equation between `unknown` and its constraint. Spec: "Type unification"."""
        if unknown in self._explicit and not self._has_unknowns(unknown.constraint):
            return  # nothing to infer, and instantiation explains a mismatch better
        unify = self._unifier.unify_types
        only_type = _get_only_type(unknown)
        if only_type and not self._unifier.get_type_argument(unknown):
            unify(unknown, only_type, "exact")
        argument = self._unifier.get_type_argument(unknown)
        assert argument
        mismatch = t"{unknown.obj.name} (type {argument}) does not satisfy {unknown.constraint}"
        shapes = (argument, only_type) if only_type else (argument.underlying, get_core_type(unknown))
        if shapes[1] and not unify(shapes[0], shapes[1], "loose"):
            yield InferenceFailure(mismatch)
        method = find_unmatched_method(argument, unknown.constraint, lambda a, b: unify(a, b, "exact"))
        if method and not self._has_unknowns(argument):  # else its method set is not final
            yield InferenceFailure(t"{mismatch} {explain_method_mismatch(argument, method, self._package)}")

    def _solve_from_constants(self, unknown: TypeParam) -> Iterator[InferenceFailure]:
        """Infer the default type of the widest untyped argument that was passed for `unknown`."""
        constants = self._constants[unknown]
        widest = constants[0][0]
        for t, equation in constants:
            if t is not widest and not (is_numeric(t) and is_numeric(widest)):
                message = t"mismatched types {widest} and {t} (cannot infer {unknown.obj.name})"
                yield InferenceFailure(message, equation)
            widest = t if t.kind > widest.kind else widest
        self._unifier.unify_types(unknown, get_default_type(widest), "exact")

    def _simplify_solution(self) -> Iterator[InferenceFailure]:
        """Eliminate the unknowns from the type arguments, as in P = *T. Those in a cycle stay unsolved."""
        pending = self._get_bindings()
        while ready := {unknown: t for unknown, t in pending.items() if not self._has_unknowns(t)}:
            self._solution |= ready
            pending = {
                unknown: substitute_type(t, ready) for unknown, t in pending.items() if unknown not in ready
            }
        for unknown in self._unknowns:
            if unknown not in self._solution:
                position = format_declaration_position(unknown.obj)
                yield InferenceFailure(
                    f"cannot infer {unknown.obj.name}{position and f' (declared at {position})'}"
                )


def rename_signature(generic: Signature, renaming: Bindings) -> Type:
    """Return the function type `generic` in terms of the unknowns that `add_type_params` created for it."""
    return substitute_type(Signature(generic.params, generic.results, generic.variadic), renaming)


def _get_only_type(param: TypeParam) -> Type | None:
    """Return the type in the type set of `param`, if there is exactly one."""
    match get_type_set(param).terms:
        case [Term(tilde=False) as term]:
            return term.type
    return None


def _join_names(names: list[str]) -> str:
    """Return "A", "A and B" or "A, B, and C"."""
    if len(names) <= 2:
        return " and ".join(names)
    return ", ".join(names[:-1]) + ", and " + names[-1]
