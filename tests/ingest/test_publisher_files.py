"""Publishers' downloads in ../shared/data, checked against pandas or against published totals."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from harness import raises_refusal
from ingest.helpers import (
    get_exports,
    get_series,
    parse_suggested_commands,
    read_gdp,
    read_population,
    read_products,
    read_trade,
    run_command,
    sum_by_location,
)

from balassa.reference.wto_groups import separate_groups


def separate_year(exports, year):
    """Return the location-by-product frame of `year`, with the WTO's groups made disjoint."""
    table = exports[year].unstack()
    result = separate_groups(table.to_numpy(), list(table.columns))
    return pd.DataFrame(result.values, table.index, [product.code for product in result.products])


def read_zipped_csv(path, name_part, **options):
    with zipfile.ZipFile(path) as archive:
        names = (name for name in archive.namelist() if "metadata" not in name.lower())
        member = next(name for name in names if name_part in name)
        return pd.read_csv(archive.open(member), **options)


@pytest.mark.parametrize(
    "name", ["exports_2015_2020.xlsx", "exports_2015_2020.csv", "bulk_2019_2020.csv"]
)
def test_wto_gives_the_reference_values_for_2020(shared_data, name):
    table = separate_year(pd.Series(get_exports(read_trade(shared_data / "wto" / name))), 2020)
    china = table.loc["CHN"]
    rca = china / china.sum() / (table.sum() / table.sum().sum())
    assert (table.shape, china.sum()) == ((178, 17), 2_590_221e6)
    assert (rca["MATE"], rca["MIFU"]) == pytest.approx((3.138, 0.139), abs=5e-4)


def test_wto_bulk_file_starts_in_1980(shared_data):
    rows = read_trade(shared_data / "wto/bulk_1948_2023.zip")
    assert np.unique(rows.year).tolist() == list(range(1980, 2024))
    exports = pd.Series(get_exports(rows))
    assert [separate_year(exports, year).shape[1] for year in (1984, 1990)] == [8, 12]


def test_wto_portal_excludes_2020_with_a_reason(shared_data):
    rows = read_trade(shared_data / "wto/portal_2014_2020.zip")
    assert np.unique(rows.year).tolist() == list(range(2014, 2020))
    reasons = {exclusion.reason for exclusion in rows.report.exclusions if exclusion.year == 2020}
    assert reasons == {"total only"}


@pytest.mark.parametrize(
    ("name", "code", "value"),
    [
        ("wto/not_annual_exports/imports.xlsx", "no_usable_rows", "imports ("),
        ("wto/not_annual_exports/monthly_totals.xlsx", "no_usable_rows", "monthly data ("),
        ("wto/not_annual_exports/totals_only.xlsx", "no_usable_rows", "total only ("),
        ("wto/not_annual_exports/tariffs.csv", "no_usable_rows", "tariffs ("),
        ("trade/comtrade_legacy.csv", "single_product", "'871200'"),
        ("trade/comtrade_plus.csv", "only_totals", "comtrade_plus.csv"),
    ],
)
def test_file_without_annual_exports_by_product_is_refused(shared_data, name, code, value):
    with raises_refusal(code, value):
        read_trade(shared_data / name)


@pytest.mark.parametrize(
    ("directory", "name", "exporter_number", "exporter_code"),
    [
        ("baci_2021", "trade_two_exporters.csv", 4, "AFG"),
        ("baci_202501", "BACI_HS12_Y2012_V202501.csv", 32, "ARG"),
    ],
)
def test_baci_is_summed_over_partners(shared_data, directory, name, exporter_number, exporter_code):
    frame = pd.read_csv(shared_data / "trade" / directory / name)
    rows = read_trade(shared_data / "trade" / directory)
    sums = frame[frame.i == exporter_number].groupby("k").v.sum() * 1000
    actual = {key[2]: value for key, value in get_exports(rows).items() if key[1] == exporter_code}
    assert actual == pytest.approx({f"{code:06}": value for code, value in sums.items()})
    assert (len(rows.locations), rows.report.rows_kept) == (frame.i.nunique(), len(frame))


def test_wits_files_are_combined(shared_data):
    paths = [shared_data / f"trade/wits_1997_{half}.csv" for half in ("a_l", "m_z")]
    frame, rows = pd.concat(map(pd.read_csv, paths)), read_trade(*paths)
    first, second = (get_exports(read_trade(path)) for path in paths)
    assert get_exports(rows) == first | second
    assert len(rows.locations) == frame.ReporterISO3.nunique()
    assert rows.value.sum() == pytest.approx(1000 * frame.iloc[:, -1].sum())


