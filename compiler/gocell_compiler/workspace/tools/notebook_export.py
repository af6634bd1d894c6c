"""The entry point of exporting a notebook as one Go program."""

from ...driver.compile.stages import configure_for_compilation
from ..executor import attach_streams
from ..workspace import Workspace, lock_workspace
from .export import export_program
from .export.history_checks import check_background_failures


@lock_workspace
def export_notebook(workspace: Workspace, replay: bool = True) -> str:
    """Return a Go program with the notebook's declarations, whose main function replays its cells.

    Without `replay` the program has only the declarations, and its variables are zero.
    """
    state = workspace.state
    history = state.history if replay else []
    if history:
        attach_streams(state)
        check_background_failures(state.supervisor)
    with configure_for_compilation():
        return export_program(history, state.declarations, state.library)
