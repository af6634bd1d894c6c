"""Reads a Go program's standard input from prompts in the notebook."""

from collections.abc import Callable

from IPython.core.interactiveshell import InteractiveShell

_END_OF_INPUT = "^D"  # typed as two characters, since a browser's input box cannot send Ctrl-D


class LineReader:
    """The standard input of one job."""

    def __init__(self, shell: InteractiveShell, flush_output: Callable[[], None]) -> None:
        self._shell, self._flush_output = shell, flush_output
        self._prompt = f"({_END_OF_INPUT} ends input) "

    def read_line(self) -> str | None:
        """Prompt for a line. Return None at the end of input, or if the request does not allow prompts."""
        self._flush_output()
        prompt, self._prompt = self._prompt, ""
        kernel = getattr(self._shell, "kernel", None)
        # A front end answers only for a cell that allows it, and so never for a widget's message.
        if kernel and not kernel.get_parent().get("content", {}).get("allow_stdin"):
            return None
        try:
            # ipykernel replaces `input` only until any subshell's cell ends.
            line: str = kernel.raw_input(prompt) if kernel else input(prompt)
        except EOFError, NotImplementedError:
            return None
        return None if line == _END_OF_INPUT else line
