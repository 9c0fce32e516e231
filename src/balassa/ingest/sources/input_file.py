"""One file's bytes, which may be on disk, in an archive or compressed."""

import csv
import lzma
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from charset_normalizer import from_bytes

from balassa.core.errors import RefusedError
from balassa.ingest import limits

BLOCK_SIZE = 1 << 20
# Subtracted from the detector's score, since a few bytes of text are valid in several encodings.
_BONUSES = {"utf_8": 1, "cp1252": 0.2}
_ENCODINGS = ["utf_8", "cp1252", "gb18030", "cp932", "cp949", "cp1251"]
_NULL_BYTE_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be"]
_READ_ERRORS = (EOFError, csv.Error, lzma.LZMAError, zipfile.BadZipFile, zlib.error, zstd.ZstdError)


@dataclass(frozen=True)
class InputFile:
    """`name` is for messages. `path` is set if the file is uncompressed on disk."""

    name: str
    file_name: str
    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    packed_size: int
    path: Path | None = None

    @property
    def stem(self) -> str:
        return PurePosixPath(re.sub(r"\.(gz|zst|xz|bz2)$", "", self.file_name)).stem

    @contextmanager
    def open_stream(self) -> Iterator[IO[bytes]]:
        with convert_read_errors(self.name), self.opener() as stream:
            yield stream

    def read_prefix(self, size: int) -> bytes:
        with self.open_stream() as stream:
            return stream.read(size)

    @contextmanager
    def extract_to_disk(self) -> Iterator[Path]:
        """Yield a path to the uncompressed bytes. A temporary copy is deleted on exit."""
        if self.path:
            yield self.path
            return
        with create_temporary_path() as path:
            with self.open_stream() as stream, path.open("wb") as copy:
                while block := stream.read(BLOCK_SIZE):
                    copy.write(block)
                    validate_unpacked_size(self.name, self.packed_size, copy.tell())
            yield path


@contextmanager
def create_temporary_path() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="balassa-") as directory:
        yield Path(directory) / "file"


def validate_unpacked_size(name: str, packed_size: int, unpacked_size: int) -> None:
    limits.validate_count(name, unpacked_size, limits.UNPACKED_BYTES, "bytes when unpacked")
    if unpacked_size > max(limits.BYTES_EXEMPT_FROM_RATIO, limits.COMPRESSION_RATIO * packed_size):
        raise RefusedError(
            f"{name} unpacks to more than {limits.COMPRESSION_RATIO} times its size, which is the "
            "limit. If it really is a table, unpack it yourself and load that.",
            code="compression_ratio_exceeded",
        )


@contextmanager
def convert_read_errors(name: str, *error_types: type[BaseException]) -> Iterator[None]:
    """Convert the errors of reading a damaged file, and `error_types`, to a `RefusedError`."""
    expected: tuple[type[BaseException], ...] = (OSError, *_READ_ERRORS, *error_types)
    try:
        yield
    except expected as error:
        if isinstance(error, OSError) and error.strerror:
            message = f"{name} cannot be read: {error.strerror}."
            raise RefusedError(message, code="unreadable_file") from error
        cause = str(error).partition("\n")[0][:200].rstrip(".") or type(error).__name__
        message = f"{name} cannot be read: {cause}. It may be damaged; download or save it again."
        raise RefusedError(message, code="damaged_file") from error


def detect_encoding(sample: bytes, name: str) -> str:
    """Return the encoding of `sample`, which must be whole lines. `name` is for the error."""
    # Among all encodings, the detector takes the WTO's cp1252 for cp1250.
    encodings, bonus = (_NULL_BYTE_ENCODINGS, {}) if b"\0" in sample else (_ENCODINGS, _BONUSES)
    matches = from_bytes(sample, cp_isolation=encodings, threshold=1.0)
    match = min(matches, key=lambda item: item.chaos - bonus.get(item.encoding, 0), default=None)
    if match is None:
        raise RefusedError(
            f"{name} is not text in a supported encoding, nor a workbook, Parquet or Stata "
            "file. Save it as CSV in UTF-8.",
            code="unsupported_encoding",
        )
    return "utf_8_sig" if match.encoding == "utf_8" else match.encoding
