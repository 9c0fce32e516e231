"""An edited or re-encoded table gives the result of the original, or is refused."""

import csv
import datetime

import openpyxl
import pytest
from harness import raises_refusal
from ingest.helpers import (
    LONG_HEADER,
    format_csv,
    get_exports,
    get_series,
    read_gdp,
    read_trade,
    write_workbook,
)

from balassa.ingest.sources import delimited

NAMES = {"CIV": "Côte d'Ivoire", "KOR": "Korea, Republic of", "NAM": "Namibia", "TUR": "Türkiye"}
YEARS = (2019, 2020)
PRODUCTS = ("0101", "2709", "8703")
KEYS = [(year, code, product) for year in YEARS for code in NAMES for product in PRODUCTS]
EXPORTS = {key: round(1.7**index * 10.25, 2) for index, key in enumerate(KEYS)}
INCOMES = {(year, code): EXPORTS[year, code, "8703"] for year in YEARS for code in NAMES}

TABLES = {
    "long trade": [
        LONG_HEADER,
        *([year, NAMES[code], product, value] for (year, code, product), value in EXPORTS.items()),
    ],
    "trade by year": [
        ["country", "product", *YEARS],
        *(
            [name, product, *(EXPORTS[year, code, product] for year in YEARS)]
            for code, name in NAMES.items()
            for product in PRODUCTS
        ),
    ],
    "trade by product": [
        ["country", "year", *PRODUCTS],
        *(
            [name, year, *(EXPORTS[year, code, product] for product in PRODUCTS)]
            for code, name in NAMES.items()
            for year in YEARS
        ),
    ],
    "long gdp": [
        ["country", "year", "gdp_per_capita"],
        *([NAMES[code], year, value] for (year, code), value in INCOMES.items()),
    ],
    "gdp by year": [
        ["country", *YEARS],
        *([name, *(INCOMES[year, code] for year in YEARS)] for code, name in NAMES.items()),
    ],
    "gdp by country": [
        ["year", *NAMES.values()],
        *([year, *(INCOMES[year, code] for code in NAMES)] for year in YEARS),
    ],
}


def map_cells(cell_type, convert):
    """Return a function of rows that applies `convert` to each cell of `cell_type`."""
    return lambda rows: [
        [convert(cell) if isinstance(cell, cell_type) else cell for cell in row] for row in rows
    ]


def format_decimal_comma(value):
    return f"{value:,.2f}".translate(str.maketrans(",.", ".,"))


