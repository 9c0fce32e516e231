-- One row per dataset, year, series, model and term: its weight in the forecasts from that year.
-- Those of growth_projections have `model = 'projection' and year = latest_year`.
-- key: dataset, year, series, model, term
-- dataset: The trade data used. NULL for forecasts that use none.
-- model: projection, which growth_projections shows, or one to compare it with: without trade,
-- atlas form, eci and income, income only or naive.
-- year: Origin of the forecasts. The coefficient is learned from spells that had ended by then.
-- term: constant, or a predictor. One that could not be learned yet has no row.
-- coefficient: Yearly growth per unit of the predictor: a log point of income, a yearly rate of
-- past or population growth, or a standard deviation of a score from trade.
-- start_years: Number of start years whose spells it was learned from.
select
    versions.dataset,
    growth_coefficients.year,
    versions.series,
    growth_coefficients.model,
    growth_coefficients.term,
    growth_coefficients.coefficient,
    growth_coefficients.start_years,
    versions.year as latest_year,
    versions.version,
    versions.is_current
from _store.growth_coefficients
inner join _store.versions on growth_coefficients.version_id = versions.version_id
