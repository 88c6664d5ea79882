"""Reading of user-edited text files."""

from pathlib import Path

from charset_normalizer import from_path

from pdfexorcist.model.errors import UsageError


def read_text_file(path: Path) -> str:
    """Decode `path` as UTF-8, UTF-16 or Windows-1252. Raises `UsageError` if that fails."""
    try:
        match = from_path(path, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best()
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.", "Check the path.") from error
    if match is None:
        raise UsageError(f"{path} is not a text file.", "Save it as UTF-8 text.")
    return str(match)
