"""The vote on where a table's header ends."""

from collections.abc import Iterator

import numpy as np

from pdfexorcist.analysis.structure.arbitration.candidates import Candidate
from pdfexorcist.analysis.structure.learned.neighbours import Array
from pdfexorcist.analysis.structure.learned.network import IS_HEADER
from pdfexorcist.analysis.structure.learned.prediction import Prediction

_MAX_HEADER_ROWS = 8
_MIN_HEADED_COLUMNS = 2
_MAX_LOGIT = 4.0
_STYLE_LOGIT = 2.5
"""The log-odds of a header that ends where bold type ends, or at the only ruling near the top."""
_BOLD_COLUMN = 5
"""The column of `PageGraph.geometry` that marks bold type."""
_VOTE_LOGIT = 1.5
"""The log-odds that a recogniser adds to the number of header rows that it proposes."""
_PLAIN_ROWS_LOGIT = -4.5
"""The log-odds of a second header row that neither subdivides the first nor gives units."""
_CUT_SPAN_LOGIT = -3.0
"""The log-odds of a header that ends in the middle of a cell."""


def score_header_rows(prediction: Prediction, candidate: Candidate) -> Array:
    """Return the probability that `candidate` has 0, 1, 2 and more header rows."""
    spans = candidate.spans
    limit = min(candidate.shape[0], _MAX_HEADER_ROWS)
    logits = _average_rows(prediction, candidate)
    logits[: candidate.repeated_row_count] = _MAX_LOGIT
    scores = np.concatenate([[0.0], np.cumsum(logits[:limit])])
    ends = np.arange(limit + 1)
    scores += _CUT_SPAN_LOGIT * ((spans[:, :1] < ends) & (ends <= spans[:, 1:2])).any(0)
    scores[2:] += _PLAIN_ROWS_LOGIT * _starts_with_plain_rows(prediction, candidate)
    scores[0] -= _STYLE_LOGIT * _has_words_above_numbers(prediction, candidate)
    for end in _find_style_breaks(prediction, candidate, limit):
        scores[end] += _STYLE_LOGIT
    for count in {each.source: each.header_rows for each in candidate.proposals}.values():
        scores[ends == count] += _VOTE_LOGIT
    odds: Array = np.exp(scores - scores.max())
    odds /= odds.sum()
    return odds


def _starts_with_plain_rows(prediction: Prediction, candidate: Candidate) -> bool:
    """Return whether the first two rows are full, have no spans, and the second has no units."""
    column_count, words = candidate.shape[1], prediction.page.words_by_index
    cells = [cell for cell in candidate.hypothesis.cells if cell.row < 2]
    return len(cells) == 2 * column_count and not any(
        words[cell.tokens[0]].text[0] in "([" for cell in cells[column_count:]
    )


def _has_words_above_numbers(prediction: Prediction, candidate: Candidate) -> bool:
    """Return whether several columns hold only numbers, apart from a word in the first row."""
    rows, columns = candidate.spans[candidate.node_cells[candidate.members]].T[0::2]
    is_text = ~prediction.graph.is_numeric[candidate.members].astype(bool)
    headed = set(columns[is_text & (rows == 0)]) & set(columns[rows > 0])
    return len(headed - set(columns[is_text & (rows > 0)])) >= _MIN_HEADED_COLUMNS


def _find_style_breaks(prediction: Prediction, candidate: Candidate, limit: int) -> Iterator[int]:
    """Yield the numbers of header rows, up to `limit`, that bold type and rulings indicate."""
    members, graph = candidate.members, prediction.graph
    rows = candidate.spans[candidate.node_cells[members], 0]
    counts = np.maximum(np.bincount(rows), 1)
    bold = np.bincount(rows, graph.geometry[members, _BOLD_COLUMN]) / counts
    if 0 < (end := int(np.argmin(bold > 0.9))) < limit and bold[end] < 0.1:
        yield end
    # A row is under a ruling if its words have another nearest ruling above than the row before.
    above = (np.bincount(rows, graph.rulings[members, 1]) / counts)[:limit]
    (ruled,) = np.nonzero(np.diff(above) > 1)
    if len(ruled) == 1 and ruled[0] < limit // 2:
        yield int(ruled[0]) + 1


def score_header_reach(prediction: Prediction, candidate: Candidate) -> Array:
    """Return for each cell the probability that no other header lies between it and the top."""
    logits, rows = _average_rows(prediction, candidate), candidate.spans[:, 0]
    has_columns = np.bincount(rows, minlength=len(logits)) > 1
    is_below_body = np.logical_or.accumulate(has_columns & (logits < 0))
    odds = np.where(has_columns & is_below_body & (logits > 0), np.tanh(logits / 2), 0)
    reach: Array = 1 - np.maximum.accumulate(odds)[rows]
    return reach


def _average_rows(prediction: Prediction, candidate: Candidate) -> Array:
    """Return the mean header logit of the words that start in each row."""
    members = candidate.members
    rows = candidate.spans[candidate.node_cells[members], 0]
    logits = prediction.node_logits[members, IS_HEADER].clip(-_MAX_LOGIT, _MAX_LOGIT)
    sums, counts = (np.bincount(rows, each, candidate.shape[0]) for each in (logits, None))
    means: Array = sums / np.maximum(counts, 1)
    return means
