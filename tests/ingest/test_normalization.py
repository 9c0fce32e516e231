"""Edge cases of the steps that turn a table's cells into annual values."""

import pytest
from ingest.helpers import LONG_HEADER, get_exports, read_trade

from balassa import RefusedError

KEYS = [(location, product) for location in ("FRA", "DEU") for product in ("wine", "cars")]


def list_breakdown_suggestions(write_source, labels):
    rows = [
        [2020, *key, 100 + 7 * row + 31 * index, label]
        for row, key in enumerate(KEYS)
        for index, label in enumerate(labels)
    ]
    with pytest.raises(RefusedError) as caught:
        read_trade(write_source([[*LONG_HEADER, "kind"], *rows]))
    assert caught.value.code == "unresolved_breakdown"
    return [suggestion.options for suggestion in caught.value.cures]


@pytest.mark.parametrize(
    "labels",
    [
        ["Inbound", "Outbound"],
        ["Arrivals", "Dispatches"],
        ["Purchases", "Sales"],
        ["Credit", "Debit"],
        ["M", "X", "RX", "RM", "DX"],
        ["SA", "NSA"],
        ["provisional", "revised"],
        ["15+", "15-24", "25-64"],
        ["15-64", "20-64"],
        ["16 years and over", "20-24"],
    ],
    ids=" ".join,
)
def test_sum_is_not_suggested_for_flows_versions_or_overlapping_ranges(write_source, labels):
    suggestions = list_breakdown_suggestions(write_source, labels)
    assert suggestions
    assert not any("sum" in options for options in suggestions)


@pytest.mark.parametrize("labels", [["0-9", "10-49", "50+"], ["0-10", "10-50"], ["small", "large"]])
def test_sum_is_suggested_for_disjoint_parts(write_source, labels):
    assert {"sum": ["kind"]} in list_breakdown_suggestions(write_source, labels)


def test_december_and_january_are_not_read_as_two_years(write_source):
    rows = [[date, *key, 10] for date in ("2020-12-01", "2021-01-01") for key in KEYS]
    with pytest.raises(RefusedError) as caught:
        read_trade(write_source([LONG_HEADER, *rows]))
    assert caught.value.code == "subannual_data"


def test_one_date_in_each_year_stands_for_the_year(write_source):
    rows = [[date, *key, 10] for date in ("2020-12-31", "2021-12-31") for key in KEYS]
    assert set(read_trade(write_source([LONG_HEADER, *rows])).year) == {2020, 2021}


def test_values_whose_sum_overflows_are_refused(write_source):
    rows = [
        [2020, "FRA", product, 1e308, partner]
        for product in ("0101", "0102", "0201")
        for partner in ("USA", "CHN")
    ]
    with pytest.raises(RefusedError) as caught:
        read_trade(write_source([[*LONG_HEADER, "partner"], *rows]), digits=2)
    assert caught.value.code == "value_overflow"


@pytest.mark.parametrize(
    ("label", "total"), [("All destinations", 45), ("Total markets", 45), ("Everywhere", 30)]
)
def test_total_over_partners_replaces_its_parts(write_source, label, total):
    values = {"USA": 10, "China": 20, label: total}
    rows = [[2020, *key, value, partner] for key in KEYS for partner, value in values.items()]
    exports = get_exports(read_trade(write_source([[*LONG_HEADER, "partner"], *rows])))
    assert set(exports.values()) == {total}


@pytest.mark.parametrize(
    ("month", "value", "expected"),
    [(0, 125, 125), (99, 125, 125), (99, 120, 120), (13, 120, 120), (13, 10, 130)],
)
def test_annual_row_beside_twelve_months_is_not_added(write_source, month, value, expected):
    values = dict.fromkeys(range(1, 13), 10) | {month: value}
    rows = [[2020, *key, amount, number] for key in KEYS for number, amount in values.items()]
    exports = get_exports(read_trade(write_source([[*LONG_HEADER, "month"], *rows]), sum=["month"]))
    assert set(exports.values()) == {expected}
