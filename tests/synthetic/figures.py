"""Charts and diagrams. Each function takes (theme, width, max_height) and returns a block."""

import math

from .drawing import BLACK, Block, Run, Shape
from .paragraphs import layout_text
from .values import make_sequence_factory

GRID_COLOR = (0.8, 0.8, 0.8)


class Chart:
    def __init__(self, theme, width, height):
        self.rng = rng = theme.rng
        self.lexicon = theme.lexicon
        self.font = theme.font.derive_font(rng.uniform(0.65, 0.95))
        self.block = Block(width, height)
        self.colors = [rng.sample_color(0.35, 0.75) for _ in range(rng.sample_count(1, 4))]
        self.step = rng.choice([0.1, 0.5, 1, 2, 5, 10, 10, 20, 50, 100, 500, 2000, 50000])
        self.template = "{:.1f}" if self.step < 1 else rng.choose_from("{:,.0f}|{:.0f}|{:.0f}%")
        self.tick_count = rng.randint(3, max(3, min(10, int(height / self.font.size / 3))))
        self.has_data_labels, self.has_grid = rng.flip_coin(0.55), rng.flip_coin(0.6)
        kind = rng.choose_from("year|year|month|index|bin|numbered|name|name")
        is_named = kind == "name"
        self.make_category = (
            self.lexicon.make_proper_name if is_named else make_sequence_factory(self.lexicon, kind)
        )

    def format_value(self, fraction):
        return self.template.format(fraction * self.step * self.tick_count)

    def draw_legend(self):
        block, size = self.block, self.font.size
        x = block.width * self.rng.uniform(0.05, 0.3)
        for color in self.colors:
            text = self.lexicon.make_label(2)
            if x + size + self.font.measure_text(text) < block.width:
                y = block.height - 0.5 * size
                block.add_rectangle(x, y - 0.6 * size, x + 0.6 * size, y, color)
                block.add_text(x + size, y, text, self.font)
            x += self.font.measure_text(text) + 3 * size

    def draw_columns(self):
        """Draw a vertical bar, stacked bar or line chart."""
        rng, block, font, size = self.rng, self.block, self.font, self.font.size
        kind, is_rotated = rng.choose_from("bars|bars|stacked|lines|lines"), rng.flip_coin(0.15)
        has_right_axis = rng.flip_coin(0.2)
        left, right = 5.5 * size, block.width - size * (4 if has_right_axis else 1)
        top, bottom = 1.5 * size, block.height - size * (7 if is_rotated else 3.8)
        for tick in range(self.tick_count + 1):
            y = bottom - (bottom - top) * tick / self.tick_count
            label = self.format_value(tick / self.tick_count)
            block.add_text(left - 4, y + size / 3, label, font, 1)
            block.add_line(left - 2, y, right if self.has_grid else left, y, 0.4, GRID_COLOR)
            if has_right_axis:
                block.add_text(right + 4, y + size / 3, f"{tick * 5}%", font)
        block.add_line(left, bottom, right, bottom)
        if rng.flip_coin():
            block.add_rectangle(left, top, right, bottom, stroke=BLACK)
        if rng.flip_coin(0.4):
            block.runs.append(Run(size, bottom - size, self.lexicon.make_phrase(1), font, True))
        categories = [self.make_category() for _ in range(rng.randint(3, 24))]
        label_width = 1.4 * size if is_rotated else max(map(font.measure_text, categories)) + 3
        categories = categories[: max(2, int((right - left) / label_width))]
        pitch, has_vertical_grid = (right - left) / len(categories), rng.flip_coin(0.25)
        for index, category in enumerate(categories):
            x = left + (index + 0.5) * pitch
            if is_rotated:
                text = category[:9]
                block.runs.append(Run(x, bottom + 3 + font.measure_text(text), text, font, True))
            else:
                block.add_text(x, bottom + 1.3 * size, category, font, 0.5)
            if has_vertical_grid:
                block.add_line(x + pitch / 2, top, x + pitch / 2, bottom, 0.4, GRID_COLOR)
        bases, series_count = [bottom] * len(categories), len(self.colors)
        for series, color in enumerate(self.colors):
            points, value = [], rng.uniform(0.2, 0.9)
            for index in range(len(categories)):
                value = min(0.95, max(0.08, value + rng.gauss(0, 0.12)))
                x, y = left + (index + 0.5) * pitch, bottom - value * (bottom - top)
                label_y, half = y - 2, 0.35 * pitch
                if kind == "stacked":
                    y = bases[index] - value * (bottom - top) / series_count
                    block.add_rectangle(x - half, y, x + half, bases[index], color)
                    label_y, bases[index] = (y + bases[index]) / 2 + size / 3, y
                elif kind == "bars":
                    half /= series_count
                    x += (2 * series + 1 - series_count) * half
                    block.add_rectangle(x - half, y, x + half, bottom, color)
                points.append((x, y))
                label = self.format_value(value)
                if self.has_data_labels and font.measure_text(label) < 2.6 * half:
                    block.add_text(x, label_y, label, font, 0.5)
            if kind == "lines":
                block.shapes.append(Shape(points, stroke=color, line_width=1.2))

    def draw_bars(self):
        """Draw a horizontal bar chart."""
        rng, block, font, size = self.rng, self.block, self.font, self.font.size
        bottom = block.height - 3.5 * size
        count = max(2, int(bottom / size / rng.uniform(1.4, 3.2)))
        categories = [self.make_category() for _ in range(count)]
        left = min(block.width / 2, max(map(font.measure_text, categories)) + size)
        length, is_stacked = block.width - left - 4 * size, rng.flip_coin(0.4)
        values = sorted((rng.uniform(0.08, 1) for _ in categories), reverse=True)
        for index, (category, value) in enumerate(zip(categories, values, strict=True)):
            y, half, x = (index + 0.5) * bottom / count, 0.35 * bottom / count, left
            block.add_text(left - 4, y + size / 3, category, font, 1)
            shares = [rng.uniform(0.3, 1) for _ in self.colors] if is_stacked else [value]
            for share, color in zip(shares, self.colors, strict=False):
                end = x + length * share / (sum(shares) if is_stacked else 1)
                block.add_rectangle(x, y - half, end, y + half, color)
                if self.has_data_labels:
                    label_x, anchor = ((x + end) / 2, 0.5) if is_stacked else (end + 3, 0)
                    block.add_text(label_x, y + size / 3, self.format_value(share), font, anchor)
                x = end
        if not self.has_data_labels or rng.flip_coin():
            for tick in range(5):
                x = left + length * tick / 4
                block.add_text(x, bottom + 1.2 * size, self.format_value(tick / 4), font, 0.5)
                block.add_line(x, 0 if self.has_grid else bottom - 2, x, bottom, 0.4, GRID_COLOR)

    def draw_pie(self):
        rng, block, size = self.rng, self.block, self.font.size
        radius = min(block.width / 4, block.height / 2 - 3 * size)
        x, y, angle = block.width * 0.35, block.height / 2 - size, 0.0
        shares = [rng.uniform(1, 6) for _ in range(rng.randint(3, 6))]
        for index, share in enumerate(shares):
            sweep, color = math.tau * share / sum(shares), rng.sample_color(0.45, 0.8)
            angles = [angle + sweep * step / 8 for step in range(9)]
            arc = [(x + radius * math.cos(a), y + radius * math.sin(a)) for a in angles]
            block.shapes.append(Shape([(x, y), *arc], fill=color))
            block.add_text(x + 0.8 * (arc[4][0] - x), y + 0.8 * (arc[4][1] - y),
                           f"{share / sum(shares):.0%}", self.font, 0.5)  # fmt: skip
            left, baseline = block.width * 0.66, y + (index - 2) * 1.5 * size
            block.add_rectangle(left, baseline - 0.6 * size, left + 0.6 * size, baseline, color)
            block.add_text(left + size, baseline, self.lexicon.make_phrase(1)[:9], self.font)
            angle += sweep


