-- One row per series, panel, year, scale and bin that holds a country. There are 50 bins up to top.
with maxima as (
    select
        series,
        panel,
        max(value) as maximum
    from _store.gdp_panels
    group by series, panel
),

with_maxima as (
    select
        gdp_panels.*,
        maxima.maximum as series_maximum,
        max(gdp_panels.value) over one_year as year_maximum,
        count(*) over one_year as countries
    from _store.gdp_panels
    inner join maxima on gdp_panels.series = maxima.series and gdp_panels.panel = maxima.panel
    window one_year as (partition by gdp_panels.series, gdp_panels.panel, gdp_panels.year)
),

scaled as (
    select
        with_maxima.*,
        scales.scale,
        case when scales.scale = 'absolute' then with_maxima.series_maximum else 1 end as top,
        with_maxima.value / case
            when scales.scale = 'absolute' then with_maxima.series_maximum
            else with_maxima.year_maximum
        end as fraction
    from with_maxima
    cross join (values ('absolute'), ('relative')) as scales (scale)
)

select
    series,
    panel,
    year,
    scale,
    top,
    countries,
    -- A value on an edge belongs to the upper bin, whichever way its division rounds.
    least(floor(50 * fraction + 1e-12)::integer + 1, 50) as bin,
    count(*) as members
from scaled
-- DuckDB 1.1 passes no filter through `group by all`.
group by series, panel, year, scale, top, countries, bin
