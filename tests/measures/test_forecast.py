"""The entry forecast: leakage, determinism, versions and the backtest."""

import numpy as np
import pandas as pd
import pytest
from advice_panels import compute_rca, generate_drifting_exports, to_long_panel
from harness import to_long_table

import balassa
from balassa.measures.results import forecast
from balassa.numerics.forecasts import entry, entry_backtest, entry_features, entry_model

EXPORTS = generate_drifting_exports(0, years=13, locations=30, products=40)
TRADE = to_long_panel(EXPORTS)
FORECASTS_SQL = "select year, location, product, probability from entry_forecasts order by all"


def load_with_forecast(trade, **options):
    warehouse = balassa.Warehouse(None, threads=options.pop("threads", 2))
    result = warehouse.load_trade(trade, dataset="d", forecast=True, **options)
    return warehouse, result


@pytest.fixture(scope="module")
def full_panel():
    return load_with_forecast(TRADE)[0]


@pytest.fixture(scope="module")
def until_2007():
    return load_with_forecast(TRADE[TRADE.year <= 2007])


def test_each_absent_product_of_the_latest_year_has_a_probability(full_panel):
    actual = full_panel.query("from entry_forecasts order by location, product")
    absent = to_long_table(compute_rca(EXPORTS[-1])).query("value < 1")
    assert actual[["location", "product"]].values.tolist() == (
        absent[["location", "product"]].values.tolist()
    )
    assert {*zip(actual.year, actual.end_year, strict=True)} == {(2012, 2017)}
    assert actual.probability.between(0, 1, inclusive="neither").all()


def test_later_years_change_no_forecast_of_an_origin(until_2007, monkeypatch):
    """The later years are redrawn, with a location and a product that sort before all others."""
    future = to_long_panel(generate_drifting_exports(1, years=5, locations=30, products=40), 2008)
    future = future.replace({"place007": "a newcomer", "good003": "a novelty"})
    forecasts, original = {}, entry_model.predict_entries

    def record_forecast(panel, origin, samples):
        forecasts[origin] = original(panel, origin, samples)
        return forecasts[origin]

    monkeypatch.setattr(entry, "predict_entries", record_forecast)
    load_with_forecast(pd.concat([TRADE[TRADE.year <= 2007], future]))
    probability = forecasts[2007].probability
    expected = until_2007[0].query(FORECASTS_SQL).probability
    np.testing.assert_array_equal(probability[~np.isnan(probability)], expected)


def test_the_backtest_scores_the_forecast_that_was_made_at_the_time(full_panel, until_2007):
    past_rca = np.array([compute_rca(cells) for cells in EXPORTS[3:8]])
    is_candidate = past_rca[-1] < 1
    cases = pd.DataFrame(
        {
            "forecast": until_2007[0].query(FORECASTS_SQL).probability,
            "rca": past_rca[-1][is_candidate],
            "density": full_panel.query(
                "from opportunities where year = 2007 order by location, product"
            ).density.to_numpy()[is_candidate.ravel()],
            "entered": compute_rca(EXPORTS[12])[is_candidate] >= 1,
            "location": is_candidate.nonzero()[0],
            "is_new": past_rca.max(axis=0)[is_candidate] < 0.25,
        }
    )
    actual = full_panel.query("from entry_backtest where year = 2007").set_index(
        ["candidates", "model"]
    )
    assert len(actual) == 6
    for (candidates, name), row in actual.iterrows():
        subset = cases if candidates == "all" else cases[cases.is_new]
        precisions = [
            subset.entered[subset[name] >= value].mean() for value in subset[name][subset.entered]
        ]
        assert (row.cases, row.entries) == (len(subset), subset.entered.sum())
        assert row.average_precision == pytest.approx(np.mean(precisions))
    top = cases.sort_values("rca", ascending=False).groupby("location").head(10)
    assert actual.precision_at_10["all", "rca"] == pytest.approx(top.entered.mean())
    errors = cases.forecast - cases.entered
    assert actual.brier["all", "forecast"] == pytest.approx((errors**2).mean())
    assert actual.brier.isna().sum() == 4


def test_the_forecast_beats_density_on_a_generated_panel(full_panel):
    scores = full_panel.table("entry_backtest", candidates="all").groupby("model").average_precision
    assert scores.mean()["forecast"] > scores.mean()["density"]


def test_the_order_of_rows_and_loads_and_the_threads_change_nothing(full_panel):
    shuffled = TRADE.sample(frac=1, random_state=0)
    is_late = shuffled.year > 2009
    warehouse, _ = load_with_forecast(
        shuffled[is_late].sort_values("product", ascending=False), threads=1
    )
    warehouse.load_trade(shuffled[~is_late], dataset="d")
    pd.testing.assert_frame_equal(
        warehouse.query(FORECASTS_SQL), full_panel.query(FORECASTS_SQL), check_exact=True
    )


