"""The command group, and the one place where errors become messages and exit codes."""

import atexit
import gc
import logging
import os
import signal
import sys
from importlib import import_module
from io import TextIOWrapper
from pathlib import Path
from typing import Any

import click

from pdfexorcist.cli.terminal import print_error
from pdfexorcist.model.faults import wrap_unexpected_error
from pdfexorcist.model.platform_support import check_platform

COMMANDS = ("extract", "inspect", "show", "compare", "review", "recipe", "engines", "cache")
INTERRUPTED_EXIT_CODE = 130


def _set_debug(context: click.Context, _: click.Parameter, value: bool) -> None:
    if value:
        context.meta["debug"] = True
        logging.basicConfig(format="%(name)s: %(message)s")
        logging.getLogger("pdfexorcist").setLevel(logging.DEBUG)


_DEBUG_OPTION = click.Option(
    ["--debug"],
    is_flag=True,
    expose_value=False,
    callback=_set_debug,
    help="Show the traceback of an error.",
)


def _add_debug_option(command: click.Command) -> None:
    if _DEBUG_OPTION not in command.params:
        command.params.append(_DEBUG_OPTION)
    for child in getattr(command, "commands", {}).values():
        _add_debug_option(child)


def _starts_extract_arguments(argument: str) -> bool:
    """Return whether `argument` is an input or an option, and not a misspelt command."""
    if argument.startswith("-"):
        return argument not in ("-h", "--help", "--version")
    return "." in argument or "/" in argument or Path(argument).exists()


class LazyGroup(click.Group):
    """Imports the command `name` from `pdfexorcist.cli.name` on demand. Default: `extract`."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"pdfexorcist.cli.{cmd_name}"), cmd_name)
        _add_debug_option(command)
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = next((argument for argument in args if argument != "--debug"), None)
        if first is not None and first not in COMMANDS and _starts_extract_arguments(first):
            args = ["extract", *args]
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            check_platform()
            return super().invoke(ctx)
        except click.ClickException, click.exceptions.Exit, click.Abort, BrokenPipeError:
            raise
        except KeyboardInterrupt as interrupt:
            print_error("Interrupted.", *getattr(interrupt, "__notes__", ()))
            ctx.exit(INTERRUPTED_EXIT_CODE)
        except Exception as caught:
            if ctx.meta.get("debug"):
                raise
            error = wrap_unexpected_error(caught)
            print_error(error.cause, error.fix)
            ctx.exit(error.exit_code)
        finally:
            signal.signal(signal.SIGTERM, previous)


@click.group(
    "pdfexorcist",
    cls=LazyGroup,
    commands=dict.fromkeys(COMMANDS),  # click suggests these names for a mistyped one
    params=[_DEBUG_OPTION],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="pdfexorcist-core", prog_name="pdfexorcist")
def main() -> None:
    """Get tables out of PDFs, scans and photos, and know which cells can be trusted.

    \b
    pdfexorcist report.pdf         write its tables as CSV; short for `extract`
    pdfexorcist show report.pdf    see what was read, on the page
    pdfexorcist review report.pdf  correct cells and table structure in the browser
    """
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # On a short run, BLAS threads and cyclic garbage collection cost more than a page.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
