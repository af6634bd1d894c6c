"""Defines each option of `%%go` and the commands once, parses them, and converts them to compiler options."""

import argparse
from collections.abc import Sequence
from functools import cache
from typing import Any, NoReturn

lazy from gocell_compiler.workspace.options import CellOptions

from ..errors import UsageError
from .lab_options import CODEGEN_OPTION_SPECS, LAB_OPTION_SPECS, parse_name_list
lazy from ..lab.settings import apply_codegen_arguments
lazy from ..views.table import VIEWS
lazy from ..views.view import ViewOptions

type Arguments = argparse.Namespace


class HelpRequested(Exception):
    """Raised for -h. Its message is the help text."""


_NAME_LIST = {"type": parse_name_list, "action": "extend", "default": [], "metavar": "NAME,..."}

# Each option's arguments to `add_argument`. A second word distinguishes two meanings of one flag.
OPTION_SPECS: dict[str, dict[str, Any]] = {
    "-O": {
        "dest": "level",
        "type": int,
        "choices": range(4),
        "metavar": "0..3",
        "help": "compile at this optimization level",
    },
    "--passes": {"type": parse_name_list, "metavar": "A,B", "help": "run only these optional SSA passes"},
    "--no-pass": {
        "type": parse_name_list,
        "action": "extend",
        "metavar": "A",
        "help": "leave out an SSA pass",
    },
    "--show": {
        "type": parse_name_list,
        "action": "extend",
        "metavar": "VIEW,...",
        "help": "show these views first",
    },
    "--func": {"metavar": "NAME", "help": "limit the views to one function"},
    "--after": {"metavar": "PASS", "help": "show the SSA as it is after this pass"},
    "--target": {"metavar": "MACHINE", "help": "amd64 or arm64, and for the asm view also riscv64 or wasm"},
    "--bytes": {"action": "store_true", "help": "show each instruction's bytes in the asm view"},
    "--plus": {"action": "store_true", "help": "read the Go+ dialect, as in files that end in .gop or .xgo"},
    "--engine": {"choices": ("native", "interp"), "help": "run as native code, or in the SSA interpreter"},
    "--no-run": {"action": "store_true", "help": "only show and check"},
    "--time": {"action": "store_true", "help": "print the time of each stage, and what came from the cache"},
    "-o": {"dest": "output", "metavar": "FILE", "help": "write to FILE. A view may be .svg, .html or text"},
    "-run": {"metavar": "RE", "help": "run only the tests and examples that match"},
    "-skip": {"metavar": "RE", "help": "leave out the tests that match"},
    "-bench": {"metavar": "RE", "help": "run the benchmarks that match"},
    "-benchtime": {
        "metavar": "T",
        "help": "run each benchmark for a time, such as 2s, or a count, such as 100x",
    },
    "-benchmem": {"action": "store_true", "help": "report the benchmarks' allocations"},
    "-count": {"type": int, "metavar": "N", "help": "run each test and benchmark N times"},
    "-short": {"action": "store_true", "help": "ask long tests to be short"},
    "-timeout": {"metavar": "T", "help": "panic after this time, such as 30s"},
    "-v": {"action": "store_true", "help": "print each test's name and log"},
    "-i NAME": {"dest": "inputs", **_NAME_LIST, "help": "take these variables from Python first"},
    "-o NAME": {"dest": "outputs", **_NAME_LIST, "help": "then give Python these variables or functions"},
    "--keep-library": {"action": "store_true", "help": "keep the downloaded source of Go's library"},
    "--user": {"action": "store_true", "help": "for every Jupyter of the current user (the default)"},
    "--prefix": {"metavar": "DIR", "help": "for the Jupyter of the environment in DIR"},
    **CODEGEN_OPTION_SPECS,
    **LAB_OPTION_SPECS,
}

COMPILER_OPTIONS = ("-O", "--passes", "--no-pass", *CODEGEN_OPTION_SPECS)
VIEW_OPTIONS = ("--func", "--after", "--target", "--bytes")
# The views that read each of these options. Every view reads --func.
_VIEWS_BY_OPTION = {
    "after": ("ssa", "dom", "llvm", "pipeline"),
    "target": ("asm", "pipeline"),
    "bytes": ("asm", "pipeline"),
}
RUN_OPTIONS = (*COMPILER_OPTIONS, "--show", *VIEW_OPTIONS, "--plus", "--no-run", "--time")
CELL_OPTIONS = (*RUN_OPTIONS, "--engine", "-i NAME", "-o NAME")


