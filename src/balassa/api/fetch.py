"""The `fetch` command: download all requested releases, then load them in one transaction."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from balassa.api.writes import store_and_build
from balassa.config.command_options import FetchOptions
from balassa.core.database import Database
from balassa.core.errors import RefusedError, Suggestion, UsageError
from balassa.core.formatting import format_list
from balassa.core.progress import track_progress
from balassa.core.shell import format_command
from balassa.datasets.loads import loader
from balassa.io.download import DownloadFailedError
from balassa.io.download_cache import CachedFile, obtain_file
from balassa.io.release_catalogue import BUNDLED_CATALOGUE_PATH, LOAD_KINDS, Release, read_catalogue
from balassa.io.urls import redact_url
from balassa.queries import lookups
from balassa.queries.result import Result
from balassa.storage.backends import Storage

# The option that names the target of each kind of load. Population has none.
_OWNER_OPTIONS = {"trade": "dataset", "gdp": "series"}


@dataclass(frozen=True)
class _Download:
    """The downloaded files of one load."""

    release: Release
    kind: str
    files: list[CachedFile]


def fetch_releases(storage: Storage, names: Sequence[str], options: FetchOptions) -> Result:
    """Download and load the releases `names`, or list the catalogue if `names` is empty."""
    catalogue_path = Path(options.catalogue or BUNDLED_CATALOGUE_PATH).expanduser()
    directory = Path(options.cache or platformdirs.user_cache_path("balassa", False)).expanduser()
    catalogue = read_catalogue(catalogue_path)
    cache_line = f"Downloads are kept in {directory}, which you may delete."
    if not names:
        rows = [
            {"name": name, "holds": release.title, "about": release.size, "terms": release.terms}
            for name, release in catalogue.items()
        ]
        closing = ["", f"The addresses are in {catalogue_path}.", cache_line]
        return Result(tables={"": rows}, rows=rows, closing=closing)
    if unknown := [name for name in names if name not in catalogue]:
        message = f"There is no release named {unknown[0]!r}. There are: {', '.join(catalogue)}."
        raise UsageError(message, code="unknown_release")
    releases = [catalogue[name] for name in dict.fromkeys(names)]
    with ExitStack() as stack:
        with (
            _convert_cache_errors(directory),
            track_progress("Waiting for another fetch to finish"),
        ):
            stack.enter_context(FileLock(directory / "lock"))
        downloads = [
            _download_files(storage, release, kind, directory)
            for kind in LOAD_KINDS
            for release in releases
            if kind in release.loads
        ]
        with storage.open_writer(create=True) as database:
            results = [_load_download(storage, database, item, options) for item in downloads]
    notices = [file.notice for download in downloads for file in download.files if file.notice]
    notices += [notice for result in results for notice in result.notices]
    credits = [
        f"Credit for {release.name!r}: {release.credit}. Terms: {release.terms}."
        for release in releases
    ]
    return Result(
        lines=[line for result in results for line in ("", *result.lines)][1:],
        notices=[*dict.fromkeys(notices)],
        suggestions=[suggestion for result in results for suggestion in result.suggestions],
        tables={title: rows for result in results for title, rows in result.tables.items()},
        closing=["", *credits, cache_line],
    )


def _download_files(storage: Storage, release: Release, kind: str, directory: Path) -> _Download:
    files = release.loads[kind]
    try:
        with _convert_cache_errors(directory):
            return _Download(release, kind, [obtain_file(file, directory) for file in files])
    except DownloadFailedError as error:
        names, page = [file.name for file in files], redact_url(release.page)
        command = _format_load_command(storage, release, kind, names)
        if error.is_missing:
            advice = (
                f"The publisher has withdrawn or moved this release. Get the current one from "
                f"{page}, and load it under its own file name in place of {format_list(names)}:\n"
                f"  {command}\n"
                f"Or put its URL in a copy of {BUNDLED_CATALOGUE_PATH}, for --catalogue."
            )
        else:
            advice = (
                f"Try again later, or, if the release has been withdrawn or moved, get "
                f"{format_list(names)} or its successor from {page} and load with:\n  {command}"
            )
        message = f"{error.failure} Nothing is loaded. {advice}"
        raise RefusedError(message, code=error.code) from None


@contextmanager
def _convert_cache_errors(directory: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise RefusedError(
            f"The downloads cannot be kept in {directory}: {error.strerror or error}. "
            "Free some space there, or name another directory with --cache.",
            code="cache_not_writable",
        ) from error


def _load_download(
    storage: Storage, database: Database, download: _Download, options: FetchOptions
) -> Result:
    """Load `download` unless unchanged. A user's own loads are replaced only with --replace."""
    owner_option = _OWNER_OPTIONS.get(download.kind)
    name = download.release.name if owner_option else download.kind
    loads = lookups.list_active_loads(database, download.kind, name)
    is_forced = bool(options.replace and owner_option)
    checksums = [file.checksum for file in download.files]
    for load in reversed(loads):
        if load["checksums"] == checksums and not (is_forced and len(loads) > 1):
            for file in download.files:
                file.accept_download()
            file_names = format_list(file.path.name for file in download.files)
            return Result([f"Unchanged: {name!r} has {file_names} from load {load['load_id']}."])
        if load["is_replaceable"]:
            break
    replaces = is_forced or all(load["is_replaceable"] for load in loads)
    keywords: dict[str, object] = {owner_option: name} if owner_option else {}
    keywords |= {"replace": replaces and bool(loads), "no_build": options.no_build}
    try:
        return store_and_build(database, _read_files(storage, download, keywords))
    except RefusedError as error:
        paths = [file.path for file in download.files]
        suggestion = Suggestion({"replace": True}, f"or, to replace your own {name!r}")
        raise RefusedError(
            f"{error.message}\nNothing is loaded. To choose the options, load the download with:\n"
            f"  {_format_load_command(storage, download.release, download.kind, paths)}",
            [suggestion] if owner_option and not replaces else [],
            code=error.code,
        ) from error


def _read_files(
    storage: Storage, download: _Download, keywords: dict[str, object]
) -> loader.StoreFunction:
    """Read the files of `download`, and cache them only if that succeeds."""
    try:
        store = loader.read_sources(
            download.kind,
            [file.resolve_path() for file in download.files],
            keywords,
            storage.resources,
            is_fetched=True,
            source_names=tuple(file.redacted_url for file in download.files),
        )
    except RefusedError:
        for file in download.files:
            file.reject_download()
        raise
    for file in download.files:
        file.accept_download()
    return store


def _format_load_command(
    storage: Storage, release: Release, kind: str, files: Sequence[object]
) -> str:
    """Return the `balassa load` command that loads `files` as `fetch` would."""
    db_option = ["--db", storage.path] if storage.path else []
    owner = [f"--{_OWNER_OPTIONS[kind]}", release.name] if kind in _OWNER_OPTIONS else []
    return format_command(["balassa", *db_option, "load", kind, *files, *owner])
