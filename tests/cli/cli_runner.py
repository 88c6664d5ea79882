"""Running the command in this process, where workers stay warm between tests, or in its own."""

import logging
import sys
from pathlib import Path

from click.testing import CliRunner

from pdfexorcist.cli.group import main

COMMAND = Path(sys.executable).with_name("pdfexorcist")


def run_cli(*arguments):
    try:
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    finally:
        logging.getLogger("pdfexorcist").setLevel(logging.NOTSET)  # --debug sets it
