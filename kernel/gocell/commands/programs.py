"""The commands that compile source files as a program: run, check and build."""

import sys
from itertools import takewhile
from pathlib import Path

from gocell_compiler.source.suffixes import SOURCE_SUFFIXES
lazy from gocell_compiler.driver.executables import build_executable, select_executable_target
lazy from gocell_compiler.driver.programs import check_program
lazy from gocell_compiler.driver.session import Session
lazy from gocell_compiler.driver.timings import Timings
lazy from gocell_compiler.workspace.execution.programs import prepare_program

from .frontend import Frontend
from .options import Arguments, build_cell_options
from .show import check_view_names, inspect_sources, show_views
lazy from ..library import fetch_library, open_session


def run_program_command(frontend: Frontend, arguments: Arguments) -> int:
    """Compile and run the files or the directory in `arguments`, and return the program's exit status."""
    # As with `go run`, the words after the last source file, or after the directory, go to the program.
    operands: list[str] = arguments.operands
    paths = list(takewhile(lambda word: word.endswith(SOURCE_SUFFIXES), operands)) or operands[:1]
    if arguments.show:
        check_view_names(arguments.show)
        artifacts = inspect_sources(frontend, paths, arguments.show, arguments)
        show_views(frontend, arguments.show, artifacts, arguments)
    with open_session(frontend) as session:
        session.loader.named_files_are_plus = arguments.plus
        program = prepare_program(paths, build_cell_options(arguments), session=session)
    if arguments.time:
        print(program.timings, file=sys.stderr)
    if arguments.no_run:
        return 0
    return frontend.run_program(program, [*operands[len(paths) :], *arguments.rest])


def run_check_command(frontend: Frontend, arguments: Arguments) -> None:
    with open_session(frontend) as session:
        session.loader.named_files_are_plus = arguments.plus
        check_program(session, arguments.operands)


def run_build_command(frontend: Frontend, arguments: Arguments) -> None:
    """Write a standalone executable. Without -o, it is named after the first file or the directory."""
    paths = [Path(operand) for operand in arguments.operands]
    first = paths[0].resolve()
    output = Path(arguments.output or (first.stem if first.suffix in SOURCE_SUFFIXES else first.name))
    timings = Timings()
    target = select_executable_target(arguments.target)
    fetch_library(frontend)
    with Session(frontend.report_progress, target=target) as session:
        build_executable(
            session, paths, output, build_cell_options(arguments).create_compile_options(), timings
        )
    if arguments.time:
        print(timings, file=sys.stderr)
