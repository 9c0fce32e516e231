"""The Python API: DataFrames in, DataFrames and results out, and no side effects."""

import ast
import inspect
import json
import subprocess
import sys
from operator import methodcaller
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import polars as pl
import pyarrow as pa
import pytest
from harness import generate_exports, generate_trade, raises_refusal, to_long_table
from relations import find_differences, read_results

from balassa import Warehouse, solve
from balassa.cli.main import main

SOURCE_DIRECTORY = Path(inspect.getfile(Warehouse)).parents[1]
TRADE = generate_trade(1, years=(2019, 2020))


@pytest.fixture(scope="module")
def solution():
    return solve(TRADE, dataset="trade")


def test_file_and_frame_give_identical_relations(balassa, tmp_path):
    balassa.load_trade(TRADE, "--presence", "smooth")
    warehouse = Warehouse(tmp_path / "frame.duckdb")
    warehouse.load_trade(TRADE.sample(frac=1, random_state=0), dataset="trade", presence="smooth")
    assert find_differences(read_results(warehouse.path), read_results(balassa.path)) == {}


@pytest.mark.parametrize(
    "convert",
    [
        pl.from_pandas,
        lambda rows: pa.Table.from_pandas(rows, preserve_index=False),
        lambda rows: rows.pivot(index="location", columns="product", values="value"),
    ],
    ids=["polars", "arrow", "matrix"],
)
def test_solve_accepts_each_table_type(solution, convert):
    ranking = solve(convert(TRADE[TRADE.year == 2020])).table("eci")
    expected = solution.table("eci", year=2020)
    assert ranking.location.to_list() == expected.location.to_list()
    assert ranking.eci.to_numpy() == pytest.approx(expected.eci.to_numpy())


def test_frame_load_records_a_content_checksum():
    warehouse = Warehouse()
    for rows in (TRADE, TRADE.copy(), TRADE.assign(value=TRADE.value + 1)):
        warehouse.load_trade(rows, no_build=True)
    first, identical, modified = warehouse.table("loads").checksum
    assert first == identical != modified


def test_table_filters_by_values_lists_and_ranges(solution):
    assert len(solution.table("eci", dataset="trade", year=np.int64(2019))) == 12
    assert len(solution.table("history.eci", years="2019:2020", location=["place001", "x"])) == 2
    assert solution.query("select count(*) as n from eci where year = $year", year=2020).n[0] == 12


@pytest.fixture(scope="module")
def initial_tables(solution):
    return {name: solution.table(name) for name in ("eci", "datasets")}


@pytest.mark.parametrize(
    ("call", "code", "value"),
    [
        (methodcaller("build", presence="smoth"), "invalid_option_value", "rca, smooth"),
        (methodcaller("build", treshold=2), "unknown_option", "threshold"),
        (methodcaller("build", threshold=-1), "invalid_option_value", "above 0"),
        (methodcaller("build", intervals="no"), "invalid_option_value", "True"),
        (methodcaller("build", complex_end="Atlantis"), "unknown_location", "'Atlantis'"),
        (methodcaller("build", threshold=2, clusters=3), "invalid_option_combination", "clusters"),
        (methodcaller("load_trade", TRADE, window=0), "invalid_option_value", "from 1 to 100"),
        (methodcaller("load_trade", []), "no_source", "sources"),
        (methodcaller("alias", remove=True), "invalid_option_combination", "LABEL"),
        (methodcaller("alias", "Zork", "Atlantis"), "unknown_country", "'Atlantis'"),
        (methodcaller("table", "ecii"), "unknown_relation", ": eci"),
        (methodcaller("table", "eci", country="FRA"), "unknown_column", "'country'"),
        (methodcaller("table", "eci", dataset="nothing"), "unknown_owner", "'nothing'"),
        (methodcaller("table", "eci", years="2020:2019"), "invalid_option_value", "years"),
        (methodcaller("query", "delete from _store.eci"), "query_failed", "read-only"),
        (methodcaller("figure", "pie"), "unknown_chart", "eci_ranking"),
    ],
)
def test_refused_call_leaves_the_warehouse_unchanged(solution, initial_tables, call, code, value):
    with raises_refusal(code, value):
        call(solution)
    for name, expected in initial_tables.items():
        assert solution.table(name).equals(expected)


