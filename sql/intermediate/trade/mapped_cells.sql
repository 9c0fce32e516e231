-- One row per basket, loaded cell of its window, and product of the dataset that the cell goes to:
-- the one definition of rolling up, converting and leaving out. A code with no link is kept.
select
    basket_windows.dataset,
    basket_windows.year,
    basket_windows.location,
    basket_windows.observation_id,
    basket_windows.window_size,
    basket_windows.is_as_loaded,
    basket_windows.observation_id = basket_windows.earlier_observation_id as is_own_year,
    coalesce(product_links.product_id, cells.product_id) as product_id,
    product_links.conversion,
    product_links.outcome,
    cells.value * coalesce(product_links.weight, 1) as value
from _store.basket_windows
inner join _store.cells on basket_windows.earlier_cells_id = cells.observation_id
left join _store.product_links
    on
        basket_windows.dataset = product_links.dataset
        and cells.product_id = product_links.loaded_product_id
left join _store.removed_products
    on
        basket_windows.dataset = removed_products.dataset
        and basket_windows.year = removed_products.year
        and coalesce(product_links.product_id, cells.product_id) = removed_products.product_id
where coalesce(product_links.weight, 1) > 0 and removed_products.dataset is null
