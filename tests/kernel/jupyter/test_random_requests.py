"""Cells, help, widget messages, subshells and interrupts in a random mix. `make long` runs many seeds."""

import json
import random
import re
import time

import pytest

from tests.support.recorder import Recorder

LINE_COUNT = 20
STEP_COUNT = 30
DECLARATIONS = f"""
var printed [{STEP_COUNT}]int // by step
var isStopping atomic.Bool
tickCount := make(chan int)
func emit(step int) {{
	for step < len(printed) && printed[step] < {LINE_COUNT} {{
		fmt.Printf("step %d line %d;\\n", step, printed[step])
		printed[step]++
	}}
}}
func callback(step int) {{
	emit(step)
	for step%5 == 1 {{}}
}}
go func() {{
	n := 0
	for ; !isStopping.Load(); n++ {{
		fmt.Printf("tick %d\\n", n)
		time.Sleep(3 * time.Millisecond)
	}}
	tickCount <- n
}}()
"""
CELLS = [
    "v{step} := {step}\nemit({step})",
    "func version() int {{ return {step} }}\nv{step} := version()\nemit({step})",
    "v{step} := {step}\nemit({step})\nfor {{}}",
    "v{step} := {step}\nemit({step})\ntime.Sleep(time.Hour)",
]


def run_random_requests(recorder, seed):
    rng = random.Random(seed)
    shells = [recorder.create_subshell(), recorder.create_subshell()]
    # The Python kernel raises KeyboardInterrupt inside its own main shell, and may then garble a reply.
    if not recorder.prefix:
        shells += [None, None]
    main_cells = [recorder.run_cell(DECLARATIONS)]
    recorder.evaluate_cell("%go interact callback", shells[0])
    slider = recorder.find_widget(description="step")
    requests, cells = [], {}
    for step in range(STEP_COUNT):
        subshell = rng.choice(shells)
        match rng.choice(
            [
                "cell",
                "cell",
                "cell",
                "complete_request",
                "inspect_request",
                "widget",
                "interrupt",
                "interrupt",
            ]
        ):
            case "cell":
                [code] = rng.choices(CELLS, [4, 4, 1, 1])
                cells[step] = recorder.start_cell(code.format(step=step), subshell)
                requests.append(cells[step])
                main_cells += [] if subshell else [cells[step]]
            case "widget":
                requests.append(recorder.set_widget_value(slider, step, subshell))
            case "interrupt":
                recorder.interrupt_kernel()
            case message_type:
                requests.append(recorder.request_help(message_type, "tickCount", subshell))
        time.sleep(rng.choice([0, 0.002, 0.02, 0.1]) * rng.random())

    def has_finished():
        return all(map(recorder.is_idle, requests))

    for _ in range(1000):
        end_time = time.monotonic() + 0.3
        recorder.wait_until(lambda end_time=end_time: has_finished() or time.monotonic() >= end_time)
        if has_finished():
            break
        recorder.interrupt_kernel()
    assert has_finished()

    main_cells.append(recorder.run_cell("isStopping.Store(true)\nticks := <-tickCount"))
    assert recorder.get_error(main_cells[-1]) is None
    tick_lines = [line for cell in main_cells for line in re.findall(r"tick \d+", recorder.get_text(cell))]
    assert tick_lines == [f"tick {n}" for n in range(int(recorder.evaluate_cell("ticks")))]

    widget_text = json.dumps(recorder.get_contents("comm_msg"))
    for step, count in enumerate(map(int, recorder.evaluate_cell("printed").strip("[]").split())):
        text = recorder.get_text(cells[step]) if step in cells else widget_text
        assert all(f"step {step} line {line};" in text for line in range(count)), step
        if step in cells:
            error = recorder.get_error(cells[step])
            assert error == "interrupted" or (error, count) == (None, LINE_COUNT)
    started_steps = [step for step, cell in cells.items() if "line 0;" in recorder.get_text(cell)]
    assert recorder.evaluate_cell(f"[]int{{{', '.join(f'v{step}' for step in started_steps)}}}").strip(
        "[]"
    ).split() == [str(step) for step in started_steps]


@pytest.mark.parametrize("seed", range(3))
def test_every_request_is_answered_and_no_output_is_lost(kernel, seed):
    run_random_requests(Recorder(kernel), seed)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3, 43))
def test_many_seeds_in_both_kernels(recorder, seed):
    run_random_requests(recorder, seed)
