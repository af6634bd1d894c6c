"""The typed intermediate representation (IR), in static single assignment (SSA) form.

`ssagen` builds this IR from checked syntax, `passes` transforms it, and `llvm` and `interp` consume it. This
package defines the data structures and the analyses and utilities that those stages share.

A `Module` holds `Function`s and `Global`s. A function is a control-flow graph of `Block`s. A block is a list
of `Instr`s, with phis first and one terminator last. An instruction is also the `Value` that it defines.
There are no def-use chains: a pass collects replacements and applies them in one sweep.

    func main.abs(%x int) int
    b0: entry
        t0 = lt %x, 0 : bool
        branch t0 -> b1, b2
    b1: if.then <- b0
        t1 = neg %x : int  // x
        jump -> b2
    b2: if.done <- b0, b1
        t2 = phi %x, t1 : int  // x
        return t2

Reading order:

    ir, ops, intrinsics            the data structures, and every operation with its printed form
    printer, verifier              the text form, and the invariants that every pass must preserve
    dominators, loops, liveness    analyses of the control-flow graph
    edit, clone                    transformations that keep edges and phis consistent
"""
