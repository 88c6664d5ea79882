"""The last stage of a run: the user's fields, table selection and checks."""

from dataclasses import replace

from pdfexorcist.model.options import Options
from pdfexorcist.results.checks.runner import run_checks
from pdfexorcist.results.fields import add_fields
from pdfexorcist.results.result import Result
from pdfexorcist.results.selection import select_tables


def postprocess_result(result: Result, options: Options) -> Result:
    result = select_tables(result, options)
    if any(problem.kind == "no-table-matches" for problem in result.report.problems):
        return result
    result = add_fields(result, options)
    cells, problems = run_checks(result.cells, options.checks)
    report = replace(result.report, problems=(*result.report.problems, *problems))
    return replace(result, cells=cells, report=report)
