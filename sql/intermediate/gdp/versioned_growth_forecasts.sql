-- One row per version, origin year and location: its projection, under their public names.
select
    versions.dataset,
    growth_forecasts.year,
    versions.series,
    growth_forecasts.location,
    growth_forecasts.location_name,
    growth_forecasts.year + growth_forecasts.horizon as end_year,
    growth_forecasts.eci,
    growth_forecasts.gdp,
    growth_forecasts.projected as projected_growth,
    growth_forecasts.lower as growth_lower,
    growth_forecasts.upper as growth_upper,
    growth_forecasts.typical_growth,
    growth_forecasts.from_income,
    growth_forecasts.from_past_growth,
    growth_forecasts.from_population_growth,
    growth_forecasts.from_fitness,
    growth_forecasts.actual as actual_growth,
    versions.year as latest_year,
    versions.version_id,
    versions.version,
    versions.is_current
from _store.growth_forecasts
inner join _store.versions on growth_forecasts.version_id = versions.version_id
