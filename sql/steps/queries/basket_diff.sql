-- One row per product whose presence in $location differs between two years, largest effect first.
-- The effects of the entries add up to from_entries in eci_changes, and those of the exits to
-- from_exits. $rescored is the earlier basket's mean under the later year's scores.
with earlier as (
    select * from _store.presence
    where dataset = $dataset and year = $before and location = $location
),

later as (
    select * from _store.presence
    where dataset = $dataset and year = $after and location = $location
),

scores as (
    select
        pci.product_id,
        pci.pci_on_eci_scale
    from _store.pci
    inner join _store.fresh_versions on pci.version_id = fresh_versions.version_id
    where fresh_versions.dataset = $dataset and fresh_versions.year = $after  -- noqa: RF02
),

moves as (
    select
        named_products.product,
        named_products.product_name,
        coalesce(earlier.rca, 0) as earlier_rca,
        coalesce(later.rca, 0) as rca,
        scores.pci_on_eci_scale,
        coalesce(later.mcp, 0) - coalesce(earlier.mcp, 0) as gain,
        sum(if(scores.pci_on_eci_scale is null, 0, later.mcp)) over () as diversity
    from earlier
    full join later on earlier.product_id = later.product_id
    inner join _store.named_products
        on coalesce(later.product_id, earlier.product_id) = named_products.product_id
    left join scores on named_products.product_id = scores.product_id
)

select
    if(gain > 0, 'entered', 'left') as change,
    product,
    product_name,
    earlier_rca,
    rca,
    pci_on_eci_scale,
    gain * (pci_on_eci_scale - $rescored) / diversity as effect  -- noqa: RF02
from moves
where abs(gain) > 1e-12
order by round(abs(effect), 12) desc nulls last, product asc
