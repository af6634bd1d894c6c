"""A sample of the library's examples. `python -m tests.integration.library` runs them all."""

import pytest

from gocell_compiler.load.testing import find_tested_packages

from .suites import run_examples


@pytest.mark.parametrize("package", ["reflect", "text/template"])
def test_library_examples_pass(package, loader):
    [tested] = find_tested_packages(loader, package)
    verdicts, log = run_examples(tested)
    assert set(verdicts.values()) == {"PASS"}, log
