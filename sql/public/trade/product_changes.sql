-- One row per dataset, year, location and product that it has gained or lost since the year before.
-- A location has none where that year is missing, or had its product groups folded another way.
-- key: dataset, year, location, product
-- change: entered or left.
-- previous_rca: RCA in the year before, 0 without exports.
with both_years as (
    select
        dataset,
        year,
        location,
        product_id,
        is_present::integer as gain,
        rca,
        null::double as previous_rca
    from _store.presence

    union all

    select
        dataset,
        next_year as year,
        location,
        product_id,
        -is_present::integer as gain,
        null::double as rca,
        rca as previous_rca
    from _store.presence
),

changes as (
    select
        dataset,
        year,
        location,
        product_id,
        case when sum(gain) > 0 then 'entered' else 'left' end as change,
        coalesce(max(rca), 0) as rca,
        coalesce(max(previous_rca), 0) as previous_rca
    from both_years
    group by dataset, year, location, product_id
    having sum(gain) != 0
),

comparable as (
    select
        later.dataset,
        later.year,
        later.location,
        later.location_name
    from _store.trade_observations as later
    inner join _store.trade_observations as earlier
        on
            later.dataset = earlier.dataset
            and later.year = earlier.year + 1
            and later.location = earlier.location
            and later.product_list = earlier.product_list
    inner join
        _store.baskets as later_baskets
        on later.observation_id = later_baskets.observation_id
    inner join
        _store.baskets as earlier_baskets
        on earlier.observation_id = earlier_baskets.observation_id
    -- With no population, rpop has no presence to compare.
    where
        (later_baskets.presence != 'rpop' or later_baskets.population is not null)
        and (earlier_baskets.presence != 'rpop' or earlier_baskets.population is not null)
)

select
    comparable.*,
    named_products.product,
    named_products.product_name,
    changes.change,
    changes.rca,
    changes.previous_rca
from changes
inner join comparable
    on
        changes.dataset = comparable.dataset
        and changes.year = comparable.year
        and changes.location = comparable.location
inner join _store.named_products on changes.product_id = named_products.product_id
-- A product that the sample has in just one of the years was neither gained nor lost.
anti join _store.removed_products
    on
        changes.dataset = removed_products.dataset
        and changes.product_id = removed_products.product_id
        and changes.year - removed_products.year between 0 and 1
