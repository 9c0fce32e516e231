"""A year gets a new version when, and only when, something that it depends on changes."""

import hashlib
import io
import json

import pandas as pd
import pytest
from harness import generate_exports, generate_trade, raises_refusal, to_long_table

from balassa import Warehouse
from balassa.measures.results import complexity

YEARS = (2018, 2019, 2020)
TRADE = generate_trade(1, YEARS)
CELLS_QUERY = "select year, location, product, value from exports order by all"


def fetch_rows(warehouse, sql):
    return list(warehouse.query(sql).itertuples(index=False, name=None))


def fetch_column(warehouse, sql):
    return warehouse.query(sql).iloc[:, 0].to_list()


def read_current_versions(warehouse):
    return dict(fetch_rows(warehouse, "select distinct year, version from eci"))


def to_sorted_rows(frame):
    return sorted(frame.itertuples(index=False, name=None))


@pytest.fixture
def warehouse():
    warehouse = Warehouse()
    warehouse.load_trade(TRADE, dataset="trade")
    return warehouse


def test_reloading_the_same_rows_adds_no_version_and_no_cell(warehouse):
    before = warehouse.query("from versions order by all")
    for rows in (TRADE.sample(frac=1, random_state=0), TRADE[TRADE.year == 2019]):
        assert "Nothing changed" in warehouse.load_trade(rows, dataset="trade").text
    assert "Nothing to build" in warehouse.build(threshold=1).text
    pd.testing.assert_frame_equal(warehouse.query("from versions order by all"), before)
    assert fetch_column(warehouse, "select count(*) from _store.cells") == [len(TRADE)]


def test_duplicate_load_keeps_its_rows_when_the_original_is_dropped(warehouse):
    repeated = TRADE[TRADE.year == 2019]
    warehouse.load_trade(repeated, dataset="trade")
    warehouse.drop(load=1)
    assert fetch_rows(warehouse, CELLS_QUERY) == to_sorted_rows(repeated)
    assert read_current_versions(warehouse) == {2019: 1}

    gdp = pd.DataFrame({"country": ["FRA", "KEN", "PER"], "2000": [90, 10, 30]})
    warehouse.load_gdp(gdp, series="income")
    assert "Nothing changed" in warehouse.load_gdp(gdp, series="income").text
    warehouse.drop(load=3)
    assert fetch_column(warehouse, "select value from gdp order by 1") == [10, 30, 90]


def test_revised_year_gets_a_new_version_and_keeps_the_old_one(warehouse, balassa):
    original = fetch_rows(warehouse, "select location, eci from eci where year = 2019 order by 1")
    path = balassa.write_csv(pd.concat([TRADE[TRADE.year != 2019], generate_trade(2, [2019])]))
    warehouse.load_trade(path, dataset="trade")

    assert read_current_versions(warehouse) == {2018: 1, 2019: 2, 2020: 1}
    query = "select location, eci from history.eci where year = 2019 and version = 1 order by 1"
    assert fetch_rows(warehouse, query) == original
    [version] = warehouse.table("versions", result="complexity", version=2).itertuples()
    assert version.checksums == hashlib.sha256(path.read_bytes()).hexdigest()
    assert json.loads(version.settings)["threshold"] == 1
    assert len(warehouse.table("opportunities", year=2019)) == 12 * 20


def test_new_year_solves_only_the_years_that_depend_on_it(warehouse):
    warehouse.load_trade(generate_trade(1, [2021]), dataset="trade")
    assert read_current_versions(warehouse) == dict.fromkeys([*YEARS, 2021], 1)
    warehouse.build(window=2)
    warehouse.load_trade(generate_trade(1, [2017]), dataset="trade")
    assert read_current_versions(warehouse) == {2017: 1, 2018: 3, 2019: 2, 2020: 2, 2021: 2}


def test_settings_persist_until_changed(warehouse):
    warehouse.build(threshold=1.5)
    warehouse.load_trade(generate_trade(1, [2021]), dataset="trade")
    assert read_current_versions(warehouse) == {2018: 2, 2019: 2, 2020: 2, 2021: 1}
    assert warehouse.table("rca", mcp=1).rca.min() >= 1.5
    assert "--threshold 1.5" in warehouse.status().text


