"""Links from footnote marks in cells to the text of their footnotes."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from pdfexorcist.model.number_patterns import FOOTNOTE_MARK_CHARACTERS
from pdfexorcist.model.table_content import ContentCell, TableContent
from pdfexorcist.results.context.label_paths import LabelPath

_MARK = f"[{FOOTNOTE_MARK_CHARACTERS}]"
_MARK_RUN = re.compile(rf"{_MARK}+(?:[,˒⸴] ?{_MARK}+)*")
_DEFINITION = re.compile(
    rf"(?:^(?:(?i:notes?): ?)?|(?<=[.;,]) )(?P<mark>{_MARK}+)[ :.]*"
    r"|(?:^(?:(?i:notes?): ?)?|(?<=\.) (?=\())"
    r"(?P<plain>\(\w\w?\)|\[\w\w?\]|\d\d?[.)/]?|[a-z][.)]?) "
)
_PLAIN_REFERENCE = re.compile(r"(?<=[^\s(\[]) ?((?:[(\[](?:\d\d?|[a-z])[)\]] ?)+)$")
_POWER_BASE = re.compile(r"(?:[×x·] ?10|⁻)$")
_UNIT_BASE = re.compile(r"\b(?:[kcdm]?m|ft|in|[RrIχη])$")
_SINGLE_MARK = re.compile(r"\d+|\*+|†+|‡+|[^\W\d_]|[§¶]")


def link_footnotes(table: TableContent, paths: Mapping[int, LabelPath]) -> dict[ContentCell, str]:
    """Return the footnotes marked in each cell, its row's labels and its column's headers.

    Several footnotes are joined by " | ". A mark that has two different texts is not linked.
    """
    definitions = _index_unique(
        [d for note in table.text.footnotes for d in _split_definitions(note)]
    )
    if not definitions:
        return {}

    @cache
    def find_footnotes(*texts: str | None) -> list[str]:
        marks = (mark for text in texts if text for mark in _find_marks(text))
        return [definitions[mark] for mark in marks if mark in definitions]

    links = {}
    for cell in table.cells:
        notes = find_footnotes(cell.text)
        if not cell.is_header:
            notes = notes + find_footnotes(*paths[cell.row], *table.header_paths[cell.col])
        if notes:
            links[cell] = " | ".join(dict.fromkeys(notes))
    return links


def _find_marks(text: str) -> list[str]:
    runs = [
        match[0]
        for match in _MARK_RUN.finditer(text)
        if not _is_exponent(text[: match.start()], match[0])
    ]
    # After a digit, "12 (3)" is a count and its share.
    if (plain := _PLAIN_REFERENCE.search(text)) and not text[plain.start() - 1].isdigit():
        runs.append(plain[1])
    return [mark for run in runs for mark in _split_marks(run)]


def _is_exponent(preceding_text: str, run: str) -> bool:
    return run[0].isdigit() and bool(
        _POWER_BASE.search(preceding_text) or (run in "²³" and _UNIT_BASE.search(preceding_text))
    )


def _split_marks(run: str) -> list[str]:
    return _SINGLE_MARK.findall(unicodedata.normalize("NFKC", run).replace("∗", "*"))


def _split_definitions(note: str) -> list[tuple[str, str]]:
    """Return the (mark, text) of each footnote in the paragraph `note`."""
    matches = list(_DEFINITION.finditer(note))
    ends = [match.start() for match in matches[1:]] + [len(note)]
    return [
        (mark, text)
        for match, end in zip(matches, ends, strict=False)
        if (text := note[match.end() : end].strip(" ,;"))
        for mark in _split_marks(match["mark"] or match["plain"])
    ]


def _index_unique(definitions: list[tuple[str, str]]) -> dict[str, str]:
    texts: dict[str, set[str]] = defaultdict(set)
    for mark, text in definitions:
        texts[mark].add(text)
    return {mark: found.pop() for mark, found in texts.items() if len(found) == 1}


def remove_trailing_marks(label: str) -> str:
    """Return `label` without a trailing colon and footnote marks. An exponent, as in m², stays."""
    label = label.rstrip(" :：")
    marks = re.search(rf" ?(?:{_MARK_RUN.pattern})$", label)
    if marks is None or not marks.start() or _is_exponent(label[: marks.start()], marks[0].strip()):
        return label
    return label[: marks.start()].rstrip(" :：")
