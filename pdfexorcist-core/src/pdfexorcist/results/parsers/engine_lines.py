"""Text lines of each engine, and the call of the user's parser on them."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from pdfexorcist.analysis.structure.text_lines import PositionedText
from pdfexorcist.consensus.engine_set import EngineSet
from pdfexorcist.consensus.outcome import PageOutcome
from pdfexorcist.model.errors import PdfexorcistError, UsageError, describe_exception
from pdfexorcist.model.grid import CellId, index_cells
from pdfexorcist.model.text import REPLACEMENT_CHARACTER, UNMAPPED_REASON
from pdfexorcist.results.parsers.builtin import PhraseLine

type EngineLines = dict[str, list[tuple[int, Sequence[PhraseLine]]]]
"""For each engine, its pages as `(page_no, lines)`."""

_SUPERSEDED_REASON = "the print contradicts the text layer"


def group_lines_by_engine_set(
    outcomes: Iterable[PageOutcome],
) -> list[tuple[EngineSet, EngineLines]]:
    """Return the lines of each engine, grouped by engine set: text and OCR vote separately."""
    engine_sets: dict[object, tuple[EngineSet, EngineLines]] = {}
    for outcome in outcomes:
        seen: set[CellId] = set()
        unread = _find_unread_phrases(outcome)
        for index, engine_readings in enumerate(outcome.readings):
            # Removing a phrase would shift the rest of its line, so it is kept and rejected.
            later_texts = (
                texts
                for readings in outcome.readings[index + 1 :]
                for texts in readings.texts.values()
            )
            rejections = {key: _SUPERSEDED_REASON for texts in later_texts for key in texts}
            rejections |= {**dict.fromkeys(unread, "no engine read it"), **outcome.rejections}
            _, engines = engine_sets.setdefault(
                engine_readings.engine_set.rule, (engine_readings.engine_set, {})
            )
            for engine, texts in engine_readings.texts.items():
                new_texts = {
                    k: text for k, text in {**unread, **texts}.items() if text and k not in seen
                }
                page = (outcome.report.number, _build_lines(outcome, new_texts, rejections))
                engines.setdefault(engine, []).append(page)
            seen.update(unread, *engine_readings.texts.values())
    return list(engine_sets.values())


def _find_unread_phrases(outcome: PageOutcome) -> dict[CellId, str]:
    """Return the phrases that no engine read. Omitting them would shift their lines undetected."""
    read_ids = {
        key
        for engine_readings in outcome.readings
        for texts in engine_readings.texts.values()
        for key in texts
    }
    cells = index_cells(outcome.grids)
    return {cell_id: cell.text for cell_id, cell in cells.items() if cell_id not in read_ids}


def _build_lines(
    outcome: PageOutcome, texts: Mapping[CellId, str], rejections: Mapping[CellId, str]
) -> list[PhraseLine]:
    lines: dict[tuple[int, int], list[tuple[float, str]]] = {}
    cells = (
        (grid, key, cell)
        for grid in outcome.grids
        for key, cell in grid.cells_by_id.items()
        if key in texts
    )
    for grid, key, cell in cells:
        upright = cell.box.rotate(-grid.turn)
        phrase = PositionedText(texts[key])
        phrase.page, phrase.box, phrase.width = outcome.report.number, cell.box, upright.width
        phrase.rejection = rejections.get(
            key, UNMAPPED_REASON if REPLACEMENT_CHARACTER in phrase else cell.ambiguity
        )
        # Rotation is about the origin, so x is negative for some turns.
        x = upright.x0 % (outcome.report.height if grid.turn % 2 else outcome.report.width)
        lines.setdefault((grid.id, cell.row), []).append((x if grid.turn else upright.x0, phrase))
    return list(lines.values())


def run_parser(
    parse: Callable[..., Iterable[Mapping[str, Any]]],
    engine: str,
    pages: Sequence[tuple[int, Sequence[PhraseLine]]],
) -> list[Mapping[str, Any]]:
    """Return the records that `parse` yields for one engine's `pages`; else raise `UsageError`."""
    try:
        records = list(_iterate_records(parse, pages))
    except PdfexorcistError:
        raise
    except Exception as error:
        raise UsageError(
            f"On the lines of {engine}, the parser raised {describe_exception(error)}.",
            "Correct the parser. `--debug` prints the traceback.",
        ) from error
    for record in records:
        if not isinstance(record, Mapping) or "value" not in record:
            raise UsageError(
                f"The parser yielded {record!r}.", "Yield dicts with the key columns and `value`."
            )
    return records


def _iterate_records(
    parse: Callable[..., Iterable[Mapping[str, Any]]],
    pages: Sequence[tuple[int, Sequence[PhraseLine]]],
) -> Iterator[Mapping[str, Any]]:
    try:
        inspect.signature(parse).bind(pages)
    except TypeError:
        for page in pages:
            yield from parse(*page)
    else:
        yield from parse(pages)
