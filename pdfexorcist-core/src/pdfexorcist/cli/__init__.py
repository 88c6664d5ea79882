"""The `pdfexorcist` command. One module a subcommand; each parses, calls the library and prints."""

from pdfexorcist.cli.group import main

__all__ = ["main"]
