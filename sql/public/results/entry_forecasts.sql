-- One row per dataset, location and classified product that it lacks in the latest year: how likely
-- it is to have the product five years on. It needs --forecast. entry_backtest has its record.
-- key: dataset, year, location, product
-- year: The dataset's latest year, from which the forecast is made.
-- end_year: The year that the forecast is for.
-- probability: Chance that the product is present in end_year: by default, an RCA of at least 1.
select
    versions.dataset,
    versions.year,
    entry_forecasts.location,
    entry_forecasts.location_name,
    named_products.product,
    named_products.product_name,
    versions.year + entry_forecasts.horizon as end_year,
    entry_forecasts.probability,
    versions.version,
    versions.is_current
from _store.entry_forecasts
inner join _store.versions on entry_forecasts.version_id = versions.version_id
inner join _store.named_products on entry_forecasts.product_id = named_products.product_id