def test_reads_see_writes_from_any_instance_or_process(balassa):
    warehouse, sql = Warehouse(balassa.path), "select max(year) as last from eci"
    warehouse.load_trade(TRADE, dataset="trade")
    assert warehouse.query(sql)["last"][0] == 2020
    Warehouse(balassa.path).load_trade(generate_trade(1, [2021]), dataset="trade")
    assert warehouse.query(sql)["last"][0] == 2021
    later_file = balassa.write_csv(generate_trade(1, [2022]))
    subprocess.run(
        balassa.build_command("load", "trade", later_file, "--dataset", "trade"), check=True
    )
    assert warehouse.table("eci").year.max() == 2022

    warehouse.load_trade(generate_trade(2, [2022]), dataset="trade", no_build=True)
    assert "out of date" in warehouse.table("eci").attrs["notices"][0]


def test_result_renders_as_text_and_as_escaped_html():
    names = ["<script>", *(f"place{number}" for number in "abcdefghijk")]
    warehouse = solve(to_long_table(generate_exports(1)[::-1], locations=names), min_share=0)
    warehouse.result.tables["All"] = warehouse.table("eci").to_dict("records")
    assert "Most complex of 12" in repr(warehouse)
    assert "&lt;script&gt;" in warehouse._repr_html_()
    assert "<script>" not in warehouse._repr_html_()


def test_figure_has_the_relation_values_and_the_sample_warning(generated_sample):
    warehouse = Warehouse(generated_sample.path)
    figure = warehouse.figure("eci_ranking", year=2020)
    assert isinstance(figure, go.Figure)
    assert "2020" in figure.layout.title.text
    assert "generated sample" in figure.layout.title.subtitle.text
    plotted = [value for trace in figure.data for value in trace.x if value is not None]
    assert np.nanmax(plotted) == pytest.approx(
        warehouse.table("eci", year=2020).eci.max(), abs=1e-4
    )
    assert warehouse.figure("gdp_peers", location="Lumessa").data


def test_api_prints_nothing_creates_no_file_and_keeps_global_state(tmp_path):
    script = """
import gc, json, os, sys, tempfile, warnings
import duckdb, numpy as np, pandas as pd
rows = pd.read_json(sys.stdin)
def get_state():
    return [tempfile.gettempdir(), gc.get_threshold(), os.getcwd(), np.geterr(), id(sys.stdout),
            [name for name, module in sys.modules.items() if module is None],
            "click" in sys.modules]
before, created = get_state(), []
def record_file_creation(event, arguments):
    if event in ("os.mkdir", "tempfile.mkstemp", "tempfile.mkdtemp"):
        created.append(str(arguments[0]))
sys.addaudithook(record_file_creation)
import balassa
solution = balassa.solve(rows)
solution.load_gdp(rows.groupby(["year", "location"], as_index=False).value.sum())
assert len(solution.table("eci")) and len(solution.table("gdp_clusters"))
assert get_state() == before, (before, get_state())
assert not [name for name in created if "__pycache__" not in name], created
"""
    process = subprocess.run(
        [sys.executable, "-c", script],
        input=json.dumps(TRADE.to_dict("records")),
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (process.returncode, process.stdout, process.stderr) == (0, "", "")
    assert list(tmp_path.iterdir()) == []


def test_every_command_is_a_method_and_every_option_a_keyword():
    commands = {name: main.commands[name] for name in main.commands.keys() - {"load", "query"}}
    for name, command in main.commands["load"].commands.items():
        commands[f"load_{name}"] = command
    for name, command in commands.items():
        keywords = inspect.signature(getattr(Warehouse, name)).parameters
        options = {parameter.name for parameter in command.params} - {"output_format"}
        assert options <= keywords.keys(), name


def test_only_the_cli_imports_click_and_it_bypasses_no_layer():
    for path in SOURCE_DIRECTORY.rglob("*.py"):
        nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
        imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
        imported |= {
            name.name for node in nodes if isinstance(node, ast.Import) for name in node.names
        }
        forbidden = ("click",)
        if path.parent.name == "cli":
            forbidden = ("duckdb", "balassa.datasets", "balassa.measures", "balassa.storage")
        assert not [name for name in imported if name.startswith(forbidden)], path


@pytest.mark.parametrize("package", ["api", "cli"])
def test_package_has_no_sql_on_the_private_schema(package):
    paths = list((SOURCE_DIRECTORY / package).glob("*.py"))
    assert paths
    assert not [path for path in paths if "_store." in path.read_text("utf-8")]
