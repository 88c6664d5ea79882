"""The HTTP interface of `pdfexorcist review`. Documents are addressed by index, never by path."""

import json
import secrets
import socket
from collections.abc import Awaitable, Callable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from pathlib import Path

import msgspec
import uvicorn
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Mount, Route

from pdfexorcist.api.review import exports, queries
from pdfexorcist.api.review.access import LOOPBACK_ADDRESS, AccessControl
from pdfexorcist.api.review.decisions_file import Record
from pdfexorcist.api.review.document import ReviewDocument
from pdfexorcist.api.review.workspace import Workspace, open_workspace
from pdfexorcist.model.errors import PdfexorcistError, UsageError
from pdfexorcist.model.options import Options
from pdfexorcist.model.output_formats import FORMATS
from pdfexorcist.output.viewer.html import render_server_html

TOKEN_BYTES = 24
MAX_REQUEST_BYTES = 16 * 2**20
SHUTDOWN_TIMEOUT_SECONDS = 2


def serve_review(
    decision_paths: Mapping[Path, Path],
    options: Options,
    port: int,
    on_ready: Callable[[str], None],
) -> None:
    """Serve the documents that are the keys of `decision_paths` until the process is interrupted.

    `port` 0 selects a free port. `on_ready` receives the URL, which contains the access token.
    Raises `UsageError` if the port is not available, and what `open_workspace` raises.
    """
    with _listen(port) as listener, open_workspace(decision_paths, options) as workspace:
        token, port = secrets.token_urlsafe(TOKEN_BYTES), listener.getsockname()[1]
        config = uvicorn.Config(
            AccessControl(_Endpoints(workspace, options).build_application(token), token, port),
            lifespan="off",
            ws="none",
            log_level="error",
            proxy_headers=False,
            timeout_graceful_shutdown=SHUTDOWN_TIMEOUT_SECONDS,
        )
        on_ready(f"http://{LOOPBACK_ADDRESS}:{port}/{token}/")
        uvicorn.Server(config).run([listener])


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK_ADDRESS, port))
    except OSError as error:
        cause = f"Cannot listen on port {port}: {error.strerror}."
        raise UsageError(cause, "Choose another --port, or leave it out.") from error


def _respond_with_json(content: object, status_code: int = 200) -> Response:
    # ASCII output can hold the lone surrogates of a file name that is not valid UTF-8.
    return Response(
        json.dumps(content, separators=(",", ":")), status_code, None, "application/json"
    )


def _respond_with_error(_: Request, error: Exception) -> Response:
    if isinstance(error, PdfexorcistError):
        return _respond_with_json({"cause": error.cause, "fix": error.fix}, 422)
    if isinstance(error, CancelledError):
        return _respond_with_json({"cause": "The server is stopping."}, 503)
    return _respond_with_json({"cause": f"The request is invalid: {error}."}, 400)


class _Endpoints:
    def __init__(self, workspace: Workspace, options: Options) -> None:
        self._workspace, self._options = workspace, options

    def build_application(self, token: str) -> Starlette:
        document = "/api/documents/{index:int}"
        page = f"{document}/pages/{{page:int}}"
        readers: dict[str, Callable[[Request], Response | Awaitable[Response]]] = {
            "/": lambda _: HTMLResponse(render_server_html(list(FORMATS))),
            "/api/version": lambda _: _respond_with_json(self._workspace.version),
            "/api/documents": lambda _: _respond_with_json(
                queries.describe_workspace(self._workspace)
            ),
            "/api/search": self.search_cells,
            document: self.get_document,
            f"{document}/recipe": self.get_recipe,
            page: self.get_page,
            f"{page}/image": self.get_image,
            f"{page}/tables/{{table:int}}/{{format}}": self.get_table,
        }
        routes = [Route(path, endpoint) for path, endpoint in readers.items()]
        routes.append(Route(f"{document}/decisions", self.save_changes, methods=["POST"]))
        errors = PdfexorcistError, CancelledError, msgspec.DecodeError
        return Starlette(
            routes=[Mount(f"/{token}", routes=routes)],
            exception_handlers=dict.fromkeys(errors, _respond_with_error),
        )

    def search_cells(self, request: Request) -> Response:
        query = request.query_params.get("query", "")
        return _respond_with_json(queries.search_cells(self._workspace, query))

    def get_document(self, request: Request) -> Response:
        with self._use_document(request) as document:
            return _respond_with_json(queries.describe_document(document))

    def get_page(self, request: Request) -> Response:
        with self._use_document(request) as document:
            return _respond_with_json(queries.describe_page(document, request.path_params["page"]))

    def get_image(self, request: Request) -> Response:
        with self._use_document(request) as document:
            image = document.get_image(request.path_params["page"])
        if image is None:
            raise HTTPException(404)
        return Response(image.content, media_type=image.media_type)

    def get_table(self, request: Request) -> Response:
        page, index, output_format = (request.path_params[n] for n in ("page", "table", "format"))
        if output_format not in (*FORMATS, exports.CLIPBOARD_FORMAT):
            raise HTTPException(404)
        with self._use_document(request) as document:
            content = exports.export_table(document, page, index, output_format)
        return Response(content, media_type="application/octet-stream")

    def get_recipe(self, request: Request) -> Response:
        with self._use_document(request) as document:
            content = exports.export_recipe(document, self._options.recipe)
        return Response(content, media_type="application/toml")

    async def save_changes(self, request: Request) -> Response:
        if int(request.headers.get("content-length", MAX_REQUEST_BYTES + 1)) > MAX_REQUEST_BYTES:
            raise HTTPException(413)
        changes = msgspec.json.decode(await request.body(), type=dict[str, Record | None])

        def save() -> None:
            with self._use_document(request) as document:
                document.save_changes(changes)

        await run_in_threadpool(save)
        return Response(status_code=204)

    @contextmanager
    def _use_document(self, request: Request) -> Iterator[ReviewDocument]:
        index, page = request.path_params["index"], request.path_params.get("page")
        if index >= len(self._workspace.entries):
            raise HTTPException(404)
        with self._workspace.use_document(index) as document:
            if page is not None and page not in document.job.pages:
                raise HTTPException(404)
            yield document