def test_oec_sections_match_pandas(shared_data):
    path = shared_data / "trade/oec_sections.csv"
    frame, rows = pd.read_csv(path), read_trade(path, year=2020)
    assert get_exports(rows)[2020, "AGO", "1"] == frame["Trade Value"][0]
    assert len(rows.locations) == frame.Country.nunique()


def test_region_and_industry_labels_are_unchanged(shared_data):
    path = shared_data / "trade/australia_employment_2021.csv.gz"
    frame = pd.read_csv(path, dtype={"indp": str}).set_index(["year", "sa4", "indp"])
    rows = read_trade(path, columns={"location": "sa4", "product": "indp"})
    assert get_exports(rows) == frame["count"].to_dict()
    assert not any(product.name for product in rows.products)


def test_atlas_exports_and_product_sectors_are_read(shared_data):
    path = shared_data / "atlas/exports_hs92_2019.parquet"
    rows = read_trade(path)
    assert (len(rows.locations), len(rows.products)) == (230, 1243)
    assert rows.value.sum() == pd.read_parquet(path).export_value.sum()
    products = read_products(shared_data / "atlas/product_hs92.csv")
    sectors = {product.code: product.sector for product in products}
    assert {product.code for product in rows.products} <= {*sectors}
    assert (sectors["01"], sectors["0101"]) == ("Agriculture", "Agriculture")
    assert sectors["8703"] == "Vehicles"


# Each `get_peru_*` and `read_peru_*` function returns Peru's value in 2010, by pandas.
def get_peru_wide(frame, year_column="2010"):
    return float(frame.set_index("Country Code")[year_column]["PER"])


def get_peru_long(frame, expression, code_column="countrycode", year_column="year"):
    is_selected = (frame[code_column] == "PER") & (frame[year_column] == 2010)
    return frame[is_selected].eval(expression).item()


def read_peru_james(path):
    frame = pd.read_csv(path, encoding="cp1252", thousands=",").rename(columns=str.strip)
    return frame[(frame.ISO3 == " PER ") & (frame.Year == 2010)].iloc[0, 11]


def read_peru_databank(path):
    frame = read_zipped_csv(path, "Data", encoding="cp1252")
    return get_peru_wide(frame[frame["Series Code"] == "NY.GDP.PCAP.CD"], "2010 [YR2010]")


def read_peru_wdi_zip(path):
    return get_peru_wide(read_zipped_csv(path, "API", skiprows=4))


def read_peru_weo(path):
    frame = pd.read_csv(path, sep="\t", encoding="utf-16-le", thousands=",", na_values="--")
    return frame[(frame.Country == "Peru") & frame.Units.str.contains("2017")]["2010"].item()


def read_peru_owid(path):
    return get_peru_long(read_zipped_csv(path, ".csv"), "`GDP per capita`", "Code", "Year")


def read_peru_gapminder(path):
    return float(pd.read_csv(path, index_col=0)["2010"]["Peru"].replace("k", "e3"))


def read_sheet(path, sheet, **options):
    return pd.read_excel(path, sheet, engine="calamine", **options)


# The number of countries in each file, and the function that reads the expected value.
GDP_FILES = {
    "james_1950_2015.csv": (210, read_peru_james),
    "wdi_ppp.csv": (199, lambda path: get_peru_wide(pd.read_csv(path, skiprows=4))),
    "wdi_ppp.xls": (199, lambda path: get_peru_wide(read_sheet(path, "Data", skiprows=3))),
    "wdi_constant_usd.zip": (211, read_peru_wdi_zip),
    "databank.zip": (214, read_peru_databank),
    "maddison_2020.xlsx": (169, lambda path: get_peru_long(read_sheet(path, "Full data"), "gdppc")),
    "pwt100.dta": (183, lambda path: get_peru_long(pd.read_stata(path), "rgdpna / pop")),
    "imf_weo_2024.xls": (195, read_peru_weo),
    "owid.zip": (199, read_peru_owid),
    "gapminder.csv": (195, read_peru_gapminder),
}
COLUMNS = {"james_1950_2015.csv": "IMF USD (2005 base year)", "databank.zip": "NY.GDP.PCAP.CD"}


