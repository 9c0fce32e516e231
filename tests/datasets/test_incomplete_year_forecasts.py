"""A year that lacks reporters is not read as a fall in trade, and does not change the forecast."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import generate_drifting_exports, to_long_panel

import balassa

EXPORTS = generate_drifting_exports(0, years=12, locations=30, products=40)
EXPORTS[:, 0] *= 0.3 * EXPORTS.sum() / EXPORTS[:, 0].sum()
TRADE = to_long_panel(EXPORTS)
IS_LARGEST_EXPORTER = TRADE.location == "place000"


@pytest.mark.parametrize("incomplete_year", [2000, 2005])
def test_world_growth_uses_the_locations_of_both_years(incomplete_year):
    rows = TRADE[
        TRADE.year.isin([2000, 2005]) & ~(IS_LARGEST_EXPORTER & (TRADE.year == incomplete_year))
    ]
    warehouse = balassa.Warehouse()
    notices = " ".join(warehouse.load_trade(rows, dataset="d", incomplete_years="rank").notices)
    totals = EXPORTS[2005 - incomplete_year].sum(axis=1)
    assert (
        f"In {incomplete_year}, locations that had {totals[0] / totals.sum():.0%} of the value"
        in notices
    )

    common_totals = EXPORTS[:, 1:].sum(axis=1)
    ratio = common_totals[5] / common_totals[0]
    ratio[
        2 * common_totals[2005 - incomplete_year] < EXPORTS[2005 - incomplete_year].sum(axis=0)
    ] = np.nan
    assert 0 < np.isnan(ratio).sum() < 20
    actual = warehouse.table("ranked_opportunities", year=2005)
    expected_ratio = ratio[actual["product"].str[-3:].astype(int)]
    np.testing.assert_allclose(actual.world_growth, expected_ratio**0.2 - 1)
    is_dying = expected_ratio < min(1, common_totals[5].sum() / common_totals[0].sum() * 2 / 3)
    is_screened_by_growth = ~actual.screened_out.isin(["would not raise ECI", "tiny world market"])
    assert (
        (actual.screened_out == "dying world market") == (is_dying & is_screened_by_growth)
    ).all()


def test_incomplete_latest_year_changes_neither_forecast_nor_backtest():
    warehouse = balassa.solve(TRADE[TRADE.year < 2011], dataset="d", forecast=True)

    def read_forecast_tables():
        return [
            warehouse.query(f"select * exclude (version) from {relation} order by all")
            for relation in ("entry_forecasts", "entry_backtest")
        ]

    before, latest = read_forecast_tables(), TRADE[TRADE.year == 2011]
    assert all(map(len, before))
    for rows in (latest[latest.location > "place026"], latest[latest.location != "place000"]):
        result = warehouse.load_trade(rows, dataset="d", allow_missing_products=True)
        assert "starts from 2010. It passes over 2011" in " ".join(result.notices)
        for actual, expected in zip(read_forecast_tables(), before, strict=True):
            pd.testing.assert_frame_equal(actual, expected)
    warehouse.load_trade(latest, dataset="d")
    assert set(warehouse.table("entry_forecasts").year) == {2011}
