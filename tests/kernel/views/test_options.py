"""No view or command accepts an option that it would ignore."""

import pytest

from gocell.commands.options import build_cell_options, get_cell_parser
from gocell.commands.registry import SHELL_COMMANDS
from gocell.commands.words import split_words
from gocell.errors import UsageError


def parse_command(line):
    name, *words = split_words(line)
    return (get_cell_parser() if name == "%%go" else SHELL_COMMANDS[name].create_parser(name)).parse_words(
        words
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("show asm main.go --after mem2reg", "--after applies only to the views ssa, dom, llvm, pipeline"),
        ("show ssa,llvm main.go --target arm64", "--target applies only to the views asm, pipeline"),
        ("run main.go --target arm64", "--target applies only"),
        ("%%go --show llvm --bytes", "--bytes applies only"),
        ("%%go --func f", "--func needs --show"),
        ("show ssa main.go --after ''", "the value of --after is empty"),
        ("build main.go -o ''", "the value of -o is empty"),
        ("test ''", "an argument is empty"),
        ("run ''", "an argument is empty"),
    ],
)
def test_an_ignored_value_is_refused(line, message):
    with pytest.raises(UsageError, match=message):
        parse_command(line)


@pytest.mark.parametrize(
    "line",
    ["run main.go ''", "test -run ''", "%%go --show ast,asm --bytes", "bench f() --setup '' --passes ''"],
)
def test_a_meaningful_value_is_accepted(line):
    assert parse_command(line).rest == []


def test_the_last_list_of_llvm_passes_wins():
    assert build_cell_options(parse_command("%%go --no-llvm --llvm-passes sroa")).llvm.passes == ("sroa",)
    assert build_cell_options(parse_command("%%go --llvm-passes sroa --no-llvm")).llvm.passes == ()
