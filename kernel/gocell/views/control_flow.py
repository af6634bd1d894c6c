"""The views `ssa`, `dom` and `passes`: control flow, dominators, and what each pass changed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from itertools import takewhile

from gocell_compiler.abi.display_names import format_symbols
from gocell_compiler.driver.artifacts import Artifacts
from gocell_compiler.passes.registry import LOWER_PASS, POLLS_PASS
from gocell_compiler.source.files import NO_POS
from gocell_compiler.ssa.dominators import DominatorTree
from gocell_compiler.ssa.ir import Block, Function, Instr, Op
from gocell_compiler.ssa.loops import find_loops
from gocell_compiler.ssa.printer import Printer, format_function
from gocell_compiler.support.errors import GocellError

from .graphs import BLUE, BLUE_FILL, GREEN, GREY, PLAIN_FILL, PURPLE_FILL, RED, YELLOW_FILL, EdgeStyle, Graph
from .listing import NARROWING_HINT, Line, SourceRange, Span, Style, make_line, render_text
from .selection import get_outermost_position, select_functions
from .trees import Tree, render_forest
from .unfolded import UNFOLDED, build_unfolded_functions
from .view import View, ViewOptions, render_listing

MAX_BLOCKS = 150
_MAX_INSTRS = 1200  # in the whole graph
_CONTEXT_LINES = 2
_MAX_DIFF_LINES = 2000  # SequenceMatcher takes quadratic time or more on repetitive code
_CHECKS = (Op.NIL_CHECK, Op.BOUNDS_CHECK, Op.GUARD)
_NUMBERED_NAME = re.compile(r"\b([tb])\d+\b")


def render_ssa(artifacts: Artifacts, options: ViewOptions) -> View:
    """Render the control-flow graph of each selected function, up to MAX_BLOCKS blocks in total."""
    functions = select_snapshots(artifacts, options)
    graph = Graph()
    shown: list[tuple[Function, list[Block]]] = []
    remaining_blocks = MAX_BLOCKS
    for function in functions:
        if remaining_blocks > 0:
            shown.append((function, function.blocks[:remaining_blocks]))
        remaining_blocks -= len(function.blocks)
    limit = _compute_instruction_limit([len(block.instrs) for _, blocks in shown for block in blocks])
    for function, blocks in shown:
        _draw_function(graph, function, blocks, limit)
    if remaining_blocks < 0:
        hint = NARROWING_HINT if len(functions) > 1 else "the text form has them all"
        graph.add_node([Span(f"{-remaining_blocks} more blocks are folded", "heading")], [make_line(hint)])
    if not functions:
        graph.add_node([Span("no functions", "faint")])
    lines = [each for function in functions for each in (*_format_function(function), make_line())][:-1]
    return View(render_text(lines) or "no functions", svg=graph.render_svg(), lines=lines)


def _format_function(function: Function) -> Iterator[Line]:
    printer = Printer(function)
    yield make_line(printer.format_header(), "heading")
    for block in function.blocks:
        yield make_line(printer.format_block_header(block), "heading")
        yield from (format_instruction(printer, instr, block, indent=4) for instr in block.instrs)


def select_snapshots(artifacts: Artifacts, options: ViewOptions) -> list[Function]:
    """Return each selected function as it was after the pass `options.after`, or the default step."""
    found = []
    unfolded = build_unfolded_functions(artifacts) if options.after == UNFOLDED else {}
    for function in select_functions(artifacts, options):
        steps = dict(get_numbered_steps(artifacts, function))
        steps = {UNFOLDED: unfolded.get(function.symbol, steps["ssagen"]), **steps}
        after = options.after or get_default_step(steps)
        if after not in steps:
            raise GocellError(f"no pass {after} ran; --after takes {', '.join(steps)}")
        found.append(steps[after])
    return found


def get_default_step(names: Iterable[str]) -> str:
    """Return the last of `names` before poll insertion and lowering, which add runtime code."""
    return list(takewhile(lambda name: name not in (POLLS_PASS.name, LOWER_PASS.name), names))[-1]


def get_numbered_steps(artifacts: Artifacts, function: Function) -> Iterator[tuple[str, Function]]:
    """Yield each step's name and its snapshot of `function`. The second run of a pass is named NAME:2."""
    runs = Counter[str]()
    for name, snapshot, _ in artifacts.history.get(function.symbol, ()):
        runs[name] += 1
        yield name if runs[name] == 1 else f"{name}:{runs[name]}", snapshot


def _compute_instruction_limit(sizes: list[int]) -> int:
    """Return a per-block limit under which blocks of `sizes` show at most _MAX_INSTRS instructions."""
    limit = min(max(sizes, default=0), _MAX_INSTRS)
    while sum(min(size, limit) for size in sizes) > _MAX_INSTRS:
        limit = limit * 3 // 4
    return limit


