"""Writing a result to standard output."""

import codecs
import re
from typing import TextIO

from pdfexorcist.model.errors import UsageError
from pdfexorcist.output.writers.formats import render_result
from pdfexorcist.output.writers.output_options import OutputOptions
from pdfexorcist.results.result import Result
from pdfexorcist.runtime.atomic_write import translate_write_errors

# UTF-8 control characters other than tab and line feed, which a terminal would interpret.
_CONTROL_CHARACTER = re.compile(rb"[\x00-\x08\x0b-\x1f\x7f]|\xc2[\x80-\x9f]")


def write_stream(stream: TextIO, result: Result, options: OutputOptions) -> None:
    """Write `result` to `stream`, with an empty line between CSV tables.

    Raises:
        UsageError: Several tables would need several parquet files.
    """
    files = list(render_result(result, options).values())
    if options.format == "parquet" and len(files) > 1:
        raise UsageError(
            f"{len(files)} tables do not fit in one parquet stream.",
            "Add --layout long, stacked or cells, or give -o a file name.",
        )
    content = b"\n".join([*files[:1], *(file.removeprefix(codecs.BOM_UTF8) for file in files[1:])])
    if stream.isatty():
        content = _CONTROL_CHARACTER.sub("\N{REPLACEMENT CHARACTER}".encode(), content)
    with translate_write_errors("to stdout"):
        stream.buffer.write(content)
        stream.buffer.flush()
