"""Rulings, fills, underlines and dot leaders of a table."""

from itertools import groupby, product

from .drawing import BLACK, Run, Shape

DOUBLE_RULE_GAP = 1.6  # Points.


class Decorator:
    def __init__(self, layout):
        self.layout = layout
        self.rng, self.style, self.table = layout.rng, layout.style, layout.table
        self.roles = self.table.row_roles
        self.header_row_count = self.table.header_row_count
        self.column_count = len(layout.columns)
        self.owners = {
            (row, col): cell
            for cell in self.table.cells
            for row in range(cell.row, cell.row + cell.row_span)
            for col in range(cell.col, cell.col + cell.col_span)
        }
        self.has_top_rule = self.rng.flip_coin(0.35)
        self.has_bottom_rule = self.rng.flip_coin(0.35)
        self.rules_totals = self.rng.flip_coin(0.6)
        self.rules_stub = self.rng.flip_coin(0.4)
        self.has_open_summary = self.rng.flip_coin(0.7)
        self.rule_period = self.rng.choice([0] * 12 + [3, 5])
        self.ruled_columns = self.choose_ruled_columns()

    def choose_ruled_columns(self):
        """Return the indexes of the column edges that have a ruling in the body."""
        style, plan, edges = self.style, self.table.plan, set()
        interior = {col for col in range(1, self.column_count) if not plan.columns[col].is_attached}
        if style.is_closed or style.scheme == "columns":
            edges = interior
        elif style.scheme == "latex":
            groups = plan.header_groups[-1] if plan.header_groups else []
            partial = {plan.stub_count} | {col for col, _, _ in groups}
            middle = {self.column_count // 2}
            subset = {col for col in sorted(interior) if self.rng.flip_coin(0.4)}
            edges = interior & self.rng.choice([interior, interior, partial, middle, subset])
        is_boxed = style.scheme in ("rows", "zebra") and self.rng.flip_coin(0.25)
        if is_boxed:
            self.has_top_rule = self.has_bottom_rule = True
        if style.scheme == "frame" or is_boxed or (edges and style.has_side_rules):
            edges = edges | {0, self.column_count}
        return edges

    def is_group_merged(self):
        style = self.style
        return bool(style.separates_rows or style.group_valign or style.has_group_rules)

    def is_merged(self, first, second):
        owner = self.owners.get(first)
        return owner is not None and owner is self.owners.get(second)

    def has_horizontal_rule(self, row, col, row_count):
        """Return whether a ruling runs above `row` in column `col`."""
        style, scheme = self.style, self.style.scheme
        if self.is_merged((row - 1, col), (row, col)):
            return False
        above = self.roles[row - 1] if row else None
        below = self.roles[row] if row < row_count else None
        if above == "summary" and self.has_open_summary:
            return (row - 1, col) in self.owners and (style.separates_rows or below is None)
        if style.is_closed:
            return True
        if scheme in ("none", "zebra") and not self.rules_totals:
            return False
        is_ruled_column = self.rules_stub or self.layout.columns[col].is_numeric
        if above == "title":
            return self.has_top_rule or scheme == "rows"
        if above == below == "header":
            is_span = (row - 1, col) in self.owners and self.owners[row - 1, col].col_span > 1
            is_span = is_span or bool(self.table.plan.second_headings)
            return style.has_header_grid or (is_span and style.has_span_rules)
        if scheme == "none":
            return below == "total" and is_ruled_column
        if scheme == "accounting":
            is_total = "total" in (above, below) and (below == "total" or self.rules_totals)
            return is_ruled_column and (is_total or above == "header" or below is None)
        is_open = scheme in ("header", "rows", "zebra")
        if above is None:
            return self.has_top_rule or not is_open
        if below is None:
            return self.has_bottom_rule or scheme == "rows" or not is_open
        return (
            above == "header"
            or (scheme == "rows" and below != "second")
            or (below in ("total", "summary") and self.rules_totals)
            or (style.has_group_rules and (row in self.table.group_starts or above == "section"))
            or (self.rule_period > 0 and (row - self.header_row_count) % self.rule_period == 0)
        )

    def has_vertical_rule(self, row, col):
        """Return whether a ruling runs to the left of column `col` in `row`."""
        role = self.roles[row]
        if role == "summary" and self.has_open_summary and (row, col) not in self.owners:
            return (row, col - 1) in self.owners and col in self.ruled_columns
        if self.is_merged((row, col - 1), (row, col)):
            if role != "section" or self.style.merges_sections:
                return False
            box = next(box for box in self.layout.boxes if box.cell.row == row)
            if box.alignment != "left" or any(r.box[2] > self.layout.xs[col] for r in box.runs):
                return False
        return col in self.ruled_columns or (role == "header" and self.style.has_header_grid)

    def get_text_rule_height(self, row):
        if not self.style.is_line_printer:
            return 0.0
        columns = range(self.column_count)
        is_ruled = any(self.has_horizontal_rule(row, col, len(self.roles)) for col in columns)
        return is_ruled * self.style.leading_em * self.layout.font.size

    def draw_rule(self, block, x0, y0, x1, y1, width):
        style = self.style
        if style.line_form == "rectangle":
            half = width / 2
            block.add_rectangle(x0 - half, y0 - half, x1 + half, y1 + half, style.line_color)
        else:
            block.add_line(x0, y0, x1, y1, width, style.line_color, style.line_form == "dashed")

    def find_horizontal_segments(self, row, row_count):
        """Yield the (left, right) extents of the rulings above `row`."""
        style, layout = self.style, self.layout
        is_span_rule = 0 < row < self.header_row_count and not self.ruled_columns
        is_trimmed = style.has_column_underlines or (is_span_rule and not style.has_header_grid)

        def get_segment_key(col):
            if not self.has_horizontal_rule(row, col, row_count):
                return None
            if is_span_rule:
                return id(self.owners.get((row - 1, col)))
            return col if style.has_segments or style.has_column_underlines else 0

        for key, members in groupby(range(self.column_count), get_segment_key):
            if key is not None:
                cols = list(members)
                inset = layout.padding * (1 if style.is_line_printer else 0.7) * is_trimmed
                yield layout.xs[cols[0]] + inset, layout.xs[cols[-1] + 1] - inset

    def draw_rules(self, block):
        style, xs, ys = self.style, self.layout.xs, self.layout.ys
        row_count = len(ys) - 1
        for row, y in enumerate(ys):
            is_outer = row in (0, self.header_row_count, row_count)
            width = style.outer_line_width if is_outer else style.line_width
            is_double = (style.has_double_rules and is_outer) or (
                style.scheme == "accounting" and row == row_count and self.rules_totals
            )
            if row < row_count and self.roles[row] == "total":
                y += self.layout.spaces[row]
            for left, right in self.find_horizontal_segments(row, row_count):
                self.draw_rule(block, left, y, right, y, width)
                if style.is_closed and row < row_count and self.layout.spaces[row]:
                    below = y + self.layout.spaces[row]
                    self.draw_rule(block, left, below, right, below, width)
                if is_double:
                    y2 = y + DOUBLE_RULE_GAP * (1 if row == row_count else -1)
                    self.draw_rule(block, left, y2, right, y2, width)
        for col, x in enumerate(xs):
            flags = [self.has_vertical_rule(row, col) for row in range(row_count)]
            is_detached = style.is_closed and style.header_gap_em > 0
            keys = [
                (flag, (row * style.has_segments, is_detached and row < self.header_row_count))
                for row, flag in enumerate(flags)
            ]
            for (is_ruled, _), members in groupby(range(row_count), keys.__getitem__):
                if is_ruled:
                    rows = list(members)
                    top = ys[rows[0]] + self.layout.spaces[rows[0]] * is_detached
                    self.draw_rule(block, x, top, x, ys[rows[-1] + 1], style.line_width)

    def draw_text_rules(self, block):
        layout, character = self.layout, self.rng.choose_from("-|-|-|=|_")
        font, row_count = layout.font, len(layout.ys) - 1
        leading = self.style.leading_em * font.size
        offset = leading / 2 + 0.3 * font.size
        for row, y in enumerate(layout.ys):
            if row == row_count or self.get_text_rule_height(row):
                for left, right in self.find_horizontal_segments(row, row_count):
                    text = character * round((right - left) / layout.pitch)
                    block.runs.append(Run(left, y + offset, text, font))
            if row == row_count:
                break
            top = y + self.get_text_rule_height(row)
            for col in self.ruled_columns:
                if self.has_vertical_rule(row, col):
                    for line in range(round((layout.ys[row + 1] - top) / leading)):
                        block.add_text(
                            layout.xs[col], top + line * leading + offset, "|", font, 0.5
                        )
        block.height += leading

    def get_fill(self, row, col):
        style, role = self.style, self.roles[row]
        if role in ("title", "header"):
            return style.header_fill
        is_filled = {
            "zebra": (row - self.header_row_count) % 2 == self.has_top_rule,
            "sections": role in ("section", "total", "parent"),
            "stub": col == 0,
            "cells": self.rng.flip_coin(0.25),
            "all": True,
        }.get(style.shading)
        if is_filled:
            return style.body_fill
        return (0.95, 0.95, 0.97) if style.scheme == "tiles" else None

    def draw_fills(self, block):
        style, layout = self.style, self.layout
        xs, ys = layout.xs, layout.ys
        inset = 0.6 * (style.scheme == "tiles" and style.has_segments)
        is_by_row = (
            style.fill_unit == "row" and style.shading not in ("stub", "cells") and not inset
        )
        boxes = {id(box.cell): box for box in layout.boxes}
        for row in range(len(ys) - 1):
            top = ys[row] + layout.spaces[row]
            if is_by_row and not any(self.is_merged((row - 1, c), (row, c)) for c in (0, 1)):
                if fill := self.get_fill(row, 0):
                    block.add_rectangle(0, top, xs[-1], ys[row + 1], fill)
                continue
            for col in range(self.column_count):
                cell = self.owners.get((row, col))
                if (cell and (cell.row, cell.col) != (row, col)) or not (
                    fill := self.get_fill(row, col)
                ):
                    continue
                right = xs[col + (cell.col_span if cell else 1)]
                bottom = ys[row + (cell.row_span if cell else 1)]
                block.add_rectangle(
                    xs[col] + inset, top + inset, right - inset, bottom - inset, fill
                )
                if cell and style.fill_unit == "line" and not boxes[id(cell)].is_rotated:
                    # Word processors shade each text line again, inside the cell's padding.
                    for run in boxes[id(cell)].runs:
                        _, y0, _, y1 = run.box
                        left = xs[col] + layout.padding
                        block.add_rectangle(left, y0, right - layout.padding, y1 + 0.5, fill)

    def draw_cell_marks(self, block):
        """Draw underlines, data bars and dot leaders."""
        style, layout = self.style, self.layout
        dot = self.rng.choice([".", ".", ". ", " ."] + [".  "] * 2 * style.is_line_printer)
        for box in layout.boxes:
            cell, last = box.cell, box.runs[-1]
            is_underlined = {
                "header": style.has_underlined_header and not box.is_rotated,
                "section": style.section_emphasis == "underline",
                "body": self.rng.flip_coin(style.underline_rate),
            }.get(cell.role)
            if is_underlined:
                x0, _, x1, bottom = last.box
                self.draw_rule(block, x0, bottom - 0.5, x1, bottom - 0.5, 0.5)
            if cell.role not in ("body", "total", "parent"):
                continue
            right = layout.xs[cell.col + 1] - layout.padding
            if style.has_data_bars and cell.col == self.column_count - 1:
                left, (_, top, _, bottom) = layout.xs[cell.col], last.box
                right = left + (right - left) * self.rng.random()
                block.add_rectangle(left, top, right, bottom, (0.95, 0.75, 0.4))
            elif style.has_leaders and cell.col == self.table.plan.stub_count - 1:
                count = int((right - last.box[2] - layout.pitch) / layout.font.measure_text(dot))
                if count > 3 and (style.number_valign == 1 or len(box.lines) == 1):
                    leader = Run(right - layout.font.measure_text(dot * count), last.baseline,
                                 dot * count, layout.font)  # fmt: skip
                    index = next(index for index, run in enumerate(block.runs) if run is last)
                    block.runs.insert(index + 1, leader)

    def draw_icons(self, block):
        """Draw a check mark or a small image in empty body cells."""
        xs, ys, half = self.layout.xs, self.layout.ys, 0.4 * self.layout.font.size
        for row, col in product(range(len(ys) - 1), range(1, self.column_count)):
            if self.roles[row] == "body" and (row, col) not in self.owners and self.rng.flip_coin():
                x, y = (xs[col] + xs[col + 1]) / 2, ys[row + 1] - 1.5 * half
                if self.style.icon_kind == "image":
                    block.add_image(x - half, y - half, x + half, y + half)
                else:
                    points = [(x - half, y), (x, y + half), (x + half, y - half)]
                    block.shapes.append(Shape(points, stroke=BLACK))

    def draw_decoration(self, block):
        style = self.style
        if style.header_fill or style.shading != "none":
            self.draw_fills(block)
        if style.is_line_printer:
            self.draw_text_rules(block)
        elif not (style.scheme == "tiles" and style.has_segments):
            self.draw_rules(block)
        self.draw_cell_marks(block)
        if style.icon_kind != "none":
            self.draw_icons(block)
        corner = self.owners.get((0, 0))
        if style.scheme == "grid" and corner is None and self.rng.flip_coin(0.2):
            block.add_line(0, 0, self.layout.xs[1], self.layout.ys[1], style.line_width)
