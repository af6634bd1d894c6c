"""Instantiating generic functions, and verifying type arguments against their constraints."""

from collections.abc import Sequence

from ..syntax import nodes
from ..types.identity import get_type_set, is_strictly_comparable
from ..types.model import Signature, Type, TypeParam, Var
from ..types.substitution import Bindings, instantiate_generic, substitute_type
from ..types.universe import ANY, INVALID
from . import declarations, limits, type_expressions
from .context import Checker, Instantiation
from .inference import Inference, InferenceFailure, rename_signature
from .messages import Message, has_invalid_declaration
from .operands import AssignmentTarget, Operand, create_invalid_operand
from .satisfaction import explain_unsatisfied_constraint


def verify_type_arguments(
    c: Checker, params: list[TypeParam], args: Sequence[Type], positions: Sequence[int]
) -> None:
    """Report the first of `args` that does not satisfy its constraint. Spec: "Instantiations"."""
    mapping = dict(zip(params, args, strict=True))
    for param, argument, pos in zip(params, args, positions, strict=True):
        if param.obj.package is c.state.package:
            c.state.instantiations.append(Instantiation(c, pos, param, argument))
        if param.constraint is ANY or has_invalid_declaration(argument):
            continue
        constraint = substitute_type(param.constraint, mapping)
        declarations.resolve_interface_methods(c.state, constraint)
        if message := explain_unsatisfied_constraint(argument, constraint, c.state.package):
            c.report_error(pos, message)
            return
        if (
            c.language_version < 20
            and get_type_set(constraint).comparable
            and not is_strictly_comparable(argument)
        ):
            c.require_version(20, pos, t"{argument} to satisfy comparable")


def check_explicit_instantiation(c: Checker, expr: nodes.Index, generic: Signature) -> Operand:
    """Check `f[A, B]`. With too few type arguments the result stays generic. Spec: "Instantiations"."""
    c.require_version(18, expr, "function instantiation")
    args = [type_expressions.check_value_type(c, index) for index in expr.indices]
    param_count = len(generic.type_params)
    if INVALID in args:
        return create_invalid_operand(expr)
    if isinstance(nodes.strip_parentheses(expr.x), nodes.Index):
        return c.reject_expression(expr, t"cannot index {expr.x}")
    if len(args) > param_count:
        message = t"got {len(args)} type arguments but {expr.x} has {param_count} type parameters"
        c.report_error(expr.indices[param_count], message)
        return create_invalid_operand(expr)
    is_partial = len(args) < param_count
    return Operand("value", expr, generic if is_partial else _instantiate_function(c, expr, generic, args))


def _get_type_argument_exprs(expr: nodes.Expr) -> list[nodes.Expr]:
    expr = nodes.strip_parentheses(expr)
    return expr.indices if isinstance(expr, nodes.Index) else []


def _instantiate_function(c: Checker, expr: nodes.Expr, generic: Signature, args: list[Type]) -> Signature:
    """Record that `expr` denotes the instance of `generic` for `args`, and return its signature."""
    explicit = _get_type_argument_exprs(expr)
    positions = [index.pos for index in explicit] + [expr.end] * (len(args) - len(explicit))
    c.defer_check(lambda: verify_type_arguments(c, generic.type_params, args, positions))
    instance = instantiate_generic(generic, args)
    while isinstance(expr, nodes.Paren | nodes.Index | nodes.Selector):
        c.info.types[expr] = instance
        expr = expr.name if isinstance(expr, nodes.Selector) else expr.x
    assert isinstance(expr, nodes.Name)
    c.info.types[expr] = instance
    c.info.type_args[expr] = tuple(args)
    return instance


