-- One row per year and location of a series, with its population and its scores from trade. With a
-- dataset, the targets are the locations that it ranks, and without one all locations.
with fresh as (
    select
        version_id,
        year
    from _store.fresh_versions
    where dataset = $dataset  -- noqa: RF02
),

complexity as (
    select
        fresh.year,
        eci.location,
        eci.eci,
        eci.coi
    from _store.eci
    inner join fresh on eci.version_id = fresh.version_id
),

fitness as (
    select
        fresh.year,
        growth_fitness.location,
        growth_fitness.log_fitness
    from _store.growth_fitness
    inner join fresh on growth_fitness.version_id = fresh.version_id
),

scores as (
    select
        basket_incomes.year,
        basket_incomes.location,
        complexity.eci,
        complexity.coi,
        fitness.log_fitness
    from _store.basket_incomes
    left join complexity
        on basket_incomes.year = complexity.year and basket_incomes.location = complexity.location
    left join fitness
        on basket_incomes.year = fitness.year and basket_incomes.location = fitness.location
    where basket_incomes.dataset = $dataset and basket_incomes.series = $series  -- noqa: RF02
)

select
    incomes.year,
    incomes.value as gdp,
    populations.population,
    scores.eci,
    scores.coi,
    scores.log_fitness,
    ($dataset is null or scores.location is not null)::double as is_target,  -- noqa: RF02
    dense_rank() over (order by incomes.location) - 1 as location_index
from _store.gdp_observations as incomes
left join _store.population_observations as populations
    on
        incomes.year = populations.year
        and incomes.location = populations.location
        and incomes.is_country = populations.is_country
left join scores on incomes.year = scores.year and incomes.location = scores.location
where incomes.series = $series  -- noqa: RF02
