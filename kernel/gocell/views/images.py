"""SVG as an HTML `<img>`, the one form of it that an untrusted notebook shows.

JupyterLab ignores an untrusted `image/svg+xml` output, and its sanitizer removes an inline `<svg>` element.
"""

import re
from base64 import b64encode

from .markup import Markup, render_markup

SVG_MIME_TYPE = "image/svg+xml"

_ROOT_WITHOUT_NAMESPACE = re.compile(r"<svg\b(?![^>]*\sxmlns\s*=)")


def render_image(svg: str, description: str, style: str = "") -> Markup:
    """Return an `<img>` element that embeds `svg`, with `description` as its alternative text."""
    # An image requires the namespace declaration, which is optional in SVG that was written for HTML.
    svg = _ROOT_WITHOUT_NAMESPACE.sub('<svg xmlns="http://www.w3.org/2000/svg"', svg, count=1)
    url = f"data:{SVG_MIME_TYPE};base64,{b64encode(svg.encode(errors='replace')).decode()}"
    return render_markup(t'<img src="{url}" alt="{description}" style="{style}">')


def add_html_fallback(bundle: dict[str, str]) -> dict[str, str]:
    """Return the MIME bundle `bundle`, with its SVG also as `text/html` if it has no HTML."""
    if SVG_MIME_TYPE not in bundle or "text/html" in bundle:
        return bundle
    description = bundle.get("text/plain", "").partition("\n")[0]
    return bundle | {"text/html": render_image(bundle[SVG_MIME_TYPE], description)}
