"""Page composition: columns, titles, running headers and the page genres."""

from . import arrangements, figures, furniture, listings, prose
from .brochure import BROCHURE_ELEMENTS
from .captioned_table import draw_bare_table, draw_notes, draw_table
from .drawing import Block, Run, sort_by_line, write_pdf
from .inline_styles import add_inline_styles
from .paragraphs import layout_text
from .sampling import Sampler
from .theme import Theme
from .values import make_date_factory

NEGATIVES = {
    prose.draw_list: 5, prose.draw_references: 1.8, prose.draw_contents: 1.2, prose.draw_index: 0.3,
    listings.draw_code: 2, listings.draw_listing: 2, furniture.draw_title_band: 0.6,
    prose.draw_equation: 1.5, prose.draw_numbered_lines: 0.5,
    prose.draw_fields: 1.5, prose.draw_addresses: 1, prose.draw_callout: 1.3, prose.draw_cards: 1,
    figures.draw_chart: 6, figures.draw_diagram: 1.3, figures.draw_chart_panels: 1,
    figures.draw_map: 0.6,
    prose.draw_run_in_paragraph: 2.5, prose.draw_signatures: 0.3, prose.draw_questions: 0.4,
    figures.draw_picture: 2, prose.draw_field_columns: 0.8, **BROCHURE_ELEMENTS,
}  # fmt: skip
PAGE_GENRES = {
    "report": 23, "article": 17, "sheet": 19, "panels": 4, "slide": 6, "crop": 8, "invoice": 6,
    "line_printer": 7, "no_table": 13, "hard": 20, "arrangement": 14, "dense": 4,
}  # fmt: skip
LANDSCAPE_RATES = {
    "sheet": 0.4, "panels": 0.4, "line_printer": 0.4, "arrangement": 0.3, "dense": 0.85,
}  # fmt: skip


def fill_column(theme, width, height, weights, max_run_count, depth=0):
    """Stack random elements. `weights` has the keys paragraph, table, negative and split."""
    rng, column, failure_count = theme.rng, Block(width), 0
    while (remaining := height - column.height - theme.block_gap) > 2 * theme.font.size:
        if len(column.runs) > max_run_count:
            break
        kind = rng.choose_weighted(**weights, heading=weights["paragraph"] / 3)
        if kind == "split" and not depth and width > 32 * theme.font.size:
            split_height = min(remaining, rng.uniform(12, 30) * theme.font.size)
            split_weights = weights | {"split": 0, "paragraph": weights["paragraph"] / 3}
            block = fill_columns(theme, width, split_height, split_weights, 2, depth + 1)
        else:
            draw = {
                "paragraph": prose.draw_paragraph, "heading": prose.draw_heading,
                "table": draw_table,
            }.get(kind) or rng.choices(list(NEGATIVES), list(NEGATIVES.values()))[0]  # fmt: skip
            block = draw(theme, width, remaining) if kind != "split" else Block()
        if block.runs:
            column.append_block(block, theme.block_gap * (column.height > 0))
        elif (failure_count := failure_count + 1) > 2:
            break
    return column


def fill_columns(theme, width, height, weights, count, depth=0):
    rng, block, x = theme.rng, Block(), 0.0
    gutter = theme.font.size * rng.uniform(0.8 if theme.genre == "panels" else 1.2, 3.2)
    max_run_count = max(15, theme.remaining_run_count) / count
    shares = [1.0] * count
    if count == 2 and rng.flip_coin(0.3):
        shares[0] = rng.uniform(0.55, 1.8)
    has_separator = rng.flip_coin(0.08)
    for share in shares:
        column_width = (width - gutter * (count - 1)) * share / sum(shares)
        if x and has_separator:
            block.add_line(x - gutter / 2, 0, x - gutter / 2, height)
        theme.remaining_run_count = max(theme.remaining_run_count, max_run_count)
        column = fill_column(theme, column_width, height, weights, max_run_count, depth)
        block.add_block(column, x, 0)
        x += column_width + gutter
    return block


def draw_table_beside_prose(theme, width, max_height):
    """Draw two text columns, of which one has a table and the other continues beside it."""
    rng, size, block = theme.rng, theme.font.size, Block()
    gutter = size * rng.uniform(0.8, 2.2)
    table_width = (width - gutter) * rng.choice([0.5, 0.5, rng.uniform(0.4, 0.68)])
    prose_width = width - gutter - table_width
    column = prose.draw_paragraph(theme, table_width, min(max_height, rng.uniform(0, 7) * size))
    remaining = max_height - column.height - theme.block_gap
    column.append_block(draw_table(theme, table_width, remaining), theme.block_gap)
    weights = {"paragraph": 6, "table": 0, "negative": 0.5, "split": 0}
    height = min(max_height, column.height + rng.uniform(0, 6) * size)
    parts = [
        (column, table_width),
        (fill_column(theme, prose_width, height, weights, 99), prose_width),
    ]
    (left, left_width), (right, _) = rng.sample(parts, 2)
    block.add_block(left, 0, 0)
    block.add_block(right, left_width + gutter, 0)
    return block


