"""Access control for the review server, which other programs and web pages must not reach."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LOOPBACK_ADDRESS = "127.0.0.1"
_RESPONSE_HEADERS = {
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


class AccessControl:
    """ASGI middleware that answers 403 unless the path starts with `token`.

    `Host` must name the loopback interface and `port`, which defeats DNS rebinding, and an `Origin`
    must be that same host.
    """

    def __init__(self, app: ASGIApp, token: str, port: int) -> None:
        self._app, self._token = app, token.encode()
        self._hosts = {f"{name}:{port}" for name in (LOOPBACK_ADDRESS, "localhost")}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        refusal = PlainTextResponse("Open the address that `pdfexorcist review` printed.", 403)
        await (self._app if self._is_allowed(scope) else refusal)(scope, receive, send_with_headers)

    def _is_allowed(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host, token = headers.get("host"), scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in self._hosts
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(errors="replace"), self._token)
        )
