"""The phases that packages and cells share: collect the top-level objects, resolve them, check the bodies."""

from contextlib import suppress
from functools import partial

from ..source.diagnostics import Diagnostic
from ..syntax import nodes
from ..syntax.build_constraints import compute_minimum_version, find_go_build_lines, parse_constraint
from ..types.info import Body, CheckedPackage
from ..types.model import Const, Func, Named, Object, Pointer, Scope, Struct, TypeName, Var
from ..types.universe import INVALID, UNSAFE
from . import cycles, declarations, limits, scopes, signatures
from .context import LATEST_VERSION, Checker, Declaration, PackageState
from .init_order import compute_initialization_order

_RUNTIME_DIRECTIVES = ("go:nowritebarrier", "go:nowritebarrierrec", "go:systemstack", "go:yeswritebarrierrec")


def create_file_checker(state: PackageState, file: nodes.File) -> Checker:
    """Return a checker in the scope of `file`, from which those of its declarations are forked."""
    state.errors += file.soft_errors
    c = Checker(state, file.source, Scope(state.package.scope), state.language_version)
    if file.package and (version := _get_constraint_version(file.source.text[: file.package.pos])):
        c.language_version = max(version, 21)  # before go1.21 the line said nothing about the language
        if version > LATEST_VERSION:
            c.report_error(file.package, t"file requires newer Go version go1.{version}")
    return c


def _get_constraint_version(header: str) -> int:
    """Return the N of the go1.N that a //go:build line in `header` implies, or 0."""
    for expression in find_go_build_lines(header):
        with suppress(ValueError):  # the loader reports it where the constraint selects the file
            return compute_minimum_version(parse_constraint(expression))
    return 0


def collect_objects(c: Checker, file: nodes.File) -> list[Object]:
    """Create and declare the top-level objects of `file`, as yet without types."""
    objects = []
    for decl, source in declarations.pair_constant_specs(file.decls):
        if isinstance(decl, nodes.FuncDecl):
            objects += _register_declarations([_create_function_declaration(c, decl)], [decl.name])
        elif isinstance(decl, nodes.TypeDecl):
            objects += _register_declarations([declarations.create_type_declaration(c, decl)], [decl.name])
        elif isinstance(decl, nodes.VarDecl):
            objects += _register_declarations(declarations.create_globals(c, decl), decl.names)
        elif isinstance(decl, nodes.ConstDecl) and source:
            objects += _register_declarations(declarations.create_constants(c, decl, source), decl.names)
    return objects


def _create_function_declaration(c: Checker, decl: nodes.FuncDecl) -> Declaration:
    """Create the function of `decl`. Spec: "Package initialization", "Program execution"."""
    name = decl.name.name
    func = Func(name, INVALID, c.state.package, c.file, decl.name.pos)
    if decl.directives:
        func.directives = frozenset(directive.name for directive in decl.directives)
    if not decl.receiver and _must_be_function(c, name):
        if decl.type_params:
            c.report_error(decl.type_params[0], t"func {name} must have no type parameters")
        if decl.type.params or decl.type.results:
            c.report_error(decl.name, t"func {name} must have no arguments and no return values")
    return Declaration(c.fork_checker(), decl, [func])


def _must_be_function(c: Checker, name: str) -> bool:
    """Return whether `name` is reserved in the package block for a function without parameters."""
    return name == "init" or (name == "main" and c.state.package.name == "main")


def _register_declarations(new: list[Declaration], names: list[nodes.Name]) -> list[Object]:
    """Mark the objects of `new` as unresolved, and declare all but methods and init in the package block."""
    objects = [(obj, declaration) for declaration in new for obj in declaration.objects]
    for name, (obj, declaration) in zip(names, objects, strict=True):
        c, state = declaration.checker, declaration.checker.state
        c.info.defs[name] = obj
        state.declarations[obj] = state.unresolved[obj] = declaration
        if isinstance(obj, TypeName | Const):
            obj.version = state.get_version(obj)
        if isinstance(declaration.node, nodes.FuncDecl) and declaration.node.receiver:
            continue
        if not isinstance(obj, Func) and _must_be_function(c, obj.name):
            c.report_error(name, t"cannot declare {obj.name} - must be func")
        elif obj.name == "init":
            obj.version = state.allocate_version()
        else:
            scopes.declare_object(c, obj, state.package.scope)
    return [obj for obj, _ in objects]


def apply_linknames(c: Checker, file: nodes.File) -> None:
    """Give each function or variable that a //go:linkname in `file` names its link name."""
    for directive in file.linknames:
        obj = c.state.package.scope.objects.get(directive.args[0]) if directive.args else None
        if UNSAFE.path not in c.state.imports:
            c.report_error(directive, '//go:linkname only allowed in Go files that import "unsafe"')
        elif "[" in "".join(directive.args[1:]):
            c.report_error(directive, "//go:linkname reference of an instantiation is not allowed")
        elif isinstance(obj, Func | Var) and obj.link_name:
            c.report_error(directive, t"duplicate //go:linkname for {directive.args[0]}")
        elif not isinstance(obj, Func | Var):
            if c.language_version >= 18:
                c.report_error(directive, "//go:linkname must refer to declared function or variable")
        else:
            obj.link_name = directive.args[1] if len(directive.args) > 1 else None
            c.state.linknamed.add(obj)


