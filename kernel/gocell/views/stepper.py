"""The widget of `%go step`, which replays a trace of the SSA interpreter on each function's graph."""

from bisect import bisect_right
from collections import defaultdict
from functools import lru_cache
from itertools import takewhile
from pathlib import Path

import anywidget
import ipywidgets
import traitlets

from gocell_compiler.interp.traces import MAX_STEPS, Call, Step, Trace
from gocell_compiler.ssa.ir import Block, Function, Instr
from gocell_compiler.ssa.printer import Printer

from .control_flow import MAX_BLOCKS
from .graphs import BLUE, GREY, PURPLE_FILL, YELLOW_FILL, EdgeStyle, Graph
from .images import render_image
from .listing import Line, Span, format_source_line, make_line, render_html, render_text
from .markup import Markup, render_markup
from .snapshots import Snapshot
from .text import truncate_text
from .view import View

_VALUE_WIDTH = 24
_INSTR_WIDTH = 56
_MAX_TEXT_STEP_COUNT = 60


class TracePlayer:
    """Renders each step of a trace, and finds the steps to which the buttons move."""

    def __init__(self, trace: Trace) -> None:
        # Wrappers have no source to follow.
        self.steps = [step for step in trace.steps if step.instr.origin.file]
        self.is_truncated = trace.is_truncated
        self._printers: dict[Function, Printer] = {}
        self._render_graph = lru_cache(maxsize=1)(
            self._draw_graph
        )  # the frame and the snapshot share a layout
        self._indices: dict[Call, list[int]] = defaultdict(list)
        for index, step in enumerate(self.steps):
            self._indices[step.call].append(index)
        # The steps inside declared functions, as opposed to those of the command's own expression.
        self._function_indices = [
            index
            for index, step in enumerate(self.steps)
            if (file := step.call.function.origin.file)
            and file.text
            and file is not self.steps[0].call.function.origin.file
        ]

    def find_function_step(self, index: int) -> int:
        """Return the last step up to `index` in a declared function, else the first one, else `index`."""
        indices = self._function_indices
        return indices[max(bisect_right(indices, index) - 1, 0)] if indices else index

    def find_next_block(self, index: int) -> int:
        """Return the first step after `index` that starts a block or is in another call, else the last."""
        current = self.steps[index]
        later = enumerate(self.steps[index + 1 :], index + 1)
        starts = (
            position
            for position, step in later
            if step.call is not current.call or step.instr is step.block.instrs[0]
        )
        return next(starts, len(self.steps) - 1)

    def find_step_over(self, index: int) -> int:
        """Return the next step after `index` in the same call or in a caller, else the last step."""
        current = self.steps[index].call
        later = enumerate(self.steps[index + 1 :], index + 1)
        outside = (
            position for position, step in later if step.call is current or step.call.depth < current.depth
        )
        return next(outside, len(self.steps) - 1)

    def render_frame(self, index: int) -> Markup:
        """Return HTML for stepper.js, in which the graph is inline so that the script can measure it."""
        caption, graph = self._render_caption(index), self._render_graph(index)
        return render_markup(t'{caption}<div class="gocell-viewport">{graph}</div>')

    def render_snapshot(self, index: int) -> View:
        """Return a static view of the step at `index`. Its text form lists the first steps of the trace."""
        index = self.find_function_step(index)
        listed = [
            make_line("  " * each.call.depth + self._describe_step(each))
            for each in self.steps[:_MAX_TEXT_STEP_COUNT]
        ]
        if len(self.steps) > len(listed):
            listed.append(make_line(f"… {len(self.steps) - len(listed):,} more steps"))
        image = render_image(self._render_graph(index), self._describe_step(self.steps[index]))
        return View(render_text(listed), render_markup(t"{self._render_caption(index)}{image}"))

    def _render_caption(self, index: int) -> Markup:
        step = self.steps[index]
        file, pos = step.instr.origin.file, step.instr.pos
        lines = [
            make_line(self._describe_step(step), "heading"),
            format_source_line(file, file.get_line_number(pos), True)
            if file and file.text and pos >= 0
            else make_line(" "),
        ]
        if self.is_truncated:
            lines.append(make_line(f"Only the first {MAX_STEPS:,} steps were recorded.", "faint"))
        return render_html(lines)

    def _get_printer(self, step: Step) -> Printer:
        function = step.call.function
        if function not in self._printers:
            self._printers[function] = Printer(function)
        return self._printers[function]

    def _describe_step(self, step: Step) -> str:
        """Return a line with the block, instruction and value of `step`, and the edge that a phi chose."""
        printer = self._get_printer(step)
        location = f"{step.call.function.origin.name} {printer.get_block_name(step.block)}"
        text = f"{location}: {_format_instruction(printer, step.instr, step.block)}"
        if step.value is not None:
            text += f"  → {step.value}"
        if step.edge is not None:
            source, operand = step.block.preds[step.edge], step.instr.args[step.edge]
            text += (
                f"  (came from {printer.get_block_name(source)}, so it takes {printer.format_value(operand)})"
            )
        return text

    def _draw_graph(self, index: int) -> Markup:
        """Return the SVG of the current function's control-flow graph, with its values as of step `index`."""
        current = self.steps[index]
        printer, function = self._get_printer(current), current.call.function
        values: dict[Instr, str] = {}
        taken_edge: tuple[Block, Block] | None = None  # the edge into the current block
        previous = None
        for step in (
            self.steps[position] for position in takewhile(index.__ge__, self._indices[current.call])
        ):
            if step.value is not None:
                values[step.instr] = step.value
            if previous and previous.instr is previous.block.instrs[-1]:
                taken_edge = previous.block, step.block
            previous = step

        graph = Graph()
        inputs = [
            make_line(f"{printer.format_value(param)} = {text}", "literal")
            for param, text in current.call.inputs.items()
        ]
        header = graph.add_node([Span(function.origin.name, "heading")], inputs, PURPLE_FILL)
        blocks = (
            function.blocks
            if len(function.blocks) <= MAX_BLOCKS
            else [*current.block.preds, current.block, *current.block.succs]
        )
        nodes = {}
        for block in dict.fromkeys(blocks):
            texts = [_format_instruction(printer, instr, block) for instr in block.instrs]
            width = max(map(len, texts))
            body = [
                _make_instruction_line(text.ljust(width), values.get(instr, ""), instr is current.instr)
                for text, instr in zip(texts, block.instrs, strict=True)
            ]
            title = [Span(printer.get_block_name(block), "heading"), Span(f" {block.label}")]
            if block is current.block:
                nodes[block] = graph.add_node(title, body, YELLOW_FILL, block.instrs.index(current.instr))
            else:
                nodes[block] = graph.add_node(title, body)
        if function.blocks[0] in nodes:
            graph.add_edge(header, nodes[function.blocks[0]])
        for block, node in nodes.items():
            for succ in filter(nodes.__contains__, block.succs):
                is_taken = (block, succ) == taken_edge
                graph.add_edge(node, nodes[succ], EdgeStyle("taken" * is_taken, BLUE if is_taken else GREY))
        return graph.render_svg()


