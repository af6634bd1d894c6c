"""Runs Go's own tests against gocell: python -m tests.conformance [FILTER...]"""

import argparse
import os
import re
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor

from rich.console import Console
from rich.progress import track
from rich.table import Table

from gocell_compiler.load import find_goroot
from tests.conformance.suites import list_cases

from .expected import read_expectations
from .jobs import run_job


def _parse_arguments():
    parser = argparse.ArgumentParser(prog="python -m tests.conformance", description=__doc__)
    parser.add_argument("filters", nargs="*", help="regular expressions for a file's path")
    parser.add_argument("--suite", action="append", help="only this suite, as named in the report")
    parser.add_argument("-O", dest="level", type=int, choices=range(4), help="only this level")
    parser.add_argument("--no-imports", action="store_true", help="only files that import at most unsafe")
    parser.add_argument("-j", "--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def _is_selected(case, arguments):
    return (
        (not arguments.suite or case.suite in arguments.suite)
        and (not arguments.filters or any(re.search(pattern, case.name) for pattern in arguments.filters))
        and not (arguments.no_imports and set(case.header.imports) - {"unsafe"})
    )


def _get_levels(case, arguments):
    if not case.recipe:
        return [None]  # it is only checked
    if arguments.level is not None:
        return [arguments.level]
    if case.recipe[0] == "runoutput":
        return [0]  # one of these prints 240,000 lines, which LLVM does not optimize in five minutes
    return [0, 3] if case.suite == "run" else [2]


def _print_report(counts):
    table = Table("Suite", "Files", "Excluded", "Passed", "Failed", "Of those run")
    for (suite, level), count in counts.items():
        figures = count.total(), count["excluded"], count["passed"], count["failed"]
        share = count["passed"] / max(count["passed"] + count["failed"], 1)
        table.add_row(suite if level is None else f"{suite} -O{level}", *map(str, figures), f"{share:.1%}")
    Console().print(table)


def main():
    arguments, expectations = _parse_arguments(), read_expectations()
    counts, jobs = defaultdict(Counter), []
    for case in list_cases(find_goroot()):
        if _is_selected(case, arguments):
            expected = expectations.get(case.name)
            for level in _get_levels(case, arguments):
                if not case.is_for_this_platform or (expected and expected.is_excluded):
                    counts[case.suite, level]["excluded"] += 1
                else:
                    jobs.append((case, level))
    unexpected_count = 0
    with ProcessPoolExecutor(arguments.jobs) as pool:
        failures = track(pool.map(run_job, jobs), "Go's tests", len(jobs), console=Console(stderr=True))
        for failure, (case, level) in zip(failures, jobs, strict=True):
            counts[case.suite, level]["failed" if failure else "passed"] += 1
            label = case.name if level is None else f"{case.name}:O{level}"
            if bool(failure) != (case.name in expectations or label in expectations):
                unexpected_count += 1
                print(f"FAIL {label}: {failure or 'it passes, but is listed as failing'}", flush=True)
    _print_report(counts)
    return 1 if unexpected_count else 0


if __name__ == "__main__":
    sys.exit(main())
