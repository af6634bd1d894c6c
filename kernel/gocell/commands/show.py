"""The show command and the --show option: compile the selected code, and display views of its stages."""

import os
import re
from collections.abc import Sequence

from gocell_compiler.source.suffixes import SOURCE_SUFFIXES
from gocell_compiler.support.errors import GocellError
lazy from gocell_compiler.driver.artifacts import Artifacts
lazy from gocell_compiler.driver.programs import inspect_package, inspect_program
lazy from gocell_compiler.types.model import PackageName
lazy from gocell_compiler.workspace.tools.inspection import inspect_declarations, list_declarations

from ..errors import UsageError
from .frontend import Frontend
from .options import Arguments, build_cell_options, build_view_options
lazy from ..library import open_session
lazy from ..notebook import Notebook
lazy from ..views.table import get_last_required_stage, show, validate_view_names


def run_show_command(frontend: Frontend, arguments: Arguments) -> None:
    """Show views of files, of a library package, or of the notebook's declarations."""
    views, *paths = arguments.operands
    names = views.split(",")
    check_view_names(names)
    if len(paths) == 1 and not arguments.func and _is_declaration_name(frontend, paths[0]):
        arguments.func = paths.pop()
    paths = paths or _find_package_paths(frontend, arguments.func or "")
    if arguments.output and len(names) > 1:
        raise UsageError("-o takes one view")
    if paths:
        artifacts = inspect_sources(frontend, paths, names, arguments)
    elif frontend.notebook:
        artifacts = _inspect_declarations(frontend.notebook, arguments)
    else:
        raise UsageError("gocell show: missing FILE")
    show_views(frontend, names, artifacts, arguments, arguments.output)


def check_view_names(names: Sequence[str]) -> None:
    """Raise UsageError if one of `names` is unknown. Call it before anything is compiled or run."""
    validate_view_names(names, UsageError)


def show_views(
    frontend: Frontend,
    names: Sequence[str],
    artifacts: Artifacts,
    arguments: Arguments,
    output_path: str | None = None,
) -> None:
    """Display or save each view in `names` whose stage completed, and then raise any `artifacts.error`."""
    for name in names:
        try:
            view = show(name, artifacts, build_view_options(arguments))
        except GocellError:
            if artifacts.error is None:
                raise
            continue
        if output_path:
            view.save(output_path)
        else:
            frontend.display_view(view)
    if artifacts.error is not None:
        raise artifacts.error


def inspect_sources(
    frontend: Frontend, paths: Sequence[str], views: list[str], arguments: Arguments
) -> Artifacts:
    """Compile `paths` as far as `views` require. A single path that is not a source is an import path."""
    options = build_cell_options(arguments).create_compile_options()
    with open_session(frontend) as session:
        session.loader.named_files_are_plus = arguments.plus
        if len(paths) == 1 and not _is_source_path(paths[0]):
            return inspect_package(session, paths[0], options, get_last_required_stage(views))
        return inspect_program(session, paths, options, get_last_required_stage(views))


def _inspect_declarations(notebook: Notebook, arguments: Arguments) -> Artifacts:
    """Compile the declaration that --func names, or else all declarations of `notebook`."""
    options = build_cell_options(arguments)
    name = arguments.func and _resolve_declaration_name(notebook, arguments.func)
    return inspect_declarations(notebook.workspace, name, options)


def _resolve_declaration_name(notebook: Notebook, name: str) -> str | None:
    """Return the declaration that `name` selects, or None if it matches the methods of several types.

    `name` may omit a method's receiver type, and may include type arguments.
    """
    base_name = re.sub(r"\[.*\]", "", name)
    if _is_declared(notebook, base_name):
        return base_name
    methods = [
        each.name for each in list_declarations(notebook.workspace) if each.name.endswith(f".{base_name}")
    ]
    return None if len(methods) > 1 else next(iter(methods), base_name)


def _is_declared(notebook: Notebook | None, name: str) -> bool:
    """Return whether `notebook` declares `name`, other than by an import."""
    return notebook is not None and not isinstance(notebook.workspace.lookup_object(name), PackageName | None)


def _is_source_path(word: str) -> bool:
    return word.endswith(SOURCE_SUFFIXES) or os.path.exists(word)


def _is_declaration_name(frontend: Frontend, word: str) -> bool:
    """Return whether `word` is a name such as fill, Point.Scale or strings.Index, and not a path."""
    is_qualified = re.fullmatch(r"[\w/]+\.[\w.(*)]+", word)
    return not _is_source_path(word) and bool(is_qualified or _is_declared(frontend.notebook, word))


def _find_package_paths(frontend: Frontend, function_name: str) -> list[str]:
    """Return the import path that qualifies `function_name`, as in math/big.NewInt, or an empty list."""
    qualified = re.match(r"((?:.*/)?\w+)\.", function_name)
    if qualified is None or qualified[1] == "main" or _is_declared(frontend.notebook, qualified[1]):
        return []
    with open_session(frontend) as session:
        return [session.loader.find_library_path(qualified[1]) or qualified[1]]
