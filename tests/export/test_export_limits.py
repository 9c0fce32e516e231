"""Values and names at the limits of each format. calamine reads the workbooks back."""

import re
import shutil
import tempfile
from datetime import date, datetime
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from harness import CliHarness, assert_refusal, generate_trade
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from balassa.core.engine import quote_identifier
from balassa.export import stata, workbook
from balassa.export.names import NameRules, make_unique_names


@pytest.fixture(scope="module")
def warehouse_path(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("limits"))
    balassa.load_trade(generate_trade(1), "--no-build")
    return balassa.path


@pytest.fixture
def balassa(balassa, warehouse_path, monkeypatch):
    shutil.copyfile(warehouse_path, balassa.path)
    monkeypatch.chdir(balassa.directory)
    return balassa


def create_table(balassa, query, parameters=(), name="sample"):
    with duckdb.connect(balassa.path) as connection:
        connection.execute(
            f"create or replace table {quote_identifier(name)} as {query}", parameters
        )


def read_sheets(path):
    with CalamineWorkbook.from_path(path) as book:
        return {
            name: book.get_sheet_by_name(name, load_merged_cells=False).to_python()
            for name in book.sheet_names
        }


def export_sample(balassa, extension):
    """Export the table `sample`, and return the command's output and the rows read back."""
    path = f"sample.{extension}"
    output = balassa.run("export", "sample", "--output", path, "--overwrite")
    if extension == "xlsx":
        return output, read_sheets(path)["sample"][1:]
    frame = pd.read_stata(path) if extension == "dta" else pd.read_parquet(path)
    return output, frame.astype(object).to_numpy().tolist()


# SQL type, literal, and the value expected in xlsx and in dta. TEXT means the literal itself.
TEXT = object()
BOUNDARY_CASES = [
    ("bigint", "999999999999999", 10**15 - 1, 10**15 - 1),
    ("bigint", "1000000000000001", TEXT, 10**15 + 1),
    ("bigint", str(2**53), TEXT, 2**53),
    ("bigint", str(2**53 + 1), TEXT, TEXT),
    ("bigint", str(-(2**63)), TEXT, TEXT),
    ("ubigint", str(2**64 - 1), TEXT, TEXT),
    ("uhugeint", str(2**128 - 1), TEXT, TEXT),
    ("hugeint", "12", 12, 12),
    # Stata's integer types use these values as missing-value codes.
    ("tinyint", "101", 101, 101),
    ("smallint", "32741", 32741, 32741),
    ("integer", "2147483647", 2147483647, 2147483647),
    ("decimal(38, 20)", "-1234567890123.45", -1234567890123.45, -1234567890123.45),
    ("decimal(20, 2)", "123456789012345.67", TEXT, TEXT),
    ("double", "8.98e+307", 8.98e307, 8.98e307),
    ("double", repr(2.0**1023), 2.0**1023, TEXT),
    ("double", "-1.7e+308", TEXT, TEXT),
    ("float", repr(2.0**127), 2.0**127, 2.0**127),
    ("date", "1900-03-01", date(1900, 3, 1), datetime(1900, 3, 1)),
    ("date", "1899-12-31", TEXT, datetime(1899, 12, 31)),
    ("date", "1500-06-30", TEXT, datetime(1500, 6, 30)),
    ("date", "0001-01-01", TEXT, TEXT),
    ("date", "9999-12-31", date(9999, 12, 31), datetime(9999, 12, 31)),
    ("date", "5000000-01-01", TEXT, TEXT),
    ("date", "infinity", TEXT, TEXT),
    ("timestamp", "-infinity", TEXT, TEXT),
    ("timestamp", "1850-01-02 03:04:05", TEXT, datetime(1850, 1, 2, 3, 4, 5)),
    ("timestamp", "2020-01-02 03:04:05.678", *[datetime(2020, 1, 2, 3, 4, 5, 678000)] * 2),
    ("timestamp", "2020-01-02 03:04:05.678901", TEXT, TEXT),
]


