"""Each way of installing runs a cell in each of Jupyter's front ends."""

import pexpect
import pytest
lazy from playwright.sync_api import expect

from tests.conftest import TIMEOUT
lazy from tests.integration.browser.lab import start_jupyter_lab

pytestmark = pytest.mark.long

CELL = 'fmt.Println("answer", 6*7)'


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, install):
    return install(request.param, "jupyterlab", "jupyter-console")


def test_jupyter_execute(installed):
    assert installed.execute_cells(CELL) == "answer 42\n"


def test_magic_in_the_python_kernel(installed):
    assert installed.execute_cells("%load_ext gocell", f"%%go\n{CELL}", kernel="python3") == "answer 42\n"


def test_jupyter_in_another_environment(installed, make_environment):
    hub = make_environment("nbclient")
    installed.run_program("gocell", "install-kernel", "--prefix", hub.directory / "venv")
    assert hub.execute_cells(f"%%go\n{CELL}") == "answer 42\n"


def test_jupyter_console(installed):
    words = ["console", "--kernel=gocell", "--simple-prompt"]
    console = pexpect.spawn(str(installed.get_program_path("jupyter")), words, TIMEOUT, env=installed.env)
    console.expect_exact("In [1]:")
    console.sendline(CELL)
    console.expect_exact("answer 42")
    console.expect_exact("In [2]:")
    console.sendeof()
    console.expect(["Do you really want to exit", pexpect.EOF])
    console.close()


def test_jupyterlab_with_the_sample_notebooks(installed):
    with start_jupyter_lab([installed.get_program_path("gocell"), "lab", ".", "--"], installed.env) as lab:
        assert (lab.directory / "tour.ipynb").exists()
        lab.open_notebook("new.ipynb", [CELL, "%%go --show ast,pipeline --no-run\nx := 1"])
        lab.run_all_cells()
        expect(lab.get_output(0)).to_contain_text("answer 42")
        expect(lab.get_output(1).locator("img")).to_be_visible()
        expect(lab.get_output(1).locator(".gocell-pipeline")).to_be_visible()
