"""Interpolated text stays text, and nested markup is escaped only once."""

from gocell.views.markup import join_markup, render_markup


def test_text_is_escaped_in_content_and_attributes():
    text = "<b>\"&'"
    escaped = "&lt;b&gt;&quot;&amp;&#x27;"
    assert render_markup(t'<p title="{text}">{text}</p>') == f'<p title="{escaped}">{escaped}</p>'


def test_nested_fragments_are_escaped_once():
    text = "a<b"
    items = [t"<i>{text}</i>", render_markup(t"<u>{text}</u>"), text]
    assert render_markup(t"<p>{items}</p>") == "<p><i>a&lt;b</i><u>a&lt;b</u>a&lt;b</p>"
    assert join_markup(items[:2], "&") == "<i>a&lt;b</i>&amp;<u>a&lt;b</u>"


def test_conversion_and_format_apply_before_escaping():
    assert render_markup(t"{1.26:.1f} {'<'!r}") == "1.3 &#x27;&lt;&#x27;"
