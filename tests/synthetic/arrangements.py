"""Separate tables that are close together. Each function takes (theme, width, max_height)."""

from copy import copy

from .content import build_table
from .drawing import BLACK, Block, sort_by_line
from .genres import plan_key_value, plan_summary, plan_table
from .paragraphs import layout_text
from .planner import Planner
from .style import Style
from .table_layout import layout_table, remove_empty_tracks

ATTEMPT_COUNT = 4


def plan_small_table(theme, width, kind):
    """Return a plan of `kind`: pairs, amounts, text, numbers, or the name of a genre."""
    rng, capacity = theme.rng, max(2, int(width / theme.font.size / 6))
    planner = Planner(theme.lexicon, min(capacity, 7))
    if kind in ("pairs", "amounts"):
        # Unruled pairs whose keys end in colons would be form fields.
        plan = plan_key_value(planner, "") if kind == "pairs" else plan_summary(planner)
        plan.has_header &= kind == "amounts"
    elif kind in ("text", "numbers"):
        planner.heading_word_count = rng.randint(1, 3)
        columns = [planner.make_text_column("name|label|word|person")]
        for _ in range(rng.randint(1, min(4, planner.capacity - 1))):
            columns.append(
                planner.make_text_column("word|category|name|label|date|code")
                if kind == "text"
                else planner.make_number_column("small|integer|percent|price")
            )
        plan = planner.create_plan(columns, has_total=kind == "numbers" and rng.flip_coin(0.3))
    else:
        plan = plan_table(theme.lexicon, kind, planner.capacity)
        plan.has_header = True
    plan.section_rate, plan.blank_row_rate, plan.is_banded = 0, 0, False
    return plan


def sample_panel_style(theme, schemes):
    style = Style(theme.rng, "statistics", theme.font, schemes=schemes)
    style.has_title_row = style.has_note_row = style.is_mirrored = False
    style.stretch = theme.rng.choose_from("even|stub|proportional")
    style.header_gap_em = 0
    return style


def draw_plan(theme, plan, style, width, max_height):
    table = build_table(theme.lexicon, plan, style)
    return layout_table(theme.rng, table, style, width, max_height)


def sample_title_drawer(theme, decorations):
    """Return a function that draws a title of a given width, in one of `decorations`."""
    rng = theme.rng
    decoration, fill = rng.choose_from(decorations), rng.sample_color(0.7, 0.92)
    font = theme.font.derive_font(rng.choice([1, 1, 1.1, 1.3]), is_bold=rng.flip_coin(0.7))
    alignment, case = rng.choose_from("left|left|center"), rng.choose_from("sentence|title|upper")
    gap, word_count = theme.font.size * rng.uniform(0.1, 0.9), rng.choice([1, 2, 3, 5])

    def draw_title(width):
        inset = 3 * (decoration in ("band", "box"))
        text = theme.lexicon.make_phrase(rng.randint(1, word_count), case)
        block = Block(width)
        block.add_block(layout_text(text, font, width - 2 * inset, alignment, 1.4), inset, 0)
        if decoration == "rule":
            block.add_line(0, block.height, width, block.height, 0.8)
        elif decoration == "band":
            block.add_rectangle(0, 0, width, block.height, fill)
        elif decoration == "box":
            block.add_rectangle(0, 0, width, block.height, stroke=BLACK)
        block.height += gap * (decoration != "box")
        return block

    return draw_title


def draw_side_by_side(theme, width, max_height):
    """Draw tables with aligned rows and a narrow gutter, each with its own title or frame."""
    rng, size, block = theme.rng, theme.font.size, Block(width)
    count = rng.randint(2, max(2, min(4, int(width / size / 17))))
    has_titles, gutter = rng.flip_coin(0.6), size * rng.sample_log_uniform(0.5, 3)
    schemes = "none|none|header|rows|grid|zebra|booktabs" if has_titles else "grid|grid|frame|tiles"
    style = sample_panel_style(theme, schemes)
    style.has_side_rules = True
    if not style.is_closed:
        style.column_gap_em = rng.uniform(0.5, 1)
    draw_title = sample_title_drawer(theme, "rule|rule|band|none")
    is_repeated = rng.flip_coin(0.35 if has_titles else 0.7)
    shares = [1 if is_repeated else rng.uniform(0.8, 1.3) for _ in range(count)]
    for _ in range(rng.randint(1, 2)):
        x, top, plan = 0, block.height + size * (block.height > 0), None
        row_count = rng.randint(3, 12)
        for share in shares:
            panel_width = (width - gutter * (count - 1)) * share / sum(shares)
            for attempt in range(ATTEMPT_COUNT):
                if attempt or not (plan and is_repeated):
                    kind = rng.choose_from("pairs|amounts|numbers|numbers|text")
                    plan = plan_small_table(theme, panel_width, kind)
                plan.row_count = rng.choice([row_count, rng.randint(2, 12)])
                if table := draw_plan(theme, plan, style, panel_width, max_height - top - 4 * size):
                    panel = draw_title(table.width) if has_titles else Block()
                    panel.append_block(table)
                    block.add_block(panel, x, top)
                    x += table.width + gutter
                    break
    if rng.flip_coin(0.25):
        block.runs = sort_by_line(block.runs)
    return block


