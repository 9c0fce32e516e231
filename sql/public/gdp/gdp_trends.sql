-- One row per series and location: its level and growth over all the years that it has.
-- key: series, location
-- first_year: The location's first year with a value.
-- last_year: The location's last year with a value.
-- years: Number of years with a value.
-- mean_gdp: Mean GDP per head over those years.
-- aar: Average annual rate: the mean growth between consecutive years, as a fraction.
-- compound_growth: The constant yearly growth that leads from the first value to the last.
-- volatility: Sample standard deviation of the growth between consecutive years.
-- log_trend: Least-squares slope of the natural log of GDP on the year.
select
    series,
    location,
    arg_max(location_name, year) as location_name,
    min(year) as first_year,
    max(year) as last_year,
    count(*) as years,
    avg(value) as mean_gdp,
    avg(growth) as aar,
    exp(ln(arg_max(value, year) / arg_min(value, year)) / nullif(max(year) - min(year), 0))
    - 1 as compound_growth,
    stddev_samp(growth) as volatility,
    case when count(*) > 1 then regr_slope(ln(value), year) end as log_trend,
    any_value(is_nominal) as is_nominal
from _store.gdp_changes
group by series, location
