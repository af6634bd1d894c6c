"""Parsing and type checking, against Go's go/parser and go/types. Both sides have their imports loaded."""

import subprocess
from pathlib import Path

from gocell_compiler.check.package import check_package
from gocell_compiler.driver.compile.stages import configure_for_compilation
from gocell_compiler.load import Loader
from gocell_compiler.source.files import read_source
from gocell_compiler.syntax.parser import parse_file
from tests.benchmarks.oracle import get_go_environment, run_go_build
from tests.benchmarks.programs import PROGRAMS
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)
from tests.conformance.errors import LibraryImporter

PACKAGES = ("text/template/parse", "unicode", "go/types")


def _compare_package(
    name: str, paths: list[Path], package: str, library: LibraryImporter, peer: Path, rounds: int
) -> None:
    def check_files() -> None:
        files = [parse_file(read_source(path))[0] for path in paths]
        check_package(package, files, library.create_import_function(package))

    def time_gocell() -> float:
        with configure_for_compilation():
            return measure_seconds(check_files)

    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([peer, *paths], env=get_go_environment(), **pipes) as process:

        def time_go() -> float:
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        own, go = run_interleaved(rounds, time_gocell, time_go)
    lines = sum(path.read_bytes().count(b"\n") for path in paths)
    print_row(
        name,
        f"{lines:,}",
        format_milliseconds(own),
        format_milliseconds(go),
        f"{own / go:.1f}",
        f"{lines / own:,.0f}",
    )


def benchmark_checking(directory: Path, rounds: int) -> None:
    print_heading(
        "Parsing and checking",
        "Input",
        "Lines",
        "gocell (ms)",
        "Go (ms)",
        "Times Go's time",
        "Lines a second",
    )
    library, peer = LibraryImporter(Loader()), directory / "checking"
    run_go_build(Path(__file__).with_suffix(".go"), peer)
    by_size = sorted(PROGRAMS, key=lambda path: path.stat().st_size)
    for program in (by_size[0], by_size[-1]):
        _compare_package(program.stem, [program], "main", library, peer, rounds)
    for package in PACKAGES:
        paths = [
            library.loader.goroot / "src" / file.path for file in library.loader.load_package(package).files
        ]
        _compare_package(f"`{package}`", paths, package, library, peer, rounds)
