"""Cell fonts, line breaks, column widths and row heights."""

import re
from bisect import bisect_left
from dataclasses import dataclass, field
from itertools import accumulate

from .content import Cell
from .drawing import WHITE, Font
from .paragraphs import measure_longest_line, measure_longest_word, wrap_text
from .table_decoration import Decorator

MIN_FONT_SIZE = 4.5
SUPERSCRIPT_SCALE = 0.65
ROTATED_HEADER_HEIGHT_EM = 11
TIGHT_PADDING_EM = 0.16
VALUE_PARTS = re.compile(r"([\d.,]+) ([(±\[].*)")
# The part of a value to the left of its alignment point.
ALIGNED_PARTS = {"decimal": re.compile(r"\D*[\d,]*\d|.*"), "digits": re.compile(r".*\d|.*")}


@dataclass(slots=True)
class CellBox:
    """A cell with its font and measurements in points."""

    cell: Cell
    font: Font
    alignment: str
    is_rotated: bool = False
    indent: float = 0.0
    reserved_width: float = 0.0  # For the prefix and the superscript.
    tail: str = ""  # The second part of a value, if the parts are aligned separately.
    padding: float = 0.0
    overhang: float = 0.0  # Width to the right of the alignment point.
    min_width: float = 0.0
    preferred_width: float = 0.0
    height: float = 0.0
    lines: list = field(default_factory=list)
    runs: list = field(default_factory=list)


