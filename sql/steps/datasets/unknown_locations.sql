-- One row per location of $load_id that is not a country and has no alias, if the load has a
-- country. is_excluded says whether it is left out for that reason.
select
    min(observations.location_name) as location_name,
    bool_or(observations.location_status is not null and loads.kind != 'population') as is_excluded
from _store.observations
inner join _store.loads on observations.load_id = loads.load_id
left join _store.aliases on lower(observations.location) = aliases.label
where
    observations.load_id = $load_id  -- noqa: RF02
    and not observations.is_country
    and aliases.label is null
    and exists (
        select 1 from _store.observations as countries
        where countries.load_id = $load_id and countries.is_country  -- noqa: RF02
    )
group by observations.location
-- An aggregate that the load's --keep names has no status.
qualify is_excluded = bool_or(is_excluded) over ()
order by observations.location
