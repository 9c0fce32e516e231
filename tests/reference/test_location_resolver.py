"""Resolution of location labels to countries, aggregates and other locations."""

import csv
from zipfile import ZipFile

import pandas as pd
import pycountry
import pytest

from balassa.core.assets import DATA_DIRECTORY
from balassa.reference.entities import Location
from balassa.reference.location_resolver import (
    LocationLabel,
    find_country,
    find_national_total,
    resolve_locations,
)

COUNTRIES = [LocationLabel(name=name) for name in ("France", "Japan", "Kenya", "Peru")]
US_STATES = list(pycountry.subdivisions.get(country_code="US"))


def resolve_among_countries(label):
    return resolve_locations([label, *COUNTRIES])[0]


def resolve_texts(texts):
    return resolve_locations([LocationLabel(name=text) for text in texts])


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("code", "texts"),
    [
        ("CIV", ["Côte d’Ivoire", " COTE D'IVOIRE ", "Ivory Coast", "ci", "384"]),
        ("KOR", ["Korea, Rep.", "Republic of Korea", "Korea (the Republic of)", "Korea"]),
        ("PRK", ["Korea, Dem. People's Rep.", "D.P.R. of Korea", "North Korea"]),
        ("COD", ["Congo, Dem. Rep.", "DR Congo", "Zaire", "ZAR"]),
        ("COG", ["Congo", "Congo, Rep.", "Republic of Congo"]),
        ("TWN", ["Chinese Taipei", "CHT", "OAS", "S19", "490", "Other Asia, nes", "asxxb"]),
        ("SRB", ["SER", "Serbia, FR(Serbia/Montenegro)", "Serbia, Republic of"]),
        ("USA", ["842", "840.0", "U.S.A.", "United States of America", "nausa"]),
        ("AFG", ["4", "004", "Afghanistan, Islamic Republic of"]),
        ("CUW", ["Curacao", "CuraÃ§ao", "CuraÁao"]),
        ("NAM", ["NA", "Namibia"]),
        ("XKX", ["OWID_KOS", "Kosovo", "UVK"]),
        ("SUN", ["USSR_FRMR", "U.S.S.R.", "USSR (...1990)"]),
        ("MAF", ["Saint Martin", "St. Martin (French part)"]),
    ],
)
def test_all_spellings_resolve_to_one_country(code, texts):
    locations = {find_country(text) for text in texts}
    locations |= {resolve_among_countries(LocationLabel(code=text)).location for text in texts}
    locations |= {resolve_among_countries(LocationLabel(name=text)).location for text in texts}
    assert [(location.code, location.is_country) for location in locations] == [(code, True)]


def test_aliases_do_not_override_iso_codes_or_names():
    for country in pycountry.countries:
        for field in ("alpha_2", "alpha_3", "numeric", "name", "official_name", "common_name"):
            if text := dict(country).get(field):
                assert find_country(text).code == country.alpha_3


def test_aliases_do_not_override_each_other():
    for row in read_rows(DATA_DIRECTORY / "locations" / "aliases.csv"):
        assert find_country(row["alias"]).code == row["code"], row


@pytest.mark.parametrize("text", ["Frnace", "Niger Delta", "N/A", "", "World", "Other Asia"])
def test_inexact_names_match_no_country(text):
    assert find_country(text) is None


@pytest.mark.parametrize(
    ("label", "code"),
    [
        (LocationLabel("SXM", "Saint Martin"), "SXM"),
        (LocationLabel("COD", "Congo"), "COD"),
        (LocationLabel("CHI", "Chile"), "CHL"),
        (LocationLabel("CHI", "Channel Islands"), "CHI"),
        (LocationLabel("CUW", "Cura??ao"), "CUW"),
        (LocationLabel("512", "Afghanistan"), "AFG"),
        (LocationLabel("N/A", "Other Asia, nes", 490), "TWN"),
        (LocationLabel("ZA1", "Southern African Customs Union (...1999)", 711), "ZAF"),
        (LocationLabel("BEL", "Belgium-Luxembourg", 58), "BEL"),
        (LocationLabel("BLX", "Belgium-Luxembourg"), "BLX"),
        (LocationLabel(number=251), "FRA"),
    ],
)
def test_precedence_of_code_name_and_number(label, code):
    assert resolve_among_countries(label).location.code == code


def test_saint_martin_is_the_dutch_part_in_wto_files():
    assert resolve_texts(["Saint Martin", "Kuwait, the State of"])[0].location.code == "SXM"


