-- One row per dataset, year, location and product present in it: why it has its ECI.
-- Years that are out of date have no rows.
-- key: dataset, year, location, product
-- contribution: The product's part of the score. A location's contributions add up to its ECI, or
-- to its projected_eci if it is not ranked.
select
    scored_cells.dataset,
    scored_cells.year,
    scored_cells.location,
    scored_cells.location_name,
    named_products.product,
    named_products.product_name,
    named_products.sector,
    scored_cells.mcp,
    scored_cells.pci_on_eci_scale,
    scored_cells.weight * scored_cells.pci_on_eci_scale as contribution,
    scored_cells.version
from _store.scored_cells
inner join _store.named_products on scored_cells.product_id = named_products.product_id
