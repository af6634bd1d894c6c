"""Jupyter's own checks of a kernel."""

from typing import ClassVar

import jupyter_kernel_test
import pytest

from tests.support.jupyter import Kernel


@pytest.mark.usefixtures("goroot")
class TestProtocol(jupyter_kernel_test.KernelTests):
    kernel_name = "gocell"
    language_name = "go"
    file_extension = ".go"

    code_hello_world = 'fmt.Println("hello, world")'
    code_stderr = 'fmt.Fprintln(os.Stderr, "oops")'
    code_generate_error = 'panic("oops")'
    code_execute_result: ClassVar = [{"code": "6 * 7", "result": "42"}]
    code_display_data: ClassVar = [{"code": "%%go --show tokens --no-run\n1", "mime": "text/html"}]
    code_inspect_sample = "strings.Repeat"
    code_history_pattern = "6 ? 7"
    supported_history_operations = ("tail", "search")
    completion_samples: ClassVar = [{"text": "fmt.Sprintl", "matches": {"Sprintln"}}]
    complete_code_samples: ClassVar = ["1", "func f() {\n}", "x := 1\n"]
    incomplete_code_samples: ClassVar = ["func f() {", "s := `text", "f(1,"]
    invalid_code_samples: ClassVar = ["x := )"]

    @classmethod
    def setUpClass(cls):
        kernel = Kernel()
        kernel.run_checked("fmt.Sprint(1)")  # so that a cold cache cannot exceed the checks' time limit
        cls.km, cls.kc = kernel.manager, kernel.client
