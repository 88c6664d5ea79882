"""Download of a document from an http(s) URL that the user passed."""

import re
import time
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote, urlsplit, urlunsplit

from pdfexorcist.document.limits import MAX_FILE_BYTES
from pdfexorcist.model.errors import InputError, UsageError

IDLE_TIMEOUT_SECONDS = 30
MAX_REDIRECTS = 10
_MAX_NAME_BYTES = 150
_SECRET_PARAMETER = re.compile(
    r"([^&=]*(?:token|key|sig|secret|password|credential|auth)[^&=]*=)([^&]+)", re.IGNORECASE
)
_SAVE_IT = "Check the URL, or save the document and pass the file."


def is_url(source: object) -> bool:
    return isinstance(source, str) and source.lower().startswith(("http://", "https://"))


def redact_url(url: str) -> str:
    """Return `url` without its user info and fragment, and with secret query values hashed.

    Raises:
        UsageError: `url` is malformed.
    """
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise UsageError(f"The URL is malformed: {error}.", _SAVE_IT) from None
    # The hash keeps URLs distinct that differ only in such a value.
    query = _SECRET_PARAMETER.sub(
        lambda match: f"{match[1]}REDACTED-{sha256(ascii(match[2]).encode()).hexdigest()[:6]}",
        parts.query,
    )
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, query, ""))


def convert_url_to_path(url: str) -> Path:
    """Return a relative path of the URL's host and path segments, safe to use as a file name."""
    parts = urlsplit(redact_url(url))
    segments = [
        re.sub(r"[/\\\x00-\x1f\x7f]", "_", unquote(segment)).lstrip(". ")
        for segment in (parts.netloc, *parts.path.split("/"))
    ]
    names = [
        s.encode(errors="replace")[-_MAX_NAME_BYTES:].decode(errors="ignore") for s in segments
    ]
    return Path(*filter(None, names[:-1]), names[-1] or "document.pdf")


def iter_download(url: str, timeout: float) -> Iterator[bytes]:
    """Yield the content of `url` in chunks. Redirects are followed on the same host only.

    Args:
        timeout: Seconds for the whole download.

    Raises:
        InputError: The request fails, times out, or declares more than `MAX_FILE_BYTES`.
    """
    import httpx

    name, deadline = redact_url(url), time.monotonic() + timeout
    timeout_fix = "Try again, or raise the limit with --download-timeout."
    try:
        with httpx.Client(timeout=min(timeout, IDLE_TIMEOUT_SECONDS)) as client:
            request = client.build_request("GET", url, headers={"User-Agent": "pdfexorcist"})
            response = client.send(request, stream=True)
            for _ in range(MAX_REDIRECTS):
                if (redirect := response.next_request) is None:
                    break
                response.close()
                old, new = response.url, redirect.url
                is_downgrade = old.scheme == "https" != new.scheme
                if (new.host, new.port) != (old.host, old.port) or is_downgrade:
                    cause = f"{name} redirects to another server, which was not contacted."
                    raise InputError(cause, f"To read it from there, pass {new}")
                response = client.send(redirect, stream=True)
            if not response.is_success:
                status = (
                    f"{response.status_code} {httpx.codes.get_reason_phrase(response.status_code)}"
                )
                raise InputError(f"{name} returned HTTP {status.strip()}.", _SAVE_IT)
            check_size(name, int(response.headers.get("Content-Length", 0)))
            for chunk in response.iter_bytes():
                if time.monotonic() > deadline:
                    raise InputError(f"{name} took over {timeout:g} s to download.", timeout_fix)
                yield chunk
    except httpx.TimeoutException:
        idle = min(timeout, IDLE_TIMEOUT_SECONDS)
        raise InputError(f"{name} timed out: no data arrived for {idle:g} s.", _SAVE_IT) from None
    except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
        reason = str(error).rstrip(".") or type(error).__name__
        raise InputError(f"Cannot download {name}: {reason}.", _SAVE_IT) from None


def check_size(name: str, byte_count: int) -> None:
    """Raise `InputError` if `byte_count` exceeds the file size limit."""
    if byte_count > MAX_FILE_BYTES:
        limit = f"{MAX_FILE_BYTES / 2**30:g} GB"
        raise InputError(f"{name} is over the limit of {limit}.", "Split it into parts.")
