"""A table of a random genre and style, with its caption and notes."""

from copy import copy

from .content import build_table
from .drawing import Block
from .genres import plan_table, sample_genre
from .paragraphs import layout_text
from .special_tables import plan_special_table
from .style import Style
from .table_layout import layout_table

MAX_TABLE_COUNT = 6
NARROW_COLUMN_EM = 5


def draw_caption(theme, width):
    rng, lexicon = theme.rng, theme.lexicon
    text = lexicon.make_label(8, rng.choose_from("sentence|title|upper"))
    if theme.caption_kind in ("numbered", "below"):
        number = rng.choose_from("Table {}.|Table {}:|TABLE {}|Table 3-{}|Tabla {}.|Exhibit {}")
        text = rng.choice([text, lexicon.make_paragraph(rng.sample_count(4, 40))])
        text = number.format(rng.randint(1, 12)) + rng.choose_from(" | | |\n|\t") + text
    alignment = "left" if "\t" in text else rng.choose_from("left|left|center")
    block = layout_text(text, theme.caption_font, width, alignment)
    if rng.flip_coin(0.18):
        unit = rng.choose_from(
            "(In thousands)|(Unit: %)|in € million|As of June 30, 2021|Vote for 1"
        )
        alignment = rng.choice([alignment, "right"])
        block.append_block(layout_text(unit, theme.font.derive_font(0.85), width, alignment))
    return block


def draw_notes(theme, width, max_height):
    rng, lexicon = theme.rng, theme.lexicon
    marker = rng.choose_from("Source: |Note: |* |{0} |({1})\t|{1}\t|Notes: |{0}\t|")
    text = "\n".join(
        marker.format(chr(97 + index), index + 1) + lexicon.make_paragraph(rng.sample_count(3, 35))
        for index in range(rng.sample_count(1, 3))
    )
    font = theme.font.derive_font(1 if theme.is_line_printer else rng.choice([1, 0.9, 0.8, 0.7]))
    return layout_text(text, font, width, max_height=max_height)


def draw_bare_table(theme, width, max_height, is_long):
    """Return the block of a table, or None if several attempts do not fit."""
    rng = theme.rng
    for attempt in range(5):
        is_repeated = theme.previous_table and theme.repeats_tables and not attempt
        is_special = not is_repeated and rng.flip_coin(theme.special_table_rate)
        if is_special:
            genre, (plan, style) = "special", plan_special_table(theme, width)
        elif is_repeated:
            genre, style, plan = theme.previous_table
            if rng.flip_coin(0.2):
                style = copy(style)
                style.remove_header_emphasis()
        else:
            genre = theme.table_genre if theme.table_genre and attempt < 3 else sample_genre(rng)
            font = theme.font.derive_font(1 if theme.is_line_printer else rng.uniform(0.75, 1))
            if font.family == "serif" and rng.flip_coin(0.25):
                font = font.derive_font(0.93, family="sans")
            style = Style(rng, genre, font, theme.is_line_printer)
        row_capacity = int(max_height / style.font.size / (style.leading_em + style.row_gap_em))
        if genre != "special" and (not is_repeated or rng.flip_coin(0.4)):
            capacity = int(width / style.font.size / NARROW_COLUMN_EM * rng.uniform(0.8, 1.3))
            plan = plan_table(theme.lexicon, genre, capacity - attempt)
            if is_long:
                plan.row_count = int(row_capacity * rng.uniform(0.5, 1))
                plan.has_header &= rng.flip_coin(0.7)
        if genre == "key_value" and plan.has_header and not style.header_fill:
            # Without emphasis, a header is indistinguishable from a first pair.
            style.has_bold_header = True
        max_row_count = max(4, theme.max_cell_count // len(plan.columns))
        plan.row_count = max(1, min(plan.row_count, row_capacity - 3, max_row_count))
        if genre == "prose":
            plan.row_count = min(plan.row_count, row_capacity // 3 + 1)
        block = layout_table(rng, build_table(theme.lexicon, plan, style), style, width, max_height)
        if block:
            theme.previous_table = genre, style, plan
            return block
    return None


def draw_table(theme, width, max_height, is_long=False):
    """Return a table with its caption and notes, or an empty block."""
    rng, size, block = theme.rng, theme.font.size, Block()
    is_full = theme.table_count >= MAX_TABLE_COUNT or theme.remaining_run_count < 0
    if is_full or max_height < 6 * size:
        return block
    # Only captions separate unruled tables that are side by side.
    has_caption = theme.caption_kind != "none" or theme.genre == "panels"
    caption = draw_caption(theme, width) if has_caption else Block()
    gap = size * rng.uniform(0.15, 1)
    table = draw_bare_table(theme, width, max_height - caption.height - gap, is_long)
    if table is None:
        return block
    theme.table_count += 1
    theme.remaining_run_count -= len(table.runs)
    x = (width - table.width) * rng.choice([0, 0.5])
    decoration = theme.caption_decoration if table.width > 0.95 * width else "none"
    if decoration == "band" and caption.runs:
        caption.add_rectangle(0, -1, width, caption.height + gap / 2, theme.caption_fill)
    elif decoration == "rule":
        caption.add_line(0, -1, width, -1)
    elif decoration == "frame" and rng.flip_coin():
        caption.add_line(-4, caption.height + gap / 2, width + 4, caption.height + gap / 2)
    if theme.caption_kind == "below":
        block.append_block(table, 0, x)
        block.append_block(caption, gap)
    else:
        right = max((run.box[2] for run in caption.runs), default=0)
        is_narrow = right < table.width and decoration == "none"
        block.append_block(caption, 0, x * is_narrow)
        block.append_block(table, gap, x)
    if rng.flip_coin(0.33):
        notes = draw_notes(theme, width - x, max_height - block.height - size)
        block.append_block(notes, size * rng.uniform(0.15, 0.8), x)
    if decoration == "rule" and rng.flip_coin():
        block.add_line(0, block.height + 2, width, block.height + 2)
    if decoration == "frame" or rng.flip_coin(0.015):
        block.add_rectangle(-4, -3, width + 4, block.height + 3, stroke=theme.accent)
    elif rng.flip_coin(0.025):
        fill = rng.choice([None, rng.sample_color(0.9, 0.97)])
        block.add_rounded_frame(-5, -4, width + 5, block.height + 4, 4, fill)
    is_closed = theme.previous_table[1].is_closed
    block.height += size * (1.2 if theme.caption_kind == "none" and not is_closed else 0.2)
    return block
