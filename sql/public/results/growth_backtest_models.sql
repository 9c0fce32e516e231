-- One row per dataset, year, series, location and model: a past forecast beside what then happened.
-- Filter or group on model.
-- key: dataset, year, series, location, model
-- dataset: The trade data used. NULL for forecasts that use none.
-- model: projection, which growth_projections shows, or one to compare it with: without trade,
-- atlas form, eci and income, income only or naive.
-- year: Origin of the forecast, which uses nothing from later years.
-- uses_trade: Whether the forecast has a part from trade. It has none until the trade panel is long
-- enough to learn one.
-- projected_growth: This model's forecast of compound yearly growth of GDP per head. 0.02 is 2%.
select
    dataset,
    year,
    series,
    location,
    location_name,
    model,
    end_year,
    projected_growth,
    actual_growth,
    uses_trade,
    latest_year,
    version,
    is_current
from _store.versioned_model_forecasts
