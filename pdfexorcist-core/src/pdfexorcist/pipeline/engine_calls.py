"""Calls to an engine's hooks, and validation of their results. These run in a worker process."""

import math
import pickle
import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from operator import le
from typing import Any

from pdfexorcist.consensus.alignment.glyph_index import GlyphIndex
from pdfexorcist.consensus.alignment.words import align_words
from pdfexorcist.document.rendering import render_page
from pdfexorcist.model.errors import ReadError, describe_exception
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.grid import CellId
from pdfexorcist.model.readings import Reading, TableOpinion, Word
from pdfexorcist.model.request import PageRequest
from pdfexorcist.model.text import REPLACEMENT_CHARACTER, to_matching_form
from pdfexorcist.pipeline.job import Job
from pdfexorcist.pipeline.memo import memoize_result
from pdfexorcist.runtime.registry import Engine

_SURROGATE = re.compile("[\ud800-\udfff]")
_load_index = lru_cache(maxsize=2)(pickle.loads)


def read_cells(
    job: Job, engine: Engine, number: int, pickled_index: bytes
) -> dict[CellId, str | None]:
    """Return where the reading of `engine` on page `number` differs from the glyphs' text.

    None marks a cell with glyphs in which it read nothing. The differences are usually few, so
    they cost far less to send to the caller than the whole reading.
    """
    index: GlyphIndex = _load_index(pickled_index)
    reading = read_with_engine(job, engine, build_page_request(job, number, index.grid_boxes))
    if engine.capability.positions:
        texts = align_words(reading.words, index)
    else:
        reads_hidden = engine.capability.reads == "text"
        texts = _align_without_positions(reading, index, reads_hidden=reads_hidden)
    if texts == index.cell_texts:
        return {}
    differences = dict(texts.items() - index.cell_texts.items())
    return dict.fromkeys(index.cell_texts.keys() - texts.keys()) | differences


def _align_without_positions(
    reading: Reading, index: GlyphIndex, *, reads_hidden: bool
) -> dict[CellId, str]:
    """A text that matches its cell's glyphs takes their spaces and superscripts."""
    from pdfexorcist.consensus.alignment.unpositioned import align_unpositioned_reading

    # Without positions, a misreading cannot be distinguished from hidden text.
    is_masked = reads_hidden and index.has_hidden_text
    texts = {}
    for cell_id, text in align_unpositioned_reading(reading, index.grids).items():
        glyph_text = index.cell_texts.get(cell_id, "")
        if to_matching_form(text) == to_matching_form(glyph_text):
            texts[cell_id] = glyph_text
        else:
            texts[cell_id] = REPLACEMENT_CHARACTER if is_masked else text
    return texts


def read_with_engine(job: Job, engine: Engine, request: PageRequest, content: str = "") -> Reading:
    """Call `read_page`, or return its cached result.

    `content` identifies `request.image` if that is not the document's own page.
    Raises `ReadError` if the result is invalid, and whatever the engine raises.
    """

    def call_hook() -> Reading:
        reading = engine.hooks.read_page(request=request)
        return validate_reading(reading, engine.capability.positions)

    version = engine.capability.cache_version
    parameters = request.regions, request.lines, request.close_up, request.languages
    key = version, content or (job.digest, request.page), parameters
    if version is None or not uses_cache(job):
        return memoize_result(job, (engine.name, "read_page", key), call_hook)
    from pdfexorcist.runtime.cache import get_or_compute_reading

    return get_or_compute_reading(engine.name, key, call_hook)


def uses_cache(job: Job) -> bool:
    """The content of a password-protected document is never cached."""
    return job.options.cache and not job.source.password


