"""The parts of the lab that need no worker: argument splitting, option formatting and statistics."""

import random
import shlex

import pytest

from gocell.commands.options import COMPILER_OPTIONS, CommandParser, build_cell_options
from gocell.commands.words import split_go_arguments
from gocell.lab.confidence import describe_ratio, estimate_median, estimate_ratio, format_duration
from gocell.lab.search import mutate_options
from gocell.lab.settings import format_options, get_enabled_passes
from gocell_compiler.support.errors import GocellError


def parse_options(line):
    return build_cell_options(CommandParser("", "", "", COMPILER_OPTIONS).parse_words(shlex.split(line)))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('bench f("a )", 2) g([]int{1, 2})', ["bench", 'f("a )", 2)', "g([]int{1, 2})"]),
        ("bench a * b + ' ' -O1", ["bench", "a * b + ' '", "-O1"]),
        ("""bench 'x++; f(x)' --setup "s := \\"a\\"" """, ["bench", "x++; f(x)", "--setup", 's := "a"']),
        (
            "bench f() --vs='-O1 --no-llvm' --passes ''",
            ["bench", "f()", "--vs=-O1 --no-llvm", "--passes", ""],
        ),
    ],
)
def test_split_go_arguments(line, words):
    assert split_go_arguments(line) == words


def test_formatted_options_parse_to_the_same_options():
    rng = random.Random(1)
    for start in ("-O3", "-O1 --no-llvm --no-feature avx2,fma", "-O2 --passes '' --llvm-passes sroa,dce"):
        options = parse_options(start)
        for _ in range(30):
            again = parse_options(format_options(options))
            assert again == options
            options = mutate_options(options, rng)


def test_added_pass_precedes_dead_code_elimination():
    assert get_enabled_passes(parse_options("-O1 --add-pass licm"))[-3:] == ("licm", "dce", "escape")


@pytest.mark.parametrize(("line", "known"), [("--add-pass gvn", "mem2reg"), ("--llvm-passes gvn", "newgvn")])
def test_unknown_name_lists_the_known(line, known):
    with pytest.raises(GocellError, match=f"'gvn'.*{known}"):
        parse_options(line)


def test_interval_has_the_textbook_ranks():
    assert estimate_median(range(1, 21)) == (10.5, 6, 15)
    assert estimate_median(range(1, 21), 0.99) == (10.5, 4, 17)
    assert estimate_median(range(1, 9), 0.99) == (4.5, 1, 8)


def test_noise_is_no_difference_but_a_gain_is():
    rng = random.Random(2)

    def times(scale):
        return [scale * (1 + rng.expovariate(10)) for _ in range(20)]

    assert (
        sum(
            describe_ratio(estimate_ratio(times(1), times(1))).startswith("no difference") for _ in range(200)
        )
        >= 196
    )
    assert describe_ratio(estimate_ratio(times(1), times(2))).endswith("x faster")


def test_format_duration():
    assert list(map(format_duration, [0.5, 999.7, 12345, 2e9])) == ["0.5 ns", "1 µs", "12.3 µs", "2 s"]
