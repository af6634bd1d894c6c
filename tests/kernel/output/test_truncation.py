"""Excessive output is reduced to its head and tail, and saved to a log."""

import json
import re

import pytest

from gocell.output import log, truncation
from gocell.output.destinations import Display, StreamText
from tests.support.output_log import take_log_text


@pytest.fixture
def truncate_items(monkeypatch, tmp_path):
    """`truncate_items(items)` returns what is shown: standard output, standard error and the displays."""
    monkeypatch.setenv("GOCELL_CACHE", str(tmp_path))

    def run_truncator(items):
        shown = []
        truncator = truncation.Truncator(shown.append, text_limit_bytes=1000)
        for item in items:
            truncator.add_item(item)
        truncator.close()
        texts = [item for item in shown if isinstance(item, StreamText)]
        stdout, stderr = ("".join(t.text for t in texts if t.name == name) for name in ("stdout", "stderr"))
        return stdout, stderr, [item for item in shown if isinstance(item, Display) and not item.display_id]

    return run_truncator


@pytest.mark.parametrize("chunk_size", [7, 1000, 65536, 10**6])
@pytest.mark.parametrize("separator", ["\n", "é"])
def test_truncation_accounts_for_every_character(truncate_items, chunk_size, separator):
    text = "".join(f"{n}{separator}" for n in range(20000))
    chunks = (text[start : start + chunk_size] for start in range(0, len(text), chunk_size))
    stdout, stderr, _ = truncate_items(StreamText("stdout", chunk) for chunk in chunks)
    omitted_count = int(re.search(r"([\d,]+) characters omitted", stderr)[1].replace(",", ""))
    assert stdout.startswith(text[:500])
    assert stdout.endswith(text[-40000:])
    assert len(stdout) + omitted_count == len(text)
    assert take_log_text(stderr) == text


def test_a_display_after_truncated_text_is_shown(truncate_items):
    display = Display({"text/plain": "chart"})
    stdout, stderr, displays = truncate_items([StreamText("stdout", "line\n" * 99999 + "last\n"), display])
    assert (stdout.endswith("last\n"), displays) == (True, [display])
    assert json.loads(take_log_text(stderr).splitlines()[-1]) == display.bundle


def test_log_files_are_bounded(truncate_items, monkeypatch, tmp_path):
    monkeypatch.setattr(log, "MAX_FILE_BYTES", 5000)
    monkeypatch.setattr(log, "MAX_DIRECTORY_BYTES", 15000)
    for _ in range(5):
        stdout, stderr, _ = truncate_items(
            [StreamText("stdout", "line\n" * 1000)] * 30 + [StreamText("stdout", "end")]
        )
        assert (stdout.endswith("end"), "Only its first part" in stderr.splitlines()[-1]) == (True, True)
    assert [path.stat().st_size for path in (tmp_path / "output").glob("*.txt")] == [5000] * 3


def test_the_tail_is_shown_if_the_log_cannot_be_created(truncate_items, tmp_path):
    (tmp_path / "output").touch()
    stdout, stderr, _ = truncate_items([StreamText("stdout", "line\n" * 99999 + "end")])
    assert (stdout.endswith("end"), "cannot be saved" in stderr) == (True, True)
