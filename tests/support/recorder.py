"""A front end that sends requests without waiting for them, and records all that the kernel publishes."""

import time
from collections import defaultdict
from queue import Empty

from tests.support.jupyter import TIMEOUT


class Recorder:
    """A request is identified by its message ID. `kernel` is a `tests.support.jupyter.Kernel`."""

    def __init__(self, kernel):
        self.kernel, self.client = kernel, kernel.client
        self.prefix = "" if kernel.manager.kernel_name == "gocell" else "%%go\n"
        self.messages = []
        self._messages_by_request = defaultdict(list)
        self._idle_requests = set()

    def send_request(self, message_type, content, subshell=None):
        message = self.client.session.msg(message_type, content)
        message["header"]["subshell_id"] = subshell
        self.send_message(message)
        return message["header"]["msg_id"]

    def send_message(self, message):
        self.client.shell_channel.send(message)

    def receive_message(self, timeout):
        try:
            return self.client.get_iopub_msg(timeout=timeout)
        except Empty:
            assert self.kernel.manager.is_alive()
            return None

    def start_cell(self, code, subshell=None, **options):
        """Send `code`, which is Go unless it starts with a magic, and return the request's ID."""
        code = code if code.startswith("%") else self.prefix + code
        content = {"code": code, "silent": False, "stop_on_error": False, **options}
        return self.send_request("execute_request", content, subshell)

    def run_cell(self, code, subshell=None, **options):
        return self.wait_for_idle(self.start_cell(code, subshell, **options))

    def evaluate_cell(self, code, subshell=None):
        """Run `code`, assert that it succeeds, and return the text of its result."""
        request = self.run_cell(code, subshell)
        assert self.get_error(request) is None, self.get_error(request)
        return "".join(
            result["data"]["text/plain"] for result in self.get_contents("execute_result", request)
        )

    def request_help(self, message_type, code, subshell=None):
        content = {"code": self.prefix + code, "cursor_pos": len(self.prefix + code), "detail_level": 0}
        return self.send_request(message_type, content, subshell)

    def create_subshell(self):
        self.client.control_channel.send(self.client.session.msg("create_subshell_request", {}))
        return self.client.get_control_msg(timeout=TIMEOUT)["content"]["subshell_id"]

    def interrupt_kernel(self):
        self.kernel.manager.interrupt_kernel()

    def find_widget(self, **expected_state):
        """Return the comm ID of the latest widget that was created with `expected_state`."""
        return next(
            content["comm_id"]
            for content in reversed(self.get_contents("comm_open"))
            if expected_state.items() <= content["data"]["state"].items()
        )

    def get_widget_values(self, comm_id, attribute):
        """Return each value that the kernel has assigned to `attribute` of the widget `comm_id`."""
        contents = (content for content in self.get_contents("comm_msg") if content["comm_id"] == comm_id)
        states = (content["data"].get("state", {}) for content in contents)
        return [state[attribute] for state in states if attribute in state]

    def set_widget_value(self, comm_id, value, subshell=None):
        data = {"method": "update", "state": {"value": value}, "buffer_paths": []}
        return self.send_request("comm_msg", {"comm_id": comm_id, "data": data}, subshell)

    def click_button(self, description):
        data = {"method": "custom", "content": {"event": "click"}}
        return self.send_request(
            "comm_msg", {"comm_id": self.find_widget(description=description), "data": data}
        )

    def wait_until(self, condition):
        deadline = time.monotonic() + TIMEOUT
        while not condition():
            assert time.monotonic() < deadline, f"timed out after {self.messages[-3:]}"
            if message := self.receive_message(0.02):
                request = message["parent_header"].get("msg_id")
                self.messages.append(message)
                self._messages_by_request[request].append(message)
                if message["content"].get("execution_state") == "idle":
                    self._idle_requests.add(request)

    def is_idle(self, request):
        return request in self._idle_requests

    def wait_for_idle(self, request):
        self.wait_until(lambda: self.is_idle(request))
        return request

    def wait_for_text(self, text, request=None):
        self.wait_until(lambda: text in self.get_text(request))

    def get_contents(self, message_type, request=None):
        messages = self._messages_by_request[request] if request else self.messages
        return [message["content"] for message in messages if message["header"]["msg_type"] == message_type]

    def get_text(self, request=None, name="stdout"):
        return "".join(each["text"] for each in self.get_contents("stream", request) if each["name"] == name)

    def get_displayed_texts(self, request=None, message_type="display_data"):
        return [content["data"].get("text/plain") for content in self.get_contents(message_type, request)]

    def get_error(self, request):
        return next(("\n".join(each["traceback"]) for each in self.get_contents("error", request)), None)
