-- One row per basket, a location's exports in a year, with the reason if it is too small to rank.
with windows as (
    select
        basket_windows.observation_id,
        basket_windows.window_size,
        basket_windows.is_as_loaded,
        avg(earlier.value order by earlier.year) as window_value
    from _store.basket_windows
    inner join
        _store.trade_observations as earlier
        on basket_windows.earlier_observation_id = earlier.observation_id
    group by all
),

-- Totals exclude the products that are removed from the matrix.
kept as (
    select
        trade_observations.* exclude (product_list, value),  -- noqa: RF02
        windows.window_size,
        windows.is_as_loaded,
        coalesce(filtered_totals.value, trade_observations.value) as value,
        coalesce(filtered_totals.window_value, windows.window_value) as window_value
    from _store.trade_observations
    inner join windows on trade_observations.observation_id = windows.observation_id
    left join _store.filtered_totals
        on trade_observations.observation_id = filtered_totals.observation_id
),

reference_worlds as (
    select
        dataset,
        year,
        sum(product_total) as exports,
        max(world_population) as population
    from _store.reference_products
    group by dataset, year
),

-- Population often ends before trade does. No later year is used: a forecast must not see it.
last_known as (
    select
        trade_observations.observation_id,
        arg_max(population_observations.population, population_observations.year) as population
    from _store.trade_observations
    inner join _store.datasets on trade_observations.dataset = datasets.dataset
    inner join _store.population_observations
        on
            trade_observations.location = population_observations.location
            and trade_observations.is_country = population_observations.is_country
            and trade_observations.year >= population_observations.year
    where datasets.min_population > 0
    group by all
),

sized as (
    select
        kept.* exclude (window_value),  -- noqa: RF02
        datasets.reference is not null as has_reference,
        nullif(kept.window_value, 0)
        / coalesce(reference_worlds.exports, sum(kept.window_value) over world) as export_share,
        population_observations.population,
        population_observations.population / coalesce(
            reference_worlds.population, sum(population_observations.population) over world
        ) as population_share,
        last_known.population as known_population,
        datasets.presence,
        datasets.threshold,
        datasets.min_population,
        sum(kept.value) over world as world_value,
        kept.is_country and small_territories.location is not null as is_micro_territory,
        not list_contains(datasets.ranked, kept.location) as is_unlisted,
        list_contains(datasets.unranked, kept.location) as is_unranked,
        -- In a file of countries, a name that was not recognised is filtered like the rest.
        coalesce(
            datasets.min_share,
            -- --ranked replaces the default minimum share.
            if(datasets.ranked is null, null, 0),
            if(avg(kept.is_country::integer) over world > 0.5, $default_min_share, 0)  -- noqa: RF02
        ) as min_share
    from kept
    inner join _store.datasets on kept.dataset = datasets.dataset
    left join _store.population_observations
        on
            kept.year = population_observations.year
            and kept.location = population_observations.location
            and kept.is_country = population_observations.is_country
    left join reference_worlds
        on kept.dataset = reference_worlds.dataset and kept.year = reference_worlds.year
    left join last_known on kept.observation_id = last_known.observation_id
    left join small_territories on kept.location = small_territories.location
    window world as (partition by kept.dataset, kept.year)
)

select
    * exclude (
        min_population, world_value, min_share, is_micro_territory, is_unlisted, is_unranked,
        location_status
    ),
    case
        when location_status = 'unallocated'
            then 'not ranked: unallocated, so it counts only in the totals'
        when is_unranked then 'not ranked: named in --unranked'
        when is_unlisted then 'not ranked: not named in --ranked'
        -- Sizes are unknown under given, so small_territories replaces the share test.
        when presence = 'given' and min_share > 0 and is_micro_territory
            then 'not ranked: a micro-territory (--min-share 0 ranks it)'
        when presence != 'given' and value < min_share * world_value * (1 - 1e-9)
            then printf('not ranked: under %g%% of the year''s total', 100 * min_share)
        when presence = 'rpop' and population is null
            then 'not ranked: no population is loaded for it'
        when min_population > 0 and count(known_population) over (partition by dataset, year) = 0
            then 'not ranked: no population is loaded for this year or an earlier one'
        when known_population < min_population
            then printf('not ranked: population under %.0f', min_population)
    end as unranked_reason
from sized
order by dataset, year, location
