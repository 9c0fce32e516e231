-- One row per dataset, year, series and product: the income that goes with exporting it.
-- key: dataset, year, series, product
-- prody: Mean GDP per head of the product's exporters, weighted by its share of their exports.
-- exporters: Number of locations that export the product and have a GDP.
select
    product_incomes.dataset,
    product_incomes.year,
    product_incomes.series,
    named_products.product,
    named_products.product_name,
    product_incomes.prody,
    product_incomes.exporters
from _store.product_incomes
inner join _store.named_products on product_incomes.product_id = named_products.product_id
