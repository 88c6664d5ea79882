"""Conversion of unexpected exceptions to user-facing errors."""

from pdfexorcist.model.errors import PdfexorcistError, describe_exception


def wrap_unexpected_error(error: Exception) -> PdfexorcistError:
    """Return `error` if it is a `PdfexorcistError`, and else one that it caused."""
    if isinstance(error, PdfexorcistError):
        return error
    wrapped = PdfexorcistError(
        f"Unexpected {describe_exception(error)}",
        "Run again with --debug for the traceback, and report it unless your own code raised it.",
    )
    wrapped.__cause__ = error
    return wrapped
