"""The page that `show` and `compare` write, in Chromium."""

import csv
import shlex
from pathlib import Path

import pypdfium2
import pytest
from click.testing import CliRunner
from pdfs import SALES, create_pdf, draw_table, write_table_pdf
from playwright.sync_api import expect

import pdfexorcist
from pdfexorcist.cli.group import main

# The last engine reads 987 as 981, which leaves such a cell unresolved.
ENGINES = ["one", "unplaced", "misreads"]
AGREEING = ["one", "two", "three"]
MARKUP = "</script><img src=x onerror=alert(1)><!--"
TOWNS = [["Town", "Men", "Women"], [MARKUP, "987", "2"], ["Rye", "1,987", "9870"]]


@pytest.fixture
def open_viewer(page, tmp_path, monkeypatch, fakes):
    """Runs a command and opens its output. The test fails if the page requests anything."""
    monkeypatch.setenv("HOME", str(tmp_path))
    with create_pdf("doc.pdf") as canvas:
        canvas.drawString(72, 60, "Unaudited figures")
        draw_table(canvas, SALES)
        canvas.showPage()
        draw_table(canvas, TOWNS, widths=[260, 70, 70])
    urls = []
    page.on("request", lambda request: urls.append(request.url))

    def open_viewer(*arguments, engines=ENGINES):
        outcome = CliRunner().invoke(main, [*arguments, "-e", ",".join(engines), "--force"])
        assert outcome.stdout.endswith(".html\n"), outcome.output
        page.goto(Path(outcome.stdout.strip()).resolve().as_uri())
        expect(page.locator(".original")).to_be_visible()

    yield open_viewer
    assert {url.partition(":")[0] for url in urls} - {"data", "blob"} == {"file"}


def download_decisions(page):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    path = Path("Downloads", download.value.suggested_filename)
    download.value.save_as(path)
    return path


def list_reviewed_values(page, document="doc.pdf", engines=ENGINES, **options):
    result = pdfexorcist.read(
        document, engines=engines, decisions=download_decisions(page), **options
    )
    return result.cells.filter(status="reviewed")["value"].to_list()


