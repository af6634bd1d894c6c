"""Compares random programs with real Go: python -m tests.conformance.differential FIRST_SEED COUNT

Consecutive seeds form a batch. Its programs import one random library, and share one build by Go, one
session and one notebook.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir, closing
from functools import cached_property, partial
from itertools import groupby
from multiprocessing import get_context
from pathlib import Path
from unittest import mock

from rich.progress import track

from gocell_compiler.driver.session import Session
from gocell_compiler.passes.registry import OPTIONAL_PASSES, get_default_passes
from gocell_compiler.support.errors import GocellError
from gocell_compiler.workspace.jit import compiler_lock, policy
from gocell_compiler.workspace.jit.hotness import HotnessProfiler, TierUpRequest
from tests.compiler.workspace.notebook import Notebook, wait_until
from tests.conformance.programs import RUN_TIMEOUT, Failure, run_program

from .scenarios import generate_library, generate_program

BATCH_SIZE = 40
# A seed's remainder chooses its mode. "passes" is our passes of -O3 with LLVM at level 1, which is cheap.
MODES = ["O3", "cells", "passes", "tiers", "O2", "shuffled", "cells", "O0"]
NOTEBOOK_MODES = ("cells", "tiers")

NOTEBOOK_SETUP = """
import ("os"; "reflect"; "sync"; "sync/atomic"; "unsafe")
var checkpointsLeft int
Checkpoint = func() {
	if checkpointsLeft--; checkpointsLeft == 0 { os.Stdin.Read(make([]byte, 8)) }
}"""


class Batch:
    def __init__(self, seeds, directory, forced_mode=None):
        self.directory = directory
        self.library = generate_library(seeds[0] // BATCH_SIZE)
        self.modes = {seed: forced_mode or MODES[seed % len(MODES)] for seed in seeds}
        self.programs = {}
        for seed, mode in self.modes.items():
            is_old = mode not in NOTEBOOK_MODES and seed % 3 == 0  # cells always have the latest version
            self.programs[seed] = generate_program(seed, self.library, 21 if is_old else 26)
        self.session = Session()
        self.swap_counts = Counter()

    def close(self):
        self.session.close()
        if "notebook" in vars(self):
            self.notebook.workspace.close()

    def write_file(self, name, text):
        path = self.directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def write_module(self):
        """Write each program twice: as a main package, and as a package that the oracle imports."""
        path = self.library.path
        self.write_file(
            "go.mod", f"module random\ngo 1.26\nrequire {path} v0.0.0\nreplace {path} => ./library\n"
        )
        self.write_file("library/go.mod", f"module {path}\ngo 1.{self.library.language_version}\n")
        self.write_file("library/library.go", self.library.source)
        for seed, program in self.programs.items():
            self.write_file(f"seed{seed}/main.go", program.format_file("main", "main"))
            self.write_file(f"oracle/seed{seed}/run.go", program.format_file(f"seed{seed}", "Run"))
        imports = "".join(f'import "random/oracle/seed{seed}"\n' for seed in self.programs)
        cases = "".join(f'case "{seed}": seed{seed}.Run()\n' for seed in self.programs)
        main = f"func main() {{ switch os.Args[1] {{\n{cases}}} }}\n"
        self.write_file("oracle/main.go", f'package main\nimport "os"\n{imports}{main}')

    def build_oracle(self):
        goroot = self.session.loader.goroot
        environment = {**os.environ, "GOROOT": str(goroot), "GOTOOLCHAIN": "local", "GOFLAGS": ""}
        # Unoptimized, because Go 1.26.3's optimizer makes x of (x+x) << 63.
        flags = [f"-gcflags={pattern}=-N -l -dwarf=false" for pattern in ("random/...", self.library.path)]
        command = [goroot / "bin/go", "build", *flags, "-ldflags=-s -w", "-o", "oracle/run", "./oracle"]
        subprocess.run(command, cwd=self.directory, env=environment, check=True)

    def run_oracle(self, seed):
        command = [self.directory / "oracle/run", str(seed)]
        return subprocess.run(command, stderr=subprocess.PIPE, check=True, timeout=RUN_TIMEOUT).stderr

    def run_executable(self, seed, mode):
        level, passes = 1, None
        if mode == "passes":
            passes = get_default_passes(3)
        elif mode == "shuffled":
            passes = tuple(random.Random(seed).choices(list(OPTIONAL_PASSES), k=24))
        else:
            level = int(mode.removeprefix("O"))
        return run_program(self.session, [self.directory / f"seed{seed}"], level, passes=passes)

    @cached_property
    def notebook(self):
        notebook = Notebook()
        notebook.evaluate_cell(f'import . "{self.library.path}"{NOTEBOOK_SETUP}')
        return notebook

    def run_cells(self, seed, **options):
        program, output = self.programs[seed], ""
        for cell in (program.declarations, *program.steps):
            reply = self.notebook.run_cell(cell, **options)
            if reply.error:
                raise Failure(reply.error)
            output += reply.stderr
        return output

    def run_cells_across_tier_swap(self, seed):
        """Run the cells, forcing tier-up and on-stack replacement at a random checkpoint."""
        notebook, chooser, requests = self.notebook, random.Random(seed), []
        notebook.evaluate_cell(
            f"checkpointsLeft = {chooser.randint(1, 6)}"
        )  # every program passes at least 6
        registry, table = notebook.registry, notebook.baseline
        earlier = set(table.functions)

        def swap_code():
            baseline = [function for symbol, function in table.functions.items() if symbol not in earlier]
            symbols = table.find_optimizable([function.symbol for function in baseline], registry)
            loops = {
                f: chooser.randrange(len(f.loop_nests)) for f in baseline if f.loop_nests and f.uninstrumented
            }
            # The first loop is the one with the checkpoint.
            loops |= {function: 0 for function in loops if chooser.random() < 0.5}
            requests.append(TierUpRequest([], loops))
            wait_until(lambda: all(function.osr_loops for function in loops))
            requests.append(TierUpRequest(symbols, {}))
            wait_until(lambda: not table.find_optimizable(symbols, registry))
            self.swap_counts[seed] += 1
            return ""

        with (
            mock.patch.object(notebook, "on_input", swap_code),
            mock.patch.object(
                HotnessProfiler, "select_hot_code", lambda _: requests.pop() if requests else None
            ),
            mock.patch.object(policy, "_MAX_EAGER_INSTRUCTIONS", 0),
            mock.patch.object(compiler_lock, "_QUIET_SECONDS", 0),
        ):
            output = self.run_cells(seed)
        if not self.swap_counts[seed]:
            raise Failure("no checkpoint swapped the code")
        return output

    def check_seed(self, seed):
        """Raises Failure or GocellError unless the output is Go's."""
        mode, expected = self.modes[seed], self.run_oracle(seed).decode(errors="replace")
        if mode == "cells":
            actual = self.run_cells(seed, level=3)
        elif mode == "tiers":
            actual = self.run_cells_across_tier_swap(seed)
        else:
            actual = self.run_executable(seed, mode).decode(errors="replace")
        pairs = zip([*actual.split("\n"), None], [*expected.split("\n"), None], strict=False)
        for number, (actual_line, expected_line) in enumerate(pairs, 1):
            if actual_line != expected_line:
                raise Failure(f"line {number} of the output is {actual_line!r}, expected {expected_line!r}")


