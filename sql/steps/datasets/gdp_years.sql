-- One row per series and year: its size, a digest of its values, and the loads used.
select
    series,
    year,
    count(*) as countries,
    md5(year || string_agg('|' || location || '|' || value, '' order by location)) as digest,
    string_agg(distinct load_id::varchar, ',') as load_ids
from _store.gdp_observations
group by series, year
