"""Sets of operations, and each member of `Op` as a constant for users' passes (`ops.MUL`)."""

from .ir import Op

COMPARISONS = frozenset({Op.EQ, Op.NE, Op.LT, Op.LE, Op.GT, Op.GE})
COMMUTATIVE = frozenset({Op.ADD, Op.MUL, Op.AND, Op.OR, Op.XOR, Op.EQ, Op.NE})
CALLS = frozenset({Op.CALL, Op.INVOKE})
CHECKS = frozenset({Op.NIL_CHECK, Op.BOUNDS_CHECK, Op.GUARD})
# The result depends on the operands alone, and there is no other effect.
PURE = COMPARISONS | {
    Op.ADD,
    Op.SUB,
    Op.MUL,
    Op.DIV,
    Op.REM,
    Op.AND,
    Op.OR,
    Op.XOR,
    Op.SHL,
    Op.SHR,
    Op.NEG,
    Op.NOT,
    Op.CONVERT,
    Op.SELECT,
    Op.PACK,
    Op.EXTRACT,
    Op.FIELD,
    Op.INDEX,
}

ADD = Op.ADD
SUB = Op.SUB
MUL = Op.MUL
DIV = Op.DIV
REM = Op.REM
AND = Op.AND
OR = Op.OR
XOR = Op.XOR
SHL = Op.SHL
SHR = Op.SHR
NEG = Op.NEG
NOT = Op.NOT
EQ = Op.EQ
NE = Op.NE
LT = Op.LT
LE = Op.LE
GT = Op.GT
GE = Op.GE
CONVERT = Op.CONVERT
SELECT = Op.SELECT
PHI = Op.PHI
PACK = Op.PACK
EXTRACT = Op.EXTRACT
ALLOC = Op.ALLOC
LOAD = Op.LOAD
STORE = Op.STORE
FIELD = Op.FIELD
INDEX = Op.INDEX
MOVE = Op.MOVE
NIL_CHECK = Op.NIL_CHECK
BOUNDS_CHECK = Op.BOUNDS_CHECK
GUARD = Op.GUARD
CALL = Op.CALL
INVOKE = Op.INVOKE
INTRINSIC = Op.INTRINSIC
CLOSURE = Op.CLOSURE
JUMP = Op.JUMP
BRANCH = Op.BRANCH
RETURN = Op.RETURN
UNREACHABLE = Op.UNREACHABLE
