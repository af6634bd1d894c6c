"""Run the library's own tests and examples: python -m tests.integration.library [PACKAGE...]"""

import argparse
import sys
import tomllib
from collections import Counter
from pathlib import Path

from gocell_compiler.load import Loader
from gocell_compiler.load.testing import find_tested_packages
from gocell_compiler.support.errors import GocellError

from .suites import run_examples, run_suite, select_example_files


def _print_summary(package, verdicts, excluded):
    """Print the number of tests and examples with each verdict, and return whether any failed."""
    for kind in ("Test", "Example"):
        if counts := Counter(verdict for name, verdict in verdicts.items() if name.startswith(kind)):
            counts["EXCLUDED"] = sum(name.startswith(kind) for name in excluded)
            summary = ", ".join(f"{count} {verdict}" for verdict, count in sorted(counts.items()) if count)
            print(f"{package}: {kind.lower()}s: {summary}", flush=True)
    failed = [name for name, verdict in verdicts.items() if verdict == "FAIL"]
    if failed:
        print("    failed:", *failed, flush=True)
    return bool(failed)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.integration.library", description=__doc__)
    parser.add_argument("packages", nargs="*", default=["std"])
    parser.add_argument("--logs", type=Path, help="a directory for each package's output")
    arguments = parser.parse_args()
    exclusions = tomllib.loads(Path(__file__).with_name("suites.toml").read_text())

    any_failed = False
    loader = Loader()
    for tested in (each for pattern in arguments.packages for each in find_tested_packages(loader, pattern)):
        excluded = exclusions.get(tested.path, {})
        if tested.path not in exclusions and not select_example_files(tested):
            continue
        try:
            has_tests = tested.path in exclusions
            verdicts, log = (
                run_suite(tested, "^(Test|Example)", excluded) if has_tests else run_examples(tested)
            )
        except GocellError as error:
            print(f"{tested.path}: does not compile\n{error}", flush=True)
            any_failed = True
            continue
        any_failed |= _print_summary(tested.path, verdicts, excluded)
        if arguments.logs:
            (arguments.logs / f"{tested.path.replace('/', '.')}.log").write_text(log)
    return int(any_failed)


sys.exit(main())
