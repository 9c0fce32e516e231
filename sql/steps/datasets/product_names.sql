-- One row per stored product, with the name and sector that loaded files give it. The latest table
-- of names wins. Among trade files the first text in sort order does, whatever the order of loads.
-- Replaced loads are used only for the products and classifications that no active load has.
with mentions as (
    select
        load_products.*,
        loads.kind = 'trade' as is_trade,
        load_products.load_id in (select active_loads.load_id from _store.active_loads) as is_active
    from _store.load_products
    inner join _store.loads on load_products.load_id = loads.load_id
    where loads.dropped_at is null
),

from_tables as (
    select
        product_id,
        arg_max(product_name, load_id) as product_name,
        arg_max(sector, load_id) as sector
    from mentions
    where not is_trade
    group by product_id
),

from_trade as (
    select
        product_id,
        is_active,
        min(product_name) as product_name,
        min(sector) as sector
    from mentions
    where is_trade
    group by product_id, is_active
    qualify is_active = max(is_active) over (partition by product_id)
)

select
    products.*,
    coalesce(from_tables.product_name, from_trade.product_name) as given_name,
    coalesce(from_tables.sector, from_trade.sector) as given_sector,
    from_trade.is_active = max(from_trade.is_active) over (
        partition by products.dataset, products.classification
    ) as is_evidence
from _store.products
left join from_tables on products.product_id = from_tables.product_id
left join from_trade on products.product_id = from_trade.product_id
order by products.dataset, products.classification
