"""A page's glyphs, stored by column because most steps treat all of them at once."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from pdfexorcist.model.box_arrays import Array
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.parsed_page import Glyph


@dataclass(frozen=True, eq=False)
class GlyphTable:
    """Each array has one row per glyph, for the field of `Glyph` in the same position."""

    codes: Array
    """Unicode code points."""
    boxes: Array
    sizes: Array
    turns: Array
    fonts: Array
    is_bold: Array
    has_space_before: Array
    char_indexes: Array

    @classmethod
    def from_glyphs(cls, glyphs: Sequence[Glyph]) -> Self:
        texts, boxes, *others = zip(*glyphs, strict=True) if glyphs else [()] * len(Glyph._fields)
        types = float, int, object, bool, bool, int
        codes = np.array(list(map(ord, texts)), int)
        columns = map(np.array, others, types, strict=True)
        return cls(codes, np.array(boxes, float).reshape(-1, 4), *columns)

    @cached_property
    def text(self) -> str:
        """One character per glyph."""
        return self.codes.astype("<u4").tobytes().decode("utf-32-le")

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> Glyph:
        return Glyph(
            chr(self.codes.item(index)),
            Box._make(self.boxes[index].tolist()),
            self.sizes.item(index),
            self.turns.item(index),
            self.fonts.item(index),
            self.is_bold.item(index),
            self.has_space_before.item(index),
            self.char_indexes.item(index),
        )

    def __iter__(self) -> Iterator[Glyph]:
        _, boxes, *others = (column.tolist() for column in self._get_columns())
        return map(Glyph, self.text, map(Box._make, boxes), *others, strict=True)

    def select(self, rows: Array) -> Self:
        """Return the glyphs at `rows`, which is a mask or an array of indexes."""
        return type(self)(*(column[rows] for column in self._get_columns()))

    def concatenate(self, other: Self) -> Self:
        """Return these glyphs followed by `other`, with consecutive `char_indexes`."""
        pairs = zip(self._get_columns(), other._get_columns(), strict=True)
        joined = type(self)(*map(np.concatenate, pairs))
        return replace(joined, char_indexes=np.arange(len(joined)))

    def _get_columns(self) -> list[Array]:
        return [getattr(self, field.name) for field in fields(self)]
