"""The magics `%%go` and `%go`, for any IPython shell."""

import re
import sys
from collections.abc import Callable
from functools import partial

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult, context_matcher
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand

from ..editor.escaped_lines import COMMAND_LINE
from ..editor.service import EditorService
from ..notebook import GoError, GoResult, Notebook
from .cells import CellRunner
from .signals import install_interrupt_handler
lazy from ..editor.completion import complete_code

GO_LINE = re.compile(r"\s*%%go\b(.*)")
NO_DEBUGGER_MESSAGE = "%debug is for Python. `%go step EXPR` steps through Go code."


@magics_class
class GoMagics(Magics):
    """Registered once per shell. It holds that shell's notebook, editor service and cell runner."""

    def __init__(self, shell: InteractiveShell) -> None:
        super().__init__(shell)
        self.notebook = Notebook(shell)
        self.editor = EditorService(self.notebook)
        self.runner = CellRunner(shell, self.notebook, self.editor)

    @no_var_expand
    @line_cell_magic
    def go(self, line: str, cell: str | None = None) -> GoResult | None:
        """`%%go` compiles and runs a cell of Go, and `%%go -h` lists its options.

        `%go COMMAND` acts on the notebook's Go declarations, and `%go help` lists the commands.
        """
        if cell is None:
            self.runner.run_command(line)
            return None
        return self.runner.run_cell(line, f"\n{cell}")  # the %%go line is line 1

    @context_matcher(priority=1)  # type: ignore[untyped-decorator]
    def match_completions(self, context: CompletionContext) -> SimpleMatcherResult:
        """Return the completions in a `%%go` cell or on a `%go` line. IPython's completer calls this."""
        code, line = context.full_text, context.text_until_cursor
        cursor = sum(len(text) + 1 for text in code.split("\n")[: context.cursor_line]) + len(line)
        is_go = COMMAND_LINE.match(line) or (context.cursor_line and GO_LINE.match(code))
        found = complete_code(self.editor, code, cursor) if is_go else None
        start, names = found or (cursor, [])
        completions = [SimpleCompletion(name) for name in names]
        return {"completions": completions, "matched_fragment": code[start:cursor], "suppress": bool(found)}


class _GoCellTransformer:
    """Rewrites a %%go cell as a call, before IPython strips what looks like Python prompts or indentation."""

    has_side_effects = True  # so that a console does not use it to tell whether the cell is finished

    def __call__(self, lines: list[str]) -> list[str]:
        cell = "".join(lines)
        go_line = GO_LINE.match(cell)
        if go_line is None:
            return lines
        body = "\n" * cell.count("\n", 0, go_line.end()) + cell[go_line.end() + 1 :]
        return [f"get_ipython().run_cell_magic('go', {go_line.group(1)!r}, {body or ' '!r})\n"]


def _debug_python_error(debugger: Callable[[bool], None], force: bool = False) -> None:
    """Call the post-mortem `debugger`, except after a GoError, whose Python frames are only gocell's own."""
    if isinstance(getattr(sys, "last_value", None), GoError):
        print(NO_DEBUGGER_MESSAGE, file=sys.stderr)
    else:
        debugger(force)


def install_magics(shell: InteractiveShell) -> GoMagics:
    """Return the magics of `shell`. The first call creates and registers them."""
    registry = shell.magics_manager.registry
    if GoMagics.__name__ not in registry:
        shell.register_magics(GoMagics(shell))
        shell.Completer.custom_matchers.append(registry[GoMagics.__name__].match_completions)
        shell.input_transformers_cleanup.insert(0, _GoCellTransformer())
        shell.debugger = partial(_debug_python_error, shell.debugger)  # type: ignore[method-assign]
        install_interrupt_handler(shell)
    magics: GoMagics = registry[GoMagics.__name__]
    return magics
