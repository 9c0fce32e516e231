-- One row per dataset and year: a digest of what its matrix depends on, the loads used, and whether
-- it is left unranked as incomplete.
with digest_parts as (
    select
        baskets.dataset,
        baskets.year,
        earlier.load_id,
        population_observations.load_id as population_load_id,
        concat_ws(
            '|',
            baskets.location,
            baskets.location_name,
            baskets.unranked_reason,
            earlier.year,
            earlier.digest,
            if(datasets.presence = 'rpop', baskets.population, null),
            filtered_totals.conversion
        ) as input
    from _store.baskets
    inner join _store.datasets on baskets.dataset = datasets.dataset
    inner join _store.basket_windows on baskets.observation_id = basket_windows.observation_id
    inner join
        _store.baskets as earlier
        on basket_windows.earlier_observation_id = earlier.observation_id
    left join _store.filtered_totals on baskets.observation_id = filtered_totals.observation_id
    left join _store.population_observations
        on
            baskets.year = population_observations.year
            and baskets.location = population_observations.location
            and (datasets.presence = 'rpop' or datasets.min_population > 0)
    union all by name
    select
        removed_products.dataset,
        removed_products.year,
        coalesce(products.product, 'listed ' || removed_products.listed_code) as input
    from _store.removed_products
    left join _store.products on removed_products.product_id = products.product_id
)

select
    digest_parts.dataset,
    digest_parts.year,
    year_coverage.is_skipped,
    md5(string_agg(digest_parts.input, ';' order by digest_parts.input)) as inputs,
    list_distinct(list(digest_parts.load_id) || list(digest_parts.population_load_id)) as load_ids
from digest_parts
inner join _store.year_coverage
    on digest_parts.dataset = year_coverage.dataset and digest_parts.year = year_coverage.year
group by all
order by digest_parts.dataset, digest_parts.year