def draw_title(theme, width):
    rng = theme.rng
    alignment, block = rng.choose_from("left|center"), Block()
    for index in range(1 if theme.genre == "slide" else rng.randint(1, 3)):
        font = theme.font
        if not theme.is_line_printer:
            font = font.derive_font(
                rng.uniform(1, 1.3 if index else 1.8), is_bold=rng.flip_coin(0.7)
            )
        text = theme.lexicon.make_label(7, rng.choose_from("title|upper|sentence"))
        block.append_block(layout_text(text, font, width, alignment))
    block.height += theme.font.size * rng.uniform(0.2, 1.5)
    return block


def draw_body(theme, width, height):
    rng, genre, body = theme.rng, theme.genre, Block()

    def append_element(draw, *arguments):
        remaining = height - body.height - theme.block_gap
        body.append_block(draw(theme, width, remaining, *arguments), theme.block_gap)

    if genre not in ("article", "line_printer") and rng.flip_coin(0.18):
        append_element(rng.choice([furniture.draw_letterhead, furniture.draw_title_band]))
    elif genre == "slide" or rng.flip_coin(0.15 if genre in ("report", "article") else 0.55):
        body.append_block(draw_title(theme, width))
    weights = {"paragraph": 4, "table": 3.5, "negative": 1.6, "split": 0.5}
    column_count = 1
    if genre == "invoice":
        append_element(prose.draw_addresses)
        body.add_block(prose.draw_fields(theme, width / 2, 120), width / 2, body.height + 8)
        append_element(draw_table)
        theme.table_genre = theme.previous_table = None
        weights = {"paragraph": 2, "table": 0.5, "negative": 0.5, "split": 0}
    elif genre in ("sheet", "line_printer"):
        if rng.flip_coin(0.4):
            append_element(prose.draw_report_header)
        if rng.flip_coin(0.3):
            append_element(prose.draw_field_columns)
        append_element(draw_table, rng.flip_coin(0.3))
        weights = {"paragraph": 0.2, "table": 4, "negative": 0.3, "split": 0.3}
    elif genre == "dense":
        append_element(draw_table)
        return body
    elif genre == "arrangement":
        append_element(arrangements.draw_arrangement)
        weights = {"paragraph": 2, "table": 0.5, "negative": 1, "split": 0}
        height = min(height, body.height + rng.uniform(0, 16) * theme.font.size)
    elif genre == "hard":
        if rng.flip_coin(0.2):
            append_element(listings.draw_listing)
        top = body.height
        for _ in range(rng.randint(1, 3)):
            append_element(draw_table)
        if rng.flip_coin(0.2):
            body.add_rectangle(-3, top, width + 3, body.height + 2, stroke=theme.accent)
        return body
    elif genre == "panels":
        column_count = rng.randint(2, 3 if width < 600 else 4)
        weights = {"paragraph": 0.1, "table": 4, "negative": 0.6, "split": 0}
    elif genre == "slide":
        weights = {"paragraph": 0.3, "table": 3, "negative": 1.5, "split": 1}
    elif genre == "article":
        column_count = rng.choice([2, 2, 2, 2, 3])
        weights = {"paragraph": 6, "table": 2, "negative": 1.2, "split": 0}
        if rng.flip_coin(0.35):
            append_element(draw_table)
        elif rng.flip_coin(0.8):
            theme.table_genre = rng.choice([theme.table_genre, "finance"])
            append_element(draw_table_beside_prose)
    elif genre == "report" and rng.flip_coin(0.15):
        append_element(draw_table_beside_prose)
    elif genre == "no_table":
        column_count = rng.choice([1, 1, 1, 2, 2, 3])
        weights = {"paragraph": 2, "table": 0, "negative": 5, "split": 1}
        if rng.flip_coin(0.3):
            append_element(rng.choice([prose.draw_contents, listings.draw_listing]))
        if rng.flip_coin(0.15):
            return body if body.runs else prose.draw_paragraph(theme, width, height)
    footer = Block()
    if genre == "invoice" and rng.flip_coin(0.6):
        footer = prose.draw_field_columns(theme, width, 5 * theme.font.size)
    elif genre in ("report", "no_table") and rng.flip_coin(0.15):
        footer = draw_notes(theme, width, 5 * theme.font.size)
        footer.add_line(0, -2, width / 3, -2)
    footer_top = height - footer.height
    height = footer_top - theme.font.size * bool(footer.runs)
    if genre != "article" and rng.flip_coin(0.4):
        height *= rng.uniform(0.5, 1)
    append_element(fill_columns, weights, column_count)
    if body.height < footer_top:
        body.add_block(footer, 0, footer_top)
    return body


