"""Opens the sources that a user names, and finds the tables in directories and archives."""

import bz2
import gzip
import hashlib
import io
import lzma
import os
import shutil
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import pyarrow as pa

from balassa.core.errors import RefusedError
from balassa.ingest import limits
from balassa.ingest.sources import frames, input_file, sheets
from balassa.ingest.sources.delimited import open_delimited
from balassa.ingest.sources.input_file import BLOCK_SIZE, InputFile, convert_read_errors
from balassa.ingest.sources.source_table import SourceTable
from balassa.io.urls import redact_url
lazy from balassa.io.download import download_file

_TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet"}
_TABLE_SUFFIXES |= {".pq", ".dta", ".zip", ".gz", ".zst", ".xz", ".bz2"}
_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"\x28\xb5\x2f\xfd": zstd.open,
    b"\xfd7zXZ\0": lzma.open,
    **{b"BZh%d1AY" % level: bz2.open for level in range(1, 10)},
}


@dataclass
class Source:
    """An opened source. `other_files` are not named as tables, and `empty_files` hold none."""

    name: str
    stem: str
    checksum: Future[str]
    tables: list[SourceTable] = field(default_factory=list)
    other_files: list[InputFile] = field(default_factory=list)
    empty_files: list[InputFile] = field(default_factory=list)


@contextmanager
def open_sources(arguments: Sequence[object], thread_count: int | None) -> Iterator[list[Source]]:
    """Yield a `Source` for each path, URL or data frame. Its tables are readable until exit."""
    with ExitStack() as stack:
        stack.callback(pa.set_cpu_count, pa.cpu_count())
        pa.set_cpu_count(thread_count or pa.cpu_count())
        hasher = ThreadPoolExecutor(1)
        stack.callback(hasher.shutdown, cancel_futures=True)
        sources = [_open_source(argument, hasher, stack) for argument in arguments]
        try:
            yield sources
        except MemoryError as error:
            raise RefusedError(
                f"{sources[0].name} does not fit in this computer's memory. Load it in parts.",
                code="source_out_of_memory",
            ) from error


def _open_source(argument: object, hasher: ThreadPoolExecutor, stack: ExitStack) -> Source:
    if not isinstance(argument, str | os.PathLike):
        frame = frames.open_frame(InputFile("<DataFrame>", "dataframe", io.BytesIO, 0), argument)
        return Source(frame.name, "dataframe", hasher.submit(frame.compute_checksum), [frame])
    name = redact_url(os.fsdecode(argument))
    files = _list_files(os.fsdecode(argument), stack)
    is_directory = files[0].name != name
    stem = Path(name).resolve().name if is_directory else files[0].stem
    source = Source(name, stem, hasher.submit(_compute_checksum, files))
    for file in files:
        _add_tables(source, file, stack, is_member=is_directory)
    if not source.tables:
        raise RefusedError(
            f"{name} is empty or holds no table. Give a CSV, TSV, workbook, Parquet or Stata file "
            "with a header and at least two columns.",
            code="no_table_found",
        )
    if len(source.tables) > 1:
        for table in source.tables:
            table.part = table.sheet or table.file.file_name
    return source


def _list_files(argument: str, stack: ExitStack) -> list[InputFile]:
    def create_file(name: str, file_name: str, path: Path) -> InputFile:
        return InputFile(name, file_name, lambda: path.open("rb"), path.stat().st_size, path)

    name = redact_url(argument)
    if name.lower().startswith(("http://", "https://")):
        path = stack.enter_context(input_file.create_temporary_path())
        return [create_file(name, download_file(argument, path), path)]
    if name == "-":
        with (path := stack.enter_context(input_file.create_temporary_path())).open("wb") as copy:
            shutil.copyfileobj(sys.stdin.buffer, copy)
        return [create_file(name, "stdin", path)]
    with convert_read_errors(name, ValueError):
        if not name or not (path := Path(name)).exists():
            raise RefusedError(f"{name} does not exist. Check the path.", code="source_not_found")
        if path.is_file():
            return [create_file(name, path.name, path)]
        if not path.is_dir():
            message = f"{name} is a pipe or a device. Pipe it in, and name the source -."
            raise RefusedError(message, code="source_not_a_file")
        files = []
        for member in path.rglob("*"):
            if member.is_file() and not _is_hidden(member.relative_to(path).parts):
                files.append(create_file(str(member), member.name, member))
                limits.validate_count(name, len(files), limits.FILES, "files")
    if not files:
        message = f"{name} is an empty directory. Check the path."
        raise RefusedError(message, code="empty_source_directory")
    return sorted(files, key=lambda file: file.name)


def _is_hidden(path_parts: Sequence[str]) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path_parts)


