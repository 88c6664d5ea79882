import pytest
from click.testing import CliRunner

from pdfexorcist.cli.group import main
from pdfexorcist.model.errors import UsageError
from pdfexorcist.pipeline.config.recipes.load import load_recipe
from pdfexorcist.pipeline.config.recipes.normalizers import NORMALIZERS


@pytest.fixture
def recipe(tmp_path):
    directory = tmp_path / "recipes"
    directory.mkdir()
    (tmp_path / "outside.py").write_text("def parse(pages): ...")
    (directory / "link.py").symlink_to(tmp_path / "outside.py")
    (directory / "mine.py").write_text(
        f"open({str(tmp_path / 'ran')!r}, 'w')\ndef parse(pages): ..."
    )
    return directory / "r.toml"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[engine]", "engine: no such section. Did you mean 'engines'"),
        ("[engines]\nmin_agre = 3", "engines.min_agre: no such key. Did you mean 'min_agree'"),
        ("[pages]\nocr = true", r"pages.ocr: .* belongs under \[engines\]"),
        ("ocr = true", r"belongs under \[engines\]"),
        ("[engines]\nmin_agree = true", "engines.min_agree: must be an integer"),
        ("[engines]\nuse = ['pdfium', 'pymupfd']", "engines.use: .* Did you mean 'pymupdf'"),
        ("[output]\nformat = 'xslx'", "output.format: .* Did you mean 'xlsx'"),
        ("[pages]\nstart = 'Table (3'", "pages.start: .* not a regular expression"),
        ("[pages]\nselect = '3-1'", "pages.select: "),
        ("[tables]\narea = [90, 0, 10, 50]", "tables.area: must be"),
        ("[tables]\nnames = ['a', 'a']", "tables.names: .* twice"),
        ("[checks]\nrule = 'A = B'", "double brackets"),
        ("[[checks]]\nrule = 'A = B'\n[[checks]]\nrule = 'A + B'", r"checks\[2\].rule: "),
        ("[[checks]]\nrule = 'A = B'\ncolumn = 'lable'", "column: .* Did you mean 'label'"),
        ("[[checks]]\nrule = 'A = B'\nwhere = 'lable == 1'", "where: .* Did you mean 'label'"),
        ("[[checks]]\nrule = 'A = B'\nwhere = 'open(\"x\")'", r"checks\[1\].where: "),
        ("[[checks]]\ncolumn = 'label'", "either a rule or a function"),
        ("[parser]\ntype = 'custom'", "parser.function: "),
        ("[parser]\nfunction = 'mine.py:prase'", "Did you mean 'parse'"),
        ("[parser]\nfunction = '../outside.py:parse'", "outside the recipe's directory"),
        ("[parser]\nfunction = 'link.py:parse'", "outside the recipe's directory"),
        ("[parser]\nfunction = 'os:system'", "names no function"),
        ("[parser]\ntype = 'rows'\n[tables]\nheader = ['A']", "tables.header: only the grid"),
        ("[tables]\ndecimal = ','\n[normalize]\nremove_commas = true", "decimal mark"),
        ("version = 2", "Upgrade"),
        ("[pages\n", "not valid TOML.*line 1"),
        pytest.param("a = " + "[" * 3000, "not valid TOML", id="deeply-nested"),
    ],
)
def test_validation_error_names_its_key(recipe, text, message):
    recipe.write_text(text)
    outcome = CliRunner().invoke(main, ["recipe", "check", str(recipe)])
    assert outcome.exit_code == 2
    with pytest.raises(UsageError, match=message):
        raise UsageError(outcome.stderr)


def test_all_validation_errors_are_listed(recipe):
    recipe.write_text("[pages]\nselct = 1\n[output]\nlayout = 3")
    with pytest.raises(UsageError, match=r"2 errors:\n  pages.selct: .*\n  output.layout: "):
        load_recipe(recipe)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_recipe_loads_in_common_encodings_and_letter_cases(recipe, encoding):
    text = '[Tables]\r\nHeader\xa0= "Année"\r\n[output]\r\nformat = "XLSX"\r\n'
    recipe.write_bytes(text.encode(encoding))
    assert load_recipe(recipe).data == {
        "tables": {"header": ["Année"]},
        "output": {"format": "xlsx"},
    }


def test_check_and_show_run_no_code(recipe, tmp_path):
    recipe.write_text("[parser]\nfunction = 'mine.py:parse'\n[pages]\nstart = 'Annex'")
    assert CliRunner().invoke(main, ["recipe", "check", str(recipe)]).exit_code == 0
    shown = CliRunner().invoke(main, ["recipe", "show", str(recipe)]).stdout
    assert 'Start at the first page that matches "Annex".' in shown
    assert "runs Python, with your permissions: mine.py:parse" in shown
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("step", "before", "after"),
    [
        ("remove_commas", "(1,204,500.5)", "(1204500.5)"),
        ("remove_commas", "12,34,567", "1234567"),
        ("remove_commas", "987,00", "987,00"),
        ("remove_commas", "0,125", "0,125"),
        ("remove_commas", "1.204,500", "1.204,500"),
        ("remove_commas", "Smith, J.", "Smith, J."),
        ("remove_footnote_marks", "24.91²", "24.91"),
        ("remove_footnote_marks", "Kerala¹,² ", "Kerala"),
        ("remove_footnote_marks", "17 **", "17"),
        ("remove_footnote_marks", "*", "*"),
        ("remove_footnote_marks", "km²", "km²"),
        ("remove_footnote_marks", "3×10⁴", "3×10⁴"),
        ("remove_footnote_marks", "3×10⁻¹²", "3×10⁻¹²"),
        ("raised_dots", "29·941", "29.941"),
        ("raised_dots", "·05", ".05"),
        ("minus_signs", "− 4", "-4"),
        ("minus_signs", "2019–2020", "2019–2020"),
        ("minus_signs", "–", "–"),
    ],
)
def test_normalizers(step, before, after):
    assert NORMALIZERS[step](before.strip()) == after
