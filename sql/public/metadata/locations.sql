-- One row per location in any dataset or series, for filters and joins.
-- key: location
-- has_exports: Whether any dataset holds the location.
-- has_gdp: Whether any GDP series holds the location.
-- region: A country's continent, after the UN's M49 regions. NULL for any other location.
-- subregion: Its part of the continent, such as Western Africa.
select
    current_observations.location,
    arg_max(current_observations.location_name, current_observations.load_id) as location_name,
    bool_or(current_observations.is_country) as is_country,
    bool_or(current_observations.kind = 'trade') as has_exports,
    bool_or(current_observations.kind = 'gdp') as has_gdp,
    max(world_regions.region) as region,
    max(world_regions.subregion) as subregion
from _store.current_observations
left join _store.world_regions
    on current_observations.location = world_regions.location and current_observations.is_country
where current_observations.exclusion is null and current_observations.kind != 'population'
group by all
