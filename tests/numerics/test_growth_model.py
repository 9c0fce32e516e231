"""The growth model on arrays, against pandas and statsmodels."""

from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from balassa.numerics.forecasts import growth_predictors
from balassa.numerics.forecasts.growth import MODELS, PROJECTION, GrowthForecaster
from balassa.numerics.forecasts.growth_predictors import GrowthPanel

YEARS = np.arange(1980, 2016)
MATRICES = [field.name for field in fields(GrowthPanel)[1:]]


def generate_panel(seed, locations=40, gap_share=0.0):
    """Fitter locations grow faster, and some are more volatile than others."""
    rng = np.random.default_rng(seed)
    shape = (locations, len(YEARS))
    ability = rng.normal(size=(locations, 1))
    shocks = rng.normal(size=shape) * np.linspace(0.01, 0.05, locations)[:, None]
    matrices = [
        np.exp(rng.normal(8, 1, (locations, 1)) + (0.02 + 0.01 * ability + shocks).cumsum(1)),
        np.exp(15 + rng.normal(0.01, 0.01, shape).cumsum(1)),
        *(ability + rng.normal(0, 0.5, shape) for _ in range(3)),
    ]
    return GrowthPanel(
        YEARS, *(np.where(rng.random(shape) < gap_share, np.nan, matrix) for matrix in matrices)
    )


def compute_all_forecasts(panel, origin, horizon):
    """Return the interval bounds and each model's growth, as rows."""
    forecaster = GrowthForecaster(panel, horizon)
    forecasts = {name: forecaster.predict_growth(model, origin) for name, model in MODELS.items()}
    interval = forecaster.compute_interval(forecasts[PROJECTION], origin)
    return np.array([*interval, *(forecast.growth for forecast in forecasts.values())])


@settings(max_examples=12)
@given(st.integers(0, 999), st.integers(14, 34), st.sampled_from([1, 5, 10]))
def test_forecast_ignores_years_after_origin(seed, origin, horizon):
    """Neither their values, gaps or absence nor their new locations affect a forecast."""
    panel, other = (
        generate_panel(seed, gap_share=0.1),
        generate_panel(seed + 1, locations=55, gap_share=0.4),
    )
    history = slice(origin + 1)
    for name in MATRICES:
        getattr(other, name)[:, history] = np.nan
        getattr(other, name)[:40, history] = getattr(panel, name)[:, history]
    truncated = GrowthPanel(
        YEARS[history], *(getattr(panel, name)[:, history] for name in MATRICES)
    )
    expected = compute_all_forecasts(truncated, origin, horizon)
    assert np.isfinite(expected).all()
    assert_allclose(compute_all_forecasts(panel, origin, horizon), expected, atol=1e-12)
    assert_allclose(compute_all_forecasts(other, origin, horizon)[:, :40], expected, atol=1e-12)


@pytest.mark.filterwarnings("ignore:The design matrix")  # The first years have no lagged growth.
def test_projection_matches_documented_two_stage_regression():
    panel = generate_panel(1)
    gdp, population, fitness = (
        pd.DataFrame(getattr(panel, name).T, YEARS) for name in ("gdp", "population", "log_fitness")
    )

    def compute_moving_mean(levels, cap, half_life):
        growth = np.log(levels).diff()
        capped = growth.sub(growth.median(axis=1), axis=0).clip(-cap, cap)
        return capped.ewm(halflife=half_life, min_periods=2 if half_life == 4 else 1).mean()

    deviations = fitness.sub(fitness.median(axis=1), axis=0)
    limit = 2.5 * 1.4826 * deviations.abs().median(axis=1)
    columns = {
        "income": np.log(gdp),
        "past_growth": compute_moving_mean(gdp, 0.06, 4),
        "population": compute_moving_mean(population, 0.03, 2),
        "fitness": deviations.clip(-limit, limit, axis=0),
    }
    rows = pd.DataFrame({name: values.stack() for name, values in columns.items()})
    rows = (rows - rows.groupby(level=0).transform("mean")).fillna(0)
    rows["fitness"] /= rows.fitness.groupby(level=0).transform("std", ddof=0)
    rows["rate"] = ((gdp.shift(-10) / gdp) ** 0.1 - 1).stack()
    rows = rows.rename_axis(["year", "location"]).reset_index()
    rows["partial_fitness"] = (
        smf.ols("fitness ~ C(year) * (income + past_growth + population)", rows).fit().resid
    )

    training, current = rows[rows.year <= 2000].copy(), rows[rows.year == 2010]
    weights = 0.5 ** ((2000 - training.year) / 10)
    series_fit = smf.wls(
        "rate ~ C(year) + income + past_growth + population", training, weights=weights
    ).fit()
    training["residual"] = series_fit.resid
    slope = (
        smf.wls("residual ~ partial_fitness", training, weights=weights)
        .fit()
        .params["partial_fitness"]
        * 21
        / (21 + 10)
    )
    slopes = series_fit.params[["income", "past_growth", "population"]]

    actual = GrowthForecaster(panel, 10).predict_growth(MODELS[PROJECTION], 30)
    coefficients = [term.coefficient for term in actual.terms.values()]
    assert_allclose(coefficients, [training.rate.mean(), *slopes, slope])
    assert_allclose(
        actual.growth,
        training.rate.mean() + current[slopes.index] @ slopes + slope * current.partial_fitness,
    )


def test_intervals_cover_90_percent_at_low_and_high_volatility():
    forecaster = GrowthForecaster(generate_panel(2, locations=900), 5)
    is_inside = []
    for origin in (20, 25, 30):
        forecast = forecaster.predict_growth(MODELS["without trade"], origin)
        lower, upper = forecaster.compute_interval(forecast, origin)
        outcomes = forecaster.outcomes[:, origin]
        is_inside.append((lower <= outcomes) & (outcomes <= upper))
    for half in np.hsplit(np.array(is_inside), 2):
        assert 0.85 < half.mean() < 0.95


@pytest.mark.parametrize(
    ("missing", "term"), [("population", "population growth"), ("log_fitness", "fitness")]
)
def test_predictor_requires_enough_start_years(missing, term):
    panel = generate_panel(3)
    values = np.where(YEARS >= 2000, getattr(panel, missing), np.nan)
    forecaster = GrowthForecaster(replace(panel, **{missing: values}), 10)
    assert term not in forecaster.predict_growth(MODELS[PROJECTION], 31).terms
    assert term in forecaster.predict_growth(MODELS[PROJECTION], 33).terms


def test_identical_locations_are_forecast_at_their_common_rate():
    gdp = np.outer(np.full(20, 1234.5), 1.03 ** np.arange(len(YEARS)))
    panel = GrowthPanel(YEARS, gdp, *np.full((4, *gdp.shape), 0.1))
    assert_allclose(compute_all_forecasts(panel, 30, 10), 0.03)


def test_panel_supports_five_year_steps():
    panel = generate_panel(4)
    sparse = GrowthPanel(YEARS[::5], *(getattr(panel, name)[:, ::5] for name in MATRICES))
    assert_allclose(sparse.compute_growth(10), panel.compute_growth(10)[:, ::5])
    past_growth = growth_predictors.compute_series_predictors(sparse)["past growth"]
    assert np.isfinite(past_growth[:, 1:]).all()