def check_batch(seeds, directory, forced_mode=None):
    """Returns a message for each seed that fails. `seeds` must lie in one batch."""
    failures = []
    with closing(Batch(seeds, directory, forced_mode)) as batch, chdir(directory):
        batch.write_module()
        batch.build_oracle()
        for seed in seeds:
            try:
                batch.check_seed(seed)
            except (Failure, GocellError) as error:
                failures.append(f"seed {seed} ({batch.modes[seed]}): {error}")
    return failures


def _check_batch_in_subdirectory(seeds, parent, forced_mode):
    directory = parent / f"from{seeds[0]}"
    directory.mkdir(parents=True, exist_ok=True)
    return check_batch(seeds, directory, forced_mode)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first_seed", type=int)
    parser.add_argument("count", type=int)
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count(), help="batches to run in parallel")
    parser.add_argument("--mode", choices=sorted(set(MODES)), help="the mode of every seed")
    parser.add_argument("--keep", type=Path, metavar="DIRECTORY", help="where to leave the programs")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.count)
    batches = [list(batch) for _, batch in groupby(seeds, lambda seed: seed // BATCH_SIZE)]
    failure_count, start = 0, time.monotonic()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(arguments.jobs, get_context("spawn")) as executor,
    ):
        parent = Path(arguments.keep or scratch).resolve()
        check = partial(_check_batch_in_subdirectory, parent=parent, forced_mode=arguments.mode)
        for failures in track(executor.map(check, batches), "Batches", total=len(batches)):
            failure_count += len(failures)
            for failure in failures:
                print(f"FAIL {failure}", flush=True)
    print(f"{len(seeds) - failure_count} passed, {failure_count} failed in {time.monotonic() - start:.0f} s")
    return 1 if failure_count else 0


if __name__ == "__main__":
    sys.exit(main())
