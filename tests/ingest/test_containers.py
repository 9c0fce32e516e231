"""File formats, archives, directories, size limits and corrupt files."""

import contextlib
import gzip
import hashlib
import struct
import subprocess
import sys
from random import Random

import pandas as pd
import pytest
from harness import raises_refusal
from ingest.helpers import (
    LONG_HEADER,
    format_csv,
    get_exports,
    join_notices,
    read_gdp,
    read_trade,
    write_file,
    write_zip,
)

from balassa import RefusedError
from balassa.ingest import limits

EXPORTS = {(2020, "DEU", "tea"): 1.5, (2020, "DEU", "tin"): 2.0, (2020, "NAM", "tea"): 0.0}
ROWS = [LONG_HEADER, *([*key, value] for key, value in EXPORTS.items())]
CONTENT = format_csv(ROWS).encode()
FRAME = pd.DataFrame(ROWS[1:], columns=LONG_HEADER)


def encode_xls(rows):
    """Return an Excel 97 workbook: one BIFF8 sheet, in a compound file of 512-byte sectors."""

    def pack_record(record_type, layout="", *fields):
        payload = struct.pack(f"<{layout}", *fields)
        return struct.pack("<HH", record_type, len(payload)) + payload

    def pack_cell(row, column, cell):
        if isinstance(cell, str):
            return pack_record(0x204, f"HHxxHx{len(cell)}s", row, column, len(cell), cell.encode())
        return pack_record(0x203, "HHxxd", row, column, cell)

    def pack_directory_entry(name, entry_type, child, first_sector, size):
        fields = name.encode("utf-16-le"), 2 * len(name) + 2, entry_type, -1, -1, child
        return struct.pack("<64sHBx3i36xiQ", *fields, first_sector, size)

    # Records: 0x809 begins a substream, 0x85 gives the sheet's offset, and 0xA ends a substream.
    stream = pack_record(0x809, "HH12x", 0x600, 5) + pack_record(0x85, "IxxBxc", 37, 1, b"S")
    stream += pack_record(0xA) + pack_record(0x809, "HH12x", 0x600, 16)
    for row, cells in enumerate(rows):
        stream += b"".join(pack_cell(row, column, cell) for column, cell in enumerate(cells))
    stream += pack_record(0xA)
    # Sector 0 is the allocation table, 1 the directory, and 2 to 9 the stream. -2 ends a chain.
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 62, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10i", 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    allocation_table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = pack_directory_entry("Root Entry", 5, 1, -2, 0)
    directory += pack_directory_entry("Workbook", 2, -1, 2, 4096)
    sectors = header.ljust(512, b"\xff") + allocation_table.ljust(512, b"\xff")
    return sectors + directory.ljust(512, b"\0") + stream.ljust(4096, b"\0")


WRITERS = {
    "t.csv": lambda path: write_file(path, CONTENT),
    "it's [1]*?.CSV": lambda path: write_file(path, CONTENT),
    "text.xls": lambda path: write_file(path, CONTENT),
    "binary.xls": lambda path: write_file(path, encode_xls(ROWS)),
    "plain.gz": lambda path: write_file(path, CONTENT),
    "t.csv.gz": lambda path: write_file(path, gzip.compress(CONTENT, mtime=0)),
    "t.xlsx": lambda path: write_file(path, ROWS),
    "t [2].parquet": FRAME.to_parquet,
    "t.dta": lambda path: FRAME.to_stata(path, write_index=False),
    "t.zip": lambda path: write_zip(path, {"a/t.csv": ROWS, "__MACOSX/a/._t.csv": b"\0\5"}),
    "nested.zip": lambda path: write_zip(path, {"t.csv.gz": gzip.compress(CONTENT)}),
}


def write_container(directory, name):
    WRITERS[name](directory / name)
    return directory / name


@pytest.mark.parametrize("name", WRITERS)
def test_every_container_gives_the_same_rows_and_its_checksum(tmp_path, name):
    path = write_container(tmp_path, name)
    rows = read_trade(path)
    assert get_exports(rows) == EXPORTS
    assert rows.report.files[0].checksum == hashlib.sha256(path.read_bytes()).hexdigest()


