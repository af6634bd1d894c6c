"""Runs the tests that are compiled, and possibly executed."""

import os
import re
import subprocess
from pathlib import Path

from gocell_compiler.driver.in_process import inspect_source
from gocell_compiler.driver.options import CompileOptions
from gocell_compiler.driver.session import Session
from gocell_compiler.load.headers import read_header
from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.nodes import FuncDecl
from gocell_compiler.syntax.parser import parse_file
from gocell_compiler.workspace.execution.programs import prepare_program
from gocell_compiler.workspace.options import CellOptions

RUN_TIMEOUT = 120


class Failure(Exception):
    pass


def run_program(session, paths, level, args=(), cwd=None, passes=None):
    """Compile and run the program in `paths`, and return its stdout and stderr. Raises Failure."""
    program = prepare_program(paths, CellOptions(level=level, passes=passes), session=session)
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    env = {**os.environ, "GOROOT": str(session.loader.goroot)}
    with program.start_process(args, cwd=cwd, env=env, **streams) as process:
        try:
            output = process.communicate(timeout=RUN_TIMEOUT)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            raise Failure("timed out") from None
    if process.returncode:
        raise Failure(f"exit status {process.returncode}: {output[:2000].decode(errors='replace')}")
    return output


def _expect_output(case, output):
    expected_file = case.path.with_suffix(".out")
    expected = expected_file.read_bytes() if expected_file.exists() else b""
    if output != expected:
        raise Failure(f"wrong output: {output[:2000].decode(errors='replace')}")


def _run_files(case, session, level):
    """Run `case` with the files and arguments in its recipe. Flags are for Go's compiler, and are ignored."""
    words = case.recipe[1:] if not any(word.startswith("-") for word in case.recipe[1:]) else ()
    files = [case.path, *(case.path.parent / word for word in words if word.endswith(".go"))]
    args = [word for word in words if not word.endswith(".go")]
    return run_program(session, files, level, args, cwd=case.path.parent)


def _compile_package(session, paths, level):
    source = session.loader.load_program(paths)
    artifacts = inspect_source(session, source, CompileOptions(level=level, verify=True), "object")
    if artifacts.error:
        raise artifacts.error


def _add_missing_bodies(text):
    """Give each bodiless function in `text` a body that panics. Only Go's test harness accepts them."""
    file, _ = parse_file(SourceFile("", text))
    for decl in reversed(file.decls):
        if isinstance(decl, FuncDecl) and not decl.body:
            text = f'{text[: decl.end]} {{ panic("no body") }}{text[decl.end :]}'
    return text


def _write_module(case, scratch):
    """Copy the .dir directory of `case` into a module in `scratch`, and return its package directories."""
    (scratch / "go.mod").write_text("module test\ngo 1.26\n")
    directories = {}
    for path in sorted(case.path.with_suffix(".dir").glob("*.go")):
        text = _add_missing_bodies(path.read_text())
        package = path.stem if "-s" in case.recipe else read_header(text).package
        directory = directories.setdefault(package, scratch / path.stem)
        directory.mkdir(exist_ok=True)
        (directory / path.name.replace("_test.go", ".go")).write_text(
            re.sub(r'"\./(\w+)"', r'"test/\1"', text)
        )
    return list(directories.values())


def run_recipe(case, session, level, scratch: Path):
    """Carry out the recipe of `case` at `level`. Raises Failure or GocellError."""
    match case.recipe[0]:
        case "run":
            _expect_output(case, _run_files(case, session, level))
        case "runoutput":
            generated = scratch / "generated.go"
            generated.write_bytes(_run_files(case, session, level))
            _expect_output(case, run_program(session, [generated], level))
        case "rundir":
            with (
                Session() as private_session
            ):  # a session reads each package once, and these share their names
                _expect_output(case, run_program(private_session, _write_module(case, scratch)[-1:], level))
        case "compile":
            copy = scratch / case.path.name.replace("_test.go", ".go")
            copy.write_text(_add_missing_bodies(case.path.read_text()))
            _compile_package(session, [copy], level)
        case "compiledir":
            with Session() as private_session:
                for directory in _write_module(case, scratch):
                    _compile_package(private_session, [directory], level)
