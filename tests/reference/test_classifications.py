"""The `classification` option, and normalization of product codes."""

import pandas as pd
import pytest
from harness import raises_refusal

from balassa.config.read_options import TradeReadOptions
from balassa.ingest.trade.reader import read_trade
from balassa.reference.classifications import Classification, normalize_codes


def read_classification(header, name):
    frame = pd.DataFrame({"year": 2020, "country": "DEU", header: [2709, 8703], "value": 1})
    return read_trade(
        [frame], TradeReadOptions.parse_keywords({"classification": name})
    ).classification


@pytest.mark.parametrize(
    ("name", "label"),
    [("hs 2017", "HS17 4-digit"), ("SITC2", "SITC Rev.2 4-digit"), ("none", "labels")],
)
def test_option_sets_the_classification(name, label):
    assert read_classification("product", name) == label
    assert Classification.from_label(label).label == label


def test_option_that_contradicts_the_header_is_refused():
    with raises_refusal("classification_conflict", "HS92", "HS17"):
        read_classification("hs92", "HS17")


def test_unknown_classification_is_refused():
    with raises_refusal("unknown_classification", "NACE", "none"):
        read_classification("hs92", "NACE")


@pytest.mark.parametrize(
    ("system", "expected"),
    [
        ("HS", {"101": "0101", "87.03": "8703", "travel": "travel"}),
        ("HS", {"8703.1": "870310", "2709": "270900"}),
        ("SITC", {"11": "0011", "7810": "7810"}),
    ],
)
def test_missing_zeros_are_restored(system, expected):
    assert normalize_codes(expected.keys(), system, "exports.csv") == expected


def test_several_levels_without_leading_zeros_are_refused():
    with raises_refusal("ambiguous_code_levels", "exports.csv"):
        normalize_codes(["11", "1110", "1121"], "SITC", "exports.csv")
