"""Both engines on a server, from the request to the vote."""

import sys

import pytest
from chat_server import format_html_table, get_request_image, make_completion, run_chat_server
from install_helpers import build_clone_with_wheels, get_sources_by_value, list_engines, run_command
from pdfs import SALES

import pdfexorcist
from pdfexorcist import Box
from pdfexorcist.runtime.registry import load_engine


@pytest.fixture
def servers(monkeypatch, tmp_path):
    monkeypatch.setenv("PDFEXORCIST_CACHE", str(tmp_path / "cache"))
    with (
        run_chat_server(format_html_table(SALES), ["chandra"]) as chandra,
        run_chat_server(format_html_table(SALES), ["glm-ocr"]) as glmocr,
    ):
        monkeypatch.setenv("PDFEXORCIST_CHANDRA_SERVER", chandra.url)
        monkeypatch.setenv("PDFEXORCIST_GLMOCR_SERVER", glmocr.url)
        yield chandra, glmocr


@pytest.fixture
def photo(page, tmp_path):
    page().image.pixels.save(tmp_path / "sales.png")
    return tmp_path / "sales.png"


def read_tables(name, request):
    return load_engine(f"pdfexorcist_engine_{name}.engine").hooks.read_page(request=request).tables


def test_chandra_reads_the_whole_page_and_its_charts_are_left_out(servers, page):
    chart = format_html_table([["North", "about 1,200"]])
    servers[0].response = make_completion(
        f'<div data-bbox="0 0 9 9" data-label="Figure">{chart}</div>'
        f'<div data-bbox="0 9 9 99" data-label="Table">{format_html_table(SALES)}</div>'
    )
    assert read_tables("chandra", page(regions=(Box(72, 92, 402, 200),))) == [SALES]
    [body] = servers[0].bodies
    assert body["model"] == "chandra"
    assert "data-bbox" in body["messages"][0]["content"][1]["text"]
    assert get_request_image(body).size == pytest.approx((1632, 2112), abs=14)


def test_glmocr_gets_a_crop_of_each_table(servers, page):
    regions = Box(72, 92, 402, 200), Box(0, 700, 612, 792)
    assert read_tables("glmocr", page(regions=regions)) == [SALES, SALES]
    sizes = [get_request_image(body).size for body in servers[1].bodies]
    assert sizes == [(692, 248), (1224, 200)]


def test_both_vote_beside_text_engines(servers, page):
    servers[1].response = make_completion(format_html_table(SALES).replace("1,310", "1,370"))
    cells = pdfexorcist.extract(page().path, engines=["pdfium", "pymupdf", "chandra", "glmocr"])
    assert cells["value"].to_list() == [text for row in SALES for text in row]
    assert cells["dissent"].drop_nulls().to_list() == ["glmocr: 1,370"]


def test_short_row_is_not_verified_and_readings_are_cached(servers, photo):
    for server in servers:
        server.response = make_completion(format_html_table([*SALES, ["Other", "12", "13"]]))
    for _ in range(2):
        cells = pdfexorcist.extract(photo, engines=["chandra", "glmocr"])
        assert cells["value"].to_list() == [text for row in SALES for text in row] + [None] * 3
    assert [len(server.bodies) for server in servers] == [1, 1]


def test_server_install_votes_without_torch(servers, photo, tmp_path):
    dist = build_clone_with_wheels(tmp_path) / "dist"
    run_command("uv", "venv", "--python", sys.executable, cwd=tmp_path)
    install = "uv", "pip", "install", "--find-links", dist
    program = tmp_path / ".venv/bin/pdfexorcist"

    run_command(*install, "pdfexorcist-engine-chandra", cwd=tmp_path)
    assert list_engines(program)["chandra"]["available"]
    assert not list_engines(program, PDFEXORCIST_CHANDRA_SERVER="")["chandra"]["available"]

    run_command(*install, "pdfexorcist-engine-glmocr", cwd=tmp_path)
    sources, _ = get_sources_by_value(program, photo, "--ocr")
    assert sources["1,204"] == {"chandra", "glmocr"}
    assert not list(tmp_path.glob(".venv/lib/*/site-packages/torch"))
