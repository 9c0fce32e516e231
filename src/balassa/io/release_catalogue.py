"""Parses the catalogue of fetchable releases. `data/releases.toml` documents the format."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from balassa.core.assets import DATA_DIRECTORY
from balassa.core.errors import RefusedError

BUNDLED_CATALOGUE_PATH = DATA_DIRECTORY / "releases.toml"
# In load order: the results of each kind depend on the kinds before it.
LOAD_KINDS = ("population", "gdp", "trade")
_METADATA_KEYS = ("title", "credit", "terms", "size", "page")
_URL_KINDS = ("address", "latest", "listing")


@dataclass(frozen=True)
class RemoteFile:
    """`url_kind` is the catalogue's key for `url`: address, latest or listing."""

    name: str
    url_kind: str
    url: str


@dataclass(frozen=True)
class Release:
    """`loads` holds the files of each kind of load."""

    name: str
    title: str
    credit: str
    terms: str
    size: str
    page: str
    loads: dict[str, list[RemoteFile]]


def read_catalogue(path: Path) -> dict[str, Release]:
    try:
        entries = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        return {name: _parse_release(name, entry) for name, entry in entries.items()}
    except (OSError, ValueError) as error:
        raise RefusedError(
            f"{path} cannot be used as a catalogue: {error}. "
            f"Start from a copy of {BUNDLED_CATALOGUE_PATH}.",
            code="invalid_catalogue",
        ) from error


def build_dataverse_url(listing_url: str, file_id: int) -> str:
    """Return the URL of a file as it was uploaded, on the server of `listing_url`."""
    server = listing_url.partition("/api/datasets/")[0]
    return f"{server}/api/access/datafile/{file_id}?format=original"


def list_public_urls() -> Iterator[str]:
    """Yield the URLs of the bundled catalogue, which hold no credential. A user's may hold one."""
    for release in read_catalogue(BUNDLED_CATALOGUE_PATH).values():
        yield release.page
        for file in chain.from_iterable(release.loads.values()):
            yield file.url
            if file.url_kind == "listing":
                yield build_dataverse_url(file.url, 0)


def _parse_release(name: str, entry: Any) -> Release:
    match entry:
        case {"title": str(), "credit": str(), "terms": str(), "size": str(), "page": str()}:
            kinds = entry.keys() - {*_METADATA_KEYS}
        case _:
            raise ValueError(f"{name!r} needs a string for each of {', '.join(_METADATA_KEYS)}")
    if not kinds or not all(
        kind in LOAD_KINDS and isinstance(entry[kind], list) and entry[kind] for kind in kinds
    ):
        raise ValueError(f"{name!r} must list its files under {' or '.join(LOAD_KINDS)}")
    loads = {kind: [_parse_remote_file(name, file) for file in entry[kind]] for kind in kinds}
    return Release(name, **{key: entry[key] for key in _METADATA_KEYS}, loads=loads)


def _parse_remote_file(release_name: str, entry: Any) -> RemoteFile:
    match entry:
        # It becomes a file name in the cache, so it must have no directory part.
        case {"file": str(name), **rest} if re.fullmatch(r"\w[\w .()-]*", name) and len(rest) == 1:
            [(url_kind, url)] = rest.items()
            if url_kind in _URL_KINDS and isinstance(url, str):
                return RemoteFile(name, str(url_kind), url)
    raise ValueError(
        f"each file of {release_name!r} needs a plain name as file, "
        f"and one of {', '.join(_URL_KINDS)}"
    )
