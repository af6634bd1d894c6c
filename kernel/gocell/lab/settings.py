"""Converts between command-line arguments and codegen options."""

import shlex
from argparse import Namespace
from dataclasses import replace

from gocell_compiler.llvm.request import LlvmSettings
from gocell_compiler.workspace.options import CellOptions
lazy from gocell_compiler.passes.context import PassOptions
lazy from gocell_compiler.passes.registry import get_default_passes, schedule_passes

from .registry import get_user_passes

DEFAULT_LEVEL = 3  # used if the command has no -O


def apply_codegen_arguments(options: CellOptions, arguments: Namespace) -> CellOptions:
    """Return `options` with the values in `arguments` of the CODEGEN_OPTION_SPECS."""
    llvm_passes = arguments.llvm_passes
    llvm = LlvmSettings(
        vectorize=not arguments.no_vectorize,
        unroll=not arguments.no_unroll,
        features=",".join(f"-{name}" for name in arguments.no_feature or ()),
        passes=None if llvm_passes is None else tuple(llvm_passes),
    )
    options = replace(options, llvm=llvm, inline_budget=arguments.inline_budget)
    if arguments.add_pass:
        passes = list(_get_listed_passes(options))
        # Before escape analysis the SSA is still high-level, and dead code elimination follows.
        index = max(passes.index("escape") - 1, 0) if "escape" in passes else len(passes)
        passes[index:index] = arguments.add_pass
        options = replace(options, passes=tuple(passes))
    return options if options.passes is None and not options.without else bind_user_passes(options)


def bind_user_passes(options: CellOptions) -> CellOptions:
    """Return `options` with the current definition of each user pass that it names.

    Redefining a pass therefore gives unequal options, which recompiles the code.
    """
    defined, named = get_user_passes(), (*(options.passes or ()), *options.without)
    schedule_passes(PassOptions(named, tuple(defined.values())))  # raises for an unknown name
    return replace(options, custom_passes=tuple(entry for name, entry in defined.items() if name in named))


def get_enabled_passes(options: CellOptions) -> tuple[str, ...]:
    return tuple(name for name in _get_listed_passes(options) if name not in options.without)


def replace_passes(options: CellOptions, passes: tuple[str, ...]) -> CellOptions:
    """Return `options` with exactly `passes` enabled, expressed by --no-pass if possible."""
    plain = replace(options, passes=None, without=())
    dropped = replace(
        plain, without=tuple(dict.fromkeys(name for name in get_enabled_passes(plain) if name not in passes))
    )
    chosen = dropped if passes and get_enabled_passes(dropped) == passes else replace(plain, passes=passes)
    return replace(
        chosen, custom_passes=tuple(entry for entry in options.custom_passes if entry.name in passes)
    )


def _get_listed_passes(options: CellOptions) -> tuple[str, ...]:
    """Return the passes of `options` before --no-pass is applied."""
    return (
        get_default_passes(DEFAULT_LEVEL if options.level is None else options.level)
        if options.passes is None
        else options.passes
    )


def format_options(options: CellOptions) -> str:
    """Return the arguments of %%go that select `options`."""
    llvm = options.llvm
    words = [] if options.level is None else [f"-O{options.level}"]
    if options.passes is not None:
        words += ["--passes", ",".join(options.passes)]
    if options.without:
        words += ["--no-pass", ",".join(options.without)]
    if options.inline_budget is not None:
        words += ["--inline-budget", str(options.inline_budget)]
    if llvm.passes is not None:
        words += ["--llvm-passes", ",".join(llvm.passes)] if llvm.passes else ["--no-llvm"]
    words += ["--no-vectorize"] * (not llvm.vectorize) + ["--no-unroll"] * (not llvm.unroll)
    words += ["--engine", options.engine] * (options.engine != "native")
    if llvm.features:
        words += ["--no-feature", ",".join(feature[1:] for feature in llvm.features.split(","))]
    return shlex.join(words)
