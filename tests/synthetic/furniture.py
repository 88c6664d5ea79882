"""Letterheads and title bands, which are not tables. Each function takes (theme, width, height)."""

from itertools import pairwise

from .drawing import BLACK, WHITE, Block
from .paragraphs import layout_text
from .values import make_code_factory, make_date_factory


def make_reference_line(theme):
    rng, lexicon = theme.rng, theme.lexicon
    value = rng.choice([make_date_factory(rng), make_code_factory(rng), lexicon.make_year])()
    label = lexicon.make_phrase(rng.randint(1, 3))
    return rng.choice([value, label, f"{label} {value}", f"{label}: {value}"])


def draw_letterhead(theme, width, max_height):
    """Draw a logo, a name, an address and references side by side, with optional rulings."""
    rng, lexicon, block = theme.rng, theme.lexicon, Block(width)
    small = theme.font.derive_font(rng.uniform(0.7, 1))
    kinds = rng.sample(["logo", "name", "address", "references"], rng.randint(2, 3))
    part_width = width / len(kinds)
    for index, kind in enumerate(kinds):
        alignment = "left" if not index else "right" if kind == kinds[-1] else "center"
        alignment, part = rng.choice([alignment, alignment, "left"]), Block(part_width, 36)
        if kind == "logo":
            part.add_image(0, 0, min(part_width - 8, rng.uniform(36, 110)), 36)
        elif kind == "name":
            font = theme.font.derive_font(rng.uniform(1.1, 1.9), is_bold=True)
            text = lexicon.make_phrase(rng.randint(1, 4), rng.choose_from("title|upper"))
            part = layout_text(text, font, part_width - 8, alignment)
            part.append_block(layout_text(lexicon.make_label(5), small, part.width, alignment))
        else:
            lines = [make_reference_line(theme) for _ in range(rng.randint(1, 4))]
            lines = lexicon.make_address() if kind == "address" else lines
            part = layout_text("\n".join(lines), small, part_width - 8, alignment)
        block.add_block(part, index * part_width + 4, 2)
    block.height += 3
    decoration = rng.choose_weighted(none=2, below=4, both=2, frame=1, divider=1)
    for y in {"below": [block.height], "both": [0, block.height]}.get(decoration, []):
        block.add_line(0, y, width, y, rng.choice([0.5, 1, 2]), theme.accent)
    if decoration == "frame":
        block.add_rectangle(0, 0, width, block.height, stroke=BLACK)
    elif decoration == "divider":
        block.add_line(part_width, 0, part_width, block.height)
    return block if block.height < max_height else Block()


def draw_title_band(theme, width, max_height):
    """Draw a filled or ruled title, over lines that have a left and a right part."""
    rng, block = theme.rng, Block(width)
    is_filled, is_dark = rng.flip_coin(0.7), rng.flip_coin()
    fill = rng.sample_color(*((0.15, 0.4) if is_dark else (0.75, 0.93)))
    font = theme.font.derive_font(color=WHITE if is_filled and is_dark else BLACK)
    title_font = font.derive_font(rng.uniform(1.1, 1.8), is_bold=True)
    text = "\n".join(theme.lexicon.make_label(7, "title") for _ in range(rng.randint(1, 2)))
    title = layout_text(text, title_font, width - 10, rng.choose_from("center|center|left"), 1.5)
    block.add_block(title, 5, 0)
    edges = [0, block.height]
    for _ in range(rng.randint(0, 2)):
        block.height += font.size * rng.uniform(1.4, 2)
        anchors = rng.choice([(0, 1), (0, 1), (0, 0.5, 1)])
        for anchor in anchors:
            if font.measure_text(text := make_reference_line(theme)) < width / len(anchors) - 10:
                x = 5 + anchor * (width - 10)
                block.add_text(x, block.height - 0.5 * font.size, text, font, anchor)
        edges.append(block.height)
    for top, bottom in pairwise(edges):
        if is_filled:
            block.add_rectangle(0, top, width, bottom - rng.choice([0, 1]), fill)
        else:
            block.add_line(0, bottom, width, bottom)
    if not is_filled and rng.flip_coin(0.4):
        block.add_rectangle(0, 0, width, block.height, stroke=BLACK)
    return block if block.height < max_height else Block()
