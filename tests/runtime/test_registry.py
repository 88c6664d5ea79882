import pytest

from pdfexorcist.runtime.registry import discover_engines

VALID_PLUGIN = """
from pdfexorcist import Capability, Reading, hookimpl

@hookimpl
def capability():
    return Capability(name="newcomer")

@hookimpl
def family():
    return "own"

@hookimpl
def read_page(request):
    return Reading()
"""


@pytest.fixture
def discover_plugin(install, tmp_path, monkeypatch):
    def discover_plugin(source):
        module = f"plugin_{tmp_path.name}"
        (tmp_path / f"{module}.py").write_text(source)
        monkeypatch.syspath_prepend(tmp_path)
        install(newcomer=module)
        return discover_engines()

    return discover_plugin


def test_installed_plugin_is_discovered(discover_plugin, capfd):
    registry = discover_plugin(
        f"import os; print('chatter'); os.write(2, b'chatter')\n{VALID_PLUGIN}"
    )
    (engine,) = (engine for engine in registry.engines if engine.name == "newcomer")
    assert (engine.family, engine.ready, engine.distribution) == ("own", True, "fake_plugins_0")
    assert capfd.readouterr() == ("", "")


def test_hanging_plugin_is_waited_for_once(discover_plugin, monkeypatch, tmp_path):
    monkeypatch.setattr("pdfexorcist.runtime.registry.LOAD_TIMEOUT_SECONDS", 3)
    tries = tmp_path / "tries"
    hang = f"print(file=open({str(tries)!r}, 'a'), flush=True); import time; time.sleep(600)"
    (broken,) = discover_plugin(VALID_PLUGIN.replace('return "own"', hang)).broken
    assert "timed out" in broken.cause
    assert discover_engines().broken == (broken,)
    assert tries.read_text() == "\n"


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import no_such_library", "no_such_library"),
        ("raise SystemExit(3)", "SystemExit"),
        ("import ctypes; ctypes.string_at(0)", "crashed (Segmentation fault"),
        (VALID_PLUGIN.replace('return "own"', "import os; os._exit(4)"), "exit code 4"),
        (VALID_PLUGIN.replace('"newcomer"', '"newcomer", missing=OSError()'), "missing is OSError"),
        (VALID_PLUGIN.replace('"newcomer"', '"PDFium"'), "taken by"),
        (VALID_PLUGIN.replace("read_page", "read_pgae"), "read_pgae"),
        (VALID_PLUGIN.replace("(request)", "(page)"), "page"),
        (VALID_PLUGIN.replace("@hookimpl\ndef family", "def family"), "does not implement family"),
        (VALID_PLUGIN.replace('Capability(name="newcomer")', "42"), "not a Capability"),
        (VALID_PLUGIN.replace('"own"', "7"), "not a name"),
        (VALID_PLUGIN.replace('"newcomer"', '"pdfium"'), "taken by pdfexorcist-engines-text"),
        (VALID_PLUGIN.replace('"newcomer"', '"../up"'), "letters, digits"),
        (VALID_PLUGIN.replace('"newcomer"', '"newcomer", api=99'), "API 99"),
    ],
    ids=range(14),
)
def test_broken_plugin_is_reported_and_others_load(discover_plugin, source, cause):
    others = discover_engines().engines
    registry = discover_plugin(source)
    (broken,) = registry.broken
    assert broken.name == "newcomer"
    assert cause in broken.cause
    assert registry.engines == others


def test_partly_installed_plugin_is_reported(tmp_path, monkeypatch):
    (info := tmp_path / "half-1.dist-info").mkdir()
    (info / "entry_points.txt").write_text("[pdfexorcist.engines]\nhalf = half_of_it\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert [plugin.name for plugin in discover_engines().broken] == ["half"]
