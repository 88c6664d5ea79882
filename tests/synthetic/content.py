"""The logical content of a table: header tree, body rows, sections, groups and totals."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .drawing import Block
from .lexicon import UNITS


@dataclass(slots=True)
class Column:
    make_value: Callable[[], str]
    heading: str
    is_numeric: bool = False
    can_wrap: bool = False
    empty_rate: float = 0.0
    currency: str = ""  # Drawn flush left in the cell.
    suffix: str = ""  # A detached sign after the values of the first row and of totals.
    alignment: str = ""  # Overrides the alignment that the style gives the values.
    spans_groups: bool = False  # One value for each row group or section.
    is_attached: bool = False  # About one space from the previous column, with no ruling between.


@dataclass(slots=True)
class Plan:
    """What a genre decides. The first `stub_count` columns label the rows."""

    columns: list
    row_count: int
    stub_count: int = 1
    case: str = "sentence"
    has_header: bool = True
    # Rows of (first column, column count, text) above the column headings, outermost first.
    header_groups: list = field(default_factory=list)
    has_rotated_header: bool = False
    section_rate: float = 0.0
    section_labels: Callable[[], str] | None = None
    is_banded: bool = False  # The first column has only the section labels.
    has_section_values: bool = False  # Section rows are parents, with values of their own.
    has_subtotals: bool = False
    has_total: bool = False
    has_totals_block: bool = False
    group_column_count: int = 0  # Leading columns that have one value for several rows.
    group_size: int = 0  # The number of rows in each group, or 0 if it varies.
    make_second_row: Callable[[], str] | None = None
    placeholder: str = ""
    merge_rate: float = 0.0
    row_merge_rate: float = 0.0
    blank_row_rate: float = 0.0
    is_triangular: bool = False
    # One factory is chosen for each row, in place of those of the numeric columns.
    row_factories: list = field(default_factory=list)
    second_headings: list = field(default_factory=list)  # For records of two lines.
    block_size: int = 0  # The number of rows between blank lines or rulings, or 0 for none.
    unit: str = ""  # Repeated in each numeric column of a first body row.
    nested_tables: list = field(default_factory=list)  # Blocks for cells of the last column.


@dataclass(slots=True)
class Cell:
    row: int
    col: int
    text: str
    role: str = "body"  # Or title, header, section, group, total, note.
    row_span: int = 1
    col_span: int = 1
    indent_level: int = 0
    prefix: str = ""
    superscript: str = ""
    subscript: str = ""  # Stacked under the superscript.
    nested_table: Block | None = None


@dataclass(slots=True)
class Table:
    plan: Plan
    cells: list = field(default_factory=list)
    row_roles: list = field(default_factory=list)
    group_starts: set = field(default_factory=set)
    merges_total_label: bool = False

    @property
    def header_row_count(self):
        return sum(role in ("title", "header") for role in self.row_roles)

    def add_row(self, role):
        self.row_roles.append(role)
        return len(self.row_roles) - 1

    def add_spanning_row(self, role, text, col=0):
        col_span = len(self.plan.columns) - col
        self.cells.append(Cell(self.add_row(role), col, text, role, col_span=col_span))


def add_header(table, lexicon, style):
    """Add the group rows, the column headings and an optional row of units or column numbers."""
    rng, plan = lexicon.rng, table.plan
    first_free_rows = [len(table.row_roles)] * len(plan.columns)
    for groups in plan.header_groups:
        row = table.add_row("header")
        for col, col_span, text in groups:
            top = max(first_free_rows[col : col + col_span]) if style.merges_header_rows else row
            table.cells.append(Cell(top, col, text, "header", row - top + 1, col_span))
            first_free_rows[col : col + col_span] = [row + 1] * col_span
    if any(column.heading for column in plan.columns):
        row = table.add_row("header")
        for col, column in enumerate(plan.columns):
            if column.heading:
                top = first_free_rows[col] if style.merges_header_rows else row
                table.cells.append(Cell(top, col, column.heading, "header", row - top + 1))
    if plan.second_headings:
        row = table.add_row("header")
        table.cells += [Cell(row, *entry, "header") for entry in enumerate(plan.second_headings)]
    elif plan.header_groups and rng.flip_coin(0.1):
        row = table.add_row("header")
        for col, col_span, _ in rng.choice(plan.header_groups):
            text = f"({lexicon.make_phrase(rng.randint(1, 3))})"
            if col_span > 1:
                table.cells.append(Cell(row, col, text, "header", col_span=col_span))
    elif len(plan.columns) > 2 and rng.flip_coin(0.12 if style.is_closed else 0.05):
        row, template = table.add_row("header"), rng.choose_from("({})|({})|{}|[{}]|unit|unit")
        if template == "unit" and not style.is_closed:
            template = "({})"
        for col in range(rng.choice([0, plan.stub_count]), len(plan.columns)):
            text = rng.choose_from(UNITS) if template == "unit" else template.format(col + 1)
            table.cells.append(Cell(row, col, text, "header"))


def add_body_row(table, lexicon, role="body", indent_level=0, first_col=0, label=None):
    """Add values from column `first_col` on. `label` replaces the stub columns."""
    rng, plan = lexicon.rng, table.plan
    has_currency = role == "total" or "body" not in table.row_roles
    row = table.add_row(role)
    label_col = max(first_col, plan.stub_count - 1)
    row_factory = rng.choice(plan.row_factories) if plan.row_factories else None
    if role == "total" and table.merges_total_label and not plan.columns[0].is_numeric:
        label_col = first_col
    col = first_col
    while col < len(plan.columns):
        column, col_span = plan.columns[col], 1
        text = (row_factory if row_factory and column.is_numeric else column.make_value)()
        if label and not column.is_numeric:
            text = label if col == label_col else ""
        elif (column.spans_groups and plan.section_rate and role == "body") or (
            plan.is_triangular and col - plan.stub_count > row - table.header_row_count
        ):
            text = ""
        elif role == "body" and rng.random() < column.empty_rate:
            text = plan.placeholder if column.is_numeric else ""
        elif col >= plan.stub_count and role == "body" and rng.random() < plan.merge_rate:
            col_span = rng.randint(1, len(plan.columns) - col)
        if label and col == label_col and table.merges_total_label and role == "total":
            col_span = max(1, plan.stub_count - col)
        if text:
            cell = Cell(row, col, text, role, col_span=col_span)
            cell.indent_level = indent_level if col == label_col else 0
            if column.currency and (has_currency or column.currency.endswith(" ")):
                cell.prefix = column.currency.strip()
            if has_currency and text != plan.placeholder:
                cell.text += column.suffix
            table.cells.append(cell)
        col += col_span
    if plan.make_second_row and role == "body":
        second_row = table.add_row("second")
        for col in range(len(plan.second_headings)) or range(plan.stub_count, len(plan.columns)):
            if any(cell.row == row and cell.col == col for cell in table.cells[-30:]):
                table.cells.append(Cell(second_row, col, plan.make_second_row()))


def add_row_group(table, lexicon, col):
    """Add a stub in column `col` and the rows that it covers."""
    rng, plan = lexicon.rng, table.plan
    stub = Cell(len(table.row_roles), col, plan.columns[col].make_value(), "group")
    table.cells.append(stub)
    if col == 0:
        table.group_starts.add(stub.row)
    if col + 1 < plan.group_column_count:
        for _ in range(rng.randint(1, 3)):
            add_row_group(table, lexicon, col + 1)
    else:
        for _ in range(plan.group_size or rng.choice([1, 2, 2, 2, 3, 3, 4, 5, 7])):
            add_body_row(table, lexicon, first_col=col + 1)
    stub.row_span = len(table.row_roles) - stub.row


def make_total_label(lexicon):
    rng, case = lexicon.rng, "lower"
    if lexicon.language != "english" and rng.flip_coin():
        return lexicon.make_phrase(rng.randint(1, 2))
    return rng.choice([
        rng.choose_from("Total|Total|TOTAL|Totals|Subtotal|Average|All|Grand Total|Total:"),
        f"{rng.choose_from('Total|Total|Net')} {lexicon.make_phrase(rng.randint(1, 4), case)}",
    ])  # fmt: skip


def add_sections(table, lexicon, row_limit):
    rng, plan = lexicon.rng, table.plan
    suffix, case = rng.choose_from("|||:"), rng.choice([plan.case, plan.case, "upper"])
    section_col = (plan.stub_count - 1) * (not plan.is_banded and rng.flip_coin(0.6))
    max_word_count = 2 if plan.is_banded else rng.choice([3, 6, 6, 16])
    is_nested, has_blank_total = rng.flip_coin(0.2), rng.flip_coin(0.15)
    make_label = plan.section_labels or (lambda: lexicon.make_label(max_word_count, case) + suffix)
    while len(table.row_roles) < row_limit:
        indent_level = 0
        table.group_starts.add(len(table.row_roles))
        if rng.random() < plan.section_rate:
            for indent_level in range(1, 2 + (is_nested and rng.flip_coin())):
                if plan.has_section_values:
                    add_body_row(table, lexicon, "parent", indent_level - 1, label=make_label())
                else:
                    table.add_spanning_row("section", make_label(), section_col)
                    section, last = table.cells[-1], plan.columns[-1]
                    section.indent_level = indent_level - 1
                    if last.spans_groups and section.col_span > 1:
                        section.col_span -= 1
                        col = len(plan.columns) - 1
                        table.cells.append(Cell(section.row, col, last.make_value()))
        for _ in range(rng.choice([1, 1, 2, 2, 2, 3, 3, 4, 5, 7])):
            add_body_row(table, lexicon, indent_level=indent_level)
        if plan.has_subtotals and rng.flip_coin(0.8):
            label = make_total_label(lexicon)
            add_body_row(table, lexicon, "total", rng.choice([0, indent_level]), label=label)
            if has_blank_total:
                table.cells = [cell for cell in table.cells if cell.text is not label]


def merge_body_rows(table, rng, style):
    """Extend cells downwards: over their row group, and at random where rulings close them."""
    plan = table.plan
    cells = {(cell.row, cell.col): cell for cell in table.cells}
    for (row, col), cell in list(cells.items()):
        if (row, col) not in cells or cell.role != "body" or cell.col_span > 1:
            continue
        is_grouped = plan.columns[col].spans_groups and plan.group_column_count
        while is_grouped or (style.is_closed and rng.random() < plan.row_merge_rate):
            next_row = row + cell.row_span
            below = cells.get((next_row, col))
            if not below or below.role != "body" or below.col_span > 1:
                break
            if next_row in table.group_starts:
                break
            del cells[next_row, col]
            cell.row_span, cell.role = cell.row_span + 1, "group"
    table.cells = list(cells.values())


def merge_stub_heading(table):
    """Replace the headings of the first two stub columns with one that spans both."""
    headings = [cell for cell in table.cells if cell.role == "header" and cell.col < 2]
    if len(headings) == 2 and headings[0].row == headings[1].row and headings[1].col == 1:
        table.cells.remove(headings[1])
        headings[0].col_span = 2


def add_title_rows(table, lexicon):
    rng = lexicon.rng
    title = rng.choose_from("|||Table {}: |TABLE {}. ").format(rng.randint(1, 20))
    title += lexicon.make_label(10, rng.choice([table.plan.case, "title", "upper"]))
    subtitle = rng.choice([lexicon.make_year(), f"({lexicon.make_phrase(rng.randint(1, 4))})"])
    form = rng.choose_weighted(single=7, two_lines=1, two_rows=1, detached=1)
    separator = {"two_lines": "\n", "detached": "\xa0" * rng.randint(4, 20)}.get(form)
    table.add_spanning_row("title", title + separator + subtitle if separator else title)
    if form == "two_rows":
        table.add_spanning_row("title", subtitle)


def build_table(lexicon, plan, style):
    """Return a `Table` of about `plan.row_count` body rows."""
    rng, table = lexicon.rng, Table(plan)
    table.merges_total_label = style.is_closed and rng.flip_coin()
    if style.has_title_row and (plan.has_header or not plan.section_rate):
        add_title_rows(table, lexicon)
    if plan.has_header:
        add_header(table, lexicon, style)
        if plan.stub_count > 1 and style.is_closed and rng.flip_coin(0.25):
            merge_stub_heading(table)
    wrapping = [col for col, column in enumerate(plan.columns) if col and column.can_wrap]
    is_continued = rng.flip_coin(0.03 if plan.has_header else 0.25)
    if is_continued and wrapping and style.separates_rows:
        # The rest of a row that began on the previous page.
        text = lexicon.make_phrase(rng.sample_count(1, 12), "lower")
        table.cells.append(Cell(table.add_row("blank"), rng.choice(wrapping), text))
    if plan.unit:
        row, columns = table.add_row("unit"), range(plan.stub_count, len(plan.columns))
        table.cells += [Cell(row, col, plan.unit) for col in columns]
    row_limit = len(table.row_roles) + plan.row_count
    if plan.section_rate and not plan.group_column_count:
        add_sections(table, lexicon, row_limit)
    while len(table.row_roles) < row_limit:
        if plan.group_column_count:
            add_row_group(table, lexicon, 0)
        else:
            if plan.block_size and table.row_roles.count("body") % plan.block_size == 0:
                table.group_starts.add(len(table.row_roles) * ("body" in table.row_roles))
            add_body_row(table, lexicon)
        while rng.random() < plan.blank_row_rate:
            table.add_row("blank")
    merge_body_rows(table, rng, style)
    if plan.has_total:
        table.group_starts.add(len(table.row_roles))
        add_body_row(table, lexicon, "total", label=make_total_label(lexicon))
    if plan.has_totals_block:
        last_col = len(plan.columns) - 1
        label_col = rng.choice([last_col - 1, last_col - 1, min(1, last_col - 1)])
        for label in ["Subtotal", "Discount", "VAT 20%", "Total due"][rng.randint(0, 3) :]:
            row = table.add_row("summary")
            table.cells.append(Cell(row, label_col, label, "total"))
            table.cells.append(Cell(row, last_col, plan.columns[-1].make_value(), "total"))
    if style.has_note_row:
        for _ in range(rng.choice([1, 1, 2])):
            marker = rng.choose_from("Note: |Notes: |Source: |* |(1) |a ")
            table.add_spanning_row("note", marker + lexicon.make_paragraph(rng.randint(5, 40)))
    hosts = [cell for cell in table.cells if cell.role == "body" and cell.col == wrapping[-1]] if (
        plan.nested_tables
    ) else []  # fmt: skip
    for cell in rng.sample(hosts, min(len(hosts), len(plan.nested_tables))):
        cell.nested_table = plan.nested_tables.pop()
    if rng.flip_coin(0.2) and not style.is_line_printer:
        for cell in rng.sample(table.cells, min(len(table.cells), rng.randint(1, 5))):
            cell.superscript = rng.choose_from("a|b|c|1|2|*|**|(1)|a,b")
    return table
