"""The checker's docstrings cite sections of the Go specification that exist."""

import html
import re
from pathlib import Path

import gocell_compiler

SOURCE_ROOT = Path(gocell_compiler.__file__).parent
CITATION = re.compile(r'Spec: ((?:"[^"\n]+",? ?)+)')


def test_cited_sections_exist(goroot):
    headings = re.findall(r"<h[234][^>]*>(.*?)</h", (goroot / "doc/go_spec.html").read_text())
    titles = {html.unescape(re.sub(r"<.*?>", "", heading)) for heading in headings}
    source = "".join(
        path.read_text() for name in ("check", "types") for path in (SOURCE_ROOT / name).glob("*.py")
    )
    cited = {title for citation in CITATION.findall(source) for title in re.findall(r'"([^"]+)"', citation)}
    assert len(cited) > 50
    assert cited - titles == set()
