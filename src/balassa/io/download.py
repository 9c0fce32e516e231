"""Downloads an http(s) URL to a file, with retries and resumption.

The exceptions of requests quote the whole URL, so none is shown or chained to a `RefusedError`.
"""

import json
import re
import ssl
import time
from email.message import Message
from http import HTTPStatus
from http.client import responses
from pathlib import Path, PurePosixPath
from typing import Any, cast
from urllib.parse import unquote, unquote_to_bytes, urlsplit

import requests
import truststore
import urllib3
from requests.adapters import HTTPAdapter

from balassa.core.errors import RefusedError
from balassa.core.progress import track_progress
from balassa.core.version import __version__
from balassa.io.urls import (
    REDACTED,
    is_redacted,
    redact_file_name,
    redact_text,
    redact_url,
    split_login,
)

MAX_BYTES = 100 * 10**9
TIMEOUT_SECONDS = 60.0
BACKOFF_SECONDS = 1.0
_MAX_RETRIES = 3
_MAX_RETRY_AFTER_SECONDS = 120
_TRANSIENT_STATUSES = (429, 500, 502, 503, 504)
_BLOCK_BYTES = 1 << 16
_MAX_REASON_LENGTH = 300
# Zip (and so xlsx), gzip and Parquet readers detect truncation.
_SELF_DELIMITING_SIGNATURES = (b"PK\x03\x04", b"\x1f\x8b", b"PAR1")
_CLIENT_ERRORS = (requests.RequestException, urllib3.exceptions.HTTPError)
_TRUNCATED = "the connection closed before the end of the file"


class DownloadFailedError(RefusedError):
    """`failure` is the message without its advice. `is_missing`: the URL no longer has the file."""

    def __init__(self, url: str, cause: str, *, is_missing: bool = False) -> None:
        self.failure = f"{redact_url(url)} could not be downloaded: {cause}."
        self.is_missing = is_missing
        super().__init__(
            f"{self.failure} Check the URL, or download the file in a browser and load that.",
            code="download_failed",
        )


