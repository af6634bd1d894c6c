"""Resolves import paths to directories with `go list`, and caches the results.

A cache entry's key covers Go's settings. The entry itself records the state of every file and directory that
its results depend on, and is discarded when one differs. Errors are never cached.
"""

import marshal
import os
import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from ..cache import Store, compute_digest
from ..source.suffixes import PLUS_SUFFIXES
from ..support.errors import GocellError
from .environment import GoEnvironment
from .go_command import GoCommand, JsonObject, convert_go_error
from .goroot import GO_MINOR_VERSION, read_go_version
from .modules import UNSTATED_GO_VERSION, Module, decode_module, find_workspace_file, get_default_module_root
from .selection import contains_file_with_suffix, read_text

type FileStates = dict[str, str | bool | None]  # see _read_state

_CACHE_KIND = "modules"
_NOT_AN_IMPORT_PATH = re.compile(r"^(all|cmd|std|tool|work)$|^[./]|\.\.\.|[@\0]")  # go reads these otherwise


class ModuleResolver:
    """A snapshot of the module or workspace at `root`. Make a new one to see changes to its files."""

    def __init__(self, root: Path, environment: GoEnvironment, architecture: str, store: Store) -> None:
        self._root, self._environment, self._store = root, environment, store
        is_default_module = root == get_default_module_root(store)
        self._go = GoCommand(environment, root, architecture, is_default_module)
        self._workspace_file = None if is_default_module else find_workspace_file(root, environment)
        self._key = compute_digest(
            _get_resolver_version(),
            str(environment.goroot),
            read_go_version(environment.goroot),
            architecture,
            repr((root, self._workspace_file, os.path.expanduser("~"), sorted(environment.settings.items()))),
        )
        cached = store.read_entry(_CACHE_KIND, self._key)
        self._entry: JsonObject = marshal.loads(cached) if cached else {}
        if not self._entry or not _is_current(self._entry["states"]):
            self._entry = self._describe_main_modules()
            self._save_cache_entry()

    @cached_property
    def main_modules(self) -> list[Module]:
        """The modules of the workspace, or the single module at the root."""
        return [decode_module(listing) for listing in self._entry["main_modules"]]

    def get_ignored_paths(self, module: Module) -> list[str]:
        """Return the operands of a main module's `ignore` directives."""
        return list(self._entry["ignored_paths"].get(module.path, ()))

    def find_enclosing_module(self, directory: Path) -> Module:
        """Return the dependency that contains `directory`, which is outside the main modules, or raise."""
        [package] = self._go.list_json("-e", "-find", "-json=Module,Error", str(directory.resolve()))
        if "Module" not in package:
            raise convert_go_error(package["Error"]["Err"])
        return decode_module(package["Module"])

    def find_package(self, path: str, other_imports: Iterable[str] = ()) -> tuple[Path, Module]:
        """Return the directory and the module of the package `path`, or raise GocellError.

        On a cache miss the same `go list` also resolves `other_imports`, which saves a process for each.
        """
        packages = self._entry["packages"]
        if path not in packages or not _is_current(packages[path]["states"]):
            if _NOT_AN_IMPORT_PATH.search(path):
                raise GocellError(f"malformed import path {path!r}")
            self._list_packages(
                path, [each for each in other_imports if not _NOT_AN_IMPORT_PATH.search(each)]
            )
        return Path(packages[path]["Dir"]), decode_module(packages[path]["Module"])

    def match_packages(self, pattern: str) -> dict[str, Path]:
        """Return the directory of each Go package whose import path matches `pattern`. It is not cached."""
        packages = self._go.list_json("-e", "-find", "-json=ImportPath,Dir,Error", "--", pattern)
        if failure := next((package for package in packages if "Dir" not in package), None):
            raise convert_go_error(failure["Error"]["Err"])
        return {package["ImportPath"]: Path(package["Dir"]) for package in packages}

    def get_default_godebug(self, file_settings: Sequence[str]) -> str:
        """Return the GODEBUG defaults of a program whose //go:debug lines hold `file_settings`."""
        directives = "".join(f"//go:debug {setting}\n" for setting in file_settings)
        answers = self._entry["godebug"]
        if directives not in answers:
            with tempfile.TemporaryDirectory(prefix="gocell-") as directory:
                stub = Path(directory, "main.go")
                stub.write_text(f"{directives}package main\n")
                [package] = self._go.list_json("-e", "-find", "-json=DefaultGODEBUG,Error", str(stub))
            if "Error" in package:
                raise convert_go_error(package["Error"]["Err"])
            answers[directives] = package.get("DefaultGODEBUG", "")
            self._save_cache_entry()
        return str(answers[directives])

    def _save_cache_entry(self) -> None:
        self._store.write_entry(_CACHE_KIND, self._key, marshal.dumps(self._entry))

    def _describe_main_modules(self) -> JsonObject:
        """Return a new cache entry. A file's state is read before go reads it, so no edit is missed."""
        vendor_directory = f"{self._workspace_file.parent if self._workspace_file else self._root}/vendor"
        states = _read_states([vendor_directory, f"{vendor_directory}/modules.txt", f"{self._root}/go.mod"])
        local_roots = [("", vendor_directory)]  # import path prefixes, with directories that can be edited
        ignored_paths = {}

        def add_replacements(description: JsonObject, base_directory: Path) -> None:
            """Register the directories that the `replace` directives in `description` name."""
            for replacement in description.get("Replace") or ():
                if "Version" not in replacement["New"]:
                    directory = os.path.join(base_directory, replacement["New"]["Path"])
                    local_roots.append((f"{replacement['Old']['Path']}/", directory))
                    states.update(_read_states([f"{directory}/go.mod"]))

        if file := self._workspace_file:
            states |= _read_states([str(file), f"{file}.sum"])
            [workspace] = self._go.query_json("work", "edit", "-json", str(file))
            add_replacements(workspace, file.parent)
            directories = [file.parent / use["DiskPath"] for use in workspace.get("Use") or ()]
        else:
            directories = [self._root]
        module_file_name = self._environment.get_flag("modfile") or "go.mod"
        module_files = {directory: directory / module_file_name for directory in directories}
        for file in module_files.values():
            states |= _read_states([str(file), str(file.with_suffix(".sum"))])

        listings = [listing for listing in self._go.list_json("-m", "-json") if "Dir" in listing]
        for directory, file in module_files.items():
            [description] = self._go.query_json("mod", "edit", "-json", str(file))
            module_path = description["Module"]["Path"]
            add_replacements(description, directory)
            local_roots.append((f"{module_path}/", str(directory)))
            ignored_paths[module_path] = [each["Path"] for each in description.get("Ignore") or ()]
        return {
            "states": states,
            "main_modules": listings,
            "local_roots": local_roots,
            "ignored_paths": ignored_paths,
            "packages": {},
            "godebug": {},
        }

    def _list_packages(self, path: str, other_paths: Sequence[str]) -> None:
        """Add `path` to the entry, with `other_paths` and all that they import."""
        self._entry["packages"].pop(path, None)
        fields = "-json=ImportPath,Dir,Module,Error"
        packages = self._go.list_json("-e", "-deps", fields, "--", path, *other_paths)
        message = f"package {path} is not in std"
        for package in packages:
            # Other errors, such as those of build constraints, are for the compiler to report.
            if "Dir" in package and "Module" in package:
                self._add_package(package["ImportPath"], package["Dir"], package["Module"])
            elif package["ImportPath"] == path and "Error" in package:
                message = package["Error"]["Err"]
        if path not in self._entry["packages"] and not self._add_plus_package(path):
            raise convert_go_error(_reword_package_error(path, message))
        self._save_cache_entry()

    def _add_plus_package(self, path: str) -> bool:
        """Add `path` and return True if it has only Go+ files, which `go list` ignores."""
        prefixes = [str(prefix) for prefix in (Path(path), *Path(path).parents[:-1])]
        queries = [prefix for prefix in prefixes if not _NOT_AN_IMPORT_PATH.search(prefix)]
        try:
            listings = self._go.list_json("-m", "-e", "-json", "--", *queries)
        except GocellError:
            return False  # the error for the package itself is the one to report
        for listing in listings:
            if "Dir" in listing and listing["Path"] in prefixes:
                directory = listing["Dir"] + path.removeprefix(listing["Path"])
                if _read_state(f"{directory}/") is False and contains_file_with_suffix(
                    directory, PLUS_SUFFIXES
                ):
                    self._add_package(path, directory, listing)
                    return True
        return False

    def _add_package(self, path: str, directory: str, module: JsonObject) -> None:
        states = _read_states([f"{directory}/", *self._list_package_inputs(path, module)])
        self._entry["packages"][path] = {"Dir": directory, "Module": module, "states": states}

    def _list_package_inputs(self, path: str, module: JsonObject) -> Iterator[str]:
        """Yield the paths whose state decides which module provides the package `path`."""
        for prefix, directory in self._entry["local_roots"]:
            if f"{path}/".startswith(prefix):
                for name in filter(None, path[len(prefix) :].split("/")):
                    directory += f"/{name}"
                    yield f"{directory}/go.mod"
                yield f"{directory}/"
        if "/@v/" in (go_mod := module.get("GoMod", "")):
            # The module cache marks a half-extracted module, and records the checksum of a complete one.
            yield from (go_mod.removesuffix(".mod") + suffix for suffix in (".partial", ".ziphash"))


