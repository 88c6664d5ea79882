"""The complete input of structure detection for one region, which can be saved and replayed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec

from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.readings import TableOpinion


@dataclass(frozen=True, kw_only=True)
class StructureInput:
    """A page number, and the arguments of `detect_structure`."""

    page: int
    layout: Layout
    area: Sequence[Box] = ()
    columns: Sequence[float] = ()
    opinions: Mapping[str, Sequence[TableOpinion]] = field(default_factory=dict)
    """By engine, the result of `find_tables`. An engine that failed or did not run has no key."""
    forced: Sequence[TableOpinion] | None = None


def _check_layout(layout: Layout) -> None:
    """Raise `msgspec.ValidationError` if the values of `layout` contradict each other."""
    if min(layout.width, layout.height) <= 0:
        raise msgspec.ValidationError(f"the page size is {layout.width} × {layout.height}")
    tagged = {
        t
        for table in layout.tagged_tables
        for row in table.rows
        for cell in row
        for t in cell.tokens
    }
    if unknown := tagged.difference(range(len(layout.tokens))):
        raise msgspec.ValidationError(f"a tagged cell names token {min(unknown)}, which is missing")


class _LayoutFile(msgspec.Struct):
    layout_version: Literal[1]
    regions: list[StructureInput]


def encode_structure_inputs(inputs: Sequence[StructureInput]) -> bytes:
    return msgspec.json.encode(_LayoutFile(1, list(inputs)), enc_hook=_convert_numpy_value)


def decode_structure_inputs(content: bytes, name: str) -> list[StructureInput]:
    """Parse the layout file `name`. Raises `InputError` if `content` is not one."""
    try:
        regions = msgspec.json.decode(content, type=_LayoutFile).regions
        for region in regions:
            _check_layout(region.layout)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        cause = f"{name} is not a layout file: {error}."
        raise InputError(cause, "Write one with `pdfexorcist inspect --save-layout`.") from None
    return regions


def _convert_numpy_value(value: Any) -> Any:
    return value.tolist()