def test_probabilities_are_calibrated_with_all_spells_and_with_a_sample(monkeypatch):
    trade = to_long_panel(generate_drifting_exports(2, years=14, locations=50, products=60))
    backtest_sql = (
        "from entry_backtest where model = 'forecast' and candidates = 'all' order by year"
    )
    backtest = load_with_forecast(trade)[0].query(backtest_sql)
    assert list(backtest.year) == [2006, 2007, 2008]
    assert backtest.expected_entries.sum() == pytest.approx(backtest.entries.sum(), rel=0.15)
    rate = backtest.entries / backtest.cases
    assert (backtest.brier < rate * (1 - rate)).all()
    monkeypatch.setattr(entry_model, "_SAMPLE_SIZE", 300)
    sampled = load_with_forecast(trade)[0].query(backtest_sql)
    np.testing.assert_allclose(sampled.expected_entries, backtest.expected_entries, rtol=0.1)


def test_the_shortlist_takes_its_feasibility_from_the_forecast(full_panel):
    rows = full_panel.query(
        """from ranked_opportunities left join entry_forecasts using (year, location, product)
        where location = 'place010' and year >= 2011"""
    )
    assert rows[rows.year == 2011].entry_probability.isna().all()
    rows = rows[rows.year == 2012]
    root = np.sqrt(rows.probability)
    np.testing.assert_array_equal(rows.entry_probability, rows.probability)
    np.testing.assert_allclose(rows.feasibility, 0.6 * (root - root.mean()) / root.std())


def test_regions_get_a_forecast_against_a_reference():
    warehouse = balassa.solve(TRADE[TRADE.year <= 2007], dataset="world")
    regions = TRADE[(TRADE.year <= 2007) & (TRADE.location < "place020")]
    warehouse.load_trade(regions, dataset="regions", reference="world", forecast=True)
    rows = warehouse.table("ranked_opportunities", dataset="regions", year=2007)
    assert rows.location.nunique() == 20
    assert rows.entry_probability.notna().all()
    assert rows.entry_probability.corr(rows.rca) > 0.7


def test_a_forecast_without_a_backtest_has_a_notice(until_2007):
    warehouse, result = until_2007
    assert warehouse.table("entry_backtest").empty
    assert any("has no backtest" in notice for notice in result.notices)


@pytest.mark.parametrize(
    ("exports", "reason"),
    [(EXPORTS[:5], "too short a panel"), ([EXPORTS[0]] * 6, "too still a panel")],
)
def test_a_panel_without_training_spells_has_a_failure_reason(exports, reason):
    warehouse, result = load_with_forecast(to_long_panel(exports))
    assert reason in result.text
    assert warehouse.table("entry_forecasts").empty
    assert warehouse.table("ranked_opportunities").opportunity_rank.min() == 1


def test_an_oversized_panel_has_a_failure_reason(monkeypatch):
    monkeypatch.setattr(forecast, "MAX_CELLS_PER_YEAR", 1000)
    assert "too large a panel" in load_with_forecast(TRADE[TRADE.year <= 2005])[1].text


def test_the_forecast_is_versioned_separately_from_complexity():
    warehouse, _ = load_with_forecast(TRADE[TRADE.year <= 2006])
    versions = "select distinct version from history.entry_forecasts order by all"
    warehouse.load_trade(to_long_table(EXPORTS[8], 2001), dataset="d", no_build=True)
    assert "forecast" in set(warehouse.table("out_of_date").result)
    assert warehouse.table("ranked_opportunities", year=2006).entry_probability.isna().all()
    warehouse.build()
    assert list(warehouse.query(versions).version) == [1, 2]
    warehouse.build(dataset="d", forecast=False)
    assert warehouse.table("entry_forecasts").empty
    assert set(warehouse.table("eci", year=2006).version) == {1}


@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_each_column_is_fitted_without_itself(shape):
    matrix = np.random.default_rng(0).random(shape)
    means = matrix.mean(axis=1)
    centred = matrix - means[:, None]
    ridge = 2 * (centred**2).sum() / shape[1] * np.eye(shape[1] - 1)
    for column, actual in enumerate(entry_features.predict_from_other_columns(matrix, penalty=2).T):
        others = np.delete(centred, column, axis=1)
        slopes = np.linalg.solve(others.T @ others + ridge, others.T @ centred[:, column])
        np.testing.assert_allclose(actual, means + others @ slopes, rtol=1e-6)


def test_tied_candidates_share_the_last_ranks_of_a_top_ten():
    ranking = np.array([[2.0] * 8 + [1.0] * 4])
    entered = np.array([[True] + [False] * 10 + [True]])
    assert entry_backtest.compute_top_precision(ranking, np.ones_like(entered), entered) == 0.15


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        (range(1995, 2017), [2011, 2006, 2001]),
        (range(1990, 2011, 5), [2005, 2000, 1995]),
        (range(2000, 2011), [2005]),
        (range(2000, 2010), []),
    ],
)
def test_backtest_origins(years, expected):
    assert entry_backtest.select_origins(years) == expected


def test_the_forecast_beats_both_baselines_on_the_wto_panel(shared_data):
    warehouse, _ = load_with_forecast(shared_data / "wto" / "bulk_1948_2023.zip")
    scores = warehouse.query("from entry_backtest where candidates = 'all'").pivot(
        index="year", columns="model", values="average_precision"
    )
    assert len(scores) == 3
    assert (scores.forecast > np.maximum(scores.rca, 2 * scores.density)).all()
