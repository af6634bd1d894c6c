"""The tables of commands behind `gocell COMMAND` and `%go COMMAND`, and their dispatch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
lazy from difflib import get_close_matches

from ..errors import UsageError
from . import installation, lab, notebook, packages, programs, show
from .frontend import Frontend, NotebookFrontend
from .options import (
    COMPILER_OPTIONS,
    RUN_OPTIONS,
    VIEW_OPTIONS,
    Arguments,
    CommandParser,
    HelpRequested,
    get_cell_parser,
)
from .words import split_go_arguments, split_quoted_words, split_words


@dataclass(frozen=True)
class Command[FrontendType: Frontend]:
    """A command's function, with the operand pattern, summary and options from which its parser is built."""

    action: Callable[[FrontendType, Arguments], int | None]  # returns the exit status, if it is not 0
    operands: str
    summary: str
    options: tuple[str, ...] = ()
    has_go_operands: bool = False  # then a notebook splits the line by Go's syntax, not the shell's
    keeps_quotes: bool = False  # then a notebook leaves the quotes in its operands

    def split_line(self, line: str) -> list[str]:
        """Split the text after %go into words."""
        if self.has_go_operands:
            return split_go_arguments(line)
        return split_quoted_words(line) if self.keeps_quotes else split_words(line)

    def create_parser(self, title: str) -> CommandParser:
        return CommandParser(title, self.operands, self.summary, self.options)


_TEST_OPERANDS = "[PACKAGE...] [-- ARGS]"

_COMMON_COMMANDS: dict[str, Command[Frontend]] = {
    "run": Command(
        programs.run_program_command,
        "FILE... [-- ARGS]",
        "Compile and run files or a package directory.",
        RUN_OPTIONS,
    ),
    "check": Command(
        programs.run_check_command, "FILE...", "Type-check a package and print every error.", ("--plus",)
    ),
    "get": Command(
        packages.run_get_command, "[MODULE[@VERSION]...]", "Download modules and make them importable."
    ),
    "build": Command(
        programs.run_build_command,
        "FILE...",
        "Make a standalone executable.",
        (*COMPILER_OPTIONS, "-o", "--target", "--time"),
    ),
    "show": Command(
        show.run_show_command,
        "VIEW [FILE...|NAME]",
        "Show a stage of the compiler.",
        (*COMPILER_OPTIONS, *VIEW_OPTIONS, "--plus", "-o"),
    ),
    "bench": Command(
        lab.run_bench_command,
        "[FILE] EXPR...",
        "Time expressions, and compare them or compiler options.",
        (*COMPILER_OPTIONS, "--engine", "--vs", "--go", "--setup", "--seconds"),
        has_go_operands=True,
    ),
    "tune": Command(
        lab.run_tune_command,
        "[FILE] EXPR",
        "Try passes and options on an expression.",
        (*COMPILER_OPTIONS, "--worth", "--search", "--setup"),
        has_go_operands=True,
    ),
    "profile": Command(
        lab.run_profile_command,
        "[FILE] EXPR",
        "Show where an expression's time goes.",
        (*COMPILER_OPTIONS, "--setup", "--seconds", "-o"),
        has_go_operands=True,
    ),
}

NOTEBOOK_COMMANDS: dict[str, Command[NotebookFrontend]] = {
    **_COMMON_COMMANDS,
    "test": Command(
        packages.run_notebook_test_command,
        _TEST_OPERANDS,
        "Run the tests, examples and benchmarks of the notebook, or of packages.",
        packages.TEST_OPTIONS,
    ),
    "ls": Command(notebook.run_ls_command, "", "List the notebook's declarations."),
    "rm": Command(notebook.run_rm_command, "NAME...", "Remove declarations. A method is named T.M."),
    "reset": Command(notebook.run_reset_command, "", "Forget all declarations and stop all goroutines."),
    "interact": Command(
        notebook.run_interact_command,
        "FUNC [NAME=LOW:HIGH...]",
        "Put controls on a function's parameters.",
        keeps_quotes=True,
    ),
    "step": Command(
        notebook.run_step_command,
        "EXPR...",
        "Step through an expression in the SSA interpreter.",
        COMPILER_OPTIONS,
        has_go_operands=True,
    ),
    "export": Command(notebook.run_export_command, "[FILE]", "Write the notebook as an ordinary Go program."),
}

SHELL_COMMANDS: dict[str, Command[Frontend]] = {
    **_COMMON_COMMANDS,
    "test": Command(
        packages.run_test_command,
        _TEST_OPERANDS,
        "Run tests, examples and benchmarks.",
        packages.TEST_OPTIONS,
    ),
    "setup": Command(
        installation.run_setup_command, "[PACKAGE...]", "Fetch Go's library and compile its common packages."
    ),
    "env": Command(installation.run_env_command, "[NAME]", "Print paths and versions."),
    "clean": Command(installation.run_clean_command, "", "Empty the cache.", ("--keep-library",)),
    "install-kernel": Command(
        installation.run_install_kernel_command,
        "",
        "Register the kernel with a Jupyter in another environment.",
        ("--user", "--prefix"),
    ),
    "lab": Command(
        installation.run_lab_command, "[DIR] [-- ARGS]", "Open JupyterLab on the sample notebooks."
    ),
}


def dispatch_command[FrontendType: Frontend](
    prefix: str, table: Mapping[str, Command[FrontendType]], frontend: FrontendType, words: Sequence[str]
) -> int:
    """Run the command in `words` and return its exit status. `prefix` is "gocell" or "%go", for messages."""
    name, *rest = words or ["help"]
    if name in ("help", "-h", "--help"):
        if not rest:
            print(_format_overview(prefix, table))
            return 0
        name, rest = rest[0], ["-h"]
    command = table.get(name)
    if command is None:
        raise UsageError(f"{prefix}: {_explain_unknown_command(name)}\nSee `{prefix} help`.")
    try:
        arguments = command.create_parser(f"{prefix} {name}").parse_words(rest)
        return command.action(frontend, arguments) or 0
    except HelpRequested as help_text:
        print(help_text)
        return 0


def format_magic_help(words: Sequence[str]) -> str:
    """Return the help text for `words`, which are those of a `%go` or `%%go` line."""
    match words:
        case ["%%go", *_]:
            return get_cell_parser().format_help()
        case [_, name, *_] if name in NOTEBOOK_COMMANDS:
            return NOTEBOOK_COMMANDS[name].create_parser(f"%go {name}").format_help()
    return _format_overview("%go", NOTEBOOK_COMMANDS)


def _explain_unknown_command(name: str) -> str:
    """Return where the command `name` is available, or that it is unknown, with the closest match."""
    if name in SHELL_COMMANDS:
        return f"{name} is a shell command: run `gocell {name}`"
    if name in NOTEBOOK_COMMANDS:
        return f"{name} works in a notebook, as `%go {name}`"

    nearest = get_close_matches(name, [*SHELL_COMMANDS, *NOTEBOOK_COMMANDS], n=1)
    return f"unknown command {name}" + (f": did you mean {nearest[0]}?" if nearest else "")


def _format_overview[FrontendType: Frontend](prefix: str, table: Mapping[str, Command[FrontendType]]) -> str:
    rows = [f"  {f'{name} {command.operands}':<36}{command.summary}" for name, command in table.items()]
    return "\n".join([f"usage: {prefix} COMMAND", "", *rows, "", f"`{prefix} COMMAND -h` lists its options."])
