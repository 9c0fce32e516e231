"""The upgrade labels the loads of release 0.1.0, and the rules for all loads then apply to them."""

import lzma
from pathlib import Path

import duckdb
import pytest
from generated import SAMPLE_SOURCE
from harness import assert_refusal

from balassa import Warehouse

RELEASED_WAREHOUSE = next(Path(__file__).parents[1].glob("*/released/0004.duckdb.xz"))


@pytest.fixture
def released(balassa):
    balassa.path.write_bytes(lzma.decompress(RELEASED_WAREHOUSE.read_bytes()))
    return balassa


def test_generated_sample_keeps_its_rows_and_is_labelled(released):
    """Load 2 shares its dataset with a user's load, and load 6 does not."""
    row_count_query = "select count(*) as row_count from exports"
    with duckdb.connect(released.path) as connection:
        connection.execute("update _store.loads set is_sample = true where load_id in (2, 6)")
    expected_row_count = released.fetch_value(row_count_query)

    warehouse = Warehouse(released.path)
    warehouse.build(dataset="hs", years=1900)
    assert released.fetch_value(row_count_query) == expected_row_count
    assert released.fetch_rows(
        "select load_id, source, state from loads where is_sample order by load_id"
    ) == [(2, SAMPLE_SOURCE, "active"), (6, SAMPLE_SOURCE, "active")]
    assert warehouse.status().text.count(SAMPLE_SOURCE) == 2


def test_scaled_values_cannot_join_values_that_were_never_scaled(released):
    rows = released.fetch_frame(
        "select year + 1 as year, location, product, value from exports where dataset = 'jobs'"
    )
    command = ("load", "trade", released.write_csv(rows), "--dataset", "jobs", "--no-build")
    refusal = released.run_refused(*command, "--unit", "thousands")
    assert_refusal(refusal, "incompatible_load", "scaling", "'jobs'")
    released.run(*command)
