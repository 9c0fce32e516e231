"""Small generated trade and GDP tables, and expected values computed without the warehouse."""

import numpy as np
import pandas as pd
from harness import generate_exports, to_long_table

COUNTRIES = ["ARG", "BRA", "CHN", "DEU", "FRA", "GHA", "IND", "JPN", "KEN", "MEX", "PER", "POL"]
HEADINGS = [
    *("0101", "0102", "0201", "0901", "1001", "2601", "2701", "2709", "2710", "3004"),
    *("5201", "6109", "6203", "7108", "7208", "8471", "8517", "8703", "8708", "9018"),
]


def generate_hs_trade(years=(2020,), seed=0):
    """Return exports of twelve countries in twenty HS headings."""
    rows = pd.concat(
        to_long_table(generate_exports([seed, year]), year, COUNTRIES) for year in years
    )
    return rows.assign(product=rows["product"].map(lambda name: HEADINGS[int(name[-3:])]))


def relabel_as_regions(rows, countries):
    rows = rows[rows.location.isin(countries)]
    return rows.assign(location="Region " + rows.location)


def generate_gdp(locations, years=(2020,)):
    rows = [(year, name, 1000.0 * size) for year in years for size, name in enumerate(locations, 1)]
    return pd.DataFrame(rows, columns=["year", "location", "value"])


def compute_rca(rows, world):
    exports = rows.groupby(["location", "product"]).value.sum()
    shares = exports / exports.groupby("location").transform("sum")
    world_shares = world.groupby("product").value.sum() / world.value.sum()
    return shares.div(world_shares, level="product")


def read_indexed(warehouse, relation, dataset, **filters):
    """Return a relation's float columns indexed by its key, with regions under country codes."""
    rows = warehouse.table(relation, dataset=dataset, **filters)
    if "location" in rows:
        rows["location"] = rows.location.str.removeprefix("Region ")
    key = [
        name for name in ("year", "series", "location", "product", "other_product") if name in rows
    ]
    return rows.set_index(key).sort_index().select_dtypes("float")


def assert_frames_close(actual, expected):
    assert len(actual) > 0
    assert actual.index.equals(expected.index)
    np.testing.assert_allclose(actual, expected, rtol=1e-9, atol=1e-9)
