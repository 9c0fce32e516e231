-- One row per series and year of its default window: gdp_moments, gdp_relative and gdp_inequality
-- on the balanced panel, the countries with a value in every one of those years. A trend here is no
-- change of sample.
-- key: series, year
-- relative_mean: Mean of each value over the year's maximum.
-- relative_median: Median of each value over the year's maximum.
-- relative_std: Sample standard deviation of each value over the year's maximum.
select
    panel_moments.* exclude (panel),  -- noqa: RF02
    panel_inequality.* exclude (series, year, panel, countries)  -- noqa: RF02
from _store.panel_moments
inner join _store.panel_inequality
    on panel_moments.series = panel_inequality.series and panel_moments.year = panel_inequality.year
where panel_moments.panel = 'balanced' and panel_inequality.panel = 'balanced'
