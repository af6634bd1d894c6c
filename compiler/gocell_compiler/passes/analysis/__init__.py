"""Analyses: functions that compute facts about SSA and change nothing.

They take values, instructions or loops, and need no `Context`. Dominators and natural loops are in `ssa`.

    constant_folding.py      evaluates an instruction on constants, and gives values hashable keys
    addresses.py             the base and offset of an address, and which types share a representation
    aliasing.py              whether a write may clobber a load
    branch_conditions.py     the comparison that holds along an edge
    trivial_phis.py          phis that have only one distinct operand
    speculation.py           which instructions may run ahead of their guards
    induction_variables.py   basic induction variables, and `CountedLoop`
    strides.py               derived induction variables and invariants, in `StrideAnalysis`
    function_attributes.py   the declared effects of runtime and library functions
    call_targets.py          the likely targets of indirect calls
"""