def test_changed_definition_versions_every_year(warehouse, monkeypatch):
    monkeypatch.setitem(vars(complexity.MEASURE), "definition", complexity.MEASURE.definition + 1)
    warehouse.build()
    assert read_current_versions(warehouse) == dict.fromkeys(YEARS, 2)


def test_loading_in_parts_equals_one_load():
    warehouse, rows = Warehouse(), generate_trade(3)
    is_first_part = rows.location.isin(rows.location.unique()[:6])
    warehouse.load_trade(rows, dataset="whole")
    warehouse.load_trade(rows[is_first_part], dataset="parts")
    warehouse.load_trade(rows[~is_first_part], dataset="parts")
    scores = warehouse.table("eci").pivot(index="location", columns="dataset", values="eci")
    assert scores.parts.to_list() == pytest.approx(scores.whole.to_list())


def test_no_build_lists_the_out_of_date_results(warehouse):
    warehouse.load_trade(generate_trade(2, [2020, 2021]), dataset="trade", no_build=True)
    assert fetch_rows(warehouse, "select distinct year, reason from out_of_date order by 1") == [
        (2020, "inputs or settings changed"),
        (2021, "not built"),
    ]
    assert set(warehouse.table("versions", is_out_of_date=True).year) == {2020}
    assert "reflections of 'trade', 2020-2021" in str(warehouse.status())
    assert "Out of date" in str(warehouse.diff(years="2019:2020"))
    warehouse.build(dataset="trade", years="2021:2021")
    assert set(warehouse.table("out_of_date").year) == {2020}
    warehouse.build()
    assert "All results are up to date" in str(warehouse.status())


@pytest.mark.parametrize("year", [2020, 2021])
def test_load_of_a_part_of_the_products_is_refused(warehouse, year):
    part = to_long_table(generate_exports(5)[:, :12], year)
    with raises_refusal("missing_products", "'trade'", "--replace"):
        warehouse.load_trade(part, dataset="trade")
    assert fetch_rows(warehouse, CELLS_QUERY) == to_sorted_rows(TRADE)
    warehouse.load_trade(part, dataset="trade", replace=True)
    assert warehouse.table("exports").groupby("year")["product"].nunique().to_dict() == {year: 12}
    assert read_current_versions(warehouse).keys() == {year}


def test_missing_products_can_be_allowed(warehouse):
    part = to_long_table(generate_exports(5)[:, :12])
    warehouse.load_trade(part, dataset="trade", allow_missing_products=True)
    product_counts = warehouse.table("exports").groupby("year")["product"].nunique()
    assert product_counts.to_dict() == {2018: 20, 2019: 20, 2020: 12}


def test_another_unit_or_measure_is_refused(warehouse):
    dollars = TRADE.rename(columns={"value": "TradeValue in 1000 USD"})
    with raises_refusal("incompatible_load", "unit", "US dollars"):
        warehouse.load_trade(dollars, dataset="trade")

    keys = pd.DataFrame({"country": ["FRA", "KEN", "PER"], "year": 2000})
    gdp = keys.assign(**{"GDP per capita (constant 2015 US$)": [9, 1, 3]})
    rebased = keys.assign(**{"GDP per capita (constant 2010 US$)": [8, 1, 2]})
    warehouse.load_gdp(gdp, series="income", no_build=True)
    with raises_refusal("incompatible_load", "measure", 2010, 2015):
        warehouse.load_gdp(rebased, series="income")
    assert len(warehouse.table("loads")) == 2


@pytest.mark.parametrize("replaces_all", [False, True])
def test_dropping_a_load_restores_what_it_replaced(warehouse, replaces_all):
    scores_query = "select year, location, round(eci, 9) from eci order by all"
    scores = fetch_rows(warehouse, scores_query)
    warehouse.load_trade(generate_trade(9, [2020, 2021]), dataset="trade", replace=replaces_all)
    replaced = warehouse.table("raw.trade", is_current=False, year=2020)[TRADE.columns]
    assert to_sorted_rows(replaced) == to_sorted_rows(TRADE[TRADE.year == 2020])

    warehouse.drop(load=2)
    assert fetch_rows(warehouse, CELLS_QUERY) == to_sorted_rows(TRADE)
    assert fetch_rows(warehouse, scores_query) == scores
    assert fetch_column(warehouse, "select state from loads order by load_id") == [
        "active",
        "dropped",
    ]