class TableGeometry:
    def __init__(self, rng, table, style):
        self.rng, self.table, self.style = rng, table, style
        self.columns = table.plan.columns
        self.font = style.font
        self.alignments = [self.choose_alignment(col) for col in range(len(self.columns))]
        self.valigns = [
            rng.choice([0, 0.5, 1])
            if style.has_mixed_valign
            else style.number_valign
            if column.is_numeric
            else style.body_valign
            for column in self.columns
        ]
        self.font_scales = [
            rng.choice([1, 1, 0.8, 0.9]) if style.has_mixed_fonts else 1 for _ in self.columns
        ]

    def choose_alignment(self, col):
        style, column = self.style, self.columns[col]
        if column.alignment:
            return column.alignment
        if column.is_numeric:
            if column.can_wrap:
                return "center"
            is_paired = any(other.is_attached for other in self.columns[col : col + 2])
            if is_paired or (column.currency and style.number_alignment != "digits"):
                return "right"
            return style.number_alignment
        if col == 0:
            return style.stub_alignment
        if style.text_alignment == "mixed":
            return self.rng.choice(["left", "center"])
        return style.text_alignment

    def choose_cell_alignment(self, cell):
        style, alignment = self.style, self.alignments[cell.col]
        if cell.role == "title":
            return style.span_alignment
        if cell.role == "section":
            return style.section_alignment
        if cell.role == "note" or "\t" in cell.text or cell.indent_level:
            return "left"
        if cell.role == "total" and not self.columns[cell.col].is_numeric:
            return "right" if style.has_right_aligned_totals else alignment
        if cell.col_span > 1:
            return style.span_alignment if cell.role == "header" else "center"
        if cell.role != "header":
            return alignment
        if style.header_alignment != "body" and (cell.col or style.is_closed):
            return style.header_alignment
        if alignment in ("right", *ALIGNED_PARTS):
            return "center" if style.number_inset else "right"
        return "left" if alignment == "justify" else alignment

    def create_fonts(self):
        style, font = self.style, self.font
        bold = font.derive_font(is_bold=True)
        header = font.derive_font(style.header_scale, is_bold=style.has_bold_header)
        if style.has_dark_header:
            header = header.derive_font(color=WHITE)
        section = {"bold": bold, "italic": font.derive_font(is_italic=True)}
        return {
            "title": header.derive_font(style.title_scale),
            "header": header, "bold": bold, "note": font.derive_font(0.9),
            "section": section.get(style.section_emphasis, font),
            "parent": section.get(style.section_emphasis, font),
            "total": bold if style.has_bold_totals else font,
        }  # fmt: skip

    def measure_cell(self, cell, fonts):
        style, column, size = self.style, self.columns[cell.col], self.font.size
        font = fonts.get(cell.role, self.font)
        if font is self.font and (
            (style.has_bold_stub and cell.col == 0) or self.rng.random() < style.emphasis_rate
        ):
            font = fonts["bold"]
        if cell.role == "body" and self.font_scales[cell.col] != 1:
            font = font.derive_font(self.font_scales[cell.col])
        is_negative = column.is_numeric and cell.text[0] in "-(" and cell.text[1:2].isdigit()
        is_flush = style.has_flush_minus and cell.role != "header"
        if is_flush and is_negative and cell.col_span == 1 and not cell.prefix:
            cell.prefix, cell.text = "-", cell.text[1:].rstrip(")")
        box = CellBox(cell, font, self.choose_cell_alignment(cell))
        box.indent = cell.indent_level * style.indent_em * size
        if cell.prefix:
            box.reserved_width += font.measure_text(cell.prefix + " ")
        if style.has_stacked_errors and column.is_numeric and cell.role == "body":
            cell.superscript = f"+{self.rng.random():.2f}"
            cell.subscript = f"–{self.rng.random():.2f}"
        if cell.superscript:
            box.reserved_width += font.measure_text(cell.superscript) * SUPERSCRIPT_SCALE
        box.is_rotated = (
            self.table.plan.has_rotated_header and not style.is_line_printer
            and cell.role == "header" and cell.col_span == 1 and cell.text == column.heading
            and column.is_numeric
        )  # fmt: skip
        height = ROTATED_HEADER_HEIGHT_EM * size
        if style.has_rotated_groups and cell.role == "group" and not cell.col and cell.row_span > 2:
            height = cell.row_span * style.leading_em * size - size / 2
            box.is_rotated = measure_longest_word(cell.text, font) < height
        if box.is_rotated:
            box.lines = wrap_text(cell.text, font, height)
            box.min_width = box.preferred_width = len(box.lines) * style.leading_em * font.size
            box.height = max(font.measure_text(line.text) for line in box.lines) + size / 2
            return box
        natural = minimum = measure_longest_line(cell.text, font)
        parts = VALUE_PARTS.fullmatch(cell.text) if style.aligns_value_parts else None
        if parts and parts[2][0] != "±" and not style.is_closed:
            parts = None  # Without rulings, separately aligned brackets are a column of their own.
        if parts and column.is_numeric and cell.role != "header" and cell.col_span == 1:
            box.alignment, box.tail = "decimal", parts[2]
            box.overhang = font.measure_text("  " + box.tail)
            natural = minimum = natural + font.measure_text(" ")
        elif "\n" in cell.text and box.alignment in ALIGNED_PARTS:
            box.alignment = "center"
        elif box.alignment in ALIGNED_PARTS:
            aligned = ALIGNED_PARTS[box.alignment].match(cell.text).group()
            box.overhang = natural - font.measure_text(aligned)
        elif column.can_wrap or cell.role in ("title", "header", "section", "note"):
            is_heading = cell.role == "header"
            limit = size * (style.header_width_em if is_heading else style.wrap_width_em)
            if style.breaks_words and is_heading and " " not in cell.text and len(cell.text) > 7:
                cell.text = (
                    f"{cell.text[:-3]}\n{cell.text[-3:]}" if "\n" not in cell.text else cell.text
                )
            minimum = measure_longest_word(cell.text, font)
            minimum = max(minimum, min(natural / 5, 14 * size))
            natural = max(minimum, min(natural, limit * cell.col_span))
        if cell.nested_table:
            minimum = max(minimum, cell.nested_table.width + 1)
            natural = max(natural, minimum)
        box.min_width = minimum + box.indent + box.reserved_width
        box.preferred_width = natural + box.indent + box.reserved_width
        return box

    def measure_columns(self):
        """Return the minimum and preferred column widths, padding included."""
        fonts, count = self.create_fonts(), len(self.columns)
        self.boxes = [self.measure_cell(cell, fonts) for cell in self.table.cells]
        self.padding = self.style.column_gap_em * self.font.size / 2
        self.overhangs, self.value_widths = [0.0] * count, [0.0] * count
        for box in self.boxes:
            self.overhangs[box.cell.col] = max(self.overhangs[box.cell.col], box.overhang)
        minimum, preferred = [self.font.size] * count, [self.font.size] * count
        for box in sorted(self.boxes, key=lambda box: box.cell.col_span):
            col, span = box.cell.col, box.cell.col_span
            box.padding = self.padding
            if box.cell.role == "header" and self.style.has_tight_header:
                box.padding = min(self.padding, TIGHT_PADDING_EM * self.font.size)
            extra = self.overhangs[col] - box.overhang if box.alignment in ALIGNED_PARTS else 0
            if span == 1 and box.cell.role != "header":
                self.value_widths[col] = max(self.value_widths[col], box.preferred_width + extra)
            for widths, width in ((minimum, box.min_width), (preferred, box.preferred_width)):
                deficit = width + extra + 2 * box.padding - sum(widths[col : col + span])
                if deficit > 0:
                    for index in range(col, col + span):
                        widths[index] += deficit / span
        return minimum, [max(pair) for pair in zip(minimum, preferred, strict=True)]

    def fit_columns(self, max_width):
        """Set the column edges `xs`. Return False if no legible font size fits `max_width`."""
        style = self.style
        minimum, widths = self.measure_columns()
        required = 0.75 * sum(minimum) + 0.25 * min(sum(widths), 1.6 * sum(minimum))
        if required > max_width:
            self.font = self.font.derive_font(max_width / required)
            if self.font.size < max(MIN_FONT_SIZE, 0.6 * style.font.size):
                return False
            minimum, widths = self.measure_columns()
        numeric = [
            col for col, column in enumerate(self.columns)
            if column.is_numeric and not column.is_attached
        ]  # fmt: skip
        if sum(widths) > max_width:
            share = max(0, max_width - sum(minimum)) / max(0.01, sum(widths) - sum(minimum))
            widths = [low + (high - low) * share for low, high in zip(minimum, widths, strict=True)]
        elif style.has_equal_columns and numeric:
            widest = max(widths[col] for col in numeric)
            equal = [widest if col in numeric else width for col, width in enumerate(widths)]
            widths = equal if sum(equal) <= max_width else widths
        if style.stretch != "none" and sum(widths) < max_width:
            weights = [
                0 if column.is_attached else {
                    "even": 1, "proportional": widths[col], "random": self.rng.random() ** 2,
                    "stub": 3 * len(widths) if col == self.table.plan.stub_count - 1 else 1,
                }[style.stretch]
                for col, column in enumerate(self.columns)
            ]  # fmt: skip
            slack = min(max_width - sum(widths), 3 * sum(widths)) / sum(weights)
            widths = [width + slack * weight for width, weight in zip(widths, weights, strict=True)]
        self.pitch = self.font.measure_text(" ")
        if style.is_line_printer:
            widths = [-(-(width - 0.01) // self.pitch) * self.pitch for width in widths]
        self.xs = [0.0, *accumulate(widths)]
        return self.xs[-1] < max_width + 12

    def get_text_width(self, box):
        outer = self.xs[box.cell.col + box.cell.col_span] - self.xs[box.cell.col]
        return outer - 2 * box.padding - box.indent

    def fit_rows(self, max_height):
        """Set the row edges `ys`, without the rows below `max_height`. Return False if too few."""
        style, table, size = self.style, self.table, self.font.size
        roles = table.row_roles
        gaps = [
            size * (style.row_gap_em + style.header_padding_em * (role in ("title", "header")))
            + size * self.rng.random() * style.has_uneven_rows
            for role in roles
        ]  # fmt: skip
        heights = [style.leading_em * size + gap for gap in gaps]
        for box in sorted(self.boxes, key=lambda box: box.cell.row_span):
            cell = box.cell
            if not box.is_rotated:
                is_hanging = box.alignment == "left" and cell.col == 0 and cell.role != "header"
                hanging = style.hanging_indent_em * size * is_hanging
                width = self.get_text_width(box) - box.reserved_width
                box.lines = wrap_text(cell.text, box.font, width, hanging, 0, style.can_hyphenate)
                box.height = len(box.lines) * style.leading_em * box.font.size
                box.height += self.get_paragraph_gap(cell) * cell.text.count("\n")
            if cell.nested_table:
                box.height += cell.nested_table.height + size
            rows = range(cell.row, cell.row + cell.row_span)
            deficit = box.height + gaps[cell.row] - sum(heights[row] for row in rows)
            if deficit > 0:
                heights[rows[-1]] += deficit
        self.decorator = Decorator(self)
        # Space above the text of each row, for blank lines and for rulings drawn as text.
        self.spaces = [self.decorator.get_text_rule_height(row) for row in range(len(roles))]
        for row in table.group_starts:
            if row > table.header_row_count and not style.is_closed:
                self.spaces[row] += style.group_gap_em * size
        if 0 < table.header_row_count < len(roles):
            self.spaces[table.header_row_count] += style.header_gap_em * size
        self.gaps = gaps
        self.ys = [0.0, *accumulate(map(sum, zip(heights, self.spaces, strict=True)))]
        row_count = bisect_left(self.ys, max_height - size * style.is_line_printer) - 1
        while any(
            box.cell.row < row_count < box.cell.row + box.cell.row_span for box in self.boxes
        ) or (0 < row_count < len(roles) and roles[row_count - 1] == "section"):
            row_count -= 1
        self.ys = self.ys[: row_count + 1]
        self.boxes = [box for box in self.boxes if box.cell.row < row_count]
        rows = {box.cell.row for box in self.boxes if box.cell.role not in ("title", "note")}
        return len(rows) >= 2 and "body" in roles[:row_count]

    def get_paragraph_gap(self, cell):
        is_open_heading = cell.role == "header" and not self.style.is_closed
        return 0 if is_open_heading else self.style.paragraph_gap_em * self.font.size
