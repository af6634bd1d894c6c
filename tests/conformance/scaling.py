"""Compile time of very long constructs, at their size and at a tenth: python -m tests.conformance.scaling"""

import tempfile
import time
from pathlib import Path

from gocell_compiler.driver.session import Session
from tests.conformance.programs import run_program


def generate_expression(n):
    terms = " + ".join(f"x*{i}^y" if i % 2 else f"y>>{i % 60}" for i in range(n // 2))
    return (
        f"func f(x, y int) int {{ return {terms} }}\nvar call = f\nfunc main() {{ println(call(0, 0)) }}",
        0,
    )


def generate_switch(n):
    cases = "\n".join(f"case {i * 3}: total += {i}" for i in range(n))
    return f"var key, total = 30, 0\nfunc main() {{ switch key {{\n{cases}\n}}\nprintln(total) }}", 10


def generate_string_switch(n):
    cases = "\n".join(f'case "k{i}": return {i}' for i in range(n))
    function = f"func f() int {{ switch key {{\n{cases}\n}}\nreturn 0 }}"
    return f'var key = "k7"\n{function}\nfunc main() {{ println(f()) }}', 7


def generate_literal(n):
    return f"func main() {{ s := []int{{{', '.join(map(str, range(n)))}}}; println(s[len(s)/2]) }}", n // 2


def generate_map_literal(n):
    pairs = ", ".join(f'"k{i}": {i}' for i in range(n))
    return f"var m = map[string]int{{{pairs}}}\nfunc main() {{ println(len(m)) }}", n


SIZES = {
    generate_expression: 10_000,
    generate_switch: 5_000,
    generate_string_switch: 5_000,
    generate_literal: 100_000,
    generate_map_literal: 100_000,
}


def check_program(session, generate, size, level, scratch):
    """Compile and run the program that `generate` returns for `size`, and check its output."""
    text, expected = generate(size)
    source = scratch / "main.go"
    source.write_text(f"package main\n{text}\n")
    assert run_program(session, [source], level) == f"{expected}\n".encode()


def main():
    print("| Construct | Size | Level | Seconds | At a tenth of the size |\n|---|---|---|---|---|")
    with Session() as session, tempfile.TemporaryDirectory() as scratch:

        def measure_seconds(generate, size, level):
            started = time.perf_counter()
            check_program(
                session, generate, size + time.time_ns() % (size // 50), level, Path(scratch)
            )  # never cached
            return f"{time.perf_counter() - started:.2f}"

        measure_seconds(generate_literal, 100, 0)
        for generate, size in SIZES.items():
            for level in (0, 3):
                figures = measure_seconds(generate, size, level), measure_seconds(generate, size // 10, level)
                name = generate.__name__.removeprefix("generate_")
                print(f"| {name} | {size:,} | -O{level} | {' | '.join(figures)} |", flush=True)


if __name__ == "__main__":
    main()
