"""Write an SSA pass in a Python cell, and use it by its name. docs/guide/lab.md has examples."""

import traceback
from collections.abc import Callable

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.passes.analysis.addresses import defined_by
from gocell_compiler.passes.analysis.constant_folding import integer, wrapped
from gocell_compiler.passes.context import Context, Pass
from gocell_compiler.passes.registry import LOWER_PASS, OPTIONAL_PASSES, POLLS_PASS
from gocell_compiler.ssa import ops
from gocell_compiler.ssa.edit import DELETE, Builder, Rule, instructions, rewrite_instructions
from gocell_compiler.ssa.ir import Const, Function, Instr, Value
from gocell_compiler.ssa.verifier import InvalidSSA, verify_function
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.codegen.optimization_levels import is_notebook_code

from .registry import get_user_passes

__all__ = [
    "DELETE",
    "Const",
    "defined_by",
    "function_pass",
    "instructions",
    "integer",
    "ops",
    "peephole",
    "wrapped",
]


def function_pass[Transform: Callable[[Function, Context], None]](transform: Transform) -> Transform:
    """Register `transform(function, context)`, which changes the function in place, as a pass."""
    _register_pass(transform, transform)
    return transform


def peephole(rule: Rule) -> Rule:
    """Register `rule(instr, builder)` as a pass. It returns a value to replace `instr`, or None."""

    def rewrite_function(function: Function, context: Context) -> None:
        def apply_rule(instr: Instr, builder: Builder) -> Value | None:
            value = rule(instr, builder)
            if value is None or value is instr:
                return None
            if not isinstance(value, Value):
                raise TypeError(
                    f"a peephole returns a value or None, not {value!r}: try Const(instr.type, ...)"
                )
            context.remark(instr, f"rewrote {instr.op.value}")
            return value

        rewrite_instructions(function, apply_rule)

    _register_pass(rule, rewrite_function)
    return rule


def _register_pass(
    user_function: Callable[..., object], transform: Callable[[Function, Context], None]
) -> None:
    """Register `transform` under the name of `user_function`, with verification and error reporting."""
    name = user_function.__name__
    if name in (*OPTIONAL_PASSES, LOWER_PASS.name, POLLS_PASS.name) or not name.isidentifier():
        raise ValueError(f"a pass needs a name of its own, and {name} is not one")

    def run_user_pass(function: Function, context: Context) -> None:
        if not is_notebook_code(function):  # the library shares instances of its generic code
            return
        try:
            transform(function, context)
            verify_function(function, f"pass {name}")
        except InvalidSSA as error:
            raise GocellError(str(error)) from None
        except Exception as error:
            frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == name]
            where = f"\n  line {frames[-1].lineno}: {frames[-1].line}" if frames else ""
            function_name = format_symbols(function.symbol)
            message = f"pass {name} failed on {function_name}: {type(error).__name__}: {error}{where}"
            raise GocellError(message) from None

    get_user_passes()[name] = Pass(
        name, run_user_pass, (user_function.__doc__ or "").strip().partition("\n")[0]
    )
