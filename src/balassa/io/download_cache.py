"""The download cache, which has one directory for each URL.

A download moves from `partial/` to `unread/` when it is complete and valid. Once a load has read
it, it replaces the cached file. If the load cannot read it, it moves to `rejected/`.
"""

import hashlib
import json
import zipfile
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from balassa.io import dataverse
from balassa.io.download import DownloadFailedError, download_file
from balassa.io.release_catalogue import RemoteFile, build_dataverse_url
from balassa.io.urls import redact_url


@dataclass
class CachedFile:
    """`path` is where the file is now, and `cached_path` is where `accept_download` puts it."""

    remote: RemoteFile
    redacted_url: str
    path: Path
    cached_path: Path
    checksum: str
    listed: dataverse.ListedFile | None
    notice: str | None

    def resolve_path(self) -> Path:
        """Two loads of one fetch can share a download, which the first then moves to the cache."""
        if not self.path.exists():
            self.path = self.cached_path
        return self.path

    def accept_download(self) -> None:
        """Cache the file, after a load has read it."""
        self.path = _move_file(self.resolve_path(), self.cached_path)
        _get_stage_path(self.cached_path, "rejected").unlink(missing_ok=True)
        for stage in ("partial", "unread", "rejected"):
            with suppress(OSError):  # It is missing, or not empty.
                (self.cached_path.parent / stage).rmdir()
        if self.listed:
            record_path = _get_record_path(self.remote, self.cached_path.parents[1])
            record_path.write_text(json.dumps(asdict(self.listed)), "utf-8")

    def reject_download(self) -> None:
        """Make the next fetch download the file again, unless it has the publisher's checksum."""
        if not (self.listed and self.listed.digest):
            self.path = _move_file(self.path, _get_stage_path(self.cached_path, "rejected"))


def obtain_file(remote: RemoteFile, cache_directory: Path) -> CachedFile:
    url, listed, notice = remote.url, None, None
    if remote.url_kind == "listing":
        listed, notice = _look_up_file(remote, cache_directory)
        url = build_dataverse_url(remote.url, listed.id)
    cached_path = cache_directory / _hash_text(url) / remote.name
    unread_path = _get_stage_path(cached_path, "unread")
    for path in () if remote.url_kind == "latest" else (cached_path, unread_path):
        if path.exists() and not _describe_defect(path, listed):
            break
    else:
        path = _download_to_cache(url, cached_path, listed)
    with path.open("rb") as file:
        checksum = hashlib.file_digest(file, "sha256").hexdigest()
    return CachedFile(remote, redact_url(url), path, cached_path, checksum, listed, notice)


def _look_up_file(
    remote: RemoteFile, cache_directory: Path
) -> tuple[dataverse.ListedFile, str | None]:
    """Return the listing's entry or, if the listing is down, the cached one and a notice."""
    try:
        return dataverse.find_file(remote.name, remote.url), None
    except DownloadFailedError as error:
        with suppress(FileNotFoundError, ValueError, TypeError):
            record = json.loads(_get_record_path(remote, cache_directory).read_bytes())
            listed = dataverse.ListedFile(**record)
            url = build_dataverse_url(remote.url, listed.id)
            if not error.is_missing and (cache_directory / _hash_text(url) / remote.name).exists():
                return listed, (
                    f"{error.failure} The cached {remote.name} is used, "
                    "and may not be the latest release."
                )
        raise


def _download_to_cache(url: str, cached_path: Path, listed: dataverse.ListedFile | None) -> Path:
    partial_path = _get_stage_path(cached_path, "partial")
    partial_path.parent.mkdir(parents=True, exist_ok=True)
    download_file(url, partial_path)
    if defect := _describe_defect(partial_path, listed):
        partial_path.unlink()
        raise DownloadFailedError(url, defect)
    # A server that builds a zip on request gives the same tables new names and timestamps.
    members = _list_zip_members(partial_path)
    if members and not listed and members == _list_zip_members(cached_path):
        partial_path.unlink()
        return cached_path
    return _move_file(partial_path, _get_stage_path(cached_path, "unread"))


def _describe_defect(path: Path, listed: dataverse.ListedFile | None) -> str | None:
    with path.open("rb") as file:
        start = file.read(1000).lower()
    if not start:
        return "the server sent an empty file"
    if b"<!doctype html" in start or b"<html" in start:
        return "it gives a web page, and no table"
    return listed.describe_mismatch(path) if listed else None


def _list_zip_members(path: Path) -> list[tuple[int, int]]:
    try:
        with zipfile.ZipFile(path) as archive:
            return sorted((entry.file_size, entry.CRC) for entry in archive.infolist())
    except FileNotFoundError, zipfile.BadZipFile:
        return []


def _move_file(source: Path, target: Path) -> Path:
    target.parent.mkdir(exist_ok=True)
    return source.replace(target)


def _get_stage_path(cached_path: Path, stage: str) -> Path:
    return cached_path.parent / stage / cached_path.name


def _get_record_path(remote: RemoteFile, cache_directory: Path) -> Path:
    """The file that holds the listing's entry for the last release that was read."""
    return cache_directory / f"{_hash_text(remote.url + remote.name)}.json"


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
