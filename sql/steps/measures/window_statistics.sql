-- One row per location of $series, with its mean and its AAR from $first_year to $last_year,
-- or NaN. Locations with a value in those years come first.
with changes as (
    select
        *,
        year between $first_year and $last_year as is_in_window
    from _store.gdp_changes
    where series = $series
)

select
    location,
    arg_max(location_name, year) as latest_name,
    bool_or(is_country and is_in_window) as is_country,
    coalesce(avg(value) filter (where is_in_window), 'nan') as mean_gdp,
    coalesce(avg(growth) filter (where is_in_window and year > $first_year), 'nan') as aar
from changes
group by location
order by bool_or(is_in_window) desc, location asc
