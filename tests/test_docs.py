"""The links, files and identifiers that the documentation names exist."""

import re

import pytest

from tests.support.paths import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*/*.md"))]
SOURCE_FILES = [
    path for root in ("compiler", "kernel", "tests") for path in (REPOSITORY / root).rglob("*.py")
]


def read_prose(page):
    """Return the text of `page` without its fenced code blocks."""
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def list_anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", read_prose(page))
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", re.sub("`.*?`", "", read_prose(page))):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in list_anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_named_python_files_exist(page):
    names = re.findall(r"`([a-z0-9_/]+\.py)`", read_prose(page))
    assert [name for name in names if not any(str(path).endswith(f"/{name}") for path in SOURCE_FILES)] == []


def test_the_path_of_one_cell_names_existing_definitions():
    source = "".join(
        path.read_text() for path in SOURCE_FILES if not path.is_relative_to(REPOSITORY / "tests")
    )
    defined = set(re.findall(r"\b(?:def|class) (\w+)", source))
    section = read_prose(REPOSITORY / "docs/internals/architecture.md").split("\n## ")[2]
    references = re.findall(r"`([A-Z][\w.]+|[a-z]+_\w+)`", section)
    names = {name for reference in references for name in reference.split(".")}
    assert names
    assert names - defined == set()
