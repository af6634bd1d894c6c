"""`%go interact`: a control for each parameter of a Go function, which runs whenever one changes."""

import json
import shlex
from typing import Any

import ipywidgets

from gocell_compiler.support.errors import GocellError
from gocell_compiler.types.model import Signature

from ..errors import UsageError, format_failure
from ..notebook import Notebook
from ..output.destinations import Display, Item, StreamText
from ..views.listing import make_line, render_html
from ..views.markup import Markup, render_markup
from ..views.snapshots import Snapshot
from ..views.view import View
from .call_output import CallOutput
from .controls import create_control, get_value, parse_settings


def show_controls(notebook: Notebook, name: str, settings: list[str]) -> None:
    """Display a control for each parameter of the function `name`, and call it whenever one changes.

    Each of `settings` is NAME=LOW:HIGH, NAME=LOW:HIGH:STEP, NAME=A,B,C or NAME=TEXT, with its shell quotes.
    """
    [name] = shlex.split(name)
    declared = notebook.workspace.lookup_object(name)
    signature = declared.type.underlying if declared else None
    if not isinstance(signature, Signature):
        raise GocellError(f"the notebook declares no function {name}")
    values_by_name = parse_settings(settings)
    if unknown := values_by_name.keys() - {param.name for param in signature.params}:
        raise UsageError(f"{name} has no parameter {min(unknown)}")
    controls = [
        create_control(param.name, param.type, values_by_name.get(param.name, [""]))
        for param in signature.params
    ]
    _InteractiveCall(notebook, name, controls).display_widgets()


class _InteractiveCall:
    """The widgets of one `%go interact` command, with their static snapshot."""

    def __init__(self, notebook: Notebook, function_name: str, controls: list[Any]) -> None:
        self._notebook, self._function_name, self._controls = notebook, function_name, controls
        self._output = CallOutput(self._update_snapshot)
        self._is_running = False
        self._arguments = self._read_arguments()  # those of the latest call, as Go literals
        self._snapshot = Snapshot(self._render_snapshot())

    def display_widgets(self) -> None:
        for control in self._controls:
            control.observe(self._call_function, "value")
        self._snapshot.display_with(ipywidgets.VBox([*self._controls, self._output.widget]))
        self._call_function()

    def _read_arguments(self) -> list[str]:
        return [json.dumps(get_value(control), ensure_ascii=False) for control in self._controls]

    def _call_function(self, _change: object = None) -> None:
        """Call the Go function with the controls' values, and show its output and its result or error."""
        self._is_running, self._arguments = True, self._read_arguments()
        self._output.clear_items()
        final_items: list[Item] = []
        try:
            code = f"{self._function_name}({', '.join(self._arguments)})"
            result = self._notebook.run_hidden(code, self._output)
            if result.error:
                final_items.append(StreamText("stderr", f"{result.error.message}\n"))
            elif go_result := self._notebook.build_result(result):
                final_items.append(Display(go_result._repr_mimebundle_()))
        except (GocellError, KeyboardInterrupt) as error:  # as when a wait for another cell is interrupted
            final_items.append(StreamText("stderr", f"{format_failure(error, excerpts=False)}\n"))
        finally:
            self._is_running = False
            self._output.publish_items(final_items)
            self._notebook.status_line.show_status("")

    def _update_snapshot(self) -> None:
        if not self._is_running:
            self._snapshot.update(self._render_snapshot())

    def _render_snapshot(self) -> View:
        pairs = zip(self._controls, self._arguments, strict=True)
        heading = f"{self._function_name}({', '.join(f'{c.description}: {value}' for c, value in pairs)})"
        output = self._output.render_view()
        html = render_markup(t"{render_html([make_line(heading, 'heading')])}{Markup(output.html or '')}")
        return View(f"{heading}\n{output.text}", html)
