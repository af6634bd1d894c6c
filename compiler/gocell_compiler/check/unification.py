"""Solving equations between types by rewriting. Spec: "Type unification rules".

The solver keeps a stack of equations. It classifies both sides of the topmost, and the pair of classes
selects the rule that replaces it by simpler equations, extends the substitution, or finds a contradiction:

    map[K][]V = map[string][]int   ->   K = string, []V = []int   ->   {K: string}, V = int   ->   ...

The spec calls the type parameters being solved for "bound". Here they are the unknowns.
"""

from collections.abc import Iterable
from enum import IntEnum
from typing import Literal

from ..types.identity import get_member_key, get_type_set, have_same_structure, have_same_terms
from ..types.model import Chan, Interface, Named, Type, TypeParam
from ..types.predicates import is_interface
from ..types.relations import find_unmatched_method
from ..types.typesets import get_core_type

# An equation is solved only once, so cycles end. This bounds the expansion of ever larger instances.
MAX_EQUATIONS = 100_000

# "assignable" is loose at the top level and exact for element types.
type MatchingMode = Literal["exact", "loose", "assignable"]
type _Equation = tuple[Type, Type, MatchingMode]


class _Class(IntEnum):
    """The class of one side of an equation. The lesser of the two classes is the left side of a rule."""

    UNSOLVED = 0  # an unknown without a type argument
    SOLVED = 1  # an unknown with one
    RIGID = 2  # a type parameter of the enclosing function
    INTERFACE = 3
    DEFINED = 4
    LITERAL = 5  # basic types too


class Unifier:
    """The substitution for a set of unknowns, which `unify_types` extends one equation at a time."""

    def __init__(self, language_version: int) -> None:
        self._language_version = language_version
        # An unknown maps to its type argument, to another unknown that represents it, or to None.
        self._substitution: dict[Type, Type | None] = {}
        self._derived: list[_Equation] = []  # the output of the current rule
        self._candidates: list[tuple[Type, Type]] = []  # further types that a solved unknown was equated with

    def add_unknowns(self, params: Iterable[TypeParam]) -> None:
        self._substitution.update(dict.fromkeys(params))

    def get_type_argument(self, unknown: TypeParam) -> Type | None:
        """Return what has been inferred for `unknown`. It may contain other unknowns."""
        return self._substitution[self._find_representative(unknown)]

    def unify_types(self, x: Type, y: Type, mode: MatchingMode) -> bool:
        """Solve `x = y`. After a contradiction, the substitution holds what was inferred to its left."""
        stack: list[_Equation | None] = [(x, y, mode)]  # None is a contradiction
        solved: set[_Equation] = set()
        self._candidates.clear()
        while stack:
            equation = stack.pop()
            if equation is None or len(solved) > MAX_EQUATIONS:
                return False
            if equation not in solved:
                solved.add(equation)
                if not self._apply_rule(*equation):
                    stack.append(None)
                stack += reversed(self._derived)
                self._derived.clear()
        for unknown, candidate in self._candidates:
            if _is_more_specific(candidate, self._substitution[unknown]):
                self._substitution[unknown] = candidate
        return True

    def _find_representative(self, t: Type) -> Type:
        """Return the unknown that `t` has been joined to, or else `t`."""
        while (target := self._substitution.get(t)) in self._substitution:
            assert target
            t = target
        return t

    def _classify_type(self, t: Type) -> _Class:
        if type(t) is TypeParam:
            if t not in self._substitution:
                return _Class.RIGID
            return _Class.SOLVED if self._substitution[t] else _Class.UNSOLVED
        if self._language_version >= 21 and type(t.underlying) is Interface:  # earlier, methods did not count
            return _Class.INTERFACE
        return _Class.DEFINED if type(t) is Named else _Class.LITERAL

    def _apply_rule(self, x: Type, y: Type, mode: MatchingMode) -> bool:
        """Rewrite one equation into `_derived`. Return False if it is contradictory even if those hold."""
        x, y = self._find_representative(x), self._find_representative(y)
        if x is y:
            return True
        left, right = self._classify_type(x), self._classify_type(y)
        if right < left:
            left, right, x, y = right, left, y, x
        match left, right:
            case _Class.UNSOLVED, _:
                self._substitution[x] = y
                return True
            case _Class.SOLVED, _Class.SOLVED:
                return self._require_equal(self._substitution[x], self._substitution[y], mode)
            case _Class.SOLVED, _:
                return self._reconcile_argument(x, y, mode)
            case _Class.RIGID, _Class.INTERFACE if mode != "exact":
                return self._require_methods(x, y)
            case _Class.RIGID, _:
                return self._require_equal(get_core_type(x), y, "assignable")
            case _ if mode == "exact":
                return self._require_structure(x, y, mode)
            case _Class.INTERFACE, _Class.INTERFACE:
                return self._require_overlap(x, y)
            case _Class.INTERFACE, _:
                return self._require_methods(y, x)
            case _Class.DEFINED, _Class.DEFINED:
                return self._require_structure(x, y, mode)  # equates their type arguments
        element_mode: MatchingMode = "loose" if mode == "loose" else "exact"
        match x.underlying, y.underlying:
            case Chan(x_elem), Chan(y_elem):  # of any direction
                return self._require_equal(x_elem, y_elem, element_mode)
        return self._require_structure(x.underlying, y.underlying, element_mode)

    def _require_equal(self, x: Type | None, y: Type | None, mode: MatchingMode = "exact") -> bool:
        """Derive `x = y`, which is a contradiction if either side does not exist."""
        if x is None or y is None:
            return False
        self._derived.append((x, y, mode))
        return True

    def _require_structure(self, x: Type, y: Type, element_mode: MatchingMode) -> bool:
        return have_same_structure(x, y, lambda a, b: self._require_equal(a, b, element_mode))

    def _require_methods(self, t: Type, interface: Type) -> bool:
        return find_unmatched_method(t, interface, self._require_equal) is None

    def _require_overlap(self, x: Type, y: Type) -> bool:
        """Require that one interface's methods include the other's, and that the rest is the same."""
        x_set, y_set = get_type_set(x), get_type_set(y)
        if x_set.comparable != y_set.comparable or not have_same_terms(x_set.terms, y_set.terms):
            return False
        shared = set(map(get_member_key, x_set.methods)).intersection(map(get_member_key, y_set.methods))
        # Methods are sorted by key, so the shared ones line up.
        x_types, y_types = (
            [m.type for m in s.methods if get_member_key(m) in shared] for s in (x_set, y_set)
        )
        self._derived += [(a, b, "exact") for a, b in zip(x_types, y_types, strict=True)]
        return len(shared) in (len(x_set.methods), len(y_set.methods))

    def _reconcile_argument(self, unknown: Type, t: Type, mode: MatchingMode) -> bool:
        """Require that `t` could replace the type argument of `unknown`.

        Two interfaces must match exactly, but for the name of one. Otherwise the outcome would depend on
        which of them was seen first.
        """
        argument = self._substitution[unknown]
        assert argument
        if mode != "exact":
            self._candidates.append((unknown, t))
        match is_interface(argument), is_interface(t):
            case False, False:
                return self._require_equal(argument, t, mode)
            case True, True if mode == "exact" or type(argument) is type(t):
                return self._require_equal(argument, t)
            case True, True:
                return self._require_equal(argument.underlying, t.underlying)
        return False


def _is_more_specific(candidate: Type, argument: Type | None) -> bool:
    """Return whether `candidate` should replace `argument`, with which it unifies loosely."""
    match argument, candidate:
        case Named(), _:
            return False
        case _, Named() | Chan(direction="send" | "recv"):
            return True
    return False
