-- One row per product of $dataset that its reference lacks, largest first: its share of the value
-- in $years, or in all years if that is NULL.
with total as (
    select sum(value) as exports from _store.trade_observations
    where dataset = $dataset and ($years is null or year in $years)
)

select
    products.product,
    sum(removed.exports) / any_value(total.exports) as share
from _store.removed_products as removed
inner join _store.products on removed.product_id = products.product_id
cross join total
where
    removed.is_unmatched and removed.exports > 0
    and removed.dataset = $dataset and ($years is null or removed.year in $years)  -- noqa: RF02
group by products.product
order by share desc, products.product asc
