"""Small or sparse tables of business documents. Each function takes a `Planner` and a font."""

from itertools import chain, count, islice, repeat

from .content import Column
from .hard_tables import sample_style
from .style import Style


def plan_maturities(planner, font):
    """Plan consecutive periods with one amount each, without a header and mostly unruled."""
    rng, row_count = planner.rng, planner.rng.randint(3, 8)
    template = rng.choose_from("{0}|{0}|{0}|{0}|Fiscal {0}|December 31, {0}")
    years = (template.format(year) for year in count(rng.randint(1995, 2030)))
    last = rng.choose_from("Thereafter|2031-2035|")
    labels = chain(islice(years, row_count - 1), [last] * bool(last), years)
    stub = Column(labels.__next__, "")
    columns = [stub if rng.flip_coin(0.75) else planner.make_text_column("label|date")]
    columns.append(planner.make_number_column("small|small|integer|money"))
    columns[1].currency = rng.choose_from("$|$|$|£|")
    plan = planner.create_plan(columns, has_header=False, has_total=rng.flip_coin(0.4))
    plan.row_count, plan.blank_row_rate = row_count, 0
    style = Style(rng, "finance", font, schemes="none|none|none|zebra|accounting")
    style.has_title_row, style.stub_alignment = False, "left"
    return plan, style


def plan_blank_form(planner, font):
    """Plan a ruled header over one nearly empty row, or over items and a block of totals."""
    rng, has_totals = planner.rng, planner.rng.flip_coin(0.4)
    planner.heading_word_count = 2
    columns = [planner.make_text_column("code|date|word", 0.7) for _ in range(rng.randint(3, 5))]
    rng.choice(columns).empty_rate = 0
    columns += [planner.make_number_column("price") for _ in range(2 * has_totals)]
    plan = planner.create_plan(columns, has_totals_block=has_totals, placeholder="")
    plan.row_count = rng.randint(1, 4) if has_totals else 1
    return plan, sample_style(rng, font, "grid")


def plan_card_statement(planner, font):
    """Plan transactions whose description has unheaded columns, after sparse first rows."""
    rng, planner.case, sparse_count = planner.rng, "upper", planner.rng.randint(0, 3)
    columns = [planner.make_text_column(kind) for kind in ("date", "truncated", "name", "flag")]
    for column in (columns[0], *columns[2:]):
        values = chain(repeat("", sparse_count), iter(column.make_value, None))
        column.make_value = values.__next__
    columns[2].heading = columns[3].heading = ""
    plan = planner.create_plan([*columns, planner.make_number_column("price")], stub_count=2)
    plan.row_count = rng.randint(6, 25)
    style = sample_style(rng, font, "none|header|header")
    style.text_alignment, style.header_alignment, style.column_gap_em = "left", "body", 2
    return plan, style


BUSINESS_TABLES = {plan_maturities: 2.5, plan_blank_form: 1, plan_card_statement: 0.8}
