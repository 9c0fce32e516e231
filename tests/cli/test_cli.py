"""The command line's contract: streams, exit codes and formats."""

import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from harness import CliHarness, assert_refusal, generate_exports, generate_trade, to_long_table

from balassa.cli.console import print_notice

HEAVY_LIBRARIES = {"alembic", "flask", "numpy", "pandas", "plotly", "pyarrow", "requests", "scipy"}


@pytest.fixture(scope="module")
def with_trade(tmp_path_factory):
    """A warehouse with one dataset, which tests share and so must not change."""
    balassa = CliHarness(tmp_path_factory.mktemp("trade"))
    balassa.load_trade(generate_trade(1))
    return balassa


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        (["--version"], set()),
        (["--help"], set()),
        (["query", "from eci"], set()),
        (["history"], set()),
        (["status"], {"numpy"}),
    ],
)
def test_command_imports_no_heavy_library(with_trade, arguments, allowed):
    process = subprocess.run(
        with_trade.build_command(*arguments),
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in process.stderr.splitlines()}
    assert "click" in imported
    assert imported & HEAVY_LIBRARIES <= allowed


def test_query_formats_escape_names(balassa):
    names = ["=1+1", "[red]x[/red]", "O'Hara; drop table eci"]
    balassa.load_trade(
        to_long_table(generate_exports(1, locations=3), locations=names), dataset="it's"
    )
    sql = "select location, -1.5 as number, null as nothing from eci order by 1"
    assert json.loads(balassa.run("query", sql, "--format", "json")) == [
        {"location": name, "number": -1.5, "nothing": None} for name in sorted(names)
    ]
    assert balassa.run("query", sql, "--format", "csv").splitlines()[1] == "'=1+1,-1.5,"
    assert all(name in balassa.run("query", sql) for name in names)


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("create table mine (x integer)", "query_failed"),
        ("delete from _store.eci", "query_failed"),
        ("copy eci to '{path}'", "query_not_read_only"),
        ("selec 1", "query_failed"),
        ("", "empty_query"),
    ],
)
def test_query_never_writes(with_trade, sql, code):
    assert_refusal(with_trade.run_refused("query", sql.format(path=with_trade.path)), code, "Error")


@pytest.mark.parametrize(
    "arguments",
    [
        ["load", "trade", "x.csv", "--threshold", "nan"],
        ["load", "trade", "x.csv", "--columns", "place=A"],
        ["build", "--years", "2020:2010"],
        ["build", "--threshold", "2", "--clusters", "3"],
        ["drop"],
        ["drop", "--load", 10**45],
        ["report", "--location", "FRA", "--location", "DEU"],
        ["--memory", "plenty", "status"],
    ],
)
def test_usage_error_exits_with_2(balassa, arguments):
    assert "Usage" in balassa.run(*arguments, exit_code=2)


def test_environment_selects_the_warehouse_and_errors_go_to_stderr(with_trade):
    environment = os.environ | {"BALASSA_DB": str(with_trade.path)}

    def run_query(sql):
        arguments = [sys.executable, "-m", "balassa", "query", sql, "--format", "csv"]
        return subprocess.run(arguments, env=environment, capture_output=True, text=True)

    assert run_query("select count(*) as n from eci").stdout == "n\n12\n"
    process = run_query("from nowhere")
    assert (process.returncode, process.stdout) == (1, "")
    assert "nowhere" in process.stderr


def test_nested_values_are_valid_json(with_trade):
    sql = "select ['nan'::double, 1] as list, map {date '2020-01-01': 1.5} as map"
    assert json.loads(with_trade.run("query", sql, "--format", "json")) == [
        {"list": [None, 1], "map": {"2020-01-01": 1.5}}
    ]


def test_notice_strips_control_characters(capsys):
    print_notice("Unknown: Foo\x1b]0;title\x07land.")
    assert capsys.readouterr().err == "Unknown: Foo]0;titleland.\n"


def test_columns_option_maps_a_product_table(with_trade, balassa):
    shutil.copyfile(with_trade.path, balassa.path)
    table = balassa.write_csv(pd.DataFrame({"k": ["good000"], "n": ["Tea"]}))
    command = ["load", "products", table, "--dataset", "trade"]
    assert_refusal(balassa.run_refused(*command), "unidentified_columns", "--columns product=")
    balassa.run(*command, "--columns", "product=k,name=n")
    assert (
        balassa.fetch_value("select product_name from products where product = 'good000'") == "Tea"
    )


def test_projection_only_series_is_listed_and_can_be_included(balassa):
    rows = {"country": ["FRA", "KEN", "PER"], "2000": [90, 10, 30], "2001": [91, 12, 33]}
    balassa.load_gdp(pd.DataFrame(rows), "--last-year", 1990)
    assert "3 locations in 2000-2001: projection" in balassa.run("status")
    balassa.run("build", "--series", "income", "--last-year", 2001, "--years", "2001:2001")
    assert balassa.fetch_column("select distinct first_year from gdp_clusters order by 1") == [
        2000,
        2001,
    ]
