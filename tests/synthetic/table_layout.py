"""Text positions, drawing order and labels of a table."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from .drawing import Block, Run, get_bounding_box, sort_by_line
from .inline_styles import embolden_run
from .paragraphs import create_runs, wrap_text
from .table_geometry import ALIGNED_PARTS, SUPERSCRIPT_SCALE, TableGeometry


class TableLayout(TableGeometry):
    def position_cell(self, box):
        style, cell, font = self.style, box.cell, box.font
        left, width = self.xs[cell.col] + box.padding + box.indent, self.get_text_width(box)
        if not box.is_rotated and box.padding < self.padding:
            # A heading uses the padding only as far as it must.
            used = max(font.measure_text(line.text) for line in box.lines) + box.reserved_width
            inset = max(0, min(self.padding - box.padding, (width - used) / 2))
            left, width = left + inset, width - 2 * inset
        left += box.padding * (2 * style.left_gap_share - 1) * (not style.has_tight_header)
        row_gap = self.gaps[cell.row]
        top = self.ys[cell.row] + self.spaces[cell.row] + row_gap * style.top_gap_share
        bottom = self.ys[cell.row + cell.row_span] - row_gap * (1 - style.top_gap_share)
        leading = style.leading_em * font.size
        if box.is_rotated:
            x = left + (width - box.min_width) / 2 + leading / 2 + 0.3 * font.size
            cell.superscript = cell.subscript = ""
            bottom -= (
                (bottom - top - box.height)
                / 2
                * (1 if cell.role == "group" else style.rotated_heading_rise)
            )
            box.runs = [
                Run(x + index * leading, bottom - font.size / 4, line.text, font, True)
                for index, line in enumerate(box.lines)
            ]
            return
        valign = self.valigns[cell.col]
        if cell.role == "header":
            valign = style.header_valign if cell.col else style.stub_heading_valign
        elif cell.row_span > 1:
            valign = style.group_valign
        top += (bottom - top - box.height) * valign
        top += self.rng.uniform(-1, 1) * style.jitter_em * font.size
        if cell.prefix:
            box.runs += create_runs(
                wrap_text(cell.prefix, font, width), font, left, top, 0, leading
            )
        alignment = box.alignment
        is_value = cell.role != "header" and self.columns[cell.col].is_numeric
        if alignment in ALIGNED_PARTS or (alignment == "right" and is_value):
            if not cell.prefix and not self.columns[cell.col].currency:
                width -= max(0, width - self.value_widths[cell.col]) * style.number_inset
            if alignment in ALIGNED_PARTS:
                width -= self.overhangs[cell.col] - box.overhang
            alignment = "right"
        mark_font = font.derive_font(SUPERSCRIPT_SCALE) if cell.superscript else font
        width -= mark_font.measure_text(cell.superscript)
        gap = self.get_paragraph_gap(cell)
        box.runs += create_runs(box.lines, font, left, top, width, leading, alignment, gap)
        if cell.nested_table:
            self.position_nested_table(box, left)
        if box.tail and len(box.lines) == 1:
            run = box.runs[-1]
            run.text = run.text.removesuffix(box.tail).rstrip()
            run.x -= font.measure_text(" ")
            tail_x = run.x + font.measure_text(run.text + "  ")
            if box.tail[0] != "±":
                tail_x += self.overhangs[cell.col] - box.overhang
            box.runs.append(Run(tail_x, run.baseline, box.tail, font))
        elif style.has_bold_first_lines and cell.role == "body" and len(box.runs) > 1:
            embolden_run(box.runs[0])
        if style.is_line_printer:
            for run in box.runs:
                run.x = self.padding + (run.x - self.padding + 0.01) // self.pitch * self.pitch
        if cell.superscript:
            last = box.runs[-1]
            baseline = last.baseline - 0.33 * font.size
            # Stacked scripts after a small gap are words of their own.
            gap = self.style.script_gap_em * font.size * bool(cell.subscript)
            x, is_script = last.box[2] + gap, not gap
            box.runs.append(Run(x, baseline, cell.superscript, mark_font, False, is_script))
            if cell.subscript:
                baseline = last.baseline + 0.22 * font.size
                box.runs.append(Run(x, baseline, cell.subscript, mark_font, False, is_script))

    def position_nested_table(self, box, left):
        """Position the nested table after a random line of the cell's text."""
        size, nested = box.font.size, box.cell.nested_table
        baseline = self.rng.choice([box.runs[-1], self.rng.choice(box.runs)]).baseline
        for run in box.runs:
            run.baseline += (nested.height + size) * (run.baseline > baseline)
        self.nested.add_block(nested, left, baseline + 0.7 * size)

    def offset_header(self):
        """Shift the column headings sideways, as in a report template that is positioned by eye."""
        offset = self.style.header_offset_em * self.font.size
        headings = [box for box in self.boxes if box.cell.role == "header"]
        if offset and headings:
            left, _, right, _ = get_bounding_box([run for box in headings for run in box.runs])
            limit = min(high - low for low, high in pairwise(self.xs)) / 4
            offset = max(-left, -limit, min(offset, limit, self.xs[-1] - right))
            for run in (run for box in headings for run in box.runs):
                run.x += offset

    def interlock_columns(self):
        """Close each gutter until two cells of one row are near, though the columns overlap."""
        size = self.font.size
        extents = [get_bounding_box(box.runs) for box in self.boxes]
        for col in range(1, len(self.columns)):
            rights, lefts = {}, {}
            for box, (x0, _, x1, _) in zip(self.boxes, extents, strict=True):
                for row in range(box.cell.row, box.cell.row + box.cell.row_span):
                    if box.cell.col < col:
                        rights[row] = max(rights.get(row, 0), x1)
                    else:
                        lefts[row] = min(lefts.get(row, x0), x0)
            gaps = [lefts[row] - rights[row] for row in lefts.keys() & rights.keys()]
            narrowest = min(self.xs[col] - self.xs[col - 1], self.xs[col + 1] - self.xs[col])
            shift = min(min(gaps, default=0) - max(0.6 * size, self.padding), narrowest / 2)
            is_crossed = any(
                box.cell.col < col < box.cell.col + box.cell.col_span and box.cell.role != "section"
                for box in self.boxes
            )
            if shift <= 0 or is_crossed:
                continue
            self.xs[col:] = [x - shift for x in self.xs[col:]]
            for box, extent in zip(self.boxes, extents, strict=True):
                if box.cell.col >= col:
                    extent[0], extent[2] = extent[0] - shift, extent[2] - shift
                    for run in box.runs:
                        run.x -= shift
        self.xs[-1] = max(self.xs[-1], *(extent[2] for extent in extents))

    def order_runs(self):
        header_rows, stubs = self.table.header_row_count, self.table.plan.stub_count
        bands = [self.rng.random() for _ in self.ys]
        get_key = {
            "columns": lambda cell: (cell.col, cell.row),
            "stub_first": lambda cell: (cell.row >= header_rows, cell.col >= stubs, cell.row),
            "bands": lambda cell: (cell.row, bands[cell.col % len(bands)]),
            "shuffled": lambda cell: (bands[cell.row // 3], cell.row, cell.col),
        }.get(self.style.order, lambda cell: (cell.row, cell.col))
        boxes = sorted(self.boxes, key=lambda box: get_key(box.cell))
        if self.style.order == "cells" and self.rng.flip_coin(0.08):
            # Spreadsheets draw merged cells last.
            boxes.sort(key=lambda box: box.cell.row_span * box.cell.col_span > 1)
        return [run for box in boxes for run in box.runs]

    def label_cell(self, box):
        cell, style = box.cell, self.style
        extent = get_bounding_box(box.runs)
        row, row_span, col_span = cell.row, cell.row_span, cell.col_span
        if cell.role == "section" and box.alignment == "left":
            if not (style.is_closed and style.merges_sections):
                col_span = self.count_overlapped_columns(box, extent[2])
        elif cell.role == "group" and not (box.is_rotated or self.decorator.is_group_merged()):
            row_span = 1
        elif cell.role == "header" and row_span > 1 and not self.is_heading_boxed(cell):
            row, row_span = self.find_overlapped_rows(box, extent)
        separator = "" if box.font.family == "chinese" else " "
        text = separator.join(f"{line.marker} {line.text}".strip() for line in box.lines)
        text = f"{cell.prefix} {text}{cell.superscript}{cell.subscript}"
        return {
            "row": row, "col": cell.col, "row_span": row_span, "col_span": col_span,
            "text": " ".join(text.split()), "header": cell.role == "header", "box": extent,
        }  # fmt: skip

    def is_heading_boxed(self, cell):
        edges = (cell.col, cell.col + cell.col_span)
        return any(
            self.decorator.has_vertical_rule(cell.row, col)
            for col in edges
            if 0 < col < len(self.columns)
        )

    def find_overlapped_rows(self, box, extent):
        """Return the first of the cell's rows that the text `extent` overlaps, and their count."""
        cell, margin = box.cell, 0.2 * box.font.size
        first = max(cell.row, bisect_left(self.ys, extent[1] + margin) - 1)
        end = min(cell.row + cell.row_span, bisect_left(self.ys, extent[3] - margin))
        return first, max(1, end - first)

    def select_labelled_boxes(self):
        roles = self.table.row_roles[: len(self.ys) - 1]
        has_title_section = roles[0] == "section" and roles.count("section") == 1
        return [
            box
            for box in self.boxes
            if box.cell.role not in ("title", "note") and (box.cell.row or not has_title_section)
        ]

    def count_overlapped_columns(self, box, right):
        return max(1, bisect_left(self.xs, right - self.font.size) - box.cell.col)

    def mirror_block(self, block):
        """Reverse the column order, as in a right-to-left document."""
        for run in block.runs:
            x0, _, x1, _ = run.box
            run.x += block.width - x1 - x0
        for shape in block.shapes:
            shape.points = [(block.width - x, y) for x, y in shape.points]
        for cell in block.tables[0]:
            x0, top, x1, bottom = cell["box"]
            cell["box"] = [block.width - x1, top, block.width - x0, bottom]
            cell["col"] = len(self.columns) - cell["col"] - cell["col_span"]

    def draw_block(self):
        self.nested = Block()
        for box in self.boxes:
            self.position_cell(box)
        if not (self.decorator.ruled_columns or self.style.has_header_grid):
            self.offset_header()
            if self.style.has_interlocking_columns and not self.style.has_leaders:
                self.interlock_columns()
        block = Block(self.xs[-1], self.ys[-1], self.order_runs())
        self.decorator.draw_decoration(block)
        block.tables = [[self.label_cell(box) for box in self.select_labelled_boxes()]]
        is_plain = not any(box.cell.superscript or box.cell.prefix for box in self.boxes)
        if self.style.is_mirrored and is_plain and not self.nested.runs:
            self.mirror_block(block)
        block.add_block(self.nested, 0, 0)
        if self.style.order == "lines":
            block.runs = sort_by_line(block.runs)
        remove_empty_tracks(block.tables[0])
        return block


def remove_empty_tracks(cells):
    """Renumber `cells` without the rows and columns in which no cell starts."""
    for axis in ("row", "col"):
        starts = sorted({cell[axis] for cell in cells})
        for cell in cells:
            end = bisect_left(starts, cell[axis] + cell[f"{axis}_span"])
            cell[axis] = bisect_left(starts, cell[axis])
            cell[f"{axis}_span"] = end - cell[axis]


def layout_table(rng, table, style, max_width, max_height):
    """Return the block of `table`, or None if it does not fit the given size in points."""
    if style.is_closed and not style.merges_groups:
        table.cells = [
            replace(cell, row_span=1) if cell.role == "group" else cell for cell in table.cells
        ]
    layout = TableLayout(rng, table, style)
    if not (layout.fit_columns(max_width) and layout.fit_rows(max_height)):
        return None
    block = layout.draw_block()
    is_grid = all(any(cell[axis] for cell in block.tables[0]) for axis in ("row", "col"))
    return block if is_grid else None