def read_module_without_go(root: Path, environment: GoEnvironment) -> Module:
    """Read the module path and Go version from the go.mod in `root`, for a GOROOT with no go command.

    That suffices for a program that imports only the library. Raise GocellError if the module needs more.
    """
    text = re.sub("//.*", "", read_text(f"{root}/go.mod")) if (root / "go.mod").is_file() else ""
    directives = dict(re.findall(r'^\s*(module|go|godebug)\b[ \t"]*([^\s"]*)', text, re.MULTILINE))
    version = re.match(r"1\.(\d+)", directives.get("go", UNSTATED_GO_VERSION))
    is_simple = (
        "module" in directives and "godebug" not in directives and not find_workspace_file(root, environment)
    )
    if not is_simple or not version or int(version[1]) > GO_MINOR_VERSION:
        raise GocellError(f"the module in {root} needs the go program, and {environment.goroot}/bin has none")
    return Module(directives["module"], root, int(version[1]))


def _reword_package_error(path: str, message: str) -> str:
    """Name the package `path`, and give the message that go gives when it does not search the network."""
    if message.startswith("cannot find module providing package") and "GOPROXY=off" in message:
        return f"no required module provides package {path}; to add it:\n\tgo get {path}"
    return message if path in message else f"package {path}: {message}"


@cache
def _get_resolver_version() -> str:
    """Return a digest of the code that determines the contents of a cache entry."""
    return compute_digest(
        *(Path(__file__).with_name(name).read_bytes() for name in ("resolver.py", "go_command.py"))
    )


def _read_state(path: str) -> str | bool | None:
    """Return the digest of the file `path`, or None if it is absent.

    If `path` ends in a slash, return whether that directory has Go files instead.
    """
    if path.endswith("/"):
        return contains_file_with_suffix(path, (".go",)) if os.path.isdir(path) else None
    try:
        with open(path, "rb", buffering=0) as file:
            return compute_digest(file.readall())
    except OSError as error:
        return None if isinstance(error, FileNotFoundError) else error.strerror


def _read_states(paths: Iterable[str]) -> FileStates:
    return {path: _read_state(path) for path in paths}


def _is_current(states: FileStates) -> bool:
    """Return whether each path in `states` still has its recorded state."""
    return _read_states(states) == states
