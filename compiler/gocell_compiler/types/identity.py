"""Type identity and type sets. Spec: "Type identity", "Uniqueness of identifiers", "General interfaces".

They share a module because they are mutually recursive: interfaces are identical if their type sets are, and
a type set is computed by comparing terms for identity and filtering them by strict comparability.

In a type set, a list of terms stands for their union, and None for the set of all types.
"""

from collections.abc import Callable, Sequence

from .model import (
    Array,
    Basic,
    Chan,
    Func,
    Interface,
    Map,
    Named,
    Object,
    Package,
    Pointer,
    Signature,
    Slice,
    Struct,
    Term,
    Tuple,
    Type,
    TypeParam,
    TypeSet,
    Union,
)
from .universe import INVALID, UNTYPED_NIL

type TypeRelation = Callable[[Type, Type], bool]


# Identifiers


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def get_package_path(package: Package | None) -> str:
    return package.path if package else ""


def has_name(obj: Object, name: str, package: Package | None) -> bool:
    """Return whether `name`, written in `package`, is the name of the field or method `obj`."""
    return obj.name == name and (
        obj.package is package
        or is_exported(name)
        or get_package_path(obj.package) == get_package_path(package)
    )


def get_member_key(obj: Object) -> tuple[str, str, str]:
    """Return a key that is equal for members of the same name, and sorts them into method-table order.

    That order has exported names first.
    """
    return (
        ("", obj.name, "")
        if is_exported(obj.name)
        else ("unexported", obj.name, get_package_path(obj.package))
    )


def is_same_declaration(a: Object, b: Object) -> bool:
    """Return whether `a` and `b` are the same object, or copies of it from different export data."""
    return a is b or (
        a.name == b.name
        and a.version == b.version
        and get_package_path(a.package) == get_package_path(b.package)
    )


# Type identity


def are_identical(a: Type, b: Type, ignore_tags: bool = False) -> bool:
    """Return whether `a` and `b` are identical types, disregarding struct tags if `ignore_tags` is set."""
    if a is b:
        return True
    if type(a) is not type(b):
        return False
    if type(a) is Named:
        return have_same_structure(a, b, are_identical)  # tags always count in type arguments
    return have_same_structure(
        a, b, _are_identical_ignoring_tags if ignore_tags else are_identical, ignore_tags
    )


def _are_identical_ignoring_tags(a: Type, b: Type) -> bool:
    return are_identical(a, b, ignore_tags=True)


def have_same_structure(a: Type, b: Type, relation: TypeRelation, ignore_tags: bool = False) -> bool:
    """Return whether `a` and `b` have the same constructor, and `relation` holds for each pair of parts.

    Identity and unification share this traversal.
    """
    if type(a) is Basic:
        return type(b) is Basic and a.kind is b.kind
    if type(a) is Named:
        return (
            type(b) is Named
            and is_same_declaration(a.obj, b.obj)
            and _match_pairwise(a.type_args, b.type_args, relation)
            and _match_pairwise(a.outer_args, b.outer_args, relation)
        )
    if type(a) is Pointer:
        return type(b) is Pointer and relation(a.elem, b.elem)
    if type(a) is Slice:
        return type(b) is Slice and relation(a.elem, b.elem)
    if type(a) is Array:
        return type(b) is Array and a.length == b.length and relation(a.elem, b.elem)
    if type(a) is Map:
        return type(b) is Map and relation(a.key, b.key) and relation(a.elem, b.elem)
    if type(a) is Chan:
        return type(b) is Chan and a.direction == b.direction and relation(a.elem, b.elem)
    if type(a) is Signature:
        return type(b) is Signature and _match_signatures(a, b, relation)
    if type(a) is Struct:
        return type(b) is Struct and _match_fields(a, b, relation, ignore_tags)
    if type(a) is Interface:
        return type(b) is Interface and _match_interfaces(a, b, relation)
    if type(a) is Tuple:
        return type(b) is Tuple and _match_pairwise(a.types, b.types, relation)
    if type(a) is Union:
        return type(b) is Union and have_same_terms(a.terms, b.terms)
    return a is b


def have_same_terms(a: list[Term] | None, b: list[Term] | None) -> bool:
    """Return whether the term lists `a` and `b` describe the same set of types."""
    return includes_terms(a, b) and includes_terms(b, a)


def _match_pairwise(a: Sequence[Type], b: Sequence[Type], relation: TypeRelation) -> bool:
    return len(a) == len(b) and all(map(relation, a, b, strict=True))


def _match_signatures(a: Signature, b: Signature, relation: TypeRelation) -> bool:
    """Compare parameter and result types pairwise with `relation`. Their names do not count."""
    if a.variadic != b.variadic or len(a.type_params) != len(b.type_params):
        return False
    if len(a.params) != len(b.params) or len(a.results) != len(b.results):
        return False
    others = b.params + b.results
    for index, variable in enumerate(a.params + a.results):
        if not relation(variable.type, others[index].type):
            return False
    return True


def _match_fields(a: Struct, b: Struct, relation: TypeRelation, ignore_tags: bool) -> bool:
    return len(a.fields) == len(b.fields) and all(
        has_name(x, y.name, y.package)
        and x.embedded == y.embedded
        and (ignore_tags or x.tag == y.tag)
        and relation(x.type, y.type)
        for x, y in zip(a.fields, b.fields, strict=True)
    )