@pytest.mark.parametrize("headers", [("value", "rca"), ("rca", "value")])
def test_presence_matches_the_rows_that_a_drop_restores(headers):
    warehouse, frame = Warehouse(), generate_trade(1).assign(value=lambda rows: rows.value / 1000)
    first, second = (frame.rename(columns={"value": header}) for header in headers)
    warehouse.load_trade(first, dataset="trade", no_build=True)
    query = "select location, product, round(rca, 9), mcp from rca order by all"
    before = fetch_rows(warehouse, query)
    warehouse.load_trade(second, dataset="trade", replace=True, no_build=True)
    assert "presence is" in str(warehouse.drop(load=2))
    assert fetch_rows(warehouse, query) == before


def test_unknown_load_cannot_be_dropped(warehouse):
    for load_id in (2, 2**31 - 1):
        with raises_refusal("unknown_load", load_id):
            warehouse.drop(load=load_id)
    assert fetch_column(warehouse, "select state from loads") == ["active"]


def test_dropping_an_earlier_load_keeps_all_rows_of_a_later_one(warehouse):
    later = pd.concat([TRADE[TRADE.year == 2020], generate_trade(1, [2021])])
    warehouse.load_trade(later, dataset="trade", no_build=True)
    warehouse.drop(load=1)
    assert fetch_rows(warehouse, CELLS_QUERY) == to_sorted_rows(later)


def test_drop_asks_for_confirmation_and_shrinks_the_file(balassa):
    balassa.load_trade(TRADE)
    balassa.load_trade(generate_trade(1, locations=200, products=1500), dataset="large")
    content = balassa.path.read_bytes()
    balassa.run("drop", "--dataset", "large", input="n\n", exit_code=1)
    assert balassa.path.read_bytes() == content

    balassa.run("drop", "--dataset", "large", input="y\n")
    assert balassa.path.stat().st_size < len(content) - 5_000_000
    assert balassa.fetch_column("select distinct dataset from versions") == ["trade"]
    assert balassa.fetch_rows(CELLS_QUERY) == to_sorted_rows(TRADE)


def test_dropping_old_versions_keeps_the_current_ones(warehouse):
    warehouse.build(presence="smooth")
    warehouse.drop(old_versions=True)
    assert fetch_column(warehouse, "select distinct version from history.eci") == [2]
    assert warehouse.table("out_of_date").empty


def test_diff_lists_the_changes_in_eci(balassa):
    balassa.load_trade(TRADE)
    balassa.load_trade(generate_trade(2, [2019]))
    history = balassa.fetch_frame("from history.eci")
    scores = history.groupby(["year", "version", "location"]).eci.first()
    for arguments, expected in (
        ([], scores[2019, 2] - scores[2019, 1]),
        (["--years", "2018:2020"], scores[2020, 1] - scores[2018, 1]),
    ):
        changes = pd.read_csv(io.StringIO(balassa.run("diff", *arguments, "--format", "csv")))
        assert changes.set_index("location").eci_change.to_dict() == pytest.approx(dict(expected))
        assert changes.eci_change.abs().is_monotonic_decreasing
    assert "2019 version 7" in balassa.run_refused("diff", "--versions", "1:7")
    versions = json.loads(balassa.run("history", "--year", 2019, "--format", "json"))
    versions = [row for row in versions if row["result"] == "complexity"]
    assert [(row["version"], row["loads"]) for row in versions] == [(1, "1"), (2, "2")]


