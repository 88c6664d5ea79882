"""Column edges from vertical rulings and aligned gaps, and assignment of phrases to columns."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby, pairwise

from pdfexorcist.analysis.structure.alignment.grid.builder import CellCandidate, GridBuilder
from pdfexorcist.analysis.structure.alignment.grid.separators import find_column_separators
from pdfexorcist.analysis.structure.phrases import Phrase, TextLine, Word, compute_separation
from pdfexorcist.model.text_patterns import is_data_number


def find_columns(
    builder: GridBuilder, lines: list[TextLine], explicit_edges: Sequence[float] = ()
) -> list[list[CellCandidate]]:
    """Set the column edges of `builder`, and return the cell candidates of each line.

    With `explicit_edges`, each word is assigned to the column that contains its centre.
    """
    box = builder.box
    if explicit_edges:
        inner = ruling_xs = [x for x in explicit_edges if box.x0 < x < box.x1]
        split_lines = [_split_by_centres(line, inner) for line in lines]
    else:
        ruling_xs = _find_ruled_edges(builder, lines)
        inner = sorted(ruling_xs + find_column_separators(builder, lines, ruling_xs))
        starts = [phrase.x0 for line in lines for phrase in line.phrases[1:]]
        split_lines = [_split_line(builder, line, inner, starts) for line in lines]
        inner = _remove_empty_columns(inner, ruling_xs, split_lines)
    builder.xs = [box.x0, *inner, box.x1]
    builder.ruled_edges = {i for i, x in enumerate(builder.xs) if x in ruling_xs}
    builder.text_extents = _compute_text_extents(
        builder.xs, [phrase for phrases in split_lines for phrase in phrases]
    )
    return [
        _assign_columns(builder, line_index, phrases)
        for line_index, phrases in enumerate(split_lines)
    ]


def _find_ruled_edges(builder: GridBuilder, lines: list[TextLine]) -> list[float]:
    """Return the x of each vertical ruling that has text on both sides."""
    left, right = min(line.x0 for line in lines), max(line.x1 for line in lines)
    groups: list[list[float]] = []
    for ruling in builder.vertical_rulings.find_in_range(left + 1, right - 1):
        crossed_lines = [line for line in lines if ruling.start < line.centre_y < ruling.end]
        crossed_word_count = sum(
            any(
                w.x0 + 0.5 * w.size < ruling.position < w.x1 - 0.5 * w.size
                for p in line.phrases
                if p.x0 < ruling.position < p.x1
                for w in p.words
            )
            for line in crossed_lines
        )
        if (
            ruling.thickness
            and crossed_lines
            and crossed_word_count <= 0.5 * len(crossed_lines)
            and ruling.length > builder.em
        ):
            if groups and ruling.position - groups[-1][-1] < 0.45 * builder.em:
                groups[-1].append(ruling.position)
            else:
                groups.append([ruling.position])
    return [sum(group) / len(group) for group in groups]


def _split_by_centres(line: TextLine, edges: list[float]) -> list[Phrase]:
    columns = groupby(line.words, key=lambda word: bisect_right(edges, word.centre_x))
    return [Phrase(list(words)) for _, words in columns]


def _split_line(
    builder: GridBuilder, line: TextLine, edges: list[float], starts: list[float]
) -> list[Phrase]:
    """Split `line` at the `edges` that fall between words, except within continuous text."""

    def is_boundary(last: Word, word: Word, phrase: Phrase) -> bool:
        if last.turn or word.turn:
            return word is phrase.words[0]
        in_different_columns = bisect_right(edges, last.centre_x) != bisect_right(
            edges, word.centre_x
        )
        if word is phrase.words[0]:
            return in_different_columns or bool(
                builder.vertical_rulings.find_crossing(last.x1 - 1, word.x0 + 1, word.centre_y)
            )
        if not (in_different_columns and any(last.x1 - 1 < x < word.x0 + 1 for x in edges)):
            return False
        if word.text == "%" and word.x0 - last.x1 > 0.6 * word.size:
            return sum(abs(x - word.x0) < 1 for x in starts) > 1  # unit column
        after_long_label = (
            word is phrase.words[-1] and last.text[-1].isalpha() and line.number_count > 0
        )
        return compute_separation(last, word) > -0.6 or (
            after_long_label and is_data_number(word.text)
        )

    groups: list[list[Word]] = []
    for phrase in line.phrases:
        for word in phrase.words:
            if not groups or is_boundary(groups[-1][-1], word, phrase):
                groups.append([])
            groups[-1].append(word)
    return [Phrase(group) for group in groups]


def _remove_empty_columns(
    edges: list[float], ruling_xs: list[float], split_lines: list[list[Phrase]]
) -> list[float]:
    """Return `edges` without those that bound a column containing no whole phrase."""
    used = set()
    for phrase in (p for phrases in split_lines for p in phrases):
        overhang = 0.5 * phrase.size
        if bisect_right(edges, phrase.x0 + overhang) >= bisect_right(edges, phrase.x1 - overhang):
            used.add(bisect_right(edges, phrase.centre_x))
    kept: list[float] = []
    for index, x in enumerate(edges):
        if index in used:
            kept.append(x)
        elif kept and x in ruling_xs and kept[-1] not in ruling_xs:
            kept[-1] = x
    return kept if len(edges) in used else kept[:-1]


def _compute_text_extents(xs: list[float], phrases: list[Phrase]) -> list[tuple[float, float]]:
    inside: list[list[Phrase]] = [[] for _ in xs[1:]]
    for phrase in phrases:
        col = _find_column(xs, phrase.centre_x)
        if phrase.x0 > xs[col] - 0.3 * phrase.size and phrase.x1 < xs[col + 1] + 0.3 * phrase.size:
            inside[col].append(phrase)
    return [
        (min(p.x0 for p in group), max(p.x1 for p in group)) if group else edges
        for group, edges in zip(inside, pairwise(xs), strict=True)
    ]


def _find_column(xs: list[float], x: float) -> int:
    return bisect_right(xs, x, 1, len(xs) - 1) - 1


def _assign_columns(builder: GridBuilder, line: int, phrases: list[Phrase]) -> list[CellCandidate]:
    """Create a cell candidate for each phrase, spanning the columns whose text it overlaps."""
    cells: list[CellCandidate] = []
    centre_columns = [_find_column(builder.xs, phrase.centre_x) for phrase in phrases]
    for index, (phrase, centre_column) in enumerate(zip(phrases, centre_columns, strict=True)):
        first = last = centre_column
        min_col = cells[-1].last_col + 1 if cells else 0
        max_col = (
            centre_columns[index + 1] - 1 if index + 1 < len(centre_columns) else builder.n_cols - 1
        )
        while first > min_col and _extends_past_edge(
            builder, phrase, first, builder.text_extents[first - 1][1] - phrase.x0
        ):
            first -= 1
        while last < max_col and _extends_past_edge(
            builder, phrase, last + 1, phrase.x1 - builder.text_extents[last + 1][0]
        ):
            last += 1
        if first < min_col:
            cells[-1].parts = [Phrase(cells[-1].parts[0].words + phrase.words)]
        else:
            cells.append(CellCandidate([phrase], line, line, first, last))
    return cells


def _extends_past_edge(builder: GridBuilder, phrase: Phrase, edge: int, overlap: float) -> bool:
    x = builder.xs[edge]
    if edge in builder.ruled_edges:
        return phrase.x0 + 2 < x < phrase.x1 - 2 and not builder.has_vertical_ruling(
            edge, phrase.centre_y
        )
    return overlap > 0
