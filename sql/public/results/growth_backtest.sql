-- One row per dataset, year, series and location: a past projection beside what then happened.
-- growth_backtest_models has every model.
-- key: dataset, year, series, location
-- dataset: The trade data used. NULL for forecasts that use none.
-- year: Origin of the forecast, which uses nothing from later years.
-- income_only_growth: The forecast from income alone.
-- naive_growth: The naive forecast: the mean growth of the series' earlier spells.
select
    dataset,
    year,
    series,
    location,
    location_name,
    end_year,
    max(projected_growth) filter (where model = 'projection') as projected_growth,
    max(growth_lower) as growth_lower,
    max(growth_upper) as growth_upper,
    max(projected_growth) filter (where model = 'income only') as income_only_growth,
    max(projected_growth) filter (where model = 'naive') as naive_growth,
    actual_growth,
    latest_year,
    version,
    is_current
from _store.versioned_model_forecasts
group by
    dataset, year, series, location, location_name, end_year, actual_growth, latest_year, version,
    is_current
