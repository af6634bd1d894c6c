"""Displays a widget with a static snapshot, which a saved notebook shows instead.

In a trusted notebook, JupyterLab always picks the widget MIME type of an output. It has no fallback to
another type when the widget's model is gone, and by default it saves no models. The snapshot is therefore
a separate output, directly before the widget's, and its style sheet hides one of the two:

| Notebook                         | Snapshot | Widget output                                 |
|----------------------------------|----------|-----------------------------------------------|
| The widget is connected          | hidden   | visible                                       |
| Trusted, and the model is gone   | visible  | hidden, with its "model not found" message    |
| Untrusted, or converted to HTML  | visible  | empty, since the front end picks `text/plain` |
"""

import secrets
import threading

from IPython.display import display, update_display
lazy from ipywidgets import DOMWidget

from .markup import Markup, render_markup
from .view import View

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"

_CONNECTED_WIDGET = ".gocell-widget:not(.jupyter-widgets-disconnected)"
_SNAPSHOT_OUTPUT = ".jp-OutputArea-child:has(> * > .gocell-snapshot)"


class Snapshot:
    """The static form of one widget. Any thread may update it, before or after it is displayed."""

    def __init__(self, view: View) -> None:
        self.view = view
        self._display_id = f"snapshot-{secrets.token_hex(8)}"
        self._is_displayed = False
        self._lock = threading.Lock()

    def display_with(self, widget: DOMWidget) -> None:
        widget.add_class("gocell-widget").add_class(f"gocell-widget-{self._display_id}")
        reference = {"version_major": 2, "version_minor": 0, "model_id": widget.model_id}
        with self._lock:
            display(self._build_bundle(), raw=True, display_id=self._display_id)
            display({WIDGET_MIME_TYPE: reference, "text/plain": ""}, raw=True)
            self._is_displayed = True

    def update(self, view: View) -> None:
        with self._lock:
            has_changed, self.view = view != self.view, view
            if has_changed and self._is_displayed:
                update_display(self._build_bundle(), raw=True, display_id=self._display_id)

    def _build_bundle(self) -> dict[str, str]:
        own_class = f"gocell-{self._display_id}"
        hidden_selectors = [
            f"{_SNAPSHOT_OUTPUT}:has(+ * {_CONNECTED_WIDGET})",
            # Every renderer but the widgets' sets data-mime-type, so no other output is hidden.
            f"{_SNAPSHOT_OUTPUT} + :not(:has({_CONNECTED_WIDGET}, > [data-mime-type]))",
            # For front ends that do not have JupyterLab's DOM structure.
            f"body:has(.gocell-widget-{self._display_id}) .{own_class}:not(.jp-OutputArea *)",
        ]
        rule = Markup(f"{', '.join(hidden_selectors)} {{ display: none !important }}")
        content = Markup(self.view.html or "")
        html = render_markup(t'<div class="gocell-snapshot {own_class}"><style>{rule}</style>{content}</div>')
        return {"text/plain": self.view.text, "text/html": html}
