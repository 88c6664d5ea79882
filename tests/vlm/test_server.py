"""Settings from the environment, and requests to a server."""

from dataclasses import replace

import pytest
from chat_server import get_request_image, make_completion, run_chat_server
from PIL import Image

from pdfexorcist import ReadError
from pdfexorcist.vlm.asking import ask
from pdfexorcist.vlm.setup import Setup

IMAGE = Image.new("RGB", (30, 20), "white")


@pytest.fixture
def make_setup(monkeypatch):
    def make_setup(**variables):
        with monkeypatch.context() as patch:
            for key, value in variables.items():
                patch.setenv(f"PDFEXORCIST_DEMO_{key.upper()}", str(value))
            return Setup.from_environment("demo", model="lab/demo", max_tokens=50)

    return make_setup


def test_request_and_response(make_setup):
    with run_chat_server("<p>é</p>") as server:
        setup = make_setup(server=server.url + "/", api_key="sesame")
        assert ask(setup, IMAGE, "Read it.") == "<p>é</p>"
    [body] = server.bodies
    assert server.last_request == ("/v1/chat/completions", "Bearer sesame")
    assert body | {"model": "lab/demo", "temperature": 0, "max_tokens": 50} == body
    assert body["messages"][0]["content"][1] == {"type": "text", "text": "Read it."}
    assert get_request_image(body).tobytes() == IMAGE.tobytes()


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (make_completion("<table></table>", "length"), "cut off at 50 tokens"),
        (make_completion("<table></table>", "content_filter"), "incomplete answer"),
        (make_completion(None), "incomplete answer"),
        ((200, "<html>Sign in</html>"), "did not answer with a chat completion"),
        ((200, '{"choices": []}'), "did not answer with a chat completion"),
        ((401, "Wrong key: sesame"), r"answered 401: Wrong key: \*\*\*\. Check"),
        ((307, ""), "answered 307"),
    ],
)
def test_invalid_response_is_a_failed_read_and_is_not_retried(make_setup, answer, cause):
    with run_chat_server() as server, pytest.raises(ReadError, match=cause):
        server.response = answer
        ask(make_setup(server=server.url, api_key="sesame"), IMAGE, "")
    assert len(server.bodies) == 1


@pytest.mark.parametrize(
    ("models", "variables", "expected"),
    [
        (["other", "De-Mo"], {}, "De-Mo"),
        (["demo", "lab/demo"], {}, "lab/demo"),
        (["demo"], {"model": "mine"}, "mine"),
    ],
)
def test_model_name_comes_from_the_server(make_setup, models, variables, expected):
    with run_chat_server("text", models) as server:
        ask(make_setup(server=server.url, **variables), IMAGE, "")
    assert [body["model"] for body in server.bodies] == [expected]


def test_unrelated_model_is_not_chosen(make_setup):
    with run_chat_server("", ["llama"]) as server, pytest.raises(ReadError, match="serves llama"):
        ask(make_setup(server=server.url), IMAGE, "")
    assert not server.bodies


def test_rate_limits_and_server_errors_are_retried(make_setup):
    with run_chat_server("text") as server:
        server.failures = [429, 503]
        assert ask(make_setup(server=server.url), IMAGE, "") == "text"
        server.failures = [500] * 9
        with pytest.raises(ReadError, match="answered 500"):
            ask(make_setup(server=server.url), IMAGE, "")
    assert len(server.bodies) == 3 + 5


def test_download_is_pending_until_the_weights_are_complete(make_setup, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    root, states = tmp_path / "models--lab--demo", []
    for name in ("refs/main", "snapshots/abc/model.safetensors", "blobs/x.incomplete"):
        (root / name).parent.mkdir(parents=True)
        (root / name).write_text("abc")
        states.append(make_setup().describe_pending_download())
    assert states == ["lab/demo from Hugging Face", None, "lab/demo from Hugging Face"]
    assert make_setup(server="http://localhost/v1").describe_pending_download() is None


def test_stopped_server_is_reported(make_setup):
    with run_chat_server() as server:
        setup = make_setup(server=server.url)
    with pytest.raises(ReadError, match=r"cannot be reached.*PDFEXORCIST_DEMO_SERVER"):
        ask(setup, IMAGE, "")


def test_a_page_is_not_sent_through_a_proxy(make_setup, monkeypatch):
    with run_chat_server("direct") as server, run_chat_server("proxied") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert ask(make_setup(server=server.url), IMAGE, "") == "direct"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("server", "localhost:8000"),
        ("server", "http://localhost:port/v1"),
        ("server", "http://me:sesame@localhost/v1"),
        ("max_tokens", "0"),
        ("max_tokens", "many"),
    ],
)
def test_invalid_variable_is_reported_by_capability(make_setup, key, value):
    missing = make_setup(**{key: value}).capability().missing
    assert missing.startswith(f"PDFEXORCIST_DEMO_{key.upper()} is not")
    assert "sesame" not in missing


def test_cache_version_depends_on_every_setting(make_setup, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    revision = tmp_path / "models--lab--demo" / "refs" / "main"
    revision.parent.mkdir(parents=True)
    plain, directory = make_setup(), make_setup(model=revision.parent)
    others = make_setup(max_tokens=9), make_setup(device="cpu"), make_setup(server="http://a/v1")
    versions = [setup.capability().cache_version for setup in others]
    versions.append(plain.capability("another prompt").cache_version)
    for content in ("old", "newer"):
        revision.write_text(content)
        versions += [plain.capability().cache_version, directory.capability().cache_version]
    assert len(set(versions)) == len(versions)
    assert replace(plain, api_key="new").capability() == plain.capability()
