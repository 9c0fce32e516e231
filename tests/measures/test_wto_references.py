"""The WTO's real downloads against independently computed values."""

import pytest
from harness import assert_refusal

ECI_2020 = "select location, eci from eci where year = 2020 and eci is not null"


@pytest.mark.parametrize(
    "file", ["exports_2015_2020.xlsx", "exports_2015_2020.csv", "bulk_2019_2020.csv"]
)
def test_the_reference_values_for_2020(balassa, shared_data, file):
    balassa.run("load", "trade", shared_data / "wto" / file)
    counts_sql = (
        "select count(distinct location), count(distinct product) from exports where year = 2020"
    )
    assert balassa.fetch_rows(counts_sql) == [(178, 17)]
    china_filter = "where year = 2020 and location = 'CHN'"
    assert balassa.fetch_value(
        f"select sum(value) / 1e6 from exports {china_filter}"
    ) == pytest.approx(2_590_221, abs=0.5)
    rca = dict(balassa.fetch_rows(f"select product_name, round(rca, 3) from rca {china_filter}"))
    assert (rca["Textiles"], rca["Fuels"]) == (3.138, 0.139)
    assert balassa.fetch_value(f"select diversity from diversity {china_filter}") == 7
    scores = dict(balassa.fetch_rows(ECI_2020))
    assert len(scores) == 144
    expected = {"CHN": 2.03, "DEU": 1.59, "JPN": 1.30, "NGA": -0.38, "UKR": -0.49}
    assert {code: round(scores[code], 2) for code in expected} == expected


def test_the_portal_file_reports_why_2020_is_excluded(balassa, shared_data):
    output = balassa.run("load", "trade", shared_data / "wto/portal_2014_2020.zip")
    assert balassa.fetch_column("select distinct year from eci order by 1") == list(
        range(2014, 2020)
    )
    assert any("2020" in line and "total" in line for line in output.splitlines())


def test_the_bulk_file_with_partly_reported_years(balassa, shared_data):
    balassa.run("load", "trade", shared_data / "wto/bulk_1948_2023.zip")
    ranked_years = balassa.fetch_column(
        "select distinct year from eci where eci is not null order by 1"
    )
    assert ranked_years == list(range(1980, 2024))
    products = dict(
        balassa.fetch_rows("select year, count(distinct product) from exports group by 1")
    )
    assert (products[1984], products[1990]) == (8, 12)
    top_ranks_sql = "select location from eci where year = {} order by eci_rank limit {}"
    assert set(balassa.fetch_column(top_ranks_sql.format(1984, 3))) == {"CHE", "DEU", "JPN"}
    assert balassa.fetch_column(top_ranks_sql.format(1990, 1)) == ["JPN"]
    assert (
        balassa.fetch_rows("select year, location_name from eci group by all having count(*) > 1")
        == []
    )
    assert balassa.fetch_value("select count(*) from locations where not is_country") == 0


@pytest.mark.parametrize(
    ("file", "reason"),
    [
        ("imports.xlsx", "imports"),
        ("monthly_totals.xlsx", "monthly"),
        ("totals_only.xlsx", "total"),
        ("tariffs.csv", "tariffs"),
    ],
)
def test_other_downloads_are_refused_with_a_specific_reason(balassa, shared_data, file, reason):
    path = shared_data / "wto/not_annual_exports" / file
    message = balassa.run_refused("load", "trade", path)
    assert_refusal(message, "no_usable_rows", file)
    assert reason in message.replace(str(path), "").replace(file, "").lower()