def test_directory_combines_its_tables_and_reports_skipped_files(tmp_path, write_source):
    write_source(ROWS[:2], "source/a.csv")
    write_source([ROWS[0], *ROWS[2:]], "source/nested/b.xlsx")
    write_source("who,phone\nAda,none\n", "source/phones.csv")
    write_source("", "source/blank.csv")
    rows = read_trade(tmp_path / "source")
    assert (get_exports(rows), rows.report.default_name) == (EXPORTS, "source")
    assert "phones.csv" in join_notices(rows)
    assert "blank.csv" in join_notices(rows)


def test_conflicting_archive_members_require_the_table_option(tmp_path):
    members = {"first.csv": ROWS, "second.csv": FRAME.assign(value=9).to_csv(index=False)}
    path = write_zip(tmp_path / "t.zip", members)
    with raises_refusal("conflicting_tables", "table='first.csv'", "table='second.csv'"):
        read_trade(path)
    assert get_exports(read_trade(path, table="first.csv")) == EXPORTS


@pytest.mark.parametrize(
    ("content", "code", "values"),
    [
        (b"", "no_table_found", []),
        (b"year,location,product,value\n", "no_usable_rows", ["no values"]),
        (b"<!doctype html><p>Sign in, please</p>", "unsupported_file_format", []),
        (b"PK\x03\x04 truncated", "damaged_file", []),
        (gzip.compress(CONTENT, mtime=0)[:-12], "damaged_file", []),
        (b"PAR1 truncated", "damaged_file", []),
    ],
    ids=["empty", "header only", "html", "zip", "gzip", "parquet"],
)
def test_file_without_a_table_is_refused(write_source, content, code, values):
    with raises_refusal(code, "bad.csv", *values):
        read_trade(write_source(content, "bad.csv"))


def test_missing_file_and_empty_directory_are_refused(tmp_path):
    with raises_refusal("source_not_found", "absent.csv"):
        read_trade(tmp_path / "absent.csv")
    with raises_refusal("empty_source_directory", tmp_path):
        read_trade(tmp_path)


@pytest.mark.parametrize("name", ["t.csv", "t.csv.gz", "t.xlsx", "t [2].parquet", "t.dta", "t.zip"])
def test_corrupt_file_raises_only_refused_error(tmp_path, name):
    random = Random(name)
    path = write_container(tmp_path, name)
    original = path.read_bytes()
    for attempt in range(12):
        length = random.randrange(1, len(original)) if attempt < 3 else len(original)
        corrupt = bytearray(original[:length])
        for _ in range(3):
            corrupt[random.randrange(length)] = random.randrange(256)
        path.write_bytes(corrupt)
        with contextlib.suppress(RefusedError):
            (read_trade if attempt % 2 else read_gdp)(path)


@pytest.mark.parametrize(
    ("limit", "name"),
    [
        ("COLUMNS", "t.csv"),
        ("LOCATIONS", "t.csv"),
        ("PRODUCTS", "t.csv"),
        ("VALUES_PER_TABLE", "t.csv"),
        ("LABELS_PER_COLUMN", "t.csv"),
        ("UNPACKED_BYTES", "t.zip"),
        ("UNPACKED_BYTES", "t.csv.gz"),
        ("UNPACKED_WORKBOOK_BYTES", "t.xlsx"),
        ("CELLS_PER_SHEET", "t.xlsx"),
    ],
)
def test_file_over_a_size_limit_is_refused(tmp_path, monkeypatch, limit, name):
    monkeypatch.setattr(limits, limit, 1)
    with raises_refusal("size_limit_exceeded", name):
        read_trade(write_container(tmp_path, name))


def test_archive_over_the_compression_ratio_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "BYTES_EXEMPT_FROM_RATIO", 1000)
    with raises_refusal("compression_ratio_exceeded", "t.zip"):
        read_trade(write_zip(tmp_path / "t.zip", {"t.csv": CONTENT + b"\n" * 10**6}))


def test_reader_imports_neither_pandas_nor_scipy(tmp_path, write_source):
    paths = [write_container(tmp_path, name) for name in ("t.csv", "t.xlsx", "t [2].parquet")]
    paths.append(write_source(CONTENT.replace(b"1.5", b"1.5 e"), "flagged.csv"))
    script = (
        "import sys, balassa.ingest.gdp.reader;"
        "from balassa.ingest.trade.reader import read_trade;"
        "from balassa.config.read_options import TradeReadOptions;"
        "read_trade(sys.argv[1:], TradeReadOptions());"
        "assert not {'pandas', 'scipy'} & {*sys.modules}"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
