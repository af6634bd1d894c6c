"""The default pipeline must satisfy the registry's constraints on pass order."""

import pytest

from gocell_compiler.passes.context import PassOptions
from gocell_compiler.passes.registry import ORDER_CONSTRAINTS, get_default_passes, schedule_passes

MAX_LEVEL = 3


def get_scheduled_names(level):
    phases = schedule_passes(PassOptions(get_default_passes(level), polls=True))
    return [entry.name for phase in phases for entry in phase]


def is_subsequence(items, sequence):
    remaining = iter(sequence)
    return all(item in remaining for item in items)


@pytest.mark.parametrize("constraint", ORDER_CONSTRAINTS, ids=lambda constraint: "-".join(constraint.passes))
def test_default_pipeline_satisfies_constraint(constraint):
    for level in range(constraint.min_level, MAX_LEVEL + 1):
        assert is_subsequence(constraint.passes, get_scheduled_names(level)), (level, constraint.reason)


@pytest.mark.parametrize("level", range(1, MAX_LEVEL + 1))
def test_ssa_construction_runs_first(level):
    assert get_default_passes(level)[0] == "mem2reg"