def draw_stack(theme, width, max_height):
    """Draw tables one under another, each with its own header, and most with a title."""
    rng, size, block = theme.rng, theme.font.size, Block()
    width *= rng.choice([1, rng.uniform(0.6, 1)])
    is_joined = rng.flip_coin(0.25)  # One outer frame, with title rows between the tables.
    schemes = "grid" if is_joined else "grid|grid|rows|columns|header|booktabs|none|frame|zebra"
    style, has_titles = sample_panel_style(theme, schemes), is_joined or rng.flip_coin(0.85)
    if rng.flip_coin(0.4):
        style.remove_header_emphasis()
    draw_title = sample_title_drawer(theme, "box" if is_joined else "none|none|none|rule|band")
    kinds = "text|text|text|numbers|numbers|contest|records|statistics"
    plan, gap = None, size * rng.uniform(0.3 if has_titles else 1, 2)
    gap *= not is_joined or rng.flip_coin()
    is_repeated, varies_rulings = not is_joined and rng.flip_coin(0.65), rng.flip_coin(0.3)
    for _ in range(rng.randint(2, 5)):
        if not (plan and is_repeated):
            plan = plan_small_table(theme, width, rng.choose_from(kinds))
        plan.row_count = rng.randint(2, 6)
        if varies_rulings and style.scheme in ("grid", "rows", "columns") and not is_joined:
            style = copy(style)
            style.scheme = rng.choose_from("grid|rows|columns")
            style.is_closed = style.scheme == "grid"
            style.separates_rows = style.scheme != "columns"
        table = draw_plan(theme, plan, style, width, max_height - block.height - gap - 4 * size)
        if table:
            panel = draw_title(table.width) if has_titles else Block()
            panel.append_block(table)
            block.append_block(panel, gap * (block.height > 0))
    if is_joined and block.runs:
        block.add_rectangle(0, 0, block.width, block.height, stroke=BLACK)
    return block


def draw_parallel_lists(theme, width, max_height):
    """Draw lists of titled groups in panels that share their rulings: one table, a row a line."""
    rng, size, block = theme.rng, theme.font.size, Block(width)
    count = rng.randint(2, max(2, min(4, int(width / size / 16))))
    planner = Planner(theme.lexicon, 3)
    planner.case = rng.choose_from("upper|upper|title")
    columns = [planner.make_text_column("person|name|word")]
    columns += [planner.make_text_column("flag", 0.4)] * rng.flip_coin(0.3)
    columns.append(planner.make_number_column("small|integer"))
    plan = planner.create_plan(columns, has_header=False, section_rate=1)
    plan.blank_row_rate, columns[0].can_wrap = 0, False
    plan.section_labels = lambda: theme.lexicon.make_phrase(rng.randint(1, 3), planner.case)
    style = sample_panel_style(theme, "none")
    style.stretch, style.row_gap_em, style.group_gap_em = "stub", 0, style.leading_em
    style.number_alignment, style.section_alignment, style.number_inset = "right", "left", 0
    style.has_interlocking_columns, style.shading = False, "none"
    style.jitter_em, style.has_mixed_fonts, style.wrap_width_em = 0, False, 60
    row_count, cells, pitch = rng.randint(10, 24), [], style.leading_em * size
    for index in range(count):
        plan.row_count = row_count if index < count - 1 else rng.randint(8, row_count)
        table = draw_plan(theme, plan, style, width / count, max_height)
        panel_cells = table.tables.pop() if table else []
        # A cell that wraps, or a reduced font, would leave the common lines.
        lines = [(cell["box"][1] + cell["box"][3]) / 2 / pitch - 0.5 for cell in panel_cells]
        if not lines or any(abs(line - round(line)) > 0.1 for line in lines):
            break
        for cell, line in zip(panel_cells, lines, strict=True):
            cell["row"], cell["col"] = round(line), cell["col"] + index * len(columns)
        table.tables = [panel_cells]
        block.add_block(table, index * width / count, 0)
        cells += block.tables.pop()
    if not cells:
        return Block()
    remove_empty_tracks(cells)
    block.tables = [cells]
    for index in range(1, count):
        block.add_line(index * width / count, 0, index * width / count, block.height)
    if rng.flip_coin(0.7):
        block.add_rectangle(0, 0, width, block.height, stroke=BLACK)
    if rng.flip_coin():
        block.runs = sort_by_line(block.runs)
    return block


def draw_arrangement(theme, width, max_height):
    [draw] = theme.rng.choices([draw_side_by_side, draw_stack, draw_parallel_lists], [5, 5, 1])
    return draw(theme, width, max_height)