def _draw_function(graph: Graph, function: Function, blocks: list[Block], limit: int) -> None:
    """Add `blocks` and their edges to `graph`, with at most `limit` instructions per block."""
    printer = Printer(function)
    loops = find_loops(DominatorTree(function))
    depth = Counter(block for loop in loops for block in loop.blocks)
    back_edges = {(latch, loop.header) for loop in loops for latch in loop.latches}
    header = graph.add_node([Span(printer.format_header(), "heading")], fill=PURPLE_FILL)
    boxes = {}
    for block in blocks:
        title = [Span(printer.get_block_name(block), "heading"), Span(f" {block.label}")]
        if block.instrs[0].op is Op.PHI:  # phi operands are in predecessor order
            title.append(Span(f" <- {', '.join(map(printer.get_block_name, block.preds))}", "faint"))
        body = [format_instruction(printer, instr, block) for instr in block.instrs]
        if len(body) > limit:
            body[limit - 2 : -1] = [make_line(f"… {len(body) - limit + 1} more", "faint")]
        fill = PLAIN_FILL if not depth[block] else BLUE_FILL if depth[block] % 2 else YELLOW_FILL
        boxes[block] = graph.add_node(title, body, fill)
    graph.add_edge(header, boxes[blocks[0]])
    for block in blocks:
        edge_styles = (("true", GREEN), ("false", RED)) if len(block.succs) == 2 else (("", GREY),)
        for succ, (label, colour) in zip(block.succs, edge_styles, strict=False):
            if (block, succ) in back_edges and succ in boxes:
                graph.add_edge(boxes[block], boxes[succ], EdgeStyle(label, BLUE, is_dashed=True))
            elif succ in boxes:
                graph.add_edge(boxes[block], boxes[succ], EdgeStyle(label, colour))


def format_instruction(printer: Printer, instr: Instr, block: Block, indent: int = 0) -> Line:
    """Return `instr` as a highlighted line, linked to its source position."""
    text = printer.format_instr(instr, block)
    comment = f"  // {instr.name}" if instr.name else ""
    text = text.removesuffix(comment)
    result = f"{printer.format_value(instr)} = "
    result = result if text.startswith(result) else ""
    operation, colon, type_text = text.rpartition(" : ") if result else (text, "", "")
    operands = operation[len(result) + len(instr.op.value) :]
    style: Style = "bad" if instr.op in _CHECKS else "good" if instr.op is Op.PHI else "keyword"
    spans = [Span(result), Span(instr.op.value, style), Span(operands), Span(colon + type_text, "type")]
    origin, pos = get_outermost_position(instr.origin, instr.pos)
    source_range = SourceRange(origin.file, pos, pos + 1) if origin.file and pos != NO_POS else None
    return Line([Span(" " * indent), *spans, Span(comment, "faint")], source_range=source_range)


def render_dom(artifacts: Artifacts, options: ViewOptions) -> View:
    """Render the dominator tree of each selected function, with dominance frontiers."""
    return render_forest(
        [_build_dominator_tree(function) for function in select_snapshots(artifacts, options)]
    )


def _build_dominator_tree(function: Function) -> Tree:
    printer, dominators = Printer(function), DominatorTree(function)
    trees = {}
    for block, frontier in dominators.compute_frontiers().items():
        notes = (
            [make_line(f"frontier: {', '.join(map(printer.get_block_name, frontier))}", "type")]
            if frontier
            else []
        )
        trees[block] = Tree([Span(printer.get_block_name(block), "heading"), Span(f" {block.label}")], notes)
    for block, children in dominators.children.items():
        trees[block].children = [trees[child] for child in children]
    return Tree(
        [Span(f"func {format_symbols(function.symbol)}", "heading")],
        fill=PURPLE_FILL,
        children=[trees[function.blocks[0]]],
    )


def render_passes(artifacts: Artifacts, options: ViewOptions) -> View:
    """Render each selected function's initial SSA, followed by a diff for each pass that changed it."""
    lines: list[Line] = []
    for function in select_functions(artifacts, options):
        history = artifacts.history.get(function.symbol, [])
        before: list[str] = []
        unchanged_passes: list[str] = []
        for (name, snapshot), (_, _, seconds) in zip(
            get_numbered_steps(artifacts, function), history, strict=True
        ):
            after = format_function(snapshot).splitlines()
            if not before:
                lines += [
                    make_line(f"{format_symbols(function.symbol)}, from {name}", "heading"),
                    *map(make_line, after),
                ]
            elif after != before and (changed := list(diff_ssa(before, after))):
                lines += [
                    *_format_unchanged_passes(unchanged_passes),
                    make_line(),
                    make_line(f"{name} ({1000 * seconds:.2f} ms)", "heading"),
                    *changed,
                ]
                unchanged_passes = []
            else:
                unchanged_passes.append(name)
            before = after
        lines += [*_format_unchanged_passes(unchanged_passes), make_line()]
    return render_listing(lines[:-1] or [make_line("no functions", "faint")])


def _format_unchanged_passes(names: list[str]) -> list[Line]:
    return [make_line(), make_line(f"no change: {', '.join(names)}", "faint")] if names else []


def diff_ssa(before: list[str], after: list[str]) -> Iterator[Line]:
    """Yield a unified diff of two SSA listings, ignoring value and block numbers, which passes change."""
    old, new = ([_NUMBERED_NAME.sub(r"\1", text) for text in lines] for lines in (before, after))
    if max(len(old), len(new)) > _MAX_DIFF_LINES:
        if old != new:
            sizes = f"{len(old):,} lines became {len(new):,}"
            yield make_line(f"  {sizes}, too many to compare: see the view ssa with --after", "faint")
        return
    groups = list(SequenceMatcher(None, old, new, autojunk=False).get_grouped_opcodes(_CONTEXT_LINES))
    for index, group in enumerate(groups):
        if index:
            yield make_line("  …", "faint")
        for tag, old_start, old_end, new_start, new_end in group:
            if tag == "equal":
                yield from (make_line(f"  {text}") for text in after[new_start:new_end])
            else:
                yield from (make_line(f"- {text}", "bad") for text in before[old_start:old_end])
                yield from (make_line(f"+ {text}", "good") for text in after[new_start:new_end])
