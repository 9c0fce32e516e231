-- One row per dataset, series and ranked location: its growth over the series' horizon, from the
-- latest year that has both trade and GDP. typical_growth and the from_ columns add up to it. Where
-- there are no rows, the relation versions says why. Read growth_backtest_summary before relying on
-- it.
-- key: dataset, series, location
-- dataset: The trade data used. NULL for a projection that uses none: it covers all the series'
-- locations, from the series' latest year.
-- gdp: GDP per head in the year, in the series' own measure.
-- predictors: Those that this projection uses.
-- typical_growth: Mean growth of the series' earlier spells, the same for every location.
-- from_income: Part due to being richer or poorer than the year's mean.
-- from_past_growth: Part due to having lately grown faster or slower than others. NULL if unused.
-- from_population_growth: Part due to population growing faster or slower than others'. NULL if
-- unused.
-- from_fitness: Part due to exports that are fitter, or less fit, than the other predictors
-- suggest. NULL if unused.
select
    dataset,
    year,
    series,
    location,
    location_name,
    end_year,
    eci,
    gdp,
    projected_growth,
    growth_lower,
    growth_upper,
    -- Release 0.1.0 stored no parts.
    case
        when typical_growth is null then 'income, eci'
        else concat_ws(
            ', ',
            case when from_income is not null then 'income' end,
            case when from_past_growth is not null then 'past growth' end,
            case when from_population_growth is not null then 'population growth' end,
            case when from_fitness is not null then 'fitness' end
        )
    end as predictors,
    typical_growth,
    from_income,
    from_past_growth,
    from_population_growth,
    from_fitness,
    version,
    is_current
from _store.versioned_growth_forecasts
where year = latest_year
