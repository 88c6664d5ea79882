"""`pdfexorcist review` in Chromium. Each edit is followed through to `extract --decisions`."""

import json
from pathlib import Path

import openpyxl
import pytest
from click.testing import CliRunner
from pdfs import SALES, create_pdf, draw_table, write_table_pdf
from playwright.sync_api import expect

from pdfexorcist.cli.group import main

# `draw_table` puts column edges at x = 72, 192, 262, 332 and 402, and row edges at y = 92 + 18 n.
TOWNS = [["Town", "Men", "Women"], ["Ayr", "11", "12"], ["Rye", "13", "14"]]


class App:
    """The browser's side of a review, with positions in points on the page."""

    def __init__(self, page, start_server):
        self.page, self._start_server = page, start_server

    def open(self, *arguments, view="grid", **options):
        self.process, url = self._start_server(*arguments, **options)
        self.page.goto(url)
        expect(self.page.locator(".original")).to_be_visible()
        self.page.click(f"#view-{view}")
        self.wait_until_idle()

    def wait_until_idle(self):
        expect(self.page.locator("body.busy")).to_have_count(0)
        expect(self.page.locator("#progress")).not_to_contain_text("…")

    def to_pixels(self, x, y):
        box = self.page.locator(".original").bounding_box()
        return box["x"] + x * box["width"] / 612, box["y"] + y * box["width"] / 612

    def click(self, x, y):
        self.page.mouse.click(*self.to_pixels(x, y))
        self.wait_until_idle()

    def drag(self, start, end):
        self.page.mouse.move(*self.to_pixels(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.to_pixels(*end), steps=2)
        self.page.mouse.up()
        self.wait_until_idle()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)
            self.wait_until_idle()

    def download(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name, exact=True).first.click()
        download.value.save_as(download.value.suggested_filename)
        return download.value.suggested_filename


@pytest.fixture
def app(page, start_server):
    return App(page, start_server)


def extract_tables(document="t.pdf", *arguments, engines="one,two,three"):
    """Return each table's column names and rows, from the command line."""
    arguments = arguments or ("--decisions", Path(document).with_suffix(".decisions.csv").name)
    outcome = CliRunner().invoke(
        main, ["extract", document, "-e", engines, "-f", "json", "-o", "-", *arguments]
    )
    tables = json.loads(outcome.stdout)["tables"] if outcome.stdout else []
    return [[table["columns"], *(list(row.values()) for row in table["rows"])] for table in tables]


def write_two_pages(path, first, second):
    with create_pdf(path) as canvas:
        draw_table(canvas, first)
        canvas.showPage()
        draw_table(canvas, second)


def test_remove_add_and_move_column_separators(app):
    write_table_pdf("t.pdf")
    app.open("t.pdf")
    app.click(192, 137)
    app.press("Delete")
    expect(app.page.locator("td").first).to_have_text("North 1,204")
    expect(app.page.locator("td.verified")).to_have_count(15)
    assert extract_tables() == [[[f"{a} {b}", c, d] for a, b, c, d in SALES]]

    app.press("c")
    app.click(150, 137)
    assert extract_tables() == [SALES]

    app.press("v")
    app.drag((262, 137), (210, 137))
    assert extract_tables()[0][1] == ["North", None, "1,204 1,310", "1,422"]
    app.press("Control+z")
    assert extract_tables() == [SALES]
    app.press("Control+z", "Control+z", "Control+y")
    assert extract_tables()[0][1] == ["North 1,204", "1,310", "1,422"]


def test_remove_add_and_move_row_separators(app):
    write_table_pdf("t.pdf")
    app.open("t.pdf")
    app.click(130, 128)
    app.press("Delete")
    assert extract_tables()[0][1] == ["North South", "1,204 987", "1,310 1,015", "1,422 966"]
    app.press("r")
    app.click(130, 128)
    app.press("v")
    app.drag((130, 200), (130, 183.5))
    app.click(130, 183.5)
    app.press("Delete")
    expect(app.page.locator("#notes")).to_be_empty()
    assert extract_tables() == [SALES[:5]]


