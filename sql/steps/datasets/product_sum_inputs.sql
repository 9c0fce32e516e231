-- One row per dataset and year that is its own world: a digest of all that its cells come from.
with links as (
    select
        dataset,
        bit_xor(md5_number(concat_ws('|', loaded_product_id, product_id, weight))) as digest
    from _store.product_links
    group by dataset
),

removals as (
    select
        dataset,
        year,
        list_sort(list(product_id)) as product_ids
    from _store.removed_products
    group by dataset, year
),

years as (
    select
        baskets.dataset,
        baskets.year,
        bit_xor(md5_number(concat_ws(
            '|',
            baskets.location,
            baskets.population is null,
            baskets.presence = 'given',
            earlier.year,
            earlier.digest,
            earlier.product_list
        ))) as digest
    from _store.baskets
    inner join _store.basket_windows on baskets.observation_id = basket_windows.observation_id
    inner join _store.trade_observations as earlier
        on basket_windows.earlier_observation_id = earlier.observation_id
    where not baskets.has_reference
    group by baskets.dataset, baskets.year
)

select
    years.dataset,
    years.year,
    md5(concat_ws(
        '|', $definitions, years.digest, links.digest, removals.product_ids  -- noqa: RF02
    )) as inputs
from years
left join links on years.dataset = links.dataset
left join removals on years.dataset = removals.dataset and years.year = removals.year
