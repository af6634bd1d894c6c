"""One Jupyter server and one Chromium for all the tests that `make browser` runs."""

from pathlib import Path

import pytest

from tests.integration.browser.lab import start_jupyter_lab


def pytest_addoption(parser):
    parser.addoption("--screenshots", type=Path, metavar="DIRECTORY", help="save screenshots in DIRECTORY")


@pytest.fixture(scope="session")
def shared_lab(goroot):
    with start_jupyter_lab() as lab:
        yield lab


@pytest.fixture
def lab(shared_lab, request):
    failure_count = request.session.testsfailed
    yield shared_lab
    directory = request.config.getoption("--screenshots")
    if directory and shared_lab.page and request.session.testsfailed > failure_count:
        shared_lab.page.screenshot(path=directory / f"failed-{request.node.name}.png")
    shared_lab.close()


@pytest.fixture
def save_screenshot(request):
    """`save_screenshot(target, name)` saves a page or a locator, if `--screenshots` names a directory."""
    directory = request.config.getoption("--screenshots")
    return lambda target, name: directory and target.screenshot(path=directory / f"{name}.png")
