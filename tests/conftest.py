import itertools
import os
from pathlib import Path

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


def _fail_skip_in_ci(report):
    """CI has every program and extra, so a skip there is a test that silently stopped running."""
    if os.environ.get("CI") == "true" and report.skipped and not hasattr(report, "wasxfail"):
        report.outcome = "failed"
        report.longrepr = f"A test may not be skipped in CI. {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def _private_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("PDFEXORCIST_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """`install(name="module:Plugin")` adds entry points as pip would, for subprocesses too."""
    numbers = itertools.count()

    def install(**targets):
        site = tmp_path_factory.mktemp("site")
        name = f"fake_plugins_{next(numbers)}"
        info = site / f"{name}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        points = "".join(f"{point} = {target}\n" for point, target in targets.items())
        (info / "entry_points.txt").write_text(f"[pdfexorcist.engines]\n{points}")
        monkeypatch.syspath_prepend(site)
        for directory in (site, Path(__file__).parent):
            monkeypatch.setenv("PYTHONPATH", str(directory), prepend=os.pathsep)

    return install


@pytest.fixture
def fakes(install):
    """Installs every engine of `fake_engines`. None is selected unless it is named."""
    import fake_engines

    install(**{name: f"fake_engines:{plugin}" for name, plugin in fake_engines.CLASSES.items()})