def draw_chart(theme, width, max_height):
    rng, size = theme.rng, theme.font.size
    height = min(max_height - 3 * size, width * rng.uniform(0.35, 0.8), 28 * size)
    if height < 9 * size or width < 14 * size:
        return Block()
    chart = Chart(theme, width, height)
    rng.choice([chart.draw_columns] * 4 + [chart.draw_bars] * 2 + [chart.draw_pie])()
    if len(chart.colors) > 1:
        chart.draw_legend()
    if rng.flip_coin(0.35):
        chart.block.add_rectangle(0, 0, width, height, stroke=GRID_COLOR)
    text = f"Figure {rng.randint(1, 12)}. " * rng.flip_coin(0.7) + theme.lexicon.make_label(12)
    caption = layout_text(text, theme.caption_font, width, max_height=2.6 * size)
    first, second = rng.sample([chart.block, caption], 2)
    first.append_block(second, 3)
    return first


def draw_chart_panels(theme, width, max_height):
    """Draw a grid of small charts."""
    rng, block, size = theme.rng, Block(), theme.font.size
    column_count = min(rng.randint(2, 4), int(width / size / 13))
    if column_count < 1:
        return block
    height = max(10 * size, width / column_count * rng.uniform(0.6, 0.9))
    has_frames, state = rng.flip_coin(0.3), rng.getstate()
    for row in range(min(rng.randint(1, 3), int(max_height / height))):
        for col in range(column_count):
            rng.setstate(state)  # Panels share their axes.
            chart = Chart(theme, width / column_count, height)
            chart.draw_columns()
            chart.block.add_text(2, size, f"({chr(97 + row * column_count + col)})", chart.font)
            if has_frames:
                chart.block.add_rectangle(0, 0, width / column_count, height, stroke=BLACK)
            block.add_block(chart.block, col * width / column_count, row * height)
    return block


