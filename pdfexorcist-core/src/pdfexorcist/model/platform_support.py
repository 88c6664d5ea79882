"""The operating system check."""

import sys

from pdfexorcist.model.errors import PdfexorcistError


def check_platform() -> None:
    """Raise `PdfexorcistError` on Windows, which lacks the POSIX calls of the worker pool."""
    if sys.platform == "win32":
        raise PdfexorcistError(
            "pdfexorcist does not run on Windows; use WSL.",
            "Run `wsl --install`, then install pdfexorcist inside it.",
        )
