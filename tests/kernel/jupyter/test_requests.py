"""The end of standard input, `user_expressions` and `%debug`."""

import pytest

from tests.support.recorder import Recorder


@pytest.mark.parametrize("end", ["^D", "\x04"])
def test_standard_input_can_be_ended(kernel, end):
    code = "text, _ := io.ReadAll(os.Stdin)\nstring(text)"
    assert kernel.run_checked(code, typed=["one", "", "^D two", end]).result == r'"one\n\n^D two\n"'


def test_user_expressions_are_go(kernel):
    expressions = {"good": "len(words) << 4", "bad": "words[::-1]", "panicking": "words[len(words)]"}
    request = kernel.client.execute('words := []string{"a"}', user_expressions=expressions)
    values = kernel.wait_for_reply(request)["user_expressions"]
    assert values["good"] == {"status": "ok", "data": {"text/plain": "16"}, "metadata": {}}
    assert values["bad"]["status"] == "error"
    assert "index out of range" in values["panicking"]["evalue"]


def test_debug_does_not_open_on_a_go_error(recorder):
    recorder.run_cell('panic("no")')
    request = recorder.run_cell("%debug")
    shown = recorder.get_text(request, "stderr") + (recorder.get_error(request) or "")
    assert ("%go step" in shown, recorder.get_text(request)) == (True, "")


def test_debug_rejects_go_code(kernel):
    recorder = Recorder(kernel)
    assert "%go step" in recorder.get_error(recorder.run_cell("%%debug\nx := 1"))


def test_debug_opens_on_a_python_error(kernel):
    kernel.run_cell("%%python\ndef divide(n): return 1 / n\ndivide(0)")
    assert "divide" in kernel.run_checked("%%python\n%debug", typed=["quit"]).stdout
