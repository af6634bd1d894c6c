"""Excessive output through a real Jupyter server on loopback, with its default rate limits."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import closing
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import pytest
import websocket
from jupyter_client.jsonutil import json_default
from jupyter_client.session import Session

from tests.support.jupyter import TIMEOUT
from tests.support.output_log import take_log_text
from tests.support.paths import KERNELSPEC
from tests.support.recorder import Recorder

LINES = "".join(f"{n:>99}\n" for n in range(60000))
PRINT_LINES = 'for n := range 60000 { fmt.Printf("%99d\\n", n) }'


class ServerRecorder(Recorder):
    def __init__(self, connection, kernel_name):
        manager = SimpleNamespace(kernel_name=kernel_name)
        super().__init__(SimpleNamespace(manager=manager, client=SimpleNamespace(session=Session())))
        self._connection = connection

    def send_message(self, message):
        self._connection.send(json.dumps({**message, "channel": "shell"}, default=json_default))

    def receive_message(self, timeout):
        self._connection.settimeout(timeout)
        try:
            message = json.loads(self._connection.recv())
        except websocket.WebSocketTimeoutException:
            return None
        finally:
            self._connection.settimeout(TIMEOUT)
        assert "rate exceeded" not in message["content"].get("text", "")
        return message if message["channel"] == "iopub" else None


@pytest.fixture(scope="module")
def server_info(goroot, tmp_path_factory):
    directory = tmp_path_factory.mktemp("server")
    (directory / "kernels").mkdir()
    (directory / "kernels" / "gocell").symlink_to(KERNELSPEC)
    variables = ["JUPYTER_PATH", "JUPYTER_RUNTIME_DIR", "JUPYTER_CONFIG_DIR", "IPYTHONDIR"]
    env = (
        os.environ
        | dict.fromkeys(variables, str(directory))
        | {"JUPYTER_NO_CONFIG": "1", "JUPYTER_TOKEN": secrets.token_hex()}
    )
    command = [sys.executable, "-m", "jupyter_server", "--ip=127.0.0.1", "--port=0", "--allow-root"]
    with subprocess.Popen(command, cwd=directory, env=env) as server:
        try:
            # The server writes its information file before this one.
            deadline = time.monotonic() + TIMEOUT
            while not (directory / f"jpserver-{server.pid}-open.html").exists():
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
            yield json.loads((directory / f"jpserver-{server.pid}.json").read_text())
        finally:
            server.terminate()


def connect_to_kernel(server_info, kernel_name):
    address, token = f"127.0.0.1:{server_info['port']}/api/kernels", server_info["token"]
    request = Request(f"http://{address}?token={token}", json.dumps({"name": kernel_name}).encode())
    with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT) as response:
        url = f"ws://{address}/{json.load(response)['id']}/channels?token={token}"
    return closing(
        websocket.create_connection(url, TIMEOUT, http_no_proxy=["127.0.0.1"], skip_utf8_validation=True)
    )


@pytest.fixture(scope="module")
def server(server_info):
    with connect_to_kernel(server_info, "gocell") as connection:
        yield ServerRecorder(connection, "gocell")


def check_truncated(recorder, request):
    stdout, stderr = recorder.get_text(request), recorder.get_text(request, "stderr")
    assert LINES[:100_000] in stdout
    assert LINES[-10_000:] in stdout
    assert len(stdout) < 2_000_000
    assert LINES in take_log_text(stderr)


def test_truncated_output_shows_its_head_its_tail_and_the_error(server):
    request = server.run_cell(f'{PRINT_LINES}\npanic("the end")')
    check_truncated(server, request)
    assert "panic: the end" in server.get_error(request)


def test_truncated_output_in_ipython_keeps_its_result(server_info):
    with connect_to_kernel(server_info, "python3") as connection:
        recorder = ServerRecorder(connection, "python3")
        recorder.evaluate_cell("%load_ext gocell")
        request = recorder.run_cell(f"{PRINT_LINES}\n6 * 7")
    check_truncated(recorder, request)
    assert recorder.get_displayed_texts(request, "execute_result") == ["42"]


def test_output_of_a_program_is_truncated(server, go_file):
    path = go_file(f'package main\nimport "fmt"\nfunc main() {{ {PRINT_LINES}; panic("the end") }}')
    request = server.run_cell(f"%go run {path}")
    check_truncated(server, request)
    assert "panic: the end" in server.get_text(request, "stderr")


@pytest.mark.parametrize("flag", ["", "-v"])
def test_output_of_a_package_test_is_truncated(server, go_file, flag):
    go_file("module flood\ngo 1.26", "go.mod")
    path = go_file(
        'package flood\nimport ("fmt"; "testing")\n'
        f"func TestFlood(t *testing.T) {{ {PRINT_LINES}; t.Fail() }}",
        "flood_test.go",
    )
    request = server.run_cell(f"%go test {path.parent} {flag}")
    check_truncated(server, request)
    assert "--- FAIL: TestFlood" in server.get_text(request)


def test_text_is_measured_as_json(server):
    request = server.run_cell('fmt.Print(strings.Repeat("\\x01", 600_000), "end")')
    assert server.get_text(request).endswith("\x01end")
    assert take_log_text(server.get_text(request, "stderr")) == "\x01" * 600_000 + "end"


def test_alternating_streams_are_complete(server):
    request = server.run_cell("for n := range 20000 { fmt.Println(n); println(n) }")
    expected = "".join(f"{n}\n" for n in range(20000))
    assert (server.get_text(request), server.get_text(request, "stderr")) == (expected, expected)


def test_many_displays_keep_their_start_and_end(server):
    request = server.run_cell("for n := range 5000 { fmt.Println(); display.HTML(fmt.Sprint(n)) }")
    shown = [text for text in server.get_displayed_texts(request) if text.isdecimal()]
    assert shown == [str(n) for n in [*range(1000), *range(4990, 5000)]]
    assert take_log_text(server.get_text(request, "stderr")).count("text/html") == 5000


def test_area_updates_are_coalesced(server):
    request = server.run_cell("area := display.NewArea()\nfor n := range 20000 { area.Text(fmt.Sprint(n)) }")
    assert server.get_displayed_texts(request, "update_display_data")[-1] == "19999"


def test_many_quick_cells_are_complete(server):
    requests = [server.start_cell('fmt.Print(strings.Repeat("line\\n", 40000))') for _ in range(20)]
    assert all(server.get_text(server.wait_for_idle(request)) == "line\n" * 40000 for request in requests)
