-- One row per kind, name, year and location, after aliases, with the reason if it is left out.
-- Two rows remain only where aliases join two labels of one load, which the caller refuses.
-- A derived dataset has its origin's rows under new ids, and cells_id refers to their cells.
with aliased as (
    select
        latest_observations.* replace (
            coalesce(aliases.location, latest_observations.location) as location,
            coalesce(aliases.location_name, latest_observations.location_name) as location_name,
            coalesce(aliases.is_country, latest_observations.is_country) as is_country,
            if(aliases.label is null, latest_observations.location_status, null) as location_status
        ),
        aliases.label is not null
        and aliases.location is null
        and aliases.is_kept is not true as is_aggregate
    from _store.latest_observations
    left join _store.aliases on lower(latest_observations.location) = aliases.label
),

loaded as (
    select
        *,
        observation_id as cells_id
    from aliased
    qualify load_id = max(load_id) over (partition by kind, name, year, location)
),

latest as (
    select * from loaded
    union all
    select
        loaded.* replace (
            datasets.dataset as name,
            (select max(observations.observation_id) from _store.observations)
            + row_number() over (order by datasets.dataset, loaded.cells_id) as observation_id
        )
    from loaded
    inner join _store.datasets on loaded.kind = 'trade' and loaded.name = datasets.origin
),

succeeded as (
    select
        latest.kind,
        latest.name,
        latest.year,
        former_states.former,
        min(latest.location) as successor
    from latest
    inner join former_states on latest.location = former_states.successor
    where latest.is_country and latest.value > 0
    group by all
)

select
    latest.* exclude (is_aggregate, is_projected),  -- noqa: RF02
    case
        when latest.is_aggregate then 'aggregate, as marked with the alias command'
        -- An unlisted group would count its members twice. Population is only read through joins.
        when latest.location_status = 'unknown' and latest.kind != 'population'
            then 'not a known country, and may be a group (`balassa alias` says what it is)'
        when latest.location_status = 'unallocated' and latest.kind = 'gdp'
            then 'unallocated: not a region (`balassa alias --keep` includes it)'
        when latest.year > series.last_year
            then 'projection: after the last year, ' || series.last_year
        when latest.is_projected and not series.is_last_year_chosen
            then 'projection: its file was released before the year had ended'
        when
            coalesce(datasets.former_states, series.former_states) = 'drop'
            and succeeded.successor is not null
            then 'former state: its successor ' || succeeded.successor || ' has a value'
    end as exclusion
from latest
left join _store.datasets on latest.kind = 'trade' and latest.name = datasets.dataset
left join _store.series on latest.kind = 'gdp' and latest.name = series.series
left join succeeded
    on
        latest.kind = succeeded.kind
        and latest.name = succeeded.name
        and latest.year = succeeded.year
        and latest.location = succeeded.former
        and latest.is_country
order by latest.kind, latest.name, latest.year, latest.location