@pytest.mark.parametrize(
    "label",
    [
        LocationLabel(name="Australia and New Zealand"),
        LocationLabel(name="Euro Area (21)"),
        LocationLabel(name="Other Asia"),
        LocationLabel("CEM", "Central African Economic and Monetary Community (CAEMC)"),
        LocationLabel("AND", "Andean Community"),
        LocationLabel("NA", "North America"),
        LocationLabel("CAF", "Central African countries"),
        LocationLabel("200", "Emerging market and developing economies"),
        LocationLabel("OWID_NEW", "A bloc yet to come"),
        LocationLabel("_X", "Areas, nes", 899),
        LocationLabel(code="HIC"),
        LocationLabel(number=0),
    ],
)
def test_aggregates_are_detected_regardless_of_code(label):
    result = resolve_among_countries(label)
    assert result.is_aggregate
    assert not result.is_unknown and not result.location.is_country


@pytest.mark.parametrize(
    "label",
    [
        LocationLabel(name="Atlantis"),
        LocationLabel("512", "Atlantis"),
        LocationLabel("ATL", "Atlantis"),
        LocationLabel(number=999),
    ],
)
def test_an_unknown_label_is_kept_and_reported(label):
    result = resolve_among_countries(label)
    assert result.is_unknown and not result.is_aggregate
    assert result.location.code == (label.code or label.name or "999")


@pytest.mark.parametrize(
    "texts",
    [
        [state.name for state in US_STATES],
        [state.code[3:] for state in US_STATES],
        ["Georgia", "Texas"],
        ["CA", "GA", "IL", "PA"],
        ["AL", "BA", "MG", "PE"],
        ["1100015", "1100023", "3550308"],
        ["A", "B", "C", "1", "2", "3"],
        ["X1", "X2"],
        [str(number) for number in range(1, 300)],
    ],
)
def test_non_country_locations_keep_their_labels(texts):
    *results, total = resolve_texts([*texts, "Total"])
    assert [result.location for result in results] == [
        Location(text, text, False) for text in texts
    ]
    assert not any(result.is_aggregate or result.is_unknown for result in results)
    assert total.is_aggregate


def test_iso_codes_with_non_country_names_are_not_countries():
    cantons = [
        LocationLabel("BE", "Bern"),
        LocationLabel("FR", "Fribourg"),
        LocationLabel("LU", "Luzern"),
    ]
    assert resolve_locations(cantons)[0].location == Location("BE", "Bern", False)


@pytest.mark.parametrize("texts", [["United States", "Georgia", "Ohio"], ["US", "CA", "TX"]])
def test_a_country_among_its_states_is_an_aggregate(texts):
    results = resolve_texts(texts)
    assert [result.is_aggregate for result in results] == [True, False, False]
    assert not any(result.location.is_country for result in results)


@pytest.mark.parametrize(
    "texts", [["US", "CA", "DE"], ["NA", "ZA"], ["Georgia"], ["Georgia", "USA"], ["4", "8", "842"]]
)
def test_short_country_lists_resolve_to_countries(texts):
    assert all(result.location.is_country for result in resolve_texts(texts))


def test_case_whitespace_and_order_do_not_change_a_location():
    texts = ["TEXAS", " Texas ", "texas"]
    locations = {
        result.location for order in (texts, texts[::-1]) for result in resolve_texts(order)
    }
    assert locations == {Location("Texas", "Texas", False)}


def test_former_states_table_uses_canonical_codes():
    for row in read_rows(DATA_DIRECTORY / "former_states.csv"):
        assert [find_country(code).code for code in row.values()] == list(row.values())


def test_former_reporters_are_marked_as_superseded():
    results = resolve_locations(
        [
            LocationLabel("DEU", "Germany"),
            LocationLabel("DEU", "Germany, Federal Republic of"),
            LocationLabel("ETH", "Ethiopia", 231),
            LocationLabel("ETH", "Ethiopia", 230),
        ]
    )
    assert [result.location.code for result in results] == ["DEU", "DEU", "ETH", "ETH"]
    assert [result.is_superseded for result in results] == [False, True, False, True]


def test_a_mixed_list_resolves_equally_by_code_and_by_name():
    names = {"WLD": "World", "EGY": "Egypt, Arab Rep.", "EMU": "Euro area", "SUN": "Former USSR"}
    for labels in (
        [LocationLabel(code, name) for code, name in names.items()],
        [LocationLabel(code=code) for code in names],
        [LocationLabel(name=name) for name in names.values()],
    ):
        results = resolve_locations(labels)
        assert [result.is_aggregate for result in results] == [True, False, True, False]
        assert [result.location.code for result in results[1::2]] == ["EGY", "SUN"]


