-- One row per location or product that was left out or left unranked, with the reason.
-- key: dataset, series, year, location, product, reason
-- year: The year concerned, or NULL for all years.
-- reason: Why it was left out or has no score.
with read_exclusions as (
    select distinct
        active_loads.kind,
        coalesce(datasets.dataset, active_loads.name) as name,
        load_exclusions.* exclude (load_id)  -- noqa: RF02
    from _store.load_exclusions
    inner join _store.active_loads on load_exclusions.load_id = active_loads.load_id
    left join _store.datasets
        on
            active_loads.kind = 'trade'
            and active_loads.name = coalesce(datasets.origin, datasets.dataset)
    -- A location-year that another load supplies is not missing.
    left join _store.current_observations
        on
            active_loads.kind = current_observations.kind
            and active_loads.name = current_observations.name
            and load_exclusions.year = current_observations.year
            and load_exclusions.location = current_observations.location
            and load_exclusions.load_id != current_observations.load_id
    where current_observations.observation_id is null
),

input_exclusions as (
    select * from read_exclusions
    union all by name
    select
        kind,
        name,
        year,
        location,
        location_name,
        exclusion as reason
    from _store.current_observations
    where exclusion is not null
),

all_exclusions as (
    select
        * exclude (kind, name),
        case when kind = 'trade' then name end as dataset,
        case when kind = 'gdp' then name end as series
    from input_exclusions
    where kind in ('trade', 'gdp')
    union all by name
    select folded_groups.* replace (datasets.dataset as dataset)
    from _store.folded_groups
    inner join
        _store.datasets
        on folded_groups.dataset = coalesce(datasets.origin, datasets.dataset)
    union all by name
    select
        removed_products.dataset,
        removed_products.year,
        coalesce(named_products.product, removed_products.listed_code) as product,
        coalesce(named_products.product_name, removed_products.listed_name) as product_name,
        removed_products.reason
    from _store.removed_products
    left join _store.named_products on removed_products.product_id = named_products.product_id
    union all by name
    select distinct
        versions.dataset,
        versions.series,
        versions.year,
        result_exclusions.location,
        result_exclusions.location_name,
        coalesce(named_products.product, result_exclusions.product) as product,
        coalesce(named_products.product_name, result_exclusions.product_name) as product_name,
        result_exclusions.reason
    from _store.result_exclusions
    inner join _store.versions on result_exclusions.version_id = versions.version_id
    left join _store.named_products on result_exclusions.product_id = named_products.product_id
    where versions.is_current
)

select
    dataset,
    series,
    year,
    location,
    location_name,
    product,
    product_name,
    reason
from all_exclusions
