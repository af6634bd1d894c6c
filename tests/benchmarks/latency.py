"""How soon a cell answers through a real kernel.

Every timed cell holds a number that no earlier run used, so neither side finds it in its cache.
"""

import time
from functools import partial
from pathlib import Path

import psutil

from tests.benchmarks.oracle import run_executable, run_go_build
from tests.benchmarks.timing import (
    format_milliseconds,
    measure_seconds,
    print_heading,
    print_row,
    run_interleaved,
)
from tests.support.jupyter import Kernel

# Each cell's declarations and statements. SALT stands for the fresh number, which the cell prints.
CELLS = {
    "fmt.Println": ("", "fmt.Println(SALT)"),
    "a function with a loop": (
        "func sum(n int) (total int) {\n\tfor i := range n {\n\t\ttotal += i * i % SALT\n\t}\n\treturn\n}",
        "fmt.Println(sum(1000), SALT)",
    ),
    "a type, a map and a generic sort": (
        "type entry struct {\n\tword string\n\tcount int\n}",
        """counts := map[string]int{"salt": SALT}
for _, word := range strings.Fields("a b a c b a") {
	counts[word]++
}
var entries []entry
for word, count := range counts {
	entries = append(entries, entry{word, count})
}
slices.SortFunc(entries, func(a, b entry) int { return a.count - b.count })
fmt.Println(entries)""",
    ),
}


def generate_salt() -> str:
    return str(time.time_ns() // 1000)


def list_processes(kernel: Kernel) -> list[psutil.Process]:
    process = psutil.Process(kernel.manager.provisioner.pid)
    return [process, *process.children(recursive=True)]


def time_cell(kernel: Kernel, template: str) -> float:
    number = generate_salt()

    def run_cell() -> None:
        assert number in kernel.run_checked(template.replace("SALT", number)).stdout

    return measure_seconds(run_cell)


def time_go_build_and_run(directory: Path, declarations: str, statements: str) -> float:
    imports = "".join(
        f'import "{name}"\n' for name in ("fmt", "slices", "strings") if f"{name}." in statements
    )
    number = generate_salt()
    program = f"package main\n{imports}{declarations}\nfunc main() {{\n{statements}\n}}\n"
    (directory / "cell.go").write_text(program.replace("SALT", number))

    def build_and_run() -> None:
        run_go_build(directory / "cell.go", directory / "cell")
        assert number in run_executable(directory / "cell")

    return measure_seconds(build_and_run)


def compare_cell(
    kernel: Kernel, directory: Path, rounds: int, declarations: str, statements: str
) -> list[float]:
    return run_interleaved(
        rounds,
        lambda: time_cell(kernel, f"{declarations}\n{statements}"),
        lambda: time_go_build_and_run(directory, declarations, statements),
    )


def benchmark_changed_cells(directory: Path, rounds: int) -> None:
    print_heading("A changed cell", "Cell", "gocell (ms)", "go build + run (ms)", "Share of Go's time")
    with Kernel() as kernel:
        for name, (declarations, statements) in CELLS.items():
            ours, theirs = compare_cell(kernel, directory, rounds, declarations, statements)
            print_row(name, format_milliseconds(ours), format_milliseconds(theirs), f"{ours / theirs:.2f}")


class GrowingNotebook:
    """Each cell declares a function and a variable, and uses the variable of the cell before."""

    def __init__(self, kernel: Kernel, length: int) -> None:
        self.kernel = kernel
        self.length = 0
        kernel.run_checked("v0 := 0")
        self.grow_to(length)

    def grow_to(self, length: int) -> None:
        while self.length < length:
            self.add_cell()

    def add_cell(self) -> float:
        self.length = n = self.length + 1
        cell = f"func f{n}(x int) int {{ return x ^ SALT }}\nv{n} := f{n}(v{n - 1})\nfmt.Println(v{n}, SALT)"
        return time_cell(self.kernel, cell)

    def measure_memory(self) -> int:
        """Return the resident bytes of the kernel and all its child processes."""
        return sum(process.memory_info().rss for process in list_processes(self.kernel))


def benchmark_long_notebook(length: int) -> None:
    """Interleave two kernels: one at cells 10 to 30, the other around cell `length`."""
    print_heading("A long notebook", "Cell 20 (ms)", f"Cell {length} (ms)", "Ratio", "Memory per cell (KB)")
    with Kernel() as first, Kernel() as second:
        short, long = GrowingNotebook(first, 9), GrowingNotebook(second, 20)
        before = long.measure_memory()
        long.grow_to(length - 11)
        early, late = run_interleaved(20, short.add_cell, long.add_cell)
        growth = (long.measure_memory() - before) / (long.length - 20)
    print_row(
        format_milliseconds(early), format_milliseconds(late), f"{late / early:.2f}", f"{growth / 1000:.0f}"
    )


# A loop's variables, and the loop.
HOT_LOOPS = {
    "arithmetic": (
        "x, sum := uint64(SALT), uint64(0)",
        "for range 400_000_000 { x = x*6364136223846793005 + 1; sum += x >> 60 }",
    ),
    "a slice": (
        "xs, sum := make([]int, 4096), SALT",
        "for r := range 1_600_000 { for i := range xs { xs[i] += r; sum += xs[i] } }",
    ),
    "a map and a struct": (
        "m, sum := map[int]int{}, struct{ hits, last int }{0, SALT}",
        "for i := range 30_000_000 { m[i&1023] += i; sum.hits += m[i&511] & 1; sum.last = i }",
    ),
}


def benchmark_top_level_loops(rounds: int) -> None:
    print_heading("A hot loop", "Loop", "At the top level (ms)", "In a function (ms)", "Ratio")
    with Kernel() as kernel:

        def time_at_top_level(variables: str, loop: str) -> float:
            kernel.run_checked(variables.replace("SALT", generate_salt()))
            return time_cell(kernel, f"{loop}\nfmt.Println(sum, SALT)")

        def time_in_function(variables: str, loop: str) -> float:
            return time_cell(kernel, f"func hot() {{\n{variables}\n{loop}\nfmt.Println(sum, SALT)\n}}\nhot()")

        for name, parts in HOT_LOOPS.items():
            top, inside = run_interleaved(
                rounds, partial(time_at_top_level, *parts), partial(time_in_function, *parts)
            )
            print_row(name, format_milliseconds(top), format_milliseconds(inside), f"{top / inside:.2f}")


def benchmark_redeclaration(directory: Path, rounds: int) -> None:
    """Function N calls function N // 2, so all depend on the first and none on the last."""
    print_heading(
        "One function changed among many", "Functions", "Its dependents", "gocell (ms)", "go build + run (ms)"
    )

    def format_function(n: int, constant: str = "1") -> str:
        return f"func f{n}(x int) int {{ if x%7 == 3 {{ return {constant} }}; return f{n // 2}(x+{n}) ^ x }}"

    for count in (100, 1000):
        others = {n: format_function(n) for n in range(count)}
        with Kernel() as kernel:
            kernel.run_checked("\n".join(others.values()))
            for changed, dependents in ((count - 1, 0), (0, count - 1)):
                edit, call = format_function(changed, "SALT"), f"fmt.Println(f{count - 1}(1), SALT)"
                program = "\n".join((others | {changed: edit}).values())
                times = run_interleaved(
                    rounds,
                    partial(time_cell, kernel, f"{edit}\n{call}"),
                    partial(time_go_build_and_run, directory, program, call),
                )
                print_row(count, dependents, *map(format_milliseconds, times))
