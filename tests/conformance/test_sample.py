"""A fixed, quick sample of what `make conformance` runs, and a few random programs."""

import pytest

from gocell_compiler.driver.session import Session
from tests.conformance.suites import list_cases, run_case

from .differential import BATCH_SIZE, MODES, check_batch
from .expected import read_expectations

# The sample takes every Nth file of each suite.
STRIDES = {"run": 20, "rundir": 25, "compile": 30, "errorcheck": 4, "typecheck": 4}


@pytest.fixture(scope="module")
def session(goroot):
    with Session() as session:
        yield session


@pytest.fixture(scope="module")
def cases(goroot):
    return list(list_cases(goroot))


def _get_listed_files():
    return {name.partition(":")[0] for name in read_expectations()}


def test_expectations_name_existing_tests(cases):
    assert _get_listed_files() <= {case.name for case in cases}


@pytest.mark.parametrize("suite", STRIDES)
def test_sample(suite, cases, session, tmp_path_factory):
    listed = _get_listed_files()
    sample = [case for case in cases if case.suite == suite][:: STRIDES[suite]]
    failures = {
        case.name: run_case(case, session, 3 * (number % 2), tmp_path_factory.mktemp(suite))
        for number, case in enumerate(sample)
        if case.is_for_this_platform and case.name not in listed
    }
    assert failures
    assert {name: failure for name, failure in failures.items() if failure} == {}


def test_random_programs(go, tmp_path):
    """One in each mode, with a library for go1.21."""
    seeds = range(5 * BATCH_SIZE, 5 * BATCH_SIZE + len(MODES))
    assert check_batch(list(seeds), tmp_path) == []