def test_a_composite_is_an_aggregate_only_if_a_member_is_listed():
    assert resolve_texts(["China", "China, mainland", "Peru"])[0].is_aggregate
    assert resolve_texts(["China", "Peru"])[0].location.code == "CHN"


def test_a_footnote_marker_is_removed_only_from_a_known_name():
    italy, unknown = resolve_texts(["Italy 2/", "Atlantis 2/", "Peru"])[:2]
    assert (italy.location.code, unknown.location.code) == ("ITA", "Atlantis 2/")


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["Bayern", "Germany", "Hessen"], 1), (["Bayern", "France", "Hessen"], None)],
)
def test_national_total_is_found_among_its_subdivisions(names, expected):
    assert find_national_total([Location(name, name, False) for name in names]) == expected


def read_table(path, **options):
    options = {"dtype": str, "keep_default_na": False, "encoding_errors": "replace", **options}
    if path.suffix == ".xlsx":
        return pd.read_excel(path, "Full data", engine="calamine")
    if path.suffix != ".zip":
        return pd.read_stata(path) if path.suffix == ".dta" else pd.read_csv(path, **options)
    with ZipFile(path) as archive:
        [name] = [name for name in archive.namelist() if name.endswith(".csv")]
        return pd.read_csv(archive.open(name), **options)


@pytest.mark.parametrize(
    ("file", "options", "columns", "aggregate_count"),
    [
        ("wto/exports_2015_2020.csv", {"skiprows": 2}, ["Reporting Economy"], 51),
        ("wto/bulk_2019_2020.csv", {}, ["ReporterISO3A", "Reporter"], 51),
        ("gdp/james_1950_2015.csv", {}, [" ISO3 ", " Country "], 0),
        ("gdp/wdi_ppp.csv", {"skiprows": 4}, ["Country Code", "Country Name"], 49),
        ("gdp/maddison_2020.xlsx", {}, ["countrycode", "country"], 0),
        ("gdp/pwt100.dta", {}, ["countrycode", "country"], 0),
        ("gdp/owid.zip", {}, ["Code", "Entity"], 13),
        ("gdp/gapminder.csv", {}, ["country"], 0),
        ("trade/oec_sections.csv", {}, ["Country ID", "Country"], 0),
        ("trade/wits_1997_m_z.csv", {}, ["ReporterISO3", "ReporterName"], 0),
        ("trade/comtrade_legacy.csv", {}, ["Reporter ISO", "Reporter"], 0),
    ],
)
def test_publisher_files_resolve_equally_by_code_and_by_name(
    shared_data, file, options, columns, aggregate_count
):
    table = read_table(shared_data / file, **options)[columns].drop_duplicates()
    results = resolve_locations([LocationLabel(*texts) for texts in table.itertuples(index=False)])
    countries = [result.location for result in results if result.location.is_country]
    assert sum(result.is_aggregate for result in results) == aggregate_count
    assert len(set(countries)) == len(table) - aggregate_count
    by_name = resolve_texts(table[columns[-1]])
    assert [result.location for result in by_name if not result.is_aggregate] == countries


def test_one_current_reporter_for_each_economy_in_the_wto_bulk_file(shared_data):
    table = read_table(shared_data / "wto/bulk_1948_2023.zip", usecols=[3, 4, 5]).drop_duplicates()
    results = resolve_locations(
        [LocationLabel(*texts[1:]) for texts in table.itertuples(index=False)]
    )
    reporters = list(zip(table["ReporterCode"], results, strict=True))
    superseded = {
        number: result.location.code for number, result in reporters if result.is_superseded
    }
    current = [result.location.code for result in results if not result.is_superseded]
    assert superseded == {"230": "ETH", "280": "DEU", "886": "YEM"}
    assert len(current) == len(set(current))
    assert not any(result.is_unknown for result in results)


def test_the_ussr_is_the_only_former_state_in_james(shared_data):
    codes = read_table(shared_data / "gdp/james_1950_2015.csv")[" ISO3 "].unique()
    present = {result.location.code for result in resolve_texts(codes)}
    pairs = read_rows(DATA_DIRECTORY / "former_states.csv")
    assert {pair["former"] for pair in pairs if present >= set(pair.values())} == {"SUN"}
