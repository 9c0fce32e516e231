"""The boundary between observed and projected GDP follows the clock at the time of the load."""

import shlex
from datetime import datetime

import pandas as pd
import pytest

from balassa.datasets.loads import series_writer


@pytest.fixture
def set_clock(monkeypatch):
    return lambda *fields: monkeypatch.setattr(
        series_writer, "get_utc_now", lambda: datetime(*fields)
    )


def make_gdp_frame(first_year, last_year):
    rows = [
        (country, year, level + year)
        for country, level in (("KEN", 1000), ("PER", 5000), ("FRA", 30000))
        for year in range(first_year, last_year + 1)
    ]
    return pd.DataFrame(rows, columns=["country", "year", "gdp_per_capita"])


@pytest.mark.parametrize("year", [2024, 2040])
def test_year_is_observed_once_it_has_ended(balassa, set_clock, year):
    path = balassa.write_csv(make_gdp_frame(year - 2, year))
    set_clock(year, 12, 31, 23, 59)
    assert f"--last-year {year - 1}" in balassa.run_refused("load", "gdp", path)
    set_clock(year + 1, 1, 1)
    balassa.run("load", "gdp", path, "--no-build")
    assert balassa.fetch_value("select max(year) from gdp") == year


@pytest.mark.parametrize(("first_year", "expected"), [(2029, [2029, 2030]), (2031, [])])
def test_suggested_command_excludes_exactly_the_projections(
    balassa, set_clock, first_year, expected
):
    set_clock(2031, 6, 1)
    message = balassa.run_refused(
        "load", "gdp", balassa.write_csv(make_gdp_frame(first_year, 2035))
    )
    [command] = [line for line in message.splitlines() if line.startswith("  balassa")]
    balassa.run(*shlex.split(command)[3:])
    assert balassa.fetch_column("select distinct year from gdp order by 1") == expected


def test_future_release_year_admits_no_projection_now_or_later(balassa, set_clock):
    path = balassa.directory / "WEOOct2033all.csv"
    path.write_text(
        "WEO Country Code,ISO,WEO Subject Code,Country,Subject Descriptor,Units,Scale,"
        "2029,2030,2031,2032,Estimates Start After\n"
        "664,KEN,NGDPRPPPPC,Kenya,"
        '"Gross domestic product per capita, constant prices",'
        "Purchasing power parity; 2021 international dollar,Units,5000,5100,5200,5300,2032\n"
    )
    set_clock(2031, 6, 1)
    balassa.run("load", "gdp", path, "--series", "weo")
    query = "select year, value from gdp where series = 'weo' order by 1"
    assert balassa.fetch_rows(query) == [(2029, 5000), (2030, 5100)]

    set_clock(2040, 6, 1)
    balassa.load_gdp(make_gdp_frame(2000, 2002), series="other")
    assert balassa.fetch_rows(query) == [(2029, 5000), (2030, 5100)]