def _match_interfaces(a: Interface, b: Interface, relation: TypeRelation) -> bool:
    """Compare the type sets of `a` and `b`, using `relation` for the types of their methods."""
    left, right = get_type_set(a), get_type_set(b)
    return (
        left.comparable == right.comparable
        and len(left.methods) == len(right.methods)
        and have_same_terms(left.terms, right.terms)
        and all(
            has_name(x, y.name, y.package) and relation(x.type, y.type)
            for x, y in zip(left.methods, right.methods, strict=True)
        )
    )


# Type sets


def get_type_set(t: Type) -> TypeSet:
    """Return the type set of an interface or type parameter. That of any other type is just the type."""
    if type(t) is TypeParam:
        t = t.constraint
    underlying = t.underlying
    if type(underlying) is Interface and underlying.cached_type_set:
        return underlying.cached_type_set
    return _compute_element_set(t, ())[0]


def includes_term(outer: Term, inner: Term) -> bool:
    """Return whether every type of the term `inner` belongs to the term `outer`."""
    if outer.tilde:
        return are_identical(outer.type.underlying, inner.type.underlying)
    return not inner.tilde and are_identical(outer.type, inner.type)


def includes_terms(outer: list[Term] | None, inner: list[Term] | None) -> bool:
    """Return whether the union of `inner` is a subset of the union of `outer`."""
    if outer is None or inner is None:
        return outer is None
    return all(any(includes_term(big, small) for big in outer) for small in inner)


def _intersect_terms(a: list[Term] | None, b: list[Term] | None) -> list[Term] | None:
    if a is None or b is None:
        return b if a is None else a
    # Two terms are disjoint unless one includes the other.
    return _remove_subsumed_terms(
        [x for x in a if includes_terms(b, [x])] + [y for y in b if includes_terms(a, [y])]
    )


def _remove_subsumed_terms(terms: list[Term]) -> list[Term]:
    """Return `terms` without those that another of them includes."""
    kept: list[Term] = []
    for term in terms:
        if not includes_terms(kept, [term]):
            kept = [*(other for other in kept if not includes_term(term, other)), term]
    return kept


def _compute_element_set(t: Type, enclosing: tuple[Object, ...]) -> tuple[TypeSet, bool]:
    """Return the type set of the interface element `t`, and whether it is final and so may be cached.

    It is not final while a declaration that it needs is being checked, or is among the `enclosing` ones.
    """
    underlying = t.underlying
    if type(t) is Named and type(underlying) in (Named, Interface):
        if underlying is t or t.obj in enclosing:
            return TypeSet([], None, False), False
        enclosing = (*enclosing, t.obj)
    if type(underlying) is Interface:
        return _compute_interface_set(underlying, enclosing)
    if type(underlying) is Union:
        return _compute_union_set(underlying, enclosing)
    return TypeSet([], None if underlying is INVALID else [Term(False, t)], False), True


def _compute_interface_set(interface: Interface, enclosing: tuple[Object, ...]) -> tuple[TypeSet, bool]:
    """Intersect the type sets of the elements of `interface`. The result is as for `_compute_element_set`."""
    if interface.cached_type_set:
        return interface.cached_type_set, True
    methods: dict[tuple[str, str, str], Func] = {}
    for method in interface.methods:
        methods.setdefault(get_member_key(method), method)
    terms: list[Term] | None = None
    comparable, final = False, True
    for element in interface.embedded:
        part, part_is_final = _compute_element_set(element, enclosing)
        for method in part.methods:
            methods.setdefault(get_member_key(method), method)
        terms = _intersect_terms(terms, part.terms)
        comparable |= part.comparable
        final &= part_is_final
    if comparable and terms is not None:
        terms, comparable = [term for term in terms if is_strictly_comparable(term.type)], False
    result = TypeSet([methods[key] for key in sorted(methods)], terms, comparable)
    if final:
        interface.cached_type_set = result
    return result, final


def _compute_union_set(union: Union, enclosing: tuple[Object, ...]) -> tuple[TypeSet, bool]:
    """Unite the type sets of the terms of `union`. The result is as for `_compute_element_set`."""
    terms: list[Term] = []
    final = True
    for term in union.terms:
        if term.type.underlying is INVALID:
            continue
        if term.tilde:
            if term.type.underlying is term.type:  # no type has a defined type as its underlying type
                terms.append(term)
            continue
        part, part_is_final = _compute_element_set(term.type, enclosing)
        final &= part_is_final
        if part.terms is None:
            return TypeSet([], None, False), final
        terms += part.terms
    return TypeSet([], _remove_subsumed_terms(terms), False), final


def is_strictly_comparable(t: Type) -> bool:
    """Return whether == is defined on `t` and cannot panic. Spec: "Comparison operators"."""
    seen: set[Type] = set()
    leaves = collect_leaf_types(t, seen)
    for leaf in leaves:
        underlying = leaf.underlying
        if type(underlying) is not TypeParam:
            if type(underlying) in (Slice, Map, Signature, Interface, Tuple, Union) or leaf is UNTYPED_NIL:
                return False
        elif not (type_set := get_type_set(leaf)).comparable:
            if not type_set.terms:
                return False
            for term in type_set.terms:
                leaves += collect_leaf_types(term.type, seen)
    return True


def collect_leaf_types(t: Type, seen: set[Type]) -> list[Type]:
    """Flatten the structs and arrays in `t` to the types of their scalars, omitting those in `seen`."""
    if t in seen:
        return []
    seen.add(t)
    match t.underlying:
        case Struct(fields):
            return [leaf for field in fields for leaf in collect_leaf_types(field.type, seen)]
        case Array(elem):
            return collect_leaf_types(elem, seen)
    return [t]
