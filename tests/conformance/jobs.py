"""The entry point of a pool process. It cannot be in `__main__`, which such a process does not import."""

import tempfile
from functools import cache
from pathlib import Path

from gocell_compiler.driver.session import Session
from gocell_compiler.support.limits import raise_recursion_limit
from tests.conformance.suites import run_case


@cache
def get_session():
    return Session()


def run_job(job):
    """Return the failure of a case at a level, if it has one."""
    case, level = job
    with tempfile.TemporaryDirectory() as scratch, raise_recursion_limit():
        return run_case(case, get_session(), level, Path(scratch))
