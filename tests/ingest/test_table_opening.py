"""Opening a file, and tokenizing its headers: inputs that gave a wrong number or an exception."""

import bz2
import tarfile

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest
from ingest.helpers import LONG_HEADER, get_exports, read_trade, write_zip

from balassa import RefusedError

HEADER = "year,location,product,value\n"
ROWS = "2020,FRA,a,5\n2020,DEU,b,7\n"
KEY = (2020, "FRA", "a")


def assert_refused(path, code):
    with pytest.raises(RefusedError) as caught:
        read_trade(path)
    assert caught.value.code == code


def format_html(cell, heading="", caption=""):
    rows = [LONG_HEADER, [2020, "FRA", "a", cell], [2020, "DEU", "b", 7]]
    body = "".join("<tr>" + "".join(f"<td>{text}</td>" for text in row) for row in rows)
    return f"{heading}<table>{caption}{body}</table>"


@pytest.mark.parametrize(
    ("unit", "factor"),
    [
        ("USD 10 000", 1e4),
        ("10,000 USD", 1e4),
        ("hundred thousand USD", 1e5),
        ("10 million USD", 1e7),
        ("100 million yuan", 1e8),
        ("thousand million USD", 1e9),
        ("1000 million USD", 1e9),
        ("Rs lakh crore", 1e12),
        ("USD x 10^3", 1e3),
        ("10⁶ USD", 1e6),
        ("1e9 USD", 1e9),
    ],
)
def test_compound_scale_applies_in_header_and_title(write_source, unit, factor):
    for header in f'year,location,product,"Exports ({unit})"\n', f'"Exports, {unit}"\n{HEADER}':
        assert get_exports(read_trade(write_source(header + ROWS)))[KEY] == 5 * factor


def test_unknown_power_of_ten_beside_currency_is_refused(write_source):
    assert_refused(write_source(f"Exports in USD 100\n{HEADER}{ROWS}"), "unknown_scale")


def test_superscript_is_not_a_digit(write_source):
    path = write_source("location,product,2019,2020¹\nFRA,a,1,1234²\nDEU,b,4,5\n")
    assert get_exports(read_trade(path))[KEY] == 1234


@pytest.mark.parametrize("cell", ["12 cr", "12 pc", "12 pp"])
def test_unit_after_number_is_not_a_flag(write_source, cell):
    assert_refused(write_source(f"{HEADER}{ROWS}2020,ITA,a,{cell}\n"), "non_numeric_value")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        (format_html("12<sup>1</sup>"), 12),
        (format_html("<h3>12</h3>"), 12),
        (format_html("12", caption="<caption>Exports in USD million</caption>"), 12e6),
        (format_html("12", heading="<h1>Exports in USD thousand</h1>"), 12e3),
    ],
    ids=["superscript", "heading in cell", "caption", "heading"],
)
def test_html_markup_is_interpreted(write_source, html, expected):
    assert get_exports(read_trade(write_source(html, "t.xls")))[KEY] == expected


def test_merged_value_counts_once(tmp_path):
    workbook = openpyxl.Workbook()
    for row in LONG_HEADER, [2020, "FRA", "a", 5], [None, "FRA", "b"], [None, "DEU", "b", 7]:
        workbook.active.append(row)
    workbook.active.merge_cells("A2:A4")
    workbook.active.merge_cells("D2:D3")
    workbook.save(tmp_path / "t.xlsx")
    assert get_exports(read_trade(tmp_path / "t.xlsx")) == {KEY: 5, (2020, "DEU", "b"): 7}


def test_alternating_labels_in_large_table():
    row_count = 120_000
    columns = {
        "year": [2020] * row_count,
        "location": [f"L{index // 400}" for index in range(row_count)],
        "product": [f"p{index // 2 % 200}" for index in range(row_count)],
        "flow": ["Export", "Import"] * (row_count // 2),
        "value": [5.0] * row_count,
    }
    assert len(read_trade(pa.table(columns)).value) == row_count // 2


def test_bzip2_of_any_level_is_read(write_source):
    path = write_source(bz2.compress((HEADER + ROWS).encode(), 1), "t.csv.bz2")
    assert get_exports(read_trade(path))[KEY] == 5


@pytest.mark.parametrize("tar_format", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_tar_archive_is_not_read_as_one_table(write_source, tmp_path, tar_format):
    with tarfile.open(tmp_path / "t.tar.gz", "w:gz", format=tar_format) as archive:
        archive.add(write_source(HEADER + ROWS), "t.csv")
    assert_refused(tmp_path / "t.tar.gz", "unsupported_archive")


def test_parquet_with_duplicate_headers(tmp_path):
    columns = [[2020, 2020], ["FRA", "DEU"], ["a", "b"], [5, 7], [5, 7]]
    pyarrow.parquet.write_table(pa.table(columns, [*LONG_HEADER, "value"]), tmp_path / "t.parquet")
    assert get_exports(read_trade(tmp_path / "t.parquet"))[KEY] == 5


def test_baci_country_table_with_other_headers_is_refused(tmp_path):
    members = {
        "BACI.csv": "t,i,j,k,v,q\n2020,251,276,010121,5,1\n",
        "country_codes.csv": "country_code,country_name,iso3_code\n251,France,FRA\n",
    }
    assert_refused(write_zip(tmp_path / "baci.zip", members), "unidentified_columns")
