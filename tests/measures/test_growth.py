"""Growth projections and their backtest, in a warehouse."""

import numpy as np
import pandas as pd
import pytest
from harness import generate_trade
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import balassa

CONTRIBUTIONS = ["from_income", "from_past_growth", "from_population_growth", "from_fitness"]
FORECAST_COLUMNS = ["location", "projected_growth", "growth_lower", "growth_upper"]


def generate_random_walk(seed, name, drift):
    steps = np.random.default_rng(seed).normal(drift, 2 * drift, (31, 20))
    values = pd.DataFrame(
        np.geomspace(500, 40_000, 20) * np.exp(steps.cumsum(axis=0)),
        pd.RangeIndex(1995, 2026, name="year"),
        pd.Index([f"place{row:03}" for row in range(20)], name="location"),
    )
    return values.stack().rename(name).reset_index()


def generate_inputs(seed):
    return {
        "trade": generate_trade(seed, years=range(2000, 2016), locations=20),
        "gdp": generate_random_walk(seed, "value", 0.02),
        "population": generate_random_walk(seed + 1, "population", 0.01),
    }


def create_warehouse(trade, gdp, population):
    warehouse = balassa.Warehouse()
    warehouse.load_trade(trade, dataset="trade", no_build=True)
    warehouse.load_gdp(gdp, series="income", no_build=True)
    warehouse.load_population(population)
    return warehouse


@pytest.fixture(scope="module")
def full_warehouse():
    return create_warehouse(**generate_inputs(1))


@pytest.mark.parametrize("year", [1997, 2010])
def test_old_trade_data_does_not_suppress_the_series_projection(year):
    warehouse = balassa.solve(generate_trade(1, years=[year], locations=20))
    warehouse.load_gdp(generate_random_walk(1, "value", 0.02))
    latest = warehouse.table("growth_projections", year=2025)
    assert len(latest) == 20
    assert latest.dataset.isna().all()


@pytest.mark.parametrize("first_year", [2003, 2004, 2015])
def test_a_projection_has_a_dataset_only_if_it_uses_trade(first_year):
    """2003-2015 is the shortest panel with three ten-year spells."""
    inputs = generate_inputs(1)
    warehouse = create_warehouse(**inputs | {"trade": inputs["trade"].query("year >= @first_year")})
    projections = warehouse.table("growth_projections")
    uses_trade = first_year == 2003
    assert len(projections) == 20
    assert set(projections.dataset.notna()) == set(projections.from_fitness.notna()) == {uses_trade}
    assert set(projections.year) == {2015 if uses_trade else 2025}
    assert set(warehouse.table("growth_backtest_summary").last_origin) == {2015}


def test_the_contributions_add_up_and_follow_from_the_coefficients(full_warehouse):
    actual = full_warehouse.table("growth_projections")
    assert set(actual.predictors) == {"income, past growth, population growth, fitness"}
    assert_allclose(
        actual.typical_growth + actual[CONTRIBUTIONS].sum(axis=1), actual.projected_growth
    )
    terms = full_warehouse.table("growth_coefficients", model="projection", year=2015).set_index(
        "term"
    )
    income = np.log(actual.gdp) - np.log(actual.gdp).mean()
    assert_allclose(actual.from_income, terms.coefficient["income"] * income)
    # GDP begins five years before trade.
    assert terms.start_years[["income", "fitness"]].tolist() == [11, 6]


def test_outcomes_and_the_naive_forecast_come_from_the_whole_series(full_warehouse):
    gdp = generate_inputs(1)["gdp"].pivot(index="year", columns="location", values="value")
    rates = (gdp.shift(-10) / gdp) ** 0.1 - 1
    actual = full_warehouse.table("growth_backtest")
    assert_allclose(actual.actual_growth, rates.loc[2007:2015].stack())
    naive = rates.mean(axis=1).expanding().mean().shift(10)
    assert_allclose(actual.naive_growth, naive[actual.year])


def test_the_summary_aggregates_the_backtest(full_warehouse):
    wide, long = (
        full_warehouse.table("growth_backtest"),
        full_warehouse.table("growth_backtest_models"),
    )
    summary = full_warehouse.table("growth_backtest_summary").set_index("model")
    assert len(summary) == 6
    for model, rows in long.groupby("model"):
        error = rows.projected_growth - rows.actual_growth
        expected = [180, np.sqrt((error**2).mean()), error.abs().mean(), error.mean()]
        assert_allclose([*summary.loc[model, ["forecasts", "rmse", "mae", "bias"]]], expected)
    assert_allclose(long[long.model == "income only"].projected_growth, wide.income_only_growth)
    is_inside = wide.actual_growth.between(wide.growth_lower, wide.growth_upper)
    assert summary.coverage.dropna().to_dict() == {"projection": pytest.approx(is_inside.mean())}
    assert summary.forecasts_with_trade[["projection", "without trade"]].tolist() == [80, 0]


