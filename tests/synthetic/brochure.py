"""Elements of brochures and slides that align like tables but are none.

Each function takes (theme, width, max_height) and returns a block.
"""

import math

from .drawing import BLACK, Block, Shape
from .paragraphs import layout_text
from .prose import draw_list, stack_blocks
from .values import make_number_factory, make_sequence_factory


def add_disc(block, x, y, radius, fill):
    points = [
        (x + radius * math.cos(step / 2), y + radius * math.sin(step / 2)) for step in range(13)
    ]
    block.shapes.append(Shape(points, fill=fill))


def draw_card_grid(theme, width, max_height):
    """Draw rows of separate cards, each with an icon or a large figure, a heading and a text."""
    rng, lexicon, size = theme.rng, theme.lexicon, theme.font.size
    count = rng.randint(min(2, int(width / size / 12) or 1), max(1, min(4, int(width / size / 12))))
    gap, padding = size * rng.uniform(0.9, 3), size * rng.uniform(0.4, 1.2)
    card_width, alignment = (width - gap * (count - 1)) / count, rng.choose_from("left|center")
    emblem = rng.choose_from("image|disc|figure|figure|number")
    frame, fill = rng.choose_from("none|none|fill|box|rounded|rule"), rng.sample_color(0.85, 0.96)
    large = theme.font.derive_font(rng.uniform(1.6, 3), is_bold=True, color=theme.accent)
    make_figure = make_number_factory(rng, {}, rng.choose_from("percent|small|quantity"))
    has_heading, word_count = rng.flip_coin(0.6), rng.choice([5, 10, 25])

    def draw_card(index):
        card, inner = Block(card_width - 2 * padding), card_width - 2 * padding
        if emblem in ("figure", "number"):
            text = make_figure() if emblem == "figure" else f"{index + 1:02}"
            card = layout_text(text, large, inner, alignment)
        else:
            x, card.height = (inner - 3 * size) / 2 * (alignment == "center"), 3.5 * size
            if emblem == "image":
                card.add_image(x, 0, x + 3 * size, 3 * size)
            else:
                add_disc(card, x + 1.5 * size, 1.5 * size, 1.5 * size, fill)
        if has_heading:
            bold = theme.font.derive_font(1.1, is_bold=True)
            card.append_block(layout_text(lexicon.make_label(3, "title"), bold, inner, alignment))
        text = lexicon.make_paragraph(rng.sample_count(3, word_count))
        card.append_block(layout_text(text, theme.font, inner, alignment), size / 3)
        return card

    def draw_row(row):
        cards = [draw_card(row * count + col) for col in range(count)]
        block = Block(width, max(card.height for card in cards) + 2 * padding)
        for col, card in enumerate(cards):
            left = col * (card_width + gap)
            corners = left, 0, left + card_width, block.height
            if frame == "rounded":
                block.add_rounded_frame(*corners, 5, fill)
            elif frame == "rule":
                block.add_line(left, 0, left + card_width, 0, 1.5, theme.accent)
            elif frame != "none":
                block.add_rectangle(*corners, *((fill, None) if frame == "fill" else (None, BLACK)))
            block.add_block(card, left + padding, padding)
        return block

    return stack_blocks(draw_row, rng.randint(1, 3), max_height, gap)


def draw_gallery(theme, width, max_height):
    """Draw rows of pictures with short captions, such as portraits or subfigures."""
    rng, lexicon, font = theme.rng, theme.lexicon, theme.font.derive_font(0.9)
    count = max(1, min(rng.randint(2, 5), int(width / font.size / 10)))
    pitch, aspect = width / count, rng.uniform(0.4, 0.9)
    make_caption = rng.choice([
        lambda index: f"({chr(97 + index)}) {lexicon.make_label(3)}",
        lambda _: f"{lexicon.make_person_name()}\n{lexicon.make_label(3, 'title')}",
        lambda index: f"t = {index * 5} ms",
    ])  # fmt: skip

    def draw_row(row):
        block = Block(width)
        for col in range(count):
            block.add_image(col * pitch + 4, 0, (col + 1) * pitch - 4, aspect * pitch)
            caption = layout_text(make_caption(row * count + col), font, pitch - 8, "center")
            block.add_block(caption, col * pitch + 4, aspect * pitch + 2)
        return block

    return stack_blocks(draw_row, rng.randint(1, 3), max_height, font.size)


def draw_timeline(theme, width, max_height):
    """Draw dates along a line with markers, each with a short text."""
    rng, font, size, block = theme.rng, theme.font, theme.font.size, Block(width)
    make_date = make_sequence_factory(theme.lexicon, rng.choose_from("year|year|month|numbered"))
    bold, color = font.derive_font(1.2, is_bold=True), rng.sample_color(0.3, 0.6)
    count = max(1, min(rng.randint(3, 6), int(width / size / 10)))
    block.add_line(0, 2.4 * size, width, 2.4 * size, 1.5, color)
    for col in range(count):
        x = (col + 0.5) * width / count
        block.add_text(x, 1.3 * size, make_date()[:12], bold, 0.5)
        add_disc(block, x, 2.4 * size, 0.5 * size, color)
        text = theme.lexicon.make_phrase(rng.randint(2, 9))
        label = layout_text(text, font, width / count - size, "center")
        block.add_block(label, x - label.width / 2, 3.3 * size)
    return block if block.height < max_height else Block()


