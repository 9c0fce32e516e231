-- One row per series and year: the moments of GDP per head across countries, each counting once.
-- key: series, year
select
    series,
    year,
    countries,
    mean,
    median,
    std,
    skewness,
    kurtosis
from _store.panel_moments
where panel = 'all'
