-- One row per version, origin year, location and model, where the outcome is known.
select
    forecasts.* exclude (projected_growth, growth_lower, growth_upper),  -- noqa: RF02
    models.model,
    models.uses_trade,
    models.projected as projected_growth,
    case when models.model = 'projection' then forecasts.growth_lower end as growth_lower,
    case when models.model = 'projection' then forecasts.growth_upper end as growth_upper
from _store.versioned_growth_forecasts as forecasts
inner join _store.growth_model_forecasts as models
    on
        forecasts.version_id = models.version_id
        and forecasts.year = models.year
        and forecasts.location = models.location
where forecasts.actual_growth is not null
