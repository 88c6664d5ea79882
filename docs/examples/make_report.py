"""Writes report.pdf, the sample that the docs use. The port and all its figures are fictional.

uv run python docs/examples/make_report.py
"""

from pathlib import Path

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Spacer, Table

NAVY, MIST = colors.HexColor("#17405c"), colors.HexColor("#e9f0f5")
GREY = colors.HexColor("#5b6770")
MARGIN = 64

BODY = ParagraphStyle("body", fontName="Times-Roman", fontSize=11, leading=15.5, spaceAfter=9)
SANS = ParagraphStyle("sans", fontName="Helvetica", fontSize=9.5, leading=12)
BOLD = ParagraphStyle("bold", SANS, fontName="Helvetica-Bold", textColor=NAVY)
TITLE = ParagraphStyle("title", BOLD, fontSize=26, leading=32)
SUBTITLE = ParagraphStyle("subtitle", SANS, fontSize=14, leading=20, textColor=GREY, spaceAfter=16)
HEADING = ParagraphStyle("heading", BOLD, fontSize=14, leading=18, spaceBefore=16, spaceAfter=7)
CAPTION = ParagraphStyle("caption", BOLD, spaceBefore=12, spaceAfter=7)
NOTE = ParagraphStyle("note", SANS, fontSize=8, textColor=GREY, spaceBefore=5, spaceAfter=16)
RIGHT_ALIGNED = ParagraphStyle("right", SANS, alignment=2)

CARGO = {
    "Containers": (1204, 1310, 1422, 1388),
    "Grain": (987, 615, 1066, 1241),
    "Timber": (452, 498, 511, 436),
    "Fuel": (860, 742, 705, 893),
    "Vehicles": (156, 171, 148, 183),
    "Other cargo": (94, 102, 117, 88),
}
ACCOUNTS = {
    "Harbour dues": (18420, 19135, 20874),
    "Cargo handling": (26310, 27988, 31206),
    "Rents": (4105, 4260, 4418),
    "Wages": (-21640, -22715, -24102),
    "Dredging": (-3980, -4125, -9460),
    "Maintenance": (-6212, -6590, -6871),
    "Depreciation": (-8450, -8730, -9315),
}

TABLE_STYLE = [
    ("FONT", (0, 0), (-1, -1), "Helvetica", 9.5),
    ("FONT", (0, 0), (-1, 0), "Helvetica-Bold", 9.5),
    ("FONT", (0, -1), (-1, -1), "Helvetica-Bold", 9.5),
    ("ALIGN", (1, 0), (-1, -1), "RIGHT"),
    ("VALIGN", (0, 0), (-1, -1), "MIDDLE"),
]


def format_amount(number):
    return f"({-number:,})" if number < 0 else f"{number:,}"


def build_rows_with_total(amounts, label):
    """Printed rows, and a last row that adds up each column."""
    totals = [sum(column) for column in zip(*amounts.values(), strict=True)]
    return [[name, *map(format_amount, row)] for name, row in (amounts | {label: totals}).items()]


def build_ruled_table():
    amounts = {name: (*quarters, sum(quarters)) for name, quarters in CARGO.items()}
    rows = [["Cargo", "Q1", "Q2", "Q3", "Q4", "Total"], *build_rows_with_total(amounts, "Total")]
    style = [
        ("GRID", (0, 0), (-1, -1), 0.5, GREY),
        ("BACKGROUND", (0, 0), (-1, 0), NAVY),
        ("TEXTCOLOR", (0, 0), (-1, 0), colors.white),
        ("BACKGROUND", (0, -1), (-1, -1), MIST),
    ]
    return Table(rows, [135] + [64] * 5, 21, style=TABLE_STYLE + style)


def build_borderless_table():
    rows = [["Item", "2023", "2024", "2025"], *build_rows_with_total(ACCOUNTS, "Operating surplus")]
    dredging = next(row for row in rows if row[0] == "Dredging")
    dredging[-1] = Paragraph(f"{dredging[-1]}<super size='6' rise='3.5'>1</super>", RIGHT_ALIGNED)
    style = [("TEXTCOLOR", (0, 0), (-1, 0), NAVY), ("LEFTPADDING", (0, 0), (0, -1), 0)]
    return Table(rows, [200] + [85] * 3, 19, style=TABLE_STYLE + style)


def iter_flowables():
    yield Paragraph("Port of Eastmere", TITLE)
    yield Paragraph("Annual review 2025", SUBTITLE)
    yield Paragraph("The year in brief", HEADING)
    yield Paragraph(
        "The port handled more cargo in 2025 than in any year since the outer basin opened. "
        "Container traffic grew for the fourth year running, helped by a second weekly feeder "
        "service, and a late but heavy harvest kept the grain terminal busy until December.",
        BODY,
    )
    yield Paragraph(
        "The approach channel was deepened to 12.5 metres between April and June. The work closed "
        "the north quay for seven weeks, and some grain and fuel was sent by rail in that time.",
        BODY,
    )
    yield Paragraph("Traffic", HEADING)
    yield Paragraph(
        "Containers made up just over a third of all tonnage. Fuel followed its usual pattern, "
        "with the largest deliveries in the two winter quarters.",
        BODY,
    )
    yield Paragraph("Table 1. Cargo handled in 2025, thousand tonnes", CAPTION)
    yield build_ruled_table()
    yield Spacer(0, 22)
    yield Paragraph(
        "Ships waited 5.2 hours for a berth on average, down from 6.8 hours the year before. The "
        "new gate on the ring road took most lorries out of the old town, and a quarter of all "
        "containers now leave by train.",
        BODY,
    )
    yield PageBreak()
    yield Paragraph("Finances", HEADING)
    yield Paragraph(
        "Income rose by a tenth, mostly from cargo handling. The surplus fell all the same, "
        "because the whole cost of deepening the channel was charged to this year. Costs are "
        "shown in brackets.",
        BODY,
    )
    yield Paragraph("Table 2. Income and costs, thousand euros", CAPTION)
    yield build_borderless_table()
    yield Paragraph(
        "<super size='5.5' rise='3'>1</super> Includes 5,200 for deepening the approach channel.",
        NOTE,
    )
    yield Paragraph("Outlook", HEADING)
    yield Paragraph(
        "With the deeper channel, ships of up to 4,000 containers can call at any state of the "
        "tide. Dredging should return to its usual level in 2026, and the surplus with it.",
        BODY,
    )
    yield Paragraph(
        "Work on shore power for the ferry berths begins in the spring. Once it is finished, "
        "ships in port will be able to switch off their engines overnight.",
        BODY,
    )


def draw_page_furniture(canvas, document):
    width, height = A4
    canvas.setFillColor(NAVY)
    canvas.rect(0, height - 14, width, 14, stroke=0, fill=1)
    canvas.setFillColor(GREY)
    canvas.setFont("Helvetica", 8)
    canvas.drawString(
        MARGIN + 6, 40, "A sample for pdfexorcist. The port and its figures are fictional."
    )
    canvas.drawRightString(width - MARGIN - 6, 40, str(document.page))


def write_report(path):
    document = SimpleDocTemplate(
        str(path),
        pagesize=A4,
        leftMargin=MARGIN,
        rightMargin=MARGIN,
        title="Port of Eastmere: annual review 2025",
        author="",
        lang="en-GB",
        invariant=True,
    )
    document.build(
        list(iter_flowables()), onFirstPage=draw_page_furniture, onLaterPages=draw_page_furniture
    )


if __name__ == "__main__":
    write_report(Path(__file__).with_name("report.pdf"))
