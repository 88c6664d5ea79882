"""A pdfminer interpreter that executes only the operators that place text.

pdfminer reads the file, keeps the text state and decodes every glyph.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pdfminer.pdfdevice import PDFDevice
from pdfminer.pdffont import PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter
from pdfminer.pdftypes import stream_value
from pdfminer.psparser import LIT
from pdfminer.utils import mult_matrix

from pdfexorcist import Box
from pdfexorcist_engines_text._content_stream import OPERAND_COUNTS, parse_text_operations
from pdfexorcist_engines_text._text_runs import Glyph, RunCollector
from pdfexorcist_engines_text._words import Char

_METHOD_NAMES = {op: f"do_{op.decode().replace('*', '_a')}" for op in OPERAND_COUNTS}


def read_runs(
    resource_manager: Any, page: Any, origin: tuple[float, float], regions: Sequence[Box]
) -> list[Char]:
    """Return the runs of text on the pdfminer `page`, relative to `origin` in device space."""
    device = _CollectingDevice(resource_manager)
    device.collector = RunCollector(_decode_string, origin, regions)
    _TextInterpreter(resource_manager, device).process_page(page)
    return device.collector.runs


class _CollectingDevice(PDFDevice):
    collector: RunCollector


class _TextInterpreter(PDFPageInterpreter):
    device: _CollectingDevice

    def execute(self, streams: Sequence[object]) -> None:
        contents = [stream_value(stream) for stream in streams]
        contents = [stream for stream in contents if stream.objid not in self.parent_stream_ids]
        operations = parse_text_operations((s.get_data() for s in contents), _intern_name)
        if operations is None:
            super().execute(streams)
            return
        self.stream_ids = {stream.objid for stream in contents if stream.objid is not None}
        methods = {operator: getattr(self, name) for operator, name in _METHOD_NAMES.items()}
        for operator, operands in operations:
            if operator == b"TJ":
                self.do_TJ(operands)
            else:
                methods[operator](*operands)

    def do_TJ(self, seq: Any) -> None:
        state = self.textstate
        if state.font is not None and isinstance(seq, list):
            matrix, is_vertical = mult_matrix(state.matrix, self.ctm), state.font.is_vertical()
            state.linematrix = self.device.collector.add_text(
                state, seq, matrix, state.linematrix, is_vertical=is_vertical
            )

    def do__w(self, aw: Any, ac: Any, s: Any) -> None:
        self.do_T_a()  # pdfminer omits this operator's move to the next line
        super().do__w(aw, ac, s)


def _decode_string(font: Any, string: bytes) -> Iterator[Glyph]:
    for cid in font.decode(string):
        try:
            text = font.to_unichr(cid)
        except PDFUnicodeNotDefined:
            text = None
        yield text, font.char_width(cid), cid == 32 and not font.is_multibyte()


def _intern_name(name: bytes) -> Any:
    """Intern `name` as pdfminer does: as text if it is UTF-8, and else as bytes."""
    try:
        return LIT(name.decode())
    except UnicodeDecodeError:
        return LIT(name)
