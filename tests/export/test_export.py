"""`export`. Each file is read back with another library than the one that wrote it."""

import csv
import shlex
import shutil
from datetime import datetime
from functools import partial
from pathlib import Path

import duckdb
import pandas as pd
import pytest
from harness import CliHarness, assert_refusal, generate_exports, generate_trade, to_long_table
from openpyxl import load_workbook

from balassa.export import csv_parquet, workbook, writer

NAMES = ["=1+1", "+SUM(A1)", "@home", "#N/A", "bell\x07ring", "_x0041_", 'say "a,b"', "Côte"]
TRADE = generate_trade(1, years=(2019, 2020))
read_workbook = partial(pd.read_excel, engine="calamine")


@pytest.fixture(scope="module")
def warehouse_path(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("export"))
    balassa.load_trade(TRADE)
    balassa.load_trade(generate_trade(2), dataset="other")
    with duckdb.connect(balassa.path) as connection:
        connection.execute("create table odd as select unnest(?) as name, '0101' as code", [NAMES])
        connection.execute("create view broken as select error('no ' || name) as cause from odd")
    return balassa.path


@pytest.fixture
def balassa(balassa, warehouse_path, monkeypatch):
    shutil.copyfile(warehouse_path, balassa.path)
    monkeypatch.chdir(balassa.directory)
    return balassa


def snapshot_directory():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def run_refused_export(balassa, *arguments):
    """Run an export that must be refused and change no file, and return its output."""
    before = snapshot_directory()
    message = balassa.run_refused("export", *arguments)
    assert snapshot_directory() == before
    return message


@pytest.mark.parametrize(
    ("file", "read"),
    [("a.csv", pd.read_csv), ("a.parquet", pd.read_parquet), ("a.xlsx", read_workbook)],
)
def test_rows_round_trip(balassa, file, read):
    balassa.run("export", "exports", "--dataset", "trade", "--years", "2020", "--output", file)
    expected = TRADE[TRADE.year == 2020]
    assert read(file)[expected.columns].values.tolist() == expected.values.tolist()


def test_the_default_set_has_results_and_sources_but_no_pairs_or_empty_relations(balassa):
    balassa.run("export", "--dataset", "other")
    stems = {path.stem for path in Path("export").iterdir()}
    assert {"eci", "pci", "rca", "loads", "versions"} <= stems
    assert not {"proximity", "gdp"} & stems
    assert list(pd.read_csv("export/loads.csv").dataset) == ["other"]


def test_a_workbook_has_a_sheet_for_each_relation_and_describes_the_columns(balassa):
    balassa.run("export", "eci", "history.eci", "loads", "--output", "all.xlsx")
    sheets = read_workbook("all.xlsx", sheet_name=None)
    assert list(sheets) == ["eci", "history.eci", "loads", "About the columns"]
    assert len(sheets["eci"]) == 3 * 12
    assert sheets["About the columns"].description.notna().all()


def test_text_stays_text_in_a_workbook(balassa):
    balassa.run("export", "odd", "--output", "odd.xlsx")
    assert {cell.data_type for row in load_workbook("odd.xlsx")["odd"] for cell in row} == {"s"}
    rows = read_workbook("odd.xlsx", dtype=object, na_filter=False).values.tolist()
    assert rows == [[name, "0101"] for name in sorted(NAMES)]


def test_workbook_preserves_each_data_type(balassa):
    row = (True, 7, 0.1 + 0.2, None, 1.25, " <a> & b ", datetime(2020, 2, 3, 4, 5, 6))
    with duckdb.connect(balassa.path) as connection:
        connection.execute(
            """create table kinds as select ? as a, ? as b, ? as c, ?::integer as d,
            ?::decimal(5, 2) as e, ? as f, ? as g, date '1999-12-31' as h""",
            row,
        )
    balassa.run("export", "kinds", "--output", "kinds.xlsx")
    sheet = load_workbook("kinds.xlsx")["kinds"]
    assert [*sheet.values] == [tuple("abcdefgh"), (*row, datetime(1999, 12, 31))]
    assert sheet.freeze_panes == "A2"


def test_formulas_are_escaped_in_csv_and_exact_in_parquet(balassa):
    balassa.run("export", "odd", "eci")
    balassa.run("export", "odd", "--format", "parquet")
    with Path("export/odd.csv").open(encoding="utf-8") as file:
        names = {row["name"] for row in csv.DictReader(file)}
    assert names == {"'=1+1", "'+SUM(A1)", "'@home", *NAMES[3:]}
    assert set(pd.read_parquet("export/odd.parquet").name) == set(NAMES)
    assert pd.read_csv("export/eci.csv").eci.min() < 0


def test_sheet_row_limit_is_exact(balassa, monkeypatch):
    monkeypatch.setattr(workbook, "MAX_ROWS", len(NAMES) - 1)
    assert_refusal(
        run_refused_export(balassa, "odd", "--output", "new/odd.xlsx"),
        "too_many_export_rows",
        "odd",
        len(NAMES) - 1,
    )
    monkeypatch.setattr(workbook, "MAX_ROWS", len(NAMES))
    balassa.run("export", "odd", "--output", "new/odd.xlsx")


