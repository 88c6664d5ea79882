"""Parsing of a model's HTML or Markdown tables into rows of texts."""

import re
from collections.abc import Container
from html.parser import HTMLParser

from pdfexorcist.model.characters import TO_SUBSCRIPT, TO_SUPERSCRIPT
from pdfexorcist.model.errors import ReadError
from pdfexorcist.vlm.latex import convert_inline_math, convert_latex

type Table = list[list[str]]

MAX_COLUMN_COUNT = 200
MAX_CYCLE_ROW_COUNT = 8
"""The longest run of rows whose repetition is detected."""
MAX_REPEAT_COUNT = 8
_REPEATED_TEXT = re.compile(r"([^\W_].{0,40}?)\1{24}")
_BLOCK_ELEMENT = re.compile(r"<(?:table|div|p|h[1-6]|ul|ol)\b", re.IGNORECASE)
_CODE_FENCE = re.compile(r"^```\w*$", re.MULTILINE)
_BREAKS = frozenset({"br", "p", "div", "li", "td", "th", "tr"})
_STRIKES = frozenset({"del", "s", "strike"})


def read_tables(html: str, *, skip_labels: Container[str] = ()) -> list[Table]:
    """Return each table's rows, with "" where a span covers. A row that lacks cells stays short.

    `html` may also hold Markdown tables. Tables in a block whose `data-label` is among
    `skip_labels` are omitted. Raises `ReadError` if the answer is truncated inside a table,
    repeats itself, or is plain text.
    """
    parser = _parse_html(html)
    if not parser.tables:
        parser = _parse_html(_render_markdown(html))
    if not (parser.tables or _BLOCK_ELEMENT.search(html)):
        raise ReadError("The answer is neither HTML nor a Markdown table.")
    if parser.depth:
        raise ReadError("The answer breaks off inside a table.")
    if any(map(_has_repetition, parser.tables)):
        raise _make_repetition_error()
    return [
        table
        for table, label in zip(parser.tables, parser.labels, strict=True)
        if label not in skip_labels and any(map(any, table))
    ]


def _parse_html(html: str) -> _TableParser:
    parser = _TableParser()
    parser.feed(html)
    parser.close()
    return parser


def _render_markdown(text: str) -> str:
    """Backslashes and single asterisks stay, because they are LaTeX and footnote markers."""
    from markdown_it import MarkdownIt

    text = re.sub(
        r"(?<![\w*])\*\*([^\s*|][^*|\n]*?)\*\*(?![\w*])", r"\1", _CODE_FENCE.sub("", text)
    )
    # Block tags would make the table that follows them raw HTML.
    text = re.sub(r"</?(?:div|p)\b[^>]*>", "\n\n\\g<0>\n\n", text)
    rules = ["table", "html_block", "html_inline", "entity", "strikethrough"]
    return str(MarkdownIt("zero", {"html": True}).enable(rules).render(text))


def _make_repetition_error() -> ReadError:
    return ReadError("The model entered a loop and repeats itself.")


def _has_repetition(table: Table) -> bool:
    rows = [row for row in table if any(row)]
    for period in range(1, MAX_CYCLE_ROW_COUNT + 1):
        run_length = 0
        for row, later in zip(rows, rows[period:], strict=False):
            run_length = run_length + 1 if row == later else 0
            if run_length >= period * MAX_REPEAT_COUNT:
                return True
    return any(_REPEATED_TEXT.search(text) for row in rows for text in row)


def _parse_span(attributes: list[tuple[str, str | None]], name: str) -> int:
    value = (dict(attributes).get(name) or "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1


class _TableParser(HTMLParser):
    """A table inside a cell becomes that cell's text."""

    def __init__(self) -> None:
        super().__init__()
        self.tables: list[Table] = []
        self.labels: list[str] = []
        self.depth = 0
        self._label = ""
        self._covered: dict[int, int] = {}  # for each column, the last row that a span reaches
        self._cell: list[str] | None = None
        self._column = 0
        self._styles: set[str] = set()
        self._in_row = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._label = dict(attrs).get("data-label") or self._label
        if tag == "table":
            self.depth += 1
            if self.depth == 1:
                self.tables.append([])
                self.labels.append(self._label)
                self._covered = {}
        elif self.depth == 1 and tag == "tr":
            self._start_row()
        elif self.depth == 1 and tag in ("td", "th"):
            self._start_cell(_parse_span(attrs, "rowspan"), _parse_span(attrs, "colspan"))
        elif tag in _BREAKS:
            self.handle_data(" ")
        else:
            self._styles.add(tag)

    def handle_endtag(self, tag: str) -> None:
        self._styles.discard(tag)
        if self.depth == 1 and tag in ("td", "th"):
            self._end_cell()
        elif self.depth == 1 and tag in ("tr", "table"):
            self._end_row()
        elif tag in _BREAKS:
            self.handle_data(" ")
        if tag == "table" and self.depth:
            self.depth -= 1

    def handle_data(self, data: str) -> None:
        if self._cell is None:
            return
        if "math" in self._styles:
            data = convert_latex(data)
        if self._styles & {"sup", "sub"}:
            data = data.translate(TO_SUPERSCRIPT if "sup" in self._styles else TO_SUBSCRIPT)
        if self._styles & _STRIKES:  # so that it never agrees with the plain value
            data = re.sub(r"\S", "\\g<0>\u0336", data)
        self._cell.append(data)

    def _start_row(self) -> None:
        self._end_row()
        self.tables[-1].append([])
        self._in_row = True

    def _end_row(self) -> None:
        self._end_cell()
        if self._in_row:
            self._skip_covered()
        self._in_row = False

    def _start_cell(self, rows: int, columns: int) -> None:
        self._end_cell()
        if not self._in_row:
            self._start_row()
        row = self._skip_covered()
        if len(row) + columns > MAX_COLUMN_COUNT:
            raise _make_repetition_error()
        self._cell, self._column, self._styles = [], len(row), set()
        for _ in range(columns):
            self._covered[len(row)] = len(self.tables[-1]) + rows - 1
            row.append("")

    def _end_cell(self) -> None:
        if self._cell is not None:
            text = convert_inline_math("".join(self._cell).strip())
            self.tables[-1][-1][self._column] = " ".join(text.split())
            self._cell = None

    def _skip_covered(self) -> list[str]:
        table = self.tables[-1]
        while self._covered.get(len(table[-1]), 0) >= len(table):
            table[-1].append("")
        return table[-1]