def _is_named_as_table(file: InputFile) -> bool:
    is_readme = file.stem.lower().startswith(("readme", "licen"))
    return PurePosixPath(file.file_name).suffix.lower() in _TABLE_SUFFIXES and not is_readme


def _compute_checksum(files: list[InputFile]) -> str:
    """Return a file's SHA-256. A directory's is that of its tables' checksums."""
    files = list(filter(_is_named_as_table, files)) if len(files) > 1 else files
    digests = []
    for file in files:
        with file.open_stream() as stream:
            digest = hashlib.sha256()
            # Blocks are large because this thread waits for the interpreter's lock after each.
            while block := stream.read(16 * BLOCK_SIZE):
                digest.update(block)
            digests.append(digest.hexdigest())
    joined = "".join(digests)
    return joined if len(digests) == 1 else hashlib.sha256(joined.encode()).hexdigest()


def _add_tables(
    source: Source, file: InputFile, stack: ExitStack, *, is_member: bool, depth: int = 0
) -> None:
    """Add the tables of `file` by its first bytes, since the IMF's .xls, for one, is text."""
    if is_member and not _is_named_as_table(file):
        source.other_files.append(file)
        return
    limits.validate_count(source.name, depth, limits.ARCHIVE_DEPTH, "archives inside one another")
    limits.validate_count(source.name, len(source.tables), limits.FILES, "files")
    prefix = file.read_prefix(512)
    if magic := next(filter(prefix.startswith, _DECOMPRESSORS), None):
        inner = replace(file, opener=partial(_decompress_file, file, magic), path=None)
        _add_tables(source, inner, stack, is_member=False, depth=depth + 1)
    elif prefix.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        _add_zip_members(source, file, stack, depth)
    elif prefix.startswith(b"\xd0\xcf\x11\xe0"):
        source.tables += sheets.open_workbook(file)
    elif prefix.startswith((b"ustar\0", b"ustar  \0"), 257):
        message = f"{file.name} is a tar archive. Unpack it and load the directory."
        raise RefusedError(message, code="unsupported_archive")
    elif prefix.startswith(b"PAR1"):
        source.tables.append(frames.open_parquet(file, stack.enter_context(file.extract_to_disk())))
    elif prefix.startswith((b"<stata_dta>", b"r\2\1\0", b"s\2\1\0")) or file.name.endswith(".dta"):
        source.tables.append(frames.open_stata(file))
    elif (text := _read_first_lines(file)).lstrip().startswith(("<", "{", "%PDF", "[{", "[\n")):
        source.tables += sheets.open_html(file)
    elif table := open_delimited(file, text):
        source.tables.append(table)
    else:
        source.empty_files.append(file)


def _read_first_lines(file: InputFile) -> str:
    with file.open_stream() as stream:
        sample = stream.read(BLOCK_SIZE)
        if b"\0" not in sample:  # In UTF-16, a line does not end at the byte \n.
            sample += stream.readline(BLOCK_SIZE)
    encoding = input_file.detect_encoding(sample, file.name)
    text = io.StringIO(sample.decode(encoding, "replace").lstrip("\ufeff"), newline=None).read()
    return text.rpartition("\n")[0] if len(sample) >= BLOCK_SIZE else text


@contextmanager
def _decompress_file(file: InputFile, magic: bytes) -> Iterator[IO[bytes]]:
    with file.open_stream() as packed, _DECOMPRESSORS[magic](packed) as stream:
        yield stream


def _add_zip_members(source: Source, file: InputFile, stack: ExitStack, depth: int) -> None:
    path = stack.enter_context(file.extract_to_disk())
    with convert_read_errors(file.name, ValueError, NotImplementedError):
        archive = stack.enter_context(zipfile.ZipFile(path))
    entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
    size = sum(entry.file_size for entry in entries)
    limits.validate_count(file.name, len(entries), limits.FILES, "files")
    input_file.validate_unpacked_size(file.name, file.packed_size, size)
    if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
        limits.validate_count(file.name, size, limits.UNPACKED_WORKBOOK_BYTES, "unpacked bytes")
        source.tables += sheets.open_workbook(replace(file, path=path))
        return
    for entry in entries:
        member_path = PurePosixPath(entry.filename)
        if not entry.is_dir() and not _is_hidden(member_path.parts):
            name = f"{file.name}/{member_path}"
            opener = partial(_open_zip_member, archive, entry, name)
            member = InputFile(name, member_path.name, opener, entry.compress_size)
            _add_tables(source, member, stack, is_member=True, depth=depth + 1)


def _open_zip_member(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> IO[bytes]:
    try:
        return archive.open(entry)
    except (RuntimeError, ValueError) as error:
        raise RefusedError(
            f"{name} has a password, or is packed by a method that Python lacks. "
            "Unpack it yourself and load that.",
            code="unsupported_archive",
        ) from error
