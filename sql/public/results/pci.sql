-- One row per dataset, year and product: its complexity.
-- key: dataset, year, product
-- pci_rank: Rank by PCI, 1 for the most complex. Equal scores share a rank.
-- cut_side: Side of the normalized cut: 1 for the more complex one, -1 for the other.
select
    versions.dataset,
    versions.year,
    named_products.product,
    named_products.product_name,
    pci.pci,
    pci.pci_rank,
    pci.pci_on_eci_scale,
    pci.cut_side,
    versions.version,
    versions.is_current
from _store.pci
inner join _store.versions on pci.version_id = versions.version_id
inner join _store.named_products on pci.product_id = named_products.product_id