@pytest.mark.parametrize("name", GDP_FILES)
def test_gdp_matches_pandas(shared_data, name):
    path, (country_count, read_expected) = shared_data / "gdp" / name, GDP_FILES[name]
    rows = read_gdp(path, column=COLUMNS.get(name))
    assert get_series(rows)[2010, "PER"] == pytest.approx(read_expected(path))
    assert [location.is_country for location in rows.locations] == [True] * country_count


@pytest.mark.parametrize("name", ["wdi_population.zip", "maddison_2020.xlsx", "pwt100.dta"])
def test_population_is_in_persons(shared_data, name):
    expected = read_peru_wdi_zip(shared_data / "gdp/wdi_population.zip")
    actual = get_series(read_population(shared_data / "gdp" / name))[2010, "PER"]
    assert actual == pytest.approx(expected, rel=0.05)


def test_imf_portal_gives_real_gdp_of_countries_only(shared_data):
    rows = read_gdp(shared_data / "gdp/imf_weo_2025_portal.csv")
    assert (rows.release_year, rows.value_unit.prices) == (2025, "constant")
    assert [location.is_country for location in rows.locations] == [True] * 195


def test_ons_gdp_is_read_at_either_level(shared_data):
    path = shared_data / "regions/ons_regional_gdp.xlsx"
    assert len(read_gdp(path, table="Table 11").locations) == 179
    for options in ({}, {"table": "Table 11"}):
        rows = read_gdp(path, location_level=1, **options)
        assert (get_series(rows)[2021, "GBR"], rows.value_unit.currency) == (31_947, "GBP")


def test_bea_industries_sum_to_the_published_total(shared_data):
    rows = read_trade(shared_data / "regions/bea_gdp_by_industry.csv")
    values = [value for key, value in get_exports(rows).items() if key[:2] == (2021, "California")]
    assert (len(rows.locations), len(values)) == (51, 65)
    assert sum(values) == pytest.approx(3_373_240.7e6, rel=1e-6)


def test_eurostat_gives_nuts_2_regions_and_the_published_total_with_remainder(shared_data):
    path = shared_data / "regions/eurostat_employment.tsv.gz"
    codes = [location.code for location in read_trade(path, where={"age": "Y15-64"}).locations]
    assert {len(code) for code in codes} == {4}
    assert not any(code.startswith(("EU", "EA")) for code in codes)
    rows = read_trade(path, where="age=Y15-64", remainder=True)
    assert sum_by_location(rows, 2015)["AT13"] == pytest.approx(790_300)


# Text of the suggested command to run, if the load is refused; a row filter; the published sum.
PUBLISHED_TOTALS = {
    "regions/uk_employment.xlsx": ("", "year = 2022", 30_944_290),
    "regions/nomis_employment.csv": ("", "year = 2015 and location like 'UKC1%'", 438_540),
    # The sectors that are not suppressed hold 788.3 of the 790.3 thousand in the total.
    "regions/eurostat_employment.tsv.gz": (
        "age=Y15-64",
        "year = 2015 and location = 'AT13'",
        788_300,
    ),
    "regions/bea_gdp_by_industry.csv": (
        "",
        "year = 2021 and location = 'California'",
        3_373_240.7e6,
    ),
    "regions/brazil_exports_sample.csv": ("--sum", "location = 'SP'", 12_759_260),
    "trade/faostat_live_animals.csv": (
        "",
        "year = 2019 and location = 'FRA' and product = 'Cattle'",
        1_660_457_000,
    ),
    "trade/patents.zip": ("patent_office", "year = 2015 and location = 'DEU'", 27_082),
}


@pytest.mark.parametrize("name", PUBLISHED_TOTALS)
def test_load_or_its_suggested_command_gives_the_published_total(shared_data, balassa, name):
    suggestion_text, condition, expected = PUBLISHED_TOTALS[name]
    arguments = ["load", "trade", shared_data / name, "--no-build"]
    if suggestion_text:
        suggestions = parse_suggested_commands(balassa.run_refused(*arguments))
        run_command(next(items for items in suggestions if suggestion_text in " ".join(items)))
    else:
        balassa.run(*arguments)
    actual = balassa.fetch_value(f"select sum(value) from exports where {condition}")
    assert actual == pytest.approx(expected, rel=1e-6)