class CommandParser(argparse.ArgumentParser):
    """A parser that raises where argparse would print and exit, since a kernel must not exit.

    `operands` is the operand pattern in the usage line, such as "FILE... [-- ARGS]", and `options` are keys
    of OPTION_SPECS.
    """

    def __init__(self, title: str, operands: str, summary: str, options: Sequence[str]) -> None:
        usage = f"{title} [OPTION...] {operands}".replace("%", "%%")
        super().__init__(title, usage, summary, allow_abbrev=False, color=False)
        self._operands, self._takes_views = operands, "--func" in options
        for flag in options:
            self.add_argument(flag.split()[0], **OPTION_SPECS[flag])
        self.add_argument("operands", nargs="*", help=argparse.SUPPRESS)
        self.set_defaults(plus=False, engine="native")

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{self.prog}: {message}\nSee `{self.prog} -h`.")

    def print_help(self, file: object = None) -> NoReturn:
        raise HelpRequested(self.format_help().rstrip())

    def format_help(self, formatter: argparse.HelpFormatter | None = None) -> str:
        views = "".join(f"  {name:<10}{kind.summary}\n" for name, kind in VIEWS.items())
        return super().format_help(formatter) + (f"\nviews:\n{views}" if self._takes_views else "")

    def parse_words(self, words: Sequence[str]) -> Arguments:
        """Parse and validate `words`. The result has `operands`, and `rest` for the words after --."""
        words, rest = list(words), []
        if "--" in words:
            separator_index = words.index("--")
            words, rest = words[:separator_index], words[separator_index + 1 :]
        while "--vs" in words[:-1]:  # its value starts with -, so argparse would parse it as an option
            index = words.index("--vs")
            words[index : index + 2] = [f"--vs={words[index + 1]}"]
        arguments = self.parse_intermixed_args(words)
        arguments.rest = rest

        actual, expected = arguments.operands, self._operands.partition(" [--")[0].split()
        required = [operand for operand in expected if not operand.startswith("[")]
        if len(actual) < len(required):
            self.error(f"missing {required[len(actual)].rstrip('.')}")
        if len(actual) > len(expected) and "..." not in self._operands:
            self.error(f"unexpected argument {actual[len(expected)]}")
        if rest and "[--" not in self._operands:
            self.error(f"unexpected argument {rest[0]}")
        takes_program_arguments = self._operands.startswith("FILE... [--")
        if "" in (actual[:1] if takes_program_arguments else actual):
            self.error("an argument is empty")
        for action in self._actions:
            if getattr(arguments, action.dest, None) == "" != action.default and action.metavar != "RE":
                self.error(f"the value of {action.option_strings[0]} is empty")
        if self._takes_views:
            self._check_view_options(arguments)
        return arguments

    def _check_view_options(self, arguments: Arguments) -> None:
        """Reject a view option that none of the requested views reads."""
        views = (arguments.show or []) if "show" in arguments else arguments.operands[0].split(",")
        if arguments.func and not views:
            self.error("--func needs --show")
        for option, readers in _VIEWS_BY_OPTION.items():
            if getattr(arguments, option) and set(readers).isdisjoint(views):
                self.error(f"--{option} applies only to the views {', '.join(readers)}")


@cache
def get_cell_parser() -> CommandParser:
    """Return the parser for the options of `%%go`."""
    return CommandParser("%%go", "", "Compile and run a cell of Go.", CELL_OPTIONS)


def build_cell_options(arguments: Arguments, *, run: bool = True) -> CellOptions:
    """Return the compiler options that the parsed `arguments` select."""
    passes = None if arguments.passes is None else tuple(arguments.passes)
    options = CellOptions(
        arguments.level,
        passes,
        tuple(arguments.no_pass or ()),
        plus=arguments.plus,
        engine=arguments.engine,
        run=run,
    )
    return apply_codegen_arguments(options, arguments)


def build_view_options(arguments: Arguments) -> ViewOptions:
    return ViewOptions(
        func=arguments.func, target=arguments.target, after=arguments.after, with_bytes=arguments.bytes
    )
