-- Records the codes in filter_matches as removed from $dataset, in each year that has their cells.
-- They are removed before conversion, so they have no product id in the dataset.
insert into _store.removed_products by name
select distinct
    basket_windows.dataset,
    basket_windows.year,
    filter_matches.listed_code,
    filter_matches.listed_name,
    false as is_unmatched,
    'left out: named in --without-products, before conversion' as reason
from _store.basket_windows
inner join _store.cells on basket_windows.earlier_cells_id = cells.observation_id
inner join filter_matches on cells.product_id = filter_matches.loaded_product_id
where basket_windows.dataset = $dataset  -- noqa: RF02