def _format_instruction(printer: Printer, instr: Instr, block: Block) -> str:
    """Return the text of `instr`, truncated and without its type, to leave space for its value."""
    name = f"  // {instr.name}" if instr.name else ""
    text = printer.format_instr(instr, block).removesuffix(name)
    if text.startswith(f"{printer.format_value(instr)} = "):
        text = text.rpartition(" : ")[0]
    return truncate_text(text, _INSTR_WIDTH - len(name)) + name


def _make_instruction_line(text: str, value: str, is_current: bool) -> Line:
    """Return the line for an instruction. Its value has a fixed width, so the layout is stable."""
    shown = truncate_text(value, _VALUE_WIDTH).ljust(_VALUE_WIDTH)
    marker = Span("▶ " if is_current else "  ", "bad")
    return Line([marker, Span(text, "heading" if is_current else "plain"), Span(f"  {shown}", "literal")])


class _FrameWidget(anywidget.AnyWidget):
    """Shows the HTML in `value`, and scrolls its graph to the current instruction."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")

    value = traitlets.Unicode().tag(sync=True)


class Stepper:
    """The buttons, slider and frame. It starts in the first function that the expression calls."""

    def __init__(self, player: TracePlayer) -> None:
        self.player = player
        index = player.find_function_step(0)
        self.slider = ipywidgets.IntSlider(index, max=len(player.steps) - 1, layout={"flex": "1"})
        self.frame = _FrameWidget(value=player.render_frame(index))
        self.snapshot = Snapshot(player.render_snapshot(index))
        navigators = {
            "Back": lambda index: index - 1,
            "Step": lambda index: index + 1,
            "Step over": player.find_step_over,
            "Next block": player.find_next_block,
        }
        self.buttons = {
            name: ipywidgets.Button(description=name, layout={"width": "auto"}) for name in navigators
        }
        for button in self.buttons.values():
            button.on_click(
                lambda pressed: self._seek_step(navigators[pressed.description](self.slider.value))
            )
        self.slider.observe(lambda change: self._update_frame(), "value")
        self._box = ipywidgets.VBox([ipywidgets.HBox([*self.buttons.values(), self.slider]), self.frame])
        self._box.add_class("gocell-stepper")

    def _seek_step(self, index: int) -> None:
        self.slider.value = index  # the slider clamps it to its range

    def _update_frame(self) -> None:
        self.frame.value = self.player.render_frame(self.slider.value)
        self.snapshot.update(self.player.render_snapshot(self.slider.value))

    def _ipython_display_(self) -> None:
        self.snapshot.display_with(self._box)
