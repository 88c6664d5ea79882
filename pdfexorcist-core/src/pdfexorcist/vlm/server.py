"""A client for the OpenAI-compatible server that the user named."""

import base64
import io
import re
from functools import cache
from typing import TYPE_CHECKING, Any

import httpx
import stamina

from pdfexorcist.model.errors import ReadError, describe_exception
from pdfexorcist.vlm.setup import Setup, get_variable_name

if TYPE_CHECKING:
    from PIL.Image import Image

ATTEMPT_COUNT = 5
INITIAL_BACKOFF_SECONDS, MAX_BACKOFF_SECONDS = 1.0, 30.0
CONNECT_TIMEOUT_SECONDS = 20
"""The page's timeout limits the rest of a request."""
_MAX_DETAIL_LENGTH = 200


def request_completion(setup: Setup, image: Image, prompt: str) -> str:
    """Return the server's answer. Raises `ReadError` if the request fails or is incomplete."""
    png = io.BytesIO()
    image.save(png, "PNG")
    url = f"data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}"
    content = [{"type": "image_url", "image_url": {"url": url}}, {"type": "text", "text": prompt}]
    body = {
        "model": _resolve_model_name(setup) if setup.has_default_model else setup.model,
        "messages": [{"role": "user", "content": content}],
        "max_tokens": setup.max_tokens,
        "temperature": 0,
    }
    response = _send_request(setup, "POST", "chat/completions", body)
    if response.status_code != httpx.codes.OK:
        raise _make_error(setup, f"answered {response.status_code}", response.text)
    try:
        choice = response.json()["choices"][0]
        text, finish_reason = choice["message"]["content"], choice["finish_reason"]
    except ValueError, LookupError, TypeError:
        raise _make_error(setup, "did not answer with a chat completion") from None
    if finish_reason == "length":
        raise setup.make_truncation_error()
    if finish_reason != "stop" or not isinstance(text, str):
        raise _make_error(setup, f"gave an incomplete answer (finish_reason is {finish_reason!r})")
    return text


@cache
def _resolve_model_name(setup: Setup) -> str:
    """Return the name under which the server offers the engine's model.

    An unrelated model is never chosen, because two engines could then cast two votes for it.
    """
    try:
        models = _send_request(setup, "GET", "models").raise_for_status().json()["data"]
        names = [str(model["id"]) for model in models]
    except httpx.HTTPStatusError, ValueError, LookupError, TypeError:
        return setup.model
    if setup.model in names:
        return setup.model
    matches = [name for name in names if setup.engine in re.sub(r"[\W_]", "", name.lower())]
    if len(matches) != 1:
        cause = f"has {'several models' if matches else 'no model'} named like {setup.engine}"
        raise _make_error(setup, cause, f"it serves {', '.join(names) or 'none'}")
    return matches[0]


def _send_request(setup: Setup, method: str, path: str, body: Any = None) -> httpx.Response:
    """Retry on 429 and 5xx. No proxy or redirect is followed, so a page goes only to the server."""
    headers = {"Authorization": f"Bearer {setup.api_key}"} if setup.api_key else {}
    attempts = stamina.retry_context(
        on=_get_retry_delay,
        attempts=ATTEMPT_COUNT,
        timeout=None,
        wait_initial=INITIAL_BACKOFF_SECONDS,
        wait_max=MAX_BACKOFF_SECONDS,
    )
    # An explicit transport disables the proxy variables, and keeps those for certificates.
    timeout = httpx.Timeout(None, connect=CONNECT_TIMEOUT_SECONDS)
    try:
        with httpx.Client(transport=httpx.HTTPTransport(), timeout=timeout) as client:
            for attempt in attempts:
                with attempt:
                    url = f"{setup.server}/{path}"
                    response = client.request(method, url, json=body, headers=headers)
                    if response.is_server_error or response.status_code == 429:
                        response.raise_for_status()
    except httpx.HTTPStatusError as error:
        return error.response
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise _make_error(setup, "cannot be reached", describe_exception(error)) from None
    return response


def _get_retry_delay(error: BaseException) -> bool | float:
    """Return the seconds of `Retry-After`, True for exponential backoff, or False to give up."""
    if not isinstance(error, httpx.HTTPStatusError):
        return False
    seconds = error.response.headers.get("Retry-After", "")
    return min(float(seconds), MAX_BACKOFF_SECONDS) if seconds.isdecimal() else True


def _make_error(setup: Setup, cause: str, detail: str = "") -> ReadError:
    if setup.api_key:
        detail = detail.replace(setup.api_key, "***")
    detail = " ".join(detail.split())[:_MAX_DETAIL_LENGTH].rstrip(".")
    return ReadError(
        f"The server {setup.server} {cause}{': ' if detail else ''}{detail}.",
        f"Check {get_variable_name(setup.engine, 'server')}, _MODEL and _API_KEY.",
    )
