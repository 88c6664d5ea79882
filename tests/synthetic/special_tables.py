"""Tables of particular document types, whose content and style are sampled together.

Each function takes a `Planner` and a font, and returns a `Plan` and its `Style`.
"""

from dataclasses import replace

from .business_tables import BUSINESS_TABLES
from .content import Column, build_table
from .drawing import Font
from .genres import STATISTIC_HEADINGS, plan_finance, plan_key_value
from .hard_tables import HARD_TABLES, sample_style
from .planner import Planner
from .style import Style
from .table_layout import layout_table
from .values import make_text_factory

NO_BREAK_SPACE = "\xa0"
OPEN_SCHEMES = "none|none|header|header|booktabs|booktabs|rows|zebra"


def plan_compound_values(planner, font):
    """Plan columns whose values have several numeric words, beside columns of plain numbers."""
    rng, columns = planner.rng, [planner.make_stub_column("name|label|person|method")]
    for _ in range(rng.randint(1, max(1, min(5, planner.capacity * 2 // 3)))):
        columns.append(planner.make_number_column("compound|compound|compound|small|decimal"))
    style = sample_style(rng, font, OPEN_SCHEMES + "|grid")
    style.column_gap_em, style.has_interlocking_columns = rng.uniform(0.8, 2.5), False
    return planner.create_plan(columns, 14), style


def plan_filing(planner, font):
    """Plan a statement converted from HTML, with detached signs and closing parentheses."""
    rng, plan = planner.rng, plan_finance(planner)
    gap, closing = NO_BREAK_SPACE * rng.randint(1, 4), rng.choose_from(")|)| )")
    is_always_signed = rng.flip_coin()

    def make_change():
        value = rng.choice([rng.sample_count(1, 300), round(rng.uniform(0, 40), 1)])
        text = rng.choose_from(f"{value}|{value}|{value}|-{value}|({value}{closing}")
        return text + f"{gap}%" * is_always_signed

    for col, column in enumerate(plan.columns):
        if col > 1 and rng.flip_coin(0.4):
            heading = rng.choice(["% Change", "%", "% of Total", planner.make_heading()])
            suffix = f"{gap}%" * (not is_always_signed)
            plan.columns[col] = Column(make_change, heading, True, suffix=suffix)
        elif col and column.heading != "Note":
            column.make_value = lambda make=column.make_value: make().replace(")", closing)
            column.currency = column.currency or "$"
    style = Style(rng, "finance", font, schemes="accounting|accounting|rows|zebra|none")
    style.number_alignment, style.has_flush_minus = "digits", False
    style.column_gap_em = rng.sample_log_uniform(0.25, 1.5)
    return plan, style


def plan_interval_columns(planner, font):
    """Plan estimates and their intervals in two columns, each with its own heading."""
    rng, columns, groups = planner.rng, [planner.make_stub_column("label|bin|name")], []
    kinds = rng.choose_from(
        "integer,decimal,interval|decimal,interval|percent,interval|decimal,standard_error|"
        "decimal,interval,p_value|small,percent,range|small,standard_error|integer,share|"
        "small,share|integer,share,decimal,interval|integer,integer,share|integer,decimal,interval"
    ).split(",")
    headings = [rng.choose_from(STATISTIC_HEADINGS.get(kind, "(SE)|(SD)|SE|(%)")) for kind in kinds]
    make_heading = planner.make_heading_factory()
    for _ in range(rng.randint(1, max(1, min(4, planner.capacity // len(kinds))))):
        groups.append((len(columns), len(kinds), make_heading()))
        for kind, heading in zip(kinds, headings, strict=True):
            columns.append(planner.make_number_column(kind, heading=heading))
    plan = planner.create_plan(columns, header_groups=[groups] * (len(groups) > 1))
    plan.row_count, plan.section_rate = rng.sample_count(4, 45), rng.flip_coin(0.5)
    planner.add_header_levels(plan, rng.flip_coin(0.2))
    style = sample_style(rng, font, OPEN_SCHEMES)
    style.column_gap_em, style.has_tight_header = rng.uniform(0.4, 1.3), False
    style.number_alignment = rng.choose_from("right|right|right|digits|center")
    style.header_alignment, style.has_equal_columns = rng.choose_from("body|center"), False
    return plan, style


def add_column_groups(planner, columns, count, kinds, single_rate):
    """Append about `count` columns in groups of unequal sizes, and return the group headings."""
    rng, groups, end = planner.rng, [], len(columns) + count
    leaves = [planner.make_heading() for _ in range(5)]
    repeats_leaves = rng.flip_coin(0.6)
    while len(columns) < end:
        size = 1 if rng.flip_coin(single_rate) else rng.choice([2, 2, 3, 3, 4, 5])
        if size > 1:
            groups.append((len(columns), size, planner.lexicon.make_label(3, planner.heading_case)))
        for leaf in leaves[:size]:
            heading = leaf if repeats_leaves and size > 1 else planner.make_heading()
            columns.append(planner.make_number_column(kinds, heading=heading))
    return groups


def plan_centred_groups(planner, font):
    """Plan group headings without rulings, whose spans follow only from their centring."""
    rng, columns = planner.rng, [planner.make_stub_column("label|name")]
    planner.heading_word_count = rng.randint(1, 2)
    columns += [planner.make_number_column("small") for _ in range(rng.choice([0, 0, 1, 2]))]
    count = rng.randint(3, max(3, min(9, planner.capacity - 3)))
    groups = add_column_groups(planner, columns, count, "decimal|price|small|percent", 0.05)
    style = sample_style(rng, font, OPEN_SCHEMES)
    style.has_span_rules = style.has_header_grid = style.has_interlocking_columns = False
    style.span_alignment, style.header_offset_em = "center", 0
    return planner.create_plan(columns, 12, header_groups=[groups] * bool(groups)), style


def plan_dense_counts(planner, font):
    """Plan a spreadsheet of many narrow columns, with one-line and two-line headings."""
    rng, columns = planner.rng, [planner.make_stub_column("name|name|label|numbered")]
    planner.heading_word_count = rng.choice([1, 2, 2, 3])
    count = rng.randint(min(10, planner.capacity), min(25, planner.capacity))
    groups = add_column_groups(planner, columns, count, "small|small|small|integer", 0.55)
    for column in columns[1:]:
        column.heading = " ".join(word[: rng.randint(4, 8)] for word in column.heading.split())
        column.empty_rate = rng.choice([0, 0, 0.5, 0.9])
    plan = planner.create_plan(columns, header_groups=[groups] * bool(groups))
    plan.placeholder, plan.has_total = rng.choose_from("0|0|0|-|"), rng.flip_coin()
    plan.row_count, plan.block_size = rng.randint(6, 40), rng.choice([0, 5])
    style = sample_style(rng, font, "grid|grid|columns|columns|columns|booktabs|header|rows")
    style.column_gap_em, style.header_width_em = rng.uniform(0.3, 0.9), rng.uniform(3, 7)
    style.row_gap_em, style.group_gap_em = rng.uniform(0, 0.3), 0
    return plan, style


def plan_observations(planner, font):
    """Plan an old table of readings: numbered columns, a row of units and omitted digits."""
    rng, columns = planner.rng, [planner.make_stub_column("index|index|year|month|name")]
    point, digits = rng.choose_from(".|.|·|·|-|,| "), rng.randint(1, 3)
    low, omission_rate = rng.choice([0, 9, 28, 40]), rng.choice([0, 0, 0.1, 0.8])
    make_heading = make_text_factory(planner.lexicon, rng.choose_from("index|month|year"), "title")

    def make_reading():
        whole, fraction = f"{low + rng.uniform(0, 2):.{digits}f}".split(".")
        if rng.flip_coin(omission_rate):
            return point.strip() + fraction
        text = whole + (point.strip() or rng.choose_from(".|.|")) + fraction
        return f"[{text}]" if rng.flip_coin(0.02) else text

    for _ in range(rng.randint(min(8, planner.capacity), min(25, planner.capacity + 3))):
        columns.append(Column(make_reading, make_heading()[:5], True, False, 0.02))
    columns[-1].heading = rng.choose_from("Mean.|Sum.|Year|Mid-\nnight.")
    plan = planner.create_plan(columns, has_total=rng.flip_coin(), block_size=rng.choice([0, 5, 5]))
    plan.row_count, plan.placeholder = rng.randint(6, 31), rng.choose_from("...|..|—|")
    plan.unit = rng.choose_from("Ins.|°|mm.|Miles.|%|£|Tons.|No.|||")
    planner.add_header_levels(plan, rng.flip_coin(0.25))
    style = sample_style(rng, font, "columns|columns|columns|latex|booktabs")
    style.remove_header_emphasis()
    style.header_padding_em, style.column_gap_em = rng.uniform(0.3, 2), rng.uniform(0.3, 1)
    style.row_gap_em, style.group_gap_em, style.shading = 0, rng.uniform(0.4, 1.2), "none"
    return plan, style


def plan_word_columns(planner, font):
    """Plan adjacent columns of short text, with small gaps and often a plain header."""
    rng = planner.rng
    planner.case = rng.choose_from("lower|lower|sentence|title")
    kinds = "word|word|words|words|name|label|category|method"
    count = rng.randint(2, max(2, min(5, planner.capacity // 2)))
    columns = [planner.make_text_column(kinds) for _ in range(count)]
    if count == 2 and planner.capacity > 6 and rng.flip_coin():
        columns *= 2
    style = sample_style(rng, font, "booktabs|booktabs|latex|latex|header|grid|rows")
    if rng.flip_coin(0.7):
        style.remove_header_emphasis()
    style.text_alignment = style.stub_alignment = rng.choose_from("left|center")
    style.column_gap_em, style.stretch, style.wrap_width_em = rng.uniform(0.6, 1.3), "none", 40
    return planner.create_plan(columns, 14), style


def plan_ledger(planner, font):
    """Plan right-aligned numbers that left-aligned codes follow closely."""
    rng, columns = planner.rng, [planner.make_text_column("date|code|name")]
    planner.heading_word_count = 1
    for _ in range(rng.randint(1, max(1, min(3, planner.capacity // 3)))):
        columns.append(planner.make_number_column("small|integer|price", rng.choice([0, 0.2])))
        columns.append(planner.make_text_column("flag|word|truncated|category|name"))
    style = sample_style(rng, font, "none|none|header|rows")
    style.number_alignment, style.text_alignment, style.number_inset = "right", "left", 0
    style.column_gap_em, style.header_offset_em = rng.uniform(0.42, 0.8), 0
    style.has_tight_header = False
    return planner.create_plan(columns, 14, placeholder=""), style


def plan_schedule(planner, font):
    """Plan a ruled schedule whose cells list several values on several lines."""
    rng = planner.rng
    columns = [planner.make_text_column(kinds) for kinds in ("lines|long_label", "lines|category")]
    make_item = make_text_factory(planner.lexicon, rng.choose_from("time|time|code"), "upper")
    separator, empty_rate = rng.choose_from(" | |, |\n"), rng.uniform(0.1, 0.7)
    make_heading = planner.make_heading_factory()

    def make_items():
        return separator.join(make_item() for _ in range(rng.sample_count(1, 4)))

    for _ in range(rng.randint(2, max(2, min(7, planner.capacity - 3)))):
        columns.append(Column(make_items, make_heading(), False, True, empty_rate))
    style = sample_style(rng, font, "grid|grid|grid|rows")
    style.wrap_width_em = rng.uniform(5, 12)
    return planner.create_plan(columns, 14), style


def plan_ruled_pairs(planner, font):
    """Plan a ruled table of keys and values, without a header."""
    rng, plan = planner.rng, plan_key_value(planner)
    plan.has_header, plan.section_rate = False, 0
    style = Style(rng, "key_value", font, schemes="grid|grid|grid|rows|tiles")
    style.has_bold_stub = rng.flip_coin(0.4)
    style.shading = "stub" if rng.flip_coin(0.3) else style.shading
    return plan, style


def plan_outline(planner, font):
    """Plan group labels on rows of their own, in a column that overlaps the next one."""
    rng = planner.rng
    planner.heading_word_count = 1
    columns = [planner.make_text_column("word", 1), planner.make_text_column("person|label|code")]
    columns += [planner.make_number_column("integer|percent") for _ in range(rng.randint(1, 4))]
    plan = planner.create_plan(columns, stub_count=2, is_banded=True, section_rate=1)
    plan.row_count += 5
    style = sample_style(rng, font, "none|none|header|booktabs|rows")
    style.section_alignment, style.text_alignment, style.has_tight_header = "left", "left", False
    style.column_gap_em, style.stretch = rng.uniform(0.9, 2), "none"
    return plan, style


def plan_results(planner, font):
    """Plan printed results: titles of two lines, dot leaders and rows with missing values."""
    rng, columns = planner.rng, [planner.make_stub_column("person|label")]
    columns[0].can_wrap, empty_rate = False, rng.choice([0, 0.15, 0.4])
    for _ in range(rng.randint(1, 5)):
        columns.append(planner.make_number_column("small|small|percent", empty_rate))
    plan = planner.create_plan(columns, placeholder="", section_rate=0.9)
    plan.row_count, detail = rng.randint(8, 30), rng.choose_from("|\nVote for 1|\n(Vote for 2)")
    plan.section_labels = lambda: planner.lexicon.make_phrase(rng.randint(2, 5), "upper") + detail
    style = Style(rng, "contest", Font("mono", 0.9 * font.size), True, "none|none|header")
    style.has_leaders, style.section_alignment = rng.flip_coin(0.7), "left"
    style.group_gap_em = style.leading_em * rng.randint(1, 2)
    return plan, style


def plan_two_line_records(planner, font):
    """Plan records of two rows each, under two rows of headings."""
    rng, kinds = planner.rng, "word|code|truncated|name|date"
    planner.heading_word_count = 2
    columns = [planner.make_text_column(kinds) for _ in range(rng.randint(3, 6))]
    plan = planner.create_plan(columns, 12, block_size=rng.choice([0, 1, 1]))
    plan.second_headings = [planner.make_heading() for _ in columns[: rng.choice([-1, -2, None])]]
    plan.make_second_row = make_text_factory(planner.lexicon, "code", planner.case)
    style = Style(rng, "records", Font("mono", 0.9 * font.size), True, "none|header|booktabs")
    style.row_gap_em, style.group_gap_em, style.header_width_em = 0, style.leading_em, 30
    return plan, style


def plan_list_comparison(planner, font):
    """Plan a header over one row, or a few, of bulleted lists."""
    rng, count = planner.rng, max(2, min(4, planner.capacity // 3))
    columns = [planner.make_text_column("bullets")] * rng.randint(2, count)
    columns = [replace(column, heading=planner.make_heading()) for column in columns]
    plan = planner.create_plan(columns)
    style = Style(rng, "prose", font, schemes="grid|grid|rows|rows|tiles")
    plan.row_count, style.has_bold_header = rng.choice([1, 1, 2, 3]), True
    return plan, style


def plan_nested_tables(planner, font):
    rng, lexicon = planner.rng, planner.lexicon
    columns = [planner.make_text_column("label|name|index|date") for _ in range(rng.randint(1, 4))]
    plan = planner.create_plan([*columns, planner.make_text_column("sentence")], 5)
    plan.row_merge_rate = 0
    for _ in range(rng.randint(1, 2)):
        inner = [planner.make_text_column("name|word")]
        inner += [planner.make_number_column("small|decimal") for _ in range(rng.randint(1, 3))]
        style = sample_style(rng, font.derive_font(rng.uniform(0.8, 1)), "grid")
        table = build_table(lexicon, planner.create_plan(inner, 5), style)
        if block := layout_table(rng, table, style, rng.uniform(14, 24) * font.size, 150):
            plan.nested_tables.append(block)
    style = sample_style(rng, font, "grid")
    style.column_gap_em, style.has_bold_first_lines = rng.uniform(0.8, 1.6), False
    style.left_gap_share = 0.5
    return plan, style


DENSE_TABLES = {plan_interval_columns: 1.5, plan_dense_counts: 3, plan_observations: 2}
SPECIAL_TABLES = HARD_TABLES | BUSINESS_TABLES | {
    plan_compound_values: 3.5, plan_filing: 3, plan_interval_columns: 4.5,
    plan_outline: 1.5, plan_results: 1.3, plan_two_line_records: 1, plan_list_comparison: 0.8,
    plan_centred_groups: 2.5,
    plan_word_columns: 2.5, plan_ledger: 1.2, plan_schedule: 1, plan_ruled_pairs: 1.5,
    plan_nested_tables: 1.2, plan_observations: 0.4, plan_dense_counts: 0.5,
}  # fmt: skip


def plan_special_table(theme, width):
    weights = DENSE_TABLES if theme.genre == "dense" else SPECIAL_TABLES
    [create] = theme.rng.choices(list(weights), list(weights.values()))
    return create(Planner(theme.lexicon, int(width / theme.font.size / 5)), theme.font)
