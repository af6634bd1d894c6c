"""Every program that parses is accepted or diagnosed, without a Python exception and in bounded time."""

import random
import re

import pytest

from gocell_compiler.source.files import SourceFile
from gocell_compiler.syntax.tokens import KEYWORDS
from tests.conformance import errors

TOKEN = re.compile(r'\w+|"[^"\n]*"|[-+*/%&|^<>=!]+')
EXTRA_TOKENS = ["nil", "_", "iota", "0", "1.5", '""', "len"]


def mutate_source(text, generator):
    """Replace a few identifiers and literals in `text` by others, so that most mutants still parse."""
    text = re.sub(r"/\*.*?\*/|//.*", "", text)
    tokens = list(TOKEN.finditer(text))[2:]
    names = [token for token in tokens if not re.fullmatch(r"\W+|" + "|".join(KEYWORDS), token[0])]
    chosen = generator.sample(names, min(len(names), 1 + len(names) // 40))
    for token in sorted(chosen, key=lambda token: -token.start()):
        other = generator.choice(EXTRA_TOKENS if generator.random() < 0.1 else names)
        text = text[: token.start()] + (other if isinstance(other, str) else other[0]) + text[token.end() :]
    return text


def collect_diagnostics(text, library=None):
    source = SourceFile("main.go", text)
    return errors.collect_diagnostics(
        [source], library or errors.LibraryImporter(None), despite_syntax_errors=True
    )


@pytest.mark.parametrize("seed", range(4))
def test_mutants_get_diagnostics(goroot, seed):
    generator = random.Random(seed)
    files = [path for path in errors.list_typecheck_files(goroot) if path.is_file()]
    texts = [text for path in generator.sample(files, 80) if "import" not in (text := path.read_text())]
    found = [collect_diagnostics(mutate_source(text, generator)) for text in texts]
    assert sum(map(bool, found)) > len(texts) / 2


def repeat_line(template, count):
    return "".join(template.format(i=i, next=i + 1) + "\n" for i in range(count))


LARGE_PROGRAMS = {
    "sum": "func f(x int) int { return " + "+".join(["x"] * 50_000) + " }",
    "conjunction": "func f(x int) bool { return " + "&&".join(["x > 1"] * 10_000) + " }",
    "switch": "func f(x int) { switch x {" + repeat_line("case {i}:", 5000) + "} }",
    "literal": "var v = []int{" + "1," * 100_000 + "}",
    "chain of types": repeat_line("type T{i} struct{{ f T{next} }}", 3000) + "type T3000 int",
    "chain of interfaces": repeat_line("type T{i} interface{{ T{next} }}", 300) + "type T300 any",
    "doubling aliases": repeat_line("type T{i} = struct{{ a, b T{next} }}", 15) + "type T15 int8\ntype T T0",
}

PROGRAMS_OVER_A_LIMIT = {
    "chain of more than 5000 declarations": repeat_line("const c{i} = c{next}", 5100) + "const c5100 = 0",
    "constant multiplication overflow": repeat_line("const c{i} = c{next} * c{next}", 60) + "const c60 = 3",
    "constant result is not representable": repeat_line("const c{i} = c{next} * c{next}", 60)
    + "const c60 = 3.0",
    "excessively long constant": "const c = " + "1" * 10_001,
    "instantiation cycle": "func f[T any]() { f[*T]() }",
    "more than 100000 parts": repeat_line("type T{i} = struct{{ a, b *T{next} }}", 40) + "type T40 int",
    "type is too large": "func d[T any](T) (_ func(T) T) { return }\nvar _ = " + "d(" * 40 + "1" + ")" * 40,
    "operators in a row": "const c = " + "+".join("1" * 50_002),
    "else if arms in a row": "func f(a bool) { " + "if a {} else " * 20_002 + "{} }",
    "selectors, indices and calls in a row": "var v = v" + ".f" * 20_001,
    "larger than address space": "var v [1 << 50]byte",
}


@pytest.mark.parametrize("name", LARGE_PROGRAMS)
def test_large_programs_are_accepted(name):
    assert collect_diagnostics(f"package p\n{LARGE_PROGRAMS[name]}\n") == []


@pytest.mark.parametrize("message", PROGRAMS_OVER_A_LIMIT)
def test_exceeding_a_limit_names_it(message):
    assert message in collect_diagnostics(f"package p\n{PROGRAMS_OVER_A_LIMIT[message]}\n")[0].message
