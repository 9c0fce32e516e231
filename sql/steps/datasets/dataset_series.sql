-- One row per dataset: the GDP series that it is joined to. That is the default one, unless another
-- has over twice as many of the dataset's locations. A user's dataset gets the demo's series only
-- if none of the user's series has any of its locations.
with basket_locations as (
    select distinct
        dataset,
        location,
        is_country
    from _store.baskets
),

incomes as (
    select distinct
        series,
        location,
        is_country
    from _store.gdp_observations
),

demo_owners as (
    select
        kind,
        name
    from _store.active_loads
    where is_demo
),

demo_datasets as (
    select dataset
    from _store.datasets
    where coalesce(origin, dataset) in (
        select demo_owners.name from demo_owners
        where demo_owners.kind = 'trade'
    )
),

coverage as (
    select
        basket_locations.dataset,
        candidates.series,
        candidates.is_default,
        count(incomes.location) as locations,
        basket_locations.dataset not in (select demo_datasets.dataset from demo_datasets)
        and candidates.series not in (
            select demo_owners.name from demo_owners
            where demo_owners.kind = 'gdp'
        ) as is_user_data
    from basket_locations
    cross join _store.series as candidates
    left join incomes
        on
            candidates.series = incomes.series
            and basket_locations.location = incomes.location
            and basket_locations.is_country = incomes.is_country
    group by basket_locations.dataset, candidates.series, candidates.is_default
)

select
    dataset,
    series
from coverage
qualify row_number() over (
    partition by dataset
    order by
        is_user_data and locations > 0 desc,
        locations * if(is_default, 2, 1) desc, is_default desc, series asc
) = 1
