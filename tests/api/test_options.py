import re
import sys
from pathlib import Path

import numpy as np
import pytest
from cli.cli_runner import run_cli

import pdfexorcist
from pdfexorcist import Box, PdfexorcistError, UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.pipeline.config.options import resolve_options


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"page": 1}, "no option page. Did you mean 'pages'"),
        ({"jobs": 0}, "jobs must be an integer from 1, got 0"),
        ({"jobs": True}, "jobs must be an integer"),
        ({"timeout": float("nan")}, "timeout must be a number above 0"),
        ({"ocr": "yes"}, "ocr must be true or false"),
        ({"password": b"sesame"}, r"password must be a string, got bytes\.$"),
        ({"match": "(a"}, "match: .* not a regular expression"),
        ({"match": "a{99999999999}"}, "match: .* not a regular expression"),
        ({"decimal": ";"}, "decimal must be one of"),
        ({"engines": 3}, "engines must be a list of names"),
        ({"area": (5, 5, 1, 9)}, "area must be .*x0 < x1"),
        ({"area": "1,2,3,4"}, "area must be"),
        ({"columns": [float("inf")]}, "columns must be"),
        ({"page_areas": {"x": (1, 2, 3, 4)}}, "1,3-5"),
        ({"tables": "0"}, "not a list of table numbers"),
        ({"fields": {"page": "x"}}, "built-in column"),
        ({"fields": {"a": "x"}, "date_formats": {"b": "%Y"}}, "not a field"),
        ({"fields": {"a": "x"}, "date_formats": {"a": "%d %b"}}, "no year"),
        ({"checks": ["x"]}, "must be callable"),
    ],
)
def test_invalid_option_is_rejected_before_reading(keywords, message):
    with pytest.raises(UsageError, match=message):
        pdfexorcist.read("absent.pdf", **keywords)


def test_numpy_values_iterators_and_single_values_are_accepted():
    pattern = re.compile("Q")
    options = resolve_options(
        Options(
            area=np.array([1, 2, 30, 40]),
            columns=(np.float32(x) for x in (20, 10)),
            engines=iter(["a,b", "c"]),
            header=pattern,
            timeout=np.float64(2),
            decisions=Path("d.csv"),
            table_settings=None,
        )
    )
    assert (options.area, options.columns) == ((Box(1, 2, 30, 40),), (10, 20))
    assert (options.engines, options.header) == (("a", "b", "c"), (pattern,))
    assert resolve_options(options) == options


def test_narrowest_page_range_selects_the_area():
    first, rest, third = (Box(0, top, 100, 200) for top in (1, 2, 3))
    options = resolve_options(Options(area=first, page_areas={"2-": rest, 3: third}))
    assert [options.get_areas(page) for page in (1, 2, 3, 4)] == [
        (first,),
        (rest,),
        (third,),
        (rest,),
    ]
    assert resolve_options(options) == options


def test_windows_is_told_to_use_wsl(monkeypatch):
    monkeypatch.setattr("pdfexorcist.model.platform_support.sys", type(sys)("sys"))
    monkeypatch.setattr("pdfexorcist.model.platform_support.sys.platform", "win32", raising=False)
    with pytest.raises(PdfexorcistError, match="use WSL"):
        _ = pdfexorcist.extract
    result = run_cli("extract", "report.pdf")
    assert (result.exit_code, "use WSL" in result.stderr) == (1, True)
