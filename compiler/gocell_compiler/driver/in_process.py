"""Compiles a package in the calling process, which can keep its artifacts. Imports come from the cache."""

from collections.abc import Callable

from ..link.format import LinkObject
from ..llvm.request import Request
from ..load import PackageSource
from ..source.files import SourceFile
from ..support.errors import GocellError
from ..types.info import CheckedPackage
from ..types.model import Func, Package
from .artifacts import Artifacts
from .cache_entries import BuiltPackage
from .compile.backend import compile_object
from .compile.package import Compilation
from .compile.stages import configure_for_compilation
from .exportdata.reader import ExportReader
from .options import CompileOptions
from .session import Session
from .timings import Timings

type ImportBuilder = Callable[[list[str], Timings, str], list[BuiltPackage]]


def compile_main_package(
    session: Session,
    source: PackageSource,
    options: CompileOptions,
    timings: Timings,
    artifacts: Artifacts | None,
) -> tuple[list[BuiltPackage], LinkObject]:
    """Compile the main package `source`. Return its imports in initialization order, and its object."""
    compilation = Compilation(source, ExportReader(), options, timings, artifacts, session.target)
    with configure_for_compilation():
        checked = check_source(session, compilation, session.build_packages)
        if checked.package.name != "main":
            raise GocellError(f"package {checked.package.name} is not a main package")
        if not isinstance(checked.package.scope.get_object("main"), Func):
            raise GocellError("function main is undeclared in the main package")
        return list(compilation.imports.packages.values()), _compile_to_object(session, compilation, checked)


def check_without_code(session: Session, source: PackageSource) -> CheckedPackage:
    """Type-check `source`, building only the declarations of its imports."""
    with configure_for_compilation():
        return check_source(session, Compilation(source, ExportReader()), session.build_declarations)


def inspect_source(
    session: Session, source: PackageSource, options: CompileOptions, through: str
) -> Artifacts:
    """Compile `source` up to the stage `through`: "source", "parse", "check", "ir" or "object".

    An error ends the compilation, and is stored in the result.
    """
    artifacts = Artifacts([SourceFile(file.path, file.text) for file in (*source.files, *source.overlays)])
    compilation = Compilation(source, ExportReader(), options, artifacts=artifacts)
    try:
        with configure_for_compilation():
            if through == "parse":
                compilation.parse_files()
            elif through == "check":
                check_source(session, compilation, session.build_declarations)
            elif through == "ir":
                compilation.emit_llvm_ir(check_source(session, compilation, session.build_packages))
            elif through == "object":
                _compile_to_object(
                    session, compilation, check_source(session, compilation, session.build_packages)
                )
    except GocellError as error:
        artifacts.error = error
    return artifacts


def check_source(session: Session, compilation: Compilation, build: ImportBuilder) -> CheckedPackage:
    """Parse the package, build its imports with `build`, and type-check it.

    The checker reports an unresolved import, so that the error has a position.
    """
    files = compilation.parse_files()
    with compilation.timings.measure_stage("imports"):
        found = session.resolve_imports(compilation.source)
    paths = [path for path in found.values() if isinstance(path, str)]
    compilation.imports.add_packages(build(paths, compilation.timings, compilation.source.path))
    with compilation.timings.measure_stage("imports"):
        session.call_with_repair(compilation.imports.load_entries)

    def import_package(written: str) -> Package:
        path = found.get(written, written)
        if isinstance(path, GocellError):
            raise path
        return compilation.imports.get_package(path)

    return compilation.check_files(files, import_package)


def _compile_to_object(session: Session, compilation: Compilation, checked: CheckedPackage) -> LinkObject:
    """Compile `checked` to an object, and record it in the artifacts of `compilation`, if it has any."""
    lowered, ir = compilation.emit_llvm_ir(checked)
    options, timings = compilation.options, compilation.timings
    request = Request(ir, options.level, target=session.target.name, settings=options.llvm)
    store = None if options.custom_passes else session.store
    linkable = compile_object(
        compilation.source.path, [request], lowered.data, timings, session.llvm.compile_requests, store
    )
    if compilation.artifacts:
        compilation.artifacts.object = linkable
        compilation.artifacts.packages = list(compilation.imports.packages.values())
        compilation.artifacts.read_object = session.read_object
        compilation.artifacts.timings = compilation.timings
    return linkable
