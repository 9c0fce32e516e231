"""Redaction of URLs, which can hold a credential in the login, the path or the query."""

import re
from urllib.parse import unquote

lazy from balassa.io.release_catalogue import list_public_urls

REDACTED = "REDACTED"

# The second form of login has a password with a character that should have been percent-encoded.
_URL = re.compile(
    r"(?P<scheme>\s*[a-z][a-z0-9+.-]+://)"
    r"(?:(?P<login>[^/?#]*|[^/?#:\[]*:(?!\d+[/?#])[^@]*(?:@[^/?#]*)?)@)?"
    r"(?P<location>(?P<host>[^/\\?;#]*)(?P<path>[^?;#]*)(?P<query>[^#]*).*)",
    re.IGNORECASE | re.DOTALL,
)
_FILE_NAME = re.compile(r"(?P<stem>[\w .,()+-]+?)(?P<suffix>\.[a-z]{2,7}(?:\.gz)?)", re.IGNORECASE)
# A long alphanumeric run, letters that alternate with digits, or a UUID.
_RANDOM_TOKEN = re.compile(
    r"[a-z\d]{20}|\d[a-z]+\d+[a-z]+\d|[a-f\d]{8}(-[a-f\d]{4}){3}", re.IGNORECASE
)
_MIN_SECRET_LENGTH = 5


def split_login(url: str) -> tuple[str, str | None]:
    """Return `url` without its `user:password@`, and that login."""
    parts = _URL.match(url)
    return (parts["scheme"] + parts["location"], parts["login"]) if parts else (url, None)


def redact_url(source: str) -> str:
    """Keep the scheme, host and file name, and put `REDACTED` for each other part that is sent.

    A file path, or a URL of the bundled catalogue, is returned unchanged.
    """
    parts = _URL.match(source)
    if not parts or _is_public(source):
        return source
    directory, separator, file_name = parts["path"].rpartition("/")
    return "".join(
        [
            parts["scheme"],
            f"{REDACTED}@" if parts["login"] else "",
            parts["host"],
            f"/{REDACTED}" if directory else "",
            separator,
            redact_file_name(file_name) if file_name else "",
            f"?{REDACTED}" if parts["query"] else "",
        ]
    )


def redact_file_name(name: str) -> str:
    """Redact a `name` that has no extension, and a stem that looks like a random token."""
    parts = _FILE_NAME.fullmatch(unquote(name))
    if not parts:
        return REDACTED
    return REDACTED + parts["suffix"] if _RANDOM_TOKEN.search(parts["stem"]) else name


def redact_text(text: str, url: str) -> str:
    """Redact a server's `text`, which may quote `url`, a part of it, or another URL."""
    public_parts = _split_values(redact_url(url))
    secrets = {
        part for part in _split_values(url) - public_parts if len(part) >= _MIN_SECRET_LENGTH
    }
    text = re.sub(r"https?://\S+", lambda match: redact_url(match[0]), text)
    for secret in sorted(secrets, key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    return text


def is_redacted(source: str) -> bool:
    """Whether `source` is a URL from which `redact_url` has removed a part."""
    return bool(_URL.match(source) and re.search(rf"[/?&;=]{REDACTED}\b", source))


def _split_values(url: str) -> set[str]:
    values = re.split(r"[?&;][\w-]+=|[/?&;#@:]", url)
    return {*values, *map(unquote, values)}


def _is_public(url: str) -> bool:
    """Whether `url` is in the bundled catalogue, but for a release number or a file id."""
    return _mask_numbers(url) in map(_mask_numbers, list_public_urls())


def _mask_numbers(url: str) -> list[str]:
    *origin, path = url.split("/", 3)
    return [*origin, re.sub(r"\d+", "0", path) if len(origin) == 3 else path]
