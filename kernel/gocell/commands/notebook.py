"""The commands that act on a notebook's declarations: ls, rm, reset, interact, step and export."""

from dataclasses import replace
from pathlib import Path

lazy from IPython.display import display

from gocell_compiler.support.errors import GocellError
lazy from gocell_compiler.workspace.tools.inspection import list_declarations, trace_cell
lazy from gocell_compiler.workspace.tools.listing import DeclarationSummary
lazy from gocell_compiler.workspace.tools.notebook_export import export_notebook

from .frontend import NotebookFrontend
from .options import Arguments, build_cell_options
lazy from ..interop.interact import show_controls
lazy from ..views.stepper import Stepper, TracePlayer

# These give variables phis, but leave a control-flow graph that still resembles the source.
_DEFAULT_STEP_PASSES = ("mem2reg", "dce", "cfg")


def run_ls_command(frontend: NotebookFrontend, _arguments: Arguments) -> None:
    listings = list_declarations(frontend.notebook.workspace)
    width = max((len(listing.cell) for listing in listings), default=0)
    for listing in listings:
        problem = f"  // {listing.problem}" if listing.problem else ""
        print(f"{listing.cell:<{width}}  {_format_declaration(listing)}{problem}")


def _format_declaration(listing: DeclarationSummary) -> str:
    if listing.kind != "func":
        return f"{listing.kind} {listing.name} {listing.text}"
    is_method = "." in listing.name
    return listing.text if is_method else f"func {listing.name}{listing.text.removeprefix('func')}"


def run_rm_command(frontend: NotebookFrontend, arguments: Arguments) -> None:
    notebook = frontend.notebook
    with notebook.output.open_job_streams() as streams:
        notebook.workspace.remove_declarations(arguments.operands, streams)


def run_reset_command(frontend: NotebookFrontend, _arguments: Arguments) -> None:
    frontend.notebook.reset_workspace()


def run_interact_command(frontend: NotebookFrontend, arguments: Arguments) -> None:
    show_controls(frontend.notebook, arguments.operands[0], arguments.operands[1:])


def run_step_command(frontend: NotebookFrontend, arguments: Arguments) -> None:
    """Trace the expression in the SSA interpreter, and display a widget that replays the trace."""
    notebook, options = frontend.notebook, build_cell_options(arguments)
    if options.level is None and options.passes is None:
        options = replace(options, passes=_DEFAULT_STEP_PASSES)
    with notebook.output.open_job_streams() as streams:
        result, trace = trace_cell(notebook.workspace, " ".join(arguments.operands), options, streams)
    if (player := TracePlayer(trace)).steps:
        display(Stepper(player))
    if result.error:
        raise GocellError(result.error.message)
    if result.value is not None:
        print(result.value)


def run_export_command(frontend: NotebookFrontend, arguments: Arguments) -> None:
    program = export_notebook(frontend.notebook.workspace)
    if arguments.operands:
        Path(arguments.operands[0]).write_text(program, encoding="utf-8")
    else:
        print(program, end="")
