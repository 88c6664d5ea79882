"""User-facing errors. Each has a cause, a fix and the command's exit code."""


class PdfexorcistError(Exception):
    """The base class of every error that the library raises deliberately."""

    exit_code = 1

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}".strip()


class UsageError(PdfexorcistError, ValueError):
    """An option, argument or recipe is invalid."""

    exit_code = 2


class InputError(PdfexorcistError):
    """A document cannot be opened or exceeds a limit."""


class TooFewEnginesError(PdfexorcistError):
    """Fewer engines can vote than must agree."""


class OutputError(PdfexorcistError):
    """A result cannot be written."""


class ReadError(PdfexorcistError):
    """Raised by an engine that cannot read a page. It loses its vote there."""


def describe_exception(error: BaseException) -> str:
    """Return the type and message of `error` on one line."""
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ")
