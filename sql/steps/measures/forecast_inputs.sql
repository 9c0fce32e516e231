-- One row per dataset of $datasets: the year to forecast from, a digest of what the forecast
-- depends on, and whether every year's complexity is up to date.
with unclassified as (
    select
        fresh_versions.dataset,
        string_agg(distinct named_products.product, '|' order by named_products.product) as codes
    from _store.fresh_versions
    inner join _store.pci on fresh_versions.version_id = pci.version_id
    inner join _store.named_products on pci.product_id = named_products.product_id
    where not named_products.is_classified
    group by all
)

select
    planned_version_loads.dataset,
    coalesce(
        max(planned_version_loads.year) filter (where forecast_excluded_years.year is null),
        max(planned_version_loads.year)
    ) as year,
    md5(
        string_agg(planned_version_loads.fingerprint order by planned_version_loads.year)
        || coalesce(max(unclassified.codes), '')
        || coalesce(
            string_agg(forecast_excluded_years.year order by forecast_excluded_years.year), ''
        )
    ) as inputs,
    bool_and(planned_version_loads.is_up_to_date) as is_ready,
    list_distinct(flatten(list(planned_version_loads.load_ids))) as load_ids
from _store.planned_version_loads
left join unclassified on planned_version_loads.dataset = unclassified.dataset
left join _store.forecast_excluded_years
    on
        planned_version_loads.dataset = forecast_excluded_years.dataset
        and planned_version_loads.year = forecast_excluded_years.year
where
    planned_version_loads.result = 'complexity'
    and list_contains($datasets, planned_version_loads.dataset)  -- noqa: RF02
group by all
order by planned_version_loads.dataset
