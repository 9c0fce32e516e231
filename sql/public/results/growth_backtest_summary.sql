-- One row per dataset, series and model: its errors over all the backtest's forecasts, which are
-- for the same locations and origins under every model.
-- key: dataset, series, model
-- dataset: The trade data used. NULL for forecasts that use none.
-- model: projection, which growth_projections shows, or one to compare it with: without trade,
-- atlas form, eci and income, income only or naive.
-- year: Year of the projection to whose version this backtest belongs.
-- first_origin: Earliest year from which a forecast was tested.
-- last_origin: Latest year from which a forecast was tested.
-- forecasts: Number of forecasts tested. Their spells overlap, so they are not independent.
-- rmse: Root mean squared error of the yearly growth rate. 0.02 is two percentage points.
-- mae: Mean absolute error of the yearly growth rate.
-- bias: Mean of forecast less outcome. Above 0, the model was too hopeful.
-- coverage: Share of outcomes inside the 90% interval. Only the projection has an interval.
-- forecasts_with_trade: Number of the forecasts that have a part from trade. The others were made
-- before the trade panel was long enough to learn one.
with errors as (
    select
        * exclude (year),
        year as origin,
        projected_growth - actual_growth as error
    from _store.versioned_model_forecasts
)

select
    dataset,
    latest_year as year,
    series,
    model,
    min(origin) as first_origin,
    max(origin) as last_origin,
    count(*) as forecasts,
    sqrt(avg(error * error)) as rmse,
    avg(abs(error)) as mae,
    avg(error) as bias,
    avg((actual_growth between growth_lower and growth_upper)::integer) as coverage,
    count(*) filter (where uses_trade) as forecasts_with_trade,
    version,
    is_current
from errors
group by dataset, latest_year, series, model, version_id, version, is_current