def draw_picture(theme, width, max_height):
    """Draw an image over its caption, or beside a paragraph."""
    rng, size = theme.rng, theme.font.size
    height = min(max_height - 3 * size, width * rng.uniform(0.2, 0.6))
    if height < 4 * size:
        return Block()
    block, text = Block(width, height), theme.lexicon.make_paragraph(rng.randint(5, 60))
    if width > 25 * size and rng.flip_coin(0.4):
        block.add_image(0, 0, 0.4 * width, height)
        paragraph = layout_text(text, theme.font, 0.6 * width - size, max_height=height)
        block.add_block(paragraph, 0.4 * width + size, 0)
    else:
        block.add_image(0, 0, width, height)
        text = f"Figure {rng.randint(1, 12)}. {text}"
        block.append_block(layout_text(text, theme.caption_font, width, max_height=2.6 * size), 3)
    return block


def draw_map(theme, width, max_height):
    """Draw scattered polygons with labels, and a legend of value ranges."""
    rng, font = theme.rng, theme.font.derive_font(0.7)
    block = Block(width, min(max_height, width * rng.uniform(0.4, 0.8)))
    if min(width / 2, block.height) < 10 * font.size:
        return Block()
    for line in range(1, int(block.height / font.size / 1.5) - 1):
        x, y = rng.uniform(0.1, 0.6) * width, line * 1.5 * font.size
        outline = [
            (x + rng.uniform(5, 18) * math.cos(step), y + rng.uniform(4, 12) * math.sin(step))
            for step in range(6)
        ]
        block.shapes.append(Shape(outline, fill=rng.sample_color(0.6, 0.9)))
        text = rng.choice([theme.lexicon.make_proper_name(1), str(rng.randint(1, 900))])
        block.add_text(x, y, text, font, 0.5)
    for index in range(rng.randint(3, 6)):
        x, y = 0.75 * width, block.height - (7 - index) * 1.3 * font.size
        block.add_rectangle(x, y - 0.8 * font.size, x + font.size, y, rng.sample_color(0.4, 0.9))
        block.add_text(x + 1.5 * font.size, y, f"{index * 10 + 1} - {index * 10 + 10}", font)
    return block


def draw_diagram(theme, width, max_height):
    """Draw rows of labelled boxes with connectors."""
    rng, font = theme.rng, theme.font.derive_font(0.85)
    box_height, gap = font.size * rng.uniform(2.8, 4.5), font.size * rng.uniform(1.3, 3)
    row_count = min(rng.randint(1, 5), int(max_height / (box_height + gap)))
    most = max(1, min(5, int(width / font.size / 11)))
    fill, block = rng.choice([None, rng.sample_color(0.8, 0.95)]), Block(width)
    fixed_count = rng.choice([0, rng.randint(1, most)])
    for row in range(row_count):
        count, top = fixed_count or rng.randint(1, most), row * (box_height + gap)
        box_width = min(width / count - gap, 16 * font.size)
        for col in range(count):
            left = width * (col + 0.5) / count - box_width / 2
            block.add_rectangle(left, top, left + box_width, top + box_height, fill, BLACK)
            text = theme.lexicon.make_label(4) + f" (n = {rng.randint(5, 900)})" * rng.flip_coin(
                0.2
            )
            label = layout_text(text, font, box_width - 4, "center", max_height=box_height)
            block.add_block(label, left + 2, top + (box_height - label.height) / 2)
            if row:
                x = left + box_width / 2
                block.add_line(x, top - gap, x, top)
                block.shapes.append(
                    Shape([(x - 2, top - 4), (x + 2, top - 4), (x, top)], fill=BLACK)
                )
        block.height = top + box_height
    return block
