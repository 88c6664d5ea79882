"""`pdfexorcist compare`."""

from typing import Any

import click

from pdfexorcist.cli.show import add_viewer_options, write_view


@click.command()
@add_viewer_options
def compare(**arguments: Any) -> None:
    """See each engine's reading of the page, side by side.

    Writes the same HTML file as `show`, opened on the engines.
    """
    write_view(compare=True, **arguments)