def test_revised_wto_bulk_file_gives_version_2(shared_data):
    warehouse = Warehouse()
    warehouse.load_trade(shared_data / "wto/exports_2015_2020.xlsx")
    query = "select location, eci from history.eci where year = 2020 and version = 1 order by 1"
    original = warehouse.query(query)
    warehouse.load_trade(shared_data / "wto/bulk_1948_2023.zip")
    assert set(warehouse.table("eci", year=2020).version) == {2}
    pd.testing.assert_frame_equal(warehouse.query(query), original, check_exact=True)
    assert "CHN" in warehouse.diff(year=2020).text

    # The portal's 2020 has only totals, which replace nothing.
    warehouse.load_trade(shared_data / "wto/portal_2014_2020.zip")
    assert set(warehouse.table("eci", year=2020).version) == {2}


def test_year_with_only_wto_totals_replaces_nothing():
    def create_groups(year, groups):
        rows = [
            (year, country, group, value + offset)
            for offset, country in enumerate(["FRA", "KEN", "PER"])
            for group, value in groups.items()
        ]
        return pd.DataFrame(rows, columns=TRADE.columns)

    warehouse, groups = Warehouse(), {"TO": 100, "AG": 20, "MI": 30, "MIFU": 10, "MA": 40}
    warehouse.load_trade(create_groups(2020, groups), dataset="wto")
    before = warehouse.table("exports", year=2020)
    later = pd.concat([create_groups(2019, groups), create_groups(2020, {"TO": 500})])
    warehouse.load_trade(later, dataset="wto")
    pd.testing.assert_frame_equal(warehouse.table("exports", year=2020), before)
    assert set(warehouse.table("versions", result="complexity", year=2020).version) == {1}


def write_wdi_release(directory, release_year, **values_by_country):
    """Write a World Bank file that covers 2018 to 2021, whatever `release_year` is."""
    lines = [
        "Data Source,World Development Indicators",
        f"Last Updated Date,{release_year}-07-01",
        "Country Name,Country Code,Indicator Name,Indicator Code,2018,2019,2020,2021",
        *(
            f"{code},{code},GDP per capita (constant 2015 US$),NY.GDP.PCAP.KD" + f",{value}" * 4
            for code, value in values_by_country.items()
        ),
    ]
    path = directory / f"release_{release_year}.csv"
    path.write_text("\n".join(lines))
    return path


def test_projections_of_an_old_release_never_become_observed_values(tmp_path):
    warehouse = Warehouse()
    query = "select location, max(year), max(value) from gdp group by 1 order by 1"
    warehouse.load_gdp(write_wdi_release(tmp_path, 2020, FRA=100, USA=200), no_build=True)
    warehouse.load_gdp(write_wdi_release(tmp_path, 2022, FRA=110), no_build=True)
    assert fetch_rows(warehouse, query) == [("FRA", 2021, 110), ("USA", 2019, 200)]
    warehouse.load_gdp(write_wdi_release(tmp_path, 2019, FRA=90), no_build=True)
    values = warehouse.table("gdp", location="FRA").sort_values("year").value
    assert values.to_list() == [90, 110, 110, 110]
    warehouse.drop(load=2)
    assert fetch_rows(warehouse, query) == [("FRA", 2019, 100), ("USA", 2019, 200)]


def test_reload_applies_after_another_load_replaced_it_through_an_alias():
    warehouse, options = Warehouse(), {"series": "income", "no_build": True}
    gdp = pd.DataFrame({"country": ["FRA", "KEN", "Fooland"], "year": 2000, "value": [9, 1, 3]})
    warehouse.load_gdp(gdp, **options)
    warehouse.alias("Fooland", "NRU")
    warehouse.load_gdp(gdp.replace({"Fooland": "NRU", 3: 4}), **options)
    warehouse.load_gdp(gdp, **options)
    assert warehouse.table("gdp", location="NRU").value.item() == 3


def test_dropping_a_replacement_restores_the_later_years_of_a_series():
    warehouse, options = Warehouse(), {"series": "income", "no_build": True}
    gdp = pd.DataFrame({"country": ["FRA", "KEN"], "2000": [900, 100], "2001": [910, 120]})
    warehouse.load_gdp(gdp, **options)
    warehouse.load_gdp(gdp.drop(columns="2001"), replace=True, **options)
    warehouse.drop(load=2)
    assert warehouse.table("gdp").year.max() == 2001
