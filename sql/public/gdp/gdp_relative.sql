-- One row per series and year: statistics of relative GDP, each value over the year's maximum.
-- key: series, year
-- mean: Mean relative GDP.
-- median: Median relative GDP.
-- std: Sample standard deviation of relative GDP. NULL for one country.
select
    series,
    year,
    countries,
    maximum,
    relative_mean as mean,
    relative_median as median,
    relative_std as std
from _store.panel_moments
where panel = 'all'
