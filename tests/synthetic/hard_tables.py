"""Combinations of content and style that are hard to read and rare in independent samples.

Each function takes a `Planner` and a font, and returns a `Plan` and its `Style`.
"""

from dataclasses import replace

from .content import Column
from .drawing import Font
from .genres import plan_statistics, plan_table, sample_genre
from .style import Style


def sample_style(rng, font, schemes):
    """Return a style whose ruling scheme is one of the `|`-separated `schemes`."""
    return Style(rng, "statistics", font, schemes=schemes)


def plan_counts_one_space_apart(planner, font):
    rng, lexicon = planner.rng, planner.lexicon
    columns = [planner.make_text_column("name|code|numbered")]
    if lexicon.is_cjk or rng.flip_coin(0.3):  # The contrast: digit groups under one heading.
        for _ in range(rng.randint(1, 4)):
            heading = planner.make_heading()
            columns.append(
                Column(lambda: f"{rng.randint(900, 999_999):,}".replace(",", " "), heading, True)
            )
        return planner.create_plan(columns), Style(rng, "statistics", font)
    for _ in range(rng.randint(2, 7)):
        if rng.flip_coin(0.75):
            low = rng.choice([100, 100, 10])
            heading = lexicon.make_acronym()[:3]
            columns.append(Column(lambda low=low: str(rng.randint(low, 999)), heading, True))
        else:
            columns.append(planner.make_number_column("integer|percent", heading="TOTAL"))
    style = Style(rng, "statistics", Font("mono", font.size), is_line_printer=True)
    if style.scheme not in ("columns", "grid"):
        style.column_gap_em = 0.6
    style.stretch, style.has_equal_columns, style.number_alignment = "none", False, "right"
    return planner.create_plan(columns), style


def plan_tight_percentages(planner, font):
    rng, columns, groups = planner.rng, [planner.make_stub_column("numbered|name")], []
    for _ in range(rng.randint(2, 4)):
        groups.append((len(columns), 2, planner.lexicon.make_person_name()))
        share = Column(lambda: f"{min(100, rng.uniform(0, 115)):.2f}%", "", True, is_attached=True)
        columns += [planner.make_number_column("small", heading=""), share]
    style = sample_style(rng, font, "columns|header|frame|none")
    style.column_gap_em, style.has_header_grid = rng.uniform(0.25, 0.5), rng.flip_coin(0.6)
    style.stretch, style.header_width_em = rng.choose_from("none|stub"), 3.5
    return planner.create_plan(columns, header_groups=[groups]), style


def plan_tight_headings(planner, font):
    rng, lexicon = planner.rng, planner.lexicon
    columns = [planner.make_stub_column("name|label")]
    for _ in range(rng.randint(3, 7)):
        heading = f"{lexicon.make_phrase(1)[:7]}\n{lexicon.make_phrase(1, 'lower')}"
        columns.append(planner.make_number_column("small|percent|fraction", heading=heading))
    style = sample_style(rng, font, "booktabs|header|none|rows")
    style.has_tight_header, style.stretch, style.has_equal_columns = True, "none", False
    return planner.create_plan(columns), style


def plan_wrapped_amounts(planner, font):
    rng = planner.rng

    def make_amount():
        text = f"{rng.sample_log_uniform(1e3, 1e10):,.2f}"
        if rng.flip_coin(0.25):
            return f"-\n{text}"
        return f"{text[:-2]}\n{text[-2:]}" if len(text) > 14 else text

    columns = [planner.make_text_column("label|name")]
    columns += [Column(make_amount, planner.make_heading(), True) for _ in range(rng.randint(2, 4))]
    return planner.create_plan(columns, 10), sample_style(rng, font, "grid")


def plan_deep_header(planner, font):
    rng, columns = planner.rng, [planner.make_stub_column("label|name")]
    leaves = rng.choose_from("N,%|n,(%)|Mean,SD|M,F|No.,Rate").split(",")
    make_outer, make_inner = planner.make_heading_factory(), planner.make_heading_factory()
    inner_headings, outer, inner = [make_inner() for _ in range(rng.randint(2, 3))], [], []
    for _ in range(rng.randint(2, 3)):
        outer.append((len(columns), 2 * len(inner_headings), make_outer()))
        for heading in inner_headings:
            inner.append((len(columns), 2, heading))
            columns += [planner.make_number_column("small", 0.1, leaf) for leaf in leaves]
    style = sample_style(rng, font, "none|none|header|booktabs")
    style.has_span_rules, style.span_alignment = rng.flip_coin(0.2), rng.choose_from("left|center")
    return planner.create_plan(columns, 10, header_groups=[outer, inner], placeholder="-"), style


def plan_spacer_columns(planner, font):
    rng, columns, groups = planner.rng, [], []
    block = [planner.make_text_column("name|code|label")] * rng.flip_coin()
    if not block:
        columns.append(planner.make_stub_column("name|label"))
    block += [planner.make_number_column("small|decimal") for _ in range(rng.randint(2, 3))]
    for index in range(rng.randint(2, 3)):
        columns += [Column(str, "")] * (index > 0)
        groups.append((len(columns), len(block), planner.make_heading()))
        columns += block
    plan = planner.create_plan(columns, 12, header_groups=[groups] * rng.flip_coin())
    return plan, sample_style(rng, font, "grid|grid|latex|booktabs")


def plan_stacked_errors(planner, font):
    rng, columns = planner.rng, [planner.make_stub_column("symbol|method|code")]
    columns += [planner.make_number_column("decimal") for _ in range(rng.randint(2, 5))]
    style = sample_style(rng, font, "booktabs|latex|header")
    style.has_stacked_errors, style.row_gap_em = True, rng.uniform(0.35, 0.8)
    return planner.create_plan(columns, 10), style


def plan_dash_placeholders(planner, font):
    rng, plan = planner.rng, plan_statistics(planner)
    plan.placeholder, rate = rng.choice("-–._") * rng.randint(2, 6), rng.uniform(0.1, 0.5)
    plan.columns = [
        replace(column, empty_rate=rate) if column.is_numeric else column for column in plan.columns
    ]
    return plan, Style(rng, "statistics", font)


def plan_stacked_tables(planner, font):
    rng = planner.rng
    genre = rng.choice(["records", "contest", sample_genre(rng)])
    plan, style = plan_table(planner.lexicon, genre, planner.capacity), Style(rng, genre, font)
    plan.has_header, plan.row_count, plan.section_rate = True, rng.randint(2, 6), 0
    plan.is_banded, style.has_title_row = False, False
    return plan, style


HARD_TABLES = {
    plan_stacked_tables: 4, plan_counts_one_space_apart: 2, plan_tight_percentages: 1,
    plan_tight_headings: 1, plan_wrapped_amounts: 0.7, plan_deep_header: 1.3,
    plan_spacer_columns: 1, plan_stacked_errors: 0.7, plan_dash_placeholders: 0.8,
}  # fmt: skip
