-- One row per dataset, year, location and product that counts in its ECI, with its weight there.
-- Years that are out of date have no rows.
select
    presence.dataset,
    presence.year,
    presence.location,
    presence.location_name,
    presence.product_id,
    presence.mcp,
    pci.pci_on_eci_scale,
    presence.mcp / sum(presence.mcp) over basket as weight,
    fresh_versions.version
from _store.presence
inner join _store.fresh_versions
    on presence.dataset = fresh_versions.dataset and presence.year = fresh_versions.year
inner join _store.pci
    on fresh_versions.version_id = pci.version_id and presence.product_id = pci.product_id
where presence.mcp > 0 and pci.pci_on_eci_scale is not null
window basket as (
    partition by presence.dataset, presence.year, presence.location, presence.location_name
)
