-- One row per series, panel and year: the moments of GDP and of relative GDP.
with relative_values as (
    select
        *,
        value / max(value) over (partition by series, panel, year) as relative_value
    from _store.gdp_panels
),

-- skewness() and kurtosis() sum raw powers, which is accurate only on standard scores.
scored as (
    select
        *,
        (relative_value - avg(relative_value) over one_year)
        / nullif(stddev_samp(relative_value) over one_year, 0) as score
    from relative_values
    window one_year as (partition by series, panel, year)
)

select
    series,
    panel,
    year,
    count(*) as countries,
    avg(value) as mean,
    median(value) as median,
    stddev_samp(relative_value) * max(value) as std,
    skewness(score) as skewness,
    kurtosis(score) as kurtosis,
    max(value) as maximum,
    avg(relative_value) as relative_mean,
    median(relative_value) as relative_median,
    stddev_samp(relative_value) as relative_std
from scored
group by series, panel, year
