-- One row per dataset, year, location and earlier year: why its ECI changed between the two.
-- The three parts add up to eci_change. Years that are out of date, or whose nested product groups
-- were folded in different ways, have no rows.
-- key: dataset, year, location, earlier_year
-- earlier_year: The year from which the change is measured.
-- earlier_eci: ECI in earlier_year, or projected_eci if the location was not ranked.
-- later_eci: The same in year.
-- eci_change: later_eci less earlier_eci.
-- from_rescoring: What the earlier basket, unchanged, gains under the later year's product scores.
-- from_entries: What the products gained add: above 0 if they score higher than that basket.
-- from_exits: What the products lost add: above 0 if they score lower than that basket.
with product_scores as (
    -- Each product's score at its index, and NULL where it has none.
    select
        fresh_versions.dataset,
        fresh_versions.year,
        list(pci.pci_on_eci_scale order by product_indexes.product_index) as by_product
    from _store.fresh_versions
    inner join _store.product_indexes on fresh_versions.dataset = product_indexes.dataset
    left join _store.pci
        on
            fresh_versions.version_id = pci.version_id
            and product_indexes.product_id = pci.product_id
    where fresh_versions.result = 'complexity'
    group by fresh_versions.dataset, fresh_versions.year
),

-- The lists follow the earlier basket's products. Adding 0 times a score leaves out of a sum the
-- products that have none.
pairs as (
    select
        later.dataset,
        later.year,
        later.location,
        later.location_name,
        earlier.year as earlier_year,
        earlier.projected_eci as earlier_eci,
        later.projected_eci as later_eci,
        list_select(product_scores.by_product, earlier.indexes) as later_scores,
        earlier.mcps as earlier_mcps,
        [
            least(mcp, coalesce(later.by_product[earlier.indexes[i]], 0))  -- noqa: RF02
            for mcp, i in earlier.mcps
        ] as retained_mcps,
        list_sum([
            mcp + 0 * product_scores.by_product[later.indexes[i]]  -- noqa: RF02
            for mcp, i in later.mcps
        ]) as later_size
    from _store.basket_vectors as later
    inner join _store.basket_vectors as earlier
        on
            later.dataset = earlier.dataset
            and later.location = earlier.location
            and later.product_list = earlier.product_list
            and later.year > earlier.year
    left join product_scores
        on later.dataset = product_scores.dataset and later.year = product_scores.year
),

-- The earlier basket under the later scores, and the part of it that is kept, as a share of the
-- later basket.
sums as (
    select
        *,
        list_sum([mcp * later_scores[i] for mcp, i in earlier_mcps])
        / list_sum([mcp + 0 * later_scores[i] for mcp, i in earlier_mcps]) as rescored,
        list_sum([mcp + 0 * later_scores[i] for mcp, i in retained_mcps])
        / later_size as retained_weight,
        list_sum([mcp * later_scores[i] for mcp, i in retained_mcps]) / later_size as retained_score
    from pairs
)

-- About its own mean the earlier basket sums to 0, so what left is the opposite of what was kept.
select
    dataset,
    year,
    location,
    location_name,
    earlier_year,
    earlier_eci,
    later_eci,
    later_eci - earlier_eci as eci_change,
    coalesce(rescored - earlier_eci, 0) as from_rescoring,
    eci_change
    - from_rescoring
    - coalesce(retained_score - retained_weight * rescored, 0) as from_entries,
    coalesce(retained_score - retained_weight * rescored, 0) as from_exits
from sums