def test_merge_and_split_cells_and_set_the_header(app):
    rows = [["", "Sales", "", "Costs"], ["Region", "Home", "Away", "All"], *SALES[1:4]]
    write_table_pdf("t.pdf", rows)
    app.open("t.pdf")
    app.click(130, 101)
    app.press("h")
    assert extract_tables()[0][1][1:] == rows[1][1:]
    app.click(130, 119)
    app.press("h")
    app.drag((225, 101), (300, 101))
    app.press("m")
    assert extract_tables() == [
        [["Region", "Sales / Home", "Sales / Away", "Costs / All"], *rows[2:]]
    ]
    app.press("u")
    assert extract_tables()[0][0] == ["Region", "Sales / Home", "Away", "Costs / All"]

    app.click(332, 137)
    app.press("Delete", "c")
    app.page.keyboard.down("Shift")
    app.click(340, 155)
    assert [row[2:] for row in extract_tables()[0][1:3]] == [
        ["1,310 1,422", None],
        ["1,015", "966"],
    ]


def test_delete_restore_and_draw_a_table(app):
    write_table_pdf("t.pdf")
    app.open("t.pdf")
    app.press("x")
    expect(app.page.locator("#tables")).to_have_text("No table was found on this page.")
    assert extract_tables() == []
    app.drag((65, 88), (335, 164))
    assert extract_tables() == [[row[:3] for row in SALES[:4]]]
    app.press("Control+z")
    app.page.get_by_role("button", name="Restore").click()
    app.wait_until_idle()
    assert extract_tables() == [SALES]


def test_split_and_join_tables_on_a_page(app):
    rows = [*TOWNS, ["Port", "In", "Out"], ["Hull", "5", "6"]]
    write_table_pdf("t.pdf", rows)
    app.open("t.pdf")
    app.press("1")
    app.click(130, 155)
    app.press("s")
    app.click(130, 155)
    app.press("h")
    assert extract_tables() == [rows[:3], rows[3:]]
    app.press("j")
    assert extract_tables() == [rows]


def test_join_and_detach_tables_across_pages(app):
    write_two_pages("t.pdf", TOWNS, [TOWNS[0], ["Hull", "5", "6"], ["Deal", "7", "8"]])
    app.open("t.pdf")
    app.press("PageDown")
    expect(app.page.locator(".badge")).to_have_text("Table 1, continued")
    app.press("j")
    assert [len(table) for table in extract_tables()] == [3, 3]
    app.press("j")
    assert [len(table) for table in extract_tables()] == [5]

    app.page.get_by_label("Format").select_option("xlsx")
    sheet = openpyxl.load_workbook(app.download("Download")).active
    assert [row[0] for row in sheet.values] == ["Town", "Ayr", "Rye", "Hull", "Deal"]
    app.page.get_by_label("Format").select_option("md")
    app.page.get_by_role("button", name="Copy").click()
    expect(app.page.locator("#notice")).to_contain_text("Copied")
    assert "| Deal | 7 | 8 |" in app.page.evaluate("navigator.clipboard.readText()")


def test_edit_applies_to_the_same_layout_and_to_next_months_file(app):
    write_two_pages(
        "t.pdf", TOWNS, [TOWNS[0], ["Hull", "5", "6"], ["Deal", "7", "8"], ["Bath", "9", "10"]]
    )
    write_table_pdf("next.pdf", [*TOWNS, ["York", "1", "2"]], top=650)
    app.open("t.pdf")
    app.click(192, 119)
    app.press("Delete")
    recipe = app.download("Save recipe")
    app.press("a")
    labels = [row[0] for table in extract_tables() for row in table[1:]]
    assert labels == ["Ayr 11", "Rye 13", "Hull 5", "Deal 7", "Bath 9"]
    assert extract_tables("next.pdf", "-r", recipe) == [
        [["Town Men", "Women"], ["Ayr 11", "12"], ["Rye 13", "14"], ["York 1", "2"]]
    ]