def draw_list_columns(theme, width, max_height):
    """Draw bulleted lists of one style side by side."""
    rng, block = theme.rng, Block(width)
    count = max(1, min(rng.randint(2, 3), int(width / theme.font.size / 15)))
    if count == 1:
        return draw_list(theme, width, max_height)
    marker, word_count = rng.choose_from("•|•|–|o"), rng.choice([2, 4, 9])
    for col in range(count):
        items = [theme.lexicon.make_label(word_count) for _ in range(rng.randint(3, 8))]
        text = "\n".join(f"{marker}\t{item}" for item in items)
        column = layout_text(text, theme.font, width / count - 12, "left", 1.4, max_height)
        block.add_block(column, col * width / count, 0)
    return block


def draw_legend(theme, width, max_height):
    """Draw a chart's legend of several rows and columns under a picture."""
    rng, font = theme.rng, theme.font.derive_font(0.8)
    count, size = max(1, min(rng.randint(2, 5), int(width / font.size / 13))), font.size
    block = Block(width, rng.uniform(5, 14) * size)
    block.add_image(0, 0, width, block.height)
    for _ in range(rng.randint(2, 4)):
        block.height += 1.5 * size
        for col in range(count):
            x, y, color = col * width / count, block.height - 0.3 * size, rng.sample_color(0.3, 0.8)
            block.add_rectangle(x, y - 0.7 * size, x + 0.7 * size, y, color)
            block.add_text(x + 1.2 * size, y, theme.lexicon.make_label(2)[:11].strip(), font)
    return block if block.height < max_height else Block()


def draw_pinout(theme, width, max_height):
    """Draw a component's outline with numbered and named pins on two sides."""
    rng, font = theme.rng, theme.font.derive_font(0.8)
    pitch, half = font.size * rng.uniform(1.3, 2), font.size * rng.uniform(3, 6)
    count, x = min(rng.randint(4, 12), int(max_height / pitch) - 1), width / 2
    if count < 3 or width < 2 * half + 14 * font.size:
        return Block()
    block = Block(width, (count + 1) * pitch)
    block.add_rectangle(x - half, 0, x + half, block.height, stroke=BLACK)
    for index in range(2 * count):
        side, y = 2 * (index // count) - 1, (index % count + 1) * pitch
        edge, baseline = x + side * half, y + font.size / 3
        block.add_line(edge, y, edge + side * font.size, y)
        block.add_text(edge - side * 3, baseline, str(index + 1), font, side > 0)
        name = theme.lexicon.make_acronym()
        block.add_text(edge + side * 1.4 * font.size, baseline, name, font, side < 0)
    return block


def draw_dimensions(theme, width, max_height):
    """Draw a mechanical outline among dimensions, each a maximum over a minimum."""
    rng, font = theme.rng, theme.font.derive_font(theme.rng.uniform(0.6, 0.85))
    size, block = font.size, Block(width)
    template, has_bar = rng.choose_from("{0:.3f} ({1:.2f})|{1:.2f}|{1:.2f} MAX"), rng.flip_coin(0.7)
    for band in range(min(rng.randint(3, 9), int(max_height / size / 4))):
        block.height += 4 * size
        for slot in range(int(width / size / 10)):
            x, y = (10 * slot + rng.uniform(0, 3)) * size, (4 * band + rng.uniform(1, 2.5)) * size
            if rng.flip_coin(0.35):
                for line in range(rng.randint(1, 3) // 2 + 1):
                    text = template.format(value := rng.random(), 25.4 * value)
                    block.add_text(x, y + 1.2 * line * size, text, font)
                if has_bar:
                    block.add_line(x, y + size / 4, x + font.measure_text(text), y + size / 4)
                block.shapes.append(Shape([(x - 2, y), (x - 6, y + 4), (x - 6, y - 1)], fill=BLACK))
            elif rng.flip_coin(0.4):
                right, bottom = x + rng.uniform(1, 7) * size, y + rng.uniform(0.5, 3) * size
                block.add_rectangle(x, y, right, bottom, stroke=BLACK)
    return block


def draw_fractions(theme, width, max_height):
    """Draw numbered equations whose terms are fractions."""
    rng, size = theme.rng, theme.font.size
    font = theme.font.derive_font(family="serif", is_italic=True)

    def draw_equation(index):
        block, x = Block(width, 3 * size), width * 0.2
        for operator in ["y ="] + [rng.choose_from("+|–|×|=") for _ in range(rng.randint(0, 3))]:
            terms = [rng.choose_from("1|2|n – 1|TP + FN|dx|2 π k|a b|100|N|x + 0.5") for _ in "ab"]
            length = max(map(font.measure_text, terms)) + 2
            if x + length + 5 * size > width:
                break
            block.add_text(x, 1.75 * size, operator, font)
            x += font.measure_text(operator) + size / 3
            block.add_line(x, 1.5 * size, x + length, 1.5 * size, 0.4)
            for term, baseline in zip(terms, (1.15, 2.45), strict=True):
                block.add_text(x + length / 2, baseline * size, term, font, 0.5)
            x += length + size / 3
        block.add_text(width, 1.75 * size, f"({index + 1})", theme.font, 1)
        return block

    return stack_blocks(draw_equation, rng.randint(1, 4), max_height)


BROCHURE_ELEMENTS = {
    draw_card_grid: 2.2, draw_gallery: 0.8, draw_timeline: 0.5, draw_list_columns: 0.9,
    draw_legend: 0.6, draw_pinout: 0.3, draw_fractions: 0.8, draw_dimensions: 0.6,
}  # fmt: skip
