"""The stored product totals track the cells, and the size of a read batch changes no result."""

import numpy as np
import pandas as pd
from harness import generate_trade

import balassa
from balassa.measures.inputs import year_reader


def compute_rca(table):
    totals = [table.groupby(["year", *key]).value.transform("sum") for key in ([], ["location"])]
    product_totals = table.groupby(["year", "product"]).value.transform("sum")
    rca = table.assign(rca=table.value * totals[0] / (totals[1] * product_totals)).query(
        "value > 0"
    )
    return rca.sort_values(["year", "location", "product"]).rca


def test_rca_is_current_after_each_write_without_a_build():
    original = generate_trade(1, [2019, 2020])
    revised_location, aggregate_label = sorted(set(original.location))[:2]
    is_revised = (original.year == 2020) & (original.location == revised_location)
    revised = original.assign(value=original.value.mask(is_revised, original.value * 9))
    warehouse = balassa.Warehouse()

    def assert_rca_matches(table):
        actual = warehouse.query("select rca from rca order by year, location, product").rca
        np.testing.assert_allclose(actual, compute_rca(table.reset_index(drop=True)))

    warehouse.load_trade(original, no_build=True)
    assert_rca_matches(original)
    warehouse.load_trade(revised[is_revised], no_build=True)
    assert_rca_matches(revised)
    warehouse.drop(load=2)
    assert_rca_matches(original)
    warehouse.alias(aggregate_label, aggregate=True)
    assert_rca_matches(original[original.location != aggregate_label])


def test_batch_size_changes_no_score(monkeypatch):
    table = generate_trade(2, [2015, 2016, 2018, 2019, 2021])
    expected = balassa.solve(table).table("opportunities")
    for cell_count in (1, 500):
        monkeypatch.setattr(year_reader, "_CELLS_PER_BATCH", cell_count)
        pd.testing.assert_frame_equal(balassa.solve(table).table("opportunities"), expected)
