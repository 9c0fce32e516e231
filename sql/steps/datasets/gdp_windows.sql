-- One row per series: its default window. That is the longest run of its years in which each has at
-- least half as many countries as the fullest year, and the latest such run if several are as long.
with covered as (
    select
        series,
        year,
        2 * countries >= max(countries) over (partition by series) as is_covered
    from _store.gdp_years
),

runs as (
    select
        *,
        count(*) filter (where not is_covered) over (partition by series order by year) as run
    from covered
)

select
    series,
    min(year) as first_year,
    max(year) as last_year,
    count(*) as years
from runs
where is_covered
group by series, run
qualify row_number() over (partition by series order by count(*) desc, run desc) = 1
