"""Data frames and standard input pass through the same reader as files."""

import tempfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from harness import raises_refusal
from ingest.helpers import get_exports, get_series, join_notices, read_gdp, read_trade

from balassa.config.read_options import TradeReadOptions
from balassa.ingest.trade import reader

EXPORTS = {
    (year, country, product): year % 7 + 1.5 * row + 2**column
    for year in (2019, 2020)
    for row, country in enumerate(["DEU", "FRA", "NAM"])
    for column, product in enumerate(["tea", "tin"])
}
KEY_COLUMNS = ["year", "country", "product"]
LONG_FRAME = pd.DataFrame(
    [(*key, value) for key, value in EXPORTS.items()], columns=[*KEY_COLUMNS, "value"]
)
FRAMES = {
    "long": LONG_FRAME,
    "arrow": pa.table(LONG_FRAME),
    "shuffled": LONG_FRAME.sample(frac=1, random_state=1),
    "series": LONG_FRAME.set_index(KEY_COLUMNS).value,
    "categories": LONG_FRAME.astype(dict.fromkeys(KEY_COLUMNS, "category")),
    "unused categories": LONG_FRAME.astype(
        {"product": pd.CategoricalDtype(["wool", "tin", "tea"])}
    ),
    "polars": pl.from_pandas(LONG_FRAME),
    "polars categories": pl.from_pandas(LONG_FRAME).cast({"country": pl.Categorical}),
    "arrow chunks": pa.concat_tables([pa.table(LONG_FRAME[:5]), pa.table(LONG_FRAME[5:])]),
    "extra list and null columns": pa.table(LONG_FRAME)
    .append_column("tags", [[[1]] * len(LONG_FRAME)])
    .append_column("none", pa.nulls(len(LONG_FRAME))),
    "dates": LONG_FRAME.assign(year=pd.to_datetime(LONG_FRAME.year.astype(str))),
    "bytes": LONG_FRAME.map(lambda cell: str(cell).encode()),
    "single precision": LONG_FRAME.astype({"year": "float32", "value": "float32"}),
    "float years": LONG_FRAME.astype({"year": float}),
    "periods": LONG_FRAME.assign(year=pd.PeriodIndex(LONG_FRAME.year.astype(str), freq="Y")),
    "mixed objects": LONG_FRAME.assign(
        value=[str(value) if value > 5 else value for value in LONG_FRAME.value]
    ),
    "blanks": pd.concat(
        [LONG_FRAME, pd.DataFrame([[np.nan, None, None, np.nan]], columns=LONG_FRAME.columns)]
    ),
    "by year": LONG_FRAME.pivot(index=KEY_COLUMNS[1:], columns="year", values="value"),
    "by product": LONG_FRAME.pivot(index=KEY_COLUMNS[:2], columns="product"),
    "by country": LONG_FRAME.pivot(index=KEY_COLUMNS[::2], columns="country", values="value"),
    "by two levels": LONG_FRAME.pivot(index="country", columns=KEY_COLUMNS[::2], values="value"),
}


@pytest.mark.parametrize("variant", FRAMES)
def test_frame_is_read_without_a_temporary_file(variant, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rows = read_trade(FRAMES[variant])
    assert (get_exports(rows), rows.report.files[0].source) == (EXPORTS, "<DataFrame>")


def test_checksum_depends_on_content_and_not_on_column_types():
    variants = ["long", "arrow", "categories", "float years", "unused categories", "arrow chunks"]
    frames = [FRAMES[variant] for variant in (*variants, "polars", "polars categories")]
    [checksum] = {read_trade(frame).report.files[0].checksum for frame in frames}
    assert (
        read_trade(LONG_FRAME.assign(value=LONG_FRAME.value + 1)).report.files[0].checksum
        != checksum
    )


@pytest.mark.parametrize(
    ("codes", "expected"),
    [([8703100, 2709001], ["2709001", "8703100"]), ([10.1, 20.2], ["10.1", "20.2"])],
)
def test_codes_in_single_precision_keep_their_digits(codes, expected):
    products = np.tile(np.float32(codes), len(LONG_FRAME) // 2)
    rows = read_trade(LONG_FRAME.assign(product=products), classification="none")
    assert [product.code for product in rows.products] == expected


def test_timedelta_values_are_refused():
    with raises_refusal("non_numeric_value", "<DataFrame>"):
        read_trade(LONG_FRAME.assign(value=pd.to_timedelta(LONG_FRAME.value, "D")))


def test_unlabelled_matrix_uses_the_assumed_year():
    matrix = pd.DataFrame([[1, 0], [1, 1]])
    rows = reader.read_trade([matrix], TradeReadOptions(assumed_year=2000))
    assert (rows.value.tolist(), set(rows.year)) == ([1, 0, 1, 1], {2000})
    assert "no year" in join_notices(rows)
    with raises_refusal("missing_year", "<DataFrame>"):
        read_trade(matrix)


def test_gdp_with_countries_in_the_index():
    frame = pd.DataFrame({2019: [5.0, None], 2020: [6.0, 7.0]}, ["Peru", "Chad"])
    assert get_series(read_gdp(frame)) == {(2019, "PER"): 5, (2020, "PER"): 6, (2020, "TCD"): 7}


def test_source_that_is_not_a_table_is_refused():
    with raises_refusal("unsupported_source_type", "dict"):
        read_trade({"a": 1})
    with raises_refusal("unidentified_columns", "<DataFrame>"):
        read_trade(pd.DataFrame())


def test_standard_input_accepts_a_binary_format(balassa):
    balassa.run("load", "trade", "-", "--no-build", input=LONG_FRAME.to_parquet())
    assert balassa.fetch_rows("select dataset, source, rows_kept from loads") == [
        ("stdin", "-", 12)
    ]
