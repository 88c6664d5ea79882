"""Bytes, file objects, stdin and URLs as input. The server is on the loopback interface."""

import dataclasses
import inspect
import io
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import polars as pl
import pytest
from cli.cli_runner import run_cli
from click.testing import CliRunner
from pdfs import SALES, write_table_pdf

import pdfexorcist
from pdfexorcist import InputError, UsageError
from pdfexorcist.api import download
from pdfexorcist.cli import main
from pdfexorcist.model.options import Options

OPTIONS = {"engines": ["pdfium"], "min_agree": 1}
FLAGS = ("-e", "pdfium", "-k", "1")


@pytest.fixture
def content(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_table_pdf(tmp_path / "sales.pdf").read_bytes()


@pytest.fixture
def server(content, monkeypatch):
    """Has `url` and the list of `requests`. The first path segment selects the behaviour."""
    monkeypatch.setenv("no_proxy", "*")

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.requests.append(self.path)
            kind = self.path.split("/")[1]
            locations = {
                "moved": "/files/sales.pdf",
                "loop": "/loop",
                "other-host": f"http://localhost:{server.server_port}/files/sales.pdf",
            }
            self.send_response(302 if kind in locations else 404 if kind == "missing" else 200)
            if kind in locations:
                self.send_header("Location", locations[kind])
            if kind in ("declared", "truncated"):
                self.send_header("Content-Length", "100000")
            self.end_headers()
            with suppress(OSError):
                self.wfile.write(b"<html>Sign in</html>" if kind == "login" else content)
                while kind in ("drip", "stall") and not stopped.wait(0.05):
                    self.wfile.write(b" " * (kind == "drip"))

        def log_message(self, *_):
            pass

    stopped = threading.Event()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.requests = f"http://127.0.0.1:{server.server_port}", []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        stopped.set()
        server.shutdown()


def test_bytes_and_file_objects_give_the_cells_of_the_file(content):
    expected = pdfexorcist.extract("sales.pdf", **OPTIONS)
    written = io.BytesIO()
    written.write(content)
    with Path("sales.pdf").open("rb") as file:
        results = [pdfexorcist.read(s, **OPTIONS) for s in (content, written, file)]
    assert expected.height == 24
    assert all(result.cells.equals(expected) for result in results)
    assert [str(r.report.path) for r in results] == ["document.pdf", "document.pdf", "sales.pdf"]


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        (b"", InputError, "document.pdf is empty"),
        (b"not a document", InputError, "neither a PDF"),
        (io.StringIO("text"), UsageError, "binary mode"),
        (["a.pdf"], UsageError, "read_many"),
        (7, UsageError, "got int"),
    ],
)
def test_invalid_source_is_rejected(source, error, message):
    with pytest.raises(error, match=message):
        pdfexorcist.read(source, **OPTIONS)


def test_stdin(content):
    assert CliRunner().invoke(main, ["-", *FLAGS], input=content).exit_code == 0
    assert pl.read_csv("stdin.csv").columns == SALES[0]


def test_url_is_named_without_credentials(server):
    url = server.url.replace("//", "//user:sesame@") + "/files/q%201.pdf?id=7&token=sesame"
    result = run_cli(url, *FLAGS, "--layout", "long", "--resume", "--json")
    assert server.requests == ["/files/q%201.pdf?id=7&token=sesame"]
    (name,) = set(pl.read_csv("q 1.csv")["file"])
    assert name.startswith(f"{server.url}/files/q%201.pdf?id=7&token=REDACTED")
    assert json.loads(result.stdout)["files"][0]["file"] == name
    assert "sesame" not in result.output + Path(".pdfexorcist/journal.jsonl").read_text()


def test_urls_get_distinct_outputs_inside_the_output_directory(server):
    paths = ["/a/r.pdf", "/b/r.pdf", "/get?id=1", "/get?id=2", "/x/..%2F..%2Fup.pdf", "/missing"]
    result = run_cli("extract", *(server.url + path for path in paths), *FLAGS, "-o", "out/")
    assert result.exit_code == 1
    assert sorted(str(path) for path in Path().rglob("*.csv")) == [
        "out/_.._up.csv",
        "out/a/r.csv",
        "out/b/r.csv",
        "out/get.csv",
        "out/get~2.csv",
    ]


def test_url_in_inspect_and_on_an_executor(server):
    url = f"{server.url}/moved/sales.pdf"
    assert f"pdfexorcist extract {url}" in run_cli("inspect", url).stdout
    with ThreadPoolExecutor(1) as executor:
        (outcome,) = pdfexorcist.read_many(url, executor=executor, **OPTIONS)
    assert (outcome.url, outcome.result.report.source) == (url, url)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("missing", "HTTP 404 Not Found"),
        ("loop", "HTTP 302"),
        ("login", "web page"),
        ("truncated", "Cannot download"),
        ("other-host", "another server.*pass http://localhost"),
    ],
)
def test_failed_download_names_its_cause(server, path, message):
    with pytest.raises(InputError, match=message):
        pdfexorcist.read(f"{server.url}/{path}", **OPTIONS)
    assert set(server.requests) == {f"/{path}"}


@pytest.mark.parametrize("path", ["drip", "stall"])
def test_slow_download_times_out(server, path):
    with pytest.raises(InputError, match=r"0\.3 s"):
        pdfexorcist.read(f"{server.url}/{path}", download_timeout=0.3, **OPTIONS)


def test_size_limit_applies_to_every_source(server, content, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 100)
    for source in (f"{server.url}/declared", f"{server.url}/drip", io.BytesIO(content), content):
        with pytest.raises(InputError, match="over the limit"):
            pdfexorcist.read(source, **OPTIONS)


@pytest.mark.parametrize("name", ["read", "extract"])
def test_signature_has_every_option(name):
    parameters = inspect.signature(getattr(pdfexorcist, name)).parameters
    options = {field.name for field in dataclasses.fields(Options)}
    assert parameters.keys() - {"path", "executor", "progress", "unknown"} == options
