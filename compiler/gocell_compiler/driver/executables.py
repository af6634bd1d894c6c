"""Links standalone executables from the same objects that the worker loads."""

import shutil
from pathlib import Path

from ..cache import compute_digest
from ..link.executable import FileImage, write_executable
from ..link.format import LinkError, LinkObject
from ..link.machines import MACHINES
from ..llvm.assembler import get_assembler_name
from ..llvm.targets import HOST, TARGETS, Target
from ..support.errors import GocellError
from .cache_entries import IMAGES, compute_object_key
from .options import CompileOptions
from .programs import CompiledProgram, ProgramPaths, compile_program
from .session import Session
from .timings import Timings
from .versions import get_image_version

# Code for amd64 has inline assembly, which LLVM accepts only on an amd64 host.
_SUPPORTED_TARGETS = sorted({HOST.name, "arm64"})


def select_executable_target(name: str | None) -> Target:
    """Return the target `name`, or the host's for None. Raise GocellError if this host cannot build it."""
    if name is None or name == HOST.name:
        return HOST
    if name not in _SUPPORTED_TARGETS:
        raise GocellError(
            f"cannot build for {name}: this machine builds for {' and '.join(_SUPPORTED_TARGETS)}"
        )
    assembler = get_assembler_name(TARGETS[name])
    if not shutil.which(assembler):
        package = f"binutils-{assembler.removesuffix('-as')}"
        raise GocellError(f"building for {name} needs {assembler}, which Debian has in {package}")
    return TARGETS[name]


def link_program(session: Session, program: CompiledProgram, timings: Timings) -> bytes:
    """Return the contents of an executable of `program`, for the target of `session`."""
    with timings.measure_stage("link"):
        try:
            image = _link_image(session, program)
            return write_executable(
                image, program.entry_symbols, session.loader.compute_linker_strings(program.source)
            )
        except LinkError as error:
            raise GocellError(str(error)) from error


def _link_image(session: Session, program: CompiledProgram) -> FileImage:
    """Link `program` with its imports. The image of each set of library packages is cached and extended."""
    store, machine = session.store, MACHINES[session.target.name]

    def link_with_packages(*more: LinkObject) -> FileImage:
        image = FileImage(machine)
        image.load_objects(
            [*(LinkObject.from_bytes(session.read_object(package)) for package in program.packages), *more]
        )
        return image

    keys = [compute_object_key(package.key) for package in program.packages]
    if all(session.loader.is_library(package.path) for package in program.packages):
        saved = store.get_or_build(
            IMAGES, compute_digest(get_image_version(), *keys), lambda: link_with_packages().to_bytes()
        )
        if not (image := FileImage.from_bytes(machine, saved)).references_own_symbols(program.object):
            image.load_objects([program.object])
            return image
    return link_with_packages(program.object)


def build_executable(
    session: Session, paths: ProgramPaths, output: Path, options: CompileOptions, timings: Timings
) -> None:
    """Compile and link the program in `paths`, and write the executable to `output`."""
    _check_output_path(output)
    content = link_program(session, compile_program(session, paths, options, timings), timings)
    try:
        if output.is_file():
            output.unlink()  # a running executable cannot be opened for writing
        output.touch(0o777)
        output.write_bytes(content)
    except OSError as error:
        raise GocellError(f"cannot write {output}: {error.strerror}") from error


def _check_output_path(output: Path) -> None:
    """Refuse to overwrite `output` unless it is empty or an ELF file, so `-o main.go` destroys no source."""
    if output.is_dir():
        raise GocellError(f'build output "{output}" already exists and is a directory')
    if output.is_file():
        with output.open("rb") as file:
            if file.read(4) not in (b"", b"\x7fELF"):
                raise GocellError(f'build output "{output}" already exists and is not an object file')
