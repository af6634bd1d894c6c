"""The module or workspace that encloses a main package."""

from collections.abc import Iterable
from pathlib import Path

from ..cache import Store
from .build_info import find_godebug_settings
from .environment import GoEnvironment
from .modules import Module, find_resolution_root, get_default_module_root
from .resolver import ModuleResolver, read_module_without_go
from .selection import (
    GoFile,
)

_OLDEST_GODEBUG_DEFAULTS = 20  # a module for an older Go behaves as for go1.20


class ModuleContext:
    """A snapshot of Go's settings, and of the module root at or above `directory`."""

    def __init__(self, directory: Path, goroot: Path, architecture: str, store: Store) -> None:
        self._directory, self._architecture, self._store = directory, architecture, store
        self.environment = GoEnvironment(goroot)
        root = find_resolution_root(directory, self.environment)
        self._root = None if root and root == (goroot / "src").resolve() else root  # the library is no module

    def create_resolver(self) -> ModuleResolver | None:
        """Return a resolver for the enclosing module, or else the default one. None if neither exists."""
        root = self._root or get_default_module_root(self._store)
        is_missing = root == get_default_module_root(self._store) and not (root / "go.mod").is_file()
        return None if is_missing else self._open_resolver(root)

    def find_main_module(self, is_required: bool = True) -> Module | None:
        """Return the enclosing module, or None. If `is_required`, a workspace must include the directory."""
        if not self._root:
            return None
        if not self._has_go_command():
            return read_module_without_go(self._root, self.environment)
        resolver = self._open_resolver(self._root)
        module = next((module for module in resolver.main_modules if module.directory == self._root), None)
        return module or (resolver.find_enclosing_module(self._directory) if is_required else None)

    def compute_default_godebug(self, files: Iterable[GoFile]) -> str:
        """Return the GODEBUG defaults of the program `files`. The runtime expands "default=go1.N"."""
        settings = find_godebug_settings(files)
        if self._root:
            if self._has_go_command():
                return self._open_resolver(self._root).get_default_godebug(settings)
            version = read_module_without_go(self._root, self.environment).language_version
            settings.insert(0, f"default=go1.{max(version, _OLDEST_GODEBUG_DEFAULTS)}")  # later settings win
        return ",".join(settings)

    def _open_resolver(self, root: Path) -> ModuleResolver:
        return ModuleResolver(root, self.environment, self._architecture, self._store)

    def _has_go_command(self) -> bool:
        return (self.environment.goroot / "bin" / "go").exists()
