"""A CSV file that is parsed in blocks, on several threads, gives the result of a single block."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ingest.helpers import get_exports, read_trade, write_file

from balassa import RefusedError
from balassa.core.engine import ResourceLimits
from balassa.ingest.sources import delimited

LOCATIONS = ["North", "South", "Côte", "Far East"]
EXPORTS = {
    (year, location, product): 1000.5 + year + 7 * row + column
    for year in (2019, 2020)
    for row, location in enumerate(LOCATIONS)
    for column, product in enumerate(["tea", "tin", "wool"])
}
ROW = "{year},{location},{product},{value},ok"
IRREGULAR_ROWS = [
    '{year},"{location}","{product}",{value},"a, b"',
    '{year}, "{location}",{product},{value},ok',
    '{year},{location},{product},{value},"two\nlines"',
    '{year},{location},{product},{value},"never closed',
    '{year},{location},{product},"{value}",12" pipe',
    "{year},{location},{product},{value}",
    "{year},{location},{product},{value},ok,more",
    "{year},{location},{product},,ok",
    "{year},{location},{product},NA,ok",
    "{year},{location},{product},inf,ok",
    "{year},{location},{product}, {value} ,ok",
    "{year},,{product},{value},ok",
    f"\n{ROW}",
    f"year,region,product,value,comment\n{ROW}",
]


def write_exports(path, row_overrides=(), title="", line_ending="\n", encoding="utf-8"):
    """Write `EXPORTS`. Each of `row_overrides` is a row index and a template to use for `ROW`."""
    templates = dict(row_overrides)
    lines = [
        templates.get(index, ROW).format(year=year, location=location, product=product, value=value)
        for index, ((year, location, product), value) in enumerate(EXPORTS.items())
    ]
    text = title + "\n".join(["year,region,product,value,comment", *lines])
    return write_file(path, text.replace("\n", line_ending), encoding)


def read_outcome(path):
    try:
        rows = read_trade(path, resources=ResourceLimits(threads=2))
    except RefusedError as error:
        return error.code, str(error)
    return get_exports(rows), rows.report.excluded_row_counts, rows.report.notices


def read_in_blocks(path, block_size=200):
    with patch.object(delimited, "_PARSE_BLOCK_SIZE", block_size):
        return read_outcome(path)


@pytest.mark.parametrize(
    "row", [ROW, *IRREGULAR_ROWS[:3], *IRREGULAR_ROWS[4:6], *IRREGULAR_ROWS[-2:]]
)
def test_irregular_row_keeps_its_value(tmp_path, row):
    path = write_exports(tmp_path / "t.csv", [(5, row)], "Exports\n\n", "\r\n")
    assert read_in_blocks(path)[0] == EXPORTS


def test_unclosed_quote_in_an_unread_column_is_refused(tmp_path):
    code, message = read_in_blocks(write_exports(tmp_path / "t.csv", [(21, IRREGULAR_ROWS[3])]))
    assert (code, "line 23" in message) == ("unclosed_quote", True)


@settings(max_examples=60)
@given(
    row_overrides=st.lists(
        st.tuples(st.integers(0, 23), st.sampled_from(IRREGULAR_ROWS)), max_size=2
    ),
    title=st.sampled_from(["", "Exports\n\n", '"Exports,\nby region"\n']),
    line_ending=st.sampled_from(["\n", "\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8", "utf-8-sig", "cp1252", "utf-16"]),
    block_size=st.sampled_from([150, 400]),
)
def test_block_size_does_not_change_the_result(
    tmp_path, row_overrides, title, line_ending, encoding, block_size
):
    path = write_exports(tmp_path / "t.csv", row_overrides, title, line_ending, encoding)
    assert read_in_blocks(path, block_size) == read_outcome(path)
