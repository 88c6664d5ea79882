"""One page of the page model."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import TYPE_CHECKING

from pdfexorcist.api.pages.objects import Cell, Char, PageTable, PageWord
from pdfexorcist.document.source import Source
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Ruling
from pdfexorcist.model.parsed_page import SLANTED, PageKind

if TYPE_CHECKING:
    from pdfexorcist.results.result import Result


@dataclass(frozen=True, kw_only=True)
class Page:
    """A page. `chars`, `words` and `text` are PDFium's reading; only `tables` is voted on."""

    number: int
    """Counted from 1."""
    kind: PageKind
    width: float
    height: float
    rotation: int = 0
    chars: tuple[Char, ...] = field(default=(), repr=False)
    words: tuple[PageWord, ...] = field(default=(), repr=False)
    rules: tuple[Ruling, ...] = field(default=(), repr=False)
    text: str = field(default="", repr=False)
    _extract_tables: Callable[[int], Result] = field(repr=False, compare=False)

    @cached_property
    def tables(self) -> tuple[PageTable, ...]:
        """The engines read the page on first use, so the document must still be open."""
        result = self._extract_tables(self.number)
        columns = [*Cell._fields[:-1], *Box._fields]
        return tuple(
            PageTable(
                table.boxes[self.number],
                table.caption,
                tuple(
                    Cell._make([*row[:-4], Box(*row[-4:])])
                    for row in result.cells.filter(table=table.number).select(columns).rows()
                ),
            )
            for table in result.tables
        )


def build_page_factory(source: Source, number: int) -> partial[Page]:
    """Parse page `number`, and return `Page` with all but `_extract_tables` bound. For workers."""
    if source.kind == "image":
        from pdfexorcist.document.images import get_frame_size

        width, height = get_frame_size(source, number)
        return partial(Page, number=number, kind="image", width=width, height=height)
    from pdfexorcist.analysis.structure.text_lines import extract_page_text
    from pdfexorcist.analysis.text_layer.parser import parse_page

    parsed = parse_page(source, number, as_text=True)
    layout = parsed.layout
    chars = tuple(
        Char(g.text, g.box, g.size, g.font, g.bold, None if g.turn == SLANTED else g.turn)
        for g in parsed.glyphs
    )
    return partial(
        Page,
        number=number,
        kind=parsed.kind,
        width=layout.width,
        height=layout.height,
        rotation=parsed.rotation,
        chars=chars,
        words=tuple(
            PageWord(token.text, token.box, tuple(chars[index] for index in token.glyphs))
            for token in layout.tokens
        ),
        rules=layout.rulings,
        text=extract_page_text(layout),
    )
