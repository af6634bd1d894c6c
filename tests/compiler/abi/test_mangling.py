"""The predicates of `mangling`, and `display_names`, recognize the symbols that `mangling` builds."""

import pytest

from gocell_compiler.abi import mangling
from gocell_compiler.abi.display_names import format_symbols

TAG = mangling.format_tag(16, "cell 7")
CELL_INIT = mangling.get_init_symbol("main", TAG)
SCRIPT = mangling.get_script_symbol(CELL_INIT)
HOLDER = "main." + mangling.get_holder_name(TAG, 40)


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [
        (mangling.get_init_symbol("fmt"), "fmt.init"),
        (CELL_INIT, "main.cell7.init"),
        (SCRIPT, "main.cell7"),
        (mangling.get_nested_symbol(SCRIPT, mangling.NESTED_DATA, 1), "main.cell7.data1"),
        (mangling.get_nested_symbol(HOLDER, mangling.NESTED_LITERAL, 1), "main.cell7.func1"),
        (mangling.get_strings_symbol("p.table"), "p.table.strings"),
        ("main.T" + mangling.format_version(TAG, 2), "main.T"),
    ],
)
def test_display_name_of_built_symbol(symbol, expected):
    assert format_symbols(symbol) == expected


def test_nested_data_and_literal_numbers_are_recognized():
    literal = mangling.get_nested_symbol("p.f", mangling.NESTED_LITERAL, 12)
    range_body = mangling.get_nested_symbol(literal, mangling.NESTED_RANGE_BODY, 1)
    data = mangling.get_nested_symbol(literal, mangling.NESTED_DATA, 1)
    symbols = [literal, range_body, data, "p.f1", "p.func"]
    assert list(filter(mangling.is_nested_data, symbols)) == [data]
    assert mangling.remove_literal_numbers(range_body) == "p.f-range1"


def test_initializers_are_told_apart():
    package_init = mangling.get_init_symbol("p")
    init_function = "p.init" + mangling.format_version("", 1)
    symbols = [package_init, init_function, CELL_INIT, SCRIPT, HOLDER, "main.initial"]
    assert list(filter(mangling.is_in_initializer, symbols)) == [package_init, CELL_INIT, SCRIPT]
    assert list(filter(mangling.is_in_cell_statement, symbols)) == [CELL_INIT, SCRIPT, HOLDER]
