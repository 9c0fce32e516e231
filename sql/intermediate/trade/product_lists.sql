-- One row per dataset and year: the products into which its nested groups were folded, if any.
select
    dataset,
    year,
    max(product_list) as product_list
from _store.comparable_baskets
group by dataset, year
