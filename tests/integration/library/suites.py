"""Running the tests and examples that come with Go's library, with a verdict for each."""

import re
import subprocess
from dataclasses import replace
from pathlib import Path

from gocell_compiler.driver.session import Session
from gocell_compiler.source.diagnostics import CompileError
from gocell_compiler.workspace.execution.testing import prepare_tests, start_tests

TIMEOUT_SECONDS = 300

_OUTPUT_COMMENT = re.compile(r"^\s*(//|/\*)\s*(unordered )?output:", re.MULTILINE | re.IGNORECASE)
_STARTED_TEST = re.compile(r"^=== (?:RUN|CONT) +(\w+)", re.MULTILINE)
_FINISHED_TEST = re.compile(r"--- (PASS|FAIL|SKIP): (\w+) \(")


def _has_runnable_examples(file):
    return "\nfunc Example" in file.text and _OUTPUT_COMMENT.search(file.text)


def select_example_files(tested):
    """Return `tested` with only the test files that have runnable examples, or None if there are none."""
    internal, external = (
        list(filter(_has_runnable_examples, files))
        for files in (tested.internal_files, tested.external_files)
    )
    return replace(tested, internal_files=internal, external_files=external) if internal or external else None


def _run_test_program(program, directory, *flags):
    with start_tests(program, directory, [f"-test.timeout={TIMEOUT_SECONDS}s", *flags]) as process:
        try:
            return process.communicate(timeout=TIMEOUT_SECONDS + 10)[0]
        except subprocess.TimeoutExpired:
            process.kill()
            return process.communicate()[0]


def run_suite(tested, pattern, excluded=()):
    """Return PASS, FAIL or SKIP for each test whose name matches `pattern`, and the combined output."""
    with Session() as session:
        program = prepare_tests(session, tested, Path())
    log = _run_test_program(program, tested.directory, f"-test.list={pattern}")
    names = re.findall(r"^(?:Test|Example)\w*$", log, re.MULTILINE)
    verdicts = {} if names else {"TestMain": "FAIL"}
    while remaining := [name for name in names if name not in verdicts and name not in excluded]:
        output = _run_test_program(
            program, tested.directory, "-test.v", "-test.short", f"-test.run=^({'|'.join(remaining)})$"
        )
        log += output
        finished = {name: verdict for verdict, name in _FINISHED_TEST.findall(output) if name in remaining}
        # If the process died, the test that was running fails, and the remaining ones run again.
        unfinished = [name for name in _STARTED_TEST.findall(output) if name not in finished]
        crashed = [] if "FAIL" in finished.values() else unfinished[-1:] or ([] if finished else remaining)
        verdicts |= finished | dict.fromkeys(crashed, "FAIL")
    return verdicts, log


def run_examples(tested):
    """Run the examples of `tested`. Compile its other test files, which is slow, only if they are needed."""
    try:
        return run_suite(select_example_files(tested), "^Example")
    except CompileError:
        return run_suite(tested, "^Example")
