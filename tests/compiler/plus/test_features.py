"""Each Go+ feature gives the expected tree and translation, which the Go toolchain runs correctly."""

import re

import pytest

from gocell_compiler.driver.session import Session
from tests.compiler.plus.cases import FEATURES, compute_sections, make_library_importer, read_case
from tests.support.paths import REPOSITORY

PROGRAMS = [path for path in FEATURES if "output" in read_case(path)[1]]


@pytest.fixture(scope="module")
def importer(goroot):
    with Session() as session:
        yield make_library_importer(session)


@pytest.mark.parametrize("path", FEATURES, ids=lambda path: path.stem)
def test_translation_matches_the_recorded_sections(path, importer):
    source, sections = read_case(path)
    sections.pop("output", None)
    assert compute_sections(source, importer) == sections
    assert ("go" in sections) == (path in PROGRAMS)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_the_translation_prints_the_expected_output_under_go(path, run_real_go):
    sections = read_case(path)[1]
    assert run_real_go(sections["go"]).stdout == sections["output"]


def test_the_guide_quotes_the_current_source():
    code = "".join(
        (REPOSITORY / "compiler/gocell_compiler/plus" / name).read_text()
        for name in ("ternary.py", "dialect.py")
    )
    quoted = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/internals/extending.md").read_text(), re.DOTALL
    )
    assert quoted
    assert [text for text in quoted if text not in code] == []
