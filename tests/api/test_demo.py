"""The demo's bundled data, and the precedence of a user's data over it."""

import shlex
import shutil

import duckdb
import pandas as pd
import pytest
from harness import CliHarness, assert_refusal, generate_trade
from publisher_server import HS, build_atlas_csv, build_wdi_zip, generate_levels

from balassa import Warehouse, solve
from balassa.core.assets import DATA_DIRECTORY


@pytest.fixture(scope="module")
def demo_run(tmp_path_factory):
    balassa = CliHarness(tmp_path_factory.mktemp("real"))
    return balassa, balassa.run("demo")


@pytest.fixture
def after_demo(demo_run, balassa):
    shutil.copyfile(demo_run[0].path, balassa.path)
    return balassa


def write_file(balassa, name, content):
    (balassa.directory / name).write_bytes(content)
    return balassa.directory / name


def make_population(countries):
    return pd.DataFrame({"country": countries, "year": 2019, "population": 5e6})


def test_demo_prints_a_ranking_and_a_shortlist_and_is_idempotent(demo_run):
    balassa, output = demo_run
    lines = [line.split() for line in output.splitlines()]
    assert ["1", "Japan", "2.42", "36081"] in lines
    shortlist = balassa.fetch_rows(
        """select opportunity_rank::varchar, product from ranked_opportunities
        where location = 'VNM' and opportunity_rank <= 5"""
    )
    assert len(shortlist) == 5 and {*shortlist} <= {tuple(line[:2]) for line in lines}
    assert lines[-1][-1] == "explore" and len(lines) <= 30
    assert balassa.fetch_rows("from out_of_date") == []

    before = balassa.path.read_bytes()
    assert balassa.run("demo") == output
    assert balassa.path.read_bytes() == before


def test_demo_states_its_sources_and_years(demo_run):
    balassa, output = demo_run
    for relation, prefix in (
        ("exports", "of"),
        ("gdp", "capita to"),
        ("population", "population to"),
    ):
        assert f"{prefix} {balassa.fetch_value(f'select max(year) from {relation}')}" in output
    page = (balassa.directory / "warehouse-report.html").read_text("utf-8")
    for text in (output, page, balassa.run("status")):
        assert "Growth Lab" in text and "World Bank" in text
        assert "enerated sample" not in text
    assert "not the latest" in page
    assert balassa.fetch_column("select distinct is_sample from loads") == [False]


def test_bundled_data_is_small():
    assert sum(path.stat().st_size for path in DATA_DIRECTORY.rglob("*") if path.is_file()) < 3e6


def test_demo_data_equals_the_published_files(demo_run, shared_data, balassa):
    balassa.run("load", "trade", shared_data / "atlas/exports_hs92_2019.parquet", "--no-build")
    balassa.run("load", "gdp", shared_data / "gdp/wdi_constant_usd.zip", "--no-build")
    balassa.run("load", "population", shared_data / "gdp/wdi_population.zip", "--no-build")
    for sql in (
        "select year, location, product, value from exports where value > 0 order by all",
        "select year, location, value from gdp order by all",
        "from population order by all",
    ):
        pd.testing.assert_frame_equal(demo_run[0].fetch_frame(sql), balassa.fetch_frame(sql))


def test_demo_refuses_a_warehouse_with_user_data(balassa):
    balassa.load_trade(generate_trade(1), "--no-build")
    assert_refusal(balassa.run_refused("demo"), "demo_in_user_warehouse", balassa.path)


def test_demo_refuses_a_warehouse_with_a_user_table(after_demo):
    with duckdb.connect(after_demo.path) as connection:
        connection.execute("create table notes (text varchar)")
    assert_refusal(after_demo.run_refused("demo"), "demo_in_user_warehouse")


def test_demo_does_not_overwrite_a_user_report(after_demo):
    page = after_demo.directory / "warehouse-report.html"
    solve(generate_trade(1)).report(output=page)
    before = page.read_bytes()
    assert "is yours" in after_demo.run("demo")
    assert page.read_bytes() == before


def test_user_data_takes_precedence_and_the_script_replays(after_demo, tmp_path):
    balassa = after_demo
    output = balassa.run(
        "load", "trade", write_file(balassa, "atlas.csv", build_atlas_csv("hs92", HS))
    )
    assert "the demo's GDP per capita and population" in output
    gdp = build_wdi_zip("GDP per capita (constant 2021 US$)", "NY.GDP.PCAP.KD", 1000)
    balassa.run("load", "gdp", write_file(balassa, "gdp.zip", gdp), "--no-build")
    balassa.run("load", "population", balassa.write_csv(make_population(["KEN", "PER"])))
    assert balassa.fetch_value("select series from series where is_default") == "wdi"
    user_rows = balassa.fetch_frame("from location_years where dataset = 'atlas' order by location")
    assert list(user_rows.gdp) == list(generate_levels(1000)[2019])
    assert list(user_rows.population.dropna()) == [5e6, 5e6]
    assert "demo's figures" not in balassa.run("report", "--output", tmp_path / "report.html")

    balassa.run("drop", "--series", "demo", "--yes")
    (tmp_path / "replica").mkdir()
    replica = CliHarness(tmp_path / "replica")
    for line in balassa.run("history", "--script").splitlines():
        if line.startswith("balassa"):
            replica.run(*shlex.split(line)[1:])
    sql = """select dataset, series, year, location, round(eci, 9), gdp, population
        from location_years order by all"""
    assert replica.fetch_rows(sql) == balassa.fetch_rows(sql)


def test_small_user_series_takes_precedence_over_the_demo_series(after_demo):
    warehouse = Warehouse(after_demo.path)
    warehouse.load_trade(
        write_file(after_demo, "atlas.csv", build_atlas_csv("hs92", HS)), no_build=True
    )
    gdp = pd.DataFrame({"country": ["KEN", "PER"], "2019": [1500, 6000]})
    warehouse.load_gdp(gdp, series="mine", no_build=True)
    assert after_demo.fetch_rows("from _store.dataset_series order by all") == [
        ("atlas", "mine"),
        ("demo", "demo"),
    ]


def test_user_load_replaces_demo_rows_of_the_same_name(after_demo):
    warehouse = Warehouse(after_demo.path)
    warehouse.load_trade(generate_trade(1), dataset="demo", no_build=True)
    assert after_demo.fetch_column("select distinct year from exports") == [2020]
    first = warehouse.load_population(make_population(["KEN", "PER"]), no_build=True)
    warehouse.load_population(make_population(["BRA", "ARG"]), no_build=True)
    warehouse.drop(load=first.load_id)
    assert after_demo.fetch_column("select location from population order by 1") == ["ARG", "BRA"]


def test_generated_sample_is_labelled_until_the_demo_replaces_it(generated_sample, balassa):
    shutil.copyfile(generated_sample.path, balassa.path)
    assert "generated sample" in balassa.run("status")
    script = balassa.run("history", "--script")
    assert script.count("came from no file") == 3
    assert "balassa demo" not in script
    assert "Japan" in balassa.run("demo")
    assert "generated sample" not in balassa.run("status")
    with duckdb.connect(balassa.path, read_only=True) as connection:
        for relation in ("history.eci", "gdp", "population"):
            assert not connection.sql(f"from {relation} where location = 'Lumessa'").fetchall()