def add_running_text(theme, page, margin_x, margin_y):
    """Add a running header, a footer and margin text outside the body."""
    rng, lexicon = theme.rng, theme.lexicon
    font = theme.font.derive_font(min(1, rng.uniform(6.5, 9.5) / theme.font.size))
    number = rng.randint(1, 250)
    factories = [
        lambda: lexicon.make_phrase(rng.randint(1, 3), "title"), make_date_factory(rng),
        lambda: rng.choose_from("{0}|{0}|Page {0}|- {0} -|Page {0} of 300").format(number),
    ]  # fmt: skip
    offset = rng.uniform(6, max(6, margin_y - 22))
    for baseline, rule_y in (
        (margin_y - offset - 3, margin_y - offset),
        (page.height - margin_y + offset + font.size, page.height - margin_y + offset - 2),
    ):
        if rng.flip_coin(0.65):
            anchors = sorted(rng.sample([0, 0.5, 1], rng.randint(1, 3)))
            for anchor, make_text in zip(anchors, rng.sample(factories, 3), strict=False):
                x = margin_x + anchor * (page.width - 2 * margin_x)
                page.add_text(x, baseline, make_text(), font, anchor)
            if rng.flip_coin(0.35):
                page.add_line(margin_x, rule_y, page.width - margin_x, rule_y)
    if rng.flip_coin(0.04):
        page.runs.append(Run(margin_x / 2, page.height * 0.7, factories[0](), font, True))
    if rng.flip_coin(0.3 if theme.genre == "slide" else 0.06):
        bottom = rng.choice([margin_y - 4, margin_y - 4, page.height])
        page.add_rectangle(0, 0, page.width, bottom, rng.sample_color(0.85, 0.97))
        page.shapes.insert(0, page.shapes.pop())
    if rng.flip_coin(0.15):
        x = rng.choice([margin_x, page.width - margin_x - 60])
        page.add_image(x, 5, x + 60, margin_y - 8)
        page.shapes.insert(0, page.shapes.pop())
    if rng.flip_coin(0.25 if theme.genre == "slide" else 0.02):
        if rng.flip_coin():
            page.add_image(0, 0, page.width, page.height)
            page.shapes.insert(0, page.shapes.pop())
        else:
            page.add_rounded_frame(8, 8, page.width - 8, page.height - 8, 12, (0.95, 0.95, 0.9))
    if rng.flip_coin(0.03):
        page.add_rectangle(10, 10, page.width - 10, page.height - 10, stroke=theme.accent)


def compose_page(rng, genre):
    theme = Theme(rng, genre)
    if genre == "crop":
        is_bare = rng.flip_coin(0.4)  # A screenshot of the table alone.
        draw = draw_bare_table if is_bare else draw_table
        body = draw(theme, rng.uniform(230, 560), 600, False) or Block()
        margin = rng.uniform(2, 5) if is_bare else rng.uniform(6, 40)
        page = Block(max(body.width, 100) + 2 * margin, max(body.height, 30) + 2 * margin)
        page.add_block(body, margin, margin)
        return page
    width, height = rng.choice([(612, 792), (595, 842)])
    if genre == "slide":
        width, height = rng.choice([(720, 540), (960, 540), (720, 405)])
    elif rng.flip_coin(LANDSCAPE_RATES.get(genre, 0.07)):
        width, height = height, width
    margin_x, margin_y = rng.uniform(25, 85), rng.uniform(32, 45 if genre == "slide" else 80)
    page = Block(width, height)
    body = draw_body(theme, width - 2 * margin_x, height - 2 * margin_y)
    has_header_first = rng.flip_coin(0.6)
    if has_header_first:
        add_running_text(theme, page, margin_x, margin_y)
    free_height = max(0, height - 2 * margin_y - body.height)
    page.add_block(body, margin_x, margin_y + free_height * rng.choice([0, 0, rng.random()]))
    if not theme.is_line_printer and rng.flip_coin(0.25):
        add_inline_styles(rng, page)
    if not has_header_first:
        add_running_text(theme, page, margin_x, margin_y)
    if theme.is_line_printer or rng.flip_coin(0.05):
        page.runs = sort_by_line(page.runs)
    return page


def generate_block(seed):
    """Return the page of `seed` as a block, and its truth."""
    rng = Sampler(seed)
    genre = rng.choose_weighted(**PAGE_GENRES)
    page = compose_page(rng, genre)
    while not page.runs:
        page = compose_page(rng, genre)
    for cells in page.tables:
        cells.sort(key=lambda cell: (cell["row"], cell["col"]))
        for cell in cells:
            cell["box"] = [round(coordinate, 2) for coordinate in cell["box"]]
    tables = [{"page": 1, "cells": cells} for cells in page.tables]
    return page, {"genre": genre, "tables": tables}


def generate_page(seed):
    """Return `(pdf_bytes, truth)` for the integer `seed`.

    `truth` is `{"genre": str, "tables": [{"page": 1, "cells": [...]}]}`. Each non-empty cell has
    `row`, `col`, `row_span`, `col_span`, `text`, `header` and `box`: the extent of its text as
    `[x0, top, x1, bottom]`, in points from the top left of the page.
    """
    page, truth = generate_block(seed)
    return write_pdf(page), truth