class _TransientError(Exception):
    """A failure that a retry may resolve. Its message is safe to show."""

    def __init__(self, cause: str, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.retry_after_seconds = retry_after_seconds


class _SystemTrustAdapter(HTTPAdapter):
    """Verifies certificates with the system's trust store, without patching the `ssl` module."""

    def build_connection_pool_key_attributes(self, *args: Any, **kwargs: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*args, **kwargs)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


class _PartialFile:
    """An incomplete download. A second file holds its validator, an ETag or a Last-Modified."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.validator_path = path.with_name(f"{path.name}.validator")

    def read_validator(self) -> str:
        return self.validator_path.read_text("utf-8") if self.validator_path.exists() else ""

    def get_resume_offset(self) -> int:
        return self.path.stat().st_size if self.read_validator() and self.path.exists() else 0

    def restart(self, validator: str = "") -> None:
        # Truncate first, so that an interruption never pairs old bytes with a new validator.
        self.path.write_bytes(b"")
        self.validator_path.write_text(validator, "utf-8")


def download_file(url: str, target: Path) -> str:
    """Write the content of `url` to `target`, and return a file name that holds no credential.

    If an earlier call left `target` incomplete, this one resumes it.
    """
    if is_redacted(url):
        raise RefusedError(
            f"{redact_url(url)} is incomplete: {REDACTED} stands for a part that is not stored. "
            "Give the full URL, or the downloaded file.",
            code="redacted_url",
        )
    partial = _PartialFile(target)
    retry_count, max_offset = 0, partial.get_resume_offset()
    while True:
        retry_after_seconds = 0.0
        try:
            return _attempt_download(url, partial)
        except _TransientError as error:
            cause, is_transient = str(error), True
            retry_after_seconds = error.retry_after_seconds
        except (*_CLIENT_ERRORS, ValueError) as error:
            cause, is_transient = _classify_error(error)
        if (offset := partial.get_resume_offset()) > max_offset:
            retry_count, max_offset = 0, offset
        if not is_transient or retry_count == _MAX_RETRIES:
            raise DownloadFailedError(url, cause)
        time.sleep(max(retry_after_seconds, BACKOFF_SECONDS * 2**retry_count))
        retry_count += 1


def _attempt_download(url: str, partial: _PartialFile) -> str:
    offset = partial.get_resume_offset()
    # Some publishers reject Python's default user agent. Ranges count bytes as they are sent.
    headers = {"User-Agent": f"balassa/{__version__}", "Accept-Encoding": "identity"}
    if offset:
        headers |= {"Range": f"bytes={offset}-", "If-Range": partial.read_validator()}
    location, login = split_login(url)
    user, _, password = unquote_to_bytes(login or "").decode("latin-1").partition(":")
    with requests.Session() as session:
        session.mount("https://", _SystemTrustAdapter())
        with session.get(
            location,
            headers=headers,
            auth=(user, password) if login else None,
            timeout=TIMEOUT_SECONDS,
            stream=True,
        ) as response:
            _write_body(url, response, partial.path, _prepare_file(url, response, partial))
    partial.validator_path.unlink()
    with partial.path.open("rb") as file:
        start = file.read(_BLOCK_BYTES)
    if reason := _parse_error_reason(url, start):
        raise DownloadFailedError(url, f"the server sent an error in place of the file{reason}")
    is_delimited = response.raw.chunked or response.raw.length_remaining is not None
    if not is_delimited and not start.startswith(_SELF_DELIMITING_SIGNATURES):
        raise DownloadFailedError(
            url, "the server does not say where the file ends, so it may have been cut short"
        )
    return _choose_file_name(url, response)


def _prepare_file(url: str, response: requests.Response, partial: _PartialFile) -> int | None:
    """Make `partial` ready for the body of `response`, and return the file's total size."""
    status, offset = response.status_code, partial.get_resume_offset()
    # A weak ETag does not identify the bytes, and If-Range accepts a date only without an ETag.
    validator = response.headers.get("ETag", response.headers.get("Last-Modified", ""))
    if status == HTTPStatus.OK:
        partial.restart("" if validator.startswith("W/") else validator)
        return cast(int | None, response.raw.length_remaining)
    if offset and status in (HTTPStatus.PARTIAL_CONTENT, HTTPStatus.RANGE_NOT_SATISFIABLE):
        extent = re.fullmatch(
            rf"bytes {offset}-\d+/(\d+)", response.headers.get("Content-Range", "")
        )
        # Some servers obey Range and ignore If-Range, so the validator is compared here too.
        if extent and validator == partial.read_validator():
            return int(extent[1])
        partial.restart()
        raise _TransientError("the file changed on the server during the download")
    cause = f"the server answered {status} {responses.get(status, '')}".strip()
    cause += _parse_error_reason(url, next(response.iter_content(_BLOCK_BYTES), b""))
    if status not in _TRANSIENT_STATUSES:
        is_missing = status in (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
        raise DownloadFailedError(url, cause, is_missing=is_missing)
    seconds = urllib3.Retry().get_retry_after(response.raw) or 0
    if seconds > _MAX_RETRY_AFTER_SECONDS:
        raise DownloadFailedError(url, f"{cause}, and asks to wait {seconds / 60:.0f} minutes")
    raise _TransientError(cause, seconds)


def _write_body(url: str, response: requests.Response, path: Path, size: int | None) -> None:
    with path.open("ab") as file, track_progress(f"Downloading {redact_url(url)}", size) as advance:
        advance(file.tell())
        for block in response.raw.stream(_BLOCK_BYTES, decode_content=False):
            if max(size or 0, file.tell() + len(block)) > MAX_BYTES:
                raise DownloadFailedError(url, f"it exceeds the limit of {MAX_BYTES:,} bytes")
            advance(file.write(block))
        if size not in (None, file.tell()):
            raise _TransientError(_TRUNCATED)


def _parse_error_reason(url: str, body: bytes) -> str:
    """Return the message of a JSON error in Dataverse's format, in parentheses, or else ""."""
    try:
        document = json.loads(body)
    except ValueError, RecursionError:
        return ""
    match document:
        case {"status": "ERROR", "message": str(message)}:
            return f" ({' '.join(redact_text(message, url).split())[:_MAX_REASON_LENGTH]})"
    return ""


def _choose_file_name(url: str, response: requests.Response) -> str:
    """The stem becomes the default name of the dataset, so it is redacted as the URL is."""
    headers = Message()
    headers["Content-Disposition"] = response.headers.get("Content-Disposition", "")
    path = headers.get_filename() or unquote(urlsplit(redact_url(url)).path)
    return redact_file_name(PurePosixPath(path).name).replace(REDACTED, "download")


def _classify_error(error: BaseException) -> tuple[str, bool]:
    """Return a cause that does not quote the URL, and whether a retry may succeed."""
    if isinstance(error, requests.TooManyRedirects):
        return "it redirects without end", False
    if isinstance(error, requests.exceptions.InvalidSchema):
        return "it, a redirect or the proxy has a URL that is not http or https", False
    if isinstance(error, ValueError):
        return "it, or the proxy's URL, is not valid", False
    root = error
    while isinstance(root, _CLIENT_ERRORS) and (inner := root.__cause__ or root.__context__):
        root = inner
    peer = "proxy" if isinstance(error, requests.exceptions.ProxyError) else "server"
    if isinstance(root, ssl.SSLCertVerificationError):
        return f"this computer does not trust the {peer}'s certificate ({root})", False
    if isinstance(root, TimeoutError):
        return f"it timed out after {TIMEOUT_SECONDS:g} seconds without data", True
    if isinstance(root, OSError) and not isinstance(root, requests.RequestException):
        return f"the connection to the {peer} failed ({root.strerror or root})", True
    if isinstance(error, urllib3.exceptions.ProtocolError):
        return _TRUNCATED, True
    return f"the {peer}'s response is not valid", True