@pytest.mark.parametrize(("extension", "case_index"), [("xlsx", 2), ("dta", 3)])
def test_boundary_values_are_exact_and_conversions_reported(balassa, extension, case_index):
    fields = (f"'{case[1]}'::{case[0]} as c{index}" for index, case in enumerate(BOUNDARY_CASES))
    create_table(balassa, f"select {', '.join(fields)}")
    output, [row] = export_sample(balassa, extension)
    assert row == [
        case[1] if case[case_index] is TEXT else case[case_index] for case in BOUNDARY_CASES
    ]
    assert re.findall(r"Column c(\d+) of sample: Written as text", output) == [
        str(index) for index, case in enumerate(BOUNDARY_CASES) if case[case_index] is TEXT
    ]


@pytest.mark.parametrize("extension", ["xlsx", "dta", "parquet"])
def test_text_column_keeps_numeric_order(balassa, extension):
    values = [9, 10, 2**53 + 1]
    create_table(balassa, "select unnest(?)::hugeint as id, 1::hugeint as total", [values[::-1]])
    output, rows = export_sample(balassa, extension)
    assert rows == [[str(value), 1] for value in values]
    assert "Column id of sample: Written as text" in output


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (f"[1, {2**53 + 1}]::hugeint[]", f"[1, {2**53 + 1}]"),
        (f"{{'total': {2**53 + 1}::hugeint}}", f"{{'total': {2**53 + 1}}}"),
        ("[interval '1.000001 seconds']", "['00:00:01.000001']"),
        ("[1, 2]::hugeint[]", [1, 2]),
    ],
)
def test_parquet_rounds_no_nested_value(balassa, expression, expected):
    create_table(balassa, f"select {expression} as nested")
    [[actual]] = export_sample(balassa, "parquet")[1]
    assert (actual if isinstance(actual, str) else list(actual)) == expected


def test_parquet_interval_keeps_microseconds(balassa):
    create_table(balassa, "select interval '1.000001 seconds' as duration")
    assert export_sample(balassa, "parquet")[1] == [["00:00:01.000001"]]


@pytest.mark.parametrize("extension", ["xlsx", "dta"])
def test_non_finite_values_are_missing_and_counted(balassa, extension):
    create_table(balassa, "select 1 as id, unnest(['1.5', 'inf', '-inf', 'nan', null])::double x")
    output, rows = export_sample(balassa, extension)
    assert len(rows) == 5
    assert [value for _, value in rows if value != "" and pd.notna(value)] == [1.5]
    assert "values (3) are written as missing" in output


@pytest.mark.parametrize("extension", ["xlsx", "dta"])
def test_empty_relation_is_exported(balassa, extension):
    create_table(balassa, "select 1 as id, 'a' as name, true as flag, date '2020-01-01' d limit 0")
    assert export_sample(balassa, extension)[1] == []


@pytest.mark.parametrize("extension", ["xlsx", "dta"])
@settings(max_examples=4)
@given(
    rows=st.lists(
        st.tuples(
            st.floats(-8e307, 8e307),
            st.text(st.characters(codec="utf-8", exclude_characters="\0\ufffe\uffff")),
        ),
        min_size=30,
    )
)
def test_floats_and_text_round_trip(balassa, extension, rows):
    texts = [" ", " \n ", "a\r\nb\t", "_x0041_x0042_", "_x0041\x01", "=1", "#REF!", "é" * 3000]
    expected = [[index, *row] for index, row in enumerate(rows + [(0.1 + 0.2, t) for t in texts])]
    columns = [list(column) for column in zip(*expected, strict=True)]
    create_table(balassa, "select unnest(?) as id, unnest(?) as x, unnest(?) as name", columns)
    assert export_sample(balassa, extension)[1] == expected


@pytest.mark.parametrize(
    ("extension", "expression", "code"),
    [
        ("xlsx", "repeat('😀', 16384)", "text_too_long"),
        ("dta", "'a' || chr(0) || 'b'", "text_contains_nul"),
    ],
)
def test_text_that_would_be_truncated_is_rejected(
    balassa, monkeypatch, extension, expression, code
):
    create_table(balassa, f"select {expression} as name")
    monkeypatch.setattr(tempfile, "tempdir", str(balassa.directory))
    output = balassa.run_refused("export", "sample", "--format", extension)
    assert_refusal(output, code, "CSV or Parquet")
    assert list(balassa.directory.iterdir()) == [balassa.path]


