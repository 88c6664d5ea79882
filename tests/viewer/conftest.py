import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

EXPECT_TIMEOUT_MS = 30_000


@pytest.fixture(autouse=True)
def _use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def playwright():
    expect.set_options(timeout=EXPECT_TIMEOUT_MS)
    with sync_playwright() as instance:
        yield instance


@pytest.fixture(scope="module")
def browser(playwright):
    if not (path := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not on the PATH")
    return playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A tab that fails the test on a script error or a blocked resource."""
    permissions = ["clipboard-read", "clipboard-write"]
    context = browser.new_context(viewport={"width": 1280, "height": 720}, permissions=permissions)
    tab, errors = context.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on(
        "console", lambda message: "Failed to load" in message.text or errors.append(message.text)
    )
    yield tab
    context.close()
    assert not errors


@pytest.fixture
def start_server(fakes):
    """Returns a function that starts `pdfexorcist review` on loopback: (process, URL)."""
    processes = []

    def start_server(*arguments, engines=("one", "two", "three")):
        script = "from pdfexorcist.cli.group import main; main()"
        options = ["--no-open", "-j", "1", "-e", ",".join(engines)]
        command = [sys.executable, "-c", script, "review", *arguments, *options]
        process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        processes.append(process)
        url = process.stdout.readline().strip()
        assert url.startswith("http://127.0.0.1:"), process.stderr.read()
        return process, url

    yield start_server
    for process in processes:
        process.terminate()
        assert "Traceback" not in process.communicate(timeout=60)[1]
