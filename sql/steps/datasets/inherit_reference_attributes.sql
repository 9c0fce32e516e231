-- Completes the attributes of each product in reference_matches from those of its match.
update _store.products as regional set
    product_name = coalesce(regional.product_name, world.product_name),
    sector = coalesce(regional.sector, world.sector),
    is_classified = regional.is_classified and world.is_classified,
    is_natural_resource = coalesce(world.is_natural_resource, regional.is_natural_resource)
from reference_matches
inner join _store.products as world on reference_matches.reference_product_id = world.product_id
where regional.product_id = reference_matches.product_id
