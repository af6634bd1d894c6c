"""Dead code elimination (`dce`), by mark and sweep.

The roots are the instructions with a side effect, terminators included. A worklist marks their operands,
transitively, and the sweep removes the rest. A store into a local variable is no root: it is marked only
once the variable is live.

Example of `dce`:

    func f(x int) int { var p struct{ a, b int }; p.a = x * x; return x }

    Before:                                                 After:
    b0: entry                                               b0: entry
        t0 = alloc {stack} : *struct{a int; b int}  // p        return %x
        t1 = mul %x, %x : int
        t2 = field t0 {a} : *int
        store t2, t1
        return %x
"""

from collections import defaultdict

from ...ssa import ops
from ...ssa.ir import Function, Instr, Op, Value
from ..analysis.addresses import defined_by, get_base_address, is_known_non_nil
from ..context import Context

_REMOVABLE = ops.PURE | {Op.PHI, Op.LOAD, Op.ALLOC, Op.CLOSURE}


def eliminate_dead_code(function: Function, context: Context) -> None:
    worklist: list[Value] = []
    stores: dict[Value, list[Instr]] = defaultdict(list)
    for block in function.blocks:
        for instr in block.instrs:
            op = instr.op
            if op in _REMOVABLE or (op is Op.INTRINSIC and instr.aux.pure):
                continue
            if op is Op.NIL_CHECK and is_known_non_nil(instr.args[0]):
                continue
            if op is Op.STORE and (variable := defined_by(get_base_address(instr.args[0]), Op.ALLOC)):
                stores[variable].append(instr)
            else:
                worklist.append(instr)

    live: set[Instr] = set()
    while worklist:
        value = worklist.pop()
        if type(value) is Instr and value not in live:
            live.add(value)
            worklist += value.args
            if value in stores:
                worklist += stores[value]

    for block in function.blocks:
        block.instrs = [instr for instr in block.instrs if instr in live]
