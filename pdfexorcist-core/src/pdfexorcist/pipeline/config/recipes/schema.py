"""The keys of a recipe: the type of each, and its description for `recipe show`."""

from dataclasses import replace
from typing import NamedTuple

from pdfexorcist.model.errors import UsageError
from pdfexorcist.model.output_formats import FORMATS, LAYOUTS
from pdfexorcist.pipeline.config import value_types as types
from pdfexorcist.pipeline.config.value_types import ValueType, define_choice, define_per_page
from pdfexorcist.results.checks.equation import parse_equation
from pdfexorcist.results.checks.where import parse_where

VERSION = 1


class RecipeKey(NamedTuple):
    value_type: ValueType
    description: str
    """A sentence with `{}` for the value."""


def _check_unique(names: list[str]) -> None:
    if repeated := [name for name in names if names.count(name) > 1]:
        raise UsageError(f"it has {repeated[0]!r} twice.", "Give each column its own name.")


FUNCTION = ValueType(str, '"file.py:name"')
NAMES = replace(types.TEXT_LIST, check_content=_check_unique)
PAGE_AREAS = define_per_page(types.AREAS, '{ "2-" = [50, 40, 560, 700] }')
_PAGE_COLUMNS = define_per_page(types.POSITIONS, '{ "2-" = [120, 300] }')
_STRATEGY = define_choice("lines", "lines_strict", "text", "explicit")
_PARSER_TYPE = define_choice("grid", "rows", "columns", "custom")

MAPPING_SECTIONS = {
    "fields": RecipeKey(types.FIELDS, 'Add the column "{}" from the page text that matches {}.'),
    "date_formats": RecipeKey(types.DATE_FORMATS, 'Convert "{}" to a date with the format {}.'),
}
"""Sections whose keys are names that the user chooses. `{}` is the name, then the value."""

SECTIONS: dict[str, dict[str, RecipeKey]] = {
    "pages": {
        "select": RecipeKey(types.PAGES, "Read pages {}."),
        "start": RecipeKey(types.PATTERN, "Start at the first page that matches {}."),
        "stop": RecipeKey(types.PATTERN, "Stop after the next page that matches {}."),
        "match": RecipeKey(types.PATTERN, "Keep only the pages that match {}."),
    },
    "engines": {
        "use": RecipeKey(types.TEXT_LIST, "Let {} vote."),
        "ocr": RecipeKey(types.FLAG, "Add the OCR engines."),
        "lang": RecipeKey(types.TEXT_LIST, "Set the OCR languages to {}."),
        "min_agree": RecipeKey(types.COUNT, "Verify a value when {} engines agree."),
        "min_unopposed": RecipeKey(
            types.COUNT, "Also verify a value with {} votes and no dissent."
        ),
        "families": RecipeKey(types.FAMILIES, "Give one vote to each family: {}."),
    },
    "tables": {
        "area": RecipeKey(types.AREAS, "Use {} as the table's box."),
        "columns": RecipeKey(types.POSITIONS, "Separate the columns at x = {}."),
        "page_areas": RecipeKey(PAGE_AREAS, "Use these boxes, by page: {}."),
        "page_columns": RecipeKey(_PAGE_COLUMNS, "Use these column separators, by page: {}."),
        "strategy": RecipeKey(_STRATEGY, "Find rows and columns by pdfplumber's {} strategy."),
        "vertical_strategy": RecipeKey(_STRATEGY, "Find columns by pdfplumber's {} strategy."),
        "horizontal_strategy": RecipeKey(_STRATEGY, "Find rows by pdfplumber's {} strategy."),
        "settings": RecipeKey(types.SETTINGS, "Pass pdfplumber the settings {}."),
        "merge_split_tokens": RecipeKey(types.FLAG, "Merge words that a column separator splits."),
        "edits": RecipeKey(types.TABLE_EDITS, "Apply the table edits {}."),
        "select": RecipeKey(types.TABLE_NUMBERS, "Keep tables {}."),
        "caption": RecipeKey(types.PATTERN, "Keep the tables whose caption matches {}, or fail."),
        "header": RecipeKey(types.HEADER, "Keep the tables with the headers {} in order, or fail."),
        "names": RecipeKey(NAMES, "Name the columns {}. Fail if the column count differs."),
        "decimal": RecipeKey(types.DECIMAL_MARK, "Read {} as the decimal mark."),
    },
    "normalize": {
        "remove_footnote_marks": RecipeKey(types.FLAG, "Remove footnote marks: 24.91² is 24.91."),
        "raised_dots": RecipeKey(types.FLAG, "Replace raised decimal dots: 3·5 is 3.5."),
        "minus_signs": RecipeKey(types.FLAG, "Write minus signs as hyphens: −4 is -4."),
        "remove_commas": RecipeKey(types.FLAG, "Remove thousands commas: 1,204 is 1204."),
        "function": RecipeKey(FUNCTION, "Pass each reading through the Python function {}."),
    },
    "parser": {
        "type": RecipeKey(_PARSER_TYPE, "Use the {} parser."),
        "min_values": RecipeKey(types.COUNT, "Skip the lines with fewer than {} values."),
        "function": RecipeKey(FUNCTION, "Parse each engine's lines with the Python function {}."),
        "key": RecipeKey(types.TEXT_LIST, "Identify the values by {}."),
    },
    "checks": {
        "rule": RecipeKey(replace(types.TEXT, check_content=parse_equation), "Check that {}."),
        "function": RecipeKey(FUNCTION, "Check the cells with the Python function {}."),
        "name": RecipeKey(types.TEXT, "Name the check {}."),
        "column": RecipeKey(types.TEXT, "Look up the rule's names in {}."),
        "by": RecipeKey(types.TEXT_LIST, "Compute one sum for each {}."),
        "where": RecipeKey(replace(types.TEXT, check_content=parse_where), "Use cells where {}."),
        "tolerance": RecipeKey(types.AMOUNT, "Allow a difference of {} times the total."),
        "abs_tolerance": RecipeKey(types.AMOUNT, "Allow a difference of {}."),
    },
    "output": {
        "layout": RecipeKey(define_choice(*LAYOUTS), "Write the {} layout."),
        "format": RecipeKey(define_choice(*FORMATS), "Write {} files."),
        "numbers": RecipeKey(types.FLAG, "Write plain numbers: (1,234) is -1234."),
        "fill_spans": RecipeKey(types.FLAG, "Repeat a merged value in each cell that it covers."),
        "bom": RecipeKey(types.FLAG, "Start CSV files with a byte order mark."),
    },
}
