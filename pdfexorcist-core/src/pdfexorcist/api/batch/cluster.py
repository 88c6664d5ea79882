"""Reading on a Dask cluster."""

import asyncio
import logging
import warnings
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Executor, Future
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from pdfexorcist.api.batch.inputs import InputDocument
from pdfexorcist.api.batch.reading import Outcome, read_on_executor
from pdfexorcist.model.errors import PdfexorcistError, UsageError
from pdfexorcist.model.install_hints import format_install_hint
from pdfexorcist.model.options import Options

WORKER_TIMEOUT_SECONDS = 30


def read_on_cluster(
    address: str, documents: Iterable[InputDocument], options: Options
) -> Generator[Outcome]:
    with _connect_client(address) as client:
        try:
            client.wait_for_workers(1, timeout=WORKER_TIMEOUT_SECONDS)
        except TimeoutError as error:
            raise PdfexorcistError(
                f"The Dask scheduler at {address} has no workers.",
                f"Start some with: dask worker {address}",
            ) from error
        max_pending = 2 * sum(client.nthreads().values())
        outcomes = read_on_executor(_ClusterExecutor(client), documents, options, max_pending)
        with closing(outcomes):
            # Without a scheduler every task fails, which is not the fault of its document.
            for outcome in outcomes:
                if outcome.error and not _is_scheduler_reachable(client):
                    raise PdfexorcistError(
                        f"The Dask scheduler at {address} stopped answering.",
                        "Start it again, and add --resume to continue from here.",
                    )
                yield outcome


@dataclass
class _ClusterExecutor(Executor):
    """Dask's own executor leaves a task pending forever if its result cannot be fetched."""

    client: Any

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        task = self.client.submit(fn, *args, pure=False, **kwargs)

        async def fetch_result() -> Any:
            return await task

        return asyncio.run_coroutine_threadsafe(fetch_result(), self.client.loop.asyncio_loop)


def _is_scheduler_reachable(client: Any) -> bool:
    """A task can fail before the client's status shows that the scheduler is lost."""
    try:
        return client.status == "running" and client.nthreads() is not None
    except OSError:
        return False


def _connect_client(address: str) -> Any:
    try:
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port
    except ImportError as error:
        raise PdfexorcistError(
            "--scheduler needs Dask, which is not installed.",
            format_install_hint("dask"),
        ) from error
    # Dask sets a level on these children, so they do not inherit their parents'.
    children = ("distributed.client", "tornado.application")
    for logger_name in ("distributed", "concurrent.futures", "tornado", *children):
        logging.getLogger(logger_name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # a document's bytes
    fix = "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
    try:
        get_address_host_port(address)
    except ValueError as error:
        raise UsageError(f"{address!r} is not a scheduler's address.", fix) from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except OSError as error:
        raise PdfexorcistError(f"No Dask scheduler answers at {address}.", fix) from error
