"""The entry points that compile, check and inspect a user's files.

Importing the stages takes longer than most programs run, so a cached program imports none of them.
"""

import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..abi.mangling import get_init_symbol
from ..cache import compute_digest
from ..link.format import LinkObject
from ..load import PackageSource
from .cache_entries import PROGRAMS, BuiltPackage
from .options import CompileOptions
from .session import Session
from .timings import Timings
from .versions import get_front_end_version, get_object_version
lazy from ..types.info import CheckedPackage
lazy from .artifacts import Artifacts
lazy from .in_process import check_without_code, compile_main_package, inspect_source

type ProgramPaths = Sequence[str | Path]  # files, or one directory

_DEFAULT_OPTIONS = CompileOptions()


@dataclass(frozen=True, slots=True)
class CompiledProgram:
    """A main package's object, and the imports to link it with."""

    source: PackageSource
    packages: list[BuiltPackage]  # in initialization order
    object: LinkObject
    init_symbol: str = get_init_symbol("main")

    @property
    def entry_symbols(self) -> list[str]:
        """The functions to call, in order: the package initializers, then main."""
        return [*(package.init_symbol for package in self.packages), self.init_symbol, "main.main"]


def compile_program(
    session: Session,
    paths: ProgramPaths,
    options: CompileOptions = _DEFAULT_OPTIONS,
    timings: Timings | None = None,
    artifacts: Artifacts | None = None,
) -> CompiledProgram:
    """Compile the main package in `paths`, or load it from the cache. `artifacts` forces a compilation."""
    timings = timings or Timings()
    source = session.loader.load_program(paths)
    with timings.measure_stage("cache"):
        key = compute_digest(
            session.target.name,
            get_front_end_version(),
            get_object_version(),
            source.fingerprint,
            repr(options),
        )
        if not artifacts and (cached := _load_cached_program(session, source, key, timings)):
            return cached
    session.llvm.start_process()

    packages, linkable = compile_main_package(session, source, options, timings, artifacts)
    if not options.custom_passes:
        with timings.measure_stage("cache"):
            entry = [package.key for package in packages], linkable.to_bytes()
            session.store.write_entry(PROGRAMS, key, marshal.dumps(entry))
    return CompiledProgram(source, packages, linkable)


def check_program(session: Session, paths: ProgramPaths) -> CheckedPackage:
    """Type-check the package in `paths`, including named test files. Generate no code, even for imports."""
    return check_without_code(session, session.loader.load_program(paths, includes_tests=True))


def inspect_program(
    session: Session, paths: ProgramPaths, options: CompileOptions = _DEFAULT_OPTIONS, through: str = "object"
) -> Artifacts:
    """Compile the package in `paths` up to the stage `through`, and return the artifacts, with any error."""
    return inspect_source(session, session.loader.load_program(paths), options, through)


def inspect_package(
    session: Session, path: str, options: CompileOptions = _DEFAULT_OPTIONS, through: str = "object"
) -> Artifacts:
    """Like `inspect_program`, for the package with the import path `path`."""
    return inspect_source(session, session.loader.load_package(path), options, through)


def _load_cached_program(
    session: Session, source: PackageSource, key: str, timings: Timings
) -> CompiledProgram | None:
    """Return the program cached under `key`, or None if there is none or one of its imports has changed."""
    entry = session.store.read_entry(PROGRAMS, key)
    if entry is None:
        return None
    paths = [path for path in session.resolve_imports(source).values() if isinstance(path, str)]
    packages = session.build_packages(paths, timings)
    import_keys, linkable = marshal.loads(entry)
    if len(paths) < len(source.imports) or import_keys != [package.key for package in packages]:
        return None
    timings.cached.append(source.path)
    return CompiledProgram(source, packages, LinkObject.from_bytes(linkable))
