"""After any history, a notebook behaves like a fresh one that has only the latest declarations."""

import random

import pytest

from gocell_compiler.workspace.jit.hotness import TierUpRequest
from tests.compiler.workspace.notebook import Notebook, wait_until

FUNCTION_COUNT = 5
CONSTANT_COUNT = 3
PROBES = [
    *(f"fmt.Sprint(f{index}(3))" for index in range(FUNCTION_COUNT)),
    *(f"fmt.Sprint(C{index})" for index in range(CONSTANT_COUNT)),
    "fmt.Sprint(T{}, &T{}, Outer{}, Outer{}.M(2), pick(1, 2), v)",
    "fmt.Sprint(any(T{}).(interface{ M(int) int }).M(1))",
]


class DeclarationGenerator:
    """Writes declarations that use only earlier names in one fixed order, so every call ends."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.keys = [
            *(f"C{index}" for index in range(CONSTANT_COUNT)),
            *("v", "pick", "T", "Outer", "f0", "f1", "T.M", "T.String"),
            *(f"f{index}" for index in range(2, FUNCTION_COUNT)),
        ]

    def generate_term(self, key):
        number = self.random.randint(1, 9)
        terms = {
            "v": ["v"],
            "pick": [f"pick(n, {number})"],
            "T": ["len(T{}.A)", "int(T{}.B)"],
            "Outer": ["len(Outer{}.A)"],
            "T.M": ["T{}.M(n)", "Outer{}.M(n)", "interface{ M(int) int }(&T{}).M(n)"],
            "T.String": ["len(fmt.Sprint(T{}))"],
        }
        other = self.random.choice(self.keys[: self.keys.index(key)])
        if other.startswith("f"):
            call = f"int({other}(n+{number}))"
            return self.random.choice([call, f"func() int {{ g := {other}; return int(g(n)) }}()"])
        return self.random.choice(terms.get(other, [other]))

    def generate_sum(self, key):
        return f"{self.generate_term(key)} + {self.random.randint(1, 9)}*{self.generate_term(key)}"

    def generate_declaration(self, key):
        choice, number = self.random.choice, self.random.randint(1, 4)
        if key.startswith("C"):
            return f"const {key} = {number}" + choice(
                ["", f" + {self.generate_term(key)}"] if key != "C0" else [""]
            )
        if key.startswith("f"):
            result = choice(["int", "int", "int32"])
            loop = f"for range {number} {{ n += {self.generate_term(key)} % 5 }}; " * choice([0, 1])
            return (
                f"func {key}(n int) {result} {{ {loop}return {result}(({self.generate_sum(key)}) % 1000) }}"
            )
        return {
            "v": lambda: f"var v = {number}",
            "pick": lambda: f"func pick[E any](a, b E) E {{ return {choice('ab')} }}",
            "T": lambda: f"type T struct {{ A [{choice([number, 'C1'])}]int; B {choice(['int', 'int8'])} }}",
            "Outer": lambda: f"type Outer struct {{ T; X [{choice([1, 'C2'])}]bool }}",
            "T.M": lambda: f"func (t T) M(n int) int {{ return len(t.A) + {self.generate_sum(key)} }}",
            "T.String": lambda: (
                f"func (t T) String() string {{ n := 1; return fmt.Sprint({self.generate_sum(key)}, n) }}"
            ),
        }[key]()


@pytest.fixture(scope="module")
def fresh_notebook(goroot):
    notebook = Notebook()
    yield notebook
    notebook.workspace.close()


@pytest.mark.parametrize("seed", range(4))
def test_results_do_not_depend_on_history(seed, notebook, fresh_notebook):
    compare_with_fresh_notebook(DeclarationGenerator(seed), notebook, fresh_notebook, lambda: None)


@pytest.mark.parametrize("seed", range(4, 6))
def test_results_do_not_depend_on_tier_up_order(
    seed, notebook, fresh_notebook, force_baseline_tier, tier_up_requests
):
    generator, registry, baseline = DeclarationGenerator(seed), notebook.registry, notebook.baseline

    def request_random_tier_up():
        symbols = (symbol for symbol in baseline.functions if generator.random.random() < 0.4)
        functions = baseline.find_optimizable(symbols, registry)
        candidates = (f for f in baseline.functions.values() if f.loop_nests and not f.osr_loops)
        loops = [function for function in candidates if generator.random.random() < 0.5]
        if functions or loops:
            version = registry.version
            tier_up_requests.append(TierUpRequest(functions, dict.fromkeys(loops, 0)))
            wait_until(lambda: registry.version > version)

    compare_with_fresh_notebook(generator, notebook, fresh_notebook, request_random_tier_up)


def compare_with_fresh_notebook(generator, notebook, fresh_notebook, after_cell):
    latest = {key: generator.generate_declaration(key) for key in generator.keys}
    for text in latest.values():
        notebook.evaluate_cell(text)
    for _ in range(3):
        for _ in range(5):
            keys = generator.random.sample(generator.keys, generator.random.randint(1, 3))
            latest |= {
                key: generator.generate_declaration(key) for key in keys if generator.random.random() < 0.8
            }
            cell = "\n".join([*(latest[key] for key in keys), *generator.random.sample(PROBES, 1)])
            reply = notebook.run_cell(cell, level=generator.random.choice([None, None, 0, 1, 3]))
            assert not reply.error and not reply.stderr, cell
            after_cell()
        fresh_notebook.reset()
        fresh_notebook.evaluate_cell("\n".join(latest.values()), level=0)
        probe = f"[]string{{{', '.join(PROBES)}}}"
        assert notebook.evaluate_cell(probe) == fresh_notebook.evaluate_cell(probe, level=0)