def press_keys(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def assert_selected_at(page, x, y):
    box, whole = (
        page.locator(part).bounding_box() for part in (".original .selected", ".original")
    )
    corner = [(box[axis] - whole[axis]) / whole["width"] * 612 for axis in "xy"]
    assert corner == pytest.approx([x, y], abs=3)


def write_long_table():
    rows = [[f"Item {n}", str(100 + n), str(300 + n)] for n in range(40)]
    with create_pdf("long.pdf") as canvas:
        draw_table(canvas, [["Name", "Men", "Women"], *rows[:35]])
        canvas.showPage()
        draw_table(canvas, rows[35:])
    return [["Name", "Men", "Women"], *rows]


def test_selection_is_marked_on_the_page_and_in_the_table(page, open_viewer):
    open_viewer("show", "doc.pdf")
    expect(page.locator(".original .verified")).to_have_count(23)
    expect(page.locator(".original .left-out")).to_have_count(1)
    page.get_by_role("cell", name="2,398").click()
    expect(page.locator("#cell-name")).to_have_text("East · 2024")
    assert_selected_at(page, 262, 146)

    page.click(".original .unresolved")
    expect(page.locator("td.selected")).to_contain_class("unresolved")
    expect(page.locator("#reason")).to_contain_text("2 of the 3")
    expect(page.locator("#readings button")).to_have_text(
        ["Alt+1987one, unplaced · makes the total add up", "Alt+2981misreads"]
    )
    outlines = page.locator("#legend .mark").evaluate_all(
        "marks => marks.map(getComputedStyle).map(s => s.strokeDasharray + s.strokeWidth)"
    )
    assert len(set(outlines)) == 5


@pytest.mark.parametrize(("angle", "origin"), [(90, (792, 0)), (270, (0, 612))])
def test_sideways_table_is_shown_upright(page, open_viewer, angle, origin):
    with create_pdf("turned.pdf", size=(792, 612)) as canvas:
        canvas.translate(*origin)
        canvas.rotate(angle)
        draw_table(canvas, SALES)
    open_viewer("show", "turned.pdf", engines=AGREEING)
    page.get_by_role("cell", name="2,398").click()
    assert_selected_at(page, 262, 146)


def test_typing_is_only_text(page, open_viewer):
    open_viewer("show", "doc.pdf")
    page.keyboard.press("Alt+n")
    values = ["Ins.", "June", "<0.001", '=HYPERLINK("x")']
    for value in values:
        expect(page.locator("td.selected")).to_contain_class("unresolved")
        page.keyboard.type(f"{value}\n")
    assert list_reviewed_values(page) == values


def test_suggested_command_applies_each_download(page, open_viewer):
    open_viewer("show", "doc.pdf")
    paths = []
    for key in ("Alt+2", "Alt+1"):
        page.keyboard.press("Alt+n" if not paths else "Control+z")
        page.keyboard.press(key)
        paths.append(download_decisions(page))
    assert paths[0] != paths[1]
    *command, path = shlex.split(page.locator("#notice code").inner_text())
    assert CliRunner().invoke(main, [*command[1:], str(Path(path).expanduser())]).exit_code == 0
    assert list(csv.reader(Path("doc.t1.csv").read_text().splitlines())) == SALES


def test_double_click_and_held_key_decide_one_cell(page, open_viewer):
    open_viewer("show", "doc.pdf", "-p", "2")
    page.keyboard.press("Alt+n")
    page.locator("#readings button").first.dblclick()
    expect(page.locator("td.reviewed")).to_have_count(1)
    for key in ("Delete", "Enter"):
        for _ in range(4):
            page.keyboard.down(key)
        page.keyboard.up(key)
    expect(page.locator("td.reviewed")).to_have_text(["987", ""])


def test_enter_selects_the_reading_and_navigation_keeps_typed_text(page, open_viewer):
    open_viewer("show", "doc.pdf", "-p", "2")
    press_keys(page, "Alt+n", "Enter")
    expect(page.locator("#value")).to_have_value("987")
    page.keyboard.type("12")
    page.click("#next")
    page.keyboard.type("34")
    press_keys(page, "Escape", "Alt+n")
    assert list_reviewed_values(page) == ["12"]


def test_reload_keeps_decisions_history_and_typed_text(page, open_viewer):
    open_viewer("show", "doc.pdf")
    page.get_by_role("cell", name="2,398").click()
    page.keyboard.type("first\nsecond\nthi")
    page.reload()
    expect(page.locator("td.reviewed")).to_have_text("second")
    expect(page.locator("#value")).to_have_value("thi")
    press_keys(page, "Escape", "Control+z")
    expect(page.locator("td.reviewed")).to_have_text("first")
    page.keyboard.press("Control+Shift+z")
    assert list_reviewed_values(page) == ["second"]


def test_second_round_keeps_and_can_undo_the_first(page, open_viewer):
    open_viewer("show", "doc.pdf")
    press_keys(page, "Alt+n", "Alt+1")
    first_round = download_decisions(page)
    page.evaluate("localStorage.clear()")
    open_viewer("show", "doc.pdf", "--decisions", str(first_round))
    expect(page.locator("td.reviewed")).to_have_text("987")
    press_keys(page, "Alt+n", "Alt+2")
    assert list_reviewed_values(page) == ["987", "981"]
    press_keys(page, "Control+z", "Control+z")
    expect(page.locator("#progress")).to_have_text("4 cells to review")
    assert list_reviewed_values(page) == []


def test_decision_that_breaks_a_total_is_flagged(page, open_viewer):
    open_viewer("show", "doc.pdf", "-p", "1")
    press_keys(page, "Alt+n", "Alt+2")
    expect(page.locator("#progress")).to_have_text(
        "4 cells to review · 1 decided cell failing a check"
    )
    expect(page.locator("#reason")).to_contain_text("column total is off by 6")
    page.click("td.reviewed")
    page.keyboard.press("Alt+1")
    expect(page.locator("#progress")).to_have_text("Nothing to review")


def test_unread_page_says_why(page, open_viewer):
    scan = pypdfium2.PdfDocument("doc.pdf")[0].render(scale=2).to_pil()
    with create_pdf("mixed.pdf") as canvas:
        draw_table(canvas, SALES)
        canvas.showPage()
        canvas.drawInlineImage(scan, 0, 0, 612, 792)
    open_viewer("show", "mixed.pdf", engines=AGREEING)
    page.keyboard.press("PageDown")
    expect(page.locator("#tables")).to_contain_text("This page was not read. It is a scan")
    expect(page.locator("#progress")).to_have_text("1 problem")


def test_blank_position_can_be_filled(page, open_viewer):
    write_table_pdf("gap.pdf", [*SALES[:3], ["East", "2,450", "", "2,511"], SALES[4]])
    open_viewer("show", "gap.pdf")
    page.click(".original .blank")
    page.keyboard.type("2,398\n")
    assert list_reviewed_values(page, "gap.pdf") == ["2,398"]


def test_unconfirmed_decision_can_be_moved_to_its_cell(page, open_viewer):
    open_viewer("show", "doc.pdf", "-p", "1")
    page.get_by_role("cell", name="2,398").click()
    page.keyboard.type("2,399\n")
    path = download_decisions(page)
    open_viewer("show", "doc.pdf", "-p", "1", "--columns", "192,332", "--decisions", str(path))
    page.locator("tr:has-text('East') td.unresolved").click()
    page.get_by_role("button", name="Apply to the selected cell").click()
    expect(page.locator(".unconfirmed")).to_have_count(0)
    assert list_reviewed_values(page, pages=1, columns=[192, 332]) == ["2,399"]


@pytest.mark.parametrize(
    ("parser", "box_count", "row"),
    [("type = 'columns'", 1, "South9871,015966"), ("function = 'p.py:last'", 0, "South987")],
)
def test_parser_values_can_be_decided(page, open_viewer, parser, box_count, row):
    Path("p.py").write_text(
        "def last(page, lines):\n"
        "    return ({'k': l[0][1], 'value': f'{l[1][1]} '.strip()} for l in lines if l[1:])"
    )
    Path("r.toml").write_text(f"[pages]\nselect = 1\n[parser]\n{parser}")
    open_viewer("show", "doc.pdf", "-r", "r.toml")
    expect(page.locator(".original .unresolved")).to_have_count(box_count)
    press_keys(page, "Alt+n", "Alt+1")
    expect(page.locator("tr:has(.reviewed)")).to_have_text(row)
    assert list_reviewed_values(page, recipe="r.toml") == ["987"]


def test_markup_stays_text(page, open_viewer):
    Path("doc.pdf").rename("<i>doc.pdf")
    open_viewer("show", "<i>doc.pdf", "-p", "2")
    page.get_by_role("cell", name=MARKUP).click()
    expect(page.locator("#readings bdi")).to_have_text(MARKUP)
    expect(page.locator("h1")).to_have_text("<i>doc.pdf")
    expect(page.locator("img, i")).to_have_count(0)


def test_continued_table_has_headers_and_exports_whole(page, open_viewer):
    rows = write_long_table()
    open_viewer("show", "long.pdf", engines=AGREEING)
    page.get_by_role("cell", name="134").click()
    page.keyboard.press("ArrowDown")
    expect(page.locator("td.selected")).to_have_text("135")
    expect(page.locator("th")).to_have_text(rows[0])
    page.keyboard.type("=1\n")
    rows[36][1] = "'=1"
    with page.expect_download() as download:
        page.locator("#tables").get_by_role("button", name="Download").click()
    assert list(csv.reader(download.value.path().read_text().splitlines())) == rows
    page.keyboard.press("Control+c")
    expect(page.locator("#notice")).to_contain_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert [line.split("\t") for line in copied.splitlines()] == rows


def test_search_and_table_list_go_to_their_cells(page, open_viewer):
    open_viewer("show", "doc.pdf")
    page.keyboard.press("Control+f")
    page.keyboard.type("RYE")
    page.locator("#search-results button").click()
    expect(page.locator("td.selected")).to_have_text("Rye")
    page.fill("#search", "")
    page.locator("#table-list button").first.click()
    expect(page.locator("th.selected")).to_have_text("Region")


def test_zoom_and_split_stay_across_pages(page, open_viewer):
    open_viewer("show", "doc.pdf")
    fitted = page.locator(".original").bounding_box()["width"]
    press_keys(page, "Alt+=", "Alt+=")
    page.locator("#splitter").drag_to(
        page.locator("#sidebar"), target_position={"x": 180, "y": 300}
    )
    page.keyboard.press("PageDown")
    expect(page.locator("#pages")).to_have_value("2")
    assert page.locator(".original").bounding_box()["width"] == pytest.approx(1.69 * fitted, abs=1)
    assert page.locator("#tables").bounding_box()["width"] > 900

    page.get_by_role("cell", name=MARKUP).click()
    images = page.locator(".original image, #crop image").all()
    on_page, in_crop = (image.bounding_box()["width"] for image in images)
    assert in_crop > on_page


def test_engines_view_shows_whole_readings(page, open_viewer):
    rows = [["Id", "Code"], ["a", "1,111,111,111,987"], ["b", "2,222,222,222,222"]]
    write_table_pdf("wide.pdf", rows, widths=[60, 54], size=5, pitch=24)
    open_viewer("compare", "wide.pdf")
    headings = ["Page", "misreadsdiffers in 1 cell", "oneagrees", "unplacedagrees"]
    expect(page.locator(".panel h2")).to_have_text(headings)
    page.keyboard.press("Alt+n")
    expect(page.locator(".engine .selected")).to_have_text([f"1,111,111,111,98{n}" for n in "177"])
    expect(page.locator(".engine tspan")).to_have_text("1")
    mark, text = (
        page.locator(f".engine .selected {part}").first.bounding_box() for part in (".mark", "text")
    )
    assert mark["x"] <= text["x"] and text["x"] + text["width"] <= mark["x"] + mark["width"]


def test_far_cell_of_a_dense_page_is_scrolled_into_view(page, open_viewer):
    rows = [[f"R{r}", *(f"{c}.{r}" for c in range(1, 25))] for r in range(60)]
    rows[57][23] = "987"
    with create_pdf("dense.pdf", size=(900, 792)) as canvas:
        draw_table(canvas, rows, left=30, top=760, widths=[32] * 25, pitch=11, size=7)
    open_viewer("show", "dense.pdf")
    expect(page.locator(".original [data-cell]")).to_have_count(1500)
    press_keys(page, *["Alt+="] * 4, "Alt+n")
    expect(page.locator(".original .selected")).to_be_in_viewport(ratio=0.95)
    expect(page.locator("td.selected")).to_be_in_viewport(ratio=0.95)
    expect(page.get_by_role("cell", name="R57")).to_be_in_viewport()
