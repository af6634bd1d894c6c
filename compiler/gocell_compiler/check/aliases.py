"""Naming aliases in error messages. Spec: "Alias declarations".

An alias denotes the aliased type itself, so later stages never see one, and its name is lost. A program
that uses aliases and has errors is therefore checked a second time, only for the wording. In that pass each
alias denotes a copy of its type that is labelled with the alias's name.
"""

from collections.abc import Sequence
from copy import copy

from ..source.diagnostics import Diagnostic
from ..types.members import get_methods
from ..types.model import Named, Type, TypeName, TypeParam
from ..types.universe import INVALID
from .context import PackageState


def resolve_alias_use(state: PackageState, alias: TypeName, t: Type, args: Sequence[Type] = ()) -> Type:
    """Return the type that a use of `alias` with the type arguments `args` denotes, given that it is `t`."""
    if alias.package is None or t is INVALID or isinstance(t, TypeParam):
        return t
    state.uses_aliases = True
    if not state.labels_aliases:
        return t
    labelled = copy(t)
    labelled.alias = Named(alias, type_args=tuple(args))
    if isinstance(t, Named) and isinstance(labelled, Named):

        def copy_definition(named: Named) -> None:
            if t.underlying is not t:
                named.definition, named.declared_methods = t.underlying, get_methods(t)

        labelled.complete = copy_definition
    return labelled


def strip_alias_label(t: Type) -> Type:
    """Return `t` without its label, for an error about the aliased type itself."""
    if t.alias:
        t = copy(t)
        t.alias = None
    return t


def select_diagnostics(errors: list[Diagnostic], labelled: list[Diagnostic]) -> list[Diagnostic]:
    """Return the second pass's `labelled` errors if they have the positions of `errors`, or else those."""
    return labelled if [e.pos for e in labelled] == [e.pos for e in errors] else errors
