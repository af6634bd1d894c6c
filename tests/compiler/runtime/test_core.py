"""The heap, the collector and the scheduler. Each .out file holds its program's output under Go."""

import os
import subprocess
from functools import cache
from pathlib import Path

import pytest

from gocell_compiler.passes.lowering import stack_maps
from gocell_compiler.ssa.edit import instructions
from gocell_compiler.ssa.ir import Op, PreciseCall
from gocell_compiler.workspace.execution.programs import prepare_program
from gocell_compiler.workspace.options import CellOptions

PROGRAMS = Path(__file__).with_name("core")
TIMEOUT = 120  # seconds


@cache
def compile_program(path, level):
    return prepare_program([path], CellOptions(level))


def run_program(path, *args, level=None, **environment):
    """Return the exit status, stdout and stderr of the program at `path`."""
    pipe = subprocess.PIPE
    process = compile_program(path, level).start_process(
        args, stdout=pipe, stderr=pipe, text=True, env={**os.environ, **environment}
    )
    try:
        stdout, stderr = process.communicate(timeout=TIMEOUT)
    finally:
        process.kill()
    return process.returncode, stdout, stderr


def assert_expected_output(name, level=None, **environment):
    expected = (PROGRAMS / f"{name}.out").read_text()
    assert run_program(PROGRAMS / f"{name}.go", level=level, **environment) == (0, expected, "")


@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAMS.glob("*.out")))
def test_output_matches_go(name):
    assert_expected_output(name)


@pytest.mark.parametrize("name", ["liveness", "parallel_alloc", "size_classes", "timers"])
def test_output_under_gc_stress(name):
    assert_expected_output(name, GOCELL_DEBUG="gcstress")


@pytest.mark.parametrize("name", ["size_classes", "timers"])
def test_output_on_one_processor(name):
    assert_expected_output(name, GOMAXPROCS="1")


@pytest.mark.parametrize(
    ("failure", "message"),
    [
        ("receive", "all goroutines are asleep - deadlock!"),
        ("ticker without receiver", "all goroutines are asleep - deadlock!"),
        ("goexit", "no goroutines (main called runtime.Goexit) - deadlock!"),
        ("fault", "fault"),
    ],
)
def test_fatal_error_message(failure, message):
    status, stdout, stderr = run_program(PROGRAMS / "failures.go", failure)
    assert (status, stdout) == (2, "")
    assert f"fatal error: {message}\n" in stderr


@pytest.mark.parametrize("debug", ["", "oldguards"])
@pytest.mark.parametrize("failure", ["overflow", "overflow while locking"])
def test_stack_overflow_is_reported(failure, debug):
    status, _, stderr = run_program(PROGRAMS / "failures.go", failure, GOCELL_DEBUG=debug)
    assert status == 2
    assert "fatal error: stack overflow\n" in stderr
    assert "main.recurse" in stderr


def test_gomemlimit_triggers_collections():
    assert run_program(PROGRAMS / "failures.go", "count collections", GOGC="off")[1] == "false\n"
    assert (
        run_program(PROGRAMS / "failures.go", "count collections", GOGC="off", GOMEMLIMIT="20MiB")[1]
        == "true\n"
    )


@pytest.mark.parametrize(
    ("setting", "megabytes"),
    [({"GOGC": "50"}, 48), ({"GOGC": "100"}, 64), ({"GOGC": "300"}, 128), ({"GOMEMLIMIT": "44MiB"}, 41)],
)
def test_peak_heap_follows_gogc_and_gomemlimit(setting, megabytes):
    assert int(run_program(PROGRAMS / "memory_use.go", "heap", **setting)[1]) == pytest.approx(
        megabytes, abs=3
    )


def test_idle_goroutine_takes_under_12_kb():
    assert 4 <= int(run_program(PROGRAMS / "memory_use.go", "goroutine")[1]) < 12


@pytest.mark.parametrize("level", [0, 3])
def test_liveness_is_precise_at_any_level(level):
    assert_expected_output("liveness", level)


@pytest.mark.parametrize("level", [0, 3])
def test_precise_frames_keep_every_live_object(level, monkeypatch, tmp_path):
    """Make every call in package main a precise call, and run the program under `gcstress`."""

    def mark_every_call(function, context):
        for instr in instructions(function):
            if instr.op is Op.CALL:
                instr.aux = PreciseCall.WIPED

    assert_expected_output("size_classes")  # caches the library before the patches apply
    monkeypatch.setattr(
        stack_maps, "may_force_collection", lambda functions, _: functions[0].symbol.startswith("main.")
    )
    monkeypatch.setattr(stack_maps, "mark_stack_map_calls", mark_every_call)
    source = tmp_path / "size_classes.go"
    source.write_text(
        (PROGRAMS / "size_classes.go").read_text() + "\n// This comment changes the cache key.\n"
    )
    assert run_program(source, level=level, GOCELL_DEBUG="gcstress") == (
        0,
        (PROGRAMS / "size_classes.out").read_text(),
        "",
    )
