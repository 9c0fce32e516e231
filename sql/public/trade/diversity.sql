-- One row per dataset, year and location: how many products it has.
-- key: dataset, year, location
select
    dataset,
    year,
    location,
    location_name,
    sum(mcp) as diversity
from _store.presence
group by dataset, year, location, location_name
