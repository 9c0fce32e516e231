-- One row per series, year and lag: the rank correlation with the year that much earlier.
-- key: series, year, lag
-- lag: Years back to the other year: 1, 5, 10 or 20.
select
    series,
    year,
    year - other_year as lag,
    countries,
    spearman,
    kendall,
    version
from gdp_rank_correlation
where year - other_year in (1, 5, 10, 20)
