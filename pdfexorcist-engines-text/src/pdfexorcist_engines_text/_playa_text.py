"""Runs playa's interpreter on only the operators that place text.

playa reads the file, keeps the text state and decodes every glyph.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from playa.content import TextObject, XObjectObject
from playa.pdftypes import KWD, LIT, name_str, stream_value
from playa.utils import mult_matrix

from pdfexorcist import Box
from pdfexorcist_engines_text._content_stream import OPERAND_COUNTS, parse_text_operations
from pdfexorcist_engines_text._text_runs import Glyph, RunCollector
from pdfexorcist_engines_text._words import Char

_KEYWORDS = {operator: KWD(operator) for operator in OPERAND_COUNTS}


def read_runs(page: Any, origin: tuple[float, float], regions: Sequence[Box]) -> list[Char]:
    """Return the runs of text on the playa `page`, relative to `origin` in device space."""
    collector = RunCollector(_decode_string, origin, regions)
    _collect_runs(page, collector, frozenset())
    return collector.runs


def _collect_runs(container: Any, collector: RunCollector, parent_ids: frozenset[int]) -> None:
    """Add the text of a page or a form XObject. `parent_ids` are the forms that contain it."""
    interpreter = container.interp(filter_classes={TextObject, XObjectObject})
    for item in _execute_operations(interpreter, collector):
        if isinstance(item, XObjectObject):
            if (form_id := item.stream.objid or 0) not in parent_ids:
                _collect_runs(item, collector, parent_ids | {form_id})
        elif (font := item.gstate.font) is not None:
            matrix = mult_matrix(item.text_matrix, item.ctm)
            collector.add_text(item.gstate, item.args, matrix, (0, 0), is_vertical=font.vertical)


def _execute_operations(interpreter: Any, collector: RunCollector) -> Iterator[Any]:
    """Yield the form XObjects. Text is yielded only if playa has to parse the stream itself."""
    operations = parse_text_operations(_read_streams(interpreter), _intern_name)
    if operations is None:
        yield from interpreter
        return
    for operator, operands in operations:
        if operator != b"TJ":
            interpreter.argstack = operands.copy()
            if (form := interpreter.operate(_KEYWORDS[operator])) is not None:
                yield form
        elif (state := interpreter.graphicstate).font is not None:
            position = interpreter.textstate
            matrix = mult_matrix(position.line_matrix, interpreter.ctm)
            position.glyph_offset = collector.add_text(
                state, operands, matrix, position.glyph_offset, is_vertical=state.font.vertical
            )


def _read_streams(interpreter: Any) -> Iterator[bytes]:
    for reference in interpreter.contents:
        with suppress(TypeError):  # it is no stream, and playa's parser skips it too
            yield stream_value(reference).buffer


def _intern_name(name: bytes) -> Any:
    return LIT(name_str(name))


def _decode_string(font: Any, string: bytes) -> Iterator[Glyph]:
    get_advance = font.vdisp if font.vertical else font.hdisp
    for cid, text in font.decode(string):
        yield text, get_advance(cid), cid == 32 and not font.multibyte
