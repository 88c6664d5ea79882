"""Table genres. Each function returns a `Plan` for at most `capacity` narrow columns."""

from .content import Column
from .lexicon import MONTHS, UNITS
from .planner import Planner
from .values import (
    make_number_factory,
    make_sequence_factory,
    make_text_factory,
)

STATISTIC_HEADINGS = {
    "integer": "N|n|No.|Number|Count|Total|Cases", "small": "n|N|No.|#",
    "percent": "%|%|(%)|Percent|Rate|% of total", "p_value": "p|P value|p-value|Sig.",
    "deviation": "Mean ± SD|Mean (SD)|M (SD)", "count_percent": "n (%)|No. (%)|N (%)",
    "interval": "95% CI|(95% CI)|IQR", "range": "Range|95% CI|Min–Max",
    "estimate": "OR (95% CI)|HR (95% CI)|Median (IQR)", "fraction": "F1|Acc.|R2|AUC|P|R|r",
    "decimal": "Mean|SD|SE|Min|Max|Median|OR|t|Avg.", "change": "Change|% change|+/-|Var. %",
    "share": "(%)|(%)|%", "money": "Amount|Actual|Budget|Value|Total",
}  # fmt: skip


def plan_statistics(
    planner,
    kinds="integer|integer|small|percent|decimal|money|change|integer|decimal|compound",
    stub_kinds="label|label|label|name|name|long_label|year|numbered|bin|enumerated|month|date",
):
    rng = planner.rng
    stubs = [planner.make_stub_column(stub_kinds)]
    if planner.capacity > 5 and rng.flip_coin(0.25):
        stubs.insert(rng.flip_coin(0.3), planner.make_text_column("index|index|code|category"))
    room = max(1, min(planner.capacity - len(stubs), 24))
    value_count = rng.randint(1, room) if rng.flip_coin(0.6) else rng.sample_count(1, room)
    empty_rate, make_heading = planner.sample_empty_rate(), planner.make_heading_factory()
    columns, groups = list(stubs), []
    if value_count >= 4 and rng.flip_coin(0.55):
        group_kinds = [rng.choose_from(kinds) for _ in range(rng.randint(2, value_count // 2))][:4]
        if rng.flip_coin(0.25):
            pairs = [
                "decimal|interval",
                "integer|percent",
                "integer|share",
                "integer|decimal|interval",
                "change|range",
            ]
            group_kinds = rng.choice(pairs).split("|")[: value_count // 2]
        make_leaf = planner.make_heading_factory()
        headings = [
            rng.choose_from(STATISTIC_HEADINGS.get(kind, "Value")) for kind in group_kinds
        ] if rng.flip_coin() else [make_leaf() for _ in group_kinds]  # fmt: skip
        if rng.flip_coin(0.25):
            columns.append(planner.make_number_column(kinds))
        for _ in range(value_count // len(group_kinds)):
            groups.append((len(columns), len(group_kinds), make_heading()))
            for kind, heading in zip(group_kinds, headings, strict=True):
                columns.append(planner.make_number_column(kind, empty_rate, heading))
        if rng.flip_coin(0.3):
            columns.append(planner.make_number_column(kinds, rng.choice([0, 0, 0.6])))
    else:
        kinds = rng.choose_from(kinds) if rng.flip_coin() else kinds
        has_units = rng.flip_coin(0.2)
        for _ in range(value_count):
            heading = make_heading() + (f"\n({rng.choose_from(UNITS)})" if has_units else "")
            columns.append(planner.make_number_column(kinds, empty_rate, heading))
        if rng.flip_coin(0.15):
            columns[-1].empty_rate = 0.7
        if rng.flip_coin(0.1):
            columns.append(planner.make_text_column("label|citation|flag|long_label", 0.3))
    plan = planner.create_plan(columns, 70, stub_count=len(stubs), has_total=rng.flip_coin(0.35))
    plan.header_groups = [groups] if groups else []
    planner.add_header_levels(plan, rng.choice([0, 0, 0, 1, 1, 1, 2]))
    planner.add_row_structure(plan)
    plan.has_rotated_header = value_count > 6 and rng.flip_coin(0.06)
    plan.merge_rate = rng.choice([0] * 9 + [0.06])
    if rng.flip_coin(0.15):
        plan.row_factories = [planner.make_number_column(kinds).make_value for _ in range(4)]
        if rng.flip_coin(0.3):
            plan.row_factories.append(planner.make_text_column("name|code|category").make_value)
    plan.is_triangular = value_count > 2 and rng.flip_coin(0.025)
    is_narrow = 2 * len(plan.columns) <= planner.capacity
    if is_narrow and not plan.section_rate and not plan.group_column_count and rng.flip_coin(0.2):
        width = len(plan.columns)
        offsets = range(0, width * min(3, planner.capacity // width), width)
        plan.columns = plan.columns * len(offsets)
        plan.header_groups = [
            [(col + offset, span, text) for offset in offsets for col, span, text in groups]
            for groups in plan.header_groups
        ]
        plan.has_total = False
    return plan


def plan_science(planner):
    kinds = planner.rng.choice([
        "decimal|fraction|fraction|percent|small|exponent",
        "decimal|fraction|percent",
        "deviation|count_percent|estimate|interval|range|p_value|decimal|small|ratio",
        "deviation|count_percent|count_percent|p_value|quantity|compound",
    ])  # fmt: skip
    if "deviation" in kinds:
        planner.capacity = max(2, planner.capacity * 2 // 3)
    stub_kinds = "label|label|long_label|method|method|method|symbol|setting|citation|numbered|code"
    plan = plan_statistics(planner, kinds, stub_kinds)
    plan.row_count = planner.rng.sample_count(2, 30)
    plan.has_total = plan.has_subtotals = False
    return plan


def plan_regression(planner):
    rng = planner.rng
    columns = [planner.make_stub_column("label")]
    empty_rate, template = rng.choice([0, 0.3]), rng.choose_from("({})|Model {}")
    for index in range(rng.randint(1, min(7, planner.capacity - 1))):
        heading = template.format(index + 1)
        columns.append(planner.make_number_column("coefficient", empty_rate, heading))
    plan = planner.create_plan(columns, 30, placeholder="", has_total=rng.flip_coin())
    plan.make_second_row = make_number_factory(rng, planner.locale, "standard_error")
    planner.add_header_levels(plan, rng.randint(0, 1))
    return plan


def plan_finance(planner):
    rng = planner.rng
    columns = [planner.make_text_column("long_label|long_label|label")]
    columns[0].heading = rng.choose_from("|||(In millions)|(in thousands, except per share data)")
    if rng.flip_coin(0.2):
        columns.append(planner.make_number_column("small", 0.65, "Note"))
    first_value_col, year = len(columns), rng.randint(1999, 2028)
    currency = rng.choose_from("|||$|$|$|$ |€|£ ")
    unit = rng.choose_from("||||\n£m|\n$'000|\n€ million|\n(Unaudited)|\nActual")
    template = rng.choose_from("{}|{}|{}|FY {}|December 31, {}|30 June {}|words|words")
    empty_rate, period = rng.choice([0, 0.05, 0.15, 0.4]), rng.choice([2, 2, 3, 9])
    for index in range(min(planner.capacity - 1, rng.choice([1, 2, 2, 2, 3, 3, 4, 4, 5, 6, 8]))):
        heading = template.format(year - index % period)
        heading = planner.make_heading() if template == "words" else heading
        if index > 1 and rng.flip_coin(0.2):
            columns.append(planner.make_number_column("percent|change", empty_rate, "% Change"))
        else:
            columns.append(planner.make_number_column("money", empty_rate, heading + unit))
            columns[-1].currency = currency
    plan = planner.create_plan(columns, 50, placeholder=rng.choose_from("—|–|-|"))
    plan.section_rate = rng.choice([0, 0.5, 0.8, 1]) if plan.row_count > 3 else 0
    plan.has_subtotals, plan.has_total = rng.flip_coin(0.8), rng.flip_coin(0.7)
    value_count = len(columns) - first_value_col
    if value_count > 1 and rng.flip_coin(0.45):
        span = period if value_count % period == 0 else value_count
        plan.header_groups = [[
            (col, span, f"{rng.choose_from('Year|Three Months')} Ended {rng.choice(MONTHS)} 30,"
             if rng.flip_coin() else planner.make_heading())
            for col in range(first_value_col, len(columns), span)
        ]]  # fmt: skip
    return plan


def plan_election(planner):
    rng, lexicon = planner.rng, planner.lexicon
    columns, groups = [planner.make_stub_column("numbered|numbered|name")], []
    has_percent = rng.flip_coin(0.55)
    is_attached = rng.flip_coin(0.8)
    for _ in range(rng.randint(0, 3)):
        columns.append(planner.make_number_column("small|integer"))
    for _ in range(rng.randint(1, max(1, min(24, planner.capacity - 3) // (1 + has_percent)))):
        name = lexicon.make_person_name() + rng.choose_from("|| (REP)| (DEM)|\nIND")
        name = name.upper() if planner.heading_case == "upper" else name
        columns.append(planner.make_number_column("small", heading="" if has_percent else name))
        if has_percent:
            groups.append((len(columns) - 1, 2, name))
            columns.append(planner.make_number_column("percent", heading=""))
            columns[-1].is_attached = is_attached
    plan = planner.create_plan(columns, has_total=rng.flip_coin(0.7))
    plan.row_count = rng.randint(4, 25)
    if has_percent:
        for col, column in enumerate(columns):
            if column.heading:
                groups.append((col, 1, column.heading))
                column.heading = ""
        plan.header_groups = [sorted(groups)]
        if rng.flip_coin():
            plan.header_groups.insert(0, [(1, len(columns) - 1, planner.make_heading())])
    else:
        plan.has_rotated_header = rng.flip_coin(0.65)
        planner.add_header_levels(plan, rng.randint(0, 1))
    if rng.flip_coin(0.3):
        plan.section_rate, plan.has_subtotals = 1, rng.flip_coin()
        plan.section_labels = make_sequence_factory(lexicon, "numbered")
        columns[0].make_value = make_text_factory(lexicon, "category", planner.case)
    return plan


def plan_contest(planner):
    rng = planner.rng
    columns = [planner.make_stub_column("person")]
    for index in range(rng.randint(1, min(6, planner.capacity - 1))):
        columns.append(planner.make_number_column("percent" if index == 1 else "small|integer"))
    if rng.flip_coin(0.3):
        columns.insert(1, planner.make_text_column("category|flag", 0.2))
    plan = planner.create_plan(columns, 8, has_total=rng.flip_coin())
    if rng.flip_coin(0.4):
        plan.row_count, plan.section_rate = rng.randint(8, 30), 1
    return plan


def plan_records(planner):
    rng = planner.rng
    columns = [
        planner.make_text_column("index|code|code|date|name|person|label|citation|truncated")
    ]
    for _ in range(rng.randint(1, max(1, min(11, planner.capacity * 2 // 3 - 1)))):
        empty_rate = rng.choice([0] * 7 + [0.1, 0.4, 0.8])
        if rng.flip_coin(0.4):
            kinds = "small|integer|price|decimal|quantity|percent|range|compound"
            columns.append(planner.make_number_column(kinds, empty_rate))
        else:
            kinds = (
                "label|label|name|person|category|category|code|code|date|flag|long_label|"
                "enumeration|method|symbol|truncated|truncated|compound|word|identifier"
            )
            columns.append(planner.make_text_column(kinds, empty_rate))
    plan = planner.create_plan(columns, 80)
    if rng.flip_coin(0.4):
        planner.add_row_structure(plan)
        plan.has_section_values = False
    elif len(columns) > 3 and rng.flip_coin(0.15):
        plan.second_headings = [planner.make_heading() for _ in columns[:-1]]
        plan.make_second_row = make_text_factory(planner.lexicon, "code", planner.case)
        for column in columns:
            column.can_wrap = False
    planner.add_header_levels(plan, rng.flip_coin(0.12))
    return plan


def plan_transactions(planner):
    rng = planner.rng
    is_invoice = rng.flip_coin(0.4)
    if rng.flip_coin(0.4):
        planner.case = "upper"
    kinds = ["index|code", "code"] if is_invoice else ["date", "date|code"]
    columns = [planner.make_text_column(kind) for kind in kinds[: rng.choice([0, 1, 1, 1, 2])]]
    columns.append(planner.make_text_column("lines|lines|lines|long_label|label"))
    stub_count = len(columns)
    if is_invoice:
        columns.append(planner.make_number_column("small|quantity", heading="Qty"))
        for _ in range(rng.randint(0, 3)):
            columns.append(planner.make_number_column("price|price|percent"))
    else:
        for heading in rng.choose_from("Debit,Credit|Paid out,Paid in|Withdrawals").split(","):
            columns.append(planner.make_number_column("price", rng.uniform(0.2, 0.8), heading))
    columns.append(planner.make_number_column("price"))
    return planner.create_plan(
        columns, 12 if is_invoice else 45, stub_count=stub_count, placeholder="",
        has_totals_block=is_invoice and rng.flip_coin(0.8),
        has_total=not is_invoice and rng.flip_coin(0.4),
    )  # fmt: skip


def plan_matrix(planner):
    """Plan a timetable, a check-mark matrix or a form to be filled in."""
    rng = planner.rng
    kind, empty_rate = rng.choose_from("time|flag|flag|category"), rng.choice([0, 0.2, 0.6, 0.85])
    factory = make_text_factory(planner.lexicon, kind, planner.case)
    make_heading = planner.make_heading_factory()
    columns = [planner.make_stub_column("name|label|long_label")]
    for _ in range(rng.randint(1, min(18, planner.capacity - 1))):
        columns.append(Column(factory, make_heading(), True, kind == "category", empty_rate))
    plan = planner.create_plan(columns, 45, placeholder=rng.choose_from("||-"))
    plan.has_rotated_header = len(columns) > 5 and rng.flip_coin(0.2)
    planner.add_header_levels(plan, rng.flip_coin(0.3))
    planner.add_row_structure(plan)
    return plan


def plan_datasheet(planner):
    rng = planner.rng
    columns = [planner.make_text_column(kinds) for kinds in ("label|long_label", "code")]
    columns.append(planner.make_text_column("label|long_label", 0.4))
    for heading in ("Min", "Typ", "Max"):
        columns.append(planner.make_number_column("decimal|small", rng.uniform(0.2, 0.7), heading))
    columns.append(planner.make_text_column("unit"))
    plan = planner.create_plan(columns, 40, stub_count=3, placeholder=rng.choose_from("||-|—"))
    plan.group_column_count, plan.section_rate = rng.flip_coin(0.4), rng.flip_coin(0.4)
    plan.merge_rate = rng.choice([0, 0, 0.05])
    return plan


def plan_prose(planner):
    rng = planner.rng
    columns = [
        planner.make_text_column("label|label|long_label|index|code|name|citation|enumerated")
    ]
    for _ in range(rng.sample_count(1, max(1, min(6, planner.capacity // 2 - 1)))):
        kinds = "sentence|long_label|bullets|label|lines|category|enumeration|"
        kinds += "sentence|long_label|identifier|code|flag"
        columns.append(planner.make_text_column(kinds, rng.choice([0, 0, 0, 0, 0.15, 0.5])))
    columns[rng.randrange(1, len(columns))] = planner.make_text_column("sentence|sentence|bullets")
    if rng.flip_coin(0.25):
        columns.insert(rng.randint(1, len(columns)), planner.make_number_column("small|quantity"))
    plan = planner.create_plan(columns, 16, merge_rate=rng.choice([0] * 7 + [0.1]))
    if rng.flip_coin(0.4):
        planner.add_row_structure(plan)
        plan.has_section_values = False
    return plan


def plan_key_value(planner, suffixes="|||:"):
    rng = planner.rng
    kinds = ["label", "name", "date", "code", "compound", rng.choose_from("sentence|bullets|label")]
    factories = [make_text_factory(planner.lexicon, kind, planner.case) for kind in kinds]
    factories += [make_number_factory(rng, planner.locale, "quantity")] * rng.choice([0, 1, 8])
    suffix, columns = rng.choose_from(suffixes), []
    for _ in range(2 if planner.capacity > 8 and rng.flip_coin(0.2) else 1):
        key = planner.make_text_column("label")
        key.make_value = lambda: planner.lexicon.make_label(4, planner.case) + suffix
        columns += [
            key,
            Column(lambda: rng.choice(factories)(), planner.make_heading(), False, True),
        ]
    plan = planner.create_plan(columns, 18, has_header=rng.flip_coin(0.25))
    plan.section_rate = rng.flip_coin(0.3)
    plan.row_count += 1
    return plan


def plan_summary(planner):
    """Plan a short list of labelled amounts, often without a header."""
    columns = [planner.make_stub_column("label|long_label|person|enumerated")]
    for _ in range(planner.rng.choice([1, 1, 2])):
        columns.append(planner.make_number_column("money|price|percent|decimal|quantity"))
    rng = planner.rng
    plan = planner.create_plan(columns, 25, has_header=rng.flip_coin(), has_total=rng.flip_coin())
    plan.row_count += 2
    plan.section_rate = rng.flip_coin(0.45)
    return plan


def plan_worksheet(planner):
    """Plan a ruled table whose cells are mostly left blank for the reader."""
    rng = planner.rng
    columns = [planner.make_text_column("label|long_label|index|sentence|enumerated")]
    for _ in range(rng.randint(1, min(5, planner.capacity - 1))):
        columns.append(planner.make_text_column("label|flag|setting", rng.choice([1, 1, 0.8, 0])))
    return planner.create_plan(columns, 14)


GENRES = {
    "statistics": (plan_statistics, 18), "science": (plan_science, 18),
    "regression": (plan_regression, 2), "finance": (plan_finance, 13),
    "election": (plan_election, 6), "contest": (plan_contest, 3), "records": (plan_records, 12),
    "transactions": (plan_transactions, 7), "matrix": (plan_matrix, 4),
    "datasheet": (plan_datasheet, 2), "prose": (plan_prose, 13), "key_value": (plan_key_value, 7),
    "summary": (plan_summary, 4), "worksheet": (plan_worksheet, 2),
}  # fmt: skip


def sample_genre(rng):
    return rng.choose_weighted(**{name: weight for name, (_, weight) in GENRES.items()})


def plan_table(lexicon, genre, capacity):
    rng, plan = lexicon.rng, GENRES[genre][0](Planner(lexicon, capacity))
    is_flat = not (plan.header_groups or plan.second_headings) and len(plan.columns) > 3
    if is_flat and rng.flip_coin(0.06):
        col = rng.randrange(plan.stub_count, len(plan.columns))
        plan.columns.insert(col, Column(str, "", True))  # An empty spacer column.
        plan.row_factories, plan.placeholder, plan.merge_rate = [], "", 0
    elif is_flat and rng.flip_coin(0.04):
        rng.choice(plan.columns).heading = ""
    if genre in ("prose", "records", "matrix") and rng.flip_coin(0.06):
        plan.has_header = False
    return plan