def test_totals_are_checked_and_a_killed_server_loses_nothing(app):
    engines = ("one", "two", "misreads")
    write_table_pdf("t.pdf")
    app.open("t.pdf", view="table", engines=engines)
    app.press("Alt+n", "Alt+2")
    expect(app.page.locator("#progress")).to_have_text(
        "4 cells to review · 1 decided cell failing a check"
    )
    app.page.click("td.reviewed")
    app.press("Alt+1")
    expect(app.page.locator("#progress")).to_have_text("Nothing to review")
    app.press("Alt+g")
    app.drag((262, 137), (280, 137))
    expect(app.page.locator("td.reviewed")).to_have_text("987")
    app.process.kill()
    app.process.wait()
    assert extract_tables(engines=",".join(engines)) == [SALES]

    app.page.keyboard.press("Alt+g")
    app.page.get_by_role("cell", name="West").click()
    app.page.keyboard.type("Wales\n")
    expect(app.page.locator("#save-state")).to_have_text("Not saved")
    rescued = extract_tables(
        "t.pdf", "--decisions", app.download("Download decisions"), engines=",".join(engines)
    )
    assert (rescued[0][2][1], rescued[0][4][0]) == ("987", "Wales")

    app.page.on("dialog", lambda dialog: dialog.accept())
    app.open("t.pdf", view="table", engines=engines)
    expect(app.page.locator("td.reviewed")).to_have_text("987")
    app.press("Control+z", "Control+z")
    expect(app.page.locator("#progress")).to_have_text("1 cell to review")


def test_queue_and_search_cover_a_directory(app):
    Path("in").mkdir()
    Path("in/a.pdf").write_text("not a PDF")
    write_table_pdf("in/b.pdf", TOWNS)
    write_table_pdf("in/c.pdf")
    app.open("in", "-o", "out", view="table", engines=("one", "two", "misreads"))
    expect(app.page.locator("h1")).to_have_text("b.pdf")
    expect(app.page.locator("#progress")).to_have_text("1 cell to review · 1 other problem")
    app.press("Alt+n")
    expect(app.page.locator("#cell-name")).to_have_text("South · 2023")
    app.press("Alt+1")
    assert extract_tables(
        "in/c.pdf", "--decisions", "out/c.decisions.csv", engines="one,two,misreads"
    ) == [SALES]
    app.page.fill("#search", "rye")
    app.page.locator("#search-results button").click()
    expect(app.page.locator("td.selected")).to_have_text("Rye")
    expect(app.page.locator("h1")).to_have_text("b.pdf")


def patch_page_payloads(page, patch):
    """Simulate a structure vote that is in doubt, which no stable small document can provoke."""

    def respond(route):
        payload = route.fetch().json()
        patch(payload)
        route.fulfill(json=payload)

    page.route("**/pages/1", respond)


def test_one_key_chooses_a_competing_grid(app):
    def add_alternative(payload):
        (grid,) = payload["grids"]
        grid["alternatives"] = [grid["edit"] | {"columns": [190, 260]}]

    write_table_pdf("t.pdf")
    patch_page_payloads(app.page, add_alternative)
    app.open("t.pdf", view="table")
    app.page.get_by_role("cell", name="North").click()
    app.page.get_by_role("button", name="Check the grid").click()
    expect(app.page.locator(".choice")).to_contain_text(["Confirm 6 × 4", "Use 6 × 3"])
    app.press("2")
    assert extract_tables()[0][1] == ["North 1,204", "1,310", "1,422"]
    app.page.unroute_all(behavior="wait")


def test_one_click_reads_a_possible_table(app):
    def add_problem(payload):
        problem = {"level": "warning", "kind": "possible-table", "cause": "Numbers.", "fix": ""}
        payload["problems"] = [problem | {"box": [72, 92, 332, 146]}]

    write_table_pdf("t.pdf", TOWNS)
    patch_page_payloads(app.page, add_problem)
    app.open("t.pdf", "--area", "0,500,600,700", view="table")
    app.page.get_by_role("button", name="Read as a table").click()
    expect(app.page.locator("td.verified")).to_have_count(6)
    assert extract_tables("t.pdf", "--area", "0,500,600,700", "--decisions", "t.decisions.csv") == [
        TOWNS
    ]
    app.page.unroute_all(behavior="wait")
