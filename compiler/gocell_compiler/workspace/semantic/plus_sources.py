"""Links the Go translation of a Go+ cell to the cell's own text. Importing this module does not load Go+."""

from collections.abc import Hashable
from dataclasses import field

from ...source.files import SourceFile
from ...support.records import record
from ...syntax import nodes
from ...types.model import Object
from .cells import Cell, compute_text_fingerprint, get_decl_key
from .closure_holders import is_holder
lazy from ...plus.source_map import Translation

type _LazyTranslation = Translation  # a dataclass evaluates its annotations, which would import Go+


@record
class TranslatedSource(SourceFile):
    """The Go text of a whole Go+ cell, or of one declaration or statement of it."""

    translation: _LazyTranslation = field(kw_only=True)
    original: Cell = field(kw_only=True)

    def find_original(self, node: nodes.Decl) -> nodes.Node:
        """Return the top-level Go+ node that the declaration or holder `node` was translated from."""
        key = get_decl_key(node)
        assert key
        if not is_holder(key):
            return self.original.decls[key]
        pos = self.translation.get_origin(node.pos)
        return next(each for each in self.original.top_level_nodes if each.pos <= pos < each.end)

    def find_references(self, node: nodes.Decl) -> list[Object]:
        """Return the top-level objects that the original of `node` names. A constant may have been folded."""
        references = self.translation.references
        return [references[part] for part in nodes.walk_tree(self.find_original(node)) if part in references]


def make_translated_source(translation: Translation, original: Cell) -> TranslatedSource:
    """Return the source that replaces `translation.go`."""
    go = translation.go
    translation.go = source = TranslatedSource(
        go.name, go.text, go.line_starts, go.position_overrides, translation=translation, original=original
    )
    return source


def compute_original_fingerprint(node: nodes.Decl, source: SourceFile) -> Hashable:
    """Return the text fingerprint of the Go+ original of `node`, or None if `node` was written in Go."""
    if not isinstance(source, TranslatedSource):
        return None
    original = source.find_original(node)
    assert isinstance(original, nodes.Decl)
    return compute_text_fingerprint(original, source.original.source)