def reject_runtime_directives(state: PackageState) -> None:
    """Report the directives that only package runtime may use."""
    for declaration in state.declarations.values():
        for directive in declaration.node.directives if isinstance(declaration.node, nodes.FuncDecl) else ():
            if directive.name in _RUNTIME_DIRECTIVES:
                declaration.checker.report_error(
                    directive.pos + 2, t"//{directive.name} only allowed in runtime"
                )


def attach_methods(state: PackageState) -> None:
    """Add each method to its receiver's base type. Spec: "Method declarations".

    An invalid receiver is skipped here, and reported with the method's signature.
    """
    attached: dict[tuple[Named, str], Func] = {}
    for func, declaration in state.declarations.items():
        c, decl = declaration.checker, declaration.node
        if not (isinstance(func, Func) and isinstance(decl, nodes.FuncDecl) and decl.receiver):
            continue
        named = _find_receiver_base(c, decl.receiver.type)
        if named is None or func.name == "_":
            continue
        if (other := attached.setdefault((named, func.name), func)) is not func:
            where = c.format_position(other.pos, other.file)
            c.report_error(decl.name, t"method {named.obj.name}.{func.name} already declared at {where}")
            continue
        if named.obj.package is not state.package:  # a type from an earlier cell
            state.replaced_methods.setdefault(named, named.declared_methods)
            named.declared_methods = [old for old in named.declared_methods if old.name != func.name]
        named.declared_methods.append(func)
        state.unresolved_methods.setdefault(func.name, []).append(func)
        c.defer_check(partial(_check_field_conflict, c, named, func))


def _find_receiver_base(c: Checker, type_expr: nodes.Expr) -> Named | None:
    """Return the defined type to which the receiver `type_expr` adds a method, or None if it is invalid."""
    base = signatures.get_base_type_name(type_expr)
    obj = c.scope.lookup_name(base.name) if isinstance(base, nodes.Name) else None
    if not isinstance(obj, TypeName):
        return None
    if obj.is_alias:
        declarations.resolve_object(c.state, obj)
        if signatures.find_aliased_instantiation(c, base):
            return None
    t = obj.type.elem if isinstance(obj.type, Pointer) else obj.type
    t = t.obj.type if isinstance(t, Named) and t.alias and not t.origin else t
    return t if isinstance(t, Named) and not t.origin and c.is_own_object(t.obj) else None


def _check_field_conflict(c: Checker, named: Named, method: Func) -> None:
    """Reject a `method` that has the name of a field of `named`. Spec: "Method declarations"."""
    if isinstance(struct := named.underlying, Struct):
        for member in struct.fields:
            if member.name == method.name and c.is_own_object(member):
                note = scopes.format_other_declaration(c, member)
                c.report_error(method.pos, t"field and method with the same name {method.name}{note}")


def check_declarations(state: PackageState, script: Checker | None = None) -> CheckedPackage:
    """Resolve all collected objects, check the function bodies, and order the initializers.

    `script` is the checker of a cell's statements, whose deferred checks run with those of the declarations.
    """
    objects = list(state.declarations)
    methods = [method for named_alike in state.unresolved_methods.values() for method in named_alike]
    for obj in [*(obj for obj in objects if type(obj) is TypeName), *methods, *objects]:
        declarations.resolve_object(state, obj)
    state.unresolved_methods.clear()
    for named in list(state.declared_as):
        if declaration := state.declarations.get(named.obj):
            cycles.check_finite(declaration.checker, named)
    for declaration in state.declarations.values():
        declaration.checker.run_deferred_checks()
    if script:
        script.run_deferred_checks()

    bodies: list[Body] = []
    for obj, declaration in state.declarations.items():
        if isinstance(obj, Func) and isinstance(declaration.node, nodes.FuncDecl):
            body = declarations.check_function(declaration.checker, obj, declaration.node)
            declaration.checker.run_deferred_checks()
            if obj.name != "_":
                bodies.append(body)
    if not state.errors:
        cycles.check_instantiations(state)
        limits.check_sizes(state, bodies)
        _check_bodies_exist(state, bodies)
    initializers = compute_initialization_order(state)

    package = state.package
    package.names = list(package.scope.objects)
    visible: list[Object] = list(package.scope.objects.values())
    return CheckedPackage(
        package,
        list(state.imports.values()),
        [obj for obj in visible if isinstance(obj, TypeName)],
        [obj for obj in visible if isinstance(obj, Var)],
        initializers,
        bodies,
    )


def _check_bodies_exist(state: PackageState, bodies: list[Body]) -> None:
    """Report each function without a body or a linkname. As in Go's compiler, any other error comes first."""
    for body in bodies:
        if not (body.decl.body or body.func in state.linknamed or state.allow_bodiless):
            state.errors.append(Diagnostic(body.file, body.decl.name.pos, "missing function body"))


def sort_diagnostics(errors: list[Diagnostic]) -> list[Diagnostic]:
    """Return `errors` without duplicates, by file and position."""
    return sorted(dict.fromkeys(errors), key=lambda error: (error.file.name, error.pos))
