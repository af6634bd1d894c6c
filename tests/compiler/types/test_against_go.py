"""Names, layouts and method sets of sample types, compared with package reflect under Go's toolchain."""

from pathlib import Path

from gocell_compiler.driver.programs import check_program
from gocell_compiler.driver.session import Session
from gocell_compiler.types.formatting import format_reflect_name, get_type_key
from gocell_compiler.types.identity import are_identical, is_exported
from gocell_compiler.types.members import compute_method_set
from gocell_compiler.types.model import Struct
from gocell_compiler.types.predicates import is_comparable
from gocell_compiler.types.relations import is_assignable, is_convertible
from gocell_compiler.types.sizes import compute_field_offsets, get_type_alignment, get_type_size

SAMPLE_TYPES = Path(__file__).with_name("sample_types.go.txt").read_text()

REPORTER = """package main

import ("fmt"; "reflect")

func main() {
    var types []reflect.Type
    for _, p := range []any{%s} { types = append(types, reflect.TypeOf(p).Elem()) }
    for _, t := range types {
        fmt.Print(t, " ", t.Size(), " ", t.Align(), " ", t.Comparable())
        if t.Kind() == reflect.Struct {
            for f := range t.Fields() { fmt.Print(" @", f.Offset) }
        }
        for m := range t.Methods() {
            if m.IsExported() { fmt.Print(" ", m.Name) }
        }
        for i, u := range types {
            if t.AssignableTo(u) { fmt.Print(" =", i) }
            if t.ConvertibleTo(u) { fmt.Print(" >", i) }
        }
        fmt.Println()
    }
}
"""


def describe_type(t, types):
    """Return the line that `REPORTER` prints for `t`, computed by gocell."""
    columns = [format_reflect_name(t), get_type_size(t), get_type_alignment(t), str(is_comparable(t)).lower()]
    if isinstance(t.underlying, Struct):
        columns += [f"@{offset}" for offset in compute_field_offsets(t)]
    columns += [method.obj.name for method in compute_method_set(t) if is_exported(method.obj.name)]
    for index, other in enumerate(types):
        columns += [f"={index}"] * is_assignable(t, other) + [f">{index}"] * is_convertible(t, other)
    return " ".join(map(str, columns))


def test_type_properties_match_reflect(go, go_file):
    samples = go_file(SAMPLE_TYPES, "sample_types.go")
    with Session() as session:
        variables = check_program(session, [samples]).variables
    reporter = go_file(REPORTER % ", ".join(f"&{variable.name}" for variable in variables))
    oracle = go("run", samples, reporter)
    assert oracle.stderr == ""
    types = [variable.type for variable in variables]
    assert [describe_type(t, types) for t in types] == oracle.stdout.splitlines()
    for a in types:
        assert [are_identical(a, b) for b in types] == [get_type_key(a) == get_type_key(b) for b in types]
