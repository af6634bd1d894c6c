"""HTML and SVG from template strings. This is the only module that escapes text."""

from html import escape  # noqa: TID251
from string.templatelib import Template, convert


class Markup(str):
    """HTML or SVG source, which `render_markup` inserts unchanged."""

    __slots__ = ()


type Fragment = Markup | Template


def render_markup(template: Template) -> Markup:
    """Return the source of `template`, with each interpolated value formatted and escaped.

    A Markup value is inserted unchanged, a nested template is rendered, and a list is concatenated.
    An interpolated attribute value must be enclosed in quotes.
    """
    return Markup(_render_template(template))


def join_markup(fragments: list[Fragment], separator: str) -> Markup:
    """Return `fragments` rendered, with the text `separator` between them."""
    return Markup(escape(separator).join(map(_render_value, fragments)))


def _render_template(template: Template) -> str:
    source = ""
    for part in template:
        if isinstance(part, str):
            source += part
        elif part.conversion or part.format_spec:
            source += escape(format(convert(part.value, part.conversion), part.format_spec))
        else:
            source += _render_value(part.value)
    return source


def _render_value(value: object) -> str:
    if type(value) is str:
        return escape(value)
    if type(value) is Template:
        return _render_template(value)
    if type(value) is list:
        return "".join([_render_value(item) for item in value])
    return value if type(value) is Markup else escape(format(value))