class _GenericUse:
    """One occurrence of a generic function, whose type parameters are unknowns of an `Inference`."""

    def __init__(self, c: Checker, inference: Inference, expr: nodes.Expr, generic: Signature) -> None:
        self.c, self.inference, self.expr, self.generic = c, inference, expr, generic
        self.explicit_args = [c.info.types[index] for index in _get_type_argument_exprs(expr)]
        self.renaming: Bindings = inference.add_type_params(generic.type_params, self.explicit_args)

    def instantiate_solution(self) -> Signature | None:
        """Instantiate the function once the inference is solved. Return None if a type is too large."""
        args = self.inference.get_type_arguments(self.renaming)
        if any(limits.report_oversized_type(self.c, self.expr, t) for t in args):
            return None
        return _instantiate_function(self.c, self.expr, self.generic, args)


def infer_function_value(
    c: Checker, x: Operand, generic: Signature, target: AssignmentTarget | None
) -> Operand:
    """Instantiate the generic function `x`, which is neither called nor passed. Spec: "Type inference".

    The type arguments come from those already written, and from `target` if it has a function type.
    """
    if isinstance(target, Operand) and target.mode == "invalid":
        return create_invalid_operand(x.expr)
    inference = Inference(c.state.package)
    use = _GenericUse(c, inference, x.expr, generic)
    if target and isinstance(target.type.underlying, Signature):
        form = "partially" if use.explicit_args else "implicitly"
        version = 18 if c.language_version < 18 else 21
        c.require_version(version, x.expr, t"{form} instantiated function in assignment")
        name = (target.name or "result variable") if isinstance(target, Var) else target.expr
        inference.add_equation(rename_signature(use.generic, use.renaming), target.type.underlying, name)
    elif not use.explicit_args:
        return c.reject_expression(x.expr, t"cannot use generic function {x.expr} without instantiation")
    if failure := inference.solve_equations():
        return c.reject_expression(x.expr, _explain_assignment_failure(c, failure))
    instance = use.instantiate_solution()
    return Operand("value", x.expr, instance) if instance else create_invalid_operand(x.expr)


def _explain_assignment_failure(c: Checker, failure: InferenceFailure) -> Message:
    equation, inferred = failure.equation, failure.inferred
    if not equation or not inferred or c.to_text(inferred) == c.to_text(equation.parameter):
        return failure.message
    target = t"type {equation.argument} of {equation.source}"
    return t"inferred type {inferred} for {equation.parameter} does not match {target}"


def infer_call(
    c: Checker, call: nodes.Call, callee: Signature, params: list[Type], args: list[Operand]
) -> Signature | None:
    """Instantiate `callee`, and in place the generic functions among `args`. Spec: "Type inference".

    `params` holds the parameter type for each argument. Return the callee's instance, or None on failure.
    """
    for t in (*callee.type_params, *params):
        declarations.resolve_interface_methods(c.state, t)
    inference = Inference(c.state.package, c.language_version)
    callee_use = _GenericUse(c, inference, call.func, callee) if callee.type_params else None
    if callee_use:
        c.require_version(18, call, "implicit function instantiation")
        params = [substitute_type(t, callee_use.renaming) for t in params]
    argument_uses: dict[Operand, _GenericUse] = {}
    for x, param in zip(args, params, strict=True):
        argument_type = x.type
        if isinstance(x.type, Signature) and x.type.type_params:
            use = argument_uses[x] = _GenericUse(c, inference, x.expr, x.type)
            argument_type = rename_signature(use.generic, use.renaming)
            if not use.explicit_args:
                c.require_version(21, x.expr, "implicitly instantiated function as argument")
        inference.add_equation(param, argument_type, x.expr)
    if failure := inference.solve_equations():
        if INVALID not in params:
            source = failure.equation.source if failure.equation else None
            at = source if isinstance(source, nodes.Expr) else call.func.end
            c.report_error(at, t"in call to {call.func}, {failure.message}")
        return None
    for x, use in argument_uses.items():
        x.type = use.instantiate_solution() or INVALID
    return callee_use.instantiate_solution() if callee_use else callee