def test_no_later_year_of_trade_gdp_or_population_changes_a_projection(full_warehouse):
    original, other = generate_inputs(1), generate_inputs(7)
    until_2013 = {name: rows.query("year <= 2013") for name, rows in original.items()}
    expected = create_warehouse(**until_2013).table("growth_projections")[FORECAST_COLUMNS]
    assert len(expected) == 20
    # In the later years every value differs, and one location is replaced.
    changed = {
        name: pd.concat([rows, other[name].query("year > 2013").replace("place019", "newcomer")])
        for name, rows in until_2013.items()
    }
    for warehouse, count in ((full_warehouse, 20), (create_warehouse(**changed), 19)):
        actual = warehouse.table("growth_backtest", year=2013)[FORECAST_COLUMNS]
        assert_frame_equal(actual, expected[:count], atol=1e-12, rtol=0)


def test_the_projection_uses_and_reports_the_available_predictors():
    inputs, warehouse = generate_inputs(1), balassa.Warehouse()

    def get_projection_state():
        [row] = warehouse.query(
            "select distinct coalesce(dataset, ''), year, end_year, predictors "
            "from growth_projections"
        ).values
        assert warehouse.table("out_of_date").empty
        return tuple(row)

    notices = warehouse.load_gdp(inputs["gdp"], series="income").notices
    assert any("use income, past growth. To add population" in notice for notice in notices)
    assert get_projection_state() == ("", 2025, 2035, "income, past growth")
    warehouse.load_trade(inputs["trade"].query("year >= 2008"), dataset="trade")
    assert get_projection_state() == ("", 2025, 2035, "income, past growth")
    warehouse.build(series="income", horizon=5)
    assert get_projection_state() == ("trade", 2015, 2020, "income, past growth, fitness")
    warehouse.load_trade(inputs["trade"].query("year == 2015"), dataset="one year")
    assert warehouse.table("out_of_date").empty
    warehouse.drop(dataset="one year")
    warehouse.drop(dataset="trade")
    assert get_projection_state() == ("", 2025, 2030, "income, past growth")


def test_projections_beat_the_naive_forecast_where_growth_is_persistent():
    gdp = generate_random_walk(1, "value", 0.01)
    rates = gdp.location.str[-1].astype(int) / 200
    warehouse = balassa.Warehouse()
    warehouse.load_gdp(gdp.assign(value=gdp.value * (1 + rates) ** (gdp.year - 1995)))
    backtest = warehouse.table("growth_backtest")
    errors = backtest[["projected_growth", "naive_growth"]].sub(backtest.actual_growth, axis=0)
    assert errors.projected_growth.pow(2).mean() < 0.8 * errors.naive_growth.pow(2).mean()


def test_a_short_series_has_one_failed_version():
    warehouse = balassa.Warehouse()
    for seed in (1, 2):
        warehouse.load_gdp(generate_inputs(seed)["gdp"].query("year <= 2006"), series="income")
    [outcome] = warehouse.table("versions", result="growth").outcome
    assert outcome.startswith("too short a panel: GDP must span 13 years")
    warehouse.load_gdp(generate_inputs(2)["gdp"].query("year == 2007"), series="income")
    assert len(warehouse.table("growth_projections")) == 20


def test_growth_stays_out_of_date_until_its_dependencies_are_built():
    inputs, warehouse = generate_inputs(1), balassa.Warehouse()
    warehouse.load_trade(inputs["trade"].query("year >= 2003"), dataset="trade", no_build=True)
    warehouse.load_gdp(inputs["gdp"], series="income")
    assert "growth" in set(warehouse.table("out_of_date").result)
    warehouse.build()
    assert warehouse.table("versions", result="growth").outcome.tolist() == ["solved"]


def test_a_year_without_an_eci_is_still_projected():
    """Each location has a product of its own, so the matrix has no eigenvector."""
    gdp, warehouse = generate_inputs(1)["gdp"], balassa.Warehouse()
    trade = gdp.query("year >= 2010").assign(product=lambda rows: "made in " + rows.location)
    warehouse.load_trade(trade, dataset="trade")
    warehouse.load_gdp(gdp, series="income")
    actual = warehouse.table("growth_projections")
    assert actual.eci.isna().all()
    assert actual.projected_growth.count() == 20


def test_regions_that_are_scored_against_a_reference_are_projected():
    inputs, warehouse = generate_inputs(1), balassa.Warehouse()
    world = generate_trade(2, years=range(2010, 2016), locations=8).replace(
        "place", "land", regex=True
    )
    warehouse.load_trade(world, dataset="world", no_build=True)
    regions = inputs["trade"].query("year >= 2010")
    warehouse.load_trade(regions, dataset="regions", reference="world")
    warehouse.load_gdp(inputs["gdp"], series="income", horizon=3)
    actual = warehouse.table("growth_projections", dataset="regions")
    assert_allclose(actual.eci, warehouse.table("eci", dataset="regions", year=2015).eci)
    assert actual.from_fitness.count() == 20
