-- One row per dataset, series or population: the years and locations that are not excluded.
-- other_locations are those that are not countries.
select
    kind,
    name,
    list(distinct year) filter (where exclusion is null) as years,
    count(distinct location) filter (where exclusion is null) as location_count,
    bool_or(is_country) filter (where exclusion is null) as has_countries,
    list_sort(
        list(distinct location) filter (where exclusion is null and not is_country)
    ) as other_locations
from _store.current_observations
group by all
order by kind desc, name asc
