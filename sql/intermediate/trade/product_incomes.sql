-- One row per dataset, year, series and product: the one definition of PRODY.
-- With a reference it is the reference's, in each series that has the reference's locations.
select
    export_shares.dataset,
    export_shares.year,
    gdp_observations.series,
    export_shares.product_id,
    sum(export_shares.share * gdp_observations.value) / sum(export_shares.share) as prody,
    count(*) as exporters
from _store.export_shares
inner join _store.gdp_observations
    on
        export_shares.year = gdp_observations.year
        and export_shares.location = gdp_observations.location
        and export_shares.is_country = gdp_observations.is_country
anti join _store.reference_incomes
    on
        export_shares.dataset = reference_incomes.dataset
        and export_shares.year = reference_incomes.year
        and gdp_observations.series = reference_incomes.series
group by
    export_shares.dataset, export_shares.year, gdp_observations.series, export_shares.product_id

union all

select
    dataset,
    year,
    series,
    product_id,
    prody,
    exporters
from _store.reference_incomes
