"""Downloads modules with the go command, which compiles nothing."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ..cache.store import Store
from .constraints import get_host_architecture
from .environment import GoEnvironment
from .go_command import GoCommand
from .goroot import GO_MINOR_VERSION
from .modules import find_resolution_root, find_workspace_file, get_default_module_root


def fetch_modules(goroot: Path, store: Store, queries: Sequence[str], report: Callable[[str], None]) -> None:
    """Add each MODULE[@VERSION] in `queries` to the current module, and download its requirements."""
    environment = GoEnvironment(goroot)
    with store.lock_library("modules"):
        is_default_module = find_resolution_root(Path(), environment) is None
        directory = _ensure_default_module(store) if is_default_module else Path.cwd()
        go = GoCommand(environment, directory, get_host_architecture(), is_default_module)
        if queries:
            go.run_online(["get", "--", *queries], report)
        if is_default_module:
            # No source tells which packages will be imported, so go.mod gets what any of them needs.
            if patterns := [f"{query.partition('@')[0]}/..." for query in queries if "@none" not in query]:
                go.run_online(["list", "-mod=mod", "-e", "-deps", "--", *patterns], report)
            go.run_online(["mod", "download", "all"], report)
        else:
            go.run_online(["mod", "download"], report)
            if not queries and not find_workspace_file(directory, environment):
                # Only modules that are named get their missing lines in go.sum.
                [description] = go.query_json("mod", "edit", "-json")
                if paths := [requirement["Path"] for requirement in description.get("Require") or ()]:
                    go.run_online(["mod", "download", "--", *paths], report)


def _ensure_default_module(store: Store) -> Path:
    """Create the default module's go.mod if needed, and return its directory."""
    root = get_default_module_root(store)
    if not (root / "go.mod").exists():
        root.mkdir(parents=True, exist_ok=True)
        (root / "go.mod").write_text(f"module gocell.invalid/default\n\ngo 1.{GO_MINOR_VERSION}.0\n")
    return root