@pytest.mark.parametrize(
    ("select", "code"),
    [
        ("from range(1048576)", "too_many_export_rows"),
        ("select repeat('x', 32768) as text", "text_too_long"),
    ],
)
def test_oversized_sheet_is_refused_not_truncated(balassa, select, code):
    with duckdb.connect(balassa.path) as connection:
        connection.execute(f"create view large as {select}")
    output = run_refused_export(balassa, "eci", "large", "--format", "xlsx")
    assert_refusal(output, code, "large", "CSV or Parquet")


def test_many_pairs_are_written_only_on_request(balassa, monkeypatch):
    monkeypatch.setattr(writer, "MAX_PAIRS", 500)
    assert_refusal(run_refused_export(balassa, "proximity"), "too_many_pairs", "--all-pairs")
    balassa.run("export", "proximity", "--dataset", "other", "--output", "one_year.csv")
    balassa.run("export", "proximity", "--all-pairs", "--output", "all.csv")
    assert len(pd.read_csv("all.csv")) == balassa.fetch_value("select count(*) from proximity")


def test_large_parquet_is_partitioned_and_leaves_no_stale_year(balassa, monkeypatch):
    monkeypatch.setattr(csv_parquet, "MAX_UNPARTITIONED_ROWS", 100)
    export = ("export", "exports", "--format", "parquet", "--dataset", "trade")
    directory = Path("export/exports.parquet")
    balassa.run(*export)
    assert sorted(path.name for path in directory.iterdir()) == ["year=2019", "year=2020"]
    totals = pd.read_parquet(directory).groupby("year").value.sum()
    assert totals.to_dict() == TRADE.groupby("year").value.sum().to_dict()

    balassa.run(*export, "--years", "2020", "--overwrite")
    assert [path.name for path in directory.iterdir()] == ["year=2020"]
    (directory / "notes.txt").write_text("mine")
    assert_refusal(
        run_refused_export(balassa, *export[1:], "--overwrite"), "output_not_replaceable", directory
    )


def test_only_target_files_are_replaced_and_only_with_overwrite(balassa):
    for name in ("eci.csv", "notes.csv"):
        Path(name).write_text("mine")
    assert_refusal(
        run_refused_export(balassa, "pci", "eci", "--output", "."),
        "output_exists",
        "eci.csv",
        "--overwrite",
    )
    balassa.run("export", "pci", "eci", "--output", ".", "--overwrite")
    assert len(pd.read_csv("eci.csv")) == 3 * 12
    assert Path("notes.csv").read_text() == "mine"


def test_the_warehouse_is_never_overwritten(balassa):
    balassa.path = balassa.path.rename("warehouse.csv")
    Path("link.csv").symlink_to(balassa.path)
    for output in ("warehouse.csv", "link.csv"):
        message = run_refused_export(balassa, "eci", "--output", output, "--overwrite")
        assert_refusal(message, "output_is_warehouse", output)


@pytest.mark.parametrize("file_format", ["csv", "parquet", "xlsx"])
def test_a_failure_midway_leaves_the_earlier_export(balassa, file_format):
    balassa.run("export", "eci", "--years", "2019", "--format", file_format)
    message = run_refused_export(balassa, "eci", "broken", "--format", file_format, "--overwrite")
    assert_refusal(message, "view_failed")


@pytest.mark.parametrize(
    ("arguments", "code", "value"),
    [
        (["ecii"], "unknown_relation", "are: eci"),
        (["_store.eci"], "unknown_relation", "_store.eci"),
        (["eci", "--dataset", "wto"], "unknown_owner", "wto"),
        (["products", "--years", "2020"], "filter_column_missing", "column year"),
        (["eci", "pci", "--output", "two.csv"], "several_relations_in_one_file", "two.csv"),
        (
            ["eci", "--output", "warehouse.duckdb/"],
            "output_parent_not_directory",
            "warehouse.duckdb",
        ),
    ],
)
def test_invalid_request_is_refused(balassa, arguments, code, value):
    assert_refusal(run_refused_export(balassa, *arguments), code, value)


def test_out_of_date_results_are_announced(balassa):
    balassa.load_trade(to_long_table(generate_exports(3)), "--no-build")
    assert "Out of date" in balassa.run("export", "eci")


def test_a_stata_file_has_the_rows_and_labels_its_variables(generated_sample, tmp_path):
    generated_sample.run("export", "location_years", "--output", tmp_path / "panel.dta")
    with pd.read_stata(tmp_path / "panel.dta", iterator=True) as reader:
        actual, labels = reader.read(), reader.variable_labels()
    expected = generated_sample.fetch_frame("from location_years order by all")
    assert actual.location.to_list() == expected.location.to_list()
    for column in ("year", "eci", "eci_rank", "gdp", "is_out_of_date"):
        pd.testing.assert_series_equal(actual[column].astype(float), expected[column].astype(float))
    assert labels["eci"].startswith("Economic Complexity Index")


@pytest.mark.parametrize(
    ("command", "name"), [(["export", "eci"], "eci.sav"), (["report"], "page.pdf")]
)
def test_unknown_suffix_is_refused_with_working_suggestions(balassa, command, name):
    directory = balassa.directory / "output"
    directory.mkdir()
    output = balassa.run_refused(*command, "--output", directory / name)
    assert_refusal(output, "unknown_output_format")
    assert list(directory.iterdir()) == []
    suggestions = [line for line in output.splitlines() if line.startswith("  balassa")]
    for suggestion in suggestions:
        balassa.run(*shlex.split(suggestion)[3:])
    assert len(list(directory.iterdir())) == len(suggestions) > 0