def find_table_opinions(
    job: Job,
    engine: Engine,
    number: int,
    regions: Sequence[Box],
    settings: Mapping[str, Any] | None = None,
) -> tuple[TableOpinion, ...]:
    """Call `find_tables` on page `number`. Raises `ReadError` if its result is invalid."""

    def call_hook() -> tuple[TableOpinion, ...]:
        request = build_page_request(job, number, regions, settings)
        opinions = engine.hooks.find_tables(request=request)
        try:
            return tuple(map(_validate_opinion, opinions or ()))
        except (AttributeError, TypeError, ValueError) as error:
            cause = f"find_tables returned an invalid value: {describe_exception(error)}"
            raise ReadError(cause) from error

    key = engine.name, "find_tables", number, tuple(regions), settings
    return memoize_result(job, key, call_hook)


def build_page_request(
    job: Job, number: int, regions: Sequence[Box], settings: Mapping[str, Any] | None = None
) -> PageRequest:
    return PageRequest(
        path=job.source.path,
        page=number,
        password=job.source.password,
        regions=tuple(regions),
        languages=tuple(job.options.lang),
        table_settings=settings or {},
        render=partial(render_page, job.source, number),
    )


def validate_reading(reading: object, positions: bool) -> Reading:
    """Return a copy of `reading` that holds only built-in strings and finite boxes.

    Raises `ReadError` if it is invalid or contradicts the capability's `positions`.
    """
    if not isinstance(reading, Reading):
        raise ReadError(f"read_page returned {type(reading).__name__}, not a Reading")
    try:
        validated = Reading(
            words=_validate_words(list(reading.words)),
            lines=_validate_texts(reading.lines, "Reading.lines"),
            tables=[
                [_validate_texts(row, "a row of Reading.tables") for row in table]
                for table in reading.tables
            ],
        )
    except (TypeError, ValueError) as error:
        cause = f"read_page returned an invalid value: {describe_exception(error)}"
        raise ReadError(cause) from error
    has_words, has_rows = bool(validated.words), bool(validated.lines or validated.tables)
    if has_words != has_rows and has_words != positions:
        content = "words" if has_words else "no words"
        raise ReadError(f"read_page returned {content}, and its capability says {positions=}")
    return validated


def _validate_words(words: list[Word]) -> list[Word]:
    """Return `words` if all are valid as they are, which is tested at once, and else a copy."""
    if set(map(type, words)) == {Word}:
        texts, boxes = zip(*words, strict=True)
        if set(map(type, texts)) == {str} and set(map(type, boxes)) == {Box}:
            x0, top, x1, bottom = zip(*boxes, strict=True)
            if (
                set(map(type, x0)) == {float}
                and math.isfinite(sum(map(sum, (x0, top, x1, bottom))))
                and all(map(le, x0 + top, x1 + bottom, strict=True))
                and not _SURROGATE.search("".join(texts))
            ):
                return words
    return [Word(_validate_text(text), _validate_box(box)) for text, box in words]


def _validate_opinion(opinion: TableOpinion) -> TableOpinion:
    return TableOpinion(
        box=_validate_box(opinion.box),
        columns=_validate_coordinates(opinion.columns),
        rows=_validate_coordinates(opinion.rows),
        cells=tuple(map(_validate_box, opinion.cells)),
    )


def _validate_texts(texts: Iterable[object], name: str) -> list[str]:
    if isinstance(texts, str):
        raise TypeError(f"{name} must be a sequence of str, got str")
    return list(map(_validate_text, texts))


def _validate_text(text: object) -> str:
    if not isinstance(text, str):
        raise TypeError(f"a text must be str, got {type(text).__name__}")
    if text.isascii():
        return text
    # A broken ToUnicode map can yield a lone surrogate, which cannot be encoded.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _validate_box(edges: Sequence[float]) -> Box:
    x0, top, x1, bottom = edges
    if not math.isfinite(x0 + top + x1 + bottom):
        raise ValueError("a box must have finite coordinates")
    return Box(*map(float, (min(x0, x1), min(top, bottom), max(x0, x1), max(top, bottom))))


def _validate_coordinates(values: Iterable[float]) -> tuple[float, ...]:
    if not all(map(math.isfinite, coordinates := tuple(map(float, values)))):
        raise ValueError("columns and rows must be finite")
    return coordinates
