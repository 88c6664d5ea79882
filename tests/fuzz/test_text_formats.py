"""Mutated decisions files, recipes, model answers and content streams.

Each is parsed, or refused with its documented error. A longer run: --fuzz-factor 20
"""

import io
import json
import re
import tomllib
from pathlib import Path

import pikepdf
import pytest
from fuzz.mutations import JSON_VALUES, mutate_data, mutate_text

from pdfexorcist.model.errors import ReadError, UsageError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.table_edit import TableEdit
from pdfexorcist.pipeline.config.recipes.explain import explain_recipe
from pdfexorcist.pipeline.config.recipes.load import load_recipe
from pdfexorcist.pipeline.config.recipes.schema import SECTIONS
from pdfexorcist.results.review.csv_reader import read_rows
from pdfexorcist.results.review.file_format import encode_table_edit, parse_decisions
from pdfexorcist.vlm.html_tables import read_tables

DOCS = Path(__file__).parents[2] / "docs"
FRAGMENTS = [*"\"'\\,;\t\n\r\0[](){}<>=#*|-.9²٣é\ufeff ", "-1", "1e999", "nan", "inf", "9" * 30]
EDIT = TableEdit(
    action="grid", box=Box(9, 9, 99, 99), columns=(30,), rows=(20, 40), spans=((0, 0, 1, 2),)
)
DECISIONS = """id,status,value,decision
v2-ababababab-p1_720_920_1920_1100-00beef,unresolved,,"1,204"
v1-ababababab-0123456789ab,verified,7,(blank)
v2-ababababab-table-1,,,"{}"
"""
RECIPE_VALUES = [*JSON_VALUES[1:], "(", "a{99999999999}", "5-1", "1-", "²", "%Q", "\0", "a = b +",
                 "a.py:f", ["("], [1, "x"], [0, 0, 0, 0], {"x": 1}, {"1": "("}]  # fmt: skip
ANSWERS = [
    r'<div data-label="Table"><table><tr><th colspan="2" rowspan="1">A &amp; B</th></tr><tr>'
    r"<td>1<sup>2</sup></td><td><math>\frac{1}{2} \pm x^{3}_i</math> $\alpha^2$</td></tr></table>",
    "```markdown\n| A | **B** |\n|---|--:|\n| $\\text{x}^{2}$ | ~~1~~ <br> 2 |\n```",
]
MARKUP = ["<table>", "</table>", "<td>", "<tr>", "<![", "<!--", "&#", "$", "^{", r"\frac{", "**"]
CONTENT = r"""q 1 0 0 1 9 9 cm 0 0 9 9 re f /P <</MCID 0 /A (x)>> BDC BT /F1 10 Tf 12 TL
1 0 0 1 50 700 Tm (North \(1\) (a)\061) Tj 70 0 Td [(1,2) -20 <3034> -900 (x)] TJ % note (
T* 1 Tc 2 Tw 90 Tz 3 Ts (a b) ' 1 2 (c) " 0 -12.5 TD (end) Tj ET EMC Q"""


def classify_outcome(parse, error_type):
    try:
        parse()
    except error_type as error:
        assert error.cause
        return "refused"
    return "parsed"


def test_mutated_decisions_file(run_seeds, tmp_path):
    def check_file(rng):
        edit = encode_table_edit(EDIT)
        if is_edit_mutated := rng.random() < 0.4:
            edit = json.dumps(mutate_data(rng, json.loads(edit)))
        text = DECISIONS.format(edit.replace('"', '""'))
        text = text if is_edit_mutated else mutate_text(rng, text, FRAGMENTS)
        (path := tmp_path / "d.csv").write_bytes(text.encode(rng.choice(["utf-8", "utf-16"])))
        return classify_outcome(
            lambda: parse_decisions(read_rows(path), path, "ab" * 32), UsageError
        )

    assert set(run_seeds(check_file, 400)) == {"parsed", "refused"}


def format_toml(value):
    if isinstance(value, dict):
        return (
            "{" + ", ".join(f"{json.dumps(k)} = {format_toml(v)}" for k, v in value.items()) + "}"
        )
    return (
        f"[{', '.join(map(format_toml, value))}]" if isinstance(value, list) else json.dumps(value)
    )


def test_mutated_recipe(run_seeds, tmp_path):
    docs = "".join((DOCS / name).read_text() for name in ("recipes.md", "how-to.md"))
    recipes = re.findall(r"```toml title=.*?\n(.*?)```", docs, re.S)

    def check_recipe(rng):
        text = rng.choice(recipes)
        if rng.random() < 0.4:
            text = mutate_text(rng, text, FRAGMENTS)
        else:
            data = tomllib.loads(text)
            section = rng.choice([name for name in SECTIONS if SECTIONS[name]])
            table = data.setdefault(section, {})
            table = table[0] if isinstance(table, list) else table
            table[rng.choice(list(SECTIONS[section]))] = rng.choice(RECIPE_VALUES)
            data = mutate_data(rng, data, RECIPE_VALUES) if rng.random() < 0.3 else data
            text = "".join(f"{key} = {format_toml(value)}\n" for key, value in data.items())
        (path := tmp_path / "r.toml").write_text(text)
        return classify_outcome(lambda: explain_recipe(load_recipe(path)), UsageError)

    assert set(run_seeds(check_recipe, 400)) == {"parsed", "refused"}


def test_mutated_model_answer(run_seeds):
    def check_answer(rng):
        answer = mutate_text(rng, rng.choice(ANSWERS), FRAGMENTS + MARKUP)
        return classify_outcome(lambda: read_tables(answer), ReadError)

    assert set(run_seeds(check_answer, 300)) == {"parsed", "refused"}


def test_content_stream_splitter_fails_only_where_pdfminer_fails(run_seeds, monkeypatch):
    pdfplumber = pytest.importorskip("pdfplumber")
    text_module = pytest.importorskip("pdfexorcist_engines_text._pdfminer_text")

    def read_runs(content):
        with pikepdf.new() as pdf:
            page = pdf.add_blank_page().obj
            font = {"/Type": pikepdf.Name.Font, "/Subtype": pikepdf.Name.Type1}
            page.Resources = {"/Font": {"/F1": font | {"/BaseFont": pikepdf.Name.Courier}}}
            page.Contents = pdf.make_stream(content.encode())
            pdf.save(file := io.BytesIO())
        with pdfplumber.open(file) as document:
            return text_module.read_runs(
                document.rsrcmgr, document.pages[0].page_obj, (0, 792), [Box(-1e9, -1e9, 1e9, 1e9)]
            )

    def read_with_pdfminer_lexer(content):
        with monkeypatch.context() as patch:
            patch.delattr(text_module._TextInterpreter, "execute")
            return read_runs(content)

    def check_stream(rng):
        content = mutate_text(rng, CONTENT, [*FRAGMENTS, "/", " BI ", " ID ", " Do ", " Q ", "<<"])
        try:
            expected = read_with_pdfminer_lexer(content)
        except Exception:
            return None
        return read_runs(content) == expected

    assert read_runs(CONTENT) == read_with_pdfminer_lexer(CONTENT) != []
    outcomes = run_seeds(check_stream, 100)
    # The two lexers recover differently from missing and surplus operands.
    assert outcomes.count(True) > 3 * outcomes.count(False)