EDITS = {
    "none": lambda rows: rows,
    "titles": lambda rows: [["My table"], ["Source:", "Customs, 2021"], [], *rows],
    "footers": lambda rows: [*rows, [], ["Source:", "Customs"], ["Note: provisional"]],
    "empty rows": lambda rows: [rows[0], [], *rows[1:3], [""] * len(rows[0]), *rows[3:], []],
    "empty columns": lambda rows: [["", row[0], "", *row[1:], ""] for row in rows],
    "reversed columns": lambda rows: [row[::-1] for row in rows],
    "reversed rows": lambda rows: [rows[0], *rows[:0:-1]],
    "repeated header": lambda rows: [*rows[:2], *rows[:1], *rows[2:]],
    "row numbers": lambda rows: [[index or "", *row] for index, row in enumerate(rows)],
    "sum row": lambda rows: [*rows, ["Total", *[""] * (len(rows[0]) - 2), 123456.5]],
    "upper case": map_cells(str, str.upper),
    "padded": map_cells(object, lambda cell: f" {cell}\N{NO-BREAK SPACE}"),
    "years as floats": map_cells(int, lambda year: f"{year}.0"),
    "years as dates": map_cells(int, lambda year: datetime.date(year, 12, 31)),
    "lost zeros": map_cells(str, lambda cell: cell.lstrip("0")),
    "protected zeros": map_cells(str, lambda cell: f"'{cell}" if cell.isdigit() else cell),
    "thousands commas": map_cells(float, "{:,.2f}".format),
    "thousands spaces": map_cells(float, lambda value: f"{value:,.2f}".replace(",", "\u202f")),
    "thousands apostrophes": map_cells(float, lambda value: f"{value:,.2f}".replace(",", "'")),
    "decimal commas": map_cells(float, format_decimal_comma),
    "dollar signs": map_cells(float, "${:,.2f}".format),
    "exponents": map_cells(float, "{:.12E}".format),
}
SERIALIZERS = {
    "semicolons": lambda rows: format_csv(map_cells(float, format_decimal_comma)(rows), ";").encode(
        "cp1252"
    ),
    "semicolons below titles": lambda rows: (
        "A, b\nC, d\nE, f\n" + format_csv(map_cells(float, format_decimal_comma)(rows), ";")
    ).encode(),
    "separator line": lambda rows: ("sep=;\n" + format_csv(rows, ";")).encode(),
    "tabs in UTF-16": lambda rows: format_csv(rows, "\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 with no mark": lambda rows: format_csv(rows, "\t").encode("utf-16-le"),
    "pipes": lambda rows: format_csv(rows, "|").encode(),
    "byte-order mark": lambda rows: format_csv(rows, quoting=csv.QUOTE_ALL).encode("utf-8-sig"),
    "cp1252": lambda rows: format_csv(rows).encode("cp1252"),
    "old Mac lines": lambda rows: format_csv(rows, lineterminator="\r").encode(),
    "mixed lines": lambda rows: format_csv(rows).replace("\n", "\r\n", 2).rstrip().encode(),
    "stray NUL": lambda rows: format_csv(rows).replace("Namibia", "Namibia\0").encode(),
}


def assert_original_result(table, path):
    if "gdp" in table:
        rows = read_gdp(path)
        assert (get_series(rows), rows.measure) == (INCOMES, None)
    else:
        rows = read_trade(path)
        assert (get_exports(rows), rows.classification) == (EXPORTS, "HS 4-digit")
        assert rows.report.rows_kept == len(EXPORTS)


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("table", TABLES)
def test_edited_table_gives_the_original_result(write_source, table, edit):
    rows = EDITS[edit](TABLES[table])
    assert_original_result(table, write_source(rows, "table.csv"))
    assert_original_result(table, write_source(rows, "table.xlsx"))


@pytest.mark.parametrize("dialect", SERIALIZERS)
@pytest.mark.parametrize("table", ["long trade", "gdp by year"])
def test_other_dialect_or_encoding_gives_the_original_result(write_source, table, dialect):
    assert_original_result(table, write_source(SERIALIZERS[dialect](TABLES[table]), "table.csv"))


@pytest.mark.parametrize("edit", ["none", "titles", "footers", "late text", "line break"])
def test_large_file_reader_gives_the_original_result(write_source, monkeypatch, edit):
    monkeypatch.setattr(delimited, "_PARSE_BLOCK_SIZE", 200)
    monkeypatch.setattr(delimited, "HEAD_ROW_COUNT", 10)
    edits = EDITS | {
        "late text": lambda rows: [*rows[:-1], *EDITS["thousands commas"](rows[-1:])],
        "line break": map_cells(str, lambda cell: cell.replace(", ", ",\n")),
    }
    assert_original_result("long trade", write_source(edits[edit](TABLES["long trade"])))


def test_accent_in_the_last_row_determines_the_encoding(write_source):
    rows = [[2020, f"Town {index}", "cloth and " * 20, 1] for index in range(6000)]
    path = write_source([LONG_HEADER, *rows, [2020, "Besançon", "tea", 2]], encoding="cp1252")
    assert get_exports(read_trade(path))[2020, "Besançon", "tea"] == 2


@pytest.mark.parametrize("value", ["1.234", "1,234"])
@pytest.mark.parametrize("delimiter", [";", "\t"])
def test_ambiguous_separator_is_refused(write_source, value, delimiter):
    rows = [LONG_HEADER, [2020, "A", "p", 7], [2020, "A", "q", value]]
    with raises_refusal("ambiguous_decimal_mark", "t.csv, line 3", f"'{value}'"):
        read_trade(write_source(format_csv(rows, delimiter)))


@pytest.mark.parametrize(
    ("other_value", "expected"), [("2,5", 1234), ("2.5", 1.234), ("1.000.000", 1234)]
)
def test_another_value_disambiguates_a_separator(write_source, other_value, expected):
    rows = [LONG_HEADER, [2020, "A", "p", other_value], [2020, "A", "q", "1.234"]]
    assert get_exports(read_trade(write_source(format_csv(rows, ";"))))[2020, "A", "q"] == expected


@pytest.mark.parametrize(
    ("value", "code"),
    [
        *((text, "non_numeric_value") for text in ("lots", "12 tons", "5%", "1.2.3", "inf", "1 2")),
        ("#DIV/0!", "non_numeric_value"),
        ("1,5", "mixed_decimal_marks"),
    ],
)
@pytest.mark.parametrize(("name", "position"), [("t.csv", "line 6"), ("t.xlsx", "row 6")])
def test_invalid_number_is_refused_with_its_position(write_source, value, code, name, position):
    rows = [["Title"], LONG_HEADER, [2020, "A", "p", "1.5"], [2020, "B", "p", "2.5"], []]
    with raises_refusal(code, f"{name}, {position}: "):
        read_trade(write_source([*rows, [2020, "A", "q", value]], name))


def test_number_split_by_an_unquoted_comma_is_refused(write_source):
    with raises_refusal("too_many_fields", "line 3"):
        read_trade(write_source("year,location,product,value,\n2020,A,p,5,\n2020,A,q,1,234\n"))


@pytest.mark.parametrize(("first_location", "line"), [("A", 4), ('"A\nand B"', 5)])
def test_unclosed_quote_is_refused_with_its_line_number(write_source, first_location, line):
    body = f'2020,{first_location},p,5\n2020,A,q,5\n2020,"B,q,1\n2020,C,q,1'
    with raises_refusal("unclosed_quote", f"line {line}:"):
        read_trade(write_source(f"year,location,product,value\n{body}"))


@pytest.mark.parametrize("years", [(2020, 2020, 2020), (2018, 2019, 2020)])
def test_table_without_a_header_is_refused(write_source, years):
    rows = list(zip(("DEU", "FRA", "ITA"), years, (45e3, 4e4, 3e4), strict=True))
    with raises_refusal("missing_header", "t.csv"):
        read_gdp(write_source(rows))


def test_merged_cell_applies_to_each_of_its_rows(write_source):
    path = write_source([LONG_HEADER, [2020, "A", "p", 1], [None, None, "q", 2]], "t.xlsx")
    workbook = openpyxl.load_workbook(path)
    workbook.active.merge_cells("A2:A3")
    workbook.active.merge_cells("B2:B3")
    workbook.save(path)
    assert get_exports(read_trade(path)) == {(2020, "A", "p"): 1, (2020, "A", "q"): 2}


def test_sheet_name_gives_the_year(tmp_path):
    sheets = {str(year): [["", "p", "q"], ["A", year, 1]] for year in YEARS}
    rows = read_trade(write_workbook(tmp_path / "t.xlsx", sheets))
    assert get_exports(rows)[2019, "A", "p"] == 2019


def test_decimal_option_excludes_a_stray_value_and_refuses_a_majority(write_source):
    path = write_source("year;region;a;b;c\n2020;North;2.750;3,25;8.5\n2020;South;1,5;6;7,75")
    rows = read_trade(path, decimal="comma")
    assert rows.value.tolist() == [2750, 3.25, 1.5, 6, 7.75]
    assert rows.report.excluded_row_counts == {"a number without the decimal comma": 1}
    with raises_refusal("decimal_option_conflict", "--decimal", "line 2"):
        read_trade(path, decimal="point")
