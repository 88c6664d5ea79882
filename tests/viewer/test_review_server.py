"""The HTTP interface of `pdfexorcist review`. Each test talks only to the server that it starts."""

import csv
from pathlib import Path

import httpx
import psutil
from click.testing import CliRunner
from pdfs import SALES, create_pdf, draw_table, write_table_pdf

from pdfexorcist.cli.group import main


def connect(url):
    return httpx.Client(base_url=url, trust_env=False, timeout=60)


def get_cell_id(client, value):
    page = client.get("api/documents/0/pages/1").json()
    return page["id_prefix"] + next(c[2] for c in page["tables"][0]["cells"] if c[3] == value)


def test_requests_need_the_token_host_and_origin(start_server):
    write_table_pdf("t.pdf")
    process, url = start_server("t.pdf")
    listeners = [c for c in psutil.Process(process.pid).net_connections() if c.status == "LISTEN"]
    assert [connection.laddr.ip for connection in listeners] == ["127.0.0.1"]
    origin = url.rsplit("/", 2)[0]
    with connect(url) as client:
        assert client.get("", headers={"Origin": origin}).status_code == 200
        change = {get_cell_id(client, "987"): {"value": "1"}}
        refused = [
            client.get(f"{origin}/"),
            client.get(f"{origin}/api/documents"),
            client.get(f"{url[:-2]}/api/documents"),
            client.get("api/documents", headers={"Host": "other.invalid"}),
            client.post("api/documents/0/decisions", json=change, headers={"Origin": "null"}),
        ]
        assert [response.status_code for response in refused] == [403] * 5
        paths = [
            "t.pdf",
            "api/documents/1",
            "api/documents/0/pages/2",
            "api/documents/0/pages/1/tables/0/exe",
        ]
        assert [client.get(path).status_code for path in paths] == [404] * 4
    assert not Path("t.decisions.csv").exists()


def test_invalid_change_is_refused_and_other_rows_and_columns_are_kept(start_server):
    write_table_pdf("t.pdf")
    _, url = start_server("t.pdf", "--decisions", "mine.csv")
    with connect(url) as client:
        first, second = get_cell_id(client, "987"), get_cell_id(client, "966")
        Path("mine.csv").write_text(f"id;decision;note\n{first};1;asked Ann\n{second};;later\n")
        content = Path("mine.csv").read_bytes()
        edit = {f"{first[:14]}table-1": {"edit": '{"action":"grid","box":[9,9,0,0]}'}}
        for change, status in (([], 400), ({"x": {"value": "1"}}, 422), (edit, 422)):
            assert client.post("api/documents/0/decisions", json=change).status_code == status
        assert Path("mine.csv").read_bytes() == content
        assert client.post("api/documents/0/decisions", json={second: {"value": "=2"}}).is_success
    rows = csv.DictReader(Path("mine.csv").read_text(encoding="utf-8-sig").splitlines())
    assert [(row["decision"], row["note"]) for row in rows] == [
        ("1", "asked Ann"),
        ("'=2", "later"),
    ]


def test_last_page_opens_before_the_others_are_read(start_server, tmp_path, monkeypatch):
    monkeypatch.setenv("FAKE_TRACE", str(tmp_path / "trace"))
    with create_pdf("long.pdf") as canvas:
        for _ in range(1000):
            draw_table(canvas, SALES)
            canvas.showPage()
    _, url = start_server("long.pdf")
    with connect(url) as client:
        page = client.get("api/documents/0/pages/1000").json()
    assert len(page["tables"][0]["cells"]) == 24
    pages_read = {line.split()[1] for line in Path("trace").read_text().splitlines()}
    assert len(pages_read) < 100


def test_changed_document_is_not_read_under_its_old_digest(start_server):
    write_table_pdf("t.pdf")
    _, url = start_server("t.pdf")
    with connect(url) as client:
        prefix = get_cell_id(client, "987")[:14]
        write_table_pdf("new.pdf", SALES[:4])
        Path("new.pdf").replace("t.pdf")
        edit = '{"action":"area","page":1,"box":[72,92,402,200]}'
        client.post("api/documents/0/decisions", json={f"{prefix}table-1": {"edit": edit}})
        assert "has changed" in client.get("api/documents/0/pages/1").json()["cause"]


def test_unusable_input_fails_before_the_server_starts(fakes):
    write_table_pdf("t.pdf")
    Path("t.decisions.csv").write_text("decision,id\n1,v2-0000000000-0123456789ab\n")
    for name, message in (("missing.pdf", "missing.pdf"), ("t.pdf", "another document")):
        outcome = CliRunner().invoke(main, ["review", name, "--no-open", "-e", "one,two,three"])
        assert outcome.exit_code != 0
        assert message in " ".join(outcome.stderr.split())
