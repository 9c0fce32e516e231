-- One row per dataset, year and location: how far its basket differs from that of all locations,
-- or from that of the dataset's reference.
-- key: dataset, year, location
-- krugman: Sum of the absolute differences between its products' shares and everyone's: from 0 (the
-- same basket) towards 2.
-- hachman: One over the share-weighted mean of those shares' ratios: 1 for the same basket, and
-- near 0 for a very different one.
-- entropy: Shannon entropy of its products' shares, in natural logarithms: 0 for a single product.
with world as (
    select
        *,
        world_exports / sum(world_exports) over (partition by dataset, year) as share
    from _store.world_exports
),

compared as (
    select
        export_shares.*,
        coalesce(world.share, 0) as world_share
    from _store.export_shares
    left join world
        on
            export_shares.dataset = world.dataset
            and export_shares.year = world.year
            and export_shares.product_id = world.product_id
)

select
    dataset,
    year,
    location,
    location_name,
    -- Shortfalls add up to the excesses, so the products that it lacks need no rows.
    2 * sum(greatest(share - world_share, 0)) as krugman,
    1 / sum(share * share / world_share) as hachman,
    abs(sum(share * ln(share))) as entropy
from compared
group by dataset, year, location, location_name
