"""After random declarations and removals, a notebook behaves like a fresh one with the latest declarations.

The declarations are chosen so that selectors keep changing their meaning: through hiding, ambiguity, pointer
receivers, embedded pointers and interfaces, and generic code.
"""

import os
import random
from string import Template

import pytest

from tests.compiler.workspace.notebook import Notebook

PRELUDE = """
type Namer interface{ M() string }
type Fixed struct{}
func (Fixed) M() string { return "Fixed" }
func generic[T Namer](x T) string { return x.M() }
type Box[T Namer] struct{ v T }
func (b Box[T]) Get() string { return b.v.M() }
"""
# Each type may embed those before it. A form is a struct's fields, and the contents of its literal.
TYPE_FORMS = {
    "A": [("", "")],
    "G": [("", "")],
    "B": [("A", ""), ("*A", "&A{}"), ("G[int]", ""), ("Namer", "Fixed{}")],
    "C": [("B", "newB()"), ("*B", "new(newB())"), ("A; G[int]", ""), ("B; G[string]", "B: newB()")],
}
METHOD_KEYS = [f"{name}.M" for name in TYPE_FORMS]
# Each yields a string from $x, a variable of the type $T.
USES = [
    "text($x.M())",
    "text(($x.M)())",
    "func() string { f := $x.M; return text(f()) }()",
    "func() string { f := (*$T).M; return text(f(&$x)) }()",
    "Namer($x).M()",
    "Namer(&$x).M()",
    "generic($x)",
    "Box[*$T]{&$x}.Get()",
    "func() string { type local struct{ *$T }; return Namer(local{&$x}).M() }()",
    'func() string { if n, ok := any($x).(Namer); ok { return n.M() }; return "none" }()',
]
FUNCTION_COUNT = 5
TEXT_FUNCTION = 'func text(x any) string { if s, ok := x.(string); ok { return s }; return "number" }'


class RandomNotebook:
    """Holds the latest text of each declaration."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.declarations = {}

    def generate_declaration(self, key):
        self.declarations[key] = self._write_declaration(key)
        return self.declarations[key]

    def _write_declaration(self, key):
        choice, number = self.random.choice, self.random.randrange(1000)
        if key == "G":
            return "type G[T any] struct{}"
        if key in TYPE_FORMS:
            fields, contents = choice(TYPE_FORMS[key])
            return f"type {key} struct{{ {fields} }}\nfunc new{key}() {key} {{ return {key}{{{contents}}} }}"
        if key in METHOD_KEYS:
            receiver = choice(["", "", "*"]) + key[0].replace("G", "G[T]")
            body = choice([f'string {{ return "{key}{number}" }}'] * 4 + ["int { return 0 }"])
            return f"func ({receiver}) M() {body}"
        if key == "K":
            return f'const K = "{number}"'
        if key == "v":
            return choice([f'var v = "{number}"', f'var v = []byte("{number}")', f'const v = "{number}"'])
        index, type_name = int(key[1:]), choice("BCC")
        use = Template(choice(USES)).substitute(x=f"x{type_name}", T=type_name)
        suffix = choice(['""', '""', "K", "string(v)", *(f"f{other}()" for other in range(index))])
        return f"func {key}() string {{ return {use} + {suffix} }}"


def get_printed_value(notebook, expression):
    reply = notebook.run_cell(f"println({expression})", level=0)
    assert "internal" not in reply.error and "died" not in reply.error, reply.error
    return None if reply.error else reply.stderr


@pytest.fixture(scope="module")
def fresh_notebook(goroot):
    notebook = Notebook()
    yield notebook
    notebook.workspace.close()


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOCELL_TEST_SEEDS", "4"))))
def test_method_sets_do_not_depend_on_history(seed, notebook, fresh_notebook):
    model = RandomNotebook(seed)
    function_keys = [f"f{index}" for index in range(FUNCTION_COUNT)]
    variables = "var xB, xC = newB(), newC()"
    transcript, held_values = [], {}

    def run_cell(code):
        transcript.append(code)
        return notebook.run_cell(code, level=model.random.choice([None, None, 0, 3]))

    def declare_key(key):
        previous = model.declarations.get(key)
        error = run_cell(model.generate_declaration(key)).error
        assert "internal" not in error, error
        if error:  # a function that does not compile changes nothing
            assert key in function_keys, error
            model.declarations.pop(key)
            model.declarations |= {key: previous} if previous else {}

    assert not run_cell(
        "\n".join([PRELUDE, TEXT_FUNCTION, *map(model.generate_declaration, TYPE_FORMS), variables])
    ).error
    for key in ["A.M", "K", "v", *function_keys]:
        declare_key(key)
    for _ in range(3):
        for _ in range(6):
            key = model.random.choice([*METHOD_KEYS * 4, *function_keys, "K", "v", "B", "C"])
            if key in TYPE_FORMS:
                assert not run_cell(f"{model.generate_declaration(key)}\n{variables}").error
                held_values.clear()
            elif key in model.declarations and model.random.random() < 0.5:
                transcript.append(f"%go rm {key}")
                notebook.workspace.remove_declarations([key], notebook.streams)
                del model.declarations[key]
            else:
                declare_key(key)
            value = model.random.choice(["&xB", "&xC"])
            if not run_cell(f"var held{len(transcript)} Namer = {value}").error:
                held_values[f"held{len(transcript) - 1}"] = value

        fresh_notebook.reset()
        usable = [key for key in model.declarations if key not in function_keys]
        fresh_notebook.evaluate_cell(
            "\n".join([PRELUDE, TEXT_FUNCTION, *map(model.declarations.get, usable), variables])
        )
        context = "\n>>> ".join(transcript)
        for key in function_keys:
            fresh_notebook.run_cell(model.declarations.get(key, ""), level=0)
            assert get_printed_value(notebook, f"{key}()") == get_printed_value(fresh_notebook, f"{key}()"), (
                f"{context}\n{key}()"
            )
        for name, value in held_values.items():
            if expected := get_printed_value(
                fresh_notebook, f"Namer({value}).M()"
            ):  # else it keeps its last method
                assert get_printed_value(notebook, f"{name}.M()") == expected, f"{context}\n{name}.M()"
