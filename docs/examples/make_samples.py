"""Writes the documents of the how-to guides to ./samples. All names and figures are fictional.

uv run python docs/examples/make_samples.py
"""

import calendar
from pathlib import Path

from reportlab.lib.pagesizes import LETTER
from reportlab.pdfgen.canvas import Canvas

MARGIN_POINTS = 60
LINE_POINTS = 16
INDENT_POINTS = 12


class PageWriter:
    """Draws lines of text and table rows from the top of a page downwards."""

    def __init__(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.canvas = Canvas(str(path), pagesize=LETTER, invariant=True, lang="en-US")
        self.y = LETTER[1] - MARGIN_POINTS

    def draw_line(self, text, size=10, bold=False, gap=0):
        self.canvas.setFont("Helvetica-Bold" if bold else "Helvetica", size)
        self.canvas.drawString(MARGIN_POINTS, self.y, text)
        self.y -= LINE_POINTS + gap

    def draw_table(self, rows, right_edges, second_left=None):
        """Two leading spaces indent a label by one level. `second_left` adds a text column."""
        for index, (label, *texts) in enumerate(rows):
            is_bold = index == 0 or label.strip().startswith("Total")
            self.canvas.setFont("Helvetica-Bold" if is_bold else "Helvetica", 9.5)
            indent = (len(label) - len(label.lstrip())) // 2 * INDENT_POINTS
            self.canvas.drawString(MARGIN_POINTS + indent, self.y, label.strip())
            if second_left:
                self.canvas.drawString(second_left, self.y, texts.pop(0))
            for x, text in zip(right_edges, texts, strict=False):
                self.canvas.drawRightString(x, self.y, text)
            # A statement has a line below each transaction, whose later lines have no date.
            ends_record = second_left and (index + 1 == len(rows) or rows[index + 1][0])
            if index == 0 or ends_record:
                self.canvas.line(MARGIN_POINTS, self.y - 4, right_edges[-1], self.y - 4)
            self.y -= LINE_POINTS
        self.y -= 2 * LINE_POINTS

    def finish_page(self):
        self.canvas.showPage()
        self.y = LETTER[1] - MARGIN_POINTS


def format_amount(number):
    return f"({-number:,})" if number < 0 else f"{number:,}"


def write_monthly_report(path, month):
    name = calendar.month_name[month]
    writer = PageWriter(path)
    writer.draw_line("Eastmere Revenue Office", 16, bold=True, gap=6)
    writer.draw_line(f"Collections for {name} 2025", 12, gap=24)
    bases = {"Property tax": 41_200, "Sales tax": 18_350, "Harbour fees": 7_410, "Fines": 1_265}
    amounts = {
        label: (base + 137 * month, base - 911 + 59 * month) for label, base in bases.items()
    }
    amounts["Total"] = tuple(map(sum, zip(*amounts.values(), strict=True)))
    rows = [[label, *map(format_amount, pair)] for label, pair in amounts.items()]
    writer.draw_table([["Source", f"{name} 2025", f"{name} 2024"], *rows], (340, 460))
    writer.canvas.save()


def write_precinct_results(path):
    writer = PageWriter(path)
    contests = {
        "Mayor": ["Harbour Party", "Green Party", "Independent"],
        "Treasurer": ["Harbour Party", "Reform Party", "Write-in"],
    }
    for number, precinct in enumerate(["North Quay", "Old Town"], 1):
        writer.draw_line("Eastmere County general election", 14, bold=True, gap=4)
        writer.draw_line(f"Precinct: {precinct}", 12, gap=24)
        for offset, (contest, candidates) in enumerate(contests.items()):
            writer.draw_line(contest, 11, bold=True)
            writer.draw_line("Vote for 1", 9, gap=4)
            rows = [["Candidate", "Votes", "Election day", "Mail"]]
            for rank, candidate in enumerate(candidates):
                in_person, mail = (
                    310 + 41 * number - 97 * rank + 13 * offset,
                    58 - 17 * rank + number,
                )
                rows.append([candidate, *map(str, (in_person + mail, in_person, mail))])
            writer.draw_table(rows, (300, 390, 460))
        writer.finish_page()
    writer.canvas.save()


STATEMENTS = {
    "Consolidated Statements of Income": [
        ("Revenue", 9_840, 9_115),
        ("Operating expenses:",),
        ("  Wages", 4_210, 3_980),
        ("  Maintenance", 2_655, 2_470),
        ("Total operating expenses", 6_865, 6_450),
        ("Net income", 2_975, 2_665),
        ("Earnings per share:",),
        ("  Basic", "2.38", "2.13"),
        ("  Diluted", "2.35", "2.11"),
    ],
    "Consolidated Balance Sheets": [
        ("ASSETS",),
        ("Current assets:",),
        ("  Cash and equivalents", 1_204, 987),
        ("  Receivables", 766, 812),
        ("  Inventories", 341, 298),
        ("Total current assets", 2_311, 2_097),
        ("Quays and cranes", 14_520, 13_760),
        ("Total assets", 16_831, 15_857),
    ],
    "Consolidated Statements of Cash Flows": [
        ("Operating activities:",),
        ("  Net income", 2_975, 2_665),
        ("  Depreciation", 931, 873),
        ("Investing activities:",),
        ("  Purchases of equipment", -1_691, -1_420),
        ("Financing activities:",),
        ("  Dividends paid", -1_998, -2_040),
        ("Net change in cash", 217, 78),
    ],
}


def write_annual_report(path):
    writer = PageWriter(path)
    for title, lines in STATEMENTS.items():
        writer.draw_line(title, 13, bold=True)
        writer.draw_line("(In millions of dollars, except per share amounts)", 9, gap=8)
        rows = [
            [
                label,
                *(value if isinstance(value, str) else format_amount(value) for value in values),
            ]
            for label, *values in lines
        ]
        writer.draw_table([["", "2025", "2024"], *rows], (400, 490))
        writer.finish_page()
    writer.canvas.save()


def write_bank_statement(path):
    writer = PageWriter(path)
    writer.draw_line("Eastmere Savings Bank", 16, bold=True, gap=6)
    writer.draw_line("Statement date: 31 March 2025", gap=24)
    header = ["Date", "Description", "Amount", "Balance"]
    pages = [
        [
            ["03 Mar", "Salary", "2,450.00", "3,654.10"],
            ["04 Mar", "Card payment", "(62.35)", "3,591.75"],
            ["", "Quayside Grocers"],
            ["07 Mar", "Standing order", "(900.00)", "2,691.75"],
            ["", "Rent for March"],
            ["11 Mar", "Cash withdrawal", "(80.00)", "2,611.75"],
        ],
        [
            ["14 Mar", "Transfer from savings", "100.00", "2,711.75"],
            ["15 Mar", "Transfer to savings", "(100.00)", "2,611.75"],
            ["18 Mar", "Card payment", "(14.20)", "2,597.55"],
            ["", "Ferry tickets"],
            ["24 Mar", "Refund", "19.99", "2,617.54"],
            ["31 Mar", "Interest", "1.87", "2,619.41"],
        ],
    ]
    for rows in pages:
        writer.draw_table([header, *rows], (400, 490), second_left=130)
        writer.finish_page()
    writer.canvas.save()


def write_samples(directory):
    for month in range(1, 13):
        write_monthly_report(directory / "monthly" / f"2025-{month:02}.pdf", month)
    write_precinct_results(directory / "precincts.pdf")
    write_annual_report(directory / "annual.pdf")
    write_bank_statement(directory / "statement.pdf")


if __name__ == "__main__":
    write_samples(Path("samples"))
