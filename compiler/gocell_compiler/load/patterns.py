"""Package patterns, as `go help packages` defines them: a directory or an import path, perhaps with "..."."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ..support.errors import GocellError
from .build_info import NO_MODULE
from .index import list_public_packages
from .loader import Loader
from .modules import Module, find_module_root

_WILDCARD = "..."


def is_literal_pattern(pattern: str) -> bool:
    """Return whether `pattern` names exactly one package."""
    return _WILDCARD not in pattern and pattern != "std"


def match_packages(loader: Loader, pattern: str) -> Iterator[tuple[str, Path]]:
    """Yield the import path and directory of each match. A wildcard also yields directories without source.

    For a directory pattern, `loader.main_directory` is set to each directory before it is yielded.
    """
    library = loader.goroot / "src"
    base = _get_literal_prefix(pattern)
    if pattern == "std":
        yield from (
            (path, library / path) for path in list_public_packages(loader.goroot, loader.architecture)
        )
    elif os.path.isfile(pattern):
        raise GocellError(f"{pattern} is a file: name its package's directory")
    elif re.match(r"\.\.?(/|$)|/", pattern) or (os.path.isdir(base) and not loader.is_library(base)):
        yield from _match_directories(loader, os.path.normpath(pattern))
    elif is_literal_pattern(pattern):
        path = os.path.normpath(pattern)
        yield path, loader.locate_package(path, loader.create_resolver())[0]
    elif base and (library / base).is_dir():
        paths = (str(directory.relative_to(library)) for directory in _walk_directories(library / base))
        yield from ((path, library / path) for path in paths if _matches_pattern(pattern, path))
    elif resolver := loader.create_resolver():
        matches = resolver.match_packages(pattern)
        for module in resolver.main_modules:  # the go program does not see packages with only Go+ files
            assert module.directory
            directories = {
                module.get_import_path(each): each for each in _walk_module(loader, module.directory, module)
            }
            matches |= {path: each for path, each in directories.items() if _matches_pattern(pattern, path)}
        yield from sorted(matches.items())


def _get_literal_prefix(pattern: str) -> str:
    """Return the path elements of `pattern` before the first that has a wildcard."""
    return os.path.dirname(pattern.partition(_WILDCARD)[0]) if _WILDCARD in pattern else pattern


def _matches_pattern(pattern: str, path: str) -> bool:
    """Return whether `path` matches `pattern`, whose trailing "/..." also matches the empty string."""
    expression = ".*".join(map(re.escape, pattern.removesuffix("/...").split(_WILDCARD)))
    return bool(re.fullmatch(expression + "(/.*)?" * pattern.endswith("/..."), path))


def _match_directories(loader: Loader, pattern: str) -> Iterator[tuple[str, Path]]:
    """Implement `match_packages` for a `pattern` that is a file system path."""
    base = Path(_get_literal_prefix(pattern))
    if not base.is_dir():
        raise GocellError(f"{base} is not a directory")
    loader.main_directory = base
    module, library = loader.find_main_module(), (loader.goroot / "src").resolve()
    is_in_library = find_module_root(base) == library
    for directory in _walk_module(loader, base, module) if _WILDCARD in pattern else [base]:
        if _matches_pattern(pattern, str(directory)):
            loader.main_directory = directory
            if is_in_library:
                yield str(directory.resolve().relative_to(library)), directory
            elif module and loader.is_library(path := module.get_import_path(directory)):
                raise GocellError(f"ambiguous import: found package {path} in {directory} and in the library")
            else:
                yield module.get_import_path(directory) if module else NO_MODULE, directory


def _walk_module(loader: Loader, root: Path, module: Module | None) -> Iterator[Path]:
    """Yield the directories of `_walk_directories`, less those that `ignore` directives of `module` name."""
    resolver = loader.create_resolver() if module else None
    ignored_paths = resolver.get_ignored_paths(module) if resolver and module else []
    for directory in _walk_directories(root):
        relative_path = f".{module.get_import_path(directory).removeprefix(module.path)}/" if module else ""
        # "./a" names one directory, and "a" every directory of that name.
        if not any(
            relative_path.startswith(f"{path}/") if path.startswith("./") else f"/{path}/" in relative_path
            for path in (path.rstrip("/") for path in ignored_paths)
        ):
            yield directory


def _walk_directories(root: Path) -> Iterator[Path]:
    """Yield `root` and the directories below it that a wildcard can match."""
    yield root
    for directory in sorted(root.iterdir()):
        is_skipped = directory.name[0] in "._" or directory.name == "testdata" or directory.is_symlink()
        if not is_skipped and directory.is_dir() and not (directory / "go.mod").is_file():
            yield from [directory] if directory.name == "vendor" else _walk_directories(directory)
