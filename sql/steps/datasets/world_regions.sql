-- One row per country, from the bundled table that has one row per subregion.
select
    region,
    subregion,
    unnest(string_split(locations, ' ')) as location
from world_regions