@pytest.mark.parametrize(
    ("extension", "module", "limit_name", "code"),
    [
        ("xlsx", workbook, "MAX_COLUMNS", "too_many_export_columns"),
        ("xlsx", workbook, "MAX_SHEET_BYTES", "sheet_too_large"),
        ("dta", stata, "MAX_ROWS", "too_many_export_rows"),
        ("dta", stata, "MAX_COLUMNS", "too_many_export_columns"),
    ],
)
def test_oversized_relation_is_rejected(balassa, monkeypatch, extension, module, limit_name, code):
    monkeypatch.setattr(module, limit_name, 2)
    output = balassa.run_refused("export", "exports", "--format", extension)
    assert_refusal(output, code, "CSV or Parquet")
    assert not Path("export").exists()


def test_sheet_names_are_valid_and_mapped_to_relations(balassa):
    expected = {
        "x" * 31 + "a": "x" * 29 + "_2",
        "x" * 31 + "b": "x" * 29 + "_3",
        "x" * 31: "x" * 31,
        "history": "_history",
        "a/b": "a_b_2",
        "a_b": "a_b",
        "'[q]:*?\\\x07'": "__q_______",
        "y" * 30 + "'s": "y" * 30 + "_",
        "about the columns": "about the columns_2",
        "😀" * 16: "😀" * 15,
    }
    for index, name in enumerate(expected):
        create_table(balassa, f"select {index} as id", name=name)
    output = balassa.run("export", *expected, "--output", "names.xlsx")
    sheets = read_sheets("names.xlsx")
    notes = sheets.pop("About the columns")
    assert sheets == {name: [["id"], [index]] for index, name in enumerate(expected.values())}
    assert {row[0]: row[3] for row in notes[1:]} == expected
    assert "history is on the sheet _history" in output


def test_stata_names_are_valid_and_labelled(balassa):
    reserved_names = ["str12", "strL", "alias", "_r_b", "_n", "if", "long", "2020"]
    expected = {name: f"_{name}" for name in reserved_names} | {
        "_if": "_if",
        "if": "_if_2",
        "a b": "a_b",
        "v" * 33: "v" * 32,
        "v" * 90: "v" * 30 + "_2",
        "string": "string",
    }
    fields = (f"{index} as {quote_identifier(name)}" for index, name in enumerate(expected))
    create_table(balassa, f"select {', '.join(fields)}")
    output, rows = export_sample(balassa, "dta")
    with pd.read_stata("sample.dta", iterator=True) as reader:
        labels = reader.variable_labels()
    assert rows == [list(range(len(expected)))]
    assert list(labels) == list(expected.values())
    assert list(labels.values()) == [name.replace("v" * 90, "v" * 77 + "...") for name in expected]
    assert "str12 is _str12" in output


def test_file_names_are_valid_on_windows(balassa):
    expected = {
        "con": "_con_2.csv",
        "_con": "_con.csv",
        "com1": "_com1.csv",
        "nul.old": "_nul.old.csv",
        "a:b": "a%3Ab.csv",
        "z" * 300: "z" * 251 + ".csv",
    }
    for index, name in enumerate(expected):
        create_table(balassa, f"select {index} as id", name=name)
    balassa.run("export", *expected)
    assert {path.name: path.read_text() for path in Path("export").iterdir()} == {
        name: f"id\n{index}\n" for index, name in enumerate(expected.values())
    }


@given(st.lists(st.text("aA_2/", min_size=1, max_size=6), max_size=30))
def test_generated_names_are_unique_and_valid(names):
    rules = NameRules(4, is_reserved="aa".__eq__, forbidden_pattern=re.compile("/"))
    unique_names = make_unique_names(names, rules)
    assert len({name.lower() for name in unique_names}) == len(names)
    assert all(len(name) <= 4 and "/" not in name and name != "aa" for name in unique_names)
