"""Unallocated regions, publishers' older labels, and the cost of many labels."""

import time

import pytest

from balassa.reference.classifications import HS, SITC, normalize_codes
from balassa.reference.entities import Location
from balassa.reference.location_resolver import (
    LocationLabel,
    find_national_total,
    resolve_locations,
)

COUNTRIES = ["Peru", "Chile", "Kenya", "Japan", "Nepal"]
REGIONS = ["Madrid", "Sevilla", "Toledo"]


def resolve_among(text, others):
    return resolve_locations([LocationLabel(name=name) for name in (text, *others)])[0]


@pytest.mark.parametrize(
    "text",
    [
        *("Not specified", "Unallocated", "Unknown state", "Not regionalised"),
        *("Sin provincia asignada", "SIN ASIGNAR", "Não Declarada", "Non ventilé"),
        *("nicht zuzuordnen", "Province non specificate", "Niet in te delen", "Okänt län"),
    ],
)
def test_unallocated_region_is_detected(text):
    result = resolve_among(text, REGIONS)
    assert (result.location.status, result.is_aggregate) == ("unallocated", False)


@pytest.mark.parametrize("text", ["Sinaloa", "Val di Non", "Ceuta, including unallocated"])
def test_similar_region_is_not_unallocated(text):
    assert resolve_among(text, REGIONS).location.status is None


@pytest.mark.parametrize("text", ["Areas, nes", "ANS", "Unspecified"])
def test_residual_among_countries_is_an_aggregate(text):
    result = resolve_among(text, COUNTRIES)
    assert (result.location.status, result.is_aggregate) == (None, True)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Czecho-slovakia", "CSK"),
        ("F. USSR", "SUN"),
        ("(Centre-   North)   Italy", "ITA"),
        ("Ceylon", "LKA"),
        ("Zaire (Congo-Kinshasa)", "COD"),
        ("Indonesia (& Timor until '99)", "IDN"),
        ("France (incl. Saint Barthélemy 'BL' -> 2012; incl. Mayotte 'YT' from 2014)", "FRA"),
        ("Germany (incl. German Democratic Republic 'DD' from 1991)", "DEU"),
        ("Netherlands Antilles (incl. Aruba)", "XAN"),
        ("Ireland (Eire)", "IRL"),
        ("Taipei, Chinese", "TWN"),
    ],
)
def test_publisher_spelling_resolves_to_its_country(text, code):
    assert resolve_among(text, COUNTRIES).location.code == code


@pytest.mark.parametrize(
    "text",
    ["China (Shanghai)", "Georgia (US)", "Congo (DRC)", "Italy (excl. Sicily)", "Asia (unknown)"],
)
def test_other_parenthesis_leaves_a_label_unknown(text):
    assert resolve_among(text, COUNTRIES).location.status == "unknown"


@pytest.mark.parametrize("text", ["China (incl. Hong Kong)", "F. Yugoslavia", "Centre-North Italy"])
def test_variant_yields_to_the_plain_name(text):
    assert resolve_among(text, COUNTRIES).is_superseded


@pytest.mark.parametrize(
    "text",
    [
        *("LDCs: Africa", "G20 (Group of Twenty)", "G-77 (Group of 77)", "SIDS: Pacific"),
        *("Total 12 Western Europe", "W. Offshoots", "14 small WEC", "24 Sm. E. Asia"),
        *("Sub-Saharan Africa (developing only)", "High income: nonOECD", "Caribbean"),
        *("ZZA.VHHD", "Very high human development", "Arab States"),
        *("Area Nes", "Ship stores and bunkers"),
    ],
)
def test_publisher_group_is_an_aggregate(text):
    assert resolve_among(text, COUNTRIES).is_aggregate


@pytest.mark.parametrize(
    "generate_label",
    [
        lambda index: f"Region {index}",
        lambda index: "Germany" + f"{index:b}".translate(str.maketrans("01", "-_")),
    ],
)
def test_time_is_linear_in_the_label_count(generate_label):
    def measure_seconds(label_count):
        texts = [generate_label(index) for index in range(label_count)]
        start = time.process_time()
        resolve_locations([LocationLabel(name=text) for text in texts])
        find_national_total([Location(text, text, is_country=False) for text in texts])
        return time.process_time() - start

    measure_seconds(1)
    assert measure_seconds(10_000) < 30 * measure_seconds(1_000)


@pytest.mark.parametrize("character", ". 0(")
def test_long_label_takes_no_quadratic_time(character):
    text, start = character * 100_000, time.process_time()
    resolve_locations([LocationLabel(f"{text}x", f"x{text}x)")])
    assert normalize_codes([text, "8703.1"], HS, "file")["8703.1"] == "870310"
    assert normalize_codes([text, "11", "7810"], SITC, "file")["11"] == "0011"
    assert time.process_time() - start < 5
