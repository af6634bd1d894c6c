"""A real JupyterLab or Notebook 7 on this checkout's kernel, driven in the Chromium that is on PATH."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from playwright.sync_api import expect, sync_playwright

from tests.support.paths import KERNELSPEC

_SETTINGS = {"apputils-extension/notification": {"fetchNews": "false"}}  # all others have their defaults
_CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_URL_PREFIXES = {"lab": "doc/tree", "notebook": "notebooks"}
_SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"
_ACTION_TIMEOUT = 120  # seconds

expect.set_options(timeout=60_000)


class Lab:
    """One browser tab, which shows one notebook at a time."""

    def __init__(self, browser, directory, url, token):
        self.browser, self.directory, self._url, self._token = browser, directory, url, token
        self.page = self.path = None

    def open_notebook(self, name, cells, front_end="lab", kernel_name="gocell"):
        """Write a notebook of the code cells `cells`, and open it. `front_end` is "lab" or "notebook"."""
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
        notebook.metadata.kernelspec = {"name": kernel_name, "display_name": kernel_name}
        nbformat.write(notebook, self.directory / name)
        self.open_file(name, front_end)

    def open_file(self, name, front_end="lab"):
        self.close()
        self.path = self.directory / name
        self.page = self.browser.new_page(viewport={"width": 1300, "height": 1100})
        self.page.set_default_timeout(1000 * _ACTION_TIMEOUT)
        self.page.goto(f"{self._url}{_URL_PREFIXES[front_end]}/{name}?token={self._token}&reset")
        expect(self.page.locator(".jp-Notebook .jp-CodeCell").first).to_be_attached()
        self.page.wait_for_function(f"() => {_SESSION}?.session?.kernel?.status == 'idle'")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def close(self):
        """Shut down the notebook's kernel, and close the tab."""
        if self.page:
            self.page.evaluate(f"async () => {{ await {_SESSION}?.shutdown() }}")
            self.page.context.close()
            self.page = None

    def restart_kernel(self):
        self.page.evaluate(f"async () => {{ await {_SESSION}.restartKernel() }}")

    def save_notebook(self):
        self.page.evaluate("async () => { await window.jupyterapp.shell.currentWidget.context.save() }")

    def run_command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all_cells(self):
        self.run_command("notebook:run-all-cells")
        assert self.page.locator('[data-mime-type="application/vnd.jupyter.stderr"]').all_inner_texts() == []

    def run_cell(self, index, source=None):
        """Run the cell at `index`, after replacing its text with any `source`."""
        self.page.evaluate(
            """([index, source]) => {
                const notebook = window.jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = index;
                if (source) notebook.activeCell.model.sharedModel.setSource(source);
            }""",
            [index, source],
        )
        self.run_command("notebook:run-cell")

    def set_theme(self, theme):
        """Switch to `theme`, which is "Light" or "Dark"."""
        self.run_command("apputils:change-theme", theme=f"JupyterLab {theme}")
        expect(self.page.locator("body")).to_have_attribute("data-jp-theme-name", f"JupyterLab {theme}")
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def get_output(self, index):
        """Return the output of the cell at `index`. Scrolls to it, since only cells in view are rendered."""
        cell = self.page.locator(".jp-Notebook .jp-Cell").nth(index)
        cell.evaluate("cell => cell.scrollIntoView()")
        return cell.locator(".jp-Cell-outputArea")


@contextmanager
def start_jupyter_lab(command=(sys.executable, "-m", "jupyterlab"), env=None):
    """Yield a Lab on a server that `command` starts. With `env`, it uses the kernel installed beside it."""
    chromium = (
        shutil.which("chromium") or shutil.which("chromium-browser") or sys.exit("chromium is not on PATH")
    )
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(TemporaryDirectory()))
        if env is None:
            shutil.copytree(KERNELSPEC, scratch / "data/kernels/gocell")
        address = stack.enter_context(_start_server(scratch, list(command), env or os.environ))
        playwright = stack.enter_context(sync_playwright())
        browser = playwright.chromium.launch(executable_path=chromium, args=_CHROMIUM_FLAGS)
        yield Lab(browser, scratch / "work", *address)
        browser.close()


@contextmanager
def _start_server(directory, command, env):
    """Yield the URL and token of a server on loopback, with private settings and no update checks."""
    for plugin, values in _SETTINGS.items():
        path = directory / f"settings/@jupyterlab/{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True)
        path.write_text(json.dumps(values))
    (directory / "work").mkdir()
    subdirectories = {"DATA": "data", "CONFIG": "config", "RUNTIME": "runtime"}
    env = env | {
        f"JUPYTER_{name}_DIR": str(directory / subdirectory) for name, subdirectory in subdirectories.items()
    }
    env |= {"JUPYTER_PATH": str(directory / "data"), "JUPYTERLAB_SETTINGS_DIR": str(directory / "settings")}
    env["JUPYTER_TOKEN"] = token = secrets.token_hex()
    command += ["--no-browser", "--ip=127.0.0.1", "--port=0"]
    command += [
        "--expose-app-in-browser",
        "--JupyterNotebookApp.expose_app_in_browser=True",
        "--LabApp.news_url=",
        "--LabApp.extension_manager=readonly",
    ]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    command += ["--allow-root"] * (os.geteuid() == 0)
    with (directory / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=directory / "work", env=env, stdout=log, stderr=log)
    try:
        info_path = directory / f"runtime/jpserver-{server.pid}.json"
        while not (info_path.exists() and info_path.read_text().endswith("}")):
            assert server.poll() is None, (directory / "log").read_text()
            time.sleep(0.2)
        yield json.loads(info_path.read_text())["url"], token
    finally:
        server.terminate()
        server.wait()
