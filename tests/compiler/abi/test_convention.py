"""Which result lists the calling convention returns in registers."""

import pytest

from gocell_compiler.abi.convention import Flattener
from gocell_compiler.types.model import Array, Slice, Tuple
from gocell_compiler.types.universe import BOOL, COMPLEX128, ERROR, FLOAT32, INT, STRING


@pytest.mark.parametrize(
    ("types", "fits"),
    [
        ([INT, ERROR], True),
        ([STRING, ERROR], False),
        ([Slice(INT), COMPLEX128], True),
        ([COMPLEX128, FLOAT32], False),
        ([Array(BOOL, 2)], False),
    ],
)
def test_results_in_registers(types, fits):
    assert Flattener()[Tuple(types)].fits_result_registers == fits
